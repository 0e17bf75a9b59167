"""The end of a whole run: what was read and found, and then the offer to draft or what to type next."""

from contextlib import suppress

from consolidate.cli.invocation import Invocation
from consolidate.cli.offering import offer_in_terminal
from consolidate.cli.printing.output import echo, say, showing_progress
from consolidate.cli.printing.reports import exit_on_failure, print_reports
from consolidate.cli.reviewing import review_nearest
from consolidate.core import names
from consolidate.core.context import Context
from consolidate.core.issues import run_agents
from consolidate.core.questions import IssueQuestion
from consolidate.core.results import Report
from consolidate.core.totals import Totals, totals
from consolidate.core.transcripts import locations
from consolidate.core.workspace import current_project
from consolidate.inference.chat_choice import installed_tools
from consolidate.lessons.verdicts import list_candidates
from consolidate.mining.drafting.offer import make_offer
from consolidate.mining.passage_questions import PassageQuestion
from consolidate.records.drafts import Occasion
from consolidate.service.questions import waiting
from consolidate.text.terminal import counted, shorten

PREVIEWED = 3


def totals_in_scope(context: Context) -> Totals:
    return totals(context, current_project(context) if context.named_project else None)


def conclude(
    invocation: Invocation, context: Context, before: Totals, *, may_ask: bool, has_model: bool
) -> None:
    if (next_step := print_findings(invocation, context, before)) is None:
        return
    if invocation.dry_run:
        next_step = "Dry run: nothing was changed. Run it without --dry-run to keep this."
    offer = make_offer(context, Occasion.TERMINAL) if may_ask and not invocation.dry_run else None
    if offer and offer_in_terminal(offer):
        draft(invocation, context)
        review_nearest(invocation, context)
        return
    if not (offer or has_model) and totals_in_scope(context).turns:
        tool = next(iter(installed_tools(context.env)), "MODEL")
        echo(f"Your own model finds more, and words it better: consolidate run --all --with {tool}", dim=True)
    echo(next_step, bold=True)


def print_findings(invocation: Invocation, context: Context, before: Totals) -> str | None:
    """Say what was read and found, and return the line that tells what to do next, if anything was read."""
    held = totals_in_scope(context)
    if not (held.turns or held.moments):
        _print_places(invocation, context)
        return None
    if invocation.json:
        return None
    _print_read(context, before, held)
    return _print_found(context, held)


def _print_places(invocation: Invocation, context: Context) -> None:
    invocation.echo("Found no transcripts with anything that you typed. Looked in:")
    for location in locations(context):
        found = f", {counted(len(location.files), 'file')}" if location.files else ""
        invocation.echo(f"  {location.folder} ({location.tool}{found})")
    invocation.echo("Name yours with --source PATH, or see how it works with `consolidate demo`.")


def _print_read(context: Context, before: Totals, held: Totals) -> None:
    if not held.turns:
        echo(f"Read so far: {counted(held.moments, 'moment')}.")
        return
    projects, new = len(context.projects()), held.turns - before.turns
    where = f" of {counted(projects, 'project')}" if projects > 1 else ""
    news = f" {counted(new, 'turn is', 'turns are')} new." if before.turns and new > 0 else ""
    echo(f"Read so far: {counted(held.turns, 'turn')} in {counted(held.sessions, 'session')}{where}.{news}")


def _print_found(context: Context, held: Totals) -> str:
    """Say what waits for an answer, and return the line that tells what to do next."""
    found = list_candidates(context)
    here = [candidate for candidate in found if candidate.asked]
    if here:
        order = ", the likeliest first" if len(here) > 1 else ""
        echo(f"{counted(len(here), 'possible rule')} to review{order}:")
        for candidate in here[:PREVIEWED]:
            echo(f"  {shorten(candidate.headline, 90)} ({counted(candidate.sessions, 'session')})")
    if elsewhere := held.candidates - len(here):
        echo(f"{counted(elsewhere, 'possible rule')} in other projects.")
    others = waiting(context, of=IssueQuestion)
    if passages := sum(isinstance(question, PassageQuestion) for question in others):
        echo(f"{counted(passages, 'long passage')} came again word for word, and will count only if yours.")
    if len(others) > passages:
        echo(f"{counted(len(others) - passages, 'other question')} to answer.")
    if here or others or elsewhere:
        return "Next: consolidate review" + ("" if here or others else " --all")
    if found:
        return f"No likely rule. `consolidate review --more` shows {counted(len(found), 'guess', 'guesses')}."
    needed = counted(context.settings.gate.min_sessions, "session")
    return f"Nothing to ask. A rule must come up in {needed}, so run this again in a few days."


def draft(invocation: Invocation, context: Context) -> None:
    say("Drafting takes a minute or two for each project. Ctrl-C stops it, and keeps what is done.", dim=True)
    reports: list[Report] = []
    with suppress(KeyboardInterrupt), showing_progress() as progress:
        reports += run_agents(context, names.RULE_DRAFTER, progress=progress)
    reports += run_agents(context, names.CANDIDATE_PROMOTER)
    print_reports(invocation, reports)
    exit_on_failure(reports)
