"""Answering a question from memory, with the person's own model."""

from dataclasses import dataclass, field

from consolidate.core.context import Context
from consolidate.core.results import Reply
from consolidate.errors import ModelError, UsageError
from consolidate.inference.chat_choice import CHOICES, choose_chat
from consolidate.memory.search import citations
from consolidate.memory.search.queries import SearchAnswer, hit_reply, save_answer, search

SOURCES = 6


@dataclass(frozen=True)
class AskResult:
    found: SearchAnswer
    text: str = citations.NO_ANSWER
    cited: list[int] = field(default_factory=list)
    """Numbers of sources, from 1. Without any, there is no answer."""
    unsent: str | None = None
    """The prompt that a dry-run would have sent."""


def ask(context: Context, question: str) -> AskResult:
    """An answer is given only if it cites sources, and only sources that it was shown."""
    from consolidate.system.redaction import redact

    settings = context.settings.drafting
    if not settings.model:
        raise UsageError(f"Name a model with --with: {CHOICES}. `consolidate search` needs none.")
    model = choose_chat(settings.model, settings, context.env)
    found = search(context, question, limit=SOURCES)
    if not found.hits:
        return AskResult(found)
    prompt = citations.prompt(found.question, [hit.memory for hit in found.hits])
    if context.dry_run:
        return AskResult(found, "", unsent=prompt)
    text = redact(model.ask(prompt).text).strip()
    cited = citations.citations(text)
    if invented := [number for number in cited if not 1 <= number <= len(found.hits)]:
        raise ModelError(
            f"{model.name} cited a source [{invented[0]}] that it was not given. Try another model."
        )
    if not cited and not citations.is_refusal(text):
        found.notes.append(f"The reply of {model.name} cited no source, so it is not shown.")
    save_answer(context, found, offered=[found.hits[number - 1] for number in cited])
    return AskResult(found, text, cited) if cited else AskResult(found)


def asked_reply(asked: AskResult) -> Reply:
    sources = [
        {"n": n, "cited": n in asked.cited} | hit_reply(hit) for n, hit in enumerate(asked.found.hits, 1)
    ]
    return {
        "answer_id": asked.found.id,
        "answer": asked.text,
        "answered": bool(asked.cited),
        "sources": sources,
    }
