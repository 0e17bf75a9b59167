"""The audit, for a front end that puts every finding as a question."""

from itertools import islice

from consolidate.audit.auditing import audit
from consolidate.audit.questions import FindingQuestion
from consolidate.audit.survey import titles
from consolidate.core.context import Context
from consolidate.core.results import Reply
from consolidate.service.questions import question_reply

MOST_QUESTIONS = 100
"""Each holds diffs, which are worked out from whole files."""


def audit_reply(context: Context) -> Reply:
    """No model is asked, since looking must send nothing. What one found earlier is included."""
    done = audit(context)
    reply = done.reply()
    for file in reply["files"]:
        sometimes = [tool for tool in file["loaded_by"] if tool not in file["always"]]
        file["readers"] = {"always": titles(file["always"]), "sometimes": titles(sometimes)}
    questions = list(map(question_reply, islice(FindingQuestion.every(done), MOST_QUESTIONS)))
    return reply | {"session_tokens": done.session_tokens(), "questions": questions}
