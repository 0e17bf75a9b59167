"""Reading the answer to the hook's question back from the turns that the person typed in that session."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from consolidate.core import views
from consolidate.core.context import Context
from consolidate.core.results import Report
from consolidate.core.snapshot import needs_review
from consolidate.errors import NotFoundError, TargetError, UsageError
from consolidate.hook_files import ledger
from consolidate.hook_files.answers import TypedAnswer, parse
from consolidate.lessons import verdicts
from consolidate.records.candidates import Candidate, CandidateStatus
from consolidate.store import candidates, hook_answers
from consolidate.store.database import Store
from consolidate.store.hook_answers import AnswerOutcome, HookAnswer
from consolidate.text.digests import digest
from consolidate.text.timestamps import timestamp

if TYPE_CHECKING:
    from consolidate.hook_files.ledger import AskedQuestion

ANSWERS = "answers"


def read_answers(context: Context) -> Report:
    """Act on each answer that is new, and bring the hook's snapshot up to date."""
    store, report = context.store, Report(ANSWERS)
    wanted = set(context.projects())
    sessions = defaultdict(list)
    for asked in ledger.read(str(store.folder)).asked:
        if asked["project"] in wanted:
            sessions[asked["project"], asked["session"]].append(asked)
    for (project, _), questions in sessions.items():
        for place, given in _new_answers(store, questions).items():
            # The verdict is recorded first. If we die in between, giving it again does no harm.
            *earlier, last = given
            outcomes = dict.fromkeys(earlier, AnswerOutcome.REPLACED)
            outcomes[last] = _act(context, questions[place], given[last], report)
            candidate, now = questions[place]["candidate"], context.clock()
            store.apply(*(HookAnswer(project, key, candidate, each, now) for key, each in outcomes.items()))
            report.processed += 1
    views.render(store, views.overview)
    return report


def _new_answers(store: Store, questions: list["AskedQuestion"]) -> dict[int, dict[str, TypedAnswer]]:
    """Return one session's typed answers, by the place of their question and the key of their turn."""
    first, found = questions[0], defaultdict[int, dict[str, TypedAnswer]](dict)
    since = timestamp(first["time"]) if first["resumed"] else None
    # A question follows an answer within the second, so the order tells them apart where times cannot.
    heard = [(form, place) for place, asked in enumerate(questions) for form in asked["heard"]]
    for turn in hook_answers.possible_answers(store, first["project"], first["session"], since):
        if not (answer := parse(turn.text)) or (turn.is_first and first["blind"]):
            continue
        place = 0
        if questions[1:]:
            if (at := next((at for at, each in enumerate(heard) if each[0] == answer.form), None)) is None:
                continue
            place, heard = heard[at][1], heard[at + 1 :]
        if turn.is_new:
            found[place][turn.key] = answer
    return found


def _act(context: Context, asked: "AskedQuestion", answer: TypedAnswer, report: Report) -> AnswerOutcome:
    project, key = asked["project"], asked["candidate"]
    candidate = candidates.get(context.store, project, key)
    if candidate is None or candidate.status is not CandidateStatus.OPEN:
        same = CandidateStatus.ACCEPTED if answer.yes else CandidateStatus.REJECTED
        is_repeat = candidate and candidate.status is same and not answer.wording
        return AnswerOutcome(same.value) if is_repeat else AnswerOutcome.LATE
    if not answer.yes:
        verdicts.reject(context, key, project=project)
        report.notes.append(f"You answered no to {key}. `consolidate reopen {key}` asks it again.")
        return AnswerOutcome.REJECTED
    wording = answer.wording or _shown(candidate, asked["wording"])
    if wording is None or needs_review(candidate, wording):
        report.notes.append(f"Your yes to {key} needs a closer look. `consolidate review` asks it again.")
        return AnswerOutcome.HELD
    there = replace(context, cwd=Path(asked["folder"]), project_folder=None)
    # Without a wording of its own, a yes to a rule that a file holds already only tracks it.
    text = None if wording == candidate.headline else wording
    try:
        written = verdicts.accept(there, key, project=project, text=text, personal=not answer.team)
    except (UsageError, NotFoundError, TargetError) as error:
        report.notes.append(f"Your yes to {key} was not saved: {error}")
        return AnswerOutcome.HELD
    report.files += written.report.files
    report.failures += written.report.failures
    report.notes.append(f"You answered yes, so {key} is a lesson. `consolidate retire {key}` removes it.")
    return AnswerOutcome.ACCEPTED


def _shown(candidate: Candidate, shown: str) -> str | None:
    """Return the words that the person said yes to. New evidence may have changed the headline since."""
    wordings = (candidate.headline, *(moment.headline for moment in candidate.moments))
    return next((wording for wording in wordings if digest(wording) == shown), None)
