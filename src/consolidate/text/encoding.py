"""Reading text however an editor or a shell saved it."""

import codecs

# UTF-32's little-endian mark starts with UTF-16's, so it is tried first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)


def sniff(head: bytes) -> tuple[str, bytes]:
    """Return the encoding that a file's first bytes point to, and its byte order mark, if any."""
    for mark, encoding in _MARKS:
        if head.startswith(mark):
            return encoding, mark
    even, odd = head[0:64:2], head[1:64:2]
    if odd and 0 not in even and 2 * odd.count(0) > len(odd):
        return "utf-16-le", b""
    if odd and 0 not in odd and 2 * even.count(0) > len(even):
        return "utf-16-be", b""
    return "utf-8", b""


def decode(data: bytes) -> str:
    """Decode a whole file. Bytes that are not UTF-8 are taken as Windows-1252, the usual culprit."""
    encoding, mark = sniff(data)
    body = data[len(mark) :]
    try:
        return body.decode(encoding)
    except UnicodeDecodeError:
        return body.decode("cp1252" if encoding == "utf-8" else encoding, errors="replace")
