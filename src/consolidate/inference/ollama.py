"""Embeddings from an Ollama server."""

from collections.abc import Sequence
from urllib.parse import urlsplit

import httpx

from consolidate.errors import ModelError, SettingsError

DEFAULT_EMBEDDING_MODEL = "nomic-embed-text"
DEFAULT_PORT = 11434
BATCH_SIZE = 256


def base_url(host: str) -> str:
    """Read OLLAMA_HOST as Ollama does. It is the server's bind address too, so "any" means this machine."""
    scheme, explicit, address = host.strip().rpartition("://")
    if address.count(":") > 1 and "[" not in address:
        address = f"[{address}]"
    try:
        parts = urlsplit(f"//{address}")
        port = parts.port or ({"http": 80, "https": 443}[scheme] if explicit else DEFAULT_PORT)
    except (ValueError, KeyError) as error:
        raise SettingsError(
            "OLLAMA_HOST is not an address. Use HOST, HOST:PORT or http://HOST:PORT."
        ) from error
    name = {None: "127.0.0.1", "0.0.0.0": "127.0.0.1", "::": "::1"}.get(parts.hostname) or str(parts.hostname)
    return f"{scheme or 'http'}://{f'[{name}]' if ':' in name else name}:{port}{parts.path.rstrip('/')}"


class OllamaEmbedder:
    def __init__(
        self, model: str = DEFAULT_EMBEDDING_MODEL, *, url: str, prefix: str = "", timeout: float = 120
    ) -> None:
        self._model = model
        self._url = url
        self._prefix = prefix
        self._timeout = timeout

    def embed(self, texts: Sequence[str]) -> list[list[float]]:
        vectors = []
        # A proxy from the environment would see the text on its way to a server on this machine.
        with httpx.Client(base_url=self._url, timeout=self._timeout, trust_env=False) as client:
            for start in range(0, len(texts), BATCH_SIZE):
                vectors += self._post(
                    client, [self._prefix + text for text in texts[start : start + BATCH_SIZE]]
                )
        return vectors

    def _post(self, client: httpx.Client, texts: list[str]) -> list[list[float]]:
        try:
            response = client.post("api/embed", json={"model": self._model, "input": texts})
        except httpx.TransportError as error:
            raise ModelError(
                f"Ollama at {self._url} did not answer ({error}). Start it with `ollama serve`, or set OLLAMA_HOST."
            ) from error
        if response.status_code == httpx.codes.NOT_FOUND:
            raise ModelError(f"Ollama has no model {self._model}. Fetch it with `ollama pull {self._model}`.")
        if not response.is_success:
            raise ModelError(f"Ollama answered {response.status_code}: {response.text[:200]}. See its log.")
        try:
            return list(response.json()["embeddings"])
        except (ValueError, KeyError, TypeError) as error:
            raise ModelError(f"The server at {self._url} sent no embeddings. Check OLLAMA_HOST.") from error
