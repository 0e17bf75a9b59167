"""The CPU time of the whole `consolidate audit`, on a file of real lines and on one ten times as long.

python benchmarks/audit_speed.py ../shared/corpus/instructions
"""

import json
import os
import random
import re
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from consolidate.lessons.files.loaded import MAX_BYTES


def grown(lines, count):
    """Repeat real lines, with a third of the long words of each copy renamed, as another part of a project would."""
    chance = random.Random(0)

    def renamed(at):
        copy = "x" * bool(at // len(lines)) + "abcdefghijklmnopqrstuvwxyz"[at // len(lines) % 26]
        line = lines[at % len(lines)]
        return re.sub(
            r"[a-z]{5,}", lambda word: word[0] + copy * (at >= len(lines) and chance.random() < 1 / 3), line
        )

    return "\n".join(map(renamed, range(count)))


def seconds(text):
    with tempfile.TemporaryDirectory() as home:
        (project := Path(home, "shop")).mkdir()
        subprocess.run(["git", "init", "-q"], cwd=project, check=True)
        (project / "CLAUDE.md").write_text(text, encoding="utf-8")
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        command = [sys.executable, "-m", "consolidate", "audit", "--json"]
        subprocess.run(
            command, cwd=project, env={"HOME": home, "PATH": os.environ["PATH"]}, capture_output=True
        )
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main(corpus):
    files = (json.loads(each.read_text(encoding="utf-8"))["files"] for each in sorted(corpus.glob("*.json")))
    lines = [
        line
        for each in files
        for name, text in each.items()
        if name.endswith(".md")
        for line in text.split("\n")
    ]
    times = {count: seconds(grown(lines, count)) for count in (300, 3000, 30_000)}
    for count, taken in times.items():
        ratio = f", {taken / times[count // 10]:.1f} times that of a tenth" if count // 10 in times else ""
        print(f"{count:,} lines: {taken:.2f} s{ratio}")
    print(f"Past the limit: {seconds('x' * (MAX_BYTES + 1)):.2f} s")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
