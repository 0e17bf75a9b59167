"""What drafting would cost, for a person who has not yet named a model."""

from dataclasses import dataclass, replace

from consolidate.core import names
from consolidate.core.context import Context
from consolidate.core.issues import run_agents
from consolidate.core.results import Progress, Report
from consolidate.inference.chat_choice import installed_tools
from consolidate.mining.drafting import packets
from consolidate.mining.drafting.packing import excerpt
from consolidate.mining.drafting.prompt import estimate_prompts
from consolidate.sources.projects import project_of
from consolidate.store import drafts, projects


@dataclass(frozen=True)
class Offer:
    context: Context
    """Narrowed to the projects that the offer is about."""
    tools: list[str]
    projects: list[str]
    turns: int
    tokens: int

    def take(self, tool: str, progress: Progress | None = None) -> list[Report]:
        settings = self.context.settings
        drafting = settings.drafting.model_copy(update={"model": tool})
        context = replace(self.context, settings=settings.model_copy(update={"drafting": drafting}))
        stages = (names.RULE_DRAFTER, names.CANDIDATE_PROMOTER)
        return [report for name in stages for report in run_agents(context, name, progress=progress)]


def first_offer(context: Context) -> Offer | None:
    """Make the offer, unless it has been made or there is nothing to read. In a project, it is for that one."""
    if context.settings.drafting.model or drafts.was_offered(context.store):
        return None
    if context.project_folder is None and projects.find(context.store, project_of(context.cwd)):
        context = replace(context, project_folder=context.cwd)
    unread = {
        project: list(filter(None, map(excerpt, drafts.undrafted_turns(context.store, project))))
        for project in context.projects()
    }
    if not (unread := {project: lines for project, lines in unread.items() if lines}):
        return None
    drafts.note_offer(context.store, context.now())
    budget = context.settings.drafting.packet_bytes or packets.LARGE_BYTES
    return Offer(
        context=context,
        tools=installed_tools(context.env),
        projects=list(unread),
        turns=sum(map(len, unread.values())),
        tokens=sum(estimate_prompts(lines, budget) for lines in unread.values()),
    )
