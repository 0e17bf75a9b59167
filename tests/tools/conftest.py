"""Tests in the real coding tools. `make test-tools` installs those, and runs this where only loopback exists."""

import shutil
import threading

import pytest

from rig.drivers import DRIVERS
from rig.machine import Machine, require_isolation
from rig.model import Model
from support.world import repository


@pytest.fixture
def model():
    with Model() as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield server
        server.shutdown()
    assert not server.faults


@pytest.fixture
def machine(home, model, monkeypatch):
    require_isolation()
    made = Machine(home, model)
    monkeypatch.chdir(repository(made.project))
    yield made
    made.shut_down()
    shutil.rmtree(made.env["TMPDIR"], ignore_errors=True)


@pytest.fixture
def tool(request, machine):
    """The driver of the tool that the test names, with `parametrize("tool", NAMES, indirect=True)`."""
    return DRIVERS[request.param](machine)
