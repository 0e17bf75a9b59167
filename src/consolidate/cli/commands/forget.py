"""`forget`: erase a session, a project or a phrase."""

from dataclasses import asdict
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from consolidate.cli.asking import Quit, choose
from consolidate.cli.invocation import Commands, Invocation, Panel
from consolidate.cli.printing.output import NOTHING_CHANGED, echo, echo_err, is_interactive, print_json
from consolidate.text.terminal import counted

if TYPE_CHECKING:
    from consolidate.service.forget import Erasure

commands = Commands(Panel.QUEUE)


class What(StrEnum):
    SESSION = "session"
    PROJECT = "project"
    PHRASE = "phrase"


@commands.command("forget")
def forget(
    invocation: Invocation,
    what: Annotated[What, typer.Argument(help="What to erase.", show_default=False)],
    name: Annotated[
        str,
        typer.Argument(
            help="The session's id, the project's folder or name, or the phrase.", show_default=False
        ),
    ],
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
    lift: Annotated[bool, typer.Option("--lift", help="Let it be read again instead.")] = False,
) -> None:
    """Erase a session, a project or a phrase from the whole store, and never read it again."""
    from consolidate.service import forget as forgetting
    from consolidate.service.sync import syncing

    with invocation.workspace(create=not lift and what is What.PHRASE) as context:
        if lift:
            forgetting.allow(context, what.value, name)
            text = NOTHING_CHANGED if invocation.dry_run else "The next run reads it again."
            invocation.show({"dry_run": invocation.dry_run, "lifted": True}, text)
            return
        should_ask = is_interactive() and not (yes or invocation.json or invocation.dry_run)
        if should_ask and not _confirmed(forgetting.preview(context, what.value, name)):
            echo("Nothing was erased.")
            return
        erased = forgetting.forget(context, what.value, name)
        elsewhere, notes = syncing.after_forgetting(context)
    if invocation.json:
        print_json({"dry_run": invocation.dry_run, **asdict(erased), "elsewhere": list(map(str, elsewhere))})
    elif invocation.dry_run:
        echo(f"Would erase {_amounts(erased)}. Dry run: nothing was changed.")
    else:
        echo(f"Erased {_amounts(erased)}. The {what} will not be read again.")
        echo("Your coding tools' own transcripts are not touched.", dim=True)
    for path in erased.left:
        echo_err(
            f"{path} is yours and is left as it is. Edit it if it should lose those lines too.",
            color="yellow",
        )
    for file in elsewhere:
        echo_err(
            f"{file} is another machine's, and holds forgotten text until that machine syncs.", color="yellow"
        )
    if elsewhere:
        echo_err("If that machine is gone for good, delete its folder there.", color="yellow")
    for note in notes:
        echo_err(note, color="yellow")


def _confirmed(erased: "Erasure") -> bool:
    try:
        question = f"Erase {_amounts(erased)}? This cannot be undone."
        return choose(question, "yes", "no", with_enter=True) == "yes"
    except Quit:
        return False


def _amounts(erased: "Erasure") -> str:
    amounts = f"{counted(erased.turns, 'turn')}, {counted(erased.candidates, 'candidate')}"
    amounts += f" and {counted(erased.lessons, 'lesson')}"
    return f"{amounts} of {erased.name}" if erased.name else amounts
