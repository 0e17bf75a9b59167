"""Acknowledging what the person types to us, and saying later what came of it."""

from __future__ import annotations

import time

from consolidate.hook_files import answers, ledger
from consolidate.hooks.attendance import is_attended
from consolidate.text.markers import CONTEXT_MARKER

TYPE_CHECKING = False
if TYPE_CHECKING:
    from consolidate.hook_files.answers import TypedAnswer
    from consolidate.hook_files.ledger import AskedQuestion, Ledger
    from consolidate.hook_files.snapshot import ProjectSnapshot
    from consolidate.hooks.output import HookOutput
    from consolidate.tools.event import Event

_RECEIPT_SECONDS = 30 * 86400
_FOR_THE_MODEL = (
    f'{CONTEXT_MARKER} The line that starts with "rule" is for the consolidate tool, which shows the person '
    "its questions and records the answers. The line calls for no action or edit, and one word will do as a reply."
)


def is_for_us(event: Event) -> bool:
    return event.is_main and bool(answers.parse(event.prompt) or answers.wants_next(event.prompt))


def acknowledge(event: Event, project: ProjectSnapshot, reply: HookOutput) -> None:
    """Have the answer read back from the transcript. A prompt event alone does not prove that it was typed."""
    from consolidate.hooks.question import ask_next
    from consolidate.hooks.waking import wake

    answer = answers.parse(event.prompt)

    def hear(book: Ledger) -> tuple[AskedQuestion, bool] | None:
        if not (asked := book.asked_in(event.session)):
            return None
        if (seen := asked["seen"]) and answer:
            asked["heard"].append(answer.form)
        asked["seen"] = True
        return asked, seen

    heard = ledger.update(event.store, hear)
    if answer and not heard:
        reply.notices.append(
            f"consolidate asked nothing in this session. `{answers.NEXT}` or `consolidate review` brings its questions."
        )
        return
    reply.context.append(_FOR_THE_MODEL)
    if not (answer and heard):
        ask_next(event, project, reply)
    elif not heard[1]:
        reply.notices.append(
            "consolidate: that was typed before the question showed, so it is no answer. Type it again."
        )
    else:
        reply.notices.append(f"consolidate: {_expected(answer, heard[0]['candidate'], project)}")
        if heard[0]["requested"]:
            ask_next(event, project, reply)
        wake(event.store, event.transcript)


def note_first_prompt(event: Event, project: ProjectSnapshot, reply: HookOutput) -> None:
    """From now on the question has been seen, and this prompt, typed before it, cannot pass for its answer."""

    def note(book: Ledger) -> bool:
        if not (asked := book.asked_in(event.session)) or asked["seen"]:
            return False
        asked["seen"], asked["blind"] = True, False
        return True

    if event.is_main and note(ledger.read(event.store)):
        ledger.update(event.store, note)


def show_receipts(event: Event, project: ProjectSnapshot, reply: HookOutput) -> None:
    """Say, once, what became of each answer."""
    now = time.time()
    recent = [receipt for receipt in project["receipts"] if now - receipt["time"] < _RECEIPT_SECONDS]

    def take_new(book: Ledger) -> list[str]:
        new = [receipt for receipt in recent if receipt["id"] not in book.told]
        book.told += [receipt["id"] for receipt in new]
        return [f"consolidate: {receipt['text']}" for receipt in new]

    if recent and take_new(ledger.read(event.store)) and is_attended(event):
        reply.notices += ledger.update(event.store, take_new) or []


def _expected(answer: TypedAnswer, key: str, project: ProjectSnapshot) -> str:
    from consolidate.text.permissions import grants_permission
    from consolidate.text.secrets.suspicion import may_hold_secret

    if not any(question["candidate"] == key for question in project["questions"]):
        return "that question is no longer open. `consolidate candidates --all` shows what became of it."
    if answer.wording and grants_permission(answer.wording):
        return "that wording grants a permission, so it is not saved in passing. Run: consolidate review"
    if answer.wording and may_hold_secret(answer.wording):
        return "that wording may hold a secret, so it is not saved in passing. Run: consolidate review"
    if not answer.yes:
        return f"noted as no rule. To undo that: consolidate reopen {key}"
    audience = "team" if answer.team else "personal"
    return f"noted as a {audience} rule, to be saved in a moment. To undo it: consolidate retire {key}"
