"""Runs a program on our solver."""

from consolidate.rewrite.prolog.reader import read
from consolidate.rewrite.prolog.solver import Solver
from consolidate.rewrite.prolog.terms import format_term, predicate


def solver_for(text, steps=20_000):
    table = {}
    for clause in read(text, "test.pl").clauses:
        table.setdefault(predicate(clause[0]), []).append(clause)
    return Solver(lambda name, first: table.get(name, ()), steps)


def read_goal(text):
    """Read one goal, written without its full stop. Returns it with its number of variables."""
    [(_, goal, variables, _)] = read(f"goal :- {text} .", "goal").clauses
    return goal, variables


def answers(text, goal, steps=20_000):
    return [format_term(answer) for answer, _ in solver_for(text, steps).solve(*read_goal(goal))]
