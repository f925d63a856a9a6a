"""Function symbols, vectors as their arguments, and functions that a formula defines."""

import math

import numpy as np
import pytest

from proofs import kernel as k
from proofs.tactics import Context, prove
from proofs.tactics.logic import specialise_all

f, g = (k.symbol(name, arity=1, function=True) for name in "fg")
x, y, t = (k.symbol(name) for name in "xyt")
i, j, n = k.symbol("i", "integer"), k.symbol("j", "integer"), k.symbol("n", "size")
u, v = k.symbol("u", arity=1), k.symbol("v", arity=1)


def vector(entry):
    return k.fold("vector", i, 1, n(), entry)


def test_substitution_enters_the_arguments_of_a_function():
    doubled = k.substitute(f(vector(u(i())) + x()), {u: k.family([j], 2 * v(j())), x: y() / 2})
    assert doubled == f(vector(2 * v(i())) + y() / 2)


def test_a_function_can_be_replaced_by_a_term_in_its_argument():
    assert k.substitute(f(f(x() / 2)), {f: k.family([t], t() ** 2)}) == x() ** 4 / 16
    assert k.substitute(f(x()), {f: g}) == g(x())


@pytest.mark.parametrize("value", [u, k.family([i], k.call("floor", i()) - i())])
def test_a_family_over_whole_numbers_is_no_function(value):
    with pytest.raises(k.KernelError):
        k.substitute(f(x()), {f: value})


def test_a_function_of_a_vector_sees_only_the_entries_in_range():
    agree = k.for_each(i, 1, n(), k.eq(u(i()), v(i())))
    each = prove(k.eq(u(i()), v(i())), Context().assuming(agree).within(i, 1, n()))
    same = k.fold_termwise("vector", i, n(), u(i()), v(i()), each)
    goal = k.eq(f(vector(u(i()))), f(vector(v(i()))))
    assert prove(goal, Context().knowing(same)).hypotheses == {agree}
    entry = k.call("entry", vector(u(i())), n(), j())
    assert k.entries(i, n(), u(i())).conclusion == k.for_each(j, 1, n(), k.eq(entry, u(j())))


def test_the_code_of_a_vector_is_not_linear_or_whole():
    assert vector(2 * u(i())) != 2 * vector(u(i()))
    assert not vector(i()).whole


def test_a_described_function_meets_its_description_where_anything_does():
    cube = k.eq(y() ** 3, x())
    root, theorem = k.description("root", [x], y, cube)
    assert theorem.conclusion == k.forall(x, k.implies(k.exists(y, cube), k.eq(root(x()) ** 3, x())))
    assert k.description("root", [t], x, k.eq(x() ** 3, t()))[0] is root
    assert k.description("root", [x], y, k.eq(y() ** 5, x()))[0] is not root


def test_a_described_function_is_not_arbitrary():
    root, theorem = k.description("root", [x], y, k.eq(y() ** 3, x()))
    assert root(x()).free == {x} and not k.fresh(root).defined
    for misuse in (
        lambda: k.generalise(root, theorem),
        lambda: k.substitute(root(x()), {root: f}),
        lambda: k.symbol(root.name, arity=1, function=True),
        lambda: k.description("shift", [x], y, k.eq(y(), x() + t())),
    ):
        with pytest.raises(k.KernelError):
            misuse()


def test_only_a_bounded_set_with_a_point_has_a_least_upper_bound():
    domain, c = k.lt(t(), x()), k.symbol("c")
    premises = {part.negation for part in k.disjuncts(k.completeness([t], domain, t()).conclusion)}
    assert {k.exists(t, domain), k.exists(c, k.forall(t, k.implies(domain, k.le(t(), c()))))} < premises


@pytest.mark.parametrize("order", [1, 2, 4])
def test_the_spectral_theorem_holds_of_numpys_eigenvectors(order):
    rng = np.random.default_rng(order)
    matrix = rng.normal(size=(order, order))
    matrix += matrix.T
    eigenvalues, vectors = np.linalg.eigh(matrix)
    A = k.symbol("A", arity=2)

    def value(term, at):
        return sum(c * math.prod([atom(a, at) ** p for a, p in monomial]) for monomial, c in term.monomials)

    def atom(a, at):
        if isinstance(a, k.Entry):
            return at[a.symbol][tuple(int(value(e, at)) - 1 for e in a.indices)] if a.indices else at[a.symbol]
        if isinstance(a, k.Fold):
            (index,), body = a.open()
            parts = np.array([value(body, {**at, index: m + 1}) for m in range(int(value(a.counts[0], at)))], float)
            return parts if a.kind == "vector" else parts.sum()
        if a.function == "delta":
            return value(a.arguments[0], at) == 0
        assert np.allclose(np.array(value(a.arguments[0], at), float), matrix)
        return eigenvalues[int(value(a.arguments[2], at)) - 1]

    def holds(formula, at, basis):
        if isinstance(formula, k.Junction):
            return (all if formula.conjunctive else any)(holds(part, at, basis) for part in formula.parts)
        if isinstance(formula, k.Relation):
            number = round(float(value(formula.term, at)), 9)
            return {">=": number >= 0, ">": number > 0, "=": number == 0, "!=": number != 0}[formula.sign]
        variable, body = formula.open()
        options = [basis] if variable.arity else range(order + 2)
        return (all if formula.universal else any)(holds(body, {**at, variable: each}, basis) for each in options)

    formula = specialise_all(k.cite("spectral_theorem"), [k.as_term(order), A]).conclusion
    assert holds(formula, {A: matrix}, vectors)
    assert not holds(formula, {A: matrix}, 2 * vectors)
