"""Text that can be edited and saved with every other byte as it was, even in a file that mixes encodings."""

from consolidate.text.encoding import Decoded, decode


def editable(content: bytes) -> Decoded:
    """In a file that is not Unicode throughout, the bytes that are not UTF-8 are held as surrogates."""
    found = decode(content)
    if found.encoding.startswith("utf"):
        return found
    return Decoded(content[len(found.mark) :].decode("utf-8", "surrogateescape"), "utf-8", found.mark)


def readable(part: str) -> Decoded:
    """Return a part of an editable text as a person reads it."""
    return decode(part.encode("utf-8", "surrogateescape"), unicode="utf-8")
