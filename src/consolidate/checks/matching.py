"""The one matcher, for the hook and for the replay: which checks an action is an occasion for, and which it breaks."""

from __future__ import annotations

from consolidate.checks import effects, paths
from consolidate.checks.commands import Pattern
from consolidate.hook_files.cues import REMEMBERING, cues_for, may_be_occasion, may_be_remembered
from consolidate.text.programs import usual_name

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
EVENTS = ("edit", "read", "ran")
_BY_PRODUCTS = frozenset(
    ("node_modules", "dist", "build", "target", "coverage", "tmp", ".venv", "__pycache__")
)
_ALL_FILES = ("*",)
_REMEMBERED = 5000


class Session:
    """What a session has done so far. Each path and command has the number of the event that was its last."""

    def __init__(self) -> None:
        self.last: dict[str, dict[str, int]] = {kind: {} for kind in EVENTS}
        self._events = 0

    def note(self, kind: str, text: str) -> None:
        self._events += 1
        self.last[kind][text] = self._events

    def after(self, events: Sequence[tuple[str, str]]) -> Session:
        """Return the session as it would be after these events."""
        if not events:
            return self
        other = Session()
        other.last, other._events = {kind: dict(own) for kind, own in self.last.items()}, self._events
        for event in events:
            other.note(*event)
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
        self._to_read = [check["unless_read"] for check in definitions if "unless_read" in check]
        self._cues = cues_for(definitions)
        self._steps: dict[str, list[Step]] = {}
        self._fitting: dict[tuple[int, str], bool] = {}
        self._about: dict[tuple[str, str], list[tuple[int, Definition]]] = {}

    def judge(self, action: Action, root: str, session: Callable[[], Session]) -> Findings:
        """`session` is called only if a check needs it."""
        found: Findings = {}
        if not may_be_occasion(self._cues, action):
            return found
        if action.kind == "run":
            self._judge_command(action, paths.slashed(root), session, found)
        elif action.kind == STOP:
            for at, check in self._of_kind[STOP]:
                found[at] = [STOP] if self._holds(check, [action.branch], session) else []
        elif path := paths.of_action(action, root):
            self._judge_file(action.kind, path, (action.added, action.removed), action.branch, session, found)
        return found

    def events(self, action: Action, root: str) -> list[tuple[str, str]]:
        """Return what a finished action adds to its session, as arguments of `Session.note`."""
        if not may_be_remembered(self._cues, action):
            return []
        if action.kind != "run":
            path = paths.of_action(action, root)
            return [(action.kind, path)] if path and self._matters(action.kind, path) else []
        found = []
        for step in self.steps(action.text):
            found += self._file_events(step, action, paths.slashed(root))
            found += [("ran", each) for each in self._proved_by(step) if not step.failure_hidden]
        return found

    def steps(self, text: str) -> list[Step]:
        if text not in self._steps:
            from consolidate.checks.shell import steps_of

            if len(self._steps) > _REMEMBERED:
                self._steps.clear()
            self._steps[text] = steps_of(text)
        return self._steps[text]

    def _judge_command(
        self, action: Action, root: str, session: Callable[[], Session], found: Findings
    ) -> None:
        start = paths.checkout_of(paths.slashed(action.folder or root), root)
        branches = {start: action.branch}
        steps, noted = self.steps(action.text), 0
        events: list[tuple[str, str]] = []

        def so_far() -> Session:
            nonlocal noted
            events.extend(
                each for step in steps[noted:place] for each in self._file_events(step, action, root)
            )
            noted = place
            return session().after(events)

        for place, step in enumerate(steps):  # noqa: B007 - `so_far` reads it
            checkout = (
                paths.checkout_of(_folder(step, action, root) or "", root) if step.folder != "" else start
            )
            # Of a checkout outside the project, neither the branch nor what was changed there is known.
            branch, state = (branches.get(checkout), so_far) if checkout else (None, None)
            for call in step.calls:
                for pattern, at in self._occasions.matching(call):
                    check, targets = self._checks[at], found.setdefault(at, [])
                    acted_on = effects.branches_acted_on(call, branch)
                    if _arguments_break(check, pattern, call, step, action, root) and self._holds(
                        check, acted_on, state, step
                    ):
                        targets.append(pattern.text)
                if (switched := effects.branch_switched_to(call)) is not None:
                    branches[checkout] = switched
            for kind, files in (("read", effects.files_read), ("edit", effects.files_edited)):
                for path in _located(files(step), step, action, root) if self._of_kind[kind] else ():
                    self._judge_file(kind, path, (effects.text_added(step), ""), branch, so_far, found)

    def _judge_file(
        self,
        kind: str,
        path: str,
        change: tuple[str, str],
        branch: str | None,
        session: Callable[[], Session],
        found: Findings,
    ) -> None:
        """`change` is the text that an edit adds, and the text that it removes."""
        if (kind, path) not in self._about:
            self._about[kind, path] = [
                each for each in self._of_kind[kind] if paths.matches(each[1][kind], path)
            ]
        for at, check in self._about[kind, path]:
            targets = found.setdefault(at, [])
            adds = "adds" not in check or any(
                _count(change[0], each) > _count(change[1], each) for each in check["adds"]
            )
            if adds and self._holds(check, [branch], session):
                targets.append(path)

    def _holds(
        self,
        check: Definition,
        branches: list[str | None],
        session: Callable[[], Session] | None,
        step: Step | None = None,
    ) -> bool:
        """Test the keys that any occasion can have."""
        if "branch" in check and not any(
            paths.name_fits(glob, name) for glob in check["branch"] for name in branches if name
        ):
            return False
        if REMEMBERING.isdisjoint(check):
            return True
        if session is None:
            return False
        last = session().last
        last_edit = self._latest(last["edit"], check.get("changed", _ALL_FILES))
        if "changed" in check and not last_edit:
            return False
        for key, kind in (("unless_changed", "edit"), ("unless_read", "edit"), ("unless_read", "read")):
            if key in check and self._latest(last[kind], check[key]):
                return False
        chained = {text for earlier in step.after for text in self._proved_by(earlier)} if step else ()
        return not any(
            text in chained or last["ran"].get(text, 0) > last_edit for text in check.get("unless_ran", ())
        )

    def _latest(self, events: dict[str, int], globs: Sequence[str]) -> int:
        latest = 0
        for path, when in events.items():
            if when > latest:
                if (fits := self._fitting.get(key := (id(globs), path))) is None:
                    fits = self._fitting[key] = paths.matches(globs, path)
                latest = when if fits else latest
        return latest

    def _file_events(self, step: Step, action: Action, root: str) -> list[tuple[str, str]]:
        edited = [
            each
            for each in _located(effects.files_edited(step), step, action, root)
            if not _is_by_product(each)
        ]
        read = _located(effects.files_read(step), step, action, root) if self._to_read else []
        found = [*(("edit", each) for each in edited), *(("read", each) for each in read)]
        return [each for each in found if self._matters(*each)]

    def _matters(self, kind: str, path: str) -> bool:
        return (
            path[0] != "~" if kind == "edit" else any(paths.matches(globs, path) for globs in self._to_read)
        )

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
        self._patterns: dict[str, list[tuple[Pattern, int]]] = {}
        self._near: dict[str, list[tuple[Pattern, int]]] = {}

    def matching(self, call: Call) -> list[tuple[Pattern, int]]:
        if call.program not in self._texts:
            return []
        if call.program not in self._patterns:
            self._patterns[call.program] = [(Pattern(text), at) for text, at in self._texts[call.program]]
        if (key := call.subcommand) not in self._near:
            self._near[key] = [pair for pair in self._patterns[call.program] if pair[0].may_match(call)]
        return [pair for pair in self._near[key] if pair[0].matches(call)]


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
        if not any(_count(said, each.lower()) for each in check["text"]):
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


def _count(text: str, part: str) -> int:
    """`print(` is not in `pprint(`, nor `: any` in `: anyOf`."""
    found, at = 0, text.find(part)
    while at >= 0:
        before, after = text[at - 1 : at] if at else "", text[at + len(part) : at + len(part) + 1]
        found += not ((before.islower() and part[0].islower()) or (part[-1].islower() and after.isalpha()))
        at = text.find(part, at + 1)
    return found


def _is_by_product(path: str) -> bool:
    """Saving a command's output, or clearing a build, changes nothing that would have to be tested again."""
    return path.endswith((".log", ".out")) or not _BY_PRODUCTS.isdisjoint(path.split("/"))


def _folder(step: Step, action: Action, root: str) -> str | None:
    return None if step.folder is None else paths.absolute(paths.slashed(action.folder or root), step.folder)


def _located(names: list[str], step: Step, action: Action, root: str) -> list[str]:
    if not names:
        return []
    folder = _folder(step, action, root)
    found = (paths.absolute(folder, name) for name in names)
    return [path for each in found if each and (path := paths.from_root(each, root))]
