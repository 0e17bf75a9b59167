"""Filling a packet from the store, and turning a reply into a result."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from consolidate.core import names
from consolidate.core.context import Context
from consolidate.core.results import Result
from consolidate.mining.drafting import merging
from consolidate.mining.drafting.excerpts import agent_words, excerpt
from consolidate.mining.drafting.identity import identify, rule_of
from consolidate.mining.drafting.known import as_line, known_rules, load_drafted
from consolidate.mining.drafting.packing import copies, with_copies
from consolidate.mining.drafting.prompt import MAX_INSTRUCTION_BYTES, fitting, rule_lines
from consolidate.mining.drafting.reply import CheckedReply, validate
from consolidate.records.candidates import count_sessions
from consolidate.records.drafts import Hint, KnownAs, KnownRule, Message, Packet
from consolidate.records.issues import project_work
from consolidate.settings import MIN_PACKET_BYTES
from consolidate.store import candidates, drafts, moments
from consolidate.store.database import Change, Store
from consolidate.system.redaction import redact

LARGE_BYTES = 120_000
SMALL_BYTES = 6_000
MIN_KNOWN_BYTES = 3_000
MAX_HINTS = 8

INVENTED = "None of the evidence is the number of a message."

_ANSWERS = (KnownAs.CONFIRMED, KnownAs.REJECTED)


def fill(context: Context, payload: Mapping[str, Any], *, hints: bool = False) -> Packet:
    """Return the packet as it stands now, with the rules that earlier packets gave."""
    store, project, is_merging = context.store, payload["project"], "rules" in payload
    with store.transaction(write=False):
        known = known_rules(store, project)
        if is_merging:
            messages = tuple(_rule_messages(store, project, payload["rules"], known))
            known = [rule for rule in known if rule.known_as in _ANSWERS]
        else:
            messages = tuple(_turn_messages(context, project, payload["turns"]))
        pointers = _hints(store, project, messages) if hints else ()
    shown = fitting(known, messages, max(payload["budget"] // 2, MIN_KNOWN_BYTES))
    return Packet(project=project, messages=messages, known=shown, hints=pointers, merging=is_merging)


def budget_within(prompt_bytes: int) -> int:
    """Return the bytes of messages that leave room in a prompt of this size for all that `fill` adds."""
    room = prompt_bytes - MAX_INSTRUCTION_BYTES
    return max(min(room * 2 // 3, room - MIN_KNOWN_BYTES), MIN_PACKET_BYTES)


def due_for_merging(store: Store, project: str, budget: int) -> tuple[list[str], list[str]]:
    """Return the drafted rules for a merging pass, and the lessons that no pass has compared with them.

    There are none unless a new rule may have a twin, or a new lesson may be among the rules.
    """
    with store.transaction(write=False):
        if not (sizes := {rule.id: len(rule.turn_keys) for rule in drafts.rules(store, project)}):
            return [], []
        known, shown = known_rules(store, project), drafts.shown_for_merging(store, project)
        owned = candidates.owned_moments(store, project)
    rules = [rule for rule in known if rule.known_as is KnownAs.DRAFTED]
    lessons = [
        rule.id
        for rule in known
        if rule.known_as is KnownAs.CONFIRMED
        and rule.id not in shown
        and not any(map(rule_of, owned.get(rule.id, ())))
    ]
    if not lessons and (len(rules) < 2 or shown.issuperset(rule.id for rule in rules)):
        return [], []
    # Where they do not all fit, the new ones go first, so that a pass always leaves fewer of them.
    rules.sort(key=lambda rule: (rule.id in shown, -sizes[rule.id]))
    chosen: list[str] = []
    for message in _rule_messages(store, project, [rule.id for rule in rules[: merging.MAX_RULES]], known):
        budget -= len(rule_lines(message).encode(errors="replace")) + 1
        if budget >= 0 or not chosen:
            chosen.append(message.key)
    if not lessons and shown.issuperset(chosen):
        return [], []
    return sorted(chosen, key=lambda key: -sizes[key]), lessons


def check(store: Store, packet: Packet, reply: str) -> CheckedReply:
    """Validate a reply. It may name any rule on record, since the list can change while a worker reads."""
    ids = {rule.id for rule in packet.known}
    if not packet.merging:
        ids.update(rule.id for rule in known_rules(store, packet.project))
        ids.update(rule.id for rule in drafts.rules(store, packet.project))
    checked = validate(reply, {message.n for message in packet.messages}, ids)
    # No turn is used up by a merging pass, so a worker that does not understand one need not be asked again.
    return checked._replace(invented=False) if packet.merging else checked


def result_of(
    store: Store, payload: Mapping[str, Any], packet: Packet, reply: CheckedReply, **usage: int
) -> Result:
    project, earlier = packet.project, drafts.rules(store, packet.project)
    cleaned = [draft.replace(text=redact(draft.text)) for draft in reply.drafts]
    change: Change
    if packet.merging:
        rules = merging.merged(cleaned, packet, earlier, drafts.cited_turns(store, project))
        change = drafts.SaveMerging(project, [*payload["rules"], *payload["lessons"]], rules)
    else:
        groups = copies(packet.messages)
        cleaned = [each.replace(evidence=with_copies(each.evidence, groups)) for each in cleaned]
        keys = [message.key for message in packet.messages]
        change = drafts.SaveDrafts(project, keys, identify(cleaned, packet, earlier))
    return Result(
        summary={
            "messages": len(packet.messages),
            "accepted": len(cleaned),
            "dropped": reply.dropped,
            **usage,
        },
        changes=[change],
        follow_ups=[project_work(names.CANDIDATE_PROMOTER, project)] if packet.messages else [],
    )


def _turn_messages(context: Context, project: str, keys: Sequence[str]) -> Iterator[Message]:
    turns = drafts.turns_by_key(context.store, project, keys, undrafted=True)
    for n, key in enumerate(keys, 1):
        if (turn := turns.get(key)) and (line := excerpt(turn)):
            yield Message(
                n=n,
                key=key,
                session=turn.session,
                turn=turn.turn,
                text=redact(line),
                day=(turn.ts or "")[:10],
                agent_said=redact(agent_words(turn, line)) if context.settings.drafting.agent_words else "",
            )


def _rule_messages(
    store: Store, project: str, ids: Sequence[str], known: Sequence[KnownRule]
) -> Iterator[Message]:
    """A rule that the person has answered for since the pass was filed is left out, and so cannot be changed."""
    drafted = load_drafted(store, project)
    unanswered = {rule.id for rule in known if rule.known_as is KnownAs.DRAFTED}
    rules = {rule.id: rule for rule in drafted.rules if rule.id in unanswered}
    for n, key in enumerate(ids, merging.FIRST_NUMBER):
        if key in rules and (evidence := drafted.evidence(rules[key])):
            yield merging.message_for(n, rules[key], evidence)


def _hints(store: Store, project: str, messages: Sequence[Message]) -> tuple[Hint, ...]:
    numbers = {each.key: group[0].n for group in copies(messages) for each in group}
    rulings = {moment.id: moment for moment in moments.rulings(store, project)}
    hints = []
    for cluster in moments.clusters(store, project):
        members = [rulings[key] for key in cluster.moment_ids if key in rulings]
        inside = sorted({numbers[m.turn_key] for m in members if m.turn_key in numbers})
        if inside and count_sessions(members) > 1:
            hints.append(Hint(headline=as_line(cluster.headline), numbers=tuple(inside)))
    return tuple(hints[:MAX_HINTS])
