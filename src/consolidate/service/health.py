"""How the work in the background is going."""

from consolidate.core.context import Context
from consolidate.core.results import Reply
from consolidate.hook_files import faults, locks
from consolidate.records.base import timestamp


def status_reply(context: Context) -> Reply:
    """Return the keys that `status` adds about the scheduler and the hooks."""
    folder = str(context.store.folder)
    return {
        "scheduler": {"running": locks.is_held(folder, locks.SCHEDULER)},
        "faults": fault_replies(folder, context.clock()),
    }


def fault_replies(folder: str, now: float) -> list[Reply]:
    return [
        {"where": fault.where, "cause": fault.cause, "count": fault.count, "last": timestamp(fault.last)}
        for fault in faults.recent(folder, now)
    ]


def format_fault(fault: Reply) -> str:
    times = f", {fault['count']:,} times" if fault["count"] > 1 else ""
    return f"Fault in {fault['where']} ({fault['last']}{times}): {fault['cause']}"
