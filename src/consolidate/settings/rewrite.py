"""Bringing rules to prompts."""

from pydantic import Field

from consolidate.settings.table import Table


class RewriteSettings(Table):
    audited_turns: int = Field(default=5000, ge=1)
    """rewrite-auditor replays the sessions that hold this many of a project's latest turns."""
    wide_share: float = Field(default=0.6, gt=0, le=1)
    """A rule that is proposed for more than this share of prompts fires too widely."""
