"""The installed hook with 1,000 lessons or 200 checks, as a multiple of `python -c pass`, and the idle scheduler's CPU.

python benchmarks/hook_speed.py
"""

import compileall
import itertools
import json
import os
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import consolidate
from consolidate.hook_files import locks
from consolidate.records.checks import Check, CheckMode
from consolidate.records.lessons import Lesson
from consolidate.store.checks import SaveChecks
from consolidate.store.database import Store
from consolidate.store.lessons import SaveLesson

LESSONS = 1000
CHECKS = 200
ROUNDS = 30
IDLE_SECONDS = 20
BASELINE = "python -c pass"
TOPICS = ["test", "commit", "PR", "plan", "docs", "release", "package", "review", "bug", "helper"]
PROGRAMS = Path(sys.executable).parent

rng = random.Random(0)
VOCABULARY = ["".join(rng.choices("bcdfghklmnprtaeiou", k=7)) for _ in range(3000)]


def sentence(length):
    return " ".join([*rng.sample(TOPICS, 2), *rng.choices(VOCABULARY, k=length)])


def command(*arguments):
    subprocess.run([PROGRAMS / "consolidate", *arguments], check=True, capture_output=True)


def write_log(path, project, texts):
    rows = (
        {"session": f"{path.stem}-{n}", "role": "user", "text": t, "project": str(project)}
        for n, t in enumerate(texts)
    )
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def definition(number):
    """Checks of each kind, on everyday programs. Each concerns other words or files."""
    word, program = VOCABULARY[number], rng.choice(["git", "npm", "make", "docker", "gh", "cargo"])
    shapes = [
        {"run": [f"{program} {word}"]},
        {"run": [word], "unless_ran": [f"{program} check-{word}"]},
        {"edit": [f"{word}/**"], "adds": [word]},
        {"read": [f"*.{word}"]},
    ]
    return shapes[number % len(shapes)] if number else {"run": ["git push"], "with": ["--force"]}


def make_project(folder, store, mode):
    """A repository with an open candidate and 1,000 lessons, a twentieth of them personal."""
    subprocess.run(["git", "init", "-q", folder], check=True)
    log = write_log(
        folder.with_suffix(".jsonl"), folder, ["Always use uv to install packages, never pip"] * 3
    )
    command("run", "--all", "--source", log)
    at = "2026-01-01T00:00:00Z"
    lessons = [
        Lesson(id=f"{n:012x}", project=str(folder), text=sentence(10), personal=n % 20 == 0, created_at=at)
        for n in range(LESSONS)
    ]
    with Store.open(store) as opened:
        opened.apply(*(SaveLesson(lesson, at) for lesson in lessons))
        if mode == "checks":
            common = {"project": str(folder), "mode": CheckMode.BLOCK, "created_at": at, "changed_at": at}
            checks = [
                Check(id=lesson.id, lesson=lesson.id, definition=definition(n), **common)
                for n, lesson in enumerate(lessons[:CHECKS])
            ]
            opened.apply(SaveChecks(checks))
    command("run", "lesson-writer")
    if mode == "apply":
        command("rewrite", "gate", "--project", folder)
        command("rewrite", "mode", "apply", "--project", folder)
    return folder


@contextmanager
def run_writing(folder):
    """Keep a run busy storing new transcripts."""
    folder.mkdir()
    for number in range(8000):
        write_log(folder / f"t{number}.jsonl", folder, [f"Always {sentence(12)}" for _ in range(20)])
    arguments = [PROGRAMS / "consolidate", "run", "moment-extractor", "--source", folder]
    with subprocess.Popen(arguments, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as run:
        run.stderr.readline()  # Its first line of progress.
        yield
        assert run.poll() is None, "the run ended before the measurement did"
        run.terminate()


def children_cpu():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(arguments, event, expected):
    cpu, wall = children_cpu(), time.perf_counter()
    done = subprocess.run(arguments, input=json.dumps(event), capture_output=True, text=True, check=True)
    assert expected in done.stdout, done.stdout
    return children_cpu() - cpu, time.perf_counter() - wall


def compare(title, store, projects, sessions):
    shadow, apply, checks = projects
    hook = [PROGRAMS / "consolidate-hook", "codex", "--store", store]

    def call(name, **tool_input):
        return {"hook_event_name": "PreToolUse", "tool_name": name, "tool_input": tool_input}

    start, prompt, end = (
        {"hook_event_name": name} for name in ("SessionStart", "UserPromptSubmit", "SessionEnd")
    )
    cases = {
        BASELINE: ([sys.executable, "-c", "pass"], {}, shadow, ""),
        "session start, asking": (hook, start, shadow, "Is this a rule?"),
        "prompt, shadow": (hook, prompt, shadow, ""),
        "prompt, apply": (hook, prompt, apply, "additionalContext"),
        "prompt, with checks": (hook, prompt, checks, ""),
        "unrelated command": (hook, call("Bash", command="git status --short && ls src | head"), checks, ""),
        "unrelated edit": (hook, call("Write", file_path="src/a.py", content=sentence(500)), checks, ""),
        "plain command, matched": (
            hook,
            call("Bash", command="cd src && git push origin | tail"),
            checks,
            "",
        ),
        "parsed command": (
            hook,
            call("Bash", command='(cd src; git push "$(git remote)") || true'),
            checks,
            "",
        ),
        "stopped command": (hook, call("Bash", command="(cd src && git push -f)"), checks, "deny"),
        "session end": (hook, end, shadow, ""),
    }
    times = {name: [] for name in cases}
    for _ in range(ROUNDS):
        (store / "hooks" / "ledger.jsonl").unlink(missing_ok=True)
        for name, (arguments, event, folder, expected) in cases.items():
            fields = event | {"cwd": str(folder), "session_id": str(next(sessions))}
            times[name].append(measure(arguments, fields | {"prompt": sentence(30)}, expected))
    medians = {
        name: [statistics.median(kind) for kind in zip(*each, strict=True)] for name, each in times.items()
    }
    print(f"\n{title:26}{'CPU':>15}{'wall':>16}")
    for name, pair in medians.items():
        cells = (
            f"{own * 1000:6.1f} ms {own / base:4.1f} x"
            for own, base in zip(pair, medians[BASELINE], strict=True)
        )
        print(f"{name:25}", *cells, sep="")


def idle_share():
    """Return the share of a core that a waiting scheduler takes. This needs Linux."""

    def cpu(process):
        threads = Path(f"/proc/{process.pid}/task").iterdir()
        return sum(int((thread / "schedstat").read_text().split()[0]) for thread in threads) / 1e9

    with subprocess.Popen([PROGRAMS / "consolidate", "watch"], stderr=subprocess.PIPE) as watch:
        watch.stderr.readline()
        time.sleep(6)
        before = cpu(watch)
        time.sleep(IDLE_SECONDS)
        share = (cpu(watch) - before) / IDLE_SECONDS
        watch.terminate()
    return share


def main():
    compileall.compile_dir(Path(consolidate.__file__).parent, quiet=1)  # as an installer does
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch).resolve()
        store, sessions = home / "store", itertools.count()
        kept = {name: os.environ[name] for name in ("PATH", "LANG", "PYTHONPATH") if name in os.environ}
        os.environ.clear()
        os.environ.update(kept, HOME=str(home), CONSOLIDATE_HOME=str(store))
        os.chdir(home)
        (home / ".claude" / "projects").mkdir(parents=True)
        command("run", "--all")
        print(f"An idle scheduler takes {idle_share():.2%} of a core.")
        projects = [make_project(home / mode, store, mode) for mode in ("shadow", "apply", "checks")]
        # As if a scheduler were running, so that no session's end starts a run beside the one that is measured.
        locks.acquire(str(store), locks.SCHEDULER)
        compare("Store at rest", store, projects, sessions)
        with run_writing(home / "busy"):
            compare("While a run is writing", store, projects, sessions)
        assert not (store / "hooks" / "faults.jsonl").exists()


if __name__ == "__main__":
    main()
