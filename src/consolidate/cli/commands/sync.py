"""`backup`, `import`, `export` and `sync`."""

import json
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from consolidate.cli.invocation import Commands, Invocation, Panel
from consolidate.cli.options import Everywhere
from consolidate.cli.printing.reports import exit_on_failure, finish, print_reports
from consolidate.errors import UsageError
from consolidate.text.terminal import counted

if TYPE_CHECKING:
    from consolidate.service.importing import ImportResult

commands = Commands(Panel.QUEUE)

_SINGULAR = {"memories": "memory", "evidence": "quote"}


@commands.command("backup")
def backup(
    invocation: Invocation, file: Annotated[Path, typer.Argument(help="The file to write.", readable=False)]
) -> None:
    """Write the whole store to one file, while other commands go on."""
    from consolidate.service.backup import back_up

    with invocation.workspace() as context:
        held = back_up(context, file)
    finish(
        invocation,
        _by_kind(held) | {"files": held["files"]},
        f"Saved {_amounts(held)} in {file}. It is not encrypted.",
    )


@commands.command("import")
def import_(
    invocation: Invocation,
    files: Annotated[
        list[Path],
        typer.Argument(metavar="FILE...", help="The files, or cortexgraph's folder.", readable=False),
    ],
    enforce: Annotated[
        bool, typer.Option("--enforce", help="Let the checks that block in the file block here too.")
    ] = False,
) -> None:
    """Restore or merge a backup or an export, or import cortexgraph's memories."""
    from consolidate.service.importing import import_files

    with invocation.workspace(create=True) as context:
        done = import_files(context, files, enforce=enforce)
    print_reports(invocation, [done.report])
    finish(invocation, done.reply(), _imported(done), done.problems)
    exit_on_failure([done.report])


@commands.command("export")
def export(invocation: Invocation, every: Everywhere = False) -> None:
    """Print all that the store holds, as JSON Lines."""
    from consolidate.service.export import export_rows

    with invocation.workspace() as context:
        for row in export_rows(context, everywhere=every):
            sys.stdout.write(json.dumps(row) + "\n")


@commands.command("sync")
def sync(
    invocation: Invocation,
    folder: Annotated[
        Path | None,
        typer.Argument(
            help="A folder that your machines share. It is remembered.", readable=False, show_default=False
        ),
    ] = None,
    off: Annotated[bool, typer.Option("--off", help="Stop syncing. The folder's files stay.")] = False,
) -> None:
    """Keep your machines in step through a folder that Syncthing, Dropbox, iCloud, rsync or git carries."""
    from consolidate.service.sync import syncing

    if off and folder:
        raise UsageError("--off takes no folder.")
    with invocation.workspace(create=folder is not None) as context:
        if off:
            left = syncing.stop(context)
            said = f"Sync is off. The files in {left} stay, and `forget` still cleans this machine's."
            finish(invocation, {"folder": left and str(left)}, said if left else "Sync was not on.")
            return
        done = syncing.sync(context, folder)
    print_reports(invocation, [done.report])
    reply = {"folder": str(done.folder), "machines": done.machines}
    others = f"{counted(done.machines, 'other machine')}" if done.machines else "no other machine yet"
    message = f"Sent {_amounts(done.sent)}. Received {_amounts(done.received)}. {done.folder} has {others}."
    message += "\n`consolidate run --all` looks for rules in the new turns." if done.received["turns"] else ""
    finish(invocation, reply | {"sent": _by_kind(done.sent), "received": _by_kind(done.received)}, message)
    exit_on_failure([done.report])


def _imported(done: "ImportResult") -> str:
    taken, unchanged = done.tally.taken, done.tally.unchanged.total()
    if done.whole:
        message = f"{'Restored' if done.restored else 'Merged'} {_amounts(taken)}."
    else:
        notes = counted(taken["memories"], "memory", "memories")
        message = f"Imported {notes} and {counted(taken['relations'], 'relation')}."
    message += f" Already here: {unchanged:,}." if unchanged else ""
    message += f" Archived, as the file deletes them: {done.deleted:,}." if done.deleted else ""
    for reason, left in done.reply()["left"].items():
        message += f"\nLeft out, as {reason}: {_amounts(left)}."
    if done.whole and not done.restored:
        message += "\nThis store keeps its own queue, settings and history for `undo`."
    return message


def _by_kind(counts: Mapping[str, int]) -> dict[str, int]:
    from consolidate.service.backup import KIND_NAMES

    return {name: counts.get(name, 0) for name in KIND_NAMES}


def _amounts(counts: Mapping[str, int]) -> str:
    amounts = []
    for name, count in counts.items():
        words = name.replace("_", " ")
        if count:
            plural = "quotes" if name == "evidence" else words
            amounts.append(counted(count, _SINGULAR.get(name, words.removesuffix("s")), plural))
    return " and ".join(filter(None, [", ".join(amounts[:-1]), *amounts[-1:]])) or "nothing"
