"""Keys for the inverted index, by which a new note finds the few notes worth comparing it with."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import chain, combinations, product

import numpy as np
from numpy.typing import NDArray

from consolidate.memory.upkeep.merging import comparable
from consolidate.memory.upkeep.relating import Labels
from consolidate.memory.upkeep.statements import Statement

BANDS = 16
"""MinHash bands of two. Notes that share half of their words meet in one with a chance of 99%."""

SMALL_BATCH = 100

_PAIRED = 5
_SEEDS = np.frombuffer(hashlib.shake_128(b"minhash").digest(16 * BANDS), dtype="<u8")


@lru_cache(maxsize=2**16)
def key(*parts: str) -> int:
    return int.from_bytes(hashlib.blake2b("\n".join(parts).encode(), digest_size=8).digest(), signed=True)


def exact_key(project: str, text: str) -> int:
    return key.__wrapped__(project, "exact", comparable(text))


def similarity_keys(project: str, statement: Statement) -> list[int]:
    if not (stems := statement.stems):
        return []
    hashes = np.array([key(project, "word", stem) for stem in stems], dtype=np.int64).view(np.uint64)
    least = _mixed(hashes[:, None] ^ _SEEDS).min(axis=0)
    keys: list[int] = _mixed(least[:BANDS] + _mixed(least[BANDS:])).view(np.int64).tolist()
    return [key(project, "subject", *statement.subject), *keys]


def label_keys(project: str, labels: Labels) -> list[int]:
    """One key for each entity, and one for each pair that it forms, so that a common entity hides no partner."""
    entities, tags = sorted(labels.entities), sorted(labels.tags)
    pairs = [*combinations(entities[:_PAIRED], 2), *product(entities[: 4 * _PAIRED], tags[:_PAIRED])]
    return [key(project, "label", *parts) for parts in (*zip(entities), *pairs)]


def neighbours(
    keys: Mapping[int, Sequence[int]], posted: Mapping[int, Iterable[int]], *, depth: int, most: int
) -> dict[int, list[int]]:
    """For each new memory in turn, return the earlier ones with which it shares most keys.

    Only the last `depth` memories under a key count, which keeps the work for a memory constant. A single shared
    key is mostly chance, so a large batch does not fetch an older memory for that alone.
    """
    index = defaultdict(list, {each: sorted(numbers, reverse=True) for each, numbers in posted.items()})
    least = 1 if len(keys) <= SMALL_BATCH else 2
    found = {}
    for number, own in keys.items():
        latest = [index[each] for each in own]
        met = Counter(chain.from_iterable(latest))
        likely = [
            other for other, count in met.items() if (count >= least or other in keys) and other != number
        ]
        found[number] = sorted(likely, key=met.__getitem__, reverse=True)[:most]
        for numbers in latest:
            numbers[:] = number, *numbers[: depth - 1]
    return found


def _mixed(values: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """The finaliser of SplitMix64."""
    values = (values ^ (values >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    values = (values ^ (values >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return values ^ (values >> np.uint64(31))
