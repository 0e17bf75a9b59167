"""What `run` says and asks about drafting."""

from collections.abc import Sequence
from typing import Annotated

import typer

from consolidate.agents.rule_drafter import DraftReport
from consolidate.cli.invocation import Invocation
from consolidate.cli.printing.output import echo, echo_err, is_interactive, showing_progress
from consolidate.cli.printing.reports import print_asides
from consolidate.cli.review.asking import Quit, choose
from consolidate.core import names
from consolidate.core.context import Context
from consolidate.core.results import Report
from consolidate.core.totals import totals
from consolidate.inference.chat_choice import CHOICES, choose_chat, installed_tools
from consolidate.mining.drafting.offer import Offer, first_offer
from consolidate.text.terminal import counted

With = Annotated[
    str | None,
    typer.Option("--with", metavar="MODEL", help=f"Send your turns to this model to draft rules: {CHOICES}."),
]


def check_model(context: Context, agent: str | None) -> None:
    """Refuse a mistyped model before any work is done."""
    settings = context.settings.drafting
    if settings.model and agent in (None, names.RULE_DRAFTER):
        choose_chat(settings.model, settings, context.env)
    elif agent == names.RULE_DRAFTER:
        echo_err(
            f"{agent} sends nothing until you name a model. Add --with and one of {CHOICES}.", color="yellow"
        )


def usage_reply(reports: Sequence[Report]) -> dict[str, object]:
    """Return the key that a run with a model adds to its JSON."""
    for report in reports:
        if isinstance(report, DraftReport):
            meter = report.meter
            used = {"calls": meter.calls, "tokens": meter.tokens, "estimated": meter.estimated}
            return {"drafting": {"model": report.model, **used}}
    return {}


def print_unsent(invocation: Invocation, reports: Sequence[Report]) -> None:
    """Show the prompts that a dry-run would have sent."""
    out = echo_err if invocation.json else echo
    for report in reports:
        if isinstance(report, DraftReport) and report.unsent:
            for prompt in report.unsent:
                out(prompt)
            out(
                f"A real run would send the {counted(len(report.unsent), 'prompt')} above to {report.model}: "
                f"about {counted(report.meter.tokens, 'token')}."
            )


def suggest(invocation: Invocation, context: Context) -> list[Report]:
    """After a run without a model, offer drafting the first time and mention it later. Return any work done."""
    if invocation.json or context.settings.drafting.model or not totals(context).turns:
        return []
    offer = first_offer(context) if is_interactive() and not invocation.dry_run else None
    if offer is None:
        model = next(iter(installed_tools(context.env)), "MODEL")
        echo(
            f"Your own model finds more, and words it better: consolidate run --all --with {model}", dim=True
        )
        return []
    tool = _ask(offer)
    offer.note()
    if tool is None:
        return []
    with showing_progress() as progress:
        reports = offer.take(tool, progress)
    print_asides(invocation, reports)
    echo(f"To draft from new turns next time: consolidate run --all --with {tool}\n")
    return reports


def _ask(offer: Offer) -> str | None:
    where = offer.projects[0] if len(offer.projects) == 1 else counted(len(offer.projects), "project")
    cap = offer.context.settings.drafting.max_tokens
    echo(
        "Your own model can read what you typed and draft the rules. It finds far more than a local run.",
        bold=True,
    )
    echo(
        f"That sends it {counted(offer.turns, 'turn')} from {where}, with secrets removed: "
        f"about {counted(offer.tokens, 'token')}"
        + (f", at most {cap:,} in a run." if offer.tokens > cap else ".")
    )
    if not offer.tools:
        echo(
            f"Found no coding tool on PATH to do it. `consolidate run --all --with MODEL` takes {CHOICES}.\n"
        )
        return None
    # By number, because two of the tools start with the same letter.
    choices = {f"{number} {tool}": tool for number, tool in enumerate(offer.tools, 1)}
    if len(choices) == 1:
        question, choices = f"Send them to {offer.tools[0]}?", {"yes": offer.tools[0]}
    else:
        question = "Send them to one of your tools?"
    try:
        chosen = choices.get(choose(question, *choices, "no"))
    except Quit:
        chosen = None
    if chosen is None:
        echo(
            f"Nothing was sent. To see what would be: consolidate run --all --with {offer.tools[0]} --dry-run\n"
        )
    return chosen
