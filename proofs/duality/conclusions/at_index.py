"""The KKT conditions at one general index, where they are statements about a few numbers."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import permutations

from proofs.duality.indexing import Indexing
from proofs.duality.proof_steps import for_each_of, index_by_index, indices_of
from proofs.duality.results import Condition, Kind
from proofs.duality.terms import unscaled
from proofs.kernel import (
    FALSE,
    Entry,
    Formula,
    Relation,
    Term,
    Theorem,
    any_of,
    assume,
    combine,
    conjoin,
    conjuncts,
    discharge,
    disjuncts,
    eq,
    le,
    ne,
    relation,
    specialise,
    truth_value,
    weaken,
)
from proofs.language import build
from proofs.language.syntax import Connective, Range, Statement
from proofs.language.trees import free_names
from proofs.meaning.definedness import conditions
from proofs.meaning.lowering import lower_statement
from proofs.readback import read_comparison
from proofs.tactics import Context, Equation, Rewrite, Unproved, apply, cases, cut, evident, prove, rewrite, simplify
from proofs.tactics.binders import inside
from proofs.tactics.budget import BudgetSpentError, budget
from proofs.tactics.clauses import clauses_of
from proofs.tactics.evidence import cancellation, show
from proofs.tactics.linear import antisymmetry
from proofs.tactics.logic import clash, term_of
from proofs.tactics.monomials import about_indices, by_power

SHARE = 0.15
"""Of a claim's budget, for each search. A conclusion is a guess, and a wrong guess has to fail quickly."""


def search(goal: Formula, context: Context, prover: Callable[[Formula, Context], Theorem] = prove) -> Theorem:
    try:
        with budget(SHARE):
            return prover(goal, context)
    except BudgetSpentError:
        raise Unproved(goal) from None


def comparison(formula: Relation, indexing: Indexing) -> Statement:
    return read_comparison(formula.sign, formula.term, indexing.environment)


@dataclass(frozen=True)
class Conclusion:
    condition: Condition
    theorem: Theorem
    """The statement holds and has a value, assuming the KKT conditions."""


@dataclass(frozen=True)
class AtIndex:
    indexing: Indexing
    setting: Context
    """What is known of the data, and that the indices are in range."""
    hypotheses: frozenset[Formula]
    """What a conclusion may rest on: those, and the KKT conditions."""
    facts: tuple[Theorem, ...] = ()
    """Single comparisons."""
    choices: tuple[Theorem, ...] = ()
    """Disjunctions, such as `lambda[i] = 0 or x[i] = 0`."""
    absurd: Theorem | None = None
    """False, if the case that was assumed cannot arise."""
    _cases: dict[Formula, AtIndex] = field(default_factory=dict, init=False, compare=False)

    @staticmethod
    def of(known: Theorem, indexing: Indexing, setting: Context) -> AtIndex:
        """Each conjunct of the theorem whose ranges are among those of the indexing, at those indices."""
        local, found = inside(indexing.intervals, setting), []
        for clause in clauses_of(known):
            for point in permutations(indices_of(indexing.intervals), len(clause.variables)):
                theorem = clause.at(point)
                guards = [
                    evident(each.negation, local) for each in disjuncts(theorem.conclusion) if about_indices(each)
                ]
                if all(guards) and all(isinstance(literal, Relation) for literal in clause.literals):
                    found.append(apply(theorem, *filter(None, guards)))
        hypotheses = known.hypotheses.union(*(each.hypotheses for each in local.facts))
        return AtIndex(indexing, local, hypotheses).knowing(*found)

    @cached_property
    def context(self) -> Context:
        return self.setting.knowing(*self.facts)

    @property
    def equations(self) -> list[Theorem]:
        return [each for each in self.facts if each.conclusion == eq(term_of(each))]

    def knowing(self, *theorems: Theorem) -> AtIndex:
        """With these too, and without the alternatives that are then evidently false."""
        if self.absurd:
            return self
        facts, news = {each.conclusion: each for each in self.facts}, [*theorems, *self.choices]
        while True:
            if absurd := next((each for each in news if not disjuncts(each.conclusion)), None):
                return replace(self, facts=(), choices=(), absurd=weaken(absurd, FALSE))
            for fact in news:
                if isinstance(known := fact.conclusion, Relation) and not truth_value(known):
                    facts[known] = fact
                    if known.sign == ">=" and (opposite := facts.get(le(known.term))):
                        facts[eq(known.term)] = antisymmetry(fact, opposite)
            context = self.setting.knowing(*facts.values())
            news = [_narrowed(each, context) for each in news if len(disjuncts(each.conclusion)) > 1]
            if all(len(disjuncts(each.conclusion)) > 1 for each in news):
                return replace(self, facts=tuple(facts.values()), choices=tuple(news))

    def assuming(self, *formulas: Formula) -> AtIndex:
        if not formulas or self.absurd:
            return self
        if (first := formulas[0]) not in self._cases:
            denial = evident(first.negation, self.context)
            self._cases[first] = self.knowing(clash(assume(first), denial) if denial else assume(first))
        return self._cases[first].assuming(*formulas[1:])

    def without(self, unwanted: Callable[[Entry, Term], bool]) -> AtIndex:
        """With each entry replaced by its value, if an equation gives that and the pair is `unwanted`."""
        for equation in self.equations:
            for entry in (atom for atom in term_of(equation).atoms if isinstance(atom, Entry)):
                if (value := value_in(term_of(equation), entry, self.setting)) is not None and unwanted(entry, value):
                    rule = Equation(solved(equation, entry, value, self.setting), entry.term)
                    others = (each for each in (*self.facts, *self.choices) if each is not equation)
                    rewritten = (_rewritten(each, rule, self.setting) for each in others)
                    return replace(self, facts=(), choices=()).knowing(*rewritten).without(unwanted)
        return self

    def prove(self, goal: Formula) -> Theorem:
        return weaken(self.absurd, goal) if self.absurd else search(goal, self.context)

    def conclude(
        self, kind: Kind, about: str, premise: Sequence[Statement], claim: Statement, theorem: Theorem
    ) -> Conclusion:
        """`premise implies claim` for all indices, from a theorem that differs from that in form only."""
        environment = self.indexing.environment
        given = [part for each in premise for part in conjuncts(lower_statement(each, environment))]
        local, body = self.context.assuming(*given), claim
        theorem = search(lower_statement(claim, environment), self.setting.assuming(*given).knowing(theorem))
        theorem = cut(theorem, *(search(each, local) for each in theorem.hypotheses - self.hypotheses - set(given)))
        for each in given:
            theorem = discharge(each, theorem)
        if premise:
            body = Connective("implies", (Connective("and", tuple(premise)) if premise[1:] else premise[0], claim))
        needs = [lower_statement(each.statement, environment) for each in conditions(body, environment.scope)]
        parts = [weaken(theorem, lower_statement(body, environment))]
        parts += [search(each, self.context, index_by_index) for each in needs]
        ranges: list[Range] = []
        for axis, (index, low, high) in zip(self.indexing.ranges[::-1], self.indexing.intervals[::-1], strict=True):
            closed = [for_each_of([(index, low, high)], each) for each in parts]
            if axis.index in free_names(build.forall(ranges, body)):
                parts, ranges = closed, [axis, *ranges]
            else:
                start = show(le(low, high), Context())
                parts = [
                    weaken(apply(specialise(all_, low), start), one.conclusion)
                    for all_, one in zip(closed, parts, strict=True)
                ]
        return Conclusion(Condition(kind, build.forall(ranges, body), about), conjoin(*parts))


def _narrowed(choice: Theorem, context: Context) -> Theorem:
    return apply(choice, *filter(None, (evident(each.negation, context) for each in disjuncts(choice.conclusion))))


def value_in(term: Term, entry: Entry, context: Context) -> Term | None:
    """The entry's value where `term = 0`, if that is linear in it with a coefficient that is evidently not 0."""
    powers = by_power(term, entry)
    rest, coefficient = term - powers[1] * entry.term if 1 in powers else term, powers.get(1)
    if coefficient is None or entry.symbol in rest.free | coefficient.free or not evident(ne(coefficient), context):
        return None
    # A label in {-1, 1} is its own reciprocal.
    is_sign = simplify(coefficient**2, context).after.constant == 1
    return simplify(-rest * coefficient if is_sign else -rest / coefficient, context).after


def solved(equation: Theorem, entry: Entry, value: Term, context: Context) -> Theorem:
    """`entry = value`, for the `value_in` the equation."""
    coefficient = by_power(term_of(equation), entry)[1]
    residue = simplify(coefficient * (entry.term - value) - term_of(equation), context)
    scaled = search(eq(residue.after), context)
    parts = [(1 / coefficient, each) for each in (equation, residue.theorem, scaled)]
    return combine(eq(entry.term, value), [*parts, (value - entry.term, cancellation(coefficient, context))])


def _rewritten(theorem: Theorem, rule: Equation, context: Context) -> Theorem:
    options = [each for each in disjuncts(theorem.conclusion) if isinstance(each, Relation)]
    if not any(rule.left.free <= each.free for each in options):
        return theorem
    steps: dict[Formula, Rewrite] = {each: rewrite(each.term, [rule], context) for each in options}
    goals: dict[Formula, Formula] = {
        each: relation(each.sign, unscaled(steps[each].after, context)) for each in options
    }

    def branch(case: Theorem) -> Theorem:
        return search(goals[case.conclusion], context.knowing(case, steps[case.conclusion].theorem))

    return cases(theorem, any_of(*goals.values()), branch) if options[1:] else branch(theorem)
