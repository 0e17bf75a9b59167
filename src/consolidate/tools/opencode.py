from fnmatch import fnmatch

from consolidate.tools.tool import File, Here, Tool


class Description(Tool):
    name = title = "opencode"
    folder = ("XDG_CONFIG_HOME", ".config", "opencode")
    transcript_folder = ("XDG_DATA_HOME", ".local/share", "opencode")
    transcripts = ("opencode*.db", "storage/session/*/*.json")
    transcript_variable = "OPENCODE_DB"
    odd_transcripts = ("*/opencode*.db",)

    signs = ("opencode.json", "opencode.jsonc", ".opencode")
    user_files = ("AGENTS.md",)
    nested_files = ("AGENTS.md", "CLAUDE.md")

    def files(self, here: Here) -> list[File]:
        found = here.first(here.worktree, "AGENTS.md", "CLAUDE.md")
        found += here.first(here.folder, "AGENTS.md") or [here.home / ".claude/CLAUDE.md"]
        for folder in (here.worktree, here.folder):
            for name in ("opencode.json", "opencode.jsonc"):
                match here.read_json(folder / name):
                    case {"instructions": setting}:
                        found += (file for glob in here.names(setting) for file in self._matches(here, glob))
        return found

    def _matches(self, here: Here, glob: str) -> list[File]:
        glob = glob.removeprefix("./")
        top, below = (here.home, glob[2:]) if glob.startswith("~/") else (here.worktree, glob)
        try:
            found = list(top.glob(below))
        except (
            ValueError,
            NotImplementedError,
        ):  # An absolute path, or a pattern that pathlib does not take.
            found = [top / below]
        return [*found, here.path] if fnmatch(here.shown, glob.replace("**/", "*")) else found

    def remedy(self, here: Here) -> str:
        return f'Add "{here.shown}" to "instructions" in opencode.json.'
