"""Duplicates and conflicts."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from consolidate.audit.findings import Finding, Fix, removing
from consolidate.audit.survey import Survey, titles
from consolidate.lessons.comparing.relations import Pair
from consolidate.lessons.files.instructions import is_personal
from consolidate.lessons.files.statements import Statement, nested_in
from consolidate.text.clauses import length_in_words

_COPIED_LINES = 5
"""From so many on, one file is a copy of another, and that is one finding."""
_SHORTEST_COPY = 2
_PROCEDURE = re.compile(
    r"\b(?:steps|checklist|procedure|runbook|how to|releas(?:e|ing)|hotfix|deploying|rollback)\b|^\W*to \w.*:",
    re.IGNORECASE,
)


def compared_sets(survey: Survey) -> tuple[list[list[Statement]], list[Pair]]:
    """Return the lines that are loaded together, for each tool that loads a set of its own.

    A line that another file has word for word is set aside as a pair, so that a conflict with it is found once.
    """
    sets = {
        tuple(each.path for each in survey.files if reader.tool.name in each.tools)
        for reader in survey.readers
    }
    widest = sorted(paths for paths in sets if not any(set(paths) < set(other) for other in sets))
    compared, copies = [], []
    for paths in widest:
        first: dict[str, Statement] = {}
        lines = []
        for line in (
            each for path in paths for each in survey.lines[path] if each.is_prose or each.kind == "row"
        ):
            original = first.setdefault(line.text, line)
            if original.path == line.path or not _meet(survey, original, line):
                lines.append(line)
            elif not (line.line_id and line.line_id == original.line_id):
                copies.append(Pair("duplicate", original, line, one_covers=True, other_covers=True))
        compared.append(lines)
    return compared, copies


def pair_findings(survey: Survey, pairs: Iterable[Pair], copies: Iterable[Pair]) -> Iterator[Finding]:
    by_files = defaultdict(list)
    for pair in dict.fromkeys(copies):
        by_files[pair.one.path, pair.other.path].append(pair)
    copied = {paths: found for paths, found in by_files.items() if len(found) >= _COPIED_LINES}
    yield from (_copied_file(survey, found) for found in copied.values())
    single = [pair for found in by_files.values() for pair in found if _stands_alone(pair.one)]
    seen = set()
    lesson_files = Counter(line.line_id for lines in survey.lines.values() for line in lines if line.line_id)
    for pair in sorted([*pairs, *single], key=lambda pair: not pair.is_sure):
        one, other, is_duplicate = pair.one, pair.other, pair.kind == "duplicate"
        # Three lines that say the same are two findings.
        key = other if is_duplicate else (one, other)
        if (
            key in seen
            or not _meet(survey, one, other)
            or (is_duplicate and (one.path, other.path) in copied)
            or (is_duplicate and _are_steps_apart(one, other))
            or (is_duplicate and _leads_in(one) and _leads_in(other))
        ):
            continue
        seen.add(key)
        says = f"{survey.place(one)} {'says' if pair.is_sure else 'may say'}"
        if is_duplicate:
            fixes = _duplicate_fixes(survey, pair, lesson_files)
            yield Finding("duplicate", other, f"{says} the same.", one, fixes=fixes, is_sure=pair.is_sure)
        # A file for some paths may overrule the general one on purpose.
        elif survey.by_path[one.path].always and survey.by_path[other.path].always:
            fixes = [removing(line, survey.place(line)) for line in (one, other)]
            yield Finding("conflict", other, f"{says} otherwise.", one, fixes=fixes, is_sure=pair.is_sure)


def _meet(survey: Survey, one: Statement, other: Statement) -> bool:
    """Two files for different paths are seldom loaded together."""
    return one.path == other.path or any(survey.by_path[each.path].always for each in (one, other))


def _is_step(line: Statement) -> bool:
    above = (*line.headings[-1:], line.lead_in)
    return line.numbered or (line.kind == "item" and any(map(_PROCEDURE.search, above)))


def _are_steps_apart(one: Statement, other: Statement) -> bool:
    """Each procedure needs all of its steps, whatever another has."""
    ours, theirs = ((each.headings[1:] or each.headings, each.lead_in) for each in (one, other))
    return _is_step(one) and _is_step(other) and ours != theirs


def _stands_alone(line: Statement) -> bool:
    return line.is_prose and length_in_words(line.text) >= _SHORTEST_COPY and not _leads_in(line)


def _leads_in(line: Statement) -> bool:
    """It says nothing without the list or the code below it."""
    return line.text.rstrip("*")[-1:] in ":："


def _copied_file(survey: Survey, pairs: Sequence[Pair]) -> Finding:
    first = next((pair for pair in pairs if _stands_alone(pair.one)), pairs[0])
    one, other = (survey.by_path[line.path] for line in (first.one, first.other))
    why = (
        f"This and {len(pairs) - 1:,} more lines of {survey.shown(other.path)} stand word for word in "
        f"{survey.shown(one.path)}, and {titles(name for name in other.tools if name in one.tools)} loads both. "
        "Keep the text in one file, and make the other a link to it."
    )
    return Finding("duplicate", first.other, why, first.one)


def _duplicate_fixes(survey: Survey, pair: Pair, lesson_files: Counter[str]) -> list[Fix]:
    """Offer to remove a line whose every word the other has. Between two wordings, only the person can choose."""
    options = [(pair.other, pair.one, pair.one_covers), (pair.one, pair.other, pair.other_covers)]
    free = [
        (spare, is_covered)
        for spare, kept, is_covered in sorted(options, key=lambda option: bool(option[0].line_id))
        if lesson_files[spare.line_id or ""] <= 1 and _can_go(survey, spare, kept)
    ]
    spares = [spare for spare, is_covered in free if is_covered][:1]
    if len(free) == len(options) and not (spares or pair.is_narrowed):
        spares = [pair.one, pair.other]
    return [removing(spare, survey.place(spare)) for spare in spares]


def _can_go(survey: Survey, spare: Statement, kept: Statement) -> bool:
    """Tell whether a line's place lets it go, and all who read it also read the other."""
    # A step holds within its procedure alone, so it replaces no line elsewhere.
    is_apart = (spare.headings, spare.lead_in) != (kept.headings, kept.lead_in)
    is_needed = spare.numbered or (is_apart and (_is_step(spare) or _is_step(kept)))
    return (
        spare.is_prose
        and not is_needed
        and not nested_in(spare, survey.lines[spare.path])
        and _reaches_all(survey, kept.path, spare.path)
    )


def _reaches_all(survey: Survey, kept: Path, spare: Path) -> bool:
    """Teammates lack the person's own files and may use other tools, and other projects lack this one's files."""
    if kept == spare:
        return True
    ours, theirs = survey.everyones[kept], survey.everyones[spare]
    if ours.user_level != theirs.user_level or is_personal(kept) > is_personal(spare):
        return False
    return set(theirs.tools) <= set(ours.always)
