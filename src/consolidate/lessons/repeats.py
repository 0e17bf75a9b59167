"""Telling a lesson that works from one that was merely frequent for a while.

A rule is picked just after a run of repeats, and repeats come in bursts, so some fall is to be expected
even if nothing changes. The bar for `working` is set to allow for that; docs/effect.md gives its error rates.
"""

import math
from bisect import bisect_left
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from consolidate.mining.intervals import interval
from consolidate.records.effect import Effect, EffectVerdict, Session, Share
from consolidate.records.moments import Kind, Moment, Outcome
from consolidate.text.terminal import counted

IGNORED_FROM = 2
LONGEST_WAIT = 1000
_WORTH_SAYING = 100
"""Sessions. A longer wait is no use to a person."""


@dataclass(frozen=True)
class Bar:
    """What counts as a clear fall."""

    sessions: int = 30
    """Fewer than this may be one stretch of work on which the rule has no bearing."""
    chance_of_silence: float = 0.1
    chance_of_fall: float = 0.001
    """A rule that is still said at all is most likely between two bursts, so a mere fall must be far clearer."""
    ratio: float = 0.25

    def cleared(self, said_before: int, before: int, said_after: int, after: int) -> bool:
        if not said_before or after < self.sessions or said_after / after > self.ratio * said_before / before:
            return False
        allowed = self.chance_of_fall if said_after else self.chance_of_silence
        return _chance(said_before, before, said_after, after) <= allowed


BAR = Bar()


def measure(
    sessions: Sequence[Session],
    moments: Sequence[Moment],
    adopted_at: str,
    *,
    gate_sessions: int,
    doubtful: Collection[str] = (),
    bar: Bar = BAR,
) -> Effect:
    """Compare the sessions before and after adoption, by when each turn was typed. Undated ones count as before.

    The moments with `doubtful` ids are counted, but no verdict rests on them.
    """
    since = [moment for moment in moments if (moment.ts or "") > adopted_at]
    said_before = {moment.session for moment in moments if (moment.ts or "") <= adopted_at}
    said_after = {moment.session for moment in since}
    before = _share(len(said_before), len(said_before | {s.id for s in sessions if s.first <= adopted_at}))
    after = _share(len(said_after), len(said_after | {s.id for s in sessions if s.last > adopted_at}))

    firm = [moment for moment in moments if moment.id not in doubtful]
    firm_before = len({moment.session for moment in firm if (moment.ts or "") <= adopted_at})
    firm_after = len({moment.session for moment in firm if (moment.ts or "") > adopted_at})

    def cleared_after(more: int) -> bool:
        return bar.cleared(firm_before, before.sessions, after.said, after.sessions + more)

    needed = bisect_left(range(LONGEST_WAIT), True, key=cleared_after)
    if not needed:
        verdict = EffectVerdict.WORKING
    else:
        verdict = EffectVerdict.IGNORED if firm_after >= IGNORED_FROM else EffectVerdict.TOO_EARLY
    complaints = len({moment.session for moment in since if is_complaint(moment)})
    return Effect(
        verdict=verdict,
        repeats_since=after.said,
        complaints_since=complaints,
        requests_since=after.said - complaints,
        before=before,
        after=after,
        sessions_needed=None if needed == LONGEST_WAIT else needed,
        avoidable=max(0, before.said - gate_sessions),
        outlook=_outlook(needed, after.said) if verdict is EffectVerdict.TOO_EARLY else "",
    )


def _outlook(needed: int, repeats: int) -> str:
    if repeats >= IGNORED_FROM:
        return "Some repeats only resemble it. Check their quotes."
    if needed < _WORTH_SAYING:
        return f"It needs {counted(needed, 'more session')} without a repeat to read as working."
    if repeats:
        return "One repeat says little. A second would mark it as ignored."
    return "It was said too seldom before for a fall to show, but repeats will."


def is_complaint(moment: Moment) -> bool:
    return moment.kind is Kind.CORRECTION or moment.outcome in (Outcome.MODIFY, Outcome.OVERRIDE)


def _share(said: int, sessions: int) -> Share:
    low, high = interval(said, sessions)
    return Share(said=said, sessions=sessions, low=round(low, 4), high=round(high, 4))


def _chance(said_before: int, before: int, said_after: int, after: int) -> float:
    """Fisher's exact test: the chance of so few after adoption, if the repeats fell on sessions at random."""
    said = said_before + said_after
    ways = sum(math.comb(after, count) * math.comb(before, said - count) for count in range(said_after + 1))
    return ways / math.comb(before + after, said)
