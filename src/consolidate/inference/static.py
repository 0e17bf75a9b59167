"""The default embedder: the mean of WordLlama's token vectors (MIT, derived from Llama 2).

The weights come with the `wordllama` wheel, so nothing is downloaded. Its two files are read directly,
because the package's own loader misses its tokenizer file and then goes to the network.
"""

from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from consolidate.errors import ModelError

_WEIGHTS = "weights/l2_supercat_256.safetensors"
_TOKENIZER = "tokenizers/l2_supercat_tokenizer_config.json"
_BATCH = 2048


class StaticEmbedder:
    """Embeds text offline, in 256 dimensions. An empty text gets a row of zeros, any other a unit row."""

    name = "static"

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        tokenizer, table = _load()
        vectors = np.zeros((len(texts), table.shape[1]), dtype=np.float32)
        for first in range(0, len(texts), _BATCH):
            # The tokenizer refuses lone surrogates, which JSON transcripts can hold.
            batch = [text.lower().encode(errors="replace").decode() for text in texts[first : first + _BATCH]]
            encodings = tokenizer.encode_batch_fast(batch, add_special_tokens=False)
            for row, encoding in enumerate(encodings, first):
                vectors[row] = table[encoding.ids].sum(axis=0, dtype=np.float32)
        vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
        return vectors


@cache
def _load() -> tuple[Any, NDArray[np.float16]]:
    from safetensors.numpy import load_file
    from tokenizers import Tokenizer

    spec = find_spec("wordllama")
    folder = Path(spec.origin).parent if spec and spec.origin else None
    if folder is None or not all((folder / name).is_file() for name in (_WEIGHTS, _TOKENIZER)):
        raise ModelError(
            "The default embedder's files are missing. Restore them with: "
            "pip install --force-reinstall 'wordllama>=0.4,<0.5'"
        )
    tokenizer = Tokenizer.from_file(str(folder / _TOKENIZER))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer, load_file(folder / _WEIGHTS)["embedding.weight"]
