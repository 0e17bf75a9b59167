"""Scoring ranked candidates against a project's labelled rules."""

from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass
from typing import Literal, NamedTuple

from consolidate.records.moments import Moment
from consolidate.records.turns import Turn

TOP, FIRST = 5, 20

Cited = frozenset[tuple[str, int]]
"""Turns, each by its session and its place there."""


class LabelledRule(NamedTuple):
    text: str
    evidence: Cited
    decoy: bool = False
    """It recurs, but it is no rule."""


class LabelledProject(NamedTuple):
    name: str
    turns: Sequence[Turn]
    rules: Sequence[LabelledRule]


class Judgement(NamedTuple):
    verdict: Literal["hit", "duplicate", "decoy", "miss"]
    rule: int | None = None
    share: float = 0.0
    """How much of the rule's evidence the candidate cites."""


@dataclass(frozen=True)
class Tally:
    hits_in_top: int = 0
    top_slots: int = 0
    decoys_in_top: int = 0
    found: int = 0
    findable: int = 0
    shares: float = 0.0

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(*(ours + theirs for ours, theirs in zip(astuple(self), astuple(other), strict=True)))

    @property
    def top_5(self) -> float:
        return self.hits_in_top / max(self.top_slots, 1)

    @property
    def found_in_20(self) -> float:
        return self.found / max(self.findable, 1)

    @property
    def evidence_cited(self) -> float:
        return self.shares / max(self.found, 1)


def cited_by(moments: Iterable[Moment]) -> Cited:
    return frozenset((moment.session, moment.turn or 0) for moment in moments)


def judge(candidates: Sequence[Cited], rules: Sequence[LabelledRule]) -> list[Judgement]:
    """A candidate hits a rule if half of its turns, from two or more sessions, are that rule's evidence."""
    judgements = []
    found: set[int] = set()
    for cited in candidates:
        matches = [
            # One turn can state several rules. On a tie, a rule beats a decoy and a new rule a found one.
            (len(shared), not rule.decoy, index not in found, index)
            for index, rule in enumerate(rules)
            if 2 * len(shared := cited & rule.evidence) >= len(cited) and len(dict(shared)) >= 2
        ]
        if not matches:
            judgements.append(Judgement("miss"))
            continue
        count, is_rule, is_new, index = max(matches)
        found.add(index)
        share = count / len(rules[index].evidence)
        judgements.append(
            Judgement("decoy" if not is_rule else "hit" if is_new else "duplicate", index, share)
        )
    return judgements


def tally(candidates: Sequence[Cited], rules: Sequence[LabelledRule]) -> Tally:
    judgements = judge(candidates[:FIRST], rules)
    verdicts = [judgement.verdict for judgement in judgements]
    real = sum(not rule.decoy for rule in rules)
    return Tally(
        hits_in_top=verdicts[:TOP].count("hit"),
        top_slots=min(TOP, real),
        decoys_in_top=verdicts[:TOP].count("decoy"),
        found=verdicts.count("hit"),
        findable=min(FIRST, real),
        shares=sum(judgement.share for judgement in judgements if judgement.verdict == "hit"),
    )
