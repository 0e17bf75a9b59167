"""All settings, and loading them from the store's config.toml and the environment."""

import difflib
import json
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints, ValidationError

from consolidate.errors import SettingsError
from consolidate.hook_files.ledger import QUESTIONS_PER_DAY
from consolidate.records.lessons import TargetName
from consolidate.text.encoding_notes import text_of


class Table(BaseModel):
    """A misspelt key is an error, because silently ignoring it would look like success."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, allow_inf_nan=False)


MAX_TIMEOUT = 3600
MIN_PACKET_BYTES = 1_000
MAX_PACKET_BYTES = 1_000_000


class DraftingSettings(Table):
    model: str = ""
    """What `--with` takes. While it is empty, nothing is sent."""
    base_url: str = ""
    """The server behind `openai:MODEL`. Without it, OPENAI_BASE_URL, and then OpenAI's own."""
    packet_bytes: int | None = Field(default=None, ge=MIN_PACKET_BYTES, le=MAX_PACKET_BYTES)
    """The most message text in one packet. Without it, a size that suits the back end."""
    max_calls: int = Field(default=40, ge=1)
    """Calls in one run."""
    max_tokens: int = Field(default=400_000, ge=1)
    """Tokens in one run, sent and received."""
    weekly_tokens: int = Field(default=200_000, ge=1)
    """Tokens in any seven days, for the drafting in the background that `install` offers."""
    agent_words: bool | None = None
    """Whether "add that to the rules" is sent with the agent's words before it. Unset, only after a yes to that."""
    timeout: float = Field(default=600, gt=0, le=MAX_TIMEOUT)
    """Seconds for one call, with its retries."""


class EmbedderSettings(Table):
    model: str = "static"
    """`static`, which ships with the package, `ollama:MODEL` or `openai:MODEL`."""
    base_url: str = ""
    """The server behind `openai:MODEL`. Without it, OPENAI_BASE_URL, and then OpenAI's own."""
    prefix: str = ""
    """Put before every text sent to a server. nomic-embed-text wants `clustering: `."""
    timeout: float = Field(default=120, gt=0)
    """Seconds to wait for each request."""


class LessonsSettings(Table):
    targets: tuple[TargetName, ...] = ()
    """The files that a new lesson goes to. With none, it goes to the one that the person's tools load."""


class MemorySettings(Table):
    decay_model: Literal["exponential", "power_law", "two_component"] = "exponential"
    merge_cohesion: float = Field(default=0.75, gt=0, le=1)
    link_cohesion: float = Field(default=0.40, gt=0, le=1)
    min_link_confidence: float = Field(default=0.3, ge=0, le=1)
    vault: Path | None = None
    """An Obsidian vault. Like the folders below, a relative path starts at the store's folder."""
    corrections: Path = Path("corrections")
    """Holds a folder of corrections for each project."""
    logs: Path = Path("learning")
    query_log: bool = False


class ClusteringSettings(Table):
    strategy: Literal["linkage", "greedy"] = "linkage"
    threshold: float | None = Field(default=None, gt=0, le=1)
    """A plain cosine at which moments join. Without it, greedy takes 0.85 and linkage its own measure."""


class GateSettings(Table):
    min_sessions: int = Field(default=3, ge=1)
    min_agreement: float = Field(default=0.8, ge=0, le=1)
    outright: bool = True
    """Ask the first time about a rule that the person wants written down or remembered."""


class QueueSettings(Table):
    rate_limit: int | None = Field(default=None, ge=0)
    """Items a minute for every agent, with 0 for no limit. Unset, each agent has its own default."""


class RewriteSettings(Table):
    audited_turns: int = Field(default=5000, ge=1)
    """rewrite-auditor replays the sessions that hold this many of a project's latest turns."""
    wide_share: float = Field(default=0.6, gt=0, le=1)
    """A rule that is proposed for more than this share of prompts fires too widely."""


class ScheduleSettings(Table):
    every: str = "1h"
    """When each agent runs unprompted: an interval such as `30m`, a cron expression, or `off`."""
    agents: dict[str, str] = Field(default_factory=dict)
    """The same by agent's name, for those that differ."""
    debounce_seconds: float = Field(default=2, ge=0, le=3600)
    """How long transcripts must lie still before they are read."""
    run_seconds: float = Field(default=300, gt=0, le=86400)
    """How long a run that a hook started may take."""
    questions_per_day: int = Field(default=QUESTIONS_PER_DAY, ge=0)
    """How many sessions in any 24 hours may open with a question."""


_Entry = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, pattern=r"^[^\x00]*$")]
_Entries = Annotated[
    tuple[_Entry, ...], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
]


class SourcesSettings(Table):
    exclude: _Entries = ()
    """Projects whose turns are never stored: folders, names, remotes, or patterns with `*`."""
    also: _Entries = ()
    """Files and folders to read besides the discovered ones."""
    headless: bool = False
    """Also read runs that a program started. Some graphical front ends count as one."""
    actions: bool = True
    """Also keep the commands that agents ran and the paths that they read and edited, for checks."""


class SyncSettings(Table):
    turns: bool = True
    """Without it, turns, actions and all that quotes them stay out of the sync folder."""


class WebSettings(Table):
    port: int = Field(default=0, ge=0, le=65535)
    """0 takes any free port."""
    token: str | None = Field(default=None, pattern=r"^[A-Za-z0-9._~-]{16,}$")
    """Unset, each start makes a new one."""


FILE_NAME = "config.toml"
MAX_BYTES = 1024 * 1024


class Settings(Table):
    clustering: ClusteringSettings = Field(default_factory=ClusteringSettings)
    embedder: EmbedderSettings = Field(default_factory=EmbedderSettings)
    gate: GateSettings = Field(default_factory=GateSettings)
    queue: QueueSettings = Field(default_factory=QueueSettings)
    lessons: LessonsSettings = Field(default_factory=LessonsSettings)
    sources: SourcesSettings = Field(default_factory=SourcesSettings)
    schedule: ScheduleSettings = Field(default_factory=ScheduleSettings)
    rewrite: RewriteSettings = Field(default_factory=RewriteSettings)
    memory: MemorySettings = Field(default_factory=MemorySettings)
    drafting: DraftingSettings = Field(default_factory=DraftingSettings)
    sync: SyncSettings = Field(default_factory=SyncSettings)
    web: WebSettings = Field(default_factory=WebSettings)


def load_settings(folder: Path, env: Mapping[str, str], flags: Mapping[str, Mapping[str, Any]]) -> Settings:
    """Read config.toml in the store's folder. `CONSOLIDATE_<TABLE>_<KEY>` overrides a key, and a flag both."""
    path = folder / FILE_NAME
    tables = _read(path)
    origins = {}
    for table, key in _known_keys():
        variable = f"CONSOLIDATE_{table}_{key}".upper()
        if not isinstance(tables.setdefault(table, {}), dict):
            continue
        if (flag := flags.get(table, {}).get(key)) is not None:
            tables[table][key], origins[table, key] = flag, "the command line"
        elif value := env.get(variable):
            tables[table][key], origins[table, key] = _from_variable(value), variable
    try:
        return Settings.model_validate(tables)
    except ValidationError as error:
        problem = error.errors()[0]
        place = tuple(str(part) for part in problem["loc"])
        name = ".".join(place)
        if problem["type"] == "extra_forbidden":
            known = [".".join(key) for key in _known_keys()]
            [nearest] = difflib.get_close_matches(name, known, n=1, cutoff=0)
            raise SettingsError(f"{path} has the unknown setting {name}. Did you mean {nearest}?") from error
        origin = origins.get((place[0], place[1]), path) if len(place) > 1 else path
        raise SettingsError(
            f"The setting {name} in {origin} is wrong: {problem['msg']}. Mend or remove it."
        ) from error


def _known_keys() -> list[tuple[str, str]]:
    return [
        (table, key)
        for table, field in Settings.model_fields.items()
        if field.annotation
        for key in field.annotation.model_fields
    ]


def _from_variable(value: str) -> object:
    """Lists and tables are written as JSON. Validation converts everything else from text."""
    try:
        return json.loads(value) if value.startswith(("[", "{")) else value
    except ValueError:
        return value


def _read(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except OSError as error:
        raise SettingsError(
            f"Cannot read {path}: {error.strerror}. Mend its permissions, or remove it."
        ) from error
    if len(content) > MAX_BYTES:
        raise SettingsError(f"{path} is over the limit of 1 MiB, so it cannot be a settings file. Remove it.")
    try:
        return tomllib.loads(text_of(path, content).replace("\r\n", "\n").replace("\r", "\n"))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise SettingsError(f"{path} is not valid TOML: {error}. Mend that line, or remove it.") from error
