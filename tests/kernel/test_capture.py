"""No binder captures a symbol of the series at which the kernel opens binders, whatever part that symbol has."""

import itertools

import pytest
from term_values import evaluate

from proofs import kernel as k

SERIES = k.indices_apart(4, frozenset())
X, A, ROW = k.symbol("x"), k.symbol("A", arity=2), k.symbol("r", arity=1)


def a(i, j):
    return (3 * i * i + 5 * j + i * j) % 11 - 4


def upto(count):
    return range(1, count + 1)


def castings():
    """The series in every order, and values in which the last two symbols are 2 and 3."""
    for i, j, p, q in itertools.permutations(SERIES):
        yield i, j, p, q, {A: a, i: 1, j: 4, p: 2, q: 3}


def test_an_inner_sum_merges_with_the_one_around_it():
    for i, j, p, q, values in castings():
        inner = k.summation(j, 1, 4, A(i(), j()))
        total = k.summation(i, 1, q(), inner**2 * A(p(), i()))
        assert evaluate(total, values) == sum(sum(a(s, t) for t in upto(4)) ** 2 * a(2, s) for s in upto(3))
        nested = k.summation(i, 1, q(), k.summation(j, 1, 4, A(i(), j()) * k.summation(p, 1, j(), A(p(), i()))))
        assert evaluate(nested, values) == sum(a(s, t) * a(u, s) for s in upto(3) for t in upto(4) for u in upto(t))


def test_a_value_with_a_binder_goes_under_a_fold():
    for i, j, p, q, _ in castings():
        term, total = k.fold("max", i, 1, 4, A(i(), p()) * (X() + ROW(i()))), k.summation(j, 1, 4, A(j(), q()))
        assert k.substitute(term, {X: total}) == k.fold("max", i, 1, 4, A(i(), p()) * (total + ROW(i())))
        assert k.substitute(term, {ROW: k.family([i], total)}) == k.fold("max", i, 1, 4, A(i(), p()) * (X() + total))


def test_an_index_that_a_value_drops_still_counts():
    for i, j, p, _, values in castings():
        term = k.summation(i, 1, 3, k.summation(j, 1, 3, A(i(), j())))
        for kept in (i, j):
            image = k.substitute(term, {A: k.family([i, j], k.summation(p, 1, 4, A(kept(), p())))})
            assert evaluate(image, values) == 3 * sum(a(s, t) for s in upto(3) for t in upto(4))


def test_a_symbol_goes_under_a_fold_of_two_indices():
    for i, j, p, q, values in castings():
        body = k.summation(i, 1, 4, k.summation(j, 1, 2, A(i(), j()) * A(j(), p()) * ROW(i())))
        image = k.substitute(body, {p: q, ROW: k.family([i], k.summation(j, 1, 4, A(j(), i())))})
        expected = sum(a(s, t) * a(t, 3) * a(u, s) for s in upto(4) for t in upto(2) for u in upto(4))
        assert evaluate(image, values) == expected


@pytest.mark.parametrize("bind", [k.forall, k.exists])
def test_a_value_with_a_binder_goes_under_a_quantifier(bind):
    for i, j, p, q, _ in castings():
        total = k.summation(j, 1, 4, A(j(), q()))
        assert k.instantiate(bind(i, k.ge(A(i(), p()), X())), {X: total}) == bind(i, k.ge(A(i(), p()), total))


def test_a_binder_opens_apart_from_its_own_symbols_and_from_those_taken():
    for i, _, p, q, _ in castings():
        (total,), formula = k.summation(i, 1, 4, A(i(), p())).atoms, k.forall(i, k.ge(A(i(), p())))
        (index,), body = total.open([q])
        assert index not in (p, q)
        assert body == A(index(), p())
        variable, statement = formula.open([q])
        assert variable not in (p, q)
        assert statement == k.ge(A(variable(), p()))


def test_no_name_spells_a_symbol_of_a_series():
    with pytest.raises(k.KernelError):
        k.symbol(SERIES[0].name, "integer")
    with pytest.raises(k.KernelError):
        k.unused((), series="00000")
