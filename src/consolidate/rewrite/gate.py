"""The trial that a rule set must pass before it may change a prompt."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import cycle

from consolidate.records.rewrites import Comparison, Decision, GateCheck, GateResult, Mode, Rewrite
from consolidate.rewrite.compiler import compile_rules
from consolidate.rewrite.engine import Engine, Prompt
from consolidate.rewrite.prolog.reader import goals
from consolidate.rewrite.prolog.terms import predicate
from consolidate.rewrite.proposal import extend, roll_back
from consolidate.rewrite.ruleset import WEIGHTS, RuleSet
from consolidate.text.tokens import estimate_tokens

_SURROUNDINGS = (
    "Look into {}. Do not touch the lockfile.",
    "Maybe {}? I am not sure.\r\n",
    "  {}:\n\n```\nx = 'open\n```\n\n",
    "{} \t ü 日本語 '). :- halt. % \\\n",
)
"""Awkward surroundings for the words that make a rule fire."""
_LOOP = "rule(spin, check, 'Spin.'). applies(spin) :- applies(spin)."


def run_gate(engine: Engine, history: Sequence[Prompt], now: str) -> GateResult:
    """Try a rule set on the project's own prompts, and on one made up for each rule and fact."""
    brought: dict[str, set[str]] = defaultdict(set)
    own = []
    for prompt in history:
        rewrite = engine.rewrite(prompt, Mode.APPLY, brought=brought[prompt.session])
        brought[prompt.session].update(rule.id for rule in rewrite.rules)
        own.append((prompt, rewrite))
    trials = own + [
        (prompt, engine.rewrite(prompt, Mode.APPLY, only=only)) for prompt, only in _probes(engine)
    ]
    rewrites = [rewrite for _, rewrite in trials]
    checks = (
        _check("rules evaluate", [None if rewrite.violations else rewrite.error for rewrite in rewrites]),
        _check(
            "constraints preserved", [rewrite.error if rewrite.violations else None for rewrite in rewrites]
        ),
        _check("exact rollback", [_rollback_fault(prompt, rewrite) for prompt, rewrite in trials]),
        _check("exact linkage", list(_linkage_faults(trials))),
        _check("a failing engine passes the original", list(_failure_faults(engine))),
    )
    comparison = Comparison(
        prompts=len(own),
        changed=sum(rewrite.sent != prompt.text for prompt, rewrite in own),
        shadow_tokens=sum(estimate_tokens(prompt.text) for prompt in history),
        apply_tokens=sum(estimate_tokens(rewrite.sent) for _, rewrite in own),
    )
    passed = all(check.passed for check in checks)
    return GateResult(rule_set=engine.version, passed=passed, checks=checks, comparison=comparison, ts=now)


def _check(name: str, faults: Sequence[str | None]) -> GateCheck:
    first = next(filter(None, faults), "")
    return GateCheck(name=name, passed=not first, cases=len(faults), detail=first)


def _probes(engine: Engine) -> Iterator[tuple[Prompt, list[str] | None]]:
    """Yield prompts that meet each rule's conditions, with the rule that each is for."""
    ruleset, surroundings = RuleSet(engine.packed), cycle(_SURROUNDINGS)
    for rule in engine.rules:
        bodies = [body for name in WEIGHTS for _, body, _, _ in ruleset.clauses(name, rule.id)]
        # Each clause alone, in case another excludes it; but cues only fire together.
        for group in (*([body] for _, body, _, _ in ruleset.clauses("applies/1", rule.id)), bodies):
            wanted: dict[str, list[str]] = defaultdict(list)
            for goal in (goal for body in group for goal in goals(body, negated=False)):
                if type(goal) is tuple and type(goal[1]) is str:
                    wanted[predicate(goal)].append(goal[1])
            text = next(surroundings).format(", ".join(wanted["says/1"]) or "the module")
            model = " ".join(wanted["model/1"])
            prompt = Prompt(text=text, key=f"{rule.id} {text}", kinds=wanted["request/1"], model=model)
            yield prompt, [rule.id]
    for fact in engine.facts:
        text = next(surroundings).format(f"the {fact.relation} of {fact.subject}")
        yield Prompt(text=text, key=fact.id), None


def _rollback_fault(prompt: Prompt, rewrite: Rewrite) -> str | None:
    restored = roll_back(rewrite.proposed, [change.text for change in rewrite.changes])
    return None if restored == prompt.text else f"undoing {rewrite.rewrite_id} does not give its prompt"


def _linkage_faults(trials: Sequence[tuple[Prompt, Rewrite]]) -> Iterator[str | None]:
    originals: dict[str, str] = {}
    for prompt, rewrite in trials:
        linked = (
            rewrite.original == prompt.text
            and rewrite.proposed == extend(prompt.text, [change.text for change in rewrite.changes])
            and [change.id for change in rewrite.changes]
            == [item.id for item in rewrite.evidence if item.proof]
            and originals.setdefault(rewrite.rewrite_id, prompt.text) == prompt.text
        )
        yield None if linked else f"{rewrite.rewrite_id} does not lead back to its prompt and its reasons"


def _failure_faults(engine: Engine) -> Iterator[str | None]:
    looping = compile_rules({"loop.pl": _LOOP}).ruleset.packed
    for fault, packed in (("a looping rule", looping), ("damaged rules", engine.packed[:-9])):
        prompt = Prompt(text=_SURROUNDINGS[-1].format("fix the parser"), key=fault)
        rewrite = replace(engine, packed=packed).rewrite(prompt, Mode.APPLY)
        passed = rewrite.decision is Decision.FAILED and rewrite.sent == prompt.text
        yield None if passed else f"with {fault}, the original did not come through"
