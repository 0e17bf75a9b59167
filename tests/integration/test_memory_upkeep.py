import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from consolidate.core import workspace
from consolidate.core.issues import run_agents
from consolidate.core.questions import Answer
from consolidate.errors import NotFoundError, UsageError
from consolidate.lessons import editing
from consolidate.memory import notes as memories
from consolidate.memory import undo
from consolidate.memory.documents.ingesting import reindex
from consolidate.memory.questions import MemoryQuestion
from consolidate.memory.upkeep.merging import comparable
from consolidate.queue import queries
from consolidate.service.questions import answer, waiting
from consolidate.store import memories as stored
from consolidate.store.database import Store
from consolidate.store.upkeep import MarkClustered
from support.memory import configured, found, fresh, links, live, remember_all, upkeep
from support.world import Clock, TableEmbedder, context_for, repository, snapshot

NIGHTLY = "The staging database is restored from a snapshot every night"
REWORDED = "Every night the staging database gets restored from a snapshot"
SHORT, LONG = "The gateway timeout is 30 seconds", "The gateway timeout is 60 seconds"


@pytest.fixture
def context(store, clock):
    return context_for(store, clock=clock)


@pytest.fixture
def vaulted(context, home):
    return configured(context, vault=home / "vault")


def issues_of(context, agent):
    return queries.find(context.store, context.clock(), agent=agent)


def questions(context):
    return waiting(context, of=MemoryQuestion)


def undo_last(context, action):
    change = next(c for c in undo.list_changes(context, 99) if c.action == action and not c.undone)
    return undo.undo_change(context, change.id)


class Alike:
    """Gives all texts one vector, so that only their words can keep them apart."""

    def embed(self, texts):
        return [[1.0, 0.0]] * len(texts)


def test_with_no_memories_nothing_is_written_or_embedded(store):
    context = context_for(store, embedder := TableEmbedder())
    workspace.project_to_write(context)
    before = store.value("SELECT total_changes()")
    upkeep(context)
    assert (store.value("SELECT total_changes()"), embedder.seen) == (before, [])


@pytest.mark.parametrize("model", ["exponential", "power_law", "two_component"])
def test_the_urgent_issue_is_filed_at_the_time_worked_out_on_saving(context, clock, model):
    context = configured(context, decay_model=model)
    [saved] = remember_all(context, NIGHTLY)
    assert stored.next_urgent(context.store) == saved.urgent_at
    clock.now = saved.urgent_at - 1
    upkeep(context)
    assert [issue.labels for issue in issues_of(context, "decay-analyzer")] == [("urgency:medium",)]
    clock.advance(1)
    upkeep(context)
    [urgent] = [issue for issue in issues_of(context, "decay-analyzer") if issue.priority == 0]
    assert urgent.result["memories"] == [
        {"memory_id": saved.id, "score": 0.1, "urgency": "high", "action": "gc"}
    ]
    assert (fresh(context, saved).live, stored.next_urgent(context.store)) == (True, None)
    assert upkeep(context)["decay-analyzer"].processed == 0


def test_a_use_or_another_model_moves_the_urgent_time(context, clock):
    [saved] = remember_all(context, NIGHTLY)
    clock.advance(days=1)
    used = memories.use(context, saved.id)
    assert used.urgent_at > saved.urgent_at + 86400
    upkeep(configured(context, decay_model="power_law"))
    assert stored.next_urgent(context.store) > used.urgent_at + 86400


def test_an_expired_note_is_archived_found_last_and_revived_by_a_use(context, clock):
    [old] = remember_all(context, NIGHTLY)
    clock.advance(days=14)
    remember_all(context, "A snapshot costs little")
    upkeep(context)
    assert fresh(context, old).reason == "expired"
    assert found(context, "staging database snapshot") == ["A snapshot costs little", NIGHTLY]
    assert memories.use(context, old.id).status == "active"
    assert found(context, "staging database snapshot")[0] == NIGHTLY


def test_a_much_used_note_and_a_lesson_outlast_neglect(context, clock, home, monkeypatch):
    monkeypatch.chdir(repository(home / "shop"))
    context = context_for(context.store, clock=clock)
    editing.teach(context, "Never drop the audit table")
    [saved] = remember_all(context, NIGHTLY)
    for _ in range(5):
        memories.use(context, saved.id)
    clock.advance(days=200)
    upkeep(context)
    assert fresh(context, saved).live
    assert [lesson.status for lesson in editing.list_lessons(context)] == ["active"]


def test_an_undone_expiry_stays_undone(context, clock):
    remember_all(context, NIGHTLY)
    clock.advance(days=30)
    upkeep(context)
    undo_last(context, "expire")
    upkeep(context)
    assert len(live(context)) == 1


def test_rewordings_merge_and_keep_everything(context):
    a = memories.remember(context, NIGHTLY, tags=["db"], entities=["Postgres"])
    b = memories.remember(context, REWORDED, tags=["ops"], entities=["staging"])
    memories.use(context, a.id)
    upkeep(context)
    [merged] = live(context)
    assert merged.content == f"{REWORDED}\n\n{NIGHTLY}"
    assert (merged.tags, merged.entities, merged.use_count) == (("db", "ops"), ("Postgres", "staging"), 1)
    assert merged.strength == pytest.approx(1.19, abs=0.01)
    assert {link.to_memory_id for link in links(context, merged, "consolidated_from")} == {a.id, b.id}
    assert found(context, "snapshot") == [merged.content]
    assert not any(report.processed for report in upkeep(context).values())


def test_any_number_of_exact_duplicates_merge_unasked_across_batches(context):
    remember_all(context, *[NIGHTLY] * 12)
    context.store.execute("UPDATE sqlite_sequence SET seq = 5000 WHERE name = 'memories'")
    remember_all(context, NIGHTLY.upper(), f" {NIGHTLY}. ")
    upkeep(context)
    assert ([memory.content for memory in live(context)], questions(context)) == ([NIGHTLY], [])


def test_a_merge_that_fails_half_way_changes_nothing(context, monkeypatch):
    remember_all(context, NIGHTLY, NIGHTLY)
    before = list(memories.list_memories(context))
    run_agents(context, "cluster-detector")
    monkeypatch.setattr(MarkClustered, "apply", lambda *_: 1 / 0)
    [report] = run_agents(context, "semantic-merge")
    assert report.failures
    assert list(memories.list_memories(context)) == before


WORDS = st.lists(
    st.sampled_from(["cache", "shard", "port", "80", "8080", "Ünï", "東京", "C++", "not"]),
    min_size=1,
    max_size=4,
).map(" ".join)
LABELS = st.lists(st.sampled_from(["a", "b", "Z z"]), unique=True)


@given(st.lists(st.tuples(WORDS, LABELS, LABELS), min_size=1, max_size=6), st.integers(0, 5))
def test_merges_lose_nothing_and_undoing_them_restores_every_note(home, notes, split):
    def state():
        return [memory.replace(apart=None) for memory in memories.list_memories(context)]

    with Store.open_scratch(home / "none") as store:
        context = context_for(store, Alike(), clock=Clock())
        saved = []
        for part in ([notes[0], *notes[:split]], [notes[0], *notes[split:]]):
            saved += [
                memories.remember(context, text, tags=tags, entities=names) for text, tags, names in part
            ]
            upkeep(context)
        assert len(live(context)) < len(saved)
        for source in saved:
            [heir] = stored.current(store, source.project, [source.id])
            assert heir.live
            assert f" {comparable(source.content)} " in f" {comparable(heir.content)} "
            assert set(source.tags) <= set(heir.tags)
            assert set(source.entities) <= set(heir.entities)
        # The oldest first, which takes back the merges that were built on it.
        while merges := [c for c in undo.list_changes(context, 99) if c.action == "merge" and not c.undone]:
            undo.undo_change(context, merges[-1].id)
        assert state() == saved
        upkeep(context)
        assert state() == saved


def test_notes_that_the_person_parted_stay_apart(context):
    a, b = remember_all(context, NIGHTLY, REWORDED)
    upkeep(context)
    memories.use(context, a.id)
    change = undo_last(context, "merge")
    assert [memory.use_count for memory in live(context)] == [1, 1]
    remember_all(context, NIGHTLY)
    reindex(context)
    upkeep(context)
    assert (len(live(context)), fresh(context, b).live) == (2, True)
    with pytest.raises(UsageError, match="already undone"):
        undo.undo_change(context, change.id)
    with pytest.raises(NotFoundError):
        undo.undo_change(context, 10**30)


def test_a_newer_fact_supersedes_the_older_and_nobody_is_asked(context):
    old, new = remember_all(context, SHORT, LONG, key="Timeout")
    upkeep(context)
    assert (live(context), questions(context), found(context, "timeout")) == ([new], [], [LONG])
    assert [link.to_memory_id for link in links(context, new, "supersedes")] == [old.id]
    with pytest.raises(UsageError, match="superseded"):
        memories.use(context, old.id)
    undo_last(context, "remember")
    assert found(context, "timeout") == [SHORT]


def test_a_newer_fact_supersedes_an_expired_one_too(context, clock):
    remember_all(context, SHORT, key="timeout")
    clock.advance(days=30)
    upkeep(context)
    remember_all(context, LONG, key="timeout")
    assert found(context, "timeout") == [LONG]


def test_merging_faded_notes_leaves_no_work_for_the_next_run(context, clock):
    remember_all(context, NIGHTLY, NIGHTLY)
    clock.advance(days=8)
    upkeep(context)
    assert not any(report.processed for report in upkeep(context).values())
    clock.advance(days=8)
    upkeep(context)
    assert live(context) == []


def test_facts_with_different_keys_are_neither_merged_nor_rivals(context):
    for key, text in {"eu": SHORT, "us": LONG, "asia": SHORT}.items():
        memories.remember(context, text, key=key)
    upkeep(context)
    assert (len(live(context)), questions(context)) == (3, [])


@pytest.mark.parametrize(("choice", "left"), [("older", [SHORT]), ("newer", [LONG]), ("both", [SHORT, LONG])])
def test_a_contradiction_goes_to_the_person_once(context, clock, choice, left):
    remember_all(context, SHORT, SHORT)
    clock.advance(1)
    remember_all(context, LONG)
    upkeep(context)
    [question] = questions(context)
    assert [memory.content for memory in question.notes] == [SHORT, LONG]
    answer(question, Answer(choice))
    upkeep(context)
    assert (sorted(memory.content for memory in live(context)), questions(context)) == (left, [])


@pytest.mark.parametrize("at_once", [True, False])
def test_a_vague_note_does_not_chain_two_that_contradict(store, at_once):
    context = context_for(store, Alike())
    for text in (SHORT, "There is a gateway timeout", LONG):
        remember_all(context, text)
        if not at_once:
            upkeep(context)
    upkeep(context)
    assert not any("30" in memory.content and "60" in memory.content for memory in live(context))
    assert [question.kind for question in questions(context)] == ["contradiction"]


def test_two_waiting_merges_do_not_join_notes_that_contradict(store):
    context = context_for(store, Alike())
    for text in ("There is a gateway timeout", SHORT, LONG):
        remember_all(context, text)
        run_agents(context, "cluster-detector")
    upkeep(context)
    assert [LONG in memory.content and SHORT in memory.content for memory in live(context)] == [False, False]
    assert {question.kind for question in questions(context)} == {"contradiction"}


def test_a_merge_whose_note_was_archived_meanwhile_is_dropped(context):
    a, b = remember_all(context, NIGHTLY, NIGHTLY)
    run_agents(context, "cluster-detector")
    memories.archive(context, a.id)
    upkeep(context)
    assert live(context) == [b]


def test_a_merged_memory_keeps_the_links_of_its_sources(context):
    other, _ = remember_all(context, "Lunch is catered", NIGHTLY, entities=["Acme", "Oslo"])
    upkeep(context)
    remember_all(context, REWORDED)
    run_agents(context, "cluster-detector")
    run_agents(context, "semantic-merge")
    merged = live(context)[-1]
    assert [link.pair for link in links(context, merged, "related")] == [{merged.id, other.id}]


def test_an_unsure_merge_waits_for_the_person(store):
    embedder = TableEmbedder({NIGHTLY: [1, 0], REWORDED: [0.76, 0.65]})
    context = context_for(store, embedder)
    remember_all(context, NIGHTLY, REWORDED)
    upkeep(context)
    upkeep(context)
    [question] = questions(context)
    assert (question.kind, len(live(context))) == ("merge", 2)
    assert answer(question, Answer("yes")).lines[0].text.startswith("Merged")
    assert len(live(context)) == 1


def test_each_cluster_has_a_cohesion_and_an_action_and_is_reported_once(store):
    texts = [f"The CSV importer {rest}" for rest in ("retries twice", "logs every row")]
    texts += [
        f"The map geocoder {rest}" for rest in ("answers slowly", "costs real money", "lacks rural roads")
    ]
    vectors = [[1, 0, 0, 0], [0.6, 0.8, 0, 0], [0, 0, 1, 0], [0, 0, 0.45, 0.9], [0, 0, -0.6, 0.8]]
    context = context_for(store, TableEmbedder(dict(zip(texts, vectors, strict=True))))
    remember_all(context, *texts)
    upkeep(context)
    store.execute("UPDATE memories SET clustered = 0")
    upkeep(context)
    clusters = [
        cluster for issue in issues_of(context, "cluster-detector") for cluster in issue.result["clusters"]
    ]
    assert [(c["action"], c["cohesion"]) for c in clusters] == [("link", 0.6), ("ignore", 0.0981)]
    assert store.value("SELECT count(*) FROM relations") == 1


def test_relations_come_from_shared_entities_and_never_reach_the_person(context):
    a = memories.remember(
        context, "Webhooks arrive out of order", entities=["Stripe", "Webhooks"], tags=["pay"]
    )
    b = memories.remember(
        context, "Verify the signature first", entities=["stripe"], tags=["pay", "security"]
    )
    c = memories.remember(context, "Lunch is catered", entities=["Stripe"], tags=["office"])
    upkeep(context)
    [link] = links(context, a, "related")
    assert (link.pair, link.strength, link.confidence) == ({a.id, b.id}, 0.5, 0.4)
    assert link.reasoning == "Both name stripe, and are tagged pay."
    assert (links(context, c, "related"), issues_of(context, "person")) == ([], [])
    undo_last(context, "link")
    upkeep(context)
    assert links(context, a, "related") == []


def test_an_entity_that_every_note_names_does_not_link_all_pairs(store):
    context = context_for(store, TableEmbedder())
    remember_all(context, *(f"word{n}" for n in range(60)), entities=["Acme"], tags=["all"])
    run_agents(context, "relationship-discovery")
    assert 60 <= store.value("SELECT count(*) FROM relations") <= 8 * 60


def test_a_later_run_looks_only_at_what_is_new(store):
    context = context_for(store, embedder := TableEmbedder())
    remember_all(context, *(f"topic{'x' * n} thing{'y' * n}" for n in range(30)))
    upkeep(context)
    store.execute("DELETE FROM vectors")
    embedder.seen.clear()
    remember_all(context, NIGHTLY)
    upkeep(context)
    assert embedder.seen == [NIGHTLY]


def front_matter(path):
    return yaml.safe_load(path.read_text(encoding="utf-8").split("\n---\n")[0])


def notes_in(context):
    return sorted(context.settings.memory.vault.rglob("*.md"))


def test_only_a_note_that_use_has_proved_goes_to_the_vault(vaulted):
    used = memories.remember(vaulted, NIGHTLY, entities=["Postgres: main"], tags=["data base", "2024"])
    remember_all(vaulted, SHORT)
    upkeep(vaulted)
    assert notes_in(vaulted) == []
    memories.use(vaulted, used.id)
    upkeep(vaulted)
    upkeep(vaulted)
    [path] = notes_in(vaulted)
    fields = front_matter(path)
    assert (fields["memory_id"], fields["tags"]) == (used.id, ["data-base", "_2024"])
    assert (fields["promotion_reason"], fresh(vaulted, used).status) == ("score_threshold", "promoted")
    assert "- [[Postgres main]]" in path.read_text()
    undo_last(vaulted, "promote")
    upkeep(vaulted)
    assert (notes_in(vaulted), fresh(vaulted, used).status) == ([], "active")


def test_a_strong_note_that_was_used_is_promoted_as_it_fades(vaulted, clock):
    memories.use(vaulted, memories.remember(vaulted, NIGHTLY, strength=2).id)
    clock.advance(days=10)
    upkeep(vaulted)
    assert [front_matter(path)["promotion_reason"] for path in notes_in(vaulted)] == ["strength_threshold"]


@pytest.mark.parametrize(
    "text", ["../../etc/passwd", "CON", "???", "---\na: [\n---", "長" * 300, "a\x1b[0m\u202e|b#c"]
)
def test_any_text_gets_a_safe_name_and_valid_front_matter(vaulted, text):
    memories.use(vaulted, (saved := memories.remember(vaulted, text)).id)
    upkeep(vaulted)
    [path] = notes_in(vaulted)
    assert path.parent.name == "memories"
    assert path.stem not in ("", "CON")
    assert path.name.isprintable()
    assert not set(path.name) & set('\\:*?"<>|#[]')
    assert front_matter(path)["memory_id"] == saved.id


def test_a_file_of_the_same_name_is_left_alone(vaulted, home):
    (mine := home / "vault/memories/the gateway timeout is 30 seconds.md").parent.mkdir(parents=True)
    mine.write_text("Mine")
    memories.use(vaulted, memories.remember(vaulted, SHORT).id)
    upkeep(vaulted)
    assert (len(notes_in(vaulted)), mine.read_text()) == (2, "Mine")


@pytest.mark.parametrize("edited", [False, True])
def test_a_successor_takes_over_the_note_unless_the_person_edited_it(vaulted, edited):
    memories.use(vaulted, memories.remember(vaulted, SHORT, key="timeout").id)
    upkeep(vaulted)
    [path] = notes_in(vaulted)
    if edited:
        path.write_text("Mine")
    memories.remember(vaulted, LONG, key="timeout")
    report = upkeep(vaulted)["ltm-promoter"]
    assert notes_in(vaulted) == [path]
    assert (path.read_text() == "Mine", LONG in path.read_text(), bool(report.notes)) == (
        edited,
        not edited,
        edited,
    )
    assert upkeep(vaulted)["ltm-promoter"].processed == 0


def test_undoing_a_merge_gives_the_source_its_note_back(vaulted):
    memories.use(vaulted, (first := memories.remember(vaulted, NIGHTLY)).id)
    upkeep(vaulted)
    remember_all(vaulted, REWORDED)
    upkeep(vaulted)
    assert [REWORDED in path.read_text() for path in notes_in(vaulted)] == [True]
    undo_last(vaulted, "merge")
    upkeep(vaulted)
    assert [front_matter(path)["memory_id"] for path in notes_in(vaulted)] == [first.id]


def test_lessons_go_to_the_vault_and_follow_their_status(store, home):
    context = configured(context_for(store, project_folder=repository(home / "shop")), vault=home / "vault")
    lesson = editing.teach(context, "Use `uv`, not pip").lesson
    upkeep(context)
    [path] = notes_in(context)
    assert (front_matter(path)["lesson_id"], "[[uv]]" in path.read_text()) == (lesson.id, True)
    editing.retire(context, lesson.id)
    upkeep(context)
    assert [front_matter(path)["status"] for path in notes_in(context)] == ["retired"]


def test_a_note_that_a_cut_off_run_wrote_is_not_written_twice(vaulted):
    memories.use(vaulted, memories.remember(vaulted, SHORT).id)
    upkeep(vaulted)
    vaulted.store.execute("DELETE FROM vault_notes; UPDATE memories SET status = 'active'")
    assert upkeep(vaulted)["ltm-promoter"].processed == 1
    assert len(notes_in(vaulted)) == 1


def test_a_vault_that_is_out_of_reach_is_not_made_up(context, home):
    context = configured(context, vault=home / "unmounted/vault")
    memories.use(context, memories.remember(context, SHORT).id)
    [report] = run_agents(context, "ltm-promoter")
    assert "out of reach" in report.failures[0].cause
    assert snapshot(home) == {}
