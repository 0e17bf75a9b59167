"""Which notes use has proved."""

from consolidate.memory import decay
from consolidate.records.memories import Memory

MIN_SCORE = 0.65
MIN_USES = 5
WINDOW_SECONDS = 14 * decay.DAY


def criteria_met(note: Memory, now: float, model: str) -> list[str]:
    """Every new note has a high score, so a score counts only for one that has been used."""
    met = {
        "score_threshold": note.use_count > 0 and decay.score(note, now, model) >= MIN_SCORE,
        "use_count_threshold": note.use_count >= MIN_USES and now - note.created_at <= WINDOW_SECONDS,
    }
    return [name for name, holds in met.items() if holds]
