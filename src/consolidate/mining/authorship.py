"""Judging a project's stored turns together: what only shows across sessions, and what an older reader let in."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from consolidate.core import names
from consolidate.core.context import Context
from consolidate.core.question_issues import passage_question
from consolidate.core.results import Result
from consolidate.mining.passages import LONG, find_passages
from consolidate.records.issues import Work
from consolidate.records.turns import Turn, UntypedPart
from consolidate.sources.injected import untyped_in
from consolidate.store import authorship, projects, turns
from consolidate.store.database import Change

JUDGE = "judge"
_PROGRESS = f"{names.MOMENT_EXTRACTOR}:{JUDGE}"
_SHORTEST_PASSAGE_CHARS = 2 * LONG


def judging(project: str) -> Work:
    return Work(
        agent=names.MOMENT_EXTRACTOR, item=f"{JUDGE}:{project}", project=project, payload={JUDGE: project}
    )


def unjudged(context: Context) -> list[str]:
    """Return the projects whose turns have changed since they were judged, and are long enough to matter."""
    store = context.store
    seen = projects.progress(store, _PROGRESS)
    return [
        project
        for project in context.projects()
        if seen.get(project) != str(projects.revision(store, project, "turns"))
        and (project in seen or turns.count_long(store, project, _SHORTEST_PASSAGE_CHARS) > 1)
    ]


def may_hold_passages(context: Context, project: str, new: Iterable[Turn]) -> bool:
    """Tell whether these turns, once saved, call for judging the project."""
    long = sum(len(turn.text) >= _SHORTEST_PASSAGE_CHARS for turn in new)
    return long > 1 or (long == 1 and turns.count_long(context.store, project, _SHORTEST_PASSAGE_CHARS) > 0)


def judge(context: Context, project: str) -> tuple[list[Turn], Result]:
    """Return all the project's turns with their untyped parts, and the result that saves those."""
    store = context.store
    with store.transaction(write=False):
        revision = projects.revision(store, project, "turns")
        stored = turns.as_stored(store, project)
        marked, before = (authorship.found_parts(store, project, marked=way) for way in (True, False))
        answered = authorship.answers(store, project)
    known = known_passages(before)
    judged, found = judge_turns(
        [_with_parts(turn, marked.get(turn.key, ())) for turn in stored],
        known,
        answered,
        headless=context.settings.sources.headless,
    )
    passages = {part.passage for parts in found.values() for part in parts if part.passage}
    changes: list[Change] = [projects.SaveProgress(project, _PROGRESS, str(revision))]
    if found != before:
        changes.append(authorship.SaveUntypedParts(project, found))
    return judged, Result(
        summary={"turns": len(stored), "with_untyped_text": len(found), "passages": len(passages)},
        changes=changes,
        follow_ups=[
            passage_question(project, key) for key in sorted(passages - answered - {*known.values()})
        ],
        settles=[passage_question(project, key).item for key in {*known.values()} - passages],
    )


def known_passages(parts: Mapping[str, Sequence[UntypedPart]]) -> dict[str, str]:
    """Return the id of each turn's passage, by the turn's key."""
    return {key: part.passage for key, found in parts.items() for part in found if part.passage}


def judge_turns(
    given: Sequence[Turn], known: dict[str, str], answered: set[str], *, headless: bool
) -> tuple[list[Turn], dict[str, tuple[UntypedPart, ...]]]:
    """Return the turns with what their own text shows to be untyped, and all that was found, passages included."""
    found = {turn.key: untyped_in(turn.text, headless=headless) for turn in given}
    judged = [_with_parts(turn, found[turn.key]) for turn in given]
    # Where two passages turn out to be one, the one that has an answer gives its id.
    preferred = dict(sorted(known.items(), key=lambda pair: pair[1] not in answered))
    for key, parts in find_passages(judged, preferred).items():
        found[key] += parts
    return judged, {key: tuple(sorted(parts)) for key, parts in found.items() if parts}


def _with_parts(turn: Turn, parts: Sequence[UntypedPart]) -> Turn:
    return replace(turn, untyped=(*turn.untyped, *parts)) if parts else turn
