"""What a real model finds in unfiltered transcripts, as the coding tools wrote them.

    python benchmarks/drafting_raw.py CORPUS STORES EXCHANGE PROJECT...

Packets are exchanged as in drafting_model.py. The projects are those in CORPUS/raw.
"""

import runpy
import sys
from collections import Counter
from pathlib import Path

from drafting_model import Trial


def main() -> None:
    corpus, stores, exchange = (Path(each).resolve() for each in sys.argv[1:4])
    exchange.mkdir(parents=True, exist_ok=True)
    score = runpy.run_path(str(corpus / "score.py"))
    labels = {k: v for path in corpus.glob("**/rules.jsonl") for k, v in score["load_rules"](path).items()}
    total, waiting = Counter(), []
    for project in sys.argv[4:]:
        trial = Trial(f"raw-{project}", stores / f"raw-{project}", exchange)
        (trial.folder / "leased").mkdir(parents=True, exist_ok=True)
        read = ("run", "--all", "--source", corpus / "raw" / project, "--project", trial.folder)
        trial.call(*read)
        if packets := trial.step(merging=True):
            waiting += packets
            continue
        trial.call(*read)
        found = [each for each in trial.call("candidates", "--all") if each["sessions"] >= 3]
        [log] = corpus.glob(f"**/turns/{project}.jsonl")
        counts = score["as_in_log"](found, log)
        counts.update(score["tally"](found, labels[project]))
        total.update(counts)
        print(f"{project:15} {score['summary'](counts)}")
    print("\n".join(f"waits: {path}" for path in waiting) or f"{'all':15} {score['summary'](total)}")


if __name__ == "__main__":
    main()
