"""Runs checks over what the agent did in past sessions, and keeps the counts of those that have not changed."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from consolidate.core.context import Context
from consolidate.records.checks import Tally
from consolidate.store import actions

VERSION = 2
"""Rises when the matcher's verdicts change, so that stored counts are made again."""


class Subject(NamedTuple):
    """A check to replay."""

    id: str
    definition: Mapping[str, Any]
    adopted: str | None = None
    """When its lesson was."""
    stated_in: Collection[str | None] = ()
    """The keys of the turns that state its lesson."""

    def stamp(self, state: str) -> str:
        """Return all that its tallies of a session in this state depend on."""
        return f"{VERSION} {state} {self.adopted}"


def replay(
    context: Context,
    project: str,
    subjects: Sequence[Subject],
    known: Mapping[str, Sequence[Tally]] | None = None,
) -> dict[str, list[Tally]]:
    """Return each check's tallies by its id. Those `known` are kept for the sessions that have not changed."""
    states = actions.session_states(context.store, project) if subjects else {}
    today = context.now()[:10]
    found: dict[str, list[Tally]] = {}
    stale: dict[str, list[int]] = defaultdict(list)
    for at, subject in enumerate(subjects):
        found[subject.id] = kept = [
            each
            for each in (known or {}).get(subject.id, ())
            if each.stamp == subject.stamp(states.get(each.session, "")) and each.unread_on in ("", today)
        ]
        current = {each.session for each in kept}
        for session in states:
            if session not in current:
                stale[session].append(at)
    if stale:
        from consolidate.checks.counting import count

        for key, tallies in count(context, project, subjects, stale, states).items():
            found[key] += tallies
    return found
