"""Lines that name a file, script or task which git's history shows was removed or renamed."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial

from consolidate.audit.findings import Finding, Fix, removing
from consolidate.audit.mentions import PathIndex, named_paths
from consolidate.audit.survey import Survey
from consolidate.audit.tasks import TaskHistory, named_tasks
from consolidate.lessons.comparing.terms import sentences_of
from consolidate.lessons.files.markdown import MarkdownFile
from consolidate.lessons.files.statements import Statement, code_line, nested_in
from consolidate.records.files import FileChange
from consolidate.system import git
from consolidate.system.files import read_file
from consolidate.text.clauses import length_in_words

_KNOWS_IT_IS_GONE = re.compile(
    r"\b(?:removed|deleted|renamed|moved|replaced|replaces|gone|no longer|formerly|previously|used to"
    r"|deprecated|re-?create|reintroduce|bring back|create|creates|generates|writes)\b",
    re.IGNORECASE,
)
_JOINT = re.compile(
    r"[`,;(&+→—–，；、（并和]|://| -+>? |\b(?:and|then|or|but|plus|also|not|never|instead|otherwise|else|unless)\b",
    re.IGNORECASE,
)
_ASIDE = re.compile(r"\w.*\b(?:before|after|when|if|until|like|as|per|see)\b|\w \w+.*:", re.IGNORECASE)
"""In "run the tests after `make fmt`", the name is an aside to an instruction that still holds."""
_WORDS_BEFORE, _WORDS_AFTER = 5, 8


def stale_findings(survey: Survey) -> Iterator[Finding]:
    if git.repository_of(survey.worktree) is None:
        return
    lines = [line for file in survey.own_files for line in survey.lines[file.path]]
    yield from _stale_paths(survey, lines)
    history = TaskHistory(survey.worktree, survey.project_files)
    for line in lines:
        for command, runner, task in named_tasks(line):
            if (gone := history.removal(runner, task)) and not _is_about_absence(line, command):
                successor = gone.successor and command.removesuffix(task) + gone.successor
                yield _finding(survey, line, command, gone.commit, successor, f"`{command}` in {gone.file}")


def _stale_paths(survey: Survey, lines: list[Statement]) -> Iterator[Finding]:
    present, worktree = PathIndex(survey.project_files), survey.worktree
    starts = {file.path: posixpath.dirname(survey.shown(file.path)) for file in survey.own_files}
    absent = [
        (line, name)
        for line in lines
        for name in named_paths(line)
        if not present.matches(name, starts[line.path])
    ]
    deleted = git.deleted_files(worktree) if absent else {}
    gone, renames = PathIndex(deleted), cache(partial(git.renames_in, worktree))
    for line, name in absent:
        # A bare name may be anybody's, such as that of a file which the product makes for its users.
        if len(found := gone.matches(name, starts[line.path])) != 1 or _is_about_absence(line, name):
            continue
        [path] = found
        is_quoted = path == name or "/" in name.strip("/") or f"`{name}`" in line.text
        if (
            not is_quoted
            or (worktree / path).exists()
            or git.is_ignored(worktree / path, folder=path in gone.folders)
        ):
            continue
        file = path if path in deleted else next(each for each in deleted if each.startswith(f"{path}/"))
        moved = renames(deleted[file]).get(file, "")
        inner = file.removeprefix(path)
        successor = moved.removesuffix(inner) if moved.endswith(inner) else ""
        successor = successor if successor in present.files or successor in present.folders else ""
        yield _finding(
            survey,
            line,
            name,
            deleted[file],
            successor and _as_written(name, path, successor, starts[line.path]),
            path,
        )


def _as_written(name: str, old: str, new: str, start: str) -> str:
    """Give the new path in the way in which the line gave the old."""
    end = "/" if name.endswith("/") else ""
    if name.startswith(".") and "/" in name and posixpath.normpath(posixpath.join(start, name)) == old:
        relative = posixpath.relpath(f"/{new}", f"/{start}")
        return ("./" if name.startswith("./") and not relative.startswith("../") else "") + relative + end
    return new.removeprefix(old.removesuffix(name.rstrip("/"))) + end


def _is_about_absence(line: Statement, name: str) -> bool:
    """A line such as "never bring back setup.py" is right as it is."""
    if line.kind == "code":
        return False
    banned = {each for sentence in sentences_of(line) for each in sentence.denied_names}
    prose = re.sub(r"`[^`]*`|\S*[/_]\S*|\S+\.\w+", " ", line.text)
    is_called_old = re.search(rf"\b(?:old|legacy) \W*{re.escape(name)}", line.text, re.IGNORECASE)
    return bool(is_called_old or _KNOWS_IT_IS_GONE.search(prose)) or name.lower().strip("/") in banned


def _finding(survey: Survey, line: Statement, name: str, commit: str, successor: str, what: str) -> Finding:
    pattern = re.compile(rf"(?<![\w./:-]){re.escape(name)}(?![\w:-]|\.\w)")
    line = _narrowed(line, pattern) if line.kind == "code" else line
    if successor:
        fix = Fix(f"Write {successor} for {name}.", partial(_renamed, line, pattern, successor))
        return Finding("stale", line, f"Commit {commit[:10]} renamed {what} to {successor}.", fixes=[fix])
    # A line that says more than that stays for the person to reword.
    is_spare = _says_nothing_else(line, name) and not nested_in(line, survey.lines[line.path])
    fixes = [removing(line, survey.place(line))] if is_spare else []
    return Finding("stale", line, f"Commit {commit[:10]} removed {what}.", fixes=fixes)


def _says_nothing_else(line: Statement, name: str) -> bool:
    """In doubt, a line says more: one that is kept costs a few tokens, and one that is removed an instruction."""
    command = rf"(?:\$ )?(?:[\w.-]+ (?:run )?)?[@./]*{re.escape(name)}(?: --?[\w=.-]+)*"
    if line.kind == "code":
        return bool(re.fullmatch(rf"{command}(?: #.*)?", line.text)) and not _is_continued(line)
    mention = rf"\[[^\]]*\]\([./]*{re.escape(name)}(?:#[^)]*)?\)|`{command}`|[@./]*{re.escape(name)}"
    before, *rest = re.split(mention, line.text.rstrip(".。| "))
    if line.kind == "heading" or len(rest) != 1 or len(sentences_of(line)) > 1:
        return False
    words = f"{before} {rest[0].lstrip('*:|-–— ')}"
    return (
        not (_JOINT.search(words) or _ASIDE.search(before) or named_paths(replace(line, text=words)))
        and length_in_words(before) <= _WORDS_BEFORE
        and length_in_words(rest[0]) <= _WORDS_AFTER
    )


def _is_continued(line: Statement) -> bool:
    """Say whether a line of code is the end of a command that starts above it."""
    file = MarkdownFile.parse(read_file(line.path) or b"", line.path)
    return line.start > 0 and file.lines[line.start - 1].rstrip().endswith(("\\", "&&", "|"))


def _narrowed(block: Statement, pattern: re.Pattern[str]) -> Statement:
    """Return the line of a code block that has a name."""
    file = MarkdownFile.parse(read_file(block.path) or b"", block.path)
    at = next((at for at in range(block.start, block.stop) if pattern.search(file.lines[at])), block.start)
    return code_line(file, block, at)


def _renamed(line: Statement, pattern: re.Pattern[str], successor: str) -> list[FileChange]:
    before = read_file(line.path) or b""
    file = MarkdownFile.parse(before, line.path)
    new = file.write(successor)
    for at in range(line.start, line.stop):
        file.lines[at] = pattern.sub(lambda _: new, file.lines[at])
    return [FileChange(path=line.path, before=before, after=file.to_bytes())]
