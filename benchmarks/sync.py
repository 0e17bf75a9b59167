"""Time `sync`, `backup`, `import` and `history` as whole commands, at two sizes.

usage: python benchmarks/sync.py CORPUS [--turns 20000 200000] [--keep FOLDER]

The prompts and replies are dealt from the turn logs under CORPUS into sessions of 20 turns in 20 git repositories.
A laptop reads them and syncs, and an empty desktop receives them. Times are CPU seconds.
The laptop's first run takes most of the time. With --keep, its store is built once, and used again by later calls.
"""

import argparse
import compileall
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(CHECKOUT / "tests"))

from support.actions import claude_call  # noqa: E402
from support.transcripts import claude_reply, claude_user, jsonl, text_block  # noqa: E402

PROJECTS, SESSION_TURNS, CALLS_A_TURN = 20, 20, 5
QUERIES = {
    "common words": "run the tests",
    "a name": "README",
    "other words": "why did we drop the flaky login cache",
}


def exchanges(corpus):
    rows = [
        json.loads(line)
        for log in sorted(corpus.glob("**/turns/*.jsonl"))
        for line in log.read_bytes().splitlines()
    ]
    return [
        (a["text"] if a["role"] != "user" else "", b["text"])
        for a, b in pairwise(rows)
        if b["role"] == "user"
    ]


class Machine:
    def __init__(self, folder):
        self.home = folder
        (folder / "store").mkdir(parents=True, exist_ok=True)
        self.env = {
            "PATH": os.environ["PATH"],
            "HOME": str(folder),
            "CONSOLIDATE_HOME": str(folder / "store"),
        }

    def cost(self, *arguments):
        """Return a command's CPU seconds and its peak memory in MB."""
        command = [sys.executable, "-m", "consolidate", *map(str, arguments)]
        with tempfile.TemporaryFile() as output:
            process = subprocess.Popen(command, env=self.env, cwd=self.home, stdout=output, stderr=output)
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = status
            output.seek(0)
            assert status == 0, output.read().decode()
        return round(usage.ru_utime + usage.ru_stime, 2), usage.ru_maxrss // 1024

    def medians(self, commands):
        """Run the commands in turns, so that they share the machine's load."""
        rounds = [{name: self.cost(*command)[0] for name, command in commands.items()} for _ in range(5)]
        return {name: statistics.median(each[name] for each in rounds) for name in commands}


def write_history(home, said, turns):
    for project in range(PROJECTS):
        folder, rows = home / f"project-{project}", []
        subprocess.run(["git", "init", "-q", folder], check=True)
        subprocess.run(
            ["git", "-C", folder, "remote", "add", "origin", f"https://example.invalid/{project}"], check=True
        )
        for n in range(project * turns // PROJECTS, (project + 1) * turns // PROJECTS):
            at = datetime(2025, 1, 1, tzinfo=UTC) + timedelta(minutes=2 * n)
            common = {
                "project": str(folder),
                "session": f"session-{n // SESSION_TURNS}",
                "ts": f"{at:%FT%T}Z",
            }
            reply, prompt = said[n % len(said)]
            rows += [common | {"role": "assistant", "text": reply}, common | {"role": "user", "text": prompt}]
        jsonl(home / "logs" / f"{project}.jsonl", rows)
    (home / "store" / "config.toml").write_text(f'[sources]\nalso = ["{home / "logs"}"]\n')


def write_new_session(home, said):
    common, records = (
        {"sessionId": "new", "cwd": str(home / "project-0"), "timestamp": "2026-09-01T10:00:00Z"},
        [],
    )
    for n, (reply, prompt) in enumerate(said[:SESSION_TURNS]):
        records += [
            claude_reply(text_block(reply), f"m{n}", **common),
            claude_user(prompt, f"u{n}", **common),
        ]
        for call in range(n * CALLS_A_TURN, (n + 1) * CALLS_A_TURN):
            records += claude_call("Bash", {"command": f"pytest -q tests/test_{call}.py"}, call, **common)
    jsonl(home / ".claude" / "projects" / "project-0" / "new.jsonl", records)


def files_in(folder):
    return {path: (path.stat().st_size, path.stat().st_mtime_ns) for path in folder.rglob("*.jsonl")}


def built(folder, said, turns):
    """Return a laptop that has read and mined its history, and has never synced."""
    laptop, kept = Machine(folder / "laptop"), folder / "built"
    store = laptop.home / "store"
    if kept.exists():
        shutil.rmtree(store)
        shutil.rmtree(laptop.home / ".claude", ignore_errors=True)
        shutil.copytree(kept, store)
    else:
        write_history(laptop.home, said, turns)
        print(json.dumps({"turns": turns, "first run": laptop.cost("run", "--all", "--rate-limit", "0")}))
        shutil.copytree(store, kept)
    return laptop


def measure(laptop, scratch, said):
    desktop, folder = Machine(scratch / "desktop"), scratch / "carried"
    laptop.cost("run", "--all")
    found = laptop.medians({"idle run, without sync": ["run", "--all"]})
    found["first sync, sending"] = laptop.cost("sync", folder)
    found["first sync, receiving"] = desktop.cost("sync", folder)
    before = files_in(folder)
    found["folder, MB"] = round(sum(size for size, _ in before.values()) / 1e6, 1)
    searches = {f"history, {name}": ["history", "--all", query] for name, query in QUERIES.items()}
    found |= laptop.medians({"idle sync": ["sync"], "status": ["status"], **searches})
    write_new_session(laptop.home, said)
    laptop.cost("run", "--all")
    written = [state[0] for path, state in files_in(folder).items() if before.get(path) != state]
    found["one new session, KB"] = round(sum(written) / 1e3, 1)
    found["receiving it"] = desktop.cost("sync")
    found["backup"] = laptop.cost("backup", scratch / "backup")
    found["restore"] = Machine(scratch / "new").cost("import", scratch / "backup")
    found["forget, with its sync"] = laptop.cost("forget", "phrase", "the codeword is marzipan", "--yes")
    found["the other's sync after it"] = desktop.cost("sync")
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--turns", type=int, nargs="+", default=[20_000, 200_000])
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the built stores")
    options = parser.parse_args()
    compileall.compile_dir(CHECKOUT / "src", quiet=1)
    said = exchanges(options.corpus)
    for turns in options.turns:
        with tempfile.TemporaryDirectory() as scratch:
            laptop = built((options.keep or Path(scratch)).resolve() / str(turns), said, turns)
            print(json.dumps({"turns": turns} | measure(laptop, Path(scratch).resolve(), said)), flush=True)


if __name__ == "__main__":
    main()
