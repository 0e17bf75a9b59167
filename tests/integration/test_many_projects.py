"""With many projects, only what changed is done again. The work is counted, not timed."""

import pytest

from consolidate.queue import queries
from consolidate.records.issues import PERSON
from consolidate.rewrite import rulebook
from consolidate.store import candidates, rewrites
from support.command import ask, consolidate
from support.lessons import teach
from support.mining import REDIRECTS
from support.sessions import write_session
from support.world import OTHER_RULE, RULE, Clock, repository

NAMES = ("shop", "blog", "wiki")
RESTATED = (RULE, "use uv to install packages instead of pip", "Always use uv to install packages, not pip")


@pytest.fixture
def folders(home, monkeypatch):
    made = [repository(home / name) for name in NAMES]
    for folder in made:
        for day, restated in enumerate(RESTATED, 1):
            write_session(f"{folder.name}-{day}", folder, *REDIRECTS[day::3], restated, OTHER_RULE, day=day)
    write_session("wiki-secret", made[2], "Never mention the marzipan launch in commit messages", day=4)
    monkeypatch.chdir(made[0])
    consolidate("run", "--all")
    return made


def work_of_a_run(store):
    """Run, and return each result by agent and project."""
    before = {issue.id for issue in queries.find(store, 0) if issue.status == "closed"}
    consolidate("run", "--all")
    done = [issue for issue in queries.find(store, 0) if issue.id not in before and issue.agent != PERSON]
    return {(issue.agent, issue.item.rpartition("/")[2]): issue.result for issue in done}


def test_a_user_lesson_takes_its_restatements_everywhere_and_leaves_other_clusters_alone(folders, store):
    key = teach(RULE, "--user")
    work = work_of_a_run(store)
    assert "cluster-detector" not in {agent for agent, _ in work}
    for folder in folders:
        assert len(candidates.evidence_of(store, str(folder), key)) == len(RESTATED)
        assert [each["headline"] for each in ask("candidates", "--project", folder)] == [OTHER_RULE]
    assert work_of_a_run(store) == {}


def test_teaching_weighs_the_prompts_of_other_projects_once_for_all(folders, store, monkeypatch):
    made, background = [], rulebook.Background
    monkeypatch.setattr(rulebook, "Background", lambda prompts: made.append(1) or background(prompts))
    teach(RULE, "--user")
    assert len(made) == 2
    for folder in folders:
        assert ":- says(uv)." in (rulebook.rules_folder(store, str(folder)) / "lessons.pl").read_text()


def test_other_projects_are_replayed_once_the_person_is_back_in_them(folders, store, monkeypatch):
    def replayed():
        consolidate("run", "--all")
        return [folder.name for folder in folders if rewrites.audits(store, str(folder))]

    clock = Clock(1_775_000_000.0)  # The end of March 2026.
    monkeypatch.setattr("time.time", clock)
    teach(RULE, "--user")
    assert replayed() == ["shop"]
    write_session("blog-later", folders[1], "install the markdown package", day=120)
    assert replayed() == ["shop", "blog"]
    monkeypatch.chdir(folders[2])
    assert replayed() == ["shop", "blog", "wiki"]


def test_the_run_after_forgetting_a_phrase_works_only_where_it_was_said(folders, store):
    teach(RULE, "--user")
    consolidate("run", "--all")
    consolidate("forget", "phrase", "marzipan launch", "--yes")
    work = work_of_a_run(store)
    assert ("cluster-detector", "wiki") in work
    assert {item.rpartition(":")[2] for _, item in work} == {"wiki"}
