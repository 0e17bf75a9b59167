"""Linking notes by the entities and tags that they share."""

from typing import NamedTuple

from consolidate.records.memories import RELATED, Memory, Relation
from consolidate.text.patterns import lazy
from consolidate.text.terms import fold

MAX_FOUND = 20
_NAME = lazy(
    r"`([^`\n]{2,80})`"
    r"|(?<![\w./-])((?=[\w./-]{0,80}?(?:[a-z][A-Z]|\w\w[_/]\w|\w\w\.[a-z]{2}))[A-Za-z_][\w./-]{2,80}\w)"
    r"|(?<=[a-z,] )([A-Z][A-Za-z0-9]{2,40})\b"
)


class Labels(NamedTuple):
    entities: frozenset[str]
    tags: frozenset[str]


def names_in(text: str) -> list[str]:
    return ["".join(groups) for groups in _NAME.findall(text)[:MAX_FOUND]]


def labels(memory: Memory) -> Labels:
    """A note that was given no entities has those that its text names: identifiers, paths and proper names."""
    entities = memory.entities or names_in(memory.content)
    return Labels(frozenset(map(fold, entities)), frozenset(map(fold, memory.tags)))


def confidence(a: Labels, b: Labels) -> float:
    if not (shared := len(a.entities & b.entities)):
        return 0.0
    return round(0.6 * min(1, shared / 3) + 0.4 * min(1, len(a.tags & b.tags) / 2), 4)


def strength(a: Labels, b: Labels) -> float:
    return round(0.7 * _jaccard(a.entities, b.entities) + 0.3 * _jaccard(a.tags, b.tags), 4)


def by_labels(a: Memory, b: Memory, ours: Labels, theirs: Labels, now: float) -> Relation:
    entities, tags = sorted(ours.entities & theirs.entities), sorted(ours.tags & theirs.tags)
    return Relation.between(
        a.project,
        a.id,
        RELATED,
        b.id,
        strength=strength(ours, theirs),
        confidence=confidence(ours, theirs),
        reasoning=f"Both name {', '.join(entities)}"
        + (f", and are tagged {', '.join(tags)}." if tags else "."),
        metadata={"shared_entities": entities},
        created_at=now,
    )


def by_wording(a: Memory, b: Memory, cosine: float, now: float) -> Relation:
    return Relation.between(
        a.project,
        a.id,
        RELATED,
        b.id,
        strength=round(cosine, 4),
        confidence=round(cosine, 4),
        reasoning=f"They are worded alike, with a cosine of {cosine:.2f}.",
        metadata={"cosine": round(cosine, 4)},
        created_at=now,
    )


def _jaccard(a: frozenset[str], b: frozenset[str]) -> float:
    return len(a & b) / len(a | b) if a or b else 0.0
