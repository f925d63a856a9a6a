"""The Karush-Kuhn-Tucker conditions of a convex problem."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import groupby

from proofs.duality.conclusions.driver import draw_conclusions
from proofs.duality.conditions import complementarity, feasibility, products_of, slackness, stationarity, vanishing
from proofs.duality.dual import Derivation, citations, derivation, dualised
from proofs.duality.minimisation.results import Optimality
from proofs.duality.narration import kkt_steps
from proofs.duality.optimality import Gapless, Slackness, necessity, sufficiency
from proofs.duality.own_terms import in_own_terms
from proofs.duality.programs import program
from proofs.duality.proof_steps import at_indices, equal, for_each_of, gathered, summed_up
from proofs.duality.refusals import checked
from proofs.duality.results import Condition, Dual, Kind, Kkt, Multiplier
from proofs.duality.strong_duality import zero_gap
from proofs.kernel import (
    Formula,
    Symbol,
    Theorem,
    Value,
    conjoin,
    discharge,
    eq,
    instantiate,
    substitute,
    weaken,
)
from proofs.language.build import statement_of
from proofs.language.syntax import Problem
from proofs.language.trees import free_names
from proofs.meaning import goals
from proofs.tactics import cut, term_of


def derive_kkt(problem: Problem, *, keep: Iterable[str] = ()) -> Kkt:
    """The KKT conditions of a convex or quadratic problem. Raises `UndecidedError` unless they are checked."""
    with checked("the KKT conditions", problem.objective.span):
        if isinstance(derived := dualised(problem, keep), Derivation):
            return kkt_of(derived)
        from proofs.duality.nonconvex_kkt import without_convexity

        return without_convexity(derived)


def derive_conditions(problem: Problem) -> tuple[Dual, tuple[Condition, ...]]:
    """The checked dual, and the KKT conditions without their own theorems, for a caller that only evaluates them."""
    with checked("the KKT conditions", problem.objective.span):
        derived = derivation(problem)
        return derived.dual, _by_convention(derived, _conditions(derived).shown)


@lru_cache(maxsize=16)
def kkt_theorems(problem: Problem) -> dict[str, Theorem]:
    """Those of `derive_kkt` but for the conclusions, which take a search of their own."""
    with checked("the KKT conditions", problem.objective.span):
        derived = derivation(problem)
        return _theorems(derived, _conditions(derived))


@dataclass(frozen=True)
class _Conditions:
    defining: tuple[Condition, ...]
    """Those that hold exactly when there is no gap. The others follow from them."""
    reduced: tuple[Condition, ...]
    recovery: tuple[Condition, ...]
    products: tuple[Slackness, ...]
    optimalities: tuple[Optimality, ...]

    @property
    def shown(self) -> tuple[Condition, ...]:
        """Complementarity is repeated only if eliminating multipliers changes it."""
        changed = not {each.statement for each in self.reduced} <= {each.statement for each in self.defining}
        return (*self.defining, *(self.reduced if changed else ()), *self.recovery)


def kkt_of(derived: Derivation) -> Kkt:
    conditions, dual = _conditions(derived), derived.dual
    theorems = _theorems(derived, conditions)
    conclusions, theorems["conclusions"] = _conclusions(derived, conditions)
    shown = _by_convention(derived, conditions.shown)
    conclusions = tuple(_joined(derived, conclusions))
    if own := in_own_terms(derived, shown, conclusions):
        shown, conclusions, theorems["own_terms"] = own.conditions, own.conclusions, own.theorem
    steps = tuple(kkt_steps(derived.lagrangian, shown))
    return Kkt(
        dual, shown, conclusions, steps, theorems, citations(dual.theorems | theorems), own.definitions if own else ()
    )


def _by_convention(derived: Derivation, conditions: Sequence[Condition]) -> tuple[Condition, ...]:
    zeros = derived.convention.zeros if derived.convention else ()
    return (
        *_joined(derived, conditions),
        *(Condition("dual feasibility", each, free_names(each)[0]) for each in zeros),
    )


def _joined(derived: Derivation, conditions: Sequence[Condition]) -> Iterator[Condition]:
    for (kind, about), group in groupby(conditions, lambda each: (each.kind, each.about)):
        yield from (Condition(kind, each, about) for each in derived.joined([each.statement for each in group]))


def _conclusions(derived: Derivation, conditions: _Conditions) -> tuple[tuple[Condition, ...], Theorem]:
    statements, environment = [each.statement for each in conditions.defining], derived.notation.environment
    found = draw_conclusions(derived, statements, conditions.products)
    theorem = discharge(goals.stated(statements, environment), conjoin(*(each.theorem for each in found)))
    goal = goals.conclusions(statements, [each.condition.statement for each in found], environment)
    return tuple(each.condition for each in found), goals.accept(weaken(theorem, goal), goal, derived.problem.setting)


def _conditions(derived: Derivation) -> _Conditions:
    lagrangian = derived.lagrangian
    optimalities = tuple(minimum.optimality() for minimum in derived.function.minimisation.minima)
    pairs = products_of(lagrangian)

    def written(conditions: Iterable[Condition]) -> tuple[Condition, ...]:
        return tuple(replace(each, statement=derived.notation.written(each.statement)) for each in conditions)

    return _Conditions(
        written((*_stationarity(derived, optimalities), *feasibility(lagrangian), *slackness(lagrangian))),
        written(condition for pair in pairs for condition in _reduced(derived, *pair)),
        written(Condition("recovery", statement_of(each), free_names(each.comparison)[0]) for each in derived.recovery),
        tuple(product for _, product in pairs),
        optimalities,
    )


def _stationarity(derived: Derivation, optimalities: Sequence[Optimality]) -> Iterator[Condition]:
    yield from stationarity(derived.slopes)
    for minimum, optimality in zip(derived.function.minimisation.minima, optimalities, strict=True):
        for at, statement in enumerate(optimality.statements):
            kind: Kind = "complementarity" if at else "dual feasibility"
            yield Condition(kind if optimality.cone else "stationarity", statement, minimum.variables[0].name)


def _reduced(derived: Derivation, multiplier: Multiplier, product: Slackness) -> Iterator[Condition]:
    """The multiplier's complementarity in the variables of the final dual."""
    name = multiplier.declaration.name
    gone = [each for step in derived.simplifications for each in step.eliminated if each.whole.declaration.name == name]
    if not gone:
        yield Condition("reduced", complementarity(derived.lagrangian, multiplier, product), name)
    for part in gone[0].parts if gone else ():
        yield Condition("reduced", vanishing(part.segment, part.value, multiplier, product), name)


def _theorems(derived: Derivation, conditions: _Conditions) -> dict[str, Theorem]:
    recovery, products, optimalities = conditions.recovery, conditions.products, conditions.optimalities
    gapless, function, lagrangian = Gapless(derived), derived.function, derived.lagrangian
    statements, minimisation = [each.statement for each in conditions.defining], function.minimisation
    complementary = gapless.settled(conjoin(*map(gapless.complementary, products)))
    pieces = zip(minimisation.conjugates, optimalities, minimisation.minima, strict=True)
    least = conjoin(
        gapless.stationary(), *(gapless.subgradient(block, each, own.domain) for block, each, own in pieces)
    )
    stated = goals.stated(statements, derived.notation.environment)
    both = conjoin(
        sufficiency(derived, stated, products, optimalities),
        necessity(gapless, stated, [complementary, gapless.settled(least)]),
    )
    recovered = gapless.in_first_dual(gapless.settled(conjoin(*gapless.recovered())))
    final = {each.name for each in derived.problem.variables} | {each.name for each in lagrangian.problem.variables}
    gone = {each.declaration.name for each in lagrangian.multipliers} - final
    direct = [each for each in recovery if gone.isdisjoint(free_names(each.statement))]
    claims = {
        "kkt": (both, replace(function.saddle, environment=derived.notation.environment).kkt(statements)),
        "complementarity": _at_no_gap(
            derived,
            derived.problem,
            conditions.reduced,
            *_by_parts(derived, products, gapless.in_last_dual(gapless.in_first_dual(complementary))),
        ),
        "recovery": _at_no_gap(derived, derived.problem, direct, gapless.in_last_dual(recovered)),
        "multipliers": _at_no_gap(derived, function.problem, recovery, recovered, *_later_constraints(derived)),
        "zero_gap": zero_gap(derived),
    }
    return {name: goals.accept(theorem, goal, derived.problem.setting) for name, (theorem, goal) in claims.items()}


def _by_parts(derived: Derivation, products: Sequence[Slackness], complementary: Theorem) -> list[Theorem]:
    """Complementarity, and the same box by box for each multiplier that was eliminated."""
    known, rows = [complementary], {product.row.multiplier: product for product in products}
    for step in (step for step in derived.simplifications if step.slack):
        for gone in step.eliminated:
            product = rows[gone.whole.symbol]
            for segment, value in ((part.segment, part.value) for part in gone.parts):
                at: dict[Symbol, Value] = {own[0]: k for own, k in zip(product.row.ranges, segment.point, strict=True)}
                local, there = segment.inside(derived.lagrangian.setting), instantiate(product.vanishes, step.point)
                zero = at_indices(complementary, segment.point, instantiate(there, at), local)
                wanted = product.sign * value * substitute(product.row.function, at)
                known.append(
                    for_each_of(segment.intervals, summed_up(eq(wanted), zero, equal(wanted, term_of(zero), local)))
                )
    return known


def _later_constraints(derived: Derivation) -> list[Theorem]:
    """The constraints of each simpler dual, from those of the first."""
    known: list[Theorem] = []
    for step in derived.simplifications[:-1]:
        known.append(cut(step.forth, *known[-1:]))
    return known


def _at_no_gap(
    derived: Derivation, dual: Problem, conditions: Sequence[Condition], *known: Theorem
) -> tuple[Theorem, Formula]:
    primal, environment = derived.lagrangian.problem, derived.notation.environment
    first, second, statements = program(primal), program(dual), [each.statement for each in conditions]
    context = derived.lagrangian.setting.assuming(second.feasible).knowing(*known)
    theorem = gathered(goals.stated(statements, environment), context)
    for hypothesis in (first.feasible, second.feasible, eq(first.objective, second.objective)):
        theorem = discharge(hypothesis, theorem)
    goal = goals.at_no_gap(first, second, statements, environment)
    return weaken(theorem, goal), goal
