"""Cursor's agent transcripts: JSON Lines, and the plain text of older versions."""

import os
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from consolidate.records.turns import Project
from consolidate.sources.dialogue import Dialogue
from consolidate.sources.files import read_lines, read_note
from consolidate.sources.formats.base import Head, Json, Reader, RecordReader, child, string, texts
from consolidate.sources.injected import between
from consolidate.sources.times import parse_time
from consolidate.text.patterns import lazy
from consolidate.text.timestamps import timestamp

_ROLE = lazy(r"^(user|assistant|A):[ \t]*$", re.MULTILINE)
_AGENT_WORK = lazy(r"^\[(?:Thinking|Tool call|Tool result)\].*(?:\n.+)*", re.MULTILINE)
_PUNCTUATION = lazy(r"[^A-Za-z0-9]+")


class CursorLog(RecordReader):
    tool = "cursor"
    resumes = True

    @classmethod
    def owns(cls, record: Json) -> bool:
        return record.get("role") in ("user", "assistant") and "content" in child(record, "message")

    def read(self) -> None:
        if _enter(self.path, self.dialogue):
            super().read()

    def take(self, record: Json) -> None:
        parts = texts(child(record, "message").get("content"))
        if record.get("role") == "user":
            _say(self.path, self.dialogue, parts)
        elif record.get("role") == "assistant":
            self.dialogue.agent("\n".join(parts).replace("[REDACTED]", ""))


class CursorText(Reader):
    tool = "cursor"

    @classmethod
    def recognises(cls, head: Head) -> bool:
        return len(head.lines) > 1 and head.lines[0].strip() == "user:" and head.lines[1].startswith("<")

    def read(self) -> None:
        if not _enter(self.path, self.dialogue):
            return
        pieces = _ROLE.split("\n".join(read_lines(self.path)))
        for role, text in zip(pieces[1::2], pieces[2::2], strict=True):
            if role != "user":
                self.dialogue.agent(_AGENT_WORK.sub("", text))
            elif "</user_query>" in text:
                _say(self.path, self.dialogue, [text])


def _say(path: Path, dialogue: Dialogue, parts: list[str]) -> None:
    before, _, rest = "\n".join(parts).partition("<user_query>")
    ts = parse_time(between(before, "<timestamp>", "</timestamp>"))
    # Older versions give no time, and the file's is the nearest.
    query = [rest.partition("</user_query>")[0]] if rest else parts
    dialogue.person(query, ts=ts or timestamp(path.stat().st_mtime))


def _enter(path: Path, dialogue: Dialogue) -> bool:
    """Set the project, and say whether a person wrote the prompts: only the path tells a subagent's file."""
    path = path.absolute()
    own = next((folder.parent for folder in path.parents if folder.name == "agent-transcripts"), None)
    if own is not None:
        # The folder's name is lossy. It is believed only if exactly one real folder would get that name.
        trusted = string(read_note(own / ".workspace-trusted"), "workspacePath")
        folders = [trusted] if trusted else list(islice(_folders_named(_slug(own.name), path.anchor), 2))
        if len(folders) == 1:
            dialogue.work_in(folders[0])
        else:
            dialogue.project = Project(name=own.name)
    return path.parent.name != "subagents"


def _slug(name: str) -> str:
    return _PUNCTUATION.sub("-", name).strip("-").lower()


def _folders_named(slug: str, folder: str) -> Iterator[str]:
    if _slug(folder) == slug:
        yield folder
        return
    try:
        entries = [
            entry
            for entry in os.scandir(folder)
            if _slug(entry.name) and f"{slug}-".startswith(f"{_slug(entry.path)}-") and entry.is_dir()
        ]
    except OSError:
        return
    for entry in entries:
        yield from _folders_named(slug, entry.path)
