"""Naming a file that is not UTF-8. Such files turn up at any depth, so the notes go through a logger."""

import logging
from pathlib import PurePath

from consolidate.text.encoding import decode

log = logging.getLogger("consolidate.encoding")

_NULS = "%s was read as %s, but holds NUL bytes, as UTF-16 does. If it comes out wrong, save it as UTF-8."


def encoding_name(encoding: str) -> str:
    return encoding.upper().replace("CP125", "Windows-125").replace("ISO8859", "ISO-8859")


def encoding_note(name: PurePath | str, encoding: str) -> str:
    """Return what to tell the person about a file, which for UTF-8 is nothing."""
    if encoding == "utf-8":
        return ""
    return (
        f"{name} is not UTF-8, and was read as {encoding_name(encoding)}. "
        "If its accents or other letters come out wrong, save it as UTF-8."
    )


def report_encoding(name: PurePath | str, encoding: str) -> None:
    if note := encoding_note(name, encoding):
        log.warning("%s", note, extra={"file": name})


def text_of(name: PurePath | str, content: bytes) -> str:
    """Decode a file that the person brought, and name it if it is not UTF-8, or may not be."""
    found = decode(content)
    if "\0" in found.text.strip("\0"):
        log.warning(_NULS, name, encoding_name(found.encoding), extra={"file": name})
    else:
        report_encoding(name, found.encoding)
    return found.text
