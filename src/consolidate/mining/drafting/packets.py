"""Packets as issues: filing them, filling them from the store, and turning a reply into a result.

A packet's payload lists its turns and never changes, so a message's number means the same to every worker.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from consolidate.core import names
from consolidate.core.context import Context
from consolidate.core.results import Result
from consolidate.mining.drafting import drafted
from consolidate.mining.drafting.packing import excerpt, pack
from consolidate.mining.drafting.prompt import fitting
from consolidate.mining.drafting.reply import MAX_DRAFT_LENGTH, CheckedReply, validate
from consolidate.queue import queries
from consolidate.records.candidates import CandidateStatus, count_sessions
from consolidate.records.drafts import Hint, KnownAs, KnownRule, Message, Packet
from consolidate.records.issues import Issue, Priority, Status, Work, project_work
from consolidate.records.lessons import LessonStatus
from consolidate.sources.projects import project_of
from consolidate.store import candidates, drafts, lessons, moments, projects
from consolidate.store.database import Store
from consolidate.system.redaction import redact
from consolidate.text.digests import digest
from consolidate.text.terminal import shorten

LARGE_BYTES = 120_000
SMALL_BYTES = 6_000
MIN_KNOWN_BYTES = 3_000
MAX_GUESSES = 20
MAX_HINTS = 8

INVENTED = "None of the evidence is the number of a message."


def unfinished(context: Context) -> list[Issue]:
    return queries.find(context.store, context.clock(), agent=names.RULE_DRAFTER, unfinished=True)


class Outbox:
    """The packets of some projects for one model, as `--with` names it. Whoever calls `draft next` has no name."""

    def __init__(self, context: Context, model: str, budget: int, scope: Sequence[str]) -> None:
        self._context, self._budget, self._scope = context, budget, scope
        # A command line can hold a secret, so issues get only its digest.
        self.recipient = digest(model, str(budget))

    def new_packets(self) -> Iterator[Work]:
        """Pack the turns that no model has read and no issue holds. What a cap cuts off should matter least."""
        store, held = self._context.store, _held(self._context)
        here = projects.find(store, project_of(self._context.cwd))
        for project in self._scope:
            turns = [turn for turn in drafts.undrafted_turns(store, project) if turn.key not in held[project]]
            address = {"project": project, "recipient": self.recipient, "budget": self._budget}
            for keys in reversed(pack(turns, self._budget)):
                yield Work(
                    agent=names.RULE_DRAFTER,
                    item=f"{project}#{digest(*keys, length=8)}",
                    payload=address | {"turns": keys},
                    priority=Priority.HIGH if project == here else Priority.NORMAL,
                )

    def withdraw_misfits(self) -> None:
        """Close the packets that wait for another model or size, even if blocked, so that they are packed afresh."""
        store, queue = self._context.store, self._context.queue
        with store.transaction():
            queue.recover(names.RULE_DRAFTER)
            existing = set(projects.names(store))
            for issue in unfinished(self._context):
                if issue.project not in existing:
                    queue.dismiss(issue.id, "its project is gone")
                misfit = issue.project in self._scope and not self.holds(issue)
                if misfit and issue.status is not Status.IN_PROGRESS:
                    queue.dismiss(issue.id, "packed again for another model")

    def holds(self, issue: Issue) -> bool:
        return issue.project in self._scope and issue.payload["recipient"] == self.recipient

    def others(self) -> set[int]:
        """Return the packets that this model must leave alone: consent for one project is none for another."""
        return {issue.id for issue in unfinished(self._context) if not self.holds(issue)}


def not_held(context: Context, found: Sequence[Work]) -> list[Work]:
    """Leave out the packets with turns that another process has packed meanwhile."""
    held = _held(context)
    return [work for work in found if held[work.payload["project"]].isdisjoint(work.payload["turns"])]


def fill(store: Store, payload: Mapping[str, Any], *, hints: bool = False) -> Packet:
    """Return the packet as it stands now, with the rules that earlier packets gave."""
    project = payload["project"]
    with store.transaction(write=False):
        turns = {turn.key: turn for turn in drafts.undrafted_turns(store, project, payload["turns"])}
        messages = tuple(
            Message(n=n, turn_key=key, session=turn.session, turn=turn.turn, text=redact(line))
            for n, key in enumerate(payload["turns"], 1)
            if (turn := turns.get(key)) and (line := excerpt(turn))
        )
        known = _known_rules(store, project)
        pointers = _hints(store, project, messages) if hints else ()
    known_budget = max(payload["budget"] // 2, MIN_KNOWN_BYTES)
    return Packet(
        project=project, messages=messages, known=fitting(known, messages, known_budget), hints=pointers
    )


def check(store: Store, packet: Packet, reply: str) -> CheckedReply:
    """Validate a reply. It may name any rule on record, since the list can change while a worker reads."""
    ids = {rule.id for rule in (*packet.known, *_known_rules(store, packet.project))}
    return validate(reply, {message.n for message in packet.messages}, ids)


def result_of(store: Store, packet: Packet, reply: CheckedReply, **usage: int) -> Result:
    keys = [message.turn_key for message in packet.messages]
    cleaned = [draft.model_copy(update={"text": redact(draft.text)}) for draft in reply.drafts]
    rules = drafted.identify(cleaned, packet, drafts.rules(store, packet.project))
    return Result(
        summary={"messages": len(keys), "accepted": len(rules), "dropped": reply.dropped, **usage},
        changes=[drafts.SaveDrafts(packet.project, keys, rules)],
        follow_ups=[project_work(names.CANDIDATE_PROMOTER, packet.project)] if rules else [],
    )


def load_drafted(store: Store, project: str) -> drafted.DraftedRules:
    wordings = defaultdict(list, lessons.versions(store, project))
    for candidate in candidates.find(store, project):
        wordings[candidate.id].append(candidate.headline)
    return drafted.DraftedRules(drafts.rules(store, project), drafts.cited_turns(store, project), wordings)


def _held(context: Context) -> dict[str, set[str]]:
    held = defaultdict(set)
    for issue in unfinished(context):
        held[issue.payload["project"]].update(issue.payload["turns"])
    return held


def _known_rules(store: Store, project: str) -> list[KnownRule]:
    found = {
        each.id: (each.text, KnownAs.CONFIRMED if each.status is LessonStatus.ACTIVE else KnownAs.REJECTED)
        for each in lessons.find(store, project)
        if each.status is not LessonStatus.UNDONE
    }
    stored = candidates.find(store, project)
    found |= {c.id: (c.headline, KnownAs.REJECTED) for c in stored if c.status is CandidateStatus.REJECTED}
    owned = candidates.owned_moments(store, project)
    answered = {drafted.rule_of(moment) for key in found for moment in owned.get(key, ())}
    rules = [r for r in drafts.rules(store, project) if r.id not in answered and r.restates not in found]
    found |= {rule.id: (rule.text, KnownAs.DRAFTED) for rule in rules}
    reworded = {rule.restates for rule in rules}
    guesses = [c for c in stored if c.id not in found and c.id not in reworded and not drafted.is_drafted(c)]
    found |= {c.id: (c.headline, KnownAs.GUESSED) for c in guesses[:MAX_GUESSES]}
    return [KnownRule(id=key, text=_line(text), known_as=known_as) for key, (text, known_as) in found.items()]


def _hints(store: Store, project: str, messages: Sequence[Message]) -> tuple[Hint, ...]:
    numbers = {message.turn_key: message.n for message in messages}
    rulings = {moment.id: moment for moment in moments.rulings(store, project)}
    hints = []
    for cluster in moments.clusters(store, project):
        members = [rulings[key] for key in cluster.moment_ids if key in rulings]
        inside = sorted({numbers[m.turn_key] for m in members if m.turn_key in numbers})
        if inside and count_sessions(members) > 1:
            hints.append(Hint(headline=_line(cluster.headline), numbers=tuple(inside)))
    return tuple(hints[:MAX_HINTS])


def _line(text: str) -> str:
    return shorten(redact(text), MAX_DRAFT_LENGTH)
