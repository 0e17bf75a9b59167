"""The full-text index of memories."""

from collections.abc import Iterable, Iterator

from consolidate.records.memories import Memory
from consolidate.store.database import Store
from consolidate.text import terms

_PAGE = 4096
_FINDABLE = "(reason IS NULL OR reason = 'expired')"


def add(store: Store, numbered: Iterable[tuple[int, Memory]]) -> None:
    store.execute_many(
        "INSERT INTO memory_index (rowid, words) VALUES (?, ?)",
        ((number, _words(memory)) for number, memory in numbered),
    )


def clear(store: Store, project: str) -> None:
    """Empty the project's part of both indexes."""
    numbers = "(SELECT number FROM memories WHERE project = ?)"
    store.execute(f"DELETE FROM memory_index WHERE rowid IN {numbers}", (project,))
    store.execute(f"DELETE FROM memory_postings WHERE memory IN {numbers}", (project,))


def matches(store: Store, project: str, term: str) -> dict[int, float]:
    """Return the BM25 score of each of the project's memories that holds the term."""
    return dict(
        store.execute(
            f"""SELECT number, -bm25(memory_index) FROM memory_index CROSS JOIN memories ON number = memory_index.rowid
            WHERE memory_index MATCH ? AND project = ? AND {_FINDABLE}""",
            (terms.phrase(term), project),
        )
    )


def texts(store: Store, project: str) -> Iterator[list[tuple[int, str]]]:
    """Yield, a page at a time, the number and `Memory.text` of all that search can find."""
    last = 0
    while page := store.execute(
        f"""SELECT number, iif(kind = 'note', content, context || char(10) || content) FROM memories
        WHERE project = ? AND number > ? AND {_FINDABLE} ORDER BY number LIMIT {_PAGE}""",
        (project, last),
    ):
        yield page
        last = page[-1][0]


def size(store: Store, project: str) -> int:
    return int(store.value("SELECT count(*) FROM memories WHERE project = ?", (project,)))


def corrections(store: Store, project: str) -> list[int]:
    return store.column(
        """SELECT number FROM memories INDEXED BY chunks_by_source
        WHERE project = ? AND kind != 'note' AND kind = 'correction'""",
        (project,),
    )


def _words(memory: Memory) -> str:
    return terms.indexed(" ".join([memory.text, memory.key or "", *memory.tags, *memory.entities]))
