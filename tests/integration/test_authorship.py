"""Only what the person typed becomes a question, a packet or a count."""

import json
import shutil

import pytest

from support import transcripts as t
from support.authorship import STORED, TASKS, WRAPPER, asked, passage_questions, sessions
from support.command import ask, at_terminal, consolidate, finish, start
from support.ollama_embeddings import embedding_server
from support.transcripts import Chat, claude_user, jsonl
from support.world import OTHER_RULE, RULE, repository, said, store_folder, write_rows

WORDINGS = (RULE, "Use uv to install packages instead of pip", "Always install packages with uv, not pip")
LOG = "Collecting shoplib\n  Downloading shoplib-1.2.0.whl (10 kB)\nDEPRECATION: use --wheel, not --egg"


def only_the_rule(headlines):
    return len(headlines) == 1 and "uv" in headlines[0]


def test_only_the_prompt_behind_a_wrapper_counts(shop):
    sessions(shop, *(f"{WRAPPER}\n\n{wording}" for wording in WORDINGS))
    assert only_the_rule(asked())
    assert not passage_questions()


@pytest.mark.parametrize(
    "template",
    [
        STORED,
        "Iteration {n} of 9. You must work on ticket {task} today.\n" + STORED,
        STORED.replace("Do not ask", "Always work on {task} first and then stop. Do not ask"),
        STORED + "\n\n## Ticket\n{task}\n\n## Done when\n- the linter must never report warnings for {task}",
    ],
    ids=["whole", "slots first", "a slot inside", "a document"],
)
def test_a_stored_prompt_gives_one_question_and_no_candidates(shop, template):
    sessions(shop, *(template.format(n=n, task=task.lower().strip("?")) for n, task in enumerate(TASKS)))
    assert asked() == []
    assert len(passage_questions()) == 1


def test_a_stored_document_that_is_mostly_code_gives_no_candidates(shop):
    code = "\n".join(
        f"fn {a}{b}(cart: Cart) -> Price {{ cart.{b}{a}() }}" for a in "abcdefghij" for b in "klmnopqrst"
    )
    sessions(shop, *[f"## The job\n\n{STORED}\n\n```\n{code}\n```"] * 3)
    assert (asked(), len(passage_questions())) == ([], 1)


def test_a_section_that_a_script_fills_in_only_some_copies_gives_no_candidates(shop):
    bodies = [f"{OTHER_RULE}."] * 3 + [""] * 5
    sessions(shop, *(f"{STORED}\n\n## House style\n{body}" for body in bodies))
    assert (asked(), len(passage_questions())) == ([], 1)


@pytest.mark.parametrize("layout", ["{stored}\n\n{own}", "{own}. {stored}", "{stored}\n\n{own}\n\n{footer}"])
@pytest.mark.parametrize(
    "additions", [WORDINGS, (RULE, TASKS[0], RULE, TASKS[1], RULE)], ids=["reworded", "same"]
)
def test_what_the_person_adds_to_a_stored_prompt_counts(shop, layout, additions):
    footer = "This message was sent by the pipeline. Never reply to it by mail."
    if "footer" in layout and len(additions) > 3:
        additions = [f"{task}. {RULE}" if n % 2 == 0 else task for n, task in enumerate(TASKS)]
    sessions(shop, *(layout.format(stored=STORED, own=own, footer=footer) for own in additions))
    assert only_the_rule(asked())


def test_a_rule_that_follows_every_task_after_a_stored_prompt_counts(shop):
    sessions(shop, *(f"{STORED}\n\n{task}. {RULE}." for task in TASKS))
    assert asked() == [RULE]


def test_two_sentences_added_to_task_after_task_are_rules(shop):
    sessions(shop, *(f"{task}. {RULE}. {OTHER_RULE}." for task in TASKS))
    assert {RULE, OTHER_RULE} <= set(asked())
    assert not passage_questions()


def test_a_prompt_that_was_sent_again_counts_once_and_is_not_asked_about(shop):
    sessions(shop, STORED, STORED, "Never edit files under the vendor folder")
    assert (asked(), passage_questions()) == ([], [])
    sessions(shop, STORED, STORED, *["Never edit files under the vendor folder"] * 2)
    assert asked() == ["Never edit files under the vendor folder"]


def test_review_asks_once_whether_a_passage_is_the_persons(shop):
    sessions(shop, *[STORED] * 3)
    assert "1 long passage" in consolidate("run", "--all").out
    seen = at_terminal("review", answers=[("[s]kip, [q]uit: ", "y"), ("[e]dit", "q")])
    assert "in 3 sessions" in seen
    assert "Never edit files under the vendor folder" in asked()
    sessions(shop, *[STORED] * 4)
    asked()
    assert not passage_questions()
    assert ask("candidates")[0]["sessions"] == 4
    consolidate("undo")
    assert asked() == []
    at_terminal("review", answers=[("[q]uit: ", "n")])
    sessions(shop, *[STORED] * 5)
    assert (asked(), passage_questions()) == ([], [])


def test_a_passage_can_be_owned_without_a_terminal_even_if_it_was_pasted(shop):
    sessions(
        shop, *(f'{task}\n<pasted_content id="a1">\n{STORED}\n</pasted_content id="a1">' for task in TASKS)
    )
    assert asked() == []
    consolidate("issues", "answer", passage_questions()[0]["id"], "yes")
    assert "Never edit files under the vendor folder" in [each["headline"] for each in ask("candidates")]


def test_packets_and_effect_counts_leave_out_the_same(shop):
    consolidate("teach", "Never edit files under the vendor folder")
    rows = [
        row for n, task in enumerate(TASKS, 1) for row in said(f"{STORED}\n\n{task}", 1, n, project=str(shop))
    ]
    log = write_rows(shop.parent / "log.jsonl", [row | {"ts": "2099" + row["ts"][4:]} for row in rows])
    consolidate("run", "--all", "--source", log)
    assert ask("lessons")[0]["effect"]["repeats_since"] == 0
    packet = ask("draft", "next")
    assert "unattended" not in packet["prompt"]
    assert TASKS[0] in packet["prompt"]
    consolidate("issues", "answer", passage_questions()[0]["id"], "yes")
    assert ask("lessons")[0]["effect"]["repeats_since"] == 5


@pytest.mark.parametrize("gap", ["\n", "\n\n"])
def test_a_pasted_log_is_left_out_to_its_last_line(shop, gap):
    sessions(shop, *(f"{LOG}{gap}{wording}" for wording in WORDINGS))
    assert only_the_rule(asked())


def test_a_rule_that_comes_each_time_with_the_same_long_log_counts(shop):
    log = "\n".join(
        f"hint: the remote holds work on {name} that is missing from this clone" for name in "abcdefg"
    )
    sessions(shop, *[f"{RULE}\n{log}"] * 3)
    assert (asked(), passage_questions()) == ([RULE], [])


@pytest.mark.parametrize("history_first", [False, True])
def test_a_tagged_paste_and_its_history_entry_are_one_turn(shop, home, history_first):
    pasted = "Thanks for the report.\nNever use floats for money, our reviewer says."
    for day, wording in enumerate(WORDINGS, 1):
        chat = Chat(
            shop, (f'<pasted_content id="9f">\n{pasted}\n</pasted_content id="9f">\n\n {wording}',), day
        )
        entry = {
            "display": f"[Pasted text #1 +1 lines] {wording}",
            "pastedContents": {"1": {"content": pasted}},
        }
        jsonl(
            home / ".claude/history.jsonl",
            [entry | {"timestamp": chat.millis(0), "project": str(shop), "sessionId": chat.id}],
            "a",
        )
        if history_first:
            consolidate("run", "--all")
        t.claude_code(chat)
    assert only_the_rule(asked())
    assert ask("projects")[0]["turns"] == 3


def test_a_prompt_that_is_one_paste_is_the_persons(shop):
    sessions(
        shop, *(f'<pasted_content id="9f">\n{wording}\n</pasted_content id="9f">' for wording in WORDINGS)
    )
    assert only_the_rule(asked())


def test_what_was_left_out_is_counted_shown_and_warned_of(shop, home):
    folder = home / ".claude/projects/shop"
    for n in range(5):
        jsonl(
            folder / f"{n}.jsonl",
            [claude_user(f"step {n}", f"u{n}", sessionId=f"h{n}", cwd=str(shop), entrypoint="sdk-cli")],
        )
    sessions(shop, *[STORED] * 3, RULE)
    assert "Left out 8 of 9 prompts from claude-code" in consolidate("run", "--all").err
    assert "Left out" not in consolidate("run", "--all").err
    assert ask("sources")[0]["left_out"] == {"headless": 5, "stored": 3}
    assert "from a script or a schedule" in consolidate("sources").out
    for paths in ([], [home / ".claude"]):
        shown = ask("turns", "--left-out", *paths)
        assert sorted(each["reason"] for each in shown) == ["headless"] * 5 + ["stored"] * 3
    assert "left out: a long passage" in consolidate("turns", "--left-out").out
    (store_folder() / "config.toml").write_text("[sources]\nheadless = true\n")
    consolidate("run", "--all")
    assert ask("sources")[0]["left_out"] == {"stored": 3}


def test_turns_needs_a_path():
    assert "consolidate sources" in consolidate("turns", code=2).err


def test_many_files_are_read_on_several_cores_with_the_same_result(shop, home):
    for path in sessions(shop, *TASKS):
        jsonl(path, [t.claude_result("x" * 8_000_000)], "a")
    (path.parent / "other.json").write_text('{"name": "shop"}\n')
    done = finish(start("turns", home / ".claude", "--json"))
    assert [row["text"] for row in done.json] == list(TASKS)
    assert "Passed over" in done.err


@pytest.mark.parametrize("transcripts", ["kept", "deleted"])
def test_the_last_releases_store_is_brought_up_to_date(shop, home, release, transcripts):
    scheduled = "<scheduled-task>Always sweep the floor before you go</scheduled-task>"
    sessions(shop, *((f"{WRAPPER}\n{wording}", STORED, scheduled, OTHER_RULE) for wording in WORDINGS))
    for n in range(3):
        record = claude_user("Never mock the database in tests", f"v{n}", sessionId=f"v{n}", cwd=str(shop))
        jsonl(
            home / f".claude/projects/editor/{n}.jsonl",
            [record | {"entrypoint": "claude-vscode", "promptSource": "sdk"}],
        )
    release("run", "--all")
    before = {
        word: next(c for c in release.ask("candidates") if word in c["headline"])
        for word in ("uv", "vendor", "floats", "branch", "floor")
    }
    for word in ("uv", "vendor"):
        release("accept", before[word]["id"])
    release("reject", before["floats"]["id"])
    written = (shop / "AGENTS.md").read_bytes()
    if transcripts == "deleted":
        shutil.rmtree(home / ".claude/projects" / t.slug(shop))

    assert asked() == ["Never mock the database in tests"]
    after = {each["id"]: each for each in ask("candidates", "--all")}
    assert [after[before[word]["id"]]["status"] for word in ("uv", "vendor", "floats")] == [
        "accepted",
        "accepted",
        "rejected",
    ]
    assert after[before["uv"]["id"]]["evidence"] == before["uv"]["evidence"]
    said_in = {each["id"]: len(each["timeline"]) for each in ask("report")["lessons"]}
    assert said_in == {before["uv"]["id"]: 3, before["vendor"]["id"]: 0}
    assert ask("projects")[0]["turns"] == 15
    assert (shop / "AGENTS.md").read_bytes() == written


def test_a_stored_turn_that_its_transcript_now_shows_to_be_a_programs_stops_counting(shop, release):
    for path in sessions(shop, *WORDINGS, writer=t.codex):
        path.write_text(path.read_text().replace('"source":"cli"', '"thread_source":"automation"'))
    release("run", "--all")
    assert len(release.ask("candidates")) == 1
    assert asked() == []
    assert ask("sources")[1]["left_out"] == {"headless": 3}


def test_a_secret_that_the_last_release_missed_brings_back_nothing_and_doubles_nothing(shop, release):
    first = Chat(shop, ("log in with <password>Tr0ub4dor-x9</password> at Zanzibar",), 1)
    for chat in (
        first,
        first.fork(2),
        Chat(shop, ("the root login has <password>Gr4pe-vine77</password>",), 3),
    ):
        t.claude_code(chat)
    release("run", "--all")
    release("forget", "session", first.id, "--yes")
    consolidate("run", "--all")
    assert ask("projects")[0]["turns"] == 1
    assert "Zanzibar" not in consolidate("export", "--all").out


@pytest.mark.parametrize("kept_out_by", ["exclude", "--project"])
@pytest.mark.parametrize("filed_by", ["today", "the release"])
def test_queued_work_honours_scope_and_exclusion(home, monkeypatch, release, kept_out_by, filed_by):
    client, other = repository(home / "client"), repository(home / "other")
    rows = said(OTHER_RULE, project=str(client)) + said(RULE, first=4, project=str(other))
    (consolidate if filed_by == "today" else release)(
        "run", "moment-extractor", "--source", write_rows(home / "log.jsonl", rows)
    )
    with embedding_server() as (url, requests):
        monkeypatch.setenv("OLLAMA_HOST", url)
        excluding = f"[sources]\nexclude = [{json.dumps(str(client))}]\n" * (kept_out_by == "exclude")
        (store_folder() / "config.toml").write_text(f'[embedder]\nmodel = "ollama:m"\n{excluding}')
        scope = ["--project", other] * (kept_out_by == "--project")
        assert not any(agent["deferred"] for agent in ask("run", "--all", *scope)["agents"])
        consolidate("run", "--all", "--if-due", *scope)
        [waiting, *_] = [each for each in ask("issues", "list") if each["project"] == str(client)]
        assert "leaves out" in consolidate("process", waiting["id"], *scope, code=2).err
    sent = json.dumps(requests)
    assert "pip" in sent
    assert "floats" not in sent
