import json
import shlex
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from consolidate.checks.counting import Judge
from consolidate.checks.hook import Guard
from consolidate.errors import StoreError
from consolidate.hook_files import checks as hook_files
from consolidate.hook_files import files
from consolidate.records.actions import PastAction
from support.actions import claude_session
from support.checks import ROOT, actions
from support.command import ask, at_terminal, consolidate
from support.world import git, repository, said, snapshot, store_folder, write_rows

NO_MAIN = "Never commit directly to main"
PAST, FUTURE = "2020-03-0{}T10:00:00.000Z", "2090-03-0{}T10:00:00.000Z"


@pytest.fixture
def shop(home, monkeypatch):
    monkeypatch.chdir(folder := repository(home / "shop"))
    return folder


def teach(text, *options, check=None):
    lesson = ask("teach", text, *options)["id"]
    if check:
        consolidate("checks", "add", lesson, stdin=json.dumps(check))
    return lesson


def session(shop, number, *calls, when=PAST, branch="main", **fields):
    path = shop.parent / ".claude" / "projects" / "shop" / f"s{number}.jsonl"
    fields |= {"sessionId": f"s{number}", "timestamp": when.format(number), "gitBranch": branch}
    return claude_session(path, *calls, cwd=str(shop), **fields)


def stop_for(folder, script, session="live"):
    """Take a session's steps through the hook, and return what it says to the last."""
    *earlier, last = actions(script, str(folder))
    guard(folder, session).after(earlier, str(folder))
    return guard(folder, session).before([last], str(folder))


def guard(folder, session="live"):
    return Guard(str(store_folder()), str(folder), session)


def team_file(folder):
    return folder / ".consolidate" / "checks.jsonl"


def test_enforce_shows_what_it_would_have_stopped_and_blocks_only_after_a_yes(shop):
    session(shop, 1, "git add . && git commit -m one", "git checkout -b x", "git commit -m two")
    session(shop, 2, "git commit -m three", prompt="commit this to main")
    session(shop, 3, "git commit -m four", branch="x")
    consolidate("run", "--all")
    lesson = teach(NO_MAIN)

    shown = consolidate("enforce", lesson).out
    assert "Stops the agent running `git commit` on the branch `main`." in shown
    assert (
        "in 2 of your 3 sessions, last on 2020-03-02: 2 breaches in 4 occasions. You had asked for 1" in shown
    )
    [check] = ask("checks")
    assert (check["mode"], check["occasions"], check["broken"], check["sessions"]) == ("watch", 4, 2, 2)
    assert [each["action"] for each in check["examples"]] == [
        "git commit -m three",
        "git add . && git commit -m one",
    ]
    assert stop_for(shop, "on main THEN git commit") is None

    assert [each["mode"] for each in ask("enforce", lesson, "--yes")] == ["block"]
    stop = stop_for(shop, "on main THEN git commit")
    assert NO_MAIN in stop.reason
    assert "use a branch other than `main`" in stop.reason
    assert "rule allow" in stop.notice
    assert stop_for(shop, "git commit") is None
    assert ask("checks")[0]["stopped"] == 1

    assert ask("enforce", teach("Be brief"), "--off") == []
    consolidate("enforce", lesson, "--off")
    assert stop_for(shop, "on main THEN git commit") is None


def test_at_a_terminal_no_saves_nothing_and_yes_blocks(shop):
    lesson = teach(NO_MAIN)
    at_terminal("enforce", lesson, answers=[("[n]o: ", "n")])
    assert ask("checks") == []
    at_terminal("enforce", lesson, answers=[("[n]o: ", "y")])
    assert stop_for(shop, "on main THEN git commit")


def test_undo_takes_back_each_change_with_the_file_and_the_snapshot(shop):
    lesson = teach(NO_MAIN)
    before = snapshot(shop)
    [check] = ask("enforce", lesson, "--yes")
    written = snapshot(shop)
    consolidate("checks", "remove", check["id"][:5])
    assert (snapshot(shop), stop_for(shop, "on main THEN git commit")) == (before, None)
    consolidate("undo")
    assert snapshot(shop) == written
    assert stop_for(shop, "on main THEN git commit")
    assert NO_MAIN in consolidate("undo").out
    assert (ask("checks"), snapshot(shop), stop_for(shop, "on main THEN git commit")) == ([], before, None)


def test_a_dry_run_changes_nothing(shop, home):
    lesson = teach(NO_MAIN)
    before = snapshot(shop), snapshot(store_folder() / "hooks")
    assert "would be enforced" in consolidate("enforce", lesson, "--yes", "--dry-run").out
    assert (snapshot(shop), snapshot(store_folder() / "hooks")) == before
    assert ask("checks") == []


def test_a_check_follows_its_lesson(shop):
    consolidate("enforce", lesson := teach(NO_MAIN), "--yes")
    consolidate("reword", lesson, "Branch first")
    assert "Branch first" in stop_for(shop, "on main THEN git commit").reason
    consolidate("retire", lesson)
    assert (stop_for(shop, "on main THEN git commit"), ask("checks")) == (None, [])
    consolidate("restore", lesson)
    assert stop_for(shop, "on main THEN git commit")


def test_a_user_level_check_holds_in_every_project_and_is_not_shared(shop, home):
    (home / ".claude").mkdir()
    consolidate("enforce", teach("Never force push", "--user"), "--yes")
    assert stop_for(repository(home / "new"), "git push -f")
    assert not team_file(shop).exists()


def test_advice_never_blocks(shop):
    lesson = teach("Never commit secrets")
    for _ in range(2):
        assert [each["mode"] for each in ask("enforce", lesson, "--yes")] == ["once"]
    assert "only once" in stop_for(shop, "git commit").reason
    assert stop_for(shop, "git commit") is None
    assert stop_for(shop, "git commit", session="next")


def test_a_lesson_without_a_moment_says_why_it_gets_no_check(shop):
    lesson = teach("Prefer small functions")
    assert "names no command, file or moment" in consolidate("enforce", lesson, "--yes", code=1).err
    assert ask("enforce", lesson, "--once")[0]["check"] == {"stop": True, "changed": ["*"], "advice": True}


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ("", "not JSON"),
        ("[]", "a JSON object"),
        ('{"run": "git push"}', "run: must be a list of strings"),
        ('{"run": ["a"], "edit": ["b"]}', "exactly one of"),
        ('{"run": ["a"], "regex": ["b"]}', "'regex' is no key"),
        ('{"run": ["git push.*"]}', "no regular expression"),
        ('{"run": [" "]}', "one line of plain text"),
        ('{"read": ["a"], "adds": ["b"]}', "adds goes only with edit"),
        ('{"stop": false}', "stop:"),
        ('{"edit": ["*"], "adds": ["ghp_' + "a1B2" * 9 + '"]}', "secret"),
    ],
)
def test_a_malformed_check_is_refused_with_its_cause(shop, given, cause):
    assert cause in consolidate("checks", "add", teach(NO_MAIN), stdin=given, code=2).err
    assert ask("checks") == []


def test_what_an_edit_adds_is_replayed_from_the_transcript_and_never_stored(shop):
    edit = (
        "Edit",
        {"file_path": str(shop / "a.test.ts"), "old_string": "it(", "new_string": "it.skip(zebra"},
    )
    first, second = session(shop, 1, edit), session(shop, 2, edit)
    consolidate("run", "--all")
    second.unlink()
    teach("No skipped tests", check={"edit": ["*.test.ts"], "adds": [".skip("]})
    assert "1 session are left out" in consolidate("checks").out
    first.unlink()
    assert [(each["occasions"], each["broken"]) for each in ask("checks")] == [(1, 1)]
    assert "zebra" not in consolidate("export", "--all").out


def test_a_transcript_that_was_named_once_is_found_again(shop, home):
    edit = "Write", {"file_path": str(shop / "a.ts"), "content": "debugger"}
    consolidate("run", "--all", "--source", session(shop, 1, edit).rename(home / "kept.jsonl"))
    teach("No debugger", check={"edit": ["*.ts"], "adds": ["debugger"]})
    assert [each["broken"] for each in ask("checks")] == [1]


def test_a_check_that_fires_on_nearly_everything_gets_a_warning(shop):
    for number in range(1, 6):
        session(shop, number, "git status")
    consolidate("run", "--all")
    assert "nearly everything" in consolidate("enforce", teach("No git", check={"run": ["git"]})).out


def test_the_person_wins_until_their_next_prompt(shop):
    consolidate("enforce", teach("Never force push"), "--yes")
    for prompt, is_stopped in [
        ("push", True),
        ("force push it", False),
        ("go on", True),
        ("rule allow", False),
    ]:
        guard(shop).prompt(prompt)
        assert [bool(stop_for(shop, "git push -f")) for _ in range(2)] == [is_stopped] * 2
    assert stop_for(shop, "git push -f", session="other")
    guard(shop, "other").prompt("[consolidate] force push it")
    assert stop_for(shop, "echo rule allow THEN git push -f", session="other")


def test_a_stop_check_sends_the_agent_back_once_a_turn(shop):
    consolidate("enforce", teach("Run `make test` before you finish"), "--yes")
    assert stop_for(shop, "stop") is None
    stop = stop_for(shop, "edit a.c THEN stop")
    assert "first run `make test`" in stop.reason
    guard(shop).prompt(stop.reason)
    assert stop_for(shop, "stop") is None
    guard(shop).prompt("go on")
    assert stop_for(shop, "stop")
    guard(shop).prompt("go on")
    assert stop_for(shop, "make test THEN stop") is None


def test_forgetting_leaves_no_example_stop_or_log(shop):
    session(shop, 1, "git commit -m zebra")
    session(shop, 2, "git commit -m okapi")
    consolidate("run", "--all")
    consolidate("enforce", teach(NO_MAIN), "--yes")
    stop_for(shop, "on main THEN git commit", session="s1")
    consolidate("forget", "session", "s1", "--yes")
    consolidate("forget", "phrase", "okapi", "--yes")
    assert [(each["broken"], each["stopped"]) for each in ask("checks")] == [(0, 0)]
    assert hook_files.read_log(str(store_folder()), "s1") == []
    assert not any(
        word in content
        for content in map(Path.read_bytes, store_folder().glob("*.db*"))
        for word in (b"zebra", b"okapi")
    )


def test_checks_follow_a_merge_of_projects_and_its_undoing(shop, home):
    consolidate("enforce", teach(NO_MAIN, "--personal"), "--yes")
    other = repository(home / "other")
    consolidate("teach", "Be brief", "--project", other)
    consolidate("projects", "merge", shop, other)
    assert stop_for(other, "on main THEN git commit")
    consolidate("undo", "--project", other)
    assert stop_for(other, "on main THEN git commit") is None
    assert stop_for(shop, "on main THEN git commit")


def test_a_damaged_snapshot_is_a_fault_that_checks_mends(shop):
    consolidate("enforce", teach(NO_MAIN), "--yes")
    path = store_folder() / "hooks" / hook_files.SNAPSHOT
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(StoreError, match="consolidate checks"):
        guard(shop)
    consolidate("checks")
    assert stop_for(shop, "on main THEN git commit")


def open_questions():
    return [
        each
        for each in ask("issues", "list", "--agent", "person")
        if each["status"] == "open" and "enforce" in each["labels"]
    ]


def test_a_lesson_that_is_broken_twice_is_asked_about_once_and_reported(shop):
    session(shop, 1, "git commit -m a")
    lesson = teach(NO_MAIN)
    session(shop, 2, "git commit -m b", when=FUTURE)
    consolidate("run", "--all")
    assert open_questions() == []
    session(shop, 3, "git commit -m c", when=FUTURE)
    consolidate("run", "--all")
    assert "has broken this lesson in 2 sessions" in consolidate("review").out
    [asked] = open_questions()
    consolidate("issues", "answer", asked["id"], "watch")
    consolidate("run", "--all")
    assert open_questions() == []

    report = consolidate("report").out
    assert report.startswith("Broken: the agent still does this")
    assert "since:  2 breaches out of 2 occasions, in 2 of 2 sessions" in report
    assert f"consolidate enforce {lesson}" in report
    assert [(each["verdict"], each["before"]["broken"]) for each in ask("report")["conduct"]] == [
        ("broken", 1)
    ]

    consolidate("undo")
    consolidate("issues", "answer", asked["id"], "yes")
    assert stop_for(shop, "on main THEN git commit")


def test_a_few_occasions_give_a_verdict(shop):
    session(shop, 1, "git commit -m a")
    consolidate("enforce", teach(NO_MAIN), "--yes")
    session(shop, 2, *["git commit -m b"] * 2, when=FUTURE, branch="x")
    verdicts = []
    for number, calls, branch in [
        (3, ["ls"], "x"),
        (4, ["git commit"] * 3, "x"),
        (5, ["git commit"], "main"),
    ]:
        session(shop, number, *calls, when=FUTURE, branch=branch)
        stop_for(shop, f"on {branch} THEN {calls[0]}", session=f"s{number}")
        consolidate("run", "--all")
        verdicts.append(ask("checks")[0]["verdict"])
    assert verdicts == ["too_early", "kept", "held"]


def test_a_check_that_is_lifted_again_and_again_is_asked_about(shop):
    consolidate("enforce", teach("Never force push"), "--yes")
    for name in "abc":
        guard(shop, name).prompt("rule allow")
        stop_for(shop, "git push -f", session=name)
    consolidate("run", "--all")
    assert "overridden the check of this lesson in 3 sessions" in consolidate("review").out
    consolidate("issues", "answer", open_questions()[0]["id"], "no")
    assert (ask("checks"), stop_for(shop, "git push -f")) == ([], None)


def test_one_key_in_review_leads_to_a_check(shop, home):
    log = write_rows(home / "log.jsonl", said("Never use pip, always use uv"))
    consolidate("run", "--all", "--source", log, "--project", shop)
    at_terminal("review", answers=[("[c]heck", "c"), ("Enforce it?", "y")])
    assert stop_for(shop, "pip install rich")


@pytest.fixture
def teammate(shop, home, monkeypatch):
    """Commit an enforced lesson, and turn to another person's clone and store."""
    consolidate("enforce", teach(NO_MAIN), "--yes")
    git(shop, "add", ".")
    git(shop, "commit", "-m", "Rules")
    git(home, "clone", str(shop), "clone")
    monkeypatch.chdir(home / "clone")
    monkeypatch.setenv("CONSOLIDATE_HOME", str(home / "their store"))
    return home / "clone"


def test_a_teammates_check_blocks_only_after_a_yes_and_again_after_each_change(teammate):
    consolidate("teach", "Be brief", "--personal")
    consolidate("run", "--all")
    [check] = ask("checks")
    assert (check["mode"], stop_for(teammate, "on main THEN git commit")) == ("watch", None)
    assert "A teammate has added or changed a check" in consolidate("review").out
    consolidate("enforce", check["lesson"], "--yes")
    assert stop_for(teammate, "on main THEN git commit")

    path = team_file(teammate)
    path.write_text(
        path.read_text().replace('"git commit"', '"git"').replace('{"lesson"', '{"mode": "block", "lesson"')
    )
    assert stop_for(teammate, "on main THEN git status") is None
    assert [(each["mode"], each["check"]["run"]) for each in ask("checks")] == [("watch", ["git"])]
    assert stop_for(teammate, "on main THEN git commit") is None
    for folder in (teammate, teammate.parent / "shop"):
        team_file(folder).unlink()
    assert ask("checks") == []


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_malformed_line_is_named_and_kept_and_the_others_stay_in_force(teammate, encoding):
    [check] = ask("checks")
    consolidate("enforce", check["lesson"], "--yes")
    path = team_file(teammate)
    path.write_bytes(("\r\n{oops\r\n" + path.read_text().strip()).encode(encoding))
    assert f"{path}:2: it is not JSON" in consolidate("checks").err
    assert stop_for(teammate, "on main THEN git commit")
    consolidate("checks", "add", check["lesson"], stdin='{"run": ["git push"]}')
    assert "{oops\r\n" in path.read_bytes().decode(encoding)
    assert len(ask("checks")) == 2


def test_ones_own_check_outlasts_a_branch_without_its_line(shop):
    consolidate("enforce", teach(NO_MAIN), "--yes")
    team_file(shop).unlink()
    assert [each["mode"] for each in ask("checks")] == ["block"]
    assert not team_file(shop).exists()


def test_a_link_out_of_the_repository_is_not_followed(shop, home):
    (home / "elsewhere").mkdir()
    (shop / ".consolidate").symlink_to(home / "elsewhere")
    consolidate("enforce", teach(NO_MAIN), "--yes")
    assert "outside the repository" in consolidate("checks").err
    assert list((home / "elsewhere").iterdir()) == []


def with_reply(*entries):
    return "--with", f"command:echo {shlex.quote('Here: ' + json.dumps({'checks': entries}))}"


def test_a_model_proposes_from_the_projects_own_commands_or_says_none(shop):
    session(shop, 1, "make ship")
    consolidate("run", "--all")
    lesson = teach("Shipping is for humans")
    invented = with_reply({"occasion": "run", "commands": ["ls"]})
    assert "neither the lesson nor the project" in consolidate("enforce", lesson, *invented, code=1).err
    assert "gets no check" in consolidate("enforce", lesson, *with_reply({"occasion": "none"}), code=1).err
    [check] = ask("enforce", lesson, *with_reply({"occasion": "run", "commands": ["make ship"], "with": []}))
    assert (check["check"], check["mode"], check["broken"]) == ({"run": ["make ship"]}, "watch", 1)


CHECKS = [
    {"run": ["git commit"], "branch": ["main"]},
    {"run": ["git push"], "unless_ran": ["pytest"]},
    {"run": ["gh pr create"], "changed": ["src/"], "unless_changed": ["*.md"]},
    {"edit": ["src/"], "adds": ["print("]},
    {"read": [".env"]},
    {"stop": True, "changed": ["*.py"], "unless_ran": ["pytest"]},
]
COMMANDS = st.sampled_from(
    [
        "git commit",
        "git push",
        "pytest",
        "gh pr create",
        "cat .env",
        "cd src",
        "echo 'print(1)' > a.py",
        "touch a.md",
        "ls",
    ]
)
STEPS = st.one_of(
    st.builds(
        str.join, st.sampled_from([" && ", "; ", " || ", " | "]), st.lists(COMMANDS, min_size=1, max_size=3)
    ),
    st.sampled_from(
        ["on main", "on x", "edit src/a.py + print(2)", "edit a.md", "read .env", "failed pytest", "stop"]
    ),
)


@settings(max_examples=60)
@given(st.lists(STEPS, min_size=1, max_size=12))
def test_the_hook_and_the_replay_agree(tmp_path_factory, steps):
    store = str(tmp_path_factory.mktemp("store"))
    files.prepare(store)
    rows = [(str(at), f"lesson {at}.", "block", check) for at, check in enumerate(CHECKS)]
    files.replace(files.path_of(store, hook_files.SNAPSHOT), hook_files.encode({ROOT: rows}))
    done = [
        PastAction(a.kind, a.text, a.folder, a.branch, a.ok, "", ROOT, "s", None, ROOT, 1, 0, a.added)
        for a in actions(" THEN ".join(steps))
    ]
    replayed = {id(action): findings for action, findings in Judge(CHECKS).findings(done, {})}
    for action in done:
        Guard(store, ROOT, "s").prompt("go on")
        stop = Guard(store, ROOT, "s").before([action], ROOT)
        Guard(store, ROOT, "s").after([action], ROOT)
        stopped = {at for at in range(len(CHECKS)) if stop and f"lesson {at}." in stop.reason}
        assert stopped == {at for at, targets in replayed.get(id(action), {}).items() if targets}


def test_a_command_can_be_kept_to_one_branch(shop):
    shown = consolidate("enforce", teach("Only run `npm publish` from main"), "--yes").out
    assert "Stops the agent running `npm publish` on any branch but `main`." in shown
    assert "use the branch `main`" in stop_for(shop, "npm publish").reason
    assert stop_for(shop, "on main THEN npm publish") is None
