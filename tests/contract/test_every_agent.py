"""What the base agent relies on, checked for every agent in the pipeline."""

import json

import pytest

from consolidate.core.results import Result
from consolidate.records.issues import PERSON, Work
from consolidate.service.pipeline import AGENTS
from support.scenes import SCENES
from support.world import context_for, snapshot

pytestmark = pytest.mark.parametrize("name", AGENTS)


@pytest.fixture
def agent(name, store, home, clock):
    """The agent, in a store where it has work to do."""
    return AGENTS[name](SCENES[name](store, home, clock))


def state(agent):
    return agent.store.value("SELECT total_changes()"), snapshot(agent.context.home)


def test_an_empty_store_has_no_work(name, store):
    assert list(AGENTS[name](context_for(store)).scan()) == []


def test_scan_names_its_own_items_once_each_and_changes_nothing(agent):
    before = state(agent)
    found = list(agent.scan())
    assert found
    assert all(isinstance(work, Work) and work.agent == agent.name for work in found)
    assert len({work.item for work in found}) == len(found)
    assert list(agent.scan()) == found
    assert state(agent) == before


def test_process_item_only_declares_its_changes(agent):
    before = state(agent)
    for work in agent.scan():
        # An item reaches its agent through the queue, as JSON.
        result = agent.process_item(Work.from_json(work.to_json()))
        assert isinstance(result, Result)
        assert json.loads(json.dumps(result.summary)) == result.summary
        assert {follow_up.agent for follow_up in result.follow_ups} <= {*AGENTS, PERSON}
    assert state(agent) == before


def test_a_run_finishes_the_work_and_a_second_does_nothing(agent):
    report = agent.run()
    assert (report.processed > 0, report.failures, report.deferred) == (True, [], 0)
    before = snapshot(agent.context.home)
    assert agent.run().processed == 0
    assert snapshot(agent.context.home) == before
