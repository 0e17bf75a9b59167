"""Writes lessons as rules, one block of `lessons.pl` each."""

import re
from collections.abc import Callable, Iterable, Sequence

from consolidate.rewrite.cues import Condition
from consolidate.rewrite.prolog.terms import quote

LESSONS_FILE = "lessons.pl"
_PREFACE = """\
% One block for each lesson. Edit its cues as you like: a block is written again only when its lesson
% changes, and removed when the lesson is retired. Rules of your own go in another .pl file beside this.
"""
_HEADER = re.compile(r"^%% lesson (\S+) version (\d+)[ \t]*$", re.MULTILINE)


def lesson_block(
    lesson: str, version: int, text: str, cues: Sequence[tuple[Condition, int]], sessions: int
) -> str:
    name = quote(lesson)
    source = f"lesson {lesson} version {version}, " + (
        f"stated in {sessions} sessions" if sessions else "taught"
    )
    lines = [
        f"%% lesson {lesson} version {version}",
        f"rule({name}, constraint, {quote(text)}).",
        f"source({name}, {quote(source)}).",
        *(f"cue({name}, {weight}) :- {test}({quote(value)})." for (test, value), weight in cues),
    ]
    return "\n".join(lines) + "\n"


def lessons_file(current: str, lessons: Iterable[tuple[str, int]], write: Callable[[str], str]) -> str:
    """Return the file for these ids and versions, keeping the blocks it has. `write` makes a missing one."""
    headers = list(_HEADER.finditer(current))
    starts = [*(header.start() for header in headers), len(current)]
    blocks = {
        (header[1], int(header[2])): current[header.start() : starts[n + 1]]
        for n, header in enumerate(headers)
    }
    parts = [current[: starts[0]].strip() or _PREFACE, *(blocks.get(key) or write(key[0]) for key in lessons)]
    return "\n".join(part.rstrip() + "\n" for part in parts)
