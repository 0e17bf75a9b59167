import json
from pathlib import PurePosixPath

import pytest
from hypothesis import given
from hypothesis import strategies as st

from consolidate.errors import SourceError
from consolidate.memory.documents import chunking, reading
from consolidate.records.memories import MemoryKind

MARKDOWN = """---
title: Café guide
module: billing
---
Opening words.

## Refunds

Refunds take a week.

```sh
# not a heading
refund --all
```

### Limits

- At most €500

## Empty
"""
HTML = """<!DOCTYPE html>
<html><head><meta charset="utf-8"><title>Café guide</title><style>p {}</style></head>
<body><nav><p>Home</p></nav>
<h2>Refunds <a>¶</a></h2>
<p>Refunds take
a <b>week</b> &amp; a day.<br>Really.</p><script>alert(1)</script>
<table><tr><td>Limit</td><td>€500</td></tr></table><pre>a
  b</pre></body></html>
"""
VALUE = {"name": "Café", "refunds": {"days": 7, "note": "They take a week"}, "tags": ["a", "b"]}
SAMPLES = {
    "a.md": MARKDOWN,
    "a.html": HTML,
    "a.json": json.dumps(VALUE, indent=2, ensure_ascii=False),
    "a.txt": "Café\n\n€5\n",
}


def chunks(name, content, kind=MemoryKind.DOCUMENT):
    path = PurePosixPath("/docs", name)
    document = reading.read(path, content if isinstance(content, bytes) else content.encode())
    return chunking.chunks(document, path, "p", kind, 0, str)


def outline(name, content):
    return [(chunk.context, chunk.content) for chunk in chunks(name, content)]


def test_markdown_is_cut_at_its_headings():
    assert outline("a.md", MARKDOWN) == [
        ("Café guide", "Opening words."),
        ("Café guide > Refunds", "Refunds take a week.\n\n```sh\n# not a heading\nrefund --all\n```"),
        ("Café guide > Refunds > Limits", "- At most €500"),
        ("Café guide > Empty", "Empty"),
    ]
    assert {(chunk.module, chunk.source_type) for chunk in chunks("a.md", MARKDOWN)} == {
        ("billing", "markdown")
    }


def test_html_gives_what_a_reader_sees():
    text = "Refunds take a week & a day. Really.\n\nLimit | €500\n\na\n  b"
    assert outline("a.html", HTML) == [("Café guide > Refunds", text)]


def test_json_is_cut_at_its_members():
    assert outline("a.json", SAMPLES["a.json"]) == [
        ("a > refunds", "days: 7\nnote: They take a week"),
        ("a > tags", '"a"\n"b"'),
        ("a", 'name: "Café"'),
    ]


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("utf-16-be"),
        lambda text: text.encode("cp1252"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.replace("\n", " \n").encode(),
        lambda text: text.replace("é", "e\u0301").encode(),
        lambda text: f"\n{text}\n\n".encode(),
        lambda text: text.rstrip().encode(),
    ],
)
def test_however_a_file_was_saved_it_gives_the_same_chunks(name, save):
    assert chunks(name, save(SAMPLES[name])) == chunks(name, SAMPLES[name])


@pytest.mark.parametrize(
    ("name", "one", "other"),
    [
        ("a.md", "# Title\n\nText\n", "Title\n=====\n\nText\n\n---\n"),
        ("a.md", '---\ntitle: "A: b"\n---\nText', "---\nTitle: A: b\n---\nText"),
        ("a.txt", "Build passed", "\x1b[32mBuild\x1b[0m\0 passed"),
        ("a.json", '{"a": 1}', '```json\n{"a": 1}\n```'),
        ("a.html", "<p>One</p><p>Two</p>", "<![foo]><P CLASS=x>One<P>Two"),
        ("a.html", "<p>Привет</p>", "<meta charset=windows-1251><p>Привет</p>".encode("cp1251")),
        ("a.json", '{"a": 1, "b": "http://x"}', '// Note\n{"b": "http://x", /* why */ "a": 1,}'),
        ("a.json", '[{"a": 1}, {"a": 2}]', '{"a": 1}\n{"a": 2}\n'),
    ],
)
def test_other_spellings_of_one_document(name, one, other):
    assert chunks(name, one) == chunks(name, other) != []


def test_text_between_two_rules_is_not_front_matter():
    assert outline("a.md", "---\nJust words\n\n---\nMore") == [("a", "Just words\n\nMore")]


@pytest.mark.parametrize(
    "prose",
    [
        "Warning: drain the cluster first.\n\nThen stop the workers.",
        "Warning: drain the cluster first.\nThen stop the workers.",
        "Warning: drain the cluster first",
        "warning: drain the cluster first.",
        "Before you start: drain the cluster\nNote: it takes an hour",
        "title: a\n\nDrain the cluster first.",
        "Drain the cluster first. " * 20 + "Then wait.",
    ],
    ids=lambda prose: prose[:50],
)
def test_prose_that_looks_like_front_matter_is_indexed(prose):
    assert outline("a.md", f"---\n{prose}\n---\nMore") == [("a", f"{prose}\n\nMore")]


def test_front_matter_without_a_title_is_not_indexed():
    fields = "description: How to deploy.\nglobs:\n  - '*.py'\nalwaysApply: true"
    assert outline("a.md", f"---\n{fields}\n---\nText") == [("a", "Text")]


@pytest.mark.parametrize(
    "opening", ["<!-- a ", "<!-- a >", "<a ", '<a b="', "</", "<?a ", "<td>a", "&#1", "<"]
)
def test_a_megabyte_of_unclosed_html_loses_no_text(opening):
    page = f"<p>First</p>{opening * (1_000_000 // len(opening))} last"
    found = chunks("a.html", page)
    assert found[0].content.startswith("First")
    assert found[-1].content.endswith("last")


@pytest.mark.parametrize(
    "page",
    [
        "<p title='a > b'>One</p><!-- <p>Hidden</p> --><p>Two",
        "<p>One<script>if (a<b) write('<!-- </p>')</SCRIPT><p>Two<!-- -->",
        "<script src=a.js /><svg/><p>One<p>Two",
    ],
)
def test_markup_is_not_text(page):
    assert outline("a.html", page) == [("a", "One\n\nTwo")]


def test_a_bad_line_is_named_and_the_rest_goes_in():
    document = reading.read(PurePosixPath("a.jsonl"), b'{"a": 1}\n{oops\n{"a": 3}\n')
    assert "a.jsonl, line 2" in document.problems[0]
    assert [block for section in document.sections for block in section.blocks if block] == ["a: 1", "a: 3"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.json", b'{\n"a": }', "line 2"),
        ("a.json", b"[" * 100_000, "nested too deeply"),
        ("a.md", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not text"),
        ("a.pdf", b"%PDF-1.7", "not text"),
    ],
    ids=["syntax", "depth", "binary", "pdf"],
)
def test_a_bad_file_is_refused_with_its_cause(name, content, cause):
    with pytest.raises(SourceError, match=cause):
        chunks(name, content)


@pytest.mark.parametrize("name", SAMPLES)
def test_an_empty_file_has_no_chunks(name):
    assert chunks(name, "") == []


def test_a_correction_needs_a_text():
    with pytest.raises(SourceError, match="no text"):
        chunks("a.md", "---\ntitle: Refunds\n---\n", MemoryKind.CORRECTION)


@given(st.lists(st.tuples(st.integers(1, 900), st.sampled_from([" ", "\n", "\n\n", ". ", ""])), max_size=12))
def test_chunks_are_bounded_and_lose_no_text(pieces):
    text = "".join("".join(f"{at}x{n}" for n in range(size)) + gap for at, (size, gap) in enumerate(pieces))
    found = [chunk.content for chunk in chunks("a.txt", text)]
    assert all(len(content) <= reading.MAX_CHUNK for content in found)
    assert "".join("".join(found).split()) == "".join(text.split())
