import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from consolidate.rewrite.prolog.reader import read
from consolidate.rewrite.prolog.solver import explain
from consolidate.rewrite.prolog.terms import RuleError, quote
from support.prolog import answers, read_goal, solver_for

FAMILY = """\
parent(ann, bob).
parent(bob, cy).
above(X, Y) :- parent(X, Y).
above(X, Y) :- parent(X, Z), above(Z, Y).
"""


def test_answers_come_in_the_order_of_the_clauses():
    assert answers(FAMILY, "above(ann, Who)") == ["above(ann, bob)", "above(ann, cy)"]


def test_a_proof_names_each_clause_that_it_used_and_none_that_failed():
    [(_, proof)] = solver_for(FAMILY).solve(*read_goal("above(ann, cy), \\+ parent(cy, _)"))
    assert explain(proof) == [
        "above(ann, cy)  % test.pl:4",
        "  parent(ann, bob)  % test.pl:1",
        "  above(bob, cy)  % test.pl:3",
        "    parent(bob, cy)  % test.pl:2",
        "\\+(parent(cy, _))",
    ]


@pytest.mark.parametrize(
    "program",
    [
        "p :- p.",
        "p :- p, p.",
        "p :- \\+ p.",
        "p :- q(a). q(X) :- q(f(X, X)).",
        "p :- X = f(X).",
        "p :- X = f(X), Y = f(Y), X = Y.",
        "p :- q(0). q(N) :- M is N + 1, q(M).",
        "p :- q(60, a, T), q(60, a, U), T == U. q(0, T, T). q(N, T, U) :- M is N - 1, q(M, f(T, T), U).",
    ],
)
def test_a_loop_ends_at_the_bound(program):
    with pytest.raises(RuleError, match=r"test\.pl:1: .*look for a loop"):
        answers(program, "p")


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("X is 1 // 0", "division by zero"),
        ("X is Y + 1", "not a number"),
        ("a < 1", "not a number"),
        ("X is 9223372036854775807 * 2", "64 bits"),
    ],
)
def test_bad_arithmetic_names_its_clause(body, message):
    with pytest.raises(RuleError, match=rf"test\.pl:2: .*{message}"):
        answers(f"\np :- {body}.", "p")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("p(a)\nq(b).", "3: expected an operator or the full stop"),
        ("p(a", "2: expected '\\)', but found the end of the file"),
        ("p('it's').", "2: a quote is not closed"),
        ('p("a").', "2: text goes in plain single quotes"),
        ("p(‘a’).", "2: text goes in plain single quotes"),
        ("p :- q, !.", "2: the cut is not supported"),
        ("p :- (a -> b ; c).", "2: if-then-else"),
        ("p(1.5).", "2: numbers are whole"),
        ("p(" + "9" * 5000 + ").", "2: numbers are whole"),
        ("p('C:\\work').", "2: \\\\w is not an escape"),
        ("/* open\np.", "2: a /\\* comment is never closed"),
        (":- initialization(main).", "2: the only directives"),
        (":- dynamic p.", "2: dynamic takes name/arity"),
        ("p(X) :- X.", "2: a head or goal"),
        ("a = b.", "2: =/2 is built into Prolog"),
        ("p :- X = \\+ a.", "2: put brackets"),
        ("p(,).", "2: expected a term"),
        ("p(" + "f(" * 5000 + ").", "2: a clause nests"),
        ("p([" + "a," * 5000 + "a]).", "2: a clause nests"),
        ("p(" + "1+" * 5000 + "1).", "2: a clause nests"),
    ],
    ids=lambda value: value[:20],
)
def test_a_syntax_error_names_file_line_and_cause(text, message):
    with pytest.raises(RuleError, match=rf"^mine\.pl:{message}"):
        read("% first line\n" + text, "mine.pl")


@given(st.text() | st.text("a'\\\n.%x0:-) "))
def test_any_text_is_quoted_as_exactly_one_atom(text):
    assert read(f"p({quote(text)}).", "test.pl").clauses == [(("p", text), "true", 0, "test.pl:1")]


@given(
    st.lists(st.sampled_from([*"pXa1_()[]|,;.'%-=\\ \n", ":-", "\\+", " is ", ". ", "p(", "/*"])).map("".join)
)
def test_any_text_is_read_and_run_or_refused_with_our_own_error(text):
    with contextlib.suppress(RuleError):
        assert isinstance(answers(text, "p"), list)
