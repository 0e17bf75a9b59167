"""The vectors of headlines, from the person's embedder and through the store's cache."""

from collections.abc import Sequence

from consolidate.core.context import Context
from consolidate.inference.vectors import embed_cached
from consolidate.mining.similarity import Matrix
from consolidate.store.database import Change
from consolidate.text.gloss import in_english


def embed_headlines(context: Context, changes: list[Change], headlines: Sequence[str]) -> Matrix:
    """Return a row for each headline, and add to `changes` the one that caches the new rows."""
    texts = list(map(in_english, headlines))
    vectors, cache = embed_cached(context.store, context.embedding_model, texts, dry_run=context.dry_run)
    changes.append(cache)
    return vectors
