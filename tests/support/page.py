"""The page of a real server, in headless Chromium."""

import os
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from support.command import ask, consolidate
from support.server import page_address, serving
from support.world import repository, write_rows

# Looked up on import, before the tests' own PATH is in force.
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
BROWSER_PATH = os.environ["PATH"]
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
VIEWS = ("review", "lessons", "audit", "history", "rewrites", "queue")
WORDING = "The rule's wording"

needs_chromium = pytest.mark.skipif(
    not CHROMIUM and not os.environ.get("CI"), reason="Chromium is not installed"
)
expect.set_options(timeout=30_000)


@contextmanager
def opened(address=page_address):
    """Yield the page, and check afterwards that it threw nothing and asked only its own server."""
    with serving() as client, sync_playwright() as playwright:
        env = os.environ | {"PATH": BROWSER_PATH}
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET, env=env)
        page, errors, urls = browser.new_page(), [], []
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", lambda request: urls.append(request.url))
        page.goto(address(client))
        settle(page)
        yield page
        browser.close()
    assert errors == []
    assert [url for url in urls if not url.startswith((str(client.base_url), "data:"))] == []


def settle(page):
    """Wait until the view in the address is shown, with nothing loading, saving or running."""
    page.wait_for_function(
        """() => location.hash.startsWith(`#${document.querySelector("main").dataset.view}?`)
            && !document.querySelector("[aria-busy], .busy, .held, .preview:empty, #run > *")"""
    )


def press(page, *keys):
    """Press each key as a person does who reads the page in between."""
    for key in keys:
        page.keyboard.press(key)
        settle(page)


def show(page, view):
    page.locator(f"#to-{view}").click()
    settle(page)


def button(page, name):
    return page.locator("main").get_by_role("button", name=name, exact=True)


def click(page, name):
    button(page, name).click()
    settle(page)


def reload(page):
    page.reload()
    settle(page)


def title(page):
    return page.locator("main h2")


def notice(page):
    return page.get_by_role("status")


@contextmanager
def slowed(page, pattern):
    """Keep the matching requests from the server until the block ends."""
    held, is_holding = [], [True]
    page.route(pattern, lambda route: held.append(route) if is_holding else route.continue_())
    yield
    is_holding.clear()
    for route in held:
        route.continue_()


def project(home, monkeypatch, name="shop"):
    folder = repository(home / name)
    monkeypatch.chdir(folder)
    return folder


def read(folder, rows):
    log = write_rows(folder.with_suffix(".jsonl"), rows, "a")
    consolidate("run", "--all", "--project", folder, "--source", log)


def headlines():
    return [candidate["headline"] for candidate in ask("candidates")]


def rules_in(path):
    return [line[2:].partition(" <!--")[0] for line in path.read_text().splitlines() if line.startswith("- ")]
