"""Instruction files that a program generates, and from which a line of ours would be lost."""

import re
from pathlib import Path

from consolidate.system.files import peek, resolve
from consolidate.text.patterns import lazy

_HEAD = 800
_BANNER = lazy(
    r"^[ \t]*<!--(?:(?!-->).)*?(?:generated (?:by|from|with)|auto-?generated|@generated|do not edit).*?-->"
    r"|^\W*(?:this (?:file|document) (?:is|was|has been) )(?:auto-?|automatically )?generated[^\n]*"
    r"|^\W*(?:(?:auto-?|code )?generated|@generated)[^\n]*do not edit[^\n]*",
    re.IGNORECASE | re.MULTILINE | re.DOTALL,
)
_GENERATOR = lazy(r"generated (?:by|with) \W?([\w-]+)", re.IGNORECASE)
_NAMED_SOURCE = lazy(r"(?:source|from|edit):? \W?([\w./-]+\.md)\b", re.IGNORECASE)
_USUAL_SOURCES = ("AGENTS.md", "instructions.md", "rules/overview.md")


def is_generated(path: Path) -> bool:
    return bool(_BANNER.search(peek(path)[:_HEAD]))


def source_of(path: Path, worktree: Path) -> Path | None:
    """Return the file that a generated one is made from, if its banner names that or the generator."""
    if not _BANNER.search(head := peek(path)[:_HEAD]):
        return None
    names = [f".{name.lower()}/{usual}" for name in _GENERATOR.findall(head) for usual in _USUAL_SOURCES]
    names += _NAMED_SOURCE.findall(
        " ".join(re.findall(r"<!--.*?-->", head, re.DOTALL) + _BANNER.findall(head))
    )
    found = (resolve(worktree / name) for name in names)
    return next(
        (file for file in found if file != path and file.is_relative_to(worktree) and file.is_file()), None
    )
