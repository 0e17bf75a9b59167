"""Telling by their text alone that two rules are the same."""

from functools import lru_cache

from consolidate.text.patterns import lazy
from consolidate.text.terms import fold

_TOKEN = lazy(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W\u3040-\u30ff\u3400-\u9fff]+[+#]*|[<>=]+")
_REPHRASINGS = tuple(
    (lazy(pattern), replacement)
    for pattern, replacement in (
        (r"\b(?:(?:make|be) sure (?:to|that|you)|remember to|(?:do not|don'?t|never) forget to)\b", ""),
        (r"\b(?:do not|don'?t|never|avoid|instead of|rather than)\b", "not"),
        (r"\bprefer (.+?) over\b", r"\1 not"),
        (r"^(not .+?)[,;.] (?:always )?use (.+?)(?: instead)?\W*$", r"\2 \1"),
    )
)
_FILLER = frozenset(
    {"a", "an", "the", "please", "always", "you", "must", "should", "use", "using", "each", "every"}
)
_ENDING = lazy(r"(?<=[a-z]{3})(?:ing|es?|(?<!ttp)(?<!s)s)$")
_DOUBLED = lazy(r"(?<=[a-z]{2}([a-z]))\1$")


@lru_cache(maxsize=10_000)
def plain(text: str) -> str:
    """Return a rule without case, punctuation, filler and endings. Rules are the same by text if these are equal.

    Nothing looser is safe: one changed word, or two that change places, can turn a rule into its opposite.
    """
    folded = fold(text)
    for pattern, replacement in _REPHRASINGS:
        folded = pattern.sub(replacement, folded)
    words = [word for word in _TOKEN.findall(folded) if word not in _FILLER]
    stems = [_DOUBLED.sub("", _ENDING.sub("", word)) for word in words]
    # In "name it users, not user" the ending is the point.
    return " ".join(stems if len(set(stems)) == len(set(words)) else words) or text
