"""Time whole commands on a machine with many projects, today's beside the last release's.

usage: python benchmarks/many_projects.py CORPUS [--projects 50] [--sessions 3000]

Each project is a git repository with Claude Code transcripts, which its prompt history repeats.
Its prompts are a stretch of those in the turn logs under CORPUS, in the order in which they were typed.
Times are CPU seconds, with those of git included. The last column is the ratio of elapsed times.
"""

import argparse
import compileall
import json
import os
import re
import subprocess
import sys
import tempfile
import time
import uuid
from datetime import UTC, datetime, timedelta
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(CHECKOUT / "tests"))

from support.release import Release  # noqa: E402
from support.transcripts import claude_reply, claude_result, claude_user, jsonl, text_block  # noqa: E402

PROMPTS_A_SESSION = 8
TOOL_CALLS_A_PROMPT = 3
PHRASE = "the codeword is marzipan"
RUN = ("run", "--all")
STEPS = {
    "first run": RUN,
    "run with nothing new": RUN,
    "teach --user": ("teach", "--user", "Always run the tests before you commit."),
    "run after teach": RUN,
    "forget phrase": ("forget", "phrase", PHRASE, "--yes"),
    "run after forget": RUN,
}


def read_prompts(corpus: Path) -> list[str]:
    logs = sorted(corpus.glob("**/turns/*.jsonl"))
    rows = (json.loads(line) for log in logs for line in log.read_bytes().splitlines())
    return [row["text"] for row in rows if row["role"] == "user"]


def write_session(home: Path, folder: Path, number: int, prompts: list[str]) -> None:
    session, records, history = str(uuid.UUID(int=number, version=4)), [], []
    for n, prompt in enumerate(prompts):
        at = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(hours=number, minutes=5 * n)
        common = {"sessionId": session, "cwd": str(folder), "timestamp": f"{at:%FT%T}.000Z"}
        records.append(claude_user(prompt, f"{n:08}{session[8:]}", **common))
        millis = int(at.timestamp() * 1000)
        history.append({"display": prompt, "timestamp": millis, "project": str(folder), "sessionId": session})
        for call in range(TOOL_CALLS_A_PROMPT):
            use = {"type": "tool_use", "id": "t1", "name": "Bash", "input": {"command": "make test"}}
            records.append(claude_reply(use, f"m{number}-{n}-{call}", **common))
            records.append(claude_result("one line of output\n" * 100, **common))
        records.append(
            claude_reply(text_block("That is done, and the tests pass."), f"m{number}-{n}", **common)
        )
    slug = re.sub("[^A-Za-z0-9]", "-", str(folder))
    jsonl(home / ".claude" / "projects" / slug / f"{session}.jsonl", records)
    jsonl(home / ".claude" / "history.jsonl", history, "a")


def build_home(home: Path, prompts: list[str], projects: int, sessions: int) -> None:
    each = sessions // projects
    for project in range(projects):
        folder = home / "code" / f"project-{project:02}"
        folder.mkdir(parents=True)
        (folder / "CLAUDE.md").write_text(
            f"# Project {project}\n\n- Keep functions short.\n", encoding="utf-8"
        )
        for command in (
            "init -q -b main",
            f"remote add origin https://example.com/team/{folder.name}.git",
            "add .",
            "-c user.name=Someone -c user.email=someone@example.com commit -q -m Start",
        ):
            subprocess.run(["git", *command.split()], cwd=folder, env=environment(home), check=True)
        first = project * len(prompts) // projects
        dealt = [prompts[(first + n) % len(prompts)] for n in range(each * PROMPTS_A_SESSION)]
        if project == 0:
            dealt[0] += f" Also, {PHRASE}."
        for n in range(each):
            own = dealt[n * PROMPTS_A_SESSION : (n + 1) * PROMPTS_A_SESSION]
            write_session(home, folder, n * projects + project, own)


def environment(home: Path) -> dict[str, str]:
    # Idle threads spin, which would count as CPU time.
    one_thread = {"OPENBLAS_NUM_THREADS": "1", "TOKENIZERS_PARALLELISM": "false"}
    return {
        "PATH": os.environ["PATH"],
        "HOME": str(home),
        "CONSOLIDATE_HOME": str(home / "store"),
    } | one_thread


def side_by_side(machines: dict[Path, Path], *arguments: str) -> list[tuple[float, float]]:
    """Run Python in each home with its source, all at once, so that other load slows them alike.

    Return the CPU time and the elapsed time of each.
    """
    began = time.perf_counter()
    processes = [
        subprocess.Popen(
            [sys.executable, *arguments],
            cwd=home / "code" / "project-00",
            env=environment(home) | {"PYTHONPATH": str(source)},
            stdout=subprocess.DEVNULL,
        )
        for home, source in machines.items()
    ]
    times = {}
    for _ in processes:
        pid, status, usage = os.wait3(0)
        if status:
            raise SystemExit(f"{' '.join(arguments)} failed.")
        times[pid] = usage.ru_utime + usage.ru_stime, time.perf_counter() - began
    return [times[process.pid] for process in processes]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--projects", type=int, default=50)
    parser.add_argument("--sessions", type=int, default=3000)
    options = parser.parse_args()
    if not (prompts := read_prompts(options.corpus)):
        parser.error(f"There is no turns/*.jsonl with prompts under {options.corpus}.")

    print(
        f"{options.projects} projects, {options.sessions:,} sessions, {len(prompts):,} prompts to deal from"
    )
    print(f"{'CPU seconds':22}{'release':>9}{'today':>9}{'ratio':>9}{'elapsed':>9}")
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder).resolve()
        machines = {
            scratch / "a": Release(scratch / "release").folder / "src",
            scratch / "b": CHECKOUT / "src",
        }
        for home, source in machines.items():
            build_home(home, prompts, options.projects, options.sessions)
            # An installed package comes compiled.
            compileall.compile_dir(source, quiet=1)
        for step, arguments in STEPS.items():
            (release, waited), (today, waits) = side_by_side(machines, "-m", "consolidate", *arguments)
            ratios = f"{today / release:9.2f}{waits / waited:9.2f}"
            print(f"{step:22}{release:9.2f}{today:9.2f}{ratios}", flush=True)


if __name__ == "__main__":
    main()
