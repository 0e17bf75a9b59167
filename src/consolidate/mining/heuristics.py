"""Every heuristic of the miner, by id.

Policy always holds. An assist can be switched off through `Miner.off`, which is how `eval --ablate` measures it.
A closed set lists all its members, so it may decide alone. An open one only moves a confidence or a rank.
"""

from typing import Literal, NamedTuple


class Heuristic(NamedTuple):
    id: str
    stage: Literal["reading", "splitting", "scoring", "clustering", "gate", "ranking"]
    note: str
    closed: bool = False


POLICY = (
    Heuristic("redaction", "reading", "Secrets are removed before anything is stored."),
    Heuristic("one-project", "reading", "Projects' moments never mix.", closed=True),
    Heuristic("own-words", "splitting", "Pasted logs, code and quotations are no evidence."),
    Heuristic("own-answer", "splitting", "`rule y` and `rule n` answer our own question.", closed=True),
    Heuristic("gate", "gate", "A candidate needs enough sessions and agreement.", closed=True),
)

ASSISTS = (
    Heuristic("joints", "splitting", "Splits a long sentence where a new request starts."),
    Heuristic("gloss", "scoring", "Glosses other languages into English, word for word."),
    Heuristic(
        "stock-reply", "scoring", 'Exactly "continue", "yes" and the like are not scored.', closed=True
    ),
    Heuristic("plain-rule", "scoring", 'Raises "always ...", "from now on" and "use X, not Y".'),
    Heuristic("report", "scoring", 'Lowers "no rows came back", which reports and rules nothing.'),
    Heuristic("this-once", "scoring", 'Lowers a clause that says "this time" or "just this once".'),
    Heuristic("centring", "clustering", "Removes what all of a project's vectors share."),
    Heuristic("spelling", "clustering", "Adds shared runs of characters, the rare ones most."),
    Heuristic("opposites", "clustering", "Keeps a rule and its reverse apart."),
    Heuristic("levels", "clustering", "Cuts the tree at six heights and keeps the best groups."),
    Heuristic("strays", "clustering", "Gives a leftover wording to the group that it is near."),
    Heuristic(
        "long-shot", "clustering", "Holds back a group with a very low chance, unless it is plainly a rule."
    ),
    Heuristic(
        "catchphrase", "clustering", "Holds back a few unchanging words that do not sound like a rule."
    ),
    Heuristic("no-subject", "clustering", "Holds back wordings that share only their frame."),
    Heuristic("template", "clustering", "Holds back one sentence with other things filled in each time."),
    Heuristic("confidence", "ranking", "The mean score of the clauses."),
    Heuristic("best-wordings", "ranking", "The score of the best clause in each of the best three sessions."),
    Heuristic("core", "ranking", "The score of the words that the wordings share."),
    Heuristic("routine", "ranking", "All that they share is commit, push, review and the like."),
    Heuristic("sessions", "ranking", "How many sessions."),
    Heuristic("spread", "ranking", "Once in each session, as against many times in a few."),
    Heuristic("cohesion", "ranking", "How alike the wordings are."),
    Heuristic("shared-words", "ranking", "How many content words most wordings have."),
    Heuristic("variety", "ranking", "Reworded each time. Chatter repeats exactly."),
    Heuristic("length", "ranking", "Long enough to say something."),
    Heuristic("afterthought", "ranking", "The last clause of a turn that is about something else."),
)
