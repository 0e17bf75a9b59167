"""One candidate in a review."""

from consolidate.agents.context import Context
from consolidate.cli.asking import choose, edit_line
from consolidate.cli.invocation import Invocation
from consolidate.cli.lesson_reports import print_offer, print_written
from consolidate.cli.output import say, tell
from consolidate.errors import NotFoundError, TargetError, UsageError
from consolidate.records.candidates import Candidate, Evidence
from consolidate.service import verdicts
from consolidate.text.terminal import counted, shorten

SHOWN_QUOTES = 4


def show_candidate(context: Context, candidate: Candidate) -> tuple[str, ...]:
    """Print the question, dated quotes and what a yes would write. Return the other audiences on offer."""
    say(f"\n{candidate.id}  {candidate.project}", dim=True)
    say(candidate.question, bold=True)
    shown = _spread(candidate)
    for entry in shown:
        say(f"  {(entry.moment.ts or 'undated')[:10]:10}  {shorten(entry.quote, 160)}")
    if more := len(candidate.evidence) - len(shown):
        say(f"  and {counted(more, 'more quote')}", dim=True)
    return print_offer(context, candidate)


def ask_about_candidate(
    invocation: Invocation, context: Context, candidate: Candidate, *, commit: bool
) -> bool:
    """Ask, act on the answer, and tell whether that went well."""
    audiences = show_candidate(context, candidate)
    while (answer := choose("", "yes", "no", "edit", *audiences, "skip", "quit")) != "skip":
        try:
            if answer == "no":
                verdicts.reject(context, candidate.id, project=candidate.project)
                return True
            text = edit_line("Rule", candidate.headline) if answer == "edit" else None
            written = verdicts.accept(
                context,
                candidate.id,
                project=candidate.project,
                text=text,
                personal=answer == "personal",
                user=answer == "all projects",
                commit=commit,
            )
        except UsageError as error:
            tell(str(error), color="red")
        except (NotFoundError, TargetError) as error:
            tell(str(error), color="red")
            return False
        else:
            print_written(invocation, written)
            return not written.failed
    return True


def _spread(candidate: Candidate) -> list[Evidence]:
    """Pick quotes from different sessions, from the first to the latest."""
    sessions = list({entry.moment.session: entry for entry in candidate.evidence}.values())
    if len(sessions) <= SHOWN_QUOTES:
        return sessions
    return [sessions[step * (len(sessions) - 1) // (SHOWN_QUOTES - 1)] for step in range(SHOWN_QUOTES)]
