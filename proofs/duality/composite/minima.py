"""The minimum of a block of the Lagrangian that holds one function: minus its conjugate."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property, partial

from proofs.duality.composite.conjugates import Summand
from proofs.duality.composite.convexity import convexity
from proofs.duality.composite.places import Place
from proofs.duality.composite.results import Piece
from proofs.duality.composite.separable import Denial, choose
from proofs.duality.composite.subgradients import optimality, sparsity
from proofs.duality.composite.templates import fill_expression
from proofs.duality.composite.tidying import sum_of
from proofs.duality.composite.uses import degree
from proofs.duality.minimisation.results import Minimum, Optimality, greatest_bound
from proofs.duality.proof_steps import constant, each_at_most, equal, gathered, summed_up
from proofs.functions.files import result
from proofs.functions.spelling import summands
from proofs.kernel import (
    ONE,
    ZERO,
    Entry,
    Formula,
    Symbol,
    Term,
    Theorem,
    Value,
    all_of,
    any_of,
    assume,
    call,
    combine,
    conjoin,
    conjunct,
    discharge,
    family,
    forall,
    fresh,
    ge,
    generalise,
    gt,
    implies,
    le,
    weaken,
)
from proofs.language import build
from proofs.language.syntax import Abstract, Conjugate, Constraint, Expr, Negate, Prose
from proofs.language.trees import walk
from proofs.meaning.lowering import Environment, lower_tensor, symbol_of
from proofs.readback import read_term
from proofs.tactics import Context, Unproved, apply, cases, contradiction, evident, obtain, prove
from proofs.tactics.binders import sum_over, total
from proofs.tactics.logic import clash, generalise_all, specialise_all


def minimise(piece: Piece, slopes: Mapping[str, Expr], environment: Environment, context: Context) -> Minimum:
    """The infimum of the piece plus its variables times their slopes, with the kernel's proofs."""
    outside = Place(environment, context, frozenset(environment.scope.declarations).difference(piece.givens))
    summand = Summand.of(piece, slopes, outside)
    block = _Supremum(summand, tuple(map(symbol_of, piece.variables)))
    value = _total(build.negate(summand.conjugate), summand.place, outside, bool(piece.function.smooth))
    same = equal(outside.term(value), -block.total(summand.place.term(summand.conjugate)), context)
    least, constraints = outside.term(value), summand.constraints
    conditions = cache(partial(optimality, summand, least, same))
    return Minimum(
        variables=block.variables,
        function=block.function,
        domain=block.domain,
        value=value,
        gap=build.subtract_terms(_gain(summand), value),
        constraints=tuple(Constraint(each.comparison, (*piece.ranges, *each.ranges)) for each in constraints),
        conditions=block.conditions,
        lower=block.lower(least, same),
        greatest=block.greatest(least, same),
        reason=_reason(summand, conditions),
        optimality=conditions,
        sparsity=partial(sparsity, summand, conditions),
        convexity=partial(convexity, piece, summand),
    )


def _total(expr: Expr, place: Place, outside: Place, together: bool) -> Expr:
    """The sum over the place's ranges, with the functions as they are written and the rest collected.

    They stay `together` in one sum where they may be concave only so.
    """
    terms = list(summands(expr))
    functions = [term for term in terms if degree(term, place) == math.inf]
    rest = place.term(build.add(*(term for term in terms if term not in functions)))
    if len(functions) > 1 and all(isinstance(term, Negate) for term in functions):
        functions = [Negate(build.add(*map(build.negate, functions)))]
    if together and functions:
        functions = [build.add(*functions)]
    collected = read_term(total(place.intervals, rest), outside.environment)
    return build.add(*(sum_of(term, place) for term in functions), collected)


def _gain(summand: Summand) -> Expr:
    """The block as it stands in the Lagrangian."""
    function = summand.function
    # Tidying would hide a definition's body from the printers, which give it its name.
    value = fill_expression(function.value, summand.arguments, summand.place, plain=function.smooth is not None)
    weighted = build.scale(summand.expression(f"{function.sign}*w"), value)
    pairing = "s'u" if function.vector and isinstance(function.value, Abstract) else function.pairing
    block = build.add(weighted, summand.expression(f"{function.companion} - {pairing}"))
    return build.total(block, summand.place.ranges)


def _reason(summand: Summand, conditions: Callable[[], Optimality]) -> Prose:
    function, start = summand.function, ("The infimum of ", _gain(summand))
    if not function.smooth:
        name = f"the {function.name}" if " " in function.name or "-" in function.name else function.name
        return (*start, f" comes from the convex conjugate of {name}.")
    if any(isinstance(part, Conjugate) for part in walk(summand.conjugate)):
        with suppress(Unproved):
            cases = [part for case in conditions().statements for part in ("; ", case)][1:]
            return (*start, " comes from a conjugate that is kept by name. Where it is attained, ", *cases, ".")
    return (*start, " comes from a convex conjugate.")


@dataclass(frozen=True)
class _Supremum:
    """The proofs about the sum of a summand over its place. The `gain` of the lemmas is minus the block."""

    summand: Summand
    variables: tuple[Symbol, ...]

    @property
    def place(self) -> Place:
        return self.summand.place

    def total(self, term: Term) -> Term:
        return total(self.place.intervals, term)

    def gain(self, point: Sequence[Value] = ()) -> Term:
        return self.summand.term(self.summand.lemmas.gain, point)

    def domain_at(self, point: Sequence[Value]) -> Formula:
        return self.summand.formula(self.summand.lemmas.domain, point)

    @cached_property
    def function(self) -> Term:
        return -self.total(self.gain())

    @cached_property
    def domain(self) -> Formula:
        return all_of(*map(self.place.everywhere, self.summand.domain))

    @cached_property
    def conditions(self) -> Formula:
        return all_of(*map(self.place.everywhere, self.summand.conditions))

    def lower(self, least: Term, same: Theorem) -> Theorem:
        summand = self.summand
        known = summand.knowing(summand.conditions, summand.domain)
        young = summand.instance("fenchel_young", *summand.own_point)
        each = apply(young, summand.premise, summand.finite_from(known), gathered(self.domain_at(()), known))
        whole = sum_over(self.place.intervals, summed_up(le(self.gain(), summand.printed), each, summand.as_printed))
        bound = combine(ge(self.function, least), [(1, whole), (-1, same)])
        return discharge(all_of(self.conditions, self.domain), bound)

    def greatest(self, least: Term, same: Theorem) -> Theorem:
        summand, c = self.summand, fresh("c", "real")
        bounded = assume(forall(self.variables, implies(self.domain, ge(self.function, c()))))
        finite = self._finite(bounded, -c())
        shown = [self.place.generalised(each) for each in summand.conditions_from(finite)]
        reached = self._reached(bounded, -c())
        excess = sum_over(self.place.intervals, summand.as_printed)
        above = combine(ge(least, c()), [(1, reached), (-1, excess), (1, same)])
        theorem = generalise(c, discharge(bounded.conclusion, conjoin(*shown, above)))
        return weaken(theorem, greatest_bound(self.variables, self.function, self.domain, least, self.conditions))

    def _least_bound(self, bound: Term, below: Callable[[Sequence[Symbol], Theorem], Theorem]) -> Theorem:
        """That the conjugate is finite and at most the bound, where the gain is `below` it throughout the domain."""
        summand = self.summand
        point = [fresh(symbol) for symbol in summand.lemmas.arguments]
        domain = self.domain_at(point)
        each = weaken(discharge(domain, below(point, assume(domain))), implies(domain, le(self.gain(point), bound)))
        lemma = summand.instance("least", bound)
        return apply(lemma, summand.premise, generalise_all(point, each))

    def _at(self, bounded: Theorem, point: Sequence[Value], facts: Theorem) -> Theorem:
        """The bound on the block, where each index has its own point, which the facts put in the domain."""
        values = [
            self._variable_at(tree, value) for tree, value in zip(self.summand.arguments.trees, point, strict=True)
        ]
        parts = [self.summand.lemmas.formula([text]) for text in self.summand.function.domain]
        inside = [self.place.generalised(conjunct(facts, self.summand.formula(part, point))) for part in parts]
        return apply(specialise_all(bounded, values), *inside)

    def _variable_at(self, tree: Expr, value: Value) -> Value:
        """The family for a variable under which its entry `tree` takes the value."""
        inner = self.place.inside(self.summand.arguments.ranges if self.summand.is_vector(tree) else ())
        axes, entry = lower_tensor(tree, inner.environment).open()
        within = [index() - low + 1 for index, low, _ in (*inner.intervals[len(self.place.intervals) :], *axes)]
        at = [position for atom in entry.atoms if isinstance(atom, Entry) for position in atom.indices]
        indices = [index for position in at for index in position.free]
        return family(indices, value if isinstance(value, Term) else value(*within))

    def _finite(self, bounded: Theorem, bound: Term) -> Theorem:
        """That the conjugate is finite at the general index.

        Otherwise one term could gain more than any number over its value at a fixed point, while no other loses.
        """
        summand, finite = self.summand, self.summand.finite
        if (plain := evident(finite, self.place.context)) is not None:
            return plain
        ones = [constant(symbol, 1) for symbol in summand.lemmas.arguments]
        if inside := evident(self.domain_at(ones), self.place.context):
            return self.place.instance(self._finite_from(bounded, bound, ones, inside), finite)
        less = summand.term(summand.lemmas.conjugate) - 1

        def empty(fails: Denial) -> Theorem:
            return self._least_bound(less, lambda point, domain: clash(fails(point), domain))

        everywhere = partial(self._finite_from, bounded, bound)
        return self.place.instance(
            choose(self.place, summand.lemmas.arguments, self.domain_at, empty, everywhere), finite
        )

    def _finite_from(self, bounded: Theorem, bound: Term, start: Sequence[Value], inside: Theorem) -> Theorem:
        """The same for all indices, with a fixed point that is `inside` the domain."""
        summand, finite, base = self.summand, self.summand.finite, self.gain(start)
        spare = bound - self.total(base)
        room = 1 + call("abs", spare)
        positive, enough = (prove(gt(room, less), Context()) for less in (ZERO, spare))

        def claim(point: Sequence[Value]) -> Formula:
            rise = self.gain(point) - base
            return all_of(self.domain_at(point), ge(rise), any_of(finite, gt(rise, room)))

        def absurd(fails: Denial) -> Theorem:
            def below(point: Sequence[Symbol], domain: Theorem) -> Theorem:
                goal, options = le(self.gain(point), base + room), apply(fails(point), domain)
                return cases(options, goal, lambda case: prove(goal, Context().knowing(case, positive), 0))

            infinite = conjunct(apply(fails(start), inside), finite.negation)
            return clash(conjunct(self._least_bound(base + room, below), finite), infinite)

        def everywhere(point: Sequence[Value], facts: Theorem) -> Theorem:
            rise = self.gain(point) - base
            whole = summed_up(le(self.total(rise), room), self._at(bounded, point, facts), enough)
            small = each_at_most(self.place.intervals, conjunct(facts, ge(rise)), whole, Context())
            held = apply(conjunct(facts, any_of(finite, gt(rise, room))), small)
            return self.place.generalised(weaken(held, finite))

        return choose(self.place, summand.lemmas.arguments, claim, absurd, everywhere)

    def _reached(self, bounded: Theorem, bound: Term) -> Theorem:
        """That the sum of the conjugates is at most the bound: each term comes as near to its own as one likes."""
        summand = self.summand
        conjugate = summand.term(summand.lemmas.conjugate)
        excess = self.total(conjugate) - bound

        def too_much(names: Sequence[Symbol], small: Theorem) -> Theorem:
            slack = names[0]()
            positive, little = conjunct(small, gt(slack)), conjunct(small, gt(excess, slack * self.total(ONE)))

            def claim(point: Sequence[Value]) -> Formula:
                return all_of(self.domain_at(point), gt(self.gain(point), conjugate - slack))

            def absurd(fails: Denial) -> Theorem:
                least = self._least_bound(conjugate - slack, lambda point, domain: apply(fails(point), domain))
                return clash(conjunct(least, le(slack)), positive)

            def exceeded(point: Sequence[Value], facts: Theorem) -> Theorem:
                near = sum_over(self.place.intervals, conjunct(facts, gt(self.gain(point), conjugate - slack)))
                return summed_up(gt(0), near, little, self._at(bounded, point, facts))

            return choose(self.place, summand.lemmas.arguments, claim, absurd, exceeded)

        some_slack = specialise_all(result("rays", "small"), (self.total(ONE), excess))
        return contradiction(le(excess), lambda denial: obtain(apply(some_slack, denial), 1, too_much))
