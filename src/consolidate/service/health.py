"""How the work in the background is going."""

from consolidate.core.context import Context
from consolidate.core.results import Reply
from consolidate.hook_files import faults, locks
from consolidate.text.timestamps import timestamp


def status_reply(context: Context) -> Reply:
    """Return the keys that `status` adds about the scheduler and the hooks."""
    folder = str(context.store.folder)
    return {
        "scheduler": {"running": locks.is_held(folder, locks.SCHEDULER)},
        "faults": fault_replies(folder, context.clock()),
    }


def fault_replies(folder: str, now: float) -> list[Reply]:
    latest_first = sorted(faults.recent(folder, now).items(), key=lambda fault: -max(fault[1]))
    return [
        {"where": where, "cause": cause, "count": len(times), "last": timestamp(max(times))}
        for (where, cause), times in latest_first
    ]


def format_fault(fault: Reply) -> str:
    times = f", {fault['count']:,} times" if fault["count"] > 1 else ""
    return f"Fault in {fault['where']} ({fault['last']}{times}): {fault['cause']}"
