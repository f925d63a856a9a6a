"""The multipliers of a problem's constraints, and its Lagrangian."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from proofs.duality.results import Multiplier
from proofs.language import build
from proofs.language.dimensions import is_matrix, same_size
from proofs.language.scope import Scope
from proofs.language.shapes import shape_of
from proofs.language.syntax import (
    Call,
    Comparison,
    Constraint,
    Declaration,
    Expr,
    Negate,
    Problem,
    Range,
    Transpose,
)
from proofs.language.trees import all_names, free_names, fresh_index, fresh_name, unused_name
from proofs.reading.checking import is_symmetric

_FOR_INEQUALITIES = ("lambda", "mu", "alpha", "gamma", "kappa", "omega")
_FOR_ORDERS = ("Z", "Y", "W", "V", "Lambda", "Omega")
_FOR_EQUALITIES = ("nu", "eta", "theta", "zeta", "rho", "psi")


def name_multipliers(problem: Problem) -> tuple[Multiplier, ...]:
    """One multiplier for each link of each constraint, in the order in which they are written.

    The two links of `u: a <= x <= b` get `u_lower` and `u_upper`. A constraint with no label gets an unused letter.
    """
    scope, taken = Scope.of(problem), all_names(problem)
    multipliers = []
    for constraint in problem.constraints:
        links = build.links(constraint.comparison)
        stem = constraint.label or _unused_letter(constraint.comparison, taken)
        taken.add(stem)
        for name, link in zip(_names_of_links(stem, constraint.comparison), links, strict=True):
            label = name if len(links) == 1 else fresh_name(name, taken)
            taken.add(label)
            multipliers.append(_multiplier(replace(constraint, comparison=link, label=label), scope))
    return tuple(multipliers)


def _unused_letter(comparison: Comparison, taken: Collection[str]) -> str:
    letters = _FOR_EQUALITIES if set(comparison.relations) == {"="} else _FOR_INEQUALITIES
    letters = _FOR_ORDERS if comparison.is_semidefinite else letters
    return unused_name(letters, taken)


def _names_of_links(stem: str, comparison: Comparison) -> Iterator[str]:
    match comparison.relations:
        case [_]:
            yield stem
        case ["<=", "<="] | ["<<", "<<"]:
            yield from (f"{stem}_lower", f"{stem}_upper")
        case [">=", ">="] | [">>", ">>"]:
            yield from (f"{stem}_upper", f"{stem}_lower")
        case relations:
            yield from (f"{stem}_{k}" for k in range(1, len(relations) + 1))


def _multiplier(link: Constraint, scope: Scope) -> Multiplier:
    inner, (relation,) = scope.declare(*link.ranges), link.comparison.relations
    sides = link.comparison.operands[::-1] if relation in (">=", ">>") else link.comparison.operands
    shapes = [shape_of(side, inner) for side in sides]
    shape = max(shapes, key=len)
    small, large = (side if own == shape else _filled(side, shape) for side, own in zip(sides, shapes, strict=True))
    function = build.subtract_terms(small, large)
    if len(shape) == 2 and shape[0] == build.ONE:
        function, shape = build.transpose(function), shape[1:]
    symmetric = link.comparison.is_semidefinite or _are_symmetric(sides, inner)
    declaration = Declaration(str(link.label), link.ranges, shape, matrix="symmetric" if symmetric else None)
    return Multiplier(declaration, link, function, relation == "=")


def _are_symmetric(sides: Sequence[Expr], scope: Scope) -> bool:
    """Whether the sides hold a symmetric variable, and are symmetric matrices."""
    matrices = [side for side in sides if shape_of(side, scope)]
    if not matrices or not is_matrix(shape := shape_of(matrices[0], scope)) or not same_size(*shape):
        return False
    unknowns = {name for side in matrices for name in free_names(side)} & (scope.declarations.keys() - scope.givens)
    return any(scope.declarations[name].matrix for name in unknowns) and all(is_symmetric(m, scope) for m in matrices)


def _filled(scalar: Expr, shape: Sequence[Expr]) -> Expr:
    """The vector or matrix with this scalar in each entry."""
    if scalar == build.ZERO:
        return scalar
    columns = [Call("ones", (size,)) for size in shape]
    if len(shape) == 1:
        return build.multiply(scalar, columns[0])
    return build.multiply(scalar, *([] if shape[0] == build.ONE else columns[:1]), Transpose(columns[1]))


def pairing(declaration: Declaration, other: Expr, taken: Collection[str]) -> Expr:
    """The sum, over all entries of a declared name, of its entry times the entry of `other`."""
    if isinstance(other, Negate):
        return build.negate(pairing(declaration, other.operand, taken))
    member = build.member(declaration)
    if len(declaration.shape) < 2:
        product = build.inner(member, other) if declaration.shape else build.scale(member, other)
        return build.total(product, declaration.ranges)
    if declaration.matrix:
        return build.total(Call("trace", (build.multiply(member, other),)), declaration.ranges)
    axes = axes_of(declaration, taken)
    at = [axis.index for axis in axes]
    product = build.multiply(build.subscript(member, *at), build.subscript(other, *at))
    return build.total(product, (*declaration.ranges, *axes))


def axes_of(declaration: Declaration, taken: Collection[str]) -> tuple[Range, ...]:
    """Ranges for the entries of one member, with indices that are not `taken`."""
    used, axes = {*taken, *(range_.index for range_ in declaration.ranges)}, []
    for size in declaration.shape:
        axes.append(Range(fresh_index(used), build.ONE, size))
        used.add(axes[-1].index)
    return tuple(axes)


def lagrangian_of(problem: Problem, multipliers: Sequence[Multiplier]) -> Expr:
    """The objective plus each multiplier times its function; minus them where the problem maximises."""
    scope = Scope.of(problem)
    taken = {*scope.sizes, *scope.declarations, *(multiplier.declaration.name for multiplier in multipliers)}
    terms = [pairing(multiplier.declaration, multiplier.function, taken) for multiplier in multipliers]
    return build.add(problem.objective, *(terms if problem.sense == "minimize" else map(build.negate, terms)))
