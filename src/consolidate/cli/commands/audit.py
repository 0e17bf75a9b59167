"""`audit`: what the tools load in this project, and what is wrong with it."""

from typing import Annotated

import typer

from consolidate.audit import auditing
from consolidate.audit.auditing import Audit, tokens_of
from consolidate.audit.findings import Finding, Fix
from consolidate.audit.questions import FindingQuestion
from consolidate.audit.survey import titles
from consolidate.cli.asking import Quit, choose, show
from consolidate.cli.invocation import Commands, Invocation, Panel
from consolidate.cli.printing.output import echo, echo_err, is_interactive, print_json, print_table
from consolidate.cli.printing.reports import print_result
from consolidate.errors import ConsolidateError, UsageError
from consolidate.inference.chat_choice import CHOICES
from consolidate.system.files import diff
from consolidate.system.redaction import redact
from consolidate.text.terminal import counted, shorten

commands = Commands(Panel.LESSONS)

FindingId = Annotated[str, typer.Argument(metavar="FINDING", help="The finding's id, or its first letters.")]


def audit(
    invocation: Invocation,
    model: Annotated[
        str | None,
        typer.Option(
            "--with", metavar="MODEL", help=f"Send the files to this model, to find paraphrases: {CHOICES}."
        ),
    ] = None,
    check: Annotated[
        bool,
        typer.Option("--check", help="For CI: go by the repository alone, and exit 1 on a sure finding."),
    ] = False,
) -> None:
    if check and model:
        raise UsageError(
            "--check gives the same result on every machine, so it asks no model. Leave out one of them."
        )
    with invocation.workspace(create=bool(model)) as context:
        named = "" if check else model or context.settings.drafting.model or ""
        done = auditing.audit(context, model=named, for_team=check)
    if invocation.json:
        print_json(done.reply())
    else:
        _print_files(done)
        _print_findings(done)
    if done.failure:
        echo_err(f"Error: {done.failure}", color="red")
    if done.failure or (check and done.sure_findings):
        raise typer.Exit(1)


group = commands.group(
    "audit", "Show what your tools load here, what it costs and what is wrong with it.", default=audit
)


@group.command("fix")
def fix(
    invocation: Invocation,
    finding_id: FindingId,
    yes: Annotated[bool, typer.Option("--yes", help="Apply it without asking.")] = False,
    keep: Annotated[
        int | None,
        typer.Option(min=1, max=2, metavar="1|2", help="Of two lines: keep this one, without asking."),
    ] = None,
) -> None:
    """Show how a finding is mended, and do that on a yes."""
    with invocation.workspace(create=True) as context:
        done = auditing.audit(context)
        finding = done.find(finding_id)
        if not finding.fixes:
            raise ConsolidateError(
                f"{finding.id} has no safe fix. Edit {done.survey.place(finding.line)} by hand."
            )
        question, is_choice = FindingQuestion(done.survey, finding, whole=True), len(finding.fixes) > 1
        if keep and not is_choice:
            raise UsageError("--keep is for a choice of two lines. Give --yes.")
        if is_choice and invocation.dry_run and not keep:
            _show_choices(invocation, question, finding)
            return
        if not (invocation.json or invocation.dry_run):
            show(question)
        if not (keep or (not is_choice and (yes or invocation.dry_run))):
            keep = _ask(question, can_ask=is_interactive() and not invocation.json)
        chosen = finding.fixes[(keep or 1) - 1]
        shown = _diff(chosen)
        outcome = auditing.apply_fix(context, done.survey, finding, chosen)
    print_result(invocation, outcome)
    if invocation.json:
        print_json({"id": finding.id, "fix": chosen.summary, "diff": shown})
    if outcome.failed:
        raise typer.Exit(1)


@group.command("dismiss")
def dismiss(invocation: Invocation, finding_id: FindingId) -> None:
    """Stop showing a finding, for as long as its lines stay as they are."""
    with invocation.workspace(create=True) as context:
        done = auditing.audit(context)
        auditing.dismiss(context, done.survey, finding := done.find(finding_id))
    invocation.show(
        {"id": finding.id}, f"{'Would dismiss' if invocation.dry_run else 'Dismissed'} {finding.id}."
    )


def _diff(fix: Fix) -> str:
    return redact("".join(map(diff, fix.changes())))


def _show_choices(invocation: Invocation, question: FindingQuestion, finding: Finding) -> None:
    if not invocation.json:
        show(question)
    fixes = [{"fix": each.summary, "diff": _diff(each)} for each in finding.fixes]
    invocation.show(
        {"id": finding.id, "fixes": fixes}, f"Dry run: nothing was changed. To apply one: {question.command}"
    )


def _ask(question: FindingQuestion, *, can_ask: bool) -> int:
    if not can_ask:
        raise ConsolidateError(f"Nothing was changed. To apply it: {question.command}")
    try:
        choice = choose("Which?" if "1" in question.choices else "Apply it?", *question.choices)
    except Quit:
        choice = "no"
    if choice in ("no", "keep both"):
        echo(f"Nothing was changed. `consolidate audit dismiss {question.id}` hides the finding.")
        raise typer.Exit
    return 2 if choice == "2" else 1


def _print_files(done: Audit) -> None:
    survey = done.survey
    if not survey.files:
        echo(f"Your tools load no instruction file in {survey.worktree}.")
        return
    tokens = {each.path: tokens_of(each) for each in survey.files}
    rows = []
    for each in survey.files:
        readers = filter(
            None,
            [titles(each.always), f"{titles(each.sometimes)} (for some paths)" if each.sometimes else ""],
        )
        rows.append((survey.shown(each.path), f"{tokens[each.path]:,}", "; ".join(readers)))
    print_table(("file", "tokens", "loaded by"), rows)
    totals = (f"{title} {total:,}" for title, total in done.session_tokens().items())
    echo(f"Estimated tokens in every session: {', '.join(totals)}.")


def _print_findings(done: Audit) -> None:
    for finding in done.findings:
        echo(
            f"\n{finding.id}  {finding.kind}{'' if finding.is_sure else '?'}  {done.survey.place(finding.line)}",
            bold=True,
        )
        echo(f"  {shorten(redact(finding.line.text), 200)}")
        echo(f"  {finding.why}", color="yellow")
        for text in [redact(finding.other.text)] if finding.other else finding.evidence:
            echo(f"  {shorten(text, 200)}")
    mendable = sum(bool(each.fixes) for each in done.findings)
    hint = f" `consolidate audit fix FINDING` can mend {mendable}." if mendable else ""
    if len(done.sure_findings) < len(done.findings):
        hint += " Those marked ? go by words alone, and are often wrong. `--with MODEL` checks them."
    echo(f"\n{counted(len(done.findings), 'finding')}.{hint}" if done.findings else "\nNo findings.")
