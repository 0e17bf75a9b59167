"""Taking back one answer of a review, and nothing that was done elsewhere meanwhile."""

from dataclasses import replace

from consolidate.core.context import Context
from consolidate.core.workspace import current_project
from consolidate.errors import UsageError
from consolidate.service.undo import UndoResult, undo
from consolidate.store import journal


class Checkpoint:
    """The place in the journal from which a question was asked."""

    def __init__(self, context: Context) -> None:
        self._context, self._start = context, journal.last_id(context.store)
        self._end: int | None = None

    def close(self) -> None:
        """Note that the question is over. Later changes are not its answer's."""
        self._end = journal.last_id(self._context.store)

    def go_back(self) -> list[UndoResult]:
        context, undone = self._context, []
        while latest := journal.latest_after(context.store, self._start):
            entry, project = latest
            if self._end is not None and entry > self._end:
                raise UsageError(
                    "Something else has changed since that answer. `consolidate undo` goes back step by step."
                )
            is_here = current_project(context) in (None, project)
            undone.append(
                undo(context if is_here else replace(context, project_folder=None, project_name=project))
            )
        return undone
