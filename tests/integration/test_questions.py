"""How candidates stand towards each other, lessons and instruction files, through the command."""

import pytest

from support.command import ask, at_terminal, consolidate
from support.world import OTHER_RULE, RULE, said

TABS, SPACES = "Indent with tabs", "Indent with spaces from now on"
PNPM, NPM = "Use pnpm, not npm", "Use npm, not pnpm"

pytestmark = pytest.mark.usefixtures("shop")


def statuses(command):
    return {each.get("headline") or each["text"]: each["status"] for each in ask(command, "--all")}


def test_a_pasted_log_is_no_evidence_and_a_rule_beside_it_is(run):
    pasted = f"The push failed:\n```\nuse --force, not -f\n```\nerror: use squash, not merge\n\n{RULE}"
    assert [each["headline"] for each in run(said(pasted, 5))] == [RULE]


def test_a_change_of_mind_is_asked_as_a_replacement(run, shop):
    [tabs] = run(said(TABS))
    consolidate("accept", tabs["id"])
    [spaces] = run(said(SPACES, first=10))
    assert spaces["question"] == f'In 3 sessions you ruled on "{SPACES}". Does it replace "{TABS}"? (y/n)'
    assert {entry["quote"] for entry in spaces["evidence"]} == {SPACES}
    assert f"Yes retires lesson {tabs['id']}" in consolidate("review").out

    consolidate("accept", spaces["id"])
    assert statuses("lessons") == {TABS: "retired", SPACES: "active"}
    assert [rule in (shop / "AGENTS.md").read_text() for rule in (TABS, SPACES)] == [False, True]
    assert run() == []

    consolidate("undo")
    assert statuses("lessons") == {TABS: "active", SPACES: "undone"}
    assert [rule in (shop / "AGENTS.md").read_text() for rule in (TABS, SPACES)] == [True, False]


def test_the_reverse_of_a_lesson_that_still_recurs_is_an_exception(run):
    lesson = ask("teach", PNPM)
    [npm] = run(said(NPM), said(PNPM, 2, first=10))
    assert npm["contradicts"] == {"lesson": lesson["id"], "text": PNPM, "replaces": False}
    assert f'Is it an exception to "{PNPM}"?' in npm["question"]
    assert ask("accept", npm["id"])["text"] == f'Exception to "{PNPM}": {NPM}'
    assert statuses("lessons")[PNPM] == "active"


def test_opposites_name_each_other_and_are_asked_as_a_choice(run):
    pnpm, npm = run(said(PNPM, 5), said(NPM, first=10))
    assert (pnpm["opposites"], npm["opposites"]) == ([npm["id"]], [pnpm["id"]])
    assert f'In 3 sessions you said the reverse: "{NPM}"' in consolidate("review").out
    screen = at_terminal("review", answers=[("[1], [2]", "2")])
    assert f'1. "{PNPM}", in 5 sessions' in screen
    assert f'2. "{NPM}", in 3 sessions' in screen
    assert statuses("candidates") == {PNPM: "rejected", NPM: "accepted"}


@pytest.mark.parametrize(
    ("answers", "expected"),
    [("n", ["rejected", "rejected"]), ("s", ["open", "open"]), ("ans", ["rejected", "open"])],
)
def test_a_choice_can_be_declined(run, monkeypatch, answers, expected):
    run(said(PNPM, 5), said(NPM, first=10))
    monkeypatch.setattr("consolidate.cli.commands.review.is_interactive", lambda: True)
    consolidate("review", stdin="\n".join(answers) + "\n")
    assert [statuses("candidates")[rule] for rule in (PNPM, NPM)] == expected


def test_a_written_rule_is_asked_first_and_a_yes_writes_nothing(run, shop):
    rows = said(OTHER_RULE, 8) + said(RULE, first=10)
    assert [each["headline"] for each in run(rows)] == [OTHER_RULE, RULE]
    content = "# Shop\n\n## Tools\n\n- **Always** install packages with `uv`,\n  never with pip. Prices are in euros.\n"
    (shop / "CLAUDE.md").write_text(content)
    first, second = run()
    line = "**Always** install packages with `uv`, never with pip. Prices are in euros."
    assert (first["written"], second["written"]) == ({"path": str(shop / "CLAUDE.md"), "text": line}, None)
    assert "Already written, still repeated" in consolidate("review").out

    assert "nothing was written" in consolidate("accept", first["id"]).out
    assert [each["id"] for each in run(said(RULE, first=20))] == [second["id"]]
    assert statuses("lessons") == {line: "active"}
    assert {path.name: path.read_text() for path in shop.glob("*.md")} == {"CLAUDE.md": content}


def test_a_rule_that_has_left_the_file_since_the_run_is_written(run, shop):
    (shop / "AGENTS.md").write_text(f"- {RULE}\n")
    [candidate] = run(said(RULE))
    (shop / "AGENTS.md").write_text("# Shop\n")
    consolidate("accept", candidate["id"])
    assert RULE in (shop / "AGENTS.md").read_text()


def test_the_reverse_of_a_written_rule_is_not_already_written(run, shop):
    (shop / "AGENTS.md").write_text(f"- {NPM}\n\n```\n{PNPM}\n```\n")
    assert run(said(PNPM))[0]["written"] is None


def test_a_rejection_lowers_similar_candidates_until_it_is_undone(run):
    rejected, similar = (
        "Always write the release notes in English",
        "Never mention ticket numbers in release notes",
    )
    found = run(said(rejected), said(similar, 8, first=4), said(RULE, first=15))
    before = [each["headline"] for each in found if each["headline"] != rejected]
    assert before == [similar, RULE]
    consolidate("reject", next(each["id"] for each in found if each["headline"] == rejected))
    assert [each["headline"] for each in ask("candidates")] == [RULE, similar]
    assert [each["headline"] for each in run(said("continue", first=25))] == [RULE, similar]
    consolidate("undo")
    assert [each["headline"] for each in ask("candidates") if each["headline"] != rejected] == before


def test_a_yes_to_a_fragment_opens_it_for_editing(run):
    run(said("in this repo we always run the linter before committing"))
    at_terminal("review", answers=[("[y]es", "y"), ("Rule: ", "\x15Lint before each commit")])
    assert statuses("lessons") == {"Lint before each commit": "active"}


def test_a_lesson_does_not_swallow_a_rule_that_only_resembles_it(run):
    ask("teach", "always run the linter before committing")
    rows = said("Always back up the database before migrating") + said(
        "run the linter before you commit", first=9
    )
    assert [each["headline"] for each in run(rows)] == ["Always back up the database before migrating"]


def test_explain_shows_the_trace_of_the_cluster_and_of_each_clause(run):
    [candidate] = run(said("всегда запускай линтер"))
    report = ask("explain", candidate["id"][:5])
    assert report["trace"][0] == "gate: 3 sessions of 3 needed, agreement 1.00 of 0.80"
    assert report["evidence"][0]["trace"][0] == "gloss: always run lint"
    assert "cohesion: 0.60 adds +" in consolidate("explain", candidate["id"], "--verbose").out
    plain = consolidate("explain", candidate["id"]).out
    assert "and 3 are needed" in plain
    assert "For it: " in plain
    assert "cohesion" not in plain
    assert "There is no candidate" in consolidate("explain", "zz", code=1).err


def test_explain_says_which_quote_was_cut_from_a_longer_sentence(run):
    rule = "make sure the changelog is updated"
    [candidate] = run(said(rule, 2), said(f"Fix the crash in the CSV importer and {rule}", 1, first=3))
    traces = [entry["trace"] for entry in ask("explain", candidate["id"])["evidence"]]
    assert sum("joints: cut from a longer sentence" in trace for trace in traces) == 1


def test_the_tail_waits_for_answers_but_a_plain_rule_does_not(run, monkeypatch):
    monkeypatch.setattr("consolidate.mining.standing.MOST_OPEN", 1)
    hints = ["can we keep the handlers free of SQL?", "name branches after the ticket", "sign your commits"]
    monkeypatch.setattr("consolidate.mining.standing._PLAIN", 1.0)
    [first] = run(*map(said, hints))
    consolidate("reject", first["id"])
    [second] = run()
    assert second["id"] != first["id"]
    consolidate("accept", second["id"])
    assert run() == []
    monkeypatch.setattr("consolidate.mining.standing._PLAIN", 0.8)
    assert {RULE, OTHER_RULE} <= {each["headline"] for each in run(said(RULE), said(OTHER_RULE))}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_written_rule_is_found_however_its_file_was_saved(run, shop, encoding):
    (shop / "AGENTS.md").write_bytes(f"# Café\r\n\r\n* {RULE}\r\n".encode(encoding))
    assert run(said(RULE))[0]["written"]["text"] == RULE
