"""`draft`: let any agent or script be the model, and turn drafting by a coding tool on or off."""

import sys
from typing import Annotated

import typer

from consolidate.cli.invocation import Commands, Invocation, Panel
from consolidate.cli.printing.output import NOTHING_CHANGED, echo, echo_err, is_interactive, print_json
from consolidate.cli.printing.reports import exit_on_failure, print_reports
from consolidate.core.totals import totals
from consolidate.errors import UsageError
from consolidate.settings import MAX_PACKET_BYTES, MIN_PACKET_BYTES
from consolidate.text.encoding_notes import text_of
from consolidate.text.terminal import counted

commands = Commands(Panel.FIND)
draft = commands.group("draft", "Let any agent or script draft rules from your turns.")


@draft.command("next")
def next_(
    invocation: Invocation,
    size: Annotated[
        int | None,
        typer.Option(
            "--bytes", min=MIN_PACKET_BYTES, max=MAX_PACKET_BYTES, help="The most message text in a packet."
        ),
    ] = None,
) -> None:
    """Lease a packet of turns, and print it as a prompt."""
    from consolidate.mining.drafting.leasing import next_packet
    from consolidate.mining.drafting.outbox import unfinished

    with invocation.workspace(overrides={"drafting": {"packet_bytes": size}}) as context:
        leased = next_packet(context)
        if invocation.json:
            print_json(leased and leased.as_json())
        if leased:
            if not invocation.json:
                echo(leased.prompt)
                echo_err(f"Pass the answer on stdin to: consolidate draft submit {leased.issue}")
        elif not totals(context).turns:
            echo_err("No turns have been read yet. Start with `consolidate run --all`.")
        elif waiting := unfinished(context):
            echo_err(
                f"No packet is free here. `consolidate issues list` shows {counted(len(waiting), 'packet')} "
                "leased, blocked or in other projects."
            )
        elif not invocation.json:
            echo_err("No packet is left. Next: consolidate review")


@draft.command("submit")
def submit(
    invocation: Invocation,
    issue_id: Annotated[int, typer.Argument(metavar="ISSUE", help="The number that `draft next` gave.")],
) -> None:
    """Hand in the answer to a packet, from stdin."""
    from consolidate.inference.chat import MAX_REPLY_BYTES
    from consolidate.mining.drafting.leasing import submit_packet

    if sys.stdin is None or sys.stdin.isatty():
        raise UsageError(f"Give the answer on stdin: consolidate draft submit {issue_id} < answer.json")
    # Enough to be over the limit in any encoding.
    reply = text_of("The input", sys.stdin.buffer.read(4 * (MAX_REPLY_BYTES + 2)))
    with invocation.workspace() as context:
        submitted = submit_packet(context, issue_id, reply)
        reports = [submitted.promotion] if submitted.promotion else []
        print_reports(invocation, reports)
        if submitted.note:
            echo_err(submitted.note, color="yellow")
        waiting = f"{counted(totals(context).candidates, 'possible rule')} to review."
        ending = NOTHING_CHANGED if invocation.dry_run else f"{waiting} Next: consolidate draft next"
        took = f"Took {counted(submitted.accepted, 'rule')} and dropped {submitted.dropped}."
        invocation.show(submitted.as_json(), f"{took}\n{ending}")
    exit_on_failure(reports)


@draft.command("on")
def on(invocation: Invocation) -> None:
    """Ask again which of your tools may draft, in a terminal and in the background."""
    from consolidate.cli.offering import offer_in_background, offer_in_terminal
    from consolidate.mining.drafting.offer import forget_answers, make_offer
    from consolidate.records.drafts import Occasion

    if invocation.json or not is_interactive():
        raise UsageError(
            "This asks a question, so it needs a terminal. A script can use `run --all --with MODEL`."
        )
    with invocation.workspace(create=True) as context:
        forget_answers(context)
        if not (offer := make_offer(context, Occasion.TERMINAL)):
            echo(
                "The next `consolidate run --all` that has turns to send, and a coding tool to send them to, will ask."
            )
        elif offer_in_terminal(offer):
            offer_in_background(context)
            echo("Next: consolidate run --all", bold=True)


@draft.command("off")
def off(invocation: Invocation) -> None:
    """Take back your yes to drafting, in a terminal and in the background."""
    from consolidate.mining.drafting.offer import withdraw

    with invocation.workspace(create=True) as context:
        withdraw(context)
        named = bool(context.settings.drafting.model)
    said = (
        "Nothing more is sent to a model unless you name it with --with. `consolidate draft on` asks again."
    )
    if named:
        said = "The setting drafting.model still has every run draft. Remove it to stop that."
    invocation.show({"drafting": named}, NOTHING_CHANGED if invocation.dry_run else said)
