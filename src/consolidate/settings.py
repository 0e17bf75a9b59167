"""All settings, and loading them from the store's config.toml and the environment."""

import json
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from msgspec import Meta, field

from consolidate.errors import SettingsError
from consolidate.hook_files.ledger import QUESTIONS_PER_DAY
from consolidate.records.base import Record
from consolidate.records.lessons import TargetName
from consolidate.text.encoding_notes import text_of

MAX_TIMEOUT = 3600
MIN_PACKET_BYTES = 1_000
MAX_PACKET_BYTES = 1_000_000


class DraftingSettings(Record):
    model: str | None = None
    """What `--with` takes. Unset, nothing is sent before a yes. Empty, the person is not even asked."""
    base_url: str = ""
    """The server behind `openai:MODEL`. Without it, OPENAI_BASE_URL, and then OpenAI's own."""
    packet_bytes: Annotated[int, Meta(ge=MIN_PACKET_BYTES, le=MAX_PACKET_BYTES)] | None = None
    """The most message text in one packet. Without it, a size that suits the back end."""
    max_calls: Annotated[int, Meta(ge=1)] = 40
    """Calls in one run."""
    max_tokens: Annotated[int, Meta(ge=1)] = 400_000
    """Tokens in one run, sent and received."""
    weekly_tokens: Annotated[int, Meta(ge=1)] = 200_000
    """Tokens in any seven days, for the drafting in the background that `install` offers."""
    agent_words: bool | None = None
    """Whether "add that to the rules" is sent with the agent's words before it. Unset, only after a yes to that."""
    timeout: Annotated[float, Meta(gt=0, le=MAX_TIMEOUT)] = 600
    """Seconds for one call, with its retries."""


class EmbedderSettings(Record):
    model: str = "static"
    """`static`, which ships with the package, `ollama:MODEL` or `openai:MODEL`."""
    base_url: str = ""
    """The server behind `openai:MODEL`. Without it, OPENAI_BASE_URL, and then OpenAI's own."""
    prefix: str = ""
    """Put before every text sent to a server. nomic-embed-text wants `clustering: `."""
    timeout: Annotated[float, Meta(gt=0, le=sys.float_info.max)] = 120
    """Seconds to wait for each request."""


class LessonsSettings(Record):
    targets: tuple[TargetName, ...] = ()
    """The files that a new lesson goes to. With none, it goes to the one that the person's tools load."""


class MemorySettings(Record):
    decay_model: Literal["exponential", "power_law", "two_component"] = "exponential"
    merge_cohesion: Annotated[float, Meta(gt=0, le=1)] = 0.75
    link_cohesion: Annotated[float, Meta(gt=0, le=1)] = 0.40
    min_link_confidence: Annotated[float, Meta(ge=0, le=1)] = 0.3
    vault: Path | None = None
    """An Obsidian vault. Like the folders below, a relative path starts at the store's folder."""
    corrections: Path = Path("corrections")
    """Holds a folder of corrections for each project."""
    logs: Path = Path("learning")
    query_log: bool = False


class ClusteringSettings(Record):
    strategy: Literal["linkage", "greedy"] = "linkage"
    threshold: Annotated[float, Meta(gt=0, le=1)] | None = None
    """A plain cosine at which moments join. Without it, greedy takes 0.85 and linkage its own measure."""


class GateSettings(Record):
    min_sessions: Annotated[int, Meta(ge=1)] = 3
    min_agreement: Annotated[float, Meta(ge=0, le=1)] = 0.8
    outright: bool = True
    """Ask the first time about a rule that the person wants written down or remembered."""


class QueueSettings(Record):
    rate_limit: Annotated[int, Meta(ge=0)] | None = None
    """Items a minute for every agent, with 0 for no limit. Unset, each agent has its own default."""


class RewriteSettings(Record):
    audited_turns: Annotated[int, Meta(ge=1)] = 5000
    """rewrite-auditor replays the sessions that hold this many of a project's latest turns."""
    wide_share: Annotated[float, Meta(gt=0, le=1)] = 0.6
    """A rule that is proposed for more than this share of prompts fires too widely."""


class ScheduleSettings(Record):
    every: str = "1h"
    """When each agent runs unprompted: an interval such as `30m`, a cron expression, or `off`."""
    agents: dict[str, str] = field(default_factory=dict)
    """The same by agent's name, for those that differ."""
    debounce_seconds: Annotated[float, Meta(ge=0, le=3600)] = 2
    """How long transcripts must lie still before they are read."""
    run_seconds: Annotated[float, Meta(gt=0, le=86400)] = 300
    """How long a run that a hook started may take."""
    questions_per_day: Annotated[int, Meta(ge=0)] = QUESTIONS_PER_DAY
    """How many sessions in any 24 hours may open with a question."""


_Entries = tuple[Annotated[str, Meta(pattern=r"^[^\x00]+\Z")], ...]


class SourcesSettings(Record):
    exclude: _Entries = ()
    """Projects whose turns are never stored: folders, names, remotes, or patterns with `*`."""
    also: _Entries = ()
    """Files and folders to read besides the discovered ones."""
    headless: bool = False
    """Also read runs that a program started. Some graphical front ends count as one."""
    actions: bool = True
    """Also keep the commands that agents ran and the paths that they read and edited, for checks."""


class SyncSettings(Record):
    turns: bool = True
    """Without it, turns, actions and all that quotes them stay out of the sync folder."""


class WebSettings(Record):
    port: Annotated[int, Meta(ge=0, le=65535)] = 0
    """0 takes any free port."""
    token: Annotated[str, Meta(pattern=r"^[A-Za-z0-9._~-]{16,}\Z")] | None = None
    """Unset, each start makes a new one."""


FILE_NAME = "config.toml"
MAX_BYTES = 1024 * 1024


class Settings(Record):
    clustering: ClusteringSettings = ClusteringSettings()
    embedder: EmbedderSettings = EmbedderSettings()
    gate: GateSettings = GateSettings()
    queue: QueueSettings = QueueSettings()
    lessons: LessonsSettings = LessonsSettings()
    sources: SourcesSettings = SourcesSettings()
    schedule: ScheduleSettings = ScheduleSettings()
    rewrite: RewriteSettings = RewriteSettings()
    memory: MemorySettings = MemorySettings()
    drafting: DraftingSettings = DraftingSettings()
    sync: SyncSettings = SyncSettings()
    web: WebSettings = WebSettings()


TABLES: dict[str, type[Record]] = Settings.__annotations__
_TRUTH = dict.fromkeys(("yes", "y", "on", "t"), True) | dict.fromkeys(("no", "n", "off", "f"), False)


def load_settings(folder: Path, env: Mapping[str, str], flags: Mapping[str, Mapping[str, Any]]) -> Settings:
    """Read config.toml in the store's folder. `CONSOLIDATE_<TABLE>_<KEY>` overrides a key, and a flag both."""
    path = folder / FILE_NAME
    tables = _read(path)
    _refuse_unknown(tables, path)
    settings = {}
    for name, table in TABLES.items():
        values = {}
        for key in table.__struct_fields__:
            variable = f"CONSOLIDATE_{name}_{key}".upper()
            if (flag := flags.get(name, {}).get(key)) is not None:
                values[key] = _checked(name, key, flag, "the command line")
            elif text := env.get(variable):
                values[key] = _checked(name, key, _from_variable(text), variable)
            elif key in tables.get(name, {}):
                values[key] = _checked(name, key, tables[name][key], path)
        settings[name] = table(**values)
    return Settings().replace(**settings)


def _refuse_unknown(tables: dict[str, Any], path: Path) -> None:
    """A misspelt key is an error, because silently ignoring it would look like success."""
    known = [f"{name}.{key}" for name, table in TABLES.items() for key in table.__struct_fields__]
    for name, values in tables.items():
        if name in TABLES and not isinstance(values, dict):
            raise SettingsError(
                f"The setting {name} in {path} is wrong: write it as a table, under [{name}]."
            )
        for given in [f"{name}.{key}" for key in values] if name in TABLES else [name]:
            if given not in known:
                from difflib import get_close_matches

                [nearest] = get_close_matches(given, known, n=1, cutoff=0)
                raise SettingsError(f"{path} has the unknown setting {given}. Did you mean {nearest}?")


def _checked(name: str, key: str, value: object, origin: object) -> object:
    kind = TABLES[name].__annotations__[key]
    if kind is _Entries:
        entries = value if isinstance(value, list) else [value]
        value = [entry.strip() if isinstance(entry, str) else entry for entry in entries]
    elif kind in (bool, bool | None) and isinstance(value, str):
        value = _TRUTH.get(value.lower(), value)
    try:
        return getattr(TABLES[name].from_dict({key: value}), key)
    except ValueError as error:
        cause = str(error).partition(" - at `$")[0]
        if cause.startswith("Invalid enum value"):
            choices = TargetName if key == "targets" else get_args(kind)
            cause = f"the choices are {', '.join(choices)}"
        raise SettingsError(
            f"The setting {name}.{key} in {origin} is wrong: {cause}. Mend or remove it."
        ) from error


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
    import tomllib

    try:
        return tomllib.loads(text_of(path, content).replace("\r\n", "\n").replace("\r", "\n"))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise SettingsError(f"{path} is not valid TOML: {error}. Mend that line, or remove it.") from error
