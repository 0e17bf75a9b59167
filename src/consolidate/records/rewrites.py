"""Rewrites of prompts, the rule sets that they come from, and the gate's verdict on those."""

from enum import StrEnum
from typing import Literal

from consolidate.records.base import Record


class Mode(StrEnum):
    OFF = "off"
    SHADOW = "shadow"
    """The proposal is stored, and the original is sent."""
    APPLY = "apply"


class Decision(StrEnum):
    REWRITE = "rewrite"
    UNCHANGED = "unchanged"
    FAILED = "failed"
    """The engine failed, or its proposal broke a must-not, so the original went through."""


class Rule(Record):
    id: str
    version: int
    category: str
    text: str
    origin: str
    """File and line."""
    source: str


class Fact(Record):
    id: str
    subject: str
    relation: str
    value: str
    private: bool
    origin: str
    source: str


class RuleVersion(Record):
    id: str
    version: int


class Change(Record):
    """One line that is added under the prompt."""

    kind: Literal["rule", "fact"]
    id: str
    text: str


class Evidence(Record):
    id: str
    source: str
    weight: int
    proof: tuple[str, ...]


class Violation(Record):
    must_not: str
    id: str | None = None
    """The rule or fact to blame, if there is one."""


class Rewrite(Record):
    rewrite_id: str
    mode: Mode
    original: str
    proposed: str
    sent: str
    decision: Decision
    confidence: float
    """The weight of the weakest addition, where 1 is a plain match or no addition. Not a probability."""
    preserved: tuple[str, ...] = ()
    """The original's constraints, each checked to be in the proposal word for word."""
    changes: tuple[Change, ...] = ()
    rules: tuple[RuleVersion, ...] = ()
    evidence: tuple[Evidence, ...] = ()
    withheld: dict[str, str]
    violations: tuple[Violation, ...] = ()
    error: str | None = None
    kinds: tuple[str, ...] = ()
    project: str
    session: str = ""
    model: str = ""
    rule_set: int
    ts: str | None = None


class Via(StrEnum):
    """Where a stored rewrite was made."""

    FILTER = "filter"
    HOOK = "hook"
    REPLAY = "replay"


class Audit(Record):
    """A stored rewrite, with what happened after it."""

    rewrite: Rewrite
    via: Via
    turn_key: str | None = None
    """The prompt's turn, once a transcript shows it."""
    restated: tuple[str, ...] = ()
    """The rules of the proposal that the person went on to state in that session."""


class GateCheck(Record):
    name: str
    passed: bool
    cases: int
    detail: str = ""


class Comparison(Record):
    """The project's own prompts, as shadow sends them and as apply would."""

    prompts: int
    changed: int
    shadow_tokens: int
    apply_tokens: int


class Gate(Record):
    rule_set: int
    passed: bool
    checks: tuple[GateCheck, ...]
    comparison: Comparison
    ts: str

    @property
    def reason(self) -> str:
        return "; ".join(f"{check.name}: {check.detail}" for check in self.checks if not check.passed)
