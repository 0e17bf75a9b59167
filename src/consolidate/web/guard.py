"""Who may talk to the server. Any web page that the person visits can send requests to a loopback port."""

import hmac
import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_BODY_BYTES = 1024 * 1024

# Any port, so that an SSH tunnel works. It is the name that a rebinding attack cannot fake.
_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?", re.IGNORECASE)
# The page's own files hold no data, and a browser cannot add the token when it loads them.
_PUBLIC = re.compile(r"/|/static/(\w+/)?[\w.-]+")
_TOO_LARGE = (413, "The request is over the limit of 1 MiB. Send less.")
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Guard:
    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app = app
        self._token = token.encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = self._refusal(scope["path"], Headers(scope=scope))
        body = b"" if refusal else await _read_body(receive)
        if refusal or len(body) > MAX_BODY_BYTES:
            status, detail = refusal or _TOO_LARGE
            challenge = {"WWW-Authenticate": "Bearer"} if status == 401 else None
            await JSONResponse({"detail": detail}, status, challenge)(scope, receive, send_with_headers)
            return
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        await self._app(scope, replay, send_with_headers)

    def _refusal(self, path: str, headers: Headers) -> tuple[int, str] | None:
        host = headers.get("host", "")
        if not _LOOPBACK.fullmatch(host):
            return 403, "This server answers only at 127.0.0.1 and localhost."
        if headers.get("origin", f"http://{host}") != f"http://{host}":
            return 403, "Requests from other web pages are refused."
        scheme, _, given = headers.get("authorization", "").partition(" ")
        has_token = scheme.lower() == "bearer" and hmac.compare_digest(given.encode(), self._token)
        if not has_token and not _PUBLIC.fullmatch(path):
            return 401, (
                "The token is missing or wrong. Open the address that `consolidate serve` printed, "
                "or send its token as `Authorization: Bearer TOKEN`."
            )
        # The HTTP server has already refused a length that is no number.
        return _TOO_LARGE if int(headers.get("content-length", 0)) > MAX_BODY_BYTES else None


async def _read_body(receive: Receive) -> bytes:
    """Read the body, but stop just past the limit: a chunked one does not declare its length."""
    body, more = bytearray(), True
    while more and len(body) <= MAX_BODY_BYTES:
        message = await receive()
        body += message.get("body", b"")
        more = message.get("more_body", False)
    return bytes(body)
