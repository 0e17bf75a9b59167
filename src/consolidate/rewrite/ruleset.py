"""Compiled rules, indexed so that a prompt unpacks only the clauses that it can trigger."""

from __future__ import annotations

import marshal

from consolidate.rewrite.prolog.solver import Solver
from consolidate.rewrite.prolog.terms import RuleError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from consolidate.rewrite.prolog.terms import Clause
    from consolidate.rewrite.request import Request

MAX_STEPS = 20_000
FIRES_AT = 100
"""The weight that brings a rule to a prompt."""
WEIGHTS = {"applies/1": 3 * FIRES_AT, "helps/1": FIRES_AT, "cue/2": None}
"""The clauses that argue for a rule. A cue states its own weight."""
ASSERTED = ("says/1", "request/1", "model/1", "project/1")
ANY_PROMPT = ""


class RuleSet:
    """Each part is `marshal` data that is unpacked on first use. `compiler.py` builds one."""

    def __init__(
        self,
        predicates: dict[str, bytes],
        rule_triggers: dict[str, bytes],
        fact_triggers: dict[str, list[tuple[str, str]]],
        versions: dict[str, int],
    ) -> None:
        self._predicates = predicates
        self._rule_triggers = rule_triggers
        self._fact_triggers = fact_triggers
        self.versions = versions
        self._tables: dict[str, dict[str | None, bytes]] = {}
        self._clauses: dict[tuple[str, str | None], list[Clause]] = {}

    def pack(self) -> bytes:
        return marshal.dumps((self._predicates, self._rule_triggers, self._fact_triggers, self.versions), 2)

    @classmethod
    def unpack(cls, data: bytes | memoryview) -> RuleSet:
        return cls(*marshal.loads(data))

    def clauses(self, name: str, first: str | None) -> Sequence[Clause]:
        """Return, in file order, the clauses of `name/arity` that may match a first argument."""
        if name not in self._predicates:
            return ()
        if (name, first) not in self._clauses:
            if name not in self._tables:
                self._tables[name] = marshal.loads(self._predicates[name])
            table = self._tables[name]
            keys = table if first is None else (first, None)
            numbered = [pair for key in keys if key in table for pair in marshal.loads(table[key])]
            self._clauses[name, first] = [clause for _, clause in sorted(numbered)]
        return self._clauses[name, first]

    def ceilings(self, request: Request) -> dict[str, int]:
        """Return the most that each triggered rule could weigh for a request."""
        found: dict[str, int] = {}
        for trigger in {ANY_PROMPT, *request.stems, *map(kind_trigger, request.kinds)}:
            if trigger in self._rule_triggers:
                for rule, weight in marshal.loads(self._rule_triggers[trigger]).items():
                    found[rule] = found.get(rule, 0) + weight
        return found

    def facts_named(self, request: Request) -> list[str]:
        """Return the facts all of whose subject's words are in the request."""
        present = set(request.stems)
        entries = (entry for word in present for entry in self._fact_triggers.get(word, ()))
        return sorted({fact for fact, subject in entries if present.issuperset(subject.split())})

    def solver(self, request: Request) -> Solver:
        """Return a solver over these rules and what holds of one request."""
        stated = {"request/1": request.kinds, "model/1": request.models, "project/1": [request.project]}

        def lookup(name: str, first: str | None) -> Sequence[Clause]:
            if name == "says/1":
                if first is None:
                    raise RuleError("says/1 was called without a word or phrase; bind its argument first")
                return [(("says", first), "true", 0, "prompt")] if request.find(first) else ()
            if name in stated:
                return [((name[:-2], value), "true", 0, "prompt") for value in stated[name]]
            return self.clauses(name, first)

        return Solver(lookup, MAX_STEPS)


def kind_trigger(kind: str) -> str:
    return f"request({kind})"
