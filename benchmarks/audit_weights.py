"""Fit the weights in lessons/comparing/relations.py, on the repositories that are not held out.

python benchmarks/audit_weights.py ../shared/corpus/instructions DATA
"""

import json
import sys
from pathlib import Path

from audit_findings import TUNING, rows
from sklearn.linear_model import LogisticRegression

from consolidate.lessons.comparing.measures import Lines, Measures
from consolidate.lessons.files.statements import Statement, read_statements

CLASSES = ("neither", "duplicate", "conflict")
COST_OF_FALSE_FINDING = 2


def examples(files, planted):
    """Yield measures with their class and weight. Nearly all pairs in a real file are neither."""
    said = {
        name: [
            each for each in read_statements(text.encode(), Path(name)) if each.is_prose or each.kind == "row"
        ]
        for name, text in files.items()
        if name.endswith(".md")
    }
    for lines in map(Lines, said.values()):
        near = {
            tuple(sorted((at, other)))
            for at in range(len(lines.statements))
            for other, _ in lines.nearest(at)
        }
        for one, other in sorted(near):
            measures = lines.measure(one, other)
            may_be_duplicate = measures.less_covered > 0.6 and not measures.other_names
            if lines.statements[one].headings != lines.statements[other].headings and not may_be_duplicate:
                yield measures, 0, COST_OF_FALSE_FINDING
    for row in planted:
        own = said[row["path"]]
        lines = Lines([*own, Statement(Path(), 0, 0, "item", row["text"])])
        for other, _ in lines.nearest(len(own)):
            if row["kind"] == "neither" or own[other].start < row["line"] <= own[other].stop:
                yield lines.measure(other, len(own)), CLASSES.index(row["kind"]), 1


def main(corpus, data):
    planted, found = rows(data / "planted.jsonl"), []
    for name in TUNING:
        files = json.loads((corpus / f"{name}.json").read_text(encoding="utf-8"))["files"]
        found += examples(files, [row for row in planted if row["repo"] == name])
    measures, classes, weights = zip(*found, strict=True)
    model = LogisticRegression(C=2, max_iter=2000).fit(measures, classes, weights)
    print("_WEIGHTS = {")
    for name, (same, reverse) in zip(Measures._fields, (model.coef_[1:] - model.coef_[0]).T, strict=True):
        print(f'    "{name}": ({same:.1f}, {reverse:.1f}),')
    print("}}\n_BIASES = ({:.1f}, {:.1f})".format(*(model.intercept_[1:] - model.intercept_[0])))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
