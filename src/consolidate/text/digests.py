"""Ids that come from content."""

import hashlib


def digest(*parts: str, length: int = 12) -> str:
    """Return the first hex digits of the SHA-256 of the parts, joined by newlines."""
    return hashlib.sha256("\n".join(parts).encode("utf-8", "surrogatepass")).hexdigest()[:length]
