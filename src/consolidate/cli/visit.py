"""`consolidate` alone, at a terminal: the whole first visit, and afterwards what waits."""

from contextlib import suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path

from consolidate.audit.auditing import audit
from consolidate.audit.questions import FindingQuestion
from consolidate.checks.questions import most_broken
from consolidate.cli.asking import Quit, ask, choose
from consolidate.cli.commands.install import install
from consolidate.cli.invocation import Invocation
from consolidate.cli.offering import offer_in_terminal
from consolidate.cli.printing.output import echo, echo_err, say, showing_progress
from consolidate.cli.printing.reports import exit_on_failure, print_reports
from consolidate.cli.printing.status import print_problems
from consolidate.cli.reviewing import has_questions, review_nearest
from consolidate.cli.run_summary import PREVIEWED, draft, print_findings, totals_in_scope
from consolidate.core.context import Context
from consolidate.core.issues import count_issues
from consolidate.core.workspace import current_project
from consolidate.errors import TargetError, UsageError
from consolidate.mining.drafting.offer import make_offer
from consolidate.records.drafts import Occasion
from consolidate.service import runs, visits
from consolidate.service.health import status_reply
from consolidate.system.redaction import redact
from consolidate.text.terminal import counted, shorten


def visit(invocation: Invocation) -> None:
    with invocation.workspace(create=True) as opened:
        context, is_first = runs.in_terminal(opened), visits.is_first(opened)
        if is_first:
            say(
                "Reading what you have told your coding agents. Nothing leaves this machine unless you say so."
            )
        before = totals_in_scope(context)
        with showing_progress() as progress:
            reports, *steps = runs.run(context, progress=progress)
        print_reports(invocation, [*reports, *steps])
        next_step = print_findings(invocation, context, before)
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
            draft(invocation, context)
        review_nearest(invocation, context, findings=False)
        if not context.dry_run:
            visits.note_first(context)
    if project := current_project(context):
        _show_audit(invocation, context, project)
        if question := most_broken(context, project):
            ask(invocation, question, commit=False)
        _offer_commit(context, visits.ours_among(context, visits.uncommitted(context) - uncommitted))
    if tools := visits.tools_without_hooks(context):
        say(
            f"\nWith hooks in {' and '.join(tools)}, this runs by itself, and checks can stop the agent.",
            bold=True,
        )
        if choose("Add them to their settings?", "yes", "no") == "yes":
            install(invocation)
        else:
            echo("`consolidate install` adds them at any time.")
    say(
        "\nType `consolidate` again to see what waits, or `consolidate report` to see what worked.", bold=True
    )


def _later_visit(invocation: Invocation, context: Context, next_step: str) -> None:
    print_problems(count_issues(context), status_reply(context)["faults"])
    if not has_questions(context, every=not context.named_project):
        echo(next_step)
    elif choose("Answer them now?", "yes", "no") == "yes":
        review_nearest(invocation, context)


def _show_audit(invocation: Invocation, context: Context, project: str) -> None:
    try:
        done = audit(context, project=project)
    except (TargetError, UsageError):  # Such as a project without a folder. `audit` says so.
        return
    if tokens := max(done.session_tokens().values(), default=0):
        found = f"`consolidate audit` has {counted(len(done.findings), 'finding')}" if done.findings else ""
        say(
            f"\nYour instruction files cost about {tokens:,} tokens a session. {found or 'The audit finds no fault'}."
        )
    for finding in done.sure_findings[:PREVIEWED]:
        say(
            f"  {finding.kind} at {done.survey.place(finding.line)}: {shorten(redact(finding.line.text), 70)}"
        )
    # An answer can change the other findings, so those are left for `review`. A line that the agent breaks
    # matters most: once adopted, it can be enforced.
    broken = replace(done, findings=[each for each in done.findings if each.kind == "broken"])
    if question := next(chain(*map(FindingQuestion.worth_asking, (broken, done))), None):
        ask(invocation, question, commit=False)


def _offer_commit(context: Context, paths: list[Path]) -> None:
    names = " and ".join(path.name for path in paths)
    if paths and choose(f"\nCommit {names}, to share that with your team?", "yes", "no") == "yes":
        try:
            echo(f"Committed as {visits.commit(context, paths)[:10]}.")
        except TargetError as error:
            echo_err(str(error), color="red")
