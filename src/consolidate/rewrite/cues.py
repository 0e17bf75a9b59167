"""Works out which requests a lesson concerns, from its text and from when the person stated it."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from consolidate.rewrite.request import OPENING_WORDS, Request
from consolidate.rewrite.ruleset import FIRES_AT
from consolidate.rewrite.words import content, stem

Condition = tuple[str, str]
"""`("says", word)` or `("request", kind)`."""

MAX_WORD_CUES = 16

_LEADS_TO = {
    "refactor": ("implement", "review"),
    "test": ("implement", "fix"),
    "review": ("pull_request",),
    "plan": ("implement",),
    "docs": ("implement", "pull_request", "release"),
    "commit": ("pull_request",),
    "pull_request": ("commit",),
    "ci": ("commit",),
}
"""Work of one kind brings on another: a rule about tests also concerns a request to fix a bug."""
_CODING = {"implement", "fix", "refactor"}


class Occasion(NamedTuple):
    """One time that the person stated a lesson."""

    session: str
    said: str
    asked: str
    """The request that the agent was working on, or "" at the start of a session."""


class Tuning(NamedTuple):
    """`benchmarks/rewrite_replay.py` compares these on projects that they were not chosen on."""

    scale: int = 33
    """Weight for each nat of evidence."""
    history: float = 1.0
    """What the occasions count for, beside the lesson's text."""
    habit: float = 0.5
    """How much a lesson gains by being stated in a large share of sessions."""


class Background:
    """How common each word and kind of request is among a project's prompts."""

    def __init__(self, prompts: Iterable[tuple[str, str]] = ()) -> None:
        """Each prompt is its session and its text."""
        self._counts: Counter[Condition] = Counter()
        self._prompts = 0
        sessions = set()
        for session, text in prompts:
            sessions.add(session)
            if conditions := _conditions(text):
                self._counts.update(conditions.keys())
                self._prompts += 1
        self.sessions = len(sessions)

    def rate(self, condition: Condition) -> float:
        return (self._counts[condition] + 1) / (self._prompts + 20)


def cues(
    text: str, occasions: Sequence[Occasion], background: Background, tuning: Tuning | None = None
) -> list[tuple[Condition, int]]:
    """Return the conditions that speak for bringing a lesson to a prompt, heaviest first."""
    tuning = tuning or Tuning()
    own = _conditions(text)
    own.pop(("request", "question"), None)
    own.pop(("request", "long"), None)
    topics = {kind for name, kind in own if name == "request"}
    if topics - {"implement"} and not any(
        ("says", stem(word)) in own for word in ("code", "implement", "feature")
    ):
        # In "write short commit messages" the verb says nothing of the topic.
        topics.discard("implement")
        own.pop(("request", "implement"), None)
    if topics <= {"implement"}:
        topics = _CODING
    evidence: dict[Condition, float] = {condition: -math.log(background.rate(condition)) for condition in own}
    related = topics.union(*(_LEADS_TO.get(kind, ()) for kind in topics))
    for kind in related:
        evidence["request", kind] = evidence.get(("request", kind), 0) + 1.5
    spelling = dict(own)
    sessions = len({occasion.session for occasion in occasions})
    asked = _recurring((occasion.session, occasion.asked) for occasion in occasions)
    said = _recurring((occasion.session, occasion.said) for occasion in occasions)
    # The words of a correction describe the fault, not the request that led to it.
    for condition, count, word in (*asked, *(item for item in said if item[0][0] == "request")):
        lift = math.log(count / max(sessions, 3) / background.rate(condition))
        evidence[condition] = evidence.get(condition, 0) + tuning.history * max(lift, 0)
        spelling.setdefault(condition, word)
    share = sessions / max(background.sessions, sessions) if sessions else 0.15
    scale = tuning.scale * (max(math.log(share) + 3, 0.3) / 1.2) ** tuning.habit
    # A lesson always reaches the kinds of request that it names, and related ones if no history says better.
    certain = topics if sessions else related
    kinds, said_words = [], []
    for (name, key), nats in evidence.items():
        if name == "request":
            kinds.append(((name, key), max(round(nats * scale), FIRES_AT if key in certain else 0)))
        else:
            said_words.append(((name, spelling[name, key]), round(nats * scale / 2)))
    heaviest = sorted(said_words, key=_by_weight)[:MAX_WORD_CUES]
    return sorted((cue for cue in kinds + heaviest if cue[1] >= FIRES_AT / 10), key=_by_weight)


def _by_weight(cue: tuple[Condition, int]) -> tuple[int, Condition]:
    return -cue[1], cue[0]


def _conditions(text: str) -> dict[Condition, str]:
    """Map what holds of a text's opening to a spelling of it. Words are given by their stems."""
    request = Request(text[:2000])
    if request.is_chatter:
        return {}
    opening = content(request.text[: request.words[:OPENING_WORDS][-1][1]])
    return {("says", key): word for key, word in opening.items()} | {
        ("request", kind): kind for kind in request.kinds
    }


def _recurring(texts: Iterable[tuple[str, str]]) -> list[tuple[Condition, int, str]]:
    """Return each condition that holds in two or more sessions, with their number and a spelling."""
    sessions: dict[Condition, set[str]] = {}
    spelling: dict[Condition, str] = {}
    for session, text in texts:
        for condition, word in _conditions(text).items():
            sessions.setdefault(condition, set()).add(session)
            spelling.setdefault(condition, word)
    return [(key, len(found), spelling[key]) for key, found in sessions.items() if len(found) >= 2]
