"""Working in the background."""

from pydantic import Field

from consolidate.handoff.ledger import QUESTIONS_PER_DAY
from consolidate.settings.table import Table


class ScheduleSettings(Table):
    every: str = "1h"
    """When each agent runs unprompted: an interval such as `30m`, a cron expression, or `off`."""
    agents: dict[str, str] = Field(default_factory=dict)
    """The same by agent's name, for those that differ."""
    debounce_seconds: float = Field(default=2, ge=0, le=3600)
    """How long transcripts must lie still before they are read."""
    run_seconds: float = Field(default=300, gt=0, le=86400)
    """How long a run that a hook started may take."""
    questions_per_day: int = Field(default=QUESTIONS_PER_DAY, ge=0)
    """How many sessions in any 24 hours may open with a question."""
