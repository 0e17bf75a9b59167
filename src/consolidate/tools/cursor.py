from consolidate.tools.tool import File, Here, Tool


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

    def files(self, here: Here) -> list[File]:
        rules = here.under(here.worktree / ".cursor/rules", ".mdc")
        always = [rule for rule in rules if here.declares(rule, r"alwaysApply: *true")]
        return [here.worktree / "AGENTS.md", here.worktree / ".cursorrules", *always]

    def remedy(self, here: Here) -> str:
        is_rule = here.path.suffix == ".mdc"
        return "Put `alwaysApply: true` in its front matter." if is_rule else super().remedy(here)
