"""The affine constraints and the affine parts of a dual, as a textbook arranges them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from proofs.duality.composite.tidying import unsigned
from proofs.duality.indexing import Indexing, is_plain
from proofs.duality.stationarity import content, orientation
from proofs.duality.terms import holding, part
from proofs.kernel import ZERO, Symbol, Term, Value, degree, eq, ge, le, substitute, symbol
from proofs.language import build
from proofs.language.syntax import (
    Call,
    Comparison,
    Constraint,
    Expr,
    Fold,
    Multiply,
    Negate,
    Norm,
    Number,
    Power,
    Subscript,
    Transpose,
)
from proofs.language.trees import free_names, map_children, walk
from proofs.meaning.lowering import Environment, lower_tensor
from proofs.readback import read_tensor
from proofs.tactics import Context, evident, simplify
from proofs.tactics.binders import inside
from proofs.tactics.monomials import mentions


@dataclass(frozen=True, eq=False)
class Affine:
    """`term = 0` or `term >= 0` throughout the indexing."""

    indexing: Indexing
    term: Term
    equality: bool

    def anonymous(self, term: Term) -> tuple[Term, ...]:
        """The term and the ranges, under names for the indices that any indexing would give them."""
        intervals = self.indexing.intervals
        names: dict[Symbol, Value] = {index: symbol(str(k), "integer") for k, (index, _, _) in enumerate(intervals)}
        return tuple(substitute(each, names) for each in (term, *(end for _, *ends in intervals for end in ends)))

    def without_idle_indices(self, context: Context) -> Affine:
        """`nu >= -1` for `nu >= -1 for i in 1..n`."""
        intervals = self.indexing.intervals
        if self.indexing.varies(self.term) or not all(evident(le(low, high), context) for _, low, high in intervals):
            return self
        return replace(self, indexing=Indexing(self.indexing.environment))

    def moved(self, term: Term, other: Affine) -> Term:
        """A term in the indices of another indexing with the same ranges, in this one's."""
        pairs = zip(other.indexing.intervals, self.indexing.intervals, strict=True)
        return substitute(term, {theirs[0]: own[0] for theirs, own in pairs})


def has_function(node: Expr | Comparison, variables: frozenset[Symbol]) -> bool:
    """Whether a variable stands in anything but sums and products, which cancelling must not hide."""
    names = {x.name for x in variables}
    calls = (
        each
        for each in walk(node)
        if isinstance(each, Norm | Power) or (isinstance(each, Call) and each.function != "sum")
    )
    return any(not names.isdisjoint(free_names(each)) for each in calls)


@dataclass
class _Bounds:
    """`low <= middle <= high`, of which an end may be missing."""

    row: Affine
    middle: Term
    low: Term | None = None
    high: Term | None = None

    def takes(self, end: Term, is_low: bool, context: Context) -> bool:
        """Put the end in, unless it has one on that side with which it cannot be compared."""
        known, direction = (self.low, 1) if is_low else (self.high, -1)
        if known is not None and evident(ge(direction * (known - end)), context):
            return True
        if known is not None and not evident(ge(direction * (end - known)), context):
            return False
        self.low, self.high = (end, self.high) if is_low else (self.low, end)
        return True

    def move_to(self, row: Affine) -> None:
        """Take the indices of a later row, since the last one is the variable's own sign."""
        self.middle = row.moved(self.middle, self.row)
        self.low, self.high = (None if end is None else row.moved(end, self.row) for end in (self.low, self.high))
        self.row = row

    def constraint(self) -> Constraint:
        if self.low is not None and self.high is not None:
            return self.row.indexing.constraint([self.low, self.middle, self.high], "<=")
        if self.low is not None:
            return self.row.indexing.constraint(_sides(self.middle, self.low), ">=")
        return self.row.indexing.constraint(_sides(self.middle, ZERO if self.high is None else self.high), "<=")

    @property
    def is_bound(self) -> bool:
        return len(self.middle.monomials) == 1 and self.middle.height == 0


def _sides(moving: Term, fixed: Term, equality: bool = False) -> list[Term]:
    """The two sides of a comparison, with as few minus signs as they can have."""
    negative = part(moving, lambda each: each.monomials[0][1] < 0)
    if (
        fixed == ZERO
        and negative not in (ZERO, moving)
        and not (equality and negative.height and (moving - negative).height)
    ):
        return [moving - negative, -negative]
    if fixed.constant is None and len(moving.monomials) + moving.height > 1 and all(c < 0 for _, c in fixed.monomials):
        return [moving - fixed, ZERO]
    return [moving, fixed]


def arranged(
    rows: Sequence[Affine], variables: frozenset[Symbol], context: Context
) -> tuple[list[Constraint], list[Constraint]]:
    """The general constraints, equations first, and the bounds. None is repeated or always holds."""
    equations: dict[tuple[Term, ...], Constraint] = {}
    bounds: list[_Bounds] = []
    for row in (each.without_idle_indices(context) for each in rows):
        local = inside(row.indexing.intervals, context)
        row = replace(row, term=_cancelled(row.term, local))
        moving = holding(row.term, variables)
        if moving == ZERO and evident(eq(row.term) if row.equality else ge(row.term), local):
            continue
        sign = orientation(moving) if moving != ZERO else 1
        size = abs(content(moving)) if len({abs(c) for _, c in moving.monomials}) == 1 else 1
        size = size if (len(moving.monomials) == 1 and not moving.height) or abs(content(row.term)) == size else 1
        middle, end = sign * moving / size, sign * (moving - row.term) / size
        if row.equality:
            sides = _sides(middle, end, equality=True) if moving != ZERO else [row.term, ZERO]
            equations.setdefault(row.anonymous(middle - end), row.indexing.constraint(sides, "="))
        elif not any(_merged(known, row, middle, end, sign, context) for known in bounds):
            bounds.append(_Bounds(row, middle, *((end, None) if sign > 0 else (None, end))))
    general = [each.constraint() for each in bounds if not each.is_bound]
    return [*equations.values(), *general], [each.constraint() for each in bounds if each.is_bound]


def _cancelled(term: Term, context: Context) -> Term:
    return simplify(term, context).after if mentions(term, "inv") else term


def _merged(known: _Bounds, row: Affine, middle: Term, end: Term, sign: int, context: Context) -> bool:
    for flip in (1, -1):
        if row.anonymous(flip * middle) == known.row.anonymous(known.middle):
            if not known.takes(
                known.row.moved(flip * end, row), flip * sign > 0, inside(known.row.indexing.intervals, context)
            ):
                return False
            known.move_to(row)
            return True
    return False


def tidied(expr: Expr, environment: Environment, variables: frozenset[Symbol], context: Context) -> Expr:
    """The expression with each affine part in its simplest form, and all else as it is written."""
    names = {x.name for x in variables}
    if names.isdisjoint(free_names(expr)) or isinstance(expr, Subscript | Transpose):
        return expr
    affine = [term for term in build.terms_of(expr) if _is_affine(term, environment, variables) and not _is_entry(term)]
    if affine:
        tensor = lower_tensor(build.add(*affine), environment)
        intervals, entry = tensor.open()
        simplest = read_tensor(_cancelled(entry, inside(intervals, context)), intervals, environment)
        others = [tidied(term, environment, variables, context) for term in build.terms_of(expr) if term not in affine]
        if not tensor.row and is_plain(simplest):
            return build.plus_first([*build.terms_of(simplest), *others])
    inner, intervals = environment.open(expr.ranges if isinstance(expr, Fold) else ())
    local = inside(intervals, context)
    tidy = map_children(
        expr, lambda child: tidied(child, inner, variables, local) if isinstance(child, Expr) else child
    )
    match tidy:
        case Norm(operand):
            return replace(tidy, operand=unsigned(operand))
        case Power(base, Number(exponent)) if exponent % 2 == 0:
            return replace(tidy, base=unsigned(base))
        case Call("abs", (argument,)):
            return replace(tidy, arguments=(unsigned(argument),))
    return tidy


def _is_entry(term: Expr) -> bool:
    """Whether it is such as `-(A'nu)[k]`, which has to stay spelled alike wherever it stands in `s*log(s)`."""
    plain = term.operand if isinstance(term, Negate) else term
    return isinstance(plain, Subscript) and isinstance(plain.base, Multiply)


def _is_affine(expr: Expr, environment: Environment, variables: frozenset[Symbol]) -> bool:
    return not has_function(expr, variables) and degree(lower_tensor(expr, environment).open()[1], variables) <= 1
