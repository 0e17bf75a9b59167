import re
import textwrap
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from consolidate.errors import TargetError, UsageError
from consolidate.lessons.files.block import (
    BEGIN,
    END,
    clean_rule,
    edit_block,
    has_block,
    read_block,
    render_line,
)

PATH = Path("AGENTS.md")
A, B, C = "a" * 12, "b" * 12, "c" * 12
PIECES = [
    *"`@\\<>!-#*_~&[.1 aé\n",
    *("``", "```", "~~~", "<!--", "-->", " @docs/a.md", " `@b` ", "<div>", "1. ", "&#64;", "- ", "![", "]: "),
    *(BEGIN, END, f"<!-- id:{B} -->", "<<<<<<< "),
]
rules = (st.lists(st.sampled_from(PIECES), max_size=12).map("".join) | st.text()).flatmap(
    lambda text: st.sampled_from([text + "x", "x" + text]).map(clean_rule)
)
documents = st.lists(
    st.sampled_from(["# Title", "café", "- item", " ", "\n", "\r\n", "\r", "\f", "\n\n", "\n```\nx\n```\n"])
).map("".join)


def saved(content):
    (path := Path("AGENTS.md")).write_bytes(content)
    return path


def put(content, **rules):
    return edit_block(content, PATH, put={id * 12: text for id, text in rules.items()}, drop=())


def drop(content, *ids):
    return edit_block(content, PATH, put={}, drop=ids)


def block(*lines):
    return "\n".join([BEGIN, *lines, END, ""]).encode()


def test_a_new_block_reads_well():
    assert put(b"# Shop\n", a="Use pnpm, not npm", b="Ask @dana first").decode() == (
        f"# Shop\n\n{BEGIN}\n\n## Standing rules\n\n- Use pnpm, not npm <!-- id:{A} -->\n"
        f"- Ask `@dana` first <!-- id:{B} bare:1 -->\n\n{END}\n"
    )


@pytest.mark.parametrize(
    "text",
    [
        r"Keep C:\Users\x, *.py, snake_case and a < b && c > d",
        "Mail dev@example.com about `@pytest.fixture` and `<!-- prettier-ignore -->`",
        "всегда запускай линтер 👩‍💻",
    ],
)
def test_ordinary_text_is_written_as_typed(text):
    assert render_line(A, clean_rule(text)) == f"- {text} <!-- id:{A} -->"


@settings(max_examples=200)
@given(rules)
@example(f"`{END}` and `<!-- id:{B} -->` or `a @b`")
@example("`a`@b @docs/a.md@@ **@c** (@d) `@e`")
def test_any_rule_reads_back_and_stays_text(rule):
    content = put(None, a=rule, c="last")
    assert read_block(content, PATH) == {A: rule, C: "last"}
    tokens = MarkdownIt().parse(content.decode())
    assert [token.type for token in tokens] == [
        t.type for t in MarkdownIt().parse(put(None, a="a", c="c").decode())
    ]
    children = [token for token in tokens if token.type == "inline"][1].children
    assert [child.content[:8] for child in children if child.type in ("html_inline", "image")] == ["<!-- id:"]
    assert content.count(END.encode()) == 1
    for piece in MarkdownIt().disable("text_join").parseInline(render_line(A, rule))[0].children:
        assert piece.type != "text" or not re.search(r"(^|\s)@\S", piece.content)


@settings(max_examples=200)
@given(documents, st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"]))
def test_adding_and_dropping_gives_back_every_byte(text, encoding):
    original = text.encode(encoding)
    content = put(put(original, a="naïve"), b="second")
    assert content.startswith(original)
    assert read_block(content, PATH) == {A: "naïve", B: "second"}
    assert drop(drop(content, A), B) == original


@given(st.lists(st.tuples(st.sampled_from([A, B, C]), st.none() | rules), max_size=8))
def test_a_block_behaves_like_a_dict(steps):
    content, expected = b"above\r\n" + block("A note.") + b"below", {}
    for id, rule in steps:
        content = put(content, **{id[0]: rule}) if rule else drop(content, id)
        expected[id] = rule
        assert read_block(content, PATH) == {id: rule for id, rule in expected.items() if rule}
    assert drop(content, A, B, C) == b"above\r\n" + block("A note.") + b"below"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-be", "cp1252"])
def test_new_lines_take_the_files_encoding_and_line_ends(encoding):
    text = put("café\r\n".encode(encoding), a="déjà vu").decode(encoding)
    assert "- déjà vu <" in text
    assert text.count("\n") == text.count("\r\n")


@pytest.mark.parametrize(
    ("content", "message"),
    [("café".encode("cp1252"), "no 'ж'"), ("ab".encode("utf-16")[:-1], "not valid"), (b"text\0\0", "NUL")],
)
def test_a_file_that_cannot_take_the_rule_says_why(content, message):
    with pytest.raises(TargetError, match=f"{message}.*Save it as UTF-8"):
        put(content, a="ж")


@pytest.mark.parametrize("width", range(12, 70, 3))
@pytest.mark.parametrize("indent", ["", "  "])
def test_a_formatters_work_is_no_edit(width, indent):
    texts = {A: "Run the snake_case checks before you ask @dana", B: "Keep it short"}
    lines = [
        textwrap.fill(
            "*" + render_line(*rule)[1:].replace("_", r"\_"),
            width,
            subsequent_indent=indent,
            break_long_words=False,
            break_on_hyphens=False,
        )
        + "\n"
        for rule in texts.items()
    ]
    content = block("", *lines)
    assert read_block(content, PATH) == texts
    assert put(content, a=texts[A]) == content
    assert drop(content, A) == block("", lines[1])
    assert f"\n* New <!-- id:{C} -->\n".encode() in put(content, c="New")


def test_the_persons_own_lines_stay():
    own = ["### Mine", "- no id", render_line(B, "a teammate's"), "  - a detail", "A note"]
    content = block(*own[:2], render_line(A, "old"), *own[2:])
    assert put(content, a="new") == content.replace(b"old", b"new")
    assert drop(content, A) == block(*own)


def test_words_typed_after_the_id_belong_to_the_rule():
    content = block(render_line(A, "Use pnpm") + " in CI", "  and at home", "A note")
    assert read_block(content, PATH) == {A: "Use pnpm in CI and at home"}


def test_what_pasting_brings_along_is_no_edit():
    content = block(render_line(A, "Use pnpm").replace(" ", "\xa0"), f"\x1b[32m{render_line(B, 'x')}\x1b[0m")
    assert read_block(content, PATH) == {A: "Use pnpm", B: "x"}


def test_a_line_that_a_merge_doubled_is_one_rule():
    content = block(render_line(A, "x"), render_line(A, "x"))
    assert read_block(content, PATH) == {A: "x"}
    assert drop(content, A) == block()


@pytest.mark.parametrize(
    "sample", ["```\n{}```\n", "~~~~md\n```\n{}~~~~\n", "<rules>\n```\n\n{}```\n</rules>\n", f"    {END}\n"]
)
def test_markers_in_code_are_not_markers(sample):
    original = sample.format(block(render_line(B, "example")).decode()).encode()
    assert not has_block(saved(original))
    assert read_block(put(original, a="real"), PATH) == {A: "real"}
    assert drop(put(original, a="real"), A, B) == original


def test_the_begin_marker_may_carry_a_hint():
    content = f"<!-- consolidate:begin (edit freely) -->\n{END}".encode()
    assert read_block(put(content, a="x"), PATH) == {A: "x"}


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["x", BEGIN], "line 2: the block has no end"),
        ([END, BEGIN], "line 1: the block has no beginning"),
        ([BEGIN, BEGIN, END], "line 2: a second begin"),
        ([BEGIN, END, BEGIN, END], "line 3: a second begin"),
        ([BEGIN, END, END], "line 3: a second end"),
        ([BEGIN, END[:-2]], "line 2: the marker is damaged"),
        ([BEGIN, "<<<<<<< HEAD", "a", "=======", "b", ">>>>>>> x", END], "line 2: .* merge conflict"),
        (["<<<<<<< HEAD", BEGIN, END, "=======", ">>>>>>> x"], "line 1: .* merge conflict"),
        (["```", BEGIN, END], "line 1: this code fence is never closed"),
        ([BEGIN, render_line(A, "x"), render_line(A, "y"), END], "line 3: a second, different rule"),
        ([BEGIN, render_line(A, "x") + render_line(B, "y"), END], "line 2: two rules"),
    ],
)
def test_a_broken_block_stops_reading_and_writing(lines, message):
    content = "\n".join(lines).encode()
    assert has_block(saved(content))
    for action in (lambda: read_block(content, PATH), lambda: put(content, c="z")):
        with pytest.raises(TargetError, match=f"AGENTS.md, {message}"):
            action()


def test_no_block_is_added_inside_an_open_fence():
    with pytest.raises(TargetError, match="line 2: this code fence"):
        put(b"x\n```sh\nmake", a="x")


def test_a_conflict_elsewhere_is_no_obstacle():
    content = b"<<<<<<< HEAD\na\n=======\nb\n>>>>>>> x\n\n" + block()
    assert read_block(put(content, a="x"), PATH) == {A: "x"}


@pytest.mark.parametrize(
    ("name", "head"),
    [
        ("a.md", BEGIN),
        ("a.mdc", "---\nalwaysApply: true\n---\n"),
        ("a.instructions.md", '---\napplyTo: "**"'),
    ],
)
def test_a_file_that_we_made_has_its_front_matter_and_ends_empty(name, head):
    content = edit_block(None, Path(name), put={A: "x"}, drop=())
    assert content.decode().startswith(head)
    assert edit_block(content, Path(name), put={}, drop=[A]) == b""


def test_a_block_in_a_file_that_cannot_be_read_still_counts():
    assert has_block(saved(block() + b"\0"))


def test_a_rule_is_one_visible_line():
    assert clean_rule(" a\r\n\tb\u2028c\x00\u202e\x1b[31m\ud800\U000e0041 ") == "a b c"


@pytest.mark.parametrize(("text", "message"), [(" \u200b\n", "empty"), ("x" * 1001, "limit is 1,000")])
def test_what_is_no_rule_is_refused(text, message):
    with pytest.raises(UsageError, match=message):
        clean_rule(text)


@pytest.mark.parametrize("newline", ["\n", "\r"])
def test_a_huge_file_is_skimmed_and_its_examples_are_still_code(newline):
    example = f"- Such as:\n\n  ```md\n  {BEGIN}\n  ```\n\n"
    before = (("Prose. " * 200 + "\n") * 800 + example).replace("\n", newline).encode()
    after = put(before, a="Use uv")
    assert after.startswith(before)
    assert read_block(after, PATH) == {A: "Use uv"}
    with pytest.raises(TargetError, match="line 807: this code fence is never closed"):
        put(before + b"```", a="Use uv")
