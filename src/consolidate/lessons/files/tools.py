"""Which instruction files each coding tool loads, and how much of them."""

import re
import tomllib
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path
from typing import Any, ClassVar

from consolidate.lessons.files.block import HEADING
from consolidate.records.lessons import TargetName
from consolidate.system import jsonc
from consolidate.system.files import peek, resolve
from consolidate.text.encoding import decode
from consolidate.text.paths import tool_folder

_FENCED = re.compile(r"^ *(```|~~~).*?(?:^ *\1|\Z)", re.DOTALL | re.MULTILINE)
_CODE = re.compile(_FENCED.pattern + r"|`[^`\n]*`|<!--.*?(?:-->|\Z)", _FENCED.flags)
_IMPORT = re.compile(r"(?<!\S)@([\w./~-]{0,255}\w)")
_HEADING = re.compile(r"^#{1,2} +(.+)", re.MULTILINE)


@dataclass(frozen=True)
class Tool(ABC):
    """One tool, started at the top of a worktree once `path` has been written."""

    worktree: Path
    path: Path
    home: Path
    env: Mapping[str, str]

    name: ClassVar[str]
    signs: ClassVar[tuple[str, ...]]
    """Files in a project which show that someone uses the tool there."""
    target: ClassVar[TargetName | None] = None
    """The name by which the person asks for a file that only this tool loads."""
    user_file: ClassVar[str | None] = None
    """The file in the tool's own folder that it loads in every project."""

    @abstractmethod
    def folder(self) -> Path:
        """Return the tool's own folder, which exists once the person has used it."""

    @abstractmethod
    def files(self) -> Iterable[Path]:
        """Return the files that the tool looks for."""

    @abstractmethod
    def remedy(self) -> str:
        """Say how to make the tool load `path`."""

    def size_warning(self, content: bytes) -> str | None:
        return None

    def user_path(self) -> Path | None:
        return resolve(self.folder() / self.user_file) if self.user_file else None

    def installed(self) -> bool:
        return self.folder().is_dir()

    def used_here(self) -> bool:
        return any((self.worktree / sign).exists() for sign in self.signs)

    def loads(self) -> bool:
        return any(self._is_path(file) for file in self.files())

    @property
    def shown(self) -> str:
        inside = self.path.is_relative_to(self.worktree)
        return self.path.relative_to(self.worktree).as_posix() if inside else str(self.path)

    def _is_path(self, file: Path) -> bool:
        try:
            return file.samefile(self.path)
        except OSError:
            return resolve(file) == self.path

    def _first(self, folder: Path, *names: str) -> list[Path]:
        """Return the first of some files that will exist, as a list of one or none."""
        return [file for name in names if self._is_path(file := folder / name) or file.is_file()][:1]

    def _under(self, folder: Path, suffix: str) -> list[Path]:
        new = self.path.is_relative_to(resolve(folder)) and self.path.name.endswith(suffix)
        return [self.path] if new else list(folder.rglob("*" + suffix))

    def _imported(self, files: Iterable[Path], hops: int) -> Iterator[Path]:
        """Yield some files and those that they import with `@path`."""
        level, seen = set(files), set[Path]()
        for _ in range(hops + 1):
            yield from level
            seen |= level
            level = {
                resolve(self.home / name[2:] if name.startswith("~/") else file.parent / name)
                for file in level
                for name in _IMPORT.findall(_CODE.sub(" ", peek(file)))
            } - seen

    def _too_many_lines(self, content: bytes, advised: int) -> str | None:
        lines = len(decode(content).text.splitlines())
        if lines < advised:
            return None
        return f"{self.shown} has {lines:,} lines, and {self.name} advises fewer than {advised}. {_advice(content)}"


class ClaudeCode(Tool):
    name = "Claude Code"
    target = TargetName.CLAUDE_RULES
    signs = ("CLAUDE.md", "CLAUDE.local.md", ".claude")
    user_file = "CLAUDE.md"

    def folder(self) -> Path:
        return tool_folder("claude-code", self.env, self.home)

    def files(self) -> Iterable[Path]:
        project = self._own_files() or [self.worktree / "AGENTS.md"]
        rules = self._under(self.worktree / ".claude/rules", ".md") + self._under(
            self.folder() / "rules", ".md"
        )
        return self._imported([*project, self.folder() / "CLAUDE.md", *rules], hops=4)

    def _own_files(self) -> list[Path]:
        return [
            file
            for folder in (self.worktree, *self.worktree.parents)
            for name in ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
            for file in self._first(folder, name)
            if file.parent not in (self.folder(), resolve(self.home) / ".claude")
        ]

    def needs_fallback(self) -> bool:
        """Say whether `path` is loaded only as AGENTS.md, which older versions never read."""
        return self._is_path(self.worktree / "AGENTS.md") and not self._own_files()

    def remedy(self) -> str:
        return f"Add the line `@{self.shown}` to CLAUDE.md."

    def size_warning(self, content: bytes) -> str | None:
        if len(content) > 4 * 2**20:
            return f"{self.shown} is over 4 MiB, so Claude Code skips it. {_advice(content)}"
        return self._too_many_lines(content, 200)


class Codex(Tool):
    name = "Codex"
    signs = ("AGENTS.override.md", ".codex")
    user_file = "AGENTS.md"

    def folder(self) -> Path:
        return tool_folder("codex", self.env, self.home)

    def files(self) -> Iterable[Path]:
        names = ["AGENTS.override.md", "AGENTS.md"]
        fallbacks = _names(self._setting("project_doc_fallback_filenames"))
        return self._first(self.folder(), *names) + self._first(self.worktree, *names, *fallbacks)

    def user_path(self) -> Path | None:
        override = self.folder() / "AGENTS.override.md"
        return resolve(override) if peek(override).strip() else super().user_path()

    def remedy(self) -> str:
        for name in ("AGENTS.override.md", "AGENTS.md"):
            if self._first(self.worktree, name):
                return f"It reads only {name}: add a line there that tells it to read {self.shown}."
        return f'Add "{self.shown}" to project_doc_fallback_filenames in {self.folder() / "config.toml"}.'

    def size_warning(self, content: bytes) -> str | None:
        setting = self._setting("project_doc_max_bytes")
        limit = setting if isinstance(setting, int) else 32 * 1024
        total = len(content) + sum(
            len(peek(file).encode()) for file in self.files() if not self._is_path(file)
        )
        if total < 0.9 * limit:
            return None
        effect = "the end is cut off" if total > limit else "the end will soon be cut off"
        return (
            f"Codex reads {limit:,} bytes of instructions, and with {self.shown} they take {total:,}, "
            f"so {effect}. {_advice(content)} Or raise project_doc_max_bytes in "
            f"{self.folder() / 'config.toml'}."
        )

    def _setting(self, key: str) -> Any:
        try:
            return tomllib.loads(peek(self.folder() / "config.toml")).get(key)
        except tomllib.TOMLDecodeError:
            return None


class GeminiCli(Tool):
    name = "Gemini CLI"
    target = TargetName.GEMINI
    signs = ("GEMINI.md", ".gemini")
    user_file = "GEMINI.md"

    def folder(self) -> Path:
        return tool_folder("gemini", self.env, self.home)

    def files(self) -> Iterable[Path]:
        names = (
            self._file_names(self.worktree / ".gemini") or self._file_names(self.folder()) or ["GEMINI.md"]
        )
        return self._imported(
            (folder / name for folder in (self.worktree, self.folder()) for name in names), 5
        )

    def remedy(self) -> str:
        return f"Add the line `@./{self.shown}` to GEMINI.md."

    def _file_names(self, folder: Path) -> list[str]:
        match _json(folder / "settings.json"):
            case {"context": {"fileName": names}} | {"contextFileName": names}:
                return _names(names)
        return []


class Opencode(Tool):
    name = "opencode"
    signs = ("opencode.json", "opencode.jsonc", ".opencode")
    user_file = "AGENTS.md"

    def folder(self) -> Path:
        return tool_folder("opencode", self.env, self.home)

    def files(self) -> Iterable[Path]:
        yield from self._first(self.worktree, "AGENTS.md", "CLAUDE.md")
        yield from self._first(self.folder(), "AGENTS.md") or [self.home / ".claude/CLAUDE.md"]
        for folder in (self.worktree, self.folder()):
            for name in ("opencode.json", "opencode.jsonc"):
                match _json(folder / name):
                    case {"instructions": globs} if any(map(self._matches, _names(globs))):
                        yield self.path

    def remedy(self) -> str:
        return f'Add "{self.shown}" to "instructions" in opencode.json.'

    def _matches(self, glob: str) -> bool:
        return fnmatch(self.shown, glob.removeprefix("./").replace("**/", "*"))


class Cursor(Tool):
    name = "Cursor"
    target = TargetName.CURSOR
    signs = (".cursor", ".cursorrules")

    def folder(self) -> Path:
        return self.home / ".cursor"

    def files(self) -> Iterable[Path]:
        rules = self._under(self.worktree / ".cursor/rules", ".mdc")
        always = [rule for rule in rules if _declares(rule, r"alwaysApply: *true")]
        return [self.worktree / "AGENTS.md", self.worktree / ".cursorrules", *always]

    def remedy(self) -> str:
        if self.path.suffix == ".mdc":
            return "Put `alwaysApply: true` in its front matter."
        return "Name `cursor` too, with --to or in the setting lessons.targets."

    def size_warning(self, content: bytes) -> str | None:
        return self._too_many_lines(content, 500)


class Copilot(Tool):
    name = "Copilot"
    target = TargetName.COPILOT
    signs = (".github/copilot-instructions.md", ".github/instructions")
    user_file = "copilot-instructions.md"

    def folder(self) -> Path:
        return tool_folder("copilot", self.env, self.home)

    def files(self) -> Iterable[Path]:
        rules = self._under(self.worktree / ".github/instructions", ".instructions.md")
        return [
            self.worktree / ".github/copilot-instructions.md",
            self.worktree / "AGENTS.md",
            self.folder() / "copilot-instructions.md",
            *(rule for rule in rules if _declares(rule, "applyTo:")),
        ]

    def remedy(self) -> str:
        return "Name `copilot` too, with --to or in the setting lessons.targets."


class Aider(Tool):
    name = "aider"
    signs = (".aider.conf.yml", ".aider.chat.history.md")

    def folder(self) -> Path:
        return self.home / ".aider"

    def files(self) -> Iterable[Path]:
        for folder in (self.worktree, self.home):
            text = re.sub(r"(?<!\S)#.*", "", peek(folder / ".aider.conf.yml"))
            for value in re.findall(r"^read:(.*(?:\n[ \t-].*)*)", text, re.MULTILINE):
                yield from (self.worktree / name for name in re.findall(r"[\w./][\w./-]*", value))

    def remedy(self) -> str:
        return f"Add `read: {self.shown}` to .aider.conf.yml."


TOOLS: tuple[type[Tool], ...] = (ClaudeCode, Codex, GeminiCli, Opencode, Cursor, Copilot, Aider)


def _advice(content: bytes) -> str:
    """Say how to shrink a file, by naming its largest section."""
    parts = _HEADING.split(_FENCED.sub(lambda code: code[0].replace("#", " "), decode(content).text))
    sections = [(len(body), title.strip()) for title, body in zip(parts[1::2], parts[2::2], strict=True)]
    size, title = max([(len(parts[0]), ""), *sections])
    if not title or f"## {title}" == HEADING:
        return "Merge or retire rules (`consolidate lessons` lists them), or move text to a file of its own."
    return f'Move the section "{title[:60]}" ({size:,} characters) to a file of its own, or merge or retire rules.'


def _declares(rule: Path, pattern: str) -> bool:
    """Say whether a rule file's front matter has a line. A new file gets it when it is written."""
    text = peek(rule)
    return not text or (text.startswith("---") and bool(re.search(f"(?m)^{pattern}", text.split("\n---")[0])))


def _json(path: Path) -> Any:
    """Read settings, in which these tools allow comments. Broken ones count as none."""
    try:
        return jsonc.loads(peek(path))
    except (ValueError, RecursionError):
        return None


def _names(setting: Any) -> list[str]:
    values = setting if isinstance(setting, list) else [setting]
    return [value for value in values if isinstance(value, str) and value.isprintable()]
