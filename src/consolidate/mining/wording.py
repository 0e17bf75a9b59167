"""Comparing the words of rules, where no embedder can be trusted to."""

import re
import unicodedata

_TOKEN = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W\u3040-\u30ff\u3400-\u9fff]+[+#]*|[<>=]+")
_NEGATION = re.compile(r"\b(?:do not|don['’]?t|never)\b")
_FILLER = frozenset({"a", "an", "the", "please", "always"})
_COMMON = frozenset(
    {
        "and",
        "are",
        "be",
        "for",
        "in",
        "is",
        "it",
        "not",
        "of",
        "on",
        "or",
        "that",
        "this",
        "to",
        "we",
        "with",
        "you",
    }
)
_STEM = 5


def plain(text: str) -> str:
    """Spell a rule without case, punctuation and filler. Rules are the same by text only if these are equal.

    Nothing looser is safe: one changed word, or two that change places, can turn a rule into its opposite.
    """
    return " ".join(_tokens(text)) or text


def stems(text: str) -> frozenset[str]:
    """Return rough stems of the words that say what a text is about."""
    return frozenset(token.removesuffix("s")[:_STEM] for token in _tokens(text) if token not in _COMMON)


def _tokens(text: str) -> list[str]:
    folded = _NEGATION.sub("not", unicodedata.normalize("NFKC", text).casefold())
    return [token for token in _TOKEN.findall(folded) if token not in _FILLER]
