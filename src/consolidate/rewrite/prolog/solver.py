"""Depth-first resolution in standard order, which returns proofs and always ends.

Every goal, every clause tried and every node of a term that is visited costs a step. So a loop, a cyclic
term and a term that doubles in size all end at the bound. The search keeps its own stacks, not Python's.
"""

from __future__ import annotations

from consolidate.rewrite.prolog.terms import MAX_DEPTH, MAX_INTEGER, RuleError, format_term, predicate

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence
    from typing import Any, TypeAlias

    from consolidate.rewrite.prolog.terms import Clause, Term

    Lookup: TypeAlias = Callable[[str, str | None], Sequence[Clause]]
    """Gives the clauses of `name/arity` that may match a first argument, which is None unless an atom."""
    Proof: TypeAlias = list[tuple[int, Term, str]]
    """The goals that held, in order: depth, goal, and the origin of its clause ("" if built in)."""

_COMPARISONS: dict[str, Callable[[int, int], bool]] = {
    "</2": int.__lt__,
    ">/2": int.__gt__,
    "=</2": int.__le__,
    ">=/2": int.__ge__,
    "=:=/2": int.__eq__,
    "=\\=/2": int.__ne__,
}
_FUNCTIONS: dict[str, Callable[..., int]] = {
    "+/2": int.__add__,
    "-/2": int.__sub__,
    "*/2": int.__mul__,
    "///2": lambda a, b: abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1),  # ISO rounds toward zero
    "mod/2": int.__mod__,
    "-/1": int.__neg__,
    "abs/1": abs,
    "min/2": min,
    "max/2": max,
}
_TESTS = frozenset(("fail/0", "false/0", "=/2", "\\=/2", "==/2", "\\==/2", "is/2", *_COMPARISONS))
BUILT_IN = _TESTS | {"true/0", ",/2", ";/2", "\\+/1"}

_REFUTE = object()
"""Follows a negated goal. To reach it is to prove that goal, so the negation fails."""


class Solver:
    """Answers goals until `steps` are spent, over all of them together."""

    def __init__(self, lookup: Lookup, steps: int) -> None:
        self._lookup = lookup
        self._bound = self.steps_left = steps
        self._origin = "goal"

    def solve(self, goal: Term, variables: int = 0, origin: str = "goal") -> Iterator[tuple[Term, Proof]]:
        """Yield each instance of the goal that holds, with its proof."""
        self._origin = origin
        goal = self._fresh(goal, [[] for _ in range(variables)])
        trail: list[Term] = []
        # Both are linked lists, so a choice keeps them at no cost: (goal, depth, rest) and (step, earlier).
        pending: Any = (goal, 0, None)
        proved: Any = None
        choices: list[tuple[int, Any, Any, Sequence[Clause] | None, int]] = [(0, pending, None, None, 0)]
        while choices:
            mark, pending, proved, clauses, tried = choices.pop()
            _undo(trail, mark)
            while pending is not None:
                self._spend()
                here = pending
                term, depth, pending = here
                if term is _REFUTE:
                    del choices[depth:]
                    break
                name = predicate(term)
                if name == ",/2":
                    pending = (term[1], depth, (term[2], depth, pending))
                elif name == ";/2":
                    choices.append((len(trail), (term[2], depth, pending), proved, None, 0))
                    pending = (term[1], depth, pending)
                elif name == "\\+/1":
                    choices.append((len(trail), pending, ((depth, term, ""), proved), None, 0))
                    pending = (term[1], depth, (_REFUTE, len(choices) - 1, None))
                elif name in _TESTS:
                    if not self._test(name, term, trail):
                        break
                    proved = ((depth, term, ""), proved)
                elif name != "true/0":
                    if clauses is None:
                        first = self._value(term[1]) if type(term) is tuple else None
                        clauses, tried = self._lookup(name, first if type(first) is str else None), 0
                    if tried >= len(clauses):
                        break
                    if tried + 1 < len(clauses):
                        choices.append((len(trail), here, proved, clauses, tried + 1))
                    head, body, count, origin = clauses[tried]
                    clauses = None
                    cells: list[Term] = [[] for _ in range(count)]
                    if not self._unify(term, self._fresh(head, cells) if count else head, trail):
                        break
                    proved = ((depth, term, origin), proved)
                    if body != "true":
                        self._origin = origin
                        pending = (self._fresh(body, cells) if count else body, depth + 1, pending)
            else:
                yield self._settled(goal), self._proof(proved)

    def _spend(self) -> None:
        self.steps_left -= 1
        if self.steps_left < 0:
            raise RuleError(f"{self._origin}: no answer within {self._bound:,} steps; look for a loop")

    def _value(self, term: Term) -> Term:
        while type(term) is list and term:
            self._spend()
            term = term[0]
        return term

    def _fresh(self, term: Term, cells: list[Term]) -> Term:
        if type(term) is list:
            return cells[term[0]]
        if type(term) is not tuple:
            return term
        self._spend()
        return tuple([self._fresh(part, cells) for part in term])

    def _unify(self, left: Term, right: Term, trail: list[Term] | None) -> bool:
        """Make two terms equal. Without a trail nothing is bound, which tests that they are identical."""
        pairs = [(left, right)]
        while pairs:
            left, right = pairs.pop()
            left, right = self._value(left), self._value(right)
            if left is right:
                continue
            if type(right) is list:
                left, right = right, left
            if type(left) is list:
                if trail is None:
                    return False
                left.append(right)
                trail.append(left)
            elif type(left) is tuple:
                if type(right) is not tuple or len(left) != len(right) or left[0] != right[0]:
                    return False
                self.steps_left -= len(left) // 8
                self._spend()
                pairs.extend(zip(left[1:], right[1:], strict=True))
            elif left != right:
                return False
        return True

    def _test(self, name: str, goal: Term, trail: list[Term]) -> bool:
        if name in _COMPARISONS:
            return _COMPARISONS[name](self._number(goal[1]), self._number(goal[2]))
        if name == "is/2":
            return self._unify(goal[1], self._number(goal[2]), trail)
        if name == "=/2":
            return self._unify(goal[1], goal[2], trail)
        if name == "\\=/2":
            mark = len(trail)
            equal = self._unify(goal[1], goal[2], trail)
            _undo(trail, mark)
            return not equal
        if name in ("==/2", "\\==/2"):
            return self._unify(goal[1], goal[2], None) == (name == "==/2")
        return False

    def _number(self, term: Term) -> int:
        return self._evaluate(self._settled(term))

    def _evaluate(self, term: Term) -> int:
        if type(term) is int:
            return term
        if type(term) is not tuple or predicate(term) not in _FUNCTIONS:
            # The term is not shown, since it may come from a private fact.
            raise RuleError(f"{self._origin}: arithmetic on something that is not a number")
        try:
            value = _FUNCTIONS[predicate(term)](*[self._evaluate(part) for part in term[1:]])
        except ZeroDivisionError:
            raise RuleError(f"{self._origin}: division by zero") from None
        if abs(value) > MAX_INTEGER:
            raise RuleError(f"{self._origin}: a number outgrew 64 bits")
        return value

    def _settled(self, term: Term, depth: int = 0) -> Term:
        """Copy a term with its present bindings, so that backtracking leaves the copy alone."""
        term = self._value(term)
        if type(term) is list:
            return []
        if type(term) is not tuple:
            return term
        if depth > MAX_DEPTH:
            raise RuleError(f"{self._origin}: a term nests more than {MAX_DEPTH} levels; look for a loop")
        self._spend()
        return tuple([self._settled(part, depth + 1) for part in term])

    def _proof(self, proved: Any) -> Proof:
        steps = []
        while proved is not None:
            (depth, goal, origin), proved = proved
            self._spend()
            steps.append((depth, self._settled(goal), origin))
        return steps[::-1]


def _undo(trail: list[Term], mark: int) -> None:
    while len(trail) > mark:
        trail.pop().clear()


def explain(proof: Proof) -> list[str]:
    """Write a proof as indented lines, each with the place of the clause that it used."""
    return [
        "  " * depth + format_term(goal) + (f"  % {origin}" if origin else "")
        for depth, goal, origin in proof
    ]
