"""Having the person's model word one candidate."""

from consolidate.core.context import Context
from consolidate.errors import UsageError
from consolidate.inference.chat import UnusableReplyError
from consolidate.inference.chat_choice import choose_chat
from consolidate.mining.drafting.excerpts import MAX_EXCERPT, excerpt
from consolidate.mining.drafting.prompt import render_rewording
from consolidate.mining.drafting.reply import reply_schema, validate
from consolidate.records.candidates import Candidate
from consolidate.store import drafts
from consolidate.system.redaction import redact
from consolidate.text.terminal import shorten

MAX_QUOTES = 8


def quotes_to_send(context: Context, candidate: Candidate) -> list[str]:
    """Return the candidate's latest different quotes, each in its turn where an excerpt of that holds it."""
    if candidate.project not in context.projects():
        raise UsageError(
            f"Nothing is sent from {candidate.project}, which sources.exclude or --project leaves out."
        )
    latest = list({entry.quote: entry for entry in candidate.evidence}.values())[-MAX_QUOTES:]
    turns = drafts.turns_by_key(context.store, candidate.project, [e.moment.turn_key or "" for e in latest])
    lines = []
    for entry in latest:
        quote, turn = shorten(entry.quote, MAX_EXCERPT), turns.get(entry.moment.turn_key or "")
        around = (turn and excerpt(turn)) or ""
        lines.append(redact(around if quote in around else quote))
    return lines


def reword(context: Context, candidate: Candidate, model: str) -> str:
    """Make one call, and return the model's wording. Nothing is stored."""
    quotes = quotes_to_send(context, candidate)
    numbers = tuple(range(1, len(quotes) + 1))
    chat = choose_chat(model, context.settings.drafting, context.env)
    prompt = render_rewording(redact(candidate.headline), quotes)
    reply = validate(chat.ask(prompt, reply_schema(numbers, (), small=chat.small)).text, numbers, ())
    if not reply.drafts:
        raise UnusableReplyError(f"{chat.name} found no rule in these quotes.")
    return redact(reply.drafts[0].text)
