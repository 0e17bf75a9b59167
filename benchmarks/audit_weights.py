"""Fit the weights in lessons/comparing/chances.py, and measure them on each repository with that one left out.

    python benchmarks/audit_weights.py ../shared/corpus/instructions DATA

DATA is as for audit_findings.py, with other planted lines. A label of null marks a pair that could go either way.
"""

import json
import random
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import numpy as np
from audit_findings import in_scratch_home, lay_out, rows
from sklearn.linear_model import LogisticRegression

from consolidate.audit.auditing import audit
from consolidate.audit.pairs import compared_sets
from consolidate.audit.survey import survey
from consolidate.lessons.comparing import chances
from consolidate.lessons.comparing.lines import Lines
from consolidate.lessons.comparing.measures import Measures
from consolidate.lessons.comparing.relations import compare, relate
from consolidate.lessons.files.statements import Statement
from consolidate.service.opening import open_workspace

CLASSES = ("neither", "duplicate", "conflict")
COLUMNS = {(0, 1): "duplicate", (0, 2): "conflict", (1, 2): "conflict", (0, 3): "neither", (1, 3): "neither"}
"""Of audit_rules.txt."""
WEIGHT_OF_REAL, WEIGHT_OF_SMALL, WEIGHT_OF_UNLABELLED = 2, 0.5, 0.3
chance = random.Random(0)


class Case(NamedTuple):
    """Lines that are loaded together. Only the pairs that reach past `start` count."""

    source: str
    lines: Lines
    start: int
    kinds: dict

    def pairs(self):
        return [pair for pair in self.lines.near_pairs() if pair[1] >= self.start]

    def weight(self, pair):
        kind = self.kinds.get(pair, "neither")
        if self.source == "real":
            return {"doubtful": 0, "neither": WEIGHT_OF_REAL}.get(kind, 1)
        # A planted line may also repeat a line that it was not written for.
        if pair not in self.kinds:
            return WEIGHT_OF_UNLABELLED
        return WEIGHT_OF_SMALL if self.source == "small" else 1


def invented(name):
    text = (Path(__file__).parent / "data" / name).read_text(encoding="utf-8")
    return [line.split(" | ") for line in text.splitlines() if not line.startswith("#")]


def bullet(text, headings, path=Path()):
    return Statement(path, 0, 0, "item", text, headings)


def real_case(name, seen, said, labels):
    kinds = {}
    for one, other in (lines := Lines(said)).near_pairs():
        right = labels.get(f"{name} duplicate {seen.place(said[other])} {seen.place(said[one])}", False)
        kinds[one, other] = {True: "duplicate", False: "neither", None: "doubtful"}[right]
    return Case("real", lines, 0, kinds)


def planted_cases(seen, sets, planted):
    """Plant in rounds, so that no line has two rivals at once."""
    rounds, earlier = defaultdict(list), Counter()
    for row in chance.sample(planted, len(planted)):
        key = row["set"], row["path"]
        rounds[*key, earlier[*key, row["line"]]].append(row)
        earlier[*key, row["line"]] += 1
    for (source, name, _), own in rounds.items():
        path = (seen.worktree / name).resolve()
        said = max((each for each in sets if any(line.path == path for line in each)), key=len)
        places = {n + 1: at for at, e in enumerate(said) if e.path == path for n in range(e.start, e.stop)}
        sections, added, kinds = {each.headings for each in said if each.path == path}, [], {}
        for row in own:
            original = places[row["line"]]
            kinds[original, len(said) + len(added)] = row["kind"]
            added.append(
                bullet(row["text"], chance.choice(sorted(sections - {said[original].headings})), path)
            )
        yield Case(source, Lines([*said, *added]), len(said), kinds)


def invented_cases(said, rules, neighbours):
    """Put each pair in a real file, and in one of a few lines."""
    wanted = [(row[one], row[other], kind, row) for row in rules for (one, other), kind in COLUMNS.items()]
    wanted += [(row[at - 1], row[at], "neither", row) for row in neighbours for at in range(len(row))]
    for one, other, kind, own in wanted:
        others = chance.sample([row[0] for row in rules if row is not own], chance.choice([0, 2, 6]))
        for source, base in (("invented", said), ("small", [bullet(text, ("a",)) for text in others])):
            lines = Lines([*base, bullet(one, ("a",)), bullet(other, (chance.choice("abc"),))])
            yield Case(source, lines, len(base) + 1, {(len(base), len(base) + 1): kind})


def examples(cases):
    for case in cases:
        for pair in case.pairs():
            if (weight := case.weight(pair)) and (compared := compare(case.lines, *pair)):
                yield compared[1], CLASSES.index(case.kinds.get(pair, "neither")), weight


def fit(found):
    measures, classes, weights = map(np.array, zip(*found, strict=True))
    middle, spread = measures.mean(axis=0), measures.std(axis=0) + 0.1
    model = LogisticRegression(C=0.3, max_iter=2000).fit((measures - middle) / spread, classes, weights)
    slopes = (model.coef_[1:] - model.coef_[0]) / spread
    biases = model.intercept_[1:] - model.intercept_[0] - slopes @ middle
    return {
        "_WEIGHTS": dict(zip(Measures._fields, map(tuple, slopes.T.round(2).tolist()), strict=True)),
        "_BIASES": tuple(biases.round(2).tolist()),
    }


def outcomes(case):
    found = {pair: each.kind for pair in case.pairs() if (each := relate(case.lines, *pair))}
    for pair, kind in case.kinds.items():
        yield f"{kind} as {found.get(pair, 'neither')}"


def print_findings(name):
    with (
        tempfile.TemporaryDirectory() as store,
        open_workspace(Path(store), project=Path.home() / name) as context,
    ):
        done = audit(context)
    for each in done.findings:
        print("#", name, each.kind, *(done.survey.place(line) for line in (each.line, each.other) if line))


def main(corpus, data):
    planted, sources = rows(data / "planted.jsonl"), sorted(corpus.glob("*.json"))
    labels = {row["key"]: row["right"] for row in rows(data / "labels.jsonl")}
    rules, neighbours, cases = invented("audit_rules.txt"), invented("audit_neighbours.txt"), {}
    for at, source in enumerate(sources):
        name, share = source.stem, slice(at, None, len(sources))
        lay_out(folder := Path.home() / name, json.loads(source.read_text(encoding="utf-8")))
        with tempfile.TemporaryDirectory() as store, open_workspace(Path(store), project=folder) as context:
            sets, _ = compared_sets(seen := survey(context))
            cases[name] = [
                *(real_case(name, seen, said, labels) for said in sets),
                *planted_cases(seen, sets, [row for row in planted if row["repo"] == name]),
                *invented_cases(max(sets, key=len), rules[share], neighbours[share]),
            ]
    found, counts = {name: list(examples(own)) for name, own in cases.items()}, defaultdict(Counter)
    for name, own in cases.items():
        with mock.patch.multiple(
            chances, **fit([e for other in found if other != name for e in found[other]])
        ):
            for case in own:
                counts[case.source].update(outcomes(case))
            print_findings(name)
    for source, count in counts.items():
        print(f"# {source}: {dict(sorted(count.items()))}")
    for name, value in fit([each for own in found.values() for each in own]).items():
        print(name, "=", value)


if __name__ == "__main__":
    in_scratch_home(main)
