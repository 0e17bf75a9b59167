"""`review`: the questions, asked one by one."""

from typing import Annotated

import typer

from consolidate.cli.invocation import Invocation
from consolidate.cli.options import Commit
from consolidate.cli.printing.output import is_interactive, print_json, say
from consolidate.cli.registry import Commands, Panel
from consolidate.cli.review.asking import Quit, choose
from consolidate.cli.review.candidates import ask_about_candidate, ask_which, show_candidate
from consolidate.cli.review.issues import ask_about_issue, list_questions, open_questions
from consolidate.core.questions import PASSAGE
from consolidate.core.workspace import current_project
from consolidate.lessons.replies import candidate_reply
from consolidate.mining.standing import REVIEWED_AT_ONCE
from consolidate.records.candidates import Candidate, CandidateStatus
from consolidate.store import candidates
from consolidate.text.terminal import counted

commands = Commands(Panel.FIND)


@commands.command("review")
def review(
    invocation: Invocation,
    every: Annotated[bool, typer.Option("--all", help="Ask about every project.")] = False,
    commit: Commit = False,
) -> None:
    """Answer "is this a rule?", five at a time."""
    with invocation.workspace() as context:
        project = None if every else current_project(context)
        asked: set[tuple[str, str]] = set()

        def waiting() -> list[Candidate]:
            # Read afresh for each question, since an answer can settle or reorder the others.
            found = candidates.find(context.store, project, status=CandidateStatus.OPEN)
            return [candidate for candidate in found if (candidate.project, candidate.id) not in asked]

        if invocation.json:
            print_json([candidate_reply(candidate) for candidate in waiting()[:REVIEWED_AT_ONCE]])
            return
        questions = open_questions(context, project)
        if not waiting() and not questions:
            others = candidates.count_open(context.store)
            hint = f"--all asks about {counted(others, 'candidate')} of other projects" if others else None
            say(f"Nothing to review. {hint or '`consolidate run --all` looks for new rules'}.")
            return
        if not is_interactive():
            for candidate in waiting()[:REVIEWED_AT_ONCE]:
                show_candidate(context, candidate)
            list_questions(context, questions, REVIEWED_AT_ONCE)
            how = " Answer with `consolidate accept ID` or `reject ID`." if waiting() else ""
            say(f"\nThis is no terminal, so nothing is asked.{how}")
            return
        fine, questions_put = True, 0
        try:
            # These come first, because a yes brings candidates.
            for question in (each for each in questions if PASSAGE in each.labels):
                fine &= ask_about_issue(invocation, context, question)
            while left := waiting():
                pause = questions_put and questions_put % REVIEWED_AT_ONCE == 0
                if pause and choose(f"\n{len(left)} more. Go on?", "yes", "no") == "no":
                    break
                first = left[0]
                reverse = (c for c in left if c.project == first.project and c.id in first.standing.opposites)
                if other := next(reverse, None):
                    asked.add((other.project, other.id))
                    fine &= ask_which(invocation, context, first, other, commit=commit)
                else:
                    fine &= ask_about_candidate(invocation, context, first, commit=commit)
                asked.add((first.project, first.id))
                questions_put += 1
            for question in (each for each in open_questions(context, project) if PASSAGE not in each.labels):
                fine &= ask_about_issue(invocation, context, question)
        except Quit:
            pass
        still_open = candidates.count_open(context.store, project)
        say(f"\n{counted(still_open, 'candidate')} left. `consolidate undo` takes back the last answer.")
    if not fine:
        raise typer.Exit(1)
