import pytest
from hypothesis import given
from hypothesis import strategies as st

from consolidate.text.clauses import split_clauses
from consolidate.text.gloss import gloss, in_english
from consolidate.text.headline import headline_of, is_fragment, readability


def clauses(text):
    return [text[start:end] for start, end in split_clauses(text)]


@pytest.mark.parametrize(
    "parts",
    [
        ["use uv, not pip"],
        ["never hardcode postgres://app:[redacted]@db/x, read it from env"],
        ["Use a formatter, e.g. ruff, on src/app.py"],
        ["if the tests fail on the second run as well, then stop and ask me about it"],
        ["never edit the generated client by hand in this repo and run it"],
        ["don't rename the exported functions, add new files or run the migrations"],
        ["don't write the whole parser first and then add the tests for it"],
        ["don't patch the vendored copy, just open an issue", ", and then ", "update the board for me"],
        ["Move the totals into the footer of the invoice", " and then ", "you can run the linter"],
        ["Before you hand the invoice page back to me, run the tests in the\n  browser as well."],
        ["Move the totals into the footer of the invoice page and the receipt", "\n", "use the old colours"],
        [
            "Move the totals into the footer of the invoice page and the receipt",
            "\n  a) ",
            "keep the colours",
        ],
        ["Fix it.", " ", "Then run `a. b` again!"],
        ["Fix the date picker on the booking page", " and ", "make sure the docs are updated"],
        ["Поправь форму входа так, чтобы кнопка была справа", ", ", "не трогай остальные компоненты"],
        ["Mueve el botón de la página de inicio a la derecha", " y ", "no toques los otros archivos"],
        ["¿Por qué falla?", " ", "Usa siempre pnpm."],
        ["把按钮放到右边", "，", "不要改动其他代码。", "", "用中文回答！"],
        ["提交之前，先跑一下测试"],
        ["用 uv 安装，不要用 pip"],
        ["ボタンを右に移動して", "、", "他のコードは変更しないでください。", "", "なぜですか？"],
    ],
)
def test_splitting(parts):
    assert clauses("".join(parts)) == parts[::2]


def test_list_markers_and_line_ends_are_left_out():
    assert clauses("Feedback:\r\n- use tabs\r2. no emojis\n") == ["Feedback:", "use tabs", "no emojis"]


@pytest.mark.parametrize(
    "pasted",
    [
        "```\nuse --force, not -f\n```",
        "~~~text\nuse --force, not -f\n~~~",
        "```use --force, not -f```",
        "> use --force, not -f",
        "2026-01-02 10:00:01 use --force, not -f",
        "[WARN] use --force, not -f",
        "hint: use --force, not -f",
        "npm WARN use --force, not -f",
        "⚠️ use --force, not -f",
        "$ git push\nuse --force, not -f\nfatal: rejected",
        "Traceback (most recent call last):\n    use --force, not -f",
        "if (always) { use(force, not_f); }",
    ],
)
def test_pasted_text_is_not_typed(pasted):
    assert clauses(f"It failed.\n{pasted}\nAlways run the linter.") == [
        "It failed.",
        "Always run the linter.",
    ]


@pytest.mark.parametrize("intro", ["Here is the log:", "вот лог:", "这是日志："])
def test_an_announced_paste_lasts_until_a_blank_line(intro):
    assert clauses(f"{intro}\n\nuse --force, not -f\nand so on\n\nUse tabs") == [intro, "Use tabs"]


@given(st.text() | st.text('ab .,!\n`"，。不要 and use'))
def test_spans_are_in_order_and_trimmed(text):
    last = 0
    for start, end in split_clauses(text):
        assert last <= start < end <= len(text)
        assert text[start:end].strip()
        last = end


@pytest.mark.parametrize(
    ("clause", "headline"),
    [
        ("No, keep fixtures under tests/data.", "keep fixtures under tests/data"),
        ("ok so can we please use uv, not pip?", "use uv, not pip"),
        ("again: never push to main please!", "never push to main"),
        ("no emojis", "no emojis"),
        ("can you not use semicolons?", "can you not use semicolons?"),
        ("stop adding comments", "stop adding comments"),
        ("we should not mock the database", "we should not mock the database"),
        ("you must never push", "never push"),
        ("why so many returns?", "why so many returns?"),
        ("нет, всегда запускай линтер", "всегда запускай линтер"),
        ("请用中文回答。", "用中文回答"),
        ("please", "please"),
    ],
)
def test_headlines(clause, headline):
    assert headline_of(clause) == headline


@given(st.text())
def test_a_headline_adds_nothing(clause):
    assert " ".join(headline_of(clause).rstrip("?").split()) in " ".join(clause.split())


@pytest.mark.parametrize("text", ["Why so many returns", "is it DRY?", "that isn't DRY", "not master", "DRY"])
def test_fragments_read_worse_than_rules(text):
    assert is_fragment(text)
    assert not is_fragment("keep the code DRY")
    assert readability(text) < readability("keep the code DRY")


@pytest.mark.parametrize(
    ("text", "english"),
    [
        ("не дублируй код", "don't duplicate code"),
        ("не дублируи\u0306 код", "don't duplicate code"),
        ("不要重复代码", "don't duplicate code"),
        ("コードを重複させないで", "don't code duplicate"),
        ("no dupliques código", "don't duplicate code"),
        ("no uses mocks", "no uses mocks"),
        ("use the café's Menu", "use the café's Menu"),
    ],
)
def test_glosses(text, english):
    assert gloss(text) == (english, "")


def test_words_that_the_glossary_lacks_are_kept():
    assert in_english("всегда округляй цены") == "always округляй цены"
