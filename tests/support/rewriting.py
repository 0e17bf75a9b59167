"""Rule files and shortcuts for the tests of the rewrite engine."""

from pathlib import Path

from consolidate.rewrite.compiler import compile_rules
from consolidate.rewrite.engine import Engine
from consolidate.rewrite.rewriter import propose
from consolidate.rewrite.snapshot import RulesSnapshot, snapshot_path

RULES = """\
rule(drafts, output, 'Open pull requests as drafts.').
applies(drafts) :- request(pull_request).
source(drafts, 'team meeting, 3 March').

rule(uv, tool, 'Install packages with uv, not pip.').
applies(uv) :- request(dependencies).

rule(tests, check, 'Add a test for every fix.').
applies(tests) :- request(fix).
harms(tests) :- says(typo).

fact(billing, 'billing service', repository, 'acme/ledger').
source(billing, 'the service catalogue').
fact(billing_owner, 'billing service', owner, 'the payments team').
fact(shop, 'web shop', repository, 'acme/storefront').
fact(bastion, 'billing service', path, '/srv/hidden-vault').
private(bastion).
"""
LOOP = "rule(spin, check, 'Spin.').\napplies(spin) :- says(spin), again.\nagain :- again.\n"


def compiled(text=RULES):
    return compile_rules({"rules.pl": text})


def rewrite(prompt, text=RULES, **options):
    return propose(prompt, compiled(text).ruleset, **options)


def added(prompt, text=RULES, **options):
    return [addition.id for addition in rewrite(prompt, text, **options).additions]


def write_snapshot(folder, project, text=RULES, only=None):
    """Put a project in apply, for all rules or `only` some, as the hook sees it."""
    path = Path(snapshot_path(str(folder), project))
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(RulesSnapshot(project, 1, only, compiled(text).ruleset.packed).encode())
    return path


def engine_for(text=RULES):
    rules = compiled(text)
    return Engine("/w/shop", 1, rules.ruleset.packed, rules.rules, rules.facts)
