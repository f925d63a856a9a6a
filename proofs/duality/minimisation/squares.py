"""Quadratic blocks that are `a*x^2 + s*x` entry by entry."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from proofs.algebra.calculus import vertex
from proofs.algebra.polynomials import Ratio
from proofs.duality.derivatives import derivative
from proofs.duality.indexing import Indexing
from proofs.duality.minimisation.results import Block, Solution
from proofs.duality.proof_steps import (
    at_indices,
    each_at_most,
    equal,
    for_each_of,
    indices_of,
    instantiated,
    no_slope,
    root_of_zero,
    summed_up,
)
from proofs.duality.segments import Segment
from proofs.duality.stationarity import content, orientation
from proofs.duality.terms import holding, of_degree, part
from proofs.kernel import (
    ONE,
    ZERO,
    Formula,
    Symbol,
    Term,
    Theorem,
    any_of,
    assume,
    call,
    combine,
    conjoin,
    eq,
    fresh,
    ge,
    gt,
    le,
    product,
    square,
    substitute,
    weaken,
)
from proofs.language import build
from proofs.language.syntax import Constraint, Expr
from proofs.meaning.lowering import for_all, lower
from proofs.tactics import Context, attempt, by_cases, cases, cut, simplify
from proofs.tactics.binders import sum_over, total
from proofs.tactics.evidence import cancellation
from proofs.tactics.linear import antisymmetry
from proofs.tactics.logic import divided, is_strict, subtracted, term_of
from proofs.tactics.signs import sign


@dataclass(frozen=True)
class Quadratic:
    """A block in one segment, whose derivative is `bend + slope`, and what surrounds it."""

    segment: Segment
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


def complete_square(quadratic: Quadratic) -> Block | None:
    """The block, if its square can be completed."""
    segment, s, context = quadratic.segment, quadratic.slope, quadratic.segment.inside(quadratic.context)
    typed = substitute(quadratic.bend, {segment.symbol: segment.filled(ONE)}) / 2
    if 2 * typed * segment.entry != quadratic.bend:
        return None
    a, settled = _settled(typed, quadratic)
    moving, signed = not a.free.isdisjoint(quadratic.multipliers), sign(a, context)
    if signed is None and not moving and (signed := attempt(gt(a), context)):
        context = context.knowing(signed)
    if signed is None or (moving and not s.free.isdisjoint(quadratic.later)) or not (moving or is_strict(signed)):
        return None
    scale, shown = without_content(s if moving else _shown_slope(quadratic))
    axis = segment.indexing.axis
    indexing = segment.indexing.entrywise() if axis and axis[0] in a.free else segment.indexing
    indexing = indexing.fitting(quadratic.joined(s))
    if moving:
        u, value = 1 / a, over_weight(indexing.squared(indexing.read(shown)), a, scale, indexing)
    else:
        depth = written(vertex(a, scale).depth, indexing)
        u = 4 * lower(depth, indexing.environment) / scale**2
        value = indexing.weighted_total(depth, indexing.varies(a * scale), indexing.squared(indexing.read(shown)))
    x, best = segment.entry, -s * u / 2
    unit = _unit_of(a, u, context) if is_strict(signed) else None
    scaled = combine(eq(s * (a * u - 1)), [(s, unit)]) if unit else unit_or_level(quadratic, a, context)
    least, gap = -s * s * u / 4, a * (x - best) ** 2
    completed = combine(eq(typed * x * x + s * x - least, gap), [(-x - s * u / 4, scaled), (x * x, settled)])
    sorted_out = equal(quadratic.function, indexing.total(typed * x * x + s * x), quadratic.context)
    excess = summed_up(
        eq(quadratic.function - indexing.total(least), indexing.total(gap)),
        sorted_out,
        sum_over(segment.intervals, completed),
    )
    termwise = product(signed, square(x - best))
    minimiser = _minimiser(quadratic, indexing, a, moving)
    member = indexing.read(quadratic.joined(x))

    def forced(at_most: Theorem) -> Theorem:
        whole = combine(le(indexing.total(gap)), [(1, at_most), (1, excess)])
        no_square = divided(
            le((x - best) ** 2), signed, each_at_most(segment.intervals, termwise, whole, quadratic.context)
        )
        return for_each_of(segment.intervals, root_of_zero(x - best, no_square))

    block = attained(
        quadratic,
        best,
        indexing.total(least),
        excess,
        sum_over(segment.intervals, termwise),
        build.negate(value) if shown != ZERO else build.ZERO,
        indexing.weighted_total(
            indexing.scalar(a), indexing.varies(a), indexing.squared(build.subtract_terms(member, minimiser))
        ),
        Solution(Constraint(build.compare(member, "=", minimiser), indexing.ranges), forced if unit else None),
    )
    # Off the diagonal of a symmetric matrix, a step along an entry is shared between two.
    share = (1 + call("delta", segment.point[-1] - segment.point[-2])) / 2 if segment.symbol.symmetric else ONE
    return block if unit else as_perspective(block, quadratic, signed, settled, lambda t: share * t * t)


def over_weight(form: Expr, weight: Term, scale: Term, indexing: Indexing) -> Expr:
    """The sum of `scale^2*form/(4*weight)`, as one quotient, which so has a value at 0/0."""
    below = indexing.scalar(_reciprocal(vertex(weight, scale, cancel=False).depth))
    return build.total(build.divide(form, below), indexing.ranges)


def _curved_or_level(quadratic: Quadratic, weight: Term) -> Formula:
    return any_of(gt(weight), eq(quadratic.slope))


def as_perspective(
    block: Block, quadratic: Quadratic, signed: Theorem, settled: Theorem, curve: Callable[[Term], Term]
) -> Block:
    """With the condition that at each entry the weight is positive or the slope is 0: else it is unbounded there.

    `signed` says `weight >= 0`. A step `t` along the entry adds `weight*curve(t) + slope*t`, up to `settled`.
    """
    segment, weight, length = quadratic.segment, term_of(signed), fresh("t", "real")
    t, spike, goal = length(), {segment.symbol: segment.spike(length())}, _curved_or_level(quadratic, weight)

    def branch(bounded: Theorem, case: Theorem) -> Theorem:
        if case.conclusion == gt(weight):
            return weaken(case, goal)
        along, line, bend = instantiated(bounded, spike), substitute(quadratic.function, spike), curve(t)
        same = equal(line, (weight + term_of(settled)) * bend + quadratic.slope * t, segment.inside(quadratic.context))
        certificate = [(ONE, along), (-ONE, same), (-bend, settled), (-bend, antisymmetry(signed, case))]
        return weaken(no_slope(length, combine(ge(term_of(along) - line + quadratic.slope * t), certificate)), goal)

    def greatest(bounded: Theorem) -> tuple[Theorem, Theorem]:
        held = for_each_of(segment.intervals, by_cases(gt(weight), goal, partial(branch, bounded)))
        return held, cut(block.greatest(bounded)[1], held)

    return replace(block, kind="perspective", conditions=for_all(segment.intervals, goal), greatest=greatest)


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
    segment: Segment, function: Term, variables: frozenset[Symbol], multipliers: frozenset[Symbol], context: Context
) -> Term | None:
    """The general entry of `p`, where the function has the variable in a square such as `(x - p)^2`.

    The dual is then simpler with `p` outside its own square.
    """
    own = holding(function, [segment.symbol])
    fixed = own - holding(own, multipliers)
    form = of_degree(own, variables, 2)
    if form == ZERO or fixed == form or not form.free.isdisjoint(multipliers | variables - {segment.symbol}):
        return None
    slope = derivative(fixed, segment.symbol, segment.point, segment.inside(context))
    constant = substitute(slope, {segment.symbol: segment.filled(ZERO)})
    weight = substitute(slope, {segment.symbol: segment.filled(ONE)}) - constant
    if weight * segment.entry + constant != slope or not is_strict(sign(weight, segment.inside(context))):
        return None
    point = simplify(-vertex(weight / 2, ONE, cancel=False).position.term * constant, segment.inside(context)).after
    lost = simplify(total(segment.intervals, weight * point**2 / 2), context).after
    rest = simplify(function - holding(function, variables | multipliers), context).after
    return point if all(rest.coefficient(monomial) == c for monomial, c in lost.monomials) else None


def without_content(slope: Term) -> tuple[Term, Term]:
    """The slope's content, and the slope without it."""
    return ONE * content(slope), slope / content(slope)


def _minimiser(quadratic: Quadratic, indexing: Indexing, weight: Term, moving: bool) -> Expr:
    slope = quadratic.joined(quadratic.slope)
    if slope == ZERO:
        return indexing.read(ZERO)
    scale, shown = without_content(slope)
    flip = orientation(scale)
    position = vertex(weight, scale * flip, cancel=not moving).position
    if position.term == ONE:
        return indexing.read(-flip * shown)
    if moving:
        point = build.divide(indexing.read(shown), indexing.scalar(_reciprocal(position)))
    else:
        point = build.scale(written(position, indexing), indexing.read(shown))
    return build.negate(point) if flip > 0 else point


def written(ratio: Ratio, indexing: Indexing) -> Expr:
    return build.divide(*(build.multiply(*map(indexing.scalar, factors)) for factors in (ratio.above, ratio.below)))


def _reciprocal(ratio: Ratio) -> Term:
    return Ratio(ratio.below, ratio.above).term


def _unit_of(weight: Term, inverse: Term, context: Context) -> Theorem:
    if weight.constant is None and inverse == 1 / weight:
        return cancellation(weight, context)
    return equal(weight * inverse, ONE, context)


def unit_or_level(quadratic: Quadratic, weight: Term, context: Context) -> Theorem:
    """`slope*(weight/weight - 1) = 0`, assuming the condition of `as_perspective`."""
    slope, intervals, each = quadratic.slope, quadratic.segment.intervals, _curved_or_level(quadratic, weight)
    either = at_indices(assume(for_all(intervals, each)), indices_of(intervals), each, context)
    goal = eq(slope * (weight / weight - 1))

    def branch(case: Theorem) -> Theorem:
        if case.conclusion == gt(weight):
            return combine(goal, [(slope, cancellation(weight, context.knowing(case)))])
        return combine(goal, [(weight / weight - 1, case)])

    return cases(either, goal, branch)


def attained(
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
    segment, function = quadratic.segment, quadratic.function

    def greatest(bounded: Theorem) -> tuple[Theorem, Theorem]:
        point = {segment.symbol: segment.filled(best)}
        reached, gap = instantiated(subtracted(bounded, excess), point), substitute(term_of(no_less), point)
        return conjoin(), summed_up(ge(term_of(reached) - gap), reached, equal(-gap, ZERO, quadratic.context))

    lower_bound = summed_up(ge(function, least), excess, no_less)
    names = (segment.declaration.name,)
    return Block("square", names, function, least, value, gap, excess, lower_bound, greatest, solution=solution)
