"""Notes, documents, their upkeep and search."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from consolidate.settings.table import Table


class MemorySettings(Table):
    decay_model: Literal["exponential", "power_law", "two_component"] = "exponential"
    merge_cohesion: float = Field(default=0.75, gt=0, le=1)
    link_cohesion: float = Field(default=0.40, gt=0, le=1)
    min_link_confidence: float = Field(default=0.3, ge=0, le=1)
    vault: Path | None = None
    """An Obsidian vault. Like the folders below, a relative path starts at the store's folder."""
    corrections: Path = Path("corrections")
    """Holds a folder of corrections for each project."""
    logs: Path = Path("learning")
    query_log: bool = False
