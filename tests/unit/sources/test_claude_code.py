import json
from pathlib import Path

import pytest

from consolidate.sources.formats.claude_code import ClaudeCode
from consolidate.sources.transcripts import read_transcript
from support import transcripts as t
from support.transcripts import Chat, claude_reply, claude_result, claude_user, jsonl, text_block, typed

REJECTED = "The user doesn't want to proceed with this tool use. It was rejected."
FEEDBACK = f"{REJECTED} To tell you how to proceed, the user said:\n"
TAIL = "\n\nNote: The user's next message may contain a correction or preference. Pay attention."
QUESTIONS = [{"question": "Which linter?", "options": [{"label": "ruff"}, {"label": "pylint, strict"}]}]


def answered(answer, **more):
    result = {"questions": QUESTIONS, "answers": {"Which linter?": answer}, **more}
    return claude_result("Answered", toolUseResult=result)


def queued(prompt, mode="prompt"):
    return {
        "type": "attachment",
        "attachment": {"type": "queued_command", "commandMode": mode, "prompt": prompt},
    }


def as_written_today(record):
    """Give a record the order of keys, and the length of id, that the quickest patterns look for."""
    order = ("isSidechain", "type", "message", "uuid", "timestamp", "toolUseResult")
    first = {key: record[key] for key in order if key in record}
    return {"parentUuid": None} | first | record | {"parentUuid": "0" * 36}


@pytest.fixture(params=["current", "compact", "spaced", "parsed"])
def after_a_prompt(request, tmp_path, monkeypatch):
    """Read records that follow a prompt and its reply, by each of the ways that a line can take."""
    if request.param == "parsed":
        monkeypatch.setattr(ClaudeCode, "skim", lambda self, lines: lines)

    def read(*records):
        records = [claude_user("start", "first"), claude_reply(text_block("Shall I use pip?")), *records]
        if request.param == "current":
            records = [as_written_today(record) for record in records]
        path = jsonl(tmp_path / "s1.jsonl", records)
        if request.param == "spaced":
            path.write_text("".join(json.dumps(record) + "\n" for record in records))
        return read_transcript(path).turns

    return read


@pytest.mark.parametrize(
    ("record", "text", "via"),
    [
        (claude_result(f"{FEEDBACK}never pip here{TAIL}", error=True), "never pip here", "rejection"),
        (claude_result([text_block(f"{FEEDBACK}use uv")], error=True), "use uv", "rejection"),
        (
            claude_result("Permission for this tool use was denied. The user said: no", error=True),
            "no",
            "rejection",
        ),
        (
            claude_result("ok", {"type": "tool_result", "is_error": True, "content": f"{FEEDBACK}no"}),
            "no",
            "rejection",
        ),
        (claude_result("def f(): {}" * 500, text_block("and add a test")), "and add a test", "approval"),
        (claude_result("plain" * 500, text_block("and add a test")), "and add a test", "approval"),
        (answered("neither, just mypy"), "neither, just mypy", "answer"),
        (answered("ruff, pylint, strict, and mypy"), "and mypy", "answer"),
        (
            answered("ruff", annotations={"Which linter?": {"notes": "always with --fix"}}),
            "always with --fix",
            "answer",
        ),
        (answered("just mypy", padding="x" * 2000), "just mypy", "answer"),
        (queued("and pin it"), "and pin it", "queued"),
        (queued([text_block("and pin it")]), "and pin it", "queued"),
        (claude_user("and pin it", promptSource="queued"), "and pin it", "queued"),
        (claude_user([text_block("<ide_selection>x</ide_selection>"), text_block("why?")]), "why?", "prompt"),
        (claude_user("<user-memory-input>use uv</user-memory-input>"), "use uv", "prompt"),
        (claude_user("drop the <system-reminder> tag"), "drop the <system-reminder> tag", "prompt"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_hidden_words_are_found(after_a_prompt, record, text, via):
    [_, turn] = after_a_prompt(record)
    assert (turn.text, turn.via) == (text, via)
    assert turn.agent_said == ("Which linter?" if via == "answer" else "Shall I use pip?")


def test_what_nobody_typed_is_dropped(after_a_prompt):
    rule = "use squash, not merge"
    turns = after_a_prompt(
        claude_user("<command-message>ship</command-message><command-name>/ship</command-name>"),
        claude_user([text_block(rule)], isMeta=True),
        claude_user(rule, isSidechain=True),
        claude_user(rule, isCompactSummary=True),
        claude_user(rule, origin={"kind": "task-notification"}),
        claude_user(rule, promptSource="system"),
        claude_user(rule, entrypoint="sdk-cli"),
        claude_user(rule, planContent=rule),
        claude_user(f"Implement the following plan:\n{rule}"),
        claude_user(f"<bash-input>{rule}</bash-input>"),
        claude_result(f"1\t{FEEDBACK}{rule}", error=True),
        claude_result(f"{FEEDBACK}{rule}"),
        claude_result(f"{FEEDBACK}The user wants to clarify these questions.", error=True),
        answered("ruff, pylint, strict"),
        queued(rule, "task-notification"),
        queued("/ship"),
        {"type": "queue-operation", "content": rule},
        {"type": "progress", "data": {"message": claude_user(rule)}},
    )
    assert [turn.text for turn in turns] == ["start"]


@pytest.mark.parametrize(
    "stop", [claude_user([text_block("[Request interrupted by user]")]), claude_result(REJECTED, error=True)]
)
def test_only_the_first_turn_after_an_interrupt_is_marked(after_a_prompt, stop):
    turns = after_a_prompt(stop, claude_user("no, uv", "u2"), claude_user("go on", "u3"))
    assert [turn.via for turn in turns] == ["prompt", "interrupt", "prompt"]


def test_a_long_reply_counts_each_message_once(after_a_prompt):
    call, odd = {"type": "tool_use", "input": {"usage": {"input_tokens": 1}}}, claude_reply({}, "odd")
    odd["message"]["usage"] = {"output_tokens": 7}
    lines = [claude_reply(call, f"m{n}", output) for n in range(100) for output in (1, 2, 3)]
    aside = claude_reply(text_block("A subagent speaks"), "aside", isSidechain=True)
    first, second = after_a_prompt(*lines, odd, aside, claude_user("next"))
    assert (first.input_tokens, first.output_tokens) == (101 * 100, 10 + 100 * 3 + 7)
    assert second.agent_said == "Shall I use pip?"


def test_the_agents_words_are_redacted_before_they_are_cut(after_a_prompt):
    key = "-----BEGIN " + "PRIVATE KEY-----\n" + "Zm9v0YmFy1YmF6cXV4\n" * 60 + "-----END PRIVATE KEY-----"
    token = "ghp_" + "a1B2" * 9
    for secret in (key, token):
        [_, turn] = after_a_prompt(
            claude_reply(text_block(f"{'x ' * 900}{secret}{' y' * 285}")), claude_user("ok")
        )
        assert len(turn.agent_said) <= 600
        assert "[redacted] y y" in turn.agent_said


@pytest.mark.parametrize("line", ["{not json}", '{"type":"user",}', '{"a":' * 30_000 + "1" + "}" * 30_000])
def test_a_bad_line_is_counted_even_if_it_ends_like_a_record(tmp_path, line):
    path = jsonl(tmp_path / "s.jsonl", [claude_user("start")])
    path.write_text(f"{path.read_text()}{line}\n")
    [note] = read_transcript(path).skipped
    assert note.startswith("line 2: ")


def test_a_subagents_file_is_passed_over_even_without_its_flag(tmp_path):
    for name in ("agent-a1b2.jsonl", "s1/subagents/workflow/agent-review.jsonl"):
        assert typed(jsonl(tmp_path / name, [claude_user("use uv")])) == []


def test_headless_runs_count_only_on_request(tmp_path):
    path = jsonl(tmp_path / "s.jsonl", [claude_user("use uv", entrypoint="sdk-ts", promptSource="sdk")])
    assert (typed(path), typed(path, headless=True)) == ([], ["use uv"])


def test_a_session_belongs_to_its_first_folder(after_a_prompt):
    assert {turn.project for turn in after_a_prompt(claude_user("on", cwd="/w/app/web"))} == {"/w/app"}


def test_a_grown_file_is_not_read_from_the_start(tmp_path):
    filler = [claude_result("x" * 100_000)]
    records = [
        *filler,
        claude_user("early", "u0"),
        *filler,
        *(claude_user(f"turn {n}", f"v{n}") for n in range(2)),
    ]
    path = jsonl(tmp_path / "s.jsonl", records)
    cursor = read_transcript(path).cursor
    path.write_bytes(path.read_bytes().replace(b"early", b"EARLY"))
    [turn] = read_transcript(jsonl(path, [claude_user("new")], "a"), cursor=cursor).turns
    assert (turn.text, turn.turn) == ("new", 3)


def test_the_history_expands_pastes_and_drops_commands(home):
    t.markdown(home / "paste-cache/abc.txt", "cached")
    pastes = {"1": {"content": "inline"}, "2": {"contentHash": "abc"}}
    shown = [
        "/clear",
        "!ls",
        "see [Pasted text #1 +3 lines] [Pasted text #2] [Pasted text #3]",
        "/etc/hosts is wrong",
    ]
    rows = [
        {"display": text, "pastedContents": pastes, "timestamp": 1772359200000, "project": "/w"}
        for text in shown
    ]
    assert typed(jsonl(home / "history.jsonl", rows)) == [
        "see inline cached [Pasted text #3]",
        "/etc/hosts is wrong",
    ]


def test_a_history_without_ids_makes_a_session_of_each_day():
    t.claude_history(Chat(Path("/w/app"), ("use uv",)), named=False)
    history = t.claude_history(Chat(Path("/w/app"), ("use uv", "go on"), day=2), named=False)
    first, second, third = read_transcript(history).turns
    assert first.session != second.session == third.session


def test_skimming_and_parsing_agree_on_real_files(shared, monkeypatch):
    paths = [*shared.glob("formats/samples/claude-code/*"), *shared.glob("corpus/native/code-insights/*")]
    skimmed = [read_transcript(path).turns for path in paths]
    monkeypatch.setattr(ClaudeCode, "skim", lambda self, lines: lines)
    assert skimmed == [read_transcript(path).turns for path in paths]
    assert sum(map(len, skimmed)) > 600
