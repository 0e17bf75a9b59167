"""What all records share."""

import hashlib
from datetime import UTC, datetime

from pydantic import BaseModel, ConfigDict


class Record(BaseModel):
    """An immutable value. Validators are built on first use, so that importing stays quick."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


def digest(*parts: str, length: int = 12) -> str:
    """Return the first hex digits of the SHA-256 of the parts, joined by newlines."""
    return hashlib.sha256("\n".join(parts).encode("utf-8", "surrogatepass")).hexdigest()[:length]


def timestamp(seconds: float) -> str:
    """Format a time as records hold it: UTC, to the second, so that text order is time order."""
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
