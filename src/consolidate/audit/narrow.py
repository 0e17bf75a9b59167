"""Sections that every session pays for, and that concern one folder only."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from consolidate.audit.findings import Finding, Fix
from consolidate.audit.links import shares_references
from consolidate.audit.mentions import PathIndex, named_paths
from consolidate.audit.moves import move_lines
from consolidate.audit.survey import Survey
from consolidate.lessons.files.instructions import MARKDOWN, is_inside, is_personal
from consolidate.lessons.files.loaded import LoadedFile, read_limited
from consolidate.lessons.files.markdown import MarkdownFile
from consolidate.lessons.files.scopes import header_for
from consolidate.lessons.files.statements import Statement
from consolidate.records.files import FileChange
from consolidate.text.tokens import estimate_tokens

_LEAST_LINES = 3
_MOST_OF_PROJECT = 0.5
"""A folder that holds more of the project's files is needed in nearly every session."""
_INSIDE, _INSIDE_IF_TITLED = 1.0, 0.75
_NAMING_LINES = 0.5
_IMPORT = re.compile(r"(?<!\S)@[\w./~-]+\.\w")
"""It leads from the file's own folder, and would break in another."""
# Maps of the project and rules for every change are needed before the agent opens any file.
_GENERAL = re.compile(
    r"structure|layout|overview|director|architecture|where to|key files|reference|documentation|docs|commands"
    r"|workflow|commit|pull request|release|setup|getting started|resources|see also|agents?\b|skills?\b",
    re.IGNORECASE,
)
_EVERYWHERE = re.compile(
    r"\b(?:any|every)where\b(?! (?:in|under) `?[\w.-]+/)|\bglobally\b|\b(?:repo|repository|project|codebase)[- ]wide\b"
    r"|\b(?:whole|entire|across the|throughout the|in th(?:is|e)) (?:repo|repository|monorepo|project|code ?base)\b"
    r"|\b(?:all|any|every) (?:other )?(?:code|packages?|folders?|directory|directories|languages?)\b"
    r"|\b(?:passwords?|secrets?|credentials?|force.push|push to|pull requests?|commit messages?)\b",
    re.IGNORECASE,
)
"""A rule that holds outside the folder too, by its words or its subject, may just have been appended."""


def narrow_findings(survey: Survey) -> Iterator[Finding]:
    index = PathIndex(survey.project_files)
    sizes = Counter(folder for file in index.files if not file.startswith(".") for folder in _folders(file))
    # Documents are read for the sake of work that is done elsewhere.
    documents = Counter(
        folder for file in index.files if file.endswith(MARKDOWN) for folder in _folders(file)
    )
    for file in survey.own_files:
        said, done = survey.lines[file.path] if file.always and not is_personal(file.path) else (), 0
        for at, end in _sections(said):
            section = said[at:end]
            folder = (
                _only_folder(section, index)
                if at >= done and not any(map(survey.is_lesson, section))
                else None
            )
            if (
                folder
                and sizes[folder] <= _MOST_OF_PROJECT * sizes[""]
                and 2 * documents[folder] < sizes[folder]
            ):
                done = end
                yield from _finding(survey, file, section, folder)


def _sections(said: Sequence[Statement]) -> Iterator[tuple[int, int]]:
    """Yield each heading's span with its subsections, in order. A title that spans the whole file is no section."""
    headings = [at for at, line in enumerate(said) if line.kind == "heading"]
    ends, open_ones = {}, list[int]()
    for at in headings:
        while open_ones and len(said[open_ones[-1]].headings) >= len(said[at].headings):
            ends[open_ones.pop()] = at
        open_ones.append(at)
    yield from ((at, ends.get(at, len(said))) for at in headings if at or at in ends)


def _only_folder(section: Sequence[Statement], index: PathIndex) -> str | None:
    heading, body = section[0], [line for line in section if line.kind != "heading"]
    if len(body) < _LEAST_LINES or any(_IMPORT.search(line.text) for line in body):
        return None
    if any(line.is_prose and _EVERYWHERE.search(line.text) for line in body):
        return None
    named = {line: _places(line, index) for line in section}
    places = [place for found in named.values() for place in found]
    titled = [place for place in named[heading] if place in index.folders]
    if not places or (not titled and _GENERAL.search(heading.text)):
        return None
    folder = (
        titled[0] if len(titled) == 1 else posixpath.commonpath([_folder(each, index) for each in places])
    )
    inside = sum(f"{place}/".startswith(f"{folder}/") for place in places) / len(places)
    if not folder or folder.startswith(".") or inside < (_INSIDE_IF_TITLED if titled else _INSIDE):
        return None
    in_title = any(part.lower() in re.findall(r"[\w-]+", heading.text.lower()) for part in folder.split("/"))
    naming = sum(bool(named[line]) for line in body)
    is_named = naming >= max(_LEAST_LINES, _NAMING_LINES * len(body)) or (
        in_title and 3 * naming >= len(body)
    )
    is_sure = titled or (is_named and len(places) > 1 and (in_title or len(set(places)) > 1))
    return folder if is_sure else None


def _places(line: Statement, index: PathIndex) -> list[str]:
    return [found[0] for name in named_paths(line) if len(found := index.matches(name)) == 1]


def _folder(place: str, index: PathIndex) -> str:
    return place if place in index.folders else posixpath.dirname(place)


def _folders(file: str) -> list[str]:
    parts = file.split("/")
    return ["/".join(parts[:depth]) for depth in range(len(parts))]


def _finding(
    survey: Survey, file: LoadedFile, section: Sequence[Statement], folder: str
) -> Iterator[Finding]:
    globs, heading = [f"{folder}/**"], section[0]
    files, left = survey.site.scoped_files(
        file.always, globs, stem="-".join(re.findall(r"\w+", folder.lower()))
    )
    # Where no tool can load it on demand, there is no better place for it.
    if not files:
        return
    tokens = sum(estimate_tokens(line.text) for line in section)
    why = f"This section is about {folder}/ alone, and takes about {tokens:,} tokens of every session."
    # A file of rules that exists has a scope of its own.
    to = {path: header_for(path, globs) for path in files}
    is_free = all(
        is_inside(path, survey.worktree) and not (header and path.exists()) for path, header in to.items()
    )
    is_free = is_free and not shares_references(section, survey.lines[file.path])
    shown = " and ".join(map(survey.shown, files))
    pointer = f"Before you work in `{folder}/`, read `{survey.shown(files[0])}`." if left else ""
    fix = Fix(f"Move it to {shown}.", partial(_moved, file.path, section, to, pointer))
    yield Finding("narrow", heading, why, fixes=[fix] if is_free else [])


def _moved(
    path: Path, section: Sequence[Statement], to: dict[Path, list[str]], pointer: str
) -> list[FileChange]:
    lines = MarkdownFile.parse(read_limited(path), path).lines
    # What follows the last of its lines is blank or a comment, such as the start of our block, and stays.
    end = section[-1].stop
    while end < len(lines) and not lines[end].strip():
        end += 1
    return move_lines(path, section[0].start, end, to, pointer)
