"""The shapes that require: X before Y, change these together, always with this option, always this tool."""

import re

from consolidate.checks.commands import calls_in
from consolidate.checks.proposing import known
from consolidate.checks.proposing.statement import (
    FINISHING,
    ON_FINISHING,
    PURPOSES,
    Definition,
    Statement,
    all_but,
    language_files,
    launcher_of,
    lead_of,
    left_over,
    owners,
    words_of,
)
from consolidate.text.words import stems

_CHANGING = r"\b(?:chang|edit|modif|touch|updat|add|alter|new (?:code|file))\w*"
_UPDATING = (
    r"\b(?:updat|add|bump|includ|writ|creat|record|document|regen|entry|edit|chang|sync|need|requir|come)\w*"
)
_INSISTS = r"\b(?:always|must|every|should|needs?|requires?)\b|(?:^|: )(?:use|pass|add|only|run .* with)\b"
_REASON = r"\b(?:otherwise|because|since|so (?:that|it|they|we)|or (?:it|they|else))\b"
_ON_A_BRANCH = (
    r"\b(?:on|in|use|from) (?:an? )?(?:new |fresh )?(?:feature|separate|new|topic|dedicated) branch"
)
_OPTIONS_IN_WORDS = (
    ("gh pr create", r"\bdrafts?\b", "--draft"),
    ("gh pr merge --squash", "", "--squash"),
    ("git commit", r"\bsign(?:ed)?[- ]?off\b", "--signoff"),
)
_READING = r"\b(?:read|check(?! that| whether| if)|review|consult|look)\w*"
"""To "check and update" a file, it is enough to have read it: it may need no change."""
_SOURCE = ["*", *all_but(known.PROSE_FILES)]
_RUNNING = r"\b(?:(?:re-?)?run\w*|pass\w*|green|succe\w+|clean|execut\w+|use|works?|fail\w*)\b"


def in_order(said: Statement, sentence: str) -> list[Definition] | None:
    """X before Y. Return None for a sentence of another shape."""
    for pattern in (
        r"(?:^|, )before (?P<then>[^,:]+?) [,:] (?P<first>.+)",
        r"^before (?P<then>.*?[DCT]\d+|.+?(?= (?:always|run|make sure))) (?P<first>.+)",
        r"\b(?:never|dont|do not|no|not) (?!forget)(?P<then>.+?) "
        r"(?:without|unless|until|before|(?:if|when|while|with)(?=.* fail)) (?P<first>.+)",
        r"(?P<first>.+?) before (?P<then>[^,:(]+)",
        r"(?P<first>.+?) first ,? ?(?:and )?then (?P<then>[^,:(]+)",
    ):
        if match := re.search(pattern, sentence):
            if said.marks(match["first"], "O") and not said.marks(match["first"], "CT"):
                return _with_options(said, match["then"], said.named(match["first"], "O"))
            occasion = occasion_of(said, match["then"])
            when = re.match(r"(?:when|if|after) [^,]*,", sentence)
            if occasion and when and (files := said.named(when[0], "P") or language_files(when[0])):
                occasion = occasion | {"changed": files}
            needs = _needs(said, match["first"])
            # "Don't change X without Y" leaves the order open, so Y is due only at the end.
            if (
                occasion
                and "edit" in occasion
                and re.search(" without | also ", sentence)
                and not re.search(_READING, match["first"])
            ):
                occasion = {"stop": True, "changed": occasion["edit"]}
            return _joined(occasion, needs) if occasion else []
    return None


def together(said: Statement, sentence: str) -> list[Definition]:
    """When this changes, or at that command, do the other too."""
    if re.search(r"\b(?:never|dont|do not|avoid|no need)\b(?! forget)", sentence):
        return []
    if match := re.search(r"(P\d+) and (?:the )?(P\d+).* (?:together|in sync|in step|in lockstep)", sentence):
        one, other = said.named(match[1], "P"), said.named(match[2], "P")
        return [{"stop": True, "changed": a, "unless_changed": b} for a, b in ((one, other), (other, one))]
    for pattern in (
        r"^(?:if|when|whenever|after|once|for|on) (?P<when>[^,:]+?) "
        r"(?:[,:]|then|(?=(?:always|also|run|update|make sure) )) ?(?P<do>.+)",
        r"(?P<do>.+) (?:if|when|whenever|after|(?:for|with|on|in)(?= (?:every|each|any|all|new) )"
        r"|in (?:sync|step) with) (?P<when>[^,:(]+)",
        r"(?P<when>.+?) (?P<do>(?:needs?|requires?|must|should|comes? with|gets?|has to|have to|means) .+)",
    ):
        if (match := re.search(pattern, sentence)) and (occasion := _trigger(said, match["when"], sentence)):
            if "run" in occasion and re.search(r"\b(?:every|each|any|all) (?:\S+ ){0,2}changes?\b", sentence):
                occasion = occasion | {"changed": occasion["changed"] or [*_SOURCE, "!/.*"]}
            return _joined(occasion, _needs(said, match["do"] + " sync" * (" in s" in sentence)))
    return []


def _joined(occasion: Definition, needs: list[Definition]) -> list[Definition]:
    """No command can wait for itself."""
    own = set(occasion.get("run", ()))
    return [occasion | need for need in needs if own.isdisjoint(need.get("unless_ran", ()))]


def _trigger(said: Statement, text: str, sentence: str) -> Definition | None:
    if (files := said.named(text, "P")) and re.search(rf"{_CHANGING}|\bin (?:sync|step)", sentence):
        return {"stop": True, "changed": files}
    if said.marks(text, "D") and " after " not in f" {sentence}":
        return occasion_of(said, text)
    if re.search(FINISHING, text):
        return ON_FINISHING
    is_any_change = re.search(rf"{_CHANGING}|\b(?:fix\w*|features?|task|implement\w*)\b", text)
    vague = stems(
        "change edit modify touch update make fix bug bugfix feature task implement behaviour behavior source"
    )
    is_narrow = re.search(r"\b(?:option|flag|command|tool|cli|S\d)", text)
    if is_any_change and not is_narrow and not left_over(text, frozenset([*vague, *known.LANGUAGES])):
        return {"stop": True, "changed": language_files(text) or _SOURCE}
    return None


def occasion_of(said: Statement, text: str, *, strict: bool = True) -> Definition | None:
    if re.search(FINISHING, text) and not said.marks(text, "CD"):
        return ON_FINISHING
    commands = said.named(text, "CD") or said.named(text, "T")
    if re.search(r"\breleas", text) and not commands:
        commands = ["gh release create", "npm publish", "pnpm publish", "cargo publish", "uv publish"]
    if not commands:
        files = said.named(text, "P") or language_files(text)
        return {"edit": files} if files and re.search(_CHANGING, text) else None
    scope = {"changed": said.named(text, "P") or language_files(text), "branch": said.named(text, "B")}
    if "gh pr create" in commands or "gh pr merge" in commands:
        del scope["branch"]
    return {"run": commands} | (scope if strict else {})


def _needs(said: Statement, text: str) -> list[Definition]:
    """Read what must have been done. "A and B" is two checks, and "A or B" one."""
    text = re.sub(r"\b(?:not|instead of|rather than) (?:\w+ )?C\d+", "", text)
    marks = said.marks(text, "C") or [
        mark for mark in said.marks(text, "D") if "git pull" in said.values[mark]
    ]
    tasks, files = said.marks(text, "T"), said.marks(text, "P")
    adds_tests = re.search(
        r"\b(?:add|writ|includ|need|requir|come|updat|have|get)\w* (?:\w+ ){0,3}(T\d+|test)\b", text
    )
    is_about_tests = adds_tests and "test" in said.words.get(adds_tests[1], "test")
    if not marks and is_about_tests and not re.search(_RUNNING, text):
        is_plain = not re.search(r"\b(?:first|failing|edge|meaningful|good)\b", text)
        return [{"unless_changed": known.TEST_FILES}] if is_plain else []
    if not marks and tasks and (re.search(_RUNNING, text) or not left_over(text)):
        marks = [] if re.search(r"\b(?:ci|manual\w*|relevant|browser|e2e|end)\b", text) else tasks
    if marks:
        groups = [" ".join(marks)] if re.search(r"\d or (?:\w+ )?[CT]\d", text) else marks
        return [{"unless_ran": [_essential(each) for each in said.named(group, "CDT")]} for group in groups]
    if re.search(r"\b(?:worth|relevant|matching|needed|necessary|appropriate|applicable)\b", text):
        return []
    if files and re.search(_READING, text):
        return [{"unless_read": said.named(each, "P")} for each in files]
    if files and (re.search(_UPDATING, text) or not left_over(text)):
        groups = [" ".join(files)] if " or " in text or " in P" in text else files
        return [{"unless_changed": said.named(group, "P")} for group in groups]
    return []


def _with_options(said: Statement, text: str, options: list[str]) -> list[Definition]:
    return [{"run": owners(said, text, options), "without": [each]} for each in options]


def required(said: Statement) -> list[Definition]:
    """Read a lesson that forbids nothing by name: always with this option, on a branch, through this tool."""
    if re.search(r"\b(?:if|unless|sometimes|can|may|consider|before|after)\b", said.wanted):
        return []
    commands = said.named(said.wanted, "C")
    return _options(said, commands) or _workflow(said) or _through(said, commands) or _rivals(said, commands)


def _options(said: Statement, commands: list[str]) -> list[Definition]:
    """A command with an option is a rule only where the lesson insists, and for no narrower purpose."""
    order = " ".join(re.split(_REASON, each)[0] for each in said.sentences)
    is_narrow = len(left_over(said.wanted, PURPOSES) & words_of(order)) > 2 or left_over(
        said.wanted.partition(" for ")[2], PURPOSES
    )
    if is_narrow or not any(re.search(_INSISTS, each) for each in said.sentences):
        return []
    if options := said.named(said.wanted, "O"):
        return _with_options(said, said.wanted, options)
    parts = ((lead_of(each), each.removeprefix(lead_of(each)).strip()) for each in commands)
    return [{"run": [lead], "without": [options]} for lead, options in parts if options]


def _workflow(said: Statement) -> list[Definition]:
    """Read what git and GitHub offer as an option, and people ask for in words."""
    wanted, deeds = said.wanted, said.named(said.wanted, "D")
    for deed, words, option in _OPTIONS_IN_WORDS:
        if deed in deeds and re.search(words, wanted):
            return [{"run": [lead_of(deed)], "without": [option]}]
    base = re.search(r"\b(?:against|target\w*|into) (?:the )?(B\d+)", wanted)
    if base and "gh pr create" in deeds:
        return [{"run": ["gh pr create"], "without": [f"--base {each}" for each in said.named(base[1], "B")]}]
    is_about_names = re.search(r"\b(?:nam|prefix|from|off)", wanted)
    branches_off = "git checkout -b" in deeds and re.search(_INSISTS, said.text) and not is_about_names
    if upkeep := re.fullmatch(
        r"(?:always|remember to) (?:update|add (?:an entry )?to) (?:the )?(P\d+)", wanted
    ):
        return [{"stop": True, "changed": _SOURCE, "unless_changed": said.named(upkeep[1], "P")}]
    if branches_off or re.search(_ON_A_BRANCH, wanted):
        return [{"run": ["git commit"], "branch": said.habits.main_branches}]
    return []


def _through(said: Statement, commands: list[str]) -> list[Definition]:
    launchers = [
        each for each in map(launcher_of, commands) if each and each.split()[0] not in known.RUN_SCRIPTS
    ]
    if not launchers or not re.search(r"\b(?:always|must|through|via|with|prefix\w*|only)\b", said.wanted):
        return []
    launched = (calls_in(each.split())[1:] for each in commands)
    inner = [calls[-1].program for calls in launched if calls] + [
        each for each in commands if not launcher_of(each)
    ]
    inner += ["python"] if "python" in said.wanted else []
    return [{"run": inner, "except": launchers}] if inner else []


def _rivals(said: Statement, commands: list[str]) -> list[Definition]:
    is_chosen = len(commands) == 1 and re.search(r"\b(?:use[sd]?|only|stick|manager)\b", said.wanted)
    if not is_chosen or left_over(said.wanted, PURPOSES | {"stick"}):
        return []
    groups = (group for group in known.MANAGERS if commands[0] in group)
    return [{"run": [each for each in group if each != commands[0]]} for group in groups]


def _essential(command: str) -> str:
    """Return what must be run, however it is launched and whichever paths it is given."""
    calls = calls_in(command.split())
    if not calls or calls[0].program in known.RUN_SCRIPTS:
        return lead_of(command)
    program, *rest = lead_of(" ".join(calls[-1].words)).split()
    return " ".join([program, *(word for word in rest if "/" not in word and word != ".")])
