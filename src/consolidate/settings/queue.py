"""How fast agents take work from the queue."""

from pydantic import Field

from consolidate.settings.table import Table


class QueueSettings(Table):
    rate_limit: int | None = Field(default=None, ge=0)
    """Items a minute for every agent, with 0 for no limit. Unset, each agent has its own default."""
