"""`explain` and `eval`: why a question is asked, and how good the questions are."""

from collections import Counter
from pathlib import Path
from typing import Annotated, Any

import typer

from consolidate.cli.invocation import Commands, Invocation, Panel
from consolidate.cli.printing.output import echo, echo_err, print_json, print_table
from consolidate.lessons.replies import lesson_reply
from consolidate.lessons.verdicts import find_candidate
from consolidate.records.candidates import Candidate
from consolidate.records.lessons import Lesson
from consolidate.text.terminal import shorten

commands = Commands(Panel.FIND)

_COLUMNS = ("top-5", "found in 20", "decoys in top 5", "evidence cited")


@commands.command("explain")
def explain(
    invocation: Invocation,
    wanted: Annotated[
        str,
        typer.Argument(
            metavar="ID", help="The id of a candidate, question or finding, or its first letters."
        ),
    ],
) -> None:
    """Show why something is asked. For a candidate, --verbose gives the scores."""
    from consolidate.cli.asking import show_with_command
    from consolidate.mining.evaluation import explaining
    from consolidate.service.ids import subject_of
    from consolidate.service.questions import question_reply

    with invocation.workspace() as context:
        found = subject_of(context, wanted, find_candidate)
        if isinstance(found, Candidate):
            _print_reasons(invocation, explaining.explain(context, found))
        elif isinstance(found, Lesson):
            invocation.show(
                lesson_reply(context, found),
                f"{found.id}  {found.text}\n  It is a lesson, so nothing is asked. "
                f"`consolidate quotes {found.id}` lists what you said about it.",
            )
        elif invocation.json:
            print_json(question_reply(found))
        else:
            show_with_command(found)


def _print_reasons(invocation: Invocation, report: dict[str, Any]) -> None:
    if invocation.json:
        print_json(report)
        return
    echo(f"{report['id']}  {report['headline']}", bold=True)
    for line in report["trace" if invocation.verbose else "reasons"]:
        echo(f"  {line}")
    echo("\nYou said:")
    for entry in report["evidence"]:
        echo(f"  {shorten(entry['quote'], 160)}")
        if invocation.verbose:
            echo(f"    {'; '.join(entry['trace'])}", dim=True)


@commands.command("eval")
def evaluate(
    invocation: Invocation,
    corpus: Annotated[
        Path, typer.Argument(metavar="CORPUS", help="A folder with rules.jsonl and turns/NAME.jsonl.")
    ],
    ablate: Annotated[bool, typer.Option("--ablate", help="Switch each assist off in turn.")] = False,
    failures: Annotated[
        bool, typer.Option("--failures", help="Sort missed rules and wrong questions.")
    ] = False,
) -> None:
    """Score the questions against labelled transcripts. Your store is not changed."""

    from consolidate.mining.evaluation import explaining
    from consolidate.mining.miner import assists

    if ablate:
        echo_err("Mining the corpus once for each assist. This takes a while.")
    with invocation.workspace() as context:
        report = explaining.evaluate(context, corpus, ablate=ablate, failures=failures)
    if invocation.json:
        print_json(report)
        return
    rows = [*report["projects"], {"project": "all"} | report["all"]]
    print_table(("project", *_COLUMNS), ((row["project"], *_cells(row)) for row in rows))
    top, found = (
        "{:.0%} to {:.0%}".format(*report["all"][key]["interval"]) for key in ("top_5", "found_in_20")
    )
    echo(f"95% intervals: top-5 {top}, found in 20 {found}.")
    if failures:
        _print_failures("Missed rules, by where they were lost", report["projects"], "missed")
        _print_failures("Wrong questions in the top 5", report["projects"], "wrong")
    if ablate:
        echo()
        changes = ((name, *_changes(report["without"][name], report["all"])) for name in assists())
        print_table(("without", *_COLUMNS), changes)


def _cells(row: dict[str, Any]) -> tuple[str, ...]:
    shares = (
        f"{s['hits']}/{s['of']} ({s['hits'] / max(s['of'], 1):.0%})"
        for s in (row["top_5"], row["found_in_20"])
    )
    return (*shares, str(row["decoys_in_top_5"]), f"{row['evidence_cited']:.0%}")


def _changes(row: dict[str, Any], base: dict[str, Any]) -> tuple[str, ...]:
    return (
        *(f"{row[key]['hits'] - base[key]['hits']:+}" for key in ("top_5", "found_in_20")),
        f"{row['decoys_in_top_5'] - base['decoys_in_top_5']:+}",
        f"{row['evidence_cited'] - base['evidence_cited']:+.0%}",
    )


def _print_failures(title: str, projects: list[dict[str, Any]], key: str) -> None:
    echo(f"\n{title}", bold=True)
    found = [(each["cause"], row["project"], each["text"]) for row in projects for each in row[key]]
    for cause, count in Counter(cause for cause, _, _ in found).most_common():
        echo(f"{cause}: {count}")
        for _, project, text in (each for each in found if each[0] == cause):
            echo(f"  {project}: {shorten(text, 100)}", dim=True)
