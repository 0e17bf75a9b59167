"""`draft next` and `draft submit`: let any agent or script be the model."""

import sys
from typing import Annotated

import typer

from consolidate.cli.invocation import Commands, Invocation, Panel
from consolidate.cli.printing.output import NOTHING_CHANGED, echo, echo_err, print_json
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
    from consolidate.mining.drafting.packets import unfinished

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
