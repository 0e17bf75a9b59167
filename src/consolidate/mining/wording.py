"""Telling by their text alone that two rules are the same."""

import re

from consolidate.text.terms import fold

_TOKEN = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W\u3040-\u30ff\u3400-\u9fff]+[+#]*|[<>=]+")
_NEGATION = re.compile(r"\b(?:do not|don'?t|never)\b")
_FILLER = frozenset({"a", "an", "the", "please", "always"})


def plain(text: str) -> str:
    """Spell a rule without case, punctuation and filler. Rules are the same by text only if these are equal.

    Nothing looser is safe: one changed word, or two that change places, can turn a rule into its opposite.
    """
    folded = _NEGATION.sub("not", fold(text))
    return " ".join(token for token in _TOKEN.findall(folded) if token not in _FILLER) or text
