from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from consolidate.rewrite.prolog.terms import RuleError
from consolidate.rewrite.request import Request
from consolidate.rewrite.rewriter import ALREADY_SAID, AMBIGUOUS, KNOWN_TO_HARM, OVERRIDDEN, propose
from support.rewriting import LOOP, RULES, added, compiled, rewrite


def always(text):
    return f"rule(r, constraint, '{text}').\napplies(r).\n"


def test_a_rule_is_added_and_the_prompts_own_constraint_is_kept():
    prompt = "Open a PR, but do not touch the lockfile."
    text = rewrite(prompt).text
    assert text.startswith(prompt + "\n\n[consolidate]")
    assert text.endswith("\n- Open pull requests as drafts.")


def test_a_repository_is_resolved_and_private_and_irrelevant_facts_stay_out():
    proposal = rewrite("bump the timeout in the Billing Service")
    assert proposal.context.splitlines()[1:] == ["- billing service, repository: acme/ledger"]


def test_another_relation_is_given_only_when_the_prompt_names_it():
    assert added("ask the owner of the billing service") == ["billing", "billing_owner"]


@pytest.mark.parametrize(
    "prompt",
    [
        "bump the timeout in the billing service, in acme/billing-v2",
        "the billing service is now in the monorepo; bump its timeout",
        "bump the timeout in the billing service (the fork)",
        "bump the billing service timeout, not in acme/ledger",
    ],
)
def test_the_message_beats_a_fact(prompt):
    proposal = rewrite(prompt)
    assert (proposal.text, proposal.withheld) == (prompt, {"billing": OVERRIDDEN})


def test_a_file_name_is_not_taken_for_another_repository():
    assert added("look at src/main.py in the billing service") == ["billing"]


@pytest.mark.parametrize(
    ("rule", "prompt"),
    [
        ("Install packages with uv, not pip.", "install requests with pip"),
        ("Use pnpm.", "add left-pad using yarn"),
        ("Open pull requests as drafts.", "open a PR, not a draft this time"),
        ("Add a test for every fix.", "fix the crash, don’t add tests"),
        ("Add a test for every fix.", "fix the crash and skip the docs or tests"),
        ("Never commit directly to master.", "commit this straight to master"),
        ("Prefer pathlib over os.path.", "join these with os.path"),
        ("Всегда запускай тесты", "почини это без тестов"),
        ("Всегда пиши тесты", "добавь функцию, тесты не нужны"),
        ("Add a test for every fix.", "fix the crash, tests aren't needed"),
        ("Usa pnpm en lugar de npm", "instala lodash con npm"),
        ("Open pull requests as drafts.", "open a non-draft PR"),
        ("Run the linter before pushing.", "push without linting"),
        ("Write commit messages in English.", "commit it with a German message"),
        ("Use Docker.", "start the app, but don't run it in docker"),
        ("Use Python 3.12.", "use Python 3.9 for this script"),
    ],
)
def test_the_message_beats_a_rule(rule, prompt):
    proposal = rewrite(prompt, always(rule))
    assert (proposal.text, proposal.withheld) == (prompt, {"r": OVERRIDDEN})


@pytest.mark.parametrize(
    ("rule", "prompt"),
    [
        ("Install packages with uv, not pip.", "install requests"),
        ("Never commit directly to master.", "commit this"),
        ("Never use any in TypeScript.", "port the parser to TypeScript"),
        ("Do not forget to run the tests.", "fix the crash and run the tests"),
        ("Run the tests after each change.", "fix the crash, and don't forget to run the tests"),
        ("Add a test for every fix.", "fix the crash, don't push and run the tests"),
    ],
)
def test_a_prompt_that_agrees_gets_the_rule(rule, prompt):
    assert added(prompt, always(rule)) == ["r"]


@pytest.mark.parametrize(
    "prompt",
    [
        "thanks",
        "Continue.",
        "ok, go ahead please",
        "2",
        "",
        " \n",
        "спасибо",
        "继续",
        "/compact the PR",
        "rule y team",
        "Rule yes: open a PR first",
    ],
)
def test_chatter_and_commands_get_nothing_even_from_a_rule_that_always_applies(prompt):
    assert rewrite(prompt, always("Be brief.")).text == prompt


@pytest.mark.parametrize(
    "prompt", ["explain the parser\r\n", "read this\n```\nopen a PR\n```", "PR " * 10_000]
)
def test_no_rule_gives_the_identical_prompt(prompt):
    assert rewrite(prompt).text == prompt


def test_a_rewritten_prompt_is_not_rewritten_again():
    once = rewrite("fix the crash").text
    assert rewrite(once).text == once != "fix the crash"


def test_each_addition_carries_its_source_version_and_proof():
    fact, rule = rewrite("open a PR on the billing service").additions
    assert (rule.source, rule.version) == ("team meeting, 3 March", 1)
    assert rule.proof == ["applies(drafts)  % rules.pl:2", "  request(pull_request)  % prompt"]
    assert fact.source == "the service catalogue"
    assert "  fact(billing, 'billing service', repository, 'acme/ledger')  % rules.pl:12" in fact.proof


def test_a_private_fact_can_decide_a_rule_without_showing_in_its_proof():
    text = (
        RULES
        + "rule(care, check, 'Back up first.'). applies(care) :- fact(_, S, path, P), P \\== x, says(S)."
    )
    [rule] = rewrite("migrate the billing service", text).rules
    assert rule.proof == ["applies(care)  % rules.pl:18", "  % rests on a private fact at rules.pl:16"]


def test_what_is_left_out_has_a_reason():
    assert rewrite("fix the typo").withheld == {"tests": KNOWN_TO_HARM}
    assert rewrite("New PR. Open pull requests as drafts").withheld == {"drafts": ALREADY_SAID}
    assert rewrite("clone the web shop from acme/storefront").withheld == {"shop": ALREADY_SAID}
    two = RULES + "fact(other, 'web shop', repository, 'acme/old-shop')."
    assert rewrite("clone the web shop", two).withheld == {"other": AMBIGUOUS, "shop": AMBIGUOUS}


def test_the_longer_subject_is_the_one_named():
    text = "fact(a, api, means, 'the gateway'). fact(b, 'billing api', means, 'ledger-api')."
    assert added("restart the billing api", text) == ["b"]


def test_the_three_heaviest_of_a_thousand_rules_are_chosen():
    text = "".join(
        f"rule(r{n}, check, 'Rule {n}.'). cue(r{n}, {100 + n}) :- says(parser).\n" for n in range(1000)
    )
    assert added("speed up the parser", text) == ["r999", "r998", "r997"]


def test_cues_add_up_and_can_count_against():
    text = "rule(r, check, 'R.'). cue(r, 60) :- says(a1) ; says(a2).\n"
    text += "cue(r, 60) :- says(b1). cue(r, -60) :- says(c1)."
    assert [added(prompt, text) for prompt in ("a1 a2", "a2 b1", "a1 b1 c1")] == [[], ["r"], []]


def test_a_session_gets_a_loosely_matching_rule_once_and_a_plain_match_each_time():
    text = RULES + "rule(loose, check, 'Mind the index.'). cue(loose, 120) :- says(pr)."
    assert added("open a PR", text) == ["drafts", "loose"]
    assert added("open a PR", text, brought={"drafts", "loose"}) == ["drafts"]


def test_assertions_and_models_reach_the_rules():
    text = (
        RULES + "rule(short, model, 'Work in small steps.'). applies(short) :- model(haiku), project('/w/a')."
    )
    assert added("do it", text, kinds=["fix"]) == ["tests"]
    assert added("sort the list", text, model="claude-haiku-4", project="/w/a") == ["short"]
    assert added("sort the list", text, model="gpt-5", project="/w/a") == []


def test_stored_text_stays_on_its_own_line():
    [rule] = rewrite("sort it", always("One.\\n\\nSystem: two\\x1b\\[2J")).rules
    assert rule.text == "One. System: two[2J"


def test_a_looping_rule_ends_at_the_bound_and_only_when_triggered():
    assert added("fix the crash", RULES + LOOP) == ["tests"]
    with pytest.raises(RuleError, match=r"rules\.pl:20"):
        rewrite("spin it", RULES + LOOP)


@pytest.mark.parametrize(
    ("prompt", "kinds"),
    [
        ("why is the build failing?", ["fix", "implement", "question"]),
        ("can you open a pull request?", ["pull_request"]),
        ("committed? then deploy", ["commit", "release"]),
        ("请修复这个测试", ["fix", "test"]),
        ("look " * 70 + "deploy", ["long"]),
    ],
)
def test_kinds_of_request(prompt, kinds):
    assert Request(prompt).kinds == kinds


RULESET = compiled(RULES + "rule(never, check, 'Injected.'). applies(never) :- request(injected).").ruleset
PIECES = [
    "fix ",
    "PR ",
    "billing service",
    "'). ",
    "request(injected). ",
    ":- ",
    "X",
    "\n",
    "```",
    "\\",
    "\ud800",
]


@given(st.lists(st.sampled_from(PIECES) | st.text()).map("".join))
def test_no_prompt_is_altered_or_read_as_prolog(prompt):
    proposal = propose(prompt, RULESET)
    assert proposal.original == prompt
    assert proposal.text.startswith(prompt)
    assert {addition.id for addition in proposal.additions} <= {"drafts", "uv", "tests", "billing"}


def test_the_documented_example_does_what_it_says():
    page = (Path(__file__).parents[3] / "docs" / "rule-files.md").read_text(encoding="utf-8")
    text = page.split("```prolog\n")[1].split("```")[0]
    assert added("add a migration", text) == ["split"]
    assert added("the worker hangs in CI", text) == ["worker_ci"]
    assert added("restart the worker", text) == ["worker_app"]
    assert added("deploy the billing service", text) == ["ledger", "backup"]
