"""Old closed issues leave the queue, and nothing that relied on them breaks."""

import pytest

from consolidate.agents.base import ConsolidationAgent
from consolidate.core.results import Result
from consolidate.errors import NotFoundError
from consolidate.queue import queries
from consolidate.queue.pruning import KEPT_DAYS
from consolidate.queue.queue import Queue
from consolidate.records.issues import PERSON, Work
from support.world import context_for


class Unsure(ConsolidationAgent):
    name = "unsure"
    items = ()

    def scan(self):
        return [Work(agent=self.name, item=item) for item in self.items]

    def process_item(self, work):
        return Result(summary={}, confidence=0.1)


@pytest.fixture
def queue(store, clock):
    return Queue(store, clock)


@pytest.fixture
def left_after(store, clock):
    def run(days):
        clock.advance(days=days)
        Unsure(context_for(store, clock=clock)).run()
        return sorted(issue.item for issue in queries.find(store, clock()))

    return run


def file(queue, item, agent="worker", **fields):
    return queue.create(Work(agent=agent, item=item, **fields))


def closed(queue, item, agent="worker", **fields):
    queue.dismiss(issue := file(queue, item, agent, **fields), "not\nneeded")
    return issue


def test_the_time_counts_from_closing_and_unfinished_issues_stay(queue, left_after):
    early, late = closed(queue, "early"), file(queue, "late")
    file(queue, "blocked", "other")
    queue.block(queue.claim("other"), "unreadable")
    file(queue, "open")
    assert left_after(KEPT_DAYS - 1) == ["blocked", "early", "late", "open"]
    queue.dismiss(late, "done")
    assert left_after(2) == ["blocked", "late", "open"]
    assert left_after(KEPT_DAYS) == ["blocked", "open"]
    with pytest.raises(NotFoundError, match="more than 30 days ago"):
        queue.get(early)


def test_no_id_is_given_twice(queue, left_after):
    given = []
    for round_number in range(3):
        given += [closed(queue, f"{round_number}{letter}") for letter in "ab"]
        assert left_after(KEPT_DAYS + 1) == [f"{round_number}b"]
    assert given == [1, 2, 3, 4, 5, 6]


def test_an_answered_question_is_not_asked_again_and_can_be_reopened(store, clock, queue, left_after):
    agent = Unsure(context_for(store, clock=clock))
    agent.items = ("change",)
    assert agent.run().processed == 1
    [question] = queries.find(store, clock(), agent=PERSON)
    queue.dismiss(question.id, "by the person")
    file(queue, "newer")
    assert left_after(1000) == ["newer", question.item]
    assert agent.run().processed == 0
    queue.retry(question.id)
    assert queue.unfinished(PERSON, question.item) == question.id


def test_a_pruned_issue_holds_up_none_that_need_it(store, queue, left_after):
    first = closed(queue, "first")
    waiting = file(queue, "waiting", needs=(first,))
    closed(queue, "follower", needs=(waiting,))
    file(queue, "newest", "other")
    assert left_after(KEPT_DAYS + 1) == ["newest", "waiting"]
    later = file(queue, "later", needs=(first,))
    assert store.execute("SELECT * FROM dependencies") == []
    assert [queue.claim("worker").id for _ in range(2)] == [waiting, later]
