"""What happens to a project's prompts now. `status` asks, so this needs none of the rule engine."""

from typing import Any

from consolidate.core.context import Context
from consolidate.core.workspace import current_project
from consolidate.records.rewrites import Mode, Rulebook
from consolidate.store import projects, rewrites


def modes(context: Context) -> list[dict[str, Any]]:
    """Describe the current project's mode, and that of every other in which prompts may be changed."""
    here = current_project(context)
    names = dict.fromkeys(filter(None, [here, *projects.names(context.store)]))
    books = (rewrites.rulebook(context.store, name) for name in names)
    return [mode_reply(b) for b in books if b.project == here or b.mode is not Mode.SHADOW or b.reminders]


def mode_reply(book: Rulebook) -> dict[str, Any]:
    """Describe what happens to a project's prompts now."""
    held_back = (
        not book.has_passed and book.mode is not Mode.OFF and (book.mode is Mode.APPLY or book.reminders)
    )
    return {
        "project": book.project,
        "mode": Mode.SHADOW if held_back else book.mode,
        "chosen": book.mode,
        "reminders": book.applied or [],
        "rule_set": book.version,
        "held_back": refusal(book) if held_back else None,
        "error": book.error,
    }


def refusal(book: Rulebook) -> str | None:
    """Say why the project's rules may not be applied, if that is so."""
    if book.has_passed:
        return None
    if book.gate is None or book.gate.rule_set != book.version:
        return "Apply is refused until the gate has passed for these rules. Run `consolidate rewrite gate`."
    return (
        f"Apply is refused, because the gate failed ({book.gate.reason}). Mend that rule, and it runs again."
    )
