"""Whether a prompt plainly asks for what a check would stop. In doubt it does not, since `rule allow` is at hand.

It must ask for the breach itself: "commit this" does not lift a check on commits to main, and "commit to main" does.
"""

from __future__ import annotations

import re
from functools import cached_property

from consolidate.checks import paths
from consolidate.checks.commands import Call, Pattern, pattern_of
from consolidate.hook_files.cues import literal_of
from consolidate.text import programs
from consolidate.text.words import stem, stems

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from consolidate.checks.matching import Definition

MAX_CHARACTERS = 8000
"""Of a longer prompt, only the start and the end are read."""
_MAX_CLAUSES = 30
ANYTHING = "*"

# Compiled on first use, since most prompts name nothing that a check is about.
_ALLOW = r"(?i)[\s`'\"]*rule[^\S\n]+allow[`'\"]*[^\S\n]*(?:[.!,:;]|[-–—]\s|\n|\Z)"
_SENTENCE = r"(?:[^.!?;\n]|[.!?;](?=\S)|(?<= )\.)+[.!?;]*"
_JOINT = r"\s*(,|\s[-–—]+\s|:\s|\b(?:and|or|but|so|then)\s|&+\s)"
_LEAD_IN = r"""(?x)(?:(?:please|pls|plz|ok|okay|yes|yeah|yep|sure|now|just|also|simply|next|finally|first|instead|fine
    |go\ ahead|go\ on|let'?s|lets|feel\ free\ to|(?:can|could|would|will)\ (?:you|u|we)|this\ (?:time|once)
    |(?:you|u)\ (?:can|may|should|need\ to|have\ to)|(?:you're|you\ are)\ (?:allowed|free)\ to|i\ approve
    |i(?:'d|\ would)?\ (?:want|need|like)\ you\ to|it'?s\ (?:ok|okay|fine)\ to|(?:it'?s\ )?time\ to
    |i(?:'m\ (?:asking|telling)|\ (?:allow|authori[sz]e))\ you\ to|you\ have\ (?:my\ )?permission\ to
    |go|directly|manually|\d+[.)]|[-*])(?:\s+|$))*"""
_HOLDS_BACK = r"""(?x)(?:do\ not|don'?t|never|stop|avoid|no\ need|not|i'?ll|i\ will|i\ can|i'm\ going|let\ me|we'?ll
    |always|from\ now\ on|in\ (?:the\ )?future|next\ time|remember|whenever|every\ time|before|wait)\b"""
"""Starts a clause after which the rest of a list is no request either."""
_STATES = r"""(?x)(?:i|we|you|it|he|she|they|this|that|the|why|how|what|when|where|which|who|did|does|do\ (?:i|we|you)
    |is|are|was|should|shall|tell|explain|show|describe|document|ask)\b"""
_NOT_A_VERB = (
    r"(?:messages?|hash|history|conflicts?|notifications?|back|queue|notes?|did"
    r"|(?:\w+ )?(?:is|was|has|failed|fails))\b"
)
_NOT_NOW = (
    r"\b(?:later|tomorrow|only (?:when|after|if|once)|(?:when|after|once|if) i|yourself never|myself)\b"
)
_RUNS = (
    r"(?:^|\b(?:run|rerun|use|using|do|execute|try|start|with|via|call|launch) (?:an? |the |plain |bare )?)"
)
_EDITS = r"(?:edit|update|change|modify|fix|add|remove|delete|write|rewrite|bump|patch|rename|set|replace|create|put)\b"
_READS = r"(?:read|open|look|check|cat|show|print|inspect|see|view|grep|source|load|use|copy)\b"
_WAIVES = r"\b(?:skip|skipping|without|no need|no|don'?t (?:bother|need to|run|add|update|worry about))\b"
_NOT_WITH = r"\b(?:not|don'?t|never|without|no) (?:\w+ ){0,2}-"
_PULL_REQUEST = (
    r"(?:create|open|make|raise|submit|put up) (?:\S+ ){0,4}?(?:pr|pull request)\b|pr (?:it|this)\b"
)
_ALSO_PROSE = ("merge", "apply", "reset", "clean", "restore")
_OF_THE_WORK = (
    r"(?: (?:it|this|that|them))?(?:$| (?:now|please|to|into|when|once|if|with|anyway|for)\b| -)"
    r"|.*(?:#?\d|/|\b(?:prs?|pull request|branch|main|master|head|plan|changes|manifests?|terraform|stack)\b)"
)
"""What follows one of those verbs when it names a command: "merge it", and not "merge these two functions"."""
_WAIVABLE = ("unless_ran", "unless_changed", "unless_read")
_FILLERS = "read reading to for the a an any run add update do bun npm pnpm yarn make cargo"
_DEEDS = ("publish", "deploy", "release", "apply", "destroy", "migrate")
"""Subcommands that their verb asks for, whatever the program. "Install it" does not ask for npm."""


def covers(asked: Sequence[str], target: str) -> bool:
    return any(each in (ANYTHING, target) or f"/{each.strip('/')}/" in f"/{target}/" for each in asked)


def _cues(check: Definition) -> Iterator[str]:
    """Yield strings of which a prompt that lifts the check must hold one."""
    if not check.keys().isdisjoint(_WAIVABLE):
        yield from ("skip", "without", "no ", "don't", "dont", "don’t")
    elif "adds" in check:
        yield from (each.lower().strip("(") for each in check["adds"])
    elif "run" in check:
        for text in check["run"]:
            words = text.lower().partition(" -")[0].split()
            yield from (" pr", "pr ", "pull") if words[-1:] == ["create"] else (words[-1].rstrip("*")[:4],)
    else:
        yield from (literal_of(glob).lower() for glob in check.get("edit") or check.get("read", ()))


class Prompt:
    """It is taken apart only once a check's words turn up in it."""

    def __init__(self, text: str) -> None:
        half = MAX_CHARACTERS // 2
        self._given = text if len(text) <= MAX_CHARACTERS else f"{text[:half]}\n\n{text[-half:]}"
        self._lowered = self._given.lower()
        self.allows_all = "allow" in self._lowered[:40] and re.match(_ALLOW, text) is not None

    def lifts(self, check: Definition) -> list[str]:
        """Return the commands and files for which it lifts a check."""
        if self.allows_all:
            return [ANYTHING]
        return self._targets(check) if any(map(self._lowered.__contains__, _cues(check))) else []

    @cached_property
    def _typed(self) -> str:
        return _without_pasted(self._given).replace("’", "'").replace("`", "").replace('"', "")

    @cached_property
    def _requests(self) -> list[tuple[str, str]]:
        """Each clause that asks for something, with the rest of its sentence."""
        sentences = re.findall(_SENTENCE, self._typed)
        return list(dict.fromkeys(each for sentence in sentences for each in _requests(sentence)))

    @cached_property
    def _refused(self) -> set[str]:
        from consolidate.text.negation import Reader

        return set().union(*Reader().sides(self._typed, stem)[1])

    def _targets(self, check: Definition) -> list[str]:
        if waivable := [text for key in _WAIVABLE for text in check.get(key, ())]:
            if not self._waived:
                return []
            names = {each for text in waivable for each in stems(text)} - {"run", "md"}
            names |= (
                {"test", "check"} if names & {"verifi", "check", "pytest", "jest", "vitest", "ci"} else set()
            )
            return [ANYTHING] if names & self._waived else []
        found = []
        cues = ["amend", *_cues(check)]
        for clause, whole in self._requests:
            if not any(map(clause.lower().__contains__, cues)) or not self._meets_conditions(
                check, whole.lower()
            ):
                continue
            for text in check.get("run", ()):
                found += (
                    [text]
                    if self._asks_to_run(check, pattern_of(text), clause.lower(), whole.lower())
                    else []
                )
            if "adds" in check:
                is_named = any(each.lower().strip("(") in clause.lower() for each in check["adds"])
                found += (
                    [ANYTHING]
                    if is_named and re.match(r"(?i)(?:add|use|put|include|insert)\b", clause)
                    else []
                )
            elif "run" not in check and re.match(_EDITS if "edit" in check else _READS, clause.lower()):
                found += _files_named(clause, check.get("edit") or check.get("read", ()))
        return list(dict.fromkeys(found))

    def _meets_conditions(self, check: Definition, said: str) -> bool:
        if "branch" in check:
            named = re.findall(r"\b(?:to|on|onto|in|into|origin|push) (?=(?:the )?([\w./-]*\w))", said)
            is_named = any(paths.is_on([glob.lower() for glob in check["branch"]], word) for word in named)
            # "Commit, and open a PR to main" names the branch for something else.
            if not is_named or re.search(r"\b(?:pr|pull request|new branch|feature branch|not)\b", said):
                return False
        if "text" in check and not any(each.lower() in said for each in check["text"]):
            return False
        if "files" in check and not _files_named(said, [each.lower() for each in check["files"]]):
            return False
        return "except" not in check or re.search(r"\b(?:bare|plain|directly|without)\b", said) is not None

    def _asks_to_run(self, check: Definition, pattern: Pattern, clause: str, whole: str) -> bool:
        lead = pattern.text.partition(" -")[0].lower()
        literal = lead.partition("*")[0] in clause and re.search(
            _RUNS + re.escape(lead).replace(r"\*", r"\S*") + r"(?![\w/-])", clause
        )
        if not (literal or _names_deed(pattern, clause)) or re.match(rf"\S+ {_NOT_A_VERB}", clause):
            return False
        if literal and re.search(r"\b(?:not|never|instead of|than)\b", clause[: literal.end()]):
            return False
        if not self._names_argument(pattern, pattern.arguments, whole):
            return False
        if "with" in check and not any(self._names_argument(pattern, each, whole) for each in check["with"]):
            return False
        if "without" in check:
            names = {word for each in check["without"] for word in _option_words(pattern, each)}
            is_ready = "draft" in names and re.search(
                r"ready for review|non-?draft|not (?:as )?(?:a )?draft", whole
            )
            return bool(is_ready or names & self._waived)
        return True

    def _names_argument(self, pattern: Pattern, argument: str, said: str) -> bool:
        words = _option_words(pattern, argument)
        if not argument or Call([*pattern.text.partition(" -")[0].split(), *said.rstrip(".!").split()]).has(
            argument
        ):
            named = words - {"no", "verifi"}
            return not (named and named & self._refused) and not re.search(_NOT_WITH, said)
        if words == {"no", "verifi"}:
            return re.search(r"no.verify|\b(?:skip|bypass)\w* (?:\S+ ){0,2}hooks?\b", said) is not None
        # Another option, such as `--force-with-lease`, only holds the word.
        return bool(words) and words <= set(stems(re.sub(r"(?<!\S)--\S+", "", said))) - self._refused

    @cached_property
    def _waived(self) -> set[str]:
        """The stems of what it does without, as in "skip the tests" but not in "don't skip the tests"."""
        fillers, found, text = stems(_FILLERS), set(), " ".join(self._typed.lower().split())
        for match in re.finditer(_WAIVES + r"(?=((?: [\w./:-]+){1,5}))", text):
            clause = re.split(r"[.!?;,] ", text[max(match.start() - 200, 0) : match.start()])[-1]
            is_news = match[0] == "no" and re.search(r" (?:is|are|was|were|fail\w*|ran)\b", match[1])
            if not is_news and not re.search(
                r"\b(?:why|you|there|has|have|are|is|were)\b(?! (?:can|may|no need))", clause
            ):
                found.add(next((word for word in stems(match[1]) if word not in fillers), ""))
        return found and found & self._refused


def _without_pasted(text: str) -> str:
    """Leave out what was pasted. A block that follows "run this:" is part of the request."""
    if "\n" not in text.strip():
        return text
    from consolidate.text.pasted import typed_lines

    text = re.sub(
        r"(?is)\b(run|execute)(?: this| these| the following)?:\s*```\w*\n(.{1,300}?)\n```", r"\1 \2", text
    )
    return "\n".join(text[start:end] for start, end in typed_lines(text))


def _requests(sentence: str) -> Iterator[tuple[str, str]]:
    sentence = " ".join(sentence.split())
    is_polite = re.search(r"(?i)\b(?:can|could|would|will) (?:you|u|we)\b", sentence)
    if (sentence.endswith("?") and not is_polite) or re.search(_NOT_NOW, sentence.lower()):
        return
    parts = re.split(_JOINT, sentence, maxsplit=_MAX_CLAUSES, flags=re.IGNORECASE)
    held_back = is_stated = False
    for at in range(0, len(parts), 2):
        joint, clause = parts[at - 1].strip().lower() if at else "", parts[at].strip()
        lead_in = re.match(_LEAD_IN, clause.lower())
        start = lead_in.end() if lead_in else 0
        if joint == "but" or re.search(
            r"\b(?:just|instead|simply|please|you|go ahead)\b", clause[:start].lower()
        ):
            held_back = is_stated = False
        clause = clause[start:]
        held_back = held_back or re.match(_HOLDS_BACK, clause.lower()) is not None
        is_stated = (is_stated and joint in ("and", "or")) or re.match(_STATES, clause.lower()) is not None
        if clause and not held_back and not is_stated:
            yield clause, " ".join([clause, *(each.strip() for each in parts[at + 1 :])])


def _names_deed(pattern: Pattern, clause: str) -> bool:
    verb = pattern.operands[-1] if pattern.operands else ""
    if pattern.operands == ["pr", "create"]:
        return re.match(_PULL_REQUEST, clause) is not None
    if pattern.operands == ["pr", "merge"] and re.match(
        r"merge (?:in |the latest )?(?:origin|main|master)", clause
    ):
        return False
    if pattern.program == "git" and pattern.operands[1:]:
        return False
    if verb == "commit" and clause.startswith("amend"):
        return True
    is_deed = verb in _DEEDS or (verb not in ("add", "") and pattern.program in ("git", "gh"))
    asked = re.match(
        rf"(?:(?:force|hard|squash)[- ]?|(?:do|make) (?:an?|the) (?:\S+ )?)?{re.escape(verb)}\b", clause
    )
    if not (is_deed and asked):
        return False
    return verb not in _ALSO_PROSE or re.match(_OF_THE_WORK, clause[asked.end() :].rstrip(".!?")) is not None


def _option_words(pattern: Pattern, argument: str) -> set[str]:
    spellings = programs.pairs(programs.SAME_OPTIONS, " ".join([pattern.program, *pattern.operands]))
    return {each for word in argument.split() for each in stems(spellings.get(word, word)) if len(each) > 1}


def _files_named(clause: str, globs: Sequence[str]) -> list[str]:
    clause = re.sub(r"\b([\w.-]+) (?:folder|directory)\b", r"\1/", clause)
    named = (word.lstrip("@('").rstrip(".,:!?)'").removeprefix("./") for word in clause.split())
    ends = {glob.rpartition("/")[2] for glob in globs}
    return [
        word
        for word in named
        if ("." in word or "/" in word) and (word in ends or paths.matches(globs, word))
    ]
