"""Asking: the one question of a session, and those that the person wants to go through."""

from __future__ import annotations

import re
import time

from consolidate.hook_files import answers, ledger
from consolidate.hooks import settings
from consolidate.hooks.attendance import is_attended

TYPE_CHECKING = False
if TYPE_CHECKING:
    from consolidate.hook_files.ledger import Ledger
    from consolidate.hook_files.snapshot import HookQuestion, ProjectSnapshot
    from consolidate.hooks.output import HookOutput
    from consolidate.tools.event import Event

_SEARCHED_BYTES = 1 << 20


def ask(event: Event, project: ProjectSnapshot, reply: HookOutput) -> None:
    # After a compaction the person is in the middle of something.
    if not project["questions"] or event.source == "compact":
        return
    now, per_day = time.time(), settings.questions_per_day(event.store)

    def choose(book: Ledger) -> HookQuestion | None:
        if question := book.choose(project["questions"], event.session, now, per_day):
            _record(book, event, project, question, requested=False)
        return question

    # The first look needs no lock and writes nothing, and on most starts it is the only one.
    if (
        choose(ledger.read(event.store))
        and _may_ask(event, project)
        and (question := ledger.update(event.store, choose))
    ):
        reply.notices.append(f"consolidate: {question['question']}\n{answers.HOW_TO_ANSWER}")


def ask_next(event: Event, project: ProjectSnapshot, reply: HookOutput) -> None:
    """Put the best question that this session has not had. The person wants it, so no daily limit holds."""

    def choose(book: Ledger) -> list[HookQuestion]:
        if left := book.unasked(project["questions"], event.session):
            _record(book, event, project, left[0], requested=True)
        return left

    if not _may_ask(event, project):
        return
    if left := ledger.update(event.store, choose):
        more = f" `{answers.NEXT}` skips it." if left[1:] else ""
        reply.notices.append(f"consolidate: {left[0]['question']}\n{answers.HOW_TO_ANSWER}{more}")
    else:
        reply.notices.append(
            "consolidate has no more questions here. `consolidate review` has any that need a closer look."
        )


def _may_ask(event: Event, project: ProjectSnapshot) -> bool:
    return is_attended(event) and not settings.is_excluded(event.store, project["aliases"])


def _record(
    book: Ledger, event: Event, project: ProjectSnapshot, question: HookQuestion, *, requested: bool
) -> None:
    blind = event.tool.starts_at_prompt and not requested
    book.asked.append(
        {
            "time": int(time.time()),
            "session": event.session,
            "project": project["name"],
            "folder": event.folder,
            "resumed": requested or _may_hold_answers(event),
            "candidate": question["candidate"],
            "wording": question["wording"],
            "evidence": question["evidence"],
            "seen": not blind,
            "blind": blind,
            "requested": requested,
            "heard": [],
        }
    )


def _may_hold_answers(event: Event) -> bool:
    """Whether something typed before the question could pass for its answer."""
    if event.tool.hides_resumed or not (content := event.transcript_bytes(_SEARCHED_BYTES)):
        return event.source in ("resume", "fork")
    return len(content) == _SEARCHED_BYTES or bool(re.search(rb"(?i)rule(?: +[yn]|\\|[\x80-\xff])", content))
