"""The prompt histories of Claude Code and Codex: every prompt, without the agent's side."""

from functools import cached_property
from pathlib import Path

from consolidate.records.turns import Distance, Project
from consolidate.sources.cursors import Checkpoint
from consolidate.sources.dialogue import Dialogue, ReadOptions
from consolidate.sources.discovery import expand
from consolidate.sources.files import read_lines
from consolidate.sources.formats.base import Head, Json, RecordReader, child, string
from consolidate.sources.formats.codex import Codex
from consolidate.sources.injected import is_command
from consolidate.sources.times import parse_time
from consolidate.text.digests import digest
from consolidate.text.patterns import lazy

_PASTE = lazy(r"\[Pasted text #(\d+)(?: \+\d+ lines)?\]")


class ClaudeHistory(RecordReader):
    """It outlives the sessions, which Claude Code deletes after 30 days."""

    tool = "claude-code"
    resumes = True

    @classmethod
    def owns(cls, record: Json) -> bool:
        return "display" in record and "timestamp" in record

    def take(self, record: Json) -> None:
        display, folder = string(record, "display").strip(), string(record, "project")
        if is_command(display):
            return
        pastes = {n: self._pasted(child(record, "pastedContents", n)) for n in _PASTE.findall(display)}
        text = _PASTE.sub(lambda paste: pastes[paste[1]] or paste[0], display)
        ts = parse_time(record.get("timestamp"))
        if folder:
            self.dialogue.work_in(folder)
        # Older entries name no session, so a day's prompts count as one.
        session = string(record, "sessionId")
        self.dialogue.session = session or f"history-{(ts or '')[:10]}-{digest(folder, length=6)}"
        self.dialogue.distance = Distance.HISTORY if session else Distance.SESSIONLESS
        identity = f"{record.get('sessionId')} {record.get('timestamp')} {folder}"
        self.dialogue.person(text, ts=ts, identity=identity, pastes=tuple(filter(None, pastes.values())))

    def _pasted(self, paste: Json) -> str:
        cached = self.path.parent / "paste-cache" / Path(f"{string(paste, 'contentHash')}.txt").name
        return string(paste, "content") or ("\n".join(read_lines(cached)) if cached.is_file() else "")


class CodexHistory(RecordReader):
    """It names no folder, so a prompt's project comes from its session's rollout file."""

    tool = "codex"
    resumes = True

    @classmethod
    def owns(cls, record: Json) -> bool:
        return {"session_id", "ts", "text"} <= record.keys() and "role" not in record

    @cached_property
    def _rollouts(self) -> list[Path]:
        folders = [self.path.parent / name for name in ("sessions", "archived_sessions")]
        return [file for folder in folders if folder.is_dir() for file in expand(folder)]

    @cached_property
    def _projects(self) -> dict[str, Project]:
        return {}

    def take(self, record: Json) -> None:
        session, text = string(record, "session_id"), string(record, "text").strip()
        if not session or is_command(text):
            return
        if session not in self._projects:
            rollout = next((file for file in self._rollouts if f"-{session}." in file.name), None)
            self._projects[session] = _project_of(rollout) if rollout else Project(name="codex-history")
        self.dialogue.session, self.dialogue.project = session, self._projects[session]
        self.dialogue.distance = Distance.HISTORY
        self.dialogue.person(text, ts=parse_time(record.get("ts")))


def _project_of(rollout: Path) -> Project:
    dialogue = Dialogue(rollout.stem, Project(name=rollout.stem), ReadOptions())
    Codex(rollout, Head([], []), dialogue, Checkpoint()).read()
    return dialogue.project
