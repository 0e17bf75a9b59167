"""Where a labelled rule was lost, and what is wrong with a question that hits none."""

from collections.abc import Iterable
from statistics import fmean
from typing import NamedTuple

from consolidate.mining.evaluation.scoring import FIRST, TOP, LabelledRule, judge
from consolidate.mining.evaluation.trial import Trial
from consolidate.mining.moments import LONGEST_CLAUSE
from consolidate.mining.ranking import shared_stems
from consolidate.records.moments import Cluster
from consolidate.text.clauses import length_in_words, split_clauses
from consolidate.text.gloss import in_english

_CHATTER_WORDS = 4


class Miss(NamedTuple):
    cause: str
    text: str


def missed_rules(trial: Trial, min_sessions: int) -> list[Miss]:
    """Name the first stage that lost each rule that the first twenty questions do not hit."""
    rules = trial.project.rules
    found = {each.rule for each in judge(trial.cited(trial.asked[:FIRST]), rules)}
    return [
        Miss(_lost_in(trial, rule, min_sessions), rule.text)
        for index, rule in enumerate(rules)
        if not rule.decoy and index not in found
    ]


def wrong_questions(trial: Trial) -> list[Miss]:
    """Sort the first five questions that hit no new rule. The labels miss some rules, so read them too."""
    first = trial.asked[:TOP]
    return [
        Miss(_fault(trial, cluster, judgement.verdict), cluster.headline)
        for cluster, judgement in zip(first, judge(trial.cited(first), trial.project.rules), strict=True)
        if judgement.verdict != "hit"
    ]


def _lost_in(trial: Trial, rule: LabelledRule, min_sessions: int) -> str:
    def hits(clusters: Iterable[Cluster]) -> bool:
        return any(judge(trial.cited([cluster]), [rule])[0].verdict == "hit" for cluster in clusters)

    turns = [turn for turn in trial.project.turns if (turn.session, turn.turn) in rule.evidence]
    typed = [turn for turn in turns if any(b - a <= LONGEST_CLAUSE for a, b in split_clauses(turn.text))]
    scored = [m for m in trial.moments.values() if (m.session, m.turn) in rule.evidence]
    needed = min(min_sessions, len(dict(rule.evidence)))
    for stage, left in (("reading", turns), ("clause splitting", typed), ("scoring", scored)):
        if len({each.session for each in left}) < needed:
            return stage
    if hits(trial.asked):
        return "ranking"
    return (
        "gate" if hits(cluster for cluster in trial.clusters if len(cluster.moment_ids) > 1) else "clustering"
    )


def _fault(trial: Trial, cluster: Cluster, verdict: str) -> str:
    headlines = [moment.headline for moment in trial.members(cluster)]
    if verdict == "duplicate":
        return verdict
    if verdict == "decoy" or fmean(map(length_in_words, headlines)) < _CHATTER_WORDS:
        return "chatter"
    return "one-off task" if len(shared_stems(list(map(in_english, headlines)))) >= 2 else "mixed topics"
