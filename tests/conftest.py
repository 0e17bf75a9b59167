"""Keeps every test away from the machine's own home folder, settings and coding tools."""

import os
import shutil
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from consolidate.store.database import Store
from support.release import Release
from support.world import Clock

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")

LOCATION_PREFIXES = (
    "XDG_",
    "CLAUDE_",
    "CODEX_",
    "GEMINI_",
    "OPENCODE_",
    "COPILOT_",
    "CURSOR_",
    "AIDER_",
    "OLLAMA_",
    "OPENAI_",
    "CONSOLIDATE_",
    "GIT_",
)
# The only programs that tests can find. A coding tool that is installed here stays out of reach.
PROGRAMS = ("git", "sh", "env", "cat", "sleep", "sed", "basename", "uname", "swipl")
SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def programs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bin")
    for name in PROGRAMS:
        if found := shutil.which(name):
            (folder / name).symlink_to(found)
    return folder


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch, programs):
    """A scratch home folder, which is also the current folder. The store is `store` beside it."""
    scratch = tmp_path_factory.mktemp("machine")
    folder = scratch / "home"
    folder.mkdir()
    for name in list(os.environ):
        if name.startswith(LOCATION_PREFIXES):
            monkeypatch.delenv(name)
    for name in ("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"):
        monkeypatch.setenv(name, str(folder))
    monkeypatch.setenv("CONSOLIDATE_HOME", str(scratch / "store"))
    monkeypatch.setenv("PATH", os.pathsep.join([str(Path(sys.executable).parent), str(programs)]))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "Test")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "test@example.invalid")
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def shared():
    """The reference corpus and samples, which are kept beside the checkout and not in it."""
    if not SHARED.is_dir():
        pytest.skip("no reference material beside the checkout")
    return SHARED


@pytest.fixture(scope="session")
def release(tmp_path_factory):
    """The last release's command."""
    return Release(tmp_path_factory.mktemp("release"))


@pytest.fixture
def store(home):
    with Store.open(Path(os.environ["CONSOLIDATE_HOME"])) as opened:
        yield opened


@pytest.fixture
def clock():
    return Clock()
