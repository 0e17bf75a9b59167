"""Reading a transcript of any format."""

import stat
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Literal

from consolidate.errors import SourceError
from consolidate.records.turns import LeftOut, Project
from consolidate.sources.cleaning import clean
from consolidate.sources.cursors import Cursor, seal, tally
from consolidate.sources.dialogue import Dialogue, ReadOptions
from consolidate.sources.files import noting_encodings
from consolidate.sources.formats.registry import recognise
from consolidate.sources.reading import Reading


def read_transcript(
    path: Path,
    *,
    cursor: str | None = None,
    project: Project | None = None,
    headless: bool = False,
    left_out: bool = False,
    replies: bool = True,
    actions: Literal["stored", "whole"] | None = None,
) -> Reading:
    """Read what the person typed, with secrets removed.

    With the `cursor` of an earlier reading, only what is new comes back, unless the file was rewritten.
    `ReadOptions` explains the other options.
    """
    options = ReadOptions(project, headless, left_out, replies, actions)
    try:
        if not stat.S_ISFIFO(path.stat().st_mode):
            return _read(path, Cursor.load(cursor), options)
        import shutil
        import tempfile

        # A pipe can be read only once, and telling the format takes a first look.
        with tempfile.TemporaryDirectory() as folder, path.open("rb") as pipe:
            copy = Path(folder, path.name)
            with copy.open("wb") as file:
                shutil.copyfileobj(pipe, file)
            return _read(copy, Cursor(), options)
    except OSError as error:
        raise SourceError(
            f"Cannot read {path}: {error.strerror}. Check the path and its permissions."
        ) from error


def _read(path: Path, before: Cursor, options: ReadOptions) -> Reading:
    status = path.stat()
    known = before.checkpoint.notes.get("encoding", "utf-8")
    with noting_encodings() as noted:
        found = recognise(path)
    if found is None:
        return Reading()
    reader_class, head = found
    name = options.project.name if options.project else None
    is_same_reading = (before.reader, before.project) == (reader_class.__name__, name)
    if not is_same_reading or (reader_class.appends and not before.still_fits(path)):
        before = Cursor()
    dialogue = Dialogue(path.stem, Project(name=clean(path.stem)), options)
    dialogue.resume(before.counts, before.marks)
    reader = reader_class(path, head, dialogue, before.checkpoint)
    with noting_encodings(noted):
        reader.read()
    encoding = known if noted.encoding == "utf-8" else noted.encoding

    items = [f"{t.key} {t.model} {t.input_tokens} {t.output_tokens}" for t in dialogue.turns]
    items += [moment.to_json() for moment in dialogue.moments]
    given = before.already_given(items)
    turns = tuple(turn.finish(reader.tool) for turn in dialogue.turns[given:])
    moments = tuple(dialogue.moments[given:])
    untyped = tuple(
        LeftOut(turn=turn.finish(reader.tool), reason=reason) for turn, reason in dialogue.left_out
    )
    actions = tuple(dialogue.conduct.actions()) if dialogue.conduct else ()
    named = {
        each.project for found in (turns, moments, actions, [each.turn for each in untyped]) for each in found
    }
    passed = reader.checkpoint.turns - before.checkpoint.turns
    after = Cursor(
        reader=reader_class.__name__,
        project=name,
        size=status.st_size,
        modified=status.st_mtime_ns,
        seal=seal(path, status.st_size),
        checkpoint=replace(reader.checkpoint, notes=reader.checkpoint.notes | {"encoding": encoding}),
        counts=dict(Counter(before.counts) + Counter(turn.session for turn in dialogue.turns[:passed])),
        marks=dialogue.marks[: reader.checkpoint.turns],
        reported=max([before.reported, *(line or 0 for line, _ in dialogue.skipped)]),
        given=tally(items[passed:]),
    )
    return Reading(
        tool=reader.tool,
        projects=tuple(project for name, project in dialogue.projects.items() if name in named),
        turns=turns,
        actions=actions,
        left_out=untyped,
        is_whole=not before.reader,
        moments=moments,
        cursor=after.dump(),
        skipped=tuple(note for line, note in dialogue.skipped if line is None or line > before.reported),
        encoding="utf-8" if encoding == known else encoding,
    )
