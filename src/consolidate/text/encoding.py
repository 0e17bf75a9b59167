"""Bytes to text, however an editor or a shell saved them."""

import codecs
import json
import logging
from typing import NamedTuple

# The library warns of replaced characters when the text is merely empty.
logging.getLogger("bs4.dammit").disabled = True


class DecodedText(NamedTuple):
    text: str
    encoding: str
    """As `codecs` names it."""
    mark: bytes
    """The byte order mark, if any."""

    def encode(self, text: str) -> bytes:
        """Return an edited text in the form in which this one was saved."""
        return self.mark + text.encode(self.encoding, "surrogateescape")


def decode(data: bytes, *, legacy: str = "cp1252", unicode: str | None = None) -> DecodedText:
    """Read by the byte order mark, or else in the first of the candidates that fits every byte.

    Latin-1 fits any bytes, so the library never comes to guess. Guessing misreads short texts.
    """
    # Importing the library takes a fifth of a command's start, so it waits for bytes that leave something to decide.
    if unicode in (None, "utf-8") and _is_plain(text := data.decode(errors="replace")):
        return DecodedText(text, "utf-8", b"")
    from bs4.dammit import UnicodeDammit

    candidates = [unicode or json.detect_encoding(data), "utf-8", legacy, "cp1252", "latin-1"]
    found = UnicodeDammit(data, user_encodings=candidates)
    mark = data[: len(data) - len(found.markup)]
    return DecodedText(str(found.unicode_markup), codecs.lookup(str(found.original_encoding)).name, mark)


def _is_plain(text: str) -> bool:
    """Tell whether UTF-8 met no stray byte, no byte order mark, and no NUL as UTF-16 has them."""
    return not ("\ufffd" in text or "\0" in text or text.startswith("\ufeff"))
