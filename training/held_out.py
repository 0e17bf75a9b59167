"""Score the miner with each project left out of training in turn, and print the tables of docs/mining.md.

usage: python training/held_out.py CORPUS [--ablate] [--strict] [--disguised] [--headlines]

`--strict` also leaves out the invented rules that resemble one of the project's own.
`--disguised` scores the projects in a mock foreign language (see disguise.py).
Thirty slots are few, so each project is also scored on four samples of 60% of its sessions.
"""

import argparse
from collections import Counter
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
from disguise import disguise
from train import embed, family, invented, samples, train

from consolidate.mining.evaluation.corpus import read_corpus
from consolidate.mining.evaluation.failures import missed_rules, wrong_questions
from consolidate.mining.evaluation.scoring import FIRST, LabelledProject, Tally, judge
from consolidate.mining.evaluation.trial import Trial, run_trial
from consolidate.mining.intervals import interval
from consolidate.mining.miner import Miner, assists
from consolidate.settings import ClusteringSettings, GateSettings
from consolidate.text.headline import is_fragment
from consolidate.text.pasted import typed_lines


@cache
def vector(text: str) -> np.ndarray:
    return embed([text])[0]


def mine(project: LabelledProject, miner: Miner) -> Trial:
    return run_trial(
        project, lambda texts: np.array([*map(vector, texts)]), miner, ClusteringSettings(), GateSettings()
    )


def disguised(project: LabelledProject) -> LabelledProject:
    def rewrite(text: str) -> str:
        for start, end in reversed(list(typed_lines(text))):
            text = text[:start] + disguise(text[start:end]) + text[end:]
        return text

    return project._replace(turns=[replace(turn, text=rewrite(turn.text)) for turn in project.turns])


def cells(tally: Tally) -> str:
    return (
        f"{tally.hits_in_top}/{tally.top_slots} ({tally.top_5:.0%}) | {tally.found}/{tally.findable} "
        f"({tally.found_in_20:.0%}) | {tally.decoys_in_top} | {tally.evidence_cited:.0%}"
    )


def print_scores(trials: list[Trial], sampled: Tally) -> None:
    total = sum((trial.tally for trial in trials), Tally())
    for trial in trials:
        print(f"| {trial.project.name} | {cells(trial.tally)} |")
    print(f"| all | {cells(total)} |\n| samples | {cells(sampled)} |")
    for hits, slots in ((total.hits_in_top, total.top_slots), (total.found, total.findable)):
        print("95% interval: {:.0%} to {:.0%}".format(*interval(hits, slots)))
    print("missed:", Counter(failure.cause for trial in trials for failure in missed_rules(trial, 3)))
    print(
        "wrong:", Counter(failure.cause for trial in trials for failure in wrong_questions(trial)), flush=True
    )


def print_headlines(trial: Trial) -> None:
    first = trial.asked[:FIRST]
    for cluster, judgement in zip(first, judge(trial.cited(first), trial.project.rules), strict=True):
        if judgement.verdict == "hit":
            print("fragment" if is_fragment(cluster.headline) else "sentence", cluster.headline)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    for flag in ("--ablate", "--strict", "--disguised", "--headlines"):
        parser.add_argument(flag, action="store_true")
    args = parser.parse_args()

    projects, weights = read_corpus(args.corpus), {}
    for name in sorted(set(map(family, projects))):
        own = [
            rule.text for each in projects if family(each) == name for rule in each.rules if not rule.decoy
        ]
        others = [project for project in projects if family(project) != name]
        weights[name] = train(others, invented(own if args.strict else ()))
    if args.disguised:
        projects = list(map(disguised, projects))

    def score(*off: str) -> tuple[list[Trial], Tally]:
        miners = [(project, Miner(weights[family(project)], frozenset(off))) for project in projects]
        sampled = (mine(sample, miner).tally for project, miner in miners for sample in samples(project))
        return [mine(project, miner) for project, miner in miners], sum(sampled, Tally())

    trials, sampled = score()
    print_scores(trials, sampled)
    for trial in trials if args.headlines else ():
        print_headlines(trial)
    base = sum((trial.tally for trial in trials), sampled)
    asked = sum(len(trial.asked) for trial in trials)
    print(f"projects and samples together: {cells(base)}; {asked} questions in the projects")
    for assist in assists() if args.ablate else ():
        trials, sampled = score(assist)
        tally = sum((trial.tally for trial in trials), sampled)
        print(
            f"| {assist} | {tally.hits_in_top - base.hits_in_top:+} | {tally.found - base.found:+} "
            f"| {tally.decoys_in_top - base.decoys_in_top:+} | {tally.evidence_cited - base.evidence_cited:+.0%} "
            f"| {sum(len(trial.asked) for trial in trials) - asked:+} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
