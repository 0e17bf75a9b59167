"""The review page in headless Chromium."""

import os
import shutil
from contextlib import contextmanager

import pytest
from freezegun import freeze_time
from playwright.sync_api import expect, sync_playwright

from support.command import ask, consolidate
from support.server import page_address, serving
from support.world import OTHER_RULE, RULE, repository, said, write_rows

# Looked up on import, before the tests' own PATH is in force.
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
BROWSER_PATH = os.environ["PATH"]
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
MARKUP = "<script>window.ran = 1</script><img src=x onerror='window.ran = 1'>"

pytestmark = pytest.mark.skipif(not CHROMIUM and not os.environ.get("CI"), reason="Chromium is not installed")
expect.set_options(timeout=60_000)


@contextmanager
def opened(address=page_address):
    """Yield the page, and check afterwards that it threw nothing and asked only its own server."""
    with serving() as client, sync_playwright() as playwright:
        env = os.environ | {"PATH": BROWSER_PATH}
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET, env=env)
        page, errors, urls = browser.new_page(), [], []
        page.on("pageerror", errors.append)
        page.on("request", lambda request: urls.append(request.url))
        page.goto(address(client))
        yield page
        browser.close()
    assert errors == []
    assert [url for url in urls if not url.startswith((str(client.base_url), "data:"))] == []


@pytest.fixture
def shop(home, monkeypatch):
    folder = repository(home / "shop")
    monkeypatch.chdir(folder)
    return folder


def read(shop, rows):
    consolidate(
        "run", "--all", "--project", shop, "--source", write_rows(shop.parent / "log.jsonl", rows, "a")
    )


def test_a_question_of_another_kind_is_answered_and_undone(shop):
    consolidate("teach", RULE)
    (shop / "AGENTS.md").unlink()
    consolidate("run", "--all")
    with opened() as page:
        expect(page.locator("h2")).to_contain_text("This lesson is no longer in")
        page.keyboard.press("l")
        expect(page.locator("h2")).to_have_text("Nothing to review")
        page.keyboard.press("u")
        page.get_by_role("button", name="Write it again").click()
        expect(page.locator("h2")).to_have_text("Nothing to review")
    assert RULE in (shop / "AGENTS.md").read_text()


def test_a_candidate_is_reviewed_by_keyboard_through_to_agents_md(shop):
    read(shop, said(RULE) + said(OTHER_RULE, first=4))
    first, second = (candidate["headline"] for candidate in ask("candidates"))
    with opened() as page:
        expect(page.locator("h2")).to_contain_text(first)
        assert "token" not in page.url
        page.keyboard.press("j")
        expect(page.locator(".diff ins", has_text=second)).to_be_visible()
        page.keyboard.press("n")
        expect(page.locator("h2")).to_contain_text(first)
        page.keyboard.press("u")
        expect(page.locator("h2")).to_contain_text(second)
        page.keyboard.press("y")
        expect(page.locator("h2")).to_contain_text(first)
        page.keyboard.press("e")
        page.keyboard.type(", my friend")
        expect(page.locator(".diff ins")).to_contain_text(f"{first}, my friend")
        page.keyboard.press("Enter")
        expect(page.locator("h2")).to_have_text("Nothing to review")
        expect(page.get_by_role("status")).to_contain_text(str(shop / "AGENTS.md"))
    lines = [line.partition(" <!--")[0] for line in (shop / "AGENTS.md").read_text().splitlines()]
    assert [line for line in lines if line.startswith("- ")] == [f"- {second}", f"- {first}, my friend"]


def test_a_rule_that_is_already_written_says_so_and_is_attached_with_one_key(shop):
    written = "Use uv to install packages, not pip."
    (shop / "AGENTS.md").write_text(f"- {written}\n")
    read(shop, said(RULE))
    with opened() as page:
        expect(page.locator(".standing")).to_contain_text("Already written, still repeated")
        expect(page.get_by_label("The rule's wording")).to_have_value(written)
        page.keyboard.press("r")
        expect(page.get_by_role("status")).to_contain_text("added to the prompts")
    assert ask("rewrite", stdin="add httpx as a dependency")["sent"].endswith(written)
    assert (shop / "AGENTS.md").read_text() == f"- {written}\n"


def test_a_candidate_shows_its_opposite_and_then_the_lesson_that_a_yes_retires(shop):
    read(shop, said("Use pnpm, not npm", 4) + said("Use npm, not pnpm", first=11))
    with opened() as page:
        expect(page.locator(".standing")).to_contain_text("you said the reverse")
        page.keyboard.press("y")
        expect(page.get_by_role("status")).to_contain_text("Written to")
    read(shop, said("Use npm, not pnpm", first=21))
    with opened() as page:
        expect(page.locator(".standing")).to_contain_text("Yes retires this lesson")
        expect(page.locator(".diff del")).to_have_count(1)


def test_a_quote_with_a_script_tag_stays_text(shop):
    moments = [
        {"id": f"m{n}", "session": f"s{n}", "kind": "direction", "headline": f"Never emit {MARKUP}"}
        for n in "123"
    ]
    read(shop, moments)
    with opened() as page:
        expect(page.locator("mark")).to_have_text([f"Never emit {MARKUP}"] * 3)
        assert page.locator("main script, main img").count() == 0
        page.keyboard.press("y")
        expect(page.locator("h2")).to_have_text("Nothing to review")
        page.keyboard.press("2")
        expect(page.locator("h2")).to_contain_text(MARKUP)
        assert (page.locator("main script, main img").count(), page.evaluate("window.ran")) == (0, None)


def test_lessons_the_queue_and_rewrites_are_shown(shop, home):
    read(shop, said(RULE))
    with freeze_time("2026-01-05", tick=True):
        consolidate("accept", ask("candidates")[0]["id"])
    read(shop, said(RULE, 2, first=7))
    consolidate("rewrite", stdin="add httpx as a dependency")
    (home / "bad.jsonl").write_text("no transcript")
    consolidate("run", "--all", "--source", home / "bad.jsonl", code=1)
    with opened() as page:
        page.get_by_role("link", name="Lessons").click()
        expect(page.locator(".badge")).to_have_text("ignored")
        adoption = page.locator("svg .adoption").bounding_box()["x"]
        assert [dot.bounding_box()["x"] > adoption for dot in page.locator("circle").all()] == [False] * 3 + [
            True
        ] * 2
        page.keyboard.press("3")
        page.get_by_role("button", name="Retry").click()
        expect(page.get_by_role("status")).to_contain_text("open again")
        page.keyboard.press("4")
        expect(page.locator(".pair", has_text="add httpx as a dependency").locator("ins")).to_contain_text(
            RULE
        )
    assert ask("issues", "list", "--status", "blocked") == []


def test_an_empty_store_says_what_to_do_in_every_view():
    with opened() as page:
        for key, text in enumerate(
            ["run --all", "consolidate teach", "Nothing is waiting", "No rewrites yet"], 1
        ):
            expect(page.locator("main[data-view]")).to_be_visible()
            page.keyboard.press(str(key))
            expect(page.locator("main")).to_contain_text(text)


def test_without_the_token_the_page_says_how_to_get_it():
    with opened(lambda client: str(client.base_url)) as page:
        expect(page.locator("main")).to_contain_text("consolidate serve")
