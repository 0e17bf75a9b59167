"""The part of each of two lines that the encoder reads."""

from itertools import accumulate, pairwise

from consolidate.lessons.comparing.alignment import Alignment, Side, vector
from consolidate.lessons.comparing.terms import LINK, is_under_ban
from consolidate.text.clauses import split_clauses

_MOST_WORDS, _LEAD_IN_WORDS = 36, 8


def excerpts(pair: Alignment) -> tuple[str, str]:
    """Return the longer line first: the encoder has learnt whether the second text follows from the first."""
    return _excerpt(pair.long, pair.short), _excerpt(pair.short, pair.long)


def _excerpt(side: Side, other: Side) -> str:
    text = _plain(side.text)
    if len(text.split()) > _MOST_WORDS:
        text = _closest_sentences(text, _plain(other.text))
    # A whole sentence needs no lead-in, and is often added to a list whose lead-in has nothing to do with it.
    above = [] if side.text.endswith(".") else _plain(side.statement.lead_in).split()[-_LEAD_IN_WORDS:]
    return " ".join([*(["Never:"] if is_under_ban(side.statement) else above), *text.split()])


def _closest_sentences(text: str, other: str) -> str:
    """Keep the sentence that comes closest to the other line, and as many of the next closest as fit."""
    starts = [0, *(start for start, _ in split_clauses(text, joints=False)[1:]), len(text)]
    sentences = [text[start:end] for start, end in pairwise(starts)]
    order = sorted(range(len(sentences)), key=lambda at: -float(vector(sentences[at]) @ vector(other)))
    totals = accumulate(len(sentences[at].split()) for at in order)
    kept = [at for at, total in zip(order, totals, strict=True) if total <= _MOST_WORDS] or order[:1]
    return "".join(sentences[at] for at in sorted(kept))


def _plain(text: str) -> str:
    return LINK.sub(r"\1", text).replace("`", "").replace("**", "").replace("❌", "Never:")
