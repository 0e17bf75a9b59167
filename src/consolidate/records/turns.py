"""Projects, and the turns that a person typed in them."""

from dataclasses import dataclass, field
from enum import IntEnum, StrEnum
from itertools import pairwise
from typing import NamedTuple

from consolidate.text.spans import Span, complement


@dataclass(frozen=True, slots=True, kw_only=True)
class Project:
    """One git repository, with its worktrees, subfolders and clones, or one folder."""

    name: str
    """The main worktree or folder, or a bare name where a log gives no path."""
    root: str | None = None
    """The folder, which may be gone or on another machine."""
    aliases: tuple[str, ...] = ()
    """Further identities, such as a remote. Projects that share a name or an alias are one."""
    branches: tuple[str, ...] = ()
    commits: tuple[str, ...] = ()
    """What transcripts recorded there. They hint at the repository of a folder that is gone, and prove nothing."""


class Via(StrEnum):
    """How the words reached the agent."""

    PROMPT = "prompt"
    INTERRUPT = "interrupt"
    REJECTION = "rejection"
    APPROVAL = "approval"
    ANSWER = "answer"
    QUEUED = "queued"


class Distance(IntEnum):
    """How far a copy of a turn is from the tool's own record."""

    ORIGINAL = 0
    FORK = 1
    EXPORT = 2
    HISTORY = 3
    SESSIONLESS = 4
    """An entry of a prompt history that names no session."""


class Omission(StrEnum):
    """Why text in the person's role does not count as typed."""

    HEADLESS = "headless"
    COMMAND = "command"
    PLAN = "plan"
    IMPORTED = "imported"
    WRAPPER = "wrapper"
    STORED = "stored"
    PASTED = "pasted"
    NOTICE = "notice"


class UntypedPart(NamedTuple):
    """A part of a turn that the person did not type."""

    start: int
    end: int
    reason: Omission
    passage: str | None = None
    """The id of the recurring passage of which this is a copy."""


class UnmaskedTurn(NamedTuple):
    """A turn with its secrets, as a version that missed them knew it. It is never stored."""

    text: str
    keys: tuple[str, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class Turn:
    """One message that the person typed, with what the agent said just before it."""

    key: str
    """Comes from the utterance, so a copy in another file has the same key."""
    project: str
    session: str
    turn: int
    """The place in the session."""
    ts: str | None = None
    text: str
    agent_said: str = ""
    via: Via = Via.PROMPT
    tool: str = ""
    model: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    aliases: tuple[str, ...] = ()
    """Keys that the utterance has in other formats. Turns that share a key or an alias are one."""
    distance: int = 0
    """A `Distance`. Among copies, the nearest is kept."""
    untyped: tuple[UntypedPart, ...] = ()
    unmasked: UnmaskedTurn | None = field(default=None, repr=False)

    @property
    def typed_parts(self) -> list[Span]:
        return complement((part[:2] for part in self.untyped), self.text)

    @property
    def typed_text(self) -> str:
        return (
            "\n".join(self.text[start:end] for start, end in self.typed_parts) if self.untyped else self.text
        )

    def counts(self, place: int) -> bool:
        """Tell whether the person typed the text at this place."""
        return not any(part.start <= place < part.end for part in self.untyped)

    def pieces(self) -> list[Span]:
        """Cut the text wherever an untyped part starts or ends, so that no clause reaches across."""
        cuts = sorted({0, len(self.text), *(place for part in self.untyped for place in part[:2])})
        return list(pairwise(cuts))


class LeftOut(NamedTuple):
    """A message in the person's role that nobody typed."""

    turn: Turn
    """What it would have been, under the keys that it would have had."""
    reason: Omission


@dataclass(frozen=True, slots=True, kw_only=True)
class Passage:
    """Long text that recurs word for word across a project's sessions."""

    id: str
    project: str
    text: str
    sessions: int
    owned: bool | None = None
    """Whether it is the person's own prompt. Until they say so, it does not count."""
