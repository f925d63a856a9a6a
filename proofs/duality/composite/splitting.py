"""Give each composite term a variable of its own: `abs(A*x - b)` becomes `abs(r)`, subject to `A*x - b = r`.

An affine argument becomes a residual, tied to it by an equation. Any other becomes a bound on it, which is exact
because the function is monotone there. Afterwards each function has variables that occur elsewhere only linearly.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from proofs.duality.composite.advice import composition_mend, quoted, refusal
from proofs.duality.composite.bounds import entry_by_entry, on_interval, open_bounds, with_bounds_placed
from proofs.duality.composite.composition_rules import check_weight, is_nonnegative
from proofs.duality.composite.ownership import is_shifted_variable, own_entry
from proofs.duality.composite.places import Place
from proofs.duality.composite.results import EXTREMA, Link, Piece, Side, Site, Split, Tie
from proofs.duality.composite.templates import Arguments, axis_of, fill_expression
from proofs.duality.composite.uses import Use, degree, replace_uses
from proofs.duality.multipliers import name_multipliers
from proofs.duality.results import Multiplier
from proofs.functions import piecewise
from proofs.functions.matrices import SEMIDEFINITE
from proofs.functions.norms import TAXICAB_NORM
from proofs.functions.powers import ABS_PLUS_SQUARE, QUADRATIC_FORM, SQUARE, SQUARED_NORM
from proofs.functions.spelling import Reading
from proofs.language import build
from proofs.language.build import ZERO, compare, multiply, negate
from proofs.language.errors import UndecidedError
from proofs.language.syntax import (
    Call,
    Comparison,
    Constraint,
    Declaration,
    Expr,
    Fold,
    MatrixProperty,
    Multiply,
    Name,
    Problem,
    Range,
    Subscript,
)
from proofs.language.trees import all_names, free_names, substitute, unused_name, walk
from proofs.meaning.expansion import unshadowed_problem
from proofs.meaning.notation import excess
from proofs.tactics import Context
from proofs.tactics.binders import total

_RESIDUALS, _BOUNDS = ("r", "z", "s", "q"), ("t", "s", "z", "q")
_MATRICES, _OF_MATRICES = ("S", "T", "M", "N"), ("U", "V", "Y", "W")
_OF_EQUATIONS, _OF_LOSSES = ("u", "v", "w", "eta", "theta"), ("alpha", "gamma", "kappa", "omega")


def split_problem(problem: Problem, copied: frozenset[str] = frozenset()) -> Split:
    """The problem with a variable for each composite term, and for each function of a variable that is `copied`.

    Raises `UndecidedError` at a term that is not convex.
    """
    plain = _split(problem, copied, frozenset())
    bounded = frozenset(open_bounds(replace(plain.problem, constraints=()), problem)) - copied
    return _with_domains(problem, copied, bounded) or plain


def _with_domains(problem: Problem, copied: frozenset[str], bounded: frozenset[str]) -> Split | None:
    """The split in which as many of the bounded variables as can have their bounds as the domain of a function."""
    if not bounded:
        return None
    split = _split(problem, copied | bounded, bounded)
    found = {each: on_interval(each, split.problem) for each in split.problem.variables if each.name in bounded}
    if not all(found.values()):
        return _with_domains(problem, copied, frozenset(each.name for each, own in found.items() if own))
    givens = frozenset(given.name for given in problem.setting.givens)
    pieces = (Piece(own[0], own[1], (each,), own[2], own[3], givens) for each, own in found.items() if own)
    return replace(split, pieces=(*split.pieces, *pieces))


def _split(problem: Problem, copied: frozenset[str], domains: frozenset[str]) -> Split:
    place = Place.of(problem)
    trial = _Splitter(problem, place, copied, domains, frozenset(), {})
    split = trial.run()
    if not (wanted := trial.wanted - copied):
        return split
    in_products, squares = _quadratic_variables(split.problem, place.context)
    shared = {name: weight for name, weight in squares.items() if name in wanted}
    return _Splitter(problem, place, copied, domains, frozenset(wanted - in_products), shared).run()


def _quadratic_variables(problem: Problem, context: Context) -> tuple[set[str], dict[str, Use]]:
    """The variables in products of variables; and for those that only one plain square in the objective has, that."""
    place = Place.of(problem, context)
    counts: Counter[str] = Counter()
    squares: dict[str, Use] = {}

    def note(use: Use, in_objective: bool) -> Expr:
        if use.quadratic:
            counts.update(place.variables.intersection(free_names(use.typed)))
            own = use.function is not QUADRATIC_FORM and own_entry(use.reading.arguments[0], use.place)
            weight = multiply(build.number(_sense(problem)), use.coefficient, use.reading.factor)
            if own and in_objective and use.place.shows(compare(weight, ">", ZERO)):
                squares[free_names(own)[0]] = replace(use, coefficient=weight)
        return ZERO

    sides = [(place, problem.objective)]
    sides += [(place.inside(row.ranges), side) for row in problem.constraints for side in row.comparison.operands]
    for position, (inner, side) in enumerate(sides):
        for term in build.terms_of(replace_uses(side, partial(note, in_objective=not position), inner)):
            counts.update(place.variables.intersection(free_names(term)) if degree(term, inner) > 1 else ())
    return set(counts), {name: use for name, use in squares.items() if counts[name] == 1}


def _sense(problem: Problem) -> int:
    return 1 if problem.sense == "minimize" else -1


@dataclass
class _Splitter:
    problem: Problem
    top: Place
    copied: frozenset[str]
    domains: frozenset[str]
    """The bounded variables whose own terms in the objective are left as they are, to be one function."""
    free: frozenset[str]
    """The variables that a function may keep for itself."""
    squares: dict[str, Use]
    """Those that an absolute value may share with a square, which has its whole weight as its coefficient."""
    wanted: set[str] = field(default_factory=set)
    taken: set[str] = field(default_factory=set)
    links: list[Link] = field(default_factory=list)
    added: list[Constraint] = field(default_factory=list)
    pieces: list[tuple[Piece, Constraint | None, int]] = field(default_factory=list)
    """Each with its constraint, and the number of its link in that."""

    def run(self) -> Split:
        problem, renamed = self.problem, unshadowed_problem(self.problem)
        goal, constraints = renamed.objective, renamed.constraints
        self.taken = all_names(problem, goal, *constraints)
        orders = [each for each in build.declared_bounds(problem.variables) if each.comparison.is_semidefinite]
        typed = name_multipliers(replace(problem, constraints=(*constraints, *orders)))
        typed = tuple(each for each in typed if each.constraint.comparison.is_semidefinite)
        self.taken.update(each.declaration.name for each in typed)
        cones = [self.cone(each) for each in typed]
        objective, pieces = self.side(goal, _sense(problem), self.top, in_objective=True)
        self.pieces += [(piece, None, 0) for piece in pieces]
        rows = [self.row(c, self.top.inside(c.ranges)) for c in constraints if not c.comparison.is_semidefinite]
        objective = replace(objective, sites=(*objective.sites, *cones))
        split = replace(
            problem,
            variables=(*map(_without_cone, problem.variables), *(link.declaration for link in self.links)),
            objective=objective.split,
            constraints=(*(constraint for constraint, _ in rows), *self.added),
        )
        split = with_bounds_placed(split if self.links or self.pieces else problem, problem, self.domains)
        return Split(problem, split, self.labelled(split), objective, tuple(rows), tuple(self.links))

    def cone(self, multiplier: Multiplier) -> Site:
        """`Z: A >> B` becomes `Z: S = A - B`, for a new variable `S` whose domain is the semidefinite cone."""
        order = multiplier.constraint
        matrix, place = excess(order.comparison), self.top.inside(order.ranges)
        if degree(matrix, place) > 1:
            mend = "A Schur complement can often say the same: [t, x'; x, P] >> 0 for x'inv(P)*x <= t."
            raise refusal(matrix, "is not affine, so its order is not known to be convex", mend)
        declaration, member = self.declare(_MATRICES, matrix, place, "positive semidefinite")
        self.added.append(replace(order, comparison=compare(member, "=", matrix)))
        link = self.linked(Link(declaration, member, matrix, "=", (), (), (self.added[-1].comparison,)))
        arguments = Arguments((member,))
        self.pieces.append((Piece(SEMIDEFINITE, arguments, (declaration,), place.ranges, build.ONE), None, 0))
        return Site(Use(SEMIDEFINITE, Reading((matrix,)), ZERO, build.ONE, place), arguments, (link,), ZERO)

    def labelled(self, split: Problem) -> tuple[Piece, ...]:
        labels = iter(name_multipliers(split) if any(row for _, row, _ in self.pieces) else ())
        links = [(id(row), k) for row in split.constraints for k in range(len(row.comparison.relations))]
        names = {link: multiplier.declaration.name for link, multiplier in zip(links, labels, strict=False)}
        givens = frozenset(given.name for given in split.setting.givens)
        return tuple(replace(piece, givens=givens, constraint=names.get((id(row), k))) for piece, row, k in self.pieces)

    def row(self, constraint: Constraint, place: Place) -> tuple[Constraint, tuple[Side, ...]]:
        operands, relations = constraint.comparison.operands, constraint.comparison.relations
        sides, found = [], []
        for position, operand in enumerate(operands):
            signs = {{"<=": 1, ">=": -1}.get(relation, 0) for relation in relations[position : position + 1]}
            signs |= {{"<=": -1, ">=": 1}.get(relation, 0) for relation in relations[:position][-1:]}
            if degree(operand, place) == math.inf and any(map(place.shape, operands)):
                raise refusal(operand, "is compared with a vector", "Write the constraint for each entry, with `for`.")
            side, pieces = self.side(operand, signs.pop() if len(signs) == 1 else 0, place)
            sides.append(side)
            found += [(position, piece) for piece in pieces]
        comparison = replace(constraint.comparison, operands=tuple(side.split for side in sides))
        constraint = replace(constraint, comparison=comparison)
        self.pieces += [(piece, constraint, max(0, position - 1)) for position, piece in found]
        return constraint, tuple(sides)

    def side(self, expr: Expr, sign: int, place: Place, in_objective: bool = False) -> tuple[Side, list[Piece]]:
        sites: list[Site] = []
        pieces: list[Piece] = []

        def visit(use: Use) -> Expr | None:
            weight = multiply(build.number(sign * use.function.sign), use.coefficient, use.reading.factor)
            if use.quadratic and not (sign and self.is_composite(use, weight, in_objective)):
                return None
            if in_objective and self.is_on_interval(use):
                return None
            check_weight(use, sign, weight)
            if use.function in EXTREMA:
                sites.append(self.extremum(use))
            else:
                site, piece = self.site(use, weight, in_objective)
                sites.append(site)
                pieces.extend([piece] if piece else [])
            return sites[-1].replacement

        split = replace_uses(expr, visit, place)
        return Side(expr, split if sites else expr, sign, tuple(sites)), pieces

    def is_on_interval(self, use: Use) -> bool:
        names = use.place.variables.intersection(free_names(use.typed))
        if len(names) != 1 or not names <= self.domains:
            return False
        variable = next(each for each in self.problem.variables if each.name in names)
        term = total(use.place.intervals, use.place.term(multiply(use.coefficient, use.typed)))
        return entry_by_entry(term, variable, self.top) is not None

    def is_composite(self, square: Use, weight: Expr, in_objective: bool) -> bool:
        plain = is_shifted_variable(square.reading.arguments[0], square.place)
        kept = plain and (in_objective or self.copied.isdisjoint(free_names(square.typed)))
        return not kept and square.place.shows(compare(weight, ">=", ZERO))

    def site(self, use: Use, weight: Expr, in_objective: bool) -> tuple[Site, Piece | None]:
        function, reading, place = use.function, use.reading, use.place
        if in_objective and (shared := self.with_square(use, weight)):
            return shared
        trees: list[Expr] = []
        links: list[Link | None] = []
        for position, argument in enumerate(reading.arguments):
            ranges = () if position else reading.ranges
            own = None if use.quadratic or function.metric else own_entry(argument, place.inside(ranges))
            self.wanted.update(free_names(own)[:1] if own else ())
            if own and free_names(own)[0] in self.free and function not in (SQUARE, SQUARED_NORM):
                self.free -= {free_names(own)[0]}
                trees.append(own)
                links.append(None)
            else:
                link = self.link(use, position, ranges)
                trees.append(link.member)
                links.append(link)
        arguments = replace(use.arguments, trees=tuple(trees))
        if function.smooth:
            value = function.smooth.scalar.applied(trees[0], arguments.others)
        else:
            value = fill_expression(function.value, arguments, place)
        site = Site(use, arguments, tuple(links), build.scale(reading.factor, value))
        if function in (SQUARE, SQUARED_NORM, QUADRATIC_FORM):
            return site, None
        if function.metric:
            slope = build.member(Declaration(str(self.added[-1].label), place.ranges))
            arguments = replace(arguments, others={**arguments.others, "s": slope})
        return site, Piece(function, arguments, tuple(map(self.declaration, trees)), place.ranges, weight)

    def with_square(self, use: Use, weight: Expr) -> tuple[Site, Piece] | None:
        """An absolute value, or those of a 1-norm, together with the square of the same variable."""
        if use.function not in (piecewise.ABS, TAXICAB_NORM) or not self.squares:
            return None
        own = own_entry(use.reading.arguments[0], use.place)
        if own is None or (square := self.squares.pop(free_names(own)[0], None)) is None:
            return None
        axes = (axis_of(use.arguments, use.place),) if use.function.vector else ()
        entry = build.subscript(own, *(axis.index for axis in axes))
        squared = own_entry(square.reading.arguments[0], square.place) or entry
        renaming = dict(zip(free_names(squared)[1:], map(Name, free_names(entry)[1:]), strict=False))
        arguments = Arguments((entry,), parameter=substitute(square.coefficient, renaming))
        piece = Piece(ABS_PLUS_SQUARE, arguments, (self.declaration(own),), (*use.place.ranges, *axes), weight)
        typed = multiply(use.reading.factor, fill_expression(use.function.value, use.arguments, use.place))
        return Site(use, use.arguments, (None,), typed), piece

    def declaration(self, member: Expr) -> Declaration:
        known = (*self.problem.variables, *(link.declaration for link in self.links))
        return next(each for each in known if each.name == free_names(member)[0])

    def link(self, use: Use, position: int, ranges: tuple[Range, ...]) -> Link:
        argument, place = use.reading.arguments[position], use.place.inside(ranges)
        monotonicity = use.function.monotonicity[position]
        direction = use.function.direction(position)
        if degree(argument, place) <= 1:
            kind = ("any" if use.function.second == "nm" else None) if position else use.function.matrix
            capital = kind or _is_entry_of_product(argument, place)
            stems = _MATRICES if capital else _RESIDUALS
            declaration, member = self.declare(stems, argument, place, "symmetric" if kind == "symmetric" else None)
            signed = monotonicity in ("increasing", "decreasing")
            label = self.name(_OF_MATRICES if capital else _OF_LOSSES if signed else _OF_EQUATIONS)
            # The multiplier is then the function's slope, or minus it where that slope is negative.
            operands = (argument, member) if direction > 0 or monotonicity is None else (member, argument)
            if use.function.metric:
                metric = use.arguments.named[use.function.metric]
                operands = (Multiply(metric, operands[0]), Multiply(metric, operands[1]))
            self.added.append(Constraint(Comparison(operands, ("=",)), place.ranges, label))
            return self.linked(Link(declaration, member, argument, "=", ranges, (), (self.added[-1].comparison,)))
        mend = composition_mend(use.typed, argument, place.varies)
        if monotonicity is None or place.shape(argument):
            raise refusal(use.typed, f"needs an affine argument, and {quoted(argument)} is not", mend)
        try:
            if monotonicity == "with magnitude" and not is_nonnegative(argument, place):
                raise refusal(argument, "is not affine, and may be negative")
            return self.bound(argument, direction, place, ranges)
        except UndecidedError as error:
            needs = f"needs a {'convex' if direction > 0 else 'concave'} argument to be {use.function.curvature}"
            raise refusal(use.typed, f"{needs}: {error.cause}", mend or error.mend) from None

    def bound(self, expr: Expr, direction: int, place: Place, ranges: tuple[Range, ...] = ()) -> Link:
        """A variable that is at least a convex expression, or at most a concave one."""
        declaration, member = self.declare(_BOUNDS, expr, place)
        tie: Tie = "<=" if direction > 0 else ">="
        sides, comparisons = [], []
        for own, piece in pieces_of(expr, direction):
            inner = place.inside(own)
            if not all(place.inside(own[:k]).shows(compare(r.low, "<=", r.high)) for k, r in enumerate(own)):
                raise refusal(expr, "may run over an empty range", "State in `assume` that the range is not empty.")
            position, label = len(self.added), self.name(_OF_LOSSES)
            side, found = self.side(piece, direction, inner)
            constraint = Constraint(compare(side.split, tie, member), inner.ranges, label)
            self.added.insert(position, constraint)
            self.pieces += [(each, constraint, 0) for each in found]
            sides.append((own, side))
            comparisons.append(constraint.comparison)
        return self.linked(Link(declaration, member, expr, tie, ranges, tuple(sides), tuple(comparisons)))

    def extremum(self, use: Use) -> Site:
        typed = use.place.product(use.typed).varying[0]
        direction = 1 if _kind(typed) == "max" else -1
        link = self.bound(typed, direction, use.place)
        factor = use.reading.factor if direction > 0 else negate(use.reading.factor)
        return Site(use, Arguments((link.member,)), (link,), multiply(factor, link.member))

    def linked(self, link: Link) -> Link:
        self.links.append(link)
        return link

    def declare(
        self, stems: Sequence[str], expr: Expr, place: Place, matrix: MatrixProperty | None = None
    ) -> tuple[Declaration, Expr]:
        declaration = Declaration(self.name(stems), place.ranges, place.shape(expr), matrix=matrix)
        return declaration, build.member(declaration)

    def name(self, stems: Sequence[str]) -> str:
        self.taken.add(name := unused_name(stems, self.taken))
        return name


def _is_entry_of_product(argument: Expr, place: Place) -> bool:
    """As `Y[i,j] - (X*B)[i,j]` is, for each `i` and `j`. Its residuals then make a matrix, and get a capital."""
    entries = (part for part in walk(argument) if isinstance(part, Subscript) and isinstance(part.base, Multiply))
    return len(place.ranges) == 2 and any(len(part.indices) == 2 for part in entries)


def _without_cone(variable: Declaration) -> Declaration:
    return replace(variable, matrix="symmetric") if variable.matrix else variable


def _kind(expr: Expr) -> str | None:
    return expr.function if isinstance(expr, Call) else expr.operator if isinstance(expr, Fold) else None


def pieces_of(expr: Expr, direction: int) -> Iterator[tuple[tuple[Range, ...], Expr]]:
    """What a maximum is taken of, each under its ranges, or a minimum for direction -1; else the expression."""
    if _kind(expr) != ("max" if direction > 0 else "min"):
        yield (), expr
    elif isinstance(expr, Call):
        for argument in expr.arguments:
            yield from pieces_of(argument, direction)
    elif isinstance(expr, Fold):
        yield from (((*expr.ranges, *ranges), piece) for ranges, piece in pieces_of(expr.body, direction))
