"""Finding the moments in turns."""

import re
from collections.abc import Iterator, Sequence

from consolidate.records.moments import Kind, Moment, Outcome
from consolidate.records.turns import Turn, Via
from consolidate.text.clauses import split_clauses

MINER_VERSION = 1
"""Raise this with any change that gives other moments for the same turn: stored ones are then rebuilt."""

_OWN_ANSWER = re.compile(r"\s*rule\s+(?:y(?:\s+team)?(?:\s*:.*)?|n)[\s.!]*", re.IGNORECASE | re.DOTALL)
_LEAD_IN = re.compile(
    r"^(?:(?:no|nope|ok|yes|yeah|again|нет)\s*[,.:!-]+\s*|(?:please|also|and|but|can we|can you)[,\s]+)+",
    re.IGNORECASE,
)
_RULE = re.compile(
    r"\b(?:always|never(?! mind)|from now on|prefer|avoid|instead of|rather than|make sure|ensure|remember to"
    r"|should|must|before|всегда|никогда|используй|siempre|nunca)\b|, not |必ず|常に|总是|不要"
    r"|^(?:use|keep(?! going)|don['’]?t|do not|stop \w+ing|put|indent)\b",
    re.IGNORECASE,
)
_REPORTED = re.compile(r"\b(?:says|said|prints|printed)\s*:?\s*[\"“'`]", re.IGNORECASE)
_OBJECTS = re.compile(r"\s*(?:no|nope|don['’]?t|stop|wrong|нет)\b", re.IGNORECASE)
_AGREES = re.compile(r"\s*(?:yes|yeah|yep|yup|sure|ok|okay|go ahead)\b", re.IGNORECASE)
_PROPOSES = re.compile(r"\b(?:want me to|shall i|should i|like me to)\b[^?]*\?", re.IGNORECASE)
_OVER_ESCALATED = re.compile(r"\b(?:you decide|your call|up to you|why are you asking)\b", re.IGNORECASE)


def find_moments(turns: Sequence[Turn]) -> list[Moment]:
    """Return the moments of each turn. What a turn gives does not depend on the other turns."""
    return [moment for turn in turns if not _OWN_ANSWER.fullmatch(turn.text) for moment in _moments(turn)]


def _moments(turn: Turn) -> Iterator[Moment]:
    objects = turn.via in (Via.INTERRUPT, Via.REJECTION) or _OBJECTS.match(turn.text)
    for index, (start, end) in enumerate(split_clauses(turn.text)):
        clause = turn.text[start:end]
        headline = _LEAD_IN.sub("", clause).rstrip(".!;。") or clause
        outcome = Outcome.NONE
        if _RULE.search(headline) and not _REPORTED.search(clause) and len(clause) < 300:
            kind = Kind.CORRECTION if objects else Kind.DIRECTION
        elif _OVER_ESCALATED.search(clause):
            kind = Kind.OVER_ESCALATION
        elif index == 0 and _PROPOSES.search(turn.agent_said[-400:]) and _AGREES.match(clause):
            kind = Kind.MEMO_REPLY
        else:
            continue
        yield Moment.in_turn(turn, start, end, kind=kind, headline=headline, outcome=outcome)
