"""Times as records hold them."""

from datetime import UTC, datetime


def timestamp(seconds: float) -> str:
    """Format a time in UTC, to the second, so that text order is time order."""
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
