"""The scripts and tasks that a line tells the agent to run, and what became of them."""

import json
import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from consolidate.errors import TargetError
from consolidate.lessons.files.statements import Statement
from consolidate.system import git
from consolidate.system.files import peek
from consolidate.text.encoding import decode

_COMMAND = re.compile(
    r"(?<![\w./-])(npm run|(?:pnpm|yarn|bun)(?: run)?|make|just|mise run|task) ([A-Za-z][\w:.-]*\w)(?![\w/=*<-]|:[<*{])"
)
_CODE = re.compile(r"`[^`]+`")
# Subcommands of the package managers themselves, which need no script.
_BUILT_IN = {
    "install",
    "add",
    "remove",
    "update",
    "test",
    "build",
    "publish",
    "exec",
    "dlx",
    "link",
    "init",
    "run",
}
_VERSIONS_SEARCHED = 5


def _scripts(text: str) -> dict[str, str]:
    try:
        return {name: str(body) for name, body in json.loads(text)["scripts"].items()}
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return {}


def _recipes(text: str) -> dict[str, str]:
    """Read a Makefile or a justfile. A recipe's parameters pass for further names, which does no harm."""
    found = re.findall(r"^(?:alias )?@?(\w[^:#\n]*):(.*(?:\n[ \t].*)*)", text, re.MULTILINE)
    return {name: body.strip() for names, body in found for name in names.split()}


def _keys(text: str) -> dict[str, str]:
    """Read mise's tables and a Taskfile's keys, loosely: it matters only whether a name is still there."""
    return dict.fromkeys(
        re.findall(r"""^(?:\[tasks\.|\s*)["']?([\w:.-]+?)["']?(?:\]|\s*=|:\s*$)""", text, re.MULTILINE), ""
    )


_FILES: dict[str, tuple[str, Callable[[str], dict[str, str]]]] = {
    "make": (r"(?:GNU)?[Mm]akefile|.*\.mk", _recipes),
    "just": (r"\.?[Jj]ustfile|.*\.just", _recipes),
    "mise": (r"\.?mise(?:\.\w+)?\.toml", _keys),
    "task": (r"[Tt]askfile\.ya?ml", _keys),
    "npm": (r"package\.json", _scripts),
}


class Removal(NamedTuple):
    file: str
    commit: str
    successor: str
    """The name under which that commit added the same script, if it did."""


def named_tasks(line: Statement) -> Iterator[tuple[str, str, str]]:
    """Yield each command, its runner and its task. In prose, "make" and "just" are mostly words."""
    for code in [line.text] if line.kind == "code" else _CODE.findall(line.text):
        for found in _COMMAND.finditer(code):
            runner = found[1].split()[0]
            if runner in _FILES or " " in found[1] or found[2] not in _BUILT_IN:
                yield found[0], runner if runner in _FILES else "npm", found[2]


class TaskHistory:
    def __init__(self, worktree: Path, files: Sequence[str]) -> None:
        self._worktree, self._files = worktree, files
        self._defined: dict[str, tuple[list[str], set[str]]] = {}
        self._removals: dict[tuple[str, str], Removal | None] = {}

    def removal(self, runner: str, task: str) -> Removal | None:
        """Return the commit that took a task out, if no task file of the project has it now."""
        if runner not in self._defined:
            pattern, read = _FILES[runner]
            files = [each for each in self._files if re.fullmatch(pattern, posixpath.basename(each))]
            names = {name for file in files for name in read(peek(self._worktree / file))}
            # mise also runs the files of its task folders.
            names |= {
                each.partition("tasks/")[2].replace("/", ":") for each in self._files if runner == "mise"
            }
            self._defined[runner] = files, names
        files, names = self._defined[runner]
        if task in names or not files:
            return None
        if (runner, task) not in self._removals:
            self._removals[runner, task] = next(self._search(files, _FILES[runner][1], task, names), None)
        return self._removals[runner, task]

    def _search(
        self, files: Sequence[str], read: Callable[[str], dict[str, str]], task: str, present: set[str]
    ) -> Iterator[Removal]:
        for commit, file in git.changes_with(self._worktree, task, files)[:_VERSIONS_SEARCHED]:
            before, after = (read(self._text(file, each)) for each in (f"{commit}^", commit))
            if task in before and task not in after:
                heirs = [
                    name
                    for name in present & after.keys() - before.keys()
                    if after[name] == before[task] != ""
                ]
                yield Removal(file, commit, heirs[0] if len(heirs) == 1 else "")

    def _text(self, file: str, commit: str) -> str:
        try:
            return decode(git.committed(self._worktree / file, commit) or b"").text
        except TargetError:
            return ""
