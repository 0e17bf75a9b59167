"""Proposes checks from a lesson's words, with no model.

A blocking check needs every word of its clause to be accounted for. "Never commit secrets" is not "never commit":
what is left over makes it advice, which gets a reminder at the moment that it concerns.
"""

import re
from collections.abc import Sequence
from contextlib import suppress

from consolidate.checks.proposing.bans import banned
from consolidate.checks.proposing.duties import in_order, occasion_of, required, together
from consolidate.checks.proposing.habits import Habits
from consolidate.checks.proposing.statement import (
    FINISHING,
    ON_FINISHING,
    Definition,
    Statement,
    lead_of,
)
from consolidate.errors import UsageError
from consolidate.records.checks import definition_from


def propose(lesson: str, habits: Habits, paths: Sequence[str] = ()) -> list[Definition]:
    """Return the checks that may block. Advice has none. `paths` are the globs to which the lesson is limited."""
    said, found = Statement(lesson, habits), []
    for sentence in said.sentences:
        ordered = in_order(said, sentence)
        found += ordered if ordered is not None else together(said, sentence) or banned(said, sentence)
    return _valid([_limited(each, list(paths)) for each in found or required(said)])


def reminder(lesson: str, habits: Habits) -> Definition | None:
    """Return a check for the moment that a piece of advice concerns, if it names one."""
    found = _moment(Statement(lesson, habits))
    return next(iter(_valid([found | {"advice": True}])), None) if found else None


def _moment(said: Statement) -> Definition | None:
    later = re.search(r"\b(?:before|when|whenever|until) ([^,;.]*)", said.text)
    if later and (occasion := occasion_of(said, later[1], strict=False)):
        return occasion
    if re.search(r"\bcommit (?:message|subject|title|bod)", said.text):
        return {"run": ["git commit"]}
    if commands := said.named(said.text, "D") or said.named(said.text, "C"):
        return {"run": list(dict.fromkeys(lead_of(each) for each in commands))[:3]}
    if files := said.named(said.text, "P"):
        is_upkeep = re.search(r"\b(?:updat|keep|sync)", said.text) and not re.search(
            r"\b(?:never|dont|not)\b", said.text
        )
        return ON_FINISHING | {"unless_changed": files} if is_upkeep else {"edit": files}
    return ON_FINISHING if re.search(FINISHING, said.text) else None


def _limited(check: Definition, paths: list[str]) -> Definition:
    """Let a lesson's own files take the place of "any file", or narrow what must have changed."""
    key = "edit" if "edit" in check else "changed"
    is_open = check.get(key, [])[:1] == ["*"] or ("unless_ran" in check and not check.get(key))
    return check | {key: paths} if paths and is_open else check


def _valid(drafts: list[Definition]) -> list[Definition]:
    """Join the bans that differ only in their commands, and leave out whatever is no check."""
    joined: dict[str, Definition] = {}
    for draft in drafts:
        key = repr({name: value for name, value in draft.items() if name != "run" and value})
        runs = dict.fromkeys([*joined.get(key, {}).get("run", ()), *draft.get("run", ())])
        joined[key] = draft | {"run": list(runs)}
    found = []
    for draft in joined.values():
        with suppress(UsageError):
            found.append(definition_from({name: value for name, value in draft.items() if value}))
    return found
