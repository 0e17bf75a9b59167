"""The two settings that the hook needs. The settings' own loader would take ten times its budget."""

import json
import os

from consolidate.errors import SettingsError
from consolidate.hook_files import files, ledger


def questions_per_day(store: str) -> int:
    value = _read(store, "schedule", "questions_per_day")
    try:
        return ledger.QUESTIONS_PER_DAY if value is None else int(str(value))
    except ValueError as error:
        raise _unreadable("schedule", "questions_per_day") from error


def is_excluded(store: str, names: list[str]) -> bool:
    if not (value := _read(store, "sources", "exclude")):
        return False
    from pathlib import Path

    from consolidate.text.paths import names_project

    entries = (str(entry).strip() for entry in (value if isinstance(value, list) else [value]))
    return names_project(filter(None, entries), names, Path.home())


def _read(store: str, table: str, key: str) -> object:
    try:
        if value := os.environ.get(f"CONSOLIDATE_{table}_{key}".upper()):
            return json.loads(value) if value.startswith("[") else value
        content = files.read(os.path.join(store, "config.toml")) or b""
        if key in (text := content.decode(json.detect_encoding(content), "replace")):
            import tomllib

            # Importing the library takes longer than the whole hook, so it waits for a byte that needs it.
            if "\ufffd" in text:
                from consolidate.text.encoding import decode

                text = decode(content).text
            return tomllib.loads("\n".join(text.splitlines())).get(table, {}).get(key)
    except (ValueError, AttributeError) as error:
        raise _unreadable(table, key) from error
    return None


def _unreadable(table: str, key: str) -> SettingsError:
    return SettingsError(f"Cannot read the setting {table}.{key}. `consolidate doctor` says what is wrong.")
