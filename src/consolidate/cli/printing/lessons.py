"""Printing what became of a lesson, and what a yes would write."""

import typer

from consolidate.cli.invocation import Invocation
from consolidate.cli.printing.output import NOTHING_CHANGED, print_json, say, tell
from consolidate.cli.printing.reports import print_asides
from consolidate.core.context import Context
from consolidate.errors import TargetError, UsageError
from consolidate.lessons import editing, verdicts
from consolidate.lessons.files.audience import sounds_personal
from consolidate.lessons.files.block import render_line
from consolidate.lessons.recurring import recurrence
from consolidate.lessons.replies import lesson_reply
from consolidate.lessons.secret_warnings import secret_warning
from consolidate.lessons.writing import Written, files_for
from consolidate.records.candidates import Candidate
from consolidate.records.lessons import LessonStatus
from consolidate.text.terminal import counted, shorten


def print_offer(context: Context, candidate: Candidate) -> tuple[str, ...]:
    """Print the exact line and file that a yes would write. Return the other audiences on offer."""
    try:
        lesson = verdicts.lesson_from(context, candidate)
        files = " and ".join(map(str, files_for(context, lesson)))
    except (TargetError, UsageError) as error:
        say(str(error), color="yellow")
        return ("personal",)
    say(f"Yes adds to {files}:" if files else "The project has no folder here, so yes only saves:", dim=True)
    say(f"  {render_line(lesson.id, lesson.text)}", color="green")
    if warning := secret_warning(lesson):
        say(f"{warning} Edit it first, or keep it personal.", color="yellow")
    if lesson.personal:
        say(editing.HOME_PATH_NOTE, dim=True)
    elif sounds_personal(lesson.text):
        say("This sounds like a rule for you alone. Answer personal to keep it from the team.", dim=True)
    audiences = () if lesson.personal else ("personal",)
    if not (elsewhere := recurrence(context, candidate.project, candidate.headline).wordings):
        return audiences
    say(f"You say this in {counted(len(elsewhere), 'other project')} too:", dim=True)
    for project, text in elsewhere.items():
        say(f"  {project}: {shorten(text, 100)}")
    say("All projects (accept --user) settles it everywhere, in your user-level file.", dim=True)
    return (*audiences, "all projects")


def print_written(invocation: Invocation, written: Written) -> None:
    """Say where a lesson's line went and which tools will load it."""
    lesson, report = written.lesson, written.report
    print_asides(invocation, [report])
    out = tell if invocation.json else say
    if invocation.dry_run:
        out(NOTHING_CHANGED)
    elif written.unwritten:
        tell(
            f"The change to lesson {lesson.id} is saved. Once that is mended, `consolidate run --all` writes it."
        )
    elif lesson.status is not LessonStatus.ACTIVE:
        files = "".join(f" Removed from {change.path}." for change in report.files)
        out(f"Lesson {lesson.id} is {lesson.status}.{files}")
    elif written.already_in:
        out(f"Lesson {lesson.id}: {lesson.text}")
        out(f"It was in {written.already_in} already, so nothing was written. Its repeats are now counted.")
    elif written.targets:
        out(f"Lesson {lesson.id}: {lesson.text}")
        for target in written.targets:
            out(f"It is in {target.path}, loaded by {', '.join(target.loaded_by) or 'none of your tools'}.")
    else:
        out(f"Lesson {lesson.id} is saved: {lesson.text}")
        tell(
            f"It is in no file, because {lesson.project} has no folder on this machine. "
            f"`consolidate restore {lesson.id} --project DIR` writes it into DIR.",
            color="yellow",
        )
    for target in written.targets:
        for warning in target.warnings:
            tell(f"Warning: {warning}", color="yellow")
    for commit in written.commits:
        out(f"Committed as {commit[:10]}.")


def finish_writing(invocation: Invocation, context: Context, written: Written) -> None:
    """End a command that changed one lesson."""
    print_written(invocation, written)
    if invocation.json:
        print_json(lesson_reply(context, written.lesson))
    if written.failed:
        raise typer.Exit(1)
