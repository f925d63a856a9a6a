"""The forms that a semidefinite constraint in two rows of blocks can take. `schur.proof` has the facts."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from itertools import permutations

from proofs.duality.comparison.signs import semidefinite_weight
from proofs.duality.derivatives import derivative
from proofs.duality.elimination.cones import block_sizes, is_cone, reworded
from proofs.duality.elimination.consequences import Consequences
from proofs.duality.elimination.constraints import IndexedRelation, Variable
from proofs.duality.elimination.standard_form import Move, StandardForm, carried_by
from proofs.duality.inverse_form import definite, inverse_products
from proofs.duality.proof_steps import gathered, summed_up
from proofs.duality.refusals import NO_PROOF
from proofs.duality.same_value import Point, at_point, no_better_given
from proofs.duality.spectra import applied
from proofs.duality.stationarity import content
from proofs.duality.terms import holding, symmetrised
from proofs.kernel import (
    ONE,
    ZERO,
    Formula,
    Quantifier,
    Relation,
    Symbol,
    Term,
    Theorem,
    Value,
    call,
    conjoin,
    conjunct,
    conjuncts,
    degree,
    discharge,
    family,
    forall,
    fresh,
    ge,
    generalise,
    gt,
    instantiate,
    substitute,
    summation,
    symbol,
)
from proofs.language import build
from proofs.language.syntax import SPECTRAL_NORM, Block, Call, Declaration, Name, Setting
from proofs.language.trees import walk
from proofs.meaning.lowering import INVERSE_OF, Environment, Interval, fold_over, lower, lower_statement, lower_tensor
from proofs.tactics import Context, Unproved, certify, evident, term_of
from proofs.tactics.binders import inside
from proofs.tactics.simplification import Simplifier

_I, _J, _STEP = fresh("i"), fresh("j"), fresh("e", "real")
_M, _G = (symbol(name, arity=2, symmetric=True) for name in "MG")


def by_schur_complements(form: StandardForm) -> Iterator[StandardForm]:
    for cone in filter(None, (_Bordered.of(each, form) for each in form.others)):
        with suppress(*NO_PROOF):
            if cone.corner.free.isdisjoint(form.symbols) and evident(gt(cone.corner), form.setting):
                yield from filter(None, [_without_matrix(cone), _complement(cone)])
            else:
                yield _with_inverse(cone)
    yield from filter(None, (_norm_as_cone(form, row) for row in form.rows))


@dataclass(frozen=True)
class _Bordered:
    """A form's cone `[matrix, column; column', corner] >> 0`, with the entries at `_I` and `_J`."""

    form: StandardForm
    cone: Formula
    order: Term
    matrix: Term
    column: Term
    corner: Term

    @staticmethod
    def of(cone: Formula, form: StandardForm) -> _Bordered | None:
        """Scaled so that the data in the matrix have no common number, as they have none under a textbook's `inv`."""
        if not isinstance(cone, Quantifier) or not isinstance((opened := cone.open())[1], Relation):
            return None
        v, whole = opened[0], opened[1].term
        if len(sizes := block_sizes(whole, v)) != 2 or ONE not in sizes:
            return None
        y, s, k, order = fresh("y", "real", 1), fresh("s", "real"), fresh("k"), sum(sizes, -ONE)
        start, place = (0, order + 1) if sizes[1] == ONE else (1, ONE)
        within = call("step", k() - start - 1) * call("step", order + start - k())
        placed = substitute(whole, {v: family([k], within * y(k() - start) + call("delta", k() - place) * s())})
        value = Simplifier(canonical=True).run(placed, form.setting).after
        local = inside([(_I, ONE, order), (_J, ONE, order)], form.setting)
        slope = derivative(value, y, [_I()], local) / 2
        matrix = symmetrised(derivative(slope, y, [_J()], local), [_I, _J])
        origin: Point = {y: family([k], 0), s: ONE}
        if matrix == ZERO:
            return None
        data = matrix - holding(matrix, form.symbols)
        size = abs(content(matrix if data == ZERO else data))
        blocks = matrix, substitute(slope, origin), substitute(value, origin)
        return _Bordered(form, cone, order, *(each / size for each in blocks))

    @property
    def axes(self) -> list[Interval]:
        return [(_I, ONE, self.order), (_J, ONE, self.order)]

    @property
    def inverse(self) -> Term:
        return INVERSE_OF(fold_over("vector", self.axes, self.matrix), self.order, _I(), _J())

    @property
    def outer(self) -> Term:
        """The entry of `column*column'/corner`."""
        return self.column * substitute(self.column, {_I: _J}) / self.corner

    def at(self, point: Point) -> _Bordered:
        matrix, column, corner = (substitute(each, point) for each in (self.matrix, self.column, self.corner))
        return replace(self, matrix=matrix, column=column, corner=corner)

    def lemma(self, file: str, name: str, context: Context, more: Mapping[Symbol, Value] | None = None) -> Theorem:
        values: dict[Symbol, Value] = {
            symbol("n", "size"): self.order,
            _M: family([_I, _J], self.matrix),
            symbol("N", arity=2): family([_I, _J], self.inverse),
            symbol("q", arity=1): family([_I], self.column),
            symbol("r"): self.corner,
        }
        return _lemma(file, name, {**values, **(more or {})}, context)

    def with_inverse(self, context: Context) -> Context:
        """With what `inv` means at the matrix, which the context shows to be definite."""
        injective = self.lemma("definite", "injective", context)
        return context.knowing(*inverse_products([self.order, family([_I, _J], self.matrix)], injective, context))


def _lemma(file: str, name: str, values: Mapping[Symbol, Value], context: Context) -> Theorem:
    """A premise that is a cone can be one of the context's in other words."""

    def shown(premise: Formula) -> Theorem:
        for fact in reversed(context.facts) if is_cone(premise) and not context.lookup(premise) else ():
            if is_cone(fact.conclusion) and fact.conclusion.free == premise.free:
                with suppress(Unproved):
                    return reworded(fact, premise, context)
        return gathered(premise, context)

    return applied(file, name, values, shown)


# `[U, z; z', 1] >> 0` as `U = z*z'`, or as `U >> z*z'`


def _without_matrix(cone: _Bordered) -> StandardForm | None:
    """The matrix is a variable, and all else gains from making it smaller in the semidefinite order."""
    form, worth = cone.form, -cone.form.typed.sign * cone.form.objective
    x = next((x for x in form.variables if x.symbol.arity == 2 and x.symbol(_I(), _J()) == cone.matrix), None)
    if (
        x is None
        or x.symbol in cone.column.free
        or any(x.symbol in each.free for each in form.others if each != cone.cone)
    ):
        return None
    point = {x.symbol: family([_I, _J], cone.outer)}
    value, losses = IndexedRelation((), worth, ">="), {}
    for row in (row for row in (*form.rows, value) if x.symbol in row.term.free):
        linear = row.sign != "=" and degree(holding(row.term, [x.symbol]), form.symbols) == 1
        if not linear or not (loss := semidefinite_weight(row.term, x, cone.axes, inside(row.intervals, form.setting))):
            return None
        losses[row] = loss

    def gain(row: IndexedRelation) -> Theorem:
        local, (weight, signed) = inside(row.intervals, form.setting), losses[row]
        known = local.knowing(form.stated(cone.cone), signed)
        weighed = cone.lemma("schur", "weighed", known, {_G: family([_I, _J], weight)})
        return certify(ge(row.at(point).term - row.term), [(1, weighed)], local)

    def forth(after: StandardForm) -> Theorem:
        facts = [form.stated(each) for each in after.others]
        for row in form.rows:
            known = row.instance(form.stated(row.formula), {}, inside(row.intervals, form.setting))
            gains = [gain(row)] if row in losses else []
            facts.append(row.at(point).closed(summed_up(row.at(point).relation, known, *gains)))
        return carried_by(form, after, {}, facts, gain(value) if value in losses else None)

    def back(after: StandardForm) -> Theorem:
        fits = reworded(cone.lemma("schur", "outer", form.setting), instantiate(cone.cone, point), form.setting)
        return carried_by(after, form, point, [after.stated(after.program.feasible), fits])

    after = form.without_cone(cone.cone).at(point, form.besides(x))
    return replace(after, move=Move(form, {}, point, forth, back))


def _complement(cone: _Bordered) -> StandardForm:
    """`M - q*q'/r >> 0`."""
    form, v = cone.form, fresh("v", "real", 1)
    smaller = forall(v, ge(fold_over("sum", cone.axes, v(_I()) * (cone.matrix - cone.outer) * v(_J()))))

    def carried(start: StandardForm, end: StandardForm, name: str, known: Formula, wanted: Formula) -> Theorem:
        found = cone.lemma("schur", name, form.setting.knowing(start.stated(known)))
        return carried_by(start, end, {}, [start.stated(start.program.feasible), reworded(found, wanted, form.setting)])

    move = Move(
        form,
        {},
        {},
        lambda after: carried(form, after, "complement", cone.cone, smaller),
        lambda after: carried(after, form, "bordered", smaller, cone.cone),
    )
    return replace(form, others=tuple(smaller if each == cone.cone else each for each in form.others), move=move)


# `[M, q; q', r] >> 0` as `r >= q'inv(M)*q`


def _with_inverse(cone: _Bordered) -> StandardForm:
    """Raises `Unproved` unless the matrix is definite at each feasible point, or after an arbitrarily short step."""
    form, k = cone.form, fresh("k")
    eigenvalue = call("eigenvalue", fold_over("vector", cone.axes, cone.matrix), cone.order, k())
    fraction = fold_over("sum", cone.axes, cone.column * cone.inverse * substitute(cone.column, {_I: _J}))
    rows = (
        IndexedRelation((), -fold_over("max", [(k, ONE, cone.order)], -eigenvalue), ">"),
        IndexedRelation((), cone.corner - fraction, ">="),
    )
    known, rest = Consequences(replace(form, setting=form.setting.assuming(gt(_STEP())))), form.without_cone(cone.cone)
    point = next((each for each in _steps_inside(cone) if all(known.has(row.at(each)) for row in form.rows)), {})
    context = known.context
    if not point:
        context = context.knowing(definite(cone.order, family([_I, _J], cone.matrix), form, context))

    def forth(after: StandardForm) -> Theorem:
        there = cone.at(point)
        step: Point = {
            symbol("e"): _STEP(),
            symbol("d", arity=1): family([_I], substitute(there.column - cone.column, {_STEP: ONE})),
        }
        interior = cone.lemma("schur", "inside", context, step) if point else cone.lemma("inverse", "positive", context)
        local = there.with_inverse(
            context.knowing(*(conjunct(interior, each) for each in conjuncts(interior.conclusion)))
        )
        facts = conjoin(*known.conditions_of(rest, point), interior, there.lemma("schur", "corner", local))
        feasible = conjunct(facts, instantiate(after.program.feasible, point))

        def bound(bounded: Theorem, c: Term) -> Theorem:
            return _in_the_limit(at_point(bounded, after.program, point, feasible, c))

        return no_better_given(form.program, after.program, bound)

    def back(after: StandardForm) -> Theorem:
        context = cone.with_inverse(form.setting.knowing(*(after.stated(row.formula) for row in rows)))
        fits = reworded(cone.lemma("schur", "fits", context), cone.cone, form.setting)
        return carried_by(after, form, {}, [after.stated(after.program.feasible), fits])

    return replace(rest, rows=(*form.rows, *rows), move=Move(form, {}, {}, forth, back))


def _steps_inside(cone: _Bordered) -> Iterator[Point]:
    """Steps of one variable that add `e*eye(n)` to the matrix, with a scalar of the corner making room for that."""
    form, diagonal = cone.form, call("delta", _I() - _J())

    def moved(term: Term, x: Variable, by: Term) -> Term:
        return substitute(term, {x.symbol: x.filled(x.entry + by)}) - term

    for x, t in permutations(form.variables, 2):
        rise, lift = moved(cone.matrix, x, ONE), moved(cone.corner, t, ONE).constant
        rate = rise.coefficient(diagonal.monomials[0][0])
        only_in_corner = not t.box and t.symbol not in cone.matrix.free | cone.column.free
        if rate and rise == rate * diagonal and lift and only_in_corner:
            drift = moved(cone.column, x, ONE / rate)
            room = summation(_I, 1, cone.order, drift**2) - moved(cone.corner, x, ONE / rate)
            yield {x.symbol: x.filled(x.entry + _STEP() / rate), t.symbol: t.entry + _STEP() * room / lift}


def _in_the_limit(near: Theorem) -> Theorem:
    """`c >= 0`, from `c - s*e >= 0` for any positive `e`."""
    if gt(_STEP()) not in near.hypotheses:
        return near
    c, each = substitute(term_of(near), {_STEP: ZERO}), generalise(_STEP, discharge(gt(_STEP()), near))
    values = {symbol("c"): c, symbol("s"): c - substitute(term_of(near), {_STEP: ONE})}
    return conjunct(applied("rays", "half_line", values, lambda _: each), ge(c))


# `norm(Y, 2) <= r` as `[r*eye(m), Y; Y', r*eye(n)] >> 0`


@cache
def _norm_cone() -> Formula:
    """As `schur.proof` has it, which is checked only if the move is used."""
    m, n, r, y = map(Name, "mnrY")
    first, last = (build.multiply(r, build.call("eye", size)) for size in (m, n))
    setting = Setting(("m", "n"), (Declaration("Y", shape=(m, n)), Declaration("r")))
    cone = build.compare(Block((first, y, build.transpose(y), last), 2), ">>", build.ZERO)
    return lower_statement(cone, Environment.of(setting))


def _norm_as_cone(form: StandardForm, row: IndexedRelation) -> StandardForm | None:
    """The matrix is taken from the constraint as it was typed, since the row has only `Y'Y`."""
    parts = walk(row.source.link) if row.source and not row.intervals and row.sign == ">=" else ()
    norm = next((each for each in parts if isinstance(each, Call) and each.function == SPECTRAL_NORM), None)
    if norm is None or row.source is None:
        return None
    environment, names = form.typed.environment, zip(form.typed.variables, form.lineage[0].variables, strict=True)
    own = {x: each.symbol for x, each in names}
    tensor = lower_tensor(norm.arguments[0], environment)
    size, entry = (form.from_typed(substitute(each, own)) for each in (lower(norm, environment), tensor.at(_I(), _J())))
    if row.term.coefficient(size.monomials[0][0]) != -1:
        return None
    values: dict[Symbol, Value] = dict(zip((symbol("m", "size"), symbol("n", "size")), tensor.sizes, strict=True))
    values |= {symbol("Y", arity=2): family([_I, _J], entry), symbol("r"): row.term + size}
    cone = instantiate(_norm_cone(), values)

    def carried(start: StandardForm, end: StandardForm, name: str) -> Theorem:
        feasible = start.stated(start.program.feasible)
        return carried_by(start, end, {}, [feasible, _lemma("schur", name, values, form.setting.knowing(feasible))])

    move = Move(
        form, {}, {}, lambda after: carried(form, after, "norm_fits"), lambda after: carried(after, form, "norm_below")
    )
    rows = tuple(each for each in form.rows if each is not row)
    return replace(
        form, rows=rows, others=(*form.others, cone), statements=(*form.statements, row.source.link), move=move
    )
