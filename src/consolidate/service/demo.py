"""An invented project for `consolidate demo`, and an invented agent that ignores its rules."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

from consolidate.checks.hook import Guard, Stop
from consolidate.core.context import Context
from consolidate.core.workspace import project_here
from consolidate.service.pipeline import AGENTS
from consolidate.store.database import Store
from consolidate.text.timestamps import timestamp
from consolidate.tools.calls import actions_of

_LATER_SESSIONS = {
    "Add a barcode to each receipt.": ("pip install python-barcode", "uv run pytest"),
    "Export the week's orders for the accountant.": ("uv add openpyxl", 'git commit -m "Drop pip install"'),
    "Draw a chart of sales by hour.": ("cd reports && python -m pip install matplotlib",),
}


@contextmanager
def demo_workspace() -> Iterator[Context]:
    """Give a store, a home folder and a project that all vanish afterwards. No setting of the person's applies."""
    with TemporaryDirectory(prefix="consolidate-demo-") as name:
        scratch = Path(name).resolve()
        project, transcripts = scratch / "bakery", scratch / "transcripts"
        # Its own repository, so that no repository around the temporary folder is taken for the project.
        (project / ".git").mkdir(parents=True)
        (project / "AGENTS.md").write_text("# Bakery\n\nAn order system for a bakery.\n", encoding="utf-8")
        transcripts.mkdir()
        (transcripts / "sessions.jsonl").write_bytes((files(__package__) / "demo.jsonl").read_bytes())
        with Store.open(scratch / "store") as store:
            yield Context(
                agents=AGENTS,
                store=store,
                home=scratch,
                cwd=project,
                project_folder=project,
                sources=(transcripts,),
            )


def let_the_agent_work(context: Context) -> int:
    """Write later sessions as Claude Code would, and return how many."""
    for number, (prompt, commands) in enumerate(_LATER_SESSIONS.items(), 10):
        session = f"bakery-{number}"
        calls = [{"type": "tool_use", "name": "Bash", "input": {"command": each}} for each in commands]
        common = {
            "sessionId": session,
            "cwd": str(context.cwd),
            "timestamp": timestamp(context.clock() + number),
        }
        records = [
            common | {"type": kind, "message": {"content": content}}
            for kind, content in (("user", prompt), ("assistant", calls))
        ]
        lines = "".join(f"{json.dumps(record)}\n" for record in records)
        (context.sources[0] / f"{session}.jsonl").write_text(lines, encoding="utf-8")
    return len(_LATER_SESSIONS)


def attempt(context: Context, command: str) -> Stop | None:
    """Put a command to the guard that the hooks use."""
    guard, folder = Guard(str(context.store.folder), project_here(context), "bakery-now"), str(context.cwd)
    return guard.before(actions_of("Bash", {"command": command}, folder), folder)
