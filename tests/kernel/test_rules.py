"""Each rule gives what its docstring says, and refuses where that would be unsound."""

import copy
from fractions import Fraction

import pytest

from proofs import kernel as k
from proofs.kernel import FALSE, TRUE, KernelError, LimitError, assume, eq, ge, gt, le, ne

X, Y = k.symbol("x"), k.symbol("y")
I, J, M = (k.symbol(name, "integer") for name in "ijm")  # noqa: E741
N = k.symbol("n", "size")
A, Q = k.symbol("a", arity=1), k.symbol("Q", arity=2, symmetric=True)
x, y, i, j, m, n = X(), Y(), I(), J(), M(), N()


class Imitation:
    hypotheses, conclusion, cited = frozenset(), FALSE, frozenset()


def row(function, equality=False, multiplier=Y, ranges=()):
    return k.Row(multiplier, ranges, function, equality)


REFUSALS = {
    "a theorem cannot be constructed": lambda: k.Theorem(),
    "a theorem cannot be changed": lambda: setattr(assume(ge(x)), "hypotheses", frozenset()),
    "a copy of a theorem cannot be changed": lambda: setattr(copy.copy(assume(ge(x))), "conclusion", FALSE),
    "a premise must be a theorem": lambda: k.weaken(Imitation(), ge(x)),
    "a float is no term": lambda: x * 0.1,
    "a name cannot spell another term": lambda: k.symbol("x:r0[]^1*y"),
    "a name cannot be a bound index": lambda: k.symbol("#1", "integer"),
    "an index is whole": lambda: A(x),
    "half an index is not whole": lambda: A(i / 2),
    "a family takes all its indices": lambda: Q(i),
    "a range has whole ends": lambda: k.summation(I, 1, x, A(i)),
    "a range cannot use its own index": lambda: k.summation(I, 1, i, A(i)),
    "a size is no index": lambda: k.summation(N, 1, m, A(n)),
    "there is no function of that name": lambda: k.call("sin", x),
    "assume takes a formula": lambda: assume(x),
    "discharge takes a theorem": lambda: k.discharge(ge(x), Imitation()),
    "resolve needs the premise": lambda: k.resolve(assume(k.implies(gt(x), ge(y))), assume(ge(x))),
    "weaken keeps each alternative": lambda: k.weaken(assume(k.any_of(ge(x), ge(y))), ge(x)),
    "conjoin takes theorems": lambda: k.conjoin(assume(ge(x)), Imitation()),
    "a disjunct is no conjunct": lambda: k.conjunct(assume(k.any_of(ge(x), ge(y))), ge(x)),
    "a constrained variable is not arbitrary": lambda: k.generalise(X, assume(ge(x))),
    "exists cannot be specialised": lambda: k.specialise(assume(k.exists(X, ge(x))), y),
    "an integer takes no real value": lambda: k.specialise(assume(k.forall(I, ge(i * i, i))), x),
    "a family takes no scalar": lambda: k.specialise(assume(k.forall(A, ge(A(i)))), x),
    "a symmetric family takes no other": lambda: k.specialise(assume(k.forall(Q, ge(Q(i, j)))), k.family([I, J], i)),
    "choice needs indices": lambda: k.choice([Y], X, eq(x, y)),
    "there is no induction on reals": lambda: k.induction(X, 0, ge(x)),
    "induction starts at a fixed place": lambda: k.induction(I, i, ge(A(i))),
    "congruence keeps an index whole": lambda: k.congruence(I, A(i), x, y),
    "square takes a term": lambda: k.square(1j),
    "a disequation has no sign": lambda: k.product(assume(ne(x)), assume(ge(y))),
    "a certificate leaves nothing over": lambda: k.combine(ge(x + y), [(1, assume(ge(x)))]),
    "an inequality takes no negative multiplier": lambda: k.combine(le(x), [(-1, assume(ge(x)))]),
    "an inequality takes no multiplier of unknown sign": lambda: k.combine(ge(x * y), [(y, assume(ge(x)))]),
    "weak facts give no strict goal": lambda: k.combine(gt(x), [(1, assume(ge(x)))]),
    "an unused strict fact gives no strict goal": lambda: k.combine(gt(0), [(0, assume(gt(x)))]),
    "an inequality gives no equation": lambda: k.combine(eq(x), [(1, assume(ge(x)))]),
    "a negative constant is no slack": lambda: k.combine(ge(x - 1), [(1, assume(ge(x)))]),
    "a certificate gives no disequation": lambda: k.combine(ne(x), [(1, assume(eq(x)))]),
    "x/x is not 1": lambda: k.combine(eq(x / x, 1)),
    "the square of a root is not its argument": lambda: k.combine(eq(k.call("sqrt", x) ** 2, x)),
    "exp does not undo log": lambda: k.combine(eq(k.call("exp", k.call("log", x)), x)),
    "a range may be empty": lambda: k.combine(eq(k.summation(I, 1, m, 1), m)),
    "a range up to n - 2 may be empty": lambda: k.combine(eq(k.summation(I, 1, n - 2, 1), n - 2)),
    "trichotomy takes a term": lambda: k.trichotomy(0.5),
    "the reals are not discrete": lambda: k.discrete(x),
    "an integer may be below 1": lambda: k.size_bound(M),
    "one term does not bound a sum": lambda: k.sum_termwise(I, 1, n, assume(ge(A(i)))),
    "a narrower range does not serve a sum": lambda: k.sum_termwise(I, 1, n, assume(ge(i, 2))),
    "one term does not equate two folds": lambda: k.fold_termwise("max", I, n, A(i), i, assume(eq(A(i), i))),
    "another equation does not equate two folds": lambda: k.fold_termwise("max", I, n, A(i), i, assume(eq(x))),
    "a maximum does not split": lambda: k.split("max", I, 1, m, n, A(i)),
    "a maximum runs over an integer": lambda: k.maximum(X, 1, n, x),
    "exp has no definition": lambda: k.definition("exp", x),
    "only listed theorems can be cited": lambda: k.cite("riemann"),
    "a scheme is no closed formula": lambda: k.cite("mean_value"),
    "strong duality needs affine equalities": lambda: k.strong_duality([X], x, [row(x**2 - 1, True)]),
    "strong duality needs real variables": lambda: k.strong_duality([I], i, [row(1 - 2 * i)]),
    "strong duality needs new multipliers": lambda: k.strong_duality([X], x * y, [row(x)]),
    "each row has its own multiplier": lambda: k.strong_duality([X], x, [row(x), row(-x)]),
}


@pytest.mark.parametrize("fact", REFUSALS)
def test_the_kernel_refuses(fact):
    with pytest.raises(KernelError):
        REFUSALS[fact]()


def test_hypotheses_and_citations_are_passed_on():
    positive = k.specialise(k.cite("exp_positive"), x)
    both = k.product(positive, assume(ge(y)))
    assert (both.hypotheses, both.cited) == ({ge(y)}, {"exp_positive"})
    closed = k.generalise(Y, k.discharge(ge(y), both))
    assert (closed.hypotheses, closed.cited) == (frozenset(), {"exp_positive"})


def test_generalising_a_size_keeps_its_lower_bound():
    theorem = k.specialise(k.generalise(N, k.size_bound(N)), k.ZERO)
    assert k.truth_value(theorem.conclusion) is True
    counted = k.generalise(N, k.combine(eq(k.summation(I, 1, n, 1), n)))
    assert k.specialise(counted, m).conclusion == k.implies(ge(m, 1), TRUE)


def test_a_strict_termwise_bound_sums_to_a_weak_one():
    termwise = k.combine(gt(i), [(1, assume(ge(i, 1)))])
    total = k.sum_termwise(I, 1, m, termwise)
    assert (total.conclusion, total.hypotheses) == (ge(k.summation(I, 1, m, i)), frozenset())


def test_specialising_does_not_capture_an_index():
    theorem = k.specialise(assume(k.forall(X, k.exists(I, gt(i, x)))), i)
    assert theorem.conclusion == k.exists(J, gt(j, i)) != k.exists(I, gt(i, i))


def test_substitution_does_not_capture_an_index():
    total = k.summation(I, 1, n, A(i) * A(j))
    assert k.substitute(total, {J: I}) == A(i) * k.summation(J, 1, n, A(j))


def test_substitution_goes_inside_a_sum():
    c = k.symbol("c", arity=1)
    doubled = k.substitute(k.summation(I, 1, n, A(i) ** 2), {A: k.family([I], 2 * c(i))})
    assert doubled == 4 * k.summation(J, 1, n, c(j) ** 2)


def test_a_squared_norm_equals_its_double_sum():
    p, d = k.symbol("p", arity=2), k.symbol("d", "size")()
    norm = k.summation(M, 1, d, k.summation(I, 1, n, A(i) * p(i, m)) ** 2)
    gram = k.summation(J, 1, n, k.summation(I, 1, n, A(j) * A(i) * k.summation(M, 1, d, p(j, m) * p(i, m))))
    assert norm == gram


def test_a_reversed_range_sums_to_zero():
    assert k.summation(I, 5, 2, A(i)) == k.ZERO
    assert k.summation(I, 1, 3, Fraction(1, 2)).constant == Fraction(3, 2)


@pytest.mark.parametrize(
    "large",
    [
        lambda: x**1000,
        lambda: k.add(A(position) for position in range(400)) ** 2,
        lambda: k.summation(J, 1, n, k.summation(I, 1, n, Q(i, j)) ** 20),
    ],
)
def test_a_normal_form_past_the_limits_is_refused(large):
    with pytest.raises(LimitError):
        large()
