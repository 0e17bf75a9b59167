"""`demo`: the main job, from start to finish, on invented transcripts."""

import typer

from consolidate.cli.asking import show
from consolidate.cli.invocation import Commands, Invocation, Panel
from consolidate.cli.printing.output import echo, print_json
from consolidate.cli.printing.reports import exit_on_failure, print_reports
from consolidate.core.totals import totals
from consolidate.lessons import verdicts
from consolidate.lessons.questions import CandidateQuestion
from consolidate.lessons.replies import candidate_reply
from consolidate.service.opening import demo_workspace
from consolidate.service.runs import run
from consolidate.text.terminal import counted

commands = Commands(Panel.FIND)


@commands.command("demo")
def demo(invocation: Invocation) -> None:
    """See it work on invented transcripts, in a scratch folder."""
    with demo_workspace() as context:
        reports = run(context).reports
        print_reports(invocation, reports)
        exit_on_failure(reports)
        found = verdicts.list_candidates(context)
        if not invocation.json:
            turn_count, sessions, *_ = totals(context)
            echo(
                f"An invented project has {counted(turn_count, 'typed turn')} in {counted(sessions, 'session')}."
            )
            echo(
                f"`consolidate run --all` finds {counted(len(found), 'possible rule')}, and `consolidate review` asks:"
            )
            for candidate in found:
                show(CandidateQuestion(context, candidate))
        written = [verdicts.accept(context, candidate.id) for candidate in found]
        print_reports(invocation, [each.report for each in written if each.failed])
        content = (context.cwd / "AGENTS.md").read_text(encoding="utf-8")
    if invocation.json:
        print_json({"candidates": [candidate_reply(candidate) for candidate in found], "agents_md": content})
    else:
        echo("\nAfter a yes to each, AGENTS.md reads:\n", bold=True)
        echo(content)
        echo(
            "The scratch folder is gone again. Now try it on your own transcripts: consolidate run --all",
            bold=True,
        )
    if any(each.failed for each in written):
        raise typer.Exit(1)
