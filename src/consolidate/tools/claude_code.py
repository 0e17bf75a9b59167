import os

from consolidate.tools.tool import File, Here, HookEvent, Json, Outcome, Tool, total


class Description(Tool):
    name, title, program = "claude-code", "Claude Code", "claude"
    folder = transcript_folder = ("CLAUDE_CONFIG_DIR", ".claude", "")
    transcripts = ("projects/*/*.jsonl", "history.jsonl")

    signs = ("CLAUDE.md", "CLAUDE.local.md", ".claude")
    user_files = ("CLAUDE.md",)
    shared_files = {
        "claude": ("CLAUDE.md", ".claude/CLAUDE.md"),
        "claude-rules": (".claude/rules/consolidate.md",),
    }
    # CLAUDE.local.md switches AGENTS.md off, so it comes second and is never made.
    personal_files = {
        "claude-rules": (".claude/rules/consolidate.local.md",),
        "claude": (".claude/rules/consolidate.local.md", "CLAUDE.local.md"),
    }
    rule_files = (".claude/rules/*.md",)
    advised_lines = 200
    nested_files = ("CLAUDE.md",)
    scoped_file = ".claude/rules/{}.md"

    prompt_event = "UserPromptSubmit"
    hooks_file = ("CLAUDE_CONFIG_DIR", ".claude", "settings.json")
    servers_file = ("CLAUDE_CONFIG_DIR", "", ".claude.json")
    project_settings = (".claude/settings.json", ".claude/settings.local.json")
    hook_timeout = 5

    def files(self, here: Here) -> list[File]:
        project = self._own_files(here) or [here.worktree / "AGENTS.md"]
        rules = [rule for rule in self._rules(here) if not here.declares(rule, "paths:")]
        return here.imported([*project, here.folder / "CLAUDE.md", *rules], hops=4)

    def scoped_files(self, here: Here) -> list[File]:
        return [rule for rule in self._rules(here) if here.declares(rule, "paths:")]

    def scope_header(self, globs: list[str]) -> list[str]:
        return ["paths:", *(f'  - "{glob}"' for glob in globs)]

    def import_line(self, here: Here) -> str:
        return f"@{here.shown}"

    def _rules(self, here: Here) -> list[File]:
        return here.under(here.worktree / ".claude/rules", ".md") + here.under(here.folder / "rules", ".md")

    def _own_files(self, here: Here) -> list[File]:
        return [
            file
            for folder in (here.worktree, *here.worktree.parents)
            for name in ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
            for file in here.first(folder, name)
            if file.parent not in (here.folder, here.resolve(here.home) / ".claude")
        ]

    def label(self, here: Here) -> str:
        # Older versions never read AGENTS.md.
        falls_back = here.is_path(here.worktree / "AGENTS.md") and not self._own_files(here)
        return f"{self.title} (2.1.277 or later)" if falls_back else self.title

    def remedy(self, here: Here) -> str:
        return f"Add the line `{self.import_line(here)}` to CLAUDE.md."

    def over_limit(self, here: Here, size: int) -> list[str]:
        return [f"{here.shown} is over 4 MiB, so Claude Code skips it."] if size > 4 * 2**20 else []

    def handler(self, words: list[str], *, windows: bool) -> Json:
        # There it may use Git Bash or PowerShell, which quote differently. With `args` it uses no shell.
        return super().handler(words, windows=False) | (
            {"command": words[0], "args": words[1:]} if windows else {}
        )

    def is_headless(self, event: HookEvent) -> bool:
        return os.environ.get("CLAUDE_CODE_SESSION_ATTENDED") == "0"

    def model(self, event: HookEvent) -> str:
        for record in event.latest_records('"assistant"'):
            match record:
                case {"type": "assistant", "message": {"model": str(name)}} if not name.startswith("<"):
                    return name
        return ""

    def succeeded(self, event: HookEvent) -> bool | None:
        # A call that fails gets an event of another name.
        return True

    def arguments(self, scratch: File) -> list[str]:
        return [
            *("-p", "--tools", "", "--output-format", "json", "--settings", '{"disableAllHooks":true}'),
            *("--strict-mcp-config", "--disable-slash-commands", "--no-session-persistence", "--safe-mode"),
        ]

    def read_output(self, event: object, so_far: Outcome) -> Outcome:
        match event:
            case {"type": "result", "is_error": True, **rest}:
                return str(rest.get("result") or rest.get("subtype"))
            case {"result": str(text), **rest}:
                usage = rest.get("usage")
                sent = total(usage, "input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
                return text, sent, total(usage, "output_tokens")
        return so_far
