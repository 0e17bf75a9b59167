"""Time all upkeep on 1,000, 10,000 and 100,000 invented notes, and then on 1,000 more.

Each size is measured in a process of its own, after a warm-up that loads the embedder and every module, so
that fixed costs do not flatter the ratios. Times are CPU seconds.
"""

import argparse
import json
import random
import re
import resource
import subprocess
import sys
import tempfile
import time
from importlib.util import find_spec
from itertools import accumulate
from pathlib import Path
from statistics import mean

from consolidate.core.context import Context
from consolidate.core.issues import run_agents
from consolidate.memory.importing import import_files
from consolidate.memory.search.queries import search
from consolidate.service.pipeline import AGENTS
from consolidate.settings import Settings
from consolidate.store.database import Store

UPKEEP = (
    "indexer",
    "decay-analyzer",
    "cluster-detector",
    "semantic-merge",
    "relationship-discovery",
    "ltm-promoter",
)
MORE = 1000
DAY = 86400


def vocabulary():
    """The whole words that the embedder knows. Made-up ones would all look alike to it."""
    folder = Path(find_spec("wordllama").origin).with_name("tokenizers")
    tokens = json.loads((folder / "l2_supercat_tokenizer_config.json").read_bytes())["model"]["vocab"]
    return [token[1:] for token in tokens if re.fullmatch("▁[a-z]{5,}", token)]


WORDS = vocabulary()
ZIPF = list(accumulate(1 / (rank + 10) for rank in range(len(WORDS))))


def notes(count, now):
    """Words and entities follow Zipf's law. Of 100 notes, 3 are copies, 3 rewordings, 1 a rival and 1 is used."""
    rng, texts = random.Random(1), []
    for number in range(count):
        draw = rng.random() if texts else 1
        if draw < 0.07:
            words = rng.choice(texts).split()
            if draw > 0.06:
                words[-1] = str(rng.randrange(1000))
            elif draw > 0.03:
                words = [*words[3:], "and", *words[:3]]
        else:
            words = [*rng.choices(WORDS, cum_weights=ZIPF, k=rng.randint(6, 18)), str(rng.randrange(1000))]
        texts.append(" ".join(words))
        yield {
            "id": f"note-{number}",
            "content": texts[-1],
            "entities": rng.choices(WORDS, cum_weights=ZIPF, k=2),
            "meta": {"tags": [rng.choice(WORDS[:50])]},
            "use_count": 6 * (rng.random() < 0.01),
            "created_at": now - 20 * DAY,
            "last_used": now - rng.uniform(0, 15 * DAY),
        }


def timed(action):
    start = time.process_time()
    action()
    return time.process_time() - start


def upkeep(context):
    for agent in UPKEEP:
        [report] = run_agents(context, agent)
        if report.failures or report.deferred:
            raise SystemExit(f"{agent} did not finish: {report}")


def measure(count, only_first=False):
    with tempfile.TemporaryDirectory() as name, Store.open(Path(name, "store")) as store:
        folder, now = Path(name), time.time()
        settings = Settings.from_dict({"memory": {"vault": folder / "vault"}, "queue": {"rate_limit": 0}})
        context = Context(
            agents=AGENTS, store=store, home=folder, cwd=folder, settings=settings, clock=lambda: now
        )
        rows = notes(count + MORE, now)

        def add(number):
            with (path := folder / "memories.jsonl").open("w") as file:
                file.writelines(json.dumps(next(rows)) + "\n" for _ in range(number))
            return timed(lambda: import_files(context, [path]))

        result = {"import": add(count), "first run": timed(lambda: upkeep(context))}
        if only_first:
            return result
        result["idle run"] = timed(lambda: upkeep(context))
        add(MORE)
        result[f"{MORE:,} more"] = timed(lambda: upkeep(context))
        search(context, WORDS[0])
        result["search"] = timed(lambda: search(context, " ".join(WORDS[100:103])))
        result["merges"] = store.value("SELECT count(*) FROM memories WHERE merged")
        result["relations"] = store.value("SELECT count(*) FROM relations WHERE relation_type = 'related'")
    # macOS counts bytes, and Linux kilobytes.
    unit = 2**20 if sys.platform == "darwin" else 1024
    return result | {"peak MB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // unit}


def first_step():
    """Compare one run on 10,000 with ten on 1,000 around it, so that other load on the machine hits both alike."""
    small = [measure(1000, only_first=True) for _ in range(5)]
    large = measure(10_000, only_first=True)
    small += [measure(1000, only_first=True) for _ in range(5)]
    return large["first run"] / mean(each["first run"] for each in small)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=[1000, 10_000, 100_000])
    parser.add_argument("--here", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    measure(200)
    if options.here:
        print(json.dumps(measure(options.sizes[0])))
        return
    for size in options.sizes:
        result = json.loads(subprocess.check_output([sys.executable, __file__, "--here", str(size)]))
        figures = ", ".join(f"{name} {round(value, 3)}" for name, value in result.items())
        print(f"{size:>7,}: {figures}", flush=True)
    steps = sorted(first_step() for _ in range(5))
    print(
        f"10,000 cost {steps[2]:.1f} times 1,000 (the median of five, from {steps[0]:.1f} to {steps[-1]:.1f})"
    )


if __name__ == "__main__":
    main()
