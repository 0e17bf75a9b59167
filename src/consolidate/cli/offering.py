"""Asking at a terminal whether the person's own model may draft."""

from consolidate.cli.asking import Quit, choose
from consolidate.cli.printing.output import say
from consolidate.core.context import Context
from consolidate.mining.drafting.offer import Offer, make_offer
from consolidate.records.drafts import Occasion
from consolidate.text.terminal import counted, shorten

_NAMED_PROJECTS = 3


def offer_in_terminal(offer: Offer) -> bool:
    """Ask, remember the answer, and tell whether it was a yes."""
    cap = offer.context.settings.drafting.max_tokens
    say("\nYour own model finds more rules than this, and words them for you.", bold=True)
    _describe(offer, f", at most {cap:,} in a run" if offer.tokens > cap else "")
    say(
        "A yes also holds for later runs in a terminal or from the page, until `consolidate draft off`.",
        dim=True,
    )
    if not (agreed := _ask(offer, "Send them to")):
        say(
            f"Nothing was sent. To see what would be: consolidate run --all --with {offer.tools[0]} --dry-run"
        )
    return agreed


def offer_in_background(context: Context) -> None:
    if (offer := make_offer(context, Occasion.BACKGROUND)) is None:
        return
    cap = context.settings.drafting.weekly_tokens
    say(
        f"\nYour own model can keep drafting in the background, for at most {cap:,} tokens a week.", bold=True
    )
    _describe(offer, " so far")
    say("drafting.weekly_tokens sets the cap, and `consolidate draft off` ends it.", dim=True)
    if not _ask(offer, "Keep drafting with"):
        say("Nothing will be sent in the background.")


def _describe(offer: Offer, limit: str) -> None:
    if offer.occasion is Occasion.BACKGROUND:
        what = "It is sent what you type in all projects"
    else:
        named = [shorten(project, 60) for project in offer.projects[:_NAMED_PROJECTS]]
        others = len(offer.projects) - len(named)
        where = ", ".join(named) + (f" and {counted(others, 'other project')}" if others else "")
        what = f"It is sent {counted(offer.turns, 'turn')} from {where}"
    size = (
        f": about {counted(round(offer.tokens, 2 - len(str(offer.tokens))), 'token')}{limit}"
        if offer.tokens
        else ""
    )
    say(f"{what}{size}.")
    words = offer.context.settings.drafting.agent_words is not False
    agent = ', and the agent\'s last words where you only say "remember that"' if words else ""
    say(f"That is what you typed, with dates and without secrets or pasted logs, your lessons{agent}.")


def _ask(offer: Offer, opening: str) -> bool:
    """Leaving without an answer is no answer, so it is asked again."""
    first, *others = offer.tools
    # By number, because two of the tools start with the same letter.
    choices = {"yes": first} | {f"{number} {tool}": tool for number, tool in enumerate(others, 2)}
    try:
        tool = choices.get(choose(f"{opening} {first}?", *choices, "no"))
    except Quit:
        return False
    offer.answer(tool)
    return tool is not None
