"""The merging pass: a packet whose messages are drafted rules, and what its reply does to them."""

from collections import Counter
from collections.abc import Mapping, Sequence

from consolidate.mining.drafting.identity import current, named_in
from consolidate.mining.drafting.wording import plain
from consolidate.records.candidates import RECURRING_SESSIONS, Evidence, count_sessions
from consolidate.records.drafts import Draft, DraftedRule, Message, Packet
from consolidate.records.turns import Turn
from consolidate.text.digests import digest
from consolidate.text.polarity import opposed
from consolidate.text.stems import content_stems
from consolidate.text.terminal import counted, shorten

FIRST_NUMBER = 1001
"""Above every turn's number, so that an answer which was meant for another packet can join nothing."""
MAX_RULES = 150
_QUOTE_WIDTH = 100


def message_for(n: int, rule: DraftedRule, evidence: Sequence[Evidence]) -> Message:
    """Show a rule with its dates and its latest quote, by which a model can tell a change of mind.

    One that will be asked about has earlier quotes too, to check its wording against.
    """
    days = sorted({entry.moment.ts[:10] for entry in evidence if entry.moment.ts})
    span = [" to ".join(dict.fromkeys((days[0], days[-1])))] if days else []
    sessions = count_sessions(entry.moment for entry in evidence)
    places = (0, len(evidence) // 2, -1) if sessions >= RECURRING_SESSIONS else (-1,)
    quotes = dict.fromkeys(f'"{shorten(evidence[at].quote, _QUOTE_WIDTH)}"' for at in places)
    return Message(n=n, key=rule.id, text=rule.text, notes=(counted(sessions, "session"), *span, *quotes))


def merged(
    drafts: Sequence[Draft], packet: Packet, stored: Sequence[DraftedRule], turns: Mapping[str, Turn]
) -> list[DraftedRule]:
    """Return the rules that a reply makes or changes. One that it does not cite stays as it is."""
    rules = {rule.id: rule for rule in current(stored)}
    shown = {message.n: rules[message.key] for message in packet.messages if message.key in rules}
    entries = [(draft, members) for draft in drafts if (members := _members(draft, shown))]
    citations = Counter(member.id for _, members in entries for member in members)
    made: dict[str, DraftedRule] = {}
    replaced: dict[str, str] = {}
    superseded: dict[str, str] = {}
    for draft, members in entries:
        key = digest(plain(draft.text))
        # A part needs an id of its own, or it would keep all the evidence of the rule that it came from.
        key = digest(key) if citations[key] > 1 else key
        before = made.get(key) or rules.get(key)
        evidence = list(before.turn_keys if before else ())
        for member in members:
            parts = [other.text for other, its in entries if member in its]
            evidence += [each for each in member.turn_keys if _concerns(turns.get(each), draft.text, parts)]
            replaced.setdefault(member.id, key)
        whole = [member for member in (before, *members) if member and citations[member.id] < 2]
        restates = named_in(draft, packet) or next((each.restates for each in whole if each.restates), None)
        if evidence:
            rated = [each.sure for each in (before, *members) if each and each.sure is not None]
            made[key] = DraftedRule(
                id=key,
                text=draft.text,
                restates=restates,
                turn_keys=tuple(evidence),
                sure=max(rated, default=None),
            )
            superseded |= {shown[n].id: key for n in draft.supersedes if n in shown}
    replaced = {old: new for old, new in replaced.items() if old not in made and new in made}
    changed = made | {old: rules[old].replace(merged_into=new) for old, new in replaced.items()}
    for old, new in superseded.items():
        if (old := replaced.get(old, old)) != new:
            changed[old] = (changed.get(old) or rules[old]).replace(superseded_by=new)
    return list(changed.values())


def _members(draft: Draft, shown: Mapping[int, DraftedRule]) -> list[DraftedRule]:
    """Opposites are never joined, or a rule's sessions would count for its reverse."""
    cited = [shown[n] for n in draft.evidence if n in shown and n not in draft.supersedes]
    return [rule for rule in cited if not opposed(draft.text, rule.text)]


def _concerns(turn: Turn | None, part: str, parts: Sequence[str]) -> bool:
    """Tell whether a turn of a parted rule is evidence of this part: it is, unless it is plainly about another."""
    if turn is None or len(parts) < 2:
        return turn is not None
    said = content_stems(turn.typed_text) - frozenset.intersection(*map(content_stems, parts))
    shared = {each: len(said & content_stems(each)) for each in parts}
    return 2 * shared[part] >= max(shared.values())
