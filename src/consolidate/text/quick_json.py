"""`json.loads` for the hook, which runs before every tool call and has no time to import `json`."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _Options:
    strict = False
    object_hook = object_pairs_hook = None
    parse_float = parse_constant = float
    parse_int = int


def loads(content: bytes) -> Any:
    """Read UTF-8 with the C scanner that `json` itself uses. Anything unusual is left to `json`."""
    try:
        from _json import make_scanner

        text = content.decode().strip()
        value, end = make_scanner(_Options)(text, 0)  # type: ignore[arg-type]
        if end == len(text):
            return value
    except Exception:  # noqa: BLE001 - `json` reads it after all, or says what is wrong
        pass
    import json

    return json.loads(content.decode(json.detect_encoding(content), "replace"), strict=False)
