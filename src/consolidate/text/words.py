"""Words and their stems. Compiled rules hold these stems, so a change here changes a stored format."""

import re
from functools import lru_cache

from consolidate.text.patterns import lazy
from consolidate.text.vocabulary import STOP_WORDS

_WORD = lazy(r"[^\W_]+(?:['’][^\W_]+)?")
_SAME = {
    "documentation": "doc",
    "repository": "repo",
    "repositories": "repo",
    "prs": "pr",
    "apis": "api",
    "logger": "log",
    "linter": "lint",
    "formatter": "format",
    "reformat": "format",
}
_ENDINGS = "аеёиоуыэюяйьвмхaeos"
"""The letters that Russian and Romance inflections are made of."""


def words(text: str) -> list[tuple[str, int]]:
    """Return each word in lower case, with the position at which it ends."""
    found: list[tuple[str, int]] = []
    for match in _WORD.finditer(text):
        if match[0].isascii() or max(match[0]) < "\u3040":
            found.append((match[0].lower().replace("'", "").replace("’", ""), match.end()))
            continue
        # Chinese and Japanese have no spaces, so each pair of characters counts as a word.
        for run in re.finditer(r"[!-~]+|[^!-~]+", match[0]):
            part, start = run[0], match.start() + run.start()
            size = len(part) if part.isascii() else min(2, len(part))
            found += [(part[n : n + size].lower(), start + n + size) for n in range(len(part) - size + 1)]
    return found


@lru_cache(maxsize=20_000)
def stem(word: str) -> str:
    """Cut a lower-case word so that its forms agree: commit, commits, committed."""
    if not word.isascii():
        return (word[:4] + word[4:].rstrip(_ENDINGS))[:6]
    word = _SAME.get(word, word)
    if len(word) > 3 and word[-1] == "s" and word[-2] not in "sui":
        word = word[:-1]
    for ending in ("ation", "ing", "ed", "ly"):
        if word.endswith(ending) and len(word) - len(ending) >= 3 and not word.endswith("ply"):
            word = word[: -len(ending)]
            break
    if len(word) > 3 and word[-1] == "e":
        word = word[:-1]
    if len(word) > 3 and word[-1] == word[-2] and word[-1].isalpha():
        word = word[:-1]
    return word[:-1] + "i" if len(word) > 3 and word[-1] == "y" else word


def stems(text: str) -> list[str]:
    return [stem(word) for word, _ in words(text)]


def content(text: str) -> dict[str, str]:
    """Map the stem of each word that carries meaning to its first form."""
    found: dict[str, str] = {}
    for word, _ in words(text):
        if word not in STOP_WORDS and len(word) > 1 and not word[0].isdigit():
            found.setdefault(stem(word), word)
    return found
