"""The fitted function of a learning problem at a new point, in terms of the dual's variables and a kernel."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction

from proofs import kernel
from proofs.duality.dual import derivation
from proofs.duality.gram import ExposedError, paired
from proofs.duality.lagrangian import Lagrangian
from proofs.duality.results import Dual
from proofs.duality.segments import Segment, whole
from proofs.duality.terms import holding, of_degree
from proofs.kernel import Entry, Symbol, Term, degree
from proofs.language import build
from proofs.language.syntax import (
    Constraint,
    Declaration,
    Expr,
    Name,
    Norm,
    Range,
    Statement,
)
from proofs.language.trees import all_names, free_names, unused_name
from proofs.meaning.lowering import Environment, lower, lower_tensor, symbol_of
from proofs.readback import read_term


def decisions(dual: Dual, features: Sequence[Declaration], kernel_name: str) -> Iterator[Statement]:
    """One for each variable in the feature space that the dual's variables give by a formula.

    It is the inner product with the new point, plus any intercept; or the squared distance, if that is what the
    problem bounds.
    """
    lagrangian, dimension = derivation(dual.primal).lagrangian, features[0].shape[-1]
    taken = {*all_names(dual.split, dual.problem), kernel_name}
    point = Declaration(unused_name("zsuv", taken), (), (dimension,))
    environment = lagrangian.environment.declare(point)
    for variable in (each for each in dual.primal.variables if each.shape == (dimension,)):
        for formula in (each for each in dual.recovery if each.comparison.operands[0] == build.member(variable)):
            fitted = _fitted(whole(variable, environment), features, Name(point.name), lagrangian)
            try:
                shown = _with_kernel(fitted, formula, variable, (*features, point), kernel_name, environment)
            except ExposedError:
                continue
            yield build.forall(formula.ranges, build.compare(fitted, "=", shown))


def _fitted(weights: Segment, features: Sequence[Declaration], point: Expr, lagrangian: Lagrangian) -> Expr:
    member, vectors = build.member(weights.declaration), frozenset(map(symbol_of, features))
    rows = [
        row.function for row in lagrangian.rows if weights.symbol in row.function.free and row.function.free & vectors
    ]
    if any(degree(row, frozenset([weights.symbol])) == 2 for row in rows):
        return build.power(Norm(build.subtract(point, member)), 2)
    scalars = [
        each for each in lagrangian.problem.variables if not each.shape and each.ranges == weights.declaration.ranges
    ]
    shares = ((each, _share(symbol_of(each), weights.symbol, rows)) for each in scalars)
    intercepts = [build.multiply(build.number(share), build.member(each)) for each, share in shares if share]
    return build.add(build.inner(member, point), *intercepts[:1])


def _share(scalar: Symbol, weights: Symbol, rows: Sequence[Term]) -> Fraction | None:
    """The number `c` such that each row has the two variables only as `weights'x + c*scalar`."""
    shares = set()
    for row in rows:
        own, other = holding(row, [weights]), holding(row, [scalar])
        if len(own.monomials) != 1 or len(other.monomials) != 1:
            return None
        (left, a), (right, b) = own.monomials[0], other.monomials[0]
        same = [f for f in left if weights not in f[0].free] == [f for f in right if scalar not in f[0].free]
        shares.add(b / a if same else None)
    return shares.pop() if len(shares) == 1 else None


def _with_kernel(
    fitted: Expr,
    formula: Constraint,
    variable: Declaration,
    vectors: Sequence[Declaration],
    name: str,
    environment: Environment,
) -> Expr:
    """The fitted function at the formula for the weights, with the kernel as a function of two vectors."""
    inner, intervals = environment.open(formula.ranges)
    axes, entry = lower_tensor(formula.comparison.operands[1], inner).open()
    value = kernel.family([index for index, _, _ in (*intervals, *axes)], entry)
    term = kernel.substitute(lower(fitted, inner), {symbol_of(variable): value})
    # Under other symbols, the arguments of the kernel are not taken for vectors that are still to be paired.
    hidden, size = {x: kernel.fresh(x) for x in map(symbol_of, vectors)}, lower(variable.shape[0], inner)

    def product(*two: Entry) -> Term:
        k, pair = kernel.fresh("k"), sorted(two, key=lambda each: list(hidden).index(each.symbol))
        points = (kernel.fold("vector", k, 1, size, hidden[each.symbol](*each.indices[:-1], k())) for each in pair)
        return kernel.symbol(name, arity=2, function=True)(*points)

    found = paired(term, hidden, size, product)
    for each in vectors:
        rows = tuple(Range("i", build.ONE, count) for count in each.shape[:-1])
        inner = inner.bind(Declaration(each.name, each.ranges + rows, each.shape[-1:]), hidden[symbol_of(each)])
    intercept = of_degree(found, [x for x in found.free if x.name in free_names(fitted) and x.sort == "real"], 1)
    return build.add(*(read_term(each, inner) for each in (found - intercept, intercept)))
