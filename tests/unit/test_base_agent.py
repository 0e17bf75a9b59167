import logging
from dataclasses import dataclass, replace
from pathlib import Path

import pytest

from consolidate.agents.base import ConsolidationAgent
from consolidate.core import issues
from consolidate.core.results import Result
from consolidate.errors import DeferredError, GiveUpError, UsageError
from consolidate.queue import queries
from consolidate.queue.queue import LEASE_SECONDS, Queue
from consolidate.records.files import FileChange
from consolidate.records.issues import PERSON, Status, Work
from consolidate.records.turns import Project
from consolidate.settings import Settings
from consolidate.store import projects
from consolidate.store.database import Store
from support.world import context_for, store_folder


@dataclass
class AddProject:
    name: str

    def apply(self, store):
        projects.register(store, Project(name=self.name))


class Adder(ConsolidationAgent):
    """Makes a project, a file and a follow-up issue for each of its items."""

    name = "adder"
    items = ("a", "b", "c")
    confidence = None

    def scan(self):
        return [
            Work(agent=self.name, item=item) for item in self.items if item not in projects.names(self.store)
        ]

    def process_item(self, work):
        self.meanwhile(work.item)
        return Result(
            summary={"added": work.item},
            changes=[AddProject(work.item)],
            files=[FileChange(path=Path.home() / work.item, before=None, after=b"made")],
            follow_ups=[Work(agent="next", item=work.item)],
            confidence=self.confidence,
        )

    def meanwhile(self, item):
        pass


@pytest.fixture
def agent(store, clock):
    return Adder(context_for(store, clock=clock))


def effects(store):
    """Return the items whose changes, files and follow-ups have been applied."""
    follow_ups = [issue.item for issue in queries.find(store, 0, agent="next")]
    return projects.names(store), sorted(path.name for path in Path.home().iterdir()), follow_ups


def raising(error, on="b"):
    def meanwhile(item):
        if item == on:
            raise error

    return meanwhile


def test_a_run_applies_each_result_and_keeps_it_on_the_issue(agent, store):
    seen = []
    assert agent.run(lambda *step: seen.append(step)).processed == 3
    assert effects(store) == (["a", "b", "c"],) * 3
    assert agent.context.queue.get(1).result == {"added": "a"}
    assert seen == [("adder", 0, 3), ("adder", 1, 3), ("adder", 2, 3)]
    assert agent.run().processed == 0


def test_one_bad_item_fails_alone_and_its_cause_holds_no_secret(agent, store):
    agent.meanwhile = raising(ValueError("cannot parse postgres://app:" + "FAKEpw9@db/x"))
    report = agent.run()
    assert (report.processed, len(report.failures), report.deferred) == (2, 1, 0)
    assert effects(store) == (["a", "c"],) * 3
    cause = agent.context.queue.get(report.failures[0].issue).error
    assert cause.startswith("ValueError: cannot parse")
    assert "FAKEpw9" not in cause


def test_a_run_straight_after_a_failure_says_why_the_item_waits(agent):
    agent.meanwhile = raising(ValueError("no good"))
    [failure] = agent.run().failures
    [note] = agent.run().notes
    assert "no good" in note
    assert f"consolidate issues retry {failure.issue}" in note


def test_a_file_that_cannot_be_written_rolls_back_the_whole_item(agent, store, home):
    (home / "b").write_text("the person's own")
    assert len(agent.run().failures) == 1
    assert effects(store) == (["a", "c"], ["a", "b", "c"], ["a", "c"])
    assert (home / "b").read_text() == "the person's own"


@pytest.mark.parametrize(
    ("error", "status", "failed", "deferred"),
    [(GiveUpError("hopeless"), Status.BLOCKED, 1, 0), (DeferredError("later"), Status.OPEN, 0, 1)],
)
def test_an_agent_can_give_up_on_an_item_or_put_it_off(agent, error, status, failed, deferred):
    agent.meanwhile = raising(error)
    report = agent.run()
    assert (agent.context.queue.get(2).status, len(report.failures), report.deferred) == (
        status,
        failed,
        deferred,
    )


def test_ctrl_c_hands_the_item_back(agent):
    agent.meanwhile = raising(KeyboardInterrupt())
    with pytest.raises(KeyboardInterrupt):
        agent.run()
    assert (agent.context.queue.get(2).status, agent.context.queue.get(2).attempts) == (Status.OPEN, 0)


def test_a_scan_that_fails_is_reported_and_queued_work_goes_on(agent):
    agent.context.queue.create(Work(agent="adder", item="z"))
    agent.items = None
    report = agent.run()
    assert (report.processed, [failure.item for failure in report.failures]) == (1, ["scan"])


def test_a_worker_that_lost_its_lease_changes_nothing(agent, store, clock):
    def overtaken(item):
        # This write also proves that no transaction is open while an item is processed.
        clock.advance(LEASE_SECONDS)
        with Store.open(store_folder()) as other:
            assert Queue(other, clock).claim("adder")

    agent.items, agent.meanwhile = ["a"], overtaken
    report = agent.run()
    assert (report.processed, report.deferred, effects(store)) == (0, 1, ([], [], []))


def test_a_result_is_worked_out_again_if_the_project_changed_meanwhile(store):
    projects.register(store, Project(name="p"))

    class Guarded(Adder):
        items = ("a",)

        def process_item(self, work):
            seen = projects.revision(store, "p", "verdicts")
            if not seen:
                projects.revise(store, "p", "verdicts")
            return Result(summary={"seen": seen}, changes=[projects.ExpectRevision("p", "verdicts", seen)])

    assert Guarded(context_for(store)).run().processed == 1
    assert Queue(store).get(1).result == {"seen": 1}


def test_the_rate_limit_is_shared_between_connections(agent, clock):
    agent.rate_limit = 2
    assert agent.run().processed == 2
    with Store.open(store_folder()) as other:
        second = Adder(
            context_for(other, clock=clock, settings=Settings.from_dict({"queue": {"rate_limit": 2}}))
        )
        report = second.run()
        assert (report.processed, report.deferred, report.rate_limited) == (0, 1, True)
        clock.advance(60)
        assert second.run().processed == 1


def test_a_limit_of_zero_lifts_an_agents_own(store):
    agent = Adder(context_for(store, settings=Settings.from_dict({"queue": {"rate_limit": 0}})))
    agent.rate_limit = 1
    assert agent.run().processed == 3


def test_a_run_can_be_stopped_between_items(agent, store):
    report = agent.run(stop=lambda: bool(projects.names(store)))
    assert (report.processed, report.deferred) == (1, 2)


@pytest.mark.parametrize(("confidence", "logged"), [(0.9, False), (0.89, True), (0.7, True)])
def test_a_confident_change_is_made_and_a_less_sure_one_logged(agent, store, caplog, confidence, logged):
    agent.confidence = confidence
    with caplog.at_level(logging.INFO, "consolidate.core.confidence"):
        agent.run()
    assert effects(store) == (["a", "b", "c"],) * 3
    assert ("AddProject" in caplog.text, "changes" in agent.context.queue.get(1).result) == (logged, logged)


def test_an_unsure_change_waits_for_the_person_and_is_asked_once(agent, store, monkeypatch):
    agent = Adder(replace(agent.context, agents={"adder": Adder}))
    monkeypatch.setattr(Adder, "confidence", 0.69)
    agent.run()
    assert effects(store) == ([], [], [])
    approved, declined, waiting = (issue.id for issue in queries.find(store, 0, agent=PERSON))
    issues.approve(agent.context, approved)
    agent.context.queue.dismiss(declined, "no")
    with pytest.raises(UsageError, match="not a change that waits"):
        issues.approve(agent.context, declined)
    assert agent.run().processed == 0
    assert effects(store) == (["a"],) * 3
    assert [issue.id for issue in queries.find(store, 0, agent=PERSON, unfinished=True)] == [waiting]
