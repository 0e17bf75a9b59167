from consolidate.tools.tool import File, Here, Tool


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

    def files(self, here: Here) -> list[File]:
        rules = here.under(here.worktree / ".github/instructions", ".instructions.md")
        return [
            here.worktree / ".github/copilot-instructions.md",
            here.worktree / "AGENTS.md",
            here.folder / "copilot-instructions.md",
            *(rule for rule in rules if here.declares(rule, "applyTo:")),
        ]
