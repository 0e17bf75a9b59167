"""Rewrites of prompts, the rule sets that they come from, and the gate's verdict on those."""

from enum import StrEnum
from typing import Literal

from msgspec import field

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


class AddedLine(Record):
    """One line that is added under the prompt."""

    kind: Literal["rule", "fact"]
    id: str
    text: str


class Grounds(Record):
    id: str
    source: str
    weight: int
    proof: tuple[str, ...]


class Violation(Record):
    must_not: str
    id: str | None = None
    """The rule or fact to blame, if there is one."""


class Rewrite(Record, omit_defaults=True):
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
    changes: tuple[AddedLine, ...] = ()
    rules: tuple[RuleVersion, ...] = ()
    evidence: tuple[Grounds, ...] = ()
    withheld: dict[str, str]
    violations: tuple[Violation, ...] = ()
    error: str | None = None
    kinds: tuple[str, ...] = ()
    project: str
    session: str = ""
    model: str = ""
    rule_set: int
    ts: str | None = None


class Channel(StrEnum):
    """Where a stored rewrite was made."""

    FILTER = "filter"
    HOOK = "hook"
    REPLAY = "replay"


class Audit(Record, omit_defaults=True):
    """A stored rewrite, with what happened after it."""

    rewrite: Rewrite
    via: Channel
    turn_key: str | None = None
    """The prompt's turn, once a transcript shows it."""
    restated: tuple[str, ...] = ()
    """The rules of the proposal that the person went on to state in that session."""
    corrected: bool = False
    """Whether the person's next turn corrected the agent."""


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


class GateResult(Record):
    rule_set: int
    passed: bool
    checks: tuple[GateCheck, ...]
    comparison: Comparison
    ts: str

    @property
    def reason(self) -> str:
        return "; ".join(f"{check.name}: {check.detail}" for check in self.checks if not check.passed)


class Rulebook(Record):
    """A project's rules as they last compiled, and what it does with them."""

    project: str
    version: int = 0
    files: dict[str, str] = field(default_factory=dict)
    rules: tuple[Rule, ...] = ()
    facts: tuple[Fact, ...] = ()
    revisions: dict[str, tuple[int, str]] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()
    packed: bytes = b""
    seen: str = ""
    """A digest of the files when they were last read, whether or not they compiled."""
    error: str | None = None
    """Why the files on disk are not the ones in force."""
    gate: GateResult | None = None
    mode: Mode = Mode.SHADOW
    """What the person chose, which the gate may hold back."""
    reminders: tuple[str, ...] = ()
    """Lessons that are applied although the project is in shadow."""

    @property
    def has_passed(self) -> bool:
        return self.gate is not None and self.gate.passed and self.gate.rule_set == self.version

    @property
    def applied(self) -> list[str] | None:
        """The ids of the rules that reach prompts now, or None for all rules and facts."""
        if self.mode is Mode.OFF or not self.has_passed:
            return []
        return None if self.mode is Mode.APPLY else [r.id for r in self.rules if r.id in self.reminders]

    def applies(self, rule: str) -> bool:
        return self.applied is None or rule in self.applied


class RuleSetChange(Record):
    """What one version of a project's rule files changed."""

    version: int
    ts: str
    rules: dict[str, int | None]
    """The new version of each rule that changed, or None for one that was removed."""
    diff: str
