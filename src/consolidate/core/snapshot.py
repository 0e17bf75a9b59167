"""The snapshot from which the hook asks its question, confirms answers and delivers personal lessons."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from consolidate.errors import StoreError
from consolidate.hook_files import files, snapshot
from consolidate.records.candidates import Candidate, CandidateStatus
from consolidate.records.lessons import Lesson, PlacementState
from consolidate.store import candidates, checkouts, hook_answers, lessons, turns
from consolidate.store.database import Store
from consolidate.store.hook_answers import AnswerOutcome, HookAnswer
from consolidate.text.digests import digest
from consolidate.text.headline import stands_alone
from consolidate.text.permissions import grants_permission
from consolidate.text.terminal import shorten

if TYPE_CHECKING:
    from consolidate.hook_files.snapshot import HookQuestion, ProjectSnapshot, Receipt

SNAPSHOT = Path(files.FOLDER, snapshot.FILE_NAME)
QUESTIONS = 20
"""For each project. More than one, so that another can be asked once the best has been ignored too often."""
RECEIPTS = 3

_PLAINLY_STATED = 0.55


def render_snapshot(
    store: Store, stamps: Mapping[str, str], questions: Mapping[str, list["HookQuestion"]]
) -> bytes:
    """`questions` holds those that need not be worked out again, by project."""
    aliases = turns.project_aliases(store)
    return snapshot.encode(
        [
            _project(store, name, aliases.get(name, []), stamps[name], questions.get(name))
            for name in sorted(stamps)
        ]
    )


def reusable_questions(store: Store, stamps: Mapping[str, str]) -> dict[str, list["HookQuestion"]]:
    """Return the written snapshot's questions, for each project whose candidates are still as they were then."""
    try:
        written = snapshot.Snapshot(str(store.folder))
        found = {name: written.project(name) for name in stamps}
    except (StoreError, OSError):
        return {}
    return {
        name: each["questions"] for name, each in found.items() if each and each.get("stamp") == stamps[name]
    }


def needs_review(candidate: Candidate, wording: str) -> bool:
    """Whether a yes must be given in `review`: the rule is disputed, grants a permission or may hold a secret."""
    from consolidate.text.secrets.suspicion import may_hold_secret

    standing = candidate.standing
    disputed = bool(standing.contradicts or standing.opposites)
    wordings = {wording, candidate.headline, candidate.rule}
    return disputed or any(grants_permission(each) or may_hold_secret(each) for each in wordings)


def _project(
    store: Store, name: str, aliases: list[str], stamp: str, questions: list["HookQuestion"] | None
) -> "ProjectSnapshot":
    answered = hook_answers.answers(store, name)
    if questions is None:
        held = {answer.candidate for answer in answered if answer.outcome is AnswerOutcome.HELD}
        found = candidates.find(store, name, status=CandidateStatus.OPEN)
        plain = (each for each in found if each.id not in held and _needs_no_context(each))
        askable = (each for each in plain if not needs_review(each, each.headline))
        questions = list(map(_question, islice(askable, QUESTIONS)))
    active = {lesson.id: lesson for lesson in lessons.active(store, name)}
    written, pending = defaultdict(list), set()
    for placement in lessons.placements(store, name):
        if placement.path and placement.state is PlacementState.WRITTEN:
            written[placement.lesson].append(placement.path)
        elif placement.state is PlacementState.PENDING:
            pending.add(placement.lesson)
    return {
        "name": name,
        "aliases": [*aliases, *(each.stamp for each in checkouts.of_project(store, name) if each.stamp)],
        "questions": questions,
        "stamp": stamp,
        "personal": [
            {"text": each.line, "files": written[each.id]}
            for each in active.values()
            if each.audience == "personal"
        ],
        "receipts": list(_receipts(store, answered[-RECEIPTS:], active, written, pending)),
    }


def _needs_no_context(candidate: Candidate) -> bool:
    """Tell whether it was drafted, asked for outright or plainly stated. A model's moments have a confidence of 1."""
    if not candidate.evidence:
        return False  # A merge of projects can leave it so until the next run.
    confidence = sum(moment.confidence for moment in candidate.moments) / len(candidate.evidence)
    plain = confidence >= _PLAINLY_STATED and stands_alone(candidate.headline)
    return candidate.asked and (plain or confidence == 1 or candidate.outright)


def _question(candidate: Candidate) -> "HookQuestion":
    said = max(reversed(candidate.evidence), key=lambda entry: entry.moment.outright)
    when = f"On {said.moment.ts[:10]} you" if said.moment.ts else "You"
    return {
        "candidate": candidate.id,
        "question": f'{candidate.question}\n{when} said: "{shorten(said.quote, 160)}"',
        "wording": digest(candidate.headline),
        "evidence": len(candidate.evidence),
    }


def _receipts(
    store: Store,
    answered: list[HookAnswer],
    active: Mapping[str, Lesson],
    written: Mapping[str, list[str]],
    pending: set[str],
) -> Iterator["Receipt"]:
    """Say what came of each answer, as long as that still holds."""
    for answer in answered:
        key = answer.candidate
        candidate = candidates.get(store, answer.project, key)
        status = candidate.status if candidate else None
        if answer.outcome is AnswerOutcome.ACCEPTED and key in active:
            text = _saved(active[key], written.get(key, []), key in pending)
        elif answer.outcome is AnswerOutcome.REJECTED and status is CandidateStatus.REJECTED:
            text = f"that question will not be asked again. To undo that: consolidate reopen {key}"
        elif answer.outcome is AnswerOutcome.HELD and status is CandidateStatus.OPEN:
            text = "your yes was not saved, because this rule needs a closer look. Run: consolidate review"
        elif answer.outcome is AnswerOutcome.LATE:
            text = "your answer changed nothing, as its question was no longer open. See: consolidate candidates --all"
        else:
            continue
        yield {"id": answer.turn_key, "time": answer.at, "text": text}


def _saved(lesson: Lesson, paths: list[str], pending: bool) -> str:
    place = ", but its file is not written yet: see `consolidate lessons`" if pending else ""
    place = f" in {paths[0]}" if paths else place
    return (
        f'saved the {"personal" if lesson.personal else "team"} rule "{shorten(lesson.text, 200)}"{place}. '
        f"To undo it: consolidate retire {lesson.id}"
    )
