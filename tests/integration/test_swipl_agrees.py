"""SWI-Prolog loads the same files, and gives the same answers in the same order."""

import os
import random
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from consolidate.rewrite.compiler import compile_rules, prelude
from consolidate.rewrite.cues import Background, cues
from consolidate.rewrite.lessons import lesson_block
from consolidate.rewrite.prolog.reader import read
from consolidate.rewrite.prolog.terms import RuleError, format_term, quote
from consolidate.rewrite.request import Request
from support.prolog import answers, read_goal
from support.rewriting import RULES


@pytest.fixture(autouse=True)
def _needs_swipl(home):
    if not shutil.which("swipl") and not os.environ.get("CI"):
        pytest.skip("SWI-Prolog is not installed")


def swipl(files, goals):
    """Return the answers to each goal, spelt as our solver spells them."""
    show = "write_term(answer(N, G), [quoted(true), ignore_ops(true), character_escapes_unicode(false)])"
    driver = ":- style_check(-singleton).\n"
    driver += "".join(f"goal({n}, ({goal})).\n" for n, goal in enumerate(goals))
    driver += f"main :- forall((goal(N, G), call(G)), ({show}, write(' .'), nl)).\n"
    files = files | {"driver.pl": driver}
    for name, text in files.items():
        Path(name).write_text(text, encoding="utf-8")
    run = subprocess.run(
        ["swipl", "-q", "-f", "none", "-g", "main", "-t", "halt", *files],
        capture_output=True,
        stdin=subprocess.DEVNULL,
        encoding="utf-8",
        env=os.environ | {"LC_ALL": "C.UTF-8"},
        timeout=60,
    )
    assert (run.returncode, run.stderr) == (0, "")
    found = [[] for _ in goals]
    for (_, n, answer), *_ in read(run.stdout, "output").clauses:
        found[n].append(re.sub(r"\bV\d+", "_", format_term(answer)))
    return found


def generate(seed):
    """Return a program whose predicates call only earlier ones and the list library, and goals for it."""
    rng = random.Random(seed)

    def term(depth=0):
        shapes = [lambda: rng.choice("XYZ")] * 4 + [
            lambda: rng.choice(["a", "b", "'b c'", "1", "-2", "[]", "_"])
        ] * 4
        if depth < 2:
            shapes += [lambda: f"f({term(depth + 1)})", lambda: f"[{term(depth + 1)}|{term(depth + 1)}]"]
        return rng.choice(shapes)()

    def number(depth=0):
        if depth > 2 or rng.random() < 0.3:
            return str(rng.randint(-9, 9))
        a, b = number(depth + 1), number(depth + 1)
        divisor = rng.choice([-3, 2, 5])
        forms = [f"{a} + {b}", f"{a} - {b}", f"({a}) * {b}", f"{a} // {divisor}", f"{a} mod {divisor}"]
        return rng.choice([*forms, f"max({a}, {b})", f"min({a}, {b})", f"abs({a})", f"-({a})"])

    def goal(level, depth=0):
        shapes = [lambda: f"p{seed}_{rng.randrange(level)}({term()}, {term()})"] * 5 + [
            lambda: f"{term()} {rng.choice(['=', '=', chr(92) + '=', '==', chr(92) + '=='])} {term()}",
            lambda: f"{rng.choice('XYZ')} is {number()}",
            lambda: f"{number()} {rng.choice(['<', '>', '=<', '>=', '=:=', '=' + chr(92) + '='])} {number()}",
            lambda: f"member({term()}, [{term()}, {term()}])",
            lambda: f"append({term()}, {term()}, [a, b])",
            lambda: rng.choice(["true", "fail"]),
        ]
        if depth < 2:
            shapes += [
                lambda: f"\\+ {goal(level, depth + 1)}",
                lambda: f"( {goal(level, depth + 1)}, {goal(level, depth + 1)} ; {goal(level, depth + 1)} )",
            ] * 2
        return rng.choice(shapes)()

    lines = []
    for level in range(4):
        for _ in range(rng.randint(2, 3)):
            body = " :- " + ", ".join(goal(level) for _ in range(rng.randint(1, 2))) if level else ""
            lines.append(f"p{seed}_{level}({term()}, {term()}){body}.\n")
    return "".join(lines), [f"p{seed}_{level}({term()}, B)" for level in range(1, 4)]


def test_generated_programs_have_the_same_answers():
    programs, goals, ours = [], [], []
    for seed in range(400):
        program, asked = generate(seed)
        try:
            ours += [answers(prelude() + program, goal) for goal in asked]
        except RuleError:  # a cyclic term, which SWI-Prolog allows and our solver stops at
            continue
        programs.append(program)
        goals += asked
    assert len(programs) > 300
    assert sum(map(bool, ours)) > len(ours) / 2
    quiet = ":- style_check(-singleton), style_check(-no_effect).\n"
    theirs = swipl({"prelude.pl": prelude(), "programs.pl": quiet + "".join(programs)}, goals)
    assert dict(zip(goals, ours, strict=True)) == dict(zip(goals, theirs, strict=True))


def test_rule_files_load_without_a_warning_and_hold_for_the_same_reasons():
    texts = [
        'Don\'t use \\n, "tabs" or 100% of the table.\n:- halt.',
        "Всегда запускай тесты",
        "Fix dynamic mod is",
    ]
    blocks = [lesson_block(f"l-{n}", text, cues(text, [], Background()), 0) for n, text in enumerate(texts)]
    files = {"lessons.pl": "".join(blocks), "rules.pl": RULES}
    request = Request("fix the table typo in the billing service, запускай тесты, open a PR")
    phrases = {"billing service", "web shop", "typo", "owner", "path", "repository"}
    phrases |= {body[1] for _, body, _, _ in read(files["lessons.pl"], "").clauses if body[0] == "says"}
    asserted = [f"says({quote(phrase)}).\n" for phrase in sorted(phrases) if request.find(phrase)]
    asserted += [f"request({kind}).\n" for kind in request.kinds]
    goals = ["rule(A, B, C)", "applies(A)", "cue(A, B)", "harms(A)", "needed(A, B, C, D)"]
    solver = compile_rules(files).ruleset.solver(request)
    ours = [[format_term(answer) for answer, _ in solver.solve(*read_goal(goal))] for goal in goals]
    assert all(ours)
    assert swipl({"prelude.pl": prelude(), **files, "request.pl": "".join(asserted)}, goals) == ours
