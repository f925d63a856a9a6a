"""What is left to prove at each step, as far as the wording of a proof needs to know it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from proofs.language.build import compare
from proofs.language.syntax import Connective, Expr, Name, Quantified, Statement
from proofs.language.trees import bound_name, free_names
from proofs.prover import steps
from proofs.writeup.document import Formula, Text


@dataclass(frozen=True)
class Goal:
    statement: Statement | None
    """`None` once a step has looked inside a defined property."""
    name: Text | None = None
    """How to refer to it, unless it is the claim of the result."""
    halfway: bool = False
    """One direction of the equivalence has been shown."""

    def after(self, step: steps.Step) -> Goal:
        match step, self.statement:
            case steps.Fix(opened) | steps.Take(opened), Quantified(_, binders, body) as whole:
                rest = binders[len(opened) :]
                left = replace(whole, binders=rest) if rest else body
                return replace(self, statement=left if len(opened) <= len(binders) else None)
            case steps.Suppose(_, False), Connective("implies", (_, conclusion)):
                return replace(self, statement=conclusion)
            case steps.Fix() | steps.Take() | steps.Suppose(), _:
                return replace(self, statement=None)
            case steps.Have(fact), _ if self.has_direction(fact.statement):
                return replace(self, halfway=True)
        return self

    def has_direction(self, statement: Statement) -> bool:
        """Whether the goal is an equivalence, and the statement one of its two implications."""
        match self.statement, statement:
            case Connective("iff", sides), Connective("implies", parts):
                return set(sides) == set(parts)
        return False

    def chosen(self, witnesses: Sequence[Expr]) -> list[Formula]:
        """`t = a/b` for the witness `a/b` of the goal `exists t`."""
        binders = self.statement.binders if isinstance(self.statement, Quantified) else ()
        names = [bound_name(binder) for binder in binders]
        if len(names) < len(witnesses):
            return list(witnesses)
        return [
            witness if name in free_names(witness) else compare(Name(name), "=", witness)
            for name, witness in zip(names, witnesses, strict=False)
        ]
