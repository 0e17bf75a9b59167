"""The gate: what a cluster needs before the person is asked about it."""

from collections.abc import Sequence

from consolidate.records.candidates import agreement, count_sessions
from consolidate.records.moments import Moment
from consolidate.settings import GateSettings

_ROUNDING = 1e-9


def passes_gate(moments: Sequence[Moment], gate: GateSettings) -> bool:
    enough = count_sessions(moments) >= gate.min_sessions or (
        gate.outright and any(m.outright for m in moments)
    )
    return enough and agreement(moments) >= gate.min_agreement - _ROUNDING
