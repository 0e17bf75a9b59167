"""Which of the store's values are prose. Masking and `forget` reach those, and leave ids, names and paths alone."""

import json
from collections.abc import Callable
from typing import Any

from consolidate.records.memories import Memory
from consolidate.text.secrets.values import mask_named
from consolidate.text.vocabulary import word_set

Edit = Callable[[str], str]

# A value is prose if its column or key is in PROSE, or if it holds a space and its column or key is not in NAMES.
PROSE = word_set(
    """text agent_said headline quote content written title rule question original preserved comment query said
    reasoning tags entities branch"""
)
NAMES = word_set(
    "project session path root worktree source alias name item file scope folder vault transcript files"
)
OWN_JSON = word_set("definition origin")
"""Columns of JSON in which every value but a path is prose."""


def edited(name: str, value: Any, edit: Edit) -> Any:
    """Return a value with `edit` applied to all prose in it, also where that is inside JSON text."""
    if name in NAMES:
        return value
    if isinstance(value, dict):
        return {key: edited(key, item, edit) for key, item in value.items()}
    if isinstance(value, list):
        return [edited(name, item, edit) for item in value]
    if not isinstance(value, str):
        return value
    if name in OWN_JSON and value.startswith("{"):
        parsed = json.loads(value)
        changed = {key: item if key == "path" else edited_json(item, edit) for key, item in parsed.items()}
        return value if changed == parsed else json.dumps(changed, ensure_ascii=False)
    if name not in PROSE and value.startswith(("{", "[")):
        return edited_lines(value, edit)
    return edit(value) if name in PROSE or " " in value else value


def edited_lines(lines: str, edit: Edit) -> str:
    """Edit JSON Lines. An unchanged line keeps its spacing, and one that is not JSON is edited as text."""

    def one(line: str) -> str:
        try:
            value = json.loads(line)
        except (ValueError, RecursionError):
            return edit(line)
        changed = edited("", value, edit)
        return line if changed == value else json.dumps(changed, separators=(",", ":"))

    return "\n".join(map(one, lines.split("\n")))


def edited_memory(memory: Memory, edit: Edit) -> Memory:
    """Tags and keys are often one word, and count as much as prose."""
    # A chunk's source is the path of its file.
    names = ["content", "key", "title", "context", *(["source"] if memory.source_type is None else [])]
    fields: dict[str, Any] = {name: edit(text) for name in names if (text := getattr(memory, name))}
    fields |= {name: tuple(map(edit, getattr(memory, name))) for name in ("tags", "entities")}
    return memory.replace(**fields | {"extra": edited_json(memory.extra, edit)})


def edited_json(value: Any, edit: Edit, name: str = "") -> Any:
    """Edit every key and text of the person's own JSON. A value whose key names a secret is masked."""
    if isinstance(value, dict):
        return {edit(key): edited_json(item, edit, key) for key, item in value.items()}
    if isinstance(value, list):
        return [edited_json(item, edit, name) for item in value]
    return mask_named(name, value, edit) if isinstance(value, str) else value
