import json
import os
import shlex
import sys
import time
from pathlib import Path

import pytest

from consolidate.core.issues import run_agents
from support.command import ask, at_terminal, consolidate, finish, start
from support.memory import remember_all, upkeep
from support.world import TableEmbedder, context_for, repository, snapshot, store_folder, write_rows

NOTE = "The staging database is restored every night"
SHORT, LONG = "The gateway timeout is 30 seconds", "The gateway timeout is 60 seconds"
DAY = 86400


@pytest.fixture(autouse=True)
def project(home, monkeypatch):
    monkeypatch.chdir(folder := repository(home / "shop"))
    return folder


@pytest.fixture
def docs(project):
    (folder := project / "docs").mkdir()
    (folder / "refunds.md").write_text(
        "# Refunds\n\nRefunds take thirty days.\n\n## Limits\n\nAt most 500 euros.\n"
    )
    (folder / "office.txt").write_text("The office closes at six.\n")
    return folder


def statuses():
    return sorted(memory["status"] for memory in ask("memories"))


def texts(query):
    return [result["text"] for result in ask("search", query)["results"]]


def exported(kind):
    return [row for row in map(json.loads, consolidate("export").out.splitlines()) if row["type"] == kind]


def stored_bytes():
    return b"".join(content for content in snapshot(store_folder()).values() if content)


def test_remember_list_show_and_search():
    saved = ask("remember", "-", "--tag", "db,ops", "--entity", "Postgres", stdin=NOTE)
    [listed] = ask("memories")
    assert (listed["content"], listed["status"], listed["use_count"], listed["tags"]) == (
        NOTE,
        "active",
        0,
        ["db", "ops"],
    )
    assert listed["score"] == pytest.approx(1, abs=0.001)
    assert (
        ask("search", "postgres")["results"][0].items()
        >= {"id": saved["id"], "text": NOTE, "source": "note"}.items()
    )
    for command in (["memories"], ["memories", "show", saved["id"][:5]], ["search", "staging", "database"]):
        assert NOTE in consolidate(*command).out
    assert ask("memories", "use", saved["id"])["use_count"] == 1
    assert "There is no memory zz" in consolidate("memories", "show", "zz", code=1).err


def test_a_long_result_is_shown_from_where_it_matches():
    consolidate("remember", "Some words of no interest. " * 40 + NOTE)
    assert NOTE in consolidate("search", "staging restored every night").out


def test_reading_an_empty_store_does_not_create_it():
    for command in (
        ["memories"],
        ["search", "x"],
        ["export"],
        ["where"],
        ["memories", "log"],
        ["memories", "questions"],
    ):
        consolidate(*command)
    assert not store_folder().exists()


def test_plain_undo_takes_back_the_upkeep_that_a_run_showed():
    consolidate("remember", NOTE)
    consolidate("remember", NOTE)
    assert "2 notes merged" in consolidate("run", "--all").err
    assert statuses() == ["active", "archived", "archived"]
    consolidate("undo")
    consolidate("run", "--all")
    assert statuses() == ["active", "active"]
    consolidate("undo")
    assert statuses() == ["active", "archived"]


def test_background_upkeep_does_not_come_between_an_answer_and_its_undoing(store):
    consolidate("remember", NOTE)
    consolidate("remember", NOTE)
    consolidate("teach", "Use uv, not pip")
    run_agents(context_for(store))
    assert ask("undo")["undone"] == "teach"
    [merge] = [change for change in ask("memories", "log") if change["action"] == "merge"]
    assert "merge" in consolidate("memories", "log").out
    consolidate("memories", "undo", merge["id"])
    assert statuses() == ["active", "active"]


def test_a_wrong_note_can_be_archived_and_brought_back():
    saved = ask("remember", NOTE)
    consolidate("memories", "archive", saved["id"])
    assert texts("staging") == []
    consolidate("memories", "archive", saved["id"], code=2)
    consolidate("undo")
    assert texts("staging") == [NOTE]


def test_review_asks_about_a_contradiction_and_undo_asks_again():
    consolidate("remember", SHORT)
    consolidate("remember", LONG)
    assert "1 question" in consolidate("run", "--all").err
    assert SHORT in at_terminal("review", answers=[("Which is right?", "n")])
    assert texts("timeout") == [LONG]
    consolidate("undo")
    [question] = ask("memories", "questions")
    assert "older|newer|both" in consolidate("memories", "questions").out
    consolidate("memories", "answer", question["issue"], "yes", code=2)
    consolidate("memories", "answer", question["issue"], "older")
    assert texts("timeout") == [SHORT]
    consolidate("memories", "answer", question["issue"], "older", code=1)


@pytest.mark.parametrize(
    "notes",
    [
        ("Noor leads the payments team", "Felix leads the payments team"),
        ("Noor owns the billing service", "The billing service is owned by Felix"),
        ("Clean up with git branch -d", "Clean up with git branch -D"),
    ],
)
def test_notes_that_differ_in_a_name_or_a_flag_are_not_merged(notes):
    for text in notes:
        consolidate("remember", text)
    consolidate("run", "--all")
    assert statuses() == ["active", "active"]


def test_review_without_a_terminal_shows_a_contradiction_and_how_to_answer():
    consolidate("remember", SHORT)
    consolidate("remember", LONG)
    consolidate("run", "--all")
    shown = consolidate("review").out
    assert all(part in shown for part in (SHORT, LONG, "consolidate memories answer"))
    assert "accept" not in shown


def test_review_shows_the_notes_of_an_unsure_merge(store):
    other = "Every night the staging database gets restored"
    context = context_for(store, TableEmbedder({NOTE: [1, 0], other: [0.76, 0.65]}))
    remember_all(context, NOTE, other)
    upkeep(context)
    assert other in at_terminal("review", answers=[("Merge them?", "n")])
    consolidate("run", "--all")
    assert (statuses(), ask("memories", "questions")) == (["active", "active"], [])


def test_dry_runs_change_nothing(docs, home, monkeypatch):
    monkeypatch.setenv("CONSOLIDATE_MEMORY_VAULT", str(home / "vault"))
    monkeypatch.setenv("CONSOLIDATE_MEMORY_QUERY_LOG", "1")
    for _ in range(2):
        consolidate("memories", "use", ask("remember", NOTE)["id"])
    answer = ask("search", "staging")["answer_id"]
    consolidate("feedback", answer, "down", "--correction", "Weekly")
    rows = write_rows(home / "memories.jsonl", [{"id": "a", "content": SHORT}])
    before = snapshot(home.parent)
    for command in (
        *(
            ["remember", LONG],
            ["ingest", docs],
            ["import", rows],
            ["search", "staging"],
            ["feedback", answer, "up"],
        ),
        *(["reindex"], ["memories", "answer", 1, "yes"], ["ask", "staging", "--with", "command:false"]),
    ):
        consolidate(*command, "--dry-run")
    assert "+## Content" in consolidate("run", "--all", "--dry-run").out
    assert snapshot(home.parent) == before


def test_ingest_follows_changes_and_keeps_ids_stable(docs):
    (docs / "node_modules").mkdir()
    (docs / "node_modules/x.md").write_text("Not ours")
    (docs.parent / "private.txt").write_text("Not given")
    (docs / "link.txt").symlink_to(docs.parent / "private.txt")
    assert ask("ingest", docs) == {"read": 2, "unchanged": 0, "removed": 0, "chunks": 3, "problems": []}
    before = {row["title"]: row for row in exported("chunk")}
    described = {
        "source_path": str(docs / "refunds.md"),
        "source_type": "markdown",
        "module": "docs",
        "layer": "source",
    }
    assert before["Limits"].items() >= described.items()
    assert ask("ingest", docs)["unchanged"] == 2

    (docs / "refunds.md").write_text((docs / "refunds.md").read_text().replace("thirty", "twelve"))
    (docs / "office.txt").unlink()
    consolidate("run", "--all")
    after = {row["title"]: row["id"] for row in exported("chunk")}
    assert (after.keys(), after["Limits"]) == ({"Refunds", "Limits"}, before["Limits"]["id"])
    assert texts("thirty days")[0] == "Refunds take twelve days."
    assert "2 chunks" in consolidate("memories").out

    consolidate("ingest", "--remove", docs / "refunds.md", code=2)
    assert ask("ingest", "--remove", docs)["chunks"] == 0


def test_ingest_leaves_out_what_git_ignores_unless_it_is_named(project, docs):
    def indexed():
        return {Path(row["source_path"]).name for row in exported("chunk")}

    for name in ("build/site.html", "private.md", "kept.txt"):
        (docs / name).parent.mkdir(exist_ok=True)
        (docs / name).write_text(f"This is {name}")
    consolidate("ingest", docs)
    assert len(indexed()) == 5
    (project / ".gitignore").write_bytes(b"\xef\xbb\xbfbuild/\r\n!\r\n[z-a]\r\n*.txt\r\n/docs/private.md\r\n")
    (docs / ".gitignore").write_text("!kept.txt\n")
    consolidate("ingest")
    assert indexed() == {"refunds.md", "kept.txt"}
    consolidate("ingest", docs / "build", docs / "private.md")
    assert indexed() == {"refunds.md", "kept.txt", "site.html", "private.md"}


def test_a_bad_file_is_named_and_the_rest_goes_in(docs):
    (docs / "broken.json").write_text('{"a": ')
    os.mkfifo(docs / "pipe.txt")
    outcome = consolidate("ingest", docs, "missing.md", code=1)
    assert all(name in outcome.err for name in ("broken.json", "pipe.txt", "missing.md"))
    assert len(exported("chunk")) == 3
    (docs / "pipe.txt").unlink()
    (docs / "broken.json").write_text('{"a": 1}')
    assert not any(agent["deferred"] for agent in ask("run", "--all")["agents"])
    assert len(exported("chunk")) == 4


def test_reindex_rebuilds_what_is_derived(docs, store):
    consolidate("ingest", docs)
    consolidate("remember", NOTE)
    before = [ask("search", query)["results"] for query in ("refund", "staging")]
    store.execute("DELETE FROM memory_index; DELETE FROM memories WHERE kind = 'document'")
    store.execute("UPDATE vectors SET vector = zeroblob(1024)")
    assert ask("reindex")["chunks"] == 3
    assert [ask("search", query)["results"] for query in ("refund", "staging")] == before


def test_a_correction_outranks_the_rest_where_it_is_relevant(docs, home, monkeypatch):
    monkeypatch.setenv("CONSOLIDATE_MEMORY_CORRECTIONS", str(home / "fixes"))
    folder = Path(ask("where")["corrections"])
    assert folder.parent == home / "fixes"
    folder.mkdir(parents=True)
    (folder / "a.md").write_text(
        "---\ntitle: Refund period\nmodule: billing\n---\nMoney is returned within a fortnight.\n"
    )
    consolidate("run", "--all")
    [row] = exported("chunk")
    assert (row["layer"], row["title"], row["module"]) == ("operator", "Refund period", "billing")
    consolidate("ingest", docs)
    assert texts("how many days do refunds take")[0] == "Money is returned within a fortnight."
    assert texts("Refunds take thirty days")[0] == "Money is returned within a fortnight."
    assert texts("when does the office close")[0] == "The office closes at six."


def test_a_correction_from_feedback_takes_effect_once_approved(docs, home, monkeypatch):
    monkeypatch.setenv("CONSOLIDATE_MEMORY_LOGS", str(home / "logs"))
    consolidate("ingest", docs)
    query, right = "how long: do refunds take?", "A fortnight."
    issue = ask("feedback", ask("search", query)["answer_id"], "down", "--correction", right)["issue"]
    consolidate("run", "--all")
    assert right not in texts(query)
    assert right in consolidate("memories", "questions").out
    consolidate("memories", "answer", issue, "yes")
    assert texts(query)[0] == right
    assert (home / "logs/feedback.jsonl").exists()
    consolidate("undo")
    consolidate("memories", "answer", issue, "no")
    consolidate("run", "--all")
    assert right not in texts(query)


def test_import_takes_the_last_line_and_names_the_bad_ones(home):
    now = time.time()
    rows = [
        {"id": "a", "content": "First"},
        {
            "id": "a",
            "content": NOTE,
            "use_count": 5,
            "last_used": now - 7 * DAY,
            "meta": {"tags": ["db"], "source": None},
        },
        {"id": "b", "content": "Deleted"},
        {"id": "b", "_deleted": True},
        {"id": "c", "content": SHORT, "last_used": now - 30 * DAY, "embed": [0.1], "review_count": 0},
        {"id": "d"},
        {"id": "e", "content": "x", "last_used": "soon"},
        [1],
        {"id": "f", "content": " "},
    ]
    with write_rows(home / "old/memories.jsonl", rows).open("a") as file:
        file.write('{"id": "cut')
    pairs = [
        {"id": end, "from_memory_id": "a", "to_memory_id": end, "relation_type": "causes"} for end in "bcz"
    ]
    write_rows(home / "old/relations.jsonl", pairs)
    done = ask("import", home / "old", code=1)
    assert (done["memories"], done["relations"], len(done["problems"])) == (2, 1, 6)
    assert "memories.jsonl, line 6, was left out: content: Field required" in done["problems"][0]
    assert {m["id"]: round(m["score"], 3) for m in ask("memories")} == {"a": 0.582, "c": 0.001}
    assert [issue["priority"] for issue in ask("issues", "list")] == [0]
    assert "a causes c" in consolidate("memories", "show", "a").out
    consolidate("run", "--all")
    assert (
        ask("import", home / "old", code=1).items() >= {"memories": 0, "relations": 0, "unchanged": 2}.items()
    )
    assert statuses() == ["active", "archived"]


def test_importing_a_grown_file_applies_its_edits_uses_and_deletions(home):
    path = write_rows(home / "m.jsonl", [{"id": key, "content": f"Note {key}"} for key in "abc"])
    consolidate("import", path)
    more = [
        {"id": "a", "content": NOTE},
        {"id": "b", "content": "Note b", "use_count": 2},
        {"id": "c", "_deleted": True},
    ]
    for _ in range(2):
        consolidate("import", write_rows(path, more, "a"))
    assert [(m["content"], m["reason"], m["use_count"]) for m in ask("memories")] == [
        ("Note a", "superseded", 0),
        ("Note b", None, 2),
        ("Note c", "withdrawn", 0),
        (NOTE, None, 0),
    ]


def test_an_import_can_be_undone_and_made_again(home):
    path = write_rows(home / "m.jsonl", [{"id": "a", "content": NOTE}])
    consolidate("import", path)
    consolidate("undo")
    assert texts("staging") == []
    consolidate("import", path)
    assert texts("staging") == [NOTE]


ROWS = [{"id": "a", "content": "Café one", "meta": {"tags": ["x"]}}, {"id": "b", "content": "Two"}]
LINES = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in ROWS)


@pytest.mark.parametrize(
    "content",
    [
        *(LINES.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "cp1252")),
        LINES.replace("\n", "\r\n\r\n").encode(),
        json.dumps(ROWS).encode(),
        json.dumps(ROWS, indent=2).encode(),
        "\n".join(json.dumps(row, indent=4) for row in ROWS).encode(),
    ],
    ids=["bom", "utf-16", "cp1252", "crlf", "array", "indented array", "indented"],
)
def test_import_reads_a_file_however_it_was_saved(home, content):
    (home / "m.jsonl").write_bytes(content)
    consolidate("import", home / "m.jsonl")
    assert [(m["content"], m["tags"]) for m in ask("memories")] == [("Café one", ["x"]), ("Two", [])]


def test_import_names_what_it_cannot_read(home):
    (home / "m.gz").write_bytes(b"\x1f\x8b\x08")
    outcome = consolidate("import", home / "m.gz", home / "none.jsonl", code=1)
    assert "Unpack" in outcome.err
    assert "none.jsonl" in outcome.err
    consolidate("import", home, code=2)


def test_export_holds_every_table_and_its_notes_can_be_imported(docs, home):
    consolidate("teach", "Use uv, not pip")
    consolidate("ingest", docs)
    for _ in range(2):
        consolidate("remember", NOTE, "--tag", "db")
    consolidate("run", "--all")
    (path := home / "all.jsonl").write_text(consolidate("export").out)
    kinds = {json.loads(line)["type"] for line in path.read_text().splitlines()}
    assert kinds >= {
        "memory",
        "chunk",
        "relation",
        "lesson",
        "lesson_version",
        "issue",
        "project",
        "memory_change",
    }
    assert ask("import", path, "--store", home / "second").items() >= {"memories": 3, "relations": 2}.items()
    ours, theirs = (
        ask("memories", "--kind", "note", "--store", each) for each in (store_folder(), home / "second")
    )
    fields = ("id", "content", "status", "tags", "reason", "successor", "created_at")
    assert [[m[name] for name in fields] for m in theirs] == [[m[name] for name in fields] for m in ours]


def test_no_secret_is_stored_or_logged(docs, home, monkeypatch):
    secret = "FAKE" + "pw9x"
    url = f"postgres://app:{secret}@db/x"
    monkeypatch.setenv("CONSOLIDATE_MEMORY_QUERY_LOG", "1")
    (docs / "a.md").write_text(f"# {url}\n\nConnect to {url}")
    (docs / "a.json").write_text(json.dumps({"db": {"password": secret}}))
    meta = {"tags": [url], "source": url, "context": url, "extra": {"password": secret, "urls": [url]}}
    consolidate("import", write_rows(home / "m.jsonl", [{"id": "a", "content": url, "meta": meta}]))
    consolidate("remember", url, "--tag", url, "--entity", url, "--key", url)
    consolidate("ingest", docs)
    consolidate("feedback", ask("search", url)["answer_id"], "down", "--comment", url, "--correction", url)
    consolidate("run", "--all")
    assert secret.lower().encode() not in stored_bytes().lower()


def test_a_key_with_a_blank_line_and_a_passphrase_are_not_stored(docs):
    body, kind = "lQdGBGVtLw7onLRnrq0IzW7yWR7QkrmBL7jTKEn5uqKhbwKfBstIs", "PGP PRIVATE " + "KEY BLOCK"
    for name in ("key.md", "key.txt"):
        (docs / name).write_text(
            f"-----BEGIN {kind}-----\n\n{body}\n-----END {kind}-----\n\nIt signs releases.\n"
        )
    (docs / "db.json").write_text(json.dumps({"pass" + "word": "mauve otter 9 pylon"}))
    consolidate("ingest", docs)
    assert texts("signs releases")[0] == "[redacted]\n\nIt signs releases."
    assert [secret for secret in (body, "otter") if secret.encode() in stored_bytes()] == []


def test_forget_erases_a_phrase_from_memories_and_it_is_not_ingested_again(docs):
    (docs / "a.md").write_text("Zanzibar is the code name")
    consolidate("ingest", docs)
    consolidate("remember", NOTE, "--tag", "zanzibar")
    consolidate("remember", NOTE)
    consolidate("run", "--all")
    consolidate("feedback", ask("search", "zanzibar")["answer_id"], "up")
    consolidate("forget", "phrase", "Zanzibar", "--yes")
    consolidate("reindex")
    consolidate("run", "--all")
    assert b"zanzibar" not in stored_bytes().lower()
    assert texts("staging database") == [NOTE]


def test_runs_at_once_merge_each_cluster_once(home):
    rows = [{"id": f"{n}-{copy}", "content": f"fact{n}"} for n in "abcdefghijkl" for copy in range(2)]
    consolidate("import", write_rows(home / "m.jsonl", rows))
    for process in [start("run", "--all") for _ in range(3)]:
        finish(process)
    assert statuses() == ["active"] * 12 + ["archived"] * 24


def model(home, reply):
    script = f"import sys; open({str(home / 'prompt')!r}, 'w').write(sys.stdin.read()); print({reply!r})"
    return "command:" + shlex.join([sys.executable, "-c", script])


def test_ask_answers_from_numbered_sources_and_an_up_falls_on_those_cited(home):
    consolidate("remember", SHORT)
    consolidate("remember", "The gateway is run by the platform team")
    asked = ask("ask", "gateway timeout", "--with", model(home, "The platform team, see `rows[9]` [2]."))
    assert f'[1] (note) "{SHORT}"' in (home / "prompt").read_text()
    assert (asked["answered"], [source["cited"] for source in asked["sources"]]) == (True, [False, True])
    consolidate("feedback", asked["answer_id"], "up")
    assert [memory["use_count"] for memory in ask("memories")] == [0, 1]
    assert "[1] " in consolidate("ask", "gateway timeout", "--with", model(home, "30 seconds [1]")).out


@pytest.mark.parametrize("reply", ["NO_ANSWER", "Probably a minute."])
def test_ask_gives_no_answer_that_the_sources_do_not_hold(home, reply):
    consolidate("remember", SHORT)
    assert consolidate("ask", "gateway owner", "--with", model(home, reply)).out.startswith(
        "The sources hold no answer"
    )


def test_ask_needs_a_model_and_sources_and_refuses_an_invented_citation(home):
    consolidate("ask", "anything", code=2)
    assert ask("ask", "anything", "--with", model(home, "Yes [1]"))["answered"] is False
    assert not (home / "prompt").exists()
    consolidate("remember", SHORT)
    assert "[7]" in consolidate("ask", "timeout", "--with", model(home, "A minute [7]"), code=1).err
