"""The manual says only what the product does."""

import re
import shlex
import tomllib
from importlib.resources import files
from pathlib import Path

import pytest
from typer.main import get_command

from consolidate.cli.app import MODULES, build_app
from consolidate.service.pipeline import AGENTS
from consolidate.settings import TABLES, Settings
from consolidate.web import app as web
from support.command import ask, consolidate
from support.world import repository, store_folder

ROOT = Path(__file__).parents[2]
PAGES = {path.name: path for path in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))}
EVERY_PAGE = pytest.mark.parametrize("page", PAGES)


def text(page):
    return PAGES[page].read_text(encoding="utf-8")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text(page), re.DOTALL | re.MULTILINE)


@pytest.fixture
def bakery(home, monkeypatch):
    """The demo's invented project, found as a person's own transcripts would be."""
    log = home / "sessions.jsonl"
    folder = repository(home / "bakery")
    rows = (files("consolidate.service") / "demo.jsonl").read_text(encoding="utf-8")
    log.write_text(rows.replace('{"session"', f'{{"project": "{folder}", "session"'), encoding="utf-8")
    store_folder().mkdir()
    (store_folder() / "config.toml").write_text(f'[sources]\nalso = ["{log}"]\n')
    (home / ".claude").mkdir()
    monkeypatch.chdir(folder)
    return folder


@pytest.mark.parametrize("page", ["README.md", "guide.md"])
def test_the_commands_run_in_the_order_given(page, bakery, tmp_path, monkeypatch):
    (tmp_path / "claude").touch(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    lines = [
        line for block in blocks(page, "sh") for line in block.splitlines() if line.startswith("consolidate ")
    ]
    assert lines
    for line in lines:
        words = shlex.split(line, comments=True)[1:]
        if "ID" in words:
            words[words.index("ID")] = (ask("lessons") or ask("candidates"))[0]["id"]
        consolidate(*words)


@EVERY_PAGE
def test_every_command_that_is_mentioned_exists_with_its_flags(page):
    root = get_command(build_app())
    for mention in re.findall(
        r"(?:`|^\$ |^(?=consolidate [a-z]+(?: -|$))|\| )consolidate ([a-z][^`|#\n]*)", text(page), re.M
    ):
        name, *rest = mention.split()
        command = root.get_command(None, name)
        assert command, mention
        command = getattr(command, "commands", {}).get(rest[0] if rest else "", command)
        flags = {"--help", *(flag for parameter in command.params for flag in parameter.opts)}
        assert {word for word in rest if re.fullmatch(r"--[a-z-]+", word)} <= flags, mention


@EVERY_PAGE
def test_links_lead_somewhere(page):
    for target, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text(page)):
        path = PAGES[page].parent / target if target else PAGES[page]
        assert path.exists(), target
        if heading:
            headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


@EVERY_PAGE
def test_settings_examples_are_valid(page):
    for block in blocks(page, "toml"):
        assert Settings.from_dict(tomllib.loads(block))


def test_nothing_is_left_out():
    settings = [f"{name}.{key}" for name, table in TABLES.items() for key in table.__struct_fields__]
    routes = web.build_app(None, "token").openapi()["paths"]
    expected = {
        "commands.md": [
            *(f"`{name}" for names in MODULES.values() for name in names),
            *(f"`{key}`" for key in settings),
        ],
        "agents.md": [f"| `{name}` |" for name in AGENTS],
        "web.md": [f"`{method.upper()} {path}`" for path, methods in routes.items() for method in methods],
        "README.md": [f"(docs/{name})" for name in PAGES if name != "README.md"],
    }
    assert [name for page, names in expected.items() for name in names if name not in text(page)] == []
