"""rule-drafter: has the person's own model read packets of turns and word the rules in them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import ClassVar

from consolidate.agents.base import OUTWARD_RATE_LIMIT, ConsolidationAgent, never
from consolidate.core import names
from consolidate.core.context import Context
from consolidate.core.results import Failure, Progress, Report, Result
from consolidate.errors import ConsolidateError, DeferredError, GiveUpError, ModelError
from consolidate.inference import chat
from consolidate.inference.chat_choice import choose_chat
from consolidate.mining.drafting import packets
from consolidate.mining.drafting.offer import is_named
from consolidate.mining.drafting.outbox import Outbox, not_held, unfinished
from consolidate.mining.drafting.packing import copies
from consolidate.mining.drafting.prompt import render
from consolidate.mining.drafting.reply import NO_RULES, CheckedReply, reply_schema
from consolidate.queue.queue import Claim
from consolidate.records.drafts import Consent, Occasion, Packet
from consolidate.records.issues import Priority, Status, Work
from consolidate.settings import MAX_TIMEOUT, MIN_PACKET_BYTES
from consolidate.store import drafts
from consolidate.system.redaction import redact
from consolidate.text.terminal import counted
from consolidate.text.tokens import estimate_tokens

MAX_STRIKES = 3
"""Packets in a row without a usable reply, after which the model is taken to be at fault."""
BACKGROUND_PAUSE_SECONDS = 6 * 3600
"""Every packet repeats the instructions and the known rules, so turns are left to gather."""

_REMEDY = "Name another model, or retry the issue."


@dataclass(kw_only=True)
class DraftReport(Report):
    model: str
    meter: chat.Meter
    unsent: list[str] = field(default_factory=list)
    """The prompts that a dry-run would have sent."""

    @property
    def usage(self) -> dict[str, object]:
        meter = self.meter
        return {
            "model": self.model,
            "calls": meter.calls,
            "tokens": meter.tokens,
            "estimated": meter.estimated,
        }


class RuleDrafter(ConsolidationAgent):
    name = names.RULE_DRAFTER
    after = (names.MOMENT_EXTRACTOR,)
    rate_limit = OUTWARD_RATE_LIMIT
    lease_seconds: ClassVar[float] = 2 * MAX_TIMEOUT + 60
    occasion: ClassVar[Occasion | None] = None
    """The person's answer for this kind of run counts where no model is named."""

    def __init__(self, context: Context) -> None:
        self._consent = None
        if self.occasion and not is_named(context):
            self._consent = drafts.consent(context.store, self.occasion)
            context = _as_allowed(context, self._consent)
        super().__init__(context)
        self._settings = context.settings.drafting
        self._meter = chat.Meter(self._settings.max_calls, self._settings.max_tokens)
        self._unsent: list[str] = []
        self._halted = False
        self._outage: chat.UnavailableError | None = None
        self._strikes: list[str] = []
        self._failed_calls = 0

    @cached_property
    def _model(self) -> chat.ChatModel:
        return choose_chat(self._settings.model or "", self._settings, self.context.env)

    @cached_property
    def _outbox(self) -> Outbox:
        suited = packets.SMALL_BYTES if self._model.small else packets.LARGE_BYTES
        # A packet that is over the cap by itself would never be sent. This much text is half of the cap.
        cap = min(self._settings.max_tokens, self._weekly_cap or self._settings.max_tokens)
        affordable = max(2 * cap, MIN_PACKET_BYTES)
        scope = [each for each in self.context.projects() if not self._consent or self._consent.covers(each)]
        budget = self._settings.packet_bytes or min(suited, affordable)
        # A small model would join rules that differ, so it gets no merging pass.
        return Outbox(self.context, self._settings.model or "", budget, scope, merges=not self._model.small)

    @property
    def _weekly_cap(self) -> int | None:
        return (
            self._settings.weekly_tokens if self._consent and self.occasion is Occasion.BACKGROUND else None
        )

    def scan(self) -> Iterable[Work]:
        if not self._settings.model:
            return ()
        if self._weekly_cap:
            is_too_soon = drafts.spent(self.store, self.context.clock(), BACKGROUND_PAUSE_SECONDS)
            waiting = filter(self._outbox.holds, unfinished(self.context))
            # While the cap holds packets back, each run would otherwise add a tiny one.
            if is_too_soon or any(issue.status is Status.OPEN for issue in waiting):
                return ()
        return self._outbox.new_packets()

    def withdraw_outdated(self) -> None:
        self._outbox.withdraw_misfits()

    def still_wanted(self, found: Sequence[Work]) -> Iterable[Work]:
        return not_held(self.context, found)

    def off_limits(self) -> set[int]:
        return self._outbox.others()

    def process_item(self, work: Work) -> Result:
        if not self._settings.model:
            raise DeferredError("A packet needs a model: use `run --all --with MODEL`, or `draft next`.")
        packet = packets.fill(self.context, work.payload, hints=self._model.small)
        if not packet.messages:
            return packets.result_of(self.store, work.payload, packet, NO_RULES)
        calls, tokens = self._meter.calls, self._meter.tokens
        try:
            reply = self._draft(packet)
        except GiveUpError:
            self._strikes.append(work.item)
            self._halted |= len(self._strikes) >= MAX_STRIKES
            raise
        except chat.UnavailableError as error:
            # The packet is not at fault, so it is deferred. Counting failures could block it before the outage ends.
            self._halted, self._outage = True, error
            raise DeferredError(f"Nothing more was sent to {self._model.name}.") from error
        except ModelError as error:
            # One bad packet can fail a call, so others are tried. After a time-out that would take too long.
            self._failed_calls += 1
            self._halted |= self._failed_calls >= MAX_STRIKES or isinstance(error, chat.TimedOutError)
            raise
        self._strikes.clear()
        self._failed_calls = 0
        used = {"calls": self._meter.calls - calls, "tokens": self._meter.tokens - tokens}
        return packets.result_of(self.store, work.payload, packet, reply, **used)

    def run(self, progress: Progress | None = None, stop: Callable[[], bool] = never) -> Report:
        """Draft within the caps. Without a model there is no work, and so none is left over either."""
        if not self._settings.model:
            return Report(self.name)
        try:
            model = self._model.name
        except ConsolidateError as error:
            return Report(self.name, failures=[Failure(None, "drafting.model", str(error))])
        report = super().run(progress, lambda: self._halted or stop())
        if len(self._strikes) >= MAX_STRIKES or (self._strikes and self._halted and not report.processed):
            self._hold_back(report)
        if self._meter.calls and not self.context.dry_run:
            about = "about " if self._meter.estimated else ""
            used = f"{counted(self._meter.calls, 'call')} and {about}{counted(self._meter.tokens, 'token')}"
            report.notes.insert(0, f"Drafting with {model} took {used}.")
        if self._consent and report.failures:
            report.notes.append(
                "`consolidate draft on` chooses another tool, and `consolidate draft off` none."
            )
        report.notes = list(dict.fromkeys(report.notes))
        return DraftReport(**vars(report), model=model, meter=self._meter, unsent=self._unsent)

    def work_on(self, claim: Claim, report: Report) -> bool:
        done = super().work_on(claim, report)
        if done and self._settings.model:
            self.context.queue.create_many(list(self._outbox.merging_pass(claim.payload["project"])))
        if self._outage:
            report.failures.append(Failure(claim.id, claim.item, redact(str(self._outage))))
        return done

    def _draft(self, packet: Packet) -> CheckedReply:
        prompt = render(packet)
        if cap := self._cap_in_the_way(prompt):
            self._halted = True
            raise DeferredError(f"Drafting stops at its cap, {cap}. Run again, or raise the cap.")
        if self.context.dry_run:
            self._unsent.append(prompt)
            self._meter.count(chat.Completion.to(prompt, ""))
            raise DeferredError("A dry run sends nothing to a model.")
        try:
            return self._ask(packet, prompt)
        except chat.UnusableReplyError as error:
            fault = str(error)
        prompt = render(packet, fault)
        if cap := self._cap_in_the_way(prompt):
            self._halted = True
            raise GiveUpError(f"{fault} The cap, {cap}, left no room to ask again. {_REMEDY}")
        try:
            return self._ask(packet, prompt)
        except chat.UnusableReplyError as error:
            raise GiveUpError(f"Two replies could not be used. {error} {_REMEDY}") from error

    def _cap_in_the_way(self, prompt: str) -> str | None:
        if cap := self._weekly_cap:
            spent = drafts.spent(self.store, self.context.clock(), drafts.WEEK_SECONDS)
            if spent + estimate_tokens(prompt) > cap:
                return f"drafting.weekly_tokens ({cap:,})"
        return self._meter.cap_in_the_way(prompt)

    def _ask(self, packet: Packet, prompt: str) -> CheckedReply:
        shown = packet.messages if packet.merging else [group[0] for group in copies(packet.messages)]
        numbers, ids = tuple(message.n for message in shown), tuple(rule.id for rule in packet.known)
        schema = reply_schema(numbers, ids, small=self._model.small, merging=packet.merging)
        before = self._meter.tokens
        try:
            reply = self._meter.ask(self._model, prompt, schema)
        finally:
            # Not part of the result, because the tokens are spent whatever becomes of the packet.
            if self._weekly_cap:
                drafts.note_spend(self.store, self.context.clock(), self._meter.tokens - before)
        if reply.cut_off:
            raise chat.UnusableReplyError("The reply was cut off, so it must hold fewer and shorter rules.")
        checked = packets.check(self.store, packet, reply.text)
        if checked.invented:
            raise chat.UnusableReplyError(packets.INVENTED)
        return checked

    def _hold_back(self, report: Report) -> None:
        """Make the other packets wait for the last blocked one, so that a useless model is not paid run after run."""
        queue = self.context.queue
        with self.store.transaction():
            blocked = queue.unfinished(self.name, self._strikes[-1])
            ours = filter(self._outbox.holds, unfinished(self.context))
            waiting = [issue for issue in ours if issue.status is Status.OPEN and issue.id != blocked]
            if blocked is None or not waiting:
                return
            held = (
                Work(
                    agent=self.name, item=i.item, payload=i.payload, priority=Priority.IDLE, needs=(blocked,)
                )
                for i in waiting
            )
            queue.create_many(held, renew=False)
        report.notes.append(
            f"{counted(len(waiting), 'packet')} will not be sent to {self._model.name} until issue {blocked} is done: "
            f"`consolidate issues retry {blocked}`."
        )


class TerminalDrafter(RuleDrafter):
    occasion = Occasion.TERMINAL


class BackgroundDrafter(RuleDrafter):
    occasion = Occasion.BACKGROUND


def _as_allowed(context: Context, consent: Consent) -> Context:
    """The question named the agent's words, so a yes covers them unless a setting rules them out."""
    drafting = context.settings.drafting
    allowed = drafting.replace(model=consent.model, agent_words=drafting.agent_words is not False)
    return replace(context, settings=context.settings.replace(drafting=allowed))
