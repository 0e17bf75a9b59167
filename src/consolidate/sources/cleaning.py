"""Making a transcript's text fit to store."""

from consolidate.text.patterns import lazy

_SURROGATE = lazy("[\ud800-\udfff]")


def clean(text: str) -> str:
    """Give it line feeds for line ends, and no NUL or lone surrogate."""
    text = text.replace("\r\n", "\n").replace("\0", "")
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)
