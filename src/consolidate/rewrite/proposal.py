"""A proposal is the original with lines under it. Nothing in it is altered, so it can be undone exactly."""

from __future__ import annotations

from consolidate.text.markers import CONTEXT_MARKER

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

HEADING = f"{CONTEXT_MARKER} Standing notes on this project. The request wins where they differ."


class Addition:
    """A rule or a fact that is brought to a prompt, with the reasons."""

    def __init__(
        self, id: str, text: str, source: str, proof: list[str], weight: int, version: int | None = None
    ) -> None:
        self.id = id
        self.text = text
        self.source = source
        self.proof = proof
        self.weight = weight
        self.version = version
        """None for a fact."""


class Proposal:
    def __init__(self, original: str) -> None:
        self.original = original
        self.kinds: list[str] = []
        self.facts: list[Addition] = []
        self.rules: list[Addition] = []
        self.withheld: dict[str, str] = {}
        """The rules and facts that matched but were left out, each with the reason."""

    @property
    def additions(self) -> list[Addition]:
        return self.facts + self.rules

    @property
    def context(self) -> str:
        """What is added, on its own. Empty when nothing is."""
        return context([addition.text for addition in self.additions])

    @property
    def text(self) -> str:
        return extend(self.original, [addition.text for addition in self.additions])


def context(lines: Sequence[str]) -> str:
    return "\n- ".join([HEADING, *lines]) if lines else ""


def extend(original: str, lines: Sequence[str]) -> str:
    """Put lines under a prompt, after a blank line. A prompt that ended its last line still does."""
    if not lines:
        return original
    return f"{original}\n{context(lines)}\n" if original.endswith("\n") else f"{original}\n\n{context(lines)}"


def roll_back(proposed: str, lines: Sequence[str]) -> str:
    """Undo `extend`."""
    if not lines:
        return proposed
    before, _, after = proposed.rpartition(context(lines))
    return before[: -1 if after else -2]
