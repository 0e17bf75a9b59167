"""Reading a file into sections, by the structure of its format."""

import json
import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import PurePath

from consolidate.errors import SourceError
from consolidate.system import jsonc
from consolidate.text.encoding import decode
from consolidate.text.encoding_notes import report_encoding
from consolidate.text.patterns import lazy
from consolidate.text.secrets.masking import mask
from consolidate.text.terms import storable

MAX_CHUNK = 1500
"""In characters: a few paragraphs, which one vector can still stand for."""
TYPES = {
    **dict.fromkeys((".md", ".markdown", ".mdx", ".mdc"), "markdown"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    **dict.fromkeys((".json", ".jsonc", ".jsonl", ".ndjson"), "json"),
    **dict.fromkeys((".txt", ".text", ".rst", ".adoc"), "text"),
}

_FRONT_MATTER = lazy(r"\s*---\n(.{0,20000}?)\n(?:---|\.\.\.)(?:\n|\Z)", re.DOTALL)
_NOISE = lazy(r"\x00|\ufeff|\x1b\[[0-9;]*m")
_FENCE = lazy(r"^```\w*$", re.MULTILINE)
_FIELD = lazy(r"^(\w+)[ \t]*:[ \t]*(\S.*)$", re.MULTILINE)
_OWN_FIELDS = ("title", "module", "description")
_PROSE = lazy(r"\A[A-Z]|\A[^:]* |[.!?。]\Z")
"""Tells prose from a front-matter field, which has a one-word, lower-case name and holds no sentence."""
_CHARSET = lazy(rb"<meta[^>]{0,200}?charset=[\"']?([\w-]+)", re.IGNORECASE)


@dataclass(frozen=True)
class Section:
    headings: tuple[str, ...]
    blocks: list[str]


@dataclass(frozen=True)
class Document:
    sections: list[Section]
    title: str | None = None
    module: str | None = None
    problems: list[str] = field(default_factory=list)
    """The lines that had to be left out."""


def type_of(path: PurePath) -> str:
    return TYPES.get(path.suffix.lower(), "text")


def read(path: PurePath, content: bytes) -> Document:
    kind = type_of(path)
    legacy = _declared_encoding(content) if kind == "html" else "cp1252"
    found = decode(content, legacy=legacy)
    text = found.text.rstrip("\0\x1a")
    # A stray NUL is an exporter's padding. Every binary format has several near its start.
    if text.count("\0", 0, 8192) > 2 or content.startswith(b"%PDF-"):
        raise SourceError(f"{path} is not text. Convert it to Markdown, HTML, JSON or plain text, in UTF-8.")
    report_encoding(path, found.encoding)
    lines = unicodedata.normalize("NFC", storable(_NOISE.sub("", text))).replace("\xa0", " ").split("\n")
    try:
        return _READERS[kind](path, "\n".join(line.rstrip() for line in lines))
    except RecursionError as error:
        raise SourceError(f"{path} is nested too deeply to read. Flatten it, or leave it out.") from error


def sections_of(items: list[tuple[int, str]]) -> list[Section]:
    """Group blocks (of level 0) under their headings. A heading with nothing below it is its own text."""
    sections = [Section((), [])]
    above: list[tuple[int, str]] = []
    for (level, text), (following, _) in zip(items, [*items[1:], (1, "")], strict=False):
        if not level:
            sections[-1].blocks.append(text)
            continue
        above = [*(each for each in above if each[0] < level), (level, text)]
        sections.append(Section(tuple(name for _, name in above), [text] if 0 < following <= level else []))
    return [section for section in sections if section.blocks]


def _declared_encoding(page: bytes) -> str:
    """As in a browser, Latin-1 means Windows-1252, and a declaration that can be read is not in UTF-16."""
    declared = _CHARSET.search(page[:2048])
    return re.sub("(?i)iso-8859-1$|utf-16.*", "cp1252", declared[1].decode()) if declared else "cp1252"


def _read_text(path: PurePath, text: str) -> Document:
    blocks = [block.strip("\n") for block in re.split(r"\n{2,}", text) if block.strip()]
    return Document([Section((), blocks)])


def _read_markdown(path: PurePath, text: str) -> Document:
    from markdown_it import MarkdownIt

    fields: dict[str, str] = {}
    if front := _FRONT_MATTER.match(text):
        fields, prose = _front_matter(front[1])
        # The closing --- is dropped, since Markdown would read the paragraph above it as a heading.
        text = f"{prose}\n\n{text[front.end() :]}"
    lines = text.split("\n")
    tokens = MarkdownIt("commonmark").enable("table").disable("inline").parse(text)
    starts = {
        token.map[0]: (int(token.tag[1]), tokens[at + 1].content) if token.type == "heading_open" else (0, "")
        for at, token in enumerate(tokens)
        if token.level == 0 and token.map and token.type != "hr"
    }
    rules = {token.map[0] for token in tokens if token.type == "hr" and token.map}
    items = []
    for start, end in zip(starts, [*list(starts)[1:], len(lines)], strict=False):
        level, heading = starts[start]
        block = "\n".join(lines[at] for at in range(start, end) if at not in rules).strip("\n")
        items.append((level, " ".join(heading.split()) if level else block))
    title = fields.get("title") or next((text for level, text in items if level == 1), None)
    return Document(sections_of([item for item in items if item[1]]), title, fields.get("module"))


def _front_matter(text: str) -> tuple[dict[str, str], str]:
    """Return the fields of the block that opens a document, and its text again unless it is only fields."""
    import yaml

    try:
        # This loader builds nothing but strings, lists and mappings.
        loaded, rest = yaml.load(text, yaml.BaseLoader), ""
    except yaml.YAMLError:
        # People write `title: Deploys: the order`, which is not YAML and yet is plain enough.
        loaded = {name: value.strip("\"'") for name, value in _FIELD.findall(text)}
        rest = _FIELD.sub("", text).strip()
    if not isinstance(loaded, dict):
        return {}, text
    values = {name: storable(each).strip() if isinstance(each, str) else "" for name, each in loaded.items()}
    # "Warning: drain the cluster first." is valid YAML too.
    others = (f"{name}:{value}" for name, value in values.items() if name.lower() not in _OWN_FIELDS)
    is_prose = rest or any(map(_PROSE.search, others))
    return {name.lower(): value for name, value in values.items()}, text if is_prose else ""


def _read_html(path: PurePath, text: str) -> Document:
    from consolidate.memory.documents.html_blocks import blocks_of

    title, items = blocks_of(text)
    return Document(sections_of(items), title or next((text for level, text in items if level == 1), None))


def _read_json(path: PurePath, text: str) -> Document:
    if not text.strip():
        return Document([])
    text = _FENCE.sub("", text)
    problems: list[str] = []
    try:
        value = jsonc.loads(text, strict=False)
    except ValueError as error:
        value, problems = _json_lines(path, text)
        if not value or (path.suffix.lower() in (".json", ".jsonc") and "Extra data" not in str(error)):
            raise SourceError(f"{path} is not valid JSON: {error}. Mend it there.") from error
    return Document(list(_json_sections(value, ())), problems=problems)


def _json_lines(path: PurePath, text: str) -> tuple[list[object], list[str]]:
    rows, problems = [], []
    for number, line in enumerate(text.split("\n"), 1):
        try:
            if line:
                rows.append(json.loads(line, strict=False))
        except ValueError:
            problems.append(f"{path}, line {number}, is not valid JSON and was left out. Mend that line.")
    return rows, problems


def _json_sections(value: object, place: tuple[str, ...]) -> Iterator[Section]:
    """Make a section of each record or member at the top, and go further down only into long ones."""
    lines = list(_json_leaves(value, ""))
    if place and sum(map(len, lines)) <= MAX_CHUNK:
        yield Section(tuple(filter(None, place)), ["\n".join(lines)])
        return
    plain: list[str] = []
    for name, member in _members(value):
        if isinstance(member, dict | list) and member:
            yield from _json_sections(member, (*place, name))
        else:
            plain += _json_leaves(member, name)
    yield Section(tuple(filter(None, place)), ["\n".join(plain)])


def _members(value: object) -> list[tuple[str, object]]:
    """An array's members have no names, so that adding a record leaves the ids of the others as they are."""
    if isinstance(value, dict):
        return sorted(value.items())
    return [("", member) for member in (value if isinstance(value, list) else [value])]


def _json_leaves(value: object, name: str) -> Iterator[str]:
    if isinstance(value, dict | list) and value:
        for key, member in _members(value):
            yield from _json_leaves(member, ".".join(filter(None, (name, key))))
        return
    label = f"{name}: " if name else ""
    quoted = label + (f'"{value}"' if isinstance(value, str) else json.dumps(value))
    # Masking recognises a password by its quotes, so they are dropped only from prose with nothing to mask.
    is_prose = isinstance(value, str) and " " in value and mask(quoted) == quoted
    yield f"{label}{value}" if is_prose else quoted


_READERS: dict[str, Callable[[PurePath, str], Document]] = {
    "markdown": _read_markdown,
    "html": _read_html,
    "json": _read_json,
    "text": _read_text,
}
