"""`explain` and `enforce` take any id that was printed."""

import pytest

from support.actions import claude_session
from support.command import ask, consolidate
from support.server import serving
from support.sessions import session_file
from support.world import RULE, said

BAN = "Never run `git push --force`."


@pytest.fixture
def finding(shop):
    """Of a written line that the agent has broken in two sessions."""
    (shop / "CLAUDE.md").write_text(f"- {BAN}\n")
    for day in (1, 2):
        at = {"sessionId": f"s{day}", "cwd": str(shop), "timestamp": f"2026-01-0{day}T09:00:00Z"}
        claude_session(session_file(f"s{day}", shop), "git push --force", prompt=f"Task {day}", **at)
    consolidate("run", "--all")
    [found] = ask("audit")["findings"]
    return found["id"]


def test_a_finding_is_explained_and_its_line_enforced(finding):
    assert "The agent broke it in 2 sessions" in consolidate("explain", finding[:6]).out
    assert ask("explain", finding)["kind"] == "finding"
    consolidate("enforce", finding, "--yes", "--dry-run")
    assert ask("lessons") == []
    [check] = ask("enforce", finding, "--yes")
    assert (check["mode"], check["broken"]) == ("block", 2)
    assert [each["text"] for each in ask("lessons")] == [BAN]
    assert ask("enforce", check["id"], "--off")[0]["mode"] == "watch"
    assert BAN in consolidate("explain", check["id"]).out


def test_a_questions_number_leads_to_its_lesson_also_once_it_is_answered(run):
    [candidate] = run(said(RULE))
    assert f"consolidate accept {candidate['id']}" in consolidate("enforce", candidate["id"], code=1).err
    [question] = ask("issues", "answer", candidate["id"], "check")["ask_next"]
    assert ask("explain", question["id"])["text"] == question["text"]
    assert ask("enforce", question["id"], "--yes")[0]["lesson"] == candidate["id"]
    consolidate("issues", "close", question["id"])
    assert ask("enforce", question["id"], "--once")[0]["mode"] == "once"


def test_any_finding_is_answered_as_a_question_but_only_by_its_whole_id(shop):
    rules = [f"- Keep the {each} tidy and sorted by name.\n" for each in ("shelf", "till", "cellar", "yard")]
    (shop / "CLAUDE.md").write_text("".join(rules * 2))
    with serving() as client:
        listed = {each["id"] for each in client.get("/v1/questions").json()}
        key = next(each["id"] for each in ask("audit")["findings"] if each["id"] not in listed)
        assert f"consolidate audit fix {key}" in consolidate("enforce", key, code=1).err
        assert client.post(f"/v1/questions/{key[:6]}/answer", json={"choice": "yes"}).status_code == 404
        assert client.post(f"/v1/questions/{key}/answer", json={"choice": "yes"}).status_code == 200
    assert len((shop / "CLAUDE.md").read_text().splitlines()) == 7


@pytest.mark.parametrize(("command", "kind"), [("explain", "candidate"), ("enforce", "lesson")])
def test_an_unknown_id_is_named(shop, command, kind):
    assert f"There is no {kind} 999." in consolidate(command, "999", code=1).err
