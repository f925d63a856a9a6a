"""Quadratic blocks whose minimum has a closed form: `a*x^2 + s*x` entry by entry, and `a*x'Q*x + s'x`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from proofs.duality.blocks import Block, Solution
from proofs.duality.calculus import derivative, holding, of_degree, opened, part
from proofs.duality.cells import Cell
from proofs.duality.frames import Frame
from proofs.duality.proposals import vertex
from proofs.duality.reasoning import (
    any_entry,
    at_indices,
    each_at_most,
    equal,
    for_each_of,
    indices_of,
    instantiated,
    no_slope,
    root_of_zero,
    summed_up,
    total,
)
from proofs.duality.stationarity import content, orientation
from proofs.kernel import (
    ONE,
    TRUE,
    ZERO,
    Entry,
    Fold,
    Symbol,
    Term,
    Theorem,
    any_of,
    assume,
    call,
    combine,
    conjoin,
    eq,
    family,
    fresh,
    from_monomial,
    ge,
    gt,
    le,
    product,
    specialise,
    square,
    substitute,
    sum_termwise,
    summation,
    weaken,
)
from proofs.language import build
from proofs.language.lowering import INVERSE, declaration_facts, for_all, lower, lower_tensor
from proofs.language.syntax import Call, Constraint, Declaration, Expr
from proofs.tactics import Context, by_cases, cases, certify, cut, simplify, use
from proofs.tactics.binders import inside, sum_over
from proofs.tactics.logic import apply, is_strict, term_of
from proofs.tactics.monomials import divide
from proofs.tactics.signs import cancellation, show, sign


@dataclass(frozen=True)
class Quadratic:
    """A block in one cell, whose derivative is `bend + slope`, and what surrounds it."""

    cell: Cell
    function: Term
    bend: Term
    slope: Term
    centred: bool
    """The variable has a `centre`."""
    later: frozenset[Symbol]
    """The variables that are still to be minimised."""
    multipliers: frozenset[Symbol]
    equations: Sequence[Theorem]
    """The scalar conditions of earlier blocks."""
    joined: Callable[[Term], Term]
    context: Context


def closed_form(quadratic: Quadratic) -> Block | None:
    """The block, if its square can be completed."""
    cell = quadratic.cell
    weight = substitute(quadratic.bend, {cell.symbol: cell.filled(ONE)}) / 2
    if 2 * weight * cell.entry == quadratic.bend:
        return _entry_by_entry(quadratic, weight)
    return _with_matrix(quadratic)


def _entry_by_entry(quadratic: Quadratic, typed: Term) -> Block | None:
    cell, s, context = quadratic.cell, quadratic.slope, quadratic.cell.inside(quadratic.context)
    a, settled = _settled(typed, quadratic)
    moving, signed = not a.free.isdisjoint(quadratic.multipliers), sign(a, context)
    if signed is None or (moving and not s.free.isdisjoint(quadratic.later)) or not (moving or is_strict(signed)):
        return None
    scale, shown = _content(s if moving else _shown_slope(quadratic))
    frame = cell.frame.entrywise() if cell.frame.axis and cell.frame.axis[0] in a.free else cell.frame
    frame = frame.fitting(quadratic.joined(s))
    if moving:
        u, conditions = 1 / a, TRUE if is_strict(signed) else for_all(cell.intervals, any_of(gt(a), eq(s)))
        each = build.divide(frame.squared(frame.read(shown)), frame.scalar(4 * a / scale**2))
        value = build.total(each, frame.ranges)
    else:
        depth = vertex(a, scale)[1].tree(frame.scalar)
        u, conditions = 4 * lower(depth, frame.environment) / scale**2, TRUE
        value = frame.weighted_total(depth, frame.varies(a * scale), frame.squared(frame.read(shown)))
    x, best = cell.entry, -s * u / 2
    unit = _unit(a, u, context) if is_strict(signed) else None
    if unit is None:
        either = at_indices(assume(conditions), indices_of(cell.intervals), any_of(gt(a), eq(s)), context)
        scaled = _unit_or_level(a, s, either, context)
    else:
        scaled = combine(eq(s * (a * u - 1)), [(s, unit)])
    least, gap = -s * s * u / 4, a * (x - best) ** 2
    completed = combine(eq(typed * x * x + s * x - least, gap), [(-x - s * u / 4, scaled), (x * x, settled)])
    sorted_out = equal(quadratic.function, frame.total(typed * x * x + s * x), quadratic.context)
    excess = summed_up(
        eq(quadratic.function - frame.total(least), frame.total(gap)), sorted_out, sum_over(cell.intervals, completed)
    )
    termwise = product(signed, square(x - best))
    minimiser = _minimiser(quadratic, frame, a, moving)
    member = frame.read(quadratic.joined(x))

    def forced(at_most: Theorem) -> Theorem:
        whole = combine(le(frame.total(gap)), [(1, at_most), (1, excess)])
        each = product(each_at_most(cell.intervals, termwise, whole, quadratic.context), product(signed, square(u)))
        no_square = combine(le((x - best) ** 2), [(1, each), ((x - best) ** 2 * (a * u + 1), _unit(a, u, context))])
        return for_each_of(cell.intervals, root_of_zero(x - best, no_square))

    block = _attained(
        quadratic,
        best,
        frame.total(least),
        excess,
        sum_over(cell.intervals, termwise),
        build.negate(value) if shown != ZERO else build.ZERO,
        frame.weighted_total(frame.scalar(a), frame.varies(a), frame.squared(_difference(member, minimiser))),
        Solution(Constraint(build.compare(member, "=", minimiser), frame.ranges), forced if unit else None),
    )
    if unit:
        return block

    def greatest(bounded: Theorem) -> tuple[Theorem, Theorem]:
        held = for_each_of(cell.intervals, _curved_or_level(quadratic, bounded, a, settled))
        return held, cut(block.greatest(bounded)[1], held)

    return replace(block, kind="perspective", conditions=conditions, greatest=greatest)


def _settled(weight: Term, quadratic: Quadratic) -> tuple[Term, Theorem]:
    """The weight, without its multipliers if an earlier condition fixes them, and that it is the same."""
    moving = holding(weight, quadratic.multipliers)
    for equation in quadratic.equations if moving != ZERO else ():
        monomial, coefficient = moving.monomials[0]
        if own := term_of(equation).coefficient(monomial):
            rest = weight - term_of(equation) * (coefficient / own)
            if rest.free.isdisjoint(quadratic.multipliers) and is_strict(sign(rest, quadratic.context)):
                return rest, combine(eq(weight, rest), [(coefficient / own, equation)])
    return weight, combine(eq(ZERO))


def _shown_slope(quadratic: Quadratic) -> Term:
    """The part of the slope whose square is printed whole."""
    own = part(quadratic.slope, lambda each: each.free.isdisjoint(quadratic.later))
    return holding(own, quadratic.multipliers) if quadratic.centred else own


def centre(
    cell: Cell, function: Term, variables: frozenset[Symbol], multipliers: frozenset[Symbol], context: Context
) -> Term | None:
    """The general entry of `p`, where the function has the variable in a square such as `(x - p)^2`.

    The dual is then simpler with `p` outside its own square.
    """
    own = holding(function, [cell.symbol])
    fixed = own - holding(own, multipliers)
    form = of_degree(own, variables, 2)
    if form == ZERO or fixed == form or not form.free.isdisjoint(multipliers | variables - {cell.symbol}):
        return None
    slope = derivative(fixed, cell.symbol, cell.point, cell.inside(context))
    constant = substitute(slope, {cell.symbol: cell.filled(ZERO)})
    weight = substitute(slope, {cell.symbol: cell.filled(ONE)}) - constant
    if weight * cell.entry + constant != slope or not is_strict(sign(weight, cell.inside(context))):
        return None
    point = simplify(-constant / weight, cell.inside(context)).after
    lost = simplify(total(cell.intervals, weight * point**2 / 2), context).after
    rest = simplify(function - holding(function, variables | multipliers), context).after
    return point if all(rest.coefficient(monomial) == c for monomial, c in lost.monomials) else None


def _content(slope: Term) -> tuple[Term, Term]:
    """The slope's content, and the slope without it."""
    return ONE * content(slope), slope / content(slope)


def _minimiser(quadratic: Quadratic, frame: Frame, weight: Term, moving: bool) -> Expr:
    slope = quadratic.joined(quadratic.slope)
    if slope == ZERO:
        return frame.read(ZERO)
    scale, shown = _content(slope)
    flip = orientation(scale)
    if moving:
        point = build.divide(frame.read(shown), frame.scalar(2 * weight / (scale * flip)))
    else:
        point = build.scale(vertex(weight, scale * flip)[0].tree(frame.scalar), frame.read(shown))
    return build.negate(point) if flip > 0 else point


def _difference(member: Expr, minimiser: Expr) -> Expr:
    return build.add(member, *map(build.negate, build.terms_of(minimiser)))


def _unit(weight: Term, inverse: Term, context: Context) -> Theorem:
    if weight.constant is None and inverse == 1 / weight:
        return cancellation(weight, context)
    return equal(weight * inverse, ONE, context)


def _unit_or_level(weight: Term, slope: Term, either: Theorem, context: Context) -> Theorem:
    """`slope*(weight/weight - 1) = 0`, where the weight is positive or the slope is 0."""
    goal = eq(slope * (weight / weight - 1))

    def branch(case: Theorem) -> Theorem:
        if case.conclusion == gt(weight):
            return combine(goal, [(slope, cancellation(weight, context.knowing(case)))])
        return combine(goal, [(weight / weight - 1, case)])

    return cases(either, goal, branch)


def _curved_or_level(quadratic: Quadratic, bounded: Theorem, weight: Term, settled: Theorem) -> Theorem:
    """At each entry the weight is positive or the slope is 0, since the block is bounded along that entry."""
    cell, length = quadratic.cell, fresh("t", "real")
    t, spike, goal = length(), {cell.symbol: cell.spike(length())}, any_of(gt(weight), eq(quadratic.slope))

    def branch(case: Theorem) -> Theorem:
        if case.conclusion == gt(weight):
            return weaken(case, goal)
        along, line = instantiated(bounded, spike), substitute(quadratic.function, spike)
        parabola = (weight + term_of(settled)) * t * t + quadratic.slope * t
        same = equal(line, parabola, cell.inside(quadratic.context))
        certificate = [(1, along), (-1, same), (-t * t, settled), (1, product(case, square(t)))]
        return weaken(no_slope(length, combine(ge(term_of(along) - line + quadratic.slope * t), certificate)), goal)

    return by_cases(gt(weight), goal, branch)


def _attained(
    quadratic: Quadratic,
    best: Term,
    least: Term,
    excess: Theorem,
    no_less: Theorem,
    value: Expr,
    gap: Expr,
    solution: Solution,
) -> Block:
    """The block whose `excess` over `least` is `no_less` than 0, and is 0 at `best`."""
    cell, function = quadratic.cell, quadratic.function

    def greatest(bounded: Theorem) -> tuple[Theorem, Theorem]:
        swapped = combine(ge(term_of(bounded) - term_of(excess)), [(1, bounded), (-1, excess)])
        return conjoin(), instantiated(swapped, {cell.symbol: cell.filled(best)})

    lower_bound = summed_up(ge(function, least), excess, no_less)
    names = (cell.declaration.name,)
    return Block("square", names, function, least, value, gap, excess, lower_bound, greatest, solution=solution)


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
    if frame.axis is None or len(folds) != 1 or not isinstance(folds[0], Fold):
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
            if not usable or not all(at.free <= quadratic.bend.free for at in own):
                continue
            matrix = _Matrix(declaration, own, build.subscript(declaration.name, *map(frame.scalar, own)), atom.symbol)
            weight = divide(quadratic.bend, ((folds[0], 1),)) / 2
            fits = 2 * weight * _times(matrix.tree, cell.entry, frame) == quadratic.bend
            if fits and frame.axis[0] not in weight.free and weight.free.isdisjoint(quadratic.multipliers):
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


def _with_matrix(quadratic: Quadratic) -> Block | None:
    cell, s, frame = quadratic.cell, quadratic.slope, quadratic.cell.frame
    if (found := _matrix_in(quadratic)) is None or not s.free.isdisjoint(quadratic.later):
        return None
    (matrix, a), context, x = found, cell.inside(quadratic.context), cell.entry
    definite, preimage = matrix.declaration.matrix == "positive definite", _preimage(matrix, s, frame, context)
    vector = s if preimage is None else preimage
    if not is_strict(sign(a, context)) or not (definite or preimage is not None) or frame.fitting(vector) != frame:
        return None
    scale, shown = _content(vector)
    position, depth = (ratio.tree(frame.scalar) for ratio in vertex(a, scale * orientation(scale)))
    middle = matrix.inverse if preimage is None else matrix.tree
    direction = frame.read(shown) if preimage is not None else build.multiply(middle, frame.read(shown))
    minimiser = build.scale(position, direction)
    minimiser = frame.read(ZERO) if s == ZERO else build.negate(minimiser) if orientation(scale) > 0 else minimiser
    value = build.negate(frame.weighted_total(depth, frame.varies(a), _form(frame.read(shown), middle)))
    value = value if s != ZERO else build.ZERO
    best = ZERO if s == ZERO else lower_tensor(minimiser, frame.environment).at(cell.point[-1])
    member, least = frame.read(quadratic.joined(x)), lower(value, cell.environment)
    around = inside(frame.named, quadratic.context)
    each = use(matrix.fact("semidefinite", frame, around), family([frame.intervals[-1][0]], x - best), context=around)
    no_less = sum_over(frame.named, product(show(gt(a), around), each))
    residual = 2 * a * _times(matrix.tree, best, frame) + s
    undone = (
        []
        if preimage is not None
        else [
            (
                -2 * a * lower(position, frame.environment) / (scale * orientation(scale)),
                _undone(matrix, s, frame, context),
            )
        ]
    )
    stationary = combine(eq(residual * (x - best / 2)), [(x - best / 2, certify(eq(residual), undone, context))])
    excess = certify(
        eq(quadratic.function - least, term_of(no_less)), [(1, sum_over(cell.intervals, stationary))], quadratic.context
    )
    gap = frame.weighted_total(frame.scalar(a), frame.varies(a), _form(_difference(member, minimiser), matrix.tree))

    def forced(at_most: Theorem) -> Theorem:
        whole = combine(le(term_of(no_less)), [(1, at_most), (1, excess)])
        return _only_zero(matrix, a, x - best, frame, whole, quadratic.context)

    solution = Solution(Constraint(build.compare(member, "=", minimiser), frame.ranges), forced if definite else None)
    return _attained(quadratic, best, least, excess, no_less, value, gap, solution)


def _undone(matrix: _Matrix, vector: Term, frame: Frame, context: Context) -> Theorem:
    """`Q*inv(Q)*vector = eye(n)*vector`, at the general entry."""
    (index, low, high), inner = frame.intervals[-1], fresh()
    unit = use(matrix.fact("inverse", frame, context), index(), inner(), context=context.within(inner, low, high))
    entry = substitute(vector, {index: inner})
    return sum_termwise(inner, low, high, combine(eq(term_of(unit) * entry), [(entry, unit)]))


def _form(vector: Expr, matrix: Expr) -> Expr:
    return build.multiply(build.transpose(vector), matrix, vector)


def _only_zero(matrix: _Matrix, weight: Term, vector: Term, frame: Frame, whole: Theorem, context: Context) -> Theorem:
    """`vector = 0`, where the sum of `weight * vector'Q*vector` is at most 0 and `Q` is definite."""
    local, axis = inside(frame.named, context), frame.intervals[-1]
    semidefinite, definite = matrix.fact("semidefinite", frame, local), matrix.fact("definite", frame, local)
    value = family([axis[0]], vector)
    form, positive = use(semidefinite, value, context=local), show(gt(weight), local)
    each = each_at_most(frame.named, product(positive, form), whole, context)
    unscaled = product(each, show(ge(1 / weight), local))
    at_most = combine(le(term_of(form)), [(1, unscaled), (term_of(form), _unit(weight, 1 / weight, local))])
    return for_each_of(frame.named, apply(specialise(definite, value), at_most))
