"""Splitting a turn into the clauses that might each state a rule."""

import re
from collections.abc import Iterator

from consolidate.text.pasted import Span, typed_lines

_BULLET = re.compile(r"\s*(?:(?:[-*•・]|\d{1,2}[.)]|[a-z]\))\s+(?:\[[ x]\]\s+)?)?")
_PROTECTED = re.compile(r"`[^`]{1,200}`|\b(?:e\.g|i\.e|vs|etc|т\.е|т\.д|p\.ej)\.", re.IGNORECASE)
_SENTENCE_END = re.compile(r"(?<![.!?])[.!?]+[\"”')]?(?=\s|$)|(?<!\.)\.{2,}(?![./\\])|[。！？；…]+|;(?=\s)")


def split_clauses(text: str) -> list[Span]:
    """Return the spans of the sentences that the person typed, in order, without pasted material."""
    return [span for start, end in typed_lines(text) for span in _sentences(text, start, end)]


def _sentences(text: str, start: int, end: int) -> Iterator[Span]:
    if bullet := _BULLET.match(text, start, end):
        start = bullet.end()
    line = _PROTECTED.sub(lambda match: "x" * len(match.group()), text[start:end])
    first = 0
    for last in [*(match.end() for match in _SENTENCE_END.finditer(line)), len(line)]:
        piece = line[first:last]
        if any(character.isalpha() for character in piece):
            yield start + last - len(piece.lstrip()), start + first + len(piece.rstrip())
        first = last
