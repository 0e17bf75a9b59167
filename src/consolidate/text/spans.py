"""Parts of a text, by their places in it."""

from collections.abc import Iterable

Span = tuple[int, int]


def complement(spans: Iterable[Span], text: str) -> list[Span]:
    """Return the parts of a text that lie outside these spans, without the space around them."""
    rest, done = [], 0
    for start, end in [*sorted(spans), (len(text), len(text))]:
        piece = text[done:start]
        if body := piece.strip():
            first = done + len(piece) - len(piece.lstrip())
            rest.append((first, first + len(body)))
        done = max(done, end)
    return rest
