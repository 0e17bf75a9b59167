"""Making a transcript's text fit to store."""

import re

_SURROGATE = re.compile("[\ud800-\udfff]")


def clean(text: str) -> str:
    """Give it line feeds for line ends, and no NUL or lone surrogate."""
    text = text.replace("\r\n", "\n").replace("\0", "")
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)
