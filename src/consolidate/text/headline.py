"""Trimming a clause to the rule that it states, and tidying it. No word is ever added."""

import re

from consolidate.text.clauses import length_in_words
from consolidate.text.gloss import gloss
from consolidate.text.patterns import lazy
from consolidate.text.stems import content_stems
from consolidate.text.vocabulary import word_set

_INTERJECTION = (
    r"(?:no+|nope|nah|ok|okay|yes|yeah|yep|yup|sure|h?mm+|hm|um+|uh+|oh|ah|ugh|well|great|cool|good|thanks|wait|stop"
    r"|again|sorry|hey|btw|actually|note|important|reminder|remember|q|question|keep in mind|one more thing"
    r"|as i said|like i said|i told you|нет|да|ок|стоп|опять|ещё раз"
    r"|sí|vale|otra vez|de nuevo|de novo|nochmal|não|nein|non"
    r"|不对|不是|不|好的|好|另外|注意|记住|いいえ|いや|はい|あと|また|아니)"
)
_OPENER = (
    r"(?:ok|okay|yeah|yep|yup|hmm+|oh|also|and|but|so|then|now|please|pls|plz|actually|maybe|ideally|definitely"
    r"|(?:great|cool|yes)(?= (?:if|can|let|now|commit|please))|just(?= (?:use|make sure|be sure|run|keep|do|don))"
    r"|(?:can|could|would|will) (?:you|we|u)(?! (?:please )?not)"
    r"|let['’]?s|i(?:['’]d| would) like (?:you )?to|i (?:want|need) you to"
    r"|i think|i said|i told you to|(?:we|you) (?:need|have|want) to|(?:we|you) (?:should|must)(?! not| be| have)"
    r"|(?:make|be) sure to|remember to|feel free to|go ahead and|пожалуйста|и|а|давай|por favor|y|bitte)"
)
_LEAD_IN = lazy(
    rf"(?:{_INTERJECTION}\s*(?:[,.:!，、：]+|[-–—]+\s)\s*|{_OPENER},?\s+|[请請]|[*#_]{{2,}}\s*)+", re.I
)
_TAIL = lazy(
    r"(?:[\s,]+(?:please|pls|plz|thanks|thank you|ok|okay|yeah|right|too|as well|though|пожалуйста|por favor))?"
    r"[\s.!?;:,。！？；…\\*]*$",
    re.IGNORECASE,
)
_REQUEST = lazy(r"\b(?:can|could|would|will) (?:you|we|u)\s", re.IGNORECASE)
_NOT_AN_ORDER = lazy(
    r"(?:why|what|how|where|which|who|is|isn|are|aren|did|didn|does|doesn|was|were|has|should|shouldn|can"
    r"|do (?:we|you|i)|don['’]?t (?:you|we)|have (?:we|you)|it|that|this|these|those|there|they|he|she"
    r"|i(?! will|['’]ll| want| prefer| don['’]?t want| never| always)|you(?! are to| should| must)|seems?"
    r"|the (?:latter|former)|not|with|in|on|to|of|or|like|because|instead|rather)\b",
    re.IGNORECASE,
)
_POINTS_ELSEWHERE = lazy(r"\b(?:this|these|those|them|above|below|here|there)\b|#\d|\bthat$|\bit$", re.I)
_THIS_PROJECT = lazy(r"\bthis (?:repo|repository|project|codebase)\b", re.IGNORECASE)
_RUNS_ON = lazy(r"\s[-–—]\s|[()]|\b(?:i|me a|my|its|we're)\b|^\W", re.IGNORECASE)
_REPROACH = lazy(
    r"(?:why (?:didn['’]?t|don['’]?t) you|why did you not|(?:don['’]?t|do not|you|did you) forg[eo]t to"
    r"|you (?:were|are) supposed to|you need to|make sure you)\s+",
    re.IGNORECASE,
)
_BARE_DONT = lazy(r"(?<![\w`./-])([Dd]on|doesn|isn|shouldn)t(?![\w`/-])")
_TOOLS = word_set("npm pnpm npx yarn bun pip uv git gh pytest ruff mypy cargo kubectl")
_LONGEST_EASY = 11


def headline_of(clause: str) -> str:
    """Drop what leads into a rule ("no,", "can we") and what trails it ("please")."""
    lead = _LEAD_IN.match(clause)
    rest = clause[lead.end() :] if lead else clause
    tail = _TAIL.search(rest, max(0, len(rest) - 40))
    trimmed = rest[: tail.start()] if tail else rest
    if not trimmed:
        return clause
    # A request loses its question mark with its "can we". A real question keeps it.
    asks = rest.rstrip().endswith(("?", "？")) and not (lead and _REQUEST.search(lead.group()))
    return " ".join(trimmed.split()) + "?" * asks


def as_sentence(headline: str) -> str:
    """Turn "why didn't you run the tests?" or "dont forget to run the tests" into "Run the tests"."""
    if lead := _REPROACH.match(headline):
        order = headline_of(headline[lead.end() :].rstrip("?"))
        headline = order if length_in_words(order) > 1 else headline
    headline = _BARE_DONT.sub(r"\1't", headline)
    first = headline.partition(" ")[0].rstrip(",:")
    # A name such as `pnpm` or `os.path` would be another with a capital.
    is_word = first.replace("'", "").replace("’", "").isalpha() and first.islower() and first not in _TOOLS
    return headline[0].upper() + headline[1:] if is_word else headline


def is_fragment(headline: str) -> bool:
    """Tell whether a headline needs rewording before it can stand in an instruction file."""
    english, unknown = gloss(headline)
    return bool(
        headline.endswith("?")
        or length_in_words(headline) < 2
        or (english == headline and _NOT_AN_ORDER.match(headline))
        or not content_stems(f"{english} {unknown}")
    )


def stands_alone(headline: str) -> bool:
    """Tell whether a headline can be judged by someone who does not see where it was said."""
    return not is_fragment(headline) and not _POINTS_ELSEWHERE.search(_THIS_PROJECT.sub("", headline))


def readability(headline: str) -> float:
    """Rate from 0 to 1 how well a headline reads as a rule on its own."""
    length = length_in_words(headline)
    fit = min(1.0, length / 5, (_LONGEST_EASY / max(length, 1)) ** 0.7)
    flaws = sum(bool(pattern.search(headline)) for pattern in (_POINTS_ELSEWHERE, _RUNS_ON))
    return float(fit * (0.25 if is_fragment(headline) else 1.0) * 0.7**flaws)
