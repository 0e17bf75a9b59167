"""Secrets in a table's column, whose only label is in the header."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence

from consolidate.text.patterns import lazy
from consolidate.text.secrets.labels import Kind, Label
from consolidate.text.secrets.values import HEX_ID, is_reference, stands_out
from consolidate.text.spans import Span

_HEADER_CHARS = 200
_END_OF_HEADING = lazy(r"[*`\"]{0,2} {0,40}(?:[|,;\t]|\r?\n)")


def tabled_secrets(text: str, labels: Sequence[Label]) -> Iterator[Span]:
    """Read Markdown tables, and values separated by commas, semicolons or tabs."""
    done = 0
    for label in labels:
        if label.start < done or not _END_OF_HEADING.match(text, label.end):
            continue
        before = text[max(0, label.start - _HEADER_CHARS) : label.start].rpartition("\n")[2]
        end = text.find("\n", label.end, label.end + _HEADER_CHARS)
        header = before + text[label.start : end]
        if end < 0 or not (separator := next((each for each in "|\t,;" if each in header), None)):
            continue
        start = label.start - len(before)
        columns = {
            header.count(separator, 0, each.start - start): each.kind
            for each in _labels_in(labels, start, end)
            if each.kind is not Kind.LOGIN and _END_OF_HEADING.match(text, each.end)
        }
        done = end
        for row_start, cells in _rows(text, end + 1, separator, header.count(separator) + 1):
            done = row_start
            for column, cell in enumerate(cells):
                value = cell.strip(' \r`"*')
                if column in columns and _is_secret(value, columns[column]):
                    yield (at := row_start + cell.index(value)), at + len(value)
                row_start += len(cell) + 1


def _labels_in(labels: Sequence[Label], start: int, end: int) -> Sequence[Label]:
    return labels[bisect_left(labels, (start,)) : bisect_left(labels, (end,))]


def _rows(text: str, start: int, separator: str, width: int) -> Iterator[tuple[int, list[str]]]:
    while start < len(text):
        end = found if (found := text.find("\n", start)) >= 0 else len(text)
        if len(cells := text[start:end].split(separator)) != width:
            return
        yield start, cells
        start = end + 1


def _is_secret(value: str, kind: Kind) -> bool:
    if " " in value or is_reference(value):
        return False
    return bool(HEX_ID.fullmatch(value)) or (
        (kind is Kind.PASSWORD or len(value) >= 12) and stands_out(value)
    )
