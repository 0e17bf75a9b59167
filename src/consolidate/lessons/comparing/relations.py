"""Deciding, without a model, which lines say the same and which contradict each other."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Literal

from consolidate.lessons.comparing.alignment import Alignment
from consolidate.lessons.comparing.chances import Chance, chances
from consolidate.lessons.comparing.covering import (
    MOSTLY,
    covers,
    is_case_of_ban,
    narrows,
    replaces,
    swaps_order,
    swaps_roles,
)
from consolidate.lessons.comparing.form import compare
from consolidate.lessons.comparing.lines import Lines
from consolidate.lessons.comparing.measures import Measures
from consolidate.lessons.files.statements import Statement

Relation = Literal["duplicate", "conflict"]

_DUPLICATE, _CONFLICT = 0.98, 0.9
"""The chance that a pair needs. Real files hold far fewer true pairs than the ones that it was learnt from."""
_SURE_DUPLICATE, _SURE_CONFLICT = Chance(0.995, 0.8), Chance(0.98, 0.5)
"""The encoder is often sure and wrong on real files, so the words must show it too."""


@dataclass(frozen=True)
class Pair:
    kind: Relation
    one: Statement
    other: Statement
    one_covers: bool = False
    other_covers: bool = False
    """Of a duplicate: whether that line says all that the other does."""
    is_narrowed: bool = False
    """Of a duplicate: whether one line limits what the other says without limit, so that it cannot replace it."""
    is_sure: bool = True


@lru_cache(maxsize=8)  # A review lists its questions again after each answer.
def related_pairs(statements: tuple[Statement, ...], *, only_verbatim: bool) -> list[Pair]:
    """Return the related pairs among lines that are loaded together, each with its earlier line first."""
    lines = Lines(statements)
    near = lines.near_pairs()
    if only_verbatim:
        near = [(one, other) for one, other in near if statements[one].text == statements[other].text]
    return _related(lines, near)


def related_to(text: str, statements: Sequence[Statement]) -> list[Pair]:
    """Return the lines that a new rule is related to, each as the first of a pair."""
    lines = Lines([*statements, Statement(Path(), 0, 0, "item", text)])
    return _related(lines, [(other, len(statements)) for other in lines.nearest(len(statements))])


def lines_meant(remarks: Sequence[str], statements: Sequence[Statement]) -> dict[str, Statement]:
    """Return the line that each remark is about, where one clearly is. A complaint may say the reverse of it."""
    meant = {}
    for remark in dict.fromkeys(remarks):
        lines, at = Lines([*statements, Statement(Path(), 0, 0, "item", remark)]), len(statements)
        for other in list(lines.nearest(at))[:1]:
            pair, shared = (
                Alignment(lines, other, at),
                lines.whole[at].forms.keys() & lines.whole[other].forms,
            )
            if len(shared) > 1 and max(pair.shares) >= MOSTLY:
                meant[remark] = statements[other]
    return meant


def _related(lines: Lines, places: Iterable[tuple[int, int]]) -> list[Pair]:
    compared = [found for one, other in places if (found := compare(lines, one, other))]
    judged = zip(compared, chances(compared), strict=True)
    return [pair for each, odds in judged if (pair := _relate(each.pair, each.measures, *odds))]


def _relate(pair: Alignment, measures: Measures, same: Chance, reverse: Chance) -> Pair | None:
    ours, theirs = sorted((pair.short, pair.long), key=lambda side: side.index)
    a, b = ours.statement, theirs.statement
    if swaps_order(a.text, b.text):
        return Pair("conflict", a, b)
    if reverse.overall >= _CONFLICT:
        return Pair("conflict", a, b, is_sure=reverse.reaches(_SURE_CONFLICT))
    if measures.same_opening and is_case_of_ban(pair):
        return Pair("duplicate", a, b, is_narrowed=True, is_sure=False)
    if swaps_roles(ours, theirs):
        return None
    covered = covers(ours, theirs), covers(theirs, ours)
    is_same = all(covered) and not measures.parallel
    if not is_same and same.overall < _DUPLICATE:
        return None
    is_sure = is_same or same.reaches(_SURE_DUPLICATE)
    if (covered[0] and narrows(pair, ours, theirs)) or (covered[1] and narrows(pair, theirs, ours)):
        return Pair("duplicate", a, b, is_narrowed=True, is_sure=is_sure)
    return Pair("duplicate", a, b, replaces(ours, theirs), replaces(theirs, ours), is_sure=is_sure)
