"""Quadratic blocks `a*x'Q*x + s'x`, where the matrix is definite or the slope is a product with it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal

from proofs.algebra.calculus import vertex
from proofs.duality.indexing import Indexing
from proofs.duality.minimisation.results import Block, Solution
from proofs.duality.minimisation.squares import (
    Quadratic,
    as_perspective,
    attained,
    over_weight,
    unit_or_level,
    without_content,
    written,
)
from proofs.duality.proof_steps import (
    any_entry,
    each_at_most,
    for_each_of,
)
from proofs.duality.stationarity import orientation
from proofs.duality.terms import holding, opened
from proofs.kernel import (
    ONE,
    ZERO,
    Entry,
    Fold,
    Symbol,
    Term,
    Theorem,
    call,
    combine,
    eq,
    family,
    fresh,
    from_monomial,
    ge,
    gt,
    le,
    product,
    specialise,
    substitute,
    sum_termwise,
    summation,
)
from proofs.language import build
from proofs.language.build import factors_of
from proofs.language.syntax import Call, Constraint, Declaration, Expr, Name, Range
from proofs.language.trees import all_names, fresh_index
from proofs.language.trees import substitute as substitute_names
from proofs.meaning.domain import Edge, requirements
from proofs.meaning.lowering import INVERSE, declaration_facts, lower, lower_tensor
from proofs.tactics import Context, certify, simplify, use
from proofs.tactics.binders import inside, sum_over
from proofs.tactics.evidence import show
from proofs.tactics.logic import apply, divided, is_strict, term_of
from proofs.tactics.monomials import divide
from proofs.tactics.signs import sign


@dataclass(frozen=True)
class _Matrix:
    """A semidefinite matrix of the setting, or the inverse of a definite one; or one member of a family of either."""

    declaration: Declaration
    own: tuple[Term, ...]
    member: Expr
    symbol: Symbol

    @property
    def inverted(self) -> bool:
        return self.symbol.name != self.declaration.name

    @property
    def tree(self) -> Expr:
        return Call("inv", (self.member,)) if self.inverted else self.member

    @property
    def inverse(self) -> Expr:
        return self.member if self.inverted else Call("inv", (self.member,))

    def fact(
        self, says: Literal["semidefinite", "definite", "inverse"], indexing: Indexing, context: Context
    ) -> Theorem:
        position = {"semidefinite": (0, 4), "definite": (1, 5), "inverse": (2, 3)}[says][self.inverted]
        formula = declaration_facts(self.declaration, indexing.environment)[position]
        return use(show(formula, context), *self.own, context=context)


def _matrix_in(quadratic: Quadratic) -> tuple[_Matrix, Term] | None:
    """The matrix `Q` and the number `a` such that the derivative has `2*a*Q*x` as its part in `x`."""
    segment, indexing = quadratic.segment, quadratic.segment.indexing
    folds = [atom for atom in quadratic.bend.atoms if segment.symbol in atom.free]
    if not indexing.intervals or len(folds) != 1 or not isinstance(folds[0], Fold):
        return None
    for atom in opened(folds[0])[1].atoms:
        if isinstance(atom, Entry) and atom.symbol.symmetric:
            declaration, own = (
                indexing.environment.scope.declarations[atom.symbol.name.removeprefix(INVERSE)],
                atom.indices[:-2],
            )
            usable = declaration.matrix == "positive definite" or (
                declaration.matrix == "positive semidefinite" and atom.symbol.name == declaration.name
            )
            if not usable or not all(at.free <= quadratic.bend.free - {indexing.intervals[-1][0]} for at in own):
                continue
            matrix = _Matrix(
                declaration, own, build.subscript(declaration.name, *map(indexing.scalar, own)), atom.symbol
            )
            if indexing.intervals[-1][1:] != (ONE, lower_tensor(matrix.member, indexing.environment).sizes[0]):
                continue
            weight = divide(quadratic.bend, ((folds[0], 1),)) / 2
            fits = 2 * weight * _times(matrix.tree, segment.entry, indexing) == quadratic.bend
            if fits and indexing.intervals[-1][0] not in weight.free:
                return matrix, weight
    return None


def _times(matrix: Expr, vector: Term, indexing: Indexing) -> Term:
    """The general entry of a matrix times a vector, which is given by its general entry."""
    (index, low, high), inner = indexing.intervals[-1], fresh()
    entry = lower_tensor(matrix, indexing.environment).at(index(), inner())
    return summation(inner, low, high, entry * substitute(vector, {index: inner}))


def _preimage(matrix: _Matrix, slope: Term, indexing: Indexing, context: Context) -> Term | None:
    """A vector that the matrix takes to the slope, if the slope is written as such a product."""
    symbol = matrix.symbol
    if not all(symbol in from_monomial(m).free for m, _ in slope.monomials):
        return None
    indices, _ = any_entry(symbol)
    identity = family(indices, call("delta", indices[-1]() - indices[-2]()))
    found = simplify(substitute(slope, {symbol: identity}), context).after
    return found if _times(matrix.tree, found, indexing) == slope else None


def _centre(matrix: _Matrix, weight: Term, slope: Term, indexing: Indexing, context: Context) -> Term:
    """The `p` of a form `weight*(x - p)'Q*(x - p)`, from its part of the slope; or else 0."""
    own = _preimage(matrix, holding(slope, [matrix.symbol]), indexing, context)
    if own is None or len(weight.monomials) != 1:
        return ZERO
    ((factors, coefficient),) = weight.monomials
    point = divide(own, factors) / (-2 * coefficient)
    return point if -2 * weight * point == own else ZERO


def _has_edge(value: Expr, quadratic: Quadratic) -> bool:
    """Whether a quotient, as it is written, has a value at 0/0."""
    environment, names = quadratic.segment.environment, {each.name for each in quadratic.multipliers}
    return any(isinstance(need, Edge) for need in requirements(value, environment.scope, names))


def _has_positive_factors(weight: Term, multipliers: frozenset[Symbol], context: Context) -> bool:
    """Whether the multipliers in it are multiplied by givens that cannot be 0."""
    given = ([each for each in factors if multipliers.isdisjoint(each[0].free)] for factors, _ in weight.monomials)
    return all(is_strict(sign(from_monomial(factors), context)) for factors in given)


def complete_form(quadratic: Quadratic) -> Block | None:
    """The block, if it has this form along the last index of its variable."""
    if (found := _matrix_in(quadratic)) is None or not quadratic.slope.free.isdisjoint(quadratic.later):
        return None
    (matrix, a), segment = found, quadratic.segment
    context, definite = segment.inside(quadratic.context), matrix.declaration.matrix == "positive definite"
    moving, signed = not a.free.isdisjoint(quadratic.multipliers), sign(a, context)
    preimage = None if moving else _preimage(matrix, quadratic.slope, segment.indexing, context)
    if signed is None or not (moving or is_strict(signed)) or not (definite or preimage is not None):
        return None
    centre = _centre(matrix, a, quadratic.slope, segment.indexing, context) if moving else ZERO
    pull = -2 * _times(matrix.tree, centre, segment.indexing)
    quadratic = replace(quadratic, slope=(s := quadratic.slope - a * pull))
    scale, shown = without_content(s if preimage is None else preimage)
    indexing, flip = segment.indexing.fitting(shown, centre), orientation(scale)
    if moving and (indexing.axis is None or not _has_positive_factors(a, quadratic.multipliers, context)):
        return None
    lowest, vector = vertex(a, scale * flip, cancel=not moving), indexing.read(shown)
    position, middle = written(lowest.position, indexing), matrix.inverse if preimage is None else matrix.tree
    direction = vector if preimage is not None else _image(middle, vector, indexing)
    step = build.scale(build.multiply(build.number(-flip), position), direction) if s != ZERO else indexing.read(ZERO)
    if moving:
        value = over_weight(build.multiply(build.transpose(vector), middle, vector), a, scale, indexing)
        if s == ZERO or not _has_edge(value, quadratic):
            return None
    else:
        value = _form(written(lowest.depth, indexing), a, vector, middle, indexing) if s != ZERO else build.ZERO
    minimiser = build.add(indexing.read(centre), step) if centre != ZERO else step
    best = (
        lower_tensor(step, indexing.environment).at(*segment.point[-1:] if indexing.axis else ()) if s != ZERO else ZERO
    )
    x, member = segment.entry - centre, indexing.read(quadratic.joined(segment.entry))
    least = indexing.total(centre * (s + a * pull / 2)) - lower(value, segment.environment)

    *outer, (index, _, _) = segment.intervals
    around, strict = inside(outer, quadratic.context), is_strict(signed)
    each = use(matrix.fact("semidefinite", indexing, around), family([index], x - best), context=around)
    no_less = sum_over(outer, product(show(gt(a) if strict else ge(a), around), each))
    factor = -2 * a * lower(position, indexing.environment) / (scale * flip)
    undone = [(factor, _undone(matrix, s, indexing, context))] if preimage is None else []
    undone += [] if strict else [(-ONE, unit_or_level(quadratic, a, context))]
    stationary = certify(eq(2 * a * _times(matrix.tree, best, indexing) + s), undone, context)
    cross = sum_over(segment.intervals, combine(eq(term_of(stationary) * (x - best / 2)), [(x - best / 2, stationary)]))
    excess = certify(eq(quadratic.function - least, term_of(no_less)), [(1, cross)], quadratic.context)

    def forced(at_most: Theorem) -> Theorem:
        whole = combine(le(term_of(no_less)), [(1, at_most), (1, excess)])
        return _only_zero(matrix, a, x - best, indexing, whole, quadratic.context)

    gap = _form(indexing.scalar(a), a, build.subtract_terms(member, minimiser), matrix.tree, indexing)
    equation = Constraint(build.compare(member, "=", minimiser), indexing.ranges)
    solution = Solution(equation, forced if definite and strict else None)
    block = attained(quadratic, centre + best, least, excess, no_less, build.negate(value), gap, solution)
    if strict:
        return block
    diagonal = lower_tensor(matrix.tree, indexing.environment).at(index(), index())
    return as_perspective(block, quadratic, signed, combine(eq(ZERO)), lambda t: diagonal * t * t + pull * t)


def _at_another_index(entry: Expr, indexing: Indexing) -> tuple[Range, Expr]:
    last = indexing.ranges[-1]
    other = replace(last, index=fresh_index({*indexing.environment.values, *all_names(entry)}))
    return other, substitute_names(entry, {last.index: Name(other.index)})


def _image(matrix: Expr, vector: Expr, indexing: Indexing) -> Expr:
    """The matrix times a vector, which is written whole or by its entries as the indexing has it."""
    if indexing.axis:
        return build.multiply(matrix, vector)
    other, entry = _at_another_index(vector, indexing)
    return build.total(build.multiply(build.subscript(matrix, indexing.ranges[-1].index, other.index), entry), [other])


def _form(factor: Expr, weight: Term, vector: Expr, matrix: Expr, indexing: Indexing) -> Expr:
    """The sum of `factor * vector'matrix*vector` over the indexing. The factor varies if the weight does."""
    if indexing.axis:
        return indexing.weighted_total(
            factor, indexing.varies(weight), build.multiply(build.transpose(vector), matrix, vector)
        )
    other, entry = _at_another_index(vector, indexing)
    pairs = [each for pair in zip(factors_of(vector), factors_of(entry), strict=True) for each in pair]
    body = build.multiply(*pairs, build.subscript(matrix, indexing.ranges[-1].index, other.index))
    return replace(indexing, ranges=(*indexing.ranges, other)).weighted_total(factor, indexing.varies(weight), body)


def _undone(matrix: _Matrix, vector: Term, indexing: Indexing, context: Context) -> Theorem:
    """`Q*inv(Q)*vector = eye(n)*vector`, at the general entry."""
    (index, low, high), inner = indexing.intervals[-1], fresh()
    unit = use(matrix.fact("inverse", indexing, context), index(), inner(), context=context.within(inner, low, high))
    entry = substitute(vector, {index: inner})
    return sum_termwise(inner, low, high, combine(eq(term_of(unit) * entry), [(entry, unit)]))


def _only_zero(
    matrix: _Matrix, weight: Term, vector: Term, indexing: Indexing, whole: Theorem, context: Context
) -> Theorem:
    """`vector = 0`, where the sum of `weight * vector'Q*vector` is at most 0 and `Q` is definite."""
    *outer, axis = indexing.intervals
    local = inside(outer, context)
    semidefinite, definite = matrix.fact("semidefinite", indexing, local), matrix.fact("definite", indexing, local)
    value = family([axis[0]], vector)
    form, positive = use(semidefinite, value, context=local), show(gt(weight), local)
    each = each_at_most(outer, product(positive, form), whole, context)
    at_most = divided(le(term_of(form)), positive, each)
    return for_each_of(outer, apply(specialise(definite, value), at_most))
