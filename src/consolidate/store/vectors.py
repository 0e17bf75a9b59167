"""The cache of embeddings, by model and text. It holds digests of the texts, not the texts."""

import json
from collections.abc import Collection, Mapping

from consolidate.store.database import Change, Store
from consolidate.text.digests import digest


def cached(store: Store, model: str, texts: Collection[str]) -> dict[str, bytes]:
    by_digest = {_digest(text): text for text in texts}
    rows = store.execute(
        """SELECT text_digest, vector FROM json_each(?) CROSS JOIN vectors
        WHERE model = ? AND text_digest = value""",
        (json.dumps(list(by_digest)), model),
    )
    return {by_digest[key]: vector for key, vector in rows}


def drop(store: Store, model: str, texts: Collection[str]) -> None:
    store.execute(
        "DELETE FROM vectors WHERE model = ? AND text_digest IN (SELECT value FROM json_each(?))",
        (model, json.dumps(list(map(_digest, texts)))),
    )


class SaveVectors(Change):
    model: str
    vectors: Mapping[str, bytes | memoryview]

    def apply(self, store: Store) -> None:
        store.execute_many(
            "INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)",
            ((self.model, _digest(text), vector) for text, vector in self.vectors.items()),
        )


def _digest(text: str) -> str:
    return digest(text, length=32)
