"""Runs a program on our solver."""

from consolidate.rewrite.prolog.reader import read, read_goal
from consolidate.rewrite.prolog.solver import Solver
from consolidate.rewrite.prolog.terms import predicate, spell


def solver_for(text, steps=20_000):
    table = {}
    for clause in read(text, "test.pl").clauses:
        table.setdefault(predicate(clause[0]), []).append(clause)
    return Solver(lambda name, first: table.get(name, ()), steps)


def answers(text, goal, steps=20_000):
    return [spell(answer) for answer, _ in solver_for(text, steps).solve(*read_goal(goal))]
