"""`ingest`, `reindex`, `search`, `feedback`, `ask` and `where`."""

from pathlib import Path
from typing import Annotated

import typer

from consolidate.cli.invocation import Commands, Invocation, Panel
from consolidate.cli.options import Limit, Query
from consolidate.cli.printing.output import echo, echo_err, print_json, print_table, showing_progress
from consolidate.cli.printing.reports import finish
from consolidate.errors import UsageError
from consolidate.memory.documents import ingesting
from consolidate.memory.search import answering, queries
from consolidate.memory.search.feedback import rate
from consolidate.memory.search.lines import line_of
from consolidate.records.memories import Memory, MemoryKind
from consolidate.service.store_paths import store_paths
from consolidate.text.terminal import counted
from consolidate.text.terms import preview

commands = Commands(Panel.MEMORY)


@commands.command("ingest")
def ingest(
    invocation: Invocation,
    paths: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="PATH...", help="Files or folders. With none, bring the index up to date.", readable=False
        ),
    ] = None,
    remove: Annotated[
        bool, typer.Option("--remove", help="Take these paths out of the index instead.")
    ] = False,
) -> None:
    """Index Markdown, HTML, JSON and text files, and keep following them."""
    if remove and not paths:
        raise UsageError("--remove needs the paths to take out of the index.")
    with invocation.workspace(create=True) as context, showing_progress() as progress:
        if remove:
            done = ingesting.remove(context, paths or [])
        else:
            done = ingesting.ingest(context, paths or [], progress)
    _finish_indexing(invocation, done)


@commands.command("reindex")
def reindex(invocation: Invocation) -> None:
    """Rebuild the chunks, the search index and the vectors."""
    with invocation.workspace(create=True) as context, showing_progress() as progress:
        done = ingesting.reindex(context, progress)
    _finish_indexing(invocation, done)


@commands.command("search")
def search(
    invocation: Invocation,
    query: Query,
    limit: Limit = queries.DEFAULT_LIMIT,
) -> None:
    """Search notes, corrections and documents."""
    with invocation.workspace() as context:
        answer = queries.search(context, " ".join(query), limit=limit)
    for note in answer.notes:
        echo_err(note, color="yellow")
    if invocation.json:
        print_json(queries.answer_reply(answer))
        return
    for memory, _ in answer.hits:
        weak = "  (weak match)" if memory.number in answer.weak else ""
        echo(f"{memory.id}  {_origin(memory, answer.question)}{weak}", bold=True)
        echo(f"  {preview(memory.content, answer.question)}")
    if answer.hits:
        echo(f"\nRate it: consolidate feedback {answer.id} up|down [--chunk ID]", dim=True)
    else:
        echo("Nothing found. `consolidate memories` lists what there is to find.")


@commands.command("feedback")
def feedback(
    invocation: Invocation,
    answer_id: Annotated[str, typer.Argument(help="From `search` or `ask`.")],
    rating: Annotated[str, typer.Argument(metavar="up|down")],
    chunk: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="The result to rate, if not the first. Repeatable.")
    ] = None,
    comment: Annotated[str | None, typer.Option(metavar="TEXT", help="Why, for the log.")] = None,
    correction: Annotated[
        str | None, typer.Option(metavar="TEXT", help="With down: the right answer, to approve in `review`.")
    ] = None,
) -> None:
    """Rate an answer, which changes later searches."""
    with invocation.workspace() as context:
        given = rate(context, answer_id, rating, chunks=chunk or (), comment=comment, correction=correction)
    waits = (
        f" The correction waits for `consolidate review`, or `consolidate memories answer {given.issue} yes`."
    )
    finish(invocation, vars(given), f"Rated {rating}.{waits if given.issue else ''}")


@commands.command("ask")
def ask(
    invocation: Invocation,
    question: Annotated[list[str], typer.Argument(metavar="QUESTION")],
    model: Annotated[
        str | None,
        typer.Option("--with", metavar="MODEL", help="The model that is sent the question and its sources."),
    ] = None,
) -> None:
    """Have a model answer from memory, and cite its sources."""
    with invocation.workspace(overrides={"drafting": {"model": model}}) as context:
        asked = answering.ask(context, " ".join(question))
    for note in asked.found.notes:
        echo_err(note, color="yellow")
    if asked.unsent:
        echo_err(f"Dry run: a real run would send this.\n\n{asked.unsent}")
    if invocation.json:
        print_json(answering.asked_reply(asked))
    elif not asked.unsent:
        echo(asked.text)
        for number in sorted(asked.cited):
            memory = asked.found.hits[number - 1].memory
            echo(f"  [{number}] {memory.id}  {_origin(memory, asked.found.question)}", dim=True)
        echo(f"Rate it: consolidate feedback {asked.found.id} up|down", dim=True)


@commands.command("where")
def where(invocation: Invocation) -> None:
    """Print where each kind of data is saved."""
    with invocation.workspace() as context:
        found = store_paths(context)
    if invocation.json:
        print_json({name: path and str(path) for name, path in found.items()})
        return
    print_table(
        ("what", "where"), ((name.replace("_", " "), path or "not set") for name, path in found.items())
    )
    echo("The database holds the turns, lessons, issues, memories, vectors and search index.", dim=True)


def _finish_indexing(invocation: Invocation, done: ingesting.IngestResult) -> None:
    message = (
        f"Read {counted(done.read, 'file')} ({done.unchanged:,} unchanged, {done.removed:,} removed). "
        f"The index has {counted(done.chunks, 'chunk')}."
    )
    finish(invocation, vars(done), message, done.problems)


def _origin(memory: Memory, query: str) -> str:
    if memory.kind is MemoryKind.NOTE:
        return "note" if memory.live else "archived note"
    place = f"{memory.source}:{line}" if (line := line_of(memory, query)) else memory.source
    return f"{'correction: ' if memory.kind is MemoryKind.CORRECTION else ''}{memory.title}  {place}"
