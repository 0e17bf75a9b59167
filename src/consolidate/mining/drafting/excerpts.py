"""What a model is shown of one turn."""

import re
from collections.abc import Iterable, Iterator

from consolidate.hook_files.answers import task_start
from consolidate.records.turns import Turn
from consolidate.text.gloss import in_english
from consolidate.text.pasted import typed_lines
from consolidate.text.patterns import lazy
from consolidate.text.spans import Span
from consolidate.text.vocabulary import word_set

MAX_EXCERPT = 420
MAX_CLAUSE = 300
MAX_AGENT_WORDS = 200
GAP = "[…]"

_END_BONUS = 0.1
"""A turn's first clause says what it is about, and its last is often an afterthought that holds a rule."""
_WORD = lazy(r"[^\W\d_]+(?:['’][^\W\d_]+)?")
_UNSPACED = lazy("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]")
_CHATTER = word_set(
    """a again ahead all and approved awesome both can carry cool continue do done fine fix for go going good
    great hello hey hi is it it's keep let's lets lgtm looks me next nice no nope now ok okay on one option
    perfect please proceed resume retry right sounds sure thank thanks that that's the them then this to
    try works y yeah yep yes you yup n"""
)
_POINTS_BACK = lazy(
    r"\b(?:th(?:at|is)|it|so)(?=\s*(?:$|[,.;:!?])|\s(?:to|in|into|as|for|down|again|way|from|every|next|going|is)\b)"
    r"|\A\W*(?:yes|no)\W+(?:always|never|from now on)\W*\Z",
    re.IGNORECASE,
)
_LASTS = lazy(
    r"\b(?:always|never|from now on|going forward|in (?:the )?future|next time|every time|remember|memory"
    r"|rules?|(?:agents|claude|gemini)\.md|(?:don['’]?t|do not|stop|why (?:did|would) you) do(?:ing)?)\b",
    re.IGNORECASE,
)
_SHORT_TURN = 120


def excerpt(turn: Turn) -> str | None:
    """Return what the person typed on one line, or a long turn's likeliest clauses. Return None for chatter."""
    line = typed_line(turn)
    if line is None or len(line) <= MAX_EXCERPT:
        return line
    start = task_start(turn.text)
    chosen = sorted(_likeliest(turn, start))
    return _both_ends(_joined(turn.text, chosen, start, MAX_CLAUSE) if chosen else line, MAX_EXCERPT)


def typed_line(turn: Turn) -> str | None:
    """Return all that the person typed on one line, or None for chatter."""
    text, start = turn.text, task_start(turn.text)
    parts = [(max(first, start), last) for first, last in turn.typed_parts]
    typed = [(first + i, first + j) for first, last in parts for i, j in typed_lines(text[first:last])]
    line = _joined(text, typed, start, len(text))
    return None if _is_chatter(line) else line


def agent_words(turn: Turn, line: str) -> str:
    """Return the end of what the agent had said, if the turn makes a rule of it and means nothing without it."""
    if len(line) > _SHORT_TURN or not turn.agent_said:
        return ""
    english = in_english(line)
    if not (_LASTS.search(english) and _POINTS_BACK.search(english)):
        return ""
    said = " ".join(turn.agent_said.split())
    return said if len(said) <= MAX_AGENT_WORDS else f"{GAP} {_tail(said, MAX_AGENT_WORDS)}"


def _likeliest(turn: Turn, start: int) -> Iterator[Span]:
    # Imported here, because numpy is slow to load and most commands never shorten a turn.
    from consolidate.mining.miner import Miner
    from consolidate.mining.moments import CLAUSES_AT_EACH_END, clauses_of
    from consolidate.mining.scorer import score_clauses

    spans = [span for span in clauses_of(turn) if span[0] >= start and turn.counts(span[0])]
    del spans[CLAUSES_AT_EACH_END:-CLAUSES_AT_EACH_END]
    clauses = [_both_ends(turn.text[first:last], MAX_CLAUSE) for first, last in spans]
    chances = [
        score.confidence + _END_BONUS * (index in (0, len(spans) - 1))
        for index, score in enumerate(score_clauses(clauses, Miner()))
    ]
    room, seen = MAX_EXCERPT - len(GAP), set()
    for index in sorted(range(len(spans)), key=lambda index: -chances[index]):
        size = len(clauses[index]) + len(GAP) + 2
        if size <= room and clauses[index] not in seen:
            room -= size
            seen.add(clauses[index])
            yield spans[index]


def _joined(text: str, spans: Iterable[Span], done: int, longest: int) -> str:
    pieces = []
    for start, end in [*spans, (len(text), len(text))]:
        if text[done:start].strip():
            pieces.append(GAP)
        pieces += _both_ends(" ".join(text[start:end].split()), longest).split()
        done = end
    return " ".join(pieces)


def _both_ends(text: str, width: int) -> str:
    if len(text) <= width:
        return text
    half = (width - len(GAP) - 2) // 2
    return f"{_head(text, half)} {GAP} {_tail(text, half)}"


def _head(text: str, width: int) -> str:
    cut = text.rfind(" ", width - 20, width)
    return text[: width if cut < 0 else cut]


def _tail(text: str, width: int) -> str:
    return _head(text[::-1], width)[::-1]


def _is_chatter(line: str) -> bool:
    """Two words can be a rule ("no emojis"), so length alone decides only for a single word."""
    if len(_UNSPACED.findall(line)) >= 5:
        return False
    words = _WORD.findall(line.casefold().replace("’", "'"))
    return len(words) < 2 or _CHATTER.issuperset(words)
