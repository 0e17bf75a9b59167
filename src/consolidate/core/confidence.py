"""The confidence gate, for changes that no person confirms."""

import logging
from dataclasses import replace

from consolidate.core.results import Result
from consolidate.queue import queries
from consolidate.queue.queue import Claim
from consolidate.records.issues import PERSON, Work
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
        detail = [type(change).__name__ for change in result.changes] + [
            str(file.path) for file in result.files
        ]
        log.info(
            "%s acted on %s at confidence %.2f: %s %s", agent, claim.item, result.confidence, summary, detail
        )
        return replace(result, summary=summary | {"uncertain": True, "changes": detail})
    work = Work(agent=agent, item=claim.item, payload=claim.payload)
    project = {"project": work.payload["project"]} if "project" in work.payload else {}
    question = Work(
        agent=PERSON,
        item=_item(work),
        payload={"work": work.model_dump(mode="json"), "proposed": summary, **project},
        labels=(REFERRAL,),
    )
    return Result(summary=summary | {"referred": True}, follow_ups=[question])


def was_referred(store: Store, work: Work) -> bool:
    """Tell whether the person has been asked about this very work, so that a scan does not ask again."""
    asked = queries.asked_payloads(store, _item(work))
    return any(payload["work"]["payload"] == work.payload for payload in asked)


def _item(work: Work) -> str:
    return f"{REFERRAL}:{work.agent}:{work.item}"
