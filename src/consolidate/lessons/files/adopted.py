"""Finding and changing a line that has no id, in the place where its author put it."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from pathlib import Path

from consolidate.lessons.files.escaping import escape
from consolidate.lessons.files.markdown import MarkdownFile, line_end
from consolidate.lessons.files.statements import Statement, nested_in, prefix_of, read_statements
from consolidate.records.lessons import Origin
from consolidate.text.digests import digest

_REWORDED = 0.5
"""How alike a line next to a known neighbour must be, to count as the same line in other words."""


def origin_of(content: bytes, statement: Statement, name: str) -> Origin:
    file, said = MarkdownFile.parse(content, statement.path), read_statements(content, statement.path)
    at = said.index(statement)
    above, below, section = _place(said, at)
    return Origin(
        path=name,
        source=_text(file, statement.start, _end(file, statement)),
        above=above,
        below=below,
        gap=statement.start - (said[at - 1].stop if at else 0),
        section=section,
        twins=tuple(_place(said, other) for other in _saying(said, [statement.text]) if other != at),
    )


def before_removal(content: bytes, statement: Statement, earlier: Origin) -> Origin:
    """Return all that is needed to put back a line, and those under it."""
    file, said = MarkdownFile.parse(content, statement.path), read_statements(content, statement.path)
    origin = origin_of(content, statement, earlier.path)
    # A twin that is gone may come back first.
    origin = origin.replace(twins=max(origin.twins, earlier.twins, key=len))
    if not (nested := nested_in(statement, said)):
        return origin
    return origin.replace(
        source=_text(file, statement.start, statement.stop),
        nested=_text(file, statement.stop, _end(file, _whole(statement, said))),
        below=_key(said, said.index(nested[-1]) + 1),
    )


def find_line(content: bytes, path: Path, origin: Origin, wordings: Collection[str]) -> Statement | None:
    """Return the line if it has one of its known wordings, or else what has taken its place."""
    said, own = read_statements(content, path), (origin.above, origin.below, origin.section)
    same = _saying(said, wordings)
    ranked = []
    for at, each in enumerate(said):
        if not each.is_prose or each.line_id:
            continue
        place = _place(said, at)
        fit, rival = _fit(place, own), max((_fit(place, twin) for twin in origin.twins), default=-1)
        if each.text in wordings:
            is_it = fit > rival or len(same) > len(origin.twins)
        else:
            neighbours = _fit(place[:2], own[:2])
            is_new = neighbours > 0 and fit > rival and _key(said, at) not in own[:2]
            is_it = is_new and _is_reworded(each.text, wordings, neighbours)
        if is_it:
            ranked.append((each.text in wordings, fit, -at, each))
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
    """Take out some lines, each with those under it."""
    path = statements[0].path
    file, said = MarkdownFile.parse(content, path), read_statements(content, path)
    gone = {at for each in statements for at in range(each.start, _end(file, _whole(each, said)))}
    file.lines[:] = [line for at, line in enumerate(file.lines) if at not in gone]
    return file.to_bytes()


def put_back(content: bytes, path: Path, origin: Origin, text: str) -> bytes:
    """Write a line beside a neighbour that it had, or at the end if both are gone."""
    file, said = MarkdownFile.parse(content, path), read_statements(content, path)
    lines, newline = file.lines, file.newline
    at, best = len(lines), (0, False)
    for index in range(len(said) + 1):
        above, below = _key(said, index - 1) == origin.above, _key(said, index) == origin.below
        fit = (above + below, _section(said, index - 1) == origin.section)
        if (above or below) and fit > best:
            last = said[index].start if index < len(said) else len(lines)
            at = min((said[index - 1].stop if index else 0) + origin.gap, last) if above else last
            best = fit
    source = origin.source if _says(origin, text) else f"{prefix_of(origin.source)}{escape(text)[0]}\n"
    if not _text(file, at, len(lines)).lstrip().startswith(origin.nested.strip()):
        source += origin.nested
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


def _whole(statement: Statement, said: Sequence[Statement]) -> Statement:
    return replace(statement, stop=[statement, *nested_in(statement, said)][-1].stop)


def _text(file: MarkdownFile, start: int, stop: int) -> str:
    return "".join(file.text(at, at + 1).rstrip("\r\n") + "\n" for at in range(start, stop))


def _saying(said: Sequence[Statement], wordings: Collection[str]) -> list[int]:
    return [
        at for at, each in enumerate(said) if each.is_prose and not each.line_id and each.text in wordings
    ]


def _place(said: Sequence[Statement], at: int) -> tuple[str, str, str]:
    return _key(said, at - 1), _key(said, at + 1), _section(said, at)


def _fit(place: Sequence[str], other: Sequence[str]) -> int:
    return sum(ours == theirs for ours, theirs in zip(place, other, strict=True))


def _section(said: Sequence[Statement], at: int) -> str:
    return digest("", *(said[at].headings if at >= 0 else ()))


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
