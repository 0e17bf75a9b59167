"""A sliding-window rate limit for each agent, shared by all processes on a store."""

from consolidate.store.database import Store

WINDOW_SECONDS = 60


def allowance(store: Store, agent: str, per_minute: int, now: float) -> int:
    """Return how many more items the agent may start now."""
    used = store.value(
        "SELECT count(*) FROM admissions WHERE agent = ? AND at > ? AND at <= ?",
        (agent, now - WINDOW_SECONDS, now + WINDOW_SECONDS),
    )
    return max(0, per_minute - int(used))


def admit(store: Store, agent: str, now: float) -> None:
    store.execute("DELETE FROM admissions WHERE agent = ? AND at <= ?", (agent, now - WINDOW_SECONDS))
    store.execute("INSERT INTO admissions VALUES (?, ?)", (agent, now))
