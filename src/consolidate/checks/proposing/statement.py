"""A lesson as the shapes read it: marked, reworded into a few forms, and parted into what it asks and forbids."""

import re
from typing import Any

from consolidate.checks.proposing import known
from consolidate.checks.proposing.habits import Habits
from consolidate.checks.proposing.mentions import Mentions
from consolidate.checks.proposing.rewordings import sentences_of
from consolidate.text import programs
from consolidate.text.negation import Reader
from consolidate.text.vocabulary import STOP_WORDS
from consolidate.text.words import stem, stems

Definition = dict[str, Any]

MAX_CHARACTERS = 1000
ON_FINISHING: Definition = {"stop": True, "changed": ["*"]}
_READER = Reader(refusals="refuse ban forbid", ends="; : ( ) since instead only just")
_PLAIN = frozenset(
    stems(
        """run execute invoke call start launch spin perform try do ever directly straight manually hand yourself own
        automatically auto locally local here project repo repository codebase monorepo command tool cli bare plain raw
        flag option pass add anywhere agent claude ai assistant allowed behalf remote origin upstream github git branch
        change work code file stuff content folder directory under inside within either etc pls anymore circumstance
        case reason explicit explicitly new please important critical rule note time get go through via myself leave
        touch absolutely strictly system global globally machine
        invocation onto everywhere seriously terminal"""
    )
)
"""Words that narrow nothing."""
PURPOSES = frozenset(
    stems("""install package dependency deps manage management manager script search stage staging edit read
    find python node js everything kill process debug debugging log logging statement silence suppress error
    warning lint type fix comment trailer line footer write put include insert introduce commit test skip check
    ci bypass ignore disable hide behind cast failing mention directive annotation block committed function
    method macro keyword attribute decorator import library rule set hard coded hardcoded hardcode reach
    sprinkle sprinkling sneak slip resort left stick""")
)
"""What a named tool or piece of code is there for anyway."""
EDITS = frozenset(
    stems("edit modify change touch write alter update delete remove overwrite rewrite patch mess create")
)
READS = frozenset(
    stems("read open cat print look view access inspect show display dump echo peek load output")
)
FINISHING = (
    r"\b(?:finish\w*|done|complet\w+|wrap\w* up|hand\w* (?:\w+ ){0,2}(?:back|over|off)|stopping|you stop"
    r"|end\w* (?:your|the|a) "
    r"(?:turn|task)|report\w* back|declar\w+|claim\w*)\b"
)
_ENGLISH = r"\b(?:never|dont|not|no|avoid|stop|instead|rather|over|the|without|is|are|use)\b"


class Statement(Mentions):
    def __init__(self, lesson: str, habits: Habits) -> None:
        super().__init__(lesson[:MAX_CHARACTERS], habits)
        self.is_english = re.search(_ENGLISH, self.text) is not None
        self.sentences = sentences_of(self.text)
        self.wanted = " ".join(
            phrase for each in self.sentences for phrase, denial in phrases(each) if not denial
        )
        """All that it does not forbid."""


def owners(said: Statement, text: str, options: list[str]) -> list[str]:
    """Return the commands to which options belong, looking first in a part of the lesson."""
    usual = next((known.OPTION_OWNERS[each] for each in options if each in known.OPTION_OWNERS), [])
    for where in (text, said.text if len(said.marks(said.text, "CD")) <= 2 else ""):
        if commands := said.named(where, "CD") or said.named(where, "T"):
            # "Merging" is GitHub's, unless the option is git's.
            is_local = "git merge" in usual and commands == ["gh pr merge"]
            return ["git merge"] if is_local else list(dict.fromkeys(map(lead_of, commands)))
    return usual


def phrases(sentence: str) -> list[tuple[str, str]]:
    """Part a sentence into phrases, each denied one with the words that deny it. A list of marks stays whole."""
    listed = re.sub(
        r"\b([A-Z]\d+) (,(?: or| and)?|or|and|nor) (?=(?:the |an? )?([A-Z])\d+(.*))", _join, sentence
    )
    said = re.sub(r" or (?=\w)", " + ", listed).split()
    said = ["+" if word == "," and _is_verb_list(said, at) else word for at, word in enumerate(said)]
    # "Never add a file in X (Y)" names the same thing twice.
    said = re.sub(r"(?<=\d) \( ([A-Z]\d+) \)", r" + \1", " ".join(said)).split()
    found = []
    for phrase in _READER.phrases(said):
        if phrase.places:
            first = phrase.places[0]
            words = " ".join(said[at] for at in phrase.places).replace("+", "or")
            found.append((words, " ".join(said[max(first - 3, 0) : first]) or "-" if phrase.denied else ""))
    return found


def _join(match: re.Match[str]) -> str:
    """After a comma, a mark continues a list only if it is of the same sort, and the list goes on or ends there."""
    mark, joint, next_kind, rest = match.groups()
    is_alike = mark[0] == next_kind or {mark[0], next_kind} <= set("CDT")
    goes_on = "," not in joint or (
        is_alike and (joint != "," or re.match(r" (?:[,)]|(?:or|and|nor|etc)\b)|$", rest))
    )
    return f"{mark} + " if goes_on else match[0]


def _is_verb_list(said: list[str], comma: int) -> bool:
    return 0 < comma < len(said) - 1 and {stem(said[comma - 1]), stem(said[comma + 1])} <= EDITS | READS | {
        "or",
        "+",
    }


def words_of(text: str) -> set[str]:
    return {stem(word) for word in re.findall(r"\b[^\W\dA-Z_]+\b", text) if word not in STOP_WORDS}


def left_over(text: str, allowed: frozenset[str] = frozenset()) -> set[str]:
    return {
        word for word in words_of(text) - _PLAIN - allowed - {stem(each) for each in allowed} if len(word) > 2
    }


def language_files(text: str) -> list[str]:
    return [glob for name, globs in known.LANGUAGES.items() if name in text.split() for glob in globs]


def all_but(globs: list[str]) -> list[str]:
    return [f"!{each}" for each in globs if each[0] != "!"]


def lead_of(command: str) -> str:
    return command if " -m " in command and command.startswith("python") else command.partition(" -")[0]


def launcher_of(command: str) -> str | None:
    return next((each for each in programs.LAUNCHERS if f"{command} ".startswith(f"{each} ")), None)
