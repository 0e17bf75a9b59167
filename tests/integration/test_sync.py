"""Two or three machines that share a folder."""

import json
import shutil

import pytest

from consolidate import Workspace
from consolidate.service.sync import files
from support.actions import claude_session
from support.lessons import rules_in
from support.machines import Machine, all_bytes, in_step
from support.sessions import session_file
from support.world import OTHER_RULE, RULE, git, snapshot

SECRET_PLAN = "Rename the product to Zebracorn in the spring"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "carried").mkdir()
    return tmp_path / "carried"


@pytest.fixture
def laptop(tmp_path, folder):
    return Machine(tmp_path / "laptop", folder)


@pytest.fixture
def desktop(tmp_path, folder):
    return Machine(tmp_path / "desktop", folder, "https://example.invalid/me/shop")


def said_on_both(laptop, desktop):
    laptop.say("l1", RULE, day=1)
    laptop.say("l2", RULE, day=2)
    desktop.say("d1", RULE, day=3)
    in_step(laptop, desktop)
    for machine in (laptop, desktop):
        machine("run", "--all")
    return [machine.ask("candidates") for machine in (laptop, desktop)]


def personal_rules(machine):
    return [rule for path in machine.project.rglob("*.md") for rule in rules_in(path)]


def questions(machine):
    with machine.used(), Workspace.open() as workspace:
        return [each for each in workspace.questions() if each["kind"] == "rival-wording"]


def test_a_rule_said_on_two_machines_passes_the_gate_and_a_no_is_given_once(laptop, desktop):
    [here], [there] = said_on_both(laptop, desktop)
    assert here["sessions"] == there["sessions"] == 3
    laptop("reject", here["id"])
    in_step(laptop, desktop, rounds=1)
    assert desktop.ask("candidates") == []
    desktop.say("d2", RULE, day=4)
    desktop("run", "--all")
    assert desktop.ask("candidates") == []
    desktop("reopen", here["id"])
    in_step(desktop, laptop, rounds=1)
    laptop("run", "--all")
    assert [each["sessions"] for each in laptop.ask("candidates")] == [4]


def test_a_no_settles_the_same_question_under_another_id(laptop, desktop):
    for machine, days in ((laptop, (1, 2, 3)), (desktop, (4, 5, 6))):
        for day in days:
            machine.say(f"s{day}", RULE, day=day)
        machine("run", "--all")
    laptop("reject", laptop.ask("candidates")[0]["id"])
    in_step(laptop, desktop)
    desktop("run", "--all")
    assert desktop.ask("candidates") == []


def test_a_yes_travels_with_its_evidence_and_leaves_the_teams_file_to_git(laptop, desktop):
    [here], _ = said_on_both(laptop, desktop)
    laptop("accept", here["id"])
    in_step(laptop, desktop)
    assert desktop.lessons() == [(RULE, "active", "team")]
    assert len(desktop.rows("evidence")) == 3
    assert (desktop.ask("candidates"), personal_rules(desktop)) == ([], [])
    assert laptop.state() == desktop.state()


def test_personal_and_user_level_lessons_reach_each_machines_files(laptop, desktop):
    own, user = laptop.ask("teach", RULE, "--personal")["id"], laptop.ask("teach", OTHER_RULE, "--user")["id"]
    in_step(laptop, desktop, rounds=1)
    user_file = desktop.home / ".claude" / "CLAUDE.md"
    assert (personal_rules(desktop), rules_in(user_file)) == ([RULE], [OTHER_RULE])
    desktop("reword", user, "Store prices as integer cents")
    desktop("retire", own)
    in_step(desktop, laptop, rounds=1)
    assert personal_rules(laptop) == []
    assert rules_in(laptop.home / ".claude" / "CLAUDE.md") == ["Store prices as integer cents"]
    assert laptop.lessons() == desktop.lessons()


def test_making_a_lesson_user_level_and_undoing_that_travels(laptop, desktop):
    laptop("teach", RULE, "--personal")
    in_step(laptop, desktop)
    laptop("teach", RULE, "--user")
    in_step(laptop, desktop)
    assert (personal_rules(desktop), desktop.lessons()) == ([], [(RULE, "active", "user")])
    laptop("undo")
    in_step(laptop, desktop)
    assert laptop.lessons() == desktop.lessons() == [(RULE, "active", "personal")]
    assert (personal_rules(desktop), rules_in(desktop.home / ".claude" / "CLAUDE.md")) == ([RULE], [])


@pytest.mark.parametrize("remote", ["https://example.invalid/me/blog", None])
def test_a_project_that_is_cloned_later_finds_its_lessons(laptop, desktop, remote):
    blog = laptop.clone("blog", remote)
    laptop("teach", RULE, "--personal", cwd=blog)
    in_step(laptop, desktop)
    clone = shutil.copytree(blog / ".git", desktop.home / "elsewhere" / "blog" / ".git").parent
    assert [each["text"] for each in desktop.ask("lessons", cwd=clone)] == [RULE]
    desktop("run", "--all", cwd=clone)
    assert [rule for path in clone.rglob("*.md") for rule in rules_in(path)] == [RULE]
    assert desktop.ask("lessons") == []


@pytest.mark.parametrize("choice", ["first", "other"])
@pytest.mark.parametrize("audience", ["--personal", "--user"])
def test_two_rewordings_keep_both_and_ask_once(laptop, desktop, choice, audience):
    key, wordings = laptop.ask("teach", RULE, audience)["id"], ["Always install with uv", "Never run pip"]
    in_step(laptop, desktop)
    laptop("reword", key, wordings[0])
    desktop("reword", key, "Avoid pip")
    desktop("reword", key, wordings[1])
    laptop.sync()
    assert "reworded on two machines" in desktop.sync().err
    laptop.sync()
    assert laptop.state() == desktop.state()
    assert {row["text"] for row in laptop.rows("lesson_version")} == {RULE, "Avoid pip", *wordings}
    [question] = questions(laptop)
    assert [line["text"].partition(": ")[2] for line in question["details"][:-1]] == wordings
    desktop("issues", "answer", question["id"], choice)
    in_step(desktop, laptop)
    assert questions(laptop) == questions(desktop) == []
    assert laptop.lessons()[0][0] == desktop.lessons()[0][0] == wordings[choice == "other"]


def test_a_rewording_and_a_retirement_both_hold(laptop, desktop):
    key = laptop.ask("teach", RULE)["id"]
    in_step(laptop, desktop)
    laptop("reword", key, "Never run pip")
    desktop("retire", key)
    in_step(laptop, desktop)
    assert laptop.lessons() == desktop.lessons() == [("Never run pip", "retired", "team")]


def test_the_same_lesson_taught_twice_is_written_once(laptop, desktop):
    for machine in (laptop, desktop):
        machine("teach", RULE, "--personal")
    in_step(laptop, desktop)
    assert personal_rules(laptop) == personal_rules(desktop) == [RULE]
    assert laptop.state() == desktop.state()


def check_after(machine, command, check):
    """Have the agent run a command, then give a lesson this check. Return the lesson's id."""
    key = machine.ask("teach", RULE)["id"]
    with machine.used():
        claude_session(session_file("acted", machine.project), command, cwd=str(machine.project))
    machine("run", "--all")
    machine("checks", "add", key, stdin=check)
    return key


def test_checks_travel_with_their_modes_and_actions_without_their_paths(laptop, desktop, folder):
    key = check_after(laptop, f"cd {laptop.project}/api && pip install x", '{"run": ["pip install"]}')
    laptop("enforce", key, "--yes")
    desktop("remember", "This store knows its folder of the project")
    in_step(laptop, desktop)
    desktop("run", "--all")
    assert [(each["mode"], each["broken"]) for each in desktop.ask("checks")] == [("block", 1)]
    assert [row["text"] for row in desktop.rows("action")] == [f"cd {desktop.project}/api && pip install x"]
    assert str(folder.parent).encode() not in all_bytes(folder)
    desktop("enforce", key, "--off")
    in_step(desktop, laptop)
    assert [each["mode"] for each in laptop.ask("checks")] == ["watch"]


def test_a_command_that_arrives_before_its_project_has_a_folder_still_breaks_its_check(laptop, desktop):
    check_after(laptop, f"cat {laptop.project}/api/.env", '{"read": ["api/.env"]}')
    laptop.sync()
    desktop.sync(cwd=desktop.project.parent)
    desktop("run", "--all")
    assert [each["broken"] for each in desktop.ask("checks")] == [1]


def test_notes_travel_with_their_uses_and_the_same_merge_on_both_makes_one_note(laptop, desktop):
    note = "The staging database is restored every night"
    for machine in (laptop, desktop):
        machine("remember", note)
    laptop("remember", "Port 80", "--key", "port")
    desktop("remember", "Port 8080", "--key", "port")
    in_step(laptop, desktop)
    for machine in (laptop, desktop):
        machine("run", "cluster-detector")
        machine("run", "semantic-merge")
    in_step(laptop, desktop)
    live = {each["content"]: each["id"] for each in laptop.ask("memories") if each["status"] == "active"}
    assert (sorted(live), len(laptop.ask("memories"))) == (["Port 8080", note], 5)
    desktop("memories", "use", live[note])
    in_step(desktop, laptop)
    assert laptop.ask("memories", "show", live[note])["use_count"] == 1
    assert laptop.state() == desktop.state()


def test_no_packet_is_paid_for_twice(laptop, desktop):
    for day in (1, 2, 3):
        laptop.say(f"s{day}", RULE, day=day)
    packet = laptop.ask("draft", "next")
    reply = {"rules": [{"rule": "Install packages with uv.", "evidence": [1, 2, 3]}]}
    laptop("draft", "submit", packet["issue"], stdin=json.dumps(reply))
    in_step(laptop, desktop)
    desktop("run", "--all")
    assert [row["text"] for row in desktop.rows("drafted_rule")] == ["Install packages with uv."]
    assert not (desktop.ask("draft", "next") or {}).get("issue")


@pytest.mark.parametrize("what", ["phrase", "session", "project"])
def test_forget_travels_and_names_the_files_that_still_hold_it(laptop, desktop, folder, what):
    client = desktop.clone("client", "https://example.invalid/them/client")
    desktop.say("planning-session", SECRET_PLAN, cwd=client)
    laptop.say("kept", RULE)
    in_step(laptop, desktop)
    assert laptop.ask("history", "zebracorn", "--all")
    named = {"phrase": "zebracorn", "session": "planning-session", "project": "example.invalid/them/client"}[
        what
    ]
    said = laptop("forget", what, named, "--json")
    assert said.json["elsewhere"] == [
        str(path) for path in desktop.own_files() if b"Zebracorn" in path.read_bytes()
    ]
    assert said.json["elsewhere"][0] in said.err
    assert "git's" in said.err
    assert "Erased 1 turn" in desktop.sync().err
    desktop("run", "--all")
    laptop.sync()
    for place in (folder, laptop.store, desktop.store):
        assert b"zebracorn" not in all_bytes(place).lower()
    assert laptop.typed() == desktop.typed() == [RULE]

    laptop("forget", what, named, "--lift")
    in_step(laptop, desktop, rounds=1)
    desktop("run", "--all")
    laptop.sync()
    assert laptop.typed() == [SECRET_PLAN, RULE]


def test_forget_erases_our_own_files_at_once_or_says_that_it_could_not(laptop, folder):
    laptop.say("one", SECRET_PLAN, "Ship the Unicorn build")
    laptop("remember", "Zebracorn")
    laptop.sync()
    laptop("forget", "phrase", "zebracorn")
    assert b"Zebracorn" not in all_bytes(folder)
    folder.rename(away := folder.with_name("away"))
    assert "still in the sync folder" in laptop("forget", "phrase", "unicorn").err
    away.rename(folder)
    laptop("run", "--all")
    assert b"Unicorn" not in all_bytes(folder)


def test_forgetting_a_project_spares_another_in_the_same_place(laptop, desktop):
    ours, theirs = (
        laptop.clone("app", "https://example.invalid/a"),
        desktop.clone("app", "https://example.invalid/b"),
    )
    laptop.say("ours", SECRET_PLAN, cwd=ours)
    desktop.say("theirs", RULE, cwd=theirs)
    in_step(laptop, desktop)
    laptop("forget", "project", ours)
    in_step(laptop, desktop)
    assert laptop.typed() == desktop.typed() == [RULE]


def test_the_first_sync_says_what_it_writes_and_runs_then_sync_too(laptop, desktop, folder):
    laptop.configure('[drafting]\nmodel = "cmd:my-private-model"\n[sync]\nturns = true\n')
    assert "not encrypted" in laptop.sync().err
    assert laptop.sync().err == ""
    laptop.configure("")
    desktop.sync()
    laptop.say("one", RULE)
    laptop("watch", "--once")
    desktop("run", "--all")
    assert desktop.typed() == [RULE]
    assert b"my-private-model" not in all_bytes(folder)
    laptop("sync", "--off")
    before = snapshot(folder)
    laptop("teach", RULE)
    laptop("run", "--all")
    assert snapshot(folder) == before
    assert "Name a folder" in laptop("sync", code=2).err


def test_an_idle_sync_and_a_dry_run_write_nothing(laptop, desktop, folder):
    laptop.say("one", RULE)
    laptop("teach", RULE)
    assert laptop.ask("sync", folder, "--dry-run")["sent"]["turns"] == 1
    assert snapshot(folder) == {}
    laptop.sync()
    assert not any(desktop.sync().json["sent"].values())
    before = snapshot(folder)
    for machine in (laptop, desktop):
        reply = machine.sync().json
        assert not any([*reply["sent"].values(), *reply["received"].values()])
    assert snapshot(folder) == before


def test_an_excluded_project_neither_goes_nor_comes(laptop, desktop, folder):
    client = laptop.clone("client", "https://example.invalid/them/client")
    laptop.say("one", SECRET_PLAN, cwd=client)
    laptop.sync()
    desktop.configure(f'[sources]\nexclude = ["{desktop.clone("work", "git@example.invalid:them/client")}"]')
    desktop.sync()
    assert desktop.typed() == []
    laptop.configure(f'[sources]\nexclude = ["{client}"]')
    laptop.sync()
    assert b"Zebracorn" not in all_bytes(folder)
    assert b"client" not in all_bytes(folder)


def test_a_setting_keeps_turns_at_home(laptop, desktop, folder):
    laptop.configure("[sync]\nturns = false")
    for day in (1, 2, 3):
        laptop.say(f"s{day}", f"{RULE}.", SECRET_PLAN[: 33 + day], day=day)
    laptop("run", "--all")
    laptop("accept", next(each["id"] for each in laptop.ask("candidates") if "uv" in each["question"]))
    in_step(laptop, desktop)
    desktop("run", "--all")
    assert b"Zebracorn" not in all_bytes(folder)
    assert (desktop.typed(), len(desktop.lessons()), len(desktop.ask("candidates", "--all"))) == ([], 1, 1)
    laptop.configure("")
    in_step(laptop, desktop)
    assert laptop.state() == desktop.state()


def test_a_folder_in_a_projects_repository_is_warned_of(laptop):
    laptop("teach", RULE)
    assert "lies in the repository" in laptop("sync", laptop.project / "synced").err


@pytest.mark.parametrize("keep", [0, 10, 0.5, -30])
def test_a_half_copied_file_waits_and_its_writer_mends_it(laptop, desktop, keep):
    laptop.say("one", RULE)
    laptop.sync()
    [file] = laptop.own_files()
    whole = file.read_bytes()
    file.write_bytes(whole[: int(len(whole) * keep) if keep == 0.5 else keep])
    assert f"{file} is not whole" in desktop.sync().err
    assert desktop.typed() == []
    laptop.sync()
    assert (desktop.sync().err, desktop.typed()) == ("", [RULE])


def test_a_conflict_copy_is_read_and_forget_reaches_it(laptop, desktop, folder):
    laptop.say("one", SECRET_PLAN, RULE)
    laptop.sync()
    [file] = laptop.own_files()
    copy = file.with_stem(f"{file.stem} (conflicted copy 2026-03-01)")
    copy.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    file.unlink()
    (file.parent / ".DS_Store").write_bytes(b"\0")
    desktop.sync()
    assert desktop.typed() == [SECRET_PLAN, RULE]
    laptop("forget", "phrase", "zebracorn")
    assert b"Zebracorn" not in all_bytes(folder)


def test_a_file_from_a_newer_version_is_named_and_left(laptop, desktop):
    laptop.say("one", RULE)
    laptop("teach", RULE)
    laptop.sync()
    file = laptop.own_files()[0]
    file.write_bytes(newer := file.read_bytes().replace(b'"version":1', b'"version":99'))
    for machine in (desktop, laptop):
        assert "newer version" in machine.sync(code=1).err
    assert (desktop.typed(), file.read_bytes()) == ([RULE], newer)


def test_a_missing_folder_loses_nothing(laptop, desktop, folder):
    assert "is not there" in laptop("sync", folder / "no" / "such", code=1).err
    laptop("teach", RULE)
    laptop.sync()
    shutil.rmtree(folder)
    assert "is not there" in laptop.sync(code=1).err
    assert "is not there" in laptop("run", "--all").err
    folder.mkdir()
    assert "not mounted" in laptop("sync", code=1).err
    in_step(laptop, desktop, rounds=1)
    assert desktop.lessons() == laptop.lessons() != []


def test_a_copied_store_becomes_a_machine_of_its_own(laptop, desktop):
    laptop.say("one", RULE)
    laptop.sync()
    shutil.copytree(laptop.store, desktop.store)
    before = {path: path.read_bytes() for path in laptop.own_files()}
    desktop("remember", "From the desktop")
    said = desktop.sync()
    assert "copied or moved" in said.err
    assert said.json["sent"]["turns"] == 0
    assert {path: path.read_bytes() for path in laptop.own_files()} == before
    laptop("remember", "From the laptop")
    in_step(laptop, desktop)
    assert laptop.state() == desktop.state()
    assert len(laptop.rows("memory")) == 2


def test_a_retired_machines_files_can_be_deleted(laptop, desktop, tmp_path, folder):
    laptop.say("one", RULE)
    in_step(laptop, desktop)
    shutil.rmtree(laptop.own_files()[0].parent)
    in_step(desktop, new := Machine(tmp_path / "new", folder))
    assert new.typed() == [RULE]


def test_two_machines_sync_through_a_git_remote(laptop, desktop, tmp_path):
    git(tmp_path, "init", "-q", "--bare", "-b", "main", "remote.git")
    for machine in (laptop, desktop):
        machine.shared = machine.home / "carried"
        git(machine.home, "clone", "-q", "-c", "core.autocrlf=true", tmp_path / "remote.git", "carried")

    def through_git(machine):
        if git(machine.shared, "ls-remote", "origin"):
            git(machine.shared, "pull", "-q", "--no-rebase", "origin", "main")
        assert "Warning" not in machine.sync().err
        git(machine.shared, "add", "-A")
        git(machine.shared, "commit", "-q", "--allow-empty", "-m", "Sync")
        git(machine.shared, "push", "-q", "origin", "HEAD:main")

    laptop.say("l1", RULE, SECRET_PLAN)
    desktop("teach", OTHER_RULE, "--personal")
    for machine in (laptop, desktop, laptop):
        through_git(machine)
    desktop("forget", "phrase", "zebracorn")
    for machine in (desktop, laptop, desktop):
        through_git(machine)
    assert laptop.state() == desktop.state()
    assert (desktop.typed(), personal_rules(laptop)) == ([RULE], [OTHER_RULE])
    assert not any(b"Zebracorn" in path.read_bytes() for path in desktop.shared.glob("consolidate-*/*"))


def test_a_merge_of_projects_travels(laptop, desktop):
    one, other = laptop.clone("one"), laptop.clone("other")
    laptop.say("s1", RULE, cwd=one)
    laptop.say("s2", OTHER_RULE, cwd=other)
    in_step(laptop, desktop)
    laptop("projects", "merge", one, other)
    in_step(laptop, desktop)
    assert [each["turns"] for each in desktop.ask("projects")] == [2]
    assert laptop.typed() == desktop.typed()


def test_a_user_level_lesson_is_written_where_every_project_is_excluded(laptop, desktop):
    desktop("remember", "A note")
    desktop.configure('[sources]\nexclude = ["desktop-shop"]')
    laptop("teach", RULE, "--user")
    in_step(laptop, desktop)
    assert rules_in(desktop.home / ".claude" / "CLAUDE.md") == [RULE]


def test_a_line_adopted_in_a_user_level_file_reaches_the_other_machine_once(laptop, desktop):
    files = [machine.home / ".claude" / "CLAUDE.md" for machine in (laptop, desktop)]
    files[0].write_text(f"# Mine\n\n- {RULE}\n- {OTHER_RULE}\n")
    files[1].write_text(f"# Mine\n\n- {OTHER_RULE}\n")
    for line in (3, 4):
        laptop("adopt", f"{files[0]}:{line}")
    in_step(laptop, desktop)
    assert [file.read_text().count(rule) for file in files for rule in (RULE, OTHER_RULE)] == [1] * 4


def test_a_rule_joined_to_a_lesson_is_not_asked_again_until_that_is_undone(laptop, desktop):
    [here], _ = said_on_both(laptop, desktop)
    laptop("accept", here["id"], "--same-as", laptop.ask("teach", "Keep the lock file current")["id"])
    in_step(laptop, desktop)
    desktop("run", "--all")
    assert desktop.ask("candidates") == []
    laptop("undo")
    in_step(laptop, desktop)
    desktop("run", "--all")
    assert len(desktop.ask("candidates")) == 1


def test_a_struck_repeat_stays_struck(laptop, desktop):
    key = laptop.ask("teach", RULE)["id"]
    said_on_both(laptop, desktop)
    laptop("strike", key, laptop.ask("quotes", key)[0]["id"])
    in_step(laptop, desktop)
    desktop("run", "--all")
    assert sorted(bool(row["moment"].get("struck")) for row in desktop.rows("evidence")).count(True) == 1


def test_a_no_holds_on_a_machine_that_never_sees_its_turns(laptop, desktop):
    laptop.configure("[sync]\nturns = false")
    for machine, days in ((laptop, (1, 2, 3)), (desktop, (4, 5, 6))):
        for day in days:
            machine.say(f"s{day}", RULE, day=day)
        machine("run", "--all")
    laptop("reject", laptop.ask("candidates")[0]["id"])
    in_step(laptop, desktop)
    desktop("run", "--all")
    assert [each for each in desktop.ask("candidates") if each["asked"]] == []


@pytest.mark.parametrize("setting", ["[sync]\nturns = false", '[sources]\nexclude = ["~/code/client"]'])
def test_what_one_machine_took_back_is_not_sent_again_by_another(laptop, desktop, folder, setting):
    client = laptop.clone("client", "https://example.invalid/them/client")
    laptop.say("one", SECRET_PLAN, cwd=client)
    laptop("teach", RULE, cwd=client)
    in_step(laptop, desktop)
    laptop.configure(setting)
    laptop("forget", "phrase", "something else")
    assert not any(desktop.sync().json["sent"].values())
    assert b"Zebracorn" not in all_bytes(folder)
    laptop.configure("")
    laptop.sync()
    assert b"Zebracorn" in all_bytes(folder)


@pytest.mark.parametrize("pattern", ["~/code", "~/code/*"])
def test_excluding_a_parent_folder_keeps_out_a_project_that_is_not_cloned_here(laptop, desktop, pattern):
    laptop.say("one", SECRET_PLAN, cwd=laptop.clone("client", "https://example.invalid/them/client"))
    desktop.configure(f'[sources]\nexclude = ["{pattern}"]')
    in_step(laptop, desktop, rounds=1)
    assert desktop.typed() == []


@pytest.mark.parametrize("leaving", ["--off", "other"])
@pytest.mark.parametrize("what", [("phrase", "zebracorn"), ("session", "planning")])
def test_forget_cleans_a_folder_that_was_left_and_writes_nothing_new_there(laptop, folder, leaving, what):
    laptop.say("planning", SECRET_PLAN)
    laptop.say("kept", RULE)
    key = laptop.ask("teach", OTHER_RULE)["id"]
    laptop.sync()
    assert "stay" in (said := laptop("sync", leaving, cwd=folder.parent)).out + said.err
    laptop("reword", key, "A later wording")
    folder.rename(away := folder.with_name("away"))
    assert "mount it" in laptop("forget", *what).err
    away.rename(folder)
    assert f"gone from this machine's files in {folder}" in laptop("forget", *what).err
    assert [text.encode() in all_bytes(folder) for text in ("Zebracorn", "later wording", RULE)] == [0, 0, 1]


def test_a_folder_that_was_moved_is_not_one_that_was_left(laptop, folder):
    laptop("remember", "A note")
    laptop.sync()
    laptop("sync", folder.rename(folder.with_name("moved")))
    assert str(folder) not in laptop("forget", "phrase", "zebracorn").err


def rejected_in_three_sessions(machine):
    for day in (1, 2, 3):
        machine.say(f"s{day}", RULE, day=day)
    machine("run", "--all")
    [candidate] = machine.ask("candidates")
    machine("reject", candidate["id"])
    return candidate


def test_a_headline_travels_with_the_turns_and_stays_with_them(laptop, desktop, folder):
    laptop.configure("[sync]\nturns = false")
    candidate = rejected_in_three_sessions(laptop)
    in_step(laptop, desktop)
    assert RULE[5:].encode() not in all_bytes(folder) + all_bytes(desktop.store)
    laptop.configure("")
    in_step(laptop, desktop)
    assert [each["question"] for each in desktop.ask("candidates", "--all")] == [candidate["question"]]
    assert laptop.state() == desktop.state()


def test_a_late_verdict_does_not_bring_back_the_words_of_forgotten_sessions(laptop, desktop, folder):
    for day in (1, 2, 3):
        laptop.say(f"s{day}", RULE, day=day)
    in_step(laptop, desktop)
    for day in (1, 2, 3):
        desktop("forget", "session", f"s{day}")
    # The laptop has not heard of that, and the carrier brings its verdict without the evidence.
    (theirs := desktop.own_files()[0].parent).rename(away := folder.with_name("away"))
    for agent in ("cluster-detector", "candidate-promoter"):
        laptop("run", agent)
    laptop("reject", laptop.ask("candidates")[0]["id"])
    laptop.sync()
    for file in laptop.own_files():
        entries = [each for each in files.read(file).entries if each.kind.name != "evidence"]
        file.write_bytes(files.encode(entries, 0)[0])
    away.rename(theirs)
    assert desktop.sync().json["received"]["verdicts"] == 1
    assert RULE[5:].encode() not in all_bytes(desktop.store)
    in_step(laptop, desktop)
    assert RULE[5:].encode() not in all_bytes(folder) + all_bytes(laptop.store)
    assert laptop.state() == desktop.state()


def test_the_syncer_is_an_agent_that_works_only_when_there_is_something_to_do(laptop, desktop):
    def processed(machine):
        return machine.ask("run", "syncer")["agents"][0]["processed"]

    in_step(laptop, desktop)
    assert processed(laptop) == 0
    laptop.say("one", SECRET_PLAN)
    assert [processed(each) for each in (laptop, laptop, desktop, desktop)] == [1, 0, 1, 0]
    assert desktop.typed() == [SECRET_PLAN]
    laptop("forget", "phrase", "zebracorn")
    assert (
        desktop("run", "--all").err.strip()
        == "Erased 1 turn and 0 lessons that you forgot on another machine."
    )


def test_the_hooks_follow_a_mode_as_soon_as_it_has_come(laptop, desktop):
    key = laptop.ask("teach", RULE, "--personal")["id"]
    laptop("checks", "add", key, stdin='{"run": ["pip install"]}')
    desktop("remember", "This store knows its folder of the project")
    in_step(laptop, desktop)
    laptop("enforce", key, "--yes")
    in_step(laptop, desktop, rounds=1)
    assert b"block" in all_bytes(desktop.store / "hooks")
    laptop("enforce", key, "--off")
    in_step(laptop, desktop, rounds=1)
    assert b"block" not in all_bytes(desktop.store / "hooks")
