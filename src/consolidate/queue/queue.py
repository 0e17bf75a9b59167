"""The life of an issue.

    create -> open -> claim -> in_progress -> close -> closed
               ^                   |
               +-- release, fail --+-- third failure, block -> blocked -> retry, new input -> open

Every method is one transaction, or joins the caller's.
"""

import json
import time
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any, NamedTuple

from consolidate.errors import ConsolidateError, UsageError
from consolidate.queue import limits, queries
from consolidate.queue.ordering import due
from consolidate.queue.pruning import was_pruned
from consolidate.queue.workers import is_dead, this_worker
from consolidate.records.issues import Issue, Status, Work
from consolidate.store.database import Store

Clock = Callable[[], float]
"""Returns seconds since the epoch."""


def system_clock() -> float:
    # Looked up on each call, so that freezing the time reaches every default.
    return time.time()


LEASE_SECONDS = 900.0
BACK_OFF_SECONDS = (5, 60)
"""The waits after the first and second failure. The third blocks the issue."""
RECOVERY_SECONDS = 1.0
MAX_LAPSES = 20
"""A killed worker is no fault of the item, but an item that kills every worker must be set aside."""

_encode = json.JSONEncoder(sort_keys=True, separators=(",", ":")).encode
_LOG = "history = history || char(10) || json_array(:now, :event, :detail)"
_NEXT_CLAIM = "SELECT id, lease + 1, item, payload, labels FROM issues"
_UNCLAIM = "lease_until = NULL, worker = NULL, renewed = 0"
_HELD = "id = :id AND lease = :lease AND status = 'in_progress'"


class LeaseLostError(ConsolidateError):
    """The issue has passed to another worker, or was closed by the person."""


class Claim(NamedTuple):
    """A worker's hold on an issue."""

    id: int
    lease: int
    item: str
    payload: dict[str, Any]
    labels: list[str]


class Queue:
    def __init__(self, store: Store, clock: Clock = system_clock) -> None:
        self._store = store
        self._clock = clock
        self._recovered_at: dict[str, float] = {}

    def get(self, issue_id: int) -> Issue:
        return queries.get(self._store, issue_id, self._clock())

    def create(self, work: Work, *, renew: bool = True) -> int:
        """File work, or fold it into the unfinished issue for the same agent and item.

        New input opens a blocked issue again, and a claimed one once its worker is done.
        With `renew=False`, work counts as new input only if its payload differs.
        """
        return self.create_many([work], renew=renew)[0]

    def create_many(self, batch: Iterable[Work], *, renew: bool = True) -> list[int]:
        now = self._clock()
        with self._store.transaction():
            return [self._file(work, now, renew) for work in batch]

    def claim(
        self,
        agent: str,
        *,
        per_minute: int = 0,
        after: Collection[str] = (),
        skip: Collection[int] = (),
        withheld: Collection[str] = (),
        lease_seconds: float = LEASE_SECONDS,
        detached: bool = False,
    ) -> Claim | None:
        """Lease the first in line of the agent's ready issues.

        Nothing is claimed while an agent named in `after` has work under way or not yet tried.
        The issues of `withheld` projects are neither claimed nor waited for.
        A `detached` claim outlives this process, and ends only with its lease.
        """
        now = self._clock()
        # A power failure ends the worker too, so its claim need not outlast one.
        with self._store.unsynced(), self._store.transaction():
            if per_minute and not limits.allowance(self._store, agent, per_minute, now):
                return None
            # Recovery looks at every claim, which is too slow to do for each item of a long run.
            recovered_lately = 0 <= now - self._recovered_at.get(agent, 0) < RECOVERY_SECONDS
            ready = self._first_ready(agent, after, skip, withheld, now) if recovered_lately else None
            if ready is None:
                self._recovered_at[agent] = now
                for name in (agent, *after):
                    self.recover(name)
                ready = self._first_ready(agent, after, skip, withheld, now)
            if ready is None:
                return None
            if per_minute:
                limits.admit(self._store, agent, now)
            return self._lease(ready, lease_seconds, None if detached else this_worker())

    def claim_issue(self, issue_id: int, *, lease_seconds: float = LEASE_SECONDS) -> Claim | None:
        """Lease one open issue at the person's request, ahead of its turn, back-off and rate limit."""
        with self._store.transaction():
            self.recover(self.get(issue_id).agent)
            sql = f"{_NEXT_CLAIM} WHERE id = ? AND status = 'open' AND {queries.NEEDS_MET}"
            ready = self._store.execute(sql, (issue_id,))
            return self._lease(_claim(ready[0]), lease_seconds, this_worker()) if ready else None

    def detached_claim(self, issue_id: int) -> Claim | None:
        """Pick up a claim that another process made with `detached=True`, if it still stands."""
        held = self._store.execute(
            """SELECT id, lease, item, payload, labels FROM issues
            WHERE id = ? AND status = 'in_progress' AND worker IS NULL""",
            (self.get(issue_id).id,),
        )
        return _claim(held[0]) if held else None

    def close(self, claim: Claim, result: Mapping[str, Any] | None = None) -> None:
        """Finish an issue and keep its result. If new input arrived meanwhile, it opens again instead."""
        self._end(
            claim,
            """status = iif(renewed, 'open', 'closed'), result = :result, error = NULL,
            attempts = iif(renewed, 0, attempts), lapses = 0""",
            "done",
            result=None if result is None else _encode(result),
        )

    def fail(self, claim: Claim, cause: str) -> None:
        """Count a failure. The issue waits before it is tried again, or is blocked by its third."""
        self._end(
            claim,
            """error = :detail, attempts = iif(renewed, 0, attempts + 1),
            status = iif(renewed OR attempts < json_array_length(:waits), 'open', 'blocked'),
            ready_at = iif(renewed, 0, :now + coalesce(:waits ->> attempts, 0))""",
            "failed",
            cause,
            waits=_encode(BACK_OFF_SECONDS),
        )

    def block(self, claim: Claim, cause: str) -> None:
        """Set an issue aside at once, because trying again would not help."""
        changes = "status = iif(renewed, 'open', 'blocked'), attempts = attempts + 1, error = :detail"
        self._end(claim, changes, "blocked", cause)

    def release(self, claim: Claim, reason: str) -> None:
        """Hand an issue back untried."""
        self._end(claim, "status = 'open'", "released", reason)

    def retry(self, issue_id: int) -> None:
        """Give an issue a fresh start, whether it is blocked, backing off or closed."""
        with self._store.transaction():
            issue = self.get(issue_id)
            if issue.status is Status.IN_PROGRESS:
                self.recover(issue.agent)
                if self.get(issue_id).status is Status.IN_PROGRESS:
                    raise UsageError(f"Issue {issue_id} is being worked on. Wait for that to end.")
            if (current := self.unfinished(issue.agent, issue.item)) not in (None, issue_id):
                raise UsageError(f"Issue {current} now stands for the same work. Retry that one.")
            self._update(issue_id, "status = 'open', attempts = 0, lapses = 0, ready_at = 0", "retried")

    def dismiss(self, issue_id: int, reason: str) -> None:
        """Close an issue without doing its work. A worker that holds it can no longer commit."""
        with self._store.transaction():
            if self.get(issue_id).status is not Status.CLOSED:
                self._update(issue_id, f"status = 'closed', {_UNCLAIM}", "closed", reason)

    def recover(self, agent: str) -> None:
        """Return to the queue the issues whose worker has died or overstayed. The caller holds a transaction."""
        now = self._clock()
        for issue_id, worker, until, lapses, priority in self._store.execute(
            """SELECT id, worker, lease_until, lapses, priority FROM issues
            WHERE agent = ? AND status = 'in_progress' AND status != 'closed'""",
            (agent,),
        ):
            if until > now and not (worker and is_dead(worker)):
                continue
            if lapses + 1 < MAX_LAPSES:
                # To the back of the line, so that an item that kills workers does not starve the rest.
                changes = f"status = 'open', lapses = lapses + 1, due = :due, {_UNCLAIM}"
                self._update(issue_id, changes, "lapsed", worker, due=due(priority, now))
            else:
                cause = f"{MAX_LAPSES} workers in a row died or hung on this item."
                self._update(issue_id, f"status = 'blocked', error = :detail, {_UNCLAIM}", "blocked", cause)

    def unfinished(self, agent: str, item: str) -> int | None:
        sql = "SELECT id FROM issues WHERE agent = ? AND item = ? AND status != 'closed'"
        issue_id: int | None = self._store.value(sql, (agent, item))
        return issue_id

    def _file(self, work: Work, now: float, renew: bool) -> int:
        payload = _encode(work.payload)
        place = due(work.priority, now)
        created = self._store.execute(
            """INSERT INTO issues (agent, item, payload, labels, priority, due, created_at, history, project)
            VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, json_array(?7, 'created', NULL), coalesce(?8, ?3 ->> 'project'))
            ON CONFLICT DO NOTHING RETURNING id""",
            (work.agent, work.item, payload, _encode(work.labels), work.priority, place, now, work.project),
        )
        issue_id: int = created[0][0] if created else self._fold(work, payload, place, renew)
        for needed in work.needs:
            self._depend(issue_id, needed)
        return issue_id

    def _fold(self, work: Work, payload: str, place: float, renew: bool) -> int:
        [(issue_id, status, attempts, old_payload, labels)] = self._store.execute(
            """SELECT id, status, attempts, payload, labels FROM issues
            WHERE agent = ? AND item = ? AND status != 'closed'""",
            (work.agent, work.item),
        )
        self._store.execute(
            """UPDATE issues SET payload = ?1, labels = ?2, priority = min(priority, ?3), due = min(due, ?4)
            WHERE id = ?5 AND (payload != ?1 OR labels != ?2 OR priority > ?3)""",
            (
                payload,
                _encode(list(dict.fromkeys([*json.loads(labels), *work.labels]))),
                work.priority,
                place,
                issue_id,
            ),
        )
        if renew or payload != old_payload:
            if status == Status.IN_PROGRESS:
                self._update(issue_id, "renewed = 1", "new input")
            elif status == Status.BLOCKED or attempts:
                self._update(issue_id, "status = 'open', attempts = 0, lapses = 0, ready_at = 0", "new input")
        return int(issue_id)

    def _depend(self, issue_id: int, needed: int) -> None:
        if was_pruned(self._store, needed):
            return
        self.get(needed)
        circular = self._store.value(
            """WITH RECURSIVE chain(id) AS (
                VALUES (?) UNION SELECT needs FROM dependencies JOIN chain ON issue = chain.id)
            SELECT 1 FROM chain WHERE id = ?""",
            (needed, issue_id),
        )
        if circular:
            raise UsageError(f"Issue {issue_id} cannot wait for issue {needed}, which waits for it.")
        self._store.execute("INSERT OR IGNORE INTO dependencies VALUES (?, ?)", (issue_id, needed))

    def _first_ready(
        self, agent: str, after: Collection[str], skip: Collection[int], withheld: Collection[str], now: float
    ) -> Claim | None:
        if any(self._is_busy(name, withheld) for name in after):
            return None
        unskipped = "AND id NOT IN (SELECT value FROM json_each(:skip))" if skip else ""
        ready = self._store.execute(
            f"""{_NEXT_CLAIM}
            WHERE agent = :agent AND status = 'open' AND status != 'closed' AND ready_at <= :now
                AND {queries.NEEDS_MET} AND {queries.not_of(withheld)} {unskipped}
            ORDER BY due, id LIMIT 1""",
            {"agent": agent, "now": now, "skip": _encode(list(skip)), "withheld": _encode(list(withheld))},
        )
        return _claim(ready[0]) if ready else None

    def _lease(self, claim: Claim, seconds: float, worker: str | None) -> Claim:
        self._store.execute(
            """UPDATE issues SET status = 'in_progress', lease = lease + 1, lease_until = ?2 + ?3, worker = ?4,
                history = history || char(10) || json_array(?2, 'claimed', ?4)
            WHERE id = ?1""",
            (claim.id, self._clock(), seconds, worker),
        )
        return claim

    def _is_busy(self, agent: str, withheld: Collection[str]) -> bool:
        # An item that keeps failing must not hold up the stages after it.
        return bool(
            self._store.value(
                f"""SELECT 1 FROM issues WHERE agent = :agent AND status != 'closed' AND {queries.not_of(withheld)}
                AND (status = 'in_progress' OR status = 'open' AND attempts = 0) LIMIT 1""",
                {"agent": agent, "withheld": _encode(list(withheld))},
            )
        )

    def _end(self, claim: Claim, changes: str, event: str, detail: str | None = None, **values: Any) -> None:
        values.update(id=claim.id, lease=claim.lease, now=self._clock(), event=event, detail=detail)
        if not self._store.execute(
            f"UPDATE issues SET {changes}, {_UNCLAIM}, {_LOG} WHERE {_HELD} RETURNING 1", values
        ):
            raise LeaseLostError(f"The claim on issue {claim.id} has lapsed, so its result was discarded.")

    def _update(
        self, issue_id: int, changes: str, event: str, detail: str | None = None, **values: Any
    ) -> None:
        values.update(id=issue_id, now=self._clock(), event=event, detail=detail)
        self._store.execute(f"UPDATE issues SET {changes}, {_LOG} WHERE id = :id", values)


def _claim(row: tuple[Any, ...]) -> Claim:
    issue_id, lease, item, payload, labels = row
    return Claim(issue_id, lease, item, json.loads(payload), json.loads(labels))
