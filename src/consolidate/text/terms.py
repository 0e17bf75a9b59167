"""Preparing text in any script for the full-text index, and a query for looking it up there."""

import re
import unicodedata

from consolidate.text.patterns import lazy
from consolidate.text.terminal import shorten
from consolidate.text.vocabulary import FUNCTION_WORDS, word_set

STOP_WORDS = FUNCTION_WORDS | word_set("after before gets onto ours s via whenever whom whose")
MAX_TERMS = 48

# Scripts that put no space between words, and Hangul, which joins particles to them.
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff"
    "\U00020000-\U0003134f\u2600-\u27bf\U0001f300-\U0001faff"
)
_UNSPACED_LETTER = lazy(f"[{_UNSPACED}]")
_RUN = lazy(f"[{_UNSPACED}]+|[^\\s{_UNSPACED}]+")
_CAMEL_WORD = lazy(r"\b(?=[A-Za-z0-9]{0,80}?[a-z][A-Z])[A-Za-z0-9]+")
_MAY_HAVE_HUMP = lazy(r"[A-Z](?<=[a-z].)")
_HUMP = lazy(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_ASCII_WORD = lazy(r"[a-z0-9]+")
_UNSTORABLE = lazy("[\x00\ud800-\udfff]")


def storable(text: str) -> str:
    """Replace what SQLite cannot hold as text, and write line ends one way."""
    return _UNSTORABLE.sub("\ufffd", text.replace("\r\n", "\n").replace("\r", "\n"))


def fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().replace("’", "'")


def words(text: str) -> list[str]:
    """Split text into folded words. A run in a script without spaces gives its pairs of letters."""
    folded = fold(text)
    if folded.isascii():
        return _ASCII_WORD.findall(folded)
    found: list[str] = []
    for run in _RUN.findall(folded):
        if _UNSPACED_LETTER.match(run):
            found += [run[at : at + 2] for at in range(max(1, len(run) - 1))]
        else:
            found += "".join(c if unicodedata.category(c)[0] in "LNM" else " " for c in run).split()
    return found


def indexed(text: str) -> str:
    """Split text for the index: unspaced scripts letter by letter, and camelCase also in its parts."""
    camels = _CAMEL_WORD.findall(text) if _MAY_HAVE_HUMP.search(text) else ()
    humps = [_HUMP.sub(" ", word) for word in camels]
    return _spaced(fold(" ".join([text, *humps])))


def query_terms(query: str) -> list[str]:
    """Return what to look up: each word that carries meaning, and each compound name as a whole."""
    single = words(query)
    names = [run for run in _RUN.findall(fold(query)) if len(words(run)) > 1 and "'" not in run]
    meaningful = [word for word in single if word not in STOP_WORDS] or single
    return list(dict.fromkeys([*meaningful, *names]))[:MAX_TERMS]


def phrase(term: str) -> str:
    """Quote a term for FTS5, so that nothing in it is read as syntax."""
    return '"' + _spaced(storable(term)).replace('"', '""') + '"'


def contains(text: str, part: str) -> bool:
    """Tell whether the part stands in the text as whole words, whatever its case and spacing."""
    text, part = (" ".join(_spaced(fold(each)).split()) for each in (text, part))
    if not part or part not in text:
        return False
    return re.search(rf"(?<![\w+#])(?<!\d[.,]){re.escape(part)}(?![\w+#]|[.,]\d)", text) is not None


def excerpt(text: str, query: str, width: int) -> str:
    """Return the text on one line, from the place at which `width` characters hold most of the query's words."""
    line, wanted = " ".join(text.split()), query_terms(query)
    starts = [0, *(gap.end() for gap in re.finditer("[.:|。] ", line[: max(0, len(line) - width // 2)]))]
    start = max(starts, key=lambda at: sum(map(fold(line[at : at + width]).__contains__, wanted)))
    return f"…{line[start:]}" if start else line


def preview(text: str, query: str, width: int = 400) -> str:
    """Return the excerpt, cut to its width."""
    return shorten(excerpt(text, query, width), width)


def _spaced(text: str) -> str:
    return text if text.isascii() else _UNSPACED_LETTER.sub(r" \g<0> ", text.replace("\ufe0f", ""))
