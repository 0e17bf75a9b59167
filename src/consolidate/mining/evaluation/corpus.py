"""Reading a labelled corpus: `turns/NAME.jsonl` for each project, and `rules.jsonl`."""

import re
from collections import defaultdict
from pathlib import Path

from pydantic import BaseModel, ValidationError

from consolidate.errors import SourceError, UsageError
from consolidate.mining.evaluation.scoring import LabelledProject, LabelledRule
from consolidate.sources.transcripts import read_transcript
from consolidate.text.encoding_notes import report_encoding, text_of


class _Pointer(BaseModel, coerce_numbers_to_str=True):
    session: str
    turn: int


class _Row(BaseModel):
    project: str
    rule: str
    evidence: list[_Pointer]
    decoy: bool = False


def read_corpus(folder: Path) -> list[LabelledProject]:
    projects = []
    for name, rules in sorted(_read_rules(folder / "rules.jsonl").items()):
        log = folder / "turns" / f"{name}.jsonl"
        if not log.is_file():
            raise SourceError(
                f"rules.jsonl names the project {name}, but there is no {log}. Add its turn log."
            )
        reading = read_transcript(log)
        report_encoding(log, reading.encoding)
        projects.append(LabelledProject(name, reading.turns, rules))
    return projects


def _read_rules(path: Path) -> dict[str, list[LabelledRule]]:
    try:
        lines = re.split(r"\r\n|\r|\n", text_of(path, path.read_bytes()))
    except OSError as error:
        raise UsageError(
            f"Cannot read {path}: {error.strerror}. Give a folder with rules.jsonl and turns/NAME.jsonl."
        ) from error
    rules = defaultdict(list)
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            row = _Row.model_validate_json(line)
        except ValidationError as error:
            problem = error.errors()[0]
            cause = " ".join([*map(str, problem["loc"]), problem["msg"]])
            raise SourceError(
                f"{path}, line {number}: {cause}. A row has project, rule and evidence: [{{session, turn}}]."
            ) from error
        evidence = frozenset((pointer.session, pointer.turn) for pointer in row.evidence)
        rules[row.project].append(LabelledRule(row.rule, evidence, row.decoy))
    if not rules:
        raise SourceError(f"{path} holds no rules. Add a row for each rule that a project repeats.")
    return rules
