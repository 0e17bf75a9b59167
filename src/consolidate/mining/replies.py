"""What kind of reply a turn is, judged by its first words and by what the agent said just before."""

import re

from consolidate.records.moments import Kind, Outcome
from consolidate.records.turns import Turn, Via
from consolidate.text.clauses import length_in_words
from consolidate.text.patterns import lazy

_OBJECTS = lazy(
    r"\W*(?:(?:no+|нет|não|nein|non)\s*(?:[,.!:]|$)|nope|nah\b|stop\b|wrong|again\b|don['’]?t\b|do not\b"
    r"|why did you|i (?:said|told you)|that['’]s (?:not|wrong)|не так|не надо|不对|不是|不要|别|いいえ|いや|違う|아니)",
    re.IGNORECASE,
)
_AGREES = lazy(
    r"\W*(?:(?:y|yes|yeah|yea|yep|yup|sure|ok|okay|go ahead|do it|proceed|approved|agreed|sounds good|looks good|lgtm"
    r"|please do|let['’]?s (?:do|go)|да|давай|sí|dale|sim|ja|oui)\b|好|可以|是的|はい|お願い|응|네)",
    re.IGNORECASE,
)
_QUALIFIES = lazy(r"\b(?:but|except|instead|however|only|just|но|pero|mas|aber|mais)\b|但|ただし", re.I)
_PROPOSES = lazy(
    r"\b(?:want me to|shall (?:i|we)|should (?:i|we)|like me to|i (?:recommend|suggest|propose)|recommendation"
    r"|ready to|proceed\?|sound good|look (?:good|right)\?)",
    re.IGNORECASE,
)
_HANDS_BACK = lazy(
    r"\b(?:you decide|your call|up to you|why are you asking|you don['’]?t need to ask|whatever you think"
    r"|use your (?:best )?judge?ment)\b",
    re.IGNORECASE,
)
_TAIL = 500
_BARE_YES = 12


def objects(turn: Turn) -> bool:
    """Tell whether the turn pushes back on what the agent did, which makes its rules corrections."""
    return turn.via in (Via.INTERRUPT, Via.REJECTION) or bool(_OBJECTS.match(turn.text[:100]))


def reply_kind(turn: Turn, clause: str) -> tuple[Kind, Outcome]:
    """Classify a turn by its first clause, where that clause states no rule."""
    said = turn.agent_said[-_TAIL:]
    asked = turn.via is Via.ANSWER or "?" in said or "？" in said
    if asked and _HANDS_BACK.search(clause):
        return Kind.OVER_ESCALATION, Outcome.NONE
    if _PROPOSES.search(said):
        if _AGREES.match(clause):
            changed = _QUALIFIES.search(turn.text[:_TAIL]) or length_in_words(turn.text[:_TAIL]) > _BARE_YES
            return Kind.MEMO_REPLY, Outcome.MODIFY if changed else Outcome.ACCEPT
        return Kind.MEMO_REPLY, Outcome.OVERRIDE if objects(turn) else Outcome.NONE
    if asked and not clause.endswith(("?", "？")):
        return Kind.QUESTION_ANSWER, Outcome.NONE
    return Kind.CORRECTION if objects(turn) else Kind.NONE, Outcome.NONE
