"""aider's chat history: one Markdown file for all the sessions of a repository."""

import re
from itertools import groupby

from consolidate.records.turns import Omission
from consolidate.sources.files import read_lines
from consolidate.sources.formats.base import Head, Reader
from consolidate.sources.injected import is_command
from consolidate.sources.projects import project_of
from consolidate.sources.times import parse_time
from consolidate.text.patterns import lazy

_START = "# aider chat started at "
_SCRIPTED = lazy(r"> \S*(?:aider|__main__\.py)\S* (?:.* )?(?:--message(?:-file)?|--msg|-m|-f)[ =]")
_MODEL = lazy(r"> (?:Main model|Models?): (\S+)")
_TOKENS = lazy(r"(?<![\d.,])(\d[\d,]{0,15}(?:\.\d{1,3})?)([kM]?) (sent|received)")
_UNITS = {"": 1, "k": 1_000, "M": 1_000_000}
_PROSE_COMMAND = lazy(r"/(?:ask|code|architect|context)\s+")
_AUTOMATIC = ("<blank>", "# Fix any errors below, if possible.")
_THINKING = lazy(r"\A.*</thinking-content-\w+>", re.DOTALL)


class Aider(Reader):
    tool = "aider"

    @classmethod
    def recognises(cls, head: Head) -> bool:
        return any(line.startswith(_START) for line in head.lines)

    def read(self) -> None:
        self.dialogue.project = project_of(self.path.absolute().parent)
        lines = read_lines(self.path)
        starts = [number for number, line in enumerate(lines) if line.startswith(_START)]
        for start, end in zip(starts, [*starts[1:], len(lines)], strict=False):
            self._read_session(lines[start].removeprefix(_START).strip(), lines[start + 1 : end])

    def _read_session(self, started: str, lines: list[str]) -> None:
        dialogue, model = self.dialogue, ""
        scripted = Omission.HEADLESS if any(map(_SCRIPTED.match, lines[:3])) else None
        # The path is no part of the name, so that a copy in another worktree is the same session.
        dialogue.session = f"aider-{started.replace(' ', 'T')}"
        for speaker, group in groupby(zip(_speakers(lines), lines, strict=True), key=lambda pair: pair[0]):
            run = [line for _, line in group]
            if speaker == "person":
                text = "\n".join(line[5:].removesuffix("  ") for line in run).strip()
                reason = Omission.NOTICE if text.startswith(_AUTOMATIC) else scripted
                if command := _PROSE_COMMAND.match(text):
                    text = text[command.end() :]
                elif is_command(text):
                    reason = Omission.COMMAND
                dialogue.person(text, ts=parse_time(started, local=True), reason=reason)
            elif speaker == "agent":
                if text := _THINKING.sub("", "\n".join(run)).strip():
                    dialogue.agent(text)
                    dialogue.model(model)
            else:
                for line in run:
                    model = named[1] if (named := _MODEL.match(line)) else model
                    self._take_notice(line)

    def _take_notice(self, line: str) -> None:
        if line.startswith("> ^C"):
            self.dialogue.interrupt()
        elif line.startswith("> Tokens:"):
            counts = {
                way: round(float(n.replace(",", "")) * _UNITS[unit]) for n, unit, way in _TOKENS.findall(line)
            }
            self.dialogue.usage(counts.get("sent", 0), counts.get("received", 0))


def _speakers(lines: list[str]) -> list[str]:
    """Tell the person's `#### ` lines from a reply's own headings.

    Theirs end in two spaces. If an editor trimmed those, a heading is one that follows a reply's text
    which aider has not yet closed with a count of tokens.
    """
    is_trimmed = not any(line.startswith("####") and line.endswith("  ") for line in lines)
    closes_replies = any(line.startswith("> Tokens:") for line in lines)
    speakers, in_reply, was_stopped = [], False, False
    for line in lines:
        is_marked = line.startswith("#### ") or line == "####"
        if is_marked and (
            not (in_reply and closes_replies) or was_stopped if is_trimmed else line.endswith("  ")
        ):
            speakers.append("person")
            in_reply = was_stopped = False
        elif line.startswith("> ") or line == ">":
            speakers.append("aider")
            in_reply, was_stopped = False, was_stopped or line.startswith("> ^C")
        else:
            speakers.append("agent")
            in_reply = in_reply or bool(line.strip())
    return speakers
