"""The page in headless Chromium."""

import pytest
from freezegun import freeze_time
from playwright.sync_api import expect

from consolidate.records.candidates import Standing
from consolidate.store import candidates
from consolidate.store.database import Store
from support.actions import claude_session
from support.command import ask, consolidate
from support.drafting import install_tool
from support.page import (
    VIEWS,
    WORDING,
    button,
    click,
    headlines,
    needs_chromium,
    notice,
    opened,
    press,
    project,
    read,
    reload,
    rules_in,
    show,
    title,
)
from support.world import OTHER_RULE, RULE, git, repository, said, store_folder

pytestmark = needs_chromium

MARKUP = "<script>window.ran = 1</script><img src=x onerror='window.ran = 1'>"
DRAFTED = "Install packages with uv"
DRAFTS = f"print(json.dumps({{'result': answer({DRAFTED!r}, 'uv')}}))"


@pytest.fixture
def shop(home, monkeypatch):
    return project(home, monkeypatch)


def test_candidates_are_reviewed_by_keyboard_through_to_a_commit(shop):
    read(shop, said(RULE) + said(OTHER_RULE, first=4))
    first, second = headlines()
    with opened() as page:
        expect(title(page)).to_contain_text(first)
        assert "token" not in page.url
        press(page, "j")
        expect(page.locator(".diff ins", has_text=second)).to_be_visible()
        press(page, "n")
        expect(title(page)).to_contain_text(first)
        press(page, "u")
        expect(title(page)).to_contain_text(second)
        page.get_by_label("Commit each yes to git").check()
        press(page, "y")
        page.keyboard.type("e, my friend")
        expect(page.locator(".diff ins")).to_contain_text(f"{first}, my friend")
        press(page, "Enter")
        expect(title(page)).to_have_text("Nothing to review")
        expect(notice(page)).to_contain_text("It is in AGENTS.md")
    assert set(rules_in(shop / "AGENTS.md")) == {second, f"{first}, my friend"}
    assert git(shop, "status", "--porcelain") == ""


def test_a_question_of_another_kind_is_answered_and_undone(shop):
    consolidate("teach", RULE)
    (shop / "AGENTS.md").unlink()
    consolidate("run", "--all")
    with opened() as page:
        expect(title(page)).to_contain_text("This lesson is no longer in")
        press(page, "l")
        expect(notice(page)).to_contain_text(f"Leave it: {RULE}")
        press(page, "u")
        click(page, "Write it again")
        expect(title(page)).to_have_text("Nothing to review")
    assert rules_in(shop / "AGENTS.md") == [RULE]


def test_a_rule_that_is_already_written_says_so_and_is_attached_with_one_key(shop):
    written = "Use uv to install packages, not pip."
    (shop / "AGENTS.md").write_text(f"- {written}\n")
    read(shop, said(RULE))
    with opened() as page:
        expect(page.locator(".remarks")).to_contain_text("Already written, still repeated")
        expect(page.get_by_label(WORDING)).to_have_value(written)
        press(page, "r")
        expect(notice(page)).to_contain_text("added to the prompts")
        show(page, "lessons")
        expect(page.locator("article")).to_contain_text("in AGENTS.md")
    assert ask("rewrite", stdin="add httpx as a dependency")["sent"].endswith(written)
    assert (shop / "AGENTS.md").read_text() == f"- {written}\n"


def test_opposites_are_one_question_and_a_later_yes_shows_the_lesson_that_it_retires(shop):
    read(shop, said("Use pnpm, not npm", 4) + said("Use npm, not pnpm", first=11))
    with opened() as page:
        expect(page.locator("#items .title")).to_contain_text('"Use pnpm, not npm" or "Use npm, not pnpm"')
        # These keys are a choice in the terminal. Here they move.
        press(page, "k", "2", "1")
        assert len(headlines()) == 2
        click(page, "Ask each")
        expect(page.locator(".remarks")).to_contain_text("you said the reverse")
        press(page, "y")
        read(shop, said("Use npm, not pnpm", first=21))
        reload(page)
        expect(page.locator(".remarks")).to_contain_text("Yes retires lesson")
        expect(page.locator(".diff del")).to_have_count(1)
        press(page, "b")
    assert sorted(rules_in(shop / "AGENTS.md")) == ["Use npm, not pnpm", "Use pnpm, not npm"]


def test_a_duplicate_joins_the_lesson_that_is_picked(shop):
    consolidate("teach", "Amounts are whole numbers")
    consolidate("teach", RULE)
    read(shop, said(OTHER_RULE))
    with opened() as page:
        press(page, "d")
        expect(page.locator(".option").first).to_contain_text("Amounts are whole numbers")
        press(page, "1")
        expect(title(page)).to_have_text("Nothing to review")
    assert {each["text"]: each["effect"]["before"]["said"] for each in ask("lessons")} == {
        "Amounts are whole numbers": 3,
        RULE: 0,
    }


def test_what_a_person_typed_stays_text_in_every_view(shop):
    text = f"Never emit {MARKUP} in tests"
    read(shop, [{"id": f"m{n}", "session": f"s{n}", "kind": "direction", "headline": text} for n in "123"])
    with opened() as page:
        expect(page.locator("mark")).to_have_text([text] * 3)
        assert page.locator("body script, body img").count() == 0
        press(page, "y")
        consolidate("rewrite", stdin=f"fix the tests for `{MARKUP}`")
        for view in VIEWS:
            show(page, view)
            assert (page.locator("body script, body img").count(), page.evaluate("window.ran")) == (0, None)
        show(page, "lessons")
        expect(title(page)).to_have_text(text)


def test_a_card_charts_the_repeats_and_opens_each_count_to_its_quotes(shop):
    read(shop, said(RULE))
    with freeze_time("2026-01-05", tick=True):
        consolidate("accept", ask("candidates")[0]["id"])
    read(shop, said(RULE, 2, first=7))
    with opened() as page:
        show(page, "lessons")
        expect(page.locator("article .badge").first).to_have_text("Still repeated")
        adoption = page.locator("svg .adoption").bounding_box()["x"]
        sides = [dot.bounding_box()["x"] > adoption for dot in page.locator("figure > svg circle").all()]
        assert sides == [False] * 3 + [True] * 2
        page.get_by_text("You said it in 2 of 2 sessions").click()
        expect(page.locator("blockquote:visible")).to_contain_text(["2026-01-08", "2026-01-07"])
        button(page, "Strike").first.click()
        expect(page.locator(".periods .since")).to_contain_text("You said it in 1 of 2 sessions")
        expect(page.locator("blockquote:visible")).to_contain_text(["2026-01-07"])
        press(page, "u")
        expect(page.locator("blockquote:visible")).to_have_count(2)


def test_a_check_is_replayed_before_it_is_switched_on(shop, home):
    with freeze_time("2026-03-02", tick=True):
        consolidate("teach", RULE)
    for day, command in enumerate(["pip install httpx", "uv add httpx", "python -m pip install rich"], 1):
        fields = {"sessionId": f"s{day}", "cwd": str(shop), "timestamp": f"2026-03-0{day}T10:00:00.000Z"}
        claude_session(home / "sessions" / f"{day}.jsonl", command, **fields)
    consolidate("run", "--all", "--source", home / "sessions")
    with opened() as page:
        show(page, "lessons")
        check = page.locator("section", has=page.get_by_role("heading", name="Check"))
        expect(check).to_contain_text("It would have fired in 2 of your 3 sessions")
        expect(check).to_contain_text("python -m pip install rich")
        adoption = page.locator("svg .adoption").bounding_box()["x"]
        dots = page.locator("figure > svg .breach").all()
        assert sorted(dot.bounding_box()["x"] > adoption for dot in dots) == [False, True]
        assert ask("checks") == []
        press(page, "b")
        expect(button(page, "Block")).to_have_attribute("aria-pressed", "true")
        expect(page.locator("article .badge")).to_have_text(["Broken", "Blocks"])
        expect(page.locator(".callout.warning")).to_contain_text("consolidate install")
        assert {each["mode"] for each in ask("checks")} == {"block"}
        click(page, "Only count")
        assert {each["mode"] for each in ask("checks")} == {"watch"}
        click(page, "Remove the check")
    assert ask("checks") == []


def test_a_yes_can_go_on_to_the_question_about_its_check(shop):
    read(shop, said(RULE))
    with opened() as page:
        press(page, "c")
        expect(title(page)).to_contain_text("The agent can be held to this lesson")
        press(page, "y")
    assert {each["mode"] for each in ask("checks")} == {"block"}


def test_the_audit_shows_each_diff_and_applies_it_on_a_yes(shop):
    twice = [RULE, OTHER_RULE, "Write commit messages in the imperative", "Keep functions under fifty lines"]
    (shop / "AGENTS.md").write_text(before := "".join(f"- {rule}\n" for rule in twice * 2))
    with opened() as page:
        show(page, "audit")
        expect(page.locator("#files")).to_contain_text("Your tools load 1 file")
        expect(page.locator("#items .badge")).to_have_text(["Duplicate"] * 4)
        # The fourth is past those that a review asks about.
        press(page, "j", "j", "j")
        expect(page.locator(".diff del")).to_have_text(f"-- {twice[3]}")
        press(page, "y")
        assert rules_in(shop / "AGENTS.md") == twice + twice[:3]
        press(page, "n")
        expect(page.locator("#items .badge")).to_have_count(2)
        press(page, "u", "u")
        expect(page.locator("#items .badge")).to_have_count(4)
    assert (shop / "AGENTS.md").read_text() == before


def test_history_is_searched_in_one_project_or_all_and_the_query_survives_a_reload(shop, home):
    read(shop, said(f"The staging database lives on pelican {MARKUP}", 1))
    read(repository(home / "blog"), said("Ask pelican for the drafts", 1, 2))
    with opened() as page:
        press(page, "4")
        page.keyboard.type("pelican (")
        page.keyboard.press("Enter")
        expect(page.locator("article mark")).to_have_text(["pelican"])
        expect(page.locator("article")).to_contain_text(MARKUP)
        page.get_by_label("All projects").check()
        expect(page.locator("article")).to_have_count(2)
        reload(page)
        expect(page.get_by_role("searchbox")).to_have_value("pelican (")
        expect(page.locator("article")).to_have_count(2)


def test_unlikely_guesses_wait_behind_a_key(shop):
    read(shop, said(RULE) + said(OTHER_RULE, first=4))
    with Store.open(store_folder()) as store:
        guess = candidates.find(store)[1]
        candidates.set_standings(store, guess.project, {guess.id: Standing(asked=False)})
    with opened() as page:
        expect(page.locator("#items button")).to_have_count(1)
        press(page, "g")
        expect(page.locator("#items .group")).to_have_text("Less likely guesses")
        expect(title(page)).to_contain_text(guess.headline)
        press(page, "y")
    assert rules_in(shop / "AGENTS.md") == [guess.headline]


def test_a_lesson_is_taught_retired_and_restored(shop):
    with opened() as page:
        press(page, "2", "t")
        page.keyboard.type(RULE)
        press(page, "Enter")
        expect(title(page)).to_have_text(RULE)
        press(page, "x")
        expect(page.locator("article .badge")).to_have_text("Retired")
        assert not (shop / "AGENTS.md").exists()
        click(page, "Restore")
    assert rules_in(shop / "AGENTS.md") == [RULE]


def test_drafting_sends_nothing_before_consent_and_shows_its_progress(shop, home, monkeypatch):
    read(shop, said(RULE))
    gate = home / "go"
    tool = install_tool(
        home, monkeypatch, "claude", f"while not os.path.exists({str(gate)!r}): time.sleep(0.02)\n{DRAFTS}"
    )
    with opened() as page:
        button(page, "Read new transcripts").click()
        expect(notice(page)).to_contain_text("Read so far: 3 turns in 3 sessions")
        page.get_by_text("Your own model finds").click()
        expect(page.locator(".banner")).to_contain_text("It is sent 3 turns from shop")
        assert tool.calls == []
        button(page, "Send them to claude").click()
        expect(page.locator("#run")).to_contain_text("Drafting rules with your model")
        page.reload()
        expect(page.get_by_label("Progress")).to_be_visible()
        gate.touch()
        expect(notice(page)).to_contain_text("Drafting with claude took")
        expect(title(page)).to_contain_text(DRAFTED)
        expect(page.locator(".banner")).to_have_count(0)


def test_a_no_to_drafting_is_remembered(shop, home, monkeypatch):
    read(shop, said(RULE))
    tool = install_tool(home, monkeypatch, "claude", DRAFTS)
    with opened() as page:
        page.get_by_text("Your own model finds").click()
        click(page, "No, and do not ask again")
        reload(page)
        expect(page.locator(".banner")).to_have_count(0)
        page.keyboard.press("R")
        expect(notice(page)).to_contain_text("The run is done")
    assert tool.calls == []


def test_the_model_words_a_candidate_only_after_consent(shop, home, monkeypatch):
    read(shop, said(RULE))
    tool = install_tool(home, monkeypatch, "claude", DRAFTS)
    with opened() as page:
        press(page, "w")
        expect(page.locator("article .callout")).to_contain_text("to claude, this once?")
        assert tool.calls == []
        press(page, "s")
        expect(page.get_by_label(WORDING)).to_have_value(DRAFTED)
        press(page, "y")
    assert (rules_in(shop / "AGENTS.md"), len(tool.calls)) == ([DRAFTED], 1)


def test_an_empty_store_says_what_to_do_in_every_view():
    with opened() as page:
        for key, view in enumerate(VIEWS, 1):
            press(page, "Escape", str(key))
            expect(page.locator(f"main[data-view={view}] .empty p")).not_to_be_empty()
            expect(title(page)).not_to_have_text("This cannot be shown")


def test_without_the_token_the_page_says_how_to_get_it():
    with opened(lambda client: str(client.base_url)) as page:
        expect(page.locator("main")).to_contain_text("consolidate serve")
