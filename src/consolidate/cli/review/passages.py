"""The question in a review about a long passage that recurs."""

from consolidate.cli.invocation import Invocation
from consolidate.cli.printing.output import say
from consolidate.cli.printing.reports import print_asides
from consolidate.cli.review.asking import choose
from consolidate.core.context import Context
from consolidate.mining import passage_questions
from consolidate.records.issues import Issue
from consolidate.text.terminal import counted, shorten

SHOWN_CHARS = 600


def ask_about_passage(invocation: Invocation, context: Context, issue: Issue) -> bool:
    if (passage := passage_questions.asked_about(context, issue)) is None:
        context.queue.dismiss(issue.id, "settled")
        return True
    say(
        f"\nThis passage came word for word in {counted(passage.sessions, 'session')}. Is it your own prompt?",
        bold=True,
    )
    say(f"  {shorten(passage.text, SHOWN_CHARS)}")
    say("Yes looks for rules in it. No leaves it out, as the text of a script or a tool.", dim=True)
    if (choice := choose("", "yes", "no", "skip", "quit")) == "skip":
        return True
    reports = passage_questions.answer(context, issue, owned=choice == "yes")
    print_asides(invocation, reports)
    return not any(report.failures for report in reports)
