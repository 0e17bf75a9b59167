"""Replays a session's prompts, and links each rewrite to what the person said afterwards."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import datetime
from functools import cache
from typing import Any

from consolidate.records.rewrites import AddedLine, Audit, Channel, Decision, Mode, Rewrite
from consolidate.records.turns import Turn
from consolidate.rewrite.engine import PROMPTED, Engine, Prompt
from consolidate.rewrite.proposal import Addition, Proposal
from consolidate.rewrite.request import Request
from consolidate.rewrite.spool import prompt_checksum
from consolidate.text.timestamps import timestamp
from consolidate.text.words import content

SAME_PROMPT_SECONDS = 600
"""How long a prompt may take to reach the transcript after it was rewritten."""
SAME_MOMENT_SECONDS = 5
"""Within this, a session's prompt is the one that the hook saw, even if masking has changed its text."""
WIDE_FROM_PROMPTS = 30

TOO_WIDE = "fires too widely"
FAILS = "cannot be evaluated"


class Auditor:
    def __init__(
        self,
        engine: Engine,
        stored: Sequence[Audit],
        spooled: Sequence[Mapping[str, Any]],
        stated: Mapping[str, Collection[str | None]],
        corrections: Collection[str | None],
    ) -> None:
        """`stated` has the keys of the turns that state each lesson, and `corrections` those that correct the agent."""
        self._engine, self._stated, self._corrections = engine, stated, corrections
        self._by_turn = {audit.turn_key: audit for audit in stored if audit.turn_key}
        self._filtered: dict[str, list[Audit]] = defaultdict(list)
        for audit in stored:
            if audit.turn_key is None:
                self._filtered[prompt_checksum(audit.rewrite.original)].append(audit)
        self._spooled: dict[str, list[Mapping[str, Any]]] = defaultdict(list)
        for entry in spooled:
            self._spooled[entry["session"]].append(entry)
        self._words = cache(lambda text: content(text[:4000]).keys())

    def session(self, turns: Sequence[Turn]) -> Iterator[Audit]:
        """Yield an audit of each prompt: of the rewrite that was made for it, or else of one in shadow."""
        delivered = self._deliveries(turns)
        brought: set[str] = set()
        for n, turn in enumerate(turns):
            if turn.via not in PROMPTED:
                continue
            audit = self._by_turn.get(turn.key)
            if audit is None or audit.via is Channel.REPLAY:
                audit = self._from_filter(turn) or self._from_hook(turn, delivered.get(turn.key)) or audit
            if audit is None or (
                audit.via is Channel.REPLAY and audit.rewrite.rule_set != self._engine.version
            ):
                rewrite = self._engine.rewrite(Prompt.of(turn), Mode.SHADOW, brought=brought)
                audit = Audit(rewrite=rewrite, via=Channel.REPLAY)
            brought.update(rule.id for rule in audit.rewrite.rules)
            later = turns[n + 1 :]
            rules = (change for change in audit.rewrite.changes if change.kind == "rule")
            yield audit.replace(
                turn_key=turn.key,
                restated=tuple(rule.id for rule in rules if any(self._states(t, rule) for t in later)),
                corrected=bool(later) and later[0].key in self._corrections,
            )

    def _states(self, turn: Turn, rule: AddedLine) -> bool:
        """A lesson has its evidence. A rule written by hand has none, so it is known by its words."""
        if rule.id in self._stated:
            return turn.key in self._stated[rule.id]
        words = self._words(rule.text)
        return 4 * len(words & self._words(turn.text)) >= 3 * len(words) > 0

    def _from_filter(self, turn: Turn) -> Audit | None:
        waiting = self._filtered.get(prompt_checksum(turn.text), []) if self._filtered else []
        for audit in waiting:
            session = audit.rewrite.session
            if session == turn.session or (
                not session and _apart(audit.rewrite.ts, turn.ts) <= SAME_PROMPT_SECONDS
            ):
                waiting.remove(audit)
                return audit
        return None

    def _deliveries(self, turns: Sequence[Turn]) -> dict[str, Mapping[str, Any]]:
        """Match the hook's entries for a session to its turns: by text, or else by time."""
        found: dict[str, Mapping[str, Any]] = {}
        entries = self._spooled.get(turns[0].session, [])
        marks = {turn.key: prompt_checksum(turn.text) for turn in turns if entries}
        for entry in entries:
            at = timestamp(entry["time"])
            free = sorted((turn for turn in turns if turn.key not in found), key=lambda t: _apart(at, t.ts))
            same = (
                turn
                for turn in free
                if marks[turn.key] == entry["prompt"]
                and (not turn.ts or _apart(at, turn.ts) <= SAME_PROMPT_SECONDS)
            )
            near = (turn for turn in free if _apart(at, turn.ts) <= SAME_MOMENT_SECONDS)
            if match := next(same, None) or next(near, None):
                found[match.key] = entry
        return found

    def _from_hook(self, turn: Turn, entry: Mapping[str, Any] | None) -> Audit | None:
        if entry is None:
            return None
        proposal = Proposal(turn.text)
        proposal.kinds = Request(turn.text).kinds
        proposal.rules = [Addition(**added) for added in entry["added"]]
        rewrite = self._engine.record(Prompt.of(turn), Mode.APPLY, proposal)
        if entry["rule_set"] != self._engine.version:
            # Its rules may have been reworded since, which would look like invention.
            violations = tuple(each for each in rewrite.violations if each.id)
            rewrite = rewrite.replace(rule_set=entry["rule_set"], violations=violations)
        return Audit(rewrite=rewrite, via=Channel.HOOK)


def _apart(first: str | None, second: str | None) -> float:
    if not first or not second:
        return float("inf")
    return abs((datetime.fromisoformat(first) - datetime.fromisoformat(second)).total_seconds())


def findings(rewrites: Sequence[Rewrite], wide_share: float) -> dict[tuple[str, str], int]:
    """Count the prompts on which each rule misbehaves, by its id ("" if unknown) and what it does."""
    found: Counter[tuple[str, str]] = Counter()
    for rewrite in rewrites:
        found.update({(each.id or "", f"would {each.must_not}") for each in rewrite.violations})
        if rewrite.decision is Decision.FAILED and not rewrite.violations:
            found["", FAILS] += 1
    if len(rewrites) >= WIDE_FROM_PROMPTS:
        uses = Counter(rule.id for rewrite in rewrites for rule in rewrite.rules)
        found.update({(rule, TOO_WIDE): n for rule, n in uses.items() if n > wide_share * len(rewrites)})
    return dict(found)
