"""The cheap test: by its words alone, could an action concern any of some checks?

Most tool calls concern none, and should not wait for the matcher to be imported. So the cues are plain values that
the snapshot can hold. The matcher starts with the same test, which keeps the hook and the replay in agreement.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence
    from typing import Any, TypeAlias, TypedDict

    from consolidate.tools.calls import Action

    Commands: TypeAlias = dict[bytes, list[tuple[bytes, ...]]]
    """By a word of a program's name, the further words of each command."""

    class Cues(TypedDict):
        run: Commands
        unless_ran: Commands
        literals: dict[str, list[str]]
        """For `edit`, `read` and `unless_read`: strings of which each such path holds one."""
        stop: bool
        remembers: bool
        readers: list[bytes]
        writers: list[bytes]


REMEMBERING = frozenset(("changed", "unless_ran", "unless_changed", "unless_read"))
"""The keys that depend on what the session did before."""
_IN_PLACE = (b"sed", b"gsed", b"perl", b"yq")
"""These write only with `-i`."""
_PUNCTUATION = b"\t\n\r!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~"
_TO_SPACES = bytes.maketrans(_PUNCTUATION, b" " * len(_PUNCTUATION))


def cues_for(checks: Sequence[Mapping[str, Any]]) -> Cues:
    from consolidate.text import programs

    def every(key: str) -> list[str]:
        return list(dict.fromkeys(each for check in checks for each in check.get(key, ())))

    return {
        "run": _commands(every("run")),
        "unless_ran": _commands(every("unless_ran")),
        "literals": {
            key: sorted({literal_of(glob) for glob in every(key) if glob[0] != "!"})
            for key in ("edit", "read", "unless_read")
        },
        "stop": any("stop" in check for check in checks),
        "remembers": any(not REMEMBERING.isdisjoint(check) for check in checks),
        "readers": [max(_words(name)) for name in sorted(programs.READERS)],
        "writers": [name.encode() for name in sorted(programs.WRITERS) if name.encode() not in _IN_PLACE],
    }


def concerns(cues: Cues, action: Action) -> tuple[bool, bool, bool]:
    """Tell whether it may be a check's command or stop, be of use to remember, and touch a check's file."""
    kind, text, literals = action.kind, action.text, cues["literals"]
    if kind == "stop":
        return cues["stop"], False, False
    place = text + action.folder
    is_remembered = _holds_any(place, literals["unless_read"])
    if kind != "run":
        return (
            False,
            is_remembered or (kind == "edit" and cues["remembers"]),
            _holds_any(place, literals[kind]),
        )
    words = _words(text)
    may_write = (
        not words.isdisjoint(cues["writers"])
        or (not words.isdisjoint(_IN_PLACE) and any(word[0] == "-" and "i" in word for word in text.split()))
    ) or (
        ">" in text
        and text.count(">") > text.count(">&") + text.count(">/dev/null") + text.count("> /dev/null")
    )
    may_read = _holds_any(place, literals["read"]) and (
        "<" in text or ". " in text or not words.isdisjoint(cues["readers"])
    )
    return (
        _names_command(cues["run"], words),
        is_remembered or (may_write and cues["remembers"]) or _names_command(cues["unless_ran"], words),
        may_read or (may_write and _holds_any(place, literals["edit"])),
    )


def may_be_occasion(cues: Cues, action: Action) -> bool:
    is_named, _, has_files = concerns(cues, action)
    return is_named or has_files


def may_be_remembered(cues: Cues, action: Action) -> bool:
    return cues["remembers"] and action.ok is not False and concerns(cues, action)[1]


def literal_of(glob: str) -> str:
    """Return the longest run of characters that each path which fits a glob must hold."""
    plain = glob.removeprefix("./").removeprefix("~/").partition("[")[0]
    return max(plain.replace("*", "/").replace("?", "/").split("/"), key=len)


def _commands(texts: Iterable[str]) -> Commands:
    """Keep only the words that a command holds however it is spelt."""
    from consolidate.text import programs

    found: Commands = {}
    for text in texts:
        first, *leading = [word for word in text.partition(" -")[0].split() if "=" not in word] or [text]
        program = programs.usual_name(first).partition(" ")[0]
        leading = [word for word in leading if word[-1] != "*"]
        rest = _words(" ".join(leading[1:]))
        others = (
            name for name, usual in programs.SAME_PROGRAMS.items() if usual.partition(" ")[0] == program
        )
        for name in (program, *others):
            own = found.setdefault(max(_words(name), default=b""), [])
            for subcommand in _spellings(program, leading[0]) if leading else [""]:
                words = rest | _words(subcommand)
                # `npm run test` is also `npm t`.
                spelt = [words, words - {b"test"} | {b"t"}] if b"test" in words else [words]
                own += [each for each in (tuple(sorted(each)) for each in spelt) if each not in own]
    return found


def _spellings(program: str, subcommand: str) -> list[str]:
    from consolidate.text import programs

    same = programs.pairs(programs.SAME_SUBCOMMANDS, program) | ({"t": "test"} if program == "npm" else {})
    usual = same.get(subcommand, subcommand)
    has_scripts = program == "npm" or program in programs.OWN_SUBCOMMANDS
    if (usual == "run" and has_scripts) or (program, usual) == ("yarn", "install"):
        return [""]
    return [usual, *(word for word in same if same[word] == usual)]


def _names_command(commands: Commands, words: set[bytes]) -> bool:
    for word in commands.keys() & words:
        for further in commands[word]:
            if not further or (further[0] in words and words.issuperset(further)):
                return True
    return b"" in commands


def _holds_any(text: str, parts: list[str]) -> bool:
    for part in parts:  # noqa: SIM110 - several times as fast as `any`, and a replay calls it for each action
        if part in text:
            return True
    return False


def _words(text: str) -> set[bytes]:
    return set(text.encode("utf-8", "replace").translate(_TO_SPACES).split())
