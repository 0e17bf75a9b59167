"""All settings, and loading them from the store's config.toml and the environment."""

import difflib
import json
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import Field, ValidationError

from consolidate.errors import SettingsError
from consolidate.settings.drafting import DraftingSettings
from consolidate.settings.embedder import EmbedderSettings
from consolidate.settings.lessons import LessonsSettings
from consolidate.settings.memory import MemorySettings
from consolidate.settings.mining import ClusteringSettings, GateSettings
from consolidate.settings.queue import QueueSettings
from consolidate.settings.rewrite import RewriteSettings
from consolidate.settings.schedule import ScheduleSettings
from consolidate.settings.sources import SourcesSettings
from consolidate.settings.table import Table
from consolidate.settings.web import WebSettings
from consolidate.text.encoding_notes import text_of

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
    """Lists and tables are spelled as JSON. Validation converts everything else from text."""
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
