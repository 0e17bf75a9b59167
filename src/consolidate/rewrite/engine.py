"""Turns a prompt into a checked rewrite. Whatever goes wrong, the original comes through."""

import logging
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from consolidate.errors import ConsolidateError
from consolidate.records.rewrites import (
    AddedLine,
    Decision,
    Fact,
    Grounds,
    Mode,
    Rewrite,
    Rule,
    Rulebook,
    RuleVersion,
)
from consolidate.records.turns import Turn, Via
from consolidate.rewrite.checks import Checker, preserved
from consolidate.rewrite.proposal import Proposal
from consolidate.rewrite.rewriter import propose
from consolidate.rewrite.ruleset import PLAIN_MATCH, RuleSet
from consolidate.text.digests import digest

log = logging.getLogger(__name__)

PROMPTED = (Via.PROMPT, Via.QUEUED, Via.INTERRUPT)
"""The turns that pass through a prompt hook."""


@dataclass(frozen=True, kw_only=True)
class Prompt:
    text: str
    key: str
    """Tells this prompt from every other of its project, even one of the same text."""
    session: str = ""
    model: str = ""
    ts: str | None = None
    kinds: Sequence[str] = ()

    @classmethod
    def of(cls, turn: Turn) -> Self:
        return cls(text=turn.text, key=turn.key, session=turn.session, model=turn.model or "", ts=turn.ts)


@dataclass(frozen=True)
class Engine:
    """One version of one project's rules."""

    project: str
    version: int
    packed: bytes
    rules: Sequence[Rule]
    facts: Sequence[Fact]

    @classmethod
    def of(cls, book: Rulebook) -> Self:
        return cls(book.project, book.version, book.packed, book.rules, book.facts)

    def rewrite(
        self,
        prompt: Prompt,
        mode: Mode,
        *,
        brought: Collection[str] = (),
        only: Collection[str] | None = None,
    ) -> Rewrite:
        if mode is Mode.OFF or not self.packed:
            return self.record(prompt, mode, Proposal(prompt.text))
        try:
            proposal = propose(
                prompt.text,
                self._ruleset,
                project=self.project,
                model=prompt.model,
                kinds=prompt.kinds,
                brought=brought,
                only=only,
            )
            rewrite = self.record(prompt, mode, proposal)
        except Exception as error:  # noqa: BLE001  (even a bug must not cost a prompt; the record reports it)
            return failed(self.record(prompt, mode, Proposal(prompt.text)), cause_of(error))
        if rewrite.violations:
            broken = rewrite.violations[0]
            return failed(rewrite, f"{broken.id or 'the proposal'} would {broken.must_not}")
        return rewrite

    def record(self, prompt: Prompt, mode: Mode, proposal: Proposal) -> Rewrite:
        """Describe a proposal, and check it against the must-nots."""
        original, proposed, additions = prompt.text, proposal.text, proposal.additions
        weakest = min([PLAIN_MATCH, *(addition.weight for addition in additions)])
        return Rewrite(
            rewrite_id="rw-" + digest(self.project, prompt.key, length=16),
            mode=mode,
            original=original,
            proposed=proposed,
            sent=proposed if mode is Mode.APPLY else original,
            decision=Decision.REWRITE if additions else Decision.UNCHANGED,
            confidence=round(weakest / PLAIN_MATCH, 2),
            preserved=tuple(preserved(original, proposed)) if additions else (),
            changes=tuple(
                AddedLine(kind="fact" if a.version is None else "rule", id=a.id, text=a.text)
                for a in additions
            ),
            rules=tuple(RuleVersion(id=a.id, version=a.version) for a in additions if a.version is not None),
            evidence=tuple(
                Grounds(id=a.id, source=a.source, weight=a.weight, proof=tuple(a.proof)) for a in additions
            ),
            withheld=proposal.withheld,
            violations=tuple(self._checker.violations(original, proposed)) if additions else (),
            kinds=tuple(proposal.kinds),
            project=self.project,
            session=prompt.session,
            model=prompt.model,
            rule_set=self.version,
            ts=prompt.ts,
        )

    @cached_property
    def _ruleset(self) -> RuleSet:
        return RuleSet(self.packed)

    @cached_property
    def _checker(self) -> Checker:
        return Checker(self.rules, self.facts)


def cause_of(error: Exception) -> str:
    """The message of an unforeseen error could quote the prompt, so only its type is given."""
    log.debug("the rewrite engine failed", exc_info=error)
    if isinstance(error, ConsolidateError | OSError):
        return str(error)
    return f"the engine raised {type(error).__name__}"


def failed(rewrite: Rewrite, cause: str) -> Rewrite:
    return rewrite.replace(sent=rewrite.original, decision=Decision.FAILED, error=cause)
