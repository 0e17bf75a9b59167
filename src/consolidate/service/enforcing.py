"""A lesson's checks with their replay, for a front end that shows them in one request and sets them in the next."""

from collections.abc import Collection

from consolidate.checks import editing, wording
from consolidate.checks.conduct import Conduct, example_line
from consolidate.checks.questions import outcome
from consolidate.core.context import Context
from consolidate.core.results import Reply
from consolidate.errors import ConsolidateError
from consolidate.records.checks import CheckMode


def check_reply(conduct: Conduct) -> Reply:
    """Add the replay in words, and the sessions with a breach, to what `checks` gives."""
    is_off = conduct.check.mode is CheckMode.WATCH
    unchecked, stopped = (
        conduct.unchecked,
        {e.session: e.ts for e in conduct.events if e.outcome == "stopped"},
    )
    breaches = (
        each.examples[-1]
        for each in conduct.total.tallies
        if each.examples and (each.session in unchecked if each.since else each.broken > each.asked)
    )
    return conduct.reply() | {
        "advice": conduct.is_advice,
        "switched_on": wording.sentence(
            conduct.check.definition, conduct.strongest_mode if is_off else conduct.check.mode
        ),
        "replay": conduct.history(),
        "shown": {
            "before": list(map(example_line, conduct.before.shown)),
            "since": list(map(example_line, conduct.since.shown)),
        },
        "timeline": [
            *({"kind": "breach", "ts": each.ts or "", "action": each.target} for each in breaches),
            *({"kind": "stopped", "ts": ts, "action": "stopped"} for ts in stopped.values()),
        ],
    }


def offer_reply(context: Context, lesson: str) -> Reply:
    found = _offer(context, lesson)
    return {"proposed": found.is_new, "checks": list(map(check_reply, found.conduct))}


def enforce(context: Context, lesson: str, mode: CheckMode | None, seen: Collection[str]) -> Reply:
    """Set the mode of the checks that the person has seen, or with None remove them."""
    found = _offer(context, lesson)
    if {each.check.id for each in found.conduct} != set(seen):
        raise ConsolidateError(
            "This lesson's check has changed since it was shown. Read it, and choose again."
        )
    files = editing.set_mode(context, found, mode) if mode else editing.remove(context, found.conduct)
    return {"outcome": "\n".join(line.text for line in outcome(context, found, mode, files))}


def _offer(context: Context, lesson: str) -> editing.Offer:
    """No model is asked, since looking at a lesson must send nothing."""
    return editing.offer(context, editing.active_lesson(context, lesson), once=True, model="")
