"""Where each constraint of a derived dual comes from, in the primal's own terms."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from proofs.duality.composite.results import Side
from proofs.duality.dual import Derivation
from proofs.duality.elimination.consequences import Consequences
from proofs.duality.elimination.constraints import IndexedRelation
from proofs.duality.elimination.standard_form import StandardForm, rows_of
from proofs.duality.programs import program
from proofs.duality.results import Multiplier
from proofs.language.syntax import Constraint, Expr, Name, Prose
from proofs.language.trees import free_names
from proofs.meaning import goals


def origin(row: IndexedRelation, derived: Derivation, root: StandardForm) -> Prose:
    """A clause such as "it comes from beta0", for a row of the derived dual as it is printed; or nothing."""
    consequences, twins = Consequences(root), {x: goals.twin(x) for x in root.typed.variables}
    wanted = {reading.key for reading in consequences.normal_rows(row.at(twins))}
    environment = program(derived.function.problem).environment
    for constraint, clause in _conditions(derived):
        for own in rows_of(constraint, environment):
            for step in derived.simplifications:
                own = own.at(step.point)
            if next(consequences.normal_rows(own.at(twins))).key in wanted:
                return clause
    return ()


def _conditions(derived: Derivation) -> Iterator[tuple[Constraint, Prose]]:
    for block in derived.function.minimisation.blocks:
        yield from ((constraint, _from_variable(block.names[0], derived)) for constraint in block.constraints)
    signed = (each for each in derived.lagrangian.multipliers if not each.equality)
    for multiplier, sign in zip(signed, derived.lagrangian.signs, strict=True):
        yield sign, _from_multiplier(multiplier, derived)


def _from_variable(name: str, derived: Derivation) -> Prose:
    if (term := _introduced(derived).get(name)) is not None:
        return ("it comes from the term ", term)
    return (
        "it comes from minimising over " if derived.primal.sense == "minimize" else "it comes from maximising over ",
        Name(name),
    )


def _from_multiplier(multiplier: Multiplier, derived: Derivation) -> Prose:
    introduced = _introduced(derived)
    if term := next((introduced[name] for name in free_names(multiplier.constraint) if name in introduced), None):
        return ("it comes from the term ", term)
    constraint = derived.notation.written(replace(multiplier.constraint, label=None))
    return ("it says that the multiplier of ", constraint, " is not negative")


def _introduced(derived: Derivation) -> dict[str, Expr]:
    """For each variable that the primal does not have, the term that it was introduced for."""
    split, terms = derived.split, {}
    sides: list[Side] = [split.objective, *(side for _, own in split.rows for side in own)]
    for side in sides:
        for site in side.sites:
            for link in filter(None, site.links):
                terms[link.declaration.name] = site.use.typed
                sides += [inner for _, inner in link.sides]
    return terms
