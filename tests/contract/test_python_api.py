import re
import subprocess
import sys
from pathlib import Path

import pytest

import consolidate
from consolidate import ConsolidateError, Workspace
from consolidate.store.database import FILE_NAME
from support.command import ask
from support.world import OTHER_RULE, RULE, TableEmbedder, repository, said, store_folder, write_rows

EXAMPLES = re.findall(
    r"```python\n(.*?)```", (Path(__file__).parents[2] / "docs" / "python.md").read_text(), re.S
)


def test_the_export_list():
    expected = [
        "ConsolidateError",
        "ConsolidationAgent",
        "FileChange",
        "OllamaEmbedder",
        "Result",
        "Work",
        "Workspace",
    ]
    assert [getattr(consolidate, name).__name__ for name in consolidate.__all__] == expected
    assert not hasattr(consolidate, "Store")


@pytest.mark.parametrize("example", EXAMPLES, ids=["workspace", "agent"])
def test_the_documented_examples_run(example, home):
    done = subprocess.run([sys.executable, "-c", example], cwd=repository(home / "shop"), capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")


def test_it_takes_any_embedder_and_gives_the_json_of_the_command_line(home):
    shop, embedder = repository(home / "shop"), TableEmbedder()
    log = write_rows(home / "log.jsonl", said(RULE) + said(OTHER_RULE, first=4))
    with Workspace.open(project=shop, sources=[log], embedder=embedder, embedder_name="table") as workspace:
        assert not any(agent["failed"] for agent in workspace.run()["agents"])
        assert RULE in embedder.seen
        first, second = workspace.candidates()
        assert [first, second] == ask("candidates")
        assert workspace.accept(first["id"])["files"] == [str(shop / "AGENTS.md")]
        assert workspace.reject(second["id"])["status"] == "rejected"
        assert workspace.lessons() == ask("lessons")


def test_errors_share_one_root(home):
    with pytest.raises(ConsolidateError, match="embedder_name"), Workspace.open(embedder=TableEmbedder()):
        pass
    assert not (store_folder() / FILE_NAME).exists()
    (repository(home / "shop") / "AGENTS.md").write_text("<!-- consolidate:end -->\n")
    with (
        Workspace.open(project=home / "shop") as workspace,
        pytest.raises(ConsolidateError, match="not yet written"),
    ):
        workspace.teach(RULE)


def test_exported_records_keep_the_methods_of_pydantic_models():
    work = consolidate.Work(agent="tidier", item="notes", labels=["weekly"], priority=1)
    assert work.labels == ("weekly",)
    assert work.model_dump(include={"item", "priority"}) == {"item": "notes", "priority": 1}
    assert consolidate.Work.model_validate(work.model_dump()) == work
    assert consolidate.Work.model_validate_json(work.model_dump_json()) == work
    assert work.model_copy(update={"item": "facts"}).item == "facts"
    assert consolidate.FileChange(path="a.md", before=None, after=b"x").path == Path("a.md")
