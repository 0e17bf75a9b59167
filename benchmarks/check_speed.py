"""The replay of 50 checks over 100,000 actions, as a multiple of parsing those commands once.

python benchmarks/check_speed.py ../shared/corpus [ACTIONS]

The actions are the raw corpus's, repeated. Each copy's commands differ, so that none is parsed from a cache.
"""

import gc
import itertools
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import yaml

from consolidate.checks.proposing.habits import Habits
from consolidate.checks.proposing.shapes import propose
from consolidate.checks.replay import Subject, replay
from consolidate.checks.shell import parser, steps_of
from consolidate.core import names
from consolidate.core.issues import run_agents
from consolidate.records.turns import Project
from consolidate.service.opening import open_workspace
from consolidate.store import actions, projects

CHECKS = 50
DATA = Path(__file__).parent / "data"


def seconds(work):
    """The least CPU time of three runs."""
    times = []
    for _ in range(3):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def copies(done):
    for copy in itertools.count():
        for each in done:
            text = f"{each.text}\n# {copy}" if each.kind == "run" else each.text
            yield replace(each, text=text, key=f"{each.key} {copy}", session=f"{each.session} {copy}")


def main():
    gc.set_threshold(50_000)  # As the command does.
    count = int(sys.argv[2]) if sys.argv[2:] else 100_000
    lessons = [case["lesson"] for case in yaml.safe_load((DATA / "checks_tuning.yaml").read_bytes())]
    proposed = [check for lesson in lessons for check in propose(lesson, Habits())]
    # Every other one, so that all shapes are among them.
    subjects = [Subject(str(at), check) for at, check in enumerate(proposed[::2][:CHECKS])]
    with (
        tempfile.TemporaryDirectory() as folder,
        open_workspace(Path(folder), sources=[Path(sys.argv[1], "raw")]) as context,
    ):
        run_agents(context, names.MOMENT_EXTRACTOR)
        store = context.store
        sessions = (own for name in projects.names(store) for own in actions.by_session(store, name).values())
        many = list(itertools.islice(copies([a for own in sessions for a in own if a.kind != "stop"]), count))
        store.apply(actions.SaveActions(Project(name="many"), many, ""))
        commands = [each.text for each in many if each.kind == "run"]
        parse = parser().parse
        tree = seconds(lambda: all(parse(each.encode()) for each in commands))
        steps = seconds(lambda: sum(len(steps_of(each)) for each in commands))
        whole = seconds(lambda: replay(context, "many", subjects))
    print(
        f"{len(subjects)} checks over {len(many):,} actions, {len(commands):,} of them commands: {whole:.1f} s"
    )
    print(
        f"{whole / tree:.1f} times tree-sitter alone ({tree:.1f} s), {whole / steps:.1f} times reading their steps"
    )


if __name__ == "__main__":
    main()
