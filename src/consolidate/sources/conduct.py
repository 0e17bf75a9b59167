"""Makes actions from the tool calls that a reader finds."""

import re
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from msgspec import Struct

from consolidate.records.actions import PastAction
from consolidate.sources.cleaning import clean
from consolidate.sources.times import parse_time
from consolidate.system.redaction import redact
from consolidate.text.digests import digest
from consolidate.text.patterns import lazy
from consolidate.text.repositories import top_of
from consolidate.tools.calls import Action, actions_of

if TYPE_CHECKING:
    from consolidate.sources.dialogue import Dialogue

MAX_CHARS = 4000
# Far more than any key or token, so that none is cut in two before it is found.
_SEARCHED_CHARS = 20_000
_UNIQUE_ID_CHARS = 16
"""A local model numbers its calls afresh in each session."""
_HERE_DOCUMENT = lazy(r"""(?<!<)<<-? ?["'\\]?(\w+)[^\n]*\n""")
_INTO_SHELL = lazy(r"(?:^|[\s;&|(])(?:ba|z|da)?sh(?: -\w+)* ?\Z")
_EXIT_CODE = lazy(r'(?i)(?:exit[ _]code"?:?|exited with code) ?(-?\d+)')


class _Call(Struct):
    """A call as the transcript has it, secrets and all."""

    id: str
    actions: list[Action]
    ts: object
    project: str
    session: str
    start_folder: str
    turn: int | None
    place: int
    ok: bool | None = None
    exit_code_failed: bool = False


class Conduct:
    """Collects one file's actions. With `whole`, they keep the text that is never stored."""

    def __init__(self, dialogue: "Dialogue", *, whole: bool) -> None:
        self.branch = ""
        """As the transcript last recorded it."""
        self.scripted: set[str] = set()
        """The sessions in which a program sent a prompt."""
        self._dialogue, self._whole = dialogue, whole
        self._calls: list[_Call] = []
        self._latest: dict[str, _Call] = {}
        self._turn: tuple[str, int | None] = ("", None)
        self._place = 0

    def call(
        self,
        call_id: str,
        name: str,
        arguments: object,
        ts: object,
        *,
        folder: str = "",
        subagent: bool = False,
    ) -> None:
        """Report a call of any tool, or the same call again. `folder` is the shell's, if it has drifted."""
        dialogue = self._dialogue
        found = actions_of(name, arguments, folder or dialogue.folder, self.branch, lines=self._whole)
        if not found:
            return
        session = clean(dialogue.session)
        turn = None if subagent else dialogue.counts[session]
        if not subagent and (session, turn) != self._turn:
            self._turn, self._place = (session, turn), 0
        call = _Call(call_id, found, ts, dialogue.project_name(), session, dialogue.folder, turn, self._place)
        self._place += len(found)
        self._calls.append(call)
        self._latest[call_id] = call

    def awaits(self, call_id: str) -> bool:
        return call_id in self._latest

    def result(self, call_id: str, ok: bool, output: str = "") -> None:
        """Report how a call ended. Some tools call a command a success whatever its exit code, and print that."""
        if call := self._latest.get(call_id):
            call.ok = ok
            if output:
                call.exit_code_failed = any(map(int, _EXIT_CODE.findall(f"{output[:300]}\n{output[-300:]}")))

    def actions(self) -> list[PastAction]:
        """Make the calls fit to store, which is quicker in one go than between long lines.

        A session that a program ran counts only where its prompts do.
        """
        unattended = {session for session in self.scripted if not self._dialogue.counts[session]}
        safe_command, root_of = cache(self._safe_command), cache(_root_of)
        found: dict[str, PastAction] = {}
        for call in self._calls:
            if call.session in unattended:
                continue
            identity, time = call.id, parse_time(call.ts)
            if len(identity) < _UNIQUE_ID_CHARS or not identity.isascii():
                identity = digest(call.session, str(time), identity or str(call.place), length=16)
            for number, action in enumerate(call.actions):
                is_command = action.kind == "run"
                if (past := found.get(key := f"{identity}:{number}")) is None:
                    past = found[key] = PastAction(
                        action.kind,
                        safe_command(action.text) if is_command else _safe_name(action.text),
                        _safe_name(action.folder),
                        _safe_name(action.branch or "") or None,
                        None,
                        key,
                        call.project,
                        call.session,
                        time,
                        root_of(call.start_folder),
                        call.turn,
                        call.place + number + 1,
                    )
                    if self._whole:
                        past.added, past.removed = action.added, action.removed
                if call.ok is not None:
                    past.ok = call.ok and not (is_command and call.exit_code_failed)
        return list(found.values())

    def _safe_command(self, text: str) -> str:
        if self._whole:
            return redact(clean(text))
        return redact(clean(_without_documents(text)[:_SEARCHED_CHARS]))[:MAX_CHARS]


@lru_cache(maxsize=4096)
def _safe_name(name: str) -> str:
    """A project's sessions name the same few files, folders and branches again and again."""
    return redact(clean(name[:_SEARCHED_CHARS]))[:MAX_CHARS]


def _root_of(folder: str) -> str:
    return _safe_name((top_of(clean(folder)) if folder.startswith("/") else None) or folder)


def _without_documents(command: str) -> str:
    """Empty each here-document, as most are a file's content. One that a shell runs is commands, and stays."""
    done = 0
    while "<<" in command and (opening := _HERE_DOCUMENT.search(command, done)):
        done = opening.end()
        end = re.compile(rf"^\s*{opening[1]}\b", re.MULTILINE).search(command, done)
        if end and not _INTO_SHELL.search(command[max(0, opening.start() - 40) : opening.start()]):
            command = command[:done] + command[end.start() :]
    return command
