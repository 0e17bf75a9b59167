import re

from consolidate.tools.tool import File, Here, Tool


class Description(Tool):
    name = title = "aider"
    folder = ("", ".aider", "")
    project_folder = ""
    transcripts = (".aider.chat.history.md",)
    transcript_variable = "AIDER_CHAT_HISTORY_FILE"

    signs = (".aider.conf.yml", ".aider.chat.history.md")

    def files(self, here: Here) -> list[File]:
        names = []
        for folder in (here.worktree, here.home):
            text = re.sub(r"(?<!\S)#.*", "", here.read(folder / ".aider.conf.yml"))
            for value in re.findall(r"^read:(.*(?:\n[ \t-].*)*)", text, re.MULTILINE):
                names += re.findall(r"[\w./][\w./-]*", value)
        return [here.worktree / name for name in names]

    def remedy(self, here: Here) -> str:
        return f"Add `read: {here.shown}` to .aider.conf.yml."
