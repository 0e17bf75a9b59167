"""Our entries in a coding tool's settings files. All else in those files stays as it is."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from consolidate.errors import TargetError
from consolidate.records.files import FileChange
from consolidate.system import jsonc
from consolidate.system.files import editable, read_file
from consolidate.text.encoding import decode
from consolidate.text.encoding_notes import report_encoding
from consolidate.text.patterns import lazy
from consolidate.tools.tool import Handlers, Tool

if TYPE_CHECKING:
    from tomlkit import TOMLDocument

HOOK_PROGRAM = "consolidate-hook"
SERVER = "consolidate"

_OUR_COMMAND = lazy(rf"(?:^|[\s/\\'\"]){HOOK_PROGRAM}(?:\.exe)?['\"]?(?:\s|$)", re.IGNORECASE)
_COMMAND_KEYS = ("command", "bash", "powershell")
_MEND = "It was left as it is. Mend it, then try again."


class SettingsEdits:
    """Files being edited as text. One file can hold both hooks and servers."""

    def __init__(self) -> None:
        self._before: dict[Path, bytes | None] = {}
        self._edited: dict[Path, str] = {}

    def __getitem__(self, path: Path) -> str:
        if path in self._edited:
            return self._edited[path]
        content = self._before.setdefault(path, read_file(path)) or b""
        report_encoding(path, decode(content).encoding)
        return editable(content).text

    def __setitem__(self, path: Path, text: str) -> None:
        self._edited[path] = text

    def changes(self) -> list[FileChange]:
        return [
            FileChange(path=path, before=(old := self._before[path]), after=editable(old or b"").encode(text))
            for path, text in self._edited.items()
        ]


def hook_commands(path: Path) -> list[str]:
    """Return the commands by which a settings file calls our hook."""
    return [_command(handler) for handler in our_handlers(read_settings(path)).values()]


def read_settings(path: Path) -> dict[str, Any]:
    if path.suffix == ".toml":
        return _toml(SettingsEdits()[path], path).unwrap()
    return _settings(SettingsEdits(), path)


def our_handlers(settings: dict[str, Any]) -> Handlers:
    found: Handlers = {}
    events = settings.get("hooks")
    for event, entries in events.items() if isinstance(events, dict) else ():
        for number, entry in enumerate(entries if isinstance(entries, list) else ()):
            found["hooks", event, number] = entry
            if isinstance(entry, dict) and isinstance(group := entry.get("hooks"), list):
                found |= {("hooks", event, number, "hooks", place): each for place, each in enumerate(group)}
    return {
        place: each
        for place, each in found.items()
        if isinstance(each, dict) and _OUR_COMMAND.search(_command(each))
    }


def set_hooks(edits: SettingsEdits, path: Path, tool: Tool, handler: Mapping[str, Any] | None) -> None:
    """Leave exactly this handler of ours in a file, once for each of the tool's events, or with None none."""
    settings, surplus = _settings(edits, path), []
    missing = list(tool.hook_events()) if handler else []
    for event in missing:
        _expect(path, settings, ("hooks", event), list)
    for place, present in our_handlers(settings).items():
        if not handler or place[1] not in missing:
            surplus.append(place)
            continue
        missing.remove(str(place[1]))
        # The rest of the entry may be the person's own tuning, and Codex asks again about one that changed.
        for key in (*_COMMAND_KEYS, "args"):
            if key in handler and present.get(key) != handler[key]:
                edits[path] = jsonc.put(edits[path], (*place, key), handler[key])
    for key in tool.hooks_header.keys() - settings.keys() if handler else ():
        edits[path] = jsonc.put(_or_empty(edits[path]), (key,), tool.hooks_header[key])
    for event in missing:
        end = len(settings.get("hooks", {}).get(event, []))
        entry = {"hooks": [handler]} if tool.groups_hooks else handler
        edits[path] = jsonc.put(_or_empty(edits[path]), ("hooks", event, end), entry)
    for place in reversed(surplus):
        edits[path] = _prune(edits[path], place)
    if surplus and _settings(edits, path) == tool.hooks_header:
        for key in tool.hooks_header:
            edits[path] = jsonc.remove(edits[path], (key,))


def set_server(edits: SettingsEdits, path: Path, wanted: Mapping[str, Any] | None) -> None:
    """Register our MCP server, keeping any keys that the person added to it, or with None remove it."""
    if path.suffix == ".toml":
        _set_toml_server(edits, path, wanted)
        return
    settings, place = _settings(edits, path), ("mcpServers", SERVER)
    if wanted is None:
        if isinstance(servers := settings.get("mcpServers"), dict) and SERVER in servers:
            edits[path] = _prune(edits[path], place)
        return
    present = _expect(path, settings, place, dict)
    for key, value in wanted.items():
        if key not in present or (key in ("command", "args") and present[key] != value):
            edits[path] = jsonc.put(_or_empty(edits[path]), (*place, key), value)


def _set_toml_server(edits: SettingsEdits, path: Path, wanted: Mapping[str, Any] | None) -> None:
    import tomlkit

    document = _toml(text := edits[path], path)
    present = _expect(path, document.unwrap(), ("mcp_servers", SERVER), dict)
    newline = "\r\n" if text[: text.rfind("\n")].endswith("\r") else "\n"
    lacks_newline = bool(text) and not text.endswith("\n")
    if wanted is None:
        if present:
            del document["mcp_servers"][SERVER]
            edited = document.as_string()
            # If our table was last in the file, remove the blank line that we put before it.
            was_last = edited.endswith(newline * 2) and not text.endswith(newline * 2)
            edits[path] = (
                edited.removesuffix(newline * 2 if lacks_newline else newline) if was_last else edited
            )
    elif not present and not re.search(r"(?m)^\s*mcp_servers\s*[=.]", text):
        table = tomlkit.dumps({"mcp_servers": {SERVER: dict(wanted)}}).replace("\n", newline)
        if lacks_newline:
            edits[path] = text + newline * 2 + table.rstrip()
        else:
            edits[path] = text + newline + table if text else table
    elif any(present.get(key) != value for key, value in wanted.items()):
        if not present:
            document["mcp_servers"][SERVER] = tomlkit.inline_table()
        document["mcp_servers"][SERVER].update(wanted)
        edits[path] = document.as_string()


def _settings(edits: SettingsEdits, path: Path) -> dict[str, Any]:
    try:
        settings = jsonc.loads(_or_empty(edits[path]))
    except (ValueError, RecursionError) as error:
        raise TargetError(f"{path} is not valid JSON: {error}. {_MEND}") from error
    if not isinstance(settings, dict):
        raise TargetError(f"{path} does not hold a JSON object. {_MEND}")
    return settings


def _expect(path: Path, settings: Any, keys: tuple[str, ...], kind: type) -> Any:
    """Return the value under some keys, or an empty one, if all on the way has the shape that the tool documents."""
    for depth, key in enumerate(keys, 1):
        expected = kind if depth == len(keys) else dict
        settings = settings.get(key, expected())
        if not isinstance(settings, expected):
            shape = "a list" if expected is list else "a table of settings"
            raise TargetError(f"In {path}, {'.'.join(keys[:depth])} is not {shape}. {_MEND}")
    return settings


def _toml(text: str, path: Path) -> "TOMLDocument":
    from tomlkit import parse
    from tomlkit.exceptions import TOMLKitError

    try:
        return parse(text)
    except (TOMLKitError, RecursionError) as error:
        raise TargetError(f"{path} is not valid TOML: {error}. {_MEND}") from error


def _command(handler: Mapping[str, Any]) -> str:
    return next((str(handler[key]) for key in _COMMAND_KEYS if key in handler), "")


def _prune(text: str, place: jsonc.Path) -> str:
    """Remove a value together with whatever held nothing else."""
    holders = [jsonc.loads(text)]
    for key in place[:-1]:
        holders.append(holders[-1][key])
    depth = len(place)
    # A group's matcher means nothing without its handlers.
    while depth > 1 and (len(holders[depth - 1]) == 1 or place[depth - 1] == "hooks"):
        depth -= 1
    return jsonc.remove(text, place[:depth])


def _or_empty(text: str) -> str:
    return text if text.strip() else "{}\n"
