"""`consolidate` alone, and the help."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest

from consolidate.cli.app import MODULES
from support.actions import claude_session
from support.command import EXECUTABLE, ask, at_terminal, consolidate, finish, start
from support.drafting import install_tool
from support.keyboard import Terminal
from support.wheel import install_wheel
from support.world import RULE, git, repository

RAW = Path(__file__).parents[3] / "shared/corpus/raw/code-insights"
SCRIPTED = {
    "Never commit on master": "branch",
    "Follow the full ceremony for each feature": "ceremony",
    "Review in rounds until no comment is left": "review",
    "Bump the version before a release": "bump",
    "Update the docs with each change": "docs",
}
MODEL = f"""
rules = [dict(rule=rule, evidence=citing(word)) for rule, word in {SCRIPTED!r}.items()]
print(json.dumps(dict(rules=[] if "supersedes" in prompt else [each for each in rules if each["evidence"]])))
"""


def listed(*arguments):
    return set(re.findall(r"(?m)^│ ([a-z]+) ", consolidate(*arguments).out))


def test_the_help_is_short_and_all_the_rest_is_one_command_away():
    assert {"run", "status"} <= listed("--help")
    assert len(listed("--help")) <= 14
    assert listed("help", "--all") == {name for names in MODULES.values() for name in names}
    assert "--personal" in consolidate("help", "teach").out


def test_without_a_terminal_it_prints_the_help_and_makes_nothing(home):
    done = subprocess.run([EXECUTABLE], capture_output=True, text=True, stdin=subprocess.DEVNULL, check=False)
    assert "Usage" in done.stdout
    assert not Path(os.environ["CONSOLIDATE_HOME"]).exists()


@pytest.mark.parametrize(("typed", "offered"), [("hist", "history"), ("run --if", "--if-due")])
def test_the_shell_completes_commands_and_flags(typed, offered):
    asked = {"COMP_WORDS": f"consolidate {typed}", "COMP_CWORD": str(len(typed.split()))}
    env = os.environ | asked | {"_CONSOLIDATE_COMPLETE": "complete_bash"}
    assert subprocess.check_output([EXECUTABLE], env=env, text=True).split() == [offered]


def test_a_first_visit_and_the_next(home, monkeypatch):
    shop = repository(home / "shop")
    monkeypatch.chdir(shop)
    (shop / "notes.txt").write_text("unfinished")
    for day in "123":
        fields = {"sessionId": day, "cwd": str(shop), "timestamp": f"2026-03-0{day}T10:00:00Z"}
        claude_session(home / f".claude/projects/shop/{day}.jsonl", "pip install rich", prompt=RULE, **fields)
    answers = [("[q]uit: ", "y"), ("Enforce it?", "y"), ("Commit", "y"), ("Add them", "y")]
    seen = at_terminal(answers=answers)
    assert "3 of your 3 sessions" in seen
    # What the agent did before the yes is no fault of the new line.
    assert "tokens a session. The audit finds no fault." in seen
    assert [check["mode"] for check in ask("checks")] == ["block"]
    assert git(shop, "status", "--porcelain") == "?? notes.txt\n"
    assert "consolidate-hook" in (home / ".claude/settings.json").read_text()
    assert "Nothing to ask" in at_terminal(answers=[])


def test_a_first_visit_names_the_findings_and_asks_about_one(shop):
    (shop / "CLAUDE.md").write_text("- Keep the shelf sorted by name.\n- Sweep the yard every day.\n" * 2)
    seen = at_terminal(answers=[("[q]uit: ", "y")])
    assert "duplicate at CLAUDE.md:4: Sweep the yard every day." in seen
    assert [each["text"] for each in ask("audit")["findings"]] == ["Sweep the yard every day."]


def test_with_no_history_it_says_where_it_looked():
    assert "Looked in" in at_terminal(answers=[])


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    return install_wheel(tmp_path_factory.mktemp("wheel"))


def test_the_wheel_holds_all_that_the_demo_needs(installed):
    assert finish(start("demo", "--json", command=installed)).json["stopped"] == [
        "sudo pip3 install requests"
    ]


@pytest.mark.skipif(not RAW.exists(), reason="needs the corpus")
def test_a_real_history_gets_to_five_rules_and_a_check_in_twenty_keys(home, monkeypatch, installed):
    project = repository(home / "code-insights")
    monkeypatch.chdir(project)
    (folder := home / ".claude/projects/code-insights").mkdir(parents=True)
    for file in RAW.iterdir():
        text = file.read_text()
        started = json.loads(text.partition("\n")[0])["cwd"].partition("/code-insights")[0]
        (folder / file.name).write_text(re.sub(f"{re.escape(started)}(/code-insights)+", str(project), text))
    install_tool(home, monkeypatch, "claude", MODEL)
    keys = {
        "Send them": "y",
        "Go on?": "n",
        "Enforce it?": "y",
        "Commit ": "y",
        "Add them": "n",
        "[m]ore": "q",
    }
    with Terminal(command=installed) as terminal:
        pressed = terminal.answer_until("Type `consolidate` again", keys, otherwise="y")
    assert pressed <= 20
    committed = git(project, "grep", "-h", "id:", "HEAD", "--", "*.md")
    assert all(rule in committed for rule in SCRIPTED)
    assert [check["mode"] for check in ask("checks")] == ["block"]
