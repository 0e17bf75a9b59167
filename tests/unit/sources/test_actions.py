"""What the agent did, as each tool records it."""

import json

import pytest

from consolidate.sources.conduct import MAX_CHARS
from consolidate.sources.transcripts import read_transcript
from consolidate.tools.calls import actions_of
from support.actions import claude_call, claude_session
from support.transcripts import claude_user, jsonl

PATCH = "*** Begin Patch\n*** Update File: a.py\n@@\n-old\n+new\n kept\n*** Move to: b.py\n*** End Patch"
TIME = "2026-03-01T10:00:00Z"


def done(path, **options):
    return [(a.kind, a.text, a.ok) for a in read_transcript(path, actions="stored", **options).actions]


@pytest.mark.parametrize(
    ("name", "arguments", "expected"),
    [
        ("Bash", {"command": "ls"}, [("run", "ls", "/w", "")]),
        ("shell", {"command": ["bash", "-lc", "ls -l"], "workdir": "/x"}, [("run", "ls -l", "/x", "")]),
        ("shell", {"command": ["git", "commit", "-m", "a b"]}, [("run", "git commit -m 'a b'", "/w", "")]),
        ("run_shell_command", {"command": "ls", "dir_path": "src"}, [("run", "ls", "/w/src", "")]),
        ("exec_command", {"cmd": "ls", "workdir": "C:\\x"}, [("run", "ls", "C:\\x", "")]),
        ("Edit", {"file_path": "a", "old_string": "x\ny", "new_string": "x\nz"}, [("edit", "a", "/w", "z")]),
        ("create", {"path": "a", "file_text": "x"}, [("edit", "a", "/w", "x")]),
        ("MultiEdit", {"file_path": "a", "edits": [{"new_string": "x"}, 3]}, [("edit", "a", "/w", "x")]),
        ("read", {"filePath": "a"}, [("read", "a", "/w", "")]),
        ("apply_patch", PATCH, [("edit", "a.py", "/w", "new"), ("edit", "b.py", "/w", "")]),
        (
            "shell",
            {"command": ["apply_patch", PATCH]},
            [("edit", "a.py", "/w", "new"), ("edit", "b.py", "/w", "")],
        ),
        (
            "exec",
            f'tools.exec_command({{cmd: "echo \\"a\\"", workdir: \'/x\'}}); tools.apply_patch({json.dumps(PATCH)})',
            [("run", 'echo "a"', "/x", ""), ("edit", "a.py", "/w", "new"), ("edit", "b.py", "/w", "")],
        ),
        ("WebFetch", {"command": "ls"}, []),
        ("Bash", {"command": 3}, []),
        ("Edit", None, []),
    ],
)
def test_a_call_of_any_tool(name, arguments, expected):
    assert [(a.kind, a.text, a.folder, a.added) for a in actions_of(name, arguments, "/w")] == expected


def test_claude_code_gives_branch_folder_and_success(tmp_path):
    records = [
        claude_user("go"),
        *claude_call("Bash", {"command": "make"}, 1, gitBranch="fix", cwd="/w/app/src", failed=True),
        *claude_call("Read", {"file_path": "/w/app/.env"}, 2, isSidechain=True),
        *claude_call("WebSearch", {"query": "x"}, 3),
    ]
    path = jsonl(tmp_path / "s.jsonl", records)
    run, read = read_transcript(path, actions="stored").actions
    assert (run.text, run.branch, run.folder, run.root, run.ok) == (
        "make",
        "fix",
        "/w/app/src",
        "/w/app",
        False,
    )
    assert (run.turn, read.turn, read.ok) == (1, None, True)
    assert read_transcript(path).actions == ()
    (tmp_path / "array.json").write_text(json.dumps(records, indent=2))
    assert read_transcript(tmp_path / "array.json", actions="stored").actions == (run, read)


def test_no_secret_and_no_content_is_kept(tmp_path):
    commands = [
        "curl -H 'Authorization: Bearer abcd1234efgh5678' x",
        "cat > a.txt <<'EOF'\nprivate words\nEOF\ngit add a.txt",
        "bash -e <<EOF\ngit push\nEOF",
        "echo " + "x " * MAX_CHARS,
    ]
    path = claude_session(
        tmp_path / "s.jsonl", *commands, ("Write", {"file_path": "a", "content": "private"})
    )
    masked, emptied, script, long, edit = read_transcript(path, actions="stored").actions
    assert "abcd1234" not in masked.text
    assert emptied.text == "cat > a.txt <<'EOF'\nEOF\ngit add a.txt"
    assert (script.text, len(long.text), edit.added) == (commands[2], MAX_CHARS, "")
    whole = read_transcript(path, actions="whole").actions
    assert (whole[1].text, whole[1].key, whole[-1].added) == (commands[1], emptied.key, "private")


def test_a_scripted_run_counts_only_where_its_prompts_do(tmp_path):
    path = claude_session(tmp_path / "s.jsonl", "ls", entrypoint="sdk-cli")
    assert (done(path), done(path, headless=True)) == ([], [("run", "ls", True)])


@pytest.mark.parametrize("source", ["cli", {"subagent": {"thread_spawn": {"parent_thread_id": "s"}}}])
def test_codex(tmp_path, source):
    def item(kind, call, **fields):
        return {
            "timestamp": TIME,
            "type": "response_item",
            "payload": {"type": kind, "call_id": call, **fields},
        }

    header = {
        "id": "s" if source == "cli" else "child",
        "cwd": "/w",
        "source": source,
        "git": {"branch": "fix"},
    }
    records = [
        {"timestamp": TIME, "type": "session_meta", "payload": header},
        item("function_call", "1", name="exec_command", arguments='{"cmd": "make"}'),
        item("function_call_output", "1", output="Process exited with code 2\nOutput:\n"),
        item("custom_tool_call", "2", name="apply_patch", input=PATCH),
        item("custom_tool_call_output", "2", output="Success."),
        item("custom_tool_call", "3", name="exec", input='tools.exec_command({cmd: "ls"})'),
    ]
    path = jsonl(tmp_path / "rollout.jsonl", records)
    assert done(path) == [
        ("run", "make", False),
        ("edit", "a.py", True),
        ("edit", "b.py", True),
        ("run", "ls", None),
    ]
    assert {(a.session, a.branch) for a in read_transcript(path, actions="stored").actions} == {("s", "fix")}


def test_gemini_takes_a_call_once_though_its_message_comes_again(tmp_path):
    call = {"id": "c", "name": "run_shell_command", "args": {"command": "make"}}
    result = {"functionResponse": {"response": {"output": "Output: no\nExit Code: 2"}}}
    reply = {"id": "m", "type": "gemini", "timestamp": TIME}
    records = [
        {"sessionId": "child", "kind": "subagent"},
        reply | {"toolCalls": [call]},
        reply | {"toolCalls": [call | {"status": "success", "result": [result]}]},
    ]
    path = jsonl(tmp_path / "chats/parent/child.jsonl", records)
    assert done(path) == [("run", "make", False)]
    assert read_transcript(path, actions="stored").actions[0].session == "parent"


def test_copilot_follows_the_branch(tmp_path):
    def call(key, name, arguments, success):
        data = {"toolCallId": key, "toolName": name, "arguments": arguments, "success": success}
        return [
            {"type": f"tool.execution_{step}", "data": data, "agentId": key[1:]}
            for step in ("start", "complete")
        ]

    records = [
        {"type": "session.start", "data": {"sessionId": "s", "context": {"cwd": "/w", "branch": "main"}}},
        *call("1", "bash", {"command": "make"}, False),
        {"type": "session.context_changed", "data": {"branch": "fix"}},
        *call("2a", "view", {"path": "/w/a"}, True),
    ]
    found = read_transcript(jsonl(tmp_path / "events.jsonl", records), actions="stored").actions
    assert [(a.text, a.branch, a.ok, a.turn) for a in found] == [
        ("make", "main", False, 0),
        ("/w/a", "fix", True, None),
    ]


def test_opencode_gives_a_subagents_actions_to_its_parent(tmp_path):
    state = {"status": "completed", "input": {"command": "make"}, "metadata": {"exit": 1}}
    messages = [
        {"info": {"role": "user"}, "parts": [{"type": "text", "text": "the parent's task"}]},
        {
            "info": {"role": "assistant"},
            "parts": [{"type": "tool", "tool": "bash", "callID": "c", "state": state}],
        },
    ]
    path = jsonl(tmp_path / "export.json", [{"info": {"id": "child", "parentID": "s"}, "messages": messages}])
    reading = read_transcript(path, actions="stored")
    assert (reading.turns, done(path), reading.actions[0].session) == ((), [("run", "make", False)], "s")
