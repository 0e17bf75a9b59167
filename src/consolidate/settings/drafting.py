"""Drafting rules with the person's own model."""

from pydantic import Field

from consolidate.settings.table import Table

MAX_TIMEOUT = 3600
MIN_PACKET_BYTES = 1_000
MAX_PACKET_BYTES = 1_000_000


class DraftingSettings(Table):
    model: str = ""
    """What `--with` takes. While it is empty, nothing is sent."""
    base_url: str = ""
    """The server behind `openai:MODEL`. Without it, OPENAI_BASE_URL, and then OpenAI's own."""
    packet_bytes: int | None = Field(default=None, ge=MIN_PACKET_BYTES, le=MAX_PACKET_BYTES)
    """The most message text in one packet. Without it, a size that suits the back end."""
    max_calls: int = Field(default=40, ge=1)
    """Calls in one run."""
    max_tokens: int = Field(default=400_000, ge=1)
    """Tokens in one run, sent and received."""
    timeout: float = Field(default=600, gt=0, le=MAX_TIMEOUT)
    """Seconds for one call, with its retries."""
