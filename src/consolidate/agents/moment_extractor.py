"""moment-extractor: reads what is new in each transcript, and keeps its turns, moments and actions."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from msgspec import convert, to_builtins

from consolidate.agents.base import ConsolidationAgent
from consolidate.core import names
from consolidate.core.context import Context
from consolidate.core.results import Report, Result
from consolidate.core.transcripts import transcript_files
from consolidate.errors import GiveUpError
from consolidate.mining.authorship import JUDGE, judge, judging, may_hold_passages, unjudged
from consolidate.projects.exclusion import is_left_out, remember_excluded
from consolidate.queue.queue import Claim
from consolidate.records.issues import Work, project_work
from consolidate.records.turns import Project
from consolidate.sources.admission import Tombstones
from consolidate.sources.discovery import fingerprint
from consolidate.sources.reading import Reading, UnknownFormatError
from consolidate.store import actions, authorship, moments, projects, tombstones, transcripts, turns
from consolidate.store.database import Change
from consolidate.text.digests import digest
from consolidate.text.encoding_notes import encoding_note

_NAMED_SKIPS = 3


def reading_scope(context: Context) -> str:
    """Name what a reading keeps of a file. One that was read in another scope has to be read again."""
    project, settings = context.named_project, context.settings.sources
    narrowing = f"{_role(context)}:{project.name}" if project else ""
    if not (narrowing or settings.exclude or settings.headless) and settings.actions:
        return ""
    return digest(narrowing, f"{settings.headless} {settings.actions}", *sorted(settings.exclude), length=8)


def is_read(context: Context, project: Project, only: Project | None, forgotten: Tombstones) -> bool:
    """Tell whether a project's turns are kept: it is neither forgotten nor excluded, nor another than `only`."""
    if is_left_out(context, project, forgotten):
        return False
    known_as = projects.find(context.store, project)
    if only is None or {project.name, *project.aliases} & {only.name, *only.aliases}:
        return True
    return known_as is not None and known_as == projects.find(context.store, only)


def _role(context: Context) -> str:
    """With --source the turns are given to the project. Without it, other projects' turns are passed over."""
    return "assign" if context.sources else "narrow"


class MomentExtractor(ConsolidationAgent):
    name = names.MOMENT_EXTRACTOR
    # Some tools keep transcripts inside the project, and a project may first be heard of in this very run.
    passes = 2

    def scan(self) -> Iterator[Work]:
        from consolidate.mining.moments import MINER_VERSION

        project, scope = self.context.named_project, reading_scope(self.context)
        common = {"scope": scope} | ({_role(self.context): to_builtins(project)} if project else {})
        read = transcripts.fingerprints(self.store, scope)
        for path in transcript_files(self.context):
            written = _storable(path)
            if read.get(transcripts.file_id(path)) != (state := fingerprint(path)):
                payload = {"path": str(path), "fingerprint": state, "named": path in self.context.sources}
                yield Work(
                    agent=self.name,
                    item=f"{written} ({scope})" if scope else written,
                    payload=payload | common,
                )
        for name in moments.mined_before(self.store, MINER_VERSION):
            yield Work(agent=self.name, item=f"rebuild:{name}", project=name, payload={"rebuild": name})
        yield from map(judging, unjudged(self.context))

    def work_on(self, claim: Claim, report: Report) -> bool:
        # What a power failure undoes is read again. Waiting for the disk after each file is an eighth of a first run.
        with self.store.unsynced():
            return super().work_on(claim, report)

    def process_item(self, work: Work) -> Result:
        if "rebuild" in work.payload:
            return self._rebuild(work.payload["rebuild"])
        if JUDGE in work.payload:
            return judge(self.context, work.payload[JUDGE])[1]
        from consolidate.sources.transcripts import read_transcript

        path, scope = Path(work.payload["path"]), work.payload["scope"]
        assign, narrow = (
            convert(work.payload[r], Project) if r in work.payload else None for r in ("assign", "narrow")
        )
        # Taken first: whatever is appended during the reading then counts as new at the next scan.
        state = fingerprint(path)
        if not state and not _may_exist(path):
            return Result(summary={"vanished": True})
        try:
            reading = read_transcript(
                path,
                cursor=transcripts.cursor(self.store, path, scope),
                project=assign,
                headless=self.context.settings.sources.headless,
                left_out=True,
                actions="stored" if self.context.settings.sources.actions else None,
            )
        except UnknownFormatError as error:
            if work.payload["named"]:
                raise GiveUpError(str(error)) from error
            passed_over = transcripts.MarkRead(path, scope, state)
            return Result(
                summary={"transcript": False},
                changes=[passed_over],
                notes=[f"Passed over {_storable(path)}: {error.cause}."],
            )
        mark = transcripts.MarkRead(path, scope, state, reading.cursor)
        return self._keep(reading, narrow, mark)

    def _keep(self, reading: Reading, narrow: Project | None, mark: transcripts.MarkRead) -> Result:
        from consolidate.mining.moments import MINER_VERSION, find_moments

        saves, left_out, deeds, follow_ups = [], [], [], []
        forgotten = Tombstones(tombstones.find(self.store))
        for project in reading.projects:
            if not is_read(self.context, project, narrow, forgotten):
                continue
            typed = forgotten.turns(turn for turn in reading.turns if turn.project == project.name)
            given = forgotten.moments(moment for moment in reading.moments if moment.project == project.name)
            untyped = [each for each in reading.left_out if each.turn.project == project.name]
            known_as = projects.find(self.store, project)
            left_out.append(authorship.SaveLeftOut(known_as, untyped, reading.is_whole))
            if done := forgotten.actions(each for each in reading.actions if each.project == project.name):
                # A file that `--source` named could not be found again by its digest.
                file = _storable(mark.path) if self.context.sources else transcripts.file_id(mark.path)
                deeds.append(actions.SaveActions(project, done, file))
            if not (typed or given):
                continue
            name = known_as or project.name
            # A prompt history repeats every prompt, and mining is most of the cost of reading.
            new = [turn for turn in typed if not turns.has_nearer_copy(self.store, name, turn)]
            found = [*given, *find_moments(new)]
            saves.append(turns.SaveTurns(project, typed, found, MINER_VERSION))
            if may_hold_passages(self.context, name, typed):
                follow_ups.append(judging(name))
            if found:
                follow_ups.append(project_work(names.CLUSTER_DETECTOR, name))
        changes: list[Change] = [*left_out, *saves, *deeds, mark]
        changes += remember_excluded(self.context, reading.projects)
        notes = [_skip_note(_storable(mark.path), reading.skipped)] if reading.skipped else []
        notes += filter(None, [encoding_note(_storable(mark.path), reading.encoding)])
        # Whoever names a source expects its turns, and would not guess why none came.
        if self.context.sources and not all(
            is_read(self.context, p, None, forgotten) for p in reading.projects
        ):
            notes.append("Left out a project that is excluded in the settings, or was erased with `forget`.")
        return Result(
            summary={
                "turns": sum(len(save.turns) for save in saves),
                "moments": sum(len(save.moments) for save in saves),
                "skipped": len(reading.skipped),
            },
            changes=changes,
            follow_ups=follow_ups,
            notes=notes,
        )

    def _rebuild(self, project: str) -> Result:
        from consolidate.mining.moments import MINER_VERSION, find_moments

        stored, judged = judge(self.context, project)
        found = find_moments(stored)
        rebuilt = moments.RebuildMoments(project, [turn.key for turn in stored], found, MINER_VERSION)
        return replace(
            judged,
            summary={"turns": len(stored), "moments": len(found)},
            changes=[*judged.changes, rebuilt],
            follow_ups=[*judged.follow_ups, project_work(names.CLUSTER_DETECTOR, project)],
        )


def _storable(path: Path) -> str:
    """A file's name need not be valid Unicode, but the store's text must be."""
    return str(path).encode("utf-8", "backslashreplace").decode()


def _may_exist(path: Path) -> bool:
    try:
        return path.exists()
    except OSError:
        return True


def _skip_note(path: str, skipped: tuple[str, ...]) -> str:
    rest = f"; and {len(skipped) - _NAMED_SKIPS} more" if len(skipped) > _NAMED_SKIPS else ""
    return f"Skipped {len(skipped)} in {path}: {'; '.join(skipped[:_NAMED_SKIPS])}{rest}"
