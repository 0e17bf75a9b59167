"""The confidence gate, for changes that no person confirms."""

import logging
from dataclasses import replace

from consolidate.core.question_issues import question
from consolidate.core.results import Result
from consolidate.queue import queries
from consolidate.queue.queue import Claim
from consolidate.records.issues import Work
from consolidate.store.database import Store

ACT = 0.9
ACT_AND_LOG = 0.7
REFERRAL = "referral"
"""Labels the person's issue about a change that an agent was unsure of."""
APPROVAL = "approved"
"""The key in a payload that says that the person has agreed to the change."""

log = logging.getLogger(__name__)


def gated(agent: str, claim: Claim, result: Result) -> Result:
    """Return what may be applied of a result: all of it, or only a question for the person."""
    if result.confidence is None:
        return result
    summary = {**result.summary, "confidence": result.confidence}
    if result.confidence >= ACT or claim.payload.get(APPROVAL):
        return replace(result, summary=summary)
    if result.confidence >= ACT_AND_LOG:
        detail = [type(change).__name__ for change in result.changes]
        detail += [str(file.path) for file in result.files]
        log.info(
            "%s acted on %s at confidence %.2f: %s %s", agent, claim.item, result.confidence, summary, detail
        )
        return replace(result, summary=summary | {"uncertain": True, "changes": detail})
    work = Work(agent=agent, item=claim.item, payload=claim.payload)
    project = {"project": work.payload["project"]} if "project" in work.payload else {}
    referral = question(REFERRAL, _key(work), work=work.to_dict(), proposed=summary, **project)
    return Result(summary=summary | {"referred": True}, follow_ups=[referral])


def was_referred(store: Store, work: Work) -> bool:
    """Tell whether the person has been asked about this very work, so that a scan does not ask again."""
    asked = queries.asked_payloads(store, f"{REFERRAL}:{_key(work)}")
    return any(payload["work"]["payload"] == work.payload for payload in asked)


def _key(work: Work) -> str:
    return f"{work.agent}:{work.item}"
