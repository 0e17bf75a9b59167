"""`projects merge`, and taking it back."""

import pytest

from consolidate.store import tables
from consolidate.store.database import Store
from support.command import ask, consolidate
from support.projects import project, run, session, sessions_by_project
from support.sessions import record
from support.world import OTHER_RULE, RULE, said, snapshot, store_folder, write_rows

TAUGHT = "Write the changelog in the past tense"
SHARED = "Rename the Okavango helper to something plain"


def rows():
    """Return all that is not bookkeeping, and the person's files in the store."""
    skipped = {"clusters", "progress", "revisions", "journal", "project_hints", "turn_numbers"}
    with Store.open(store_folder()) as store:
        assert store.execute("PRAGMA foreign_key_check") == []
        names = ["projects", *(each.name for each in tables.of_projects(store) if each.name not in skipped)]
        found = {name: sorted(map(repr, store.execute(f"SELECT * FROM {name}"))) for name in names}
    files = snapshot(store_folder() / "rules")
    return found | {path: data for path, data in files.items() if data and path.name != "lessons.pl"}


def store_holds(text):
    return any(text.encode() in (data or b"") for data in snapshot(store_folder()).values())


@pytest.fixture
def pair(home):
    """Two projects with a verdict, a lesson, a note and a fact each, and one turn in common."""
    folders = project(home / "w/shop"), project(home / "x/till")
    for folder, rule in zip(folders, (RULE, OTHER_RULE), strict=True):
        for n in range(3):
            session(f"{folder.name}{n}", folder, text=rule, day=n + 1)
        session("both-of-them", folder, text=SHARED)
    run()
    for folder, verdict in zip(folders, ("accept", "reject"), strict=True):
        where = ("--project", folder)
        consolidate(verdict, ask("candidates", *where)[0]["id"], *where)
        consolidate("teach", f"{TAUGHT} for {folder.name}", *where)
        consolidate("remember", f"The {folder.name} opens at nine", *where)
        consolidate("facts", "add", folder.name, "repository", f"acme/{folder.name}", *where)
        consolidate("ingest", folder / "docs", *where)
    run()
    return folders


def test_everything_is_kept_and_a_duplicate_counts_once(pair):
    shop, till = pair
    [before] = ask("projects", "--project", till)
    merged = ask("projects", "merge", shop, till)
    assert [merged] == ask("projects")
    assert (merged["id"], merged["name"], merged["turns"], merged["lessons"]) == (
        before["id"],
        str(till),
        7,
        3,
    )
    run()
    assert sorted(each["status"] for each in ask("candidates", "--all")) == ["accepted", "rejected"]
    assert len(ask("facts", "--project", shop)) == 2
    assert consolidate("search", "opens at nine").out.count("opens at nine") == 2
    assert ask("issues", "list", "--agent", "person", "--status", "open") == []


def test_undo_is_exact(pair):
    before = rows()
    consolidate("projects", "merge", *pair)
    consolidate("undo")
    assert rows() == before


def test_undo_after_a_run_and_a_second_merge(home, pair):
    shop, till = pair
    session("blog", blog := project(home / "w/blog"))
    run()
    before = [ask(*command) for command in (["projects"], ["lessons"], ["candidates", "--all"], ["facts"])]
    for source, into in ((shop, till), (till, blog)):
        consolidate("projects", "merge", source, into)
        run()
    consolidate("undo")
    consolidate("undo")
    run()
    after = [ask(*command) for command in (["projects"], ["lessons"], ["candidates", "--all"], ["facts"])]
    assert after == before


def test_a_candidate_that_needed_both_goes_with_the_undo(home):
    for n, name in enumerate(("shop", "shop", "till")):
        session(f"s{n}", f"/gone/{name}", day=n + 1)
    run()
    consolidate("projects", "merge", "/gone/shop", "/gone/till")
    run()
    assert len(ask("candidates")) == 1
    consolidate("undo")
    assert (ask("candidates"), sessions_by_project()) == ([], {"/gone/shop": 2, "/gone/till": 1})


@pytest.mark.parametrize("order", [("log", "/gone/shop"), ("/gone/shop", "log")])
def test_a_verdict_survives_when_its_turns_have_other_keys_there(home, order):
    log = write_rows(home / "log.jsonl", said(RULE))
    own = write_rows(home / "own.jsonl", [record(RULE, f"s{n}", "/gone/shop", day=n) for n in (1, 2, 3)])
    consolidate("run", "--all", "--source", log, "--source", own)
    consolidate("reject", ask("candidates", "--project", order[0])[0]["id"], "--project", order[0])
    before = rows()
    assert ask("projects", "merge", *order)["turns"] == 3
    consolidate("undo")
    assert rows() == before
    consolidate("projects", "merge", *order)
    run()
    assert [(each["status"], each["sessions"]) for each in ask("candidates", "--all")] == [("rejected", 3)]


def test_a_table_added_later_is_merged_too(pair):
    with Store.open(store_folder()) as store:
        store.execute(
            "CREATE TABLE later (project TEXT REFERENCES projects ON DELETE CASCADE, id, PRIMARY KEY (project, id))"
        )
        store.execute_many(
            "INSERT INTO later VALUES (?, ?)", [(str(each), n) for each in pair for n in (0, each.name)]
        )
    before = rows()
    consolidate("projects", "merge", *pair)
    assert rows()["later"] == sorted(repr((str(pair[1]), n)) for n in (0, "shop", "till"))
    consolidate("undo")
    assert rows() == before


@pytest.mark.parametrize("what", [("session", "both-of-them"), ("phrase", "okavango"), ("project", "{}")])
def test_forget_reaches_what_undo_keeps(pair, what):
    consolidate("projects", "merge", *pair)
    consolidate("forget", what[0], what[1].format(pair[0]), "--yes")
    assert not store_holds("Okavango")
    if what[0] == "project":
        assert not any(store_holds(text) for text in (TAUGHT, "acme/shop", *map(str, pair)))
    else:
        consolidate("undo")
        assert list(sessions_by_project().values()) == [3, 3]


def test_a_dry_run_changes_nothing(pair):
    before = snapshot(store_folder())
    assert ask("projects", "merge", *pair, "--dry-run")["sessions"] == 7
    assert snapshot(store_folder()) == before


def test_bad_names(pair):
    shop, _ = pair
    for names in (("nowhere", shop), (shop, "nowhere")):
        assert "no project nowhere" in consolidate("projects", "merge", *names, code=1).err
    assert "one project already" in consolidate("projects", "merge", shop / "docs", shop, code=2).err
