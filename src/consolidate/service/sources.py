"""What there is to read."""

import os
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from consolidate.agents.moment_extractor import is_read, reading_scope
from consolidate.core.context import Context
from consolidate.core.results import Reply
from consolidate.core.transcripts import locations
from consolidate.mining.authorship import judge_turns, known_passages
from consolidate.records.turns import LeftOut, Omission, Turn
from consolidate.sources.admission import Tombstones
from consolidate.sources.discovery import fingerprint
from consolidate.sources.left_out import mostly_left_out
from consolidate.sources.reading import Reading
from consolidate.store import authorship, projects, tombstones, transcripts


def list_sources(context: Context) -> list[Reply]:
    """Describe each place where a run looks, without opening a transcript. A tool's first has its `left_out`."""
    read = transcripts.fingerprints(context.store, reading_scope(context))
    left_out = left_out_by_tool(context)
    return [
        {
            "tool": location.tool,
            "folder": str(location.folder),
            "exists": os.path.exists(location.folder),  # noqa: PTH110 (Path.exists raises without permission)
            "files": len(location.files),
            "unread": sum(
                read.get(transcripts.file_id(file)) != fingerprint(file) for file in location.files
            ),
            "left_out": left_out.pop(location.tool, {}),
        }
        for location in locations(context)
    ]


def left_out_by_tool(context: Context) -> dict[str, dict[Omission, int]]:
    """Count the messages that runs have left out, the commonest reason first."""
    return {
        tool: counts
        for tool, tally in sorted(authorship.tally(context.store).items())
        if (counts := {reason: count for reason, count in tally.most_common() if reason})
    }


def left_out_warnings(context: Context) -> list[str]:
    return mostly_left_out(authorship.tally(context.store))


def left_out_of(
    context: Context, readings: Iterable[Reading], *, headless: bool, everywhere: bool
) -> list[LeftOut]:
    """Return the messages and the parts of turns that a run leaves out of these readings, oldest first.

    Projects that a run does not cover are passed over, unless `everywhere` is set.
    """
    store, forgotten = context.store, Tombstones(tombstones.find(context.store))
    found: dict[str, LeftOut] = {}
    by_project: dict[str, dict[str, Turn]] = defaultdict(dict)
    for reading in readings:
        for project in reading.projects:
            if not (everywhere or is_read(context, project, context.named_project, forgotten)):
                continue
            name = projects.find(store, project) or project.name
            by_project[name] |= {turn.key: turn for turn in reading.turns if turn.project == project.name}
            found |= {each.turn.key: each for each in reading.left_out if each.turn.project == project.name}
    listed = list(found.values())
    for name, typed in by_project.items():
        owned = {passage.id for passage in authorship.passages(store, name) if passage.owned}
        known = known_passages(authorship.found_parts(store, name, marked=False))
        _, parts = judge_turns(
            sorted(typed.values(), key=lambda turn: turn.ts or ""), known, owned, headless=headless
        )
        listed += [
            LeftOut(turn=replace(turn, text=turn.text[part.start : part.end]), reason=part.reason)
            for key, turn in typed.items()
            for part in (*turn.untyped, *parts.get(key, ()))
            if part.passage not in owned
        ]
    kept = (each for each in listed if everywhere or forgotten.turns([each.turn]))
    return sorted(kept, key=lambda each: each.turn.ts or "")
