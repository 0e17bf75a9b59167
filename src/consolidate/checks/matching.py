"""The one matcher, for the hook and for the replay: which checks an action is an occasion for, and which it breaks."""

from __future__ import annotations

from consolidate.checks import added, effects, paths
from consolidate.checks.commands import Patterns, pattern_of
from consolidate.checks.shell import steps_of
from consolidate.hook_files.cues import REMEMBERING, concerns, cues_for

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence
    from typing import Any, TypeAlias

    from consolidate.checks.commands import Call, Pattern
    from consolidate.checks.session import Session
    from consolidate.checks.shell import Step
    from consolidate.tools.calls import Action

    Definition: TypeAlias = Mapping[str, Any]
    Findings: TypeAlias = Mapping[int, Sequence[str]]
    """For each check that an action is an occasion for, by its place: what broke it, if anything did.

    That is the check's own command, a path, or `STOP`.
    """

STOP = "stop"
_ABOUT_ARGUMENTS = frozenset(("with", "without", "except", "text", "files"))
_BY_PRODUCTS = frozenset(
    ("node_modules", "dist", "build", "target", "coverage", "tmp", ".venv", "__pycache__")
)
_ALL_FILES = ("*",)


class Reading:
    """What an action means for the checks, before anything is known of its session."""

    __slots__ = ("events", "found", "open", "switched")

    def __init__(self) -> None:
        self.found: dict[int, Sequence[str]] = {}
        self.open: list[tuple[int, str, int, Sequence[str]]] = []
        """What the session decides: the check, the target, how many `events` came first, and the commands that did."""
        self.events: list[tuple[str, str]] = []
        """What it adds to its session if it succeeds, as arguments of `Session.note`."""
        self.switched: str | None = None
        """The branch that it switches to."""


_NOTHING = Reading()


class Matcher:
    def __init__(self, definitions: Sequence[Definition]) -> None:
        self._checks = definitions
        self._of_kind = {
            kind: [at for at, check in enumerate(definitions) if kind in check]
            for kind in ("edit", "read", STOP)
        }
        self._patterns = Patterns(definitions)
        self._to_read = [check["unless_read"] for check in definitions if "unless_read" in check]
        self._remembering = {at for at, check in enumerate(definitions) if not REMEMBERING.isdisjoint(check)}
        self._about_arguments = {
            at for at, check in enumerate(definitions) if not _ABOUT_ARGUMENTS.isdisjoint(check)
        }
        self._cues = cues_for(definitions)
        self._about: dict[tuple[str, str], list[int]] = {}

    def judge(self, action: Action, root: str, session: Callable[[], Session]) -> Findings:
        """`session` is called only if a check needs it."""
        reading = self.read(action, root)
        return self.findings(reading, session()) if reading.open else reading.found

    def events(self, action: Action, root: str) -> list[tuple[str, str]]:
        return [] if action.ok is False else self.read(action, root).events

    def read(self, action: Action, root: str) -> Reading:
        is_named, is_remembered, has_files = concerns(self._cues, action)
        if not (is_named or is_remembered or has_files or effects.may_switch(action)):
            return _NOTHING
        reading = Reading()
        if action.kind == "run":
            self._read_line(action, paths.slashed(root), reading, is_named, is_remembered, has_files)
        elif action.kind == STOP:
            for at in self._of_kind[STOP]:
                self._note(reading, at, STOP, [action.branch])
        elif path := paths.of_action(action, root):
            if has_files:
                self._read_file(reading, action.kind, path, action.added, action.removed, action.branch)
            if is_remembered and self._matters(action.kind, path):
                reading.events.append((action.kind, path))
        return reading

    def findings(self, reading: Reading, session: Session) -> Findings:
        found = dict(reading.found)
        for at, target, earlier, chained in reading.open:
            if _session_breaks(self._checks[at], session, reading.events[:earlier], chained):
                found[at] = (*found[at], target)
        return found

    def _read_line(
        self,
        action: Action,
        root: str,
        reading: Reading,
        is_named: bool,
        is_remembered: bool,
        has_files: bool,
    ) -> None:
        base = paths.slashed(action.folder or root)
        start = root if base == root else paths.checkout_of(base, root)
        branches = {start: action.branch}
        proved: dict[Step, list[str]] = {}
        for step in steps_of(action.text):
            folder, checkout = base, start
            if step.folder != "":
                folder = "" if step.folder is None else paths.absolute(base, step.folder) or ""
                checkout = paths.checkout_of(folder, root)
            # Of a checkout outside the project, neither the branch nor what was changed there is known.
            branch = branches.get(checkout) if checkout else None
            for call in step.calls:
                for pattern, places, is_proof in self._patterns.matching(call):
                    is_harmless = call.is_harmless()
                    if is_proof and is_remembered and not (is_harmless and call.is_harmless([pattern.text])):
                        proved.setdefault(step, []).append(pattern.text)
                    if not (places and is_named):
                        continue
                    chained = [text for each in step.after for text in proved.get(each, ())] if proved else ()
                    acted_on = effects.branches_acted_on(call, branch)
                    for at in places:
                        check = self._checks[at]
                        if (
                            (is_harmless and call.is_harmless([pattern.text, *check.get("with", ())]))
                            or (
                                at in self._remembering
                                and (not checkout or _only_tidies(check, pattern, call))
                            )
                            or (
                                at in self._about_arguments
                                and not _arguments_break(check, pattern, call, step, folder, root)
                            )
                        ):
                            reading.found.setdefault(at, ())
                        else:
                            self._note(reading, at, pattern.text, acted_on, chained)
                if (
                    call.subcommand in effects.SWITCHING
                    and (to := effects.branch_switched_to(call)) is not None
                ):
                    branches[checkout] = to
                    reading.switched = to if checkout == start else reading.switched
            if has_files or (is_remembered and (self._to_read or effects.may_edit(step))):
                self._read_files(reading, step, folder, root, branch, has_files)
            if proved and step in proved and not step.failure_hidden:
                reading.events += [("ran", text) for text in proved[step]]

    def _read_files(
        self, reading: Reading, step: Step, folder: str, root: str, branch: str | None, has_files: bool
    ) -> None:
        named = [("read", effects.files_read(step))] if has_files or self._to_read else []
        for kind, names in (*named, ("edit", effects.files_edited(step))):
            for path in _located(names, folder, root) if names else ():
                if has_files:
                    self._read_file(reading, kind, path, effects.text_added(step), "", branch)
                if self._matters(kind, path) and not (kind == "edit" and _is_by_product(path)):
                    reading.events.append((kind, path))

    def _read_file(
        self, reading: Reading, kind: str, path: str, new: str, old: str, branch: str | None
    ) -> None:
        if (about := self._about.get((kind, path))) is None:
            about = [at for at in self._of_kind[kind] if paths.matches(self._checks[at][kind], path)]
            self._about[kind, path] = about
        for at in about:
            parts = self._checks[at].get("adds")
            if not parts or (new and any(added.adds(path, new, old, each) for each in parts)):
                self._note(reading, at, path, [branch])
            else:
                reading.found.setdefault(at, ())

    def _note(
        self, reading: Reading, at: int, target: str, branches: list[str | None], chained: Sequence[str] = ()
    ) -> None:
        """Note an occasion that breaks a check, unless its branch or its session says otherwise."""
        targets, globs = reading.found.setdefault(at, ()), self._checks[at].get("branch")
        if globs and not any(paths.is_on(globs, each) for each in branches):
            return
        if at in self._remembering:
            reading.open.append((at, target, len(reading.events), chained))
        else:
            reading.found[at] = (*targets, target)

    def _matters(self, kind: str, path: str) -> bool:
        return (
            path[0] != "~" if kind == "edit" else any(paths.matches(globs, path) for globs in self._to_read)
        )


def _session_breaks(
    check: Definition, session: Session, earlier: Sequence[tuple[str, str]], chained: Sequence[str]
) -> bool:
    """`earlier` is what the same line has done by then, and `chained` its commands that must have succeeded."""
    changed = check.get("changed", _ALL_FILES)
    last_edit, is_just_edited = session.latest("edit", changed), earlier and _holds(earlier, "edit", changed)
    if "changed" in check and not (last_edit or is_just_edited):
        return False
    for key, kind in (("unless_changed", "edit"), ("unless_read", "edit"), ("unless_read", "read")):
        if key in check and (
            session.latest(kind, check[key]) or (earlier and _holds(earlier, kind, check[key]))
        ):
            return False
    for text in check.get("unless_ran", ()):
        if text in chained or (not is_just_edited and session.ran.get(text, -1) >= last_edit):
            return False
    return True


def _holds(events: Sequence[tuple[str, str]], kind: str, globs: Sequence[str]) -> bool:
    return any(each == kind and paths.matches(globs, path) for each, path in events)


def _arguments_break(
    check: Definition, pattern: Pattern, call: Call, step: Step, folder: str, root: str
) -> bool:
    if "with" in check and not any(map(call.has, check["with"])):
        return False
    if "without" in check and any(map(call.has, check["without"])):
        return False
    if "except" in check and any(
        pattern_of(text).matches(each) for text in check["except"] for each in step.calls
    ):
        return False
    if "text" in check:
        said = "\n".join([*call.words[1:], step.input]).lower()
        if not any(added.places(said, each.lower()) for each in check["text"]):
            return False
    if "files" in check:
        named = _located(call.operands[len(pattern.operands) :], folder, root)
        return any(paths.matches(check["files"], path) for path in named)
    return True


def _only_tidies(check: Definition, pattern: Pattern, call: Call) -> bool:
    """Deleting a remote branch pushes no work, so nothing has to come before it."""
    return pattern.text == "git push" and "with" not in check and call.has("--delete")


def _is_by_product(path: str) -> bool:
    """Saving a command's output, or clearing a build, changes nothing that would have to be tested again."""
    return path.endswith((".log", ".out")) or not _BY_PRODUCTS.isdisjoint(path.split("/"))


def _located(names: list[str], folder: str, root: str) -> list[str]:
    return [path for name in names if (path := paths.located(name, folder, root))]
