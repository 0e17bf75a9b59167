"""The commands, files and branches that a project really has."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from weakref import WeakKeyDictionary

from consolidate.checks import paths
from consolidate.checks.commands import Call
from consolidate.checks.proposing import known
from consolidate.checks.shell import steps_of
from consolidate.core.context import Context
from consolidate.records.actions import PastAction
from consolidate.store import actions
from consolidate.store.database import Store
from consolidate.system.files import peek
from consolidate.text import programs
from consolidate.text.patterns import lazy

RECENT_ACTIONS = 5000
_NAME = lazy(r"[a-z][\w:-]{0,30}")
_LOCK_FILES = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun"}
_TOOLCHAINS = {
    "Cargo.toml": ("cargo test", "cargo clippy", "cargo fmt", "cargo build", "cargo check"),
    "go.mod": ("go test", "go vet", "go fmt", "gofmt", "go build"),
}


@dataclass
class Habits:
    commands: Counter[str] = field(default_factory=Counter)
    """By their leading words, such as `bun run verify`."""
    files: Counter[str] = field(default_factory=Counter)
    branches: Counter[str] = field(default_factory=Counter)

    @classmethod
    def from_actions(cls, done: Iterable[PastAction]) -> "Habits":
        habits = cls()
        for action in done:
            habits.branches.update(filter(None, [action.branch]))
            if action.kind == "run" and action.ok is not False:
                calls = (call for step in steps_of(action.text) for call in step.calls[-2:])
                habits.commands.update(filter(None, map(_leading_words, calls)))
            elif action.kind in ("edit", "read"):
                habits.files.update(filter(None, [paths.of_action(action, action.root)]))
        return habits

    def runs(self, words: Sequence[str]) -> bool:
        lead = _leading_words(Call(list(words)), len(words))
        return bool(lead) and any(f"{each} ".startswith(f"{lead} ") for each in self.commands)

    def matching(self, pattern: str) -> list[str]:
        return [command for command, _ in self.commands.most_common() if re.search(pattern, command)]

    @property
    def main_branches(self) -> list[str]:
        return [name for name in ("main", "master") if name in self.branches] or ["main", "master"]


_learned: WeakKeyDictionary[Store, dict[str, tuple[object, Habits]]] = WeakKeyDictionary()
"""One list of questions asks several times, and parsing the commands is most of its cost."""


def habits_of(context: Context, project: str) -> Habits:
    store, learned = context.store, _learned.setdefault(context.store, {})
    state = actions.state(store, project)
    if project not in learned or learned[project][0] != state:
        done = (each for own in actions.by_session(store, project).values() for each in own)
        latest = sorted(done, key=lambda each: each.ts or "")[-RECENT_ACTIONS:]
        learned[project] = state, Habits.from_actions(latest)
    habits, root = learned[project][1], context.project_root(project)
    return replace(habits, commands=habits.commands + Counter(_declared(root) if root else ()))


def _declared(root: Path) -> Iterator[str]:
    """Yield the commands that a project's task files offer."""
    manager = next((name for file, name in _LOCK_FILES.items() if (root / file).exists()), "npm")
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        scripts = json.loads(peek(root / "package.json"))["scripts"]
        yield from (f"{manager} run {name}" for name in scripts if _NAME.fullmatch(name))
    for file, program in (("Makefile", "make"), ("justfile", "just")):
        yield from (
            f"{program} {name}" for name in re.findall(r"(?m)^([a-z][\w-]*):(?!=)", peek(root / file))
        )
    for file, commands in _TOOLCHAINS.items():
        yield from commands if (root / file).exists() else ()


def _leading_words(call: Call, count: int | None = None) -> str:
    """Return a program with its subcommands, or with `count`, with that many of its words."""
    if not re.fullmatch(r"[\w.-]+", call.program):
        return ""
    words = [call.program]
    for operand in call.operands[:3]:
        lead = " ".join(words)
        takes_more = lead in known.SUBCOMMANDS or lead in known.RUN_SCRIPTS or words[-1] == "run"
        is_script = call.program in programs.OWN_SUBCOMMANDS or call.program == "npm"
        if not count and not (
            takes_more and _NAME.fullmatch(operand) and (is_script or lead not in programs.LAUNCHERS)
        ):
            break
        words.append(operand)
    return " ".join(words)
