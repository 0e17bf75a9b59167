"""How the time and memory of `consolidate run` grow with one project, and what one more session costs.

usage: python benchmarks/mining.py [TURNS]

The turns are invented: tasks drawn from a large vocabulary, with the example rules and chatter mixed in.
Times are CPU seconds of the three mining agents, each run as a process of its own.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

EXAMPLES = Path(__file__).resolve().parents[1] / "training" / "examples"
COMMAND = str(Path(sys.executable).with_name("consolidate"))
AGENTS = ("moment-extractor", "cluster-detector", "candidate-promoter")
TURNS_A_SESSION, SESSIONS_A_FILE = 10, 50


def wordings(kind: str) -> list[str]:
    lines = (EXAMPLES / f"{kind}.en.txt").read_text(encoding="utf-8").splitlines()
    return [text for line in lines if not line.startswith("#") for text in line.split(" | ")]


def write_sessions(path: Path, sessions: range) -> None:
    draw = random.Random(sessions.start)
    rules, chatter = wordings("rules"), wordings("chatter")
    vocabulary = sorted({word for text in rules + chatter for word in text.split() if len(word) > 4})

    def clause() -> str:
        # Few clauses are typed twice in the same words, and only distinct ones cost time.
        about = " ".join(draw.sample(vocabulary, 2))
        return f"{draw.choice(rules if draw.random() < 0.1 else chatter).rstrip('?')} for the {about}."

    with path.open("w", encoding="utf-8") as file:
        for session in sessions:
            for _ in range(TURNS_A_SESSION):
                text = " ".join(clause() for _ in range(draw.choice((1, 1, 1, 2, 3))))
                print(
                    json.dumps({"project": "p", "session": f"s{session}", "role": "user", "text": text}),
                    file=file,
                )


def run(folder: Path) -> tuple[list[float], float]:
    """Return each agent's CPU seconds, and the highest peak of memory in MB."""
    env = {"HOME": str(folder), "CONSOLIDATE_HOME": str(folder / "store"), "OPENBLAS_NUM_THREADS": "1"}
    env["TOKENIZERS_PARALLELISM"] = "false"
    seconds, peak = [], 0.0
    for agent in AGENTS:
        arguments = [COMMAND, "run", agent, "--source", str(folder / "logs")]
        with subprocess.Popen(arguments, env=env, cwd=folder, stdout=subprocess.DEVNULL) as process:
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise SystemExit(f"{agent} failed.")
        seconds.append(usage.ru_utime + usage.ru_stime)
        peak = max(peak, usage.ru_maxrss / 1024)
    return seconds, peak


def report(name: str, folder: Path) -> float:
    seconds, peak = run(folder)
    print(
        f"{name:22} {sum(seconds):7.1f} s ({' + '.join(f'{s:.1f}' for s in seconds)}), {peak:.0f} MB",
        flush=True,
    )
    return sum(seconds)


def measure(turns: int) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as scratch:
        folder, sessions = Path(scratch), turns // TURNS_A_SESSION
        (folder / "logs").mkdir()
        for first in range(0, sessions, SESSIONS_A_FILE):
            write_sessions(
                folder / "logs" / f"{first}.jsonl", range(first, min(first + SESSIONS_A_FILE, sessions))
            )
        whole = report(f"{turns:,} turns", folder)
        write_sessions(folder / "logs" / "new.jsonl", range(sessions, sessions + 1))
        return whole, report("  and one more session", folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("turns", type=int, nargs="?", default=100_000)
    turns = parser.parse_args().turns
    (small, _), (large, added) = measure(turns // 10), measure(turns)
    print(
        f"Ten times the turns take {large / small:.1f} times as long. One more session takes {added / large:.1%}."
    )


if __name__ == "__main__":
    main()
