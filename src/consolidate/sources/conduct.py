"""Makes actions from the tool calls that a reader finds."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from consolidate.records.actions import PastAction
from consolidate.sources.cleaning import clean
from consolidate.sources.times import parse_time
from consolidate.system.redaction import redact
from consolidate.text.digests import digest
from consolidate.text.patterns import lazy
from consolidate.text.repositories import top_of
from consolidate.tools.calls import actions_of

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


class Conduct:
    """Collects one file's actions. With `whole`, they keep the text that is never stored."""

    def __init__(self, dialogue: "Dialogue", *, whole: bool) -> None:
        self.branch = ""
        """As the transcript last recorded it."""
        self.scripted: set[str] = set()
        """The sessions in which a program sent a prompt."""
        self._dialogue, self._whole = dialogue, whole
        self._found: dict[str, PastAction] = {}
        self._calls: dict[str, list[PastAction]] = {}
        self._turn: tuple[str, int | None] = ("", None)
        self._place = 0
        self._command, self._root = cache(self._safe_command), cache(_root_of)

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
        found = actions_of(name, arguments, folder or dialogue.folder)
        if not found:
            return
        session = clean(dialogue.session)
        turn = None if subagent else dialogue.counts[session]
        if not subagent and (session, turn) != self._turn:
            self._turn, self._place = (session, turn), 0
        time = parse_time(ts)
        is_unique = len(call_id) >= _UNIQUE_ID_CHARS and call_id.isascii()
        identity = (
            call_id if is_unique else digest(session, str(time), call_id or str(self._place), length=16)
        )
        made = self._calls[call_id] = []
        for number, action in enumerate(found):
            self._place += 1
            past = PastAction(
                action.kind,
                self._command(action.text) if action.kind == "run" else _safe_name(action.text),
                _safe_name(action.folder),
                _safe_name(self.branch) or None,
                None,
                key=f"{identity}:{number}",
                project=dialogue.project_name(),
                session=session,
                ts=time,
                root=self._root(dialogue.folder),
                turn=turn,
                place=self._place,
                added=action.added if self._whole else "",
                removed=action.removed if self._whole else "",
            )
            made.append(self._found.setdefault(past.key, past))

    def awaits(self, call_id: str) -> bool:
        return call_id in self._calls

    def result(self, call_id: str, ok: bool, output: str = "") -> None:
        """Report how a call ended. Some tools call a command a success whatever its exit code, and print that."""
        for action in self._calls.get(call_id, ()):
            codes = _EXIT_CODE.findall(f"{output[:300]}\n{output[-300:]}") if output else ()
            action.ok = ok and (action.kind != "run" or not any(map(int, codes)))

    def actions(self) -> Iterator[PastAction]:
        """A session that a program ran counts only where its prompts do."""
        unattended = {session for session in self.scripted if not self._dialogue.counts[session]}
        return (each for each in self._found.values() if each.session not in unattended)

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
