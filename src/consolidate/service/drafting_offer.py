"""What drafting would cost, for a person who has not yet named a model."""

from dataclasses import dataclass, replace

from consolidate.agents import names, packets
from consolidate.agents.base import Progress
from consolidate.agents.context import Context
from consolidate.agents.results import Report
from consolidate.inference.chat import estimate_tokens
from consolidate.inference.chats import installed_tools
from consolidate.mining.draft_prompt import render
from consolidate.service.pipeline import run_agents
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
    """Return the offer, unless it has been made or there is nothing to read. In a project, it is for that one."""
    if context.settings.drafting.model or drafts.was_offered(context.store):
        return None
    if context.project_folder is None and projects.find(context.store, project_of(context.cwd)):
        context = replace(context, project_folder=context.cwd)
    reader = packets.Reader("", context.settings.drafting.packet_bytes or packets.LARGE_BYTES)
    filled = [
        packets.fill(context.store, w.payload)
        for w in packets.new_packets(context, reader, context.projects())
    ]
    if not filled:
        return None
    return Offer(
        context=context,
        tools=installed_tools(context.env),
        projects=sorted({packet.project for packet in filled}),
        turns=sum(len(packet.messages) for packet in filled),
        tokens=sum(estimate_tokens(render(packet)) for packet in filled),
    )
