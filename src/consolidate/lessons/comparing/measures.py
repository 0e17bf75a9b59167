"""Measuring how two lines relate, given the other lines that are loaded with them."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import combinations, product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from consolidate.inference.static import StaticEmbedder
from consolidate.lessons.comparing.terms import Terms, joined, sentences_of
from consolidate.lessons.files.statements import Statement
from consolidate.text.patterns import lazy
from consolidate.text.vocabulary import OPPOSITES, RIVALS, Choices
from consolidate.text.words import stem

NEAREST = 3
_MOST_HOLDERS = 12
"""A word in more lines than this leads to none of them, which keeps the work linear."""
_MOST_SENTENCES = 8
_SHORT = 10
_LABELLED = lazy(r"\||\W*`[^`]+`\W*[:：–—-] |\*\*[^*]{1,60}(?::\*\*|\*\*[:：]|\*\* [-–—(])")
_ENTRY = lazy(r"^\||^\W*`[^`]+`\W* [-–—] |[:：]\W*$")
_UNRELATED, _SYNONYMOUS = 0.3, 0.7
CHOICES = Choices(
    stem, RIVALS, OPPOSITES, "true false, optional required/mandatory, same/fixed unique/random"
)
_VERBS = """use run prefer keep avoid add write put make check ask follow call set read create update test leave
    start begin mark wrap store give include return handle pass remove delete move place treat build commit push
    name document register implement import install look load send report validate verify ensure format stick"""
DIRECTIVE = lazy(
    r"\b(?:must|should|always|never|don['’]?t|do not|only|ha(?:s|ve) to|needs?|instead|rather)\b"
    rf"|(?:^\W*|[.:;,—*] |\*\*)(?:{'|'.join(_VERBS.split())}) |必須|必须|不要|禁止|一律|請|请"
    # A first word that is followed as only a verb is.
    r"|^\W*[a-z]+(?<!s)(?<!ed)(?<!ing)(?<!^for)(?<!^in)(?<!^on)(?<!^if)(?<!^when) (?:the|an?|all|each|with|your) ",
    re.IGNORECASE,
)


class Measures(NamedTuple):
    less_covered: float
    more_covered: float
    """Of the two closest sentences, the share of each that the other has too."""
    shorter_covered: float
    """The same for the whole of the shorter line."""
    shared: float
    """How much those sentences share."""
    length: float
    """Of the shorter line. Long lines share words by chance."""
    margin: float
    """How much closer they are than either is to any third line."""
    same_name: float
    other_names: float
    """Whether each names something that the other does not."""
    directive: float
    """Whether they tell the agent what to do. Descriptions overlap by design."""
    both_describe: float
    entry: float
    """Whether one is an entry of an index, or only introduces what follows it."""
    no_sentence: float
    """Whether neither is a plain sentence, but a label with its value, a fragment or a row."""
    denied_by_one: float
    name_denied: float
    denied_by_both: float
    one_denies: float
    denials: float
    other_numbers: float
    other_choices: float


class Lines:
    """Lines that are loaded together. A word weighs more, the fewer of them have it."""

    def __init__(self, statements: Sequence[Statement]) -> None:
        self.statements = statements
        self._sentences = [sentences_of(each)[:_MOST_SENTENCES] for each in statements]
        self.whole = [joined(each) for each in self._sentences]
        self._holders: dict[str, list[int]] = defaultdict(list)
        for index, terms in enumerate(self.whole):
            for key in terms.forms:
                self._holders[key].append(index)
        self._weights = {key: math.log(1 + 40 / len(held)) for key, held in self._holders.items()}
        self._leads = [list(self._leads_of(terms)) for terms in self.whole]
        self._led_to: dict[tuple[str, ...], list[int]] = defaultdict(list)
        for index, leads in enumerate(self._leads):
            for lead in leads:
                self._led_to[lead].append(index)
        self._nearest: dict[int, list[tuple[int, float]]] = {}

    def nearest(self, index: int) -> list[tuple[int, float]]:
        """Return the few lines that share most with one, each with its closeness."""
        if index not in self._nearest:
            own, held = self.whole[index].forms.keys(), (self._led_to[lead] for lead in self._leads[index])
            others = {other for each in held if len(each) <= _MOST_HOLDERS for other in each} - {index}
            close = [
                (
                    other,
                    self._weight(own & self.whole[other].forms)
                    / (self._sizes[index] * self._sizes[other]) ** 0.4,
                )
                for other in others
            ]
            self._nearest[index] = sorted(close, key=lambda each: (-each[1], each[0]))[:NEAREST]
        return self._nearest[index]

    def measure(self, one: int, other: int) -> Measures:
        overlaps = [
            (self._weight(near) ** 3 / self._weight(a.forms) / self._weight(b.forms), a, b, near)
            for a, b in product(self._units(one), self._units(other))
            if (near := a.forms.keys() & b.forms)
        ]
        _, a, b, near = max(overlaps, key=lambda each: each[0])
        of_a, of_b = self.covered(a, b), self.covered(b, a)
        first, second = self.whole[one], self.whole[other]
        shorter, longer = (first, second) if self._sizes[one] <= self._sizes[other] else (second, first)
        common = first.forms.keys() & second.forms
        flipped = (a.denied & second.wanted) | (b.denied & first.wanted)
        texts = [self.statements[index].text for index in (one, other)]
        # A difference tells only between sentences that are otherwise alike.
        alike = (of_a * of_b) ** 0.5
        return Measures(
            less_covered=min(of_a, of_b),
            more_covered=max(of_a, of_b),
            shorter_covered=self.covered(shorter, longer),
            shared=math.log1p(self._weight(near)),
            length=math.log(max(len(shorter.forms), _SHORT) / _SHORT),
            margin=(self._margin(one, other) + self._margin(other, one)) / 2,
            same_name=bool(a.names & b.names),
            other_names=bool(a.names - second.names and b.names - first.names),
            directive=sum(bool(DIRECTIVE.search(text)) for text in texts) / 2,
            both_describe=not any(map(DIRECTIVE.search, texts)),
            entry=sum(bool(_ENTRY.search(text)) for text in texts) / 2,
            no_sentence=not any(map(_is_sentence, texts)),
            denied_by_one=self._weight(flipped) / self._weight(near | flipped),
            name_denied=bool(
                first.denied_names & (second.names - second.denied_names)
                or second.denied_names & (first.names - first.denied_names)
            ),
            denied_by_both=bool(common & first.denied & second.denied),
            one_denies=bool(a.denied) != bool(b.denied),
            denials=bool(first.denied or second.denied),
            other_numbers=alike * _are_rivals(a.numbers - second.numbers, b.numbers - first.numbers),
            other_choices=alike * bool(CHOICES.clashing(a.wanted - second.wanted, b.wanted - first.wanted)),
        )

    def covered(self, terms: Terms, by: Terms) -> float:
        """Return the share of some words that others have too. A word of similar meaning counts in part."""
        missing = [key for key in terms.forms if key not in by.forms]
        if not missing:
            return 1.0
        rows, vectors = self._vectors
        alike = (vectors[[rows[key] for key in missing]] @ vectors[[rows[key] for key in by.forms]].T).max(
            axis=1
        )
        credit = ((alike - _UNRELATED) / (_SYNONYMOUS - _UNRELATED)).clip(0, 1)
        lost = sum(
            self._weights[key] * (1 - share) for key, share in zip(missing, credit.tolist(), strict=True)
        )
        return float(1 - lost / self._weight(terms.forms))

    @cached_property
    def _vectors(self) -> tuple[dict[str, int], NDArray[np.float32]]:
        forms = {key: word for terms in self.whole for key, word in terms.forms.items()}
        return {key: row for row, key in enumerate(forms)}, StaticEmbedder().embed(list(forms.values()))

    @cached_property
    def _sizes(self) -> list[float]:
        return [self._weight(terms.forms) for terms in self.whole]

    def _leads_of(self, terms: Terms) -> Iterator[tuple[str, ...]]:
        """Yield the words by which a line is looked up. In a short line, two common words count as a rare one."""
        common = sorted(key for key in terms.forms if len(self._holders[key]) > _MOST_HOLDERS)
        yield from ((key,) for key in terms.forms.keys() - common)
        yield from combinations(common, 2) if len(terms.forms) <= _SHORT else ()
        yield from [tuple(common)] if len(common) > 2 else ()

    def _units(self, index: int) -> Iterator[Terms]:
        yield from self._sentences[index]
        if len(self._sentences[index]) > 1:
            yield self.whole[index]

    def _weight(self, keys: Iterable[str]) -> float:
        return math.fsum(self._weights[key] for key in keys)

    def _margin(self, index: int, other: int) -> float:
        close = dict(self.nearest(index))
        own = close.pop(other, 0)
        return own / (own + max(close.values(), default=0) or 1)


def _is_sentence(text: str) -> bool:
    is_finished = text.rstrip("*")[-1:] in ".!。"
    return not _LABELLED.match(text) and bool(is_finished or DIRECTIVE.search(text.replace("only", "")))


def _are_rivals(ours: frozenset[str], theirs: frozenset[str]) -> bool:
    """A version is no rival of a count, nor one number of a list of them."""
    shapes = [{"." in number for number in each} for each in (ours, theirs)]
    return not shapes[0].isdisjoint(shapes[1]) and min(len(ours), len(theirs)) == 1
