"""The order in which issues are claimed."""

from consolidate.records.issues import Priority

AGEING_SECONDS = 7 * 24 * 3600


def due(priority: int, created_at: float) -> float:
    """Return an issue's place in line: a week of waiting is worth one step of priority."""
    return 0.0 if priority == Priority.URGENT else created_at + priority * AGEING_SECONDS


def aged(priority: int, waited: float) -> Priority:
    """Return the priority that waiting has earned. Waiting alone never makes an issue urgent."""
    steps = int(max(0.0, waited) // AGEING_SECONDS)
    return Priority(min(priority, max(Priority.HIGH, priority - steps)))
