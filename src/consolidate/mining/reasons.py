"""Why a candidate is asked, in the person's terms."""

from collections.abc import Iterator

from consolidate.mining.drafting.identity import is_drafted
from consolidate.records.candidates import Candidate
from consolidate.text.terminal import counted

_NOTABLE = 0.25
"""The least that a signal must add to the log-odds, or take from them, to be worth a sentence."""
_SHOWN = 3
# What each of the ranker's signals means when it counts for a candidate, and when it counts against it.
_MEANINGS = {
    "confidence": ("your words sound like instructions", "your words sound like single tasks"),
    "best-wordings": ("you have stated it plainly", "you have never stated it plainly"),
    "core": ("what the quotes share is a rule by itself", "what the quotes share is no rule by itself"),
    "routine": (None, "it is routine work, such as committing or opening a pull request"),
    "sessions": ("it comes up in many sessions", "it comes up in few sessions"),
    "cohesion": ("the quotes are much alike", "the quotes are only loosely alike"),
    "shared-words": ("the quotes share their key words", "the quotes share few words"),
    "afterthought": ("you add it at the end of other requests", None),
    "fragments": (None, "the quotes lean on their context"),
    "terse": (None, "the quotes are very short"),
    "names": (None, "the quotes name particular files or symbols"),
    "topic": ("it has little to do with each session's task", "it is what those sessions were about"),
    "crowd": (None, "among so many remarks, a few are alike by chance"),
    "own-word": ("its key word comes up in little else", "its words are common in this project"),
    "neighbours": ("you say other rules like it", "what you say like it is mostly no rule"),
}


def reasons(candidate: Candidate, min_sessions: int) -> Iterator[str]:
    standing = candidate.standing
    if candidate.outright:
        yield "You asked to have it remembered, so it is asked the first time."
    else:
        yield f"It came up in {counted(candidate.sessions, 'session')}, and {min_sessions} are needed."
    if is_drafted(candidate):
        yield "Your model found and worded it, so it comes before the local guesses."
    else:
        yield from _signals(candidate)
    if not candidate.asked:
        yield 'It is too unlikely to be asked, so it waits behind "more guesses".'
    if any(line.startswith("twins: resembles") for line in candidate.trace):
        yield "It may repeat a better candidate, so it comes later."
    if standing.written:
        yield f"It is already written in {standing.written.path} and you still say it, so it is asked first."
    if standing.contradicts:
        yield f"It contradicts lesson {standing.contradicts.lesson}."
    yield from (f"Candidate {key} says the reverse." for key in standing.opposites)
    if standing.doubt:
        yield "It resembles one that you rejected, so it is asked later."


def _signals(candidate: Candidate) -> Iterator[str]:
    """The trace has a line `NAME: VALUE adds EFFECT` for each signal."""
    lines = (line.split() for line in candidate.trace if " adds " in line)
    effects = {words[0].removesuffix(":"): float(words[-1]) for words in lines}
    for side, (opening, sign) in enumerate((("For it", 1), ("Against it", -1))):
        strongest = sorted(effects, key=lambda name: -sign * effects[name])
        meanings = (
            _MEANINGS.get(name, (None, None))[side] for name in strongest if sign * effects[name] >= _NOTABLE
        )
        if said := list(filter(None, meanings))[:_SHOWN]:
            yield f"{opening}: {'; '.join(said)}."
