"""`rules` and `facts`."""

from typing import Annotated

import typer

from consolidate.cli.invocation import Commands, Invocation, Panel
from consolidate.cli.printing.output import echo, echo_err, print_json, print_table
from consolidate.records.rewrites import Rule, Rulebook
from consolidate.rewrite import rules
from consolidate.rewrite.modes import mode_reply
from consolidate.rewrite.rulebook import rules_folder
from consolidate.system.files import diff
from consolidate.text.terminal import counted

commands = Commands(Panel.REWRITING)


def list_rules(invocation: Invocation) -> None:
    """List the rules, and the folder that holds their files."""
    with invocation.workspace() as context:
        books = _warned(rules.rulebooks(context))
    if invocation.json:
        print_json([_rule_reply(book, rule) for book in books for rule in book.rules])
        return
    for book in books:
        echo(book.project, bold=True)
        if book.rules:
            print_table(
                ("id", "version", "applied", "where", "rule"),
                (
                    (r.id, r.version, "yes" if book.applies(r.id) else "no", r.origin, r.text)
                    for r in book.rules
                ),
            )
        echo(f"Rule files go in {rules_folder(context.store, book.project)}", dim=True)
    if not any(book.rules for book in books):
        echo("No rules yet. Each lesson becomes one.")


def list_facts(invocation: Invocation) -> None:
    """List the facts, with their sources."""
    with invocation.workspace() as context:
        books = _warned(rules.rulebooks(context))
    if invocation.json:
        print_json([fact.to_dict() | {"project": book.project} for book in books for fact in book.facts])
        return
    if not any(book.facts for book in books):
        echo('No facts yet. Add one: consolidate facts add "billing service" repository acme/ledger')
    for book in books:
        if book.facts:
            echo(book.project, bold=True)
            print_table(
                ("id", "subject", "relation", "value", "private", "source"),
                (
                    (f.id, f.subject, f.relation, f.value, "yes" if f.private else "no", f.source)
                    for f in book.facts
                ),
            )


rules_group = commands.group("rules", "The Prolog rules that decide what a prompt gets.", default=list_rules)
facts_group = commands.group(
    "facts", "What your words refer to, for resolving them in prompts.", default=list_facts
)
rules_group.command("list")(list_rules)
facts_group.command("list")(list_facts)


@rules_group.command("show")
def show(
    invocation: Invocation,
    rule_id: Annotated[str, typer.Argument(metavar="ID", help="The rule's id, or its first letters.")],
) -> None:
    """Show a rule's clauses, with file and line."""
    with invocation.workspace() as context:
        book, rule = rules.find_rule(context, rule_id)
    clauses = rules.clauses_of(book, rule)
    if invocation.json:
        print_json(_rule_reply(book, rule) | {"clauses": clauses})
        return
    echo(rule.text, bold=True)
    echo(f"version {rule.version}, from {rule.source}, in {rules_folder(context.store, book.project)}\n")
    for clause in clauses:
        echo(clause)


@rules_group.command("check")
def check(invocation: Invocation) -> None:
    """Check the rule files, and put them in force if they are valid."""
    with invocation.workspace() as context:
        found = rules.rulebooks(context)
        books = _warned([rules.current_rulebook(context, each.project, rebuild=True) for each in found])
    if invocation.json:
        keys = {"project", "version", "error", "warnings"}
        print_json([book.to_dict(only=keys) for book in books])
    for book in books:
        for warning in (*book.warnings, *filter(None, [mode_reply(book)["held_back"]])):
            echo_err(warning, color="yellow")
        if not invocation.json:
            sizes = f"{counted(len(book.rules), 'rule')} and {counted(len(book.facts), 'fact')}"
            echo(f"{book.project}: version {book.version} is in force, with {sizes}.")
    if any(book.error for book in books):
        raise typer.Exit(1)


@rules_group.command("history")
def history(
    invocation: Invocation,
    rule_id: Annotated[
        str, typer.Argument(metavar="[ID]", help="Only the versions that changed this rule.")
    ] = "",
) -> None:
    """Show what each version of the rule files changed."""
    with invocation.workspace() as context:
        changes = [
            (book.project, change)
            for book in _warned(rules.rulebooks(context))
            for change in rules.history(context, book)
            if not rule_id or any(rule.startswith(rule_id) for rule in change.rules)
        ]
    if invocation.json:
        print_json([change.to_dict() | {"project": project} for project, change in changes])
        return
    if not changes:
        echo(f"No version has changed {rule_id or 'anything yet'}.")
    for project, change in changes:
        echo(f"version {change.version}  {change.ts}  {project}", bold=True)
        echo(change.diff + "\n")


@facts_group.command("add")
def add(
    invocation: Invocation,
    subject: Annotated[str, typer.Argument(help='What you call it in prompts, such as "billing service".')],
    relation: Annotated[
        str, typer.Argument(help="means, repository, path, or any other word, such as owner.")
    ],
    value: Annotated[str, typer.Argument(help="Such as acme/ledger.")],
    source: Annotated[str, typer.Option(metavar="TEXT", help="Where you know it from.")] = "",
    private: Annotated[
        bool, typer.Option("--private", help="Rules may test it, but no prompt gets it.")
    ] = False,
) -> None:
    """Add a fact. To change or remove one, edit facts.pl."""
    with invocation.workspace(create=True) as context:
        fact, change = rules.add_fact(context, subject, relation, value, source=source, private=private)
    invocation.show(
        fact.to_dict(), diff(change) if invocation.dry_run else f"Fact {fact.id} is in {change.path}."
    )


def _warned(books: list[Rulebook]) -> list[Rulebook]:
    for book in books:
        if book.error:
            echo_err(f"{book.error}. The last good rules stay in force.", color="red")
    return books


def _rule_reply(book: Rulebook, rule: Rule) -> dict[str, object]:
    return rule.to_dict() | {"project": book.project, "applied": book.applies(rule.id)}
