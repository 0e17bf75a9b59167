"""One candidate in a review."""

from consolidate.cli.invocation import Invocation
from consolidate.cli.printing.lessons import print_offer, print_written
from consolidate.cli.printing.output import say, tell
from consolidate.cli.review.asking import choose, edit_line
from consolidate.cli.review.rules import start_reminding
from consolidate.core.context import Context
from consolidate.errors import NotFoundError, TargetError, UsageError
from consolidate.lessons import verdicts
from consolidate.records.candidates import Candidate, CandidateStatus, Evidence
from consolidate.store import candidates
from consolidate.text.headline import is_fragment
from consolidate.text.terminal import counted, shorten

SHOWN_QUOTES = 4


def show_candidate(context: Context, candidate: Candidate) -> tuple[str, ...]:
    """Print the question, dated quotes and what a yes would write. Return the other answers on offer."""
    say(f"\n{candidate.id}  {candidate.project}", dim=True)
    say(candidate.question, bold=True)
    _print_quotes(candidate)
    standing = candidate.standing
    for other in _open_opposites(context, candidate):
        say(f'In {counted(other.sessions, "session")} you said the reverse: "{other.headline}" ({other.id})')
    if standing.contradicts and standing.contradicts.replaces:
        say(
            f"Yes retires lesson {standing.contradicts.lesson}, which you have stopped repeating.",
            color="yellow",
        )
    if standing.written:
        say(f"Already written, still repeated. {standing.written.path} says:", color="yellow")
        say(f"  {standing.written.text}")
        say("Yes tracks it as a lesson, and writes nothing.", dim=True)
        say("Remind also adds it to the prompts that it concerns.", dim=True)
        return ("remind",)
    audiences = print_offer(context, candidate)
    if _needs_editing(candidate):
        say("That may not read as a rule on its own, so yes in a review lets you reword it first.", dim=True)
    return audiences


def ask_which(
    invocation: Invocation, context: Context, one: Candidate, other: Candidate, *, commit: bool
) -> bool:
    """Ask about two opposite candidates as one choice. The one not chosen is rejected."""
    say(f"\n{one.id} {other.id}  {one.project}", dim=True)
    say("You have said both. Which is the rule?", bold=True)
    for number, candidate in enumerate((one, other), 1):
        say(f'{number}. "{candidate.headline}", in {counted(candidate.sessions, "session")}')
        _print_quotes(candidate)
        print_offer(context, candidate)
    answer = choose("", "1", "2", "neither", "ask each", "skip", "quit")
    if answer == "skip":
        return True
    if answer == "ask each":
        answers = [ask_about_candidate(invocation, context, each, commit=commit) for each in (one, other)]
        return all(answers)
    chosen = {"1": one, "2": other}.get(answer)
    # In this order, the first `undo` takes back the line that was written.
    try:
        text = _wording(chosen, edit=False) if chosen else None
        for each in (each for each in (one, other) if each is not chosen):
            verdicts.reject(context, each.id, project=each.project)
        if chosen is None:
            return True
        written = verdicts.accept(context, chosen.id, project=chosen.project, text=text, commit=commit)
    except (NotFoundError, TargetError, UsageError) as error:
        tell(str(error), color="red")
        return False
    print_written(invocation, written)
    return not written.failed


def ask_about_candidate(
    invocation: Invocation, context: Context, candidate: Candidate, *, commit: bool
) -> bool:
    """Ask, act on the answer, and tell whether that went well."""
    others = show_candidate(context, candidate)
    while (answer := choose("", "yes", "no", "edit", *others, "skip", "quit")) != "skip":
        try:
            if answer == "no":
                verdicts.reject(context, candidate.id, project=candidate.project)
                return True
            text = _wording(candidate, edit=answer == "edit")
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
            return not written.failed and (answer != "remind" or start_reminding(context, written.lesson))
    return True


def _wording(candidate: Candidate, *, edit: bool) -> str | None:
    return edit_line("Rule", candidate.rule) if edit or _needs_editing(candidate) else None


def _needs_editing(candidate: Candidate) -> bool:
    """An exception has to say when it applies, and a fragment what to do."""
    standing = candidate.standing
    is_exception = standing.contradicts is not None and not standing.contradicts.replaces
    return standing.written is None and (is_exception or is_fragment(candidate.headline))


def _open_opposites(context: Context, candidate: Candidate) -> list[Candidate]:
    return [
        other
        for key in candidate.standing.opposites
        for other in candidates.find(
            context.store, candidate.project, status=CandidateStatus.OPEN, id_prefix=key
        )
    ]


def _print_quotes(candidate: Candidate) -> None:
    shown = _spread(candidate)
    for entry in shown:
        say(f"  {(entry.moment.ts or 'undated')[:10]:10}  {shorten(entry.quote, 160)}")
    if more := len(candidate.evidence) - len(shown):
        say(f"  and {counted(more, 'more quote')}", dim=True)


def _spread(candidate: Candidate) -> list[Evidence]:
    """Pick quotes from different sessions, from the first to the latest."""
    sessions = list({entry.moment.session: entry for entry in candidate.evidence}.values())
    if len(sessions) <= SHOWN_QUOTES:
        return sessions
    return [sessions[step * (len(sessions) - 1) // (SHOWN_QUOTES - 1)] for step in range(SHOWN_QUOTES)]
