"""The question about a recurring passage: is it the person's own prompt, or a program's?"""

from collections.abc import Iterator
from functools import cached_property

from consolidate.core import names
from consolidate.core.context import Context
from consolidate.core.issues import file_and_process
from consolidate.core.journal import log_action
from consolidate.core.question_issues import PASSAGE, passage_question
from consolidate.core.questions import Answer, AnswerResult, IssueQuestion, Line, quoted
from consolidate.records.issues import project_work
from consolidate.records.journal import Entry
from consolidate.records.turns import Passage
from consolidate.store import authorship
from consolidate.text.terminal import counted, shorten

SHOWN_CHARS = 600


class PassageQuestion(IssueQuestion):
    kind = PASSAGE

    @cached_property
    def _found(self) -> list[Passage]:
        found = authorship.passages(self.context.store, self.project)
        return [passage for passage in found if passage.id == self.payload["passage"]]

    def is_moot(self) -> bool:
        return not self._found

    @property
    def title(self) -> str:
        sessions = counted(self._found[0].sessions, "session")
        return f"This passage came word for word in {sessions}. Is it your own prompt?"

    def details(self) -> Iterator[Line]:
        yield quoted(shorten(self._found[0].text, SHOWN_CHARS))
        yield Line("Yes looks for rules in it. No leaves it out, as the text of a script or a tool.", "hint")

    def answer(self, answer: Answer) -> AnswerResult:
        """The rules in a passage that is the person's own become candidates at once."""
        context, [passage], owned = self.context, self._found, answer.choice == "yes"
        with context.store.transaction():
            authorship.set_owner(context.store, passage.project, passage.id, owned)
            log_action(context, passage.project, "own" if owned else "disown", passage.id)
            self.close("answered")
        stages = (names.CLUSTER_DETECTOR, names.CANDIDATE_PROMOTER) if owned else ()
        reports = [file_and_process(context, project_work(agent, passage.project)) for agent in stages]
        said = "It counts as yours from now on." if owned else "It is left out."
        return AnswerResult([Line(said)], reports, any(report.failures for report in reports))


def revert(context: Context, entry: Entry) -> None:
    authorship.set_owner(context.store, entry.project, entry.subject, None)
    context.queue.create(passage_question(entry.project, entry.subject))
    context.queue.create(project_work(names.CLUSTER_DETECTOR, entry.project))
