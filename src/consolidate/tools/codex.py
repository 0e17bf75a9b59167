from consolidate.tools.tool import File, Here, Outcome, Tool, total


class Description(Tool):
    name, title, program = "codex", "Codex", "codex"
    folder = transcript_folder = ("CODEX_HOME", ".codex", "")
    transcripts = ("sessions/**/rollout-*.jsonl*", "archived_sessions/**/rollout-*.jsonl*")

    signs = ("AGENTS.override.md", ".codex")
    user_files = ("AGENTS.override.md", "AGENTS.md")

    prompt_event = "UserPromptSubmit"
    hooks_file = ("CODEX_HOME", ".codex", "hooks.json")
    servers_file = ("CODEX_HOME", ".codex", "config.toml")
    hook_timeout = 3  # The most that it allows a session's end.
    install_note = "Codex skips new hooks until you trust them: type /hooks in your next session."

    def files(self, here: Here) -> list[File]:
        names = (*self.user_files, *here.names(self._setting(here, "project_doc_fallback_filenames")))
        return here.first(here.folder, *self.user_files) + here.first(here.worktree, *names)

    def remedy(self, here: Here) -> str:
        if read := here.first(here.worktree, *self.user_files):
            return f"It reads only {read[0].name}: add a line there that tells it to read {here.shown}."
        return f'Add "{here.shown}" to project_doc_fallback_filenames in {here.folder / "config.toml"}.'

    def byte_limit(self, here: Here) -> int | None:
        if any(here.is_path(here.folder / name) for name in self.user_files):
            return None
        setting = self._setting(here, "project_doc_max_bytes")
        return setting if isinstance(setting, int) else 32 * 1024

    def over_limit(self, here: Here, size: int) -> list[str]:
        if (limit := self.byte_limit(here)) is None or size < 0.9 * limit:
            return []
        effect = "the end is cut off" if size > limit else "the end will soon be cut off"
        return [
            f"Codex reads {limit:,} bytes of a project's instructions, and {here.shown} has {size:,}, so {effect}.",
            f"Or raise project_doc_max_bytes in {here.folder / 'config.toml'}.",
        ]

    def _setting(self, here: Here, key: str) -> object:
        import tomllib

        try:
            return tomllib.loads(here.read(here.folder / "config.toml")).get(key)
        except tomllib.TOMLDecodeError:
            return None

    def arguments(self, scratch: File) -> list[str]:
        # It has no one switch for its tools. Its MCP servers go with the person's config.
        features = ("shell_tool", "unified_exec", "view_image", "multi_agent", "apps", "plugins", "hooks")
        return [
            *("exec", "--sandbox", "read-only", "-c", 'web_search="disabled"'),
            *(argument for name in features for argument in ("-c", f"features.{name}=false")),
            *("--ignore-user-config", "--skip-git-repo-check", "--ephemeral", "--json"),
        ]

    def read_output(self, event: object, so_far: Outcome) -> Outcome:
        match event:
            case {"type": "item.completed", "item": {"type": "agent_message", "text": str(text)}}:
                return text, 0, 0
            case {"type": "turn.completed", "usage": usage} if not isinstance(so_far, str):
                return so_far[0], total(usage, "input_tokens"), total(usage, "output_tokens")
            case {"type": "turn.failed", "error": {"message": said}} | {"type": "error", "message": said}:
                return str(said)
        return so_far
