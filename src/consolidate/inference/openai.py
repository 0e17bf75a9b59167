"""Embeddings and chat from any server that speaks OpenAI's protocol, llama.cpp's among them."""

from collections.abc import Mapping, Sequence
from typing import Any

import httpx

from consolidate.errors import SettingsError
from consolidate.inference.chat import MAX_REPLY_BYTES, SMALL_REPLY_TOKENS, ChatModel, Completion, Schema
from consolidate.inference.server import MAX_VECTOR_BYTES, BadRequestError, Server, is_local

HOSTED_URL = "https://api.openai.com/v1"
BATCH_SIZE = 128
MAX_INPUT_BYTES = 2048
"""A token is at least a byte, so a batch stays under OpenAI's 300,000 tokens and an input under its 8,192."""


def connect(model: str, url: str, env: Mapping[str, str], timeout: float, *, table: str) -> Server:
    """Describe the server that a table of settings or the environment names. Nothing is sent yet."""
    url = (url or env.get("OPENAI_BASE_URL") or HOSTED_URL).strip()
    where = f"{table}.base_url or OPENAI_BASE_URL"
    try:
        parsed = httpx.URL(url)
    except httpx.InvalidURL:
        parsed = httpx.URL()
    if parsed.scheme not in ("http", "https") or not parsed.host:
        raise SettingsError(f"{where} is not an address. Give one such as http://localhost:8080/v1.")
    key = env.get("OPENAI_API_KEY", "").strip()
    if not (key.isascii() and key.isprintable()):
        raise SettingsError("OPENAI_API_KEY holds characters that no key has. Copy it again.")
    if url == HOSTED_URL and not key:
        raise SettingsError(f"openai:{model} needs OPENAI_API_KEY, or another server in {where}.")
    return Server(
        url=str(parsed),
        timeout=timeout,
        headers={"Authorization": f"Bearer {key}"} if key else {},
        # A proxy would see the text on its way to a server on this network.
        use_proxy=not is_local(url),
        how_to_reach=f"Start it, or mend {where}.",
        how_to_get_model=f"Check that it serves {model}, and that {where} ends in /v1.",
        how_to_sign_in="Set OPENAI_API_KEY to a key that it accepts.",
    )


class OpenAIEmbedder:
    def __init__(self, model: str, server: Server, *, prefix: str = "") -> None:
        self._model = model
        self._server = server
        self._prefix = prefix

    def embed(self, texts: Sequence[str]) -> list[list[float]]:
        vectors = []
        for start in range(0, len(texts), BATCH_SIZE):
            body = {"model": self._model, "input": list(map(self._input, texts[start : start + BATCH_SIZE]))}
            answer = self._server.post("embeddings", body, max_bytes=MAX_VECTOR_BYTES)
            try:
                # Some servers leave out an index of 0, or all of them.
                rows = sorted(answer["data"], key=lambda row: row.get("index", 0))
                vectors += [row["embedding"] for row in rows]
            except (AttributeError, KeyError, TypeError) as error:
                raise self._server.sent_no("embeddings") from error
        return vectors

    def _input(self, text: str) -> str:
        """An input that is empty or too long would fail its whole batch."""
        return (self._prefix + text).encode(errors="replace")[:MAX_INPUT_BYTES].decode(errors="ignore") or " "


class OpenAIChat(ChatModel):
    def __init__(self, model: str, server: Server) -> None:
        self.name = f"openai:{model}"
        self.small = is_local(server.url)
        self._model = model
        self._server = server
        self._takes_schemas = True

    def _send(self, prompt: str, schema: Schema | None) -> Completion:
        match answer := self._post(prompt, schema):
            case {"choices": [{"message": dict(message)} as choice, *_]}:
                text = message.get("content")
                usage = answer["usage"] if isinstance(answer.get("usage"), dict) else {}
                return Completion.to(
                    prompt,
                    text if isinstance(text, str) else "",
                    usage.get("prompt_tokens"),
                    usage.get("completion_tokens"),
                    cut_off=choice.get("finish_reason") == "length",
                )
        raise self._server.sent_no("message")

    def _post(self, prompt: str, schema: Schema | None) -> Any:
        body: dict[str, Any] = {"model": self._model, "messages": [{"role": "user", "content": prompt}]}
        if self.small:
            # Hosted reasoning models refuse both.
            body |= {"temperature": 0, "max_tokens": SMALL_REPLY_TOKENS}
        if schema and self._takes_schemas:
            shape = {
                "type": "json_schema",
                "json_schema": {"name": "reply", "strict": True, "schema": schema},
            }
            try:
                return self._complete(body | {"response_format": shape})
            except BadRequestError as error:
                if "response_format" not in str(error) and "json_schema" not in str(error):
                    raise
                self._takes_schemas = False
        return self._complete(body)

    def _complete(self, body: Mapping[str, Any]) -> Any:
        return self._server.post("chat/completions", body, max_bytes=MAX_REPLY_BYTES)
