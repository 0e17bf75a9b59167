"""Lines that are loaded together: how much each word weighs among them, and which are worth comparing."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations

from consolidate.lessons.comparing.terms import Terms, joined, sentences_of
from consolidate.lessons.files.statements import Statement

SHORT = 10
"""In words that carry meaning."""
_NEAREST = 3
_MOST_HOLDERS = 12
"""A word in more lines than this leads to none of them, which keeps the work linear."""
_MOST_SENTENCES = 8


class Lines:
    def __init__(self, statements: Sequence[Statement]) -> None:
        self.statements = statements
        self.sentences = [sentences_of(each)[:_MOST_SENTENCES] for each in statements]
        self.whole = [joined(each) for each in self.sentences]
        self._holders: dict[str, list[int]] = defaultdict(list)
        for index, terms in enumerate(self.whole):
            for key in terms.forms:
                self._holders[key].append(index)
        self.weights = {key: math.log(1 + 40 / len(held)) for key, held in self._holders.items()}
        self.sizes = [self._weight(terms.forms) for terms in self.whole]
        self._leads = [list(self._leads_of(terms)) for terms in self.whole]
        self._led_to: dict[tuple[str, ...], list[int]] = defaultdict(list)
        for index, leads in enumerate(self._leads):
            for lead in leads:
                self._led_to[lead].append(index)
        self._nearest: dict[int, dict[int, float]] = {}

    def nearest(self, index: int) -> dict[int, float]:
        """Return the few lines that share most with one, closest first, each with its closeness."""
        if index not in self._nearest:
            held = (self._led_to[lead] for lead in self._leads[index])
            others = {other for each in held if len(each) <= _MOST_HOLDERS for other in each} - {index}
            close = {other: self.closeness(index, other) for other in sorted(others)}
            self._nearest[index] = dict(sorted(close.items(), key=lambda each: -each[1])[:_NEAREST])
        return self._nearest[index]

    def near_pairs(self) -> list[tuple[int, int]]:
        every = range(len(self.statements))
        return sorted({(min(at, other), max(at, other)) for at in every for other in self.nearest(at)})

    def closeness(self, one: int, other: int) -> float:
        shared = self._weight(self.whole[one].forms.keys() & self.whole[other].forms)
        return float(shared / (self.sizes[one] * self.sizes[other]) ** 0.4)

    def runner_up(self, index: int, other: int) -> float:
        """Return how close a line is to any but the other."""
        return max((close for third, close in self.nearest(index).items() if third != other), default=0)

    def _leads_of(self, terms: Terms) -> Iterator[tuple[str, ...]]:
        """Yield the words by which a line is looked up. In a short line, two common words count as a rare one."""
        common = sorted(key for key in terms.forms if len(self._holders[key]) > _MOST_HOLDERS)
        yield from ((key,) for key in terms.forms.keys() - common)
        yield from combinations(common, 2) if len(terms.forms) <= SHORT else ()
        yield from [tuple(common)] if len(common) > 2 else ()

    def _weight(self, keys: Iterable[str]) -> float:
        return math.fsum(self.weights[key] for key in keys)
