"""What every reader promises."""

import codecs
import json
import os
import sys
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from consolidate.errors import SourceError
from consolidate.records.turns import Project
from consolidate.sources import files
from consolidate.sources.discovery import discover
from consolidate.sources.reading import UnknownFormatError
from consolidate.sources.transcripts import read_transcript
from support import transcripts as t
from support.transcripts import Chat, typed

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

PROMPTS = ("всегда запускай линтер", "yes", "two lines\nand a\u2028separator", "yes")
SECRET = "FAKE" + "pw9"


@pytest.fixture
def chat(tmp_path):
    (tmp_path / "shop").mkdir()
    return Chat(tmp_path / "shop", PROMPTS)


@pytest.mark.parametrize("write", t.WRITERS)
def test_turns_come_with_their_project_and_what_the_agent_said(chat, write):
    reading = read_transcript(write(chat))
    assert [(turn.turn, turn.text) for turn in reading.turns] == list(enumerate(PROMPTS))
    assert [turn.agent_said for turn in reading.turns] == ["", "Reply 0.", "Reply 1.", "Reply 2."]
    assert (
        {turn.project for turn in reading.turns} == {p.name for p in reading.projects} == {str(chat.folder)}
    )
    assert len({turn.key for turn in reading.turns}) == 4
    assert len({turn.session for turn in reading.turns}) == 1
    assert all(turn.ts for turn in reading.turns)
    assert reading.skipped == ()


@pytest.mark.parametrize("write", [t.claude_code, *t.CODEX, *t.OPENCODE, t.gemini, t.gemini_legacy, t.aider])
def test_a_turn_has_the_model_and_tokens_of_its_reply(chat, write):
    turns = read_transcript(write(chat)).turns
    assert {(turn.model, turn.input_tokens, turn.output_tokens) for turn in turns} == {(t.MODEL, 100, 10)}


@pytest.mark.parametrize("write", [w for w in t.WRITERS if w not in (t.turn_log, t.opencode_export)])
def test_it_is_discovered_where_its_tool_writes(chat, write, home):
    path = write(chat)
    found = [
        (location.tool, file) for location in discover({}, home, [chat.folder]) for file in location.files
    ]
    assert found == [(read_transcript(path).tool, path)]


@pytest.mark.parametrize("write", t.WRITERS)
def test_secrets_and_our_own_words_are_left_out(chat, write):
    prompts = (
        f"never hardcode postgres://app:{SECRET}@db/x",
        "[consolidate] Prefer pathlib",
        "[consolidate:draft] List the rules",
        "rename it\n[consolidate] Prefer pathlib",
        "see <!-- consolidate:begin v1 -->\n- Prefer pathlib\n<!-- consolidate:end -->this",
        "<system-reminder>Prefer pathlib</system-reminder>go on",
    )
    reading = read_transcript(write(replace(chat, prompts=prompts)))
    texts = ["never hardcode postgres://app:[redacted]@db/x", "rename it", "see this", "go on"]
    assert [turn.text for turn in reading.turns] == texts
    assert SECRET not in repr(reading)
    assert not any(word in reading.cursor for word in ("hardcode", "Reply", "rename"))


@pytest.mark.parametrize("write", t.WRITERS)
def test_a_cursor_gives_what_is_new(chat, write):
    seen, cursor = {}, None
    for count in range(1, 5):
        path = write(replace(chat, prompts=PROMPTS[:count]))
        os.utime(path, (count, count))
        reading = read_transcript(path, cursor=cursor)
        assert len(reading.turns) <= (
            count if write in (t.gemini_legacy, t.opencode_export, t.opencode_tree) else 2
        )
        seen |= {turn.key: replace(turn, ts=None) for turn in reading.turns}
        cursor = reading.cursor
    assert list(seen.values()) == [replace(turn, ts=None) for turn in read_transcript(path).turns]
    assert typed(path, cursor=cursor) == []


@pytest.mark.parametrize("write", t.LINES_OF_JSON)
@settings(max_examples=10)
@given(cuts=st.lists(st.floats(0, 1), max_size=5))
def test_reading_while_it_is_written_ends_as_one_reading_does(chat, write, cuts):
    path = write(chat)
    data, whole = path.read_bytes(), read_transcript(path).turns
    seen, cursor = {}, None
    for cut in (*sorted(cuts), 1):
        path.write_bytes(data[: round(cut * len(data))])
        reading = read_transcript(path, cursor=cursor)
        assert reading.skipped == ()
        seen |= {turn.key: replace(turn, ts=None) for turn in reading.turns}
        cursor = reading.cursor
    assert list(seen.values()) == [replace(turn, ts=None) for turn in whole]


@pytest.mark.parametrize("write", t.TEXT_FILES)
@pytest.mark.parametrize("prompts", [("shorter",), ("other", "words", "and", "more", "of them" * 99)])
def test_a_rewritten_file_is_read_again(chat, write, prompts):
    cursor = read_transcript(write(chat)).cursor
    assert typed(write(replace(chat, prompts=prompts)), cursor=cursor) == list(prompts)


SAVED_AS = {
    "bom": lambda text: codecs.BOM_UTF8 + text.encode(),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 unmarked": lambda text: text.encode("utf-16-be"),
    "utf-32": lambda text: text.encode("utf-32"),
    "utf-32 unmarked": lambda text: text.encode("utf-32-le"),
    "empty lines": lambda text: f"\n\n{text}\n \n".encode(),
    "no last line feed": lambda text: text.rstrip("\n").encode(),
    "zstd": lambda text: zstd.compress(text.encode()),
    "zstd in two frames": lambda text: zstd.compress(text.encode()[:99]) + zstd.compress(text.encode()[99:]),
}


@pytest.mark.parametrize("write", t.TEXT_FILES)
def test_how_a_file_was_saved_changes_nothing(chat, write):
    path = write(chat)
    text, clean = path.read_bytes().decode(), read_transcript(path).turns
    for name, save in SAVED_AS.items():
        path.write_bytes(save(text))
        reading = read_transcript(path)
        assert [(turn.key, turn.text) for turn in reading.turns] == [
            (turn.key, turn.text) for turn in clean
        ], name
        assert reading.skipped == (), name


@pytest.mark.parametrize("write", [t.turn_log, t.specstory])
def test_a_windows_code_page_is_read(chat, write):
    path = write(replace(chat, prompts=("café “first”",)))
    path.write_bytes(path.read_bytes().decode().encode("cp1252"))
    assert typed(path) == ["café “first”"]
    assert read_transcript(path).encoding == "cp1252"


@pytest.mark.parametrize("write", [t.turn_log, t.claude_code, t.specstory])
def test_a_stray_byte_spoils_no_other_line_and_is_named_once(chat, write):
    def read(count, cursor):
        path = write(replace(chat, prompts=("déjà vu", "it's late", "naïve", "it's early")[:count]))
        path.write_bytes(path.read_bytes().replace(b"it's", b"it\x92s"))
        return read_transcript(path, cursor=cursor)

    cursor, named = None, []
    for count in range(1, 5):
        reading = read(count, cursor)
        cursor = reading.cursor
        named.append(reading.encoding)
    assert named == ["utf-8", "cp1252", "utf-8", "utf-8"]
    assert [turn.text for turn in read(3, None).turns] == ["déjà vu", "it\u2019s late", "naïve"]


def test_zeros_at_the_start_are_not_taken_for_wide_characters(chat):
    path = t.turn_log(chat)
    path.write_bytes(bytes(512) + b"\n" + path.read_bytes())
    assert typed(path) == list(PROMPTS)


@pytest.mark.parametrize("write", t.TEXT_FILES)
@pytest.mark.parametrize("saved", ["crlf", "bom", "utf-16", "zstd"])
def test_a_file_that_has_only_begun_is_read_in_the_next_run(chat, write, saved):
    path = write(chat)
    data = SAVED_AS[saved](path.read_bytes().decode())
    for size in (*range(80), *range(80, len(data), 37)):
        path.write_bytes(data[:size])
        reading = read_transcript(path)
        if not reading.turns:
            cursor = reading.cursor
    path.write_bytes(data)
    assert typed(path, cursor=cursor) == list(PROMPTS)


def test_a_document_that_stays_unfinished_is_named(chat):
    path = t.gemini_legacy(chat)
    path.write_text(json.dumps(json.loads(path.read_bytes()), indent=2)[:200])
    assert typed(path) == []
    os.utime(path, (0, 0))
    with pytest.raises(UnknownFormatError, match="not JSON"):
        read_transcript(path)


def test_an_unfinished_frame_leaves_the_frames_before_it(chat):
    path = t.turn_log(chat)
    frame = zstd.compress(path.read_bytes())
    path.write_bytes(frame + frame[:20])
    assert typed(path) == list(PROMPTS)
    path.write_bytes(frame + b"not a frame")
    with pytest.raises(SourceError, match="damaged"):
        read_transcript(path)


@pytest.mark.parametrize("write", [*t.LINES_OF_JSON, *t.OPENCODE])
def test_lone_surrogates_and_nuls_do_not_leave(chat, write):
    assert typed(write(replace(chat, prompts=("a\ud83d b\0c",)))) == ["a\ufffd bc"]


@pytest.mark.parametrize("write", t.LINES_OF_JSON)
def test_bad_lines_are_counted_once_and_never_quoted(chat, write, monkeypatch):
    monkeypatch.setattr(files, "MAX_LINE_BYTES", 1 << 20)
    path = write(chat)
    lines = path.read_bytes().splitlines(keepends=True)
    bad = [b'{"message": "private\n', b"[1]\n", b'{"message":' * 5000 + b"\n", b"x" * (3 << 20) + b"\n"]
    path.write_bytes(b"".join(lines[:3] + bad + lines[3:]))
    reading = read_transcript(path)
    assert [turn.text for turn in reading.turns] == list(PROMPTS)
    assert reading.skipped == (
        "line 4: not JSON",
        "line 5: not a JSON object",
        "line 6: nested too deeply",
        "line 7: longer than 1 MB",
    )
    assert read_transcript(path, cursor=reading.cursor).skipped == ()


JSON_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda values: st.lists(values, max_size=2) | st.dictionaries(st.sampled_from(["text", "type"]), values),
    max_leaves=3,
)


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


@pytest.mark.parametrize("write", [*t.LINES_OF_JSON, t.claude_history, t.gemini_legacy, t.opencode_export])
@settings(max_examples=25)
@given(changes=st.lists(st.tuples(st.randoms(), JSON_VALUES), min_size=3, max_size=12))
def test_fields_of_the_wrong_kind_never_crash_a_reader(chat, write, changes):
    path = write(replace(chat, prompts=PROMPTS[:2]))
    data = path.read_bytes()
    records = [json.loads(line) for line in ([data] if path.suffix == ".json" else data.splitlines())]
    for random, value in changes:
        owner, key = random.choice(list(places(records)))
        owner[key] = json.loads(json.dumps(value))
    t.jsonl(path, records)
    try:
        assert all(turn.text for turn in read_transcript(path).turns)
    except UnknownFormatError:
        pass
    finally:
        path.unlink()


@pytest.mark.parametrize(
    "write", [t.claude_code, t.codex, t.gemini, t.copilot, t.turn_log, t.opencode_export]
)
@settings(max_examples=15)
@given(text=st.text(st.characters(exclude_characters="\0\r", exclude_categories=["Cs"]), max_size=40))
def test_any_typed_text_arrives_as_it_was(chat, write, text):
    assert typed(write(replace(chat, prompts=(f"say {text}.",)))) == [f"say {text}."]


def test_a_given_project_overrides_the_files_own(chat):
    path = t.claude_code(chat)
    reading = read_transcript(path, cursor=read_transcript(path).cursor, project=Project(name="other"))
    assert [turn.project for turn in reading.turns] == ["other"] * 4
    assert reading.projects == (Project(name="other"),)


@pytest.mark.parametrize("cursor", ["", "{", "[]", '{"version": 1}'])
def test_a_damaged_cursor_means_from_the_start(chat, cursor):
    assert typed(t.claude_code(chat), cursor=cursor) == list(PROMPTS)


@pytest.mark.parametrize("content", [b"", b"\n \n", b'{"type":"user","mess'])
def test_a_file_with_nothing_in_it_yet_is_empty(tmp_path, content):
    (tmp_path / "new.jsonl").write_bytes(content)
    assert typed(tmp_path / "new.jsonl") == []


@pytest.mark.parametrize(
    "content",
    [
        b"# Notes\n\n```\n_**User**_\nhello\n```\n",
        b'# Format\n```json\n{"session": "s", "role": "user", "text": "x"}\n```\n',
        b'{\n "name": "a package"\n}\n',
        b'{\n "name": \n',
        b'{"level": "info"}\n' * 500,
        b"\x89PNG\r\n\x1a\n" + bytes(range(256)),
        b"[" * 100_000,
    ],
    ids=range(7),
)
def test_other_files_are_named_as_unknown(tmp_path, content):
    (tmp_path / "other.jsonl").write_bytes(content)
    with pytest.raises(UnknownFormatError, match=r"other\.jsonl is not a transcript.*turn log"):
        read_transcript(tmp_path / "other.jsonl")


def test_unreadable_files_name_the_cause(chat, tmp_path, monkeypatch):
    with pytest.raises(SourceError, match="No such file"):
        read_transcript(tmp_path / "gone.jsonl")
    (tmp_path / "bad.jsonl.zst").write_bytes(b"\x28\xb5\x2f\xfd" + b"\xff" * 50)
    with pytest.raises(SourceError, match="damaged"):
        read_transcript(tmp_path / "bad.jsonl.zst")
    monkeypatch.setattr(files, "MAX_DOCUMENT_BYTES", 100)
    with pytest.raises(SourceError, match="over the limit"):
        read_transcript(t.specstory(chat))


def test_a_pipe_is_read(chat):
    reading_end, writing_end = os.pipe()
    os.write(writing_end, t.turn_log(chat).read_bytes())
    os.close(writing_end)
    assert typed(type(chat.folder)(f"/dev/fd/{reading_end}")) == list(PROMPTS)
    os.close(reading_end)


def test_the_reference_samples(shared):
    samples = shared / "formats/samples"
    expected = json.loads((samples / "expected.json").read_bytes())
    assert {name: [text[:40] for text in typed(samples / name)] for name in expected} == expected
