"""Rewriting the words in the store's rows, and leaving their ids, names and paths as they are."""

import json
from collections.abc import Callable, Iterator
from typing import Any

from consolidate.records.memories import Memory
from consolidate.store import memories, memory_index, tables
from consolidate.store.database import Store
from consolidate.text.headline import headline_of
from consolidate.text.secrets.values import mask_named
from consolidate.text.vocabulary import word_set

Mask = Callable[[str], str]
Move = Callable[[int, int], tuple[int, int]]

# A value is masked if its column or key is in _WORDS, or if it holds a space and its column or key is not in _NAMES.
_WORDS = word_set(
    "text agent_said headline quote content written title rule question original added preserved comment query said"
)
_NAMES = word_set(
    "project session path root worktree alias name item file scope folder vault transcript files facts"
)
WORDLESS_TABLES = ("migrations", "tombstones", "vectors", "memory_postings")


def turn_texts(store: Store) -> list[tuple[str, str, str]]:
    """Return each turn's project, key and text."""
    return store.execute("SELECT project, key, text FROM turns")


def mask_table(store: Store, table: str, mask: Mask) -> set[str | None]:
    """Return the projects whose rows changed, with None for a row of no project."""
    key, rows = tables.keyed_rows(store, table)
    touched = set()
    for row in rows:
        changed = {
            name: masked
            for name, value in row.items()
            if name not in key and (masked := _masked_column(name, value, mask)) != value
        }
        if changed:
            sets, matches = ([f'"{name}" = ?' for name in names] for names in (changed, key))
            store.execute(
                f'UPDATE "{table}" SET {", ".join(sets)} WHERE {" AND ".join(matches)}',
                [*changed.values(), *(row[name] for name in key)],
            )
            touched.add(row.get("project"))
    return touched


def _masked_column(name: str, value: object, mask: Mask) -> object:
    if isinstance(value, str) and name not in _WORDS | _NAMES and value.startswith(("{", "[")):
        return mask_json_lines(value, mask)
    return _masked(name, value, mask)


def mask_json_lines(lines: str, mask: Mask) -> str:
    """A line with nothing to mask keeps its spacing. One that is not JSON is masked as text."""

    def masked(line: str) -> str:
        try:
            value = json.loads(line)
        except (ValueError, RecursionError):
            return mask(line)
        changed = _masked("", value, mask)
        return line if changed == value else json.dumps(changed, separators=(",", ":"))

    return "\n".join(map(masked, lines.split("\n")))


def _masked(name: str, value: Any, mask: Mask) -> Any:
    if name in _NAMES:
        return value
    if isinstance(value, dict):
        return {key: _masked(key, item, mask) for key, item in value.items()}
    if isinstance(value, list):
        return [_masked(name, item, mask) for item in value]
    return mask(value) if isinstance(value, str) and (name in _WORDS or " " in value) else value


def replace_turn(store: Store, project: str, key: str, old: str, new: str, move: Move) -> dict[str, str]:
    """Change a turn's text, and keep its moments and evidence on the same words. Return the changed headlines."""
    store.execute("UPDATE turns SET text = ? WHERE project = ? AND key = ?", (new, project, key))
    headlines = {}
    for table, id_column, column in (("moments", "id", "record"), ("evidence", "moment_id", "moment")):
        # Delete all before inserting any, since one's new id may be another's old one.
        sql = f"DELETE FROM {table} WHERE project = ? AND turn_key = ? RETURNING *"
        for row in store.rows(sql, (project, key)):
            moment = json.loads(row[column])
            was = moment.get("start", 0), moment.get("end", 0)
            start, end = move(*was)
            said, says = old[slice(*was)], new[start:end]
            if said != says and moment["headline"] == headline_of(said):
                headlines[moment["headline"]] = headline_of(says)
            moment |= {
                "id": moment["id"].replace("{}:{}-{}".format(key, *was), f"{key}:{start}-{end}"),
                "start": start,
                "end": end,
                "headline": headlines.get(moment["headline"], moment["headline"]),
            }
            row |= {id_column: moment["id"], column: json.dumps(moment)}
            if row.get("quote") == said:
                row["quote"] = says
            store.execute(
                f"INSERT OR IGNORE INTO {table} VALUES ({', '.join('?' * len(row))})", list(row.values())
            )
    return headlines


def mask_memories(store: Store, mask: Mask) -> set[str | None]:
    """Tags and keys are often one word, and count as much as prose. Return the projects that changed."""
    changed = list(_masked_memories(store, mask))
    for memory in changed:
        store.execute(
            """UPDATE memories SET (content, key, title, context, source, tags, entities, extra)
                = (:content, :key, :title, :context, :source, :tags, :entities, :extra) WHERE number = :number;
            DELETE FROM memory_index WHERE rowid = :number""",
            vars(memory)
            | {name: json.dumps(getattr(memory, name)) for name in ("tags", "entities", "extra")},
        )
    memory_index.add(store, [(memory.number, memory) for memory in changed])
    return {memory.project for memory in changed}


def _masked_memories(store: Store, mask: Mask) -> Iterator[Memory]:
    for memory in memories.each(store):
        # A chunk's source is the path of its file.
        names = ["content", "key", "title", "context", *(["source"] if memory.source_type is None else [])]
        fields: dict[str, Any] = {name: mask(text) for name in names if (text := getattr(memory, name))}
        fields |= {name: tuple(map(mask, getattr(memory, name))) for name in ("tags", "entities")}
        masked = memory.model_copy(update=fields | {"extra": _masked_extra("", memory.extra, mask)})
        if masked != memory:
            yield masked


def _masked_extra(name: str, value: Any, mask: Mask) -> Any:
    if isinstance(value, dict):
        return {key: _masked_extra(key, item, mask) for key, item in value.items()}
    if isinstance(value, list):
        return [_masked_extra(name, item, mask) for item in value]
    return mask_named(name, value, mask) if isinstance(value, str) else value
