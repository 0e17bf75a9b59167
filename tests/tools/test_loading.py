"""The manual's table of who loads which file, against the requests that the tools send and our descriptions."""

import json
import re
from pathlib import Path

import pytest

from consolidate import tools
from consolidate.system.files import peek
from consolidate.text.paths import located
from consolidate.tools.loading import Loading
from rig.drivers import DRIVERS

MANUAL = Path(__file__).parents[2] / "docs" / "tools.md"
SECTION = MANUAL.read_text().partition("## Which tool loads which file")[2].partition("\n## ")[0]
_, _, *ROWS = ([cell.strip() for cell in line.split("|")[1:-1]] for line in re.findall(r"(?m)^\|.*", SECTION))
TABLE = {row[0].replace("`", ""): dict(zip(DRIVERS, row[1:], strict=True)) for row in ROWS}
SCOPES = {"paths:": "claude-code", "applyTo:": "copilot"}
IMPORTED = "notes/imported.md"
# Between them, each "without" of the table holds once and fails once.
LAYOUTS = {
    "every file": list(TABLE),
    "AGENTS.md": [
        "AGENTS.md",
        "src/AGENTS.md",
        "~/.claude/CLAUDE.md",
        "~/.codex/AGENTS.md",
        ".claude/rules/*.md",
    ],
    "CLAUDE.md": ["CLAUDE.md", "src/CLAUDE.md"],
}


def path_of(row):
    name, _, key = row.partition(" with ")
    return name.replace("*", "scoped" if key else "plain")


def content_of(row):
    header = ["alwaysApply: true"] if row.endswith(".mdc") else []
    if key := row.partition(" with ")[2]:
        header = tools.named(SCOPES[key]).scope_header(["web/**", "src/**"])
    return "\n".join([*(["---", *header, "---"] if header else []), f"Remember [{path_of(row)}].\n"])


def promised(tool, rows, when):
    cells = {row: TABLE[row][tool].replace("`", "").partition(", without ") for row in rows}
    return {path_of(row) for row, (moment, _, rival) in cells.items() if moment == when and rival not in rows}


def sent(request):
    return set(re.findall(r"Remember \[(.+?)\]\.", request.text))


def loading(name, machine, path=None):
    tool, home = tools.named(name), machine.home
    path = machine.project / (path or "none")
    return Loading(tool, machine.project, path, home, located(tool.folder, {}, home), peek, lambda _: None)


def names(files, machine):
    present = (str(file) for file in files if file.is_file())
    return {name.replace(f"{machine.project}/", "").replace(str(machine.home), "~") for name in present}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("tool", DRIVERS, indirect=True)
def test_a_tool_loads_what_the_manual_and_its_description_say(tool, machine, layout):
    rows = LAYOUTS[layout]
    machine.write({path_of(row): content_of(row) for row in rows} | {"src/till.py": "total = 0\n"})
    tool.model.play(step for step in [tool.read("src/till.py")])
    first, second = map(sent, tool.ask("Look at the till"))
    assert first == promised(tool.name, rows, "start")
    assert second - first == promised(tool.name, rows, "read")

    here = loading(tool.name, machine)
    assert names(here.tool.files(here), machine) == first
    if layout == "every file":
        nested = {f"src/{name}" for name in here.tool.nested_files}
        assert names(here.tool.scoped_files(here), machine) == {
            name for name in second - first if "scoped" in name
        }
        assert {name for name in second if name.startswith("src/")} <= nested
        assert all(TABLE[name][tool.name].startswith("read") for name in nested)


@pytest.mark.parametrize("tool", DRIVERS, indirect=True)
def test_imports_are_followed_where_the_description_says_so(tool, machine):
    here = loading(tool.name, machine, IMPORTED)
    line = here.tool.import_line(here)
    machine.write(dict.fromkeys(["AGENTS.md", "GEMINI.md"], f"{line or '@' + IMPORTED}\n"))
    machine.write({IMPORTED: content_of(IMPORTED)})
    assert (IMPORTED in sent(tool.ask("Hello")[0])) == bool(line) == here.loads([here.path])


@pytest.mark.parametrize("tool", ["codex"], indirect=True)
def test_codex_cuts_the_projects_file_alone(tool, machine):
    here = loading("codex", machine, "AGENTS.md")
    last = "Remember [last]."
    own = last.rjust(here.tool.byte_limit(here), "x") + " Remember [beyond]."
    machine.write({"AGENTS.md": own, "~/.codex/AGENTS.md": "y" * 40_000 + " Remember [user]."})
    assert sent(tool.ask("Hello")[0]) == {"last", "user"}


def test_the_manual_names_the_versions_that_are_tested():
    pinned = json.loads(Path(__file__).with_name("package.json").read_text())["dependencies"]
    assert sorted(re.findall(r"\| (\d+\.\d+\.\d+) \|", MANUAL.read_text())) == sorted(pinned.values())
