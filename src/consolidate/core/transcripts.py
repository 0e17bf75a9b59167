"""The transcripts that a run covers."""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from consolidate.core.context import Context
from consolidate.errors import SourceError
from consolidate.records.actions import PastAction
from consolidate.sources.discovery import Location, discover, expand, fingerprint, subagent_files
from consolidate.sources.projects import worktree_of
from consolidate.store import actions, projects, transcripts
from consolidate.text.paths import in_home


def locations(context: Context) -> list[Location]:
    """Return where a run looks for transcripts, and what is there."""
    if context.sources:
        return [Location("--source", source, tuple(expand(source))) for source in context.sources]
    known = projects.roots(context.store)
    roots = [Path(known[name]) for name in context.projects() if name in known]
    here = worktree_of(context.project_folder or context.cwd)
    found = discover(context.env, context.home, [here, *(root for root in roots if root.is_absolute())])
    for written in context.settings.sources.also:
        path = context.home / in_home(written, context.home)
        found.append(Location("sources.also", path, tuple(expand(path)) if fingerprint(path) else ()))
    return found


def transcript_files(context: Context) -> list[Path]:
    files = [file for location in locations(context) for file in location.files]
    return list(dict.fromkeys([*files, *(subagent_files(files) if context.settings.sources.actions else ())]))


def whole_actions(
    context: Context, project: str, sessions: Collection[str] | None = None
) -> dict[str, PastAction]:
    """Read a project's actions again, uncut and with what each edit added. Give by key those still on disk."""
    from consolidate.sources.transcripts import read_transcript

    found: dict[str, PastAction] = {}
    wanted = actions.files(context.store, project, sessions)
    paths = [Path(each) for each in sorted(wanted) if Path(each).is_absolute()]
    if len(paths) < len(wanted):
        paths += [path for path in transcript_files(context) if transcripts.file_id(path) in wanted]
    for path in paths:
        with suppress(SourceError):
            reading = read_transcript(path, headless=True, replies=False, actions="whole")
            found |= {action.key: action for action in reading.actions}
    return found
