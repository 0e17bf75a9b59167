"""`demo`: the whole loop, on invented transcripts."""

from collections.abc import Callable

import typer

from consolidate.checks import editing
from consolidate.checks.questions import describe
from consolidate.cli.invocation import Commands, Invocation, Panel
from consolidate.cli.printing import output
from consolidate.cli.printing.reports import exit_on_failure, print_reports
from consolidate.core.context import Context
from consolidate.core.results import Reply
from consolidate.core.totals import totals
from consolidate.lessons import verdicts
from consolidate.lessons.replies import candidate_reply
from consolidate.records.checks import CheckMode
from consolidate.records.lessons import Lesson
from consolidate.service.demo import attempt, demo_workspace, let_the_agent_work
from consolidate.service.runs import run
from consolidate.text.terminal import counted

commands = Commands(Panel.FIND)

_Say = Callable[..., None]
_TRIED = ("uv add requests", "sudo pip3 install requests")


@commands.command("demo")
def demo(invocation: Invocation) -> None:
    """See the whole loop on invented transcripts, in a scratch folder."""
    say: _Say = (lambda *_, **__: None) if invocation.json else output.say
    with demo_workspace() as context:
        _run(invocation, context)
        turns, sessions, *_ = totals(context)
        found = verdicts.list_candidates(context)
        say(f"1. Found. An invented project has {turns} typed turns in {sessions} sessions.", bold=True)
        for candidate in found:
            say(f"\n   {candidate.question}")
            for quote in list(dict.fromkeys(each.quote for each in candidate.evidence))[:2]:
                say(f'     "{quote}"', dim=True)

        written = [verdicts.accept(context, candidate.id) for candidate in found]
        print_reports(invocation, [each.report for each in written if each.failed])
        if any(each.failed for each in written):
            raise typer.Exit(1)
        content = (context.cwd / "AGENTS.md").read_text(encoding="utf-8")
        say("\n2. Written. After a yes to each, AGENTS.md reads:\n", bold=True)
        say("\n".join(f"   {line}".rstrip() for line in content.splitlines()))

        [lesson] = [each.lesson for each in written if "pip" in each.lesson.text]
        held = _hold_to(invocation, context, lesson, say)
    if invocation.json:
        output.print_json({"candidates": list(map(candidate_reply, found)), "agents_md": content} | held)
    say("\nThe scratch folder is gone again. For your own transcripts, type: consolidate", bold=True)


def _hold_to(invocation: Invocation, context: Context, lesson: Lesson, say: _Say) -> Reply:
    later = let_the_agent_work(context)
    _run(invocation, context)
    say(
        f"\n3. Broken. The agent works for {counted(later, 'more session')}, and does not always obey:\n",
        bold=True,
    )
    offer = editing.offer(context, lesson, model="")
    lines = list(describe(offer.conduct))
    for line in (each for each in lines if each.role == "evidence"):
        say(f"   {line.text}", dim=True)
    say("\n4. Replayed. `consolidate enforce` proposes a check, and tries it on those sessions:\n", bold=True)
    for line in (each for each in lines if each.role != "evidence"):
        say(f"   {line.text}")
    editing.set_mode(context, offer, CheckMode.BLOCK)
    say("\n5. Stopped. After a yes, the hook answers the agent's next commands:", bold=True)
    stops = {command: attempt(context, command) for command in _TRIED}
    for command, stop in stops.items():
        say(f"\n   $ {command}")
        for said in (stop.reason if stop else "It runs.").splitlines():
            say(f"     {said}", color="red" if stop else "green")
    return {
        "checks": [each.reply() for each in editing.existing(context, lesson).conduct],
        "stopped": [command for command, stop in stops.items() if stop],
    }


def _run(invocation: Invocation, context: Context) -> None:
    reports = run(context).reports
    print_reports(invocation, reports)
    exit_on_failure(reports)
