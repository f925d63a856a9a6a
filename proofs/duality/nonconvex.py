"""The semidefinite dual of a quadratic problem that is not convex, such as the trust-region problem.

The Lagrangian is `x'M*x + 2*s'x + r`, with the multipliers in `M`, `s` and `r`. It is nowhere below `r - t` if
`[M, s; s', t] >> 0`. Only weak duality is proved, and there may be a gap.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from proofs.duality import narration
from proofs.duality.composite.results import Side, Split
from proofs.duality.derivatives import derivative
from proofs.duality.lagrangian import Lagrangian, unchecked_lagrangian
from proofs.duality.programs import program, proposed_domain, prove_well_posed
from proofs.duality.proof_steps import equal, gathered, relieved, summed_up
from proofs.duality.results import Dual, Step
from proofs.duality.segments import Segment, whole
from proofs.duality.terms import of_degree, stacked
from proofs.kernel import (
    ONE,
    ZERO,
    Quantifier,
    Term,
    Theorem,
    assume,
    conjunct,
    degree,
    discharge,
    fresh,
    ge,
    implies,
    product,
    specialise,
    square,
    weaken,
)
from proofs.language import build
from proofs.language.errors import UndecidedError
from proofs.language.syntax import (
    Block,
    Comparison,
    Constraint,
    Declaration,
    Expr,
    Name,
    Norm,
    Problem,
    cached_by_place,
)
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


def _with_squared_norms(problem: Problem) -> Problem:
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


@dataclass(frozen=True)
class SemidefiniteBound:
    lagrangian: Lagrangian
    dual: Dual


@cached_by_place
def semidefinite_bound(primal: Problem) -> SemidefiniteBound | None:
    """`None` unless the problem is quadratic in scalars and vectors, with a constraint that can bend the Lagrangian."""
    quadratic = _with_squared_norms(primal)
    lagrangian = _quadratic_lagrangian(expanded_problem(quadratic))
    return SemidefiniteBound(lagrangian, _dual(primal, quadratic, lagrangian)) if lagrangian else None


def _quadratic_lagrangian(problem: Problem) -> Lagrangian | None:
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


def _dual(primal: Problem, quadratic: Problem, lagrangian: Lagrangian) -> Dual:
    variables = frozenset(each.symbol for each in lagrangian.polynomial)
    slope, constant = (of_degree(lagrangian.term, variables, k) for k in (1, 0))
    corner = [Declaration(narration.letter(lagrangian, "t", "gamma", "s"))] if slope != ZERO else []
    environment = lagrangian.environment.declare(*corner)
    value = build.add(
        read_term(lagrangian.primal.sign * constant, environment),
        *(build.multiply(build.number(-lagrangian.primal.sign), Name(each.name)) for each in corner),
    )
    order = Constraint(hessian_is_semidefinite(lagrangian, [Name(each.name) for each in corner]))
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
    theorem = _weak_duality(lagrangian, primal, quadratic, dual, bordered=bool(corner))
    bounded = "below" if primal.sense == "minimize" else "above"
    reason = (f"It is a quadratic in the primal variables, so it is bounded {bounded} by ", dual.objective, " wherever")
    steps = [narration.lagrangian_step(lagrangian).written(written), Step(reason, dual.constraints[:1])]
    if quadratic != primal:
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


def hessian_is_semidefinite(lagrangian: Lagrangian, corner: Sequence[Expr]) -> Comparison:
    """`[M, s; s', corner] >> 0`, with a row of blocks for each variable; `M` alone where there is no corner."""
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
    if len(entries) > 1:
        return build.compare(Block(tuple(entries), len(right) + len(corner)), ">>", build.ZERO)
    return build.compare(entries[0], ">>" if right[0].box else ">=", build.ZERO)


def form_at_variables(semidefinite: Theorem, lagrangian: Lagrangian, bordered: bool) -> Theorem:
    """That the Hessian's form is not negative at all the variables in a row, with a 1 after them if `bordered`."""
    k, variables = fresh("k"), lagrangian.polynomial
    if not isinstance(semidefinite.conclusion, Quantifier):
        return product(semidefinite, square(variables[0].symbol()))
    sizes = [each.box[0][2] if each.box else ONE for each in variables]
    blocks = [each.symbol(*(k() for _ in each.box)) for each in variables]
    return specialise(semidefinite, stacked(sizes + [ONE] * bordered, blocks + [ONE] * bordered, k))


def _weak_duality(
    lagrangian: Lagrangian, primal: Problem, quadratic: Problem, dual: Problem, bordered: bool
) -> Theorem:
    """The semidefinite constraint at the vector `(x, 1)` says that the Lagrangian is at least the dual's objective."""
    first, second = program(primal), program(dual)
    order = conjunct(assume(second.feasible), lower_statement(dual.constraints[0], second.environment))
    form = form_at_variables(order, lagrangian, bordered)
    above = lagrangian.term - first.sign * second.objective
    context = lagrangian.setting.assuming(second.feasible).knowing(feasible_too(quadratic, primal, lagrangian.setting))
    feasible = gathered(lagrangian.primal.feasible, context)
    slacks = [sum_over(row.ranges, lagrangian.slack(row, feasible)) for row in lagrangian.rows]
    goal = ge(first.sign * (first.objective - second.objective))
    theorem = summed_up(goal, form, equal(above, term_of(form), lagrangian.setting), *slacks)
    theorem = relieved(theorem, lagrangian.sign_formulas, context)
    claim = goals.weak_duality(first, second)
    return goals.accept(
        weaken(discharge(first.feasible, discharge(second.feasible, theorem)), claim), claim, primal.setting
    )
