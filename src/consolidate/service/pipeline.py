"""The agents, in the order in which a run takes them."""

from collections.abc import Iterator, Mapping
from importlib import import_module

from consolidate.agents.base import ConsolidationAgent
from consolidate.core import names

# lesson-writer takes in hand edits, so it goes before the agents that compare moments with lessons.
# Expired notes are archived before they are clustered, and a note's relations are known before it is promoted.
_ORDER = (
    names.MOMENT_EXTRACTOR,
    names.PROJECT_TRACKER,
    names.SYNCER,
    names.LESSON_WRITER,
    names.INDEXER,
    names.DECAY_ANALYZER,
    names.CLUSTER_DETECTOR,
    names.RULE_DRAFTER,
    names.CANDIDATE_PROMOTER,
    names.REWRITE_AUDITOR,
    names.EFFECT_TRACKER,
    names.CONDUCT_AUDITOR,
    names.SEMANTIC_MERGE,
    names.RELATIONSHIP_DISCOVERY,
    names.LTM_PROMOTER,
)


class _BuiltIn(Mapping[str, type[ConsolidationAgent]]):
    """Imports an agent when it is asked for. Most commands need one agent or none."""

    def __getitem__(self, name: str) -> type[ConsolidationAgent]:
        if name not in _ORDER:
            raise KeyError(name)
        package = "service.sync" if name == names.SYNCER else "agents"
        module = import_module(f"consolidate.{package}.{name.replace('-', '_')}")
        agent: type[ConsolidationAgent] = getattr(module, name.title().replace("-", ""))
        return agent

    def __iter__(self) -> Iterator[str]:
        return iter(_ORDER)

    def __len__(self) -> int:
        return len(_ORDER)


AGENTS = _BuiltIn()
