"""What the agent did in a past session."""

from dataclasses import dataclass

from consolidate.tools.calls import Action


@dataclass(slots=True)
class PastAction(Action):
    kind: str
    text: str
    folder: str
    branch: str | None
    ok: bool | None
    key: str
    """Comes from the call, so a copy in a fork has the same key."""
    project: str
    session: str
    """For a subagent's action, that of the person's session."""
    ts: str | None
    root: str
    """The top of the session's worktree, or if that was not on this machine, the folder where it started."""
    turn: int | None
    """How many turns the person had typed by then. None for a subagent, whose file does not tell."""
    place: int
    """Orders the actions of one turn."""
    added: str = ""
    removed: str = ""
    """These two are never stored."""
