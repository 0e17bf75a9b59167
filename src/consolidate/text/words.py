"""Words and their stems as compiled rules hold them, so a change here changes a stored format."""

import re

from consolidate.text.vocabulary import FILLER, word_set

_WORD = re.compile(r"[^\W_]+(?:['’][^\W_]+)?")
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

STOP_WORDS = FILLER | word_set(
    """after before cannot cant didnt doesnt even few id ill im isnt ive many might most nor off own same see
    thats until weve whats whether wont youre"""
)


def words(text: str) -> list[tuple[str, int]]:
    """Return each word in lower case, with the position at which it ends."""
    found: list[tuple[str, int]] = []
    for match in _WORD.finditer(text):
        word = match[0]
        if word.isascii() or max(word) < "\u3040":
            found.append((word.lower().replace("'", "").replace("’", ""), match.end()))
        else:
            found.extend(_unspaced(word, match.start()))
    return found


def _unspaced(run: str, start: int) -> list[tuple[str, int]]:
    """Chinese and Japanese have no spaces, so each pair of characters counts as a word."""
    found: list[tuple[str, int]] = []
    for match in re.finditer(r"[!-~]+|[^!-~]+", run):
        part, end = match[0], start + match.end()
        if part.isascii() or len(part) == 1:
            found.append((part.lower(), end))
        else:
            found.extend((part[n : n + 2], end - len(part) + n + 2) for n in range(len(part) - 1))
    return found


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
    """Map the stem of each word that carries meaning to its first spelling."""
    found: dict[str, str] = {}
    for word, _ in words(text):
        if word not in STOP_WORDS and len(word) > 1 and not word[0].isdigit():
            found.setdefault(stem(word), word)
    return found
