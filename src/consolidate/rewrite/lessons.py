"""Writes lessons as rules, one block of `lessons.pl` each."""

import re
from collections.abc import Callable, Mapping, Sequence

from consolidate.rewrite.cues import Condition
from consolidate.rewrite.prolog.terms import quote
from consolidate.text.digests import digest
from consolidate.text.patterns import lazy

LESSONS_FILE = "lessons.pl"
_PREFACE = """\
% One block for each lesson. Edit its cues as you like: a block is written again only when its lesson
% is reworded, and removed when the lesson is retired. Rules of your own go in another .pl file here.
"""
_HEADER = lazy(r"^%% lesson (\S+) wording (\w+)[ \t]*$", re.MULTILINE)


def lesson_block(lesson: str, text: str, cues: Sequence[tuple[Condition, int]], sessions: int = 0) -> str:
    name = quote(lesson)
    source = f"lesson {lesson}, " + (f"stated in {sessions} sessions" if sessions > 1 else "taught")
    lines = [
        f"%% lesson {lesson} wording {digest(text, length=8)}",
        f"rule({name}, constraint, {quote(text)}).",
        f"source({name}, {quote(source)}).",
        *(f"cue({name}, {weight}) :- {test}({quote(value)})." for (test, value), weight in cues),
    ]
    return "\n".join(lines) + "\n"


def lessons_file(current: str, lessons: Mapping[str, str], write: Callable[[str], str]) -> str:
    """Return the file for these ids and texts, keeping the blocks that it has. `write` makes a missing one."""
    headers = list(_HEADER.finditer(current))
    starts = [*(header.start() for header in headers), len(current)]
    blocks = {header.groups(): current[header.start() : starts[n + 1]] for n, header in enumerate(headers)}
    parts = [
        blocks.get((lesson, digest(text, length=8))) or write(lesson) for lesson, text in lessons.items()
    ]
    return "\n".join(part.rstrip() + "\n" for part in (current[: starts[0]].strip() or _PREFACE, *parts))
