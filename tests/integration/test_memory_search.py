import json
import math

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from consolidate.errors import ModelError, NotFoundError, UsageError
from consolidate.memory import notes
from consolidate.memory.search.feedback import rate
from consolidate.memory.search.queries import search
from support.memory import configured, found, fresh, remember_all, upkeep
from support.world import context_for

NOTES = (
    "Error E4012 means that the licence was refused",
    "Error E4021 means that the licence is corrupt",
    "Call get_user_id before the handler",
    "The user gets an id from getUserIdentity",
    "東京リージョンのバックアップは金曜日",
    "京都の会議室は予約が必要",
    "Иван Петров отвечает за биллинг",
    "मुंबई कार्यालय बंद है",
    "สำนักงานกรุงเทพปิดวันเสาร์",
    "Zoë keeps the checklist",
    "The C++ bindings use clang",
    "The C# client is on NuGet",
    "Employees get twenty days of paid holiday",
)


@pytest.fixture
def context(store, clock):
    context = context_for(store, clock=clock)
    remember_all(context, *NOTES)
    return context


def log_of(context, name="feedback"):
    return [
        json.loads(line)
        for line in (context.store.folder / f"learning/{name}.jsonl").read_bytes().splitlines()
    ]


@pytest.mark.parametrize(
    ("query", "index"),
    [
        *[
            ("e4012", 0),
            ("E4021", 1),
            ("get_user_id", 2),
            ("getUserIdentity", 3),
            ("identity", 3),
            ("東京", 4),
        ],
        *[("京都", 5), ("ПЕТРОВ", 6), ("मुंबई", 7), ("กรุงเทพ", 8), ("zoe", 9), ("C++", 10), ("c#", 11)],
        ("how long is my vacation", 12),
    ],
)
def test_exact_names_in_any_script_come_first_and_meaning_fills_in(context, query, index):
    assert found(context, query)[0] == NOTES[index]


SYNTAX = [
    '"',
    "*",
    "(",
    ")",
    ":",
    "^",
    "-",
    "+",
    " AND ",
    " OR ",
    "NOT ",
    "NEAR(",
    "{words}",
    "\0",
    "\ud800",
    "'",
    "C",
    "東",
]


@given(st.text() | st.lists(st.sampled_from(SYNTAX)).map("".join))
@example("")
@example("licence " * 5000)
def test_any_text_is_a_safe_query(context, query):
    assert all(
        hit.memory.content in NOTES and math.isfinite(hit.score) for hit in search(context, query).hits
    )


def test_operators_are_only_words(context):
    assert set(found(context, 'E4012 NOT "E4021')[:2]) == set(NOTES[:2])


def test_nothing_is_found_for_what_is_not_there(context):
    assert found(context, "giraffe") == []


def test_another_project_changes_neither_results_nor_scores(context, home):
    before = search(context, "licence error").hits
    (home / "other").mkdir()
    other = context_for(context.store, project_folder=home / "other")
    remember_all(other, "The licence is MIT")
    assert [(m.id, round(score, 2)) for m, score in search(context, "licence error").hits] == [
        (m.id, round(score, 2)) for m, score in before
    ]
    assert found(other, "licence error") == ["The licence is MIT"]


def test_words_are_still_searched_when_the_embedder_fails(context):
    class Down:
        def embed(self, texts):
            raise ModelError("No server.")

    answer = search(context_for(context.store, Down()), "E4012")
    assert ([hit.memory.content for hit in answer.hits], answer.notes) == (
        [NOTES[0]],
        ["Searched by words alone. No server."],
    )


def test_a_down_changes_the_order_for_that_question_and_not_for_others(context):
    answer = search(context, "licence error")
    first, second = (hit.memory for hit in answer.hits[:2])
    rate(context, answer.id, "down", comment="Stale")
    assert found(context, "licence error")[0] == second.content
    assert found(context, first.content.split()[1])[0] == first.content
    assert log_of(context) == [
        {
            "ts": context.now(),
            "question": "licence error",
            "answer_id": answer.id,
            "rating": "down",
            "comment": "Stale",
            "chunk_ids": [hit.memory.id for hit in answer.hits],
        }
    ]


def test_an_up_is_a_use_of_that_result_alone_and_outlives_a_merge(context):
    answer = search(context, "licence error")
    first, second = (hit.memory for hit in answer.hits[:2])
    assert rate(context, answer.id, "up", chunks=[second.id[:6]]).chunk_ids == [second.id]
    assert (fresh(context, first).use_count, fresh(context, second).use_count) == (0, 1)
    remember_all(context, second.content)
    upkeep(context)
    assert found(context, "licence error")[0] == second.content


def test_a_cut_off_log_does_not_swallow_the_next_line(context):
    (log := context.store.folder / "learning/feedback.jsonl").parent.mkdir()
    log.write_text('{"ts"')
    rate(context, search(context, "clang").id, "up")
    assert json.loads(log.read_text().splitlines()[1])["rating"] == "up"


def test_queries_are_logged_only_on_request(context):
    search(context, "clang")
    assert not (context.store.folder / "learning").exists()
    search(configured(context, query_log=True), "NuGet")
    assert [row["question"] for row in log_of(context, "queries")] == ["NuGet"]


def test_bad_feedback_is_refused_and_leaves_no_trace(context, clock):
    answer = search(context, "clang")
    for rating, options in [("meh", {}), ("up", {"correction": "x"}), ("down", {"correction": " "})]:
        with pytest.raises(UsageError):
            rate(context, answer.id, rating, **options)
    with pytest.raises(NotFoundError, match="Its results are"):
        rate(context, answer.id, "up", chunks=["zzz"])
    clock.advance(days=8)
    search(context, "NuGet")
    with pytest.raises(NotFoundError, match="search again"):
        rate(context, answer.id, "up")
    assert not (context.store.folder / "learning").exists()


@pytest.mark.parametrize(
    "arguments",
    [
        {"text": " "},
        {"text": "x" * 100_001},
        {"strength": math.nan},
        {"tags": list(map(str, range(101)))},
        {"key": "k" * 201},
    ],
    ids=["empty", "long", "strength", "tags", "key"],
)
def test_a_bad_note_is_refused(context, arguments):
    with pytest.raises(UsageError):
        notes.remember(context, **{"text": "A note"} | arguments)
