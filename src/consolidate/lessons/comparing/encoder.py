"""A small transformer that reads two texts together, and tells whether they say the same or the reverse.

It is cross-encoder/nli-deberta-v3-xsmall (Apache-2.0), trained further by training/audit_encoder.py. It runs on NumPy,
because a runtime for such models would be larger than the model.
"""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float32]

WEIGHTS, TOKENIZER = (Path(__file__).with_name(name) for name in ("encoder.safetensors", "tokenizer.json"))
MOST_TOKENS = 112
_LAYERS, _HEADS = 12, 6


def scores(pairs: Sequence[tuple[str, str]]) -> Array:
    """Return a row for each pair: the log-odds of neither, a duplicate and a conflict."""
    if not pairs:
        return np.zeros((0, 3), dtype=np.float32)
    with ThreadPoolExecutor(os.cpu_count()) as threads:
        return np.array([*threads.map(_shipped().scores, pairs)])


def softmax(logits: Array) -> Array:
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=-1, keepdims=True))


class _Encoder:
    """The weights have the names that they have in the `transformers` library."""

    def __init__(self) -> None:
        from safetensors.numpy import load_file
        from tokenizers import Tokenizer

        self._tokenizer, saved = Tokenizer.from_file(str(TOKENIZER)), load_file(WEIGHTS)
        # A matrix is saved as bytes, with a scale for each row.
        self._weights = {name: each * saved.get(f"{name}.scale", 1) for name, each in saved.items()}
        self._layers = [f"deberta.encoder.layer.{number}" for number in range(_LAYERS)]
        distances = self._weights["deberta.encoder.rel_embeddings.weight"]
        distances = self._norm("deberta.encoder.LayerNorm", distances)
        self._distances = {layer: self._heads(layer, distances, "query", "key") for layer in self._layers}
        # A review audits again after each fix, which leaves most pairs as they were.
        self.scores = lru_cache(maxsize=4096)(self._scores)

    def _scores(self, pair: tuple[str, str]) -> Array:
        # The tokenizer refuses lone surrogates, which stand for a file's stray bytes.
        one, other = (text.encode(errors="replace").decode() for text in pair)
        tokens = self._tokenizer.encode(one, other).ids
        state = self._weights["deberta.embeddings.word_embeddings.weight"][tokens]
        state = self._norm("deberta.embeddings.LayerNorm", state)
        for layer in self._layers:
            state += self._dense(f"{layer}.attention.output.dense", self._attend(layer, state))
            state = self._norm(f"{layer}.attention.output.LayerNorm", state)
            inner = _gelu(self._dense(f"{layer}.intermediate.dense", state))
            state = self._norm(
                f"{layer}.output.LayerNorm", state + self._dense(f"{layer}.output.dense", inner)
            )
        return self._dense("classifier", _gelu(self._dense("pooler.dense", state[0])))

    def _attend(self, layer: str, state: Array) -> Array:
        """A token attends to another by their contents, and by the content of each and how far apart they are."""
        queries, keys, values = self._heads(layer, state, "query", "key", "value")
        places = np.arange(length := len(state))
        apart, near = places[:, None] - places + length, slice(MOST_TOKENS - length, MOST_TOKENS + length)
        as_query, as_key = (each[:, near].mT for each in self._distances[layer])
        fit = queries @ keys.mT
        fit += (queries @ as_key)[:, places[:, None], apart]
        fit += (keys @ as_query)[:, places, apart]
        heard = softmax(fit * (3 * keys.shape[-1]) ** -0.5) @ values
        return np.asarray(heard.swapaxes(0, 1).reshape(state.shape))

    def _heads(self, layer: str, state: Array, *roles: str) -> list[Array]:
        projected = (self._dense(f"{layer}.attention.self.{role}_proj", state) for role in roles)
        return [each.reshape(len(state), _HEADS, -1).swapaxes(0, 1) for each in projected]

    def _dense(self, name: str, state: Array) -> Array:
        return np.asarray(state @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"])

    def _norm(self, name: str, state: Array) -> Array:
        centred = state - state.mean(axis=-1, keepdims=True)
        centred /= np.sqrt(np.square(centred).mean(axis=-1, keepdims=True) + 1e-7)
        return np.asarray(centred * self._weights[f"{name}.weight"] + self._weights[f"{name}.bias"])


def _gelu(state: Array) -> Array:
    return np.asarray(0.5 * state * (1 + np.tanh(state * (0.797885 + 0.0356774 * state * state))))


_shipped = cache(_Encoder)
