"""Using the person's own model from a front end that asks for consent in one request and acts in the next."""

from consolidate.core.context import Context
from consolidate.core.results import Reply
from consolidate.errors import UsageError
from consolidate.lessons.verdicts import find_candidate
from consolidate.mining.drafting.offer import is_named, make_offer, model_at_hand
from consolidate.records.drafts import Occasion
from consolidate.store import drafts

# The person watches a run on the page as they do one in a terminal, so one answer holds for both.
_ATTENDED = Occasion.TERMINAL


def drafting_reply(context: Context) -> Reply:
    settings, offer = context.settings.drafting, make_offer(context, _ATTENDED)
    model = settings.model if is_named(context) else drafts.consent(context.store, _ATTENDED).model
    return {
        "model": model or None,
        "offer": offer
        and {
            "tools": offer.tools,
            "projects": offer.projects,
            "turns": offer.turns,
            "tokens": offer.tokens,
            "max_tokens": settings.max_tokens,
            "agent_words": settings.agent_words is not False,
        },
    }


def answer_offer(context: Context, tool: str | None) -> None:
    if (offer := make_offer(context, _ATTENDED)) is None:
        raise UsageError("There is no open offer to draft. `consolidate draft on` asks again.")
    if tool is not None and tool not in offer.tools:
        raise UsageError(f"{tool} was not offered. Give {' or '.join(offer.tools)}.")
    offer.answer(tool)


def word_candidate(context: Context, wanted: str, *, consent: bool) -> Reply:
    """Ask the model for a wording, if the person has allowed it for this project or consents to this call."""
    from consolidate.mining.drafting.rewording import quotes_to_send, reword

    candidate = find_candidate(context, wanted)
    if context.dry_run:
        raise UsageError("A dry run sends nothing to a model.")
    if (at_hand := model_at_hand(context, candidate.project)) is None:
        raise UsageError("There is no model to ask. Install a coding tool, or name one in drafting.model.")
    model, is_allowed = at_hand
    return {
        "model": model,
        "quotes": quotes_to_send(context, candidate),
        "text": reword(context, candidate, model) if is_allowed or consent else None,
    }
