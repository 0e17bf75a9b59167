"""The training data: the labelled projects of a corpus, and the invented examples."""

import hashlib
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from disguise import disguise

from consolidate.mining.evaluation.corpus import read_corpus
from consolidate.mining.evaluation.scoring import LabelledProject, LabelledRule
from consolidate.mining.moments import LONGEST_CLAUSE
from consolidate.text.clauses import length_in_words, split_clauses
from consolidate.text.gloss import is_english

HERE = Path(__file__).parent
# By grade: no rule, a hint or a habit, a rule.
_WEIGHTS = (1.0, 1.4, 2.0)
_DISPUTED_WEIGHT, _DISGUISED_WEIGHT = 0.3, 0.4
_LEAD_INS = ("can you {}?", "no, {}", "let's {}", "also {} please", "can we {}?", "ok, {}.")


class Example(NamedTuple):
    text: str
    is_rule: bool
    weight: float


class Project(NamedTuple):
    labelled: LabelledProject
    rare: list[LabelledRule]
    """Rules that were said in too few sessions to be scored."""
    examples: list[Example]

    @property
    def family(self) -> str:
        """Projects named NAME-a, NAME-b and so on are one repository, and are left out together."""
        stem, _, suffix = self.labelled.name.rpartition("-")
        return stem if len(suffix) == 1 else self.labelled.name


def read_projects(corpus: Path) -> Iterator[Project]:
    """Read the corpus in this folder, and any in the folders below it."""
    for folder in sorted(path.parent for path in corpus.rglob("rules.jsonl")):
        rows = [
            json.loads(line) | {"rare": path.name != "rules.jsonl"}
            for path in sorted(folder.glob("*rules.jsonl"))
            for line in path.read_text(encoding="utf-8").splitlines()
        ]
        for project in read_corpus(folder):
            own = [row for row in rows if row["project"] == project.name]
            rare = [
                LabelledRule(
                    row["rule"], frozenset((each["session"], each["turn"]) for each in row["evidence"])
                )
                for row in own
                if row["rare"]
            ]
            stated = [Example(row["rule"], not row["decoy"], 1.0) for row in own]
            yield Project(project, rare, [*stated, *_examples(list(_graded_clauses(project, own)))])


def _graded_clauses(project: LabelledProject, rules: list[dict]) -> Iterator[Example]:
    """Grade each clause by the spans in `labels/`, or without those by the spans of the rules' evidence."""
    path = HERE / "labels" / f"{project.name}.tsv"
    rows = (line.split("\t") for line in path.read_text().splitlines()) if path.exists() else ()
    labels = {key: [tuple(map(int, re.split("[-:]", span))) for span in spans.split()] for key, spans in rows}
    cited = defaultdict(list)
    for rule in rules:
        for each in () if rule["decoy"] else rule["evidence"]:
            cited[each["session"], each["turn"]] += [(*each["span"], 2)] if "span" in each else []
    for turn in project.turns:
        digest = hashlib.sha256(turn.text.encode()).hexdigest()[:12]
        spans = [*labels.get(digest, ()), *cited.get((turn.session, turn.turn), ())]
        for start, end in split_clauses(turn.text):
            # By overlap, so that the labels outlive a change to the splitter.
            grades = [g for a, b, g in spans if 2 * (min(b, end) - max(a, start)) > min(b - a, end - start)]
            clause = turn.text[start:end]
            if grades or length_in_words(clause) < 3 or (not labels and len(clause) <= LONGEST_CLAUSE):
                grade = max(grades, default=0)
                disputed = not grade and (turn.session, turn.turn) in cited
                yield Example(clause, grade > 0, _DISPUTED_WEIGHT if disputed else _WEIGHTS[grade])


def _examples(clauses: list[Example]) -> Iterator[Example]:
    """Let a clause that one person types a hundred times count for only a few, and add each in disguise."""
    times = Counter(clause.text.lower() for clause in clauses)
    for text, is_rule, weight in clauses:
        share = weight / times[text.lower()] ** 0.7
        yield Example(text, is_rule, share)
        if is_english(text):
            yield Example(disguise(text), is_rule, share * _DISGUISED_WEIGHT)


def invented_lines(kind: str) -> Iterator[tuple[str, list[str]]]:
    """Yield the language and the wordings of each line of `examples/KIND.*.txt`."""
    for path in sorted((HERE / "examples").glob(f"{kind}.*.txt")):
        for line in path.read_text(encoding="utf-8").splitlines():
            if not line.startswith("#"):
                yield path.suffixes[0][1:], line.split(" | ")


def invented_examples(language: str, wordings: list[str], *, is_rule: bool) -> Iterator[Example]:
    for index, text in enumerate(wordings):
        yield Example(text, is_rule, 3.0 if is_rule else 12.0)
        if language == "en":
            # The same lead-ins on both sides, so that politeness is no sign of either.
            yield Example(_LEAD_INS[(index + len(text)) % len(_LEAD_INS)].format(text), is_rule, 1.5)
