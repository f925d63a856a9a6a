"""A matrix multiplier as a textbook has it: in the blocks of its constraint, and symmetric if it can be."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import combinations_with_replacement
from typing import Any, cast

from proofs.duality.composite.places import Place
from proofs.duality.composite.uses import degree
from proofs.duality.elimination.consequences import Consequences
from proofs.duality.elimination.constraints import Variable
from proofs.duality.elimination.standard_form import StandardForm, form_of, same_value_by
from proofs.duality.indexing import for_members, is_member
from proofs.duality.lagrangian import Lagrangian
from proofs.duality.programs import program
from proofs.duality.proof_steps import any_entry
from proofs.duality.same_value import Point, Shortening
from proofs.duality.segments import as_value
from proofs.duality.terms import family_for, symmetrised
from proofs.functions.spelling import Context as Reader
from proofs.functions.spelling import product_of
from proofs.kernel import (
    all_of,
    fresh,
    ge,
    instantiate,
)
from proofs.language import build
from proofs.language.build import ONE
from proofs.language.dimensions import same_size
from proofs.language.matrix_shapes import block_sizes
from proofs.language.syntax import (
    Add,
    Block,
    Call,
    Conditional,
    Constraint,
    Declaration,
    Expr,
    Name,
    Negate,
    Node,
    Problem,
    Prose,
    Range,
    Slice,
    Subscript,
)
from proofs.language.trees import (
    Family,
    N,
    all_names,
    free_names,
    free_occurrences,
    fresh_name,
    map_children,
    rename_binder,
    unused_name,
    walk,
)
from proofs.language.trees import substitute as substitute_names
from proofs.meaning.lowering import Environment, lower_tensor, symbol_of
from proofs.readback import read_tensor
from proofs.tactics import Context, simplify
from proofs.tactics.binders import inside

_SYMMETRIC, _BLOCKS, _COLUMNS = ("U", "V", "W", "Y", "Gamma"), ("Z", "Y", "W"), ("z", "y", "v", "w")
LINEAR_FUNCTIONS = ("diag", "trace", "sum", "eye", "ones")


class Renaming(Shortening):
    """Its one equation gives a multiplier in terms of the variables that take its place."""


_Known = dict[tuple[Expr, tuple[Range, ...]], Expr]


@dataclass(frozen=True)
class Partition(Renaming):
    """It gives a multiplier as a block matrix."""

    known: _Known = field(compare=False, repr=False)
    """What expressions become under some ranges. The lines of a derivation repeat most of their terms."""
    is_notation = True

    def earlier(self, node: N, environment: Environment, setting: Context) -> N:
        """`trace(Z22)` for `sum(Z[i,i] for i in n+1..n+m)`. Where `Z` stands whole, it keeps its name."""
        return self._by_blocks(node, Place(environment, setting, frozenset()))

    def _by_blocks(self, node: N, place: Place) -> N:
        (equation,) = self.equations
        name, indices = free_names(equation.comparison)[0], tuple(each.index for each in equation.ranges)
        uses = sum(each.text == name for each in free_occurrences(node))
        entries = sum(_is_part(each, name, len(indices)) for each in walk(node)) if uses else 0
        if not entries:
            return node
        if isinstance(node, Expr) and entries == uses and _is_plain(node, place):
            block = equation.comparison.operands[1]
            return cast(N, self._by_terms(node, {name: Family(indices, block)}, place))
        inner = place.under(node)
        return map_children(node, lambda child: self._by_blocks(child, inner))

    def _by_terms(self, expr: Expr, change: Mapping[str, Expr | Family], place: Place) -> Expr:
        """An entry that can lie in several blocks stays as it is."""
        if (key := (expr, place.ranges)) not in self.known:
            if isinstance(expr, Add):
                return build.add(*(self._by_blocks(each, place) for each in expr.terms))
            if isinstance(expr, Negate):
                return build.opposite(self._by_blocks(expr.operand, place))
            self.known[key] = simplest(substitute_names(expr, change), place)
        had_cases, has_cases = (any(isinstance(x, Conditional) for x in walk(each)) for each in (expr, self.known[key]))
        return expr if has_cases and not had_cases else self.known[key]


def _is_part(node: Node, name: str, depth: int) -> bool:
    """An entry, a row or a column of the matrix with this name, or of a member that has so many indices."""
    match node:
        case Subscript(Name(text), indices):
            return text == name and len(indices) > depth
        case Subscript(Subscript(Name(text), indices)) | Slice(Subscript(Name(text), indices)):
            return text == name and len(indices) == depth
        case Slice(Name(text)):
            return text == name
    return False


def _is_plain(expr: Expr, place: Place) -> bool:
    """A polynomial in the problem's own names."""
    calls = (part for part in walk(expr) if isinstance(part, Block | Call))
    known = place.environment.values.keys() >= set(free_names(expr))
    return known and all(isinstance(each, Call) and each.function in LINEAR_FUNCTIONS for each in calls)


def simplest(expr: Expr, place: Place) -> Expr:
    """The expression as it is read back from its simplified term."""
    tensor = lower_tensor(expr, place.environment)
    axes, entry = tensor.open()
    tree = read_tensor(simplify(entry, inside(axes, place.context)).after, axes, place.environment)
    return build.transpose(tree) if tensor.row else tree


_EVERY_FACTOR = Reader(lambda _: True, lambda _: False)


def in_blocks(problem: Problem, lagrangian: Lagrangian) -> Iterator[Shortening]:
    """The multiplier `Z` of `[A, b; b', t] >> 0` becomes `[Z11, Z12; Z12', Z22]`."""
    for multiplier in lagrangian.multipliers:
        whole = multiplier.declaration
        place = Place(lagrangian.environment, lagrangian.setting, frozenset()).inside(whole.ranges)
        if whole.matrix and whole in problem.variables and (sizes := _partition(multiplier.function, whole, place)):
            yield _partitioned(problem, whole, sizes, all_names(problem, lagrangian.tree), lagrangian.setting)


def _partition(matrix: Expr, whole: Declaration, place: Place) -> list[Expr] | None:
    """The orders of the diagonal blocks in the first block matrix that is as large as the whole."""
    known = place.environment.scope.names
    for block in (each for each in walk(matrix) if isinstance(each, Block) and known.issuperset(free_names(each))):
        heights, widths = block_sizes(block, place.shape)
        if heights == widths and len(heights) > 1 and same_size(place.shape(block)[0], whole.shape[0]):
            return heights
    return None


def _partitioned(
    problem: Problem, whole: Declaration, sizes: Sequence[Expr], taken: Collection[str], setting: Context
) -> Shortening:
    starts, places = [build.add(*sizes[:k]) for k in range(len(sizes))], range(len(sizes))
    parts: dict[tuple[int, int], Declaration] = {}
    for i, j in combinations_with_replacement(places, 2):
        name, shape = f"{whole.name}{i + 1}{j + 1}", tuple(sizes[k] for k in (i, j) if sizes[k] != ONE)
        name = fresh_name(name, taken) if name in taken else name
        parts[i, j] = Declaration(name, whole.ranges, shape, matrix="symmetric" if i == j and shape else None)

    def entry(i: int, j: int) -> Expr:
        member = build.member(part := parts[min(i, j), max(i, j)])
        is_row = len(part.shape) == 1 and sizes[i] == ONE
        return build.transpose(member) if is_row or (len(part.shape) == 2 and i > j) else member

    block = Block(tuple(entry(i, j) for i in places for j in places), len(sizes))
    environment = program(problem).environment.declare(*parts.values())
    inner, intervals = environment.open(whole.ranges)
    matrix, point = lower_tensor(build.member(whole), inner), {}
    for (i, j), part in parts.items():
        own = {side: fresh() for side, k in enumerate((i, j)) if sizes[k] != ONE}
        at = (
            lower_tensor(starts[k], inner).at() + (own[side]() if side in own else 1) for side, k in enumerate((i, j))
        )
        indices = [*(index for index, _, _ in intervals), *own.values()]
        point[symbol_of(part)] = family_for(symbol_of(part), indices, matrix.at(*at))
    known: _Known = {}
    after = _rewritten(problem, whole, block, list(parts.values()), setting, known)
    reason = ("Write ", Name(whole.name), " in the blocks of its constraint:")
    step = _shortening(problem, after, whole, block, point, reason, setting)
    return Partition(problem, after, step.theorem, reason, step.equations, known)


def made_symmetric(
    problem: Problem, form: StandardForm, variable: Variable, lagrangian: Lagrangian
) -> Iterator[Shortening]:
    """A square `u` that stands only as `u/2 + u'/2`, but for bounds on its entries, becomes a symmetric `U`."""
    old, x, axes = form.segment(variable).declaration, variable.symbol, variable.box[-2:]
    if x.symmetric or len(axes) < 2 or axes[0][1:] != axes[1][1:] or len(old.shape) == 1:
        return
    halved = {x: variable.filled(symmetrised(variable.entry, [index for index, _, _ in axes]))}
    fixed = all_of(ge(form.objective), *form.others, *(row.formula for row in form.rows if row.sign == "="))
    ranges, shape = (old.ranges, old.shape) if old.shape else (old.ranges[:-2], (old.ranges[-1].high,) * 2)
    if x not in fixed.free or instantiate(fixed, halved) != fixed:
        return
    new = Declaration(unused_name(_SYMMETRIC, all_names(problem, lagrangian.tree)), ranges, shape, matrix="symmetric")
    value = build.subscript(build.member(new), *(each.index for each in old.ranges[len(ranges) :]))
    after = _rewritten(problem, old, value, [new], form.setting, {})
    point = {symbol_of(new): family_for(symbol_of(new), [index for index, _, _ in variable.box], variable.entry)}
    reason = ("The symmetric part of ", Name(old.name), " does as well as the whole, so take a symmetric matrix:")
    yield _shortening(problem, after, old, value, point, reason, form.setting)


def without_fractions(problem: Problem, lagrangian: Lagrangian) -> Iterator[Shortening]:
    """`[U, u/2; u'/2, 1] >> 0` becomes `[U, z; z', 1] >> 0`, if no block has another multiple of `u`."""
    blocks = (part for each in problem.constraints for part in walk(each) if isinstance(part, Block))
    products = [product_of(entry, _EVERY_FACTOR) for block in blocks for entry in block.entries]
    for old in (each for each in problem.variables if symbol_of(each) in lagrangian.weights):
        factors = [each.coefficient for each in products if each.sole and old.shape and is_member(each.sole, old)]
        if len(set(map(abs, factors))) == 1 and (factor := factors[0]).denominator > 1:
            stems = _BLOCKS if old.shape[1:] else _COLUMNS
            new = rename_binder(old, unused_name(stems, all_names(problem, lagrangian.tree)))
            value, (indices, entry) = (
                build.multiply(build.number(1 / factor), build.member(new)),
                any_entry(symbol_of(old)),
            )
            point = {symbol_of(new): family_for(symbol_of(new), indices, entry * factor)}
            after, reason = (
                _rewritten(problem, old, value, [new], lagrangian.setting, {}),
                "To clear the fractions, write",
            )
            yield _shortening(problem, after, old, value, point, (reason,), lagrangian.setting)


def _rewritten(
    problem: Problem, old: Declaration, value: Expr, new: Sequence[Declaration], setting: Context, known: _Known
) -> Problem:
    """The problem with `value` for the general member of a variable, and each affine part in its simplest form."""
    position = problem.variables.index(old)
    after = replace(problem, variables=(*problem.variables[:position], *new, *problem.variables[position + 1 :]))
    change = for_members({old: value})

    def visit(node: N, place: Place) -> N:
        tree: Any = node
        if old.name not in free_names(node):
            return node
        if isinstance(node, Expr) and old.shape and is_member(node, old):
            tree = substitute_names(node, change)
        elif isinstance(node, Expr) and not isinstance(node, Block) and degree(node, place) <= 1:
            tree = known[node, place.ranges] = simplest(substitute_names(node, change), place)
        else:
            inner = place.under(node)
            tree = map_children(node, lambda child: visit(child, inner))
        result: N = tree
        return result

    top = Place.of(replace(problem, variables=(*problem.variables, *new)), setting)
    constraints = tuple(_unscaled(visit(each, top)) for each in problem.constraints)
    return replace(after, objective=visit(problem.objective, top), constraints=constraints)


def _unscaled(constraint: Constraint) -> Constraint:
    """`A'z = 0` for `2*A'z = 0`."""
    left, *others = constraint.comparison.operands
    product = product_of(left, _EVERY_FACTOR)
    if others != [build.ZERO] or product.coefficient <= 0 or product.coefficient == 1:
        return constraint
    plain = replace(product, coefficient=Fraction(1)).tree
    return replace(constraint, comparison=replace(constraint.comparison, operands=(plain, build.ZERO)))


def _shortening(
    before: Problem,
    after: Problem,
    old: Declaration,
    value: Expr,
    forth: Point,
    reason: Prose,
    setting: Context,
) -> Shortening:
    """`forth` gives the new variables from the old, and `value` the old from the new."""
    back = {symbol_of(old): as_value(old, value, program(after).environment)}
    one, other = form_of(before, setting), form_of(after, setting)
    both = Consequences(one).no_better_than(other, forth), Consequences(other).no_better_than(one, back)
    equation = Constraint(build.compare(build.member(old), "=", value), old.ranges)
    return Renaming(before, after, same_value_by(one, other, *both), reason, (equation,))
