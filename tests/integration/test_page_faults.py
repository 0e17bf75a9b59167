"""Ways in which a page can lose an answer, act on the wrong thing or hide trouble."""

import re

import pytest
from playwright.sync_api import expect

from consolidate.service.issue_words import describe_agent
from consolidate.service.pipeline import AGENTS
from support.command import ask, consolidate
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
    settle,
    show,
    slowed,
    title,
)
from support.world import OTHER_RULE, RULE, repository, said, write_rows

pytestmark = needs_chromium

THIRD_RULE = "Always write commit messages in the imperative mood"
# The lowest contrast of any visible text with what lies behind it, as WCAG defines it.
LOWEST_CONTRAST = """() => {
    const light = (colour) => {
        const [r, g, b] = colour.match(/[\\d.]+/g).map((part) => part / 255)
            .map((part) => (part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4));
        return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
    };
    const behind = (element) => {
        const colour = getComputedStyle(element).backgroundColor;
        return colour === "rgba(0, 0, 0, 0)" ? behind(element.parentElement) : colour;
    };
    const texts = [...document.querySelectorAll("body *:not(:disabled, :disabled *)")].filter(
        (each) => each.checkVisibility() && [...each.childNodes].some((node) => node.data?.trim()));
    return Math.min(...texts.map((each) => {
        const { color, opacity } = getComputedStyle(each);
        const ratio = light(color) / light(behind(each));
        return opacity * Math.max(ratio, 1 / ratio);
    }));
}"""


@pytest.fixture
def shop(home, monkeypatch):
    return project(home, monkeypatch)


@pytest.fixture
def three(shop):
    """The headlines of three candidates, in the order in which they are asked."""
    read(shop, said(RULE) + said(OTHER_RULE, first=4) + said(THIRD_RULE, first=7))
    return headlines()


def statuses():
    return {each["headline"]: each["status"] for each in ask("candidates", "--all")}


def test_undo_after_a_reload_stays_in_the_project_that_was_chosen(shop, home):
    consolidate("teach", RULE)
    read(blog := repository(home / "blog"), said(OTHER_RULE))
    with opened() as page:
        page.get_by_label("Project").select_option(str(blog))
        expect(title(page)).to_contain_text(OTHER_RULE)
        press(page, "y")
        expect(notice(page)).to_contain_text(re.compile(f"blog: .*{OTHER_RULE}"))
        press(page, "2")
        reload(page)
        expect(page.get_by_label("Project")).to_have_value(str(blog))
        expect(page.locator("main[data-view=lessons] h2")).to_have_text(OTHER_RULE)
        press(page, "u")
        expect(notice(page)).to_contain_text(f'blog: Undid your yes to "{OTHER_RULE}"')
    assert (rules_in(shop / "AGENTS.md"), list(blog.glob("*.md"))) == ([RULE], [])


def test_the_undo_button_of_a_notice_belongs_to_the_project_that_it_names(shop, home):
    read(shop, said(RULE))
    consolidate("teach", OTHER_RULE, "--project", blog := repository(home / "blog"))
    with opened() as page:
        press(page, "y")
        page.get_by_label("Project").select_option(str(blog))
        notice(page).get_by_role("button", name="Undo").click()
        expect(notice(page)).to_contain_text("shop: Undid")
    assert (rules_in(blog / "AGENTS.md"), headlines()) == ([OTHER_RULE], [RULE])


def test_a_double_click_is_one_answer_and_a_no_can_be_seen_and_reopened(three):
    first, second, third = three
    with opened() as page:
        # Timed in the page, so that a busy machine cannot stretch the gap.
        page.evaluate(
            """async () => {
                const no = () => document.querySelector("article [data-key=n]").click();
                const again = new Promise((resolve) => setTimeout(() => resolve(no()), 250));
                no();
                await again;
            }"""
        )
        expect(page.locator("#hint")).to_contain_text("not counted")
        settle(page)
        assert statuses() == {first: "rejected", second: "open", third: "open"}
        click(page, "You said no (1)")
        expect(title(page)).to_have_text(first)
        click(page, "Reopen")
        expect(button(page, "Yes")).to_be_visible()
    assert set(statuses().values()) == {"open"}


def test_a_save_shows_and_what_is_pressed_or_typed_meanwhile_is_kept(shop, three):
    first, second, third = three
    with opened() as page:
        with slowed(page, "**/answer?*"):
            page.keyboard.press("y")
            expect(notice(page)).to_have_text("Saving…")
            expect(title(page)).to_contain_text(second)
            expect(page.locator(".held")).to_have_count(0)
            page.keyboard.press("n")
            page.keyboard.type("e, and keep")
        settle(page)
        page.keyboard.type(" them short")
        expect(page.get_by_label(WORDING)).to_have_value(f"{third}, and keep them short")
        press(page, "Enter")
    assert rules_in(shop / "AGENTS.md") == [first, f"{third}, and keep them short"]
    assert statuses()[second] == "rejected"


def test_an_answer_is_not_applied_to_a_question_that_the_last_answer_changed(shop, three):
    with opened() as page:
        with slowed(page, "**/answer?*"):
            page.keyboard.press("n")
            expect(page.locator(".held")).to_have_count(0)
            page.keyboard.press("y")
            read(shop, said(three[1], 1, 20))
        settle(page)
        expect(page.get_by_role("alert")).to_contain_text("so it is asked again")
        expect(title(page)).to_contain_text(f'In 4 sessions you ruled on "{three[1]}"')
    assert ask("lessons") == []


def test_an_undo_during_a_save_follows_it(three):
    with opened() as page:
        with slowed(page, "**/answer?*"):
            page.keyboard.type("yu")
        settle(page)
        expect(notice(page)).to_contain_text("Undid your yes")
        expect(title(page)).to_contain_text(three[0])
    assert set(statuses().values()) == {"open"}


def test_an_answer_that_fails_comes_back_with_its_wording(three):
    with opened() as page:
        page.route("**/answer?*", lambda route: route.abort(), times=1)
        page.keyboard.type("e, always")
        press(page, "Enter")
        expect(page.get_by_role("alert")).to_contain_text("The server has stopped")
        expect(page.get_by_label(WORDING)).to_have_value(f"{three[0]}, always")


def test_a_reminder_shows_on_the_card_and_can_be_detached(shop):
    consolidate("teach", RULE)
    prompt = "add httpx as a dependency"
    with opened() as page:
        show(page, "lessons")
        click(page, "Attach to prompts")
        expect(page.locator("article .badge", has_text="On prompts")).to_be_visible()
        assert ask("rewrite", stdin=prompt)["sent"].endswith(RULE)
        click(page, "Detach from prompts")
        expect(page.locator("article")).to_contain_text("Not attached")
    assert ask("rewrite", stdin=prompt)["sent"] == prompt


def test_a_lesson_whose_line_is_gone_says_so_and_can_be_written_again(shop):
    consolidate("teach", RULE)
    (shop / "AGENTS.md").write_text("# Shop\n")
    with opened() as page:
        show(page, "lessons")
        expect(page.locator("#items .badge").first).to_have_text("Line is gone")
        expect(page.locator(".callout.bad")).to_contain_text("Its line is no longer in AGENTS.md")
        click(page, "Write it again")
        expect(page.locator("article")).to_contain_text("For the team · in AGENTS.md")
        expect(page.locator(".callout.bad")).to_have_count(0)
    assert rules_in(shop / "AGENTS.md") == [RULE]


def test_a_yes_during_a_merge_conflict_is_an_unwritten_lesson_and_no_candidate(shop):
    consolidate("teach", OTHER_RULE)
    read(shop, said(RULE))
    whole = (shop / "AGENTS.md").read_text()
    (shop / "AGENTS.md").write_text(re.sub(r"(?m)^- .*\n", r"<<<<<<< HEAD\n\g<0>=======\n>>>>>>> b\n", whole))
    with opened() as page:
        press(page, "y")
        expect(page.get_by_role("alert")).to_contain_text("conflict")
        expect(title(page)).to_have_text("Nothing to review")
        show(page, "lessons")
        expect(page.locator("#items button", has_text=OTHER_RULE)).to_contain_text("File is unreadable")
        page.locator("#items button", has_text="Not written").click()
        expect(title(page)).to_have_text(RULE)
        expect(page.locator(".callout.bad")).to_contain_text(re.compile("AGENTS.md.*conflict"))
        (shop / "AGENTS.md").write_text(whole)
        click(page, "Write it again")
        expect(page.locator("#items .badge.bad")).to_have_count(0)
    assert sorted(rules_in(shop / "AGENTS.md")) == [OTHER_RULE, RULE]


def test_a_lesson_whose_folder_has_moved_says_so(shop, home, monkeypatch):
    consolidate("teach", RULE, "--personal")
    monkeypatch.chdir(home)
    (away := home.parent / "drive" / "work").mkdir(parents=True)
    shop.rename(away / "store-front")
    with opened() as page:
        show(page, "lessons")
        expect(page.locator("article")).to_contain_text("Just for you")
        expect(page.locator(".callout.bad")).to_contain_text(re.compile(f"no longer at {shop}.*new place"))


# An unknown format is given up at once. A file that only starts as a compressed one waits for another try.
@pytest.mark.parametrize(
    ("status", "content"),
    [("blocked", b"no transcript"), ("open", b"\x28\xb5\x2f\xfd" + b"\xff" * 99)],
    ids=["blocked", "open"],
)
def test_retry_runs_a_mended_transcript(shop, home, status, content):
    (log := home / "log.jsonl").write_bytes(content)
    consolidate("run", "--all", "--project", shop, "--source", log, code=1)
    assert [each["status"] for each in ask("issues", "list") if each["error"]] == [status]
    with opened() as page:
        expect(page.locator(".banner")).to_contain_text(
            f"Something failed, so questions may be missing. Reading transcripts: {log}"
        )
        page.get_by_role("link", name="See why, and retry").click()
        write_rows(log, said(RULE))
        button(page, "Retry").click()
        expect(notice(page)).to_contain_text("The run is done")
        show(page, "review")
        expect(title(page)).to_contain_text(RULE)
        expect(page.locator(".banner")).to_have_count(0)


def test_a_failure_can_be_dropped(shop, home):
    (log := home / "log.jsonl").write_text("no transcript")
    consolidate("run", "--all", "--source", log, code=1)
    with opened() as page:
        show(page, "queue")
        click(page, "Drop")
        expect(title(page)).to_have_text("Nothing is waiting")


def test_rewrites_and_the_queue_speak_in_sentences(shop):
    consolidate("teach", RULE)
    read(shop, said(OTHER_RULE))
    consolidate("rewrite", stdin="add httpx as a dependency")
    with opened() as page:
        show(page, "rewrites")
        card = page.locator("article", has_text="add httpx")
        card.get_by_text("Why", exact=True).click()
        expect(card.locator("details")).to_contain_text(f"“{RULE}” applies because it is about dependencies")
        assert not re.search(r"[0-9a-f]{8}|\w\(|\.pl\b", page.locator("main").inner_text())
        show(page, "queue")
        expect(page.locator(".entry")).to_contain_text(f"Waiting for your answer in {shop}")
        assert "review:" not in page.locator("main").inner_text()


def test_every_agent_has_its_work_in_words():
    assert [name for name in AGENTS if name in describe_agent(name)] == []


def test_the_next_question_is_in_view_and_an_edit_is_kept(shop):
    around = "\n".join(f"Look at widget {number}." for number in range(8))
    read(
        shop,
        [
            row
            for n, rule in enumerate((RULE, OTHER_RULE))
            for row in said(f"{around}\n{rule}.", 5, 1 + 5 * n)
        ],
    )
    second = headlines()[1]
    with opened() as page:
        page.set_viewport_size({"width": 1100, "height": 400})
        press(page, "j")
        page.keyboard.type("e, always")
        press(page, "Escape", "k", "2", "1")
        page.locator("blockquote").last.scroll_into_view_if_needed()
        expect(title(page)).not_to_be_in_viewport()
        press(page, "n")
        expect(title(page)).to_be_in_viewport(ratio=1)
        expect(page.get_by_label(WORDING)).to_have_value(f"{second}, always")
        reload(page)
        expect(page.get_by_label(WORDING)).to_have_value(f"{second}, always")


def test_the_mouse_alone_previews_just_me_undoes_the_last_answer_and_saves_a_wording(shop):
    read(shop, said(RULE))
    with opened() as page:
        click(page, "Just me")
        expect(page.locator(".diff b")).to_contain_text("local")
        previewed = shop / page.locator(".diff b").inner_text().removesuffix(" (new)")
        click(page, "Yes")
        assert (rules_in(previewed), (shop / "AGENTS.md").exists()) == ([RULE], False)
        expect(title(page)).to_have_text("Nothing to review")
        notice(page).get_by_role("button", name="Undo").click()
        settle(page)
        expect(button(page, "Just me")).to_have_attribute("aria-pressed", "true")
        click(page, "The team")
        click(page, "Yes")
        show(page, "lessons")
        click(page, "Reword")
        page.get_by_label(WORDING).fill("Only uv")
        click(page, "Save")
        expect(title(page)).to_have_text("Only uv")
    assert rules_in(shop / "AGENTS.md") == ["Only uv"]


def test_every_view_fits_a_phone_and_is_readable_in_light_and_dark(home, monkeypatch):
    shop = project(home, monkeypatch, "a-project-with-a-name-that-goes-on-" * 3)
    consolidate("teach", f"{RULE} from https://example.invalid/{'very-long' * 20}")
    read(shop, said(OTHER_RULE))
    consolidate("rewrite", stdin="add httpx as a dependency " + "x" * 300)
    (shop / "bad.jsonl").write_text("no transcript")
    consolidate("run", "--all", "--source", shop / "bad.jsonl", code=1)
    with opened() as page:
        for view in VIEWS:
            show(page, view)
            page.evaluate("document.querySelectorAll('details').forEach((each) => (each.open = true))")
            page.set_viewport_size({"width": 360, "height": 700})
            assert page.evaluate("document.documentElement.scrollWidth") <= 360, view
            page.set_viewport_size({"width": 1280, "height": 700})
            expect(page.locator("kbd").first).to_be_visible()
            for scheme in ("light", "dark"):
                page.emulate_media(color_scheme=scheme)
                assert page.evaluate(LOWEST_CONTRAST) >= 4.5, (view, scheme)
