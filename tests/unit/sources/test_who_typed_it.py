import json
from contextlib import closing
from pathlib import Path

import apsw
import pytest
from hypothesis import given
from hypothesis import strategies as st

from consolidate.sources.injected import take_apart
from consolidate.sources.transcripts import read_transcript
from support import transcripts as t
from support.authorship import WRAPPER
from support.transcripts import Chat, claude_user, codex_line, jsonl, markdown, typed

APP = Path("/w/app")


def left_out(path):
    return [(each.reason, each.turn.text) for each in read_transcript(path, left_out=True).left_out]


@pytest.mark.parametrize(
    ("entrypoint", "is_read"), [("claude-vscode", True), ("claude-desktop", True), ("sdk-cli", False)]
)
def test_the_sdk_is_a_transport_and_no_author(tmp_path, entrypoint, is_read):
    path = jsonl(tmp_path / "s.jsonl", [claude_user("use uv", entrypoint=entrypoint, promptSource="sdk")])
    assert (typed(path), left_out(path)) == ((["use uv"], []) if is_read else ([], [("headless", "use uv")]))


@pytest.mark.parametrize(
    "message",
    [
        f"{WRAPPER}\n\nuse uv",
        f"{WRAPPER}{WRAPPER} use uv",
        f"use uv\n\n{WRAPPER}",
        f"{WRAPPER}\nuse uv\n{WRAPPER}",
        "<dock_prompt>use uv</dock_prompt>",
        '<message from="user">use uv</message>',
        f"<dock_prompt>{WRAPPER}\nuse uv</dock_prompt>",
        "<ide_info>cwd is /w</ide_info>\n<typed_text>use uv</typed_text>",
        "<system_prompt>Be brief.</system_prompt>\n<dock_prompt>Be kind.</dock_prompt>\nuse uv",
        "<guidelines>\n<item>Never ask questions.</item>\n</guidelines>\nuse uv",
        "[SYSTEM]\nNever ask questions.\n[/SYSTEM]\nuse uv",
        "<context>branch: main</context>\nuse uv",
        '<Briefing from="dock">You are one of several agents that work on this repository.</Briefing>\nuse uv',
        "<workspace-info><root>/w</root><shell>zsh</shell></workspace-info>\nuse uv",
        '<open_file path="a.py"/>\n<open_file path="b.py">x = 1</open_file>\nuse uv',
        "<task>\nuse uv\n</task>\n<environment_details>\nThree tabs are open.\n</environment_details>",
        f"<turn_input>\n{WRAPPER}\n<user_message>use uv</user_message>\n</turn_input>",
        "use uv\n<reminder>Answer in the language of the question and keep it short.</reminder>",
    ],
)
def test_a_front_ends_block_is_not_typed_whatever_its_name(message):
    assert take_apart([message]).typed == "use uv"


@pytest.mark.parametrize(
    "message",
    [
        '<div class="card">Your order is on its way and will be with you soon</div>\nwhy is this not centred?',
        "<p>Your order is on its way and will be with you soon</p>\nmake this bold",
        "<Button onClick={save}>Save</Button>\nshould be blue",
        "<Spinner />\nis never shown",
        "<dependency>\n<groupId>org.shop</groupId>\n</dependency>\nadd this to the pom",
        "<version>1.2</version> is too old",
        "why does this fail?\n<config>\n<port>80</port>\n</config>",
        "reword this:\n<help-text>Press the green button to send us your order.</help-text>",
        "<order_id>7</order_id>\nwe should drop <order_id> from the feed",
        "wrap it in <retry_policy>3</retry_policy> and go on",
        "<my-card><span>Hi</span></my-card>\nrenders twice",
    ],
)
def test_markup_that_the_person_talks_about_stays_theirs(message):
    assert take_apart([message]).typed == message


@given(
    st.lists(st.sampled_from(["<a_b>", "</a_b>", "<task>", "</task>", "<x/>", "\n", " ", "word", "<", "</"]))
)
def test_unwrapping_only_ever_removes(pieces):
    message = "".join(pieces)
    rest = iter(message)
    assert all(letter in rest for letter in "".join(take_apart([message]).typed.split()))


def test_a_block_on_lines_of_its_own_goes_from_the_middle_too():
    assert take_apart([f"Sent from Dock\n{WRAPPER}\nuse uv"]).typed == "Sent from Dock\nuse uv"
    assert WRAPPER in take_apart([f"why do we send this:\n{WRAPPER}\nevery time?"]).typed


def test_a_message_that_is_all_wrapper_is_left_out():
    assert left_out(t.claude_code(Chat(APP, (WRAPPER,)))) == [("wrapper", WRAPPER)]


@pytest.mark.parametrize(
    ("command", "seconds", "kept"),
    [
        ("<command-message>ship</command-message>\n<command-name>/ship</command-name>", 0, False),
        ("<command-name>/ship</command-name>", 1, False),
        ("<command-name>/cost</command-name>", 40, True),
        ("<command-name>/clear</command-name>", 1, True),
    ],
)
def test_specstory_tells_a_commands_text_from_the_next_prompt(tmp_path, command, seconds, kept):
    text = f"_**User (2026-03-01 10:00:00Z)**_\n\n{command}\n\n---\n\n"
    text += f"_**User (2026-03-01 10:00:{seconds:02}Z)**_\n\nsquash it\n"
    assert typed(markdown(tmp_path / "chat.md", text)) == ["squash it"] * kept


def test_a_specstory_chat_that_is_saved_again_under_a_new_id_is_one_session(tmp_path):
    first = t.specstory(Chat(tmp_path, ("use uv",)), "a")
    again = t.specstory(Chat(tmp_path, ("use uv", "go on")), "b")
    markdown(again, again.read_text().replace("Session 0000", "Session ffff"))
    [one], [copy, more] = read_transcript(first).turns, read_transcript(again).turns
    assert (copy.key, more.session) == (one.key, one.session)


@pytest.mark.parametrize(
    ("writer", "prompt", "reason"),
    [
        (t.codex, "Generate a file named AGENTS.md that serves as a contributor guide. Be brief.", "command"),
        (t.opencode_1, "Create or update `AGENTS.md` for this repository.\n\nBe brief.", "command"),
        (t.copilot, "/init", "command"),
        (t.codex, "PLEASE IMPLEMENT THIS PLAN:\n# Plan\nUse uv", "plan"),
        (t.claude_code, '<scheduled-task name="nightly">\nNever push\n</scheduled-task>', "headless"),
    ],
)
def test_what_the_tools_send_for_the_person_is_left_out(writer, prompt, reason):
    path = writer(Chat(APP, (prompt, "use uv")))
    assert (typed(path), left_out(path)) == (["use uv"], [(reason, prompt)])


def test_a_scheduled_task_counts_with_headless():
    path = t.claude_code(Chat(APP, ('<scheduled-task name="nightly">\nNever push\n</scheduled-task>',)))
    assert typed(path, headless=True) == ["Never push"]


def rollout(tmp_path, *records, **header):
    return jsonl(
        tmp_path / "rollout.jsonl", [codex_line("session_meta", id="th", cwd="/w/app", **header), *records]
    )


def codex_prompt(text, turn_id="t"):
    return codex_line("event_msg", type="task_started", turn_id=turn_id), codex_line(
        "event_msg", type="user_message", message=text
    )


def test_a_codex_automation_is_headless_until_the_person_joins_in(tmp_path):
    prompts = (
        *codex_prompt("Automation: Tidy up"),
        *codex_prompt("no, use uv"),
        *codex_prompt("Automation: Tidy up"),
    )
    path = rollout(tmp_path, *prompts, thread_source="automation")
    assert typed(path) == ["no, use uv"]
    assert len(typed(path, headless=True)) == len(typed(rollout(tmp_path, *prompts))) == 3


def test_what_codex_imported_is_left_to_its_original(tmp_path):
    path = rollout(tmp_path, *codex_prompt("use uv", "external-import-turn-1"), *codex_prompt("now pin it"))
    assert (typed(path), left_out(path)) == (["now pin it"], [("imported", "use uv")])


@pytest.mark.parametrize("with_call", [False, True])
def test_a_verified_answer_in_codex_is_read_once(tmp_path, with_call):
    questions = [
        {"question": "Which installer?", "answer": "None of the above\nuser_note: use uv"},
        {"question": "Which linter?", "answer": "ruff"},
    ]
    asked = json.dumps({"questions": [{"id": "q", "question": "Which installer?"}]})
    output = json.dumps({"answers": {"q": {"answers": ["None of the above", "user_note: use uv"]}}})
    call = codex_line(
        "response_item", type="function_call", name="request_user_input", call_id="c", arguments=asked
    )
    verified = codex_line("retained_context", type="verified_answer", call_id="c", questions=questions)
    result = codex_line("response_item", type="function_call_output", call_id="c", output=output)
    [turn] = read_transcript(
        rollout(tmp_path, *([call, verified, result] if with_call else [verified]))
    ).turns
    assert (turn.text, turn.via, turn.agent_said) == ("use uv", "answer", "Which installer?")


def test_opencode_run_is_headless():
    rules = [{"permission": "question", "pattern": "*", "action": "deny"}]
    database, export = t.opencode_1(Chat(APP, ("use uv",))), t.opencode_export(Chat(APP, ("use uv",)))
    with closing(apsw.Connection(str(database))) as connection:
        connection.execute(
            "ALTER TABLE session ADD permission; UPDATE session SET permission = ?", (json.dumps(rules),)
        )
    content = json.loads(export.read_text())
    content["info"]["permission"] = rules
    export.write_text(json.dumps(content))
    for path in (database, export):
        assert (typed(path), typed(path, headless=True)) == ([], ["use uv"])


def test_copilot_marks_a_headless_run_a_hooks_reason_and_a_command(tmp_path):
    def event(kind, **data):
        return {"type": kind, "data": data}

    path = jsonl(
        tmp_path / "events.jsonl",
        [
            event("user.message", content="scripted", interactionId="1"),
            event(
                "system.message", content="Hello. You are running in non-interactive mode.", interactionId="1"
            ),
            event("user.message", content="use uv", interactionId="2"),
            event("system.message", content="Hello. You are an interactive tool.", interactionId="2"),
            event("hook.end", hookType="agentStop", output={"decision": "block", "reason": "Run the tests"}),
            event("user.message", content="Run the tests"),
            event("user.message", content="Review: my changes", transformedContent="A review was asked for."),
            event("user.message", content="Review: the cart", transformedContent="<now/>Review: the cart"),
        ],
    )
    assert typed(path) == ["use uv", "Review: the cart"]
    assert [reason for reason, _ in left_out(path)] == ["headless", "notice", "command"]


def test_a_stop_hook_in_gemini_does_not_repeat_the_prompt():
    path = t.gemini(Chat(APP, ("use uv",)))
    again = {
        "id": "h",
        "type": "user",
        "content": [{"text": "Run the tests"}],
        "displayContent": [{"text": "use uv"}],
    }
    jsonl(path, [again], "a")
    assert (typed(path), left_out(path)) == (["use uv"], [("notice", "Run the tests")])


@pytest.mark.parametrize(
    ("stamp", "ts"),
    [
        ("Tuesday, Mar 10, 2026, 4:05 PM (UTC+2)", "2026-03-10T14:05:00Z"),
        ("Tuesday, Mar 10, 2026, 12:05 AM (UTC-7)", "2026-03-10T07:05:00Z"),
        ("Tuesday, March 10, 2026, 4:05\u202fPM (UTC+5:30)", "2026-03-10T10:35:00Z"),
        ("Tuesday, Mar 10, 2026, 4:05 PM (UTC)", "2026-03-10T16:05:00Z"),
    ],
)
def test_cursor_gives_a_prompts_time_before_it(tmp_path, stamp, ts):
    text = f"<timestamp>{stamp}</timestamp>\n<user_query>\nuse uv\n</user_query>"
    [turn] = read_transcript(
        jsonl(tmp_path / "c.jsonl", [{"role": "user", "message": {"content": text}}])
    ).turns
    assert (turn.text, turn.ts) == ("use uv", ts)


def test_branches_and_commits_go_with_the_project(tmp_path):
    codex = rollout(tmp_path, *codex_prompt("use uv"), git={"branch": "fix-cart", "commit_hash": "abc123"})
    claude = jsonl(
        tmp_path / "s.jsonl", [claude_user("a", "1", gitBranch="one"), claude_user("b", "2", gitBranch="two")]
    )
    found = [(p.branches, p.commits) for path in (codex, claude) for p in read_transcript(path).projects]
    assert found == [(("fix-cart",), ("abc123",)), (("one", "two"), ())]
