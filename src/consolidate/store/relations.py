"""Relations between memories."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

from consolidate.records.memories import Relation
from consolidate.store.database import Change, Store

_FIELDS = Relation.__struct_fields__


def touching(store: Store, project: str, ids: Iterable[str]) -> list[Relation]:
    """Return the relations that start or end at any of these memories."""
    rows = store.rows(
        """SELECT relations.* FROM json_each(?1) CROSS JOIN relations ON from_memory_id = value AND project = ?2
        UNION SELECT relations.* FROM json_each(?1) CROSS JOIN relations ON to_memory_id = value AND project = ?2""",
        (json.dumps(list(ids)), project),
    )
    return [Relation.from_dict(row | {"metadata": json.loads(row["metadata"])}) for row in rows]


class SaveRelations(Change):
    """Add relations, or replace those between the same memories. One to an erased memory is left out."""

    relations: Sequence[Relation]

    def apply(self, store: Store) -> None:
        store.execute_many(
            f"""INSERT OR REPLACE INTO relations ({", ".join(_FIELDS)})
            SELECT {", ".join(f":{name}" for name in _FIELDS)}
            WHERE EXISTS (SELECT 1 FROM memories WHERE id = :from_memory_id AND project = :project)
                AND EXISTS (SELECT 1 FROM memories WHERE id = :to_memory_id AND project = :project)""",
            map(_values, self.relations),
        )


class DropRelations(Change):
    project: str
    links: Sequence[tuple[str, str, str]]

    def apply(self, store: Store) -> None:
        store.execute_many(
            "DELETE FROM relations WHERE from_memory_id = ? AND to_memory_id = ? AND relation_type = ? AND project = ?",
            [(*link, self.project) for link in self.links],
        )


def _values(relation: Relation) -> dict[str, Any]:
    return relation.to_dict() | {"metadata": json.dumps(relation.metadata, ensure_ascii=False)}
