"""What every printer needs done first: detail chosen, labels numbered, and the look of each name settled."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, is_dataclass, replace
from typing import Any, Literal, cast

from proofs.language.errors import InputError
from proofs.language.shapes import FUNCTIONS
from proofs.language.syntax import (
    Abstract,
    Call,
    Comparison,
    Declaration,
    FunctionParameter,
    Name,
    Node,
    Predicate,
    Problem,
    Quantified,
    Signature,
    Subscript,
)
from proofs.language.trees import all_names, walk
from proofs.writeup.definitions import with_definitions
from proofs.writeup.document import (
    Block,
    Chain,
    Display,
    Document,
    Figure,
    Link,
    Paragraph,
    Program,
    Proof,
    Reference,
    Result,
    Routine,
    Scope,
    Table,
)
from proofs.writeup.mathematics import plain
from proofs.writeup.mathematics.expressions import Style, application, expression
from proofs.writeup.mathematics.marks import Glyph, Line
from proofs.writeup.mathematics.names import literal_notation, own_looks
from proofs.writeup.mathematics.statements import is_worded

Detail = Literal["normal", "full"]
Named = Name | Subscript | Call | Predicate | Abstract
Labelled = Display | Chain | Program | Result | Table | Figure


@dataclass(frozen=True)
class Target:
    """What a reference points at. A formula's `kind` is empty."""

    kind: str
    number: int

    def __str__(self) -> str:
        return f"{self.kind} {self.number}" if self.kind else f"({self.number})"


@dataclass(frozen=True)
class Prepared:
    """A document with no `Routine` in it, where every numbered block has a label that no other has."""

    title: str | None
    body: Scope
    targets: dict[str, Target]


def prepare(document: Document, detail: Detail = "normal") -> Prepared:
    numbering = _Numbering()
    body = numbering.scope(_named(Scope(_shown(document.blocks, detail))), {})
    return Prepared(document.title, body, numbering.targets)


def contents(thing: object, scopes: bool = True) -> Iterator[object]:
    """Everything in a block, in reading order, down to its formulas. Inner scopes are entered only on request."""
    if isinstance(thing, tuple):
        for part in thing:
            yield from contents(part, scopes)
        return
    yield thing
    if is_dataclass(thing) and not isinstance(thing, Node) and (scopes or not isinstance(thing, Scope)):
        yield from contents(tuple(vars(thing).values()), scopes)


def style_within(scope: Scope, outer: Style) -> Style:
    """The style of a scope's formulas, in which no two different things print alike."""
    roots = dict.fromkeys(thing for thing in contents(scope.body, scopes=False) if isinstance(thing, Node))
    nodes = [node for root in roots for node in walk(root)]
    notation = dict(outer.notation) | {k: v for root in roots if isinstance(root, Problem) for k, v in root.notation}
    declared = [node for node in nodes[::-1] if isinstance(node, Declaration)]
    declared += (FunctionParameter(node.name, shape=node.values.sizes) for node in nodes if isinstance(node, Signature))
    ranks = Counter(name for name, _ in {(each.name, len(each.ranges) + len(each.shape)) for each in declared})
    declarations = dict(outer.declarations) | {each.name: each for each in declared if ranks[each.name] == 1}
    reals = outer.reals.union((each.name for each in declared if not each.whole), filter(None, map(_defined, roots)))
    style = replace(outer, notation=notation | dict(scope.notation), declarations=declarations, reals=reals)
    _refuse_names_alike(scope, style)
    # `f1(a + b)` can be a value of the function `f1`, or a product with the number `f_1`.
    functions = [each.name for each in declared if isinstance(each, FunctionParameter)]
    functions += (each.function for each in nodes if isinstance(each, Call) and each.function not in FUNCTIONS)
    nodes += (Name(each) for each in functions if each not in style.notation)
    # A name gives up its notation first, and then its spelling, as `x1` does beside `x[1]`.
    for _ in range(2):
        alike = [each for names in _alike(nodes, style) for each in names[1:]]
        spelled = {each: literal_notation(each) for each in alike if each not in style.notation}
        style = replace(style, notation={k: v for k, v in style.notation.items() if k not in alike} | spelled)
    return style


def _defined(formula: Node) -> str | None:
    """The name that it may define: `c` for `c = 1/2`, and for `c[i] = i/2 for i in 1..n`."""
    match formula:
        case Quantified(body=body):
            return _defined(body)
        case Comparison([Name(name) | Subscript(Name(name)) | Call(name), _], ["="]):
            return name
    return None


def _alike(nodes: Iterable[Node], style: Style) -> list[list[str]]:
    """The groups of names that print alike. In each, the one that may keep its look is first."""
    users: dict[Line | str, set[str]] = defaultdict(set)
    for node in dict.fromkeys(node for node in nodes if isinstance(node, Named)):
        base = node.base if isinstance(node, Subscript) else node
        if isinstance(node, Call | Abstract) and node.conjugate:
            text = node.function if isinstance(node, Call) else node.function.name
            starred = application(text, (), style, conjugate=True)
            users[plain.source(starred) if style.place == "terminal" else starred].add(text)
        if isinstance(base, Name) and isinstance(node, Name | Subscript):
            line = expression(node, style)
            users[plain.source(line) if style.place == "terminal" else line].add(base.text)
        elif isinstance(node, Call | Predicate):
            text = node.function if isinstance(node, Call) else node.name
            notation = style.notation.get(text, "")
            if is_worded(notation):
                users[notation].add(text)
                continue
            head = (*application("tr" if text == "trace" and not notation else text, (), style), Glyph("("))
            users[plain.source(head) if style.place == "terminal" else head].add(text)
    groups = (names for names in users.values() if len(names) > 1)
    return [sorted(names, key=lambda each: (each in style.notation, len(each), each)) for names in groups]


def _refuse_names_alike(scope: Scope, style: Style) -> None:
    """Refuse a notation that gives two of the author's names one look in one statement."""
    if not style.notation:
        return
    problems = [thing for thing in contents(scope.body, scopes=False) if isinstance(thing, Problem)]
    for block in (block for block in scope.body if not isinstance(block, Scope)):
        nodes = [node for thing in contents(block) if isinstance(thing, Node) for node in walk(thing)]
        for names in _alike(nodes, replace(style, place="display")):
            own = [each for each in names if not problems or each in style.notation or each in all_names(problems[0])]
            if len(own) > 1 and own[-1] in style.notation:
                cause = f"`{own[0]}` and `{own[-1]}` print alike"
                raise InputError(cause, mend=f"Give `{own[-1]}` another look under `notation`.")


def _named(scope: Scope) -> Scope:
    body = tuple(_named(block) if isinstance(block, Scope) else block for block in scope.body)
    nodes = [thing for thing in contents(body, scopes=False) if isinstance(thing, Node)]
    own = own_looks(each for node in nodes if isinstance(node, Problem) for each in node.setting.definitions)
    return replace(scope, body=with_definitions(body, nodes), notation=(*own, *scope.notation))


def _shown(blocks: tuple[Block, ...], detail: Detail) -> tuple[Block, ...]:
    shown: list[Block] = []
    for block in blocks:
        if isinstance(block, Routine):
            shown += _shown(block.body, detail) if detail == "full" else ()
        elif isinstance(block, Scope | Result | Proof):
            shown.append(replace(block, body=_shown(block.body, detail)))
        elif isinstance(block, Paragraph) and block.lead:
            shown.append(replace(block, lead=block.lead.removesuffix(".")))
        elif isinstance(block, Chain) and detail != "full":
            shown.append(replace(block, links=_folded(block.links)))
        else:
            shown.append(block)
    return tuple(shown)


def _folded(links: tuple[Link, ...]) -> tuple[Link, ...]:
    """Merge each routine link with the next, under the relation that the two imply."""
    folded: list[Link] = []
    for link in links:
        if folded and folded[-1].routine and (relation := _composed(folded[-1].relation, link.relation)):
            earlier = folded.pop()
            reason = link.reason if not link.routine else earlier.reason or link.reason
            link = replace(link, relation=relation, reason=reason or earlier.reason)
        folded.append(link)
    return tuple(folded)


def _composed(first: str, second: str) -> str | None:
    if "=" in (first, second):
        return second if first == "=" else first
    return min(first, second, key=len) if first[0] == second[0] != "!" else None


@dataclass
class _Numbering:
    targets: dict[str, Target] = field(default_factory=dict)
    counts: Counter[str] = field(default_factory=Counter)
    taken: Counter[str] = field(default_factory=Counter)

    def unique(self, label: str) -> str:
        stem = re.sub(r"[^A-Za-z0-9]+", "-", label)[:40]
        self.taken[stem] += 1
        return stem if self.taken[stem] == 1 else f"{stem}--{self.taken[stem]}"

    def scope(self, scope: Scope, outer: Mapping[str, str]) -> Scope:
        """Results keep their labels in the scopes around them; other labels are seen only from within."""
        own = [block for block in contents(scope.body, scopes=False) if isinstance(block, Labelled)]
        local = [block.label for block in own if block.label and not isinstance(block, Result)]
        local += [label for block in own if isinstance(block, Display) for label in block.labels if label]
        results = [block.label for block in contents(scope.body) if isinstance(block, Result) and block.label]
        fresh = dict.fromkeys(local + [label for label in results if label not in outer])
        keys = dict(outer) | {label: self.unique(label) for label in fresh}
        return replace(scope, body=self.renamed(scope.body, keys))

    def renamed(self, thing: Any, keys: Mapping[str, str]) -> Any:
        if isinstance(thing, tuple):
            return tuple(self.renamed(part, keys) for part in thing)
        if isinstance(thing, Scope):
            return self.scope(thing, keys)
        if isinstance(thing, Reference):
            if thing.label not in keys:
                raise ValueError(f"no block that is shown has the label {thing.label!r}")
            return Reference(keys[thing.label])
        if not is_dataclass(thing) or isinstance(thing, Node | type):
            return thing
        return replace(cast(Any, thing), **self.fields(thing, keys))

    def fields(self, thing: object, keys: Mapping[str, str]) -> dict[str, Any]:
        numbers: dict[str, Any] = {}
        if isinstance(thing, Labelled):
            kind = thing.kind if isinstance(thing, Result) else type(thing).__name__
            if thing.label or isinstance(thing, Result) or (isinstance(thing, Table) and thing.caption):
                formula = isinstance(thing, Display | Chain | Program)
                numbers["label"] = self.numbered(thing.label or kind.lower(), "" if formula else kind, keys)
        if isinstance(thing, Display):
            numbers["labels"] = tuple(label and self.numbered(label, "", keys) for label in thing.labels)
        return {name: self.renamed(value, keys) for name, value in vars(thing).items()} | numbers

    def numbered(self, label: str, kind: str, keys: Mapping[str, str]) -> str:
        """Where blocks share a label, it refers to the first."""
        key = keys.get(label)
        if key is None or key in self.targets:
            key = self.unique(label)
        counter = kind if kind in ("", "Table", "Figure") else "Result"
        self.counts[counter] += 1
        self.targets[key] = Target(kind, self.counts[counter])
        return key
