import os
import subprocess
import sys

import apsw
import pytest

from consolidate.errors import NotFoundError, UsageError
from consolidate.queue import queries, workers
from consolidate.queue.queue import LEASE_SECONDS, MAX_LAPSES, LeaseLostError, Queue
from consolidate.records.issues import Priority, Status, Work


@pytest.fixture
def queue(store, clock):
    return Queue(store, clock)


def work(item="a", **fields):
    return Work(agent="worker", item=item, **fields)


def claim_all(queue, **options):
    return [claim.item for claim in iter(lambda: queue.claim("worker", **options), None)]


def test_an_issue_keeps_its_payload_result_and_history(queue):
    issue_id = queue.create(work(payload={"n": "it's; --\n"}, labels=("x",)))
    claim = queue.claim("worker")
    assert (claim.payload, queue.get(issue_id).status) == ({"n": "it's; --\n"}, Status.IN_PROGRESS)
    queue.close(claim, {"made": 2})
    issue = queue.get(issue_id)
    assert (issue.status, issue.result, issue.labels) == (Status.CLOSED, {"made": 2}, ("x",))
    assert [event.event for event in issue.history] == ["created", "claimed", "done"]


def test_the_schema_allows_one_unfinished_issue_per_agent_and_item(queue, store):
    assert queue.create(work()) == queue.create(work()) != queue.create(Work(agent="other", item="a"))
    with pytest.raises(apsw.ConstraintError):
        store.execute("UPDATE issues SET agent = 'worker'")


def test_filing_again_keeps_all_labels_and_the_higher_priority(queue):
    queue.create(work(labels=("x",), priority=Priority.HIGH))
    issue = queue.get(queue.create(work(labels=("y",), priority=Priority.LOW, payload={"n": 2})))
    assert (issue.labels, issue.priority, issue.payload) == (("x", "y"), Priority.HIGH, {"n": 2})


def test_a_closed_item_can_be_filed_anew(queue):
    first = queue.create(work())
    queue.close(queue.claim("worker"))
    second = queue.create(work())
    assert second != first
    with pytest.raises(UsageError, match=f"Issue {second} now stands"):
        queue.retry(first)


@pytest.mark.parametrize("end", [Queue.close, Queue.fail, Queue.block])
def test_input_that_arrives_during_a_claim_opens_the_issue_again(queue, end):
    queue.create(work(payload={"size": 1}))
    claim = queue.claim("worker")
    queue.create(work(payload={"size": 2}), renew=False)
    assert queue.claim("worker") is None
    end(queue, claim, *([] if end is Queue.close else ["cause"]))
    again = queue.claim("worker")
    assert (again.id, again.payload) == (claim.id, {"size": 2})


def test_only_new_input_opens_a_blocked_issue(queue):
    issue_id = queue.create(work(payload={"size": 1}))
    queue.block(queue.claim("worker"), "unreadable")
    queue.create(work(payload={"size": 1}), renew=False)
    assert (queue.get(issue_id).status, queue.get(issue_id).error) == (Status.BLOCKED, "unreadable")
    queue.create(work(payload={"size": 2}), renew=False)
    assert (queue.get(issue_id).status, queue.get(issue_id).attempts) == (Status.OPEN, 0)


def test_three_failures_with_back_off_block_an_issue_until_it_is_retried(queue, clock):
    issue_id = queue.create(work())
    for wait in (5, 60):
        queue.fail(queue.claim("worker"), "boom")
        clock.advance(wait - 1)
        assert queue.claim("worker") is None
        clock.advance(1)
    queue.fail(queue.claim("worker"), "last boom")
    issue = queue.get(issue_id)
    assert (issue.status, issue.attempts, issue.error) == (Status.BLOCKED, 3, "last boom")
    clock.advance(days=1)
    assert queue.claim("worker") is None
    queue.retry(issue_id)
    assert claim_all(queue) == ["a"]


def test_a_worker_that_lost_its_lease_cannot_commit(queue, clock):
    queue.create(work())
    slow = queue.claim("worker")
    with pytest.raises(UsageError, match="being worked on"):
        queue.retry(slow.id)
    clock.advance(LEASE_SECONDS)
    fresh = queue.claim("worker")
    with pytest.raises(LeaseLostError):
        queue.close(slow, {"by": "slow"})
    queue.close(fresh, {"by": "fresh"})
    assert queue.get(slow.id).result == {"by": "fresh"}


def test_dismissing_ends_a_claim(queue):
    queue.create(work())
    claim = queue.claim("worker")
    queue.dismiss(claim.id, "not wanted")
    with pytest.raises(LeaseLostError):
        queue.close(claim)


def test_an_item_that_outlasts_every_worker_is_blocked(queue, clock):
    issue_id = queue.create(work())
    for _ in range(MAX_LAPSES):
        assert queue.claim("worker")
        clock.advance(LEASE_SECONDS)
    assert queue.claim("worker") is None
    assert "died or hung" in queue.get(issue_id).error


def test_a_detached_claim_can_be_picked_up_by_id(queue):
    attached, detached = queue.create_many([work("a"), work("b")])
    queue.claim("worker")
    claim = queue.claim("worker", detached=True)
    assert (queue.detached_claim(attached), queue.detached_claim(detached)) == (None, claim)


def test_issues_are_claimed_by_priority_and_then_by_age(queue):
    queue.create_many(
        [
            work("low", priority=Priority.LOW),
            work("first"),
            work("second"),
            work("urgent", priority=Priority.URGENT),
        ]
    )
    assert claim_all(queue) == ["urgent", "first", "second", "low"]


def test_a_week_of_waiting_raises_the_priority_but_not_to_urgent(queue, clock):
    old = queue.create(work("old", priority=Priority.LOW))
    clock.advance(days=6)
    assert queue.get(old).priority is Priority.LOW
    clock.advance(days=1)
    queue.create(work("new"))
    assert queue.get(old).priority is Priority.NORMAL
    clock.advance(days=100)
    queue.create(work("urgent", priority=Priority.URGENT))
    assert queue.get(old).priority is Priority.HIGH
    assert claim_all(queue) == ["urgent", "old", "new"]


def test_an_issue_waits_for_those_that_it_needs(queue):
    first = queue.create(Work(agent="other", item="first"))
    second = queue.create(work(needs=(first,)))
    assert (queue.claim("worker"), queue.claim_issue(second)) == (None, None)
    with pytest.raises(UsageError, match="waits for it"):
        queue.create(Work(agent="other", item="first", needs=(second,)))
    with pytest.raises(NotFoundError):
        queue.create(work("b", needs=(99,)))
    queue.close(queue.claim("other"))
    assert claim_all(queue) == ["a"]


def test_a_stage_waits_for_the_one_before_it_but_not_for_its_failures(queue):
    queue.create_many([Work(agent="earlier", item="x"), work()])
    assert queue.claim("worker", after=["earlier"]) is None
    claim = queue.claim("earlier")
    assert queue.claim("worker", after=["earlier"]) is None
    queue.fail(claim, "bad file")
    assert claim_all(queue, after=["earlier"]) == ["a"]


def test_the_rate_limit_is_a_sliding_window(queue, clock):
    queue.create_many(work(str(n)) for n in range(10))
    assert all(queue.claim("worker", per_minute=3) for _ in range(2))
    clock.advance(40)
    assert len(claim_all(queue, per_minute=3)) == 1
    clock.advance(19)
    assert queue.claim("worker", per_minute=3) is None
    clock.advance(1)
    assert len(claim_all(queue, per_minute=3)) == 2


def test_queries_filter_by_agent_status_and_label(queue, store, clock):
    queue.create_many([work("a", labels=("red",)), work("b"), Work(agent="other", item="c", labels=("red",))])
    queue.close(queue.claim("worker"))

    def found(**filters):
        return [issue.item for issue in queries.find(store, clock(), **filters)]

    assert found(label="red") == ["c", "a"]
    assert found(agent="worker", unfinished=True) == ["b"]
    assert found(status=Status.CLOSED) == ["a"]
    assert queries.counts(store)["worker"] == {"open": 1, "in_progress": 0, "blocked": 0, "closed": 1}


def test_a_killed_worker_is_dead_before_anybody_has_reaped_it():
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as process:
        worker = f"{workers.this_worker().rpartition(':')[0]}:{process.pid}"
        assert not workers.is_dead(worker)
        process.kill()
        if sys.platform == "linux":
            os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
        else:
            process.wait()
        assert workers.is_dead(worker)
