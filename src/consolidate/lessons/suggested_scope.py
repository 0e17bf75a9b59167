"""Suggesting a scope for a rule that only ever came up in one folder."""

import posixpath
from collections import defaultdict

from consolidate.core.context import Context
from consolidate.records.candidates import Candidate
from consolidate.store import lessons

_LEAST_SESSIONS = 3
_MOST_OF_ALL_EDITS = 0.5
"""A folder in which most of the work is done says nothing about a rule."""


def suggested_scope(context: Context, candidate: Candidate) -> str | None:
    """Return a glob if the agent's edits, just before and after each time that a rule was said, are in one folder."""
    said: dict[str, set[int]] = defaultdict(set)
    for moment in candidate.moments:
        if moment.turn is not None:
            said[moment.session] |= {moment.turn, moment.turn + 1}
    edits = [
        (session, turn, name)
        for session, turn, root, folder, path in lessons.edits(context.store, candidate.project)
        if not (name := _from_root(root, folder, path)).startswith("../")
    ]
    near = [(session, name) for session, turn, name in edits if turn in said.get(session, ())]
    if len({session for session, _ in near}) < max(_LEAST_SESSIONS, len(said) / 2):
        return None
    folder = posixpath.commonpath([posixpath.dirname(name) for _, name in near])
    share = sum(name.startswith(f"{folder}/") for *_, name in edits) / len(edits)
    root = context.project_root(candidate.project)
    is_telling = share <= _MOST_OF_ALL_EDITS or len(near) == len(edits)
    return f"{folder}/**" if folder and is_telling and root and (root / folder).is_dir() else None


def _from_root(root: str, folder: str, path: str) -> str:
    top, start, name = ("/" + each.replace("\\", "/").lstrip("/") for each in (root, folder or root, path))
    is_absolute = path.startswith(("/", "\\")) or path[1:2] == ":"
    return posixpath.relpath(name if is_absolute else start + name, top)
