"""Editing JSON that belongs to someone else. Comments, layout and every byte outside the edit stay.

A path is the keys and indexes that lead to a value. Text that is not JSON raises `ValueError`.
"""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from consolidate.text.patterns import lazy

Path = Sequence[str | int]

# A string or a comment that is never closed is passed over once, which keeps the time linear.
_STRING = r'"(?:[^"\\]++|\\.)*+"?'
_COMMENT = lazy(rf"{_STRING}|(//[^\r\n]*|/\*.*?\*/)|/\*.*", re.DOTALL)
_LAST_COMMA = lazy(rf"{_STRING}|(,)(?=\s*+[\]}}])", re.DOTALL)
_GAP = lazy(r"[\s,:]*")
_INDENT = lazy(r"[ \t]*")
_decode = json.JSONDecoder().raw_decode


class _Item(NamedTuple):
    key: str | int
    start: int
    value: int
    end: int


def loads(text: str, *, strict: bool = True) -> Any:
    """Without `strict`, a string may hold raw tabs and line breaks."""
    return json.loads(_plain(text), strict=strict)


def put(text: str, path: Path, value: object) -> str:
    """Set the value at a path, making objects on the way. An index one past the end appends."""
    plain = _plain(text)
    opening = _skip(plain, 0)
    for depth, key in enumerate(path):
        items, closing = _items(plain, opening)
        # Of two equal keys, the last is the one that counts.
        item = next((item for item in reversed(items) if item.key == key), None)
        if item is None:
            for inner in reversed(path[depth + 1 :]):
                value = {inner: value} if isinstance(inner, str) else [value]
            return _insert(text, opening, closing, items, key, value)
        opening = item.value
    return (
        text[:opening] + _format(text, value, _indent_at(text, opening)) + text[_decode(plain, opening)[1] :]
    )


def remove(text: str, path: Path) -> str:
    """Take out the value at a path, which must exist. This undoes the `put` that added it, byte for byte."""
    plain = _plain(text)
    opening = _skip(plain, 0)
    for key in path[:-1]:
        opening = next(item.value for item in reversed(_items(plain, opening)[0]) if item.key == key)
    items, closing = _items(plain, opening)
    place = max(place for place, item in enumerate(items) if item.key == path[-1])
    item, commas = items[place], _blank(_COMMENT, text)
    comma = (
        commas.find(",", items[place - 1].end, item.start) if place else commas.find(",", item.end, closing)
    )
    if place == 0 and comma >= 0:
        text, closing = text[:comma] + text[comma + 1 :], closing - 1
    start, end = len(text[: item.start].rstrip()), item.end
    if len(items) == 1 and start == opening + 1 and not text[end:closing].strip():
        end = closing
    elif commas[start - 1] != text[start - 1]:
        # The line break that ends a comment has to stay.
        start = item.start
    text = text[:start] + text[end:]
    return text[:comma] + text[comma + 1 :] if place else text


def _plain(text: str) -> str:
    """Blank out comments and closing commas, so that each position stays what it was."""
    return _blank(_LAST_COMMA, _blank(_COMMENT, text))


def _blank(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda match: re.sub(r"[^\r\n]", " ", match[0]) if match[1] else match[0], text)


def _skip(plain: str, position: int) -> int:
    gap = _GAP.match(plain, position)
    return gap.end() if gap else position


def _items(plain: str, opening: int) -> tuple[list[_Item], int]:
    """Return the members of the object or array that opens at a position, and where it closes."""
    items: list[_Item] = []
    start = _skip(plain, opening + 1)
    while plain[start] not in "]}":
        key, value = _decode(plain, start) if plain[opening] == "{" else (len(items), start)
        value = _skip(plain, value)
        items.append(_Item(key, start, value, _decode(plain, value)[1]))
        start = _skip(plain, items[-1].end)
    return items, start


def _insert(text: str, opening: int, closing: int, items: list[_Item], key: str | int, value: object) -> str:
    outer, newline = _indent_at(text, opening), _newline(text)
    indent = _indent_at(text, items[0].start) if items and "\n" in text[opening : items[0].start] else ""
    indent = indent or outer + _step(text)
    label = f"{json.dumps(key)}: " if isinstance(key, str) else ""
    member = newline + indent + label + _format(text, value, indent)
    if not items:
        after = "" if "\n" in text[opening:closing] else newline + outer
        return text[: opening + 1] + member + after + text[opening + 1 :]
    return f"{text[: items[-1].end]},{member}{text[items[-1].end :]}"


def _format(text: str, value: object, indent: str) -> str:
    return json.dumps(value, indent=_step(text)).replace("\n", _newline(text) + indent)


def _newline(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def _step(text: str) -> str:
    first = re.search(r'^([ \t]+)"', text, re.MULTILINE)
    return first[1] if first else "  "


def _indent_at(text: str, position: int) -> str:
    indent = _INDENT.match(text, text.rfind("\n", 0, position) + 1)
    return indent[0] if indent else ""
