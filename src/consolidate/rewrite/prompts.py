"""Rewriting one prompt, and reporting on those that were."""

import secrets
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from typing import Any

from consolidate.core.context import Context
from consolidate.core.workspace import own_project
from consolidate.errors import NotFoundError, StoreError, UsageError
from consolidate.records.rewrites import Audit, Channel, Mode, Rewrite, Rulebook
from consolidate.rewrite.checks import preserved
from consolidate.rewrite.engine import Engine, Prompt, cause_of, failed
from consolidate.rewrite.modes import mode_reply, refusal
from consolidate.rewrite.proposal import extend
from consolidate.rewrite.report import summarize
from consolidate.rewrite.rules import current_rulebook
from consolidate.store import lessons, projects, rewrites
from consolidate.system.redaction import redact

MAX_STORED_CHARACTERS = 1_000_000


@dataclass(frozen=True)
class RewriteResult:
    rewrite: Rewrite
    """`sent` is what to send on, whatever went wrong. `error` says if apply was refused or anything failed."""
    notes: Sequence[str] = ()
    fault: Exception | None = None
    """What kept the prompt from being looked at."""


def rewrite_prompt(
    workspace: AbstractContextManager[Context],
    text: str,
    *,
    mode: Mode | None = None,
    session: str = "",
    model: str = "",
    kinds: Sequence[str] = (),
) -> RewriteResult:
    """Rewrite a prompt in `mode`, or else in the project's own, and store it with its secrets masked.

    The workspace is opened here, so that a store that does not open cannot cost the person a prompt either.
    """
    prompt = Prompt(text=text, key=secrets.token_hex(), session=session, model=model, kinds=kinds)
    try:
        with workspace as context:
            return _rewrite(context, replace(prompt, ts=context.now()), mode)
    except Exception as error:  # noqa: BLE001  (the record reports it)
        untouched = Engine.of(Rulebook(project="")).rewrite(prompt, Mode.OFF)
        return RewriteResult(failed(untouched, cause_of(error)), fault=error)


def _rewrite(context: Context, prompt: Prompt, mode: Mode | None) -> RewriteResult:
    session = prompt.session
    project = own_project(context)
    book = current_rulebook(context, project) if project else Rulebook(project="")
    notes = [f"{book.error}. The last good rules stay in force."] if book.error else []
    refused = only = None
    if mode is None:
        state = mode_reply(book)
        notes += filter(None, [state["held_back"]])
        only = state["reminders"] or None
        mode = Mode.APPLY if only else state["mode"]
    elif mode is Mode.APPLY and (refused := refusal(book)):
        mode = Mode.SHADOW
    earlier = (
        [each.rewrite for each in rewrites.audits(context.store, book.project, session)] if session else []
    )
    brought = {rule.id for each in earlier if each.mode is mode for rule in each.rules}
    rewrite = Engine.of(book).rewrite(prompt, mode, brought=brought, only=only)
    if project is None:
        notes.append("This folder is in no project, so there are no rules. Give --project DIR.")
    elif len(prompt.text) > MAX_STORED_CHARACTERS:
        notes.append(
            f"A prompt of more than {MAX_STORED_CHARACTERS:,} characters is passed on but not stored."
        )
    elif mode is not Mode.OFF:
        try:
            context.store.apply(rewrites.SaveAudits([Audit(rewrite=_masked(rewrite), via=Channel.FILTER)]))
        except StoreError as error:
            # A change that is not on record could be neither audited nor traced.
            rewrite = failed(rewrite, str(error))
    return RewriteResult(rewrite.replace(error=refused) if refused else rewrite, notes)


def _masked(rewrite: Rewrite) -> Rewrite:
    def mask(text: str) -> str:
        return redact(text.encode("utf-8", "replace").decode())

    original = mask(rewrite.original)
    changes = tuple(change.replace(text=mask(change.text)) for change in rewrite.changes)
    proposed = extend(original, [change.text for change in changes])
    return rewrite.replace(
        original=original,
        proposed=proposed,
        sent=original if rewrite.sent == rewrite.original else proposed,
        changes=changes,
        evidence=tuple(e.replace(proof=tuple(map(mask, e.proof))) for e in rewrite.evidence),
        preserved=tuple(preserved(original, proposed)) if changes else (),
    )


def find_rewrite(context: Context, wanted: str) -> Audit:
    found = rewrites.by_id(context.store, "rw-" + wanted.removeprefix("rw-"))
    if not found:
        raise NotFoundError(f"There is no rewrite {wanted}. `consolidate rewrite report --jsonl` lists them.")
    if len(found) > 1:
        raise UsageError(f"{wanted} could be {len(found)} rewrites. Give more of the id.")
    return found[0]


def report(context: Context, book: Rulebook) -> dict[str, Any]:
    adopted = {lesson.id: lesson.created_at for lesson in lessons.find(context.store, book.project)}
    figures = summarize(rewrites.audits(context.store, book.project), adopted)
    return {"project": book.project, "mode": mode_reply(book)["mode"], **figures}


def audit_reply(audit: Audit) -> dict[str, Any]:
    return audit.rewrite.to_dict() | audit.to_dict(without={"rewrite"})


def audits(context: Context, names: Sequence[str]) -> list[Audit]:
    """Return the stored rewrites of these projects, or of all if none is named."""
    store = context.store
    return [audit for name in names or projects.names(store) for audit in rewrites.audits(store, name)]
