"""Drafted rules: adding up their evidence across packets, and placing them among the candidates."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from consolidate.mining.drafting.wording import plain
from consolidate.mining.gate import passes_gate
from consolidate.mining.moments import clauses_of
from consolidate.mining.promotion import unused_id
from consolidate.records.candidates import Candidate, Evidence, count_sessions
from consolidate.records.drafts import Draft, DraftedRule, Packet
from consolidate.records.moments import Kind, Moment
from consolidate.records.turns import Turn
from consolidate.settings import GateSettings
from consolidate.text.digests import digest
from consolidate.text.polarity import opposed
from consolidate.text.spans import Span
from consolidate.text.stems import content_stems
from consolidate.text.terminal import shorten

RANK = 1_000_000
"""Added to a drafted rule's sessions, which puts it above every local candidate."""
MAX_QUOTE = 400

_RULE_MARK = ":rule-"


def rule_of(moment: Moment) -> str | None:
    """Return the id of the drafted rule that a moment stands for, or None for a local moment."""
    prefix = f"{moment.turn_key}{_RULE_MARK}"
    return moment.id.removeprefix(prefix) if moment.id.startswith(prefix) else None


def is_drafted(candidate: Candidate) -> bool:
    return any(map(rule_of, candidate.moments))


def identify(drafts: Iterable[Draft], packet: Packet, earlier: Sequence[DraftedRule]) -> list[DraftedRule]:
    """Give each rule of a reply its lasting id: that of the rule which it names, or else one from its text."""
    ids = {rule.restates: rule.id for rule in earlier if rule.restates} | {r.id: r.id for r in earlier}
    turn_keys = {message.n: message.turn_key for message in packet.messages}
    shown = {rule.id: rule.text for rule in packet.known}
    rules = []
    for draft in drafts:
        key = digest(plain(draft.text))
        # A change of mind is a rule of its own, even if the model files it under the old one.
        named = None if draft.known in shown and opposed(draft.text, shown[draft.known]) else draft.known
        if named:
            key = ids.setdefault(named, key)
        rules.append(
            DraftedRule(
                id=key,
                text=draft.text,
                restates=None if named == key else named,
                turn_keys=tuple(turn_keys[n] for n in draft.evidence),
            )
        )
    return rules


@dataclass(frozen=True)
class DraftedRules:
    """A project's drafted rules, with what is needed to place them."""

    rules: Sequence[DraftedRule]
    turns: Mapping[str, Turn]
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
        evidence = {rule.id: self._evidence(rule) for rule in self.rules}
        answers = {
            key: _Answer(key, self.wordings.get(key, ()), moments, attached.get(key, ()))
            for key, moments in answered.items()
        }
        restated = _restated(self.rules, evidence, answers)
        asked = {rule_of(m): c for c in known.values() if c.id not in answered for m in c.moments}
        drafted: dict[str, Candidate] = {}
        replacing = [rule for rule in self.rules if rule.id in restated]
        for place, rule in enumerate(self.rules):
            moments = [entry.moment for entry in evidence[rule.id]]
            if rule.id in restated or not moments or not passes_gate(moments, gate):
                continue
            before = asked.get(rule.id)
            if before is None or before.id in drafted:
                key, created_at = unused_id(moments, {*answered, *drafted}), now
            else:
                key, created_at = before.id, before.created_at
            drafted[key] = Candidate(
                id=key,
                project=moments[0].project,
                headline=rule.text,
                # Among rules from as many sessions, the model's own order decides.
                rank=RANK + count_sessions(moments) + 1 / (place + 2),
                created_at=created_at,
                evidence=evidence[rule.id],
            )
            replacing.append(rule)
        kept = [c for c in local if c.id not in drafted and not _is_replaced(c, replacing)]
        added = {key: tuple(answer.added) for key, answer in answers.items() if answer.added}
        return [*drafted.values(), *kept], added

    def _evidence(self, rule: DraftedRule) -> tuple[Evidence, ...]:
        words = content_stems(rule.text)
        found = []
        for turn in (self.turns[key] for key in rule.turn_keys if key in self.turns):
            if (clause := _clause_about(words, turn)) is None:
                continue
            start, end = clause
            moment = Moment.in_turn(turn, start, end, kind=Kind.DIRECTION, headline=rule.text)
            quote = turn.text[start:end]
            found.append(
                Evidence(
                    moment=moment.model_copy(update={"id": f"{turn.key}{_RULE_MARK}{rule.id}"}),
                    quote=quote if len(quote) <= MAX_QUOTE else shorten(quote, MAX_QUOTE),
                )
            )
        return tuple(sorted(found, key=lambda entry: entry.moment.order))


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
        held = {moment.turn_key for moment in self.moments()}
        self.added += [e for e in evidence if e.moment.turn_key not in held and e.moment.id not in elsewhere]
        self.spoken_for.update(entry.moment.turn_key for entry in evidence)

    def rests_on(self, evidence: Sequence[Evidence]) -> bool:
        """Tell whether the answer was given about mostly the same clauses."""
        if any(entry.moment.turn_key in self.spoken_for for entry in evidence):
            return False
        mine = defaultdict(list)
        for moment in self.moments():
            mine[moment.turn_key].append(moment)
        shared = sum(
            any(other.start < new.end and new.start < other.end for other in mine.get(new.turn_key, ()))
            for new in (entry.moment for entry in evidence)
        )
        return 2 * shared > min(len(evidence), max(len(mine), 2))

    def moments(self) -> list[Moment]:
        return [*self.owned, *(entry.moment for entry in self.added)]


def _restated(
    rules: Sequence[DraftedRule], evidence: Mapping[str, Sequence[Evidence]], answers: Mapping[str, _Answer]
) -> set[str]:
    """Attach each rule that has been answered to its answer, and return the ids of those rules."""
    owned = {moment.id for answer in answers.values() for moment in answer.owned}
    by_rule = {rule_of(moment): answer for answer in answers.values() for moment in answer.owned}
    by_text = {plain(text): answer for answer in answers.values() for text in answer.wordings}
    restated = set()
    for rule in rules:
        named = answers.get(rule.restates or "")
        if answer := by_rule.get(rule.id) or by_text.get(plain(rule.text)) or named:
            answer.take(evidence[rule.id], owned)
            restated.add(rule.id)
    words = {rule.id: content_stems(rule.text) for rule in rules}
    for answer in answers.values():
        about = content_stems(" ".join(answer.wordings))
        cited = {moment.turn_key for moment in answer.moments()}
        near = [rule for rule in rules if rule.id not in restated and not cited.isdisjoint(rule.turn_keys)]
        # Of several rules from the same clauses, the answer was to the one that it most resembles.
        for _, key, text in sorted((-len(about & words[rule.id]), rule.id, rule.text) for rule in near):
            if answer.rests_on(evidence[key]) and not any(opposed(text, each) for each in answer.wordings):
                answer.take(evidence[key], owned)
                restated.add(key)
    return restated


def _is_replaced(local: Candidate, rules: Iterable[DraftedRule]) -> bool:
    turns = {moment.turn_key for moment in local.moments}
    return any(
        rule.restates == local.id
        or plain(rule.text) == plain(local.headline)
        or 2 * len(turns.intersection(rule.turn_keys)) > len(turns)
        for rule in rules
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
