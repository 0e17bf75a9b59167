"""The description of a coding tool. A plain class, because dataclasses are too slow for the hook to import."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path
    from typing import Any, TypeAlias

    from consolidate.tools.event import Event
    from consolidate.tools.loading import Loading

# Quoted, so that a description can be annotated without the slow imports.
File: TypeAlias = "Path"
Here: TypeAlias = "Loading"
Json: TypeAlias = "dict[str, Any]"
HookEvent: TypeAlias = "Event"
Handlers: TypeAlias = "dict[tuple[str | int, ...], Json]"
"""Our hooks in a tool's settings, by the keys and indexes that lead to each."""
Place = tuple[str, str, str]
"""The variable that moves a folder, its default in the home folder, and what the tool adds to either."""
Outcome = tuple[str, int, int] | str
"""A headless run's reply with the tokens sent and received, or else the tool's complaint."""


class Tool:
    name: str
    title: str
    folder: Place | None = None  # It exists once the tool was used. None if it reads no instructions.

    transcript_folder: Place | None = None
    project_folder: str | None = None  # For a tool that keeps its transcripts inside each project instead.
    transcripts: tuple[str, ...] = ()  # Globs in either of those folders.
    transcript_variable = ""  # It names one more transcript.
    odd_transcripts: tuple[str, ...] = ()  # Patterns of `folder/file`, where the suffix does not tell.

    signs: tuple[str, ...] = ()  # Files in a project which show that someone uses the tool there.
    user_files: tuple[str, ...] = ()  # In `folder`. The first that has text is written, or else the last.
    shared_files: dict[str, tuple[str, ...]] = {}  # By the name that `--to` takes.
    personal_files: dict[str, tuple[str, ...]] = {}  # Likewise. Each is loaded besides the shared file.
    borrowed_files: tuple[str, ...] = ()  # Other tools' personal files that it loads too.
    rule_files: tuple[str, ...] = ()  # Globs for further files in which a project writes rules.
    front_matter: dict[str, str] = {}  # By suffix, the line without which it passes over a rule file.
    advised_lines: int | None = None
    nested_files: tuple[str, ...] = ()  # Loaded from a subfolder once the agent has read a file there.
    scoped_file = ""  # Where a rule for some paths goes, with `{}` for its name.

    prompt_event = ""  # Empty for a tool that `install` does not serve.
    start_event, end_event = "SessionStart", "SessionEnd"
    before_event, after_event, stop_event = "PreToolUse", "PostToolUse", "Stop"
    starts_at_prompt = False  # It reports a session's start only once the first prompt has been typed.
    hides_resumed = False  # At a resumed session's start, it names a new transcript that it does not use.
    headless_flags: tuple[str, ...] = ()  # On its command line, they mean that nobody watches.
    hooks_file: Place
    hooks_header: Json = {}  # What that file needs besides.
    groups_hooks = True  # Each hook stands in a group, which could have a matcher.
    project_settings: tuple[str, ...] = ()  # Files in a project that can switch hooks off.
    servers_file: Place
    server_fields: Json = {}
    hook_timeout: int  # In the tool's own unit. The hook gives up sooner by itself.
    mcp_client = ""  # A part of the name by which it greets an MCP server.
    mcp_bytes: int | None = None  # The most text of a result that it is sure to pass on uncut.
    install_note = ""

    program = ""  # What `--with` calls it and runs. Empty if it has no preset.
    default_model = ""
    variables: dict[str, str] = {}  # For that run's environment.

    def files(self, here: Here) -> list[File]:
        """Return the instruction files that it looks for at every session's start, and what those import."""
        return []

    def scoped_files(self, here: Here) -> list[File]:
        """Return the rule files that it loads only for matching paths, or on request."""
        return []

    def scope_header(self, globs: list[str]) -> list[str]:
        """Return the front matter of a `scoped_file`. No glob has a brace, comma, quote or backslash."""
        return []

    def import_line(self, here: Here) -> str:
        """Return the line by which its main file takes in this one. Empty if it has no imports."""
        return ""

    def byte_limit(self, here: Here) -> int | None:
        """Return how much of the file it reads, if it cuts a long one."""
        return None

    def remedy(self, here: Here) -> str:
        """Say how to make it load the file."""
        return f"Name `{self.name}` too, with --to or in the setting lessons.targets."

    def label(self, here: Here) -> str:
        return self.title

    def over_limit(self, here: Here, size: int) -> list[str]:
        """Say in a sentence that a file of so many bytes is not read whole, and in others how to allow more."""
        return []

    def hook_events(self) -> tuple[str, ...]:
        during = (self.prompt_event, self.before_event, self.after_event, self.stop_event)
        return (self.start_event, *during, self.end_event)

    def handler(self, words: list[str], *, windows: bool) -> Json:
        """Return the entry of its settings that runs a program."""
        line = command_line(words, windows=windows)
        return {"type": "command", "command": line, "timeout": self.hook_timeout}

    def obstacle(self, path: File, settings: Json, ours: Handlers, config: Json) -> tuple[str, str] | None:
        """Say why a settings file keeps our hooks from running, and the remedy. `config` is its `servers_file`."""
        if settings.get("disableAllHooks") is True:
            return "all hooks are switched off.", f"Remove disableAllHooks in {path}."
        return None

    def is_headless(self, event: HookEvent) -> bool:
        """Say whether its environment or transcript marks a run that nobody watches."""
        return False

    def model(self, event: HookEvent) -> str:
        """Where a prompt's event names no model, return the one that answered last."""
        return ""

    def succeeded(self, event: HookEvent) -> bool | None:
        """Say whether the call that an event follows has succeeded, if that is known."""
        return None

    def replies(self, fields: Json) -> list[Json]:
        """Turn a hook's reply from the usual form into the lines of JSON that this tool takes."""
        return [fields]

    def arguments(self, scratch: File) -> list[str]:
        """Return the flags that run it headless and without tools. Files that they name go in `scratch`."""
        return []

    def read_output(self, event: object, so_far: Outcome) -> Outcome:
        """Take in one JSON value of a headless run's output."""
        return so_far


def total(usage: object, *keys: str) -> int:
    counts = [usage.get(key) for key in keys] if isinstance(usage, dict) else []
    return sum(count for count in counts if isinstance(count, int))


def command_line(words: list[str], *, windows: bool) -> str:
    """Quote a command for sh or PowerShell. It never fails, as some tools take a missing program for a veto."""
    if windows:
        return " ".join(["&", *("'" + word.replace("'", "''") + "'" for word in words)]) + "; exit 0"
    import shlex

    return shlex.join(words) + " || true"
