"""`rewrite` and its subcommands, and `remind`."""

import json
import re
import sys
from typing import Annotated

import typer

from consolidate.cli.invocation import Commands, Invocation, Panel
from consolidate.cli.printing.output import NOTHING_CHANGED, echo, echo_err, print_json
from consolidate.cli.printing.rewrites import print_gate, print_mode, print_reasons, print_report
from consolidate.errors import ConsolidateError, UsageError
from consolidate.records.rewrites import Mode
from consolidate.rewrite import prompts, rules
from consolidate.rewrite.modes import mode_reply
from consolidate.system.files import editable

commands = Commands(Panel.REWRITING)


def rewrite(
    invocation: Invocation,
    mode: Annotated[
        Mode | None, typer.Option(help="For this prompt, in place of the project's mode.")
    ] = None,
    asserted: Annotated[
        list[str] | None,
        typer.Option("--assert", metavar="KIND", help="A kind of request, such as fix. Repeatable."),
    ] = None,
    session: Annotated[str, typer.Option(metavar="ID", help="The session that the prompt is part of.")] = "",
    model: Annotated[str, typer.Option(metavar="NAME", help="The model that will get the prompt.")] = "",
) -> None:
    kinds = [_kind(each) for each in asserted or ()]
    if sys.stdin.isatty():
        echo_err("Type a prompt, and end it with Ctrl-D.")
    data = sys.stdin.buffer.read()
    text, encoding, _ = editable(data)
    done = prompts.rewrite_prompt(
        invocation.workspace(), text, mode=mode, session=session, model=model, kinds=kinds
    )
    if invocation.json:
        print_json(done.rewrite.to_dict())
    else:
        # The bytes that came in go out as they were, whatever their encoding and line ends.
        sys.stdout.buffer.write(data + done.rewrite.sent[len(text) :].encode(encoding))
        sys.stdout.buffer.flush()
    if isinstance(done.fault, ConsolidateError):
        raise done.fault
    for note in done.notes:
        echo_err(note)
    print_reasons(done.rewrite, echo_err, proofs=invocation.verbose)
    if done.rewrite.error:
        raise ConsolidateError(f"{done.rewrite.error.rstrip('.')}. The prompt was passed on unchanged.")


def _kind(given: str) -> str:
    if match := re.fullmatch(r"\s*(?:request\()?([\w -]+)\)?\.?\s*", given):
        return re.sub(r"[ -]", "_", match[1].strip().lower())
    raise UsageError(f"--assert takes the name of a kind of request, such as fix, and not {given!r}.")


group = commands.group(
    "rewrite", "Add the rules that a prompt concerns. Reads stdin, writes stdout.", default=rewrite
)


@group.command("gate")
def gate(invocation: Invocation) -> None:
    """Try the rules on your own prompts. They can be applied only once this passes."""
    with invocation.workspace(create=True) as context:
        books = [rules.run_gate(context, book.project) for book in rules.some_rulebooks(context)]
    verdicts = [book.gate.to_dict() | {"project": book.project} for book in books if book.gate]
    passed = all(book.has_passed and not book.error for book in books)
    if invocation.json:
        print_json({"passed": passed, "projects": verdicts})
    for book in books:
        if book.error:
            echo_err(f"{book.error}. The gate tried the last good rules, which stay in force.", color="red")
        if not invocation.json:
            print_gate(book)
    if not passed:
        raise typer.Exit(1)


@group.command("mode")
def choose_mode(
    invocation: Invocation,
    mode: Annotated[
        Mode | None, typer.Argument(help="Leave it out to see the mode.", show_default=False)
    ] = None,
) -> None:
    """Show or set what happens to the project's prompts."""
    with invocation.workspace(create=mode is not None) as context:
        books = rules.rulebooks(context) if mode is None else rules.set_mode(context, mode)
    states = [mode_reply(book) for book in books]
    if invocation.json:
        print_json(states)
        return
    for state in states:
        print_mode(state)
    if invocation.dry_run:
        echo(NOTHING_CHANGED)


@group.command("show")
def show(
    invocation: Invocation,
    rewrite_id: Annotated[str, typer.Argument(metavar="ID", help="The rewrite's id, or its first letters.")],
) -> None:
    """Show a stored rewrite: the original, what was added, and the proofs."""
    with invocation.workspace() as context:
        audit = prompts.find_rewrite(context, rewrite_id)
    if invocation.json:
        print_json(prompts.audit_reply(audit))
        return
    found = audit.rewrite
    echo(
        f"{found.rewrite_id}  {found.mode}, by {audit.via}, rule set {found.rule_set}  {found.ts or ''}",
        bold=True,
    )
    echo(found.original.rstrip() + "\n")
    print_reasons(found, echo, proofs=True)


@group.command("report")
def report(
    invocation: Invocation,
    jsonl: Annotated[bool, typer.Option("--jsonl", help="Print every rewrite instead, one a line.")] = False,
) -> None:
    """Show how often prompts are rewritten, at what cost, and with what outcome."""
    with invocation.workspace() as context:
        books = rules.rulebooks(context)
        if jsonl:
            for book in books:
                for audit in prompts.audits(context, [book.project]):
                    typer.echo(json.dumps(prompts.audit_reply(audit)))
            return
        reports = [prompts.report(context, book) for book in books]
    if invocation.json:
        print_json({"projects": reports})
    elif not any(each["frequency"]["n"] for each in reports):
        echo(
            "No rewrites yet. Once there is a lesson, `consolidate run --all` replays your prompts against it."
        )
    else:
        for each in reports:
            print_report(each)


@commands.command("remind")
def remind(
    invocation: Invocation,
    lesson_id: Annotated[
        str, typer.Argument(metavar="LESSON", help="The lesson's id, or its first letters.")
    ],
    off: Annotated[bool, typer.Option("--off", help="Stop adding it.")] = False,
) -> None:
    """Add one lesson to the prompts that it concerns, when the agent keeps ignoring it."""
    with invocation.workspace() as context:
        lesson, book = rules.remind(context, lesson_id, on=not off)
    invocation.show(
        mode_reply(book), "\n".join(rules.describe_reminder(lesson, book, dry_run=invocation.dry_run))
    )
