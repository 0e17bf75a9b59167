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
        "readers": [name.encode() for name in programs.READERS],
        "writers": [name.encode() for name in programs.WRITERS],
    }


def may_be_occasion(cues: Cues, action: Action) -> bool:
    if action.kind != "run":
        return cues["stop"] if action.kind == "stop" else _names_file(cues, action.kind, action)
    text, words = action.text, _words(action.text)
    if _names_command(cues["run"], words):
        return True
    if ("<" in text or ". " in text or not words.isdisjoint(cues["readers"])) and _names_file(
        cues, "read", action
    ):
        return True
    return _may_write(cues, text, words) and _names_file(cues, "edit", action)


def may_be_remembered(cues: Cues, action: Action) -> bool:
    if not cues["remembers"] or action.ok is False or action.kind == "stop":
        return False
    if action.kind == "edit" or _names_file(cues, "unless_read", action):
        return True
    words = _words(action.text) if action.kind == "run" else set()
    return bool(words) and (_names_command(cues["unless_ran"], words) or _may_write(cues, action.text, words))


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
        optional = programs.SAME_SUBCOMMANDS.get(program, "").replace("=", " ").split()
        optional += ["run", "t", "test", "install"] if program in ("npm", *programs.OWN_SUBCOMMANDS) else []
        kept = " ".join(word for word in leading if word not in optional and word[-1] != "*")
        others = (
            name for name, usual in programs.SAME_PROGRAMS.items() if usual.partition(" ")[0] == program
        )
        for name in (program, *others):
            found.setdefault(max(_words(name), default=b""), []).append(tuple(sorted(_words(kept))))
    return found


def _names_command(commands: Commands, words: set[bytes]) -> bool:
    for word in commands.keys() & words:
        if any(map(words.issuperset, commands[word])):
            return True
    return b"" in commands


def _names_file(cues: Cues, key: str, action: Action) -> bool:
    return any(map((action.text + action.folder).__contains__, cues["literals"][key]))


def _may_write(cues: Cues, text: str, words: set[bytes]) -> bool:
    harmless = ">" in text and text.count(">&") + text.count(">/dev/null") + text.count("> /dev/null")
    return text.count(">") > harmless or not words.isdisjoint(cues["writers"])


def _words(text: str) -> set[bytes]:
    return set(text.encode("utf-8", "replace").translate(_TO_SPACES).split())
