"""The ids of drafted rules: in a reply, in a moment, and after a merging pass."""

from collections.abc import Iterable, Sequence

from consolidate.mining.drafting.wording import plain
from consolidate.records.candidates import Candidate
from consolidate.records.drafts import Draft, DraftedRule, Packet
from consolidate.records.moments import Moment
from consolidate.text.digests import digest
from consolidate.text.polarity import opposed

_RULE_MARK = ":rule-"


def moment_id(turn_key: str | None, rule_id: str) -> str:
    return f"{turn_key}{_RULE_MARK}{rule_id}"


def rule_of(moment: Moment) -> str | None:
    """Return the id of the drafted rule that a moment stands for, or None for a local moment."""
    prefix = moment_id(moment.turn_key, "")
    return moment.id.removeprefix(prefix) if moment.id.startswith(prefix) else None


def is_drafted(candidate: Candidate) -> bool:
    return any(map(rule_of, candidate.moments))


def successors(rules: Sequence[DraftedRule]) -> dict[str, str]:
    """Map each rule's id to that of the rule which stands for it after all merging passes."""
    following = {rule.id: rule.merged_into for rule in rules}
    found = {}
    for rule in rules:
        path = [rule.id]
        while (after := following[path[-1]]) in following and after not in path:
            path.append(after)
        # Two machines can merge the same rules in opposite directions.
        found[rule.id] = min(path[path.index(after) :]) if after in path else path[-1]
    return found


def current(rules: Sequence[DraftedRule]) -> list[DraftedRule]:
    """Leave out the rules that a merging pass has replaced."""
    now = successors(rules)
    return [rule for rule in rules if now[rule.id] == rule.id]


def named_in(draft: Draft, packet: Packet) -> str | None:
    """Return the known rule that an entry names. A change of mind is a rule of its own, whatever it names."""
    shown = next((rule.text for rule in packet.known if rule.id == draft.known), None)
    return None if shown and opposed(draft.text, shown) else draft.known


def identify(drafts: Iterable[Draft], packet: Packet, earlier: Sequence[DraftedRule]) -> list[DraftedRule]:
    """Give each rule of a reply its lasting id: that of the rule which it names, or else one from its text."""
    now = successors(earlier)
    ids = {rule.restates: now[rule.id] for rule in earlier if rule.restates} | now
    turn_keys = {message.n: message.key for message in packet.messages}
    rules = []
    for draft in drafts:
        key = digest(plain(draft.text))
        key = now.get(key, key)
        if named := named_in(draft, packet):
            key = ids.setdefault(named, key)
        rules.append(
            DraftedRule(
                id=key,
                text=draft.text,
                restates=None if named in now else named,
                turn_keys=tuple(turn_keys[n] for n in draft.evidence),
                sure=draft.sure,
            )
        )
    return rules
