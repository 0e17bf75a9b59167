"""How often the right rule reaches a prompt before the person has to say it, beside BM25.

    python benchmarks/rewrite_replay.py CORPUS

CORPUS holds `turns/PROJECT.jsonl` (turn logs) and `rules.jsonl` (each rule with the turns that state it).
A rule is taught from the first three sessions that state it, and from no later prompt. Every later session
is replayed. On each prompt, BM25 over the rules' text picks as many rules as the engine did.
"""

import argparse
import itertools
import json
import math
from collections import Counter, defaultdict
from pathlib import Path

from consolidate.rewrite.compiler import compile_rules
from consolidate.rewrite.cues import Background, Occasion, Tuning, cues
from consolidate.rewrite.lessons import lesson_block
from consolidate.rewrite.request import Request
from consolidate.rewrite.rewriter import REPEAT_DIVISOR, propose
from consolidate.text.vocabulary import STOP_WORDS
from consolidate.text.words import stem, stems, words

TAUGHT_FROM = 3
GRID = [Tuning(*values) for values in itertools.product((25, 33), (0.5, 0.75, 1.0), (0.5, 1.0), (0.0, 0.5))]
BUDGET = 1.0
"""Rules for each prompt, on average, that a tuning may spend."""
METHODS = ("engine", "BM25", "BM25 with our session memory")


def load(corpus, project):
    """Return the sessions in order of time, each a list of prompts, and each rule's places in them."""
    sessions = defaultdict(list)
    for turn in map(json.loads, (corpus / "turns" / f"{project}.jsonl").read_bytes().splitlines()):
        if turn["role"] == "user":
            sessions[turn["session"]].append(turn)
    ordered = sorted(sessions.values(), key=lambda turns: turns[0].get("ts") or "")
    place = {
        (t["session"], t["turn"]): (s, n) for s, turns in enumerate(ordered) for n, t in enumerate(turns)
    }
    rules = {}
    for row in map(json.loads, (corpus / "rules.jsonl").read_bytes().splitlines()):
        if row["project"] == project and not row["decoy"]:
            rules[f"r{len(rules)}"] = (
                row["rule"],
                sorted(place[e["session"], e["turn"]] for e in row["evidence"]),
            )
    return [[turn["text"] for turn in turns] for turns in ordered], rules


def requests_before(prompts, n):
    return [k for k in range(n) if not Request(prompts[k]).is_chatter]


def teach(sessions, places):
    """Return the last session that a rule learns from, its occasions, and the prompts seen until then."""
    last = sorted({s for s, _ in places})[:TAUGHT_FROM][-1]
    occasions = [
        Occasion(
            str(s), sessions[s][n], "".join(sessions[s][k] for k in requests_before(sessions[s], n)[-1:])
        )
        for s, n in places
        if s <= last
    ]
    return last, occasions, Background((str(s), text) for s in range(last + 1) for text in sessions[s])


def bm25(texts, prompt, k1=1.2, b=0.75):
    documents = {
        rule: [stem(w) for w, _ in words(text) if w not in STOP_WORDS] for rule, text in texts.items()
    }
    mean = sum(map(len, documents.values())) / len(documents)
    spread = Counter(word for document in documents.values() for word in set(document))
    query = set(stems(prompt))
    return {
        rule: sum(
            math.log(1 + (len(documents) - spread[word] + 0.5) / (spread[word] + 0.5))
            * count
            * (k1 + 1)
            / (count + k1 * (1 - b + b * len(document) / mean))
            for word, count in Counter(document).items()
            if word in query
        )
        for rule, document in documents.items()
    }


def replay(sessions, rules, taught, tuning):
    tally, known, ruleset = Counter(), {}, None
    # Ties go to the oldest lesson. The order of the labels would hint at which rules turn out to recur most.
    oldest_first = sorted(rules, key=lambda rule: taught[rule][0])
    for s, prompts in enumerate(sessions):
        if (texts := {rule: rules[rule][0] for rule in oldest_first if taught[rule][0] < s}) != known:
            known = texts
            blocks = [
                lesson_block(r, text, cues(text, *taught[r][1:], tuning), 3) for r, text in known.items()
            ]
            ruleset = compile_rules({"lessons.pl": "".join(blocks)}).ruleset
        if not known:
            continue
        picks = {method: [] for method in METHODS}
        for prompt in prompts:
            ours = {a.id for a in propose(prompt, ruleset, brought=set().union(*picks["engine"])).rules}
            scores = bm25(known, prompt) if ours else {}
            seen = set().union(*picks[METHODS[2]])
            remembered = {r: (v + 0.01) / (REPEAT_DIVISOR if r in seen else 1) for r, v in scores.items()}
            picks["engine"].append(ours)
            for method, ranking in zip(METHODS[1:], (scores, remembered), strict=True):
                picks[method].append(set(sorted(ranking, key=ranking.get, reverse=True)[: len(ours)]))
            tally.update(prompts=1, attached=len(ours), changed=bool(ours))
        for rule in known:
            stated = [n for at, n in rules[rule][1] if at == s]
            if stated and (before := requests_before(prompts, stated[0])):
                tally["cases"] += 1
                for method, picked in picks.items():
                    tally[method, "earlier"] += any(rule in picked[k] for k in before)
                    tally[method, "just before"] += rule in picked[before[-1]]
            elif stated:
                tally["opening"] += 1
    return tally


def show(title, tally):
    print(f"\n{title}: {tally['cases']} restatements ({tally['opening']} more opened their session)")
    print(
        f"{tally['prompts']} prompts, {tally['changed'] / tally['prompts']:.0%} changed, "
        f"{tally['attached'] / tally['prompts']:.2f} rules a prompt"
    )
    for method in METHODS:
        cells = [
            f"{when} {tally[method, when]:3} ({tally[method, when] / tally['cases']:.0%})"
            for when in ("earlier", "just before")
        ]
        print(f"  {method:30}", *cells, sep="  ")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", type=Path)
    corpus = parser.parse_args().corpus
    results = {}
    for project in sorted(path.stem for path in (corpus / "turns").glob("*.jsonl")):
        sessions, rules = load(corpus, project)
        taught = {rule: teach(sessions, places) for rule, (_, places) in rules.items()}
        results[project] = {tuning: replay(sessions, rules, taught, tuning) for tuning in GRID}

    def total(projects, tuning):
        return sum((results[project][tuning] for project in projects), Counter())

    def best(projects):
        def merit(tuning):
            tally = total(projects, tuning)
            hits = tally["engine", "earlier"] + tally["engine", "just before"]
            return tally["attached"] <= BUDGET * tally["prompts"], hits

        return max(GRID, key=merit)

    held_out = Counter()
    for project in results:
        tuning = best(results.keys() - {project})
        tally = results[project][tuning]
        held_out += tally
        print(f"{project:15} of {tally['cases']:3}:", *(f"{tally[m, 'earlier']:3}" for m in METHODS), tuning)
    show("Tuned with the scored project left out", held_out)
    print("\nBest on all projects:", best(results))
    show(f"As shipped, {Tuning()}", total(results, Tuning()))


if __name__ == "__main__":
    main()
