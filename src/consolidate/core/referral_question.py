"""The question about a change that an agent was too unsure to make."""

import json
from collections.abc import Iterator

from consolidate.core import issues
from consolidate.core.confidence import REFERRAL
from consolidate.core.questions import Answer, AnswerResult, IssueQuestion, Line


class ReferralQuestion(IssueQuestion):
    kind = REFERRAL
    prompt = "Make it?"

    @property
    def title(self) -> str:
        return f"{self.payload['work']['agent']} is unsure of a change to {self.payload['work']['item']}:"

    def details(self) -> Iterator[Line]:
        yield Line(f"  {json.dumps(self.payload['proposed'], ensure_ascii=False)}")

    def answer(self, answer: Answer) -> AnswerResult:
        if answer.choice == "no":
            return self.leave("declined")
        report = issues.approve(self.context, self.issue.id)
        return AnswerResult(reports=[report], failed=bool(report.failures))
