"""The shape of a drafting reply: its schema, and the validator that every kind of worker faces."""

import json
import re
from collections.abc import Collection
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

from consolidate.inference.chat import MAX_REPLY_BYTES, Schema, UnusableReplyError
from consolidate.records.drafts import Draft
from consolidate.text.invisible import one_line, uncoloured
from consolidate.text.patterns import lazy
from consolidate.text.terminal import shorten

MAX_DRAFT_LENGTH = 300
MAX_RULES = 200
NONE_OF_THESE = "none"
SHAPE = '{"rules": [{"rule": "...", "evidence": [NUMBER, ...]}]}'

_SMALL_MAX_ITEMS = 8
_MAX_STARTS = 200
_START = lazy(r'\{\s*"[^"\n]{1,40}"\s*:|\[\s*\{')
_THINKING = lazy(r"\A\s*<think>.*?</think>", re.DOTALL)
_EMPTY_LIST = lazy(r"\s*(?:```\w*\s*)?\[\s*\]\s*(?:```\s*)?")
_NUMBER = lazy(r"[\[#]?([0-9]{1,9})(?:\.0)?\]?")


class CheckedReply(NamedTuple):
    drafts: list[Draft]
    dropped: int
    invented: bool
    """True if the reply cites evidence and none of it is in the packet, so that it answers something else."""


NO_RULES = CheckedReply([], 0, invented=False)


@lru_cache(maxsize=64)
def reply_schema(
    numbers: tuple[int, ...], known_ids: tuple[str, ...], *, small: bool = False, merging: bool = False
) -> Schema:
    """Allow only this packet's numbers and ids. Either list may be empty, and `known` may be "none"."""
    # A small model that is free to go on often does, until its reply is cut off.
    few = {"maxItems": _SMALL_MAX_ITEMS} if small else {}
    short = {"maxLength": MAX_DRAFT_LENGTH // 2} if small else {}
    cited = {"type": "array", "items": {"type": "integer", "enum": list(numbers)}, **few}
    rule = _object(
        rule={"type": "string", **short},
        known={"type": "string", "enum": [NONE_OF_THESE, *known_ids]},
        evidence=cited,
        **({"supersedes": cited} if merging else {"sure": {"type": "integer"}}),
    )
    return _object(rules={"type": "array", "items": rule, **few})


def validate(reply: str, numbers: Collection[int], known: Collection[str]) -> CheckedReply:
    """Keep the rules that cite messages of the packet. Whatever else the reply claims is ignored."""
    entries = _entries(reply)
    drafts, cites = [], False
    for entry in entries:
        cites |= bool(entry["evidence"])
        evidence = _cited(entry["evidence"], numbers)
        # A small model can stop in the middle of a character, which is then read as U+FFFD.
        text = shorten(one_line(entry["rule"].replace("\ufffd", "")), MAX_DRAFT_LENGTH)
        same = entry.get("known")
        if evidence and any(map(str.isalpha, text)):
            named = same if isinstance(same, str) and same in known else None
            older, sure = _cited(entry.get("supersedes"), numbers), _percentage(entry.get("sure"))
            drafts.append(Draft(text=text, evidence=evidence, known=named, supersedes=older, sure=sure))
    return CheckedReply(drafts, len(entries) - len(drafts), invented=cites and not drafts)


def _entries(reply: str) -> list[dict[str, Any]]:
    """Return the reply's rules. An entry of the wrong shape becomes an empty one, to be counted as dropped."""
    if len(reply) > MAX_REPLY_BYTES:
        raise UnusableReplyError("The reply is over the limit of 1 MiB.")
    reply = _THINKING.sub("", uncoloured(reply))
    if not reply.strip():
        raise UnusableReplyError("The reply is empty.")
    if _EMPTY_LIST.fullmatch(reply):
        return []
    answers = _answers(reply)
    # A model may restate the format or correct itself, so its last word counts.
    rules = next((answer for answer in reversed(answers) if answer), answers[-1])
    if not isinstance(rules, list):
        raise UnusableReplyError('"rules" is not a list.')
    if len(rules) > MAX_RULES:
        raise UnusableReplyError(f"The reply has {len(rules)} rules, and the limit is {MAX_RULES}.")
    if rules and not any(map(_is_entry, rules)):
        raise UnusableReplyError('No entry has both a "rule" that is text and an "evidence" that is a list.')
    return [entry if _is_entry(entry) else {"rule": "", "evidence": []} for entry in rules]


def _answers(reply: str) -> list[object]:
    """Return the value of "rules" in each JSON object of the text, and each bare list of rules."""
    decoder, end = json.JSONDecoder(strict=False), 0
    answers: list[object] = []
    broken = ""
    for start in islice((m.start() for m in _START.finditer(reply) if m.start() >= end), _MAX_STARTS):
        try:
            value, end = decoder.raw_decode(reply, start)
        except json.JSONDecodeError as error:
            # What lies inside a broken value is not an answer of its own.
            end = error.pos
            broken = broken or f" It breaks at line {error.lineno}, column {error.colno}: {error.msg}."
            continue
        except (ValueError, RecursionError):
            break
        if isinstance(value, dict) and "rules" in value:
            answers.append(value["rules"])
        elif isinstance(value, list) and any(map(_is_entry, value)):
            answers.append(value)
    if not answers:
        raise UnusableReplyError(f"The reply holds no JSON of the form {SHAPE}.{broken}")
    return answers


def _is_entry(entry: object) -> bool:
    return (
        isinstance(entry, dict)
        and isinstance(entry.get("rule"), str)
        and isinstance(entry.get("evidence"), list)
    )


def _cited(value: object, numbers: Collection[int]) -> tuple[int, ...]:
    listed = value if isinstance(value, list) else [value]
    matches = (_NUMBER.fullmatch(str(each)) for each in listed if isinstance(each, int | float | str))
    return tuple(sorted({n for match in matches if match and (n := int(match[1])) in numbers}))


def _percentage(value: object) -> int | None:
    return next(iter(_cited(value, range(101))), None)


def _object(**properties: object) -> dict[str, object]:
    """Describe an object as OpenAI's strict mode wants it."""
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }
