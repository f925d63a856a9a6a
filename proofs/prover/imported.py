"""The definitions that a file takes from its imports: those that it uses, and does not have a meaning for itself."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, is_dataclass

from proofs.language.errors import InputError
from proofs.language.functions import given_function
from proofs.language.predefined import predefined
from proofs.language.shapes import FUNCTIONS
from proofs.language.source import to_source
from proofs.language.syntax import (
    COUNTING_FUNCTIONS,
    Call,
    Declaration,
    Definition,
    FunctionParameter,
    Name,
    Node,
    Predicate,
    Range,
)
from proofs.language.trees import called, find_sizes, free_names, free_occurrences, walk
from proofs.meaning.unfolding import unfold
from proofs.prover.steps import Combination

Notation = tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Offer:
    """A definition of another file, with the earlier ones that it can use."""

    definition: Definition
    earlier: tuple[Definition, ...]

    @property
    def plain(self) -> Definition:
        return unfold(self.definition, self.earlier)


@dataclass
class Imported:
    offers: dict[str, list[Offer]] = field(default_factory=dict)
    notation: dict[str, str] = field(default_factory=dict)
    taken: set[str] = field(default_factory=set)

    def add(self, offers: Sequence[Offer], notation: Mapping[str, str]) -> None:
        for offer in offers:
            self.offers.setdefault(offer.definition.name, []).append(offer)
        self.notation = {**notation, **self.notation}

    def needed(self, thing: object, names: Collection[str], known: Sequence[Definition]) -> list[Definition]:
        """The definitions to add for a statement or a proof, each after those that it uses."""
        found: list[Definition] = []
        wanted = set(self.offers).difference(names, (each.name for each in known))
        for name, use in _undefined(thing, wanted) if wanted else ():
            if all(each.name != name for each in found):
                first, *others = self.offers[name]
                if any(other.plain != first.plain for other in others):
                    raise InputError(f"the imports define `{name}` in two ways", use.span, "Define it here.")
                found += _with_parts(first, names, [*known, *found])
        self.taken.update(each.name for each in found)
        return found

    @property
    def looks(self) -> Notation:
        """How the files that defined them print the names that were taken."""
        return tuple((name, look) for name, look in self.notation.items() if name in self.taken)


def _with_parts(offer: Offer, names: Collection[str], known: Sequence[Definition]) -> list[Definition]:
    """The definition after those that it uses. Where this file means something else by one, all are written out."""
    own = {each.name: unfold(each, known[:at]) for at, each in enumerate(known)}
    parts, wanted = [offer.definition], {name for name, _ in _mentions(offer.definition)}
    for at, earlier in reversed(list(enumerate(offer.earlier))):
        if earlier.name not in wanted:
            continue
        if (function := given_function(earlier)) and own.get(earlier.name) != unfold(earlier, offer.earlier[:at]):
            cause = f"the imported `{offer.definition.name}` speaks of a given function, `{to_source(function)}`"
            raise InputError(cause, mend="Declare that function here first.")
        if earlier.name in names or own.get(earlier.name, plain := unfold(earlier, offer.earlier[:at])) != plain:
            parts, wanted = [offer.plain], {name for name, _ in _mentions(offer.plain)}
            break
        if earlier.name not in own:
            parts.insert(0, earlier)
            wanted.update(name for name, _ in _mentions(earlier))
    if hidden := wanted.difference(each.name for each in offer.earlier).intersection(own):
        raise InputError(f"the imported `{offer.definition.name}` means something else by `{min(hidden)}`")
    return parts


def _mentions(tree: Node) -> Iterator[tuple[str, Node]]:
    yield from ((name.text, name) for name in free_occurrences(tree))
    passed = {node.name for node in walk(tree) if isinstance(node, FunctionParameter)}
    for node in walk(tree):
        if (
            isinstance(node, Call | Predicate)
            and (name := node.function if isinstance(node, Call) else node.name) not in passed
        ):
            yield name, node


def _undefined(thing: object, wanted: set[str]) -> list[tuple[str, Node]]:
    """Those that could mean a definition: no size, no function of the language, and nothing that a step names."""
    trees = list(trees_in(thing))
    using = (tree for tree in trees if not wanted.isdisjoint((*free_names(tree), *called(tree))))
    if not (uses := [(name, use) for tree in using for name, use in _mentions(tree) if name in wanted]):
        return []
    binders = (tree for tree in trees if isinstance(tree, Declaration | Definition | Range))
    own = {*find_sizes(trees), *(each.index if isinstance(each, Range) else each.name for each in binders)}
    functions = {*FUNCTIONS, *(each.name for each in predefined())}.difference(COUNTING_FUNCTIONS)
    return [(name, use) for name, use in uses if name not in own and (isinstance(use, Name) or name not in functions)]


def trees_in(thing: object) -> Iterator[Node]:
    if isinstance(thing, Node):
        yield thing
    elif isinstance(thing, tuple | list):
        for part in thing:
            yield from trees_in(part)
    elif is_dataclass(thing) and not isinstance(thing, Combination):
        yield from trees_in(tuple(vars(thing).values()))
