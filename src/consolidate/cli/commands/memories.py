"""`remember`, and `memories` with its subcommands."""

import shlex
import sys
from collections.abc import Iterable
from typing import Annotated

import typer

from consolidate.cli.asking import show_with_command
from consolidate.cli.invocation import Commands, Invocation, Panel
from consolidate.cli.options import Everywhere
from consolidate.cli.printing.output import echo, echo_err, print_json, print_table
from consolidate.cli.printing.reports import finish
from consolidate.core.questions import Answer
from consolidate.core.results import Reply
from consolidate.memory import notes
from consolidate.memory import undo as memory_undo
from consolidate.memory.questions import MemoryQuestion
from consolidate.records.memories import SUPERSEDES, MemoryChange, MemoryKind
from consolidate.service.questions import answer_reply, waiting
from consolidate.text.encoding_notes import text_of
from consolidate.text.terminal import counted, shorten

commands = Commands(Panel.MEMORY)

MemoryId = Annotated[str, typer.Argument(metavar="ID", help="The memory's id, or its first letters.")]


@commands.command("remember")
def remember(
    invocation: Invocation,
    text: Annotated[str, typer.Argument(help="The note, or - to read it from stdin.")],
    tag: Annotated[
        list[str] | None, typer.Option("--tag", "--tags", help="Repeatable, or with commas.")
    ] = None,
    entity: Annotated[
        list[str] | None,
        typer.Option("--entity", "--entities", help="What it is about. Repeatable, or with commas."),
    ] = None,
    key: Annotated[
        str | None, typer.Option(help="Make it a fact, in place of the last with this key.")
    ] = None,
    strength: Annotated[float, typer.Option(help="From 1 to 2. A stronger note fades later.")] = 1.0,
) -> None:
    """Save a note or a fact."""
    if text == "-":
        text = text_of("The input", sys.stdin.buffer.read(4 * notes.MAX_CHARACTERS + 8))
    with invocation.workspace(create=True) as context:
        memory = notes.remember(
            context, text, tags=_split(tag), entities=_split(entity), key=key, strength=strength
        )
        links = notes.relations_of(context, memory)
        superseded = [link.to_memory_id for link in links if link.relation_type == SUPERSEDES]
        reply = notes.memory_reply(context, memory)
    replaced = f", in place of {', '.join(superseded)}" if superseded else ""
    finish(invocation, reply, f"Remembered as {memory.id}{replaced}.")
    if not key and _reads_as_rule(memory.content):
        echo_err(
            "That reads like a rule. A note fades, and agents see it only if they search. To have them follow it: "
            f"consolidate teach {shlex.quote(memory.content)}",
            color="yellow",
        )


def _reads_as_rule(text: str) -> bool:
    from consolidate.mining.miner import Miner
    from consolidate.mining.moments import LONGEST_CLAUSE
    from consolidate.mining.scorer import PLAIN_RULE_CONFIDENCE, score_clause

    is_one_line = len(text) <= LONGEST_CLAUSE and "\n" not in text
    return is_one_line and score_clause(text, Miner()).confidence >= PLAIN_RULE_CONFIDENCE


def list_memories(
    invocation: Invocation,
    kind: Annotated[MemoryKind | None, typer.Option(help="Only those of this kind.")] = None,
    every: Everywhere = False,
) -> None:
    with invocation.workspace() as context:
        listed = notes.list_memories(context, kind=kind, everywhere=every)
        found = [notes.memory_reply(context, memory) for memory in listed]
    if invocation.json:
        print_json(found)
        return
    shown = [memory for memory in found if kind or memory["kind"] != MemoryKind.DOCUMENT]
    if shown:
        print_table(("id", "status", "score", "uses", "content"), map(_row, shown))
    if chunks := len(found) - len(shown):
        echo(f"{counted(chunks, 'chunk')} of documents: `consolidate memories --kind document` lists them.")
    if not found:
        echo("No memories yet. Add one with `consolidate remember TEXT`, or `consolidate ingest PATH`.")


group = commands.group("memories", "List memories, and see or undo their upkeep.", default=list_memories)


@group.command("show")
def show(invocation: Invocation, memory_id: MemoryId) -> None:
    """Show a memory in full, with its relations."""
    with invocation.workspace() as context:
        memory = notes.find_memory(context, memory_id)
        reply = notes.memory_reply(context, memory)
        links = notes.relations_of(context, memory)
    if invocation.json:
        print_json(reply | {"relations": [link.to_dict(without={"project", "created_at"}) for link in links]})
        return
    echo(f"{reply.pop('content')}\n")
    for name, value in reply.items():
        if value not in (None, []):
            echo(f"{name}: {', '.join(value) if isinstance(value, list) else value}")
    for link in links:
        relation = f"{link.from_memory_id} {link.relation_type} {link.to_memory_id}"
        echo(f"{relation} ({link.strength:.2f}) {link.reasoning}".strip())


@group.command("use")
def use(invocation: Invocation, memory_id: MemoryId) -> None:
    """Count a use, which restores a note's score and revives an archived one."""
    with invocation.workspace() as context:
        reply = notes.memory_reply(context, notes.use(context, memory_id))
    finish(
        invocation, reply, f"Memory {reply['id']} is {reply['status']}, with a score of {reply['score']:.2f}."
    )


@group.command("archive")
def archive(invocation: Invocation, memory_id: MemoryId) -> None:
    """Take a note that is wrong out of search. It is kept."""
    with invocation.workspace() as context:
        reply = notes.memory_reply(context, notes.archive(context, memory_id))
    finish(invocation, reply, f"Archived {reply['id']}.")


@group.command("log")
def log(
    invocation: Invocation, limit: Annotated[int, typer.Option(min=1, max=10**9, metavar="N")] = 30
) -> None:
    """List the changes to memories, the latest first."""
    with invocation.workspace() as context:
        changes = memory_undo.list_changes(context, limit)
    if invocation.json:
        print_json([_change_reply(change) for change in changes])
    elif changes:
        rows = ((c.id, c.at, c.action + (" (undone)" if c.undone else ""), _described(c)) for c in changes)
        print_table(("change", "at", "action", "what"), rows)
    else:
        echo("No memory has changed yet.")


@group.command("undo")
def undo(
    invocation: Invocation,
    change_id: Annotated[int, typer.Argument(metavar="CHANGE", help="From `memories log`.")],
) -> None:
    """Take back one change, such as a merge."""
    with invocation.workspace() as context:
        change = memory_undo.undo_change(context, change_id)
    finish(invocation, _change_reply(change), f"Undid change {change.id}: {change.action}.")


@group.command("questions")
def questions(invocation: Invocation) -> None:
    """List what `review` would ask about memories."""
    with invocation.workspace() as context:
        found = [each for each in waiting(context, of=MemoryQuestion) if isinstance(each, MemoryQuestion)]
        if invocation.json:
            print_json([question.reply() for question in found])
            return
        for question in found:
            show_with_command(question)
    if not found:
        echo("No questions about memories.")


@group.command("answer")
def answer(
    invocation: Invocation,
    issue: Annotated[int, typer.Argument(help="From `memories questions`.")],
    choice: Annotated[str, typer.Argument(help="yes or no; for a contradiction older, newer or both.")],
) -> None:
    """Answer a question without a terminal."""
    with invocation.workspace() as context:
        outcome = answer_reply(context, str(issue), Answer(choice))["outcome"]
    finish(invocation, {"issue": issue, "outcome": outcome}, outcome)


def _row(memory: Reply) -> tuple[object, ...]:
    status, score = memory["reason"] or memory["status"], f"{memory['score']:.2f}"
    return memory["id"], status, score, memory["use_count"], shorten(memory["content"], 90)


def _split(values: Iterable[str] | None) -> list[str]:
    return [part for value in values or () for part in value.split(",")]


def _change_reply(change: MemoryChange) -> dict[str, object]:
    named = change.to_dict(only={"id", "project", "action", "at", "undone", "added"})
    return named | {"changed": list(change.before), "relations": len(change.links)}


def _described(change: MemoryChange) -> str:
    parts = [
        ", ".join(ids) if len(ids) <= 3 else counted(len(ids), "note")
        for ids in (change.before, change.added)
        if ids
    ]
    return " -> ".join(parts) or counted(len(change.links), "relation")
