"""Proposes checks from a lesson's words, with no model.

A blocking check needs every word of its clause to be accounted for. "Never commit secrets" is not "never commit":
what is left over makes it advice, which gets a reminder at the moment that it concerns.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from consolidate.checks import programs
from consolidate.checks.commands import Pattern, calls_in
from consolidate.checks.proposing import known
from consolidate.checks.proposing.habits import Habits
from consolidate.checks.proposing.mentions import Mentions
from consolidate.errors import UsageError
from consolidate.records.checks import definition_from
from consolidate.text.negation import Reader
from consolidate.text.vocabulary import STOP_WORDS
from consolidate.text.words import stem, stems

Definition = dict[str, Any]

MAX_CHARACTERS = 1000
ON_FINISHING: Definition = {"stop": True, "changed": ["*"]}

_READER = Reader(refusals="refuse ban forbid", ends="; : ( ) since instead only just which")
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
_PURPOSES = frozenset(
    stems("""install package dependency deps manage management manager script search stage staging edit read find
    python node js everything kill process debug debugging log logging statement silence suppress error warning lint
    type fix comment trailer line footer write put include insert introduce commit test skip check ci""")
)
"""What a named tool or piece of code is there for anyway."""
_EDITS = frozenset(stems("edit modify change touch write alter update delete remove overwrite rewrite patch mess create"))
_READS = frozenset(stems("read open cat print look view access inspect show display dump echo peek load output"))
_PERMISSION = (
    r"(?:\b(?:without|unless|until|before|except (?:when|if)|if) (?:\w+ ){0,3}?"
    r"(?:ask\w*|permission|approv\w+|confirm\w*|consent|tell|told|say|says|request\w*|instruct\w*|go-ahead|ok"
    r"|checking with)\b[^,;.]*)"
)
_ASK_FIRST = r"^(?:always |please )*(?:ask|check with|confirm|get (?:my |\w+ )?(?:approval|permission|ok))\b[\w ]{0,25}? before "
_FINISHING = (
    r"\b(?:finish\w*|done|complet\w+|wrap\w* up|hand\w* (?:\w+ )?(?:back|over|off)|stopping|you stop|end\w* (?:your|the|a) "
    r"(?:turn|task)|report\w* back|declar\w+|claim\w*)\b"
)
_CHANGING = r"\b(?:chang|edit|modif|touch|updat|add|alter)\w*"
_UPDATING = r"\b(?:updat|add|bump|includ|writ|creat|record|document|regenerat|entry|edit|chang|sync|need|requir|come)\w*"
_RUNNING = r"\b(?:(?:re-?)?run\w*|pass\w*|green|succe\w+|clean|execut\w+|use|works?|fail\w*)\b"
_CONDITION = r"\b(?:if|when|whenever|while|during|unless|until|except)\b"
_ENGLISH = r"\b(?:never|dont|not|no|avoid|stop|instead|rather|over|the|without|is|are|use)\b"
_DESCRIBES = r"\b(?:(?:does|did|is|are|will|when) not|cannot|cant|no longer|to avoid|without|unless|except)\b|\( not$"
_MARKS = r"[A-Z]\d+(?:(?: ,| or| and| nor| /)+ (?:the |an? )?[A-Z]\d+)*"
_REWORDINGS = (
    (r"\bprior to\b|\bahead of\b", "before"),
    (r"\b(?:every|each|any) time\b|\banytime\b", "whenever"),
    (r"\bhand-(edit)\w*", r"\1"),
    (r"\b(?:nothing|nobody|no one)\b", "never"),
    (r"\b(prefer\w* (?:using )?[A-Z]\d+) to\b", r"\1 over"),
    (r"\b(?:use|choose|pick) ([A-Z]\d+) over\b", r"use \1 not"),
    (rf"\breplace ({_MARKS}) with\b", r"never \1 , use"),
    (rf"\b(?:leave|keep) (?:the |any |all )?({_MARKS})[\w ]{{0,20}}? out of\b", r"never put \1 in"),
    (rf"\b(?:leave|keep) (?:\w+ ){{0,3}}?({_MARKS})(?: \w+)? (?:alone|untouched|unchanged|as (?:it )?is)", r"never edit \1"),
    (r"\b(?:hands off|stay out of|keep out of|stay away from) (?=(?:\w+ ){0,3}P\d)", "never edit "),
    (rf"\bleave (?:the )?({_MARKS})(?: \w+)? (?:to|for) (?:me|us|the \w+|C?I|ci|humans?)\b", r"never \1"),
    (rf"({_MARKS}) (?:is|are) (?:my|our|the users?|a humans?) (?:job|call|decision|responsibility)", r"never \1"),
    (rf"^(?:only )?(?:i|ill|i will|let me) (?:do |handle |run )?(?:the |all )?({_MARKS})(?: \w+)? myself", r"never \1"),
    (rf"^(?:only i|ill|i will|let me|i) (?:do|handle) (?:the |all )?({_MARKS})", r"never \1"),
    (
        rf"({_MARKS})(?: \w+)? (?:is|are) (?:\w+ly )?(?:off[- ]limits|read-?only|frozen|forbidden|banned|prohibited"
        r"|not allowed|a no-go|deprecated)\b",
        r"never touch \1",
    ),
    (rf"^(?:the )?({_MARKS})(?: \w+)? (?:must|should|may|is|are) (?:never|not) (?:to )?be (\w+)", r"never \2 \1"),
    (rf"\bonly ({_MARKS})(?: \w+)? (?:when|if|after|once)\b", r"never \1 unless"),
    (rf"^({_MARKS}) only (?:when|if|after|once)\b", r"never \1 unless"),
    (_ASK_FIRST, "never "),
    (_PERMISSION, ""),
)


def propose(lesson: str, habits: Habits) -> list[Definition]:
    """Return the checks that may block. Advice has none."""
    return _valid(list(_Lesson(lesson, habits).checks()))


def reminder(lesson: str, habits: Habits) -> Definition | None:
    """Return a check for the moment that a piece of advice concerns, if it names one."""
    found = _Lesson(lesson, habits).moment()
    return next(iter(_valid([found | {"advice": True}])), None) if found else None


def _valid(drafts: list[Definition]) -> list[Definition]:
    """Join the bans that differ only in their commands, and leave out whatever is no check."""
    joined: dict[str, Definition] = {}
    for draft in drafts:
        key = repr({name: value for name, value in draft.items() if name != "run" and value})
        runs = dict.fromkeys([*joined.get(key, {}).get("run", ()), *draft.get("run", ())])
        joined[key] = draft | {"run": list(runs)}
    found = []
    for draft in joined.values():
        with suppress(UsageError):
            found.append(definition_from({name: value for name, value in draft.items() if value}))
    return found


class _Lesson:
    def __init__(self, lesson: str, habits: Habits) -> None:
        self._habits = habits
        self._mentions = Mentions(lesson[:MAX_CHARACTERS], habits)
        self._is_english = re.search(_ENGLISH, self._mentions.text) is not None
        self._named = self._mentions.named
        self._text = self._mentions.text
        self._sentences = []
        for sentence in re.split(r" [.;](?: |$)", self._text):
            for pattern, wording in _REWORDINGS:
                sentence = re.sub(pattern, wording, sentence.strip())
            self._sentences.append(sentence.strip())
        self._wanted = " ".join(phrase for each in self._sentences for phrase, denied in _phrases(each) if not denied)

    def checks(self) -> Iterator[Definition]:
        found: list[Definition] = []
        for sentence in self._sentences:
            ordered = self._order(sentence)
            found += ordered if ordered is not None else self._together(sentence) or self._bans(sentence)
        yield from found or self._requirements()

    def moment(self) -> Definition | None:
        later = re.search(r"\b(?:before|when|whenever|until) ([^,;.]*)", self._text)
        if later and (occasion := self._occasion(later[1], strict=False)):
            return occasion
        if re.search(r"\bcommit (?:message|subject|title|bod)", self._text):
            return {"run": ["git commit"]}
        if commands := self._named(self._text, "D") or self._named(self._text, "C"):
            return {"run": list(dict.fromkeys(_lead(each) for each in commands))[:3]}
        if files := self._named(self._text, "P"):
            is_upkeep = re.search(r"\b(?:updat|keep|sync)", self._text) and not re.search(r"\b(?:never|dont|not)\b", self._text)
            return ON_FINISHING | {"unless_changed": files} if is_upkeep else {"edit": files}
        return ON_FINISHING if re.search(_FINISHING, self._text) else None

    def _order(self, sentence: str) -> list[Definition] | None:
        """X before Y. Return None for a sentence of another shape."""
        for pattern in (
            r"(?:^|, )before (?P<then>[^,:]+?) [,:] (?P<first>.+)",
            r"^before (?P<then>.*?[DCT]\d+|.+?(?= (?:always|run|make sure))) (?P<first>.+)",
            r"\b(?:never|dont|do not|no|not) (?!forget)(?P<then>.+?) (?:without|unless|until|before|(?:if|when|while|with)(?=.* fail)) (?P<first>.+)",
            r"(?P<first>.+?) before (?P<then>[^,:(]+)",
            r"(?P<first>.+?) first ,? ?(?:and )?then (?P<then>[^,:(]+)",
        ):
            if match := re.search(pattern, sentence):
                if self._mentions.marks(match["first"], "O") and not self._mentions.marks(match["first"], "CT"):
                    return self._with_options(match["then"], self._named(match["first"], "O"))
                occasion = self._occasion(match["then"])
                when = re.match(r"(?:when|if|after) [^,]*,", sentence)
                if occasion and when and (files := self._named(when[0], "P") or _language(when[0])):
                    occasion = occasion | {"changed": files}
                return [occasion | need for need in self._needs(match["first"])] if occasion else []
        return None

    def _together(self, sentence: str) -> list[Definition]:
        """When this changes, or at that command, do the other too."""
        if re.search(r"\b(?:never|dont|do not|avoid|no need)\b(?! forget)", sentence):
            return []
        if match := re.search(r"(P\d+) and (?:the )?(P\d+).* (?:together|in sync|in step|in lockstep)", sentence):
            one, other = self._named(match[1], "P"), self._named(match[2], "P")
            return [{"stop": True, "changed": a, "unless_changed": b} for a, b in ((one, other), (other, one))]
        for pattern in (
            r"^(?:if|when|whenever|after|once|for|on) (?P<when>[^,:]+?) (?:[,:]|then|(?=(?:always|also|run|update|make sure) )) ?(?P<do>.+)",
            r"(?P<do>.+) (?:if|when|whenever|after|(?:for|with|on|in)(?= (?:every|each|any|all) )|in (?:sync|step) with) (?P<when>[^,:(]+)",
            r"(?P<when>.+?) (?P<do>(?:needs?|requires?|must|should|comes? with|gets?|has to|have to|means) .+)",
        ):
            if (match := re.search(pattern, sentence)) and (occasion := self._trigger(match["when"], sentence)):
                return [occasion | need for need in self._needs(match["do"] + " sync" * (" in s" in sentence))]
        return []

    def _trigger(self, text: str, sentence: str) -> Definition | None:
        if (files := self._named(text, "P")) and re.search(rf"{_CHANGING}|\bin (?:sync|step)", sentence):
            return {"stop": True, "changed": files}
        if self._mentions.marks(text, "D") and " after " not in f" {sentence}":
            return self._occasion(text)
        if re.search(_FINISHING, text):
            return ON_FINISHING
        is_any_change = re.search(rf"{_CHANGING}|\b(?:fix\w*|features?|task|implement\w*)\b", text)
        vague = stems("change edit modify touch update make fix bug bugfix feature task implement behaviour behavior source")
        is_narrow = re.search(r"\b(?:option|flag|command|tool|cli)", text)
        if is_any_change and not is_narrow and not _left_over(text, frozenset([*vague, *known.LANGUAGES])):
            return {"stop": True, "changed": _language(text) or ["*", *_not(known.PROSE_FILES)]}
        return None

    def _occasion(self, text: str, *, strict: bool = True) -> Definition | None:
        if re.search(_FINISHING, text) and not self._mentions.marks(text, "CD"):
            return ON_FINISHING
        commands = self._named(text, "CD") or self._named(text, "T")
        if re.search(r"\breleas", text) and not commands:
            commands = ["gh release create", "npm publish", "pnpm publish", "cargo publish", "uv publish"]
        if not commands:
            return None
        scope = {"changed": self._named(text, "P") or _language(text), "branch": self._named(text, "B")}
        if "gh pr create" in commands or "gh pr merge" in commands:
            del scope["branch"]
        return {"run": commands} | (scope if strict else {})

    def _needs(self, text: str) -> list[Definition]:
        """Read what must have been done. "A and B" is two checks, and "A or B" one."""
        text = re.sub(r"\b(?:not|instead of|rather than) (?:\w+ )?C\d+", "", text)
        marks = self._mentions.marks(text, "C") or [
            mark for mark in self._mentions.marks(text, "D") if "git pull" in self._mentions.values[mark]
        ]
        tasks, files = self._mentions.marks(text, "T"), self._mentions.marks(text, "P")
        adds_tests = re.search(r"\b(?:add|writ|includ|need|requir|come|updat|have|get)\w* (?:\w+ ){0,3}(T\d+|test)\b", text)
        if not marks and adds_tests and "test" in self._mentions.words.get(adds_tests[1], "test"):
            if not re.search(_RUNNING, text):
                is_plain = not re.search(r"\b(?:first|failing|edge|meaningful|good)\b", text)
                return [{"unless_changed": known.TEST_FILES}] if is_plain else []
        if not marks and tasks and (re.search(_RUNNING, text) or not _left_over(text)):
            marks = [] if re.search(r"\b(?:ci|manual\w*|relevant|browser|e2e|end)\b", text) else tasks
        if marks:
            groups = [" ".join(marks)] if re.search(r"\d or (?:\w+ )?[CT]\d", text) else marks
            return [{"unless_ran": [_essential(each) for each in self._named(group, "CDT")]} for group in groups]
        if re.search(r"\b(?:worth|relevant|matching|needed|necessary|appropriate|applicable)\b", text):
            return []
        if files and (re.search(_UPDATING, text) or not _left_over(text)) and not _words(text) & _READS:
            groups = [" ".join(files)] if " or " in text or " in P" in text else files
            return [{"unless_changed": self._named(group, "P")} for group in groups]
        return []

    def _bans(self, sentence: str) -> list[Definition]:
        found: list[Definition] = []
        for phrase, denied in _phrases(sentence):
            if denied and self._is_ban(denied, sentence):
                found += self._ban_code(phrase, sentence) or self._ban_files(phrase, sentence)
                found += self._ban_commands(phrase, sentence) if not self._mentions.marks(phrase, "PS") else []
        if not found and re.search(r"\bhands off\b", sentence):
            return [{"edit": self._named(self._text, "P")}]
        return found

    def _is_ban(self, denial: str, sentence: str) -> bool:
        """Tell an order from a description, such as "it does not use X" or "the label is X, not Y"."""
        if re.search(_DESCRIBES, denial):
            return False
        if not re.search(r"(?<!do )(?<!must )(?<!should )\bnot$|\b(?:instead of|rather than|over|in place of)$", denial):
            return True
        is_order = re.search(r"(?:^|[,:] )(?:always |please |we |only )*(?:use|prefer|run|open|install|update|[CD]\d)", sentence)
        return bool(is_order or re.search(r"\bC\d", sentence)) and not re.match(r"(?:if|when|for)\b", sentence)

    def _ban_code(self, phrase: str, sentence: str) -> list[Definition]:
        code = self._named(phrase, "S")
        # What is exempt, and what else is forbidden, do not narrow this ban.
        phrase = re.split(r" (?:outside|other than|apart from) |(?<=\d) or (?![A-Z]\d)(?!.*\bS\d)", phrase)[0]
        scope = re.search(r"\b(?:in|inside|under|within|from|to) (.*)", phrase)
        if not code:
            return []
        in_messages = re.search(r"\b(?:in|to|from|on|into) (?:\w+ )*?(?:commit messages?|D\d+)", sentence)
        if in_messages or "Co-Authored-By" in code:
            commands = self._named(sentence, "D") + ["git commit"] * ("commit message" in sentence)
            return [{"run": commands or ["git commit"], "text": code}]
        place = scope[1] if scope else ""
        allowed = _PURPOSES | _EDITS | {*known.LANGUAGES, *stems("production library source anything spec import mark")}
        if _left_over(phrase, allowed) or re.search(r"\b(?:if|when|unless|longer)\b", phrase):
            return []
        # Words in quotation marks may be something that the agent says, which no edit shows.
        if all(re.fullmatch(r"[A-Za-z']+(?: [A-Za-z'!]+)+", each) for each in code) and code[0] != "export default":
            return []
        only = re.search(r"(?:^in|^inside|^under) ([^,]*) ,", sentence)
        globs = self._places(place or (only[1] if only else "")) or ["*", *_not([] if code == ["—"] else known.PROSE_FILES)]
        exempt = re.search(r"\b(?:except|outside|other than|apart from|only in|fine in|ok in)\b(.*)", sentence)
        if exempt and not self._places(exempt[1]):
            return []
        spared = known.TEST_FILES if re.search(r"\b(?:production|non-test|library)\b", sentence) else []
        return [{"edit": globs + _not(self._places(exempt[1]) if exempt else spared), "adds": code}]

    def _places(self, text: str) -> list[str]:
        is_tests = re.search(r"(?<!non-)\btest\b", text) or any(
            "test" in self._mentions.words[mark] for mark in self._mentions.marks(text, "T")
        )
        return self._named(text, "P") or (known.TEST_FILES if is_tests else _language(text))

    def _ban_files(self, phrase: str, sentence: str) -> list[Definition]:
        files, words = self._named(phrase, "P"), _words(phrase)
        commands = self._named(phrase, "CD")
        if not files and re.search(r"\b(?:it|them|those|these|that|there)\b|^\w+$", phrase) and not commands:
            files = self._named(self._text.partition(phrase)[0], "P")
        if not files and words & _EDITS and not commands and re.search(r"\b(?:edit|modify|change|touch) (?:the |my )?T\d", phrase):
            files = self._places(phrase)
        allowed = _EDITS | _READS | set(stems("generate secret real ask check stage track value put"))
        if not files or _left_over(phrase, allowed) or re.search(_CONDITION, phrase):
            return []
        if exempt := re.search(r"\b(?:except|other than|apart from)\b(.*)", sentence):
            if not (spared := self._named(exempt[1], "P")):
                return []
            files += _not(spared)
        if re.search(r"\boutside\b", sentence):
            return []
        if "git commit" in commands or words & {"stag", "track"} or re.search(r"check\w* in|in git\b", phrase):
            return [{"run": ["git add", "git commit"], "files": files}]
        kinds = {"edit": words & _EDITS, "read": words & _READS or set(commands) & {"cat", "grep"}}
        if commands and not any(kinds.values()):
            return [{"run": commands, "files": files}]
        return [{kind: files} for kind, is_meant in kinds.items() if is_meant]

    def _ban_commands(self, phrase: str, sentence: str) -> list[Definition]:
        options, branches = self._named(phrase, "O"), self._named(phrase, "B")
        if not branches and re.search(r"\b(?:to|on|into) (?:it|them|those|either)\b|\bthere\b", phrase):
            branches = self._named(self._text, "B")
        explicit = self._named(phrase, "C")
        commands = explicit + self._named(phrase, "D")
        if not commands and re.search(r"\b(?:run|start|launch|spin)|^T\d+\b(?! [a-z]{4})", phrase):
            commands = self._named(phrase, "T")
        if not commands and branches and (_words(phrase) & (_EDITS | {"work", "cod", "develop"}) or not _left_over(phrase)):
            commands = ["git commit"] if not options else []
        if "draft" in phrase and "gh pr create" in self._named(sentence, "D"):
            return [{"run": ["gh pr create"], "with": ["--draft"]}]
        if options and not commands:
            commands = self._owners(options)
        is_swap = explicit and self._mentions.marks(self._wanted, "C")
        allowed = (_PURPOSES if explicit or options else frozenset()) | ({"develop", "mak"} if branches else set())
        # In another language, the verb is one word that cannot be accounted for.
        slack = int(bool(explicit) and not self._is_english)
        if re.search(_CONDITION, phrase) or (not is_swap and len(_left_over(phrase, allowed)) > slack):
            return []
        if re.search(r"^(?:if|when|while|during)\b|\b(?:except|unless)\b", sentence) and not (is_swap or options):
            return []
        if not explicit and re.search(r"^(?:on|in|for) D\d|\b(?:this|that|these|those) (?:file|folder|director)", phrase):
            return []
        if len(self._mentions.marks(phrase, "DT")) > 1 and not re.search(r"\d (?:or|and|nor|,) ", phrase):
            return []
        if branches and "gh pr merge" in commands:
            return [{"run": ["gh pr merge"]}, {"run": ["git merge"], "branch": branches}]
        if branches and "gh pr create" in commands:
            return [{"run": ["gh pr create"], "with": [f"--base {each}" for each in branches]}]
        return [self._ban(each, options) | {"branch": branches} for each in commands]

    def _ban(self, command: str, options: list[str]) -> Definition:
        spared = []
        for wanted in self._named(self._wanted, "C"):
            calls = calls_in(wanted.split())
            if wanted != command and (wanted in programs.LAUNCHERS or any(map(Pattern(command).matches, calls))):
                spared.append(_launcher(wanted) or wanted)
        own = command.removeprefix(_lead(command)).split()
        if options or (len(own) == 1 and own[0].startswith("--")):
            return {"run": [_lead(command)], "with": options or own, "except": [] if options else spared}
        return {"run": [command], "except": spared}

    def _owners(self, options: list[str]) -> list[str]:
        """Return the commands to which options belong."""
        if commands := self._named(self._text, "C") or self._named(self._text, "D") or self._named(self._text, "T"):
            return list(dict.fromkeys(map(_lead, commands)))
        return next((known.OPTION_OWNERS[each] for each in options if each in known.OPTION_OWNERS), [])

    def _with_options(self, text: str, options: list[str]) -> list[Definition]:
        commands = [_lead(each) for each in self._named(text, "CD")] or self._owners(options)
        return [{"run": commands, "without": [each]} for each in options]

    def _requirements(self) -> list[Definition]:
        """Read a lesson that forbids nothing by name: always with this option, on a branch, through this tool."""
        wanted, commands = self._wanted, self._named(self._wanted, "C")
        deeds = self._named(wanted, "D")
        if re.search(r"\b(?:if|unless|sometimes|can|may|consider|before|after)\b", wanted):
            return []
        if "gh pr create" in deeds and re.search(r"\bdrafts?\b", wanted):
            return [{"run": ["gh pr create"], "without": ["--draft"]}]
        is_rule = re.search(r"\b(?:always|must|every|should|needs?|requires?)\b|^(?:use|pass|add|run|only)\b", self._text)
        is_narrow = len(_left_over(wanted, _PURPOSES)) > 2 or re.search(r"\bfor\b", wanted)
        is_narrow = is_narrow or re.match(r"run (?!.* with )", self._text)
        if options := self._named(wanted, "O"):
            return self._with_options(wanted, options) if is_rule and not is_narrow else []
        if flagged := [each for each in commands if _lead(each) != each and is_rule and not is_narrow] or [
            each for each in deeds if each.endswith("--squash")
        ]:
            return [{"run": [_lead(each)], "without": [each.removeprefix(_lead(each)).strip()]} for each in flagged]
        if "git commit" in deeds and re.search(r"\bsign(?:ed)?[- ]?off\b", wanted):
            return [{"run": ["git commit"], "without": ["--signoff"]}]
        if "gh pr create" in deeds and (base := re.search(r"\b(?:against|target\w*|into) (?:the )?(B\d+)", wanted)):
            return [{"run": ["gh pr create"], "without": [f"--base {each}" for each in self._named(base[1], "B")]}]
        if re.search(r"\b(?:on|in|use|from) an? (?:new |fresh )?(?:feature|separate|new|topic|dedicated) branch", wanted) or (
            "git checkout -b" in deeds and is_rule and not re.search(r"\b(?:nam|prefix|from|off)", wanted)
        ):
            return [{"run": ["git commit"], "branch": self._habits.main_branches}]
        return self._through(commands) or self._rivals(commands)

    def _through(self, commands: list[str]) -> list[Definition]:
        launchers = [launcher for each in commands if (launcher := _launcher(each))]
        if not launchers or not re.search(r"\b(?:always|must|through|via|with|prefix\w*|only)\b", self._wanted):
            return []
        inner = [calls_in(each.split())[-1].program for each in commands if each not in programs.LAUNCHERS]
        inner += ["python"] * ("python" in self._wanted)
        return [{"run": inner, "except": launchers}] if inner and launchers[0].split()[0] not in known.RUN_SCRIPTS else []

    def _rivals(self, commands: list[str]) -> list[Definition]:
        for group in known.MANAGERS:
            is_chosen = re.search(r"\b(?:use[sd]?|only|stick|manager)\b", self._wanted)
            if len(commands) == 1 and commands[0] in group and is_chosen and not _left_over(self._wanted, _PURPOSES | {"stick"}):
                return [{"run": [each for each in group if each != commands[0]]}]
        return []


def _phrases(sentence: str) -> list[tuple[str, str]]:
    """Part a sentence into phrases, each denied one with the words that deny it. A list of marks stays whole."""
    listed = re.sub(r"\b([A-Z]\d+) (,(?: or| and)?|or|and|nor) (?=(?:the |an? )?([A-Z])\d+(.*))", _join, sentence)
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
    goes_on = "," not in joint or (is_alike and (joint != "," or re.match(r" (?:,|(?:or|and|nor|etc)\b)|$", rest)))
    return f"{mark} + " if goes_on else match[0]


def _is_verb_list(said: list[str], comma: int) -> bool:
    return 0 < comma < len(said) - 1 and {stem(said[comma - 1]), stem(said[comma + 1])} <= _EDITS | _READS | {"or", "+"}


def _words(text: str) -> set[str]:
    return {stem(word) for word in re.findall(r"\b[^\W\dA-Z_]+\b", text) if word not in STOP_WORDS}


def _left_over(text: str, allowed: frozenset[str] = frozenset()) -> set[str]:
    return {word for word in _words(text) - _PLAIN - allowed - {stem(each) for each in allowed} if len(word) > 2}


def _language(text: str) -> list[str]:
    return [glob for name, globs in known.LANGUAGES.items() if name in text.split() for glob in globs]


def _not(globs: list[str]) -> list[str]:
    return [f"!{each}" for each in globs if each[0] != "!"]


def _lead(command: str) -> str:
    return command if " -m " in command and command.startswith("python") else command.partition(" -")[0]


def _launcher(command: str) -> str | None:
    return next((each for each in programs.LAUNCHERS if f"{command} ".startswith(f"{each} ")), None)


def _essential(command: str) -> str:
    """Return what must be run, however it is launched and whichever paths it is given."""
    calls = calls_in(command.split())
    words = calls[-1].words if calls and calls[0].program not in (*known.RUN_SCRIPTS, *programs.SHELLS) else command.split()
    return " ".join([words[0], *(word for word in _lead(" ".join(words)).split()[1:] if "/" not in word and word != ".")]) if words[0] not in programs.SHELLS else command
