"""Score the miner with each project left out of training in turn, and print the figures of docs/mining.md.

usage: python training/held_out.py CORPUS [--ablate] [--disguised] [--questions]

`--disguised` scores the projects in a mock foreign language (see disguise.py). `--questions` prints those asked.
The slots are few, so each project is also scored on four samples of 60% of its sessions.
"""

import argparse
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
from data import read_projects
from disguise import disguise
from train import embed, samples, train

from consolidate.mining.evaluation.failures import missed_rules
from consolidate.mining.evaluation.scoring import FIRST, LabelledProject, Tally, judge
from consolidate.mining.evaluation.trial import Trial, run_trial
from consolidate.mining.intervals import interval
from consolidate.mining.miner import Miner, assists
from consolidate.mining.restatements import Known, restatements
from consolidate.records.moments import Cluster
from consolidate.settings import ClusteringSettings, GateSettings
from consolidate.text.gloss import in_english
from consolidate.text.pasted import typed_lines


@cache
def vector(text: str) -> np.ndarray:
    return embed([text])[0]


def vectors(texts: Sequence[str]) -> np.ndarray:
    return np.array([*map(vector, texts)])


def mine(project: LabelledProject, miner: Miner) -> Trial:
    return run_trial(project, vectors, miner, ClusteringSettings(), GateSettings())


def disguised(project: LabelledProject) -> LabelledProject:
    def rewrite(text: str) -> str:
        for start, end in reversed(list(typed_lines(text))):
            text = text[:start] + disguise(text[start:end]) + text[end:]
        return text

    return project._replace(turns=[replace(turn, text=rewrite(turn.text)) for turn in project.turns])


def verdicts(trials: Sequence[Trial]) -> list[tuple[Cluster, str]]:
    """Judge each project's first twenty candidates."""
    return [
        (cluster, judgement.verdict)
        for trial in trials
        for cluster, judgement in zip(
            trial.asked, judge(trial.cited(trial.asked[:FIRST]), trial.project.rules), strict=False
        )
    ]


def row(name: str, trials: Sequence[Trial]) -> str:
    tally, judged = sum((trial.tally for trial in trials), Tally()), verdicts(trials)
    asked = [verdict for cluster, verdict in judged if cluster.likely]
    shares = (
        (tally.hits_in_top, tally.top_slots),
        (tally.found, tally.findable),
        (sum(verdict == "duplicate" for _, verdict in judged), len(judged)),
        (asked.count("hit"), len(asked)),
    )
    return " | ".join(["| " + name, *(f"{part}/{whole}" for part, whole in shares)]) + " |"


def print_calibration(trials: Sequence[Trial]) -> None:
    judged = verdicts(trials)
    for low in (0.1, 0.3, 0.5, 0.7, 0.9):
        rules = [v in ("hit", "duplicate") for cluster, v in judged if low <= cluster.rank < low + 0.2]
        print(f"chance from {low}: {sum(rules)} of {len(rules)} are rules")


def print_restatements(trials: Sequence[Trial]) -> None:
    """Teach each labelled rule in the label's words, and compare the sessions that are matched with its own."""
    right = matched = labelled = 0
    for trial in trials:
        rules = [rule for rule in trial.project.rules if not rule.decoy]
        found = restatements(
            {rule.text: Known([rule.text]) for rule in rules},
            {moment.headline: moment.confidence for moment in trial.moments.values()},
            lambda texts: vectors(list(map(in_english, texts))),
        )
        ours = {(found[m.headline].lesson, m.session) for m in trial.moments.values() if m.headline in found}
        theirs = {(rule.text, session) for rule in rules for session, _ in rule.evidence}
        right, matched, labelled = right + len(ours & theirs), matched + len(ours), labelled + len(theirs)
    print(f"taught lessons find {right} of {labelled} labelled sessions, among {matched} matched")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    for flag in ("--ablate", "--disguised", "--questions"):
        parser.add_argument(flag, action="store_true")
    args = parser.parse_args()

    projects = list(read_projects(args.corpus))
    weights = train(projects)
    scored = [(disguised(p.labelled) if args.disguised else p.labelled, weights[p.family]) for p in projects]

    def score(*off: str) -> list[Trial]:
        return [mine(project, Miner(left_out, frozenset(off))) for project, left_out in scored]

    trials = score()
    sampled = [mine(sample, Miner(left_out)) for project, left_out in scored for sample in samples(project)]
    print("| Project | Top-5 | Found in 20 | Duplicates | Asked, and rules |")
    print(*(row(trial.project.name, [trial]) for trial in trials), sep="\n")
    print(row("all", trials), row("samples", sampled), sep="\n")
    total = sum((trial.tally for trial in trials), Tally())
    print("top-5, 95% interval: {:.0%} to {:.0%}".format(*interval(total.hits_in_top, total.top_slots)))
    print("missed:", Counter(miss.cause for trial in trials for miss in missed_rules(trial, 3)))
    print_calibration(trials)
    print_restatements(trials)
    for cluster, verdict in verdicts(trials) if args.questions else ():
        if cluster.likely:
            print(f"{verdict:9} {cluster.headline}")
    for assist in assists() if args.ablate else ():
        print(row(f"without {assist}", score(assist)), flush=True)


if __name__ == "__main__":
    main()
