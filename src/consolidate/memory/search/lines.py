"""Finding where a chunk stands in its file. That is done at each search, because edits above it move it."""

from pathlib import Path

from consolidate.records.memories import Memory, MemoryKind
from consolidate.system.files import peek
from consolidate.text import terms

_COMPARED_WORDS = 8


def line_of(memory: Memory, query: str) -> int | None:
    """Return the number of the chunk's line that holds most of the query, or None if the file no longer has it."""
    if memory.kind is MemoryKind.NOTE:
        return None
    wanted = terms.query_terms(query)
    # By their words, because a chunk has lost the file's markup and quotation marks.
    in_file = [
        f" {' '.join(terms.words(line))} "
        for line in terms.storable(peek(Path(memory.source or ""))).split("\n")
    ]
    own = [words for line in memory.content.split("\n") if (words := terms.words(line))]
    heading = f" {' '.join(terms.words(memory.title or ''))} "
    at = next((number for number, line in enumerate(in_file) if line == heading), 0)
    placed: list[tuple[int, int, int]] = []
    for words in own:
        start = f" {' '.join(words[:_COMPARED_WORDS])} "
        order = (number % len(in_file) for number in range(at, at + len(in_file)))
        if (found := next((number for number in order if start in in_file[number]), None)) is not None:
            at = found
            placed.append((-sum(term in " ".join(words) for term in wanted), len(placed), found + 1))
    return min(placed)[2] if placed else None
