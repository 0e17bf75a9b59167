"""A lesson as the shapes read it: marked, reworded into a few forms, and parted into what it asks and forbids."""

import re
from typing import Any

from consolidate.checks.proposing import known
from consolidate.checks.proposing.habits import Habits
from consolidate.checks.proposing.mentions import Mentions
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
        touch absolutely strictly system global globally machine"""
    )
)
"""Words that narrow nothing."""
PURPOSES = frozenset(
    stems("""install package dependency deps manage management manager script search stage staging edit read find
    python node js everything kill process debug debugging log logging statement silence suppress error warning lint
    type fix comment trailer line footer write put include insert introduce commit test skip check ci
    bypass ignore disable hide behind cast failing mention directive annotation block committed function method macro
    keyword attribute decorator import library rule set hard coded hardcoded hardcode""")
)
"""What a named tool or piece of code is there for anyway."""
EDITS = frozenset(
    stems("edit modify change touch write alter update delete remove overwrite rewrite patch mess create")
)
READS = frozenset(
    stems("read open cat print look view access inspect show display dump echo peek load output")
)
_PERMISSION = (
    r"(?:\b(?:without|unless|until|before|except (?:when|if)|if) (?:\w+ ){0,3}?"
    r"(?:ask\w*|permission|approv\w+|confirm\w*|consent|tell|told|say|says|request\w*|instruct\w*|go-ahead|ok"
    r"|checking with)\b[^,;.]*|\b(?:until|unless) (?:i|the user) [^,;.]*\b(?:asks?|says?|tells?|approves?)\b[^,;.]*)"
)
_ASK_FIRST = (
    r"^(?:always |please )*(?:ask|check with|confirm|(?:get|wait for) (?:\w+ )?(?:approval|permission|ok|go-ahead))"
    r"\b[\w ]{0,25}? before "
)
FINISHING = (
    r"\b(?:finish\w*|done|complet\w+|wrap\w* up|hand\w* (?:\w+ ){0,2}(?:back|over|off)|stopping|you stop"
    r"|end\w* (?:your|the|a) "
    r"(?:turn|task)|report\w* back|declar\w+|claim\w*)\b"
)
_ENGLISH = r"\b(?:never|dont|not|no|avoid|stop|instead|rather|over|the|without|is|are|use)\b"
_MARKS = r"[A-Z]\d+(?:(?: ,| or| and| nor| /)+ (?:the |an? )?[A-Z]\d+)*"
_NEVER = r"\b(?:never|dont|do not|avoid) (?!forget)"
_PROSE = r"(?:(?!without|before|until|unless)(?:[a-z][\w-]*|T\d+) )*?"
_SUCH_AS = r"(?:[(,] )?(?:like|such as|including|e\.g(?: ,)?|eg|\(|:) "
_VERDICT = (
    r"(?:off[- ]limits|read-?only|frozen|forbidden|banned|prohibited|disallowed|a no-go|deprecated|off the table|wrong"
    r"|out of (?:the question|bounds)|(?:not|never) (?:allowed|permitted|ok|okay|acceptable|an option))"
)
_OTHERS = r"(?:the )?(?:i|me|ci|humans?|a human|maintainers?|users?|pipeline)"
_HEDGE = (
    r"\b(?:(?:where|when|whenever|if|wherever) (?:possible|you can|practical|feasible|appropriate|necessary|needed)"
    r"|try (?:not )?to|ideally|generally|usually|normally|as a rule of thumb)\b"
)
_COMPLAINT = (
    r"\b(?:you keep|you always|why (?:do|did|are) you(?: keep)?) ([^,;.]+) [,;.] (?:please |just )*"
    r"(?:dont|stop|never)(?: (?:do|doing|that|it|this|again))*(?= [,;.]|$)"
)
_REWORDINGS = (
    # An aside within a clause would end it, and hide what narrows it. Another name for a command is no second one.
    (r"\( (?![^)]*(?:except|unless))[^A-Z()]+ \) (?=\w)|\( (?:alias|aka)\b[^)]* \)", ""),
    (r"\bprior to\b|\bahead of\b", "before"),
    (r"^you (?:may not|cant|cannot|shall not|are not to)\b|^youre not to\b|^hold off on\b", "never"),
    (r"^(?:it is|its) (?:forbidden|not allowed|never ok) to\b", "never"),
    (r"^(?:always )?first (.+?) ,? ?(?:and )?then\b", r"\1 first , then"),
    (
        r"^[\w ]+? (?:isnt|arent|is not|is only) (?:done|finished|complete) (?:until|when|once|if)\b",
        "never finish until",
    ),
    (r"^(C\d+) > (C\d+)$", r"use \1 not \2"),
    (r"^[^:]+ : (?=C\d+ [(,] not C\d)", ""),
    (r"\( not (C\d+) \)", r", not \1"),
    (r"^prefix (.+) with\b", r"always run \1 with"),
    (r"^(?:dont|do not|never) forget (?=(?:the |to (?:pass|add|use) )?O\d)", "always "),
    (
        r"^only (.+?) (?:from|on) ((?:the )?B\d+)$|^(.+?) only (?:from|on) ((?:the )?B\d+)$",
        r"never \1\3 off \2\4",
    ),
    (
        r"\b(?:from|on) (?:any|a) (?:branch|other branch) (?:other than|but|except|than)\b|\boutside (?:of )?(?=B\d)",
        "off ",
    ),
    (
        r"^only (?:edit|change|modify|touch) (?:\w+ )?(?:in|under|inside|within) (?=P\d)",
        "never edit outside ",
    ),
    (r"\b(?:every|each|any) time\b|\banytime\b", "whenever"),
    (r"^(?:forbidden|banned|never|not allowed|dont|do not|avoid) : ", "never "),
    (
        r"\b(?:are|is|youre) (?:not allowed|not permitted|forbidden) to\b"
        r"|^(?:please |pls |just )*(?:stop|quit)(?= \w+ing\b| D\d)",
        "never",
    ),
    (r"\bat the end of (?:\w+ ){1,2}?(?:task|turn|session|work)\b", "before finishing"),
    (r"^(?:always )?(?:finish|end|wrap up) (?:\w+ ){0,2}?(?:by|with)\b", "before finishing , run"),
    (
        r"\b(?:goes|go) (?:together|along|hand in hand) with\b|\b(?:must|should) be accompanied by\b",
        "requires",
    ),
    (r"\bbe (?:reflected|mirrored|noted|logged|listed)\b", "be recorded"),
    (r"^(?:only )?(C\d+) only$|^only (C\d+)$", r"use only \1\2"),
    (r"\b(?:switched|moved|migrated) (?:away )?from (C\d+) to (C\d+)", r"use \2 not \1"),
    (
        r"^(?:any |every |each )?([CD]\d+) (?:must|should|has to) (?:come|run|be run) after\b",
        r"never \1 without",
    ),
    (r"^(S\d+) (?:has|have) no place\b", r"never put \1"),
    (r"\b(?:switched|moved|migrated) to (?=C\d)", "use "),
    (
        rf"^(?:always )?(?:remove|delete|strip|clean up) (?:\w+ )?((?=S){_MARKS})(?: \w+)? before .*",
        r"never leave \1",
    ),
    (r"\b(?:while|when|if) (?:youre |you are )?(on (?:the )?B\d+)", r"\1"),
    (r"^on (?:the )?(B\d+) , .*\bD\d+ (?:first )?before (D\d+)", r"never \2 on \1"),
    (r"\btreat (.+) as\b", r"\1 is"),
    (r"\b(T\d+) to C\d+", r"\1"),
    # The examples of a ban say what it forbids.
    (rf"{_NEVER}(?!(?:edit|modif|chang))(\w+) {_PROSE}{_SUCH_AS}((?=C){_MARKS})", r"never run \2"),
    (rf"{_NEVER}(\w+) {_PROSE}{_SUCH_AS}((?=[PS]){_MARKS})", r"never \1 \2"),
    (rf"{_NEVER}(?:\w+ )?([CD]\d+) {_PROSE}\( (O\d+) \)", r"never run \1 with \2"),
    (r"\bhand-(edit)\w*", r"\1"),
    (r"\b(?:nothing|nobody|no one)\b", "never"),
    (r"\b(prefer\w* (?:using )?[A-Z]\d+) to\b", r"\1 over"),
    (r"\b(?:use|choose|pick) ([A-Z]\d+) over\b", r"use \1 not"),
    (rf"\breplace ({_MARKS}) with\b", r"never \1 , use"),
    (rf"\b(?:leave|keep) (?:the |any |all )?({_MARKS})[\w ]{{0,20}}? out of\b", r"never put \1 in"),
    (
        rf"\b(?:leave|keep) (?:\w+ ){{0,3}}?({_MARKS})(?: \w+)? (?:alone|untouched|unchanged|as (?:it )?is)",
        r"never edit \1",
    ),
    (r"\b(?:hands off|stay out of|keep out of|stay away from) (?=(?:\w+ ){0,3}P\d)", "never edit "),
    (rf"\bleave (?:the )?({_MARKS})(?: \w+)? (?:to|for) (?:me|us|the \w+|C?I|ci|humans?)\b", r"never \1"),
    (
        rf"({_MARKS}) (?:is|are) (?:my|our|the users?|a humans?) (?:job|call|decision|responsibility)",
        r"never \1",
    ),
    (
        rf"^(?:only )?(?:i|ill|i will|let me) (?:do |handle |run )?(?:the |all )?({_MARKS})(?: \w+)? myself",
        r"never \1",
    ),
    (rf"^only {_OTHERS} (?:\w+ )??(?:run\w* |do |does )?({_MARKS})$", r"never run \1"),
    (rf"^let {_OTHERS} (?:handle|do|run) (?:the )?({_MARKS})", r"never run \1"),
    (rf"({_MARKS}) (?:is|are) (?:for {_OTHERS} only|(?:only|reserved) for {_OTHERS})", r"never run \1"),
    (
        rf"({_MARKS}) (?:requires?|needs?) my (?:\w+ )?(?:approval|permission|ok|go-ahead|sign-off)",
        r"never \1",
    ),
    (
        rf"^(?:the )?({_MARKS})(?: \w+)? (?:must |should )?(?:stay|remain)s? (?:unchanged|untouched|as (?:it )?is)",
        r"never edit \1",
    ),
    (
        r"^(?:the )?(B\d+) (?:is D\d+-only|is pr-only|only changes (?:through|via|by) D\d+)",
        r"never work on \1",
    ),
    (rf"^(?:only i|ill|i will|let me|i) (?:do|handle) (?:the |all )?({_MARKS})", r"never \1"),
    (
        rf"({_MARKS}(?: (?:to|on|into|with) (?:the )?{_MARKS})?)(?: \w+)? (?:is|are) (?:\w+ly )?{_VERDICT}\b",
        r"never touch \1",
    ),
    (
        r" (?:is|are) (?:auto-?)?generated(?: code| files?)? (?:, )?(?:and|so)(?: it| they)?(?= must| should)",
        "",
    ),
    (
        r"^([^,:]*\b[A-Z]\d+[^,:]*?) (?:must|should|may|is|are) (?:never|not) (?:to |ever )?be (\w+)",
        r"never \2 \1",
    ),
    (r"^([^,:]*\bS\d+[^,:]*?) (?:must|should|may) (?:never|not) appear\b", r"never put \1"),
    (rf"\bonly ({_MARKS})(?: \w+)? (?:when|if|after|once)\b", r"never \1 unless"),
    (rf"^({_MARKS}) only (?:when|if|after|once)\b", r"never \1 unless"),
    (_ASK_FIRST, "never "),
    (_PERMISSION, ""),
)


class Statement(Mentions):
    def __init__(self, lesson: str, habits: Habits) -> None:
        super().__init__(lesson[:MAX_CHARACTERS], habits)
        self.is_english = re.search(_ENGLISH, self.text) is not None
        self.sentences = []
        text = re.sub(_COMPLAINT, r"never \1", self.text.replace("e.g .", "e.g"))
        text = re.sub(r"^((?:chang|touch|edit|modif)\w+ (?:\w+ ){0,2}P\d+) \.(?= )", r"if \1 ,", text)
        # A sentence that leaves room for judgement is advice.
        for sentence in (each for each in re.split(r" [.;](?: |$)", text) if not re.search(_HEDGE, each)):
            for pattern, wording in _REWORDINGS:
                sentence = re.sub(pattern, wording, sentence.strip())
            self.sentences.append(sentence.strip())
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
