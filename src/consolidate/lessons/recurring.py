"""Finding a rule that the person states in several projects, so that it is asked about once."""

from dataclasses import dataclass
from functools import lru_cache

from consolidate.core.context import Context
from consolidate.records.candidates import Candidate, CandidateStatus
from consolidate.records.lessons import Lesson
from consolidate.store import candidates, lessons
from consolidate.text.negation import Reader
from consolidate.text.vocabulary import STOP_WORDS
from consolidate.text.words import stem

MIN_OVERLAP = 2 / 3


@dataclass(frozen=True)
class Recurrence:
    """The same rule in other projects: still open there, or already a lesson."""

    candidates: list[Candidate]
    lessons: list[Lesson]

    @property
    def wordings(self) -> dict[str, str]:
        """By project."""
        return {each.project: each.text for each in self.lessons} | {
            c.project: c.headline for c in self.candidates
        }


def recurrence(context: Context, project: str, text: str) -> Recurrence:
    twins: dict[str, Candidate] = {}
    for candidate in candidates.find(context.store, status=CandidateStatus.OPEN):
        if candidate.project != project and same_rule(text, candidate.headline):
            twins.setdefault(candidate.project, candidate)
    taught = [
        each
        for each in lessons.active(context.store)
        if each.project != project and same_rule(text, each.text)
    ]
    return Recurrence(list(twins.values()), taught)


def same_rule(first: str, second: str) -> bool:
    """Compare what two rules ask for and what they refuse.

    One yes settles both, so this goes by words and is strict: vectors put "tabs, not spaces" next to its opposite.
    """
    one, other = _claims(first), _claims(second)
    if {(word, not wanted) for word, wanted in one - other} & (other - one):
        return False
    # If each has a word that the other lacks, that word may be the one that matters, so one must contain the other.
    nested = one <= other or other <= one
    return first == second or (nested and len(one & other) >= max(2, MIN_OVERLAP * len(one | other)))


@lru_cache(maxsize=4096)
def _claims(text: str) -> frozenset[tuple[str, bool]]:
    wanted, refused = Reader().sides(text, lambda word: "" if word in STOP_WORDS else stem(word))
    return frozenset({(word, True) for word in wanted} | {(word, False) for each in refused for word in each})
