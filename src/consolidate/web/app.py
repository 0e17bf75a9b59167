"""The application, and serving it."""

import json
import socket
from importlib.metadata import version
from pathlib import Path
from typing import Any

import uvicorn
from fastapi import FastAPI, Request, Security
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles

from consolidate.errors import ConsolidateError, NotFoundError, SettingsError, StoreError, UsageError
from consolidate.web import routes, schemas
from consolidate.web.guard import Guard
from consolidate.web.runner import Opener, Runner

LOOPBACK = "127.0.0.1"
_STATIC = Path(__file__).with_name("static")
_STATUSES = {UsageError: 400, NotFoundError: 404, SettingsError: 503, StoreError: 503}
_CONFLICT = 409


class _AsciiJSON(JSONResponse):
    """A prompt must come back as it was sent, even with half a character in it."""

    def render(self, content: Any) -> bytes:
        return json.dumps(content).encode()


def build_app(opener: Opener, token: str) -> FastAPI:
    app = FastAPI(
        title="consolidate",
        version=version("consolidate-agents"),
        # These two pages load their scripts from the network.
        docs_url=None,
        redoc_url=None,
        default_response_class=_AsciiJSON,
        generate_unique_id_function=lambda route: route.name,
        exception_handlers={ConsolidateError: _explain, RequestValidationError: _explain_invalid},
    )
    app.state.opener, app.state.runner = opener, Runner(opener)
    app.add_middleware(Guard, token=token)
    for router in routes.ROUTERS:
        app.include_router(
            router,
            prefix="/v1",
            # The guard checks the token. This only puts it in the OpenAPI document.
            dependencies=[Security(HTTPBearer())],
            responses={"4XX": {"model": schemas.Problem}},
        )
    app.mount("/static", StaticFiles(directory=_STATIC))
    app.add_route("/", lambda _: FileResponse(_STATIC / "index.html"), include_in_schema=False)
    return app


def listen(port: int) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise ConsolidateError(
            f"Cannot listen on port {port}: {error.strerror}. Give another with --port."
        ) from error


def serve(app: FastAPI, listener: socket.socket) -> None:
    """Answer requests until the process is interrupted."""
    # uvicorn's own log configuration would turn on again the loggers that we have silenced.
    config = uvicorn.Config(
        app,
        log_config=None,
        log_level="warning",
        lifespan="off",
        ws="none",
        proxy_headers=False,
        timeout_graceful_shutdown=5,
    )
    uvicorn.Server(config).run([listener])


async def _explain(request: Request, error: ConsolidateError) -> JSONResponse:
    status = next((code for kind, code in _STATUSES.items() if isinstance(error, kind)), _CONFLICT)
    return _AsciiJSON({"detail": str(error)}, status)


async def _explain_invalid(request: Request, error: RequestValidationError) -> JSONResponse:
    problems = (f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}" for problem in error.errors())
    return _AsciiJSON({"detail": f"{'; '.join(problems)}. Send JSON as /openapi.json describes it."}, 422)
