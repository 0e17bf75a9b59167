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
    from bs4.dammit import UnicodeDammit

    candidates = [unicode or json.detect_encoding(data), "utf-8", legacy, "cp1252", "latin-1"]
    found = UnicodeDammit(data, user_encodings=candidates)
    mark = data[: len(data) - len(found.markup)]
    return DecodedText(str(found.unicode_markup), codecs.lookup(str(found.original_encoding)).name, mark)
