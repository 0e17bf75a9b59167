"""Compiled rules, indexed so that a prompt unpacks only the clauses that it can trigger."""

from __future__ import annotations

import marshal
import zlib
from functools import cache

from consolidate.errors import StoreError
from consolidate.rewrite.prolog.solver import Solver
from consolidate.rewrite.prolog.terms import RuleError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Sequence
    from typing import Any

    from consolidate.rewrite.prolog.terms import Clause
    from consolidate.rewrite.request import Request

MAX_STEPS = 20_000
FIRES_AT = 100
"""The weight that brings a rule to a prompt."""
PLAIN_MATCH = 3 * FIRES_AT
"""The weight that brings a rule to a session that has it already."""
WEIGHTS = {"applies/1": PLAIN_MATCH, "helps/1": FIRES_AT, "cue/2": None}
"""The clauses that argue for a rule. A cue states its own weight."""
ASSERTED = ("says/1", "request/1", "model/1", "project/1")
ANY_PROMPT = ""


class Packer:
    """Lays values end to end, each behind its size and checksum, so that any one can be read alone."""

    def __init__(self) -> None:
        self._data = bytearray()

    def add(self, value: Any) -> int:
        # Format 2 has no back-references, so equal values always give the same bytes.
        packed, place = marshal.dumps(value, 2), len(self._data)
        self._data += len(packed).to_bytes(4) + zlib.crc32(packed).to_bytes(4) + packed
        return place

    def finish(self, index: Any) -> bytes:
        place = self.add(index)
        return bytes(self._data + place.to_bytes(4))


class RuleSet:
    """Reads what `compiler.py` packed. Raises `StoreError` on reaching a part that is damaged."""

    def __init__(self, packed: bytes) -> None:
        self.packed = packed
        index = self._load(int.from_bytes(packed[-4:]))
        self._predicates: dict[str, int] = index[0]
        self._rule_triggers: dict[str, int] = index[1]
        self._fact_triggers: dict[str, int] = index[2]
        self.versions: dict[str, int] = index[3]
        self._table = cache(self._load)
        self.clauses = cache(self._clauses)

    def _load(self, place: int) -> Any:
        start = place + 8
        part = self.packed[start : start + int.from_bytes(self.packed[place : place + 4])]
        if not part or zlib.crc32(part).to_bytes(4) != self.packed[place + 4 : start]:
            raise StoreError("The compiled rules are damaged. `consolidate rules check` writes them again.")
        return marshal.loads(part)

    def _clauses(self, name: str, first: str | None) -> Sequence[Clause]:
        """Return, in file order, the clauses of `name/arity` that may match a first argument."""
        if name not in self._predicates:
            return ()
        table = self._table(self._predicates[name])
        keys = table if first is None else (first, None)
        numbered = [pair for key in keys if key in table for pair in self._load(table[key])]
        return [clause for _, clause in sorted(numbered)]

    def ceilings(self, request: Request, only: Collection[str] | None) -> dict[str, int]:
        """Return the most that each triggered rule, of all or of `only` some, could weigh for a request."""
        found: dict[str, int] = {}
        for trigger in {ANY_PROMPT, *request.stems, *map(kind_trigger, request.kinds)}:
            if trigger in self._rule_triggers:
                weights = self._table(self._rule_triggers[trigger])
                for rule in weights if only is None else weights.keys() & only:
                    found[rule] = found.get(rule, 0) + weights[rule]
        return found

    def facts_named(self, request: Request) -> list[str]:
        """Return the facts all of whose subject's words are in the request."""
        present = set(request.stems)
        entries = (
            entry
            for word in present & self._fact_triggers.keys()
            for entry in self._load(self._fact_triggers[word])
        )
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
