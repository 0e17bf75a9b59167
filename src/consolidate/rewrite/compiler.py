"""Checks a project's rule files against the engine's vocabulary, and compiles them into a `RuleSet`."""

from __future__ import annotations

import difflib
from collections import defaultdict
from collections.abc import Iterable, Mapping
from importlib import resources
from typing import TYPE_CHECKING, NamedTuple

from consolidate.records.rewrites import Fact, Rule, Rulebook, RuleSetChange
from consolidate.rewrite.prolog.reader import goals, read
from consolidate.rewrite.prolog.solver import BUILT_IN
from consolidate.rewrite.prolog.terms import RuleError, predicate
from consolidate.rewrite.ruleset import ANY_PROMPT, ASSERTED, WEIGHTS, Packer, RuleSet, kind_trigger
from consolidate.text.digests import digest
from consolidate.text.permissions import grants_permission
from consolidate.text.words import stems

if TYPE_CHECKING:
    from consolidate.rewrite.prolog.terms import Clause, Term

CATEGORIES = ("constraint", "repository", "tool", "output", "ambiguity", "steps", "check", "model")
MAX_TEXT = 1000
"""Characters of a rule or a fact. Three of each then fit in what coding tools accept from a hook."""

_ENGINES_OWN = (*ASSERTED, "member/2", "append/3", "needed/4")
_ALL_ATOMS = ("rule/3", "fact/4", "private/1", "source/2")


class CompiledRules(NamedTuple):
    ruleset: RuleSet
    rules: tuple[Rule, ...]
    facts: tuple[Fact, ...]
    revisions: dict[str, tuple[int, str]]
    """The version and digest of every rule there has been. Pass it to the next compilation."""
    warnings: tuple[str, ...]


def prelude() -> str:
    return resources.files(__package__).joinpath("prelude.pl").read_text(encoding="utf-8")


def compile_rules(
    files: Mapping[str, str], earlier: Mapping[str, tuple[int, str]] | None = None
) -> CompiledRules:
    """Compile rule files, given by name. Raises `RuleError`, with file and line, at the first fault."""
    clauses = _load(files)
    about: dict[str, list[Clause]] = defaultdict(list)
    for name in ("rule/3", *WEIGHTS, "harms/1"):
        for clause in clauses[name]:
            if type(clause[0][1]) is str:
                about[clause[0][1]].append(clause)
    sources = {head[1]: head[2] for head, *_ in clauses["source/2"]}
    private = {head[1] for head, *_ in clauses["private/1"]}
    facts = [
        Fact(
            id=id,
            subject=subject,
            relation=relation,
            value=value,
            private=id in private,
            origin=origin,
            source=sources.get(id, origin),
        )
        for (_, id, subject, relation, value), _, _, origin in clauses["fact/4"]
    ]
    revisions = dict(earlier or {})
    rules, warnings = [], []
    triggers: dict[str, dict[str, int]] = defaultdict(dict)
    for (_, rule, category, text), _, _, origin in clauses["rule/3"]:
        mark = digest(repr([clause[:2] for clause in about[rule]]))
        version, last = revisions.get(rule, (0, ""))
        revisions[rule] = (version if mark == last else version + 1, mark)
        rules.append(
            Rule(
                id=rule,
                version=revisions[rule][0],
                category=category,
                text=text,
                origin=origin,
                source=sources.get(rule, origin),
            )
        )
        arguments = [clause for clause in about[rule] if predicate(clause[0]) in WEIGHTS]
        if reason := _never_brought(text, arguments):
            warnings.append(f"{origin}: {rule} is never brought to a prompt, because {reason}")
            continue
        for head, body, _, _ in arguments:
            for trigger in _triggers(body):
                weight = max(WEIGHTS[predicate(head)] or head[2], 0)
                triggers[trigger][rule] = triggers[trigger].get(rule, 0) + weight
    named: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for fact in facts:
        if not fact.private and (subject := stems(fact.subject)):
            named[max(subject, key=len)].append((fact.id, " ".join(subject)))
    packer = Packer()
    index = (
        {name: _pack(listed, packer) for name, listed in clauses.items() if listed},
        {trigger: packer.add(weights) for trigger, weights in sorted(triggers.items())},
        {word: packer.add(entries) for word, entries in named.items()},
        {rule.id: rule.version for rule in rules},
    )
    return CompiledRules(
        RuleSet(packer.finish(index)), tuple(rules), tuple(facts), revisions, tuple(warnings)
    )


def advance(book: Rulebook, files: Mapping[str, str], now: str) -> tuple[Rulebook, RuleSetChange | None]:
    """Compile the files, as the next version if they differ. Raises `RuleError` if they are not valid."""
    compiled = compile_rules(files, book.revisions)._asdict()
    compiled["packed"] = compiled.pop("ruleset").packed
    is_new = files != book.files or not book.packed
    after = book.replace(**compiled | {"version": book.version + is_new, "files": dict(files)})
    if not is_new:
        return after, None
    old, new = ({rule.id: rule.version for rule in each.rules} for each in (book, after))
    changed = {rule: new.get(rule) for rule in {**old, **new} if old.get(rule) != new.get(rule)}
    lines: list[str] = []
    for name in sorted({*book.files, *files}):
        old_lines, new_lines = book.files.get(name, "").splitlines(), files.get(name, "").splitlines()
        lines += difflib.unified_diff(old_lines, new_lines, name, name, n=1, lineterm="")
    return after, RuleSetChange(version=after.version, ts=now, rules=changed, diff="\n".join(lines))


def _load(files: Mapping[str, str]) -> dict[str, list[Clause]]:
    own = read(prelude(), "prelude.pl")
    sources = [read(text, name) for name, text in sorted(files.items())]
    written = [clause for source in sources for clause in source.clauses]
    clauses: dict[str, list[Clause]] = defaultdict(list)
    for clause in (*own.clauses, *written):
        clauses[predicate(clause[0])].append(clause)
    known = {*BUILT_IN, *clauses, *own.dynamic}.union(*(source.dynamic for source in sources))
    for head, body, _, origin in written:
        _check_head(head, body, origin)
        for goal in goals(body):
            if (name := predicate(goal)) not in known:
                raise RuleError(f"{origin}: {name} is not defined{_hint(name, known)}")
            if name == "says/1" and type(goal[1]) not in (str, list):
                raise RuleError(f"{origin}: says/1 takes a word, or a phrase in single quotes")
    _check_ids(clauses)
    return clauses


def _check_head(head: Term, body: Term, origin: str) -> None:
    name = predicate(head)
    if name in _ENGINES_OWN:
        raise RuleError(f"{origin}: {name} belongs to the engine and cannot be defined")
    if name in _ALL_ATOMS and not all(type(part) is str and part.strip() for part in head):
        raise RuleError(f"{origin}: each argument of {name} is a lower-case name or text in single quotes")
    if name in _ALL_ATOMS and name != "fact/4" and body != "true":
        raise RuleError(f"{origin}: {name} takes no conditions; put those of a rule in applies/1")
    if name == "rule/3" and head[2] not in CATEGORIES:
        raise RuleError(f"{origin}: a rule's category is one of {', '.join(CATEGORIES)}")
    if name == "fact/4" and len(head[3] + head[4]) > MAX_TEXT:
        raise RuleError(f"{origin}: a fact holds at most {MAX_TEXT} characters")
    if name in WEIGHTS and type(head[1]) is not str:
        raise RuleError(f"{origin}: {name} must name its rule")
    if name == "cue/2" and type(head[2]) is not int:
        raise RuleError(f"{origin}: a cue's weight is a whole number")
    stated = {"rule": 3, "applies": 1, "cue": 2, "helps": 1, "harms": 1, "fact": 4, "private": 1, "source": 2}
    functor, _, arity = name.rpartition("/")
    if stated.get(functor, int(arity)) != int(arity):
        raise RuleError(f"{origin}: {functor} takes {stated[functor]} arguments, not {arity}")


def _check_ids(clauses: Mapping[str, list[Clause]]) -> None:
    first: dict[str, str] = {}
    for head, _, _, origin in (*clauses["rule/3"], *clauses["fact/4"]):
        if head[1] in first:
            raise RuleError(f"{origin}: the id {head[1]} is already used at {first[head[1]]}")
        first[head[1]] = origin
    # A misspelt id in private/1 would expose the fact that it was meant to hide.
    facts = {head[1] for head, *_ in clauses["fact/4"]}
    for head, _, _, origin in clauses["private/1"]:
        if head[1] not in facts:
            raise RuleError(f"{origin}: there is no fact {head[1]}{_hint(head[1], facts)}")


def _hint(name: str, known: Iterable[str]) -> str:
    return "".join(f"; did you mean {near}?" for near in difflib.get_close_matches(name, sorted(known), 1))


def _never_brought(text: str, arguments: list[Clause]) -> str | None:
    if grants_permission(text):
        return "it grants a permission"
    if len(text) > MAX_TEXT:
        return f"it is longer than {MAX_TEXT} characters"
    return None if arguments else "no applies/1 or cue/2 names it"


def _triggers(body: Term) -> set[str]:
    """Return words and kinds of request, one of which is present whenever the body holds."""
    name = predicate(body)
    if name == "says/1" and type(body[1]) is str:
        return {max(stems(body[1]), key=len, default=ANY_PROMPT)}
    if name == "request/1" and type(body[1]) is str:
        return {kind_trigger(body[1])}
    if name == ",/2":
        first = _triggers(body[1])
        return _triggers(body[2]) if ANY_PROMPT in first else first
    if name == ";/2":
        return _triggers(body[1]) | _triggers(body[2])
    return {ANY_PROMPT}


def _pack(clauses: list[Clause], packer: Packer) -> int:
    by_first: dict[str | None, list[tuple[int, Clause]]] = defaultdict(list)
    for number, clause in enumerate(clauses):
        head = clause[0]
        by_first[head[1] if type(head) is tuple and type(head[1]) is str else None].append((number, clause))
    return packer.add({first: packer.add(listed) for first, listed in by_first.items()})
