from consolidate.tools.tool import File, Here, HookEvent, Json, Tool, command_line

_SCOPED = r"""paths:|applyTo:(?! *["']?\*\*(?:/\*)?["']?\s*$)"""


class Description(Tool):
    name, title = "copilot", "Copilot"
    folder = ("COPILOT_HOME", ".copilot", "")
    transcript_folder = ("COPILOT_HOME", ".copilot", "session-state")
    transcripts = ("*/events.jsonl", "*.jsonl")

    signs = (".github/copilot-instructions.md", ".github/instructions")
    user_files = ("copilot-instructions.md",)
    shared_files = {"copilot": (".github/copilot-instructions.md",)}
    personal_files = {"copilot": (".github/instructions/consolidate.local.instructions.md",)}
    borrowed_files = (".claude/rules/consolidate.local.md",)
    front_matter = {".instructions.md": 'applyTo: "**"'}
    nested_files = ("AGENTS.md", "CLAUDE.md", "GEMINI.md")
    scoped_file = ".github/instructions/{}.instructions.md"

    prompt_event = "UserPromptSubmit"
    starts_at_prompt = True
    headless_flags = ("-p", "--prompt")
    hooks_file = ("COPILOT_HOME", ".copilot", "hooks/consolidate.json")
    hooks_header = {"version": 1}
    groups_hooks = False
    servers_file = ("COPILOT_HOME", ".copilot", "mcp-config.json")
    server_fields = {"type": "local", "tools": ["*"]}
    project_settings = (".github/copilot/settings.json", ".github/copilot/settings.local.json")
    hook_timeout = 5
    mcp_client, mcp_bytes = "copilot", 16_000  # It moves a result of over 20 KiB to a file.

    def files(self, here: Here) -> list[File]:
        importing = [
            here.worktree / name for name in (".github/copilot-instructions.md", "AGENTS.md", "CLAUDE.md")
        ]
        rules = [rule for rule in self._rules(here) if not here.declares(rule, _SCOPED)]
        others = [here.worktree / "GEMINI.md", here.folder / "copilot-instructions.md", *rules]
        return here.imported(importing, hops=4) + others

    def scoped_files(self, here: Here) -> list[File]:
        return [rule for rule in self._rules(here) if here.declares(rule, _SCOPED)]

    def scope_header(self, globs: list[str]) -> list[str]:
        return [f'applyTo: "{",".join(globs)}"']

    def import_line(self, here: Here) -> str:
        return f"@{here.shown}"

    def _rules(self, here: Here) -> list[File]:
        own = here.under(here.worktree / ".github/instructions", ".instructions.md")
        return own + here.under(here.worktree / ".claude/rules", ".md")

    def handler(self, words: list[str], *, windows: bool) -> Json:
        shell = "powershell" if windows else "bash"
        return {
            "type": "command",
            shell: command_line(words, windows=windows),
            "timeoutSec": self.hook_timeout,
        }

    def succeeded(self, event: HookEvent) -> bool | None:
        match event.fields.get("tool_result"):
            case {"result_type": str(kind)} if kind != "success":
                return False
            case {"text_result_for_llm": str(said)} if "completed with exit code " in said[-60:]:
                return said.rstrip().endswith(" 0>")
        return None

    def replies(self, fields: Json) -> list[Json]:
        # It shows no `systemMessage`, and takes context only from the top level.
        notices = fields.pop("systemMessage", "").splitlines()
        if context := fields.get("hookSpecificOutput", {}).get("additionalContext"):
            fields["additionalContext"] = context
        return [*({"type": "progress", "message": notice} for notice in notices), fields]
