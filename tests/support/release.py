"""Running a released version, taken from git's history, beside today's."""

import io
import os
import subprocess
import sys
import tarfile
from pathlib import Path

from support.command import Outcome

RELEASE = "13825c7"
CHECKOUT = Path(__file__).resolve().parents[2]


class Release:
    """Call it like `support.command.consolidate`. It runs in this test's home folder, on this test's store."""

    def __init__(self, folder):
        archive = subprocess.run(["git", "-C", CHECKOUT, "archive", RELEASE], capture_output=True)
        assert archive.returncode == 0, f"Commit {RELEASE} is missing. Run `git fetch --unshallow`."
        with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
            files.extractall(folder, filter="data")
        self.folder = folder

    def __call__(self, *arguments, code=0, stdin=""):
        return self.python("-m", "consolidate", *arguments, code=code, stdin=stdin)

    def ask(self, *arguments, **options):
        return self(*arguments, "--json", **options).json

    def python(self, *arguments, code=0, stdin=""):
        # Coverage would count the released files as ours.
        env = {name: value for name, value in os.environ.items() if not name.startswith("COVERAGE_")}
        done = subprocess.run(
            [sys.executable, *map(str, arguments)],
            env=env | {"PYTHONPATH": str(self.folder / "src")},
            input=stdin,
            capture_output=True,
            text=True,
        )
        assert done.returncode == code, f"{done.stdout}\n{done.stderr}"
        return Outcome(code, done.stdout, done.stderr)
