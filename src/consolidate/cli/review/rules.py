"""The questions in a review that rewrite-auditor raises."""

from consolidate.cli.invocation import Invocation
from consolidate.cli.printing.output import say, tell
from consolidate.cli.printing.rewrites import print_reminder
from consolidate.cli.review.asking import choose
from consolidate.core.context import Context
from consolidate.errors import UsageError
from consolidate.records.issues import Issue
from consolidate.records.lessons import Lesson
from consolidate.rewrite import rules
from consolidate.rewrite.rulebook import rules_folder


def start_reminding(context: Context, lesson: Lesson) -> bool:
    """Turn a reminder on from within a review, and tell whether that worked."""
    try:
        print_reminder(*rules.remind(context, lesson.id, project=lesson.project), dry_run=context.dry_run)
    except (rules.GateError, UsageError) as error:
        tell(str(error), color="red")
        return False
    return True


def ask_about_bad_rule(invocation: Invocation, context: Context, issue: Issue) -> bool:
    found = issue.payload
    book = rules.current_rulebook(context, found["project"])
    rule = next((rule for rule in book.rules if rule.id == found["rule"]), None)
    name = f"Rule {found['rule']}" if found["rule"] else "A rule"
    say(f"\n{name} {found['fault']}, on {found['prompts']} of {found['of']} prompts.", bold=True)
    if rule:
        say(f"  {rule.text}\nEdit it at {rules_folder(context.store, book.project) / rule.origin}")
    else:
        say("`consolidate rewrite gate` names the place.")
    if choose("", "leave it", "skip", "quit") == "leave it":
        context.queue.dismiss(issue.id, "left as it is")
    return True
