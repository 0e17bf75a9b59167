"""How a note's score falls while it goes unused, and what each score calls for."""

import math
from collections.abc import Callable
from enum import StrEnum

from consolidate.records.memories import Memory, MemoryStatus

DAY = 86400
USE_EXPONENT = 0.6
FADING, MEDIUM, URGENT, EXPIRED = THRESHOLDS = (0.35, 0.25, 0.10, 0.05)

_RATE = 2.673e-6
_ALPHA = 1.1
_SCALE = 3 * DAY / (2 ** (1 / _ALPHA) - 1)
_FAST, _SLOW = 1.603e-5, 1.147e-6
PROMOTION_SCORE = 0.65
PROMOTION_USES = 5
PROMOTION_WINDOW_SECONDS = 14 * DAY


class Urgency(StrEnum):
    HIGH = "high"
    MEDIUM = "medium"
    LOW = "low"


class Action(StrEnum):
    REINFORCE = "reinforce"
    CONSOLIDATE = "consolidate"
    PROMOTE = "promote"
    GC = "gc"


def _two_component(idle: float) -> float:
    return 0.7 * math.exp(-_FAST * idle) + 0.3 * math.exp(-_SLOW * idle)


def _two_component_inverse(share: float) -> float:
    # The curve is convex, so Newton's method closes in from the left and never overshoots.
    idle = max(0.0, math.log(0.3 / share) / _SLOW)
    for _ in range(12):
        slope = 0.7 * _FAST * math.exp(-_FAST * idle) + 0.3 * _SLOW * math.exp(-_SLOW * idle)
        idle += (_two_component(idle) - share) / slope
    return idle


# For each model: the share of the score that is left after some idle seconds, and the inverse of that.
_MODELS: dict[str, tuple[Callable[[float], float], Callable[[float], float]]] = {
    "exponential": (lambda idle: math.exp(-_RATE * idle), lambda share: -math.log(share) / _RATE),
    "power_law": (
        lambda idle: math.pow(1 + idle / _SCALE, -_ALPHA),
        lambda share: _SCALE * (math.pow(share, -1 / _ALPHA) - 1),
    ),
    "two_component": (_two_component, _two_component_inverse),
}


def score(memory: Memory, now: float, model: str) -> float:
    idle = max(0.0, now - memory.last_used) if memory.fades else 0.0
    return _peak(memory) * _MODELS[model][0](idle)


def crossing(memory: Memory, threshold: float, model: str) -> float:
    """Return the first whole second at which an unused note's score is below the threshold."""
    peak = _peak(memory)
    if peak < threshold:
        return memory.last_used
    return math.floor(memory.last_used + _MODELS[model][1](threshold / peak)) + 1


def urgency(value: float) -> Urgency:
    return Urgency.HIGH if value < URGENT else Urgency.MEDIUM if value < MEDIUM else Urgency.LOW


def action(memory: Memory, value: float) -> Action:
    if value < URGENT:
        return Action.REINFORCE if memory.use_count >= (5 if value < EXPIRED else 3) else Action.GC
    if value < 0.20:
        return Action.CONSOLIDATE
    return Action.PROMOTE if memory.strength >= 1.5 else Action.REINFORCE


def timed(memory: Memory, model: str, judged_at: float = math.inf) -> Memory:
    """Set the times at which a note next needs a look, given the score at which it was last judged."""
    decays = memory.fades and memory.status is MemoryStatus.ACTIVE
    ahead = [threshold for threshold in THRESHOLDS if decays and threshold <= judged_at]
    return memory.replace(
        decay_model=model,
        check_at=crossing(memory, ahead[0], model) if ahead else None,
        urgent_at=crossing(memory, URGENT, model) if URGENT in ahead else None,
    )


def used(memory: Memory, now: float, model: str) -> Memory:
    """Count one use, which also revives an archived memory."""
    update: dict[str, object] = {"use_count": memory.use_count + 1, "last_used": now}
    if not memory.live:
        update |= {"status": MemoryStatus.ACTIVE, "reason": None, "successor": None}
    return timed(memory.replace(**update), model)


def promotion_criteria(note: Memory, now: float, model: str) -> list[str]:
    """Name the criteria that a note meets. Every new note has a high score, so the score counts only after a use."""
    met = {
        "score_threshold": note.use_count > 0 and score(note, now, model) >= PROMOTION_SCORE,
        "use_count_threshold": note.use_count >= PROMOTION_USES
        and now - note.created_at <= PROMOTION_WINDOW_SECONDS,
    }
    return [name for name, holds in met.items() if holds]


def _peak(memory: Memory) -> float:
    return math.pow(memory.use_count + 1, USE_EXPONENT) * memory.strength
