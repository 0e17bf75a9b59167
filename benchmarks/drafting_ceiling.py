"""What packets keep of a labelled corpus, and the best score that any model could get through them.

A scripted worker answers from the labels, so this measures the plumbing and says nothing about a model.

    python benchmarks/drafting_ceiling.py CORPUS [--bytes N]

CORPUS holds turns/NAME.jsonl, rules.jsonl and score.py.
"""

import argparse
import json
import runpy
import tempfile
from collections import Counter
from pathlib import Path

from consolidate.core.context import Context
from consolidate.core.issues import run_agents
from consolidate.mining.drafting.leasing import next_packet, submit_packet
from consolidate.service.pipeline import AGENTS
from consolidate.settings import Settings
from consolidate.store import candidates
from consolidate.store.database import Store


def places(rule: dict) -> set[tuple[str, int]]:
    return {(entry["session"], entry["turn"]) for entry in rule["evidence"]}


def measure(corpus: Path, name: str, budget: int | None) -> Counter:
    """Draft one project from its labels, and return the counts behind each figure."""
    score = runpy.run_path(str(corpus / "score.py"))
    labels = score["load_rules"](corpus / "rules.jsonl")[name]
    rules = [rule for rule in labels if not rule.get("decoy")]
    log = corpus / "turns" / f"{name}.jsonl"
    counts, sent = Counter(log_bytes=log.stat().st_size), set()
    with tempfile.TemporaryDirectory() as scratch, Store.open(Path(scratch, "store")) as store:
        settings = Settings.from_dict({"drafting": {"packet_bytes": budget}})
        context = Context(
            agents=AGENTS,
            store=store,
            home=Path(scratch),
            cwd=Path(scratch),
            sources=(log,),
            settings=settings,
        )
        run_agents(context)
        while packet := next_packet(context):
            numbers = {(message.session, message.turn): message.n for message in packet.messages}
            sent |= numbers.keys()
            counts.update(packets=1, message_bytes=sum(len(m.text.encode()) for m in packet.messages))
            answer = [
                {"rule": rule["rule"], "evidence": cited}
                for rule in rules
                if (cited := [numbers[place] for place in places(rule) if place in numbers])
            ]
            submit_packet(context, packet.issue, json.dumps({"rules": answer}))
        found = [
            {"evidence": [{"session": moment.session, "turn": moment.turn} for moment in candidate.moments]}
            for candidate in candidates.find(store)
        ]
    evidence = set().union(*map(places, rules))
    counts.update(score["tally"](found, labels), evidence=len(evidence), kept=len(evidence & sent))
    return counts


def report(name: str, counts: Counter) -> None:
    print(
        f"{name:15} {counts['packets']:3} packets, evidence kept {counts['kept']}/{counts['evidence']}, "
        f"{counts['message_bytes'] / counts['log_bytes']:.1%} of the log's bytes, "
        f"top-5 {counts['hits5']}/{counts['slots5']}, found in 20 {counts['hits20']}/{counts['slots20']}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--bytes", type=int, help="the size of a packet")
    arguments = parser.parse_args()
    total = Counter()
    for log in sorted(arguments.corpus.glob("turns/*.jsonl")):
        counts = measure(arguments.corpus.resolve(), log.stem, arguments.bytes)
        total.update(counts)
        report(log.stem, counts)
    report("all", total)


if __name__ == "__main__":
    main()
