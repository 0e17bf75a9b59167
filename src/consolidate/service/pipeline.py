"""The agents, in the order in which a run takes them."""

from consolidate.agents.base import ConsolidationAgent, Progress
from consolidate.agents.candidate_promoter import CandidatePromoter
from consolidate.agents.cluster_detector import ClusterDetector
from consolidate.agents.decay_analyzer import DecayAnalyzer
from consolidate.agents.effect_tracker import EffectTracker
from consolidate.agents.indexer import Indexer
from consolidate.agents.lesson_writer import LessonWriter
from consolidate.agents.ltm_promoter import LtmPromoter
from consolidate.agents.moment_extractor import MomentExtractor
from consolidate.agents.project_tracker import ProjectTracker
from consolidate.agents.relationship_discovery import RelationshipDiscovery
from consolidate.agents.rewrite_auditor import RewriteAuditor
from consolidate.agents.rule_drafter import RuleDrafter
from consolidate.agents.semantic_merge import SemanticMerge
from consolidate.core.context import Context
from consolidate.core.results import Report
from consolidate.errors import UsageError

# lesson-writer takes in hand edits, so it goes before the agents that compare moments with lessons.
# Expired notes are archived before they are clustered, and a note's relations are known before it is promoted.
_ORDER: tuple[type[ConsolidationAgent], ...] = (
    MomentExtractor,
    ProjectTracker,
    LessonWriter,
    Indexer,
    DecayAnalyzer,
    ClusterDetector,
    RuleDrafter,
    CandidatePromoter,
    RewriteAuditor,
    EffectTracker,
    SemanticMerge,
    RelationshipDiscovery,
    LtmPromoter,
)
AGENTS = {agent.name: agent for agent in _ORDER}


def agent_named(name: str) -> type[ConsolidationAgent]:
    if name not in AGENTS:
        raise UsageError(f"There is no agent {name}. The agents are {', '.join(AGENTS)}.")
    return AGENTS[name]


def run_agents(
    context: Context, name: str | None = None, *, progress: Progress | None = None
) -> list[Report]:
    """Run one agent, or all. An agent that fails does not stop those after it."""
    chosen = AGENTS.values() if name is None else [agent_named(name)]
    return [agent(context).run(progress) for agent in chosen]
