"""Several machines of one person, each with its own home folder, store and clone of a project."""

import json
import os
from contextlib import chdir, contextmanager
from unittest.mock import patch

from consolidate.store.database import Store
from consolidate.store.travel import records
from consolidate.store.travel.catalog import KINDS
from support.command import consolidate
from support.sessions import write_session
from support.world import git, repository


class Machine:
    def __init__(self, folder, shared, remote="git@example.invalid:me/shop.git"):
        self.home, self.store, self.shared = folder / "home", folder / "store", shared
        self.project = self.clone(f"{folder.name}-shop", remote)
        (self.home / ".claude").mkdir()

    def clone(self, name, remote=None):
        project = repository(self.home / "code" / name)
        git(project, "commit", "-q", "--amend", "--allow-empty", "-m", f"Start {remote or name}")
        if remote:
            git(project, "remote", "add", "origin", remote)
        return project

    @contextmanager
    def used(self, cwd=None):
        with (
            patch.dict(os.environ, HOME=str(self.home), CONSOLIDATE_HOME=str(self.store)),
            chdir(cwd or self.project),
        ):
            yield

    def __call__(self, *arguments, cwd=None, **options):
        with self.used(cwd):
            return consolidate(*arguments, **options)

    def ask(self, *arguments, **options):
        return self(*arguments, "--json", **options).json

    def sync(self, **options):
        return self("sync", self.shared, "--json", **options)

    def say(self, session, *texts, cwd=None, **options):
        with self.used():
            write_session(session, cwd or self.project, *texts, **options)
        self("run", "moment-extractor")

    def configure(self, text):
        self.store.mkdir(exist_ok=True)
        (self.store / "config.toml").write_text(text)

    def rows(self, kind):
        return [
            row for row in map(json.loads, self("export", "--all").out.splitlines()) if row["type"] == kind
        ]

    def typed(self):
        return sorted(row["text"] for row in self.rows("turn"))

    def lessons(self):
        return sorted(
            (each["text"], each["status"], each["audience"]) for each in self.ask("lessons", "--all")
        )

    def state(self):
        """Return every record that travels. It tells the projects apart only by their records."""
        with Store.open(self.store) as store, store.transaction():
            return {
                (kind.name, key): records.current(store, kind, project, key)
                for kind in KINDS.values()
                if kind.series
                for project, key in records.keys(store, kind)
            }

    def own_files(self):
        with Store.open(self.store) as store:
            return sorted(self.shared.glob(f"{store.value('SELECT machine FROM sync_state')}/*.jsonl"))


def in_step(*machines, rounds=2):
    for machine in machines * rounds:
        machine.sync()


def all_bytes(folder):
    return b"\n".join(path.read_bytes() for path in sorted(folder.rglob("*")) if path.is_file())
