"""Finding the one record that an id, or its first letters, name."""

from collections.abc import Sequence
from typing import Protocol, TypeVar

from consolidate.core.context import Context
from consolidate.core.workspace import current_project
from consolidate.errors import NotFoundError, UsageError


class _Identified(Protocol):
    @property
    def id(self) -> str: ...
    @property
    def project(self) -> str: ...


_T = TypeVar("_T", bound=_Identified)


def pick(context: Context, matches: Sequence[_T], noun: str, wanted: str) -> _T:
    """Choose the one record that an id or its first letters name, looking in the current project first."""
    if not wanted or not matches:
        raise NotFoundError(f"There is no {noun} {wanted}. `consolidate {noun}s --all` lists them.")
    here = current_project(context)
    nearest = [match for match in matches if match.project == here] or matches
    if len(nearest) > 1:
        raise ambiguous(wanted, [(match.id, match.project) for match in nearest])
    return nearest[0]


def ambiguous(wanted: str, matches: Sequence[tuple[str, str]]) -> UsageError:
    """Each match is an id and its project."""
    choices = ", ".join(f"{key} in {project}" for key, project in matches[:5])
    return UsageError(f"{wanted} could be {choices}. Give the whole id, and --project if need be.")
