from consolidate.tools.tool import File, Handlers, Here, HookEvent, Json, Outcome, Tool, total

# It has no one switch for its tools.
_FEATURES_OFF = (
    *("shell_tool", "unified_exec", "view_image", "multi_agent", "apps", "plugins", "hooks"),
    *("goals", "image_generation", "browser_use", "computer_use"),
)


class Description(Tool):
    name, title, program = "codex", "Codex", "codex"
    folder = transcript_folder = ("CODEX_HOME", ".codex", "")
    transcripts = ("sessions/**/rollout-*.jsonl*", "archived_sessions/**/rollout-*.jsonl*")

    signs = ("AGENTS.override.md", ".codex")
    user_files = ("AGENTS.override.md", "AGENTS.md")

    prompt_event = "UserPromptSubmit"
    starts_at_prompt = True
    headless_flags = ("exec",)
    hooks_file = ("CODEX_HOME", ".codex", "hooks.json")
    servers_file = ("CODEX_HOME", ".codex", "config.toml")
    hook_timeout = 3  # The most that it allows a session's end.
    install_note = "Codex skips new hooks until you trust them: type /hooks in your next session."
    # It cuts at 40,000 bytes, and a result holds its text twice.
    mcp_client, mcp_bytes = "codex", 16_000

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

    def obstacle(self, path: File, settings: Json, ours: Handlers, config: Json) -> tuple[str, str] | None:
        match config:
            case {"features": {"hooks": False}}:
                return (
                    "all hooks are switched off.",
                    "Remove `hooks = false` under [features] in its config.toml.",
                )
            case {"hooks": {"state": dict(states)}}:
                pass
            case _:
                states = {}
        skipped = []
        for _, event, group, _, place in ours:
            name = "".join(f"_{each.lower()}" if each.isupper() else each for each in str(event))[1:]
            keys = (f"{file}:{name}:{group}:{place}" for file in (path, path.resolve()))
            state: Json = next((states[key] for key in keys if isinstance(states.get(key), dict)), {})
            if not state.get("trusted_hash") or state.get("enabled") is False:
                skipped.append(str(event))
        if not skipped:
            return None
        detail = f"it skips our hooks for {', '.join(skipped)}, which are not trusted or are switched off."
        return detail, "Type /hooks in Codex, and trust them."

    def is_headless(self, event: HookEvent) -> bool:
        start = event.transcript_bytes(4096).replace(b" ", b"").partition(b"\n")[0]
        marks = (b'"source":"exec"', b'"originator":"codex_exec"', b'"thread_source":"automation"')
        return any(mark in start for mark in marks)

    def succeeded(self, event: HookEvent) -> bool | None:
        # The event has a command's output, and only the transcript its exit code.
        for record in event.latest_records(call) if (call := event.text("tool_use_id")) else ():
            match record:
                case {"payload": {"item": {"exit_code": int(code)}} | {"exit_code": int(code)}}:
                    return code == 0
        return None

    def arguments(self, scratch: File) -> list[str]:
        # Its MCP servers go with the person's config.
        return [
            *("exec", "--sandbox", "read-only", "-c", 'web_search="disabled"', "-c", "agents.enabled=false"),
            *(argument for name in _FEATURES_OFF for argument in ("-c", f"features.{name}=false")),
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
