"""`consolidate` alone, at a terminal: the whole first visit, and afterwards what waits."""

from contextlib import suppress
from pathlib import Path

from consolidate.audit.auditing import audit
from consolidate.audit.questions import FindingQuestion
from consolidate.checks.questions import most_broken
from consolidate.cli import findings
from consolidate.cli.asking import Quit, ask, choose
from consolidate.cli.commands.install import install
from consolidate.cli.invocation import Invocation
from consolidate.cli.offering import offer_in_terminal
from consolidate.cli.printing.output import echo, echo_err, showing_progress
from consolidate.cli.printing.reports import exit_on_failure, print_reports
from consolidate.cli.printing.status import print_problems
from consolidate.cli.reviewing import review_in_terminal
from consolidate.core.context import Context
from consolidate.core.workspace import current_project
from consolidate.errors import TargetError, UsageError
from consolidate.mining.drafting.offer import make_offer
from consolidate.records.drafts import Occasion
from consolidate.service import runs, visits
from consolidate.service.questions import waiting
from consolidate.text.terminal import counted


def visit(invocation: Invocation) -> None:
    with invocation.workspace(create=True) as opened:
        context, is_first = runs.in_terminal(opened), visits.is_first(opened)
        if is_first:
            echo(
                "Reading what you have told your coding agents. Nothing leaves this machine unless you say so."
            )
        before = findings.totals_in_scope(context)
        with showing_progress() as progress:
            reports, *steps = runs.run(context, progress=progress)
        print_reports(invocation, [*reports, *steps])
        next_step = findings.print_findings(invocation, context, before)
        with suppress(Quit):
            if is_first:
                _first_visit(invocation, context, has_history=next_step is not None)
            elif next_step:
                _later_visit(invocation, context, next_step)
    exit_on_failure([*reports, *steps])


def _first_visit(invocation: Invocation, context: Context, *, has_history: bool) -> None:
    uncommitted = visits.uncommitted(context)
    if has_history:
        if (offer := make_offer(context, Occasion.TERMINAL)) and offer_in_terminal(offer):
            findings.draft(invocation, context)
        _review(invocation, context)
        if not context.dry_run:
            visits.note_first(context)
    if project := current_project(context):
        _show_audit(invocation, context, project)
        if question := most_broken(context, project):
            ask(invocation, question, commit=False)
        _offer_commit(context, visits.ours_among(context, visits.uncommitted(context) - uncommitted))
    if tools := visits.tools_without_hooks(context):
        echo(
            f"\nWith hooks in {' and '.join(tools)}, this runs by itself, and checks can stop the agent.",
            bold=True,
        )
        if choose("Add them to their settings?", "yes", "no") == "yes":
            install(invocation)
        else:
            echo("`consolidate install` adds them at any time.")
    echo(
        "\nType `consolidate` again to see what waits, or `consolidate report` to see what worked.", bold=True
    )


def _later_visit(invocation: Invocation, context: Context, next_step: str) -> None:
    print_problems(context)
    if not waiting(context, everywhere=not context.named_project):
        echo(next_step)
    elif choose("Answer them now?", "yes", "no") == "yes":
        _review(invocation, context)


def _review(invocation: Invocation, context: Context) -> None:
    if waiting(context):
        review_in_terminal(invocation, context, every=False)
    elif not context.named_project and waiting(context, everywhere=True):
        review_in_terminal(invocation, context, every=True)


def _show_audit(invocation: Invocation, context: Context, project: str) -> None:
    try:
        done = audit(context, project=project)
    except (TargetError, UsageError):  # Such as a project without a folder. `audit` says so.
        return
    if tokens := max(done.session_tokens().values(), default=0):
        found = f"`consolidate audit` has {counted(len(done.findings), 'finding')}" if done.findings else ""
        echo(
            f"\nYour instruction files cost about {tokens:,} tokens a session. {found or 'The audit finds no fault'}."
        )
    # A written rule that the agent breaks is the finding that matters most. Once adopted, it can be enforced.
    if broken := next((each for each in done.findings if each.kind == "broken" and each.fixes), None):
        ask(invocation, FindingQuestion(done.survey, broken), commit=False)


def _offer_commit(context: Context, paths: list[Path]) -> None:
    names = " and ".join(path.name for path in paths)
    if paths and choose(f"\nCommit {names}, to share that with your team?", "yes", "no") == "yes":
        try:
            echo(f"Committed as {visits.commit(context, paths)[:10]}.")
        except TargetError as error:
            echo_err(str(error), color="red")
