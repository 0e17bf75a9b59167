"""Text that can be edited and saved with every other byte as it was, even in a file that mixes encodings."""

from consolidate.text.encoding import DecodedText, decode


def editable(content: bytes) -> DecodedText:
    """In a file that is not Unicode throughout, the bytes that are not UTF-8 are held as surrogates."""
    found = decode(content)
    if found.encoding.startswith("utf"):
        return found
    return DecodedText(content[len(found.mark) :].decode("utf-8", "surrogateescape"), "utf-8", found.mark)


def readable(part: str) -> DecodedText:
    """Return a part of an editable text as a person reads it."""
    return decode(part.encode("utf-8", "surrogateescape"), unicode="utf-8")
