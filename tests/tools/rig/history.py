"""A past for the project, in the product's own log format, which belongs to no tool."""

from consolidate.store.database import Store
from support.command import consolidate
from support.world import store_folder, write_rows

RULES = (
    "Never use floats for money, store prices as integer cents",
    "Always write commit messages in the imperative mood",
    "Never edit the generated files under vendor by hand",
)


def typed_before(machine, texts):
    """Store each text as the one prompt of an earlier session."""
    rows = [
        {"session": f"past-{number}", "role": "user", "text": text, "project": str(machine.project)}
        for number, text in enumerate(texts)
    ]
    consolidate("run", "--all", "--source", write_rows(machine.home.parent / "past.jsonl", rows))


def stored_turns():
    with Store.open(store_folder()) as store:
        return [text for (text,) in store.execute("SELECT text FROM turns")]
