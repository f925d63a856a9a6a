"""Looking for a proof: logic first, then ever dearer kinds of arithmetic, until the budget is spent."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from proofs.kernel import (
    FALSE,
    ONE,
    Fold,
    Formula,
    Junction,
    LimitError,
    Quantifier,
    Relation,
    Term,
    Theorem,
    any_of,
    combine,
    conjoin,
    disjuncts,
    eq,
    ge,
    generalise,
    le,
    maximum,
    ne,
    relation,
    truth_value,
    weaken,
)
from proofs.tactics import linear, strategies
from proofs.tactics.bounds import deciding_condition
from proofs.tactics.budget import BudgetSpentError, budget, spend, steps_left
from proofs.tactics.clauses import clauses_of, matches
from proofs.tactics.consequences import cauchy_schwarz_facts, rewritten, simplified
from proofs.tactics.context import Context
from proofs.tactics.evidence import discharge_evident, evident, form_instances, ground_facts, instance
from proofs.tactics.identities import vanishes
from proofs.tactics.induction import by_induction
from proofs.tactics.linear import Fact, fact
from proofs.tactics.logic import Unproved, apply, by_cases, cases, clash, contradiction, obtain, unless
from proofs.tactics.monomials import about_indices, bulk, calls, sums
from proofs.tactics.saturation import Saturation
from proofs.tactics.simplification import Rule, Simplifier, simplify, solved_rule

MAX_DEPTH = 6
MAX_CANDIDATES = 700
THOROUGH = 3
"""The effort at which the dearer methods for inequalities are tried too."""


def prove(goal: Formula, context: Context, effort: int = 2) -> Theorem:
    """The goal from the context's facts. Effort 0 takes only what is evident, and 1 makes no case splits."""
    if (theorem := attempt(goal, context, effort)) is None:
        raise Unproved(goal)
    return theorem


def attempt(goal: Formula, context: Context, effort: int = 2) -> Theorem | None:
    """As `prove`, with `None` where no proof is found."""
    try:
        with budget():
            return Search(effort, MAX_DEPTH if effort > 1 else 0).prove(goal, context)
    except (Unproved, BudgetSpentError, LimitError):
        return None


@dataclass(frozen=True)
class Search:
    effort: int
    depth: int
    """How many more times the goal may be split or transformed."""
    used: frozenset[object] = frozenset()
    """The facts that have been opened or split on the way here."""

    def attempt(self, step: Callable[[Search], Theorem | None], share: float) -> Theorem | None:
        try:
            with budget(share):
                return step(self)
        except (Unproved, BudgetSpentError, LimitError):
            spend()
            return None

    def deeper(self, *used: object) -> Search:
        return replace(self, depth=self.depth - 1, used=self.used.union(used))

    def prove(self, goal: Formula, context: Context) -> Theorem:
        spend()
        if (found := evident(goal, context)) is not None:
            return found
        if isinstance(goal, Junction) and goal.conjunctive:
            parts: list[Theorem] = []
            for part in goal.parts:
                parts.append(self.prove(part, context))
            return conjoin(*parts)
        if isinstance(goal, Quantifier) and goal.universal:
            variable, body = goal.open(context.free)
            return weaken(generalise(variable, self.prove(body, context)), goal)
        if len(options := disjuncts(goal)) > 1:
            main = max(reversed(options), key=_how_central)
            sides = [option for option in options if option is not main]
            proof = self.prove(main, context.assuming(*(side.negation for side in sides)))
            return weaken(unless(sides, proof), goal)
        if self.effort == 0:
            raise Unproved(goal)
        if (opened := self._with_witnesses(goal, context)) is not None:
            return opened
        if self.depth > 0 and (rooted := strategies.by_positive_roots(goal, context, self.deeper()._subgoal)):
            return rooted
        if isinstance(goal, Relation) and goal.sign != "!=" and truth_value(goal) is None:
            return self._compare(goal, context)
        return self._by_refutation(goal, context)

    def _with_witnesses(self, goal: Formula, context: Context) -> Theorem | None:
        """Name what a fact says exists, and say what each maximum in play means."""
        terms = [known.term for known in ground_facts(context)] + ([goal.term] if isinstance(goal, Relation) else [])
        for atom in (atom for term in terms for atom in term.atoms):
            if isinstance(atom, Fold) and atom.kind == "max" and atom not in self.used:
                (index,), body = atom.open()
                meaning = maximum(index, 1, atom.counts[0], body)
                return replace(self, used=self.used | {atom}).prove(goal, context.knowing(meaning))
        for clause in context.alternatives:
            if clause not in self.used and any(isinstance(literal, Quantifier) for literal in clause.literals):
                known = discharge_evident(clause.theorem, context)
                search = replace(self, used=self.used | {clause})
                if isinstance(known.conclusion, Quantifier) and not known.conclusion.universal:
                    return obtain(known, 1, lambda _, about: search.prove(goal, context.knowing(about)))  # noqa: B023
        return None

    def _compare(self, goal: Relation, context: Context) -> Theorem:
        step = simplify(goal.term, context)
        plain = relation(goal.sign, step.after)
        proof = evident(plain, context) or self.attempt(lambda _: _by_simplified_facts(plain, context), 0.5)
        proof = proof or (vanishes(plain.term, context) if goal.sign != ">" else None)
        proof = proof or strategies.without_denominators(plain, context, evident)
        proof = proof or self._by_substitution(plain, context) or self._arithmetic(plain, context)
        return combine(goal, [(1, proof), (1, step.theorem)])

    def _by_substitution(self, goal: Relation, context: Context) -> Theorem | None:
        """Put in the value of each entry that an equation gives, and see whether the goal is then evident."""
        for simplifier in substitutions(context):
            if (step := simplifier.run(goal.term, context)).after != goal.term:
                proof = evident(relation(goal.sign, step.after), context)
                if proof := proof or (vanishes(step.after, context) if goal.sign != ">" else None):
                    return combine(goal, [(1, proof), (1, step.theorem)])
        return None

    def _arithmetic(self, goal: Relation, context: Context) -> Theorem:
        if truth_value(goal) is False:
            return self._by_refutation(goal, context)
        routes: list[tuple[Callable[[Search], Theorem | None], float]] = [(lambda s: s._flat(goal, context, 1), 0.1)]
        if self.depth <= 0:
            routes += [(lambda s: s._flat(goal, context, 3), 1)]
        else:

            def by(strategy: strategies.Strategy) -> Callable[[Search], Theorem | None]:
                return lambda s: strategy(goal, context, s.deeper(strategy)._subgoal)

            routes += [(by(strategies.termwise), 0.15), (lambda s: s._by_cases(goal, context, only_goal=True), 0.3)]
            routes += [(by(strategies.complete_square), 0.1), (by(strategies.pairwise), 0.1)]
            if self.effort >= THOROUGH:
                routes += [(lambda s: s._flat(goal, context, 3), 0.06)]
                routes += [(by(method), share) for method, share in _methods() if method not in self.used]
            routes += [(lambda s: s._flat(goal, context, 3), 0.5), (by(strategies.factorised), 0.3)]
            routes += [(by(strategies.without_denominators), 0.5)]
            routes += [(by(strategies.by_parts_of_products), 0.3), (by(strategies.by_closed_form), 0.3)]
            routes += [(by(by_induction), 0.3)] if self.effort < THOROUGH and by_induction not in self.used else []
            routes += [(lambda s: s._by_cases(goal, context, only_goal=False), 1)]
        for route, share in routes:
            if (found := self.attempt(route, share)) is not None:
                return found
        raise Unproved(goal)

    def _subgoal(self, goal: Formula, context: Context) -> Theorem | None:
        return self.attempt(lambda search: search.prove(goal, context), 0.7)

    def _flat(self, goal: Relation, context: Context, rounds: int) -> Theorem:
        """The goal without case splits: its negation and the facts have a linear combination that is absurd."""
        if goal.sign == "=":
            return linear.antisymmetry(
                self._flat(ge(goal.term), context, rounds), self._flat(le(goal.term), context, rounds)
            )
        return contradiction(goal, lambda denial: self._refute(context, denial, rounds))

    def _by_refutation(self, goal: Formula, context: Context) -> Theorem:
        def absurd(denial: Theorem) -> Theorem:
            local = context.knowing(denial)
            if (opened := linear.refute(ground_facts(local)) or self._with_witnesses(FALSE, local)) is not None:
                return opened
            found = self.attempt(lambda s: s._refute(local, None, 1), 0.3)
            found = found or self.attempt(lambda s: s._by_clash(local), 0.3)
            found = found or self.attempt(lambda s: s._refute(local, None, 3), 0.5)
            if (found := found or (self._by_cases(FALSE, local, only_goal=False) if self.depth > 0 else None)) is None:
                raise Unproved(goal)
            return found

        return contradiction(goal, absurd)

    def _by_clash(self, context: Context) -> Theorem | None:
        """False, by proving the equation that a fact denies."""
        for known in _saturate(context, None).facts.values():
            if known.sign == "!=" and known.term not in self.used:
                search = replace(self, depth=0, used=self.used | {known.term})
                if (
                    equal := search.attempt(partial(Search._compare, goal=eq(known.term), context=context), 0.5)
                ) is not None:
                    return clash(equal, known.theorem)
        return None

    def _refute(self, context: Context, denial: Theorem | None, rounds: int) -> Theorem:
        local = context.knowing(denial) if denial else context
        for clause in local.alternatives:
            if not clause.literals:
                return clause.theorem
        saturation = _saturate(context, denial)
        if (absurd := _propagate(saturation, local)) is not None:
            return absurd
        pool: dict[tuple[str, Term], Fact] = {}

        def solve() -> Theorem | None:
            return linear.refute(list((saturation.facts | pool).values()))

        saturation.relate()
        done: set[tuple[object, bool]] = set()
        for level in (0, 0, *range(1, rounds + 1)):
            for known in cauchy_schwarz_facts(list(saturation.atoms), context) if level == 1 < rounds else ():
                saturation.learn(known, 2)
            # Stop collecting while there is still enough left to solve with what has been collected.
            reserve, new = steps_left() // 3, []
            waiting = [m for m in saturation.monomials if (m, level > 0) not in done]
            for monomial in sorted(waiting, key=bulk) if level > 1 else waiting:
                if len(pool) < MAX_CANDIDATES and steps_left() > reserve:
                    done.add((monomial, level > 0))
                    with suppress(BudgetSpentError), budget(0.5):
                        for own in saturation.candidates(monomial, level > 0):
                            if pool.setdefault((own.sign, own.term), own) is own:
                                new.append(own.term)
                    spend()
            if (absurd := solve()) is not None:
                return absurd
            for term in new:
                saturation.notice(term)
        raise Unproved(FALSE)

    def _by_cases(self, goal: Formula, context: Context, only_goal: bool) -> Theorem | None:
        """Split on the first thing that is undecided: a function defined by cases, or a fact with alternatives."""
        for key, alternatives in self._splits(goal, context, only_goal):
            if key not in self.used:
                search = self.deeper(key)
                return cases(alternatives, goal, lambda case: search.prove(goal, context.knowing(case)))  # noqa: B023
        return None

    def _splits(self, goal: Formula, context: Context, only_goal: bool) -> Iterator[tuple[object, Theorem]]:
        terms = [goal.term] if isinstance(goal, Relation) else []
        saturation = None if only_goal else _saturate(context, None, terms)
        terms += [known.term for known in saturation.facts.values()] if saturation else []
        for atom in (atom for term in terms for atom in calls(term, "abs", "max", "step", "delta")):
            if (condition := deciding_condition(atom)) is not None:
                yield condition, _excluded_middle(condition)
        if saturation is None:
            return
        free = frozenset().union(*(term.free for term in terms))
        known = [discharge_evident(clause.theorem, context) for clause in context.alternatives]
        known += saturation.conditional.values()
        known += [linear.sides(own.theorem) for own in saturation.facts.values() if own.sign == "!="]
        for theorem in sorted(
            known, key=lambda own: (own.conclusion.free.isdisjoint(goal.free), own.conclusion.free.isdisjoint(free))
        ):
            if not any(evident(option, context) for option in disjuncts(theorem.conclusion)):
                yield theorem.conclusion, theorem
        for atom in (atom for term in terms for atom in calls(term, "inv", "log", "pow")):
            if not evident(ne(atom.arguments[0]), context) and not evident(eq(atom.arguments[0]), context):
                yield atom, _excluded_middle(eq(atom.arguments[0]))


def _methods() -> list[tuple[strategies.Strategy, float]]:
    """Each with its share of the budget. They are imported here because they use this search, and SymPy."""
    from proofs.tactics.methods import one_variable, polynomials, sums

    return [
        (sums.by_discriminant, 0.2),
        (sums.by_logarithms, 0.3),
        (sums.by_tangents, 0.5),
        (strategies.by_closed_form, 0.3),
        (by_induction, 0.5),
        (one_variable.by_calculus, 0.4),
        (polynomials.by_squares, 0.5),
    ]


def _by_simplified_facts(goal: Relation, context: Context) -> Theorem | None:
    """Most steps are a linear combination of their reasons, once those are in the goal's simple form."""
    facts = [known for known in ground_facts(context) if not known.term.free.isdisjoint(goal.free)]
    return linear.derive(goal, [simplified(known, context) for known in facts])


def _excluded_middle(condition: Formula) -> Theorem:
    return by_cases(condition, any_of(condition, condition.negation), lambda case: case)


def _how_central(option: Formula) -> int:
    """Which alternative of a goal to prove while the others are denied: one that opens further, else not a guard."""
    if isinstance(option, Junction) or (isinstance(option, Quantifier) and option.universal):
        return 3
    return 0 if about_indices(option) else 2 if isinstance(option, Relation) else 1


def substitutions(context: Context) -> Iterator[Simplifier]:
    """The context's solved equations as rules, leaving out any that would undo an earlier one."""

    def work() -> tuple[Rule, ...]:
        rules: list[Rule] = []
        for own in reversed(list(context.lineage())):
            for rule in filter(None, map(solved_rule, (c for c in own.own_clauses if len(c.body) <= 1))):
                mentions = frozenset().union(*(literal.free for literal in rule.clause.body or rule.clause.literals))
                earlier = [other for other in rules if other.symbols & mentions and other.symbols != rule.symbols]
                if not any(rule.symbols & literal.free for other in earlier for literal in other.clause.body):
                    rules.append(rule)
        return tuple(rules)

    if rules := context.remember("substitutions", work):
        yield Simplifier(rules)


def _saturate(context: Context, denial: Theorem | None, terms: list[Term] | None = None) -> Saturation:
    """The facts, their instances, and the other forms that simplification gives their terms."""
    saturation = Saturation(context)
    for term in terms or ():
        saturation.notice(term)
    known = [fact(denial)] if denial else []
    known += reversed(ground_facts(context))
    for own in known:
        saturation.learn(own)
    for simplifier in (*substitutions(context), Simplifier(canonical=True)):
        for own in known if simplifier.canonical else known[:1]:
            if (step := simplifier.run(own.term, context)).after != own.term and own.sign != "!=":
                saturation.learn(rewritten(own, step.theorem))
    for own in list(saturation.facts.values())[:3]:
        for found in form_instances(own.term, context, thorough=True):
            saturation.admit(found)
    saturation.instantiate()
    saturation.instantiate()
    summed = frozenset().union(*(atom.free for atom in sums(known[0].term))) if denial else frozenset()
    for clause in () if saturation.seen else context.universals:
        # With nothing to match, and no sum to be used under, a fact is most often needed at the start of its range.
        if summed.isdisjoint(place for (place, _), _ in clause.triggers):
            for values in matches(clause.variables, (), (), default=[ONE]):
                if (theorem := instance(clause, values, context)) is not None:
                    saturation.conditional[theorem.conclusion] = theorem
    return saturation


def _propagate(saturation: Saturation, context: Context) -> Theorem | None:
    """Drop the alternatives that the facts rule out, and learn what is left; false if nothing is."""
    pending = [clause.theorem for clause in context.alternatives] + list(saturation.conditional.values())
    while True:
        facts, waiting = list(saturation.facts.values()), []
        if (absurd := linear.refute_with_disequations(facts, 1)) is not None:
            return absurd
        for theorem in pending:
            for option in disjuncts(theorem.conclusion):
                spend()
                denial = option.negation
                found = linear.derive(denial, facts) if isinstance(denial, Relation) else None
                if (found := found or evident(denial, context)) is not None:
                    theorem = apply(theorem, found)
            if not disjuncts(theorem.conclusion):
                return theorem
            parts = [clause.theorem for clause in clauses_of(theorem) if not clause.variables]
            for part in parts if len(disjuncts(theorem.conclusion)) == 1 else ():
                if isinstance(part.conclusion, Relation):
                    saturation.learn(fact(part))
            if len(disjuncts(theorem.conclusion)) > 1:
                waiting.append(theorem)
        if len(facts) == len(saturation.facts):
            return None
        pending = waiting
