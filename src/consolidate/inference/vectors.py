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
    store: Store, model: EmbeddingModel, texts: Sequence[str], *, dry_run: bool = False
) -> tuple[NDArray[np.float32], vectors.SaveVectors]:
    """Return one row for each text, and the change that adds the new vectors to the cache."""
    known = vectors.cached(store, model.name, texts)
    missing = [text for text in dict.fromkeys(texts) if text not in known]
    if missing and model.remote and dry_run:
        raise DeferredError(
            f"A real run would send {counted(len(missing), 'text')} to {model.name.partition('|')[0]}."
        )
    fresh = (
        dict(zip(missing, (row.tobytes() for row in _embed(model, missing)), strict=True)) if missing else {}
    )
    known |= fresh
    if len({len(vector) for vector in known.values()}) > 1:
        # The server now has another model under the old name, so the cache is of no use.
        unique = list(known)
        known = fresh = dict(zip(unique, (row.tobytes() for row in _embed(model, unique)), strict=True))
    matrix = np.frombuffer(bytearray().join(known[text] for text in texts), dtype="<f4")
    return matrix.reshape(len(texts), -1 if texts else 0), vectors.SaveVectors(model.name, fresh)


def embed_many(
    store: Store, model: EmbeddingModel, texts: Sequence[str], *, dry_run: bool = False
) -> tuple[NDArray[np.float32], vectors.SaveVectors]:
    """Do as `embed_cached`, in a third of its memory: the matrix is read-only, and the change shares its rows."""
    matrix = np.empty((0, 0), dtype=np.float32)
    fresh: dict[str, bytes | memoryview] = {}
    for first in range(0, len(texts), _CHUNK):
        chunk = texts[first : first + _CHUNK]
        part, cache = embed_cached(store, model, chunk, dry_run=dry_run)
        if not first:
            matrix = np.empty((len(texts), part.shape[1]), dtype="<f4")
        elif part.shape[1] != matrix.shape[1]:
            return embed_cached(store, model, texts, dry_run=dry_run)
        matrix[first : first + _CHUNK] = part
        raw, size = matrix.data.cast("B"), matrix[0].nbytes
        rows = enumerate(chunk, first)
        fresh |= {text: raw[row * size : (row + 1) * size] for row, text in rows if text in cache.vectors}
    matrix.flags.writeable = False
    return matrix, vectors.SaveVectors(model.name, fresh)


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
