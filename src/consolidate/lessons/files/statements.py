"""An instruction file as the things that it says: each bullet, paragraph, heading, table row and code block."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise, takewhile
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from consolidate.lessons.files.block import ID_COMMENT
from consolidate.lessons.files.escaping import unescape
from consolidate.lessons.files.markdown import MarkdownFile, front_matter_end
from consolidate.text.invisible import one_line
from consolidate.text.patterns import lazy

if TYPE_CHECKING:
    from markdown_it.token import Token

Kind = Literal["item", "paragraph", "heading", "row", "code"]

IGNORE = "<!-- audit:ignore -->"
_KINDS: dict[str, Kind] = {"heading_open": "heading", "tr_open": "row", "fence": "code", "code_block": "code"}
_PREFIX = lazy(r"(?:[ \t]*(?:>|(?:[-*+•]|\d{1,9}[.)])(?=\s)|\[[ xX]\](?=\s)))*\s*")
_FINISHED = lazy(r"""[.!?:>。！？：][*_)"'”]*$""")
_OPENS = lazy(r"\*\*|[A-Z@<•]|[^\w\x00-\x7f]")
_INTRODUCES = lazy(r"[:：][*_]*$|^\*\*[^*]+\*\*.{0,60}(?<![.!?。*])$")
"""It ends in a colon, or is a bold title with a remark."""
_NARROWEST_WRAP = 60


@dataclass(frozen=True)
class Statement:
    path: Path
    start: int
    stop: int
    """Indexes of lines, as in a slice. A formatter may have wrapped it over several."""
    kind: Kind
    text: str
    """As Markdown on one line, without its bullet."""
    headings: tuple[str, ...] = ()
    """Those above it, outermost first. A heading counts itself."""
    lead_in: str = ""
    """The bullet that it is nested in, or the paragraph that introduces its list."""
    line_id: str | None = None
    """Set for a lesson's line in our block."""
    numbered: bool = False
    ignored: bool = False
    """True if it carries the comment that keeps it out of the audit."""
    reach: int = 0
    """Where the lines end that are nested in it, or that it introduces with a colon."""

    @property
    def line(self) -> int:
        return self.start + 1

    @property
    def is_prose(self) -> bool:
        return self.kind in ("item", "paragraph")


@lru_cache(maxsize=64)
def read_statements(content: bytes, path: Path) -> tuple[Statement, ...]:
    """Return what a file says, in order. Comments and front matter say nothing."""
    from markdown_it import MarkdownIt

    file = MarkdownFile.parse(content, path)
    lines = _without_comments([file.text(index, index + 1).rstrip() for index in range(len(file.lines))])
    # Without html_block, what stands inside a tag such as <rules> is read as its writer meant.
    parser = MarkdownIt("commonmark").enable("table").disable(["inline", "html_block", "reference"])
    tokens = parser.parse("\n".join(lines))
    found: list[Statement] = []
    headings: dict[str, str] = {}
    lead_ins = [""]
    for index, token in enumerate(tokens):
        if token.type.endswith("list_open"):
            above = found[-1] if found and found[-1].is_prose else None
            lead_ins.append(above.text if above and (token.level or _INTRODUCES.search(above.text)) else "")
        elif token.type.endswith("list_close"):
            lead_ins.pop()
        elif token.map and (token.type in _KINDS or token.type == "paragraph_open"):
            opens_item = index and tokens[index - 1].type == "list_item_open"
            kind = _KINDS.get(token.type) or ("item" if opens_item else "paragraph")
            if kind == "heading":
                headings = {tag: text for tag, text in headings.items() if tag < token.tag}
                headings[token.tag] = one_line(tokens[index + 1].content.replace(IGNORE, ""))
            for start, stop in _split(lines, *token.map) if kind == "paragraph" else [token.map]:
                whole = Statement(path, start, stop, kind, "", tuple(headings.values()), lead_ins[-1])
                said = _with_text(whole, lines[start:stop])
                if opens_item and said.is_prose:
                    said = _reaching(said, tokens[index - 1])
                elif said.is_prose and stop == token.map[1] and said.text.rstrip("*_").endswith((":", "：")):
                    following = tokens[index + 3 : index + 4]
                    if following and following[0].type.endswith(("list_open", "fence", "code_block")):
                        said = _reaching(said, following[0])
                found.append(said)
    return tuple(each for each in found if each.text)


def code_line(file: MarkdownFile, block: Statement, index: int) -> Statement:
    """Return one line of a code block."""
    return replace(block, start=index, stop=index + 1, text=one_line(file.text(index, index + 1)))


def nested_in(statement: Statement, said: Sequence[Statement]) -> list[Statement]:
    """Return the lines that lean on one, and would say something else without it."""
    first, end = (
        bisect_left(said, at, key=lambda each: each.start) for at in (statement.stop, statement.reach)
    )
    return list(takewhile(lambda each: not each.line_id, said[first:end]))


def prefix_of(line: str) -> str:
    """Return the indentation, quote marks and bullet with which a line starts."""
    return found[0] if (found := _PREFIX.match(line)) else ""


def _reaching(statement: Statement, block: "Token") -> Statement:
    return replace(statement, reach=block.map[1] if block.map else 0)


def _with_text(statement: Statement, lines: list[str]) -> Statement:
    statement = replace(statement, ignored=any(IGNORE in line for line in lines))
    if statement.kind == "heading":
        return replace(statement, text=statement.headings[-1])
    rest = (line.lstrip("> \t") for line in lines[1:])
    text = one_line(" ".join([lines[0].removeprefix(prefix_of(lines[0])), *rest]).replace(IGNORE, ""))
    if not statement.is_prose:
        return replace(statement, text=text)
    statement = replace(statement, numbered=any(map(str.isdigit, prefix_of(lines[0]))))
    if marked := ID_COMMENT.search(text):
        added = {int(number) for number in (marked[2] or "").split(",") if number}
        return replace(statement, text=unescape(one_line(ID_COMMENT.sub("", text)), added), line_id=marked[1])
    return replace(statement, text=unescape(text, ()))


def _without_comments(lines: list[str]) -> list[str]:
    start, inside = front_matter_end(lines), False
    kept = [""] * start
    for line in lines[start:]:
        inside = inside or (line.lstrip().startswith("<!--") and not ID_COMMENT.search(line))
        kept.append(line.partition("-->")[2].strip() if inside else line)
        inside = inside and "-->" not in line
    return kept


def _split(lines: list[str], start: int, stop: int) -> Iterator[tuple[int, int]]:
    """Part a paragraph in which each line is a rule of its own, as Markdown would not."""
    breaks = [
        index
        for index in range(start + 1, stop)
        if _OPENS.match(lines[index].lstrip("> \t"))
        and (_FINISHED.search(lines[index - 1]) or _ends_early(lines[index - 1], lines[index]))
    ]
    return pairwise([start, *breaks, stop])


def _ends_early(line: str, following: str) -> bool:
    return len(line) + len(following.split()[0]) < _NARROWEST_WRAP
