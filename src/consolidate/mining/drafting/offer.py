"""Asking the person whether their own model may draft, and remembering the answer."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from consolidate import tools
from consolidate.core.context import Context
from consolidate.inference.chat_choice import installed_tools
from consolidate.mining.drafting.excerpts import typed_line
from consolidate.mining.drafting.packets import LARGE_BYTES
from consolidate.mining.drafting.prompt import estimate_prompts
from consolidate.records.drafts import Occasion
from consolidate.sources.projects import project_of
from consolidate.store import drafts, projects


@dataclass(frozen=True)
class Offer:
    context: Context
    occasion: Occasion
    tools: list[str]
    """The one that the person uses most comes first."""
    projects: list[str]
    """Those with turns to send. The current one comes first."""
    turns: int
    tokens: int

    def answer(self, tool: str | None) -> None:
        """Remember a yes for the projects that the question was about, or a no for all."""
        narrowed = self.context.named_project is not None and self.occasion is Occasion.TERMINAL
        project = self.projects[0] if tool and narrowed else None
        drafts.save_consent(self.context.store, self.occasion, tool or "", project)


def is_named(context: Context) -> bool:
    """Tell whether `--with` or a setting names the model. An empty name says that none is to draft."""
    return context.settings.drafting.model is not None


def make_offer(context: Context, occasion: Occasion) -> Offer | None:
    """Return what to ask, unless it has been answered, a model is named, or no tool could draft."""
    store, settings = context.store, context.settings.drafting
    consent, programs = drafts.consent(store, occasion), installed_tools(context.env)
    if is_named(context) or consent.is_final or not programs:
        return None
    here = projects.find(store, project_of(context.cwd))
    used, counts, tokens = Counter[str](), {}, 0
    for project in sorted(context.projects(), key=lambda project: project != here):
        unread = [] if consent.covers(project) else drafts.undrafted_turns(store, project)
        if lines := list(filter(None, map(typed_line, unread))):
            used.update(turn.tool for turn in unread)
            counts[project] = len(lines)
            tokens += estimate_prompts(lines, settings.packet_bytes or LARGE_BYTES)
    if not counts and occasion is Occasion.TERMINAL:
        return None
    turns_by = {tool.program: used[tool.name] for tool in tools.every()}
    programs.sort(key=lambda program: -turns_by[program])
    return Offer(context, occasion, programs, list(counts), sum(counts.values()), tokens)


def forget_answers(context: Context, occasions: Iterable[Occasion] = Occasion) -> None:
    """Send nothing more on these occasions, until the person has been asked again."""
    with context.store.transaction():
        for occasion in occasions:
            drafts.forget_consent(context.store, occasion)


def withdraw(context: Context) -> None:
    """Turn every answer into a no."""
    with context.store.transaction():
        forget_answers(context)
        for occasion in Occasion:
            drafts.save_consent(context.store, occasion, "", None)


def model_at_hand(context: Context, project: str) -> tuple[str, bool] | None:
    """Return the model for one call at the person's request, and whether they have allowed it for this project."""
    if is_named(context):
        return (named, True) if (named := context.settings.drafting.model) else None
    for occasion in Occasion:
        if (consent := drafts.consent(context.store, occasion)).covers(project):
            return consent.model, True
    return next(((program, False) for program in installed_tools(context.env)), None)
