from datetime import timedelta

import pytest
from freezegun import freeze_time

from consolidate.agents.base import ConsolidationAgent
from consolidate.core import names
from consolidate.core.results import Result
from consolidate.errors import DeferredError
from consolidate.hook_files import spool
from consolidate.queue.queue import Queue
from consolidate.records.issues import Priority, Work
from consolidate.scheduler.changes import Debounce
from consolidate.scheduler.scheduler import Scheduler, scope_of
from consolidate.scheduler.timetable import Timetable
from consolidate.settings import Settings
from consolidate.store import schedule
from consolidate.store.database import Store
from support.world import context_for, store_folder

READER = names.MOMENT_EXTRACTOR


class Rig:
    """A scheduler over agents that only note what they were given."""

    def __init__(self, store, other):
        self.store = store
        self.queue = Queue(other, lambda: context_for(other).clock())
        self.done = []
        self.on_item = lambda work: None

    def agent(self, name, **fields):
        def process_item(_, work):
            self.on_item(work)
            self.done.append(work.item)
            return Result(summary={})

        body = {"name": name, "scan": lambda _: (), "process_item": process_item} | fields
        return type("Agent", (ConsolidationAgent,), body)

    def start(self, *agents, schedule=None, sources=(), **options):
        agents = {each.name: each for each in agents or map(self.agent, (READER, "b", "c"))}
        settings = Settings.from_dict({"schedule": schedule or {}})
        context = context_for(self.store, settings=settings, sources=sources)
        self.scheduler = Scheduler(context, agents, Timetable(settings.schedule, agents), **options)
        return self.ran()

    def file(self, agent, item, **fields):
        return self.queue.create(Work(agent=agent, item=item, **fields))

    def ran(self):
        self.reports = []
        while report := self.scheduler.step():
            self.reports.append(report)
            assert len(self.reports) < 20, "it spins"
        return [report.name for report in self.reports]


@pytest.fixture
def wait():
    with freeze_time("2026-03-02 10:00:00", ignore=["_pytest.timing"]) as clock:
        yield lambda **span: clock.tick(timedelta(**span))


@pytest.fixture
def rig(wait):
    with Store.open(store_folder()) as store, Store.open(store_folder()) as other:
        yield Rig(store, other)


def test_each_agent_runs_at_first_and_then_hourly(rig, wait):
    assert rig.start() == [READER, "b", "c"]
    wait(minutes=59)
    assert rig.ran() == []
    wait(minutes=1)
    assert rig.ran() == [READER, "b", "c"]


def test_agents_keep_their_own_times(rig, wait):
    assert rig.start(schedule={"agents": {READER: "10m", "b": "*/15 * * * *", "c": "off"}}) == [READER, "b"]
    wait(minutes=10)
    assert rig.ran() == [READER]
    wait(minutes=5)
    assert rig.ran() == ["b"]


def test_ticks_missed_during_sleep_become_one_run(rig, wait):
    rig.start(schedule={"agents": {"b": "*/15 * * * *"}})
    wait(days=3, minutes=1)
    assert rig.ran() == [READER, "b", "c"]
    wait(minutes=5)
    assert rig.ran() == []


def test_last_runs_outlive_the_process_and_are_kept_by_scope(rig, wait, home):
    rig.start()
    wait(minutes=30)
    assert rig.start() == []
    assert rig.start(sources=(home,)) == [READER, "b", "c"]


def test_a_run_over_a_project_without_a_folder_does_not_pass_for_one_over_all(rig):
    context = context_for(rig.store, project_name="elsewhere")
    rig.store.apply(schedule.SaveRuns(scope_of(context), [READER, "b", "c"], context.clock()))
    assert rig.start() == [READER, "b", "c"]


def test_a_cron_job_that_comes_a_moment_early_does_not_skip_its_hour(rig, wait):
    rig.start()
    wait(minutes=59, seconds=58)
    assert rig.start() == []
    assert rig.start(early=True) == [READER, "b", "c"]


def test_a_clock_that_was_set_back_does_not_stop_the_timer(rig, wait):
    rig.start()
    wait(days=-400)
    assert rig.start() == [READER, "b", "c"]


def test_an_issue_wakes_its_own_agent_alone(rig):
    rig.start()
    rig.file("c", "item")
    rig.file("person", "question")
    assert (rig.ran(), rig.done) == (["c"], ["item"])


def test_an_issue_that_waits_for_another_wakes_nobody_until_then(rig):
    rig.start()
    question = rig.file("person", "question")
    rig.file("b", "item", needs=(question,))
    assert rig.ran() == []
    rig.queue.dismiss(question, "answered")
    assert rig.ran() == ["b"]


def test_a_hooks_report_wakes_the_extractor_alone_and_is_then_removed(rig):
    rig.start()
    spool.report(str(store_folder()), "")
    assert rig.ran() == [READER]
    assert spool.waiting(str(store_folder())) == []


def test_work_done_wakes_the_agents_that_come_after_it(rig):
    rig.start(rig.agent("a"), rig.agent("b"), rig.agent("c", after=("a",)))
    rig.file("a", "item")
    assert rig.ran() == ["a", "c"]


def test_an_urgent_issue_goes_first(rig):
    rig.start()
    rig.file("b", "usual")
    rig.file("c", "urgent", priority=Priority.URGENT)
    assert rig.ran() == ["c", "b"]


def test_an_urgent_issue_gets_in_between_another_agents_items(rig):
    rig.start()
    rig.on_item = lambda work: work.item == "1" and rig.file("c", "urgent", priority=Priority.URGENT)
    for item in "123":
        rig.file("b", item)
    rig.ran()
    assert rig.done == ["1", "urgent", "2", "3"]


def test_an_urgent_issue_that_must_wait_for_the_running_agent_lets_it_finish(rig):
    rig.start(rig.agent("a"), rig.agent("b", after=("a",)))
    rig.file("a", "1")
    rig.file("a", "2")
    rig.file("b", "urgent", priority=Priority.URGENT)
    rig.ran()
    assert rig.done == ["1", "2", "urgent"]


def test_an_alarm_rings_once_at_its_time(rig, wait):
    at = context_for(rig.store).clock() + 600
    rig.start(alarms={"c": lambda _: at})
    wait(seconds=599)
    assert rig.ran() == []
    wait(seconds=1)
    assert rig.ran() == ["c"]
    wait(seconds=60)
    assert rig.ran() == []


def test_a_failing_agent_stops_nobody_and_is_tried_again_later(rig, wait):
    broken = rig.agent("a", run=lambda *_, **__: 1 / 0)
    assert rig.start(broken, rig.agent("b")) == ["a", "b"]
    assert rig.reports[0].failures[0].cause == "ZeroDivisionError"
    wait(seconds=60)
    assert rig.ran() == ["a"]


def test_a_failed_item_is_tried_again_after_its_back_off_until_it_is_blocked(rig, wait):
    rig.start()
    rig.on_item = lambda work: 1 / 0
    issue = rig.file("b", "item")
    for seconds, expected in ((0, ["b"]), (4, []), (1, ["b"]), (59, []), (1, ["b"]), (600, [])):
        wait(seconds=seconds)
        assert rig.ran() == expected
    assert rig.queue.get(issue).status == "blocked"


def test_deferred_work_is_tried_ever_more_rarely(rig, wait):
    def defer(work):
        raise DeferredError("Not now.")

    rig.start()
    rig.on_item = defer
    rig.file("b", "item")
    for seconds, expected in ((0, ["b"]), (59, []), (1, ["b"]), (119, []), (1, ["b"])):
        wait(seconds=seconds)
        assert rig.ran() == expected


def test_work_over_the_rate_limit_goes_on_a_minute_later(rig, wait):
    rig.start(rig.agent("a", rate_limit=2))
    for item in "123":
        rig.file("a", item)
    rig.ran()
    assert rig.done == ["1", "2"]
    wait(seconds=61)
    rig.ran()
    assert rig.done == ["1", "2", "3"]


def test_the_agent_that_spends_tokens_runs_last_and_only_on_its_timer(rig, wait):
    drafter = rig.agent(names.RULE_DRAFTER, after=("a",))
    assert rig.start(rig.agent("a"), drafter, rig.agent("c")) == ["a", "c", names.RULE_DRAFTER]
    rig.file("a", "item")
    rig.file(names.RULE_DRAFTER, "packet")
    assert rig.ran() == ["a"]
    wait(hours=1)
    rig.ran()
    assert rig.done == ["item", "packet"]


def test_a_run_that_was_stopped_is_still_due_for_the_next_scheduler(rig):
    rig.file(READER, "1")
    rig.file(READER, "2")
    assert rig.start(stop=lambda: bool(rig.done)) == [READER]
    assert rig.done == ["1"]
    assert rig.start() == [READER, "b", "c"]


def test_a_burst_of_changes_is_one_change_once_it_has_ended():
    debounce = Debounce(quiet=2)
    assert not debounce.settled(0)
    debounce.note(10)
    debounce.note(11)
    assert [debounce.settled(now) for now in (12, 13, 14)] == [False, True, False]


def test_changes_that_never_pause_are_read_each_minute():
    debounce = Debounce(quiet=2)
    settled = [now for now in range(130) if debounce.note(now) or debounce.settled(now)]
    assert settled == [60, 121]
