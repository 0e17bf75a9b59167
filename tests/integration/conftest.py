"""A project to work in, and a way to fill it."""

import pytest

from support.command import ask, consolidate
from support.world import repository, write_rows


@pytest.fixture
def shop(home, monkeypatch):
    """An empty repository, which is the current folder."""
    monkeypatch.chdir(folder := repository(home / "shop"))
    return folder


@pytest.fixture
def run(home, shop):
    """Read further groups of rows as the shop's turns, and return its candidates."""

    def run(*rows):
        log = write_rows(home / "log.jsonl", [row for group in rows for row in group], "a")
        consolidate("run", "--all", "--source", log, "--project", shop)
        return ask("candidates")

    return run
