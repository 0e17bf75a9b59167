"""How often the verdict `working` is wrong, and how often it is missed, on a labelled corpus.

Each labelled rule gets pretended adoption dates. Nothing changed on those dates, so every `working` is false.
With the later repeats removed, every other verdict is a miss.
"""

import argparse
import itertools
import json
from collections import defaultdict
from pathlib import Path

from consolidate.lessons.repeats import BAR, Bar

GATE_SESSIONS = 3
FOLLOWING = 45
BARS = [
    Bar(sessions, silence, fall)
    for sessions, silence, fall in itertools.product((20, 30, 40), (0.05, 0.1, 0.15, 0.2), (0.001, 0.01, 0.1))
]


def rows(path):
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def histories(corpus):
    """Return, for each rule of each project, whether it was said in each dated session, oldest first."""
    found, order = defaultdict(list), {}
    for rule in rows(corpus / "rules.jsonl"):
        project = rule["project"]
        if project not in order:
            typed = [
                row
                for row in rows(corpus / "turns" / f"{project}.jsonl")
                if row["role"] == "user" and row["ts"]
            ]
            order[project] = list(
                dict.fromkeys(row["session"] for row in sorted(typed, key=lambda row: row["ts"]))
            )
        if not rule.get("decoy"):
            said = {entry["session"] for entry in rule["evidence"]}
            found[project].append([session in said for session in order[project]])
    return found


def adoptions(rules, *, every_date):
    """Return (said before, sessions before, said after, sessions after) for each pretended date."""
    cases = []
    for history in rules:
        earliest = [index for index, said in enumerate(history) if said][GATE_SESSIONS - 1] + 1
        for date in range(earliest, len(history) if every_date else earliest + 1):
            cases.append((sum(history[:date]), date, sum(history[date:]), len(history) - date))
    return cases


def verdicts(bar, cases):
    """Return whether each case reads `working`: as it is, and with its later repeats removed."""
    long = [case for case in cases if case[3] >= FOLLOWING]
    return (
        [bar.cleared(*case) for case in cases],
        [bar.cleared(*case) for case in long],
        [bar.cleared(said, before, 0, after) for said, before, _, after in long],
    )


def share(outcomes):
    return sum(outcomes) / len(outcomes)


def best_bar(rules):
    """Of the bars that find 70% of real effects on any date, return the one that is false least often."""
    at_gate, on_any_date = (adoptions(rules, every_date=every_date) for every_date in (False, True))
    sensitive = [bar for bar in BARS if share(verdicts(bar, on_any_date)[2]) >= 0.7]
    return min(sensitive, key=lambda bar: share(verdicts(bar, at_gate)[0]))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    by_project = histories(parser.parse_args().corpus)
    left_out = {
        project: best_bar([rule for other, rules in by_project.items() if other != project for rule in rules])
        for project in by_project
    }
    print("Chosen on all projects:", best_bar([rule for rules in by_project.values() for rule in rules]))
    print(
        f"{'bar':10}{'adoption':20}{'false working':>20}{f'of those with {FOLLOWING}+':>20}{'real ones found':>20}"
    )
    for name, bars in (("left out", left_out), ("shipped", dict.fromkeys(by_project, BAR))):
        for label, every_date in (("at the third session", False), ("any later date", True)):
            each = [
                verdicts(bars[p], adoptions(rules, every_date=every_date)) for p, rules in by_project.items()
            ]
            columns = [list(itertools.chain(*column)) for column in zip(*each, strict=True)]
            print(
                f"{name:10}{label:20}"
                + "".join(f"{f'{sum(c)}/{len(c)} = {share(c):.0%}':>20}" for c in columns)
            )


if __name__ == "__main__":
    main()
