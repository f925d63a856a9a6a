"""Splitting keeps the optimal value.

A feasible point of the primal gives one of the split problem with the same objective: let each new variable be what it
stands for. A feasible point of the split problem is one of the primal that is no worse, because each function is
monotone in each argument that was replaced by a bound.
"""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from proofs.duality.composite.advice import refusal
from proofs.duality.composite.conjugates import lemma_values, value_of
from proofs.duality.composite.domains import domain_of
from proofs.duality.composite.places import Place
from proofs.duality.composite.respelling import respelled
from proofs.duality.composite.results import Link, Side, Site, Split
from proofs.duality.composite.templates import Arguments, fill, fill_expression
from proofs.duality.proof_steps import at_indices, equal, for_each_of, gathered, replaced, summed_up
from proofs.duality.results import Step
from proofs.duality.same_value import no_better_by
from proofs.duality.segments import as_value
from proofs.functions.facts import MONOTONE, facts_of
from proofs.functions.theorems import specialised_to, theorem
from proofs.kernel import (
    Formula,
    Operand,
    Relation,
    Term,
    Theorem,
    combine,
    conjoin,
    eq,
    ge,
    instantiate,
    product,
)
from proofs.language import build
from proofs.language.syntax import Block, Expr, Statement
from proofs.language.trees import walk
from proofs.meaning.lowering import lower_tensor, symbol_of
from proofs.tactics import Context, Equation, Unproved, apply, attempt, certify, prove, rewrite
from proofs.tactics.binders import sum_over
from proofs.tactics.monomials import calls, compared_terms


def split_steps(split: Split) -> tuple[Step, ...]:
    """What a write-up says of the splitting."""
    reason: list[str | Expr | Statement] = []
    for ties, lead in ((("=",), "Give each composite term a variable of its own: "), (("<=", ">="), "Introduce ")):
        links = [link for link in split.links if link.tie in ties]
        for position, link in enumerate(links):
            joint = lead if not position else " and " if link is links[-1] else ", "
            bound = {"=": " for ", "<=": " as an upper bound on ", ">=": " as a lower bound on "}[link.tie]
            too_tall = any(isinstance(part, Block) for part in walk(link.expr))
            reason += [joint, link.member, bound, "a term in blocks" if too_tall else link.expr]
        reason += [". "] * bool(links)
    if any(link.tie != "=" for link in split.links):
        reason.append("Nothing is gained by a bound that is not tight, since the terms are monotone in it. ")
    reason.append("This keeps the optimal value." if split.links else "Write each function in its standard form.")
    return (Step(tuple(reason), (split.problem,), routine=not split.links),)


def same_value(split: Split, context: Context) -> Theorem:
    """`goals.same_value` of the primal and the split problem."""
    top = Place.of(split.problem, context)
    meanings = {link.declaration.name: as_value(link.declaration, link.expr, top.environment) for link in split.links}
    point = {symbol_of(link.declaration): meanings[link.declaration.name] for link in split.links}
    forth = _Transfer(split, replace(top, environment=top.environment.rebind(meanings)), forward=True)
    back = _Transfer(split, top, forward=False)
    return conjoin(
        no_better_by(split.primal, split.problem, point, context, forth.feasible, forth.improves),
        no_better_by(split.problem, split.primal, {}, context, back.feasible, back.improves),
    )


@dataclass
class _Transfer:
    """One direction. Going forward, the environment gives each new variable its meaning."""

    split: Split
    top: Place
    forward: bool
    known: Context = field(default_factory=Context)
    """That the point is feasible."""
    found: list[Theorem] = field(default_factory=list)
    """The constraints and domains of the other problem, as they are proved."""
    objective: Theorem | None = None

    def feasible(self, goal: Formula, context: Context) -> Theorem:
        self.known = context
        self.objective = self.side(self.split.objective, self.top)
        for row, sides in self.split.rows:
            if any(side.sites for side in sides):
                place, split = self.top.inside(row.ranges), row.comparison
                typed = replace(split, operands=tuple(side.typed for side in sides))
                given, wanted = (typed, split) if self.forward else (split, typed)
                changes = [self.side(side, place) for side in sides if side.sites]
                self.conclude(place, wanted, self.fact(place, given), *changes)
        return gathered(goal, context.knowing(*self.found))

    def improves(self, goal: Formula, context: Context) -> Theorem:
        return prove(goal, Context().knowing(*filter(None, [self.objective])), effort=0)

    def fact(self, place: Place, statement: Statement) -> Theorem:
        """A constraint or a domain of the problem that is known to be feasible, at this place."""
        formula = place.formula(statement)
        return place.instance(gathered(place.everywhere(formula), self.known), formula)

    def conclude(self, place: Place, statement: Statement, *facts: Theorem) -> Theorem:
        shown = gathered(place.formula(statement), place.context.knowing(*facts))
        self.found.append(place.generalised(shown))
        return shown

    def side(self, side: Side, place: Place) -> Theorem:
        """The split side equals the typed one going forward; going back it is at least that, times the side's sign."""
        sign, parts = 1 if self.forward else side.sign, []
        for site in side.sites:
            inner = place.inside(site.use.place.ranges[len(place.ranges) :])
            try:
                each = self.site(site, sign, inner)
            except Unproved:
                cause = "could not be shown to keep its value when it is split"
                raise refusal(site.use.typed, cause, "Write it in the standard form of its function.") from None
            parts.append((1, sum_over(inner.intervals[len(place.intervals) :], each)))
        change = sign * (place.term(side.split) - place.term(side.typed)) if side.sites else place.term(build.ZERO)
        return certify(eq(change) if self.forward else ge(change), parts, place.context)

    def site(self, site: Site, sign: int, place: Place) -> Theorem:
        use, links = site.use, [link for link in site.links if link]
        ties = [self.tie(link, place) for link in links]
        if use.function.smooth:
            # With `norm(v)` for its argument, `u^2` is the square of a root, where `norm(v)^2` has none.
            roots = calls(place.term(use.reading.arguments[0]), "sqrt")
            place = place.knowing(*filter(None, (attempt(ge(root.arguments[0]), place.context) for root in roots)))
        coefficient = sign * place.term(use.coefficient)
        if site.is_extremum:
            change = coefficient * (place.term(site.replacement) - place.term(use.typed))
            weight = coefficient * place.term(use.reading.factor)
            slack = [] if self.forward else [(1, product(prove(ge(weight), place.context), ties[0]))]
            return certify(eq(change) if self.forward else ge(change), slack, place.context)
        parts: list[tuple[Operand, Theorem]] = []
        if self.forward:
            domain = [self.fact(place, each) for each in domain_of(use)]
        else:
            domain, rise = self.unsplit(site, dict(zip(map(id, links), ties, strict=True)), place)
            weight = use.function.sign * coefficient * place.term(use.reading.factor)
            exact = isinstance(rise.conclusion, Relation) and rise.conclusion.sign == "="
            parts = [(weight, rise) if exact else (1, product(prove(ge(weight), place.context), rise))]
        spelling = respelled(use, place.knowing(*domain, *self.found))
        change = coefficient * (place.term(site.replacement) + place.term(use.reading.rest) - place.term(use.typed))
        return certify(eq(change) if self.forward else ge(change), [*parts, (coefficient, spelling)], place.context)

    def tie(self, link: Link, place: Place) -> Theorem:
        """How the link's variable compares with what it stands for, for each entry; going forward, its constraints."""
        entries = place.inside(link.ranges)
        if link.tie == "=":
            return conjoin() if self.forward else self.fact(place, build.forall(link.ranges, link.comparisons[0]))
        pieces = []
        for (ranges, side), split in zip(link.sides, link.comparisons, strict=True):
            inner, typed = entries.inside(ranges), build.compare(side.typed, link.tie, link.member)
            change = self.side(side, inner)
            if self.forward:
                bound = prove(inner.formula(typed), inner.context)
                self.conclude(inner, split, bound, change)
            else:
                bound = prove(inner.formula(typed), Context().knowing(self.fact(inner, split), change), effort=0)
            pieces.append(for_each_of(inner.intervals[len(entries.intervals) :], bound))
        if self.forward:
            return conjoin()
        whole = prove(
            entries.formula(build.compare(link.expr, link.tie, link.member)), entries.context.knowing(*pieces)
        )
        return for_each_of(entries.intervals[len(place.intervals) :], whole)

    def unsplit(self, site: Site, ties: dict[int, Theorem], place: Place) -> tuple[list[Theorem], Theorem]:
        """The domain at the typed arguments, and that the convex one of `f` and `-f` is no greater there."""
        function, f, current = site.use.function, facts_of(site.use.function), site.arguments

        def value(arguments: Arguments) -> Term:
            return function.sign * place.term(fill_expression(function.value, arguments, place))

        facts = [self.fact(place, fill(text, current, place)) for text in function.domain]
        rises, equations = [], []
        for position, link in enumerate(site.links):
            if link is None:
                continue
            if function.metric:
                equations.append(_same_form(link, site.arguments.named[function.metric], ties[id(link)], place))
                continue
            if link.tie == "=":
                entry = lower_tensor(link.member, place.inside(link.ranges).environment).open()[1]
                equations.append(Equation(ties[id(link)], entry))
                continue
            values = lemma_values(function, current, place)
            typed = value_of(link.expr, f.arguments[position], current, place)
            known = [values[symbol] for symbol in (*f.constants, *f.arguments)]
            lemma = specialised_to(theorem(f, MONOTONE[position]), [*known, typed], place.context)
            premise = instantiate(f.goal(MONOTONE[position]).premise, {**values, f.others[position]: typed})
            outcome = apply(lemma, gathered(premise, place.context.knowing(*self.found, *facts, ties[id(link)])))
            before, current = (
                current,
                replace(current, trees=(*current.trees[:position], link.expr, *current.trees[position + 1 :])),
            )
            facts.append(outcome)
            rises.append(prove(ge(value(before), value(current)), place.context.knowing(outcome)))
        domain = [fill(text, site.use.arguments, place) for text in function.domain]
        if function.matrix and equations:
            values = {
                symbol_of(link.declaration): as_value(link.declaration, link.expr, self.top.environment)
                for link in site.links
                if link
            }
            facts += [replaced(fact, values, equations, place.context) for fact in facts]
        terms = [term for text in function.domain for term in compared_terms(place.formula(fill(text, current, place)))]
        facts += [rewrite(term, equations, place.context).theorem for term in terms if equations]
        gap = value(current) - value(site.use.arguments)
        step = rewrite(gap, equations, place.context)
        same = summed_up(eq(gap), step.theorem, equal(step.after, gap * 0, place.context))
        rise = summed_up(ge(value(site.arguments), value(site.use.arguments)), same, *rises) if rises else same
        return [self.conclude(place, each, *facts) for each in domain], rise


def _same_form(link: Link, metric: Expr, tie: Theorem, place: Place) -> Equation:
    """`r'Q*r = x'Q*x`, from `Q*x = Q*r`."""
    (axis,), both = lower_tensor(build.add(link.member, link.expr), place.environment).open()
    left, right = (lower_tensor(side, place.environment).at(axis[0]()) for side in link.comparisons[0].operands)
    each = at_indices(tie, [axis[0]()], eq(left, right), place.context.within(*axis))
    form = place.term(build.multiply(build.transpose(link.member), metric, link.member))
    return Equation(sum_over([axis], combine(eq(both * (left - right)), [(both, each)])), form)
