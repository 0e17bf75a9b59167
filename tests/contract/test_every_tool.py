"""A coding tool is described in `tools/`, and its transcripts are read in `sources/formats/`."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import pytest

from consolidate import tools
from consolidate.lessons.files.instructions import PERSONAL_FILES, SHARED_FILES
from consolidate.sources.formats.registry import READERS

SOURCE = Path(tools.__file__).parents[1]
# A cursor is also a place in a file or a query, so that tool counts only in the forms below.
WORDS = {name.partition("-")[0] for name in tools.NAMES} - {"cursor"}
A_TOOL = re.compile(f"(?i:{'|'.join(WORDS)})")
CURSOR = re.compile(r"^cursor$|(?<!\w)\.cursor|\bCursor[ ,.]| Cursor\b")
EXCEPTIONS = {
    "text/repositories.py": "It lies below `tools`, and knows one folder of worktrees.",
    "sources/injected.py": "Exports lose their origin, so every tool's own phrases are tested in every format.",
    "checks/paths.py": "A command may use one tool's variable for the project's folder.",
    **dict.fromkeys(
        [
            "checks/proposing/known.py",
            "checks/proposing/statement.py",
            "mining/drafting/excerpts.py",
            "mining/outright.py",
        ],
        "These read people's words, which name tools and their files whichever tool they are typed into.",
    ),
}


def mentions(code):
    """Return the names and strings that name a tool. Comments and docstrings may."""
    nodes = list(ast.walk(ast.parse(code)))
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    found = []
    for node in nodes:
        if node not in docstrings:
            for text in (value for _, value in ast.iter_fields(node) if isinstance(value, str)):
                if A_TOOL.search(text) or (isinstance(node, ast.Constant) and CURSOR.search(text)):
                    found.append(text)
    return found


def test_no_other_module_names_a_tool():
    files = {file.relative_to(SOURCE).as_posix(): file for file in SOURCE.rglob("*.py")}
    naming = {
        name: found
        for name, file in files.items()
        if not name.startswith(("tools/", "sources/formats/")) and (found := mentions(file.read_bytes()))
    }
    assert naming.keys() == EXCEPTIONS.keys(), naming


@pytest.mark.parametrize(
    "code",
    ["tool == 'cursor'", "home / '.cursor'", "f'Ask {x} or Codex'", "class GeminiChat: ...", "_CLAUDE = 1"],
)
def test_a_mention_is_noticed(code):
    assert mentions(code)


def test_every_description_is_listed_under_its_name():
    files = {file.stem for file in (SOURCE / "tools").glob("*.py")} - {
        "__init__",
        "calls",
        "event",
        "loading",
        "tool",
    }
    assert files == {name.replace("-", "_") for name in tools.NAMES}
    assert tuple(tool.name for tool in tools.every()) == tools.NAMES


@pytest.mark.parametrize("name", tools.NAMES)
def test_a_description_is_whole(name):
    tool = tools.named(name)
    assert tool.title
    assert tool.transcripts
    assert (tool.transcript_folder is None) != (tool.project_folder is None)
    assert name in {reader.tool for reader in READERS}
    if tool.prompt_event:
        assert all((tool.folder, tool.hooks_file, tool.servers_file, tool.hook_timeout))
    # A misspelt field would leave its default in force.
    fields = {*vars(tools.Tool), *tools.Tool.__annotations__}
    assert {field for field in vars(type(tool)) if not field.startswith("_")} <= fields


def test_the_descriptions_import_nothing_slow():
    code = "import sys; sys.path[0] = sys.argv[1]; from consolidate import tools; tools.every(); print(*sys.modules)"
    run = subprocess.run(
        [sys.executable, "-Sc", code, SOURCE.parent], capture_output=True, text=True, check=True
    )
    assert not {"dataclasses", "pathlib", "tomllib", "typing"} & set(run.stdout.split())


def test_the_order_of_preference_among_instruction_files():
    assert list(SHARED_FILES) == ["agents", "claude", "gemini", "copilot", "claude-rules", "cursor"]
    assert list(PERSONAL_FILES) == ["claude-rules", "cursor", "copilot", "claude"]
