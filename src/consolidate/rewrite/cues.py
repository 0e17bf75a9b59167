"""Works out which requests a lesson concerns, from its text and from when the person stated it."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from consolidate.rewrite.request import ANY_WORK, OPENING_WORDS, Request
from consolidate.rewrite.ruleset import FIRES_AT
from consolidate.rewrite.stance import Stance
from consolidate.text.gloss import gloss, is_english
from consolidate.text.patterns import lazy
from consolidate.text.words import content, stem, stems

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
_OF_ALL_CODE = frozenset(
    stems("""code codebase implement feature function method class variable constant import comment docstring
    type annotation indent indentation tab semicolon quote naming camelcase exception abstraction helper logic
    logger print pattern solution answer concise python typescript javascript rust java golang""")
)
"""A lesson with one of these holds for any code, whatever the request is about."""
_EVERYDAY = frozenset(
    stems("""able actual add agent allow already another answer app approach ask available back bad base best
    better big bit call case change check clear close come complete copy correct create current data day default
    detail different direct done easy edit end enough ensure everything example exist explain file find finish
    first folder follow full general give go good great hand hard help high idea important include information
    inside keep know large last later latest leave less line link list little local long look main matter mean
    message name new next note number old open order outside page part pass people place plain point possible
    prefer present project proper put question quick read ready real reason remember repo result return right
    rule run save say send service set short show side simple single small source specific start state statement
    stay step stop store system take talk task team tell text time together tool top try turn two under
    unnecessary update user value wait whole word work write wrong year yet avoid function code""")
)
"""Words that say little on their own, although a project with few prompts has yet to show that."""
_WHEN = lazy(r"\b(?:before|after|when|whenever|(?:for|on|with) (?:every|each))\b[^,;.]*", re.IGNORECASE)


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
    words: float = 0.75
    """What a telling word of the lesson's text counts for, where any other word counts for a half."""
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

    def rate(self, condition: Condition, *, telling: bool = False) -> float:
        """A `telling` word is taken to be rare until the project's prompts show otherwise."""
        return (self._counts[condition] + 1) / max(self._prompts + 20, 1000 if telling else 0)


def cues(
    text: str, occasions: Sequence[Occasion], background: Background, tuning: Tuning | None = None
) -> list[tuple[Condition, int]]:
    """Return the conditions that speak for bringing a lesson to a prompt, heaviest first."""
    tuning = tuning or Tuning()
    sessions = len({occasion.session for occasion in occasions})
    english = gloss(text)[0]
    named = _conditions(text) | _conditions(english)
    own = {(name, key): word for (name, key), word in named.items() if name == "says" and key not in ANY_WORK}
    telling = {condition for condition, word in own.items() if _is_telling(word, text)}
    # A request seldom names what a ban forbids, so a ban may also apply to coding in general.
    topics, related = _topics(
        english, named, may_be_general=bool(sessions or not telling or Stance(english).refused)
    )
    own |= {("request", kind): kind for kind in topics - {"implement"} if ("request", kind) in named}
    evidence = {each: -math.log(background.rate(each, telling=each in telling)) for each in own}
    for kind in related:
        evidence["request", kind] = evidence.get(("request", kind), 0) + 1.5
    form = dict(own)
    asked = _recurring((occasion.session, occasion.asked) for occasion in occasions)
    said = _recurring((occasion.session, occasion.said) for occasion in occasions)
    # The words of a correction describe the fault, not the request that led to it.
    for condition, count, word in (*asked, *(item for item in said if item[0][0] == "request")):
        lift = math.log(count / max(sessions, 3) / background.rate(condition))
        evidence[condition] = evidence.get(condition, 0) + tuning.history * max(lift, 0)
        form.setdefault(condition, word)
    share = sessions / max(background.sessions, sessions) if sessions else 0.15
    scale = tuning.scale * (max(math.log(share) + 3, 0.3) / 1.2) ** tuning.habit
    # A lesson always fires for the kinds of request that it names and, if it has no evidence, for related kinds.
    certain = topics if sessions else related
    kinds, said_words = [], []
    for (name, key), nats in evidence.items():
        if name == "request":
            kinds.append(((name, key), max(round(nats * scale), FIRES_AT if key in certain else 0)))
        else:
            worth = tuning.words if (name, key) in telling else 0.5
            said_words.append(((name, form[name, key]), round(nats * scale * worth)))
    heaviest = sorted(said_words, key=_by_weight)[:MAX_WORD_CUES]
    return sorted((cue for cue in kinds + heaviest if cue[1] >= FIRES_AT / 10), key=_by_weight)


def _topics(text: str, named: Iterable[Condition], *, may_be_general: bool) -> tuple[set[str], set[str]]:
    """Return the kinds of request that a lesson names, and those together with the ones that they lead to."""
    topics = {kind for name, kind in named if name == "request"} - {"question", "long"}
    # In "write short commit messages" the verb says nothing of the topic.
    topics.discard("implement")
    # "Run the tests before committing" says itself when it is due.
    due = {kind for clause in _WHEN.findall(text) for kind in Request(clause).kinds} - {"implement"}
    topics |= due
    if not due and _OF_ALL_CODE.intersection(stems(text)):
        topics |= {"implement"} if topics - {"review"} else _CODING
    elif not topics and may_be_general:
        topics |= _CODING
    return topics, topics.union(*(_LEADS_TO.get(kind, ()) for kind in due or topics))


def _is_telling(word: str, lesson: str) -> bool:
    """Only English has a list of everyday words. In other languages, they are taken to be the short ones."""
    return stem(word) not in _EVERYDAY and (is_english(lesson) or len(word) > 6)


def _by_weight(cue: tuple[Condition, int]) -> tuple[int, Condition]:
    return -cue[1], cue[0]


def _conditions(text: str) -> dict[Condition, str]:
    """Map what holds of a text's opening to a form of it. Words are given by their stems."""
    request = Request(text[:2000])
    if request.is_chatter:
        return {}
    opening = content(request.text[: request.words[:OPENING_WORDS][-1][1]])
    return {("says", key): word for key, word in opening.items()} | {
        ("request", kind): kind for kind in request.kinds
    }


def _recurring(texts: Iterable[tuple[str, str]]) -> list[tuple[Condition, int, str]]:
    """Return each condition that holds in two or more sessions, with their number and a form."""
    sessions: dict[Condition, set[str]] = {}
    form: dict[Condition, str] = {}
    for session, text in texts:
        for condition, word in _conditions(text).items():
            sessions.setdefault(condition, set()).add(session)
            form.setdefault(condition, word)
    return [(key, len(found), form[key]) for key, found in sessions.items() if len(found) >= 2]
