"""The audit, for a front end that puts every finding as a question."""

from consolidate.audit.auditing import Audit, audit
from consolidate.audit.findings import Finding
from consolidate.audit.questions import FindingQuestion
from consolidate.audit.survey import titles
from consolidate.core.context import Context
from consolidate.core.questions import Question
from consolidate.core.results import Reply
from consolidate.service.questions import question_reply

MOST_QUESTIONS = 100
"""Each holds diffs, which are worked out from whole files."""


class _UnmendableQuestion(FindingQuestion):
    choices = ("no",)


def audit_reply(context: Context) -> Reply:
    """No model is asked, since looking must send nothing. What one found earlier is included."""
    done = audit(context)
    reply = done.reply()
    for file in reply["files"]:
        sometimes = [tool for tool in file["loaded_by"] if tool not in file["always"]]
        file["readers"] = {"always": titles(file["always"]), "sometimes": titles(sometimes)}
    questions = [question_reply(_question(done, each)) for each in done.findings[:MOST_QUESTIONS]]
    return reply | {"session_tokens": done.session_tokens(), "questions": questions}


def find_question(context: Context, wanted: str) -> Question:
    done = audit(context)
    return _question(done, done.find(wanted))


def _question(done: Audit, finding: Finding) -> Question:
    return (FindingQuestion if finding.fixes else _UnmendableQuestion)(done.survey, finding, whole=True)
