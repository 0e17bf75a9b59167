"""Deciding, without a model, which lines say the same and which contradict each other."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import lru_cache
from pathlib import Path
from typing import Literal

from consolidate.lessons.comparing.measures import CHOICES, DIRECTIVE, Lines, Measures
from consolidate.lessons.comparing.terms import SUBJECT
from consolidate.lessons.files.statements import Statement
from consolidate.records.lessons import split_scope
from consolidate.text.patterns import lazy
from consolidate.text.polarity import opposed

Relation = Literal["duplicate", "conflict"]

# A logistic regression: each measure's weight for a duplicate, and for a conflict. benchmarks/audit_weights.py fits it.
_WEIGHTS = {
    "less_covered": (5.3, 2.7),
    "more_covered": (0.6, 1.0),
    "shorter_covered": (-0.1, 0.4),
    "shared": (1.6, 1.3),
    "length": (-3.0, -5.2),
    "margin": (5.1, 4.5),
    "same_name": (1.0, -0.2),
    "other_names": (-2.2, -0.3),
    "directive": (2.8, 1.0),
    "both_describe": (2.3, 0.3),
    "entry": (-2.8, -2.5),
    "no_sentence": (-5.1, -4.8),
    "denied_by_one": (0.1, 0.4),
    "name_denied": (-0.8, 2.5),
    "denied_by_both": (1.1, -1.1),
    "one_denies": (-1.0, 0.3),
    "denials": (0.8, 0.8),
    "other_numbers": (2.0, 6.9),
    "other_choices": (1.3, 4.3),
}
_BIASES = (-12.0, -9.3)
_LIKELY, _SURE, _SURER = 0.35, 0.41, 0.58
"""The chance that a pair needs. The less else speaks for it, the higher."""
_MOSTLY, _COVERS = 0.5, 0.8
_SHORT_LINE, _EXPLANATION, _LONG_LINE = 8, 15, 22
"""In words that carry meaning."""
_EXCEPTION = lazy(r"\bonly (?:when|if)\b|^\W*exception\b", re.IGNORECASE)
_LABEL = lazy(r"\*\*[^*]*:\*\*|\*\*[^*]*\*\*[^.]{0,80}\):|(?:\S+ ){0,4}\S+[:：]\W*")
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


@lru_cache(maxsize=8)  # A review lists its questions again after each answer.
def related_pairs(statements: tuple[Statement, ...]) -> list[Pair]:
    """Return the related pairs among lines that are loaded together, each with its earlier line first."""
    lines = Lines(statements)
    near = {
        (min(at, other), max(at, other)) for at in range(len(statements)) for other, _ in lines.nearest(at)
    }
    return [pair for one, other in sorted(near) if (pair := _relate(lines, one, other))]


def related_to(text: str, statements: Sequence[Statement]) -> Iterator[Pair]:
    """Yield the lines that a new rule is related to, each as the first of a pair."""
    lines = Lines([*statements, Statement(Path(), 0, 0, "item", text)])
    for other, _ in lines.nearest(len(statements)):
        if pair := _relate(lines, other, len(statements)):
            yield pair


def lines_meant(remarks: Sequence[str], statements: Sequence[Statement]) -> dict[str, Statement]:
    """Return the line that each remark is about, where one clearly is. A complaint may say the reverse of it."""
    meant = {}
    for remark in dict.fromkeys(remarks):
        lines, at = Lines([*statements, Statement(Path(), 0, 0, "item", remark)]), len(statements)
        for other, _ in lines.nearest(at)[:1]:
            shared = lines.whole[at].forms.keys() & lines.whole[other].forms
            if len(shared) > 1 and lines.measure(other, at).more_covered >= _MOSTLY:
                meant[remark] = statements[other]
    return meant


def _relate(lines: Lines, one: int, other: int) -> Pair | None:
    a, b = lines.statements[one], lines.statements[other]
    if not _may_relate(a, b):
        return None
    measures = lines.measure(one, other)
    if _is_contextual(lines, one, other, measures) or _is_parallel(lines, one, other, measures):
        return None
    same, reverse = _chances(measures)
    if _contradict(lines, one, other, measures, reverse if reverse > same else 0):
        return Pair("conflict", a, b)
    covers = _covers(lines, one, other), _covers(lines, other, one)
    agrees = not measures.other_numbers and measures.denied_by_one <= 0.4
    if not agrees or not (all(covers) or same >= max(_LIKELY, reverse)):
        return None
    is_close = measures.shorter_covered >= _MOSTLY and not (measures.both_describe or measures.one_denies)
    # The lines of one section touch on each other by design. There, a partial repeat is none.
    is_sure = same >= (_SURE if is_close else _SURER) and not _in_one_section(a, b)
    return Pair("duplicate", a, b, *covers) if any(covers) or is_sure else None


def _may_relate(a: Statement, b: Statement) -> bool:
    """Rule out the lines that speak of different things by their form, however alike their words are."""
    if a.line_id and a.line_id == b.line_id:
        return False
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


def _in_one_section(a: Statement, b: Statement) -> bool:
    return (a.path, a.headings) == (b.path, b.headings)


def _is_contextual(lines: Lines, one: int, other: int, measures: Measures) -> bool:
    """A short step, and a description in a list, lean on what is above them. Elsewhere they say something else."""
    a, b = lines.statements[one], lines.statements[other]
    is_rule = any(each.text[-1] in ".。" and not each.numbered and each.text[0].isalpha() for each in (a, b))
    if is_rule or (a.headings[-1:], a.lead_in) == (b.headings[-1:], b.lead_in):
        return False
    sizes = [len(lines.whole[at].forms) for at in (one, other)]
    shortest = 4 if measures.directive == 1 else _SHORT_LINE
    is_step = any(each.numbered and size < shortest for each, size in zip((a, b), sizes, strict=True))
    return is_step or bool(measures.both_describe and (min(sizes) < 4 or (a.lead_in and b.lead_in)))


def _contradict(lines: Lines, one: int, other: int, measures: Measures, chance: float) -> bool:
    a, b = lines.statements[one], lines.statements[other]
    sizes = sorted(len(lines.whole[at].forms) for at in (one, other))
    if _swaps_order(a.text, b.text):
        return True
    if not _differ(lines, one, other, measures) or sizes[0] > _LONG_LINE:
        return False
    is_plain = sizes[1] <= _SHORT_LINE and not (measures.both_describe or measures.denied_by_both)
    if is_plain and opposed(a.text, b.text):
        return True
    # An author sees the lines of one section: next to a rule stand its reason and its exception.
    if _in_one_section(a, b):
        return chance >= _LIKELY and measures.less_covered >= _MOSTLY and measures.shorter_covered >= _MOSTLY
    is_alike = measures.shorter_covered >= (_MOSTLY if measures.both_describe else _MOSTLY / 2)
    return chance >= _SURE and is_alike


def _swaps_order(one: str, other: str) -> bool:
    first, second = (text.lower().rstrip(".").split() for text in (one, other))
    return len(first) == len(second) and {
        frozenset(pair) for pair in zip(first, second, strict=True) if pair[0] != pair[1]
    } == {frozenset(("before", "after"))}


def _chances(measures: Measures) -> tuple[float, float]:
    same, reverse = (
        math.exp(bias + sum(getattr(measures, name) * weights[at] for name, weights in _WEIGHTS.items()))
        for at, bias in enumerate(_BIASES)
    )
    return same / (1 + same + reverse), reverse / (1 + same + reverse)


def _differ(lines: Lines, one: int, other: int, measures: Measures) -> bool:
    """A conflict needs something to point at: a number, one choice against another, a denial or another name."""
    texts, terms = zip(*((lines.statements[at].text, lines.whole[at]) for at in (one, other)), strict=True)
    # One word in common is a mere mention, unless both lines give an order.
    shared = [key for key in terms[0].forms if key in terms[1].forms and not key.startswith(SUBJECT)]
    if len(shared) < 2 and measures.directive < 1 and not measures.other_numbers:
        return False
    if measures.other_numbers or measures.other_choices:
        return True
    # A paragraph that explains a ban mentions what is banned, and so does the exception to it.
    described = (each for text, each in zip(texts, terms, strict=True) if not DIRECTIVE.search(text))
    explains = (len(each.forms) > _EXPLANATION for each in described)
    if any(explains) or sum(bool(_EXCEPTION.search(text)) for text in texts) == 1:
        return False
    if measures.name_denied or measures.denied_by_one > (0.1 if measures.less_covered >= _MOSTLY else 0.2):
        return True
    # `make test` and `make test-all` are two commands for two purposes.
    names = [set(re.findall(r"\w+", " ".join(each.names))) for each in terms]
    is_variant = names[0] <= names[1] or names[1] <= names[0]
    return bool(measures.other_names and not measures.both_describe and not is_variant)


def _is_parallel(lines: Lines, one: int, other: int, measures: Measures) -> bool:
    """Tell one sentence frame filled with different things, as in "run the tests first" and "run the linter first"."""
    first, second = lines.whole[one], lines.whole[other]
    words = [lines.statements[at].text.lower().split()[:60] for at in (one, other)]
    own = [
        {key for key in mine.forms.keys() - theirs.forms if not key[0].isdigit()}
        - CHOICES.clashing(mine.forms, theirs.forms)
        for mine, theirs in ((first, second), (second, first))
    ]
    return (
        all(own) and measures.less_covered < 0.95 and SequenceMatcher(None, words[0], words[1]).ratio() >= 0.6
    )


def _covers(lines: Lines, one: int, other: int) -> bool:
    full, part = lines.whole[one], lines.whole[other]
    agrees = part.denied.isdisjoint(full.wanted) and part.wanted.isdisjoint(full.denied)
    has_all = (
        part.names <= full.names and part.numbers <= full.numbers and bool(part.denied) <= bool(full.denied)
    )
    return agrees and has_all and lines.covered(part, full) >= _COVERS
