"""Every kind of question through one seam, and one undo for each answer."""

import json
import subprocess
import sys

import pytest

from consolidate import ConsolidateError, ConsolidationAgent, Result, Work, Workspace
from consolidate.core.views import MIRROR
from support.authorship import STORED
from support.command import ask, at_terminal, consolidate, finish, start
from support.server import serving
from support.world import OTHER_RULE, RULE, repository, said, store_folder, write_rows

TABS, SPACES = "Always indent with tabs, not spaces", "Always indent with spaces, not tabs"


def read(shop, rows):
    consolidate(
        "run", "--all", "--project", shop, "--source", write_rows(shop.parent / "log.jsonl", rows, "a")
    )


def statuses():
    return sorted(each["status"] for each in ask("candidates", "--all"))


SETTLES_NOTHING = ("ask each", "duplicate of a lesson", "word it for me", "write it again", "retire")


@pytest.fixture
def many_kinds(shop):
    consolidate("teach", "Write the changelog in English")
    (shop / "AGENTS.md").unlink()
    consolidate("remember", "The staging database listens on port 5432.")
    consolidate("remember", "The staging database listens on port 6543.")
    consolidate("feedback", ask("search", "staging")["answer_id"], "down", "--correction", "It is port 7000.")
    read(shop, said(RULE) + said(TABS, first=4) + said(SPACES, first=7) + said(STORED, first=10))
    return ["passage", "candidate", "conflict", "missing-line", "correction", "contradiction"]


def test_python_and_the_api_offer_what_the_terminal_does(many_kinds):
    with Workspace.open() as workspace:
        questions = workspace.questions()
    assert sorted(each["kind"] for each in questions) == sorted(many_kinds)
    with serving() as client:
        assert client.get("/v1/questions").json() == questions
    shown = at_terminal("review", answers=[("[q]uit: ", "s")] * len(questions))
    assert all(each["text"].split(":")[0] in shown for each in questions)


def test_one_undo_takes_back_any_answer(many_kinds):
    with Workspace.open() as workspace:
        before = workspace.questions()
        for kind, choice in ((each["kind"], choice) for each in before for choice in each["choices"]):
            if choice in SETTLES_NOTHING or (kind, choice) == ("passage", "yes"):
                continue
            [question] = [each for each in workspace.questions() if each["kind"] == kind]
            workspace.answer(question["id"], choice)
            assert kind not in [each["kind"] for each in workspace.questions()]
            assert consolidate("undo").out.startswith("Undid ")
            workspace.run()
            assert sorted(each["kind"] for each in workspace.questions()) == sorted(many_kinds), (
                kind,
                choice,
            )


def test_the_api_answers_and_names_what_is_wrong(shop):
    read(shop, said(RULE) + said(TABS, first=4) + said(SPACES, first=7))
    with serving() as client:
        by_kind = {each["kind"]: each["id"] for each in client.get("/v1/questions").json()}

        def answer(key, **body):
            return client.post(f"/v1/questions/{key}/answer", json=body)

        assert "Give yes or no" in answer(by_kind["candidate"], choice="perhaps").json()["detail"]
        assert "AGENTS.md" in answer(by_kind["candidate"], choice="edit", text="Use uv").json()["outcome"]
        assert answer(by_kind["candidate"], choice="yes").status_code == 404
        first, _ = answer(by_kind["conflict"], choice="ask each").json()["ask_next"]
        assert answer(first["id"], choice="no").status_code == 200
    assert statuses() == ["accepted", "open", "rejected"]
    assert "- Use uv <!--" in (shop / "AGENTS.md").read_text()


@pytest.mark.parametrize(("key", "after"), [("n", ["rejected", "rejected"]), ("1", ["accepted", "rejected"])])
def test_an_answer_about_two_candidates_is_one_undo(shop, key, after):
    read(shop, said(TABS) + said(SPACES, first=4))
    at_terminal("review", answers=[("[q]uit: ", key)])
    assert statuses() == after
    told = consolidate("undo").out
    assert TABS in told
    assert SPACES in told
    assert statuses() == ["open", "open"]
    consolidate("undo", code=1)


def test_yes_and_attach_is_one_undo(shop):
    (shop / "AGENTS.md").write_text(f"- {RULE}\n")
    read(shop, said(RULE))
    at_terminal("review", answers=[("[q]uit: ", "r")])
    assert ask("rewrite", "mode")[0]["reminders"]
    assert ask("undo")["undone"] == "accept"
    assert (statuses(), ask("rewrite", "mode")[0]["reminders"]) == (["open"], [])


def test_a_failed_accept_leaves_the_mirror_file_as_it_was(shop):
    read(shop, said(RULE))
    before = (store_folder() / MIRROR).read_bytes()
    consolidate("accept", ask("candidates")[0]["id"], "--personal", "--to", "gemini", code=2)
    assert (store_folder() / MIRROR).read_bytes() == before


@pytest.mark.parametrize("lost", [MIRROR, "hooks/projects.snapshot"])
def test_the_overview_is_the_same_whether_it_is_patched_or_rendered_whole(shop, home, lost):
    other = repository(home / "other")
    read(shop, said(RULE) + said(OTHER_RULE, first=4))
    consolidate(
        "run", "--all", "--project", other, "--source", write_rows(home / "other.jsonl", said(TABS, 5, 9))
    )
    consolidate("reject", ask("candidates")[0]["id"])
    patched = (store_folder() / lost).read_bytes()
    (store_folder() / lost).write_text("{")
    consolidate("run", "--all")
    assert (store_folder() / lost).read_bytes() == patched
    mirrored = [json.loads(line)["id"] for line in (store_folder() / MIRROR).read_text().splitlines()]
    assert mirrored == [each["id"] for each in ask("candidates", "--all")]


def test_undo_reaches_a_note_that_python_remembered(shop):
    with Workspace.open() as workspace:
        workspace.teach(RULE)
        workspace.remember("Staging is on the host pelican.")
    assert consolidate("undo").out == 'Undid remembering "Staging is on the host pelican.".\n'
    assert [each["status"] for each in ask("lessons")] == ["active"]


@pytest.mark.parametrize("is_killed", [True, False])
def test_undo_takes_back_as_much_as_an_import_did(shop, home, is_killed):
    consolidate("teach", RULE)
    notes = write_rows(
        home / "memories.jsonl", ({"id": f"n{n}", "content": f"Note {n}"} for n in range(1200))
    )
    dying = f"""if True:
        import os
        from consolidate.cli.app import main
        from consolidate.memory import importing
        if {is_killed}:
            importing._withdraw = lambda *_: os._exit(9)
        main()"""
    done = subprocess.run([sys.executable, "-c", dying, "import", notes], capture_output=True)
    assert done.returncode == (9 if is_killed else 0)
    assert ask("undo")["undone"] == "import"
    assert not [each for each in ask("memories") if each["status"] == "active"]
    assert ask("undo")["undone"] == "teach"


def test_a_crowd_of_teach_and_undo_all_succeed(shop):
    for n in range(4):
        consolidate("teach", f"Keep shelf number {n} tidy")
    for round_ in range(3):
        crowd = [
            start(*each) for n in range(4) for each in (("teach", f"Dust room {round_}{n} daily"), ("undo",))
        ]
        for process in crowd:
            finish(process)
    active = [each["text"] for each in ask("lessons")]
    lines = [
        line[2:].split(" <!--")[0]
        for line in (shop / "AGENTS.md").read_text().splitlines()
        if line[:2] == "- "
    ]
    assert sorted(lines) == sorted(active)
    assert len(active) == 4


class Tidier(ConsolidationAgent):
    name = "tidier"

    def scan(self):
        return [Work(agent=self.name, item="shelf")]

    def process_item(self, work):
        return Result(summary={"tidied": work.item}, confidence=0.5)


def test_the_command_line_knows_an_agent_that_python_added(shop):
    with Workspace.open() as workspace:
        workspace.run(Tidier)
        [question] = workspace.questions()
    assert ask("status", "tidier")["agents"]["tidier"]["closed"] == 1
    assert "next runs it" in consolidate("issues", "approve", question["id"]).err
    [waiting] = ask("issues", "list", "--agent", "tidier", "--status", "open")
    assert "from Python" in consolidate("process", waiting["id"], code=2).err
    with Workspace.open() as workspace:
        workspace.run(Tidier)
        assert workspace.questions() == []
        with pytest.raises(ConsolidateError, match="not an open question"):
            workspace.answer(question["id"], "yes")
    assert ask("issues", "show", waiting["id"])["result"] == {"tidied": "shelf", "confidence": 0.5}
    consolidate("status", "untidier", code=2)
