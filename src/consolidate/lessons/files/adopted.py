"""Finding and changing a line that has no id, in the place where its author put it."""

from collections.abc import Collection, Sequence
from difflib import SequenceMatcher
from pathlib import Path

from consolidate.lessons.files.escaping import escape
from consolidate.lessons.files.markdown import MarkdownFile, line_end
from consolidate.lessons.files.statements import Statement, prefix_of, read_statements
from consolidate.records.lessons import Origin
from consolidate.text.digests import digest

_REWORDED = 0.5
"""How alike a line next to a known neighbour must be, to count as the same line in other words."""


def origin_of(content: bytes, statement: Statement, name: str) -> Origin:
    file, said = MarkdownFile.parse(content, statement.path), read_statements(content, statement.path)
    at = said.index(statement)
    source = "".join(
        file.text(index, index + 1).rstrip("\r\n") + "\n"
        for index in range(statement.start, _end(file, statement))
    )
    gap = statement.start - (said[at - 1].stop if at else 0)
    return Origin(path=name, source=source, above=_key(said, at - 1), below=_key(said, at + 1), gap=gap)


def find_line(content: bytes, path: Path, origin: Origin, wordings: Collection[str]) -> Statement | None:
    """Return the line if it has one of its known wordings, or else what has taken its place."""
    said = read_statements(content, path)
    ranked = []
    for at, each in enumerate(said):
        if not each.is_prose or each.line_id:
            continue
        neighbours = (_key(said, at - 1) == origin.above) + (_key(said, at + 1) == origin.below)
        is_new = neighbours and _key(said, at) not in (origin.above, origin.below)
        if each.text in wordings or (is_new and _is_reworded(each.text, wordings, neighbours)):
            ranked.append((each.text in wordings, neighbours, -at, each))
    return max(ranked, key=lambda entry: entry[:3])[3] if ranked else None


def reworded(content: bytes, statement: Statement, text: str, origin: Origin | None = None) -> bytes:
    file = MarkdownFile.parse(content, statement.path)
    old = file.lines[statement.start : statement.stop]
    if origin and _says(origin, text):
        new = origin.source.rstrip("\n").split("\n")
    else:
        new = [prefix_of(file.text(statement.start, statement.start + 1)) + escape(text)[0]]
    newline = line_end(old[0]) or file.newline
    file.lines[statement.start : statement.stop] = [file.write(newline.join(new)) + line_end(old[-1])]
    return file.to_bytes()


def without(content: bytes, statements: Sequence[Statement]) -> bytes:
    file = MarkdownFile.parse(content, statements[0].path)
    for each in sorted(statements, key=lambda each: -each.start):
        del file.lines[each.start : _end(file, each)]
    return file.to_bytes()


def put_back(content: bytes, path: Path, origin: Origin, text: str) -> bytes:
    """Write a line beside a neighbour that it had, or at the end if both are gone."""
    file, said = MarkdownFile.parse(content, path), read_statements(content, path)
    lines, newline = file.lines, file.newline
    at, best = len(lines), 0
    for index in range(len(said) + 1):
        above, below = _key(said, index - 1) == origin.above, _key(said, index) == origin.below
        if above + below > best:
            last = said[index].start if index < len(said) else len(lines)
            at = min((said[index - 1].stop if index else 0) + origin.gap, last) if above else last
            best = above + below
    source = origin.source if _says(origin, text) else f"{prefix_of(origin.source)}{escape(text)[0]}\n"
    if at and not line_end(lines[at - 1]):
        lines[at - 1] += newline
    lines.insert(at, file.write(source.replace("\n", newline)))
    return file.to_bytes()


def _end(file: MarkdownFile, statement: Statement) -> int:
    """A line between two blank ones takes one of them along."""
    above, below = (
        file.lines[statement.start - 1 : statement.start],
        file.lines[statement.stop : statement.stop + 1],
    )
    return statement.stop + bool(below and not "".join(above + below).strip())


def _key(said: Sequence[Statement], at: int) -> str:
    return digest(said[at].text) if 0 <= at < len(said) else ""


def _says(origin: Origin, text: str) -> bool:
    return [each.text for each in read_statements(origin.source.lstrip().encode(), Path())] == [text]


def _is_reworded(text: str, wordings: Collection[str], neighbours: int) -> bool:
    """Between both of its neighbours, less likeness will do."""
    alike = max(
        SequenceMatcher(None, text.lower().split(), each.lower().split()).ratio() for each in wordings
    )
    return alike >= _REWORDED / neighbours
