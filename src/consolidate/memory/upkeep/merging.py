"""Making one memory from several, so that nothing is lost."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import Any

from consolidate.records.memories import Memory, MemoryStatus
from consolidate.text import terms
from consolidate.text.digests import digest
from consolidate.text.patterns import lazy

MAX_STRENGTH = 2.0
MAX_PARTS = 30
SHORT_FLAG = lazy(r"((?<![\w-])-[A-Za-z]{1,3}\b)")
"""Here case is meaning: `git branch -d` is not `git branch -D`."""


def comparable(text: str) -> str:
    """Normalise text so that exact duplicates are equal, whatever their case, spacing and final stop."""
    folded = (piece if at % 2 else terms.fold(piece) for at, piece in enumerate(SHORT_FLAG.split(text)))
    return " ".join("".join(folded).split()).rstrip(".!。")


def may_merge(a: Memory, b: Memory) -> bool:
    """Refuse notes whose merge the person undid, and notes with different keys: a newer fact would supersede both."""
    if a.apart is not None and a.apart == b.apart:
        return False
    return a.key == b.key or (None in (a.key, b.key) and comparable(a.content) == comparable(b.content))


def may_all_merge(notes: Sequence[Memory]) -> bool:
    # `may_merge` reads only these three fields, so one sample of each kind will do. There can be a thousand notes.
    kinds = Counter((note.key, note.apart, comparable(note.content)) for note in notes)
    samples = {(note.key, note.apart, comparable(note.content)): note for note in notes}
    return all(count == 1 or apart is None for (_, apart, _), count in kinds.items()) and all(
        may_merge(a, b) for a, b in combinations(samples.values(), 2)
    )


def parts(memory: Memory) -> list[str]:
    """Return the texts that a merged memory was made of, or else its one text."""
    return memory.content.split("\n\n")[:MAX_PARTS] if memory.merged else [memory.content]


def merged(sources: Sequence[Memory], cohesion: float) -> Memory:
    """Merge notes that are given oldest first."""
    project = sources[0].project
    promoted = any(source.status is MemoryStatus.PROMOTED for source in sources)
    return Memory(
        project=project,
        # Without the project, whose name is a path, so that every machine makes the same note.
        id=digest("merged", *sorted(source.id for source in sources)),
        content=_content([source.content for source in sources]),
        key=next((source.key for source in sources if source.key), None),
        tags=tuple(sorted({tag for source in sources for tag in source.tags})),
        entities=tuple(sorted({entity for source in sources for entity in source.entities})),
        source=_joined(source.source for source in sources),
        context=_joined(source.context for source in sources),
        extra=_extra(sources),
        status=MemoryStatus.PROMOTED if promoted else MemoryStatus.ACTIVE,
        merged=True,
        apart=next((source.apart for source in sources if source.apart), None),
        created_at=min(source.created_at for source in sources),
        last_used=max(source.last_used for source in sources),
        use_count=sum(source.use_count for source in sources),
        strength=min(
            MAX_STRENGTH, max(source.strength for source in sources) + min(0.5, 0.1 * cohesion * len(sources))
        ),
    )


def _content(texts: Sequence[str]) -> str:
    """Keep each distinct text, longest first. "Port 80" is not within "port 8080": whole words must match."""
    kept: list[str] = []
    for text in sorted(dict.fromkeys(texts), key=lambda text: -len(comparable(text))):
        words = comparable(text)
        if not any(words == comparable(other) or terms.contains(other, words) for other in kept):
            kept.append(text)
    return "\n\n".join(kept)


def _joined(values: Iterable[str | None]) -> str | None:
    return "; ".join(sorted({part for value in values if value for part in value.split("; ")})) or None


def _extra(sources: Sequence[Memory]) -> dict[str, Any]:
    return {key: value for source in sources for key, value in source.extra.items()}
