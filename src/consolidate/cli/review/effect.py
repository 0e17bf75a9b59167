"""The question in a review about a lesson that the person still has to repeat."""

from consolidate.cli.invocation import Invocation
from consolidate.cli.printing.lessons import print_written
from consolidate.cli.printing.output import say, tell
from consolidate.cli.review.asking import choose, edit_line
from consolidate.cli.review.rules import start_reminding
from consolidate.core.context import Context
from consolidate.errors import UsageError
from consolidate.lessons import editing
from consolidate.lessons.effect import measure_lessons
from consolidate.records.issues import Issue
from consolidate.text.terminal import counted, shorten

SHOWN_QUOTES = 3


def ask_about_ignored_lesson(invocation: Invocation, context: Context, issue: Issue) -> bool:
    lesson = editing.find_lesson(context, issue.payload["lesson"], issue.payload["project"])
    [measured] = measure_lessons(context, [lesson])
    repeats = counted(measured.effect.repeats_since, "session")
    say(f"\nYou have had to repeat this lesson in {repeats} since it was written:", bold=True)
    say(f"  {lesson.text}", color="green")
    for point in [point for point in measured.timeline() if point["ts"] > lesson.created_at][-SHOWN_QUOTES:]:
        say(f"  {point['ts'][:10]}  {shorten(point['quote'], 160)}")
    answer = choose("", "attach it to the prompts it concerns", "reword it", "leave it", "skip", "quit")
    fine = True
    if answer == "reword it":
        try:
            written = editing.reword(
                context, lesson.id, edit_line("Rule", lesson.text), project=lesson.project
            )
        except UsageError as error:
            tell(str(error), color="red")
            return False
        print_written(invocation, written)
        fine = not written.failed
    elif answer.startswith("attach"):
        fine = start_reminding(context, lesson)
    if fine and answer != "skip":
        context.queue.dismiss(issue.id, answer)
    return fine
