"""What follows a merge: erasing what was forgotten elsewhere, and bringing files into step with the lessons."""

from collections import defaultdict
from collections.abc import Collection, Iterator

from consolidate.core import names, views
from consolidate.core.commit import settle
from consolidate.core.context import Context
from consolidate.core.issues import file_and_process
from consolidate.core.question_issues import review_question
from consolidate.core.results import Report
from consolidate.lessons.editing import written_in
from consolidate.lessons.writing import stage
from consolidate.records.issues import project_work
from consolidate.records.lessons import Lesson, LessonStatus
from consolidate.sources.projects import repository_at
from consolidate.store import candidates, lessons, projects
from consolidate.store.travel import lessons as travelling
from consolidate.store.travel import verdicts
from consolidate.text.terminal import shorten

_FOLLOWING = (names.CANDIDATE_PROMOTER, names.CONDUCT_AUDITOR)


def catch_up(context: Context, touched: Collection[str], report: Report) -> None:
    """Write the lessons that have come, and have the agents look at the projects that a merge has changed."""
    store = context.store
    with store.transaction():
        to_write = stage_arrivals(context)
        touched = {*touched, *verdicts.apply_bare_rejections(store)}
        for project in touched.intersection(context.projects()):
            context.queue.create_many(project_work(agent, project) for agent in _FOLLOWING)
            if not candidates.count_open(store, project):
                settle(context, [review_question(project).item])
        if touched:
            views.render(store, views.overview, views.checks_in_force)
    # A lesson for every project is compiled into each one's rules.
    for project in context.projects() if "" in touched or to_write else ():
        if project in to_write or ("" in touched and lessons.missing_copies(store, project)):
            written = file_and_process(context, project_work(names.LESSON_WRITER, project))
            report.include(written)
    if to_write:
        report.notes += [
            f'"{shorten(lesson.text, 80)}" was reworded on two machines. `consolidate review` asks which to keep.'
            for lesson, _ in travelling.rivals(store, None)
        ]


def stage_arrivals(context: Context) -> set[str]:
    """Queue the lines of the lessons that have come, and return their projects. One without a folder here waits."""
    store, staged = context.store, set[str]()
    for project, key, private in travelling.arrivals(store):
        lesson, root = lessons.get(store, project, key), context.project_root(project)
        if lesson is None or not (root or lesson.user_line or lessons.placements(store, project, key)):
            continue
        # Git brings a team's lines. Writing them here too would make the next pull fail.
        if private or not repository_at(str(root)):
            stage(context, lesson, back_to=written_in(context, lesson))
        travelling.drop_arrival(store, project, key)
        staged.add(project)
    for project in staged:
        for kept, twin in _twins(context, project):
            had_line = written_in(context, twin)
            stage(context, twin.replace(status=LessonStatus.RETIRED))
            if had_line:
                stage(context, kept, back_to=had_line)
    return staged & set(projects.names(store))


def _twins(context: Context, project: str) -> Iterator[tuple[Lesson, Lesson]]:
    """Pair each lesson that was confirmed on two machines in the same words with the one that every machine keeps."""
    same = defaultdict(list)
    for lesson in lessons.active(context.store, project):
        same[lesson.text, lesson.audience].append(lesson)
    for found in same.values():
        kept, *others = sorted(found, key=lambda lesson: lesson.line_id)
        yield from ((kept, other) for other in others)
