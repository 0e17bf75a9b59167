"""Drafted rules: adding up their evidence across packets, and placing them among the candidates."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from consolidate.mining.drafting.identity import moment_id, rule_of
from consolidate.mining.drafting.wording import plain
from consolidate.mining.gate import passes_gate
from consolidate.mining.moments import clauses_of
from consolidate.mining.outright import requests_in
from consolidate.mining.promotion import unused_id
from consolidate.mining.replies import objects
from consolidate.records.candidates import Candidate, CandidateStatus, Evidence, count_sessions
from consolidate.records.drafts import DraftedRule
from consolidate.records.moments import Kind, Moment
from consolidate.records.turns import Turn
from consolidate.settings import GateSettings
from consolidate.text.polarity import opposed
from consolidate.text.spans import Span
from consolidate.text.stems import content_stems
from consolidate.text.terminal import shorten

RANK = 1_000_000
"""Added to a drafted rule's sessions, which puts it above every local candidate."""
MAX_QUOTE = 400
SUPERSEDES = "supersedes: "
"""Starts the line of a candidate's trace that names an earlier rule, which is not asked while this one stands."""

_SURENESS_POWER = 8
_EvidenceByRule = Mapping[str, Sequence[Evidence]]


@dataclass(frozen=True)
class DraftedRules:
    """A project's drafted rules, with what is needed to place them."""

    rules: Sequence[DraftedRule]
    successors: Mapping[str, str]
    """The id of the rule that now stands for each one that was ever drafted."""
    turns: Mapping[str, Turn]
    read: Collection[str]
    """The keys of the turns that a model has answered for."""
    wordings: Mapping[str, Sequence[str]]
    """Every text that each lesson and candidate has had."""

    def join(
        self,
        local: Sequence[Candidate],
        attached: Mapping[str, Sequence[Evidence]],
        *,
        known: Mapping[str, Candidate],
        answered: Mapping[str, Sequence[Moment]],
        gate: GateSettings,
        now: str,
    ) -> tuple[list[Candidate], dict[str, tuple[Evidence, ...]]]:
        """Add the drafted rules to what local clustering proposes and attaches, and return both again.

        `known` holds the stored candidates, and `answered` the moments of lessons and rejected candidates.
        """
        evidence = {rule.id: self.evidence(rule) for rule in self.rules}
        answers = {
            key: _Answer(key, self.wordings.get(key, ()), moments, attached.get(key, ()))
            for key, moments in answered.items()
        }
        restated = self._restated(evidence, answers)
        passing = [
            rule
            for rule in self.rules
            if rule.id not in restated
            and evidence[rule.id]
            and passes_gate(_moments(evidence[rule.id]), gate)
        ]
        rejected = {key for key, each in known.items() if each.status is CandidateStatus.REJECTED}
        upheld = {rule.id for rule in passing} | {key for key, to in restated.items() if to not in rejected}
        superseded = self._superseded(evidence, upheld)
        # The best of several that were merged gives its id, since it is the one that the person may have seen.
        asked = {
            self._rule_of(m): c
            for c in reversed([*known.values()])
            if c.id not in answered
            for m in c.moments
        }
        drafted: dict[str, Candidate] = {}
        for place, rule in enumerate(rule for rule in passing if rule.id not in superseded):
            moments, before = _moments(evidence[rule.id]), asked.get(rule.id)
            if before is None or before.id in drafted:
                key, created_at = unused_id(moments, {*known, *answered, *drafted}), now
            else:
                key, created_at = before.id, before.created_at
            drafted[key] = Candidate(
                id=key,
                project=moments[0].project,
                headline=rule.text,
                # Among rules from as many sessions, the model's own order decides.
                rank=RANK + (count_sessions(moments) + 1 / (place + 2)) * _weight(rule),
                created_at=created_at,
                evidence=evidence[rule.id],
                trace=tuple(
                    f"{SUPERSEDES}{old.text}" for old in passing if superseded.get(old.id) == rule.id
                ),
            )
        replacing = [*passing, *(rule for rule in self.rules if rule.id in restated)]
        too_rare = [_moments(evidence[rule.id]) for rule in self.rules if rule not in replacing]
        kept = [
            guess
            for guess in local
            if guess.id not in drafted
            and not any(_replaces(rule, evidence[rule.id], guess) for rule in replacing)
            and self._stays_open(guess, too_rare, gate)
        ]
        added = {key: found for key, answer in answers.items() if (found := answer.upheld(self.read))}
        return [*drafted.values(), *kept], added

    def evidence(self, rule: DraftedRule) -> tuple[Evidence, ...]:
        words = content_stems(rule.text)
        found = []
        for turn in (self.turns[key] for key in rule.turn_keys if key in self.turns):
            if (clause := _clause_about(words, turn)) is None:
                continue
            start, end = clause
            kind = Kind.CORRECTION if objects(turn) else Kind.DIRECTION
            moment = Moment.in_turn(
                turn, start, end, kind=kind, headline=rule.text, outright=_is_asked_for(turn, start, end)
            )
            quote = turn.text[start:end]
            found.append(
                Evidence(
                    moment=moment.replace(id=moment_id(turn.key, rule.id)),
                    quote=quote if len(quote) <= MAX_QUOTE else shorten(quote, MAX_QUOTE),
                )
            )
        return tuple(sorted(found, key=lambda entry: entry.moment.order))

    def _rule_of(self, moment: Moment) -> str | None:
        return self.successors.get(rule_of(moment) or "")

    def _restated(self, evidence: _EvidenceByRule, answers: Mapping[str, "_Answer"]) -> dict[str, str]:
        """Attach each rule that has been answered to its answer, and return that answer's id by the rule's."""
        owned = {moment.id for answer in answers.values() for moment in answer.owned}
        by_rule = {self._rule_of(moment): answer for answer in answers.values() for moment in answer.owned}
        by_text = {plain(text): answer for answer in answers.values() for text in answer.wordings}
        restated = {}
        for rule in self.rules:
            named = answers.get(rule.restates or "")
            if answer := by_rule.get(rule.id) or by_text.get(plain(rule.text)) or named:
                answer.take(evidence[rule.id], owned)
                restated[rule.id] = answer.id
        words = {rule.id: content_stems(rule.text) for rule in self.rules}
        for answer in answers.values():
            about = content_stems(" ".join(answer.wordings))
            cited = {moment.turn_key for moment in answer.moments()}
            near = [
                each
                for each in self.rules
                if each.id not in restated and not cited.isdisjoint(each.turn_keys)
            ]
            # Of several rules from the same clauses, the answer was to the one that it most resembles.
            for _, key, text in sorted((-len(about & words[rule.id]), rule.id, rule.text) for rule in near):
                if answer.rests_on(evidence[key]) and not any(
                    opposed(text, each) for each in answer.wordings
                ):
                    answer.take(evidence[key], owned)
                    restated[key] = answer.id
        return restated

    def _superseded(self, evidence: _EvidenceByRule, upheld: Collection[str]) -> dict[str, str]:
        """Map each superseded rule to the later one, while that is asked or accepted and was the last to be said."""
        last = {key: found[-1].moment.ts or "" for key, found in evidence.items() if found}
        later = {rule.id: self.successors.get(rule.superseded_by or "", "") for rule in self.rules}
        return {
            old: new
            for old, new in later.items()
            if new in upheld and later[new] != old and last.get(new, "") >= last.get(old, "")
        }

    def _stays_open(self, guess: Candidate, too_rare: Iterable[Sequence[Moment]], gate: GateSettings) -> bool:
        """Tell whether a guess passes the gate on unread turns, or with the wordings of a rule that alone does not."""
        unread = [moment for moment in guess.moments if moment.turn_key not in self.read]
        if len(unread) == len(guess.evidence) or guess.outright or passes_gate(unread, gate):
            return True
        turns = {moment.turn_key for moment in guess.moments}
        for cited in (each for each in too_rare if any(moment.turn_key in turns for moment in each)):
            confirmed = {plain(each.headline) for each in guess.moments if _overlapping([each], cited)}
            left = [each for each in guess.moments if each in unread or plain(each.headline) in confirmed]
            if passes_gate(left, gate):
                return True
        return False


@dataclass
class _Answer:
    """A lesson or a rejected candidate, while drafted rules are matched with it."""

    id: str
    wordings: Sequence[str]
    owned: Sequence[Moment]
    offered: Sequence[Evidence]
    """What local clustering wants to attach."""
    added: list[Evidence] = field(init=False)
    spoken_for: set[str | None] = field(init=False)
    """Turns in which a drafted rule stands for this answer. Another rule drafted from them is another rule."""

    def __post_init__(self) -> None:
        self.spoken_for = {moment.turn_key for moment in self.owned if rule_of(moment)}
        self.added = [entry for entry in self.offered if entry.moment.turn_key not in self.spoken_for]

    def take(self, evidence: Sequence[Evidence], elsewhere: Collection[str]) -> None:
        """Attach a rule's evidence. A turn counts once, however many ways it was found."""
        cited = {entry.moment.turn_key for entry in evidence}
        # What a model has confirmed no longer rests on a match of words.
        self.added = [e for e in self.added if not (e.moment.matched and e.moment.turn_key in cited)]
        held = {moment.turn_key for moment in self.moments()}
        self.added += [e for e in evidence if e.moment.turn_key not in held and e.moment.id not in elsewhere]
        self.spoken_for |= cited

    def rests_on(self, evidence: Sequence[Evidence]) -> bool:
        """Tell whether the answer was given about mostly the same clauses."""
        if any(entry.moment.turn_key in self.spoken_for for entry in evidence):
            return False
        mine = self.moments()
        turns = {moment.turn_key for moment in mine}
        return 2 * _overlapping(_moments(evidence), mine) > min(len(evidence), max(len(turns), 2))

    def upheld(self, read: Collection[str]) -> tuple[Evidence, ...]:
        """Return what to attach. A match of words is mostly wrong where a model that found the rule passed it over."""
        passed_over = read if self.spoken_for else ()
        return tuple(e for e in self.added if not (e.moment.matched and e.moment.turn_key in passed_over))

    def moments(self) -> list[Moment]:
        return [*self.owned, *_moments(self.added)]


def _moments(evidence: Iterable[Evidence]) -> list[Moment]:
    return [entry.moment for entry in evidence]


def _overlapping(moments: Iterable[Moment], others: Iterable[Moment]) -> int:
    """Count the moments that share text with one of the others."""
    by_turn = defaultdict(list)
    for other in others:
        by_turn[other.turn_key].append(other)
    return sum(
        any(
            other.start < moment.end and moment.start < other.end
            for other in by_turn.get(moment.turn_key, ())
        )
        for moment in moments
    )


def _replaces(rule: DraftedRule, evidence: Sequence[Evidence], guess: Candidate) -> bool:
    if rule.restates == guess.id or plain(rule.text) == plain(guess.headline):
        return True
    if guess.outright:
        # It may rest on one turn, from another clause of which the rule was drafted.
        return 2 * _overlapping(guess.moments, _moments(evidence)) > len(guess.evidence)
    turns = {moment.turn_key for moment in guess.moments}
    return 2 * len(turns.intersection(rule.turn_keys)) > len(turns)


def _is_asked_for(turn: Turn, start: int, end: int) -> bool:
    """Tell whether the person asked to have this clause remembered, or something that they did not spell out."""
    requests = [each for each in requests_in(turn.text) if each.certain and turn.counts(each.start)]
    return any(each.start < end and start < each.end for each in requests) or (
        bool(requests) and not any(each.rule for each in requests)
    )


def _clause_about(words: frozenset[str], turn: Turn) -> Span | None:
    """Return the typed clause that shares most words with a rule, or all that was typed if none does.

    Return None if the rule came from a part that has since been found not to be typed.
    """
    scored = [
        (len(words & content_stems(turn.text[start:end])), -start, end) for start, end in clauses_of(turn)
    ]
    shared, start, end = max((each for each in scored if turn.counts(-each[1])), default=(0, 0, 0))
    if not (typed := turn.typed_parts) or max(scored, default=(0,))[0] > 2 * shared + 1:
        return None
    return (-start, end) if shared else max(typed, key=lambda part: part[1] - part[0])


def _weight(rule: DraftedRule) -> float:
    """A rule that is insisted on in three sessions goes before one that is read into ten ordinary requests."""
    return 1 if rule.sure is None else (rule.sure / 100) ** _SURENESS_POWER
