"""Memories, the relations between them, and the log of what changed them."""

from enum import StrEnum
from typing import Any, Self

from msgspec import field

from consolidate.records.base import Record
from consolidate.text.digests import digest

RELATED = "related"
CONSOLIDATED_FROM = "consolidated_from"
SUPERSEDES = "supersedes"


class MemoryKind(StrEnum):
    NOTE = "note"
    """The only kind that decays, unless it has a key and so is a fact."""
    CORRECTION = "correction"
    DOCUMENT = "document"


class MemoryStatus(StrEnum):
    ACTIVE = "active"
    PROMOTED = "promoted"
    ARCHIVED = "archived"


class Reason(StrEnum):
    """Why a memory is archived. Search finds only the expired: the others are repeated or wrong."""

    EXPIRED = "expired"
    MERGED = "merged"
    SUPERSEDED = "superseded"
    WITHDRAWN = "withdrawn"
    UNDONE = "undone"


class Memory(Record):
    number: int = 0
    """Its place in the store, given on saving."""
    project: str
    id: str
    kind: MemoryKind = MemoryKind.NOTE
    content: str
    key: str | None = None
    tags: tuple[str, ...] = ()
    entities: tuple[str, ...] = ()
    source: str | None = None
    """Where it came from. For a chunk, its file's path."""
    context: str | None = None
    """For a chunk, the headings above it."""
    extra: dict[str, Any] = field(default_factory=dict)
    title: str | None = None
    module: str | None = None
    source_type: str | None = None
    status: MemoryStatus = MemoryStatus.ACTIVE
    reason: Reason | None = None
    successor: str | None = None
    """The memory that it was merged into or superseded by."""
    merged: bool = False
    """Whether it was made from several."""
    apart: int | None = None
    """The merge of it that was undone. Memories that share one are not merged again."""
    created_at: float
    last_used: float
    use_count: int = 0
    strength: float = 1.0
    decay_model: str | None = None
    """The model by which the two times below were worked out."""
    urgent_at: float | None = None
    """When its score crosses the urgent threshold, until that has been dealt with."""
    check_at: float | None = None
    """When its score next crosses any threshold."""

    @property
    def live(self) -> bool:
        return self.status is not MemoryStatus.ARCHIVED

    @property
    def fades(self) -> bool:
        """A fact holds until a newer one takes its key."""
        return self.kind is MemoryKind.NOTE and self.key is None

    @property
    def layer(self) -> str:
        return "source" if self.kind is MemoryKind.DOCUMENT else "operator"

    @property
    def text(self) -> str:
        """What is embedded. A chunk's headings are often all that names its subject."""
        return self.content if self.kind is MemoryKind.NOTE else f"{self.context}\n{self.content}"

    def archived(self, reason: Reason, successor: str | None = None) -> Self:
        state = {"status": MemoryStatus.ARCHIVED, "reason": reason, "successor": successor}
        return self.replace(**state | {"urgent_at": None, "check_at": None})


class Relation(Record):
    project: str
    from_memory_id: str
    to_memory_id: str
    relation_type: str
    id: str
    strength: float = 1.0
    confidence: float | None = None
    reasoning: str = ""
    metadata: dict[str, Any] = field(default_factory=dict)
    created_at: float

    @classmethod
    def between(cls, project: str, start: str, kind: str, end: str, **fields: Any) -> Self:
        if kind == RELATED:
            start, end = sorted((start, end))
        key = digest(project, start, kind, end)
        return cls(
            project=project, from_memory_id=start, to_memory_id=end, relation_type=kind, id=key, **fields
        )

    @property
    def link(self) -> tuple[str, str, str]:
        return self.from_memory_id, self.to_memory_id, self.relation_type

    @property
    def pair(self) -> frozenset[str]:
        return frozenset((self.from_memory_id, self.to_memory_id))


class ClusterAction(StrEnum):
    MERGE = "merge"
    LINK = "link"
    IGNORE = "ignore"
    ASK = "ask"


class MemoryCluster(Record):
    id: str
    memory_ids: tuple[str, ...]
    cohesion: float
    action: ClusterAction
    confidence: float


class MemoryChange(Record):
    """One logged change, with what undoing it needs."""

    id: int = 0
    project: str
    action: str
    added: tuple[str, ...] = ()
    before: dict[str, tuple[MemoryStatus, Reason | None]] = field(default_factory=dict)
    """The earlier status and reason of each memory that it changed."""
    links: tuple[tuple[str, str, str], ...] = ()
    at: str
    undone: bool = False
