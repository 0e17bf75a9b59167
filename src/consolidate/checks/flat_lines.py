"""Splits the command lines that need no grammar: words and plain strings, joined by `&&`, `|` and `;`.

Most lines are such, and splitting them takes a fraction of the time of walking their trees. A property test holds the
two ways to the same steps.
"""

from __future__ import annotations

_LONG_LINE = 10_000
_STRING = "\0"
"""Stands for a quoted string while the rest is split."""
_PLAIN = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789 _-+=.,:/@%^~*?" + _STRING.encode()
_MESSAGE = ("\"$(cat <<'EOF'\n", '\nEOF\n)"')
"""How agents quote the message of a commit or a pull request."""
_QUIET = {"2>&1": 2, "2>/dev/null": 1, ">/dev/null": 1}
"""Redirections that touch no file, each with the number of its characters that are not plain."""
_INTERPRETED = ("$", "`", '\\"', "\\\\", "\\\n")
_GRAMMAR_WORDS = """if then elif else fi for select while until do done case esac in function export declare typeset
    local readonly unset unsetenv"""
_KEYWORDS = frozenset(_GRAMMAR_WORDS.split())


def split(text: str) -> list[tuple[str, list[str]]] | None:
    """Return each command's words, with the operator before it. None if the line needs the grammar."""
    if _STRING in text or len(text) > _LONG_LINE:
        return None
    strings: list[str] = []
    if '"' in text or "'" in text:
        text = _without_strings(text, strings)
    text = f"{text} ".replace("; ", " ; ")
    found, joint = [], ";"
    words: list[str] = []
    # Every character that is not plain must belong to one of the operators.
    unexplained = len(text.encode("ascii", "backslashreplace").translate(None, _PLAIN))
    for word in (text + ";").split():
        if words and word in _QUIET:
            unexplained -= _QUIET[word]
        elif word in (";", "&&", "|"):
            if not words or words[0] in _KEYWORDS or "=" in words[0] or words[0][:1] in "-+*?%^@,:":
                return None
            found.append((joint, words))
            joint, words, unexplained = word, [], unexplained - len(word)
        else:
            while strings and _STRING in word:
                word = word.replace(_STRING, strings.pop(0), 1)
            words.append(word)
    return found if unexplained == -1 else None


def _without_strings(text: str, strings: list[str]) -> str:
    """Move the strings that stand for themselves to a list, up to the first that may not."""
    done = ""
    while (start := len(text.partition('"')[0].partition("'")[0])) < len(text):
        if text.startswith(_MESSAGE[0], start):
            end = text.find("\nEOF", start)
            end = end + len(_MESSAGE[1]) - 1 if end > 0 and text.startswith(_MESSAGE[1], end) else -1
        else:
            end = text.find(text[start], start + 1)
            if text[start] == '"' and any(map(text[start : end + 1].__contains__, _INTERPRETED)):
                end = -1
        if end < 0:
            break
        strings.append(text[start + 1 : end])
        done, text = done + text[:start] + _STRING, text[end + 1 :]
    return done + text
