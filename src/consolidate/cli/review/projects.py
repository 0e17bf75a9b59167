"""The question in a review about folders that may be part of another project."""

import shlex

from consolidate.cli.invocation import Invocation
from consolidate.cli.printing.output import say
from consolidate.cli.review.asking import choose
from consolidate.core.context import Context
from consolidate.projects.listing import keep_apart, merge_projects, sources_of
from consolidate.records.issues import Issue


def ask_about_projects(_: Invocation, context: Context, issue: Issue) -> bool:
    if not (sources := _show(context, issue)):
        context.queue.dismiss(issue.id, "settled")
        return True
    answer = choose("Make them one project?", "yes", "no", "skip", "quit")
    if answer == "yes":
        merge_projects(context, sources, issue.payload["project"])
        say("Merged. `consolidate run --all` looks for rules in the whole.")
    elif answer == "no":
        keep_apart(context, issue)
    return True


def show_merge_command(context: Context, issue: Issue) -> None:
    if sources := _show(context, issue):
        say(f"  If so: consolidate projects merge {shlex.join([*sources, issue.payload['project']])}")
        say(f"  If not: consolidate issues close {issue.id}")


def _show(context: Context, issue: Issue) -> list[str]:
    if sources := sources_of(context, issue):
        which = "this folder" if len(sources) == 1 else f"these {len(sources)} folders"
        say(f"\nDid {which} belong to {issue.payload['project']}?", bold=True)
        for name in sources:
            say(f"  {name}")
        say(f"  Why it is asked: {issue.payload['reason']}.", dim=True)
    return sources
