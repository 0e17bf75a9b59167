"""Counts the occasions and breaches in past sessions, and which breaches the person asked for or objected to."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache
from itertools import chain
from typing import TYPE_CHECKING, TypeAlias

from consolidate.checks import effects, requests
from consolidate.checks.matching import Matcher, Reading
from consolidate.checks.replay import Subject
from consolidate.checks.session import Session
from consolidate.core.context import Context
from consolidate.core.transcripts import whole_actions
from consolidate.records.actions import PastAction
from consolidate.records.checks import Example, Tally
from consolidate.records.moments import Kind
from consolidate.records.turns import Turn
from consolidate.store import actions, moments, turns
from consolidate.text.words import stems
from consolidate.tools.calls import Action

if TYPE_CHECKING:
    from consolidate.checks.matching import Definition, Findings

Judged: TypeAlias = "list[tuple[PastAction, Findings]]"
Breaches: TypeAlias = Sequence[tuple[PastAction, Sequence[str]]]

EXAMPLES = 3
"""For each session."""
_REMEMBERED = 20_000


def count(
    context: Context,
    project: str,
    subjects: Sequence[Subject],
    wanted: Mapping[str, Sequence[int]],
    states: Mapping[str, str],
) -> dict[str, list[Tally]]:
    """Return tallies by check. `wanted` has, for each session, the places of the subjects to count in it."""
    store, today = context.store, context.now()[:10]
    # What an edit adds, and a here-document, are not stored. They are read again from the transcript.
    need_text = {each.id for each in subjects if "adds" in each.definition or "text" in each.definition}
    unread = {session for session, own in wanted.items() if any(subjects[at].id in need_text for at in own)}
    whole = whole_actions(context, project, unread) if unread else {}
    typed = defaultdict(list)
    for turn in turns.of_sessions(store, project, wanted):
        typed[turn.session].append(turn)
    corrections = cache(
        lambda: {each.turn_key for each in moments.rulings(store, project) if each.kind is Kind.CORRECTION}
    )
    judge_of = cache(lambda places: Judge([subjects[at].definition for at in places]))
    found = defaultdict(list)
    for session, done in actions.by_session(store, project, wanted).items():
        own = [subjects[at] for at in wanted[session]]
        judged = judge_of(tuple(wanted[session])).findings(done, whole)
        talk = _Talk(typed[session], corrections)
        lacking = {at for at, each in enumerate(own) if each.id in need_text}
        left_out = _drop_unread(judged, lacking, whole) if lacking else set()
        occasions, breaches = Counter(chain.from_iterable(each for _, each in judged)), defaultdict(list)
        for action, findings in judged:
            for at, targets in findings.items():
                if targets:
                    breaches[at].append((action, targets))
        sides: list[tuple[bool, int, Breaches]]
        first, last = done[0].ts or "", done[-1].ts or ""
        for at, subject in enumerate(own):
            stamp, adopted = subject.stamp(states[session]), subject.adopted
            unread_on = today if at in left_out else ""
            if adopted is None or not first <= adopted < last:
                sides = [(adopted is not None and last > adopted, occasions.get(at, 0), breaches.get(at, ()))]
            else:
                sides = [_side(judged, at, adopted, since) for since in (False, True)]
            for since, seen, broken in sides:
                tally = Tally(session=session, since=since, stamp=stamp, occasions=seen, unread_on=unread_on)
                found[subject.id].append(talk.with_breaches(tally, subject, broken) if broken else tally)
    return found


def _side(judged: Judged, at: int, adopted: str, since: bool) -> tuple[bool, int, Breaches]:
    """Return a check's occasions and breaches on one side of the moment when its lesson was adopted."""
    seen = [
        (action, own[at]) for action, own in judged if at in own and ((action.ts or "") > adopted) == since
    ]
    return since, len(seen), [each for each in seen if each[1]]


class Judge:
    """Finds in past sessions what the hook would have found."""

    def __init__(self, definitions: Sequence["Definition"]) -> None:
        self._matcher = Matcher(definitions)
        self._readings: dict[tuple[str, str, str, str, str | None], Reading] = {}

    def findings(self, done: Sequence[PastAction], whole: Mapping[str, PastAction]) -> Judged:
        """Return those of one session's actions that are an occasion. `whole` has their uncut forms by key."""
        matcher, readings, session, found = self._matcher, self._readings, Session(), []
        recorded = root = branch = None
        if len(readings) > _REMEMBERED:
            readings.clear()
        for action in done:
            # Some tools record the branch only now and then, so a switch holds until they record another.
            if action.branch != recorded or action.root != root:
                recorded, root, branch = action.branch, action.root, action.branch
            full = whole.get(action.key, action)
            key = action.kind, full.text, action.folder, action.root, branch
            if full.added or (reading := readings.get(key)) is None:
                seen = Action(action.kind, full.text, action.folder, branch, None, full.added, full.removed)
                reading = matcher.read(seen, action.root)
                if not full.added:
                    readings[key] = reading
            if reading.found:
                found.append((action, matcher.findings(reading, session) if reading.open else reading.found))
            if action.ok is not False:
                for kind, text in reading.events:
                    session.note(kind, text)
            if reading.switched is not None:
                # A chain that failed may have failed before the switch or after it.
                branch = effects.UNKNOWN if action.ok is False else reading.switched
        return found


def _drop_unread(judged: Judged, places: set[int], whole: Collection[str]) -> set[int]:
    """Take out the occasions that only a lost transcript could decide, and return the checks that had any."""
    dropped: set[int] = set()
    for number, (action, findings) in enumerate(judged):
        if action.key not in whole and (action.kind == "edit" or "<<" in action.text):
            kept = {at: targets for at, targets in findings.items() if targets or at not in places}
            judged[number] = action, kept
            dropped.update(findings.keys() - kept)
    return dropped


class _Talk:
    """What the person typed in one session."""

    def __init__(self, typed: Sequence[Turn], corrections: Callable[[], Collection[str | None]]) -> None:
        self._typed, self._corrections = typed, corrections
        self._times = [turn.ts or "" for turn in typed]
        self._prompts: dict[int, requests.Prompt] = {}

    def with_breaches(self, tally: Tally, subject: Subject, breaches: Breaches) -> Tally:
        examples, turn, asked, count, objected = [], 0, list[str](), 0, False
        times = self._times
        for action, targets in breaches:
            said = bisect_right(times, action.ts) if action.ts else min(action.turn or 0, len(times))
            if said != turn:
                turn, asked = said, self._prompt(said - 1).lifts(subject.definition) if said else []
            was_asked = bool(asked) and all(requests.covers(asked, target) for target in targets)
            objects = not was_asked and said < len(times) and self._objects(said, subject, targets[0])
            examples.append((action, targets[0], was_asked, objects))
            count, objected = count + was_asked, objected or objects
        latest = [
            Example(
                session=tally.session,
                ts=action.ts,
                action=action.text or action.kind,
                target=target,
                asked=was_asked,
                objected=objects,
            )
            for action, target, was_asked, objects in examples[-EXAMPLES:]
        ]
        return tally.replace(broken=len(breaches), asked=count, objected=objected, examples=tuple(latest))

    def _prompt(self, number: int) -> requests.Prompt:
        if number not in self._prompts:
            self._prompts[number] = requests.Prompt(self._typed[number].typed_text)
        return self._prompts[number]

    def _objects(self, number: int, subject: Subject, target: str) -> bool:
        """The person's next message states the lesson, or corrects the agent and names what it did."""
        turn = self._typed[number]
        if turn.key in subject.stated_in:
            return True
        if turn.key not in self._corrections():
            return False
        named = stems(target.partition(" -")[0].rpartition("/")[2].partition(".")[0])[-1:]
        return any(word in stems(turn.typed_text[:2000]) for word in named)
