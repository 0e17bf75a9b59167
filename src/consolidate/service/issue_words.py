"""The queue in words, for a person who does not know its agents or their keys."""

from consolidate.core import names
from consolidate.core.results import Reply
from consolidate.records.issues import PERSON, Issue, Status

_WORK = {
    PERSON: "Waiting for your answer",
    names.MOMENT_EXTRACTOR: "Reading transcripts",
    names.PROJECT_TRACKER: "Following projects that have moved",
    names.SYNCER: "Syncing with your other machines",
    names.RULE_DRAFTER: "Drafting rules with your model",
    names.CLUSTER_DETECTOR: "Grouping what you repeat",
    names.CANDIDATE_PROMOTER: "Choosing what to ask",
    names.LESSON_WRITER: "Writing lessons to their files",
    names.EFFECT_TRACKER: "Counting repeats of lessons",
    names.CONDUCT_AUDITOR: "Replaying checks over the agent's actions",
    names.REWRITE_AUDITOR: "Trying lessons on past prompts",
    names.INDEXER: "Indexing documents",
    names.DECAY_ANALYZER: "Looking for notes that have faded",
    names.SEMANTIC_MERGE: "Merging notes that say the same",
    names.LTM_PROMOTER: "Keeping the notes that you use",
    names.RELATIONSHIP_DISCOVERY: "Linking related notes",
}


def describe_agent(name: str) -> str:
    return _WORK.get(name, f"Running {name}")


def issue_reply(issue: Issue) -> Reply:
    """Add what the issue is for, as `text`, and whether its last try `failed`."""
    path, project = issue.payload.get("path"), issue.project
    place = f": {path}" if path and issue.agent != PERSON else f" in {project}" if project else ""
    failed = issue.status is Status.BLOCKED or (issue.status is Status.OPEN and issue.attempts > 0)
    return issue.to_dict() | {"text": describe_agent(issue.agent) + place, "failed": failed}
