"""An invented project with a month of invented sessions, for `consolidate demo`."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

from consolidate.core.context import Context
from consolidate.service.pipeline import AGENTS
from consolidate.store.database import Store


@contextmanager
def demo_workspace() -> Iterator[Context]:
    """Give a store, a home folder and a project that all vanish afterwards. No setting of the person's applies."""
    with TemporaryDirectory(prefix="consolidate-demo-") as name:
        scratch = Path(name).resolve()
        project, transcripts = scratch / "bakery", scratch / "sessions.jsonl"
        # Its own repository, so that no repository around the temporary folder is taken for the project.
        (project / ".git").mkdir(parents=True)
        (project / "AGENTS.md").write_text("# Bakery\n\nAn order system for a bakery.\n", encoding="utf-8")
        transcripts.write_bytes((files(__package__) / "demo.jsonl").read_bytes())
        with Store.open(scratch / "store") as store:
            yield Context(
                agents=AGENTS,
                store=store,
                home=scratch,
                cwd=project,
                project_folder=project,
                sources=(transcripts,),
            )
