import random

import numpy as np
import pytest

from consolidate.errors import ModelError
from consolidate.inference import static
from consolidate.inference import vectors as cached
from consolidate.inference.embedders import EmbeddingModel
from consolidate.inference.static import StaticEmbedder
from consolidate.mining.clustering import cluster_moments
from consolidate.mining.linkage import Block, Group, _gather_strays
from consolidate.mining.miner import Miner
from consolidate.mining.moments import find_moments
from consolidate.mining.neighbours import blocks
from consolidate.mining.ranking import Wordings, effects
from consolidate.mining.similarity import OPPOSED, similarities, unit_rows
from consolidate.records.moments import Kind, Moment
from consolidate.store.database import Store
from consolidate.text.headline import as_sentence
from support.mining import REDIRECTS, asked, mine, turn

RULES = [
    "use uv, not pip",
    "Use just, not make",
    "never hardcode postgres://app:[redacted]@db/x, read it from env",
    "keep fixtures under tests/data",
    "Prefer pathlib",
    "run it with /home/dev/envs/x/bin/python",
    "всегда запускай линтер",
    "不要修改数据库结构",
]
THINGS = ["header", "footer", "sidebar", "modal", "invoice", "cart", "avatar", "toolbar", "chart", "banner"]


def logged(*headlines):
    return [
        Moment(id=f"m{n}", project="p", session=f"s{n}", kind=Kind.DIRECTION, headline=text)
        for n, text in enumerate(headlines)
    ]


SIGNALS = Wordings([logged("use uv")], np.ones((1, 1), dtype="f"), Miner(), np.zeros(1)).signals([[0]])[0]


def groups(moments, vectors, **options):
    return sorted(c.moment_ids for c in cluster_moments(moments, np.array(vectors, dtype="f"), **options))


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("others", [[], REDIRECTS], ids=["alone", "among others"])
def test_a_plain_rule_in_three_sessions_is_the_one_question(rule, others):
    assert asked([*others, rule, rule, rule], sessions=8) == [as_sentence(rule)]


@pytest.mark.parametrize(
    "wordings",
    [
        "use uv, not pip | please install with uv instead of pip | we use uv here, never pip",
        "Всегда запускай линтер перед коммитом | запусти линтер перед тем как коммитить | прогоняй линтер",
        "не логируй номера телефонов | телефоны в логи писать нельзя | никогда не пиши телефон в лог",
        "usa pnpm, no npm | usa siempre pnpm en vez de npm | en este proyecto usamos pnpm y no npm",
        "提交前一定要运行测试 | 记得在提交之前跑测试 | 每次提交代码前都要先运行测试",
        "日志里不要打印用户手机号 | 不要在日志中输出手机号 | 日志不能包含用户的手机号",
        "コミット前に必ずテストして | コミット前にテストを実行して | テストを実行してからコミットすること",
    ],
)
def test_a_reworded_rule_is_one_cluster(wordings):
    assert [len(cluster.moment_ids) for cluster in mine(wordings.split(" | ")).asked] == [3]


@pytest.mark.parametrize(
    "texts",
    [
        ["use uv, not pip", "keep fixtures under tests/data", "never drop the audit table"],
        ["always run the linter", "always run the migrations", "always run the benchmarks"],
        *([text] * 4 for text in ("continue", "thanks, create a PR", "commit and push", "继续", "продолжай")),
    ],
)
def test_unrelated_rules_and_chatter_raise_no_question(texts):
    assert asked(texts) == []


def test_one_rule_is_found_among_eighty_redirects():
    more = [f"no, {verb} the {thing}" for verb in ("move", "rename", "hide", "resize") for thing in THINGS]
    assert asked([*REDIRECTS, *more, *[RULES[0]] * 3], sessions=8) == ["Use uv, not pip"]


@pytest.mark.parametrize(
    ("assist", "texts"),
    [
        ("catchphrase", ["add httpx as a dependency"] * 3),
        ("no-subject", ["always write tests", "always write docs", "always write in English"]),
        ("template", [f"use the {thing} from the ticket instead" for thing in THINGS]),
    ],
)
def test_each_doubt_holds_a_group_back(assist, texts):
    assert asked(texts) == []
    assert asked(texts, off={assist})
    assert (f"{assist}: held back its group",) in [cluster.trace for cluster in mine(texts).clusters]


def test_a_long_shot_is_held_back():
    texts = ["check the branch", "check the latest branch again", "can you check this branch"]
    assert asked(texts) == []
    assert asked(texts, off={"long-shot"})


def test_opposites_never_merge():
    texts = ["Always mock the database"] * 4 + ["Never mock the database"] * 3
    assert sorted(asked(texts)) == sorted(set(texts))
    assert len(asked(texts, off={"opposites"})) == 1


@pytest.mark.parametrize("assist", ["centring", "spelling", "levels", "opposites"])
def test_a_clustering_assist_leaves_one_trace_line(assist):
    texts = ["always mock the database"] * 4 + ["never mock the database"] * 3
    traces = [mine(texts, off=off).asked[0].trace for off in ((), {assist})]
    assert [sum(line.startswith(f"{assist}:") for line in trace) for trace in traces] == [1, 0]


def test_a_rule_is_found_at_the_end_of_unlike_tasks():
    tasks = [
        "Add a filter to the orders page",
        "Fix the crash in the CSV importer",
        "Build a form for new users",
    ]
    texts = [f"{task} and make sure the changelog is updated" for task in tasks]
    assert asked(texts) == ["Make sure the changelog is updated"]
    assert asked(texts, off={"joints"}) != asked(texts)


def test_a_remark_ranks_lower_where_it_is_the_topic_of_its_sessions():
    remark = "always round the invoice total"
    beside = [
        "never round an invoice line twice",
        "keep the invoice total in cents",
        "avoid a negative total",
    ]

    def rank(others):
        texts = [remark] * 3 + others
        return next(c.rank for c in mine(texts, sessions=3).clusters if c.headline == as_sentence(remark))

    assert rank(beside) < rank(RULES[:2] + RULES[3:4]) - 0.02


def two_groups(first, second, nearness, *, same_turns=False, **fields):
    """Cluster two rules, each said in three sessions, whose vectors have the given cosine."""
    turns = [turn(text, f"s{n % 3}", n % 3 if same_turns else n) for n, text in enumerate([*first, *second])]
    moments = [moment.replace(**fields) for moment in find_moments(turns)]
    vectors = np.array([[1, 0]] * 3 + [[nearness, (1 - nearness**2) ** 0.5]] * 3, dtype="f")
    miner = Miner(off=frozenset({"centring", "spelling", "levels", "strays"}))
    return cluster_moments(moments, vectors, miner=miner)


MASKING = ["always mask card numbers", "always mask the card numbers", "always mask all card numbers"]
STORING = ["never store a card on disk", "never store any card on disk", "never store the card on disk"]


def test_a_possible_twin_is_listed_later_and_not_asked():
    apart, near = two_groups(MASKING, STORING, 0.1), two_groups(MASKING, STORING, 0.36)
    assert [[cluster.likely for cluster in found] for found in (apart, near)] == [[True, True], [True, False]]
    assert near[1].rank < 0.6 * apart[1].rank


def test_plain_rules_are_both_asked_if_said_in_one_breath_or_always_in_the_same_words():
    together = two_groups(MASKING, STORING, 0.1, same_turns=True)
    verbatim = two_groups(MASKING[:1] * 3, STORING[:1] * 3, 0.36)
    assert [cluster.likely for cluster in (*together, *verbatim)] == [True] * 4


def test_a_shared_verb_does_not_make_twins_of_groups_with_different_subjects():
    def updating(what):
        return [
            f"make sure to update the {what}",
            f"update the {what} too",
            f"also update the {what} accordingly",
        ]

    found = two_groups(updating("docs"), updating("changelog"), 0.25, confidence=0.59)
    assert [(len(cluster.moment_ids), cluster.twin_ids) for cluster in found] == [(3, ()), (3, ())]


def test_the_result_does_not_depend_on_the_order_of_the_input():
    texts = [*REDIRECTS, *RULES * 3]
    moments = find_moments([turn(text, f"s{n % 7}", n) for n, text in enumerate(texts)])
    results = []
    for seed in range(2):
        random.Random(seed).shuffle(moments)
        results.append(cluster_moments(moments, StaticEmbedder().embed([m.headline for m in moments])))
    assert results[0] == results[1]
    ids = [key for cluster in results[0] for key in cluster.moment_ids]
    assert len(ids) == len(set(ids))


@pytest.mark.parametrize("options", [{}, {"threshold": 0.9}, {"strategy": "greedy"}])
def test_any_embedder_decides_and_logged_moments_face_no_filter(options):
    moments = logged("continue", "proceed", "ruling 1", "ruling 2")
    assert groups(moments, [[5, 0, 0], [0.99, 0.1, 0], [0, 1, 0], [0, 0, 1]], **options) == [
        ("m0", "m1"),
        ("m2",),
        ("m3",),
    ]


@pytest.mark.parametrize("strategy", ["linkage", "greedy"])
def test_no_moments_give_no_clusters(strategy):
    assert groups([], [], strategy=strategy) == []


def test_logged_rulings_that_share_only_a_label_stay_apart():
    moments = logged("Decision: cache the index", "Decision: use sqlite", "Decision: drop python 3.9")
    assert len(groups(moments, StaticEmbedder().embed([moment.headline for moment in moments]))) == 3


def test_spelling_raises_similarity():
    unit = unit_rows(np.array([[1, 0], [1, 1], [1, -1]], dtype="f"))
    pairs = similarities(["run golangci", "golangci first", "tabs please"], unit, Miner())
    assert pairs[0, 1] > pairs[0, 2] + 0.1


def test_centring_parts_what_an_embedder_puts_close_together():
    names = [f"{thing}{n}x" for thing in THINGS for n in "abcdefghijklmnopqrst"]
    vectors = np.hstack([np.eye(len(names)), np.ones((len(names), 1))])
    assert len(groups(logged(*names), vectors)) == len(names)
    assert len(groups(logged(*names), vectors, miner=Miner(off=frozenset({"centring"})))) < 0.75 * len(names)


def test_levels_find_a_rule_in_loose_wordings():
    texts = ["never log card numbers", "always mask the card in receipts", "don't store a card anywhere"]
    moments = find_moments([turn(text, f"s{n}") for n, text in enumerate(texts)])
    vectors = np.hstack([np.eye(3), np.full((3, 1), 1.3)])
    assert len(groups(moments, vectors)) == 1
    assert len(groups(moments, vectors, miner=Miner(off=frozenset({"levels"})))) == 3


@pytest.mark.parametrize(("far_pair", "joined"), [(0.5, True), (OPPOSED, False)])
def test_a_stray_joins_a_near_group_but_not_its_opposite(far_pair, joined):
    pairs = np.full((3, 3), 0.8, dtype="f")
    pairs[0, 2] = pairs[2, 0] = far_pair
    block = Block(Wordings([[moment] for moment in logged("a", "b", "c")], pairs, Miner()), ())
    assert _gather_strays(block, [Group([0, 1], {})], {0, 1}) == ({2} if joined else set())


@pytest.mark.parametrize("assist", SIGNALS)
def test_each_signal_pulls_the_way_that_its_note_says_and_can_be_switched_off(assist):
    found = SIGNALS
    change = effects(found | {assist: found[assist] + 1}, Miner())[assist] - effects(found, Miner())[assist]
    assert (change > 0) == (assist not in ("routine", "fragments", "terse", "names", "topic", "crowd"))
    assert set(effects(found, Miner(off=frozenset({assist})))) == set(found) - {assist}


def test_blocks_are_bounded_and_keep_neighbours_together():
    draw = np.random.default_rng(0)
    topics = np.arange(600) % 60
    unit = unit_rows((draw.normal(size=(60, 32))[topics] + 0.1 * draw.normal(size=(600, 32))).astype("f"))
    parts = blocks(unit, 100)
    assert sorted(np.concatenate(parts)) == list(range(600))
    assert max(map(len, parts)) <= 100
    assert sum(len(set(topics[rows])) for rows in parts) == 60


def test_the_static_embedder_gives_unit_rows_whatever_the_case():
    upper, lower, empty, odd = StaticEmbedder().embed(["Use UV", "use uv", "", "\ud800"])
    assert np.array_equal(upper, lower)
    assert np.linalg.norm([upper, empty, odd], axis=1) == pytest.approx([1, 0, 1])


def test_missing_weights_name_the_remedy(monkeypatch):
    monkeypatch.setattr(static, "find_spec", lambda name: None)
    with pytest.raises(ModelError, match="force-reinstall"):
        static._load.__wrapped__()


def test_embedding_in_chunks_caches_the_same_vectors(tmp_path, monkeypatch):
    monkeypatch.setattr(cached, "_CHUNK", 2)
    model = EmbeddingModel("static", StaticEmbedder())
    with Store.open(tmp_path) as store:
        matrix, cache = cached.embed_cached(store, model, RULES)
        store.apply(cache)
        again, cache = cached.embed_cached(store, model, RULES)
    assert np.array_equal(matrix, StaticEmbedder().embed(RULES))
    assert np.array_equal(matrix, again)
    assert not cache.vectors
