"""Dividing turns into packets, and finding the messages that a prompt need show only once."""

import math
from collections.abc import Iterable, Sequence
from itertools import pairwise

from consolidate.mining.drafting.excerpts import agent_words, excerpt
from consolidate.records.drafts import Message
from consolidate.records.turns import Turn
from consolidate.text.patterns import lazy
from consolidate.text.vocabulary import word_set

MAX_MESSAGES = 750
"""Each number is a value of an enum, and OpenAI allows a schema 1,000 of those."""

_NUMBER_BYTES = len("[750] \n")
_HEADING_BYTES = len("--- 2026-01-31\n")
_TOKEN = lazy(r"\w+[+#]*|[<>=]+")
_TICKET = lazy(r"(?:#|\b(?:prs?|issues?) #?|/(?:pull|issues)/)\d+")
_COURTESY = word_set("a an can great it let lets now ok okay please pls s thanks the then these this yes you")


def pack(turns: Iterable[Turn], budget: int, *, with_agent: bool = False) -> list[list[str]]:
    """Divide the turns that are worth reading into packets of at most `budget` bytes, and return their keys.

    Packets are about equal in size, so that none is too small to show a repeat.
    """
    sized, session = [], None
    for turn in _by_session(list(turns)):
        if line := excerpt(turn):
            said = agent_words(turn, line) if with_agent else ""
            marks = _NUMBER_BYTES + _HEADING_BYTES * ((turn.session != session) + bool(said))
            sized.append((turn.key, len((line + said).encode(errors="replace")) + marks))
            session = turn.session
    total = sum(size for _, size in sized)
    count = max(math.ceil(total / budget), math.ceil(len(sized) / MAX_MESSAGES))
    packets: list[list[str]] = []
    used = 0
    for key, size in sized:
        if not packets or used >= total / count or used + size > budget or len(packets[-1]) == MAX_MESSAGES:
            packets.append([])
            used = 0
        packets[-1].append(key)
        used += size
    return packets


def copies(messages: Sequence[Message]) -> list[list[Message]]:
    """Group the messages that differ at most in courtesies and a ticket's number. The first stands for its group.

    A message that was at once sent again with more added is in no group, since the longer one says it all.
    """
    resent = {
        one.n
        for one, other in pairwise(messages)
        if one.session == other.session and other.text.startswith(f"{one.text} ") and not one.agent_said
    }
    groups: dict[tuple[str, ...], list[Message]] = {}
    for message in messages:
        if message.n not in resent:
            words = _TOKEN.findall(_TICKET.sub("ticket", message.text.casefold()))
            gist = (message.agent_said, *(word for word in words if word not in _COURTESY))
            groups.setdefault(gist, []).append(message)
    return list(groups.values())


def with_copies(cited: Iterable[int], groups: Iterable[Sequence[Message]]) -> tuple[int, ...]:
    """Add the copies that the prompt left out. A worker that cites a copy has seen them all, and has chosen."""
    numbers = set(cited)
    for first, *others in groups:
        if first.n in numbers and numbers.isdisjoint(each.n for each in others):
            numbers.update(each.n for each in others)
    return tuple(sorted(numbers))


def _by_session(turns: Sequence[Turn]) -> list[Turn]:
    """Keep each session together, although sessions overlap in time, and put the oldest first."""
    began: dict[str, str] = {}
    for turn in turns:
        if turn.ts:
            began[turn.session] = min(turn.ts, began.get(turn.session, turn.ts))
    return sorted(turns, key=lambda turn: (began.get(turn.session, ""), turn.session, turn.turn, turn.key))
