"""Finding stored text: a long passage that comes again word for word in other sessions.

Scripts, templates and saved prompts repeat far more exactly than people do, so no list of them is needed.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from statistics import median

from consolidate.records.turns import Omission, Turn, UntypedPart
from consolidate.text.pasted import typed_lines
from consolidate.text.patterns import lazy
from consolidate.text.spans import Span

LONG = 50
"""Words. The sentence or two that people add to task after task is shorter: see benchmarks/passages.py."""
SESSIONS = 3
"""A passage in fewer was probably sent again after a false start, and its first copy counts."""

_RUN = 5
"""Texts are compared by runs of this many words."""
_MOST_WORDS = 20_000
_MOST_HOLDERS = 6
_NEARLY_ALL = 0.8
_MOST_OF_A_SENTENCE = 0.7
_MOST_ADDITIONS = 3
# Two characters make a word in scripts without spaces. Numbers are the commonest thing to be filled in.
_WORD = lazy(r"[\u3040-\u30ff\u3400-\u9fff]{1,2}|[^\W\d_\u3040-\u30ff\u3400-\u9fff]+")
_SENTENCE = lazy(r"\S(?:[^\n.!?。！？]|[.!?](?=\S))*+[.!?。！？]*")
_HEADING = lazy(r"#{1,6} \w")


@dataclass(frozen=True)
class _Sentence:
    start: int
    end: int
    words: range


class _Text:
    def __init__(self, turn: Turn) -> None:
        self.turn = turn
        self.sentences: list[_Sentence] = []
        words: list[str] = []
        for match in _SENTENCE.finditer(turn.text):
            if len(words) >= _MOST_WORDS:
                break
            if not any(
                part.reason is not Omission.PASTED and part.start <= match.start() < part.end
                for part in turn.untyped
            ):
                first = len(words)
                words += _WORD.findall(match[0].lower())
                self.sentences.append(_Sentence(*match.span(), range(first, len(words))))
        self.length = len(words)
        self.runs = list(map(hash, zip(*(words[shift:] for shift in range(_RUN)), strict=False)))


def find_passages(
    turns: Sequence[Turn], known: Mapping[str, str], long: int = LONG
) -> dict[str, list[UntypedPart]]:
    """Return the stored parts of one project's turns, by key. The turns come oldest first.

    `known` is the passage that each turn was last found to hold. A passage keeps the first of its ids there.
    """
    texts = [text for turn in turns if len(turn.text) >= 2 * long and (text := _Text(turn)).length >= long]
    holders, support = _index(texts)
    copies, groups = _copies(texts, holders, long)
    ids: dict[int, str] = {}
    numbers = {text.turn.key: number for number, text in enumerate(texts)}
    for key in filter(numbers.__contains__, known):
        ids.setdefault(groups.first(numbers[key]), known[key])
    found = {}
    for number, sessions in copies.items():
        text, first = texts[number], groups.first(number)
        spans = _stored_parts(text, [support[run] for run in text.runs], sessions, long)
        if not _is_log(text.turn.text, spans, long):
            passage = ids.setdefault(first, texts[first].turn.key) if sessions == SESSIONS else None
            found[text.turn.key] = [UntypedPart(start, end, Omission.STORED, passage) for start, end in spans]
    return found


def _copies(
    texts: Sequence[_Text], holders: Mapping[int, list[int]], long: int
) -> tuple[dict[int, int], "_Groups"]:
    """Return the texts that hold stored text, each with `SESSIONS` or 2, and which of them belong together."""
    copies, groups = {}, _Groups()
    for number, text in enumerate(texts):
        others = _sharing(text, texts, holders, long)
        if len({texts[other].turn.session for other in others}) >= SESSIONS - 1:
            copies[number] = SESSIONS
        elif others and min(others) < number:
            copies[number] = 2
        for other in others:
            groups.join(number, other)
    # What is filled in can crowd out most of a template. A text that opens like one needs less in common with it.
    openings = {texts[number].runs[0]: number for number, sessions in copies.items() if sessions == SESSIONS}
    for number, text in enumerate(texts):
        like = openings.get(text.runs[0])
        if like is not None and copies.get(number) != SESSIONS and _sharing(text, texts, holders, long // 2):
            copies[number] = SESSIONS
            groups.join(number, like)
    return copies, groups


def _index(texts: Sequence[_Text]) -> tuple[dict[int, list[int]], Counter[int]]:
    """Return for each recurring run the first texts that hold it, one a session, and its number of sessions."""
    by_session: dict[str, dict[int, int]] = defaultdict(dict)
    for number in reversed(range(len(texts))):
        by_session[texts[number].turn.session].update(dict.fromkeys(texts[number].runs, number))
    support = Counter(run for runs in by_session.values() for run in runs)
    holders: dict[int, list[int]] = defaultdict(list)
    for runs in reversed(by_session.values()):
        for run, number in runs.items():
            # The cap keeps the time linear where a script has run thousands of times.
            if support[run] > 1 and len(holders[run]) < _MOST_HOLDERS:
                holders[run].append(number)
    return holders, support


def _sharing(text: _Text, texts: Sequence[_Text], holders: Mapping[int, list[int]], long: int) -> list[int]:
    """Return texts of other sessions that have a long passage in common with this one."""
    shared: Counter[int] = Counter()
    reach: dict[int, int] = {}
    seen = set()
    for place, run in enumerate(text.runs):
        if run in holders and run not in seen:
            seen.add(run)
            for other in holders[run]:
                shared[other] += min(_RUN, place + _RUN - reach.get(other, 0))
                reach[other] = place + _RUN
    return [n for n, words in shared.items() if words >= long and texts[n].turn.session != text.turn.session]


def _stored_parts(text: _Text, support: Sequence[int], sessions: int, long: int) -> list[Span]:
    """Return the passage with what was filled into it, and without what the person added to it."""
    usual = median(count for count in support if count >= sessions) if max(support) >= sessions else 2
    fixed = _covered(text, [count >= max(2, _NEARLY_ALL * usual) for count in support])
    recurring = _covered(text, [count > 1 for count in support])
    worded = [sentence for sentence in text.sentences if sentence.words]
    gaps = [
        list(gap) for is_fixed, gap in groupby(worded, lambda each: _is_mostly(each, fixed)) if not is_fixed
    ]
    # A person adds words before, after and perhaps within a passage. A script fills in many, or whole documents.
    is_form = len(gaps) > _MOST_ADDITIONS or any(_has_heading(text, gap) for gap in gaps)
    is_document = _has_heading(text, worded)
    added: set[_Sentence] = set()
    for gap in gaps:
        is_inside = gap[0] is not worded[0] and gap[-1] is not worded[-1]
        # A sentence of the template with a slot in it still has some of the template's words.
        has_slots = all(_count(each, fixed) >= (2 if is_inside else _RUN) for each in gap)
        if not (
            (is_form and is_inside)
            or _has_heading(text, gap)
            or sum(_count(each, recurring) for each in gap) >= long
            or (_follows_heading(text, gap[0]) and all(_is_mostly(each, recurring) for each in gap))
            or (has_slots and (is_document or not _stands_apart(text, gap)))
        ):
            added.update(gap, _tacked_on(text, gap[-1], worded[-1], long))
    stored = (list(group) for is_added, group in groupby(text.sentences, added.__contains__) if not is_added)
    return [(each[0].start, each[-1].end) for each in stored if any(sentence.words for sentence in each)]


def _tacked_on(text: _Text, task: _Sentence, last: _Sentence, long: int) -> list[_Sentence]:
    """Return the few words that end the prompt on the line of the person's task, however often they came."""
    if "\n" in text.turn.text[task.end : last.end] or 2 * (last.words.stop - task.words.stop) >= long:
        return []
    return [sentence for sentence in text.sentences if sentence.start >= task.end]


def _stands_apart(text: _Text, sentences: Sequence[_Sentence]) -> bool:
    before, after = text.turn.text[: sentences[0].start], text.turn.text[sentences[-1].end :]
    return (not before or before.endswith("\n\n")) and (not after or after.startswith("\n\n"))


def _has_heading(text: _Text, sentences: Sequence[_Sentence]) -> bool:
    return any(_HEADING.match(text.turn.text, each.start) for each in sentences)


def _follows_heading(text: _Text, sentence: _Sentence) -> bool:
    return bool(_HEADING.match(text.turn.text[: sentence.start].rstrip().rpartition("\n")[2]))


def _covered(text: _Text, chosen: Sequence[bool]) -> list[bool]:
    """Tell for each word whether one of the chosen runs holds it."""
    covered = [False] * text.length
    for place in (place for place, is_chosen in enumerate(chosen) if is_chosen):
        covered[place : place + _RUN] = [True] * _RUN
    return covered


def _count(sentence: _Sentence, covered: Sequence[bool]) -> int:
    return sum(covered[sentence.words.start : sentence.words.stop])


def _is_mostly(sentence: _Sentence, covered: Sequence[bool]) -> bool:
    return _count(sentence, covered) > _MOST_OF_A_SENTENCE * len(sentence.words)


def _is_log(text: str, spans: Sequence[Span], long: int) -> bool:
    """A log that recurs is left out by its shape, and the words that recur with it are the person's.

    A document with headings is none, however much of it is code.
    """
    passage = "\n\n".join(text[start:end] for start, end in spans)
    lines = [passage[start:end] for start, end in typed_lines(passage)]
    typed = sum(len(_WORD.findall(line)) for line in lines)
    is_mostly_output = 5 * typed < len(_WORD.findall(passage)) and not any(map(_HEADING.match, lines))
    return 2 * typed < long or is_mostly_output


class _Groups:
    """Texts that share a passage, directly or through others."""

    def __init__(self) -> None:
        self._earlier: dict[int, int] = {}

    def first(self, number: int) -> int:
        while (earlier := self._earlier.get(number, number)) != number:
            self._earlier[number] = self._earlier.get(earlier, earlier)
            number = earlier
        return number

    def join(self, one: int, other: int) -> None:
        first, last = sorted((self.first(one), self.first(other)))
        self._earlier[last] = first
