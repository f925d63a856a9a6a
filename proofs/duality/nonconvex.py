"""The semidefinite dual of a quadratic problem that is not convex, such as the trust-region problem.

The Lagrangian is `x'M*x + 2*s'x + r`, with the multipliers in `M`, `s` and `r`. It is nowhere below `r - t` if
`[M, s; s', t] >> 0`. Only weak duality is proved, and there may be a gap.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from proofs.duality import narration
from proofs.duality.composite.splitting import Side, Split
from proofs.duality.derivatives import derivative
from proofs.duality.lagrangian import Lagrangian, unchecked_lagrangian
from proofs.duality.programs import program, proposed_domain, prove_well_posed
from proofs.duality.proof_steps import equal, gathered, relieved, summed_up
from proofs.duality.results import Dual, Step
from proofs.duality.segments import Segment, whole
from proofs.duality.terms import of_degree
from proofs.kernel import (
    ONE,
    ZERO,
    Term,
    Theorem,
    Value,
    add,
    assume,
    call,
    conjunct,
    degree,
    discharge,
    family,
    fresh,
    ge,
    implies,
    specialise,
    substitute,
    weaken,
)
from proofs.language import build
from proofs.language.errors import UndecidedError
from proofs.language.syntax import Block, Constraint, Declaration, Expr, Name, Norm, Problem
from proofs.language.trees import free_names
from proofs.meaning import goals
from proofs.meaning.domain import domain
from proofs.meaning.expansion import expanded_problem
from proofs.meaning.lowering import Interval, lower_statement
from proofs.readback import read_tensor, read_term
from proofs.readback.notation import Notation
from proofs.tactics import Context, attempt, term_of
from proofs.tactics.binders import inside, sum_over

_MAY_HAVE_GAP = (
    "The problem is not known to be convex, so there may be a gap: the dual's optimal value is only a bound, and "
    "the KKT conditions need not be sufficient."
)


def with_squared_norms(problem: Problem) -> Problem:
    """`norm(x) <= r` as `norm(x)^2 <= r^2`, in each constraint whose sides are norms or hold no variable."""
    variables = {each.name for each in problem.variables}

    def squared(constraint: Constraint) -> Constraint:
        sides = constraint.comparison.operands
        varying = [side for side in sides if not variables.isdisjoint(free_names(side))]
        if not varying or not all(isinstance(side, Norm) and side.order == "2" for side in varying):
            return constraint
        squares = tuple(side if side in (build.ZERO, build.ONE) else build.power(side, 2) for side in sides)
        return replace(constraint, comparison=replace(constraint.comparison, operands=squares))

    return replace(problem, constraints=tuple(map(squared, problem.constraints)))


def feasible_too(problem: Problem, other: Problem, setting: Context) -> Theorem:
    """A point is feasible for one problem, under the hypothesis that it is for the other."""
    if theorem := attempt(program(problem).feasible, setting.assuming(program(other).feasible)):
        return theorem
    changed = next(each for each in problem.constraints if each not in other.constraints)
    cause = "the problem is not convex, and it is not shown to stay the same when this constraint is squared"
    raise UndecidedError(cause, changed.span, "If the bound on the norm is not negative, declare it so.")


def bent_lagrangian(primal: Problem) -> Lagrangian | None:
    """`None` unless the problem is quadratic in scalars and vectors, with a constraint that can bend the Lagrangian."""
    problem = expanded_problem(with_squared_norms(primal))
    if domain(problem) or any(each.comparison.is_semidefinite or each.kept for each in problem.constraints):
        return None
    lagrangian = unchecked_lagrangian(
        Split(problem, problem, (), Side(problem.objective, problem.objective, 1, ()), (), ())
    )
    variables = frozenset(each.symbol for each in lagrangian.polynomial)
    plain = all(len(each.box) <= 1 and all(low == ONE for _, low, _ in each.box) for each in lagrangian.polynomial)
    if not plain or degree(lagrangian.term, variables) > 2:
        return None
    return None if of_degree(lagrangian.term, variables, 2).free.isdisjoint(lagrangian.weights) else lagrangian


def refuse_to_keep(primal: Problem, labels: Sequence[str]) -> None:
    """The semidefinite dual bounds the Lagrangian over all points, so it has no partial form."""
    if labels and bent_lagrangian(primal):
        kept = next(each for each in primal.constraints if each.label in labels)
        cause = f"`{kept.label}` cannot be kept, since a problem that is not known to be convex has no partial dual"
        raise UndecidedError(cause, kept.span, "Leave each constraint to its multiplier, for the semidefinite dual.")


@lru_cache(maxsize=4)
def semidefinite_dual(primal: Problem) -> Dual | None:
    """`None` where there is no `bent_lagrangian`."""
    if (lagrangian := bent_lagrangian(primal)) is None:
        return None
    variables = frozenset(each.symbol for each in lagrangian.polynomial)
    slope, constant = (of_degree(lagrangian.term, variables, k) for k in (1, 0))
    corner = [Declaration(narration.letter(lagrangian, "t", "gamma", "s"))] if slope != ZERO else []
    environment = lagrangian.environment.declare(*corner)
    value = build.add(
        read_term(lagrangian.primal.sign * constant, environment),
        *(build.multiply(build.number(-lagrangian.primal.sign), Name(each.name)) for each in corner),
    )
    order = Constraint(
        build.compare(bordered_hessian(lagrangian, [Name(each.name) for each in corner]), ">>", build.ZERO)
    )
    declared = (*(each.declaration for each in lagrangian.multipliers), *corner)
    title = primal.title and f"{primal.title}: dual"
    dual = replace(
        primal,
        variables=declared,
        sense="maximize" if primal.sense == "minimize" else "minimize",
        objective=value,
        constraints=(order, *lagrangian.signs),
        title=title,
    )
    written = replace(Notation.of(primal, primal.setting, declared), matrices=True).written
    dual = written(dual)
    theorem = _weak_duality(lagrangian, primal, dual, bordered=bool(corner))
    bounded = "below" if primal.sense == "minimize" else "above"
    reason = (f"It is a quadratic in the primal variables, so it is bounded {bounded} by ", dual.objective, " wherever")
    steps = [narration.lagrangian_step(lagrangian).written(written), Step(reason, dual.constraints[:1])]
    if (quadratic := with_squared_norms(primal)) != primal:
        feasible_too(primal, quadratic, lagrangian.setting)
        steps.insert(0, Step(("Square the norms, so that the constraints are quadratic:",), (quadratic,)))
    multipliers = tuple(each.written(written) for each in lagrangian.multipliers)
    well_posed = implies(goals.meaningful(primal), goals.well_posed((primal, dual), proposed_domain))
    defined = goals.accept(prove_well_posed(primal, (primal, dual), lagrangian.setting), well_posed, primal.setting)
    theorems, cited = {"defined": defined, "weak_duality": theorem}, tuple(sorted(theorem.cited | defined.cited))
    return Dual(
        primal,
        quadratic,
        multipliers,
        written(lagrangian.tree),
        dual,
        dual,
        (),
        tuple(steps),
        theorems,
        cited,
        (_MAY_HAVE_GAP,),
        convex=False,
    )


def bordered_hessian(lagrangian: Lagrangian, corner: Sequence[Expr]) -> Expr:
    """`[M, s; s', corner]`, with a row of blocks for each variable; `M` alone where there is no corner."""
    environment, variables = lagrangian.environment, [each.symbol for each in lagrangian.polynomial]

    def slope(term: Term, by: Segment, others: Sequence[Interval] = ()) -> Term:
        return derivative(term, by.symbol, by.point, inside((*others, *by.box), lagrangian.setting))

    def block(entry: Term, rows: Sequence[Interval], columns: Sequence[Interval]) -> Expr:
        tree = read_tensor(entry / 2, (*rows, *columns), environment)
        return build.transpose(tree) if columns and not rows else tree

    form, line = (of_degree(lagrangian.term, variables, k) for k in (2, 1))
    # Each side has indices of its own, under which a family of numbers is read as a vector.
    left, right = ([whole(each.declaration, environment) for each in lagrangian.polynomial] for _ in range(2))
    entries = []
    for row in left:
        entries += [block(slope(slope(form, row), column, row.box), row.box, column.box) for column in right]
        entries += [block(slope(line, row), row.box, ()) for _ in corner]
    entries += [*(block(slope(line, column), (), column.box) for column in right if corner), *corner]
    return Block(tuple(entries), len(right) + len(corner)) if len(entries) > 1 else entries[0]


def stacked(lagrangian: Lagrangian, bordered: bool) -> Value:
    """One vector of all the variables, with a 1 after them if it is `bordered`."""
    k, end, shares = fresh("k"), ZERO, []
    for segment in lagrangian.polynomial:
        size = segment.box[0][2] if segment.box else ONE
        entry = substitute(segment.general, {index: k() - end for index, _, _ in segment.box})
        alone = len(lagrangian.polynomial) == 1 and not bordered
        shares.append(entry if alone else entry * call("step", k() - end - 1) * call("step", end + size - k()))
        end += size
    return family([k], add(shares) + (call("step", k() - end - 1) if bordered else ZERO))


def _weak_duality(lagrangian: Lagrangian, primal: Problem, dual: Problem, bordered: bool) -> Theorem:
    """The semidefinite constraint at the vector `(x, 1)` says that the Lagrangian is at least the dual's objective."""
    first, second = program(primal), program(dual)
    order = conjunct(assume(second.feasible), lower_statement(dual.constraints[0], second.environment))
    form = specialise(order, stacked(lagrangian, bordered))
    above = lagrangian.term - first.sign * second.objective
    quadratic = feasible_too(with_squared_norms(primal), primal, lagrangian.setting)
    context = lagrangian.setting.assuming(second.feasible).knowing(quadratic)
    feasible = gathered(lagrangian.primal.feasible, context)
    slacks = [sum_over(row.ranges, lagrangian.slack(row, feasible)) for row in lagrangian.rows]
    goal = ge(first.sign * (first.objective - second.objective))
    theorem = summed_up(goal, form, equal(above, term_of(form), lagrangian.setting), *slacks)
    theorem = relieved(theorem, lagrangian.sign_formulas, context)
    claim = goals.weak_duality(first, second)
    return goals.accept(
        weaken(discharge(first.feasible, discharge(second.feasible, theorem)), claim), claim, primal.setting
    )
