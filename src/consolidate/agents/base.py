"""The base of every agent. An agent says what needs doing; `run` does the rest, once for all of them."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import ClassVar

from consolidate.core import confidence
from consolidate.core.commit import commit
from consolidate.core.context import Context
from consolidate.core.results import Failure, Progress, Report, Result
from consolidate.errors import ConsolidateError, DeferredError, GiveUpError, StoreError
from consolidate.queue import limits, pruning, queries
from consolidate.queue.queue import LEASE_SECONDS, Claim, LeaseLostError
from consolidate.records.issues import Status, Work
from consolidate.store.projects import StaleError

OUTWARD_RATE_LIMIT = 100
"""Items a minute for agents that call a chat model or write outside the store."""
STALE_TRIES = 5


log = logging.getLogger(__name__)


def never() -> bool:
    return False


class ConsolidationAgent(ABC):
    name: ClassVar[str]
    after: ClassVar[tuple[str, ...]] = ()
    """Agents whose work must drain before this one starts."""
    rate_limit: ClassVar[int] = 0
    """Items a minute, with 0 for no limit."""
    lease_seconds: ClassVar[float] = LEASE_SECONDS
    passes: ClassVar[int] = 1
    """More than one for an agent whose work can reveal further items."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.store = context.store

    @abstractmethod
    def scan(self) -> Iterable[Work]:
        """Name the items that need work, changing nothing. A changed payload counts as new input."""

    @abstractmethod
    def process_item(self, work: Work) -> Result:
        """Work out what one item calls for, changing nothing. No transaction is open meanwhile."""

    def withdraw_outdated(self) -> None:  # noqa: B027 - most agents have nothing to withdraw
        """Close the waiting issues that the coming scan is to replace."""

    def still_wanted(self, found: Sequence[Work]) -> Iterable[Work]:
        """Choose, under the write lock, what to file of a scan that another process may have overtaken."""
        return found

    def off_limits(self) -> Collection[int]:
        """Return the issues that this run must not claim."""
        return ()

    def run(self, progress: Progress | None = None, stop: Callable[[], bool] = never) -> Report:
        """File what `scan` names, then work through the queue. `stop` is asked between items."""
        report = Report(self.name)
        limit = self.context.settings.queue.rate_limit
        per_minute = self.rate_limit if limit is None else limit
        set_aside: set[int] = set()
        done = 0
        for _ in range(self.passes):
            self._file_scanned(report)
            total = done + queries.count_unfinished(self.store, self.name, Status.OPEN)
            while not stop() and (claim := self._claim(per_minute, set_aside)):
                if progress:
                    progress(self.name, done, max(total, done + 1))
                if not self.work_on(claim, report):
                    set_aside.add(claim.id)
                done += 1
            if not report.processed:
                break
        self._count_left(report, per_minute)
        pruning.prune(self.store, self.context.clock())
        return report

    def work_on(self, claim: Claim, report: Report) -> bool:
        """Process and commit one claimed issue, and tell whether that worked. A bad item fails alone."""
        try:
            return self._attempt(claim, report)
        except LeaseLostError as error:
            report.notes.append(str(error))
            return False

    def _attempt(self, claim: Claim, report: Report) -> bool:
        queue = self.context.queue
        try:
            result = self._process_and_commit(claim, report)
        except (LeaseLostError, StoreError):
            raise
        except (DeferredError, StaleError) as reason:
            queue.release(claim, str(reason))
            report.notes.append(str(reason))
            return False
        except Exception as error:
            log.debug("%s failed on %s", self.name, claim.item, exc_info=True)
            cause = _cause(error)
            report.failures.append(Failure(claim.id, claim.item, cause))
            (queue.block if isinstance(error, GiveUpError) else queue.fail)(claim, cause)
            return False
        except BaseException:
            queue.release(claim, "interrupted")
            raise
        log.info("%s: %s: %s", self.name, claim.item, dict(result.summary))
        report.processed += 1
        report.files += result.files
        report.notes += result.notes
        return True

    def _process_and_commit(self, claim: Claim, report: Report, tries: int = STALE_TRIES) -> Result:
        work = Work(agent=self.name, item=claim.item, payload=claim.payload, labels=tuple(claim.labels))
        result = confidence.gated(self.name, claim, self.process_item(work))
        if result.job:
            report.include(result.job())
        try:
            commit(self.context, claim, result)
        except StaleError:
            if tries == 1:
                raise
            return self._process_and_commit(claim, report, tries - 1)
        return result

    def _file_scanned(self, report: Report) -> None:
        try:
            self.withdraw_outdated()
            found = [work for work in self.scan() if not confidence.was_referred(self.store, work)]
        except StoreError:
            raise
        except Exception as error:
            log.debug("%s could not scan", self.name, exc_info=True)
            report.failures.append(Failure(None, "scan", _cause(error)))
            return
        if found:
            with self.store.transaction():
                self.context.queue.create_many(self.still_wanted(found), renew=False)

    def _claim(self, per_minute: int, skip: set[int]) -> Claim | None:
        return self.context.queue.claim(
            self.name,
            per_minute=per_minute,
            after=self.after,
            skip={*skip, *self.off_limits()},
            withheld=self.context.withheld(),
            lease_seconds=self.lease_seconds,
        )

    def _count_left(self, report: Report, per_minute: int) -> None:
        waiting = queries.find(self.store, self.context.clock(), agent=self.name, unfinished=True)
        failed = {failure.issue for failure in report.failures}
        withheld = self.context.withheld()
        left = [issue for issue in waiting if issue.id not in failed and issue.project not in withheld]
        report.blocked = sum(issue.status is Status.BLOCKED for issue in left)
        report.deferred = len(left)
        report.notes += [
            f"Issue {issue.id} failed last time, and waits before its next try: {issue.error} "
            f"`consolidate issues retry {issue.id}` ends the wait."
            for issue in left
            if issue.status is Status.OPEN and issue.attempts and issue.history[-1].event == "failed"
        ]
        if per_minute and report.deferred > report.blocked:
            report.rate_limited = not limits.allowance(
                self.store, self.name, per_minute, self.context.clock()
            )


def _cause(error: Exception) -> str:
    """Format a failure for the queue and the terminal. A library's message may quote its input."""
    from consolidate.system.redaction import redact

    message = str(error) if isinstance(error, ConsolidateError) else f"{type(error).__name__}: {error}"
    return redact(message)[:1000].encode("utf-8", "backslashreplace").decode()
