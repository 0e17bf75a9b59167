"""Text for a terminal: fitted to its width, and unable to steer it."""

from collections.abc import Iterable

from consolidate.text.patterns import lazy

# Control characters but tab and newline, the overrides that reorder text, and lone surrogates.
_UNSAFE = lazy("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
# An indent, with a short column such as a date after it. Further lines start below what follows.
_LEAD = lazy(r"^(?: +(?:\S{1,10}  +)?)?")
_SENTENCE_END = lazy(r"(?<=[.?!]) (?=[A-Z`])")
# A command in backticks is one word, so that it can be copied.
_WORD = lazy(r"(?:`[^`]*`|[^ ])+(?: (?= ))*")


def printable(text: str) -> str:
    return _UNSAFE.sub("\ufffd", text.replace("\r\n", "\n"))


def shorten(text: str, width: int) -> str:
    """Return the text on one line of at most `width` characters."""
    line = " ".join(text.split())
    return line if len(line) <= width else line[: width - 1].rstrip() + "…"


def wrap(text: str, width: int) -> str:
    """Break lines between sentences where those fit, and else between words. A width of 0 leaves them whole."""
    return "\n".join(_wrap_line(line, width) if 0 < width < len(line) else line for line in text.split("\n"))


def _wrap_line(line: str, width: int) -> str:
    lead: str = _LEAD.findall(line)[0]
    indent = " " * len(lead)
    room = max(width - len(indent), 1)
    pieces: list[str] = []
    for sentence in _SENTENCE_END.split(line.removeprefix(lead)):
        pieces += [sentence] if len(sentence) <= room else _WORD.findall(sentence)
    return lead + fill(pieces, room).replace("\n", f"\n{indent}")


def fill(pieces: Iterable[str], width: int) -> str:
    """Join pieces with spaces, and start a new line for one that does not fit."""
    text = ""
    for piece in pieces:
        is_full = 0 < width < len(text.rpartition("\n")[2]) + 1 + len(piece)
        text += ("\n" if is_full else " ") + piece if text else piece
    return text


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
