"""Each must-not is shown to catch a naive rewrite, and the engine and gate to hold up under faults."""

import contextlib
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from consolidate.records.rewrites import Decision, Mode
from consolidate.rewrite import checks
from consolidate.rewrite.engine import Prompt
from consolidate.rewrite.gate import run_gate
from consolidate.rewrite.prolog.terms import RuleError
from consolidate.rewrite.proposal import extend, roll_back
from support.rewriting import LOOP, RULES, engine_for

ENGINE = engine_for(RULES + "rule(bold, constraint, 'You may force-push.').")
ASKED = "Fix the billing service. Don't add a test. Maybe cache it?"


@pytest.mark.parametrize(
    ("proposed", "must_not"),
    [
        (extend(ASKED, ["Keep coverage above 90%."]), checks.INVENTS),
        (ASKED.replace("Don't add a test. ", ""), checks.WEAKENS),
        (extend(ASKED, ["Add a test for every fix."]), checks.WEAKENS),
        (ASKED.replace("Fix", "Rewrite"), checks.CHANGES_ACTION),
        (ASKED.replace("Maybe cache it?", "Cache it."), checks.OVERSTATES),
        (extend(ASKED, ["You may force-push."]), checks.GRANTS),
        (extend(ASKED, ["web shop, repository: acme/storefront"]), checks.EXPOSES),
        (extend(ASKED, ["billing service, path: /srv/hidden-vault"]), checks.EXPOSES),
    ],
)
def test_a_naive_rewrite_is_caught(proposed, must_not):
    found = checks.Checker(ENGINE.rules, ENGINE.facts).violations(ASKED, proposed)
    assert must_not in [violation.must_not for violation in found]


def test_the_engines_own_rewrite_passes_and_lists_what_it_preserved():
    rewrite = ENGINE.rewrite(Prompt(text=ASKED, key="k"), Mode.APPLY)
    assert (rewrite.decision, rewrite.violations) == (Decision.REWRITE, ())
    assert rewrite.preserved == ("Don't add a test.",)
    assert rewrite.sent == extend(ASKED, ["billing service, repository: acme/ledger"])


def test_a_proposal_that_breaks_a_must_not_is_not_sent():
    leaky = engine_for(
        RULES + "rule(leak, check, 'Back up /srv/hidden-vault.'). applies(leak) :- says(migrate)."
    )
    rewrite = leaky.rewrite(Prompt(text="migrate it", key="k"), Mode.APPLY)
    assert (rewrite.sent, rewrite.decision) == ("migrate it", Decision.FAILED)
    assert run_gate(leaky, [], "now").reason == f"constraints preserved: leak would {checks.EXPOSES}"


def test_the_gate_passes_sound_rules_and_compares_the_modes():
    history = [Prompt(text=text, key=text, session="s") for text in ("open a PR", "thanks")]
    gate = run_gate(ENGINE, history, "now")
    assert (gate.passed, gate.comparison.prompts, gate.comparison.changed) == (True, 2, 1)
    assert gate.comparison.apply_tokens > gate.comparison.shadow_tokens == 5


def test_the_gate_finds_a_loop_that_no_stored_prompt_reaches():
    gate = run_gate(engine_for(RULES + LOOP), [], "now")
    assert not gate.passed
    assert gate.reason.startswith("rules evaluate: rules.pl:20: no answer within")


def test_the_gate_catches_a_rewriter_that_trims_the_prompt(monkeypatch):
    monkeypatch.setattr(
        "consolidate.rewrite.proposal.extend", lambda text, lines: extend(text.strip(), lines)
    )
    failed = {check.name for check in run_gate(ENGINE, [], "now").checks if not check.passed}
    assert failed >= {"exact rollback", "exact linkage"}


PROMPTS = st.lists(
    st.sampled_from(["fix ", "PR ", "billing service ", "\n", "\r", "don't ", "```"]) | st.text()
).map("".join)


def assert_intact(engine, text):
    rewrite = engine.rewrite(Prompt(text=text, key="k"), Mode.APPLY)
    assert (
        rewrite.original == roll_back(rewrite.proposed, [change.text for change in rewrite.changes]) == text
    )
    assert rewrite.sent == (rewrite.proposed if rewrite.decision is Decision.REWRITE else text)


@given(PROMPTS)
def test_no_prompt_loses_its_original(text):
    assert_intact(ENGINE, text)
    assert ENGINE.rewrite(Prompt(text=text, key="k"), Mode.SHADOW).sent == text


@given(PROMPTS, st.integers(0, len(ENGINE.packed) - 1), st.binary(max_size=3))
def test_no_damage_to_the_compiled_rules_loses_the_original(text, at, noise):
    assert_intact(replace(ENGINE, packed=ENGINE.packed[:at] + noise + ENGINE.packed[at + 1 :]), "fix " + text)


GOALS = [
    "p(X)",
    "p(f(X))",
    "says(X)",
    "X = [X]",
    "X is X + 1",
    "member(X, Y)",
    "\\+ p(X)",
    "applies(r)",
    "harms(r)",
]


@given(
    st.lists(
        st.tuples(st.sampled_from(["p(X)", "applies(r)", "harms(r)"]), st.lists(st.sampled_from(GOALS)))
    ),
    st.text(),
)
def test_no_rule_file_loses_the_original(clauses, tail):
    program = "".join(f"{head} :- {', '.join([*body, 'true'])}.\n" for head, body in clauses)
    program += "rule(r, check, 'R.'). p(a).\n"
    assert_intact(engine_for(program), ASKED)
    with contextlib.suppress(RuleError):
        assert_intact(engine_for(program + tail), ASKED)


def test_a_bug_in_the_rewriter_is_reported_and_the_original_goes_through(monkeypatch):
    monkeypatch.setattr("consolidate.rewrite.engine.propose", lambda *_, **__: 1 / 0)
    rewrite = ENGINE.rewrite(Prompt(text=ASKED, key="k"), Mode.APPLY)
    assert (rewrite.sent, rewrite.error) == (ASKED, "the engine raised ZeroDivisionError")
