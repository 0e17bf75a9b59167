"""Deciding, without a model, which lines say the same and which contradict each other."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Literal

from consolidate.lessons.comparing.alignment import Alignment, Side
from consolidate.lessons.comparing.chances import Chance, Compared, chances
from consolidate.lessons.comparing.lines import Lines
from consolidate.lessons.comparing.measures import Measures, measure
from consolidate.lessons.files.statements import Statement
from consolidate.records.lessons import split_scope
from consolidate.text.patterns import lazy
from consolidate.text.stems import content_stems

Relation = Literal["duplicate", "conflict"]

_DUPLICATE, _CONFLICT = 0.98, 0.9
"""The chance that a pair needs. Real files hold far fewer true pairs than the ones that it was learnt from."""
_SURE_DUPLICATE, _SURE_CONFLICT = Chance(0.995, 0.8), Chance(0.98, 0.5)
"""The encoder is often sure and wrong on real files, so the words must show it too."""
_MOSTLY, _COVERS = 0.5, 0.8
_SHORT_LINE, _EXPLANATION = 8, 20
"""In words that carry meaning."""
_EXCEPTION = lazy(r"\bonly (?:when|if)\b|^\W*exception\b", re.IGNORECASE)
_LIMITS = lazy(r"\b(?:before|after|when|whenever|while|until|if|unless|except|only|first|for|in|on|under)\b")
_DIRECTION = lazy(r" (?:into|onto|from|before|after|over|than|instead of) ")
_LABEL = lazy(r"\*\*[^*]*:\*\*|\*\*[^*]*\*\*(?:[^.]{0,80}\):| \([^()]*\))|(?:\S+ ){0,4}\S+[:：]\W*")
_INDEX_ENTRY = lazy(r"\W*`[^` ]*[./][^` ]*`\W* [-–—] ")
_SUBJECT = lazy(r"\W*?`([^`]+)`")
_AREA = lazy(
    r"`[^`]+`|\w+/|\b(?:front-?end|back-?end|client|server|mobile|desktop|ios|android|windows|macos|linux|python"
    r"|go|rust|java|kotlin|swift|ruby|php|typescript|javascript|yaml|shell|sql|css|production|staging)\b",
    re.IGNORECASE,
)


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
def related_pairs(statements: tuple[Statement, ...]) -> list[Pair]:
    """Return the related pairs among lines that are loaded together, each with its earlier line first."""
    lines = Lines(statements)
    return _related(lines, lines.near_pairs())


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
            if len(shared) > 1 and max(pair.shares) >= _MOSTLY:
                meant[remark] = statements[other]
    return meant


def compare(lines: Lines, one: int, other: int) -> Compared | None:
    """Measure two lines, unless their form shows that they speak of different things."""
    if not _may_relate(lines.statements[one], lines.statements[other]):
        return None
    measures = measure(pair := Alignment(lines, one, other))
    if _is_contextual(pair, measures):
        return None
    possible = _may_repeat(pair, measures), _may_contradict(pair, measures)
    return Compared(pair, measures, possible if pair.is_understood else (False, False))


def _related(lines: Lines, places: Iterable[tuple[int, int]]) -> list[Pair]:
    compared = [found for one, other in places if (found := compare(lines, one, other))]
    judged = zip(compared, chances(compared), strict=True)
    return [pair for each, odds in judged if (pair := _relate(each.pair, each.measures, *odds))]


def _relate(pair: Alignment, measures: Measures, same: Chance, reverse: Chance) -> Pair | None:
    ours, theirs = sorted((pair.short, pair.long), key=lambda side: side.index)
    a, b = ours.statement, theirs.statement
    if _swaps_order(a.text, b.text):
        return Pair("conflict", a, b)
    if reverse.overall >= _CONFLICT:
        return Pair("conflict", a, b, is_sure=reverse.reaches(_SURE_CONFLICT))
    if measures.same_opening and _is_case_of_ban(pair):
        return Pair("duplicate", a, b, is_narrowed=True, is_sure=False)
    if _swaps_roles(ours, theirs):
        return None
    covers = _covers(ours, theirs), _covers(theirs, ours)
    is_same = all(covers) and not measures.parallel
    if not is_same and same.overall < _DUPLICATE:
        return None
    is_sure = is_same or same.reaches(_SURE_DUPLICATE)
    if (covers[0] and _narrows(pair, ours, theirs)) or (covers[1] and _narrows(pair, theirs, ours)):
        return Pair("duplicate", a, b, is_narrowed=True, is_sure=is_sure)
    return Pair("duplicate", a, b, _replaces(ours, theirs), _replaces(theirs, ours), is_sure=is_sure)


def _is_case_of_ban(pair: Alignment) -> bool:
    """The encoder asks whether the shorter line follows from the longer. With two bans it is the other way round."""
    wide, narrow = pair.short.whole, pair.long.whole
    only_ban = not (wide.wanted or narrow.wanted)
    return only_ban and wide.denied < narrow.denied and len(narrow.forms) <= _SHORT_LINE


def _may_repeat(pair: Alignment, measures: Measures) -> bool:
    texts = [side.statement.text for side in (pair.short, pair.long)]
    # An entry of an index, or a fragment, is there to mention what another line is about, unless both
    # describe one name.
    is_entry = measures.no_sentence or any(map(_INDEX_ENTRY.match, texts)) or texts[0].endswith(":")
    is_mention = (is_entry or measures.pointer) and not all(map(_SUBJECT.match, texts))
    if is_mention and measures.less_covered < _COVERS:
        return False
    return not _is_detail(pair, measures) or _covers(pair.short, pair.long) or _covers(pair.long, pair.short)


def _may_contradict(pair: Alignment, measures: Measures) -> bool:
    short, long = pair.short.statement.text, pair.long.statement.text
    # A paragraph that explains a ban mentions what is banned, and so does the exception to it.
    explains = len(pair.long.whole.forms) > _EXPLANATION and not measures.longer_orders
    is_exception = bool(_EXCEPTION.search(short)) != bool(_EXCEPTION.search(long))
    lead_in = short.endswith(":") and long.endswith(":")
    if explains or is_exception or lead_in or measures.parallel:
        return False
    return measures.less_covered >= _MOSTLY or not _is_detail(pair, measures)


def _is_detail(pair: Alignment, measures: Measures) -> bool:
    """An author sees the lines of one section: next to a rule stand its reason and its details."""
    return bool(measures.one_section) and len(pair.long.whole.forms) > _SHORT_LINE


def _may_relate(a: Statement, b: Statement) -> bool:
    """Rule out the lines that speak of different things by their form, however alike their words are."""
    if a.line_id and a.line_id == b.line_id:
        return False
    if any(each.text.rstrip('"*').endswith("?") for each in (a, b)):
        return a.text == b.text
    if a.kind == b.kind == "row" or _is_label(a) or _is_label(b):
        return a.text == b.text and a.path != b.path
    subjects = {found[1] for each in (a, b) if (found := _SUBJECT.match(each.text))}
    ours, theirs = (
        set(_AREA.findall(" ".join([*each.headings[-2:], each.lead_in]).lower())) for each in (a, b)
    )
    is_apart = bool(ours - theirs and theirs - ours) or split_scope(a.text)[0] != split_scope(b.text)[0]
    return len(subjects) < 2 and not is_apart and a.text != b.lead_in and b.text != a.lead_in


def _is_label(line: Statement) -> bool:
    return bool(_LABEL.fullmatch(line.text)) and not (line.text[0].isalpha() and "`" in line.text)


def _is_contextual(pair: Alignment, measures: Measures) -> bool:
    """A short step, and a description in a list, lean on what is above them. Elsewhere they say something else."""
    a, b = pair.short.statement, pair.long.statement
    is_rule = any(each.text[-1] in ".。" and not each.numbered and each.text[0].isalpha() for each in (a, b))
    if is_rule or (a.headings[-1:], a.lead_in) == (b.headings[-1:], b.lead_in):
        return False
    sizes = [len(side.whole.forms) for side in (pair.short, pair.long)]
    shortest = 4 if measures.shorter_orders and measures.longer_orders else _SHORT_LINE
    is_step = any(each.numbered and size < shortest for each, size in zip((a, b), sizes, strict=True))
    return is_step or bool(measures.both_describe and (min(sizes) < 4 or (a.lead_in and b.lead_in)))


def _swaps_order(one: str, other: str) -> bool:
    first, second = (text.lower().rstrip(".").split() for text in (one, other))
    return len(first) == len(second) and {
        frozenset(pair) for pair in zip(first, second, strict=True) if pair[0] != pair[1]
    } == {frozenset(("before", "after"))}


def _swaps_roles(one: Side, other: Side) -> bool:
    """ "Merge main into the branch" has the words of "merge the branch into main"."""
    for word in set(_DIRECTION.findall(one.text)).intersection(_DIRECTION.findall(other.text)):
        (a, b), (c, d) = (map(content_stems, side.text.split(word, 1)) for side in (one, other))
        if (a - b) & (d - c) and (b - a) & (c - d):
            return True
    return False


def _replaces(one: Side, other: Side) -> bool:
    """Tell whether nothing is lost if the other goes. One word may be all that it adds to a list."""
    return _covers(one, other) and all(other.credit(key) >= _MOSTLY for key in other.whole.forms)


def _covers(one: Side, other: Side) -> bool:
    full, part = one.whole, other.whole
    agrees = part.denied.isdisjoint(full.wanted) and part.wanted.isdisjoint(full.denied)
    has_all = (
        part.names <= full.names and part.numbers <= full.numbers and bool(part.denied) <= bool(full.denied)
    )
    return agrees and has_all and other.covered(part.forms, full.forms) >= _COVERS


def _narrows(pair: Alignment, one: Side, other: Side) -> bool:
    """ "Never push to main" has every word of "never push", and forbids less."""
    sentence = pair.short_part if one is pair.short else pair.long_part
    more = {key for key in sentence.forms if one.covered([key], other.whole.forms) < _MOSTLY}
    if other.whole.denied and more & sentence.denied:
        return True
    ours, theirs = (set(_LIMITS.findall(side.statement.text.lower())) for side in (one, other))
    return bool(more and ours - theirs)
