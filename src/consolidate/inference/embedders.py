"""The seam for embedders, and choosing one from the settings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from consolidate.errors import SettingsError
from consolidate.settings import EmbedderSettings
from consolidate.text.digests import digest

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


class Embedder(Protocol):
    def embed(self, texts: Sequence[str]) -> "ArrayLike":
        """Return one vector for each text, in order."""


@dataclass(frozen=True)
class EmbeddingModel:
    name: str
    """The key of the vector cache, so it must change whenever the vectors would."""
    embedder: Embedder
    remote: bool = False
    """True if embedding sends the text to a server."""


def choose_model(settings: EmbedderSettings, env: Mapping[str, str]) -> EmbeddingModel:
    backend, _, model = settings.model.partition(":")
    if settings.model == "static":
        from consolidate.inference.static import StaticEmbedder

        static = StaticEmbedder()
        return EmbeddingModel(static.name, static)
    if backend == "ollama":
        from consolidate.inference.ollama import DEFAULT_EMBEDDING_MODEL, OllamaEmbedder, base_url

        model = model or DEFAULT_EMBEDDING_MODEL
        url = base_url(env.get("OLLAMA_HOST", ""))
        ollama = OllamaEmbedder(model, url=url, prefix=settings.prefix, timeout=settings.timeout)
        return EmbeddingModel(f"ollama:{model}|{settings.prefix}", ollama, remote=True)
    if backend == "openai" and model:
        from consolidate.inference.openai import OpenAIEmbedder, connect

        server = connect(model, settings.base_url, env, settings.timeout, table="embedder")
        # Two servers can give different models one name.
        name = f"openai:{model}|{settings.prefix}|{digest(server.url)}"
        return EmbeddingModel(name, OpenAIEmbedder(model, server, prefix=settings.prefix), remote=True)
    raise SettingsError(
        f"There is no embedder {settings.model!r}. Set embedder.model to static, ollama:MODEL or openai:MODEL."
    )
