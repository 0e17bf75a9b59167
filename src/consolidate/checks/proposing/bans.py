"""The shapes that forbid: never run this, X and not Y, not on this branch, leave these files, never write this."""

import re

from consolidate.checks.commands import Pattern, calls_in
from consolidate.checks.proposing import known
from consolidate.checks.proposing.statement import (
    EDITS,
    PURPOSES,
    READS,
    Definition,
    Statement,
    all_but,
    language_files,
    launcher_of,
    lead_of,
    left_over,
    owners,
    phrases,
    words_of,
)
from consolidate.text import programs
from consolidate.text.words import stems

_CONDITION = r"\b(?:if|when|whenever|while|during|unless|until|except)\b"
_BARE_DENIAL = (
    r"(?:so |just |please )*(?:(?:never|dont)(?: do (?:it|that))?(?: again)?|off[- ]limits|forbidden)"
)
_ACTS_ON = (
    r"(?:ever )?(?:modif|chang|edit|alter|updat|remov|delet|rewrit|fix|install|test|log|comment|check|kill|debug|find"
    r"|search|read|hid|lint)\w*(?: (?!with|using|via|by|through)[a-z]+)* [CS]\d"
)
"""To change, remove or test something is not to use it."""
_DESCRIBES = (
    r"\b(?:(?:does|did|is|are|will|when) not|cannot|cant|no longer|to avoid|without|unless|except)\b|\( not$"
)


def banned(said: Statement, sentence: str) -> list[Definition]:
    if re.fullmatch(_BARE_DENIAL, sentence):
        # "X has burned me. Never again." is about the one name that came before.
        names = said.marks(said.text, "CP")
        sentence = f"never touch {names[0]}" if len(names) == 1 else sentence
    found: list[Definition] = []
    for phrase, denied in phrases(sentence):
        # "Changes that you did not intend" are not all changes.
        is_narrowed = re.search(r"\b[A-Z]\d+ (?:\w+ )*(?:that|which)\b|(?<!by )(?<!for )\b(?:you|i)$", phrase)
        is_acted_on = re.match(_ACTS_ON, phrase) and said.named(phrase, "C") != ["git config"]
        if denied and not (is_narrowed or is_acted_on) and _is_ban(said, denied, sentence):
            found += _ban_code(said, phrase, sentence) or _ban_files(said, phrase, sentence)
            found += _ban_commands(said, phrase, sentence) if not said.marks(phrase, "PS") else []
    if not found and re.search(r"\bhands off\b|^P\d+ .*\bnever by hand$", sentence):
        return [{"edit": said.named(said.text, "P")}]
    return found


def _is_ban(said: Statement, denial: str, sentence: str) -> bool:
    """Tell an order from a description, such as "it does not use X" or "the label is X, not Y"."""
    if re.search(_DESCRIBES, denial):
        return False
    if not re.search(
        r"(?<!do )(?<!must )(?<!should )\bnot$|\b(?:instead of|rather than|over|in place of)$", denial
    ):
        return True
    is_order = re.search(
        r"(?:^|[,:] )(?:always |please |we |only )*(?:use|prefer|run|open|install|update|[CD]\d)",
        sentence,
    )
    return bool(is_order or re.search(r"\bC\d", sentence)) and not re.match(r"(?:if|when|for)\b", sentence)


def _ban_code(said: Statement, phrase: str, sentence: str) -> list[Definition]:
    code = [each for each in said.named(phrase, "S") if len(each) > 1 or not each.isascii()]
    # What is exempt, and what else is forbidden, do not narrow this ban.
    phrase = re.split(r" (?:outside|other than|apart from) |(?<=\d) or (?![A-Z]\d)(?!.*\bS\d)", phrase)[0]
    scope = re.search(r"\b(?:in|inside|under|within|from|to) (.*)", phrase)
    if not code:
        return []
    in_messages = re.search(r"\b(?:in|to|from|on|into) (?:\w+ )*?(?:commit messages?|D\d+)", sentence)
    if in_messages or "Co-Authored-By" in code:
        commands = said.named(sentence, "D") + ["git commit"] * ("commit message" in sentence)
        return [{"run": commands or ["git commit"], "text": code}]
    if re.match(r"(?:ever )?(?:run|execute) ", phrase):
        is_sql = all(each.isupper() for each in code) and not left_over(phrase)
        return [{"run": known.SQL_CLIENTS, "text": code}] if is_sql else []
    place = scope[1] if scope else ""
    allowed = (
        PURPOSES
        | EDITS
        | {*known.LANGUAGES, *stems("production library source anything spec import mark query")}
    )
    if left_over(phrase, allowed) or re.search(r"\b(?:if|when|unless|longer)\b", phrase):
        return []
    # Words in quotation marks may be something that the agent says, which no edit shows.
    is_speech = all(re.fullmatch(r"[A-Za-z']+(?: [A-Za-z'!]+)+", each) for each in code)
    if is_speech and re.search(f"[\"“']{re.escape(code[0])}", said.lesson):
        return []
    only = re.search(r"(?:^in|^inside|^under) ([^,]*) ,", sentence)
    globs = _places(said, place or (only[1] if only else "")) or [
        "*",
        *all_but([] if code == ["—"] else known.PROSE_FILES),
    ]
    exempt = re.search(r"\b(?:except|outside|other than|apart from|only in|fine in|ok in)\b(.*)", sentence)
    if exempt and not _places(said, exempt[1]):
        return []
    spared = known.TEST_FILES if re.search(r"\b(?:production|non-test|library)\b", sentence) else []
    return [{"edit": globs + all_but(_places(said, exempt[1]) if exempt else spared), "adds": code}]


def _places(said: Statement, text: str) -> list[str]:
    is_tests = re.search(r"(?<!non-)\btest\b", text) or any(
        re.search("test|spec", said.words[mark]) for mark in said.marks(text, "T")
    )
    return said.named(text, "P") or (known.TEST_FILES if is_tests else language_files(text))


def _ban_files(said: Statement, phrase: str, sentence: str) -> list[Definition]:
    files, words = said.named(phrase, "P"), words_of(phrase)
    commands = said.named(phrase, "CD")
    if not files and re.search(r"\b(?:it|them|those|these|that|there)\b|^\w+$", phrase) and not commands:
        files = said.named(said.text.rpartition(phrase)[0] or said.text, "P")
    if (
        not files
        and words & EDITS
        and not commands
        and re.search(r"\b(?:edit|modify|change|touch) (?:the |my )?T\d", phrase)
    ):
        files = _places(said, phrase)
    allowed = EDITS | READS | set(stems("generate secret real ask check stage track value put outside"))
    if not files or left_over(phrase, allowed) or re.search(rf"{_CONDITION}|\bsame\b", phrase):
        return []
    if exempt := re.search(r"\b(?:except|other than|apart from)\b(.*)", sentence):
        if not (spared := said.named(exempt[1], "P")):
            return []
        files += all_but(spared)
    if "outside" in phrase:
        # A command can name what lies outside the project, which no glob covers.
        if commands:
            return []
        files = ["*", *all_but(files)]
    if (
        "git commit" in commands
        or words & {"stag", "track"}
        or re.search(r"check\w* in|(?:in|to) git\b", phrase)
    ):
        return [{"run": ["git add", "git commit"], "files": files}]
    if words & EDITS and words & EDITS <= {"delet", "remov"} and not words & READS:
        return [{"run": ["rm", "git rm"], "files": files}]
    kinds = {
        "edit": words & EDITS or re.match(r"(?:put|add) (?:anything|(?:any |new )?files) ", phrase),
        "read": words & READS or set(commands) & {"cat", "grep"},
    }
    if commands and not any(kinds.values()):
        return [{"run": commands, "files": files}]
    return [{kind: files} for kind, is_meant in kinds.items() if is_meant]


def _ban_commands(said: Statement, phrase: str, sentence: str) -> list[Definition]:
    options, branches = said.named(phrase, "O"), said.named(phrase, "B")
    refers_back = re.search(r"\b(?:to|on|into) (?:it|them|those|either)\b|\bthere\b", phrase)
    if not branches and (refers_back or re.search(r"\bdirect D|D\d+ directly$", sentence)):
        branches = said.named(said.text, "B")
    explicit = said.named(phrase, "C")
    if re.fullmatch(r"(?:ever )?(?:run|use|call) (?:it|that|them|those)(?: \w+)?", phrase):
        earlier = said.text.partition(phrase)[0]
        explicit = said.named(earlier, "C") if len(said.marks(earlier, "C")) == 1 else []
    if launched := re.search(r"(C\d+) (?:with|under|through|via) (C\d+)", phrase):
        explicit = [
            f"{outer} {inner}" for outer in said.values[launched[2]] for inner in said.values[launched[1]]
        ]
    commands = explicit + said.named(phrase, "D")
    # "Never deploy" is an order, and "no tests" is not about running them.
    is_verb = re.match(r"deploy|publish|add|install|introduc", said.words.get(phrase.split()[0], ""))
    if not commands and (is_verb or re.search(r"\b(?:run|start|launch|spin)", phrase)):
        # Whether a command runs all the tests or a few is beyond a check.
        is_part = any(
            re.search("full|whole|entire|all", said.words[each]) for each in said.marks(phrase, "T")
        )
        commands = [] if is_part else said.named(phrase, "T")
    if (
        not commands
        and branches
        and (words_of(phrase) & (EDITS | {"work", "cod", "develop"}) or not left_over(phrase))
    ):
        commands = ["git commit"] if not options else []
    if "draft" in phrase and "gh pr create" in said.named(sentence, "D"):
        return [{"run": ["gh pr create"], "with": ["--draft"]}]
    if options and not commands:
        commands = owners(said, phrase, options)
    purpose = phrase.partition(" for ")[2]
    if set(explicit) & known.ALL_PURPOSE and (left_over(purpose, PURPOSES) or "github" in purpose):
        return []
    is_swap = explicit and said.marks(said.wanted, "C")
    allowed = (PURPOSES | {"updat"} if explicit or options else frozenset()) | (
        {"develop", "mak"} if branches else set()
    )
    # In another language, the verb is one word that cannot be accounted for.
    slack = int(bool(explicit) and not said.is_english)
    if re.search(_CONDITION, phrase) or (not is_swap and len(left_over(phrase, allowed)) > slack):
        return []
    if re.search(r"^(?:if|when|while|during)\b|\b(?:except|unless)\b", sentence) and not (is_swap or options):
        return []
    if "|" in phrase:
        return []
    if not explicit and re.search(
        r"^(?:on|in|for) D\d|\b(?:this|that|these|those) (?:file|folder|director)", phrase
    ):
        return []
    if len(said.marks(phrase, "DT")) > 1 and not re.search(r"\d (?:or|and|nor|,) ", phrase):
        return []
    if branches and re.search(r"\boff (?:the )?B\d", phrase):
        return [_ban(said, each, options) | {"branch": ["*", *all_but(branches)]} for each in commands]
    if branches and "gh pr merge" in commands:
        return [{"run": ["gh pr merge"]}, {"run": ["git merge"], "branch": branches}]
    if branches and "gh pr create" in commands:
        return [{"run": ["gh pr create"], "with": [f"--base {each}" for each in branches]}]
    if explicit == ["sed"] and not options and words_of(phrase) & EDITS:
        options = ["-i"]
    return [_ban(said, each, options) | {"branch": branches} for each in commands]


def _ban(said: Statement, command: str, options: list[str]) -> Definition:
    spared = []
    for wanted in said.named(said.wanted, "C"):
        calls = calls_in(wanted.split())
        if wanted != command and (wanted in programs.LAUNCHERS or any(map(Pattern(command).matches, calls))):
            spared.append(launcher_of(wanted) or wanted)
    own = command.removeprefix(lead_of(command)).split()
    if options or (len(own) == 1 and own[0].startswith("--")):
        return {"run": [lead_of(command)], "with": options or own, "except": [] if options else spared}
    return {"run": [command], "except": spared}
