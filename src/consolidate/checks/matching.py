"""The one matcher, for the hook and for the replay: which checks an action is an occasion for, and which it breaks."""

from __future__ import annotations

from consolidate.checks import effects, paths, programs
from consolidate.checks.commands import Pattern, usual_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
    from typing import Any, TypeAlias

    from consolidate.checks.commands import Call
    from consolidate.checks.shell import Step
    from consolidate.tools.calls import Action

    Definition: TypeAlias = Mapping[str, Any]

Findings = dict[int, list[str]]
"""For each check that an action is an occasion for, by its place: what broke it, if anything did.

That is the check's own command, a path, or `STOP`.
"""

STOP = "stop"
_ALL_FILES = ("*",)
_SEPARATORS = bytes(byte if byte > 127 or chr(byte).isalnum() else 32 for byte in range(256))
_READERS, _WRITERS = ({name.encode() for name in names} for names in (effects.READERS, effects.WRITERS))
_REMEMBERED = 5000


class Session:
    """What a session has done so far. Each path and command has the number of the event that was its last."""

    def __init__(self) -> None:
        self.changed: dict[str, int] = {}
        self.ran: dict[str, int] = {}
        self._events = 0

    def note(self, kind: str, text: str) -> None:
        self._events += 1
        (self.changed if kind == "edit" else self.ran)[text] = self._events

    def copy(self) -> Session:
        other = Session()
        other.changed, other.ran, other._events = dict(self.changed), self.ran, self._events
        return other


class Matcher:
    def __init__(self, definitions: Sequence[Definition]) -> None:
        self._checks = definitions
        self._of_kind = {
            kind: [(at, check) for at, check in enumerate(definitions) if kind in check]
            for kind in ("run", "edit", "read", STOP)
        }
        self._occasions = _Commands((text, at) for at, check in self._of_kind["run"] for text in check["run"])
        self._proofs = _Commands((text, 0) for check in definitions for text in check.get("unless_ran", ()))
        self.has_memory = any(
            "changed" in check or "unless_ran" in check or "unless_changed" in check for check in definitions
        )
        """Whether any check depends on what the session did before."""
        self._steps: dict[str, list[Step]] = {}
        self._fitting: dict[tuple[int, str], bool] = {}

    def judge(self, action: Action, root: str, session: Callable[[], Session]) -> Findings:
        """`session` is called only if a check needs it."""
        found: Findings = {}
        if action.kind == "run":
            if self._is_concerned(action):
                self._judge_command(action, paths.slashed(root), session, found)
        elif action.kind == STOP:
            for at, check in self._of_kind[STOP]:
                found[at] = [STOP] if self._holds(check, [action.branch], session) else []
        elif self._of_kind[action.kind] and (path := paths.of_action(action, root)):
            self._judge_file(action.kind, path, action.added or "", action.branch, session, found)
        return found

    def events(self, action: Action, root: str) -> Iterator[tuple[str, str]]:
        """Yield what a finished action adds to its session, as arguments of `Session.note`."""
        if not self.has_memory or action.ok is False:
            return
        if action.kind == "edit":
            if (path := paths.of_action(action, root)) and path[0] != "~":
                yield "edit", path
        elif action.kind == "run":
            words = _words(action.text)
            if self._proofs.are_named(words) or _may_write(action.text, words):
                for step in self.steps(action.text):
                    edited = _located(effects.files_edited(step), step, action, paths.slashed(root))
                    yield from (("edit", path) for path in edited if path[0] != "~" and not _is_log(path))
                    if not step.failure_hidden:
                        yield from (("ran", text) for text in self._proved_by(step))

    def steps(self, text: str) -> list[Step]:
        if text not in self._steps:
            from consolidate.checks.shell import steps_of

            if len(self._steps) > _REMEMBERED:
                self._steps.clear()
            self._steps[text] = steps_of(text)
        return self._steps[text]

    def _is_concerned(self, action: Action) -> bool:
        """The cheap test: could the command's words be an occasion for any check?"""
        text, words = action.text, _words(action.text)
        if self._occasions.are_named(words):
            return True
        may = {"edit": _may_write(text, words), "read": "<" in text or ". " in text or words & _READERS}
        text += action.folder or ""
        return any(
            paths.literal_of(glob) in text
            for kind, is_possible in may.items()
            if is_possible
            for _, check in self._of_kind[kind]
            for glob in check[kind]
        )

    def _judge_command(
        self, action: Action, root: str, session: Callable[[], Session], found: Findings
    ) -> None:
        branches = {_checkout(action.folder or root, root): action.branch}
        edited: list[str] = []

        def so_far() -> Session:
            state = session().copy() if edited else session()
            for path in edited:
                state.note("edit", path)
            return state

        for step in self.steps(action.text):
            checkout = (
                _checkout(_folder(step, action, root), root) if step.folder != "" else next(iter(branches))
            )
            branch = branches.get(checkout)
            for call in step.calls:
                for pattern, at in self._occasions.matching(call):
                    check = self._checks[at]
                    is_breach = _arguments_break(check, pattern, call, step, action, root) and self._holds(
                        check, effects.branches_acted_on(call, branch), so_far, step
                    )
                    found.setdefault(at, []).extend([pattern.text] if is_breach else [])
                if (switched := effects.branch_switched_to(call)) is not None:
                    branches[checkout] = switched
            for path in (
                _located(effects.files_read(step), step, action, root) if self._of_kind["read"] else ()
            ):
                self._judge_file("read", path, "", branch, so_far, found)
            for path in _located(effects.files_edited(step), step, action, root):
                self._judge_file("edit", path, effects.text_added(step), branch, so_far, found)
                edited += [path] if path[0] != "~" and not _is_log(path) else []

    def _judge_file(
        self,
        kind: str,
        path: str,
        added: str,
        branch: str | None,
        session: Callable[[], Session],
        found: Findings,
    ) -> None:
        for at, check in self._of_kind[kind]:
            if self._fits(check[kind], path):
                adds = "adds" not in check or any(_contains(added, each) for each in check["adds"])
                found.setdefault(at, []).extend(
                    [path] if adds and self._holds(check, [branch], session) else []
                )

    def _holds(
        self,
        check: Definition,
        branches: list[str | None],
        session: Callable[[], Session],
        step: Step | None = None,
    ) -> bool:
        """Test the keys that any occasion can have."""
        if "branch" in check and not any(
            paths.name_fits(glob, name) for glob in check["branch"] for name in branches if name
        ):
            return False
        if not ("changed" in check or "unless_ran" in check or "unless_changed" in check):
            return True
        state = session()
        last_edit = self._last_change(state, check.get("changed", _ALL_FILES))
        if "changed" in check and not last_edit:
            return False
        if "unless_changed" in check and self._last_change(state, check["unless_changed"]):
            return False
        chained = {text for earlier in step.after for text in self._proved_by(earlier)} if step else ()
        return not any(
            text in chained or state.ran.get(text, 0) > last_edit for text in check.get("unless_ran", ())
        )

    def _last_change(self, state: Session, globs: Sequence[str]) -> int:
        return max((when for path, when in state.changed.items() if self._fits(globs, path)), default=0)

    def _fits(self, globs: Sequence[str], path: str) -> bool:
        key = id(globs), path
        if key not in self._fitting:
            self._fitting[key] = paths.matches(globs, path)
        return self._fitting[key]

    def _proved_by(self, step: Step) -> Iterator[str]:
        for call in step.calls:
            for pattern, _ in self._proofs.matching(call):
                if not _is_harmless(call, pattern.text):
                    yield pattern.text


class _Commands:
    """The commands that checks name, each with a number. One is taken apart only once its program turns up."""

    def __init__(self, named: Iterable[tuple[str, int]]) -> None:
        self._texts: dict[str, list[tuple[str, int]]] = {}
        for text, number in dict.fromkeys(named):
            first = next((word for word in text.split() if "=" not in word), text)
            self._texts.setdefault(usual_name(first).partition(" ")[0], []).append((text, number))
        self._programs: dict[bytes, list[str]] = {}
        for name in (*self._texts, *programs.SAME_PROGRAMS):
            program = programs.SAME_PROGRAMS.get(name, name).partition(" ")[0]
            if program in self._texts:
                self._programs.setdefault(max(_words(name), key=len, default=b""), []).append(program)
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
    return frozenset(_words(" ".join(kept)))


def _arguments_break(
    check: Definition, pattern: Pattern, call: Call, step: Step, action: Action, root: str
) -> bool:
    if "with" in check and not any(map(call.has, check["with"])):
        return False
    if any(map(call.has, check.get("without", ()))):
        return False
    if any(Pattern(text).matches(each) for text in check.get("except", ()) for each in step.calls):
        return False
    if "text" in check:
        said = "\n".join([*call.words[1:], step.input]).lower()
        if not any(_contains(said, each.lower()) for each in check["text"]):
            return False
    if "files" in check:
        named = _located(call.operands[len(pattern.operands) :], step, action, root)
        if not any(paths.matches(check["files"], path) for path in named):
            return False
    return not _is_harmless(call, " ".join([pattern.text, *check.get("with", ())]))


def _is_harmless(call: Call, named: str) -> bool:
    """A command that only prints help or pretends is not that command, unless the check names the option."""
    if call.words[1:] == ["--version"]:
        return "--version" not in named
    return any(option in call.values and option not in named for option in ("--help", "--dry-run"))


def _contains(text: str, part: str) -> bool:
    """`print(` is not in `pprint(`, nor `as any` in `as anyone`."""
    at = text.find(part)
    while at >= 0:
        edges = ((text[at - 1 : at] if at else "") + part[0], part[-1] + text[at + len(part) :][:1])
        if not any(len(edge) == 2 and edge.isalpha() and edge.islower() for edge in edges):
            return True
        at = text.find(part, at + 1)
    return False


def _words(text: str) -> set[bytes]:
    return set(text.encode("utf-8", "replace").translate(_SEPARATORS).split())


def _may_write(text: str, words: set[bytes]) -> bool:
    redirects = text.count(">") - text.count(">&") - text.count(">/dev/null") - text.count("> /dev/null")
    return redirects > 0 or not _WRITERS.isdisjoint(words)


def _is_log(path: str) -> bool:
    """Saving a command's output changes nothing that would have to be tested again."""
    return path.endswith((".log", ".out"))


def _folder(step: Step, action: Action, root: str) -> str | None:
    return None if step.folder is None else paths.absolute(paths.slashed(action.folder or root), step.folder)


def _checkout(folder: str | None, root: str) -> str | None:
    return folder and (paths.checkout_of(paths.slashed(folder), root) or folder)


def _located(names: list[str], step: Step, action: Action, root: str) -> list[str]:
    if not names:
        return []
    folder = _folder(step, action, root)
    found = (paths.absolute(folder, name) for name in names)
    return [path for each in found if each and (path := paths.from_root(each, root))]
