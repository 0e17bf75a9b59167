"""The commands that checks name, with the cheap test of whether a command line can hold one."""

from __future__ import annotations

from consolidate.checks import programs
from consolidate.checks.commands import Call, Pattern, usual_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

_SEPARATORS = bytes(byte if byte > 127 or chr(byte).isalnum() else 32 for byte in range(256))


def words_in(text: str) -> set[bytes]:
    return set(text.encode("utf-8", "replace").translate(_SEPARATORS).split())


class CommandIndex:
    """Each command comes with a number. It is taken apart only once its program turns up."""

    def __init__(self, named: Iterable[tuple[str, int]]) -> None:
        self._texts: dict[str, list[tuple[str, int]]] = {}
        for text, number in dict.fromkeys(named):
            first = next((word for word in text.split() if "=" not in word), text)
            self._texts.setdefault(usual_name(first).partition(" ")[0], []).append((text, number))
        self._programs: dict[bytes, list[str]] = {}
        for name in (*self._texts, *programs.SAME_PROGRAMS):
            program = programs.SAME_PROGRAMS.get(name, name).partition(" ")[0]
            if program in self._texts:
                self._programs.setdefault(max(words_in(name), key=len, default=b""), []).append(program)
        self._patterns: dict[str, list[tuple[Pattern, int]]] = {}
        self._cues: dict[str, set[frozenset[bytes]]] = {}

    def are_named(self, words: set[bytes]) -> bool:
        for word in self._programs.keys() & words:
            for program in self._programs[word]:
                if program not in self._cues:
                    self._cues[program] = {_cue(program, text) for text, _ in self._texts[program]}
                if any(map(words.issuperset, self._cues[program])):
                    return True
        return b"" in self._programs

    def matching(self, call: Call) -> list[tuple[Pattern, int]]:
        if call.program not in self._texts:
            return []
        if call.program not in self._patterns:
            self._patterns[call.program] = [(Pattern(text), at) for text, at in self._texts[call.program]]
        return [pair for pair in self._patterns[call.program] if pair[0].matches(call)]


def _cue(program: str, text: str) -> frozenset[bytes]:
    """Return the words after the program that a command must hold, however it is spelt."""
    respelt = programs.SAME_SUBCOMMANDS.get(program, "").replace("=", " ").split()
    leading = [word for word in text.partition(" -")[0].split() if "=" not in word][1:]
    optional = ("run", "t", "test", "install") if program in ("npm", *programs.OWN_SUBCOMMANDS) else ()
    kept = (word for word in leading if word not in respelt and word not in optional and word[-1] != "*")
    return frozenset(words_in(" ".join(kept)))
