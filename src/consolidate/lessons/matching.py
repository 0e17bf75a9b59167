"""Finding the moments of a project that restate its lessons."""

from collections.abc import Mapping, Sequence
from functools import partial

from consolidate.core.context import Context
from consolidate.mining.drafting.identity import rule_of
from consolidate.records.moments import Match, Moment
from consolidate.store import lessons, moments
from consolidate.store.database import Change
from consolidate.text.polarity import opposed

_MOST_QUOTES = 30


def match_lessons(
    context: Context, project: str, evidence: Mapping[str, Sequence[Moment]], changes: list[Change]
) -> dict[str, Match]:
    """Return the matches by moment id. `evidence` holds what each lesson was given, and `changes` gains new vectors."""
    if not evidence:
        return {}
    from consolidate.mining.embedding import embed_headlines
    from consolidate.mining.moments import LEAST_CONFIDENCE
    from consolidate.mining.restatements import Known, restatements

    if not (said := moments.wordings(context.store, project, LEAST_CONFIDENCE)):
        return {}
    versions, known = lessons.versions(context.store, project), {}
    for key, owned in evidence.items():
        *earlier, text = versions[key]
        quotes = _latest([moment for moment in owned if not moment.struck and not rule_of(moment)])
        known[key] = Known(
            # A lesson may have been reworded into its reverse.
            texts=[text, *(each for each in earlier if not opposed(each, text))],
            quotes=[quote for quote in quotes if not opposed(quote, text)],
            struck=_latest([moment for moment in owned if moment.struck and not rule_of(moment)]),
        )
    found = restatements(
        known,
        {text: confidence for _, text, confidence in said},
        partial(embed_headlines, context, changes),
        context.settings.clustering.threshold,
    )
    return {key: found[text] for key, text, _ in said if text in found}


def _latest(found: Sequence[Moment]) -> list[str]:
    return list(dict.fromkeys(m.headline for m in sorted(found, key=lambda m: m.order)))[-_MOST_QUOTES:]
