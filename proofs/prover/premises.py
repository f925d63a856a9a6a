"""The state in which a proof starts, and the refusal of hypotheses that could prove anything."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import filterfalse

from proofs.kernel import FALSE, Formula, Quantifier, Theorem, as_term, assume
from proofs.language.errors import InputError, UndecidedError
from proofs.language.functions import gradient_name
from proofs.language.source import to_source
from proofs.language.syntax import Declaration, Definition, Node, Property, Range, Setting, Statement, cached_by_place
from proofs.language.trees import walk
from proofs.meaning.arguments import argument_conditions
from proofs.meaning.claims import Assumptions, Described
from proofs.meaning.definedness import Condition, conditions
from proofs.meaning.lowering import Environment, lower_statement, symbol_name
from proofs.meaning.poles import with_settled_conjugates
from proofs.meaning.unfolding import unfold
from proofs.prover.granted import granted_by, inner_ranges, may_lack_values, with_values
from proofs.prover.results import symbols_of
from proofs.prover.state import State
from proofs.prover.steps import Labelled, Use
from proofs.reading.conditions import briefly
from proofs.reading.recursion import defined_name, equations_in
from proofs.tactics import attempt

EarlierResult = Callable[[Use, State], Theorem | None]

_ALL_PAIRS = "For all pairs, write `for i in 1..n-1, j in i+1..n`."


@dataclass(frozen=True)
class Premises:
    assumptions: Assumptions
    hypotheses: tuple[Labelled, ...]
    """As they are printed: those that were typed, each after the conditions that it takes for granted."""
    described: Described
    state: State

    def unused_by(self, theorems: Sequence[Theorem]) -> tuple[Labelled, ...]:
        """A granted condition stays with the hypothesis that it comes from, whose place in the file it has."""
        pairs = zip(self.hypotheses, self.assumptions.stated, strict=True)
        symbols, assumed = symbols_of(theorems), {each for theorem in theorems for each in theorem.hypotheses}
        used = [each for each, (said, formula) in pairs if formula in assumed or _defines(said) & symbols]
        places = {each.statement.span for each in used} - {None}
        return tuple(each for each in self.hypotheses if each not in used and each.statement.span not in places)

    def needs(self, typed: Statement | Declaration) -> list[Condition]:
        """What gives a hypothesis or a given its meaning and is never granted, as `n >= 2` does `x[2] > 0`."""
        scope, definitions = self.state.environment.scope, self.state.definitions
        plain = scope.declarations[typed.name] if isinstance(typed, Declaration) else unfold(typed, definitions)
        found = (*conditions(plain, scope), *argument_conditions(typed, scope, definitions))
        return [need for need in found if need.kind in ("index", "symmetry")]

    def with_inverses_of(self, statement: Statement) -> Premises:
        facts = self.assumptions.inverses(statement)
        state = self.state.silently(*(assume(formula) for _, formula in facts))
        return replace(self, described=(*self.described, *facts), state=state)


def _defines(hypothesis: Node) -> set[str]:
    """The symbols that have no meaning without it: a gradient, or a family that is defined by recursion."""
    if isinstance(hypothesis, Property) and hypothesis.name == "differentiable":
        return {symbol_name(gradient_name(hypothesis.function))}
    return set(map(defined_name, equations_in([hypothesis]))) if isinstance(hypothesis, Statement) else set()


def premises_of(
    setting: Setting, hypotheses: tuple[Labelled, ...], definitions: tuple[Definition, ...], earlier: EarlierResult
) -> Premises:
    """The declarations and the hypotheses. To satisfy a hypothesis is also to give its expressions a value."""
    givens = tuple(unfold(given, definitions) for given in setting.givens)
    unfolded = tuple(unfold(hypothesis.statement, definitions) for hypothesis in hypotheses)
    place = hypotheses[-1].statement.span if hypotheses else givens[-1].span if givens else None
    premises = _premises(Setting(setting.sizes, givens, span=place), hypotheses, unfolded)
    return replace(premises, state=replace(premises.state, definitions=definitions, earlier_result=earlier))


@cached_by_place
def _premises(setting: Setting, typed: tuple[Labelled, ...], unfolded: tuple[Statement, ...]) -> Premises:
    for statement in unfolded:
        refuse_unsettled(statement)
    assumptions = Assumptions(setting, unfolded)
    lines, evident = _with_conditions(assumptions, typed)
    if len(lines) > len(typed):
        assumptions = Assumptions(setting, tuple(statement for _, statement in lines))
    state = State(setting, assumptions.environment)
    state = state.silently(*(assume(formula) for _, formula in assumptions.declared), *evident)
    _refuse_empty_ranges(unfolded, state)
    for (hypothesis, _), (_, formula) in zip(lines, assumptions.stated, strict=True):
        state = state.assuming(hypothesis, assume(formula))
    described = (*assumptions.declared, *((fact.statement, fact.theorem.conclusion) for fact in state.facts))
    return Premises(assumptions, tuple(hypothesis for hypothesis, _ in lines), described, state)


def _with_conditions(
    assumptions: Assumptions, typed: Sequence[Labelled]
) -> tuple[list[tuple[Labelled, Statement]], list[Theorem]]:
    """Each hypothesis to print, with its unfolded form; and the granted conditions that follow from plain ones."""
    environment = assumptions.environment
    parts: list[Declaration | Statement] = [*assumptions.setting.givens, *assumptions.hypotheses]
    needs = {part: granted_by(part, environment.scope) for part in parts}
    known = [formula for part, formula in (*assumptions.declared, *assumptions.stated) if not needs.get(part)]  # type: ignore[call-overload]
    lines: list[tuple[Labelled, Statement]] = []
    evident: list[Theorem] = []
    for part, hypothesis in zip(parts, [*[None] * len(assumptions.setting.givens), *typed], strict=True):
        for need in needs[part]:
            formula = lower_statement(need, environment)
            if (theorem := _granted_anyway(formula, _bearing_on(formula, known))) is not None:
                evident.append(theorem)
                continue
            if briefly(FALSE, [formula, *_at_small_values(formula)], share=0.05) is not None:
                pairs = sum(isinstance(each, Range) for each in walk(need)) > 1
                cause = f"this has a value only if {to_source(need)}, which cannot hold"
                raise InputError(cause, part.span, _ALL_PAIRS if pairs else None)
            known.append(formula)
            lines.append((Labelled(None, replace(need, span=part.span)), need))
        known += [formula for each, formula in (*assumptions.declared, *assumptions.stated) if each is part]
        if hypothesis and isinstance(part, Statement):
            lines.append((hypothesis, part))
    for statement in (each for each in assumptions.hypotheses if may_lack_values(each, environment.scope)):
        _refuse_without_values(statement, environment, known)
    return lines, evident


def _bearing_on(need: Formula, known: Sequence[Formula]) -> tuple[Formula, ...]:
    """Hypotheses on givens say nothing about all reals or all matrices, as that each definite one is invertible."""

    def names_a_given(formula: Formula) -> bool:
        return any(symbol.sort != "size" for symbol in formula.free)

    if names_a_given(need) or not isinstance(need, Quantifier) or need.open()[0].sort != "real":
        return tuple(known)
    return tuple(filterfalse(names_a_given, known))


@lru_cache(maxsize=64)
def _granted_anyway(need: Formula, known: tuple[Formula, ...]) -> Theorem | None:
    """A failed search is dear, and each later claim of a file would repeat it."""
    return briefly(need, known, effort=2)


def _refuse_without_values(hypothesis: Statement, environment: Environment, known: Sequence[Formula]) -> None:
    """The kernel's `1/0` and `log(-1)` are 0, so `c = 1/0 or c = log(-1)` would prove `c = 0`."""
    formula = lower_statement(with_values(hypothesis, environment.scope), environment)
    absurd = briefly(FALSE, [*known, formula, *_at_small_values(formula)], share=0.05, effort=2)
    if absurd is not None and not absurd.hypotheses.issubset(known):
        mend = "Keep each expression to where it has a value, as in `forall t in R: t != 0 implies 1/t < c`."
        raise InputError("this cannot hold through expressions that have a value", hypothesis.span, mend)


def refuse_unsettled(statement: Statement) -> None:
    """A claim is not rewritten, so each divisor in a conjugate has to be positive as it stands."""
    if with_settled_conjugates(statement, briefly) != statement:
        mend = "Write the function so that each divisor is positive on its domain, as in 1/(-t)."
        raise UndecidedError("the function in a conjugate here has a negative divisor", statement.span, mend)


def _at_small_values(formula: Formula) -> list[Formula]:
    """What a statement about all real numbers says of -1, 0 and 1, where a divisor or a root most often fails."""
    if not isinstance(formula, Quantifier) or not formula.universal or (variable := formula.open()[0]).arity:
        return []
    return [formula.at(as_term(value)) for value in (-1, 0, 1)] if variable.sort == "real" else []


def _refuse_empty_ranges(hypotheses: tuple[Statement, ...], state: State) -> None:
    """The kernel counts an empty maximum as 0, which would change what a hypothesis says."""
    needs = {hypothesis: inner_ranges(hypothesis, state.environment.scope) for hypothesis in hypotheses}
    for need in (need for own in needs.values() for need in own):
        context = state.background.assuming(*(state.lower(other) for other in hypotheses if not needs[other]))
        if attempt(state.lower(need.statement), context, effort=1) is None:
            mend = f"It needs {to_source(need.requirement)}. {_ALL_PAIRS}"
            raise InputError("a range of this maximum or minimum can be empty", need.subject.span, mend)
