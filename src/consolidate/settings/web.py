"""The review page and the HTTP API."""

from pydantic import Field

from consolidate.settings.table import Table


class WebSettings(Table):
    port: int = Field(default=0, ge=0, le=65535)
    """0 takes any free port."""
    token: str | None = Field(default=None, pattern=r"^[A-Za-z0-9._~-]{16,}$")
    """Unset, each start makes a new one."""
