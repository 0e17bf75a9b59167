"""What a coding tool's hooks call: at a prompt, before and after a tool call, and at a stop."""

from __future__ import annotations

from consolidate.hook_files import checks as hook_files
from consolidate.hook_files.cues import may_be_occasion, may_be_remembered
from consolidate.text.markers import CONTEXT_MARKER

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from consolidate.checks.matching import Matcher
    from consolidate.checks.session import Session
    from consolidate.hook_files.checks import Row
    from consolidate.tools.calls import Action

STOPPED, ASKED, ALLOWED = "stopped", "asked", "allowed"
"""What came of a breach: it was stopped, the prompt had asked for it, or the person had typed `rule allow`."""
_PROMPT, _SCHEDULED = "prompt", "scheduled"
_MAX_PREFIX = 60
_NOT_TYPED = (
    "consolidate: the agent scheduled this prompt, so it lifts no check. Your own can be `rule allow, yes`."
)


class Stop:
    def __init__(self, reason: str, notice: str) -> None:
        self.reason = reason
        """For the agent."""
        self.notice = notice
        """For the person."""


class Guard:
    """Holds one session to its project's checks. Raises `StoreError` or `OSError`, and the work should then go on."""

    def __init__(self, store: str, project: str, session: str) -> None:
        self._store, self._project, self._id = store, project, session
        parts = hook_files.in_force(store, project)
        self.rows, self._cues = [row for rows, _ in parts for row in rows], [cues for _, cues in parts]
        self._entries: list[list[str]] | None = None
        self._state: Session | None = None

    def prompt(self, typed: str) -> str | None:
        """Start a turn with what the person typed, and return a notice for them, if there is one."""
        if not (self.rows and self._id):
            return None
        from consolidate.checks import requests

        allows_all = requests.Prompt(typed).allows_all
        if any(each[0] == _SCHEDULED and each[-1] == _checksum(typed) for each in self._logged()):
            return _NOT_TYPED if allows_all else None
        if allows_all:
            self._log([(_PROMPT, ""), (ALLOWED, "")])
            return "consolidate: no check will stop the agent until your next prompt."
        # A reason of ours can come back as a prompt, behind a tool's few words. That starts no turn.
        typed, ours, _ = typed.partition(CONTEXT_MARKER)
        if ours and len(typed) < _MAX_PREFIX:
            return None
        said = requests.Prompt(typed)
        self._log(
            [(_PROMPT, ""), *((ASKED, row[0], each) for row in self.rows for each in said.lifts(row[3]))]
        )
        return None

    def schedule(self, prompt: str) -> None:
        """Note a prompt that the agent has written for later, so that it is not taken for the person's."""
        self._log([(_SCHEDULED, _checksum(prompt))])

    def before(self, actions: Sequence[Action], root: str) -> Stop | None:
        """Decide on a tool call or a stop. None means that we have nothing to say, and is no approval."""
        if not any(may_be_occasion(cues, action) for cues in self._cues for action in actions):
            return None
        matcher, stopped = self._matcher(), {}
        for action in actions:
            for at, targets in matcher.judge(action, root, self._session).items():
                for target in targets:
                    row = self.rows[at]
                    if at not in stopped and (outcome := self._outcome(row, target)):
                        hook_files.report(self._store, self._project, row[0], self._id, outcome, target)
                        if outcome == STOPPED:
                            stopped[at] = row
        if not stopped:
            return None
        from consolidate.checks import wording

        rows = list(stopped.values())
        self._log([(STOPPED, row[0]) for row in rows])
        return Stop(wording.reason(rows), wording.notice(rows))

    def after(self, actions: Sequence[Action], root: str) -> None:
        if self._id and any(may_be_remembered(cues, action) for cues in self._cues for action in actions):
            matcher = self._matcher()
            self._log([event for action in actions for event in matcher.events(action, root)])

    def _outcome(self, row: Row, target: str) -> str | None:
        check, _, mode, definition = row
        entries = self._logged()
        turn = entries[max((at for at, each in enumerate(entries) if each[0] == _PROMPT), default=0) :]
        # Without a session nothing is remembered, and what is stopped only once would be stopped for ever.
        if (mode == "once" or "stop" in definition) and (
            not self._id or [STOPPED, check] in (entries if mode == "once" else turn)
        ):
            return None
        if [ALLOWED, ""] in turn:
            return ALLOWED
        if asked := [each[-1] for each in turn if each[:2] == [ASKED, check]]:
            from consolidate.checks.requests import covers

            return ASKED if covers(asked, target) else STOPPED
        return STOPPED

    def _matcher(self) -> Matcher:
        from consolidate.checks.matching import Matcher

        return Matcher([row[3] for row in self.rows])

    def _session(self) -> Session:
        if self._state is None:
            from consolidate.checks.session import EVENTS, Session

            self._state = Session()
            for entry in self._logged():
                if entry[0] in EVENTS:
                    self._state.note(entry[0], entry[-1])
        return self._state

    def _logged(self) -> list[list[str]]:
        if self._entries is None:
            self._entries = hook_files.read_log(self._store, self._id) if self._id else []
        return self._entries

    def _log(self, entries: Sequence[Sequence[str]]) -> None:
        if self._id:
            hook_files.log(self._store, self._id, entries)
            self._entries = self._state = None


def _checksum(prompt: str) -> str:
    from zlib import crc32

    return str(crc32(" ".join(prompt.split()).encode("utf-8", "replace")))
