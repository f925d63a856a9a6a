"""From the KKT conditions to their conclusions. One that the kernel does not prove is left out."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property

from proofs.duality.conclusions.at_index import AtIndex, Conclusion, search
from proofs.duality.conclusions.boxes import Roles, from_tight_rows, three_cases
from proofs.duality.conclusions.closed_forms import Unknown
from proofs.duality.conclusions.constraints import in_constraints
from proofs.duality.dual import Derivation
from proofs.duality.indexing import Indexing, for_members
from proofs.duality.multipliers import name_multipliers
from proofs.duality.optimality import Slackness
from proofs.duality.proof_steps import (
    for_each_of,
    gathered,
    index_by_index,
    indices_of,
    instantiated,
    relieved,
)
from proofs.duality.refusals import NO_PROOF
from proofs.duality.results import Condition
from proofs.duality.segments import whole
from proofs.functions.norms import TAXICAB_NORM
from proofs.kernel import (
    Entry,
    Formula,
    Term,
    Theorem,
    any_of,
    assume,
    conjoin,
    conjunct,
    conjuncts,
    eq,
    implies,
    symbol,
)
from proofs.language import build
from proofs.language.syntax import Comparison, Connective, Declaration, Quantified, Range, Statement
from proofs.language.trees import free_names, substitute
from proofs.meaning import goals
from proofs.meaning.lowering import Environment, lower_tensor, symbol_of
from proofs.tactics import Context, apply, prove


def draw_conclusions(
    derived: Derivation, conditions: Sequence[Statement], products: Sequence[Slackness]
) -> list[Conclusion]:
    """Closed forms for the variables, the cases of boxed multipliers, sparsity, and the scalars still unknown."""
    solver = _Solver(derived, tuple(conditions), tuple(products))
    found = [*solver.residuals(), *(each for variable in derived.primal.variables for each in solver.solve(variable))]
    solved = {each.condition.about for each in found}
    found += [*solver.cases(solved), *solver.sparsity(solved)]
    found += solver.scalars({each.condition.about for each in found})
    written = (each for conclusion in found for each in solver.written(conclusion))
    return list({each.condition.statement: each for each in written}.values())


@dataclass(frozen=True)
class _Solver:
    derived: Derivation
    conditions: tuple[Statement, ...]
    products: tuple[Slackness, ...]

    @cached_property
    def environment(self) -> Environment:
        return self.derived.notation.environment

    @cached_property
    def stated(self) -> Theorem:
        return assume(goals.stated(self.conditions, self.environment))

    @cached_property
    def known(self) -> Theorem:
        """The conditions, with each product that vanishes as a choice of which factor does."""
        context, choices = self.derived.lagrangian.setting.knowing(self.stated), []
        for product in self.products:
            row, zero = product.row, product.at_index(context, self.derived.lagrangian.setting)
            either = instantiated(_zero_product(), {_A: row.weight, _B: product.sign * row.function})
            choices.append(for_each_of(row.ranges, apply(either, zero)))
        vanishing = {product.row.each(product.vanishes) for product in self.products}
        others = (conjunct(self.stated, each) for each in conjuncts(self.stated.conclusion) if each not in vanishing)
        return conjoin(*others, *choices)

    def at(self, indexing: Indexing) -> AtIndex:
        return AtIndex.of(self.known, indexing, self.derived.lagrangian.setting)

    @cached_property
    def recovered(self) -> set[str]:
        return {free_names(each.comparison)[0] for each in self.derived.recovery}

    def roles(self, solved: set[str]) -> Roles:
        lagrangian, typed = self.derived.lagrangian, frozenset(map(symbol_of, self.derived.primal.variables))
        unknown = frozenset(x for x in typed if not x.arity and x.name not in solved | self.recovered)
        return Roles(typed, frozenset(lagrangian.primal.variables) - typed, lagrangian.weights, unknown)

    def written(self, conclusion: Conclusion) -> Iterator[Conclusion]:
        """In the primal's notation, with the theorem that the gate will ask for."""
        statement = self.derived.notation.written(conclusion.condition.statement)
        known = self.derived.lagrangian.setting.knowing(conclusion.theorem)
        with suppress(*NO_PROOF):
            theorem = search(goals.meant([statement], self.environment), known, gathered)
            yield Conclusion(replace(conclusion.condition, statement=statement), theorem)

    def residuals(self) -> Iterator[Conclusion]:
        """The formula for an introduced variable, as one for the term that it stands for."""
        links = {link.member: link for link in self.derived.split.residuals}
        for equation in self.derived.recovery:
            if link := links.get(equation.comparison.operands[0]):
                statement = build.forall(
                    equation.ranges, build.compare(link.expr, "=", equation.comparison.operands[1])
                )
                goal = goals.meant([statement], self.environment)
                with suppress(*NO_PROOF):
                    theorem = search(goal, self.derived.lagrangian.setting.knowing(self.stated), gathered)
                    yield Conclusion(Condition("solution", statement, link.declaration.name), theorem)

    def sparsity(self, solved: set[str]) -> Iterator[Conclusion]:
        """Where the slope of a norm in the objective is strictly inside its ball, the norm's argument is 0."""
        split, known = self.derived.split, self.derived.lagrangian.setting.knowing(self.stated)
        links = {link.member: link.expr for link in split.residuals}
        for piece, minimum in zip(split.pieces, self.derived.function.minimisation.minima, strict=True):
            argument = links.get(piece.arguments.trees[0], piece.arguments.trees[0])
            names = {each.name for each in self.derived.primal.variables}.intersection(free_names(argument))
            with suppress(*NO_PROOF):
                # The 1-norm has three cases for each entry, which say more.
                wanted = names - solved and not piece.constraint and piece.function is not TAXICAB_NORM
                if wanted and (found := minimum.sparsity()):
                    statement, theorem = found
                    theorem = relieved(theorem, theorem.hypotheses - self.hypotheses, known)
                    statement = substitute(statement, for_members({x.declaration: x.expr for x in split.residuals}))
                    theorem = search(goals.meant([statement], self.environment), known.knowing(theorem), index_by_index)
                    yield Conclusion(Condition("solution", statement, min(names - solved)), theorem)

    @cached_property
    def hypotheses(self) -> frozenset[Formula]:
        return self.stated.hypotheses.union(*(each.hypotheses for each in self.derived.lagrangian.setting.facts))

    def solve(self, variable: Declaration) -> Iterator[Conclusion]:
        roles, segment = self.roles(set()), whole(variable, self.environment)
        typed = {each.declaration.name for each in name_multipliers(self.derived.primal)}
        (entry,) = (atom for atom in segment.entry.atoms if isinstance(atom, Entry))
        with suppress(*NO_PROOF):
            known = roles.as_typed(self.at(segment.indexing.entrywise()))
            known = known.without(lambda each, _: each.symbol in roles.multipliers and each.symbol.name not in typed)
            unknown = Unknown.of(entry, known, roles.variables | roles.introduced, roles.multipliers)
            if (variable.name in self.recovered and not unknown.kinks) or not unknown.pieces:
                return
            try:
                form = unknown.closed_form()
                claim = build.compare(known.indexing.scalar(entry.term), "=", form.tree)
                yield form.known.conclude("solution", variable.name, form.premise, claim, form.theorem)
            except NO_PROOF:
                yield from unknown.thresholds()
            else:
                yield from in_constraints(entry, form, self.derived.lagrangian.rows)

    def cases(self, solved: set[str]) -> Iterator[Conclusion]:
        roles = self.roles(solved)
        chains, seen = (*map(build.statement_of, self.derived.problem.constraints), *self.conditions), set()
        for indexing, (low, middle, high) in (
            box for each in chains for box in _boxes(each, Indexing(self.environment))
        ):
            boxed, ends = middle.free & roles.multipliers, (low.free | high.free) & roles.multipliers
            if boxed and (key := (boxed, middle.height)) not in seen and not any(each.arity for each in ends):
                with suppress(*NO_PROOF):
                    found = list(three_cases(low, middle, high, self.at(indexing), roles))
                    named = {name for each in found for name in free_names(each.condition.statement)}
                    seen |= {key} if found else set()
                    # The cases of a variable say no more than its closed form.
                    yield from found if named & {x.name for x in roles.variables} - solved else ()

    def scalars(self, solved: set[str]) -> Iterator[Conclusion]:
        roles, lagrangian = self.roles(solved), self.derived.lagrangian
        for multiplier, row in zip(lagrangian.multipliers, lagrangian.rows, strict=True):
            if not roles.unrecovered.isdisjoint(row.function.free):
                segment = whole(multiplier.declaration, self.environment)
                with suppress(*NO_PROOF):
                    known = self.at(segment.indexing.entrywise())
                    yield from from_tight_rows(None if row.equality else segment.entry, known, roles)


def _boxes(statement: Statement, indexing: Indexing) -> Iterator[tuple[Indexing, tuple[Term, ...]]]:
    """Each chain `low <= middle <= high` in the statement, at a general entry."""
    match statement:
        case Quantified("forall", binders, body):
            ranges = tuple(each for each in binders if isinstance(each, Range))
            environment, intervals = indexing.environment.open(ranges)
            yield from _boxes(body, Indexing(environment, (*indexing.ranges, *ranges), (*indexing.named, *intervals)))
        case Connective("implies", (_, consequence)):
            yield from _boxes(consequence, indexing)
        case Comparison(operands, ("<=", "<=")):
            tensors = [lower_tensor(each, indexing.environment) for each in operands]
            axes, _ = tensors[1].open()
            for axis in axes:
                indexing = indexing.naming(axis)
            yield indexing, tuple(each.at(*indices_of(axes)[: len(each.sizes)]) for each in tensors)


_A, _B = symbol("a"), symbol("b")


@cache
def _zero_product() -> Theorem:
    return prove(implies(eq(_A() * _B()), any_of(eq(_A()), eq(_B()))), Context())
