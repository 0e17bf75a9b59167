"""Opening the store for a request."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Query, Request

from consolidate.core.context import Context
from consolidate.core.workspace import current_project, turn_to
from consolidate.web.runner import Opener


@dataclass(frozen=True)
class _RequestWorkspace:
    opener: Opener
    project: str | None

    @contextmanager
    def open(self) -> Iterator[Context]:
        """Handlers call this themselves, because a connection must stay on the thread that opened it."""
        with self.opener() as context:
            # The server's own project keeps the worktree that it was started in.
            is_own = self.project in (None, current_project(context))
            yield context if is_own else turn_to(context, str(self.project))


def _workspace(
    request: Request,
    project: Annotated[
        str | None, Query(description="A project's name or folder. The default is the server's own.")
    ] = None,
) -> _RequestWorkspace:
    return _RequestWorkspace(request.app.state.opener, project)


RequestWorkspace = Annotated[_RequestWorkspace, Depends(_workspace)]
Everywhere = Annotated[bool, Query(alias="all")]
