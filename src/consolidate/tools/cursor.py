from consolidate.tools.tool import File, Here, Tool

_ALWAYS = r"alwaysApply: *true"


class Description(Tool):
    name, title = "cursor", "Cursor"
    folder = ("", ".cursor", "")
    transcript_folder = ("", ".cursor", "projects")
    transcripts = ("*/agent-transcripts/**/*.jsonl", "*/agent-transcripts/*.txt")
    odd_transcripts = ("agent-transcripts/*.txt",)

    signs = (".cursor", ".cursorrules")
    shared_files = {"cursor": (".cursor/rules/consolidate.mdc", ".cursorrules")}
    personal_files = {"cursor": (".cursor/rules/consolidate.local.mdc",)}
    rule_files = (".cursor/rules/*.mdc",)
    front_matter = {".mdc": "alwaysApply: true"}
    advised_lines = 500
    nested_files = ("AGENTS.md",)
    scoped_file = ".cursor/rules/{}.mdc"

    def files(self, here: Here) -> list[File]:
        rules = here.under(here.worktree / ".cursor/rules", ".mdc")
        # A new file gets its front matter when it is written.
        always = [rule for rule in rules if here.declares(rule, _ALWAYS) or not here.read(rule)]
        return [*(here.worktree / name for name in ("AGENTS.md", "CLAUDE.md", ".cursorrules")), *always]

    def scoped_files(self, here: Here) -> list[File]:
        rules = here.under(here.worktree / ".cursor/rules", ".mdc")
        described = (rule for rule in rules if here.declares(rule, r"(?:globs|description):\s*?(?: \S|- )"))
        return [rule for rule in described if not here.declares(rule, _ALWAYS)]

    def scope_header(self, globs: list[str]) -> list[str]:
        return [f"globs: {','.join(globs)}", "alwaysApply: false"]

    def label(self, here: Here) -> str:
        only_claude = here.is_path(here.worktree / "CLAUDE.md") and not here.is_path(
            here.worktree / "AGENTS.md"
        )
        return f"{self.title} (its CLI)" if only_claude else self.title

    def remedy(self, here: Here) -> str:
        is_rule = here.path.suffix == ".mdc"
        return "Put `alwaysApply: true` in its front matter." if is_rule else super().remedy(here)
