"""How moments become candidates."""

from typing import Literal

from pydantic import Field

from consolidate.settings.table import Table


class ClusteringSettings(Table):
    strategy: Literal["linkage", "greedy"] = "linkage"
    threshold: float | None = Field(default=None, gt=0, le=1)
    """A plain cosine at which moments join. Without it, greedy takes 0.85 and linkage its own measure."""


class GateSettings(Table):
    min_sessions: int = Field(default=3, ge=1)
    min_agreement: float = Field(default=0.8, ge=0, le=1)
