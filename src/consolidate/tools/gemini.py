from consolidate.tools.tool import File, Handlers, Here, HookEvent, Json, Outcome, Tool, total

# Google's API refuses an empty list of tools, so one stays that only sets the session's title.
_NO_TOOLS = """\
[[rule]]
toolName = "*"
decision = "deny"
priority = 998

[[rule]]
toolName = "update_topic"
decision = "allow"
priority = 999
"""


class Description(Tool):
    name, title, program = "gemini", "Gemini CLI", "gemini"
    folder = ("GEMINI_CLI_HOME", "", ".gemini")
    transcript_folder = ("GEMINI_CLI_HOME", "", ".gemini/tmp")
    transcripts = ("*/chats/session-*.json*",)

    signs = ("GEMINI.md", ".gemini")
    user_files = ("GEMINI.md",)
    shared_files = {"gemini": ("GEMINI.md",)}
    nested_files = ("GEMINI.md",)

    prompt_event = "BeforeAgent"
    before_event, after_event, stop_event = "BeforeTool", "AfterTool", "AfterAgent"
    hides_resumed = True
    headless_flags = ("-p", "--prompt")
    hooks_file = servers_file = ("GEMINI_CLI_HOME", "", ".gemini/settings.json")
    project_settings = (".gemini/settings.json",)
    hook_timeout = 5000
    mcp_client, mcp_bytes = "gemini", 34_000  # It cuts at 40,000 characters.

    default_model = "flash"  # With none named, a router is sent the whole packet too.
    # Headless, it stops in a folder that it does not trust. This one is ours, and empty.
    variables = {"GEMINI_CLI_TRUST_WORKSPACE": "true"}

    def files(self, here: Here) -> list[File]:
        chosen = self._names(here, here.worktree / ".gemini") or self._names(here, here.folder)
        names = chosen or self.user_files
        return here.imported((top / name for top in (here.worktree, here.folder) for name in names), hops=5)

    def _names(self, here: Here, folder: File) -> list[str]:
        match here.read_json(folder / "settings.json"):
            case {"context": {"fileName": names}} | {"contextFileName": names}:
                return here.names(names)
        return []

    def import_line(self, here: Here) -> str:
        return f"@./{here.shown}"

    def remedy(self, here: Here) -> str:
        return f"Add the line `{self.import_line(here)}` to GEMINI.md."

    def handler(self, words: list[str], *, windows: bool) -> Json:
        # Without a name, it shows the whole command beside each notice.
        return super().handler(words, windows=windows) | {"name": "consolidate"}

    def obstacle(self, path: File, settings: Json, ours: Handlers, config: Json) -> tuple[str, str] | None:
        names = [handler.get("name") or handler["command"] for handler in ours.values()]
        match settings:
            case {"hooksConfig": {"enabled": False}}:
                return "all hooks are switched off.", f"Remove hooksConfig.enabled in {path}."
            case {"hooksConfig": {"disabled": list(off)}} if any(name in off for name in names):
                return "our hooks are switched off.", f"Take them out of hooksConfig.disabled in {path}."
        return None

    def model(self, event: HookEvent) -> str:
        for record in event.latest_records('"gemini"'):
            match record:
                case {"type": "gemini", "model": str(name)}:
                    return name
        return ""

    def succeeded(self, event: HookEvent) -> bool | None:
        match event.fields.get("tool_response"):
            case {"error": error} if error:
                return False
            case {"llmContent": str(said)} if event.text("tool_name") == "run_shell_command":
                return not any(line in said[-200:] for line in ("\nExit Code: ", "\nSignal: "))
        return None

    def arguments(self, scratch: File) -> list[str]:
        policy = scratch / "no-tools.toml"
        policy.write_text(_NO_TOOLS, encoding="utf-8")
        return [
            *("--policy", str(policy), "--extensions", "none", "--allowed-mcp-server-names", "none"),
            *("--output-format", "json", "--prompt", "Reply as asked above."),
        ]

    def read_output(self, event: object, so_far: Outcome) -> Outcome:
        match event:
            case {"error": {"message": message}}:
                return str(message)
            case {"response": str(text), "stats": {"models": dict(models)}}:
                counts = [model.get("tokens") for model in models.values() if isinstance(model, dict)]
                sent = sum(total(tokens, "prompt") for tokens in counts)
                return text, sent, sum(total(tokens, "candidates", "thoughts") for tokens in counts)
            case {"response": str(text)}:
                return text, 0, 0
        return so_far
