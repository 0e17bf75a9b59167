"""What a check has found in a project, and whether the agent keeps to its lesson."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from consolidate.checks import wording
from consolidate.checks.commands import Pattern
from consolidate.checks.matching import STOP
from consolidate.checks.shell import steps_of
from consolidate.records.checks import KEYS, OCCASIONS, Check, CheckEvent, CheckMode, Example, Tally
from consolidate.records.lessons import Lesson
from consolidate.text.terminal import counted, shorten

SHOWN_EXAMPLES = 3
LISTED_EXAMPLES = 10
WIDE_SHARE, WIDE_FROM_SESSIONS = 0.8, 5
CHANCE = 0.05
"""A lesson counts as kept once the agent, at its old rate, would have broken it but for this chance."""
_WIDTH = 90
_CONDITIONS = set(KEYS) - {*OCCASIONS, "changed", "advice"}


class Verdict(StrEnum):
    BROKEN = "broken"
    HELD = "held"
    """The agent has tried, and was stopped each time."""
    KEPT = "kept"
    TOO_EARLY = "too_early"
    ADVICE = "advice"
    """No action shows whether it is followed."""


@dataclass(frozen=True)
class Counts:
    tallies: Sequence[Tally]

    @property
    def occasions(self) -> int:
        return sum(each.occasions for each in self.tallies)

    @property
    def broken(self) -> int:
        return sum(each.broken for each in self.tallies)

    @property
    def asked(self) -> int:
        return sum(each.asked for each in self.tallies)

    @property
    def objected(self) -> int:
        """In how many sessions the person objected in their next message."""
        return len({each.session for each in self.tallies if each.objected})

    @property
    def sessions(self) -> int:
        """Those with a breach."""
        return len({each.session for each in self.tallies if each.broken})

    @property
    def all_sessions(self) -> int:
        return len({each.session for each in self.tallies})

    @property
    def unread(self) -> int:
        """The sessions that could not be replayed whole, because their transcripts are gone."""
        return len({each.session for each in self.tallies if each.unread_on})

    @property
    def examples(self) -> list[Example]:
        """The latest first."""
        found = [example for each in self.tallies for example in each.examples]
        return sorted(found, key=lambda each: each.ts or "")[::-1]

    @property
    def shown(self) -> list[Example]:
        """The latest, from different sessions, and if possible none that the person asked for."""
        first: dict[str, Example] = {}
        for each in sorted(self.examples, key=lambda each: each.asked):
            first.setdefault(each.session, each)
        return list(first.values())[:SHOWN_EXAMPLES]

    def reply(self) -> dict[str, int]:
        return {
            name: getattr(self, name) for name in ("occasions", "broken", "asked", "sessions", "all_sessions")
        }


@dataclass(frozen=True)
class Conduct:
    check: Check
    lesson: Lesson
    total: Counts
    events: Sequence[CheckEvent] = ()

    @property
    def before(self) -> Counts:
        return Counts([each for each in self.total.tallies if not each.since])

    @property
    def since(self) -> Counts:
        return Counts([each for each in self.total.tallies if each.since])

    @property
    def is_advice(self) -> bool:
        return "advice" in self.check.definition

    @property
    def stopped(self) -> int:
        return sum(each.outcome == "stopped" for each in self.events)

    @property
    def overridden(self) -> int:
        """In how many sessions the person has lifted it since its mode was last set."""
        lifted = (
            each for each in self.events if each.outcome != "stopped" and each.ts >= self.check.changed_at
        )
        return len({each.session for each in lifted})

    @property
    def unchecked(self) -> dict[str, int]:
        """By session, the breaches since the lesson that were neither stopped nor asked for."""
        # A transcript shows a tool call that was stopped, but not a stop that was sent back.
        stops = Counter(
            each.session for each in self.events if each.outcome == "stopped" and each.target != "stop"
        )
        left = {each.session: each.broken - each.asked - stops[each.session] for each in self.since.tallies}
        return {session: count for session, count in left.items() if count > 0}

    @property
    def verdict(self) -> Verdict:
        if self.is_advice:
            return Verdict.ADVICE
        if self.unchecked:
            return Verdict.BROKEN
        if self.stopped:
            return Verdict.HELD
        before, since = self.before, self.since
        # Where every occasion is a breach, as in a plain ban, only sessions can be compared.
        if _CONDITIONS & self.check.definition.keys():
            rate, chances = (
                (before.broken - before.asked) / max(before.occasions, 1),
                since.occasions - since.asked,
            )
        else:
            unasked = sum(each.broken > each.asked for each in before.tallies)
            rate, chances = unasked / max(before.all_sessions, 1), since.all_sessions
        # An agent that never broke it has kept it as well, given enough chances. One slip is no habit of always.
        return Verdict.KEPT if (1 - min(max(rate, 0.1), 0.6)) ** chances < CHANCE else Verdict.TOO_EARLY

    @property
    def is_wide(self) -> bool:
        total = self.total
        is_often = (
            total.all_sessions >= WIDE_FROM_SESSIONS and total.sessions >= WIDE_SHARE * total.all_sessions
        )
        is_always = bool(_CONDITIONS & self.check.definition.keys()) and total.broken >= max(
            20, 0.95 * total.occasions
        )
        return not self.is_advice and (is_often or is_always)

    def reply(self) -> dict[str, Any]:
        check, total = self.check, self.total
        return {
            "id": check.id,
            "lesson": self.lesson.id,
            "mode": check.mode.value,
            "check": check.definition,
            "text": wording.sentence(check.definition, check.mode),
            **total.reply(),
            "objected": total.objected,
            "stopped": self.stopped,
            "wide": self.is_wide,
            "examples": [each.to_dict(without={"target"}) for each in total.examples[:LISTED_EXAMPLES]],
            "verdict": self.verdict.value,
            "before": self.before.reply(),
            "since": self.since.reply(),
            "project": self.lesson.project,
        }

    def history(self) -> str:
        """Say what the check would have done, had it always been on."""
        total = self.total
        if not total.tallies:
            return "There are no past actions to try it on. `consolidate run --all` reads them."
        sessions = f"your {counted(total.all_sessions, 'session')}"
        if not total.broken:
            text = f"It would not have fired in {sessions}"
            text += f", on {counted(total.occasions, 'occasion')}." if total.occasions else "."
        else:
            last = f", last on {total.examples[0].ts[:10]}" if total.examples[0].ts else ""
            text = f"It would have fired in {total.sessions:,} of {sessions}{last}"
            if not self.is_advice:
                text += f": {counted(total.broken, 'breach', 'breaches')}"
                text += (
                    f" in {counted(total.occasions, 'occasion')}" if total.occasions > total.broken else ""
                )
                text += f". You had asked for {total.asked or 'none'} of those"
                objected = f"objected afterwards in {counted(total.objected, 'session')}"
                text += f", and {objected if total.objected else 'never objected afterwards'}"
            text += "."
        gone = f" The edits of {counted(total.unread, 'session')} are left out, as no transcript was found."
        return text + (gone if total.unread else "")

    @property
    def strongest_mode(self) -> CheckMode:
        return CheckMode.ONCE if self.is_advice else CheckMode.BLOCK


def example_line(example: Example) -> str:
    """Show the part of a long command line that broke the check."""
    action = example.action
    if example.target == STOP:
        action = "(ended its turn)"
    elif action.endswith("/" + example.target):
        action = example.target
    elif len(action) > _WIDTH or "\n" in action:
        calls = (call for step in steps_of(action) for call in step.calls)
        if call := next(filter(Pattern(example.target).matches, calls), None):
            action = " ".join(
                "…" if "\n" in word else f'"{word}"' if " " in word else word for word in call.words
            )
    note = " (you asked)" if example.asked else " (you objected)" if example.objected else ""
    return f"{(example.ts or 'undated')[:10]:10}  {shorten(action, _WIDTH)}{note}"
