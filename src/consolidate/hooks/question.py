"""The one question: asking it, acknowledging an answer, and saying what came of that."""

from __future__ import annotations

import os
import re
import time

from consolidate.hook_files import answers, ledger
from consolidate.hooks import settings
from consolidate.text.markers import CONTEXT_MARKER

TYPE_CHECKING = False
if TYPE_CHECKING:
    from consolidate.hook_files.ledger import Ledger
    from consolidate.hook_files.snapshot import HookQuestion, ProjectSnapshot
    from consolidate.hooks.event import Event, HookOutput

_SEARCHED_BYTES = 1 << 20
_RECEIPT_SECONDS = 30 * 86400
_FOR_THE_MODEL = (
    f'{CONTEXT_MARKER} The line that starts with "rule" answers a question that the consolidate tool showed '
    "the person. That tool records the answer, so the line calls for no action or edit."
)


def ask(event: Event, project: ProjectSnapshot, reply: HookOutput) -> None:
    # After a compaction the person is in the middle of something.
    if not project["questions"] or not event.attended or event.source == "compact":
        return
    now, per_day = int(time.time()), settings.questions_per_day(event.store)

    def choose(book: Ledger) -> HookQuestion | None:
        if question := book.choose(project["questions"], event.session, now, per_day):
            book.asked.append(
                {
                    "time": now,
                    "session": event.session,
                    "project": project["name"],
                    "folder": event.folder,
                    "resumed": _may_hold_answers(event),
                    "candidate": question["candidate"],
                    "wording": question["wording"],
                    "evidence": question["evidence"],
                }
            )
        return question

    # The first look needs no lock and writes nothing, and on most starts it is the only one.
    if not choose(ledger.read(event.store)) or settings.is_excluded(event.store, project["aliases"]):
        return
    if question := ledger.update(event.store, choose):
        reply.notices.append(f"consolidate: {question['question']}\n{answers.HOW_TO_ANSWER}")


def acknowledge(event: Event, project: ProjectSnapshot, reply: HookOutput) -> None:
    """Have the answer read back from the transcript. A prompt event alone does not prove that it was typed."""
    from consolidate.hooks.waking import wake
    from consolidate.text.permissions import grants_permission
    from consolidate.text.secrets.suspicion import may_hold_secret

    answer, asked = answers.parse(event.prompt), ledger.read(event.store).asked_in(event.session)
    if answer is None or asked is None:
        reply.notices.append(
            "consolidate asked nothing in this session. `consolidate review` has its questions."
        )
        return
    key = asked["candidate"]
    reply.context.append(_FOR_THE_MODEL)
    wake(event.store, event.transcript)
    if not any(question["candidate"] == key for question in project["questions"]):
        notice = "that question is no longer open. `consolidate candidates --all` shows what became of it."
    elif answer.wording and grants_permission(answer.wording):
        notice = "that wording grants a permission, so it is not saved in passing. Run: consolidate review"
    elif answer.wording and may_hold_secret(answer.wording):
        notice = "that wording may hold a secret, so it is not saved in passing. Run: consolidate review"
    elif answer.yes:
        audience = "team" if answer.team else "personal"
        notice = f"noted as a {audience} rule, to be saved in a moment. To undo it: consolidate retire {key}"
    else:
        notice = f"noted as no rule. To undo that: consolidate reopen {key}"
    reply.notices.append(f"consolidate: {notice}")


def show_receipts(event: Event, project: ProjectSnapshot, reply: HookOutput) -> None:
    """Say, once, what became of each answer."""
    now = time.time()
    recent = [receipt for receipt in project["receipts"] if now - receipt["time"] < _RECEIPT_SECONDS]

    def take_new(book: Ledger) -> list[str]:
        new = [receipt for receipt in recent if receipt["id"] not in book.told]
        book.told += [receipt["id"] for receipt in new]
        return [f"consolidate: {receipt['text']}" for receipt in new]

    if recent and event.attended and take_new(ledger.read(event.store)):
        reply.notices += ledger.update(event.store, take_new) or []


def _may_hold_answers(event: Event) -> bool:
    """Whether something typed before the question could pass for its answer."""
    content = b""
    if os.path.isfile(event.transcript):
        with open(event.transcript, "rb") as file:
            content = file.read(_SEARCHED_BYTES)
    if not content:
        return event.source in ("resume", "fork")
    return len(content) == _SEARCHED_BYTES or bool(re.search(rb"(?i)rule(?: +[yn]|\\|[\x80-\xff])", content))
