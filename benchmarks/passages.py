"""Measure where the line lies between a sentence that people add to every task and a stored prompt.

    python benchmarks/passages.py CORPUS

For each length, it counts the labelled evidence turns that wait for the person's yes, those that no yes brings
back, and the questions. An evidence turn counts if the clause that was labelled, or else any clause, still does.
"""

import json
import sys
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

from consolidate.mining.moments import clauses_of
from consolidate.mining.passages import LONG, find_passages
from consolidate.records.turns import Turn, UntypedPart
from consolidate.sources.transcripts import read_transcript

LENGTHS = sorted({15, 20, 30, 40, LONG, 60, 80, 120})


def still_counts(turn: Turn, parts: list[UntypedPart], span: list[int] | None) -> bool:
    turn = replace(turn, untyped=tuple(parts))
    first, last = span or (0, len(turn.text))
    return any(turn.counts(start) and start < last and first < end for start, end in clauses_of(turn))


def main() -> None:
    corpus = Path(sys.argv[1])
    evidence = defaultdict(list)
    for rules in (corpus / "rules.jsonl", corpus / "more" / "rules.jsonl"):
        for rule in map(json.loads, rules.read_bytes().splitlines()):
            evidence[rule["project"]] += [] if rule.get("decoy") else rule["evidence"]
    logs = {
        log.stem: sorted(read_transcript(log).turns, key=lambda turn: turn.ts or "")
        for log in corpus.glob("**/turns/*.jsonl")
    }
    print("words  questions  evidence  counts unasked  counts once owned")
    for long in LENGTHS:
        tally = Counter[str]()
        for project, turns in logs.items():
            found, by_place = (
                find_passages(turns, {}, long),
                {(each.session, each.turn): each for each in turns},
            )
            tally["questions"] += len({part.passage for parts in found.values() for part in parts} - {None})
            for cited in evidence[project]:
                tally["all"] += 1
                if turn := by_place.get((cited["session"], cited["turn"])):
                    parts = found.get(turn.key, [])
                    tally["unasked"] += still_counts(turn, parts, cited.get("span"))
                    tally["owned"] += still_counts(
                        turn, [p for p in parts if not p.passage], cited.get("span")
                    )
        shares = [tally[key] / tally["all"] for key in ("unasked", "owned")]
        print(f"{long:5}  {tally['questions']:9}  {tally['all']:8}  {shares[0]:14.1%}  {shares[1]:17.1%}")


if __name__ == "__main__":
    main()
