"""Choosing, shortening and dividing the turns that a model is to read."""

import math
import re
from collections.abc import Iterable, Sequence

from consolidate.hook_files.answers import task_start
from consolidate.records.turns import Turn
from consolidate.text.pasted import typed_lines
from consolidate.text.vocabulary import word_set

HEAD = 280
TAIL = 140
MAX_MESSAGES = 750
"""Each number is a value of an enum, and OpenAI allows a schema 1,000 of those."""
GAP = "[…]"

_WORD = re.compile(r"[^\W\d_]+(?:['’][^\W\d_]+)?")
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]")
_CHATTER = word_set(
    """a again ahead all and approved awesome both can carry cool continue do done fine fix for go going good
    great hello hey hi is it it's keep let's lets lgtm looks me next nice no nope now ok okay on one option
    perfect please proceed resume retry right sounds sure thank thanks that that's the them then this to
    try works y yeah yep yes you yup n"""
)


def excerpt(turn: Turn) -> str | None:
    """Return what the person typed on one line, cut to its head and tail. Return None for chatter."""
    text, pieces, done = turn.text, [], task_start(turn.text)
    parts = [(max(first, done), last) for first, last in turn.typed_parts]
    typed = [
        (first + start, first + end) for first, last in parts for start, end in typed_lines(text[first:last])
    ]
    for start, end in [*typed, (len(text), len(text))]:
        if text[done:start].strip():
            pieces.append(GAP)
        pieces += text[start:end].split()
        done = end
    line = " ".join(pieces)
    if len(line) > HEAD + TAIL + len(GAP) + 2:
        line = f"{_whole_words(line[:HEAD])} {GAP} {_whole_words(line[: -TAIL - 1 : -1])[::-1]}"
    return None if _is_chatter(line) else line


def pack(turns: Iterable[Turn], budget: int) -> list[list[str]]:
    """Divide the turns that are worth reading into packets of at most `budget` bytes, and return their keys.

    Packets are about equal in size, so that none is too small to show a repeat.
    """
    sized = [
        (turn.key, len(line.encode(errors="replace")))
        for turn in _by_session(list(turns))
        if (line := excerpt(turn))
    ]
    total = sum(size for _, size in sized)
    count = max(math.ceil(total / budget), math.ceil(len(sized) / MAX_MESSAGES))
    packets: list[list[str]] = []
    used = 0
    for key, size in sized:
        if not packets or used >= total / count or used + size > budget or len(packets[-1]) == MAX_MESSAGES:
            packets.append([])
            used = 0
        packets[-1].append(key)
        used += size
    return packets


def _by_session(turns: Sequence[Turn]) -> list[Turn]:
    """Keep each session together, although sessions overlap in time, and put the oldest first."""
    began: dict[str, str] = {}
    for turn in turns:
        if turn.ts:
            began[turn.session] = min(turn.ts, began.get(turn.session, turn.ts))
    return sorted(turns, key=lambda turn: (began.get(turn.session, ""), turn.session, turn.turn, turn.key))


def _whole_words(text: str) -> str:
    cut = text.rfind(" ", -20)
    return text if cut < 0 else text[:cut]


def _is_chatter(line: str) -> bool:
    """Two words can be a rule ("no emojis"), so length alone decides only for a single word."""
    if len(_UNSPACED.findall(line)) >= 5:
        return False
    words = _WORD.findall(line.casefold().replace("’", "'"))
    return len(words) < 2 or _CHATTER.issuperset(words)
