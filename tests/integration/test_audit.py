"""`audit`, its fixes, and taking them back."""

import json
import shutil
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from consolidate.lessons.files.loaded import MAX_BYTES
from support.actions import claude_session
from support.command import ask, at_terminal, consolidate
from support.lessons import lesson, replace_in, teach
from support.sessions import session_file, write_session
from support.worktrees import commit_all, git, lay_out, repository
from support.world import RULE, snapshot, store_folder

FILES = {
    "package.json": json.dumps({"scripts": {"lint": "eslint .", "seed": "node seed"}}),
    "Makefile": "check:\n\ttrue\ndeploy:\n\tfalse\n",
    "scripts/setup.sh": "echo set up\n",
    "docs/notes.md": "notes\n",
    **{f"web/{name}.ts": name for name in ("cart", "menu")},
    **{f"src/{name}.py": name for name in ("orders", "prices", "till")},
}
TEXT = """# Shop

## Habits

- Always run the whole test suite before you commit.
- Indent with tabs.
- Start with `scripts/setup.sh` on a new café's machine.
- Read `docs/notes.md`.

## The page (`web/`)

- Components are functions.
- Colours come from the theme.
- State lives in the address.

## More

- Run the whole test suite before committing.
- Indent with spaces.
- Check style by `npm run lint`.
- The bundle lands in `dist/app.js`.
"""
FOUND = [("conflict", 19), ("stale", 7), ("stale", 8), ("stale", 20), ("duplicate", 18), ("narrow", 10)]
SAVED = {
    "plain": str.encode,
    "mark and CRLF": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "Windows-1252": lambda text: text.encode("cp1252"),
    "no final newline": lambda text: text.rstrip().encode(),
    "stars and trailing spaces": lambda text: text.replace("\n- ", "\n*   ").replace("\n", " \n").encode(),
}


@pytest.fixture
def shop(home, monkeypatch):
    lay_out(home, {".claude/": ""})
    monkeypatch.chdir(repository(home / "shop", FILES))
    return home / "shop"


@pytest.fixture
def file(shop):
    (shop / "CLAUDE.md").write_text(TEXT, "utf-8")
    git(shop, "mv", "scripts/setup.sh", "scripts/start.sh")
    git(shop, "rm", "-q", "docs/notes.md")
    replace_in(shop / "package.json", '"lint"', '"style"')
    commit_all(shop)
    return shop / "CLAUDE.md"


def findings(*options, **more):
    return ask("audit", *options, **more)["findings"]


def kinds(*options):
    return [(each["kind"], each["line"]) for each in findings(*options)]


def two_sections(shop, one, other):
    lay_out(shop, {"CLAUDE.md": f"## Shop\n\n- {one}\n\n## More\n\n- {other}\n"})


def only(kind):
    [found] = [each for each in findings() if each["kind"] == kind]
    return found


def tree(shop):
    return {path: content for path, content in snapshot(shop).items() if ".git" not in path.parts}


def model(home, reply):
    """Return a command that gives this reply, and keeps the prompts."""
    script = home / "model.py"
    script.write_text(
        f"import sys\nopen({str(home / 'sent')!r}, 'a').write(sys.stdin.read())\nprint({reply!r})"
    )
    return f"command:{sys.executable} {script}"


def test_it_lists_what_each_tool_loads_and_changes_nothing(shop, home):
    lay_out(home, {".claude/CLAUDE.md": "Be brief.\n", ".codex/": "", "keys.md": "- Be brief.\n"})
    scoped = '---\npaths: ["web/**"]\n---\nUse the theme.\n'
    lay_out(
        shop,
        {
            "CLAUDE.md": "@AGENTS.md\n@~/keys.md\n",
            "AGENTS.md": "x" * 399 + "\n",
            "src/CLAUDE.md": "Type it.\n",
        },
    )
    lay_out(shop, {".claude/rules/web.md": scoped})
    before, done = snapshot(home.parent), ask("audit")
    assert {
        each["path"].removeprefix(f"{home}/"): (each["loaded_by"], each["always"]) for each in done["files"]
    } == {
        ".claude/CLAUDE.md": (["claude-code"], ["claude-code"]),
        "keys.md": (["claude-code"], ["claude-code"]),
        "shop/CLAUDE.md": (["claude-code"], ["claude-code"]),
        "shop/AGENTS.md": (["claude-code", "codex"], ["claude-code", "codex"]),
        "shop/src/CLAUDE.md": (["claude-code"], []),
        "shop/.claude/rules/web.md": (["claude-code"], []),
    }
    assert "Codex 100." in consolidate("audit").out
    assert (done["findings"], snapshot(home.parent)) == ([], before)


@pytest.mark.parametrize("saved", SAVED)
def test_a_file_gives_the_same_findings_however_it_was_saved(file, saved):
    ids = [each["id"] for each in findings()]
    file.write_bytes(SAVED[saved](TEXT))
    assert (kinds(), [each["id"] for each in findings()]) == (FOUND, ids)


def test_the_fixes_leave_a_clean_file_and_lose_no_other_word(file, shop):
    while found := findings():
        consolidate(
            "audit", "fix", found[0]["id"], *(("--keep", 1) if found[0]["kind"] == "conflict" else ("--yes",))
        )
    section = TEXT[TEXT.index("## The page") : TEXT.index("## More")]
    expected = TEXT.replace(section, "").replace("setup.sh", "start.sh").replace("run lint", "run style")
    gone = ("with tabs", "notes.md", "before committing")
    assert file.read_text("utf-8").splitlines() == [
        e for e in expected.splitlines() if not any(w in e for w in gone)
    ]
    assert (shop / ".claude/rules/web.md").read_text() == f'---\npaths:\n  - "web/**"\n---\n\n{section}'
    consolidate("audit", "--check")


@settings(max_examples=8)
@given(st.sampled_from(sorted(SAVED)), st.lists(st.integers(0, 5), min_size=1, max_size=3), st.randoms())
def test_undo_restores_every_byte(file, shop, saved, picks, chance):
    sections = TEXT.split("\n## ")
    file.write_bytes(SAVED[saved]("\n## ".join([sections[0], *chance.sample(sections[1:], 3)])))
    states = []
    for pick in picks:
        states.append(tree(shop))
        found = (listed := findings())[pick % len(listed)]
        ask(
            "audit",
            "fix",
            found["id"],
            *(("--keep", 1 + pick % 2) if found["kind"] == "conflict" else ("--yes",)),
        )
        assert tree(shop) != states[-1]
    for state in reversed(states):
        ask("undo")
        assert tree(shop) == state


def test_undo_keeps_what_was_typed_after_the_fix(file):
    ask("audit", "fix", only("duplicate")["id"], "--yes")
    replace_in(file, "# Shop\n", "# Shop\n\nNew words.\n")
    ask("undo")
    assert file.read_text("utf-8") == TEXT.replace("# Shop\n", "# Shop\n\nNew words.\n")


def test_nothing_is_mended_without_a_yes(file, shop):
    key, before = only("duplicate")["id"], tree(shop)
    refused = consolidate("audit", "fix", key, code=1)
    assert ("-- Run the whole" in refused.out, "--yes" in refused.err) == (True, True)
    assert "-- Run the whole" in consolidate("audit", "fix", key, "--dry-run").out
    consolidate("audit", "fix", only("conflict")["id"], "--yes", code=1)
    at_terminal("audit", "fix", key, answers=[("Apply it?", "n")])
    assert tree(shop) == before


def test_review_offers_three_fixes_and_remembers_a_no(file):
    assert consolidate("review").out.count("consolidate audit fix") == 3
    at_terminal("review", answers=[("[q]uit", "2"), ("[q]uit", "y"), ("[q]uit", "n"), ("[q]uit", "q")])
    assert [kind for kind, _ in kinds()] == ["stale", "duplicate", "narrow"]
    ask("undo")
    assert len(kinds()) == 4


def test_check_goes_by_the_repository_alone(file, home):
    ask("audit", "dismiss", only("narrow")["id"])
    lay_out(home, {".claude/CLAUDE.md": "- Components are never functions.\n"})
    assert [(each["kind"], each["line"]) for each in findings("--check", code=1)] == FOUND
    replace_in(file, "with spaces.", "with spaces. <!-- audit:ignore -->")
    assert len(findings("--check", code=1)) == len(FOUND) - 1


def test_removing_a_lessons_line_retires_it(shop):
    lay_out(shop, {"CLAUDE.md": "- Use pip to install packages\n"})
    key, before = teach(RULE), tree(shop)
    ask("audit", "fix", only("conflict")["id"], "--keep", 2)
    assert (lesson(key)["status"], (shop / "CLAUDE.md").read_text()) == (
        "retired",
        "- Use pip to install packages\n",
    )
    ask("undo")
    assert (lesson(key)["status"], tree(shop)) == ("active", before)


@pytest.mark.parametrize(
    "text",
    [
        "## Frontend\n\n- Indent with tabs.\n\n## Backend\n\n- Indent with spaces.\n",
        "- Run the tests before you commit.\n- Run the linter before you commit.\n",
        "Do not:\n\n- Push to main.\n\nAnd so:\n\n- Never force a merge.\n",
        "- Indent with tabs.\n\n```\n- Indent with spaces.\n```\n\n<!--\n- Indent with spaces.\n-->\n",
    ],
)
def test_alike_lines_about_different_things_are_no_finding(shop, text):
    lay_out(shop, {"CLAUDE.md": text})
    assert findings() == []


@pytest.mark.parametrize(
    ("one", "other", "kind"),
    [
        ("Never log, cache, or email a card number.", "Email the card number to the customer.", "conflict"),
        (
            "Prefer the real clock to a `FakeClock`.",
            "Don't use a `FakeClock` if the real clock will do.",
            "duplicate",
        ),
        ("Use pnpm.", "Use yarn.", "conflict"),
        (
            "Refunds above 50 euros need a manager's approval.",
            "Have a manager sign off before you pay back more than 50 euros.",
            "duplicate",
        ),
        ("Invoices are stored in PostgreSQL.", "We keep invoices in MongoDB.", "conflict"),
        (
            "Ask before you delete a customer's orders.",
            "Get approval prior to removing customer orders.",
            "duplicate",
        ),
        (
            "`till/tax.py` - tax rates and rounding",
            "Look up tax rates in `till/tax.py`, and never copy them.",
            None,
        ),
        ("Coupon codes are not supported at the till.", "Accept coupon codes at the till.", "conflict"),
        (
            "Never log a customer's card number (auditors sample weekly).",
            "Never log a customer's card number. Receipts show the last digits.",
            None,
        ),
    ],
)
def test_lines_in_other_words_are_related_without_a_model(shop, one, other, kind):
    two_sections(shop, one, other)
    assert kinds() == ([(kind, 7)] if kind else [])


def test_a_fact_under_two_bold_titles_is_no_duplicate(shop):
    text = "**{0} till** (`{0}.py`) - optional\n- Receipts printed at closing time\n\n"
    lay_out(shop, {"CLAUDE.md": text.format("Front") + text.format("Back")})
    assert findings() == []


def test_a_line_is_removed_only_if_all_who_read_it_keep_the_other(shop, home):
    lay_out(home, {".claude/CLAUDE.md": f"- {RULE}\n", "shop/CLAUDE.md": f"- {RULE}\n"})
    assert "by hand" in consolidate("audit", "fix", only("duplicate")["id"], "--yes", code=1).err


def test_a_file_that_copies_another_is_one_finding(shop, home):
    text = "".join(f"- Keep {name} in its own module.\n" for name in ("tax", "cart", "menu", "till", "stock"))
    lay_out(shop, {"CLAUDE.md": text, "AGENTS.md": text})
    assert findings() == []
    lay_out(home, {".copilot/": ""})
    assert "4 more lines" in only("duplicate")["why"]


@pytest.mark.parametrize(
    ("line", "is_stale"),
    [
        ("See [the notes](./docs/notes.md).", True),
        ("The guides are in `docs/`.", True),
        ("```sh\nmake check\nmake deploy\n```", True),
        ("Run `pnpm seed` first.", True),
        ("Run `make check` first.", False),
        ("Run `make never-existed` on `src/absent.py`.", False),
        ("Never add `docs/notes.md` again.", False),
        ("`docs/notes.md` was removed.", False),
        ("Notes on the legacy till are in `docs/notes.md`.", True),
        ("The old `docs/notes.md` said otherwise.", False),
        ("Never guess. Read `docs/notes.md`. Ask if in doubt.", True),
        ("Run `scripts/setup.sh`.", False),
    ],
)
def test_stale_is_what_history_shows_was_removed(shop, line, is_stale):
    git(shop, "rm", "-q", "docs/notes.md", "scripts/setup.sh")
    lay_out(
        shop, {"Makefile": "check:\n", "package.json": "{}", ".gitignore": "scripts/\n", "CLAUDE.md": line}
    )
    commit_all(shop)
    assert [kind for kind, _ in kinds()] == ["stale"] * is_stale


def test_what_lies_past_codexs_limit_can_be_moved(shop, home):
    text = "".join(f"## Part {n}\n\n```\n{'word ' * 200}\n```\n\n" for n in range(40))
    shutil.rmtree(home / ".claude")
    lay_out(shop, {"AGENTS.md": text})
    found = only("unread")
    assert found["line"] == text[: 32 * 1024].count("\n") + 1
    ask("audit", "fix", found["id"], "--yes")
    kept, pointer = (shop / "AGENTS.md").read_text().rsplit("\n\n", 1)
    assert f"{kept}\n\n" + (shop / "AGENTS.more.md").read_text() == text
    assert ("AGENTS.more.md" in pointer, findings()) == (True, [])


def test_a_file_that_no_tool_loads_can_be_imported(shop):
    lay_out(
        shop,
        {"CLAUDE.md": "Be kind.", "AGENTS.md": f"# Rules\n\n- {RULE}\n", "GEMINI.md": "See CLAUDE.md.\n"},
    )
    ask("audit", "fix", only("unread")["id"], "--yes")
    assert ((shop / "CLAUDE.md").read_text(), findings()) == ("Be kind.\n\n@AGENTS.md\n", [])


@pytest.mark.parametrize(
    ("said", "sessions"),
    [(RULE, 3), ("You ran pip again. As it says in CLAUDE.md, packages are installed with uv", 1)],
)
def test_a_line_that_still_has_to_be_said_is_adopted(shop, said, sessions):
    lay_out(shop, {"CLAUDE.md": f"- Be kind.\n- {RULE}.\n"})
    for day in range(1, sessions + 1):
        write_session(f"s{day}", shop, said, "Add a line on kindness to CLAUDE.md", day=day)
    ask("run", "--all")
    found = only("repeated")
    assert (found["line"], len(found["evidence"])) == (2, sessions)
    ask("audit", "fix", found["id"], "--yes")
    assert [each["text"] for each in ask("lessons")] == [f"{RULE}."]


def test_a_line_that_the_agents_actions_break_can_be_adopted_and_enforced(shop):
    lines = ["Never run `git push --force`.", "Never run `git stash`.", "Never run `rm -rf`."]
    lay_out(shop, {"CLAUDE.md": "".join(f"- {line}\n" for line in lines)})
    for day, commands in enumerate([["git push --force", "git stash"], ["git push --force origin x"]], 1):
        at = {"sessionId": f"s{day}", "cwd": str(shop), "timestamp": f"2026-01-0{day}T09:00:00Z"}
        claude_session(session_file(f"s{day}", shop), *commands, prompt=f"Task {day}", **at)
    ask("run", "--all")
    found = only("broken")
    assert (found["line"], "git push --force origin x" in found["evidence"][0]) == (1, True)
    ask("audit", "fix", found["id"], "--yes")
    assert ask("enforce", ask("lessons")[0]["id"], "--yes")[0]["broken"] == 2


def test_what_was_said_before_a_line_was_written_does_not_count(shop):
    for text in ("- Be kind.\n", f"- Be kind.\n- {RULE}.\n"):
        lay_out(shop, {"CLAUDE.md": text})
        commit_all(shop)
    for day in (1, 2, 3):
        write_session(f"s{day}", shop, RULE, day=day)
    ask("run", "--all")
    assert findings() == []


def test_a_model_finds_paraphrases_and_must_quote_lines_that_exist(shop, home):
    lay_out(shop, {"CLAUDE.md": "- Be brief.\n- Few words, please.\n- Log in with DB_PASSWORD=Xk2a9qLm77z\n"})
    pair = {
        "kind": "duplicate",
        "first": 1,
        "first_quote": "be brief",
        "second": 2,
        "second_quote": "Few words",
    }
    invented = [pair | {"second": 3}, pair | {"second": 9}, pair | {"kind": "odd"}, 7]
    named = model(home, f"Thinking.\n```json\n{json.dumps({'pairs': [pair, *invented]})}\n```")
    assert (findings("--with", named, "--dry-run"), (home / "sent").exists()) == ([], False)
    assert kinds("--with", named) == kinds("--with", named) == kinds() == [("duplicate", 2)]
    sent = (home / "sent").read_text()
    assert (sent.count("Few words"), "Xk2a9" in sent) == (1, False)
    consolidate("audit", "--check")


def test_a_models_failure_is_one_and_the_other_findings_still_show(file, home):
    failed = consolidate("audit", "--with", model(home, "No idea."), code=1)
    assert ("no JSON" in failed.err, "6 findings" in failed.out) == (True, True)


def test_an_excluded_project_is_not_sent(file, shop, home):
    lay_out(store_folder(), {"config.toml": f"[sources]\nexclude = [{json.dumps(str(shop))}]\n"})
    consolidate("audit", "--with", model(home, "{}"), code=2)
    assert not (home / "sent").exists()


def test_a_file_past_the_limit_is_refused(shop):
    (shop / "CLAUDE.md").write_text("x" * (MAX_BYTES + 1))
    assert "over the limit of 4 MiB" in consolidate("audit", code=1).err


@pytest.mark.parametrize(
    ("line", "is_removed"),
    [
        ("- Ship with `make deploy`.", True),
        ("- `make deploy` - ships it", True),
        ("```\nmake check\nmake deploy  # ships it\n```", True),
        ("- Ship with `make deploy` and then check with `make check`.", False),
        ("- Run `make deploy check`.", False),
        ("- Tell the team after `make deploy`.", False),
        ("- Run `make deploy`, then tag the commit.", False),
        ("- Run `make deploy`.\n  - Tag the commit.", False),
        ("```\nmake check && make deploy\n```", False),
        ("```\nmake check && \\\n  make deploy\n```", False),
    ],
)
def test_a_stale_line_is_removed_only_if_it_says_nothing_else(shop, line, is_removed):
    lay_out(shop, {"Makefile": "check:\n", "CLAUDE.md": line})
    commit_all(shop)
    assert bool(only("stale")["fixes"]) == is_removed


WEB = TEXT[TEXT.index("## The page") : TEXT.index("## More")].rstrip()


@pytest.mark.parametrize(
    "rule", ["Use British spelling anywhere in this repository.", "Never log passwords."]
)
def test_a_section_with_a_rule_for_everywhere_is_not_narrow(shop, rule):
    lay_out(shop, {"CLAUDE.md": f"Be kind.\n\n{WEB}\n- {rule}\n"})
    assert findings() == []


def test_moved_links_lead_where_they_did(shop):
    links = "- See [it]({0}web/cart.ts#L1), [top]({1}#shop), [here](#the-page-web), [x](https://x.org), `[a](b)`.\n"
    lay_out(shop, {"CLAUDE.md": f"# Shop\n\n{WEB}\n{links.format('./', '')}"})
    ask("audit", "fix", only("narrow")["id"], "--yes")
    assert (shop / ".claude/rules/web.md").read_text().endswith(links.format("../../", "../../CLAUDE.md"))


def test_a_link_is_not_moved_away_from_its_definition(shop):
    lay_out(shop, {"CLAUDE.md": f"[guide]: docs/notes.md\n\n{WEB}\n- Follow the [guide].\n"})
    assert only("narrow")["fixes"] == []


@pytest.mark.parametrize("mark", ["1.", "-"])
def test_a_step_in_two_procedures_is_no_duplicate(shop, mark):
    step = f"{mark} Run the full integration suite locally.\n"
    lay_out(shop, {"CLAUDE.md": f"## Release\n\n{step}\n## Hotfix\n\n{step}"})
    assert findings() == []


def test_a_rule_is_not_removed_for_a_narrower_one(shop):
    lay_out(shop, {"CLAUDE.md": "## Git\n\n- Never force push.\n\n## More\n\n- Never force push to main.\n"})
    assert only("duplicate")["fixes"] == []


def test_the_person_chooses_between_two_wordings(shop):
    stronger = "Ask before deleting files or branches."
    two_sections(
        shop, stronger, "Get confirmation from the user first whenever you are about to delete a file."
    )
    key = only("duplicate")["id"]
    assert "--keep 1|2" in consolidate("audit", "fix", key, "--yes", code=1).err
    ask("audit", "fix", key, "--keep", 2)
    text = (shop / "CLAUDE.md").read_text()
    assert (stronger in text, "confirmation" in text) == (True, False)


def test_of_two_lists_the_one_with_an_item_more_stays(shop):
    tasks = "Run the unit tests, the linter{} and the type checker before you commit."
    two_sections(shop, tasks.format(""), tasks.format(", the formatter"))
    ask("audit", "fix", only("duplicate")["id"], "--yes")
    assert "formatter" in (shop / "CLAUDE.md").read_text()


def test_a_dry_run_of_a_conflict_shows_both_diffs(file, shop):
    command, before = ("audit", "fix", only("conflict")["id"], "--dry-run"), tree(shop)
    shown = consolidate(*command).out
    assert ("-- Indent with tabs" in shown, "-- Indent with spaces" in shown) == (True, True)
    assert (len(ask(*command)["fixes"]), tree(shop)) == (2, before)


def test_a_line_that_is_broken_and_repeated_is_one_finding(shop):
    rule = "Never run `git push --force`."
    lay_out(shop, {"CLAUDE.md": f"- {rule}\n"})
    for day in (1, 2, 3):
        at = {"sessionId": f"s{day}", "cwd": str(shop), "timestamp": f"2026-01-0{day}T09:00:00Z"}
        claude_session(session_file(f"s{day}", shop), "git push --force", prompt=f"Task {day}", **at)
        write_session(f"t{day}", shop, rule, day=day)
    ask("run", "--all")
    [found] = findings()
    assert (found["kind"], "had to say it" in found["why"]) == ("broken", True)


def test_an_unsure_pair_is_listed_but_fails_no_check_and_is_not_asked_about(shop):
    two_sections(shop, "Indent with tabs.", "Indent with spaces.")
    assert [each["sure"] for each in findings("--check", code=1)] == [True]
    assert "audit fix" in consolidate("review").out
    two_sections(shop, "Write tests first.", "Write tests after the code.")
    assert [(each["kind"], each["sure"]) for each in findings("--check")] == [("conflict", False)]
    assert "conflict?" in consolidate("audit").out
    assert "audit fix" not in consolidate("review").out


def test_lines_in_a_script_that_the_embedder_cannot_read_match_by_their_words_alone(shop):
    tests_first = "اكتب الاختبارات قبل تعديل الكود في هذا المشروع."
    two_sections(shop, tests_first, "لا تنشر كلمات المرور في هذا المشروع أبدا.")
    assert kinds() == []
    two_sections(shop, tests_first, tests_first)
    assert kinds() == [("duplicate", 7)]


def test_lines_in_another_language_are_compared_without_the_encoder(shop):
    two_sections(shop, "Всегда запускай тесты перед коммитом.", "Никогда не запускай тесты перед коммитом.")
    assert kinds() == [("conflict", 7)]


def test_a_file_that_cannot_be_read_gets_one_message(shop):
    (shop / "CLAUDE.md").write_bytes(b"- Be brief.\0 Be kind.\n")
    assert consolidate("audit", code=1).err.count("NUL bytes") == 1


def test_the_lead_ins_of_two_lists_are_no_finding(shop):
    lists = "Events sent from till to shop:\n\n- paid\n\nEvents sent from shop to till:\n\n- void\n"
    lay_out(shop, {"CLAUDE.md": lists})
    assert kinds() == []
