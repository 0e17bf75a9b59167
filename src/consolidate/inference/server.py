"""Posting JSON to a model server, within a time limit and a size limit."""

import ipaddress
import json
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from ssl import SSLContext
from typing import Any

import httpx

from consolidate.errors import ModelError
from consolidate.inference.chat import TimedOutError, UnavailableError, UnusableReplyError
from consolidate.text.terminal import shorten

BACK_OFF_SECONDS = (1.0, 2.0, 4.0)
"""The waits before each retry, unless the server names its own."""
CONNECT_SECONDS = 10
MAX_VECTOR_BYTES = 64 * 1024 * 1024


class BadRequestError(ModelError):
    """The server found fault with this one request."""


@dataclass(frozen=True, kw_only=True)
class Server:
    url: str
    timeout: float
    """Seconds for a request with all its retries."""
    how_to_reach: str
    how_to_get_model: str
    how_to_sign_in: str
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    use_proxy: bool = False

    def post(self, path: str, body: Mapping[str, Any], *, max_bytes: int) -> Any:
        """Return the decoded answer. A busy or failing server is tried again after a wait."""
        deadline = time.monotonic() + self.timeout
        waits = list(BACK_OFF_SECONDS)
        while True:
            response, content = self._exchange(path, body, deadline, max_bytes)
            if response.is_success:
                break
            transient = response.status_code == httpx.codes.TOO_MANY_REQUESTS or response.is_server_error
            if not (transient and waits):
                raise self._refusal(response.status_code, content)
            asked = response.headers.get("Retry-After", "")
            wait = max(waits.pop(0), float(asked) if asked.isdecimal() else 0)
            if time.monotonic() + wait >= deadline:
                raise self._refusal(response.status_code, content)
            time.sleep(wait)
        try:
            return json.loads(content)
        except (ValueError, RecursionError) as error:
            raise self.sent_no("JSON") from error

    def sent_no(self, wanted: str) -> ModelError:
        return UnavailableError(
            f"{self._label} sent no {wanted}, so it may be another kind of server. {self.how_to_reach}"
        )

    @property
    def _label(self) -> str:
        return f"The server at {httpx.URL(self.url).copy_with(userinfo=b'', query=None)}"

    @cached_property
    def _trust(self) -> SSLContext | bool:
        # Loading the certificates takes longer than a request to a local server does.
        return httpx.create_ssl_context() if self.url.startswith("https:") else False

    def _exchange(
        self, path: str, body: Mapping[str, Any], deadline: float, max_bytes: int
    ) -> tuple[httpx.Response, bytes]:
        left = max(deadline - time.monotonic(), 0.001)
        late = f"{self._label} gave no answer in {self.timeout:g} seconds. Raise the timeout setting."
        content = bytearray()
        try:
            with (
                httpx.Client(base_url=self.url, trust_env=self.use_proxy, verify=self._trust) as client,
                client.stream(
                    "POST",
                    path,
                    # ASCII, because a transcript can hold surrogates that UTF-8 cannot.
                    content=json.dumps(body),
                    headers={"Content-Type": "application/json", **self.headers},
                    timeout=httpx.Timeout(left, connect=min(left, CONNECT_SECONDS)),
                ) as response,
            ):
                # httpx times each read, so a server that trickles would never time out.
                for chunk in response.iter_bytes():
                    content += chunk
                    if len(content) > max_bytes:
                        raise UnusableReplyError(f"The reply is over the limit of {max_bytes >> 20} MiB.")
                    if time.monotonic() > deadline:
                        raise TimedOutError(late)
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
            raise UnavailableError(f"{self._label} did not answer ({error}). {self.how_to_reach}") from error
        except httpx.TimeoutException as error:
            raise TimedOutError(late) from error
        except httpx.RequestError as error:
            raise ModelError(f"{self._label} broke off ({type(error).__name__}). See its log.") from error
        return response, bytes(content)

    def _refusal(self, status: int, content: bytes) -> ModelError:
        answered = f"{self._label} answered {status}"
        if status in (httpx.codes.UNAUTHORIZED, httpx.codes.FORBIDDEN):
            # Its own words may quote the key.
            return UnavailableError(f"{answered}. {self.how_to_sign_in}")
        said = f"{answered}: {_complaint(content)}."
        if status == httpx.codes.NOT_FOUND:
            return UnavailableError(f"{said} {self.how_to_get_model}")
        if status == httpx.codes.TOO_MANY_REQUESTS:
            return UnavailableError(f"{said} Check your quota, or try again later.")
        if httpx.codes.is_redirect(status):
            return UnavailableError(f"{answered}, a redirect, which is not followed. {self.how_to_reach}")
        return (BadRequestError if httpx.codes.is_client_error(status) else ModelError)(
            f"{said} See its log."
        )


def is_local(url: str) -> bool:
    host = httpx.URL(url).host
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost" or host.endswith((".localhost", ".local"))
    return address.is_private


def _complaint(content: bytes) -> str:
    try:
        error = json.loads(content)["error"]
        text = str(error["message"] if isinstance(error, dict) else error)
    except (ValueError, KeyError, TypeError, RecursionError):
        text = content[:1000].decode(errors="replace")
    return shorten(text, 200).rstrip(".") or "no reason given"
