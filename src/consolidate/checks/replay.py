"""Runs checks over what the agent did in past sessions."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from consolidate.checks import effects, requests
from consolidate.checks.matching import Findings, Matcher, Session
from consolidate.core.context import Context
from consolidate.core.transcripts import whole_actions
from consolidate.records.actions import PastAction
from consolidate.records.checks import Example, Tally
from consolidate.records.moments import Kind
from consolidate.records.turns import Turn
from consolidate.store import actions, moments, turns
from consolidate.text.digests import digest
from consolidate.text.words import stems

VERSION = 1
"""Rises when the matcher's verdicts change, so that stored counts are made again."""
EXAMPLES = 3
"""For each session."""


@dataclass(frozen=True)
class Subject:
    """A check to replay."""

    id: str
    definition: Mapping[str, Any]
    adopted: str | None = None
    """When its lesson was."""
    stated_in: Collection[str | None] = ()
    """The keys of the turns that state its lesson."""

    @property
    def needs_text(self) -> bool:
        """What an edit adds, and a here-document, are not stored. They are read again from the transcript."""
        return "adds" in self.definition or "text" in self.definition


def replay(
    context: Context,
    project: str,
    subjects: Sequence[Subject],
    known: Mapping[str, Sequence[Tally]] | None = None,
) -> dict[str, list[Tally]]:
    """Return each check's tallies by its id. Those `known` are kept for the sessions that have not changed."""
    found: dict[str, list[Tally]] = {each.id: [] for each in subjects}
    if not subjects or not (sessions := actions.by_session(context.store, project)):
        return found
    typed, earlier = defaultdict(list), defaultdict(list)
    for turn in turns.of_project(context.store, project):
        typed[turn.session].append(turn)
    for key, tallies in (known or {}).items():
        for tally in tallies:
            earlier[key, tally.session].append(tally)
    stale: dict[str, dict[int, str]] = defaultdict(dict)
    for session, done in sessions.items():
        state = f"{VERSION} {len(done)} {sum(each.ok is False for each in done)} {len(typed[session])}"
        for at, subject in enumerate(subjects):
            stamp = digest(state, subject.adopted or "", length=8)
            if (kept := earlier.get((subject.id, session))) and all(each.stamp == stamp for each in kept):
                found[subject.id] += kept
            else:
                stale[session][at] = stamp
    unread = {session for session, own in stale.items() if any(subjects[at].needs_text for at in own)}
    whole = whole_actions(context, project, unread) if unread else {}
    corrections = {
        each.turn_key for each in moments.rulings(context.store, project) if each.kind is Kind.CORRECTION
    }
    matcher_of = cache(lambda places: Matcher([subjects[at].definition for at in places]))
    for session, stamps in stale.items():
        counter = _Counter([subjects[at] for at in stamps], typed[session], corrections)
        counter.count(matcher_of(tuple(stamps)), sessions[session], whole)
        for subject, tally in counter.tallies(session, list(stamps.values())):
            found[subject.id].append(tally)
    return found


def judged(matcher: Matcher, done: Sequence[PastAction]) -> Iterator[tuple[PastAction, Findings]]:
    """Yield each action of one session with what the hook would have found."""
    session = Session()
    recorded = switched = None
    for action in done:
        # Some tools record the branch only now and then, so a switch holds until they record another.
        if (action.branch, action.root) != recorded:
            recorded, switched = (action.branch, action.root), None
        if switched is not None:
            action = replace(action, branch=switched)
        yield action, matcher.judge(action, action.root, lambda: session)
        for event in matcher.events(action, action.root):
            session.note(*event)
        if action.kind == "run" and ("checkout" in action.text or "switch" in action.text):
            for call in (call for step in matcher.steps(action.text) for call in step.calls):
                if (branch := effects.branch_switched_to(call)) is not None:
                    # A chain that failed may have failed before the switch or after it.
                    switched = effects.UNKNOWN if action.ok is False else branch


class _Counter:
    """Counts one session, apart for the time before and since each lesson."""

    def __init__(
        self, subjects: Sequence[Subject], typed: Sequence[Turn], corrections: Collection[str | None]
    ) -> None:
        self._subjects, self._corrections = subjects, corrections
        self._typed = sorted(typed, key=lambda turn: (turn.ts or "", turn.turn))
        self._times = [turn.ts or "" for turn in self._typed]
        self._occasions: dict[tuple[int, bool], int] = defaultdict(int)
        self._breaches: dict[tuple[int, bool], list[tuple[PastAction, list[str]]]] = defaultdict(list)
        self._unread: set[int] = set()
        self._span = ("", "")
        self._asked_in = cache(self._read_requests)

    def count(self, matcher: Matcher, stored: Sequence[PastAction], whole: Mapping[str, PastAction]) -> None:
        self._span = stored[0].ts or "", stored[-1].ts or ""
        done = [
            replace(each, text=full.text, added=full.added, removed=full.removed)
            if (full := whole.get(each.key))
            else each
            for each in stored
        ]
        for shown, (_, findings) in zip(stored, judged(matcher, done), strict=True):
            for at, targets in findings.items():
                subject = self._subjects[at]
                lacks_text = subject.needs_text and shown.key not in whole
                if lacks_text and not targets and (shown.kind == "edit" or "<<" in shown.text):
                    self._unread.add(at)
                    continue
                key = at, _is_since(subject, shown.ts or "")
                self._occasions[key] += 1
                if targets:
                    self._breaches[key].append((shown, targets))

    def tallies(self, session: str, stamps: Sequence[str]) -> Iterator[tuple[Subject, Tally]]:
        for at, subject in enumerate(self._subjects):
            for since in sorted({_is_since(subject, ts) for ts in self._span}):
                examples = [self._example(at, *breach) for breach in self._breaches.get((at, since), ())]
                yield (
                    subject,
                    Tally(
                        session=session,
                        since=since,
                        stamp="" if at in self._unread else stamps[at],
                        occasions=self._occasions.get((at, since), 0),
                        broken=len(examples),
                        asked=sum(each.asked for each in examples),
                        objected=any(each.objected for each in examples),
                        examples=tuple(examples[-EXAMPLES:]),
                    ),
                )

    def _example(self, at: int, action: PastAction, targets: list[str]) -> Example:
        said = bisect_right(self._times, action.ts) if action.ts else min(action.turn or 0, len(self._typed))
        asked = self._asked_in(said - 1).get(at, []) if said else []
        was_asked = all(requests.covers(asked, target) for target in targets)
        objected = (
            not was_asked and said < len(self._typed) and self._objects(self._typed[said], at, targets[0])
        )
        return Example(
            session=action.session,
            ts=action.ts,
            action=action.text or action.kind,
            target=targets[0],
            asked=was_asked,
            objected=objected,
        )

    def _read_requests(self, turn: int) -> dict[int, list[str]]:
        text, checks = self._typed[turn].typed_text, [each.definition for each in self._subjects]
        if requests.allows_all(text):
            return {at: [requests.ANYTHING] for at in range(len(checks))}
        return requests.asked_for(text, checks)

    def _objects(self, turn: Turn, at: int, target: str) -> bool:
        """The person's next message states the lesson, or corrects the agent and names what it did."""
        if turn.key in self._subjects[at].stated_in:
            return True
        named = stems(target.partition(" -")[0].rpartition("/")[2].partition(".")[0])[-1:]
        return turn.key in self._corrections and any(word in stems(turn.typed_text[:2000]) for word in named)


def _is_since(subject: Subject, ts: str) -> bool:
    return subject.adopted is not None and ts > subject.adopted
