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

    def files(self, here: Here) -> list[File]:
        found = here.first(here.worktree, "AGENTS.md", "CLAUDE.md")
        found += here.first(here.folder, "AGENTS.md") or [here.home / ".claude/CLAUDE.md"]
        for folder in (here.worktree, here.folder):
            for name in ("opencode.json", "opencode.jsonc"):
                match here.read_json(folder / name):
                    case {"instructions": setting}:
                        globs = (glob.removeprefix("./").replace("**/", "*") for glob in here.names(setting))
                        found += [here.path for glob in globs if fnmatch(here.shown, glob)]
        return found

    def remedy(self, here: Here) -> str:
        return f'Add "{here.shown}" to "instructions" in opencode.json.'
