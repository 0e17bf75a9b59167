"""One command's words, in a form that does not depend on how it was spelt."""

from __future__ import annotations

from consolidate.text import programs

_SCRIPT_SHORTHANDS = {"test": "test", "t": "test", "start": "start"}
_grammars: dict[str, tuple[frozenset[str], dict[str, str]]] = {}


class Call:
    """A program with its arguments."""

    def __init__(self, words: list[str], assignments: tuple[str, ...] = ()) -> None:
        self.words = words
        self.path = words[0].removeprefix("./")
        self.program, *implied = programs.usual_name(self.path).split(" ") if self.path.strip() else [""]
        self.operands: list[str] = []
        """The arguments that are neither options nor their values. Subcommands come first."""
        self.values: dict[str, list[str]] = {}
        """Each option in its usual spelling, with the values that it was given."""
        self.places: list[int] = []
        """Where each operand stands in `words`."""
        self._assignments = assignments
        self._value_options, self._spellings = _grammar(self.program)
        self._key = self.program
        for word in implied:
            self._add_operand(word, 0)
        self._read()
        if self.program == "yarn" and len(words) == 1:
            self.operands = ["install"]
        if self.operands[:1] == ["push"] and any(each[:1] == "+" for each in self.operands):
            self.values["--force"] = []

    @property
    def subcommand(self) -> str:
        return f"{self.program} {self.operands[0]}" if self.operands else self.program

    def has(self, argument: str) -> bool:
        """Tell whether it has an argument such as `-rf`, `--env=prod` or `-n auto`, in any spelling."""
        for word in argument.split():
            if word in self._assignments:
                continue
            options, value = self._options(word) if _is_option(word) else ([], word)
            if any(option not in self.values for option in options):
                return False
            if value and not any(value in each for each in (self.operands, *self.values.values())):
                return False
        return True

    def _read(self) -> None:
        words, at, options_ended = self.words, 1, False
        while at < len(words):
            word = words[at]
            if word == "--" and not options_ended:
                self.values["--"] = []
                # A package manager hands what follows to the script, whose options they are.
                options_ended = self.program in ("git", "rm", "grep", "rg")
            elif options_ended or not _is_option(word):
                self._add_operand(word, at)
            else:
                options, value = self._options(word)
                if value is None and options[-1] in self._value_options and at + 1 < len(words):
                    at += 1
                    value = words[at]
                if value != "false":
                    for option in options:
                        self.values.setdefault(option, [])
                    self.values[options[-1]] += [] if value is None else [value]
            at += 1

    def _add_operand(self, word: str, at: int) -> None:
        if not self.operands:
            if self.program == "cargo" and word[:1] == "+":
                return
            if self.program in programs.SAME_SUBCOMMANDS:
                word = programs.pairs(programs.SAME_SUBCOMMANDS, self.program).get(word, word)
            if self._is_script(word):
                self.operands.append("run")
                self.places.append(at)
                word = _SCRIPT_SHORTHANDS.get(word, word)
        self.operands.append(word)
        self.places.append(at)
        if len(self.operands) <= 2:
            self._key = key = f"{self._key} {word}"
            if key in programs.VALUE_OPTIONS or key in programs.SAME_OPTIONS:
                self._value_options, self._spellings = _grammar(key)

    def _is_script(self, word: str) -> bool:
        if self.program in programs.OWN_SUBCOMMANDS:
            return word not in programs.OWN_SUBCOMMANDS[self.program].split()
        return self.program == "npm" and word in _SCRIPT_SHORTHANDS

    def _options(self, word: str) -> tuple[list[str], str | None]:
        """Return the options that a word holds, and the value that is joined to the last."""
        spell = self._spellings.get
        if word[1] == "-" or self.program in programs.ONE_DASH_OPTIONS:
            name, equals, value = word.partition("=")
            return [spell(name, name)], value if equals else None
        options = []
        for at, letter in enumerate(word[1:], 2):
            options.append(spell("-" + letter, "-" + letter))
            if options[-1] in self._value_options or not word[at : at + 1].isalpha():
                break
        return options, word[at:].removeprefix("=") or None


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

    def may_match(self, call: Call) -> bool:
        """Judge by the subcommand alone."""
        return self.program in programs.MANY_TARGETS or all(map(_fits, self.operands[:1], call.operands))

    def matches(self, call: Call) -> bool:
        if call.program != self.program:
            return False
        # `python` covers `python3` and `.venv/bin/python`, but not the other way round.
        if self.path != self.program and not f"/{call.path}".endswith("/" + self.path.lstrip("/")):
            return False
        if self.program in programs.MANY_TARGETS:
            fits = all(any(_fits(ours, theirs) for theirs in call.operands) for ours in self.operands)
        else:
            fits = len(call.operands) >= len(self.operands) and all(map(_fits, self.operands, call.operands))
        return fits and call.has(self.arguments)


def calls_in(words: list[str], assignments: tuple[str, ...] = ()) -> list[Call]:
    """Return a command, and then each that it launches: `sudo python -m pip` is three."""
    found: list[Call] = []
    while words and len(found) < 8:
        found.append(call := Call(words, assignments))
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
    if program in programs.LAUNCHERS:
        skipped = int(program == "timeout")
    elif call.subcommand in programs.LAUNCHERS:
        skipped = 1
    elif program in programs.INTERPRETERS and not _has_code(call):
        skipped = 0
    else:
        return []
    if len(call.places) <= skipped or (program == "command" and words[1] in ("-v", "-V")):
        return []
    start = call.places[skipped]
    if program in ("doppler", "op", "mise", "infisical", "dotenvx") and "--" in words:
        start = words.index("--") + 1
    return words[start:]


def _has_code(call: Call) -> bool:
    """Tell whether an interpreter is given code, or is only to check the syntax, and so runs no script."""
    leading = call.words[1 : call.places[0]] if call.places else []
    return any(word[1:2] != "-" and word[-1:] in ("c", "n", "p") for word in leading if word[:1] == "-") or (
        call.program not in programs.SHELLS and "-e" in leading
    )


def _is_option(word: str) -> bool:
    return word[:1] == "-" and len(word) > 1


def _fits(ours: str, theirs: str) -> bool:
    if ours[-1:] == "*" and ours[:1].isalnum():
        return theirs.startswith(ours[:-1])
    return ours == theirs or _bare(ours) == _bare(theirs)


def _bare(path: str) -> str:
    return path.removeprefix("./").rstrip("/") or path[:1]


def _grammar(key: str) -> tuple[frozenset[str], dict[str, str]]:
    """Return the options that take a value, and the spellings, of a program or of one of its subcommands."""
    if key not in _grammars:
        words = key.split(" ")
        # Git's own options end at its subcommand. Most programs take theirs anywhere.
        keys = [" ".join(words[:n]) for n in range(1 + key.startswith("git "), len(words) + 1)]
        spellings = {a: b for each in keys for a, b in programs.pairs(programs.SAME_OPTIONS, each).items()}
        options = (option for each in keys for option in programs.VALUE_OPTIONS.get(each, "").split())
        _grammars[key] = frozenset(spellings.get(option, option) for option in options), spellings
    return _grammars[key]
