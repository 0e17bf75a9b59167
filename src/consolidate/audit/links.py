"""Keeping Markdown's links whole when their lines move to another file."""

import os
import posixpath
import re
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

from consolidate.lessons.files.statements import Statement

_CODE_OR_LINK = re.compile(
    r"(?P<fence>`{3,}|~{3,})(?s:.*?)(?P=fence)|(?P<ticks>`+).*?(?P=ticks)"
    r"""|(?P<lead>\]\(\s*<?|^ {0,3}\[[^\]^]+\]:[ \t]*<?|\b(?:src|href)=["'])(?P<target>[^\s<>()"']+)""",
    re.MULTILINE,
)
_ABSOLUTE = re.compile(r"[/~]|[A-Za-z][\w+.-]*:")
_HEADING = re.compile(r"^#+ +(.*?)\s*$", re.MULTILINE)
_DEFINITION = re.compile(r"(?:^| )(\[[^\]]+\]):")


def relinked(text: str, old: Path, new: Path) -> str:
    """Return lines of one file with their relative links as they must be in another."""
    way = quote(Path(os.path.relpath(old.parent, new.parent)).as_posix())
    anchors = {
        "#" + re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in _HEADING.findall(text)
    }

    def lead_back(found: re.Match[str]) -> str:
        target = found["target"]
        if not target or target in anchors or _ABSOLUTE.match(target):
            return found[0]
        target = quote(old.name) + target if target.startswith("#") else target
        return found["lead"] + (target if way == "." else posixpath.join(way, target.removeprefix("./")))

    return _CODE_OR_LINK.sub(lead_back, text)


def shares_references(section: Sequence[Statement], said: Sequence[Statement]) -> bool:
    """Say whether a link such as [guide] and its definition would end up in different files."""
    moved = set(section)
    parts = [
        [line for line in said if (line in moved) == side and line.kind != "code"] for side in (True, False)
    ]
    for defining, using in (parts, parts[::-1]):
        definitions = (line.text.lower() for line in defining if _DEFINITION.match(line.text))
        labels = {label for text in definitions for label in _DEFINITION.findall(text)}
        if any(label in line.text.lower() for label in labels for line in using):
            return True
    return False
