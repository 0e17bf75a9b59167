"""Embedding through the store's cache."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from consolidate.errors import DeferredError, ModelError
from consolidate.inference.embedders import EmbeddingModel
from consolidate.store import vectors
from consolidate.store.database import Store
from consolidate.text.terminal import counted

_CHUNK = 8192


def embed_cached(
    store: Store, model: EmbeddingModel, texts: Sequence[str], *, dry_run: bool = False, afresh: bool = False
) -> tuple[NDArray[np.float32], vectors.SaveVectors]:
    """Return one row for each text, and the change that adds the new ones to the cache. The two share memory."""
    matrix = np.empty((0, 0), dtype="<f4")
    fresh: dict[str, int] = {}
    for first in range(0, len(texts), _CHUNK):
        chunk = texts[first : first + _CHUNK]
        known = {} if afresh else vectors.cached(store, model.name, chunk)
        fresh |= {text: row for row, text in enumerate(chunk, first) if text not in known}
        if missing := [text for text in dict.fromkeys(chunk) if text not in known]:
            if model.remote and dry_run:
                name = model.name.partition("|")[0]
                raise DeferredError(f"A real run would send {counted(len(missing), 'text')} to {name}.")
            known |= zip(missing, (row.tobytes() for row in _embed(model, missing)), strict=True)
        if not first:
            matrix = np.empty((len(texts), len(known[chunk[0]]) // matrix.itemsize), dtype="<f4")
        if not afresh and any(len(vector) != matrix[0].nbytes for vector in known.values()):
            # The server now has another model under the old name, so the cache is of no use.
            return embed_cached(store, model, texts, dry_run=dry_run, afresh=True)
        matrix[first : first + _CHUNK] = [np.frombuffer(known[text], dtype="<f4") for text in chunk]
    matrix.flags.writeable = False
    return matrix, vectors.SaveVectors(model.name, {text: matrix[row].data for text, row in fresh.items()})


def _embed(model: EmbeddingModel, texts: list[str]) -> NDArray[np.float32]:
    reply = model.embedder.embed(texts)
    problem = f"The embedder {model.name} did not give one finite vector for each of {len(texts)} texts."
    remedy = "Check that it is an embedding model."
    try:
        matrix = np.asarray(reply, dtype="<f4")
    except (TypeError, ValueError) as error:
        raise ModelError(f"{problem} {remedy}") from error
    if matrix.ndim != 2 or len(matrix) != len(texts) or not matrix.size or not np.isfinite(matrix).all():
        raise ModelError(f"{problem} {remedy}")
    return matrix
