"""The keys of `review` that need a terminal: naming the lesson that a candidate repeats, and asking a model."""

from functools import partial

from consolidate.cli.asking import Key, choose
from consolidate.cli.printing.output import echo
from consolidate.core.questions import AnswerResult, Question
from consolidate.lessons import verdicts
from consolidate.lessons.joining import nearest_lessons
from consolidate.lessons.questions import CandidateQuestion
from consolidate.lessons.replies import joined_result
from consolidate.mining.drafting.offer import model_at_hand
from consolidate.text.terminal import counted, shorten

SHOWN_LESSONS = 5


def candidate_keys(question: Question) -> dict[str, Key]:
    if not isinstance(question, CandidateQuestion):
        return {}
    context, candidate = question.context, question.candidate
    keys: dict[str, Key] = {}
    if verdicts.has_lessons(context, candidate.project):
        keys["duplicate of a lesson"] = partial(_same_as, question)
    if not (candidate.standing.written or context.dry_run) and (
        at_hand := model_at_hand(context, candidate.project)
    ):
        keys["word it for me"] = partial(_word, question, *at_hand)
    return keys


def _same_as(question: CandidateQuestion) -> AnswerResult | None:
    context, candidate = question.context, question.candidate
    nearest = nearest_lessons(context, candidate)
    shown = {str(number): lesson for number, lesson in enumerate(nearest[:SHOWN_LESSONS], 1)}
    for number, lesson in shown.items():
        echo(f"  {number}. {shorten(lesson.text, 160)}")
    if len(nearest) > len(shown):
        echo(f"  For another: consolidate accept {candidate.id} --same-as LESSON", dim=True)
    if (chosen := shown.get(choose("Which says the same?", *shown, "none"))) is None:
        return None
    lesson = verdicts.same_as(context, candidate.id, chosen.id, project=candidate.project)
    return joined_result(context, candidate, lesson)


def _word(question: CandidateQuestion, model: str, is_allowed: bool) -> AnswerResult | None:
    from consolidate.mining.drafting.rewording import quotes_to_send, reword

    context, candidate = question.context, question.candidate
    if not is_allowed:
        quotes = counted(len(quotes_to_send(context, candidate)), "quoted turn")
        if choose(f"Send {quotes} to {model}, this once?", "yes", "no") == "no":
            return None
    echo("Asking your model…", dim=True)
    return AnswerResult(ask_next=[question.worded(reword(context, candidate, model))])
