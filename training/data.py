"""The training data: labelled clauses of a corpus, and the invented examples."""

import hashlib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from disguise import disguise

from consolidate.mining.evaluation.scoring import LabelledProject
from consolidate.text.clauses import length_in_words, split_clauses

HERE = Path(__file__).parent
# By grade: no rule, a hint or a habit, a rule.
_WEIGHTS = (1.0, 1.4, 2.0)
_DISGUISED_WEIGHT = 0.4
_LEAD_INS = ("can you {}?", "no, {}", "let's {}", "also {} please", "can we {}?", "ok, {}.")


class Example(NamedTuple):
    text: str
    is_rule: bool
    weight: float


def labelled_clauses(project: LabelledProject) -> Iterator[Example]:
    """Yield the project's clauses that a label points to. Labels hold a digest and spans, and no text."""
    path = HERE / "labels" / f"{project.name}.tsv"
    rows = (line.split("\t") for line in path.read_text().splitlines()) if path.exists() else ()
    labels = {key: [tuple(map(int, re.split("[-:]", span))) for span in spans.split()] for key, spans in rows}
    cited = {turn for rule in project.rules if not rule.decoy for turn in rule.evidence}
    for turn in project.turns:
        spans = labels.get(hashlib.sha256(turn.text.encode()).hexdigest()[:12], [])
        for start, end in split_clauses(turn.text):
            # By overlap, so that the labels outlive a change to the splitter.
            grades = [g for a, b, g in spans if 2 * (min(b, end) - max(a, start)) > min(b - a, end - start)]
            clause = turn.text[start:end]
            if grades or length_in_words(clause) < 3:
                grade = max(grades, default=0)
                disputed = not grade and (turn.session, turn.turn) in cited
                weight = 0.2 if disputed else _WEIGHTS[grade]
                yield Example(clause, grade > 0, weight)
                yield Example(disguise(clause), grade > 0, weight * _DISGUISED_WEIGHT)


def invented_lines(kind: str) -> Iterator[tuple[str, list[str]]]:
    """Yield the language and the wordings of each line of `examples/KIND.*.txt`."""
    for path in sorted((HERE / "examples").glob(f"{kind}.*.txt")):
        for line in path.read_text(encoding="utf-8").splitlines():
            if not line.startswith("#"):
                yield path.suffixes[0][1:], line.split(" | ")


def invented_examples(language: str, wordings: list[str], *, is_rule: bool) -> Iterator[Example]:
    for index, text in enumerate(wordings):
        yield Example(text, is_rule, 1.0 if is_rule else 2.0)
        if language == "en":
            # The same lead-ins on both sides, so that politeness is no sign of either.
            yield Example(_LEAD_INS[(index + len(text)) % len(_LEAD_INS)].format(text), is_rule, 0.5)
