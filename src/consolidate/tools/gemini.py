from consolidate.tools.tool import File, Here, Outcome, Tool, total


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
    hooks_file = servers_file = ("GEMINI_CLI_HOME", "", ".gemini/settings.json")
    hook_timeout = 5000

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

    def arguments(self, scratch: File) -> list[str]:
        policy = scratch / "no-tools.toml"
        policy.write_text('[[rule]]\ntoolName = "*"\ndecision = "deny"\npriority = 999\n', encoding="utf-8")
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
