"""Drafting by any agent or script: lease a packet, and hand in the answer."""

from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from consolidate.core import names
from consolidate.core.commit import commit
from consolidate.core.context import Context
from consolidate.core.issues import file_and_process
from consolidate.core.results import Report
from consolidate.core.workspace import current_project
from consolidate.errors import UsageError
from consolidate.inference.chat import UnusableReplyError
from consolidate.mining.drafting import packets
from consolidate.mining.drafting.outbox import Outbox, not_held
from consolidate.mining.drafting.prompt import render
from consolidate.mining.drafting.reply import NO_RULES
from consolidate.queue.queue import Claim, LeaseLostError
from consolidate.records.drafts import Message
from consolidate.records.issues import Issue, Status

BUDGET = 40_000
"""An agent gets a packet as a tool's output, of which coding tools show only so much."""
LEASE_SECONDS = 1800

_UNUSABLE = "unusable reply: "


@dataclass(frozen=True)
class PacketLease:
    issue: int
    project: str
    prompt: str
    messages: tuple[Message, ...]

    def as_json(self) -> dict[str, Any]:
        messages = [message.to_dict(only={"n", "session", "turn", "text"}) for message in self.messages]
        return {"issue": self.issue, "prompt": self.prompt, "messages": messages}


@dataclass(frozen=True)
class Submission:
    accepted: int
    dropped: int
    note: str | None = None
    """Says why the packet still waits for an answer, if it does."""
    promotion: Report | None = None

    def as_json(self) -> dict[str, Any]:
        return {"accepted": self.accepted, "dropped": self.dropped}


def next_packet(context: Context, most_bytes: int | None = None) -> PacketLease | None:
    """Lease the next packet of the current project, or of any if there is none. None means that none is left.

    `most_bytes` bounds the whole prompt, for a reader that would cut a longer one.
    """
    here = current_project(context)
    scope = [name for name in context.projects() if here in (None, name)]
    budget = context.settings.drafting.packet_bytes or BUDGET
    outbox = Outbox(
        context, "", min(budget, packets.budget_within(most_bytes)) if most_bytes else budget, scope
    )
    outbox.withdraw_misfits()
    found = list(outbox.new_packets())
    with context.store.transaction():
        context.queue.create_many(not_held(context, found))
    while claim := context.queue.claim(
        names.RULE_DRAFTER, skip=outbox.others(), lease_seconds=LEASE_SECONDS, detached=True
    ):
        packet = packets.fill(context, claim.payload)
        if packet.messages:
            fault = _last_fault(context.queue.get(claim.id))
            return PacketLease(claim.id, packet.project, render(packet, fault), packet.messages)
        commit(context, claim, packets.result_of(context.store, claim.payload, packet, NO_RULES))
    return None


def submit_packet(context: Context, issue_id: int, reply_text: str) -> Submission:
    """Take the answer to a leased packet, and bring the candidates up to date.

    An unusable reply raises UnusableReplyError. It may be put right once, and then the issue is blocked.
    """
    claim = _claim(context, issue_id)
    packet = packets.fill(context, claim.payload)
    try:
        reply = packets.check(context.store, packet, reply_text)
    except UnusableReplyError as error:
        raise UnusableReplyError(_turn_down(context, claim, str(error))) from error
    if reply.invented:
        return Submission(0, reply.dropped, _turn_down(context, claim, packets.INVENTED))
    result = packets.result_of(context.store, claim.payload, packet, reply)
    commit(context, claim, result)
    # Ahead of its turn, since drafted rules need not wait for local clustering.
    promotion = file_and_process(context, result.follow_ups[0]) if result.follow_ups else None
    return Submission(len(reply.drafts), reply.dropped, promotion=promotion)


def _claim(context: Context, issue_id: int) -> Claim:
    queue = context.queue
    issue = queue.get(issue_id)
    if issue.agent != names.RULE_DRAFTER:
        raise UsageError(f"Issue {issue_id} is not a packet. `consolidate draft next` leases one.")
    if issue.status is Status.BLOCKED:
        raise UsageError(
            f"Issue {issue_id} is blocked. `consolidate issues retry {issue_id}` opens it again."
        )
    if issue.status is Status.CLOSED:
        raise UsageError(f"Issue {issue_id} is closed. `consolidate draft next` leases another packet.")
    claim = queue.detached_claim(issue_id)
    if claim is None and (issue.history[-1].detail or "").startswith(_UNUSABLE):
        claim = queue.claim_issue(issue_id)
    if claim is None:
        raise LeaseLostError(f"Issue {issue_id} is not leased to you. Start with `consolidate draft next`.")
    return claim


def _turn_down(context: Context, claim: Claim, fault: str) -> str:
    """Hand the packet back for a second answer, or block it after one, and return what to tell the worker."""
    if _last_fault(context.queue.get(claim.id)):
        context.queue.block(claim, f"Two replies could not be used. {fault}")
        return (
            f"{fault} Issue {claim.id} is now blocked. `consolidate issues retry {claim.id}` opens it again."
        )
    context.queue.release(claim, _UNUSABLE + fault)
    return f"{fault} Nothing was saved. Submit a corrected answer to issue {claim.id}."


def _last_fault(issue: Issue) -> str | None:
    since_retry = takewhile(lambda event: event.event != "retried", reversed(issue.history))
    details = (event.detail or "" for event in since_retry)
    return next((each.removeprefix(_UNUSABLE) for each in details if each.startswith(_UNUSABLE)), None)
