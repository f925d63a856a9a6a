"""The sizes, givens, hypotheses and definitions at one place in a proof file. Each is checked as it is added."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import reduce

from proofs.language.build import ONE, standing_for
from proofs.language.errors import InputError
from proofs.language.families_of_sizes import with_families_of_sizes
from proofs.language.functions import gradient_of
from proofs.language.scope import Scope
from proofs.language.shapes import check_shapes
from proofs.language.syntax import (
    Constraint,
    Declaration,
    Definition,
    Name,
    Node,
    Predicate,
    Range,
    Setting,
    Signature,
    Statement,
)
from proofs.language.trees import find_sizes, free_names
from proofs.meaning.unfolding import check_whole_arguments, unfold
from proofs.prover.recursion import as_hypotheses, by_family, check_well_founded, family_of
from proofs.prover.steps import Labelled
from proofs.reading.checking import check_indices, check_limits, check_setting
from proofs.reading.definitions import as_property, check_definition, check_new_name, check_order
from proofs.reading.recursion import defined_name, equations_in, is_step


@dataclass(frozen=True)
class InForce:
    """What holds for the claims from one place in a file on."""

    sizes: tuple[str, ...] = ()
    givens: tuple[Declaration, ...] = ()
    hypotheses: tuple[Labelled, ...] = ()
    definitions: tuple[Definition, ...] = ()
    unfolded_givens: tuple[Declaration, ...] = ()
    unfolded_hypotheses: tuple[Statement, ...] = ()

    @property
    def scope(self) -> Scope:
        return Scope(self.sizes).declare(*self.unfolded_givens).assume(*self.unfolded_hypotheses)

    def with_sizes_of(self, *nodes: Node) -> InForce:
        return replace(self, sizes=find_sizes([*self.unfolded_givens, *nodes], self.sizes))

    def given(self, givens: list[Declaration]) -> InForce:
        known = {*self.scope.names, *(each.name for each in self.definitions)}
        givens = list(with_families_of_sizes(givens, known=known))
        computed = set(map(defined_name, equations_in(self.unfolded_hypotheses)))
        for given in givens:
            check_new_name(given.name, given, self.scope, self.definitions)
            for name in computed.intersection(free_names(unfold(given, self.definitions))):
                cause = f"a declaration cannot use `{name}`, which is defined by recursion"
                raise InputError(cause, given.span, "Put the condition under `assume`.")
        unfolded = (*self.unfolded_givens, *(unfold(given, self.definitions) for given in givens))
        wider = replace(self, givens=(*self.givens, *givens), unfolded_givens=unfolded).with_sizes_of()
        check_setting(Setting(wider.sizes, unfolded))
        for given in givens:
            check_whole_arguments(given, wider.scope, self.definitions)
        return wider

    def assuming(self, hypotheses: list[Labelled], range_ends: Collection[str]) -> InForce:
        """With more hypotheses. `n >= 2` can come before the range that shows `n` to be a size."""
        labels = [hypothesis.label for hypothesis in self.hypotheses]
        for hypothesis in hypotheses:
            if hypothesis.label is not None and hypothesis.label in labels:
                raise InputError(f"the label `{hypothesis.label}` is already in use", hypothesis.statement.span)
            labels.append(hypothesis.label)
        unfolded = [unfold(hypothesis.statement, self.definitions) for hypothesis in hypotheses]
        ahead = [Range("", ONE, Name(name)) for each in unfolded for name in free_names(each) if name in range_ends]
        wider = self.with_sizes_of(*unfolded, *ahead)
        for hypothesis, statement in zip(hypotheses, unfolded, strict=True):
            check_limits(statement)
            check_shapes(statement, wider.scope)
            check_whole_arguments(hypothesis.statement, wider.scope, self.definitions)
        wider = replace(
            wider,
            hypotheses=(*self.hypotheses, *hypotheses),
            unfolded_hypotheses=(*self.unfolded_hypotheses, *unfolded),
        )
        for statement in unfolded:
            check_indices(statement, wider.scope)
        return wider

    def with_function(self, function: Signature, properties: Sequence[Predicate]) -> InForce:
        """With a given function `f`. Each property is a hypothesis, such as `f_convex`."""
        wider, by_name = self.defining(standing_for(function)), {each.name: each for each in properties}
        if len(by_name) < len(properties) or (properties and function.values.sizes):
            raise InputError("a function has each property once, and only if its values are numbers", function.span)
        if said := by_name.get("differentiable") or by_name.get("smooth"):
            by_name = {"differentiable": Predicate("differentiable", said.arguments[:1], span=said.span), **by_name}
            wider = wider.defining(standing_for(gradient_of(function)))
        for each in (each for each in by_name.values() if any(each.name == own.name for own in wider.definitions)):
            raise InputError(f"`{each.name}` has a meaning of its own in this file", each.span, "Rename that one.")
        return wider.assuming([Labelled(f"{function.name}_{name}", each) for name, each in by_name.items()], ())

    def recursively(self, equations: Sequence[Constraint], between: Sequence[Definition]) -> InForce:
        """With families defined by recursion. The equations of `x` are the hypotheses `x_start` and `x_step`."""
        for definition in between:
            check_order(definition, [part for each in equations for part in (each.ranges if is_step(each) else [each])])
        unfolded = [unfold(each, self.definitions) for each in equations]
        wider = sized = self.with_sizes_of(*unfolded)
        for own in by_family(unfolded).values():
            wider = wider.given([family_of(own, wider.scope)])
        families = wider.unfolded_givens[len(self.givens) :]
        wider = reduce(InForce.defining, between, wider).assuming(as_hypotheses(equations), ())
        unfolded = [unfold(each, wider.definitions) for each in equations]
        check_well_founded(families, unfolded, replace(sized, sizes=wider.sizes).scope)
        return wider

    def defining(self, definition: Definition) -> InForce:
        definition = as_property(definition, self.definitions)
        wider = self.with_sizes_of(unfold(definition, self.definitions))
        check_definition(definition, wider.scope, self.definitions)
        check_order(definition, [*self.givens, *(each.statement for each in self.hypotheses)])
        return replace(wider, definitions=(*self.definitions, definition))
