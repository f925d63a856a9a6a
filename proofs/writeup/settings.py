"""The sentences that introduce a claim's names: `Let f be convex`, `Write ...` and `Define x by ...`."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from proofs.language.build import ONE
from proofs.language.functions import PROPERTIES, differentiated, given_function
from proofs.language.syntax import (
    Declaration,
    Definition,
    Distribution,
    Name,
    Number,
    Predicate,
    Range,
    Signature,
    Statement,
)
from proofs.language.trees import bound_name
from proofs.prover.steps import Labelled
from proofs.reading.recursion import defined_name, equations_in
from proofs.writeup.arguments import mentioned
from proofs.writeup.definitions import defining
from proofs.writeup.document import Inline
from proofs.writeup.sentences import Passage, declared, series, sizes_phrase

Given = Declaration | Definition
"""A given function is kept as a definition that stands for it."""


@dataclass(frozen=True)
class Recursion:
    """The starts and the steps of some families, and the definitions between those that use them."""

    families: tuple[Declaration, ...]
    equations: tuple[Labelled, ...]
    between: tuple[Definition, ...]

    @property
    def lines(self) -> list[Labelled]:
        starts, steps = self.equations[: len(self.families)], self.equations[len(self.families) :]
        return [*starts, *(Labelled(None, defining(each)) for each in self.between), *steps]


def recursive_name(hypothesis: Labelled) -> str | None:
    return next(map(defined_name, equations_in([hypothesis.statement])), None)


def recursions(hypotheses: Sequence[Labelled]) -> Iterator[tuple[Labelled, ...]]:
    """The equations of each group of families that are defined together. A family has a start and a step."""
    group: list[Labelled] = []
    for hypothesis in filter(recursive_name, hypotheses):
        group.append(hypothesis)
        if len(group) == 2 * len(set(map(recursive_name, group))):
            yield tuple(group)
            group = []


def used_by(thing: object, definitions: Sequence[Definition], full: bool = True) -> list[Definition]:
    """The definitions that it mentions, and those that they are made from."""
    seen, found = mentioned(thing, full), []
    for definition in reversed(definitions):
        if definition.name in seen:
            found.append(definition)
            seen |= mentioned(definition)
    return found[::-1]


def in_order(
    definitions: Sequence[Definition], givens: Sequence[Declaration], hypotheses: Sequence[Labelled]
) -> Iterator[Definition | Recursion]:
    """The definitions and the recursions among the hypotheses, each after what it uses."""
    waiting, families = list(definitions), {given.name: given for given in givens}
    for equations in recursions(hypotheses):
        names, parts = dict.fromkeys(filter(None, map(recursive_name, equations))), used_by(equations, waiting)
        between = [each for each in parts if mentioned((each, *used_by(each, parts))).intersection(names)]
        yield from (each for each in parts if each not in between)
        yield Recursion(tuple(families[name] for name in names), equations, tuple(between))
        waiting = [each for each in waiting if each not in parts]
    yield from waiting


def given_functions(definitions: Sequence[Definition]) -> list[Definition]:
    """A gradient comes with its function, and is not one of these."""
    return [each for each in definitions if given_function(each) and not differentiated(each.name)]


def adjective(hypothesis: Labelled, definitions: Sequence[Definition]) -> tuple[str, Predicate] | None:
    """The given function of which the hypothesis says one word, such as `convex` or `L-smooth`, and that property."""
    match hypothesis.statement:
        case Predicate(word, (Name(function), *constants)) as said if word in PROPERTIES:
            is_built_in = all(each.name != word for each in definitions)
            is_given = any(each.name == function for each in given_functions(definitions))
            if is_built_in and is_given and all(isinstance(each, Name | Number) for each in constants):
                return function, said
    return None


def _adjectives(properties: Sequence[Predicate]) -> tuple[Inline, ...]:
    """A smooth function is differentiable, so that goes without saying."""
    is_smooth = any(each.name == "smooth" for each in properties)
    said = (each for each in properties if not (is_smooth and each.name == "differentiable"))
    return series(
        (*(piece for constant in each.arguments[1:] for piece in (constant, "-")), each.name.replace("_", " "))
        for each in said
    )


def declare(
    givens: Sequence[Given], sizes: Sequence[str], properties: Mapping[str, Sequence[Predicate]], passage: Passage
) -> None:
    """One sentence for new givens and sizes, and for the properties of functions, new or not."""
    functions = {each.name: own for each in givens if isinstance(each, Definition) and (own := given_function(each))}
    numbers = [each for each in givens if isinstance(each, Declaration)]
    shaping = [size for size in sizes if size in mentioned((*numbers, *functions.values()))]
    alone = [size for size in sizes if size not in shaping]
    special = {each: words for each in numbers if (words := _in_words(each))}
    plain = [each for each in numbers if each not in special]
    bare: list[Signature] = [each for name, each in functions.items() if name not in properties]
    whole = " be positive whole numbers" if len(alone) > 1 else " be a positive whole number"
    clauses: list[tuple[Inline, ...]] = [(*series(map(Name, alone)), whole)] if alone else []
    clauses += [declared(plain)] if plain else []
    clauses += special.values()
    clauses += [(*series(bare), " be functions" if len(bare) > 1 else " be a function")] if bare else []
    clauses += [(functions.get(name, Name(name)), " be ", *_adjectives(own)) for name, own in properties.items()]
    if len(givens) > 3:
        passage.close()
    for position, clause in enumerate(clauses, 1):
        passage.say("Let " if position == 1 else ", and let " if position == len(clauses) else ", let ", *clause)
    if clauses:
        passage.say(*((", where ", *sizes_phrase(shaping)) if shaping else ()), ".")


def _in_words(given: Declaration) -> tuple[Inline, ...]:
    if isinstance(given, Distribution) and not given.ranges:
        return Name(given.name), " be a distribution on ", Range("", ONE, given.shape[0])
    return (replace(given, matrix=None), f" be {given.matrix}") if given.matrix else ()


def define(definitions: Sequence[Definition], passage: Passage) -> None:
    for is_property, run in groupby(definitions, lambda each: isinstance(each.body, Statement)):
        alike = list(run)
        if not is_property:
            passage.say("Write")
            passage.show([defining(each) for each in alike])
        for each in alike:
            if isinstance(each.body, Statement):
                parameters = tuple(Name(bound_name(parameter)) for parameter in each.parameters)
                passage.say("We say that ", Predicate(each.name, parameters), " when")
                passage.tell(each.body)
