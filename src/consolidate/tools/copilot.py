from consolidate.tools.tool import File, Here, Tool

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
    front_matter = {".instructions.md": 'applyTo: "**"'}
    nested_files = ("AGENTS.md", "CLAUDE.md", "GEMINI.md")
    scoped_file = ".github/instructions/{}.instructions.md"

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
