"""The steps of a derivation, in the words of lecture notes."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from proofs.duality.dual_function import DualFunction
from proofs.duality.lagrangian import Lagrangian
from proofs.duality.minimisation.results import Block, Minimum
from proofs.duality.results import Condition, Step
from proofs.duality.simplification import Simplification
from proofs.duality.stationarity import Gradient, Partial
from proofs.functions.matrices import SEMIDEFINITE
from proofs.kernel import ZERO, all_of, degree
from proofs.language import build
from proofs.language.scope import Scope
from proofs.language.syntax import Add, Call, Comparison, Constraint, Expr, Name, Problem, Prose, Statement
from proofs.language.trees import all_names, free_names, unused_name
from proofs.meaning.domain import Edge, requirements
from proofs.readback.notation import Notation


def listed(items: Iterable[str | Expr | Comparison]) -> Prose:
    """`a`, `a and b`, or `a, b and c`, where a string is a name."""
    names = [Name(item) if isinstance(item, str) else item for item in dict.fromkeys(items)]
    joints = [", "] * (len(names) - 2) + [" and ", ""]
    return tuple(part for pair in zip(names, joints[-len(names) :], strict=True) for part in pair if part != "")


def letter(lagrangian: Lagrangian, *stems: str) -> str:
    """A name for a function that nothing in the problem has."""
    return unused_name(stems, {*lagrangian.environment.values, *all_names(lagrangian.problem.setting)})


def stationarity_display(
    partial: Partial, lagrangian: Lagrangian, notation: Notation, in_blocks: Callable[[Constraint], Constraint]
) -> Constraint:
    """The derivative of the Lagrangian itself, named, written out, and set to 0."""
    segment, slope = partial.segment, lagrangian.primal.sign * partial.slope
    indexing = segment.indexing.fitting(slope)
    by = indexing.read(segment.variable(*segment.point))
    shown = in_blocks(Constraint(build.compare(indexing.read(slope), "=", build.ZERO), indexing.ranges))
    if notation.matrices and indexing.ranges:
        whole, name = (
            notation.written(shown),
            notation.written(Constraint(build.compare(by, "=", build.ZERO), indexing.ranges)),
        )
        if whole.ranges == name.ranges:
            shown, by = whole, name.comparison.operands[0]
    derivative = Call("∂", (Name(letter(lagrangian, "L", "Lambda")), by))
    return Constraint(build.compare(derivative, "=", shown.comparison.operands[0], "=", build.ZERO), shown.ranges)


def lagrangian_step(lagrangian: Lagrangian) -> Step:
    names = [each.name for each in lagrangian.problem.variables] + [
        each.declaration.name for each in lagrangian.multipliers
    ]
    shown = build.compare(Call(letter(lagrangian, "L", "Lambda"), tuple(map(Name, names))), "=", lagrangian.tree)
    if not lagrangian.multipliers:
        return Step(("There are no constraints, so the Lagrangian is the objective itself:",), (shown,))
    signed = [
        Comparison((build.member(each.declaration), build.ZERO), (">=",))
        for each in lagrangian.multipliers
        if not each.equality
    ]
    free = [build.member(each.declaration) for each in lagrangian.multipliers if each.equality]
    kinds: list[Prose] = (
        [(*listed(signed), " for the inequalities" if len(signed) > 1 else " for the inequality")] if signed else []
    )
    kinds += (
        [(*listed(free), ", of either sign, for the ", "equations" if len(free) > 1 else "equation")] if free else []
    )
    both = (*kinds[0], ", and ", *kinds[1]) if len(kinds) == 2 else kinds[0]
    count = "multipliers " if len(lagrangian.multipliers) > 1 else "a multiplier "
    if symmetric := [build.member(each.declaration) for each in lagrangian.multipliers if each.declaration.matrix]:
        both = (*both, ", with ", *listed(symmetric), " symmetric")
    return Step((f"Take {count}", *both, ". The Lagrangian is"), (shown,))


def minimisation_steps(
    function: DualFunction,
    slopes: Gradient,
    outright: DualFunction | None,
    notation: Notation,
    in_blocks: Callable[[Constraint], Constraint],
) -> Iterator[Step]:
    lagrangian, minimisation = function.lagrangian, function.minimisation
    verb, shape, side = (
        ("minimise", "convex", "below") if lagrangian.primal.sign > 0 else ("maximise", "concave", "above")
    )
    extreme = "least" if lagrangian.primal.sign > 0 else "greatest"
    displays = [
        stationarity_display(each, lagrangian, notation, in_blocks) for each in slopes.partials if each.slope != ZERO
    ]
    if displays:
        names = listed(segment.declaration.name for segment in lagrangian.polynomial)
        reason = (f"Now {verb} the Lagrangian over the primal variables. It is {shape} and smooth in ", *names)
        yield Step((*reason, f", so it is {extreme} where its derivatives vanish. That is,"), tuple(displays))
    if outright:
        yield from _outright_steps(outright, shape, side)
        keeps = "A dual problem needs variables, so it keeps those of the primal (Dorn's form), under"
        yield Step((keeps,), function.problem.constraints)
        return
    for kind in ("square", "perspective", "linear", "kept"):
        blocks = [block for block in minimisation.blocks if block.kind == kind and block.function != ZERO]
        if blocks:
            yield _polynomial_step(blocks, shape, side, len(displays))
    for position, minimum in enumerate(minimisation.minima):
        turned = lagrangian.primal.sign < 0 and not position
        preface = ("To maximise the Lagrangian, minimise minus it. ",) * turned
        yield from _conjugate_steps(minimum, function.problem, preface)


def _conjugate_steps(minimum: Minimum, dual: Problem, preface: Prose) -> Iterator[Step]:
    needs = requirements(minimum.value, Scope.of(dual), [each.name for each in dual.variables])
    strict = (need.statement for need in needs if need.kind == "domain" and _is_strict(need.requirement))
    finite: tuple[Constraint | Statement, ...] = (*minimum.constraints, *dict.fromkeys(strict))
    opening = (*preface, *minimum.reason)
    if not finite:
        yield Step((*opening, " It is"), (minimum.value,))
        return
    yield Step((*opening, " It is finite only where"), finite)
    yield Step(("and it is then 0.",)) if minimum.value == build.ZERO else Step(("and it is then",), (minimum.value,))


def _is_strict(requirement: Statement) -> bool:
    """No constraint can say `u > 0`, so the dual leaves it to the domain of `log(u)` or `1/u`."""
    return isinstance(requirement, Comparison) and requirement.relations == (">",)


def _outright_steps(outright: DualFunction, shape: str, side: str) -> Iterator[Step]:
    for kind in ("square", "linear"):
        if blocks := [block for block in outright.minimisation.blocks if block.kind == kind and block.function != ZERO]:
            yield _polynomial_step(blocks, shape, side)
    yield Step(("The optimal value is therefore",), (outright.problem.objective,))


def _polynomial_step(blocks: Sequence[Block], shape: str, side: str, derivatives: int = 0) -> Step:
    """Constraints are not shown again if they are all the `derivatives` that were just set to 0."""
    names = listed(name for block in blocks for name in block.names)
    solutions = tuple(block.solution.equation for block in blocks if block.solution)
    constraints = tuple(constraint for block in blocks for constraint in block.constraints)
    several, ending = len(names) > 1, ""
    if constraints and len(constraints) == derivatives:
        constraints, ending = (), " those equations." if derivatives > 1 else " that equation."
    match blocks[0].kind:
        case "square" if all(block.solution and block.solution.forced for block in blocks):
            return Step((f"The Lagrangian is strictly {shape} in ", *names, ", and stationarity gives"), solutions)
        case "square":
            return Step(("The Lagrangian is quadratic in ", *names, ", and one stationary point is"), solutions)
        case "perspective":
            return Step(
                (
                    "The curvature in ",
                    *names,
                    f" depends on the multipliers. Where it is 0, the Lagrangian is unbounded {side} unless the "
                    "slope is 0 too, and 0/0 then counts as 0. Elsewhere stationarity gives",
                ),
                solutions,
            )
        case "linear":
            return Step(
                (
                    "The Lagrangian is linear in ",
                    *names,
                    f", so it is unbounded {side} unless ",
                    "their coefficients vanish. They drop" if several else "the coefficient vanishes. It drops",
                    f" out, and the dual gains{ending}",
                ),
                constraints,
            )
    return Step(
        (
            "The stationarity condition cannot be solved for ",
            *names,
            f" in closed form, so the dual keeps {'them' if several else 'it'} (Dorn's form), under{ending}",
        ),
        constraints,
    )


def function_steps(function: DualFunction, notation: Notation, final: bool) -> Iterator[Step]:
    """The dual function, and the identity that gives weak duality."""
    lagrangian, problem = function.lagrangian, function.problem
    names = tuple(Name(each.name) for each in problem.variables)
    dual, primal = letter(lagrangian, "g", "q", "D"), letter(lagrangian, "f", "F", "J")
    extreme = "infimum" if lagrangian.primal.sign > 0 else "supremum"
    where = "Under these conditions the" if any(block.constraints for block in function.minimisation.blocks) else "The"
    yield Step(
        (f"{where} {extreme} of the Lagrangian, which is the dual function, is",),
        (build.compare(Call(dual, names) if names else Name(dual), "=", problem.objective),),
    )
    needs = requirements(problem.objective, Scope.of(problem), [each.text for each in names])
    if edges := [each for each in needs if isinstance(each, Edge) and not final]:
        yield Step(("This formula has a value only where",), tuple(dict.fromkeys(each.statement for each in edges)))
        yield Step(("and at the edge a term is taken as its limit:",), tuple(each.limit for each in edges))
    twins = function.minimisation.kept.twins if function.minimisation.kept else ()
    grouped = (Call("()", (gap,)) if isinstance(notation.written(gap), Add) else gap for gap in function.gaps)
    barred = (" A bar marks the dual's copy of a variable.",) if twins else ()
    difference = build.subtract(*map(Name, (primal, dual)[:: lagrangian.primal.sign]))
    yield Step(
        (
            "Write ",
            Name(primal),
            " for the primal objective.",
            *barred,
            " At feasible points no term on the right of the next identity is negative, which proves weak duality:",
        ),
        (build.compare(difference, "=", build.add(*grouped)),),
    )
    if not final:
        yield Step(("So the dual problem is",), (replace(problem, title=None),), routine=True)


def simplification_steps(step: Simplification, final: bool) -> Iterator[Step]:
    if not step.eliminated:
        return
    names = listed(each.whole.declaration.name for each in step.eliminated)
    equations = tuple(equation for each in step.eliminated for equation in each.equations)
    several = len(step.eliminated) > 1
    if step.slack:
        sentence = (
            " appear nowhere else, so they only take up slack. Drop them, and require that these are not negative:"
            if several
            else " appears nowhere else, so it only takes up slack. Drop it, and require that this is not negative:"
        )
        yield Step(("The multipliers " if several else "The multiplier ", *names, sentence), equations)
    else:
        yield Step(
            ("One constraint gives ", *names, " outright. The optimal value stays the same if we substitute"), equations
        )
    if not final:
        yield Step(("That leaves",), (replace(step.after, title=None),), routine=True)


def assumption_steps(primal: Problem, narrowed: Problem) -> Iterator[Step]:
    added, sizes = narrowed.setting.assumptions[len(primal.setting.assumptions) :], set(primal.setting.sizes)
    if ordered := tuple(each for each in added if not sizes.issuperset(free_names(each))):
        yield Step(("No point is feasible unless the declared bounds are in order, so assume",), ordered)
    if long := tuple(each for each in added if each not in ordered):
        yield Step(("The entries at the two ends of a range have different neighbours, so assume",), long)


def kept_steps(lagrangian: Lagrangian) -> Iterator[Step]:
    primal = lagrangian.split.primal
    if bounds := tuple(replace(each.constraint, label=None) for each in lagrangian.of_bounds):
        yield Step(
            ("No closed form is known for the Lagrangian's extreme within these bounds, so they get multipliers:",),
            bounds,
        )
    if kept := tuple(replace(each, label=None) for each in primal.constraints if each.kept):
        reason = "To minimise over a set, give it a multiplier and then optimise that out. The set that is kept is"
        yield Step((reason if primal.sense == "minimize" else reason.replace("minimise", "maximise"),), kept)


def kkt_steps(lagrangian: Lagrangian, conditions: Sequence[Condition]) -> Iterator[Step]:
    smooth = len(lagrangian.polynomial) == len(lagrangian.problem.variables)
    verb = "minimise" if lagrangian.primal.sign > 0 else "maximise"
    how = "its derivatives vanish" if smooth else "0 is a subgradient of it"
    opening = (
        "The duality gap is a sum of terms that are not negative at feasible points, so it is 0 exactly when each "
        "of them is. That gives the conditions below, and any point that meets them solves both problems. "
    )
    yield Step((opening, "Where strong duality holds, every pair of solutions meets them."))
    reasons = {
        "stationarity": f"Stationarity. The primal variables {verb} the Lagrangian, so {how}:",
        "primal feasibility": "Primal feasibility. The constraints hold:",
        "dual feasibility": "Dual feasibility. No multiplier of an inequality is negative:",
        "complementarity": "Complementarity. In each inequality, the multiplier is 0 or the constraint is tight:",
        "reduced": "With the slack multipliers eliminated, complementarity reads",
        "recovery": "From a solution of the dual we recover",
    }
    for kind, reason in reasons.items():
        if shown := tuple(each.statement for each in conditions if each.kind == kind):
            yield Step((reason,), shown)


def strong_duality_in_words(lagrangian: Lagrangian) -> Prose:
    variables = frozenset(lagrangian.primal.variables)
    curved = any(degree(row.function, variables) > 1 for row in lagrangian.rows)
    interior = lagrangian.primal.domain != all_of()
    if not lagrangian.rows:
        return ("There are no constraints, so the two optimal values are equal.",)
    if not curved and not interior:
        return ("The constraints are affine, so the two optimal values are equal whenever the primal is feasible.",)
    demands = ["satisfies each constraint that is not affine strictly"] * curved
    pieces = [piece.function for piece in lagrangian.split.pieces]
    cones = SEMIDEFINITE in pieces
    others = interior and (not cones or any(each.domain for each in pieces if each is not SEMIDEFINITE))
    demands += ["satisfies each semidefinite constraint with a definite matrix"] * cones
    demands += ["lies in the interior of the functions' domain"] * others
    slater = f"some feasible point {' and '.join(demands)}"
    return (f"The two optimal values are equal under Slater's condition, which is assumed: {slater}.",)
