"""One command's words, in a form that does not depend on how it was spelt."""

from __future__ import annotations

from consolidate.text import programs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any

_SCRIPT_SHORTHANDS = {"test": "test", "t": "test", "start": "start"}
_LAUNCHING = frozenset((*programs.LAUNCHERS, *programs.INTERPRETERS, "find"))
_WITH_SYNTAX = frozenset((*programs.VALUE_OPTIONS, *programs.SAME_OPTIONS, *programs.LOOK_UPS))
_ONLY_ALONE = frozenset(("--version",))
_syntaxes: dict[str, _Syntax] = {}
_names: dict[str, tuple[str, str, list[str]]] = {}
_patterns: dict[str, Pattern] = {}


class _Syntax:
    """How a program, or one of its subcommands, reads its arguments."""

    def __init__(self, key: str) -> None:
        self.key, words = key, key.split(" ")
        # Git's own options end at its subcommand. Most programs take theirs anywhere.
        keys = [" ".join(words[:n]) for n in range(1 + key.startswith("git "), len(words) + 1)]
        self._spellings = {
            a: b for each in keys for a, b in programs.pairs(programs.SAME_OPTIONS, each).items()
        }
        if words[0] in programs.SHORT_HELP:
            self._spellings |= {"-h": "--help", "-help": "--help"}
        options = (option for each in keys for option in programs.VALUE_OPTIONS.get(each, "").split())
        self.value_options = frozenset(self._spellings.get(option, option) for option in options)
        self._has_one_dash = words[0] in programs.ONE_DASH_OPTIONS
        self.subcommands = programs.pairs(programs.SAME_SUBCOMMANDS, key)
        self.own_subcommands = frozenset(programs.OWN_SUBCOMMANDS.get(key, "").split())
        idle = {"--help", "--dry-run", "--version", *programs.LOOK_UPS.get(key, "").split()}
        self.idle_words = frozenset(idle)
        """Those with which it changes nothing."""

    def options(self, word: str) -> tuple[list[str], str | None]:
        """Return the options that a word holds, and the value that is joined to the last."""
        spell = self._spellings.get
        if len(word) == 2:
            return [spell(word, word)], None
        if word[1] == "-" or self._has_one_dash:
            name, equals, value = word.partition("=")
            return [spell(name, name)], value if equals else None
        options = []
        for at, letter in enumerate(word[1:], 2):
            options.append(spell("-" + letter, "-" + letter))
            if options[-1] in self.value_options or not word[at : at + 1].isalpha():
                break
        return options, word[at:].removeprefix("=") or None


class Call:
    """A program with its arguments."""

    __slots__ = (
        "_assignments",
        "_syntax",
        "lead",
        "operands",
        "path",
        "places",
        "program",
        "subcommand",
        "values",
        "words",
    )

    def __init__(self, words: list[str], assignments: tuple[str, ...] = ()) -> None:
        self.words, self._assignments = words, assignments
        self.path, self.program, implied = _names.get(words[0]) or _name(words[0])
        self.operands: list[str] = []
        """The arguments that are neither options nor their values. Subcommands come first."""
        self.values: dict[str, list[str]] = {}
        """Each option in its usual spelling, with the values that it was given."""
        self.places: list[int] = []
        """Where each operand stands in `words`."""
        self.subcommand = self.lead = self.program
        """The program with its first operand, and with its first two."""
        self._syntax = _syntaxes.get(self.program) or _syntax(self.program)
        for word in implied:
            self._add_leading(word, 0)
        if len(words) > 1:
            self._read()
        elif self.program == "yarn":
            self._add_leading("install", 0)
        if self.subcommand == "git push" and any(each[:1] == "+" for each in self.operands):
            self.values["--force"] = []

    def has(self, argument: str) -> bool:
        """Tell whether it has an argument such as `-rf`, `--env=prod` or `-n auto`, in any spelling."""
        for word in argument.split():
            if word in self._assignments:
                continue
            options, value = self._syntax.options(word) if word[0] == "-" != word else ([], word)
            for option in options:
                if option not in self.values:
                    return False
            if value and not any(value in each for each in (self.operands, *self.values.values())):
                return False
        return True

    def is_harmless(self, named: Sequence[str] = ()) -> bool:
        """Tell whether it only prints help, pretends or looks something up, by a word that is not in those named."""
        idle = self._syntax.idle_words
        if idle.isdisjoint(self.words) and idle.isdisjoint(self.values):
            return False
        # A look-up's word follows the words of its syntax at once: `npm view`, but not `npm install view`.
        first = self.operands[self._syntax.key.count(" ") :][:1]
        signs = idle.intersection([*first, *self.values]) - (_ONLY_ALONE if len(self.words) > 2 else set())
        return not signs <= {word for each in named for word in each.split()}

    def _read(self) -> None:
        words, values, operands = self.words, self.values, self.operands
        options_ended, option = False, ""
        for at in range(1, len(words)):
            word = words[at]
            if option:
                values[option].append(word)
                option = ""
            elif word[:1] != "-" or options_ended or word == "-":
                if len(operands) < 2:
                    self._add_leading(word, at)
                else:
                    operands.append(word)
                    self.places.append(at)
            elif word == "--":
                values["--"] = []
                # A package manager hands what follows to the script, whose options they are.
                options_ended = self.program in ("git", "rm", "grep", "rg")
            else:
                options, value = self._syntax.options(word)
                for each in options if value != "false" else ():
                    values.setdefault(each, [])
                if value is None:
                    option = options[-1] if options[-1] in self._syntax.value_options else ""
                elif value != "false":
                    values[options[-1]].append(value)

    def _add_leading(self, word: str, at: int) -> None:
        """Add one of the first operands, which may be a subcommand with a syntax of its own."""
        if not self.operands:
            if self.program == "cargo" and word[:1] == "+":
                return
            word, own = self._syntax.subcommands.get(word, word), self._syntax.own_subcommands
            is_script = word not in own if own else self.program == "npm" and word in _SCRIPT_SHORTHANDS
            self.subcommand = f"{self.program} {'run' if is_script else word}"
            if is_script:
                self.operands.append("run")
                self.places.append(at)
                word = _SCRIPT_SHORTHANDS.get(word, word)
        self.operands.append(word)
        self.places.append(at)
        self.lead = key = f"{self.lead} {word}"
        if key in _WITH_SYNTAX:
            self._syntax = _syntaxes.get(key) or _syntax(key)


class Pattern:
    """A command as a check names it: leading words, and after the first option, arguments in any place."""

    def __init__(self, text: str) -> None:
        self.text = text
        assignments, words = split_assignments(text.split())
        words = words or [text]
        end = next((at for at, word in enumerate(words) if at and word[0] == "-"), len(words))
        lead = Call(words[:end])
        self.path, self.program = lead.path, lead.program
        self.operands = lead.operands if end > 1 or lead.program != "yarn" else []
        self.arguments = " ".join([*assignments, *words[end:]])

    def matches(self, call: Call) -> bool:
        if call.program != self.program:
            return False
        # `python` covers `python3` and `.venv/bin/python`, but not the other way round.
        if self.path != self.program and not f"/{call.path}".endswith("/" + self.path.lstrip("/")):
            return False
        ours, theirs = self.operands, call.operands
        if ours == theirs[: len(ours)]:
            fits = True
        elif self.program in programs.MANY_TARGETS:
            # Gradle's `:app:test` is the task `test` of one project.
            theirs = [*theirs, *(each.rpartition(":")[2] for each in theirs if each[:1] == ":")]
            fits = all(any(_fits(one, other) for other in theirs) for one in ours)
        else:
            fits = len(theirs) >= len(ours) and all(map(_fits, ours, theirs))
        return fits and (not self.arguments or call.has(self.arguments))


class Patterns:
    """The commands that checks name. One is taken apart only once its program turns up."""

    def __init__(self, checks: Sequence[Mapping[str, Any]]) -> None:
        self._proofs = {text for check in checks for text in check.get("unless_ran", ())}
        self._places: dict[str, list[int]] = {text: [] for text in sorted(self._proofs)}
        for at, check in enumerate(checks):
            for text in dict.fromkeys(check.get("run", ())):
                self._places.setdefault(text, []).append(at)
        self._texts: dict[str, list[str]] = {}
        for text in self._places:
            first = next((word for word in text.split() if "=" not in word), text)
            self._texts.setdefault(programs.usual_name(first).partition(" ")[0], []).append(text)
        self._near: dict[str, list[tuple[Pattern, list[int], bool]]] = {}

    def matching(self, call: Call) -> Sequence[tuple[Pattern, list[int], bool]]:
        """Return each that fits, with the places of the checks that it is the occasion of, and if any waits for it."""
        if call.program not in self._texts:
            return ()
        if (near := self._near.get(call.subcommand)) is None:
            near = self._near[call.subcommand] = [
                (each, self._places[each.text], each.text in self._proofs)
                for each in map(pattern_of, self._texts[call.program])
                if call.program in programs.MANY_TARGETS or all(map(_fits, each.operands[:1], call.operands))
            ]
        return near and [each for each in near if each[0].matches(call)]


def pattern_of(text: str) -> Pattern:
    return _patterns.get(text) or _patterns.setdefault(text, Pattern(text))


def calls_in(words: list[str], assignments: tuple[str, ...] = ()) -> list[Call]:
    """Return a command, and then each that it launches: `sudo python -m pip` is three."""
    found: list[Call] = []
    while words and len(found) < 8:
        found.append(call := Call(words, assignments))
        if _LAUNCHING.isdisjoint((call.program, call.subcommand, call.lead)):
            break
        more, words = split_assignments(_launched(call))
        assignments += more
    return found


def split_assignments(words: list[str]) -> tuple[tuple[str, ...], list[str]]:
    count = 0
    while count < len(words) and "=" in words[count] and words[count].partition("=")[0].isidentifier():
        count += 1
    return tuple(words[:count]), words[count:]


def _launched(call: Call) -> list[str]:
    words, program = call.words, call.program
    if program == "find":
        start = next((at + 1 for at, word in enumerate(words) if word in ("-exec", "-execdir")), len(words))
        return [word for word in words[start:] if word not in (";", "+", "{}")]
    launcher = next(
        (each for each in (call.lead, call.subcommand, program) if each in programs.LAUNCHERS), ""
    )
    if launcher:
        skipped = launcher.count(" ") + (launcher in programs.TAKES_AN_OPERAND)
    elif program in programs.INTERPRETERS and not _has_code(call):
        skipped = 0
    else:
        return []
    if len(call.places) <= skipped or (program == "command" and words[1] in ("-v", "-V")):
        return []
    start = call.places[skipped]
    if program in programs.ENDS_AT_DASHES and "--" in words:
        start = words.index("--") + 1
    return [program, *words[start:]] if launcher == "yarn workspace" else words[start:]


def _has_code(call: Call) -> bool:
    """Tell whether an interpreter is given code, or is only to check the syntax, and so runs no script."""
    leading = call.words[1 : call.places[0]] if call.places else []
    return any(word[1:2] != "-" and word[-1:] in ("c", "n", "p") for word in leading if word[:1] == "-") or (
        call.program not in programs.SHELLS and "-e" in leading
    )


def _fits(ours: str, theirs: str) -> bool:
    if ours[-1:] == "*" and ours[:1].isalnum():
        return theirs.startswith(ours[:-1])
    return ours == theirs or _bare(ours) == _bare(theirs)


def _bare(path: str) -> str:
    return path.removeprefix("./").rstrip("/") or path[:1]


def _name(word: str) -> tuple[str, str, list[str]]:
    """Return a command's path, its program, and the subcommand that its name implies."""
    path = word.removeprefix("./")
    program, *implied = programs.usual_name(path).split(" ") if path.strip() else [""]
    return _names.setdefault(word, (path, program, implied))


def _syntax(key: str) -> _Syntax:
    return _syntaxes.setdefault(key, _Syntax(key))
