"""The convexity of the polynomial part of a problem."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from proofs.duality.proof_steps import indices_of, summed_up
from proofs.duality.results import Multiplier
from proofs.duality.segments import at_member
from proofs.duality.terms import entries, holding, of_degree
from proofs.kernel import (
    ZERO,
    Row,
    Symbol,
    Term,
    Theorem,
    add,
    combine,
    degree,
    from_monomial,
    ge,
    product,
    sum_termwise,
)
from proofs.language import build
from proofs.language.errors import UndecidedError
from proofs.language.source import to_source
from proofs.language.syntax import Add, Divide, Expr, Fold, Multiply, Negate, Problem
from proofs.language.trees import free_names
from proofs.meaning.lowering import INVERSE, Environment, Interval, declaration_facts, lower_tensor
from proofs.readback import read_term
from proofs.tactics import Context, attempt, use
from proofs.tactics.binders import inside, openings, sum_over
from proofs.tactics.evidence import evident, show
from proofs.tactics.logic import added
from proofs.tactics.monomials import common_factor, divide


class IndefiniteError(UndecidedError):
    """A quadratic is not convex, and no sign that could be declared would make it so."""


def evidently_convex(form: Term, environment: Environment, context: Context) -> Theorem | None:
    """`form >= 0` by its shape, where a member of a family of semidefinite matrices counts as such a matrix."""
    if (theorem := evident(ge(form), context)) is not None:
        return theorem
    families = [x for x in form.free if x.symmetric and x.arity > 2]
    for matrix in families:
        declaration = environment.scope.declarations[matrix.name.removeprefix(INVERSE)]
        entry, around = next(entries(form, matrix))
        if {index for index, _, _ in around}.isdisjoint(x for at in entry.indices[:-2] for x in at.free):
            facts = (context.lookup(fact) for fact in declaration_facts(declaration, environment))
            known = [use(fact, *entry.indices[:-2], context=context) for fact in facts if fact]
            return evident(ge(form), context.knowing(*known))
    for opening in openings(form) if families else ():
        each = evidently_convex(opening.body, environment, context.within(opening.index, 1, opening.count))
        if each is not None and opening.rest == ZERO:
            return sum_termwise(opening.index, 1, opening.count, each)
    return None


@dataclass(frozen=True)
class Curvature:
    """That the parts of degree 2 are not negative: in the objective, and in each row at its general index."""

    objective: Theorem
    rows: tuple[tuple[Row, Theorem], ...]

    def of_lagrangian(self, context: Context) -> Theorem:
        """The same of the Lagrangian, where the context has the signs of the multipliers."""
        parts = [self.objective]
        for row, form in self.rows:
            parts.append(sum_over(row.ranges, product(show(ge(row.weight), inside(row.ranges, context)), form)))
        return added(ge, *parts)


@dataclass(frozen=True)
class _Summand:
    """One of the terms that an expression adds up, as typed and with all that multiplies and sums it."""

    typed: Expr
    whole: Expr


@dataclass(frozen=True)
class _Checker:
    variables: frozenset[Symbol]
    others: frozenset[Symbol]
    """The variables of functions that are not polynomials, whose curvature was checked when they were split off."""
    context: Context

    def form(
        self, expr: Expr, sign: int, environment: Environment, axes: Sequence[Interval], equality: bool
    ) -> Theorem:
        """That the part of degree 2 of `sign*expr` is not negative."""
        whole = self.bent(expr, environment, axes) * sign
        if whole == ZERO:
            return combine(ge(ZERO))
        names = {x.name for x in self.variables}
        terms = [(each, self.bent(each.whole, environment, axes) * sign) for each in _terms(expr, names)]
        terms = [(each, term) for each, term in terms if term != ZERO]
        for each, term in terms:
            if equality:
                mend = "A convex problem's equations are affine. If the equation can be relaxed, write it with `<=`."
                raise IndefiniteError(
                    f"`{to_source(each.typed)}` is not affine, and is in an equation", each.typed.span, mend
                )
            if degree(term, self.variables) > 2 and degree(whole, self.variables) > 2:
                cause = f"`{to_source(each.typed)}` is neither quadratic nor a function that is known to be convex"
                raise UndecidedError(cause, each.typed.span)
        proofs = [evidently_convex(term, environment, self.context) for _, term in terms]
        if all(proofs) and add(term for _, term in terms) == whole:
            return summed_up(ge(whole), *filter(None, proofs))
        if theorem := evident(ge(whole), self.context) or attempt(ge(whole), self.context):
            return theorem
        doubtful = [pair for pair, proof in zip(terms, proofs, strict=True) if proof is None] or terms
        raise self.refusal(doubtful[0][0].typed, doubtful[0][1], environment)

    def bent(self, expr: Expr, environment: Environment, axes: Sequence[Interval]) -> Term:
        tensor = lower_tensor(expr, environment)
        term = tensor.at(*(index() for index, _, _ in axes[: len(tensor.sizes)]))
        own = holding(term - holding(term, self.others), self.variables)
        return own - of_degree(own, self.variables, 1)

    def refusal(self, typed: Expr, form: Term, environment: Environment) -> UndecidedError:
        quoted = f"`{to_source(typed)}`"
        if evident(ge(-form), self.context):
            mend = "What is minimised or bounded above must be convex; what is maximised or bounded below, concave."
            return IndefiniteError(f"the problem is not convex: {quoted} curves the wrong way", typed.span, mend)
        declarations = environment.scope.declarations
        unsigned = [
            name
            for name in free_names(typed)
            if name in declarations and environment.values[name] not in self.variables
        ]
        matrices = [
            name
            for name in unsigned
            if len(declarations[name].shape) == 2 and declarations[name].matrix in (None, "symmetric")
        ]
        constant = tuple(factor for factor in common_factor(form) if factor[0].free.isdisjoint(self.variables))
        for direction, relation in ((1, ">="), (-1, "<=")):
            if constant and evident(ge(divide(form, constant) * direction), self.context):
                factor = to_source(read_term(from_monomial(constant), environment))
                cause = f"{quoted} has the right curvature only if {factor} {relation} 0, which is not declared"
                return UndecidedError(cause, typed.span, "Declare the sign under `given`, or state it under `assume`.")
        mend = "A product of different variables is not convex by itself; write the quadratic as a sum of squares."
        if matrices:
            mend = f"If `{matrices[0]}` is positive semidefinite or positive definite, declare it so."
        elif unsigned:
            mend = f"If that depends on the sign of `{unsigned[0]}`, declare the sign under `given`."
        open_sign = not matrices and any(declarations[name].bounds is None for name in unsigned)
        kind = UndecidedError if open_sign else IndefiniteError
        return kind(f"the problem is not known to be convex, because of {quoted}", typed.span, mend)


def _terms(expr: Expr, variables: set[str]) -> Iterator[_Summand]:
    def fixed(part: Expr) -> bool:
        return variables.isdisjoint(free_names(part))

    match expr:
        case Add(terms):
            yield from (each for term in terms for each in _terms(term, variables))
        case Negate(operand):
            yield from (_Summand(each.typed, Negate(each.whole)) for each in _terms(operand, variables))
        case Fold("sum", Add() as body, ranges):
            yield from (_Summand(each.typed, build.total(each.whole, ranges)) for each in _terms(body, variables))
        case Multiply(left, Add() as right) if fixed(left):
            yield from (_Summand(expr, Multiply(left, each.whole)) for each in _terms(right, variables))
        case Divide(Add() as numerator, denominator) if fixed(denominator):
            yield from (_Summand(expr, Divide(each.whole, denominator)) for each in _terms(numerator, variables))
        case _:
            yield _Summand(expr, expr)


def check_curvature(
    problem: Problem,
    multipliers: Sequence[Multiplier],
    rows: Sequence[Row],
    environment: Environment,
    variables: frozenset[Symbol],
    others: frozenset[Symbol],
    context: Context,
) -> Curvature:
    """Raises `UndecidedError` at the first term in the `variables` that keeps the problem from being shown convex."""
    sign = 1 if problem.sense == "minimize" else -1
    forms = []
    for multiplier, row in zip(multipliers, rows, strict=True):
        if degree(row.function - holding(row.function, others), variables) > 1:
            ranges = multiplier.declaration.ranges
            inner = at_member(multiplier.declaration, indices_of(row.ranges), environment)
            checker = _Checker(variables, others, inside(row.ranges, context))
            forms.append((row, checker.form(multiplier.function, 1, inner, row.ranges[len(ranges) :], row.equality)))
    # After the constraints: no sign of a given in the objective can make up for an equation that is not affine.
    objective = _Checker(variables, others, context).form(problem.objective, sign, environment, (), False)
    return Curvature(objective, tuple(forms))
