"""The marked block of lessons in an instruction file. Plain functions over the file's bytes."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from consolidate import tools
from consolidate.errors import TargetError, UsageError
from consolidate.lessons.files.escaping import escape, unescape
from consolidate.lessons.files.markdown import MarkdownFile, front_matter_end, line_end
from consolidate.lessons.files.scopes import SCOPED_PREFIX
from consolidate.system import git
from consolidate.system.files import peek, read_file
from consolidate.text.invisible import one_line, visible
from consolidate.text.patterns import lazy

MAX_RULE_LENGTH = 1000
BEGIN = "<!-- consolidate:begin -->"
END = "<!-- consolidate:end -->"
# Without a heading of their own, the rules would read as part of the file's last section.
HEADING = "## Standing rules"
_FRONT_MATTER = {suffix: line for tool in tools.every() for suffix, line in tool.front_matter.items()}

_MARKER = lazy(r"\s*<!--\s*consolidate:\s*(begin|end)\b", re.IGNORECASE)
_CONFLICT = lazy(r"(<{7}|>{7})(?:\s|$)")
ID_COMMENT = lazy(r"<!--\s*id:([0-9a-f]{12})(?:\s+bare:(\d{1,4}(?:,\d{1,4})*))?\s*-->")
_SECTION = lazy(r"#{1,2}\s")
_BULLET = lazy(r"\s*(?:[-*+]|\d{1,9}[.)])[^\S\r\n]+")
_NOT_PROSE = lazy(r"\s*(?:$|#+\s|<!--(?!\s*id:).*-->\s*$)")


@dataclass(frozen=True)
class _Item:
    """A rule with an id. It takes several lines once a formatter has wrapped it."""

    id: str
    text: str
    bullet: str
    start: int
    stop: int


def clean_rule(text: str) -> str:
    """Return a rule as one line, without characters that a reader cannot see."""
    rule = one_line(text)
    if not rule:
        raise UsageError("The rule is empty. Give it as a sentence, such as 'Use pnpm, not npm'.")
    if len(rule) > MAX_RULE_LENGTH:
        raise UsageError(
            f"The rule has {len(rule):,} characters; the limit is {MAX_RULE_LENGTH:,}. Shorten or split it."
        )
    return rule


def render_line(id: str, text: str) -> str:
    """Return a rule's line, without a line end."""
    if not re.fullmatch("[0-9a-f]{12}", id):
        raise ValueError(f"a line's id is 12 hex digits, not {id!r}")
    markdown, added = escape(one_line(text))
    bare = f" bare:{','.join(map(str, added))}" if added else ""
    return f"- {markdown} <!-- id:{id}{bare} -->"


def read_block(content: bytes | None, path: Path) -> dict[str, str]:
    """Return the text of each rule in the block, by id. `path` only names the file in errors."""
    file = MarkdownFile.parse(content or b"", path)
    block = _find(file)
    return {item.id: item.text for item in _items(file, *block) if item.text} if block else {}


def committed_lines(path: Path, commit: str = "HEAD") -> dict[str, str]:
    """Return a file's rules as a commit has them, or none if it has no such file or a broken one."""
    try:
        return read_block(git.committed(path, commit), path)
    except TargetError:
        return {}


def has_block(path: Path) -> bool:
    """Say whether a file has a block, even a broken one, beside which no second one should be made."""
    try:
        return _find(MarkdownFile.parse(read_file(path) or b"", path)) is not None
    except TargetError:
        return "consolidate:" in peek(path)


def edit_block(
    content: bytes | None,
    path: Path,
    *,
    put: Mapping[str, str],
    drop: Collection[str],
    header: Sequence[str] = (),
    follows: str | None = None,
) -> bytes:
    """Add or replace the rules in `put`, and remove those in `drop`. Every other byte stays.

    The block is made for the first rule and goes with the last. `header` is the front matter for a new file.
    A rule that comes back `follows` the id that it followed before, which is empty if it was the first.
    """
    file = MarkdownFile.parse(content or b"", path)
    wanted = {id: one_line(text) for id, text in put.items() if id not in drop}
    block = _find(file) or (_append_block(file, header) if wanted else None)
    if block is None:
        return content or b""
    begin, end = block
    lines, newline, items = file.lines, line_end(file.lines[begin]), _items(file, begin, end)
    below = len(lines) - end

    def line(id: str, bullet: str) -> str:
        return bullet + file.write(render_line(id, wanted[id]).removeprefix("- "))

    present = [item.id for item in items]
    bullet = next((item.bullet for item in items if item.bullet.strip() in ("-", "*", "+")), "- ")
    added: dict[int, list[str]] = defaultdict(list)
    for id in [id for id in wanted if id not in present]:
        added[_slot(id, present, follows)].append(line(id, bullet) + newline)
    if new := added[len(items)]:
        last = next(index for index in reversed(range(begin, end)) if lines[index].strip())
        lines[last + 1 : last + 1] = [newline, *new] if lines[last].strip() == HEADING else new
    for slot, item in reversed(list(enumerate(items))):
        if item.id in drop:
            spaced = not lines[item.start - 1].strip() and not lines[item.stop].strip()
            del lines[item.start - 1 if spaced else item.start : item.stop]
        elif wanted.get(item.id, item.text) != item.text:
            lines[item.start : item.stop] = [line(item.id, item.bullet) + line_end(lines[item.stop - 1])]
        lines[item.start : item.start] = added[slot]
    end = len(lines) - below
    if items and "".join(lines[begin + 1 : end]).strip() == HEADING:
        _remove_block(file, begin, end)
    return file.to_bytes()


def lift_block(content: bytes, path: Path, limit: int) -> bytes:
    """Move a block that ends past so many bytes up, to stand before the file's first section."""
    if len(content) <= limit:
        return content
    file = MarkdownFile.parse(content, path)
    if (block := _find(file)) is None or file.size(block[1] + 1) <= limit:
        return content
    lines, newline = file.lines, file.newline
    moved = [*lines[block[0] : block[1]], lines[block[1]].rstrip("\r\n") + newline]
    room = limit - (file.size(block[1] + 1) - file.size(block[0]))
    _remove_block(file, *block)
    top, code = front_matter_end(lines), file.code()[0]
    # Lines that must stay first: a title, and a comment such as a licence.
    while top < len(lines) and re.fullmatch(r"(?:<!--.*-->)?\s*", lines[top]):
        top += 1
    top += "".join(lines[top : top + 1]).startswith("# ")
    section = next((at for at in range(top, len(lines)) if at not in code and _SECTION.match(lines[at])), top)
    at = section if file.size(section) < room / 2 else top
    if room < 0 or at >= block[0]:
        return content
    # `_remove_block` takes one of two blank lines, and so gives the file back as it was.
    lines[at:at] = [*moved, lines[at - 1]] if at and not lines[at - 1].strip() else moved
    return file.to_bytes()


def _slot(id: str, present: Sequence[str], follows: str | None) -> int:
    """Choose how many rules stand above a new one.

    git merges two branches' additions unless both are in one place, so they are spread evenly over the places.
    """
    if follows is None:
        return int(id, 16) % (len(present) + 1)
    return present.index(follows) + 1 if follows in present else len(present) if follows else 0


def _find(file: MarkdownFile) -> tuple[int, int] | None:
    """Return the indexes of the two markers' lines."""
    lines = file.lines
    markers = {index: found[1].lower() for index, line in enumerate(lines) if (found := _MARKER.match(line))}
    if not markers:
        return None
    code, open_fence = file.code()
    indexes = [index for index in markers if index not in code]
    if not indexes:
        return None
    _refuse_conflict(file, indexes[0], indexes[-1], code)
    if open_fence is not None and open_fence < indexes[-1]:
        raise _open_fence_error(file, open_fence)
    for position, index in enumerate(indexes):
        if not lines[index].rstrip().endswith("-->") or lines[index].count("-->") > 1:
            whole = BEGIN if markers[index] == "begin" else END
            raise file.error(index, f"the marker is damaged. Make the whole line read {whole}")
        if position == 0 and markers[index] == "end":
            raise file.error(index, f"the block has no beginning. Put {BEGIN} above its first line.")
        if position > 1 or (position == 1 and markers[index] == "begin"):
            raise file.error(
                index, f"a second {markers[index]} marker. Keep all the rules between one pair of markers."
            )
    if len(indexes) == 1:
        raise file.error(indexes[0], f"the block has no end. Put {END} on a line below its last rule.")
    return indexes[0], indexes[1]


def _refuse_conflict(file: MarkdownFile, first: int, last: int, code: Collection[int]) -> None:
    opened = None
    for index, line in enumerate(file.lines[:last]):
        if index not in code and (found := _CONFLICT.match(line)):
            if index > first:
                opened = index if opened is None else opened
                break
            opened = index if found[1].startswith("<") else None
    if opened is not None:
        raise file.error(
            opened, "the block has a merge conflict. Resolve it; keeping the rules of both sides is safe."
        )


def _open_fence_error(file: MarkdownFile, index: int) -> TargetError:
    return file.error(index, "this code fence is never closed, so rules below it are code. Close it.")


def _items(file: MarkdownFile, begin: int, end: int) -> list[_Item]:
    items: list[_Item] = []
    texts: dict[str, str] = {}
    for start, stop in _paragraphs(file.lines, begin + 1, end):
        source = visible(file.text(start, stop))
        ids = list(ID_COMMENT.finditer(source))
        if not ids:
            continue
        if len(ids) > 1:
            raise file.error(start, "two rules have run together. Give each its own line and bullet.")
        bullet = found[0] if (found := _BULLET.match(source)) else ""
        id, bare = ids[0].groups("")
        markdown = one_line(ID_COMMENT.sub("", source[len(bullet) :]))
        text = unescape(markdown, {int(number) for number in bare.split(",") if number})
        if texts.setdefault(id, text) != text:
            raise file.error(start, f"a second, different rule has id:{id}. Delete one, or just its id.")
        items.append(_Item(id, text, bullet or "- ", start, stop))
    return items


def _paragraphs(lines: list[str], start: int, end: int) -> list[tuple[int, int]]:
    """Group lines as a formatter wraps them. After a rule's id, only an indented line continues it."""
    groups: list[tuple[int, int]] = []
    has_id = False
    for index in range(start, end):
        line = lines[index]
        if _NOT_PROSE.match(line):
            continue
        follows = groups and groups[-1][1] == index and not _BULLET.match(visible(line))
        if follows and (line[0] in " \t" or not has_id):
            groups[-1] = (groups[-1][0], index + 1)
        else:
            groups.append((index, index + 1))
            has_id = False
        has_id = has_id or ("id:" in line and "-->" in line and bool(ID_COMMENT.search(line)))
    return groups


def front_matter(path: Path, header: Sequence[str] = ()) -> list[str]:
    """Return the lines with which a new file starts. Without a `header`, they make it load always."""
    header = header or [line for suffix, line in _FRONT_MATTER.items() if path.name.endswith(suffix)]
    return [f"{line}\n" for line in ("---", *header, "---")] if header else []


def _append_block(file: MarkdownFile, header: Sequence[str]) -> tuple[int, int]:
    if (open_fence := file.code()[1]) is not None:
        raise _open_fence_error(file, open_fence)
    lines, newline = file.lines, file.newline
    if not lines:
        lines += front_matter(file.path, header)
    # A file without a final newline stays so, which also tells `_remove_block` what to give back.
    final = line_end(lines[-1]) if lines else newline
    if not final:
        lines[-1] += newline
    if lines:
        lines.append(newline)
    lines += [BEGIN + newline, newline, HEADING + newline, newline, END + final]
    return len(lines) - 5, len(lines) - 1


def _remove_block(file: MarkdownFile, begin: int, end: int) -> None:
    lines = file.lines
    final = line_end(lines[end])
    # Text that was added right below the block still needs the blank line above it.
    if begin and not lines[begin - 1].strip() and not "".join(lines[end + 1 : end + 2]).strip():
        begin -= 1
    del lines[begin : end + 1]
    if lines and not final:
        lines[-1] = lines[-1].rstrip("\r\n")
    is_scoped = file.path.name.startswith(SCOPED_PREFIX)
    if lines == front_matter(file.path) or (is_scoped and front_matter_end(lines) == len(lines)):
        lines.clear()
