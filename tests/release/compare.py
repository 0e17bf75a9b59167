"""Finding what today's code has lost. It may add what it likes."""

from collections import defaultdict

import pytest


def changes(old, new, path=""):
    """Name each value in `old` that `new` lacks or has changed."""
    if isinstance(old, dict) and isinstance(new, dict):
        return [
            change
            for key in old
            for change in (
                changes(old[key], new[key], f"{path}.{key}") if key in new else [f"{path}.{key} is gone"]
            )
        ]
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [each for at, one in enumerate(old) for each in changes(one, new[at], f"{path}[{at}]")]
    # A note's score fades while the tests run.
    same = new == (pytest.approx(old, abs=0.01) if isinstance(old, float) else old)
    return [] if same else [f"{path} was {old!r:.300} and is {new!r:.300}"]


def lost_rows(old, new):
    """Return the rows of one export that another lacks."""
    by_type = defaultdict(list)
    for row in new:
        by_type[row["type"]].append(row)
    return [
        row
        for row in old
        if row not in by_type[row["type"]] and all(changes(row, other) for other in by_type[row["type"]])
    ]


def shape(value, path=""):
    """Return each key at every depth, with its type. Rows that name their `type` are kept apart."""
    found = {f"{path}: {type(value).__name__}"}
    if isinstance(value, dict):
        for key, inner in value.items():
            found |= shape(inner, f"{path}.{key}")
    elif isinstance(value, list):
        for inner in value:
            found |= shape(inner, f"{path}[{inner.get('type', '') if isinstance(inner, dict) else ''}]")
    return found


def lost_keys(old, new):
    """Compare two tours, each a list of what was asked and what came back."""
    return [
        f"{asked} {key}"
        for (asked, before), (_, after) in zip(old, new, strict=True)
        for key in sorted(shape(before) - shape(after))
        # It was always a number or null, and is now null too where the quotes cannot carry a verdict.
        if not (key.endswith(".sessions_needed: int") and key.replace(": int", ": NoneType") in shape(after))
    ]


def schema_facts(schema, document, path=""):
    """Flatten a JSON schema to its fields, types, choices, defaults and demands."""
    while "$ref" in schema:
        pointer, schema = schema["$ref"], document
        for step in pointer.split("/")[1:]:
            schema = schema[step]
    offers = {path, *(f"{path} = {choice}" for choice in schema.get("enum", ()))}
    offers |= {f"{path} {key} {schema[key]}" for key in ("type", "default") if key in schema}
    demands = {f"{path} needs {name}" for name in schema.get("required", ())}
    demands |= {
        f"{path} {key} {schema[key]}" for key in schema if key.startswith(("min", "max", "exclusive"))
    }
    inner = [(each, path) for each in schema.get("anyOf", ())]
    inner += [(each, f"{path}.{name}") for name, each in schema.get("properties", {}).items()]
    inner += [
        (schema[key], f"{path}[]")
        for key in ("items", "additionalProperties")
        if isinstance(schema.get(key), dict)
    ]
    for each, place in inner:
        more_offers, more_demands = schema_facts(each, document, place)
        offers, demands = offers | more_offers, demands | more_demands
    return offers, demands


def request_breaks(old, new):
    """Compare the facts of two schemas of what a caller sends. A new field may bring demands of its own."""
    (offered, demanded), (offers, demands) = old, new
    added = {each for each in demands - demanded if each.split(" ")[0] in offered}
    return [f"lost: {each}" for each in sorted(offered - offers)] + [f"new: {each}" for each in sorted(added)]
