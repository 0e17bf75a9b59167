"""Embeddings and chat from an Ollama server. A missing model is never pulled."""

from collections.abc import Sequence
from urllib.parse import urlsplit

from consolidate.errors import SettingsError
from consolidate.inference.chat import MAX_REPLY_BYTES, SMALL_REPLY_TOKENS, ChatModel, Completion, Schema
from consolidate.inference.server import MAX_VECTOR_BYTES, Server
from consolidate.text.tokens import estimate_tokens

DEFAULT_EMBEDDING_MODEL = "nomic-embed-text"
DEFAULT_PORT = 11434
BATCH_SIZE = 256
CONTEXT_STEP = 8192


def base_url(host: str) -> str:
    """Read OLLAMA_HOST as Ollama does. It is the server's bind address too, so "any" means this machine."""
    scheme, explicit, address = host.strip().strip("\"'").strip().rpartition("://")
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
        self._prefix = prefix
        self._server = _server(model, url, timeout)

    def embed(self, texts: Sequence[str]) -> list[list[float]]:
        vectors = []
        for start in range(0, len(texts), BATCH_SIZE):
            batch = [self._prefix + text for text in texts[start : start + BATCH_SIZE]]
            body = {"model": self._model, "input": batch}
            answer = self._server.post("api/embed", body, max_bytes=MAX_VECTOR_BYTES)
            try:
                vectors += list(answer["embeddings"])
            except (KeyError, TypeError) as error:
                raise self._server.sent_no("embeddings") from error
        return vectors


class OllamaChat(ChatModel):
    small = True

    def __init__(self, model: str, *, url: str, timeout: float) -> None:
        self.name = f"ollama:{model}"
        self._model = model
        self._server = _server(model, url, timeout)

    def _send(self, prompt: str, schema: Schema | None) -> Completion:
        # Ollama silently cuts a prompt that overflows its context, and reloads the model for each new size.
        needed = estimate_tokens(prompt) * 3 // 2 + SMALL_REPLY_TOKENS
        context = (needed // CONTEXT_STEP + 1) * CONTEXT_STEP
        body = {
            "model": self._model,
            "messages": [{"role": "user", "content": prompt}],
            "stream": False,
            "think": False,
            "options": {"temperature": 0, "num_ctx": context, "num_predict": SMALL_REPLY_TOKENS},
            **({"format": schema} if schema else {}),
        }
        match answer := self._server.post("api/chat", body, max_bytes=MAX_REPLY_BYTES):
            case {"message": {"content": str(text)}}:
                return Completion.to(
                    prompt,
                    text,
                    answer.get("prompt_eval_count"),
                    answer.get("eval_count"),
                    cut_off=answer.get("done_reason") == "length",
                )
        raise self._server.sent_no("message")


def _server(model: str, url: str, timeout: float) -> Server:
    return Server(
        url=url,
        timeout=timeout,
        how_to_reach="Start Ollama with `ollama serve`, or set OLLAMA_HOST.",
        how_to_get_model=f"Fetch the model with `ollama pull {model}`.",
        how_to_sign_in="Sign in with `ollama signin`, or choose a local model.",
    )
