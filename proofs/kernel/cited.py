"""Every theorem that is taken on trust. Whatever uses one carries its name.

Most are closed formulas. The others are schemes, because they speak of any function that a term can spell: they write
out their premises for the terms that they are given, and those have to be proved like any others. The scheme from
calculus is in `calculus.py`.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

from proofs.kernel.formulas import (
    TRUE,
    Formula,
    all_of,
    eq,
    exists,
    for_each,
    forall,
    ge,
    gt,
    implies,
    instantiate,
    le,
    lt,
    within,
)
from proofs.kernel.rules import Theorem, _theorem
from proofs.kernel.terms import (
    Atom,
    Entry,
    Fold,
    Symbol,
    Term,
    Value,
    add,
    call,
    family,
    fold,
    fresh,
    is_index,
    require,
    substitute,
    summation,
    symbol,
)

X, Y = symbol("x"), symbol("y")
N, J, K, L = (symbol(name, "integer") for name in "njkl")
A, Z = symbol("A", "real", 2), symbol("z", "real", 2)


def _spectral() -> Formula:
    def everywhere(formula: Formula) -> Formula:
        return for_each(J, 1, N(), for_each(K, 1, N(), formula))

    entry, unit = A(J(), K()), call("delta", J() - K())
    eigenvalue = call("eigenvalue", fold("vector", J, 1, N(), fold("vector", K, 1, N(), entry)), N(), L())
    products = [
        (Z(L(), J()) * Z(L(), K()), unit),
        (Z(J(), L()) * Z(K(), L()), unit),
        (Z(J(), L()) * eigenvalue * Z(K(), L()), entry),
    ]
    diagonalised = all_of(*(everywhere(eq(summation(L, 1, N(), term), value)) for term, value in products))
    return forall([N, A], implies(everywhere(eq(entry, A(K(), J()))), exists(Z, diagonalised)))


@dataclass(frozen=True)
class Citation:
    says: str
    source: str
    formula: Callable[[], Formula] | None = None
    """Builds the closed formula; a scheme has none."""


_RUDIN = "Rudin, Principles of Mathematical Analysis, chapter 8"
_ROCKAFELLAR = "Rockafellar, Convex Analysis, section"

CITATIONS = {
    "exp_positive": Citation("The exponential is positive.", _RUDIN, lambda: forall(X, gt(call("exp", X())))),
    "exp_tangent": Citation(
        "The exponential lies above its tangent at 0.", _RUDIN, lambda: forall(X, ge(call("exp", X()), 1 + X()))
    ),
    "exp_of_sum": Citation(
        "The exponential of a sum is the product of the exponentials.",
        _RUDIN,
        lambda: forall([X, Y], eq(call("exp", X() + Y()), call("exp", X()) * call("exp", Y()))),
    ),
    "exp_of_log": Citation(
        "A positive number is the exponential of its logarithm.",
        _RUDIN,
        lambda: forall(X, implies(gt(X()), eq(call("exp", call("log", X())), X()))),
    ),
    "spectral_theorem": Citation(
        "A symmetric matrix has an orthonormal basis of eigenvectors.",
        "Axler, Linear Algebra Done Right, chapter 7",
        _spectral,
    ),
    "mean_value": Citation(
        "A function that is continuous on an interval takes each value between those at its ends; "
        "and if it is differentiable inside, its chord has the slope of some tangent.",
        "Rudin, Principles of Mathematical Analysis, theorems 4.23 and 5.10",
    ),
    "strong_duality_affine": Citation(
        "A feasible problem with affine constraints and a convex objective that is finite everywhere "
        "has no duality gap, and its dual attains a finite optimum.",
        f"{_ROCKAFELLAR} 28",
    ),
    "strong_duality_slater": Citation(
        "A convex problem that meets Slater's condition has no duality gap, and its dual attains a finite optimum.",
        f"{_ROCKAFELLAR} 28",
    ),
}


@cache
def cite(name: str) -> Theorem:
    """The closed formula of this name, on trust."""
    build = CITATIONS[name].formula if name in CITATIONS else None
    require(build is not None, f"no closed formula is cited as {name!r}")
    return _theorem(build() if build else TRUE, cited=[name])


def degree(term: Term, variables: frozenset[Symbol]) -> float:
    """The term's degree as a polynomial in the entries of the variables; infinite where it is not one."""
    return max((sum(_degree(a, variables) * p for a, p in monomial) for monomial, _ in term.monomials), default=0)


def _degree(atom: Atom, variables: frozenset[Symbol]) -> float:
    if variables.isdisjoint(atom.free):
        return 0
    if isinstance(atom, Entry) and all(variables.isdisjoint(index.free) for index in atom.indices):
        return 1
    if isinstance(atom, Fold) and atom.kind == "sum" and all(variables.isdisjoint(n.free) for n in atom.counts):
        return degree(atom.open(variables)[1], variables)
    return float("inf")


def _real_variables(variables: Sequence[Symbol]) -> frozenset[Symbol]:
    require(all(type(x) is Symbol and x.sort == "real" and not x.function for x in variables), "a variable is not real")
    require(len(set(variables)) == len(variables), "the variables must be distinct")
    return frozenset(variables)


@dataclass(frozen=True)
class Row:
    """`function <= 0`, or `function = 0`, for each index in its range, with a multiplier that takes those indices."""

    multiplier: Symbol
    ranges: tuple[tuple[Symbol, Term, Term], ...]
    function: Term
    equality: bool

    def each(self, formula: Formula) -> Formula:
        for index, low, high in reversed(self.ranges):
            formula = for_each(index, low, high, formula)
        return formula

    def total(self, term: Term) -> Term:
        for index, low, high in reversed(self.ranges):
            term = summation(index, low, high, term)
        return term

    @property
    def weight(self) -> Term:
        return self.multiplier(*(index() for index, _, _ in self.ranges))


def _check_rows(rows: Sequence[Row], variables: frozenset[Symbol], others: frozenset[Symbol]) -> None:
    multipliers = _real_variables([row.multiplier for row in rows])
    for row in rows:
        require(type(row) is Row and not row.multiplier.symmetric, "a row needs a plain multiplier")
        indices = [index for index, _, _ in row.ranges]
        require(all(map(is_index, indices)) and len(set(indices)) == len(indices), "a row needs distinct indices")
        for position, (_, low, high) in enumerate(row.ranges):
            fixed = (low.free | high.free).isdisjoint([*variables, *multipliers, *indices[position:]])
            require(fixed, "a row's ranges must be fixed")
        require(multipliers.isdisjoint(row.function.free | variables | others), "a multiplier must be a new symbol")
        require(not row.equality or degree(row.function, variables) <= 1, "an equality must be affine")


def _along(variables: Sequence[Symbol], directions: Sequence[Symbol], length: Term) -> dict[Symbol, Value]:
    moved: dict[Symbol, Value] = {}
    for x, direction in zip(variables, directions, strict=True):
        indices = [fresh() for _ in range(x.arity)]
        at = [index() for index in indices]
        moved[x] = family(indices, x(*at) + length * direction(*at))
    return moved


def strong_duality(
    variables: Sequence[Symbol], objective: Term, rows: Sequence[Row], domain: Formula = TRUE
) -> Theorem:
    """`convex and slater` imply: a bound on the objective over the feasible set bounds a Lagrangian over the domain.

    `convex`: for all x, v and t in [0, 1] with x and x + v in the domain, x + t v is in it, and there the objective
    and each row that is not affine lie below their chords. `slater`: some feasible x satisfies those rows strictly,
    and stays in the domain for a short way in every direction.
    """
    unknowns = _real_variables(variables)
    _check_rows(rows, unknowns, objective.free | domain.free)
    directions, t, bound = [fresh(x) for x in variables], fresh("t", "real"), fresh("bound", "real")
    end, between = _along(variables, directions, t() ** 0), _along(variables, directions, t())
    curved = [row for row in rows if degree(row.function, unknowns) > 1]

    def below_chord(f: Term) -> Formula:
        return le(substitute(f, between), (1 - t()) * f + t() * substitute(f, end))

    chords = all_of(
        instantiate(domain, between), below_chord(objective), *(r.each(below_chord(r.function)) for r in curved)
    )
    segment = all_of(within(t(), 0, 1), domain, instantiate(domain, end))
    convex = forall([*variables, *directions, t], implies(segment, chords))

    feasible = all_of(domain, *(row.each(eq(row.function) if row.equality else le(row.function)) for row in rows))
    interior = TRUE if domain == TRUE else forall(directions, exists(t, all_of(gt(t()), instantiate(domain, between))))
    slater = exists(variables, all_of(feasible, interior, *(row.each(lt(row.function)) for row in curved)))

    lagrangian = objective + add(row.total(row.weight * row.function) for row in rows)
    signs = [row.each(ge(row.weight)) for row in rows if not row.equality]
    certified = all_of(*signs, forall(variables, implies(domain, ge(lagrangian, bound()))))
    bounded = forall(variables, implies(feasible, ge(objective, bound())))
    no_gap = forall(bound, implies(bounded, exists([row.multiplier for row in rows], certified)))
    name = "strong_duality_slater" if curved or domain != TRUE else "strong_duality_affine"
    return _theorem(implies(all_of(convex, slater), no_gap), cited=[name])
