"""The replay of 50 checks over 100,000 actions, as a multiple of parsing those commands once.

python benchmarks/check_speed.py ../shared/corpus [ACTIONS]

The sessions are the raw corpus's, repeated. Each copy has folders and file names of its own, so that nothing that the
replay remembers of one copy serves another. Reading transcripts again, for what edits added, is not included.
"""

import gc
import re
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
from consolidate.records.turns import Project, Turn
from consolidate.service.opening import open_workspace
from consolidate.store import actions, projects, turns

CHECKS = 50
DATA = Path(__file__).parent / "data"


def seconds(*works):
    """The least CPU time of each in five rounds."""
    times = [[] for _ in works]
    for _ in range(5):
        for work, own in zip(works, times, strict=True):
            start = time.process_time()
            work()
            own.append(time.process_time() - start)
    return map(min, times)


def copy_of(record, copy):
    own = {"key": f"{record.key} {copy}", "session": f"{record.session} {copy}"}
    if isinstance(record, Turn):
        return replace(record, aliases=(), **own)
    text = re.sub(r"(?<=/)(?=[\w-]+\.\w+$)", str(copy), record.text) if record.kind != "run" else record.text
    paths = {"text": text, "folder": record.folder, "root": record.root}
    return replace(
        record, **own, **{k: v.replace("/Users/dev", f"/Users/d{copy:02}") for k, v in paths.items()}
    )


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
        known = projects.names(store)
        sessions = (own for name in known for own in actions.by_session(store, name).values())
        done = [each for own in sessions for each in own if each.kind != "stop"]
        copies = range(count // len(done) + 1)
        many = [copy_of(each, copy) for copy in copies for each in done][:count]
        assert len({each.folder for each in many}) >= len({each.folder for each in done}) * (len(copies) - 1)
        said = [
            copy_of(each, copy) for name in known for each in turns.of_project(store, name) for copy in copies
        ]
        for name in ("actions", "prompts"):
            store.apply(actions.SaveActions(Project(name=name), many, ""))
        store.apply(turns.SaveTurns(Project(name="prompts"), said, [], 0))
        commands, parse = [each.text for each in many if each.kind == "run"], parser().parse
        del many, said
        tree, steps, alone, whole = seconds(
            lambda: all(parse(each.encode()) for each in commands),
            lambda: sum(len(steps_of(each)) for each in commands),
            lambda: replay(context, "actions", subjects),
            lambda: replay(context, "prompts", subjects),
        )
    print(f"{len(subjects)} checks over {count:,} actions, of which {len(commands):,} are commands.")
    print(f"Parsing those takes tree-sitter alone {tree:.2f} s, and reading them into steps {steps:.2f} s.")
    for title, own in (("The replay", whole), ("Without the person's prompts, it", alone)):
        print(f"{title} takes {own:.2f} s: {own / tree:.1f} and {own / steps:.1f} times those.")


if __name__ == "__main__":
    main()
