"""The rewrite engine's share of a hook call with 1,000 rules, as a multiple of `python -c pass`.

python benchmarks/rewrite_speed.py
"""

import compileall
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import consolidate
from consolidate.rewrite.compiler import compile_rules
from consolidate.rewrite.cues import Background, cues
from consolidate.rewrite.lessons import lesson_block
from consolidate.rewrite.rewriter import MAX_PROMPT
from consolidate.rewrite.snapshot import RulesSnapshot, snapshot_path

RULES = 1000
ROUNDS = 40
TOPICS = ["test", "commit", "PR", "plan", "docs", "release", "package", "review", "bug", "helper"]
CALL = (
    "import json, sys; from consolidate.rewrite.hook import context_for;"
    "assert bool(context_for(*sys.argv[1:5])) == (sys.argv[2] == 'apply')"
)


def cpu_seconds(arguments):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([sys.executable, "-c", *arguments], check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main():
    compileall.compile_dir(Path(consolidate.__file__).parent, quiet=1)  # as an installer does
    rng = random.Random(0)
    vocabulary = ["".join(rng.choices("bcdfghklmnprtaeiou", k=7)) for _ in range(3000)]

    def sentence(length):
        return " ".join([*rng.sample(TOPICS, 2), *rng.choices(vocabulary, k=length)])

    texts = [sentence(10) for _ in range(RULES)]
    file = "".join(lesson_block(f"l{n}", t, cues(t, [], Background()), 0) for n, t in enumerate(texts))
    start = time.process_time()
    packed = compile_rules({"lessons.pl": file}).ruleset.packed
    print(f"{RULES} rules compile in {time.process_time() - start:.2f} s to {len(packed) / 1e6:.1f} MB")
    with tempfile.TemporaryDirectory() as store:
        for project, only in (("apply", None), ("shadow", [])):
            path = Path(snapshot_path(store, project))
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(RulesSnapshot(project, 1, only, packed).encode())
        cases = {
            "python -c pass": ["pass"],
            "shadow": [CALL, store, "shadow", sentence(30), "s"],
            "apply, 30 words": [CALL, store, "apply", sentence(30), ""],
            "apply, longest prompt": [CALL, store, "apply", sentence(5000)[:MAX_PROMPT], ""],
        }
        rounds = [{name: cpu_seconds(arguments) for name, arguments in cases.items()} for _ in range(ROUNDS)]
    medians = {name: statistics.median(times[name] for times in rounds) for name in cases}
    for name, seconds in medians.items():
        print(f"{name:24}{seconds * 1000:6.1f} ms {seconds / medians['python -c pass']:5.1f} x")


if __name__ == "__main__":
    main()
