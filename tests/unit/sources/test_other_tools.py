"""The cases that are one format's own."""

import hashlib
import json
from contextlib import closing
from dataclasses import replace

import apsw
import pytest

from consolidate.errors import SourceError
from consolidate.sources.discovery import fingerprint
from consolidate.sources.reading import UnknownFormatError
from consolidate.sources.transcripts import read_transcript
from support import transcripts as t
from support.transcripts import Chat, codex_line, jsonl, markdown, typed

QUESTION = {"id": "q", "question": "Which linter?", "options": [{"label": "ruff"}]}


@pytest.fixture
def chat(tmp_path):
    (tmp_path / "shop").mkdir()
    return Chat(tmp_path / "shop", ("start",))


def later(path):
    return [(turn.text, turn.via) for turn in read_transcript(path).turns[1:]]


def test_codex_hidden_words(chat):
    def says(text):
        return codex_line("event_msg", type="user_message", message=text)

    questions = json.dumps({"questions": [QUESTION, {"id": "pin", "isSecret": True}]})
    answers = json.dumps(
        {"answers": {"q": {"answers": ["ruff", "user_note: with --fix"]}, "pin": {"answers": ["1"]}}}
    )
    records = [
        says("start"),
        codex_line(
            "response_item", type="function_call", name="request_user_input", call_id="a", arguments=questions
        ),
        codex_line("response_item", type="function_call_output", call_id="a", output=answers),
        codex_line("event_msg", type="turn_aborted", reason="interrupted"),
        codex_line("turn_context", turn_id=chat.event(1)),
        says("# Context from my IDE setup:\n\n## Open tabs:\n- a.py\n\n## My request for Codex:\nno, use uv"),
        says("Implement the plan."),
        codex_line(
            "compacted", replacement_history=[{"type": "message", "role": "user", "content": "start"}]
        ),
    ]
    assert later(jsonl(t.codex(chat), records, "a")) == [
        ("start", "queued"),
        ("with --fix", "answer"),
        ("no, use uv", "interrupt"),
    ]


@pytest.mark.parametrize(
    "header", [{"source": "exec"}, {"source": {"subagent": "review"}}, {"thread_source": "subagent"}]
)
def test_codex_runs_without_a_person(tmp_path, header):
    records = [
        codex_line("session_meta", id="a", **header),
        codex_line("event_msg", type="user_message", message="go"),
    ]
    path = jsonl(tmp_path / "rollout.jsonl", records)
    assert typed(path) == []
    assert typed(path, headless=True) == (["go"] if header == {"source": "exec"} else [])


def test_a_deleted_codex_worktree_keeps_its_remote(tmp_path):
    header = codex_line(
        "session_meta", id="a", cwd="/gone/app", git={"repository_url": "https://u:p@Host.io/o/app.git"}
    )
    reading = read_transcript(
        jsonl(tmp_path / "r.jsonl", [header, codex_line("event_msg", type="user_message", message="x")])
    )
    assert reading.projects[0].aliases == ("host.io/o/app",)
    assert "u:p" not in reading.cursor


def test_codex_history_takes_its_project_from_the_rollout(chat, home):
    [original] = read_transcript(t.codex(chat)).turns
    rows = [
        {"session_id": name, "ts": 1772359200, "text": text}
        for name in (chat.id, "gone")
        for text in ("start", "/new")
    ]
    copy, orphan = read_transcript(jsonl(home / ".codex/history.jsonl", rows)).turns
    assert (copy.project, copy.ts, orphan.project) == (original.project, original.ts, "codex-history")
    assert copy.key in original.aliases


def test_gemini_hidden_words(chat):
    def result(name, output):
        return {"functionResponse": {"id": name, "name": name, "response": {"output": output}}}

    plan = result("exit_plan_mode", "Plan rejected. User feedback: keep the API\n\nThe plan is stored at: x")
    asked = {
        "args": {"questions": [QUESTION] * 2},
        "result": [result("ask_user", '{"answers":{"0":"ruff","1":"mypy"}}')],
    }
    reply = {"id": "g", "type": "gemini", "tokens": {"input": 5}, "toolCalls": [{"result": [plan]}, asked]}
    noise = [
        "Please continue.",
        "/help",
        "System: retry",
        "<session_context>x",
        "I ran the following shell command: ls",
    ]
    records = [
        reply,
        reply,
        {
            "id": "a",
            "type": "user",
            "content": [plan, result("read_file", "Plan rejected. User feedback: quoted")],
        },
        {
            "id": "b",
            "type": "user",
            "content": "User steering update:\n<user_input>\ntests only\n</user_input>\nAdapt.",
        },
        *({"id": text, "type": "user", "content": text} for text in noise),
        {"id": "c", "type": "info", "content": "Request cancelled."},
        {"id": "d", "type": "user", "content": "fix @a.py\n--- Content from referenced files ---\nimport os"},
        {"$set": {"messages": [{"id": "new", "type": "user", "content": "start"}]}},
    ]
    path = jsonl(t.gemini(chat), records, "a")
    assert later(path) == [
        ("keep the API", "rejection"),
        ("mypy", "answer"),
        ("tests only", "queued"),
        ("fix @a.py", "interrupt"),
    ]
    assert sum(turn.input_tokens or 0 for turn in read_transcript(path).turns) == 105


def test_gemini_believes_a_folder_only_if_it_was_noted_or_its_hash_fits(home):
    header = {"sessionId": "s", "projectHash": hashlib.sha256(b"/w/app").hexdigest()}
    path = home / ".gemini/tmp/app/chats/session-1.jsonl"

    def project(text):
        return read_transcript(jsonl(path, [header, {"type": "user", "content": text}])).projects[0].name

    assert project("open /w/other/a.py").startswith("gemini-")
    assert project("open /w/app/src/a.py") == "/w/app"
    jsonl(home / ".gemini/projects.json", [{"projects": {"/w/moved": "app"}}])
    assert project("hello") == "/w/moved"
    assert typed(jsonl(path, [header | {"kind": "subagent"}, {"type": "user", "content": "go"}])) == []


def test_opencode_hidden_words(chat):
    refusal = (
        "The user rejected permission to use this specific tool call with the following feedback: use uv"
    )
    asked = {"input": {"questions": [QUESTION]}, "metadata": {"answers": [["ruff", "and mypy"]]}}
    path = t.opencode_1(chat)
    with closing(apsw.Connection(str(path))) as database:
        for n, part in enumerate([{"state": {"error": refusal}}, {"tool": "question", "state": asked}]):
            database.execute(
                "INSERT INTO part VALUES (?, 'm1-00b', ?, ?)", (f"x{n}", chat.id, json.dumps(part))
            )
        database.execute("""INSERT INTO part VALUES ('bad', 'm1-00b', ?, '{"text"')""", (chat.id,))
    assert later(path) == [("use uv", "rejection"), ("and mypy", "answer")]
    assert read_transcript(path).skipped == ("row bad: not JSON",)


def test_an_upgraded_opencode_database_gives_each_session_once_and_is_left_alone(chat):
    t.opencode_1(chat)
    t.opencode_1(replace(chat, day=2, prompts=("only in 1.x",)))
    path = t.opencode_2(chat)
    before = path.read_bytes()
    assert typed(path) == ["start", "only in 1.x"]
    assert (list(path.parent.iterdir()), path.read_bytes()) == ([path], before)


def test_opencode_writes_that_are_still_in_the_log_are_seen(chat):
    path = t.opencode_1(chat)
    state, cursor = fingerprint(path), read_transcript(path).cursor
    with closing(apsw.Connection(str(path))) as running:
        running.execute("SELECT * FROM session").fetchall()
        t.opencode_1(replace(chat, day=2, prompts=("recent",)))
        t.opencode_1(replace(chat, day=3, prompts=("from a parent agent",)))
        running.execute("UPDATE session SET parent_id = 'p' WHERE id LIKE '%3'")
        assert fingerprint(path) != state
        assert typed(path, cursor=cursor) == ["recent"]


def test_foreign_and_damaged_databases(chat, tmp_path):
    with closing(apsw.Connection(str(tmp_path / "other.db"))) as database:
        database.execute("CREATE TABLE other (a)")
    with pytest.raises(UnknownFormatError, match="not opencode's"):
        read_transcript(tmp_path / "other.db")
    path = t.opencode_1(chat)
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(SourceError, match="malformed"):
        read_transcript(path)


def test_a_broken_file_in_opencodes_tree_is_named(chat):
    path = t.opencode_tree(chat)
    markdown(path.parents[2] / "part/m1-00b/0.json", "{")
    assert read_transcript(path).skipped == ("part/m1-00b/0.json: not JSON",)


@pytest.mark.parametrize("trimmed", [False, True])
def test_aider_tells_prompts_from_headings_and_commands(tmp_path, trimmed):
    lines = [
        "# aider chat started at 2026-03-01 10:00:00",
        *("#### /add a.py  ", "> Added a.py  ", "#### <blank>  ", ">  ", "#### /ask why is it slow?  ", ""),
        *("Two causes:", "", "#### The cache", "It is cold.", "> Tokens: 1,200 sent, 9 received.  "),
        *(
            "#### # Fix any errors below, if possible.  ",
            "#### E501  ",
            "> ^C again to exit  ",
            "Half a reply",
        ),
        *("#### no, use uv  ", "####   ", "#### and pin it  "),
        *("# aider chat started at 2026-03-02 10:00:00", "", "> /bin/aider --message go  ", "#### go  "),
    ]
    path = markdown(tmp_path / "history.md", "\n".join(line.rstrip() if trimmed else line for line in lines))
    first, second = read_transcript(path).turns
    assert (first.text, first.input_tokens) == ("why is it slow?", 1200)
    assert (second.text, second.via) == ("no, use uv\n\nand pin it", "interrupt")


def test_specstory_headers_of_every_generation(tmp_path):
    parts = [
        *("_**User**_", "one", "---", "_****_", "<think>hidden</think>", "First.", "<details>never closed"),
        *("_**User (sidechain)**_", "a subagent's task", "_**User**_", "<command-name>/ship</command-name>"),
        *("_**User (2025-07-24 21:35Z)**_", "two", "<details>typed</details>", "---"),
        *(
            "_**Agent (model m1, mode Agent)**_",
            "Second.",
            "_**User - sidechain (2025-07-24 21:36Z)**_",
            "no",
        ),
    ]
    one, two = read_transcript(markdown(tmp_path / "2025-07-24_21-30Z-a.md", "\n\n".join(parts))).turns
    assert (one.text, one.ts) == ("one", "2025-07-24T21:30:00Z")
    assert (two.text, two.ts, two.model) == ("two\n\n<details>typed</details>", "2025-07-24T21:35:00Z", "m1")
    assert two.agent_said.startswith("First.")
    renamed = read_transcript(markdown(tmp_path / "2025-07-24_21-30Z-b.md", "\n\n".join(parts))).turns
    assert renamed == (one, two)


def test_cursor_never_guesses_between_folders_with_one_lossy_name(tmp_path):
    chat = Chat(tmp_path / "a.b", ("hello",))
    for name in ("a.b", "a-b"):
        (tmp_path / name).mkdir()
    path = t.cursor(chat)
    assert read_transcript(path).projects[0].root is None
    jsonl(path.parents[2] / ".workspace-trusted", [{"workspacePath": str(chat.folder)}])
    assert read_transcript(path).projects[0].root == str(chat.folder)
    assert typed(markdown(path.parent / "subagents/child.jsonl", path.read_text())) == []


def test_copilot_hidden_words(chat):
    def event(kind, **data):
        return {"type": kind, "data": data}

    records = [
        event("user.message", content="from a skill", source="skill-x"),
        event("user.message", content="to a subagent") | {"agentId": "a"},
        event("user.message", content="and pin it", delivery="steering"),
        event(
            "tool.execution_complete",
            error={"message": "The user rejected this tool call. User feedback: no pip"},
        ),
        event("tool.execution_start", toolName="ask_user", toolCallId="q", arguments={"question": "Which?"}),
        event("tool.execution_complete", toolCallId="cat", result={"content": "User responded: quoted"}),
        event("tool.execution_complete", toolCallId="q", result={"content": "User responded: mypy"}),
        event("abort"),
        event("user.message", content="stop that"),
        event("session.shutdown", modelMetrics={"m": {"usage": {"inputTokens": 900}}}),
    ]
    path = jsonl(t.copilot(chat), records, "a")
    assert later(path) == [
        ("and pin it", "queued"),
        ("no pip", "rejection"),
        ("mypy", "answer"),
        ("stop that", "interrupt"),
    ]
    assert read_transcript(path).turns[-1].input_tokens == 900


@pytest.mark.parametrize(
    "records",
    [
        [{"sessionId": "s", "messages": [{"type": "user", "content": "use uv"}]}],
        [{"sessionId": "s", "kind": "main"}, {"type": "user", "content": "use uv"}],
        [
            {"id": "s"},
            {"type": "message", "role": "user", "content": [{"type": "input_text", "text": "use uv"}]},
        ],
        [{"info": {"id": "s"}, "messages": [{"info": {"role": "user"}, "parts": [t.text_block("use uv")]}]}],
    ],
    ids=["gemini object", "gemini log", "codex", "opencode"],
)
def test_a_file_without_its_optional_keys_is_recognised(tmp_path, records):
    [turn] = read_transcript(t.jsonl(tmp_path / "chat.jsonl", records)).turns
    assert (turn.session, turn.text) == ("s", "use uv")


def test_aiders_own_trailing_spaces_do_not_hide_a_prompt_without_any(tmp_path):
    text = "# aider chat started at 2026-08-01 10:00:00\n> Model: m  \n\n#### use uv\n\nDone.\n"
    assert t.typed(t.markdown(tmp_path / "chat.md", text)) == ["use uv"]
