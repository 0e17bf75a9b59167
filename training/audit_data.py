"""The invented instruction files in audit/, as lines that are loaded together and their labelled pairs.

All labels are model-labelled. Each file is Markdown, with these marks:

    = text      says the same as the line above, in other words
    ! text      contradicts it
    ~ text      is on its subject, and does neither
    line {a}    says the same as the other lines with that letter; with {a?} it could go either way
    === name    starts another file that is loaded with the first

Any other two lines of a file are unrelated.
"""

import random
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, zip_longest
from pathlib import Path
from typing import NamedTuple

from consolidate.lessons.comparing.lines import Lines
from consolidate.lessons.files.statements import Statement, read_statements

FOLDER = Path(__file__).parent / "audit"
CLASSES = ("neither", "duplicate", "conflict")
MARKS = {"= ": "duplicate", "! ": "conflict", "~ ": "neither"}
TAG = re.compile(r" \{(\w)(\??)\}$")

Labels = dict[tuple[int, int], str]


class Variant(NamedTuple):
    original: int
    kind: str
    text: str


class Case(NamedTuple):
    source: str
    lines: Lines
    labels: Labels


def cases_of(path: Path) -> Iterator[Case]:
    said, tags, variants = read(path)
    chance, lines = random.Random(path.name), Lines(said)
    labels = dict.fromkeys(lines.near_pairs(), "neither")
    for (one, ours), (other, theirs) in combinations(tags.items(), 2):
        if ours[1] == theirs[1]:
            labels[one, other] = "doubtful" if ours[2] or theirs[2] else "duplicate"
    yield Case("written", lines, {pair: kind for pair, kind in labels.items() if kind != "doubtful"})
    # In rounds, so that no line has two variants beside it at once.
    for batch in zip_longest(*(chance.sample(own, len(own)) for own in variants.values())):
        planted = list(filter(None, batch))
        for share in (planted[::2], planted[1::2]):
            yield plant(said, share, chance)
    for own in variants.values():
        yield from short_files(said, own, chance)


def read(path: Path) -> tuple[list[Statement], dict[int, re.Match[str]], dict[int, list[Variant]]]:
    """Return the lines that are compared, and the tags and variants of each by its index."""
    said, tags, variants = [], {}, defaultdict(list)
    parts = re.split(r"^=== (.*)\n", path.read_text(encoding="utf-8"), flags=re.MULTILINE)
    for name, text in zip([path.name, *parts[1::2]], parts[::2], strict=True):
        rows, below = [], defaultdict(list)
        for row in text.splitlines():
            (below[len(rows)] if row[:2] in MARKS else rows).append(row)
        for line in read_statements("\n".join(TAG.sub("", row) for row in rows).encode(), Path(name)):
            if line.is_prose or line.kind == "row":
                if tag := TAG.search(rows[line.start]):
                    tags[len(said)] = tag
                for row in below[line.stop]:
                    variants[len(said)].append(Variant(len(said), MARKS[row[:2]], row[2:]))
                said.append(line)
    return said, tags, variants


def plant(said: list[Statement], variants: list[Variant], chance: random.Random) -> Case:
    """Add each variant as a bullet, mostly in another section than its original's."""
    added = [bullet(each.text, place(said, chance)) for each in variants]
    labels = {(each.original, at): each.kind for at, each in enumerate(variants, len(said))}
    return Case("planted", Lines([*said, *added]), labels)


def short_files(said: list[Statement], variants: list[Variant], chance: random.Random) -> Iterator[Case]:
    """Put two wordings in a file of a few lines, where no word is common and no third line is near."""
    original = said[variants[0].original]
    alike = [original, *(bullet(each.text, original) for each in variants if each.kind == "duplicate")]
    others = [line for line in said if line is not original]
    for one in alike:
        for other in (each for each in variants if each.text != one.text):
            rest = chance.sample(others, len(others))[: chance.choice([0, 2, 6, 20])]
            lines = Lines(
                [one, bullet(other.text, one if chance.random() < 0.25 else place(said, chance)), *rest]
            )
            yield Case("short", lines, {(0, 1): other.kind})


def place(said: list[Statement], chance: random.Random) -> Statement:
    """Pick a line to stand beside, but not under a heading that would turn a variant into its reverse."""
    return chance.choice([line for line in said if line.headings[-1] not in ("Never", "Don't")])


def bullet(text: str, beside: Statement) -> Statement:
    return replace(beside, kind="item", text=text, lead_in="", numbered=False)
