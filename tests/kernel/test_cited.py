"""Each cited theorem, evaluated as the kernel states it on random instances and at the edges."""

import itertools
import math
import random
from fractions import Fraction

import numpy as np
import pytest
import sympy
from scipy.optimize import linprog

from proofs import kernel as k
from proofs.tactics.evaluation import evaluate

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


def at(name, *values):
    formula = k.cite(name).conclusion
    for value in values:
        formula = formula.at(value if isinstance(value, k.Symbol) else k.as_term(value))
    return formula


def family(entries):
    """A family with these entries from index 1, and 0 elsewhere."""
    array = np.array(entries, dtype=object)

    def entry(*at):
        inside = all(1 <= i <= size for i, size in zip(at, array.shape, strict=False)) and array.size
        return Fraction(str(array[tuple(i - 1 for i in at)])) if inside else 0

    entry.array = array
    return entry


def matrices(rng, rows, columns):
    for spread in (0, 1, 1, 3):
        yield sympy.Matrix(rows, columns, [rng.randint(-spread, spread) for _ in range(rows * columns)])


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


def exponents(d, p):
    return [row for row in itertools.product(range(p + 1), repeat=d) if sum(row) == p]


@pytest.mark.parametrize(("d", "p"), [(1, 0), (3, 0), (1, 3), (2, 1), (2, 3), (3, 2), (0, 2), (2, -1)])
def test_the_multinomial_theorem_holds(d, p):
    rows, rng = exponents(d, p), random.Random(0)
    weights = [math.factorial(p) // math.prod(map(math.factorial, row)) for row in rows]
    points = [family([0] * d), *(family([rng.randint(-3, 3) for _ in range(d)]) for _ in range(3))]

    def offering(weights):
        return lambda _, universal, bound: points if universal else [family(weights if bound else rows)]

    assert true(at("multinomial_theorem", d, p), {}, offering(weights))
    assert not rows or not true(at("multinomial_theorem", d, p), {}, offering([2 * w for w in weights]))


@pytest.mark.parametrize("rows", [[], [(0, 0)], [(1, 0), (1, 0)], [(0, 0), (1, 1), (0, 2)], exponents(2, 3)])
def test_distinct_monomials_are_independent(rows):
    e, points = k.symbol("e", "integer", 2), [(2**j, 3**j) for j in range(len(rows))]
    features = sympy.Matrix([[u**a * v**b for a, b in rows] for u, v in points])
    vectors = [family(list(vector)) for vector in [*features.nullspace(), [0] * len(rows), [1] * len(rows)]]
    formula = at("monomial_independence", 2, len(rows), e)
    assert true(formula, {e: family(rows)}, lambda _, universal, __: vectors if universal else [family(points)])


@pytest.mark.parametrize(("m", "n"), [(1, 0), (0, 0), (0, -1), (2, 1), (2, 2), (4, 3), (5, 2)])
def test_more_vectors_than_dimensions_are_dependent(m, n):
    a = k.symbol("A", arity=2)
    for matrix in matrices(random.Random(m), m, max(n, 0)):
        vectors = [family(list(vector)) for vector in matrix.T.nullspace()]
        assert true(at("linear_dependence", m, n, a), {a: family(matrix.tolist())}, lambda *_, v=vectors: v)


@pytest.mark.parametrize("n", [0, 1, 2, 3])
def test_a_matrix_with_independent_columns_solves_every_system(n):
    a, rng = k.symbol("A", arity=2), random.Random(n)
    for matrix in matrices(rng, n, n):
        target = sympy.Matrix(n, 1, [rng.randint(1, 5) for _ in range(n)])

        def offer(_, universal, bound, matrix=matrix, target=target):
            solutions = [matrix.pinv() * target, matrix.T.pinv() * target] if n else [target]
            return [family(list(v)) for v in ([target] if universal else solutions if bound else matrix.nullspace())]

        assert true(at("linear_solvability", n, a), {a: family(matrix.tolist())}, offer)


X, Y = k.symbol("x"), k.symbol("y")


@pytest.mark.parametrize(("a", "b"), list(itertools.product([-1, 0, 2], [0, 3])))
def test_a_quadratic_attains_its_minimum_or_is_unbounded(a, b):
    formula = k.quadratic_minimum([X], a * X() ** 2 + b * X()).conclusion
    chosen = [Fraction(-b, 2 * a) if a else 0, -(10**6), 10**6]
    assert true(formula, {}, lambda _, universal, __: [-(10**3), -1, Fraction(-3, 4), 0, 5] if universal else chosen)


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
