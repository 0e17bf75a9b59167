"""The last release and today's code, side by side on one scratch machine."""

import os
import sys

import pytest
from release import story
from release.machine import PROGRAMS, Machine, Version

from support.release import CHECKOUT


@pytest.fixture(scope="session")
def machine(tmp_path_factory, programs):
    return Machine(tmp_path_factory.mktemp("upgraded"), programs)


@pytest.fixture(scope="session")
def released(machine, release):
    hook = [sys.executable, "-P", "-c", "from consolidate.hooks.main import main; main()"]
    with Version(machine, {"PYTHONPATH": str(release.folder / "src")}, hook).running() as version:
        origin = version.request("script", "import consolidate; print(consolidate.__file__)")
        assert origin.startswith(str(release.folder))
        yield version


@pytest.fixture(scope="session")
def today(machine):
    env = {name: value for name, value in os.environ.items() if name.startswith("COVERAGE_")}
    env["PYTHONPATH"] = str(CHECKOUT / "src")
    with Version(machine, env, [PROGRAMS / "consolidate-hook"]).running() as version:
        yield version


@pytest.fixture(scope="session")
def history(machine, released):
    """What the release printed while it built its store."""
    released.seen = []
    story.live(released)
    machine.save()
    return list(released.seen)


@pytest.fixture
def old_store(machine, history):
    """The machine as the release left it."""
    machine.restore()
    return machine
