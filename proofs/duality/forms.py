"""Quadratic blocks `a*x'Q*x + s'x`, where the matrix is definite or the slope is a product with it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal

from proofs.duality.blocks import Block, Solution
from proofs.duality.calculus import opened
from proofs.duality.frames import Frame
from proofs.duality.proposals import tree, vertex
from proofs.duality.reasoning import (
    any_entry,
    each_at_most,
    for_each_of,
)
from proofs.duality.squares import Quadratic, attained, difference, unit_of, without_content
from proofs.duality.stationarity import orientation
from proofs.duality.textbook import factors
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
from proofs.language.lowering import INVERSE, declaration_facts, lower, lower_tensor
from proofs.language.syntax import Call, Constraint, Declaration, Expr, Name, Range
from proofs.language.trees import all_names, fresh_index
from proofs.language.trees import substitute as substitute_names
from proofs.tactics import Context, certify, simplify, use
from proofs.tactics.binders import inside, sum_over
from proofs.tactics.logic import apply, is_strict, term_of
from proofs.tactics.monomials import divide
from proofs.tactics.signs import show, sign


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

    def fact(self, says: Literal["semidefinite", "definite", "inverse"], frame: Frame, context: Context) -> Theorem:
        position = {"semidefinite": (0, 4), "definite": (1, 5), "inverse": (2, 3)}[says][self.inverted]
        formula = declaration_facts(self.declaration, frame.environment)[position]
        return use(show(formula, context), *self.own, context=context)


def _matrix_in(quadratic: Quadratic) -> tuple[_Matrix, Term] | None:
    """The matrix `Q` and the number `a` such that the derivative has `2*a*Q*x` as its part in `x`."""
    cell, frame = quadratic.cell, quadratic.cell.frame
    folds = [atom for atom in quadratic.bend.atoms if cell.symbol in atom.free]
    if not frame.intervals or len(folds) != 1 or not isinstance(folds[0], Fold):
        return None
    for atom in opened(folds[0])[1].atoms:
        if isinstance(atom, Entry) and atom.symbol.symmetric:
            declaration, own = (
                frame.environment.scope.declarations[atom.symbol.name.removeprefix(INVERSE)],
                atom.indices[:-2],
            )
            usable = declaration.matrix == "positive definite" or (
                declaration.matrix == "positive semidefinite" and atom.symbol.name == declaration.name
            )
            if not usable or not all(at.free <= quadratic.bend.free - {frame.intervals[-1][0]} for at in own):
                continue
            matrix = _Matrix(declaration, own, build.subscript(declaration.name, *map(frame.scalar, own)), atom.symbol)
            if frame.intervals[-1][1:] != (ONE, lower(declaration.shape[0], frame.environment)):
                continue
            weight = divide(quadratic.bend, ((folds[0], 1),)) / 2
            fits = 2 * weight * _times(matrix.tree, cell.entry, frame) == quadratic.bend
            if fits and frame.intervals[-1][0] not in weight.free and weight.free.isdisjoint(quadratic.multipliers):
                return matrix, weight
    return None


def _times(matrix: Expr, vector: Term, frame: Frame) -> Term:
    """The general entry of a matrix times a vector, which is given by its general entry."""
    (index, low, high), inner = frame.intervals[-1], fresh()
    entry = lower_tensor(matrix, frame.environment).at(index(), inner())
    return summation(inner, low, high, entry * substitute(vector, {index: inner}))


def _preimage(matrix: _Matrix, slope: Term, frame: Frame, context: Context) -> Term | None:
    """A vector that the matrix takes to the slope, if the slope is written as such a product."""
    symbol = matrix.symbol
    if not all(symbol in from_monomial(m).free for m, _ in slope.monomials):
        return None
    indices, _ = any_entry(symbol)
    identity = family(indices, call("delta", indices[-1]() - indices[-2]()))
    found = simplify(substitute(slope, {symbol: identity}), context).after
    return found if _times(matrix.tree, found, frame) == slope else None


def complete_form(quadratic: Quadratic) -> Block | None:
    """The block, if it has this form along the last index of its variable."""
    cell, s, x = quadratic.cell, quadratic.slope, quadratic.cell.entry
    if (found := _matrix_in(quadratic)) is None or not s.free.isdisjoint(quadratic.later):
        return None
    (matrix, a), context = found, cell.inside(quadratic.context)
    definite, preimage = matrix.declaration.matrix == "positive definite", _preimage(matrix, s, cell.frame, context)
    if not is_strict(sign(a, context)) or not (definite or preimage is not None):
        return None
    scale, shown = without_content(s if preimage is None else preimage)
    frame, flip = cell.frame.fitting(shown), orientation(scale)
    position, depth = (tree(ratio, frame.scalar) for ratio in vertex(a, scale * flip))
    middle = matrix.inverse if preimage is None else matrix.tree
    direction = frame.read(shown) if preimage is not None else _image(middle, frame.read(shown), frame)
    minimiser = build.scale(build.multiply(build.number(-flip), position), direction) if s != ZERO else frame.read(ZERO)
    value = build.negate(_form(depth, a, frame.read(shown), middle, frame)) if s != ZERO else build.ZERO
    best = lower_tensor(minimiser, frame.environment).at(*cell.point[-1:] if frame.axis else ()) if s != ZERO else ZERO
    member, least = frame.read(quadratic.joined(x)), lower(value, cell.environment)

    *outer, (index, _, _) = cell.intervals
    around = inside(outer, quadratic.context)
    each = use(matrix.fact("semidefinite", frame, around), family([index], x - best), context=around)
    no_less = sum_over(outer, product(show(gt(a), around), each))
    factor = -2 * a * lower(position, frame.environment) / (scale * flip)
    undone = [(factor, _undone(matrix, s, frame, context))] if preimage is None else []
    stationary = certify(eq(2 * a * _times(matrix.tree, best, frame) + s), undone, context)
    cross = sum_over(cell.intervals, combine(eq(term_of(stationary) * (x - best / 2)), [(x - best / 2, stationary)]))
    excess = certify(eq(quadratic.function - least, term_of(no_less)), [(1, cross)], quadratic.context)

    def forced(at_most: Theorem) -> Theorem:
        whole = combine(le(term_of(no_less)), [(1, at_most), (1, excess)])
        return _only_zero(matrix, a, x - best, frame, whole, quadratic.context)

    gap = _form(frame.scalar(a), a, difference(member, minimiser), matrix.tree, frame)
    solution = Solution(Constraint(build.compare(member, "=", minimiser), frame.ranges), forced if definite else None)
    return attained(quadratic, best, least, excess, no_less, value, gap, solution)


def _at_another_index(entry: Expr, frame: Frame) -> tuple[Range, Expr]:
    last = frame.ranges[-1]
    other = replace(last, index=fresh_index({*frame.environment.values, *all_names(entry)}))
    return other, substitute_names(entry, {last.index: Name(other.index)})


def _image(matrix: Expr, vector: Expr, frame: Frame) -> Expr:
    """The matrix times a vector, which is written whole or by its entries as the frame has it."""
    if frame.axis:
        return build.multiply(matrix, vector)
    other, entry = _at_another_index(vector, frame)
    return build.total(build.multiply(build.subscript(matrix, frame.ranges[-1].index, other.index), entry), [other])


def _form(factor: Expr, weight: Term, vector: Expr, matrix: Expr, frame: Frame) -> Expr:
    """The sum of `factor * vector'matrix*vector` over the frame. The factor varies if the weight does."""
    if frame.axis:
        return frame.weighted_total(
            factor, frame.varies(weight), build.multiply(build.transpose(vector), matrix, vector)
        )
    other, entry = _at_another_index(vector, frame)
    pairs = [each for pair in zip(factors(vector), factors(entry), strict=True) for each in pair]
    body = build.multiply(*pairs, build.subscript(matrix, frame.ranges[-1].index, other.index))
    return replace(frame, ranges=(*frame.ranges, other)).weighted_total(factor, frame.varies(weight), body)


def _undone(matrix: _Matrix, vector: Term, frame: Frame, context: Context) -> Theorem:
    """`Q*inv(Q)*vector = eye(n)*vector`, at the general entry."""
    (index, low, high), inner = frame.intervals[-1], fresh()
    unit = use(matrix.fact("inverse", frame, context), index(), inner(), context=context.within(inner, low, high))
    entry = substitute(vector, {index: inner})
    return sum_termwise(inner, low, high, combine(eq(term_of(unit) * entry), [(entry, unit)]))


def _only_zero(matrix: _Matrix, weight: Term, vector: Term, frame: Frame, whole: Theorem, context: Context) -> Theorem:
    """`vector = 0`, where the sum of `weight * vector'Q*vector` is at most 0 and `Q` is definite."""
    *outer, axis = frame.intervals
    local = inside(outer, context)
    semidefinite, definite = matrix.fact("semidefinite", frame, local), matrix.fact("definite", frame, local)
    value = family([axis[0]], vector)
    form, positive = use(semidefinite, value, context=local), show(gt(weight), local)
    each = each_at_most(outer, product(positive, form), whole, context)
    unscaled = product(each, show(ge(1 / weight), local))
    at_most = combine(le(term_of(form)), [(1, unscaled), (term_of(form), unit_of(weight, 1 / weight, local))])
    return for_each_of(outer, apply(specialise(definite, value), at_most))
