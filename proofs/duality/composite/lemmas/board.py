"""A way to write a proof from top to bottom, as on a blackboard."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partial

from proofs.duality.proof_steps import each_at_most, for_each_of, total
from proofs.kernel import (
    Formula,
    KernelError,
    Operand,
    Quantifier,
    Relation,
    Symbol,
    Term,
    Theorem,
    Value,
    all_of,
    as_term,
    assume,
    call,
    combine,
    conjoin,
    conjunct,
    conjuncts,
    discharge,
    disjuncts,
    eq,
    exists,
    fresh,
    ge,
    generalise,
    gt,
    le,
    lt,
    product,
    relation,
    weaken,
)
from proofs.meaning.lowering import Interval, for_all
from proofs.tactics import (
    Context,
    Equation,
    by_cases,
    certify,
    contradiction,
    evident,
    linear,
    prove,
    rewrite,
    use,
    witness,
)
from proofs.tactics.binders import inside, sum_over
from proofs.tactics.bounds import bounds_of
from proofs.tactics.logic import apply, clash, generalise_all, specialise_all, unless
from proofs.tactics.signs import discharge_evident

Ranges = Sequence[Interval]


class Board:
    """A goal, the facts so far, and what remains to be done with a proof from those facts."""

    def __init__(self, goal: Formula, context: Context) -> None:
        self.goal, self.context = goal, context
        self.values: tuple[Equation, ...] = ()
        """Equations that are used from left to right."""
        self._pending: list[Callable[[Theorem], Theorem]] = []

    def know(self, theorem: Theorem, *values: Value) -> Theorem:
        """Write down a theorem at these values, without its evident premises."""
        fact = use(theorem, *values, context=self.context)
        self.context = self.context.knowing(fact)
        return fact

    def have(self, formula: Formula, *facts: Theorem) -> Theorem:
        """Write down what follows routinely from the board and these further facts."""
        fact = self._shown(formula, self.context.knowing(*facts))
        self.context = self.context.knowing(fact)
        self._note_zero(fact)
        return fact

    def cancel(self, positive: Term, claim: Relation) -> Theorem:
        """Write down an inequality of which the board shows a positive multiple."""
        multiple, sign = self.have(relation(claim.sign, positive * claim.term)), self.have(gt(positive))
        return self.know(
            contradiction(claim, lambda denial: combine(gt(0), [(1, multiple), (1, product(sign, denial))]))
        )

    def times(self, first: Formula, second: Formula) -> Theorem:
        """Write down two comparisons with 0, and their product."""
        return self.know(product(self.have(first), self.have(second)))

    def magnitude_within(self, term: Term, bound: Term) -> Theorem:
        sides = self.have(le(term, bound)), self.have(le(-term, bound))
        return self.know(prove(le(call("abs", term), bound), Context().knowing(*sides)))

    def equate(self, left: Term, right: Operand, *facts: Theorem, ranges: Ranges = ()) -> Theorem:
        """Write down an equation, and from here on replace its left side by its right."""
        fact = self.have(for_all(ranges, eq(left, right)), *facts)
        self.values += (Equation(fact, left),)
        return fact

    def _note_zero(self, fact: Theorem) -> None:
        said = fact.conclusion
        if isinstance(said, Relation) and said.sign == "=" and said.term.atoms and said.term == said.term.atoms[0].term:
            self.values += (Equation(fact, said.term),)

    def _shown(self, goal: Formula, context: Context) -> Theorem:
        if len(conjuncts(goal)) > 1:
            return conjoin(*(self._shown(part, context) for part in conjuncts(goal)))
        if (found := evident(goal, context) or self._linear(goal, context)) is not None:
            return found
        for option in (option for option in disjuncts(goal) if len(conjuncts(option)) > 1):
            parts = [shown for part in conjuncts(option) if (shown := self._linear(part, context))]
            if len(parts) == len(conjuncts(option)):
                return weaken(conjoin(*parts), goal)
        if isinstance(goal, Quantifier) and goal.universal:
            index, body = goal.open()
            return weaken(generalise(index, self._implied(body, context, index)), goal)
        return self._implied(goal, context) if len(disjuncts(goal)) > 1 else prove(goal, context)

    def _implied(self, goal: Formula, context: Context, index: Symbol | None = None) -> Theorem:
        """The last alternative of the goal, where the others fail."""
        *others, last = disjuncts(goal)
        other = self._copy(last, context)
        for premise in (assume(each.negation) for each in others):
            other.context = other.context.knowing(premise)
            other._note_zero(premise)
        if index:
            other.know_at(index())
        return weaken(unless(others, other.finish()), goal)

    def _linear(self, goal: Formula, context: Context) -> Theorem | None:
        """The goal by linear arithmetic, once the equations are used and the terms simplified. Most steps are."""

        def plain(theorem: Theorem) -> Iterator[linear.Fact]:
            known = linear.fact(theorem)
            yield known
            if known.sign != "!=" and (step := rewrite(known.term, self.values, context)).after != known.term:
                moved = partial(combine, relation(known.sign, step.after), [(1, theorem), (-1, step.theorem)])
                yield linear.Fact(known.sign, step.after, moved)

        decided = [discharge_evident(clause.theorem, context) for clause in context.alternatives]
        parts = [conjunct(fact, part) for fact in decided for part in conjuncts(fact.conclusion)]
        relations = [*context.relations, *(part for part in parts if isinstance(part.conclusion, Relation))]
        facts = [known for theorem in relations for known in plain(theorem)]
        atoms = dict.fromkeys(atom for known in facts for atom in known.term.atoms)
        facts += [linear.fact(bound) for atom in atoms for bound in bounds_of(atom)]
        for option in (option for option in disjuncts(goal) if isinstance(option, Relation) and option.sign != "!="):
            step = rewrite(option.term, self.values, context)
            simple = relation(option.sign, step.after)
            if (found := linear.derive(simple, facts) or evident(simple, context)) is not None:
                return weaken(combine(option, [(1, found), (1, step.theorem)]), goal)
        absurd = linear.refute_with_disequations(facts)
        return absurd and weaken(absurd, goal)

    def add_up(self, claim: Relation, *certificate: tuple[Operand, Theorem]) -> Theorem:
        """Write down a sum of multiples of facts."""
        return self.know(certify(claim, [(as_term(times), fact) for times, fact in certificate], self.context))

    def certify_goal(self, *certificate: tuple[Operand, Theorem]) -> Theorem:
        """Write down the goal, which is a comparison, as a sum of multiples of facts."""
        if not isinstance(self.goal, Relation):
            raise KernelError(f"{self.goal!r} is not a comparison")
        return self.add_up(self.goal, *certificate)

    def termwise(self, ranges: Ranges, claim: Relation, steps: Callable[[Board], object] | None = None) -> Theorem:
        """Write down the sum of a comparison that holds for each index."""
        return self.know(sum_over(ranges, self.aside(ranges, claim, steps)))

    def each(self, ranges: Ranges, claim: Formula, steps: Callable[[Board], object] | None = None) -> Theorem:
        """Write down that something holds for each index."""
        return self.know(for_each_of(ranges, self.aside(ranges, claim, steps)))

    def all_vanish(self, ranges: Ranges, gap: Term, steps: Callable[[Board], object] | None = None) -> Theorem:
        """Write down that each gap is at most 0, where none is negative and the board shows that their sum is 0."""
        each, whole = self.aside(ranges, ge(gap), steps), self.have(le(total(ranges, gap)))
        return self.know(for_each_of(ranges, each_at_most(ranges, each, whole, Context())))

    def aside(self, ranges: Ranges, claim: Formula, steps: Callable[[Board], object] | None = None) -> Theorem:
        """A proof on a board of its own, with the indices in their ranges."""
        other = self._copy(claim, inside(ranges, self.context))
        for index, _, _ in ranges:
            other.know_at(index())
        if steps:
            steps(other)
        return other.finish()

    def know_at(self, index: Term) -> None:
        """Write down, at this index, all that the board says of each index."""
        for fact in self.context.facts:
            for part in conjuncts(fact.conclusion):
                if isinstance(part, Quantifier) and part.universal and part.open()[0].sort == "integer":
                    self.know(conjunct(fact, part), index)

    def _copy(self, goal: Formula, context: Context) -> Board:
        other = Board(goal, context)
        other.values = self.values
        return other

    def obtain(self, existence: Theorem) -> Symbol:
        """A name for something that exists."""
        if not isinstance(existence.conclusion, Quantifier):
            raise KernelError(f"{existence.conclusion!r} does not say that something exists")
        name, fact = existence.conclusion.open()
        self.context = self.context.assuming(fact)

        def forget(proof: Theorem) -> Theorem:
            def absurd(denial: Theorem) -> Theorem:
                return clash(existence, generalise(name, weaken(discharge(fact, clash(proof, denial)), fact.negation)))

            return contradiction(proof.conclusion, absurd)

        self._pending.append(forget)
        return name

    def large(self, rate: Operand, bound: Operand) -> Term:
        """A `t > 1` with `t*rate > bound`, for a positive rate."""
        return self._pick(_large(), rate, bound)

    def small(self, rate: Operand, bound: Operand) -> Term:
        """A `t > 0` with `t*rate < bound`, for a positive bound."""
        return self._pick(_small(), rate, bound)

    def _pick(self, lemma: Theorem, rate: Operand, bound: Operand) -> Term:
        instance = specialise_all(lemma, (as_term(rate), as_term(bound)))
        return self.obtain(self.detached(instance))()

    def detached(self, implication: Theorem) -> Theorem:
        """The existence that an implication concludes, with its premises proved from the board."""
        *premises, _ = sorted(disjuncts(implication.conclusion), key=lambda part: isinstance(part, Quantifier))
        return apply(implication, *(prove(premise.negation, self.context) for premise in premises))

    @property
    def latest(self) -> Formula:
        return self.context.facts[-1].conclusion

    @contextmanager
    def case(self, condition: Formula) -> Iterator[None]:
        """Prove the goal under a condition. What follows may assume that it fails."""
        before, pending, values = self.context, self._pending, self.values
        self.context, self._pending = before.assuming(condition), []
        self._note_zero(assume(condition))
        yield
        here = self.finish()
        self.context, self._pending, self.values = before.assuming(condition.negation), pending, values
        pending.append(
            lambda otherwise: by_cases(
                condition, self.goal, lambda case: here if case.conclusion == condition else otherwise
            )
        )

    def finish(self) -> Theorem:
        return self.close(self._shown(self.goal, self.context))

    def close(self, proof: Theorem) -> Theorem:
        """The goal, from a proof of it that rests on the board."""
        for step in reversed(self._pending):
            proof = step(proof)
        return proof


def closed(variables: list[Symbol], premise: Formula, goal: Formula, steps: Callable[[Board], object]) -> Theorem:
    """For all values of the variables, the premise implies the goal."""
    board = Board(goal, Context().knowing(assume(premise)))
    steps(board)
    return generalise_all(variables, discharge(premise, board.finish()))


def _existence(premise: Formula, claim: Formula, value: Term, *variables: Symbol) -> Theorem:
    *given, t = variables
    context = Context().knowing(assume(premise))
    return generalise_all(given, discharge(premise, witness(exists(t, claim), [value], lambda at: prove(at, context))))


@cache
def _large() -> Theorem:
    rate, bound, t = (fresh(name, "real") for name in ("rate", "bound", "t"))
    claim = all_of(gt(t(), 1), gt(t() * rate(), bound()))
    return _existence(gt(rate()), claim, 2 + call("abs", bound()) / rate(), rate, bound, t)


@cache
def _small() -> Theorem:
    rate, bound, t = (fresh(name, "real") for name in ("rate", "bound", "t"))
    claim = all_of(gt(t()), lt(t() * rate(), bound()))
    return _existence(gt(bound()), claim, bound() / (1 + call("abs", rate())), rate, bound, t)
