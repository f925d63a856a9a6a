"""Each cited theorem, evaluated as the kernel states it on random instances and at the edges."""

import itertools
import random
from fractions import Fraction

import pytest
import sympy
from scipy.optimize import linprog
from term_values import evaluate

from proofs import kernel as k

INTEGERS = range(-1, 8)


def true(formula, values, offer):
    """Evaluate it, with each quantifier over reals or families running over what `offer` gives for its depth."""

    def walk(formula, values, bound):
        if isinstance(formula, k.Relation):
            value = evaluate(formula.term, values)
            return {">=": value >= 0, ">": value > 0, "=": value == 0, "!=": value != 0}[formula.sign]
        if isinstance(formula, k.Junction):
            return (all if formula.conjunctive else any)(walk(part, values, bound) for part in formula.parts)
        variable, body = formula.open()
        index = variable.sort == "integer" and not variable.arity
        options = INTEGERS if index else offer(variable, formula.universal, bound)
        return (all if formula.universal else any)(
            walk(body, {**values, variable: option}, bound if index else [*bound, option]) for option in options
        )

    return walk(formula, values, [])


def real_value(term, values):
    def atom_value(atom):
        if isinstance(atom, k.Entry):
            return values[atom.symbol]
        argument = real_value(atom.arguments[0], values)
        return sympy.exp(argument) if atom.function == "exp" else sympy.log(argument) if argument > 0 else 0

    return sympy.Add(*(c * sympy.Mul(*(atom_value(a) ** p for a, p in m)) for m, c in term.monomials))


@pytest.mark.parametrize("name", [name for name in k.CITATIONS if name.startswith("exp_")])
def test_the_facts_about_exp_hold(name):
    formula, variables = k.cite(name).conclusion, []
    while isinstance(formula, k.Quantifier):
        variable, formula = formula.open()
        variables.append(variable)
    numbers = [sympy.Rational(text) for text in ("0", "1", "-1", "1/1000", "-1/1000", "7/3", "-40", "40")]
    relations = {">=": sympy.Ge, ">": sympy.Gt, "=": sympy.Eq}
    for point in itertools.product(numbers, repeat=len(variables)):
        values = dict(zip(variables, point, strict=True))
        assert any(relations[part.sign](real_value(part.term, values), 0) for part in k.disjuncts(formula))


X, Y = k.symbol("x"), k.symbol("y")


def test_strong_duality_gives_the_multipliers_of_a_linear_programme():
    rng, grid = random.Random(0), [Fraction(value, 2) for value in (-4, 0, 1, 2, 6)]
    for _ in range(8):
        c, slope, limit = rng.choice([-2, 1, 3]), rng.choice([-2, -1, 1]), rng.randint(-2, 2)
        theorem = k.strong_duality([X], c * X(), [k.Row(Y, (), slope * X() - limit, False)])
        solved = linprog([c], A_ub=[[slope]], b_ub=[limit], bounds=(None, None))
        multipliers = [Fraction(-solved.ineqlin.marginals[0])] if solved.status == 0 else []
        chosen = [Fraction(limit, slope), -100 * c, *multipliers]
        assert theorem.cited == {"strong_duality_affine"}
        assert true(theorem.conclusion, {}, lambda _, universal, __, chosen=chosen: grid if universal else chosen)


@pytest.mark.parametrize(
    ("objective", "constraint", "domain"),
    [(X(), X() ** 2, k.TRUE), (-(X() ** 2), k.call("abs", X()) - 1, k.TRUE), (k.call("delta", X()), X(), k.ge(X()))],
)
def test_strong_duality_claims_nothing_where_no_multiplier_exists(objective, constraint, domain):
    """No strictly feasible point, no convexity, no point inside the domain: in each a premise must fail."""
    theorem = k.strong_duality([X], objective, [k.Row(Y, (), constraint, False)], domain)
    premises = [part.negation for part in k.disjuncts(theorem.conclusion)[:-1]]
    numbers = [-1, 0, 1] if domain != k.TRUE else [-1, 0, Fraction(1, 2), 1]
    assert theorem.cited == {"strong_duality_slater"}
    assert not all(true(premise, {}, lambda *_: numbers) for premise in premises)
