"""`candidates`, `accept`, `reject` and `reopen`: the questions, and answering them from a script."""

from functools import partial
from typing import Annotated

import typer

from consolidate.cli.contradictions import settling
from consolidate.cli.invocation import Commands, Invocation, Panel
from consolidate.cli.options import CandidateId, Commit, Paths, Personal, To, User
from consolidate.cli.printing.output import echo, print_json, print_table
from consolidate.cli.printing.reports import finish_writing, print_result
from consolidate.core.totals import totals
from consolidate.errors import UsageError
from consolidate.lessons import verdicts
from consolidate.lessons.overlaps import candidate_overlap
from consolidate.lessons.replies import candidate_reply, joined_result, lesson_reply
from consolidate.records.candidates import Candidate
from consolidate.text.terminal import counted, shorten

commands = Commands(Panel.FIND)


@commands.command("candidates")
def candidates(
    invocation: Invocation,
    every: Annotated[bool, typer.Option("--all", help="Every project and status.")] = False,
) -> None:
    """List the possible rules that wait for your yes or no, best first."""
    with invocation.workspace() as context:
        found = verdicts.list_candidates(context, everywhere=every)
        elsewhere = totals(context).candidates
    if invocation.json:
        print_json([candidate_reply(candidate) for candidate in found])
    elif not found and elsewhere:
        echo(
            f"No open candidates in this project. --all lists the {counted(elsewhere, 'candidate')} of others."
        )
    elif not found:
        echo("No candidates. `consolidate run --all` looks for new ones.")
    else:
        for project in dict.fromkeys(candidate.project for candidate in found):
            echo(project, bold=True)
            rows = (
                (
                    c.id,
                    c.status if c.asked or c.status != "open" else "guess",
                    c.sessions,
                    shorten(c.headline, 120),
                )
                for c in found
                if c.project == project
            )
            print_table(("id", "status", "sessions", "headline"), rows)
            echo()
        echo("Answer with `consolidate review`, or `consolidate accept ID` and `consolidate reject ID`.")


@commands.command("accept")
def accept(
    invocation: Invocation,
    candidate_id: CandidateId,
    text: Annotated[str | None, typer.Option(metavar="RULE", help="Your own wording of the rule.")] = None,
    personal: Personal = False,
    user: User = False,
    to: To = None,
    paths: Paths = None,
    commit: Commit = False,
    same_as: Annotated[
        str | None,
        typer.Option(metavar="LESSON", help="It repeats this lesson: count it there, and write nothing."),
    ] = None,
    keep_both: Annotated[
        bool, typer.Option("--keep-both", help="Leave the lesson that it contradicts as it is.")
    ] = False,
) -> None:
    """Say that a candidate is a rule, and write it into the instruction file."""
    if same_as is not None and (text or personal or user or to or paths or commit or keep_both):
        raise UsageError(
            "--same-as leaves the lesson's line as it is, so it goes with no option that changes one."
        )
    with invocation.workspace() as context:
        candidate = verdicts.find_candidate(context, candidate_id)
        if same_as is not None:
            lesson = verdicts.same_as(context, candidate.id, same_as, project=candidate.project)
            print_result(invocation, joined_result(context, candidate, lesson))
            if invocation.json:
                print_json(lesson_reply(context, lesson))
            return
        find = partial(candidate_overlap, context, candidate, text)
        with settling(invocation, context, None if keep_both else find) as (together, _):
            written = verdicts.accept(
                together,
                candidate_id,
                text=text,
                personal=personal,
                user=user,
                to=to or (),
                paths=paths or (),
                commit=commit,
                keep_both=keep_both,
            )
            finish_writing(invocation, together, written)


@commands.command("reject")
def reject(invocation: Invocation, candidate_id: CandidateId) -> None:
    """Say that a candidate is no rule. It is not asked again."""
    with invocation.workspace() as context:
        _print_verdict(invocation, verdicts.reject(context, candidate_id))


@commands.command("reopen")
def reopen(invocation: Invocation, candidate_id: CandidateId) -> None:
    """Ask about a rejected candidate again."""
    with invocation.workspace() as context:
        _print_verdict(invocation, verdicts.reopen(context, candidate_id))


def _print_verdict(invocation: Invocation, candidate: Candidate) -> None:
    verb = "would be" if invocation.dry_run else "is"
    text = f"Candidate {candidate.id} {verb} {candidate.status}: {shorten(candidate.headline, 120)}"
    invocation.show(candidate_reply(candidate), text)
