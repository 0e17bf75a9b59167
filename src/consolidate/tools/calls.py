"""What a tool call does. The hooks and the transcript readers share this, so it needs only the standard library."""

_PATCH = "*** Begin Patch"
_KINDS = {
    **dict.fromkeys(
        ("bash", "powershell", "run_shell_command", "shell", "shell_command", "exec_command"), "run"
    ),
    **dict.fromkeys(
        ("write", "write_file", "create", "edit", "multiedit", "notebookedit", "replace"), "edit"
    ),
    **dict.fromkeys(("read", "read_file", "view"), "read"),
    **dict.fromkeys(("apply_patch", "patch"), "patch"),
    "exec": "script",
}
_PATHS = ("file_path", "path", "filePath", "notebook_path", "absolute_path")
_FOLDERS = ("workdir", "cwd", "dir_path", "directory")
_NEW = ("new_string", "new_str", "newString", "content", "file_text", "new_source")
_OLD = ("old_string", "old_str", "oldString")
# Compiled on first use: most calls need none of them.
_PATCHED_FILE = r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+?)\s*$"
_SCRIPT_STRING = r"""(?s)(?:["']?\b(cmd|workdir)["']?\s*:\s*)?(["'`])((?:\\.|(?!\2)[^\\])*+)\2"""
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\n": ""}


class Action:
    """One thing that the agent did, or is about to do."""

    __slots__ = ("added", "branch", "folder", "kind", "ok", "removed", "text")

    def __init__(
        self,
        kind: str,
        text: str = "",
        folder: str = "",
        branch: str | None = None,
        ok: bool | None = None,
        added: str = "",
        removed: str = "",
    ) -> None:
        self.kind = kind
        """`run`, `edit`, `read`, or `stop` for the end of its turn."""
        self.text = text
        """The command, or the path: absolute, or from `folder`."""
        self.folder = folder
        self.branch = branch
        self.ok = ok
        """Whether it succeeded, if that is known."""
        self.added = added
        """The lines that an edit brings and that were not in the text which it replaces."""
        self.removed = removed
        """The lines that it takes away."""


def is_action(name: str) -> bool:
    return name.lower() in _KINDS


def actions_of(
    name: str, arguments: object, folder: str = "", branch: str | None = None, *, lines: bool = True
) -> list[Action]:
    """Read a call of any tool. `arguments` is its JSON object, or the text of a free-form call.

    Without `lines`, what an edit adds and removes need not be worked out.
    """
    fields = arguments if isinstance(arguments, dict) else {"input": arguments}
    kind = _KINDS.get(name.lower())
    if kind == "script":
        calls = _calls_in(_first(fields, ("input",)))
        return [action for call in calls for action in actions_of(*call, folder, branch)]
    if kind in ("edit", "read"):
        path, change = (
            _first(fields, _PATHS),
            (_only(fields, _NEW, _OLD), _only(fields, _OLD, _NEW)) if lines and kind == "edit" else (),
        )
        return [Action(kind, path, folder, branch, None, *change)] if path else []
    text = _command(fields) if kind else ""
    folder = _within(folder, _first(fields, _FOLDERS))
    if kind == "patch" or (text.startswith(("apply_patch", "applypatch")) and _PATCH in text):
        return [Action("edit", path, folder, branch, None, *change) for path, *change in _patched(text)]
    return [Action("run", text, folder, branch)] if text else []


def _first(fields: dict[str, object], keys: tuple[str, ...]) -> str:
    for key in keys:
        if key in fields and isinstance(value := fields[key], str) and value:
            return value
    return ""


def _command(fields: dict[str, object]) -> str:
    words = fields.get("command")
    if not isinstance(words, list):
        return _first(fields, ("command", "cmd", "input", "patchText", "patch"))
    words = list(map(str, words))
    if len(words) == 3 and words[1] in ("-c", "-lc"):
        return str(words[2])
    import shlex

    return "\n".join(words) if words[:1] == ["apply_patch"] else shlex.join(words)


def _within(folder: str, inner: str) -> str:
    """The transcript may come from another system, so `os.path` cannot tell what is absolute."""
    if not (folder and inner) or inner.startswith(("/", "\\")) or inner[1:2] == ":":
        return inner or folder
    return f"{folder.rstrip('/')}/{inner}"


def _only(fields: dict[str, object], side: tuple[str, ...], other: tuple[str, ...]) -> str:
    """Return the lines that only one side of an edit has."""
    if isinstance(edits := fields.get("edits"), list):
        return "\n".join(_only(edit, side, other) for edit in edits if isinstance(edit, dict))
    text, theirs = _first(fields, side), set(_first(fields, other).splitlines())
    return "\n".join(line for line in text.splitlines() if line not in theirs) if theirs else text


def _patched(patch: str) -> list[list[str]]:
    """List the files of a patch in Codex's form, each with the lines that it gains and loses."""
    import re

    parts = re.split(_PATCHED_FILE, patch)
    return [
        [path, *("\n".join(line[1:] for line in body.splitlines() if line[:1] == sign) for sign in "+-")]
        for path, body in zip(parts[1::2], parts[2::2], strict=True)
    ]


def _calls_in(script: str) -> list[tuple[str, dict[str, str]]]:
    """Codex's newer models call tools from JavaScript. A command that is computed there cannot be read."""
    import re

    calls: list[tuple[str, dict[str, str]]] = []
    for key, _, literal in re.findall(_SCRIPT_STRING, script):
        text = re.sub(r"(?s)\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), literal)
        if key == "workdir" and calls:
            calls[-1][1][key] = text
        elif key == "cmd" or text.lstrip().startswith(_PATCH):
            calls.append(("shell" if key else "patch", {"input": text}))
    return calls
