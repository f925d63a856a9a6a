"""The facts that a tactic may use."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from functools import lru_cache
from typing import Any, TypeVar

from proofs.kernel import Formula, Operand, Relation, Symbol, Theorem, assume, computed, conjunct, conjuncts, within
from proofs.tactics.budget import spend
from proofs.tactics.clauses import Clause, clauses_of

T = TypeVar("T")
_NEW: Any = object()

# The same theorem for the same formula, so that its clauses are worked out once.
_assumed = lru_cache(maxsize=1024)(assume)


class Context:
    """An immutable list of facts, which remembers what has been worked out from them."""

    def __init__(self, parent: Context | None = None, added: tuple[Theorem, ...] = ()) -> None:
        self.parent, self.added = parent, added
        self.facts: tuple[Theorem, ...] = (parent.facts if parent else ()) + added
        self._memory: dict[Hashable, Any] = {}

    def knowing(self, *theorems: Theorem) -> Context:
        return Context(self, theorems) if theorems else self

    def assuming(self, *formulas: Formula) -> Context:
        return self.knowing(*map(_assumed, formulas))

    def within(self, index: Symbol, low: Operand, high: Operand) -> Context:
        return self.assuming(*conjuncts(within(index(), low, high)))

    def lookup(self, formula: Formula) -> Theorem | None:
        """The fact that is this formula, or has it as a conjunct."""
        fact = self._stated.get(formula)
        return fact if fact is None or fact.conclusion == formula else conjunct(fact, formula)

    def lineage(self) -> Iterator[Context]:
        context: Context | None = self
        while context is not None:
            yield context
            context = context.parent

    def remember(self, key: Hashable, work: Callable[[], T], final: Callable[[T], bool] | None = None) -> T | None:
        """The result of `work`, done once; work that needs itself gets `None`. An ancestor's serves if `final`."""
        result: T | None = self._memory.get(key, _NEW)
        if result is _NEW:
            spend()
            self._memory[key] = None
            found = self._inherited(key, final) if final else None
            try:
                result = self._memory[key] = work() if found is None else found
            except BaseException:
                del self._memory[key]
                raise
        return result

    def _inherited(self, key: Hashable, final: Callable[[T], bool]) -> T | None:
        context = self
        while context := context.parent:  # type: ignore[assignment]
            result: T | None = context._memory.get(key)
            if result is not None and final(result):
                return result
        return None

    @computed
    def free(self) -> frozenset[Symbol]:
        """The symbols of the facts and of their hypotheses. Any other is arbitrary in what is proved from them."""
        own = (formula.free for fact in self.added for formula in (fact.conclusion, *fact.hypotheses))
        return (self.parent.free if self.parent else frozenset()).union(*own)

    @computed
    def _stated(self) -> dict[Formula, Theorem]:
        own = {part: fact for fact in self.added for part in (*conjuncts(fact.conclusion), fact.conclusion)}
        return self.parent._stated | own if self.parent else own

    @computed
    def own_clauses(self) -> tuple[Clause, ...]:
        return tuple(clause for fact in self.added for clause in clauses_of(fact))

    @computed
    def relations(self) -> tuple[Theorem, ...]:
        """The facts that are single comparisons."""
        own = tuple(clause.theorem for clause in self.own_clauses if _is_relation(clause))
        return (self.parent.relations if self.parent else ()) + own

    @computed
    def universals(self) -> tuple[Clause, ...]:
        own = tuple(clause for clause in self.own_clauses if clause.variables)
        return (self.parent.universals if self.parent else ()) + own

    @computed
    def alternatives(self) -> tuple[Clause, ...]:
        """The other facts: disjunctions, statements that something exists, and false."""
        own = tuple(clause for clause in self.own_clauses if not clause.variables and not _is_relation(clause))
        return (self.parent.alternatives if self.parent else ()) + own


def _is_relation(clause: Clause) -> bool:
    return not clause.variables and len(clause.literals) == 1 and isinstance(clause.literals[0], Relation)
