"""What two lines can be to each other by their form and place, however alike their words are."""

import re

from consolidate.lessons.comparing.alignment import Alignment
from consolidate.lessons.comparing.chances import Compared
from consolidate.lessons.comparing.covering import COVERS, MOSTLY, SHORT_LINE, covers
from consolidate.lessons.comparing.lines import Lines
from consolidate.lessons.comparing.measures import Measures, measure
from consolidate.lessons.files.statements import Statement
from consolidate.records.lessons import split_scope
from consolidate.text.patterns import lazy

_EXPLANATION = 20
"""In words that carry meaning."""
_EXCEPTION = lazy(r"\bonly (?:when|if)\b|^\W*exception\b", re.IGNORECASE)
_LABEL = lazy(r"\*\*[^*]*:\*\*|\*\*[^*]*\*\*(?:[^.]{0,80}\):| \([^()]*\))|(?:\S+ ){0,4}\S+[:：]\W*")
_INDEX_ENTRY = lazy(r"\W*`[^` ]*[./][^` ]*`\W* [-–—] ")
_SUBJECT = lazy(r"\W*?`([^`]+)`")
_AREA = lazy(
    r"`[^`]+`|\w+/|\b(?:front-?end|back-?end|client|server|mobile|desktop|ios|android|windows|macos|linux|python"
    r"|go|rust|java|kotlin|swift|ruby|php|typescript|javascript|yaml|shell|sql|css|production|staging)\b",
    re.IGNORECASE,
)


def compare(lines: Lines, one: int, other: int) -> Compared | None:
    """Measure two lines, unless their form shows that they speak of different things."""
    if not _may_relate(lines.statements[one], lines.statements[other]):
        return None
    measures = measure(pair := Alignment(lines, one, other))
    if _is_contextual(pair, measures):
        return None
    possible = _may_repeat(pair, measures), _may_contradict(pair, measures)
    return Compared(pair, measures, possible if pair.is_understood else (False, False))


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
    shortest = 4 if measures.shorter_orders and measures.longer_orders else SHORT_LINE
    is_step = any(each.numbered and size < shortest for each, size in zip((a, b), sizes, strict=True))
    return is_step or bool(measures.both_describe and (min(sizes) < 4 or (a.lead_in and b.lead_in)))


def _may_repeat(pair: Alignment, measures: Measures) -> bool:
    texts = [side.statement.text for side in (pair.short, pair.long)]
    # An entry of an index, or a fragment, is there to mention what another line is about, unless both
    # describe one name.
    is_entry = measures.no_sentence or any(map(_INDEX_ENTRY.match, texts)) or texts[0].endswith(":")
    is_mention = (is_entry or measures.pointer) and not all(map(_SUBJECT.match, texts))
    if is_mention and measures.less_covered < COVERS:
        return False
    return not _is_detail(pair, measures) or covers(pair.short, pair.long) or covers(pair.long, pair.short)


def _may_contradict(pair: Alignment, measures: Measures) -> bool:
    short, long = pair.short.statement.text, pair.long.statement.text
    # A paragraph that explains a ban mentions what is banned, and so does the exception to it.
    explains = len(pair.long.whole.forms) > _EXPLANATION and not measures.longer_orders
    is_exception = bool(_EXCEPTION.search(short)) != bool(_EXCEPTION.search(long))
    lead_in = short.endswith(":") and long.endswith(":")
    if explains or is_exception or lead_in or measures.parallel:
        return False
    return measures.less_covered >= MOSTLY or not _is_detail(pair, measures)


def _is_detail(pair: Alignment, measures: Measures) -> bool:
    """An author sees the lines of one section: next to a rule stand its reason and its details."""
    return bool(measures.one_section) and len(pair.long.whole.forms) > SHORT_LINE
