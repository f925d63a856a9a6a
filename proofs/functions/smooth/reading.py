"""Find a function of one number in a term: `3*x[i]/(a[i] - x[i])` is 3 times `t/(a - t)`, at `x[i]` and `a[i]`."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any, cast

from proofs.functions.norms import is_norm
from proofs.functions.recognition import Match, recognise
from proofs.functions.spelling import Context, Reading, product_of, summands
from proofs.language import build
from proofs.language.build import ONE, ZERO, compare, constant_of
from proofs.language.folding import call_of
from proofs.language.syntax import (
    Add,
    Call,
    Comparison,
    Conditional,
    Connective,
    Declaration,
    Definition,
    Divide,
    Expr,
    Multiply,
    Name,
    Negate,
    Node,
    Norm,
    Number,
    Power,
    Relation,
    Restricted,
)
from proofs.language.trees import N, children, free_names, fresh_name, map_children, substitute, walk
from proofs.meaning.domain import even_sides

_ELEMENTARY = ("abs", "max", "min", "sqrt", "exp", "log")


@dataclass(frozen=True)
class Surroundings(Context):
    """What the reader may also ask: the user's definitions, and a variable's bounds."""

    definitions: Sequence[Definition]
    bounds: Callable[[Expr], Sequence[Comparison]]
    """Those declared for a member or an entry of a variable, about that very tree."""

    def is_scalar(self, expr: Expr) -> bool:
        return not self.shape(expr)


def uncovered(expr: Expr, around: Surroundings) -> Match | None:
    """The function of one number at this node, unless the built-in functions and their compositions show its shape."""
    if isinstance(expr, Add) and not call_of(expr, around.definitions):
        return _across_terms(list(summands(expr)), around)
    found = _found(expr, around)
    return found.match(around) if found and found.needs_calculus(around) else None


def read(expr: Expr, around: Surroundings) -> Match | None:
    """The function of one number at this node, whatever else it may be read as."""
    found = _found(expr, around)
    return found.match(around) if found else None


@dataclass(frozen=True)
class _Found:
    """`factor*definition(arguments)`."""

    factor: Expr
    definition: Definition
    arguments: tuple[Expr, ...]
    restricted: bool = False
    """The definition itself states a domain."""

    def needs_calculus(self, around: Surroundings) -> bool:
        t, *others = (each.name for each in self.definition.parameters)
        values = dict(zip(others, self.arguments[1:], strict=True))
        own = Context(lambda part: t in free_names(part), lambda each: around.holds(substitute(each, values)))
        # `t^3` is not convex, but `norm(t)^3` is.
        inner = [Name(t), *([Norm(Name(t))] if is_norm(product_of(self.arguments[0], around).sole) else [])]
        bodies = (substitute(cast(Expr, self.definition.body), {t: each}) for each in inner)
        return self.restricted or all(_bend(body, own) is None for body in bodies)

    def match(self, around: Surroundings) -> Match:
        # These need SymPy and FLINT, which a problem with only built-in functions need not wait for.
        from proofs.functions.smooth.record import smooth
        from proofs.functions.smooth.samples import Scalar

        constants = (*self.arguments[1:], *map(Name, free_names(self.definition)))
        named = {f"p{k}": tree for k, tree in enumerate(constants, 1)}
        # A dual that names its conjugate has to say on which side of an even pole that is taken.
        stated = replace(
            self.definition, domain=tuple(dict.fromkeys([*self.definition.domain, *even_sides(self.definition)]))
        )
        function = smooth(Scalar(stated, tuple(conditions_on(named, around.holds)))).function
        return Match(function, Reading(self.arguments[:1], self.factor, constants=tuple(named.items())))


def _found(expr: Expr, around: Surroundings) -> _Found | None:
    product = product_of(expr, around)
    # A given matrix between two vectors that vary is no factor that could be taken out.
    is_mixed = len({around.varies(each) for each in product.factors if not around.is_scalar(each)}) > 1
    inner = None if is_mixed else product.without(product.of(product.constant))
    for factor, core in ((ONE, expr), *([(product.constant, inner.tree)] if inner else [])):
        if (use := _named(core, around)) is not None:
            return _with_bounds(replace(use, factor=factor), around)
    if inner is None or (argument := _argument(inner.tree, around)) is None:
        return None
    body = _regrouped(inner.tree, argument, around)
    return _with_bounds(replace(_unnamed(body, argument, around), factor=product.constant), around)


def _named(expr: Expr, around: Surroundings) -> _Found | None:
    """The use of a definition in which only the first argument varies. Numbers go into the definition."""
    if isinstance(expr, Restricted):
        function, arguments = expr.function, expr.arguments
    elif isinstance(use := call_of(expr, around.definitions), Call):
        function = next(each for each in reversed(around.definitions) if each.name == use.function)
        arguments = use.arguments
    else:
        return None
    parts = [*arguments, *map(Name, free_names(function))]
    if not around.varies(parts[0]) or any(map(around.varies, parts[1:])):
        return None
    inside = [part for part in walk(function.body) if not isinstance(part, Name | Number)]
    if any(each.shape or each.whole for each in function.parameters) or not all(map(_is_arithmetic, inside)):
        return None
    if not all(map(around.is_scalar, parts)):
        return None
    pairs = list(zip(function.parameters, arguments, strict=True))
    numbers = {each.name: tree for each, tree in pairs if constant_of(tree) is not None}
    kept = [(each, tree) for each, tree in pairs if each.name not in numbers]
    domain = tuple(substitute(each, numbers) for each in function.domain)
    plain = Definition(function.name, substitute(function.body, numbers), tuple(each for each, _ in kept), (), domain)
    return _Found(ONE, plain, tuple(tree for _, tree in kept), bool(domain))


def _is_arithmetic(node: Node) -> bool:
    plain = isinstance(node, Add | Negate | Multiply | Divide | Power | Conditional | Comparison | Connective)
    return plain or (isinstance(node, Call) and node.function in _ELEMENTARY)


def _opens(node: Node, around: Surroundings) -> bool:
    """Whether it is arithmetic on numbers, as `w'x` and `norm(v)` are not, nor a choice by the data alone."""
    if isinstance(node, Conditional) and not any(around.varies(x) for x in walk(node.condition) if isinstance(x, Expr)):
        return False
    return _is_arithmetic(node) and all(around.is_scalar(each) for each in children(node) if isinstance(each, Expr))


def _is_linear(node: Node, around: Surroundings) -> bool:
    """Whether it is a linear combination of parts that do not open."""
    if not isinstance(node, Expr):
        return False
    if not around.varies(node) or not _opens(node, around):
        return True
    varying = [each for each in children(node) if isinstance(each, Expr) and around.varies(each)]
    scaled = len(varying) == 1 and (
        isinstance(node, Multiply) or (isinstance(node, Divide) and varying[0] is node.numerator)
    )
    return (scaled or isinstance(node, Add | Negate)) and all(_is_linear(each, around) for each in varying)


def _linear_parts(node: Node, around: Surroundings) -> Iterator[Expr]:
    """The linear parts that vary, each before those inside it."""
    if isinstance(node, Expr) and not around.varies(node):
        return
    if isinstance(node, Expr) and _is_linear(node, around):
        yield node
    if _opens(node, around):
        yield from (part for child in children(node) for part in _linear_parts(child, around))


def _covers(argument: Expr, node: Node, around: Surroundings) -> bool:
    if node == argument or (isinstance(node, Expr) and not around.varies(node)):
        return True
    return _opens(node, around) and all(_covers(argument, child, around) for child in children(node))


def _regrouped(node: N, argument: Expr, around: Surroundings) -> N:
    """With a product that is the argument as one factor wherever it stands: `w*(nu*c)` for `nu*w*c`."""
    if not isinstance(argument, Multiply) or not _opens(node, around):
        return node
    if isinstance(node, Multiply | Divide) and not _covers(argument, node, around):
        own = product_of(node, around)
        rest = own.without(own.of(argument))
        if rest and rest.divisors == own.divisors and not rest.varying:
            return cast(N, Multiply(rest.tree, argument))
    return map_children(node, lambda child: _regrouped(child, argument, around))


def _argument(expr: Expr, around: Surroundings) -> Expr | None:
    """The largest linear part through which alone the expression varies; or a variable, if that has bounds."""
    if _is_linear(expr, around):
        return None
    parts = dict.fromkeys(_linear_parts(expr, around))
    covering = [part for part in parts if _covers(part, _regrouped(expr, part, around), around)]
    return next((part for part in covering if around.bounds(part)), covering[0] if covering else None)


@dataclass
class _Parameters:
    """Names for the argument, and for each constant that arithmetic does not take apart."""

    names: list[tuple[Expr, str]]
    around: Surroundings
    taken: Sequence[str] = ()

    def general(self, node: Node) -> Node:
        if isinstance(node, Expr) and (name := dict(reversed(self.names)).get(node)):
            return Name(name)
        if isinstance(node, Expr) and not isinstance(node, Number) and not _opens(node, self.around):
            name = fresh_name([*free_names(node), "a"][0], [*self.taken, *(name for _, name in self.names)])
            self.names.append((node, name))
            return Name(name)
        return replace(map_children(node, self.general), span=None)

    def of(self, found: _Found, **changes: Any) -> _Found:
        function = replace(found.definition, parameters=tuple(Declaration(name) for _, name in self.names), **changes)
        return replace(found, definition=function, arguments=tuple(tree for tree, _ in self.names))


def _unnamed(expr: Expr, argument: Expr, around: Surroundings) -> _Found:
    parameters = _Parameters([(argument, "t")], around)
    return parameters.of(_Found(ONE, Definition("phi", cast(Expr, parameters.general(expr))), ()))


def _with_bounds(found: _Found, around: Surroundings) -> _Found:
    """With the bounds that its argument is declared with, as the function's domain."""
    function = found.definition
    names = list(zip(found.arguments, (each.name for each in function.parameters), strict=True))
    parameters = _Parameters(names, around, free_names(function))
    bounds = [parameters.general(bound) for bound in around.bounds(found.arguments[0])]
    return parameters.of(found, domain=tuple(dict.fromkeys([*function.domain, *bounds]))) if bounds else found


def conditions_on(constants: dict[str, Expr], holds: Callable[[Comparison], bool]) -> Iterator[Comparison]:
    """How each constant is known to compare with 0, with 1, with 2 and with the others."""
    numbers = [(each, each) for each in (ZERO, ONE, build.number(2))]
    named = [(Name(name), tree) for name, tree in constants.items()]
    for (name, tree), (other, its) in [*((a, b) for a in named for b in numbers), *combinations(named, 2)]:
        orders: list[Relation] = [">", "<", ">=", "<=", "!="]
        if relation := next((each for each in orders[: 4 + (other == ZERO)] if holds(compare(tree, each, its))), None):
            yield compare(name, relation, other)


def _across_terms(terms: list[Expr], around: Surroundings) -> Match | None:
    """Terms in one argument that are convex only together, as in `t^2 - log(1 + t^2)`."""
    groups: dict[Expr, list[Expr]] = {}
    for term in (term for term in terms if not _is_linear(term, around)):
        if parts := [part for part in _linear_parts(term, around) if _covers(part, term, around)]:
            groups.setdefault(min(parts, key=lambda part: len([*walk(part)])), []).append(term)
    for group in groups.values():
        found = _found(build.add(*group), around) if len(group) > 1 else None
        if found and found.needs_calculus(around) and not _bend_alike(group, around):
            match, rest = found.match(around), build.add(*(term for term in terms if term not in group))
            return replace(match, reading=replace(match.reading, rest=rest))
    return None


def _bend_alike(terms: list[Expr], around: Surroundings) -> bool:
    """Whether each term seems convex by itself, or each concave, so that each can have its own conjugate."""
    signs = set()
    for match in (read(term, around) for term in terms):
        if not (match and match.function.smooth and match.function.smooth.scalar.is_plausible):
            return False
        signs.add(match.function.sign * _sign(match.reading.factor, around))
    return len(signs) == 1


def _sign(constant: Expr, context: Context) -> int:
    if (value := constant_of(constant)) is not None:
        return 1 if value >= 0 else -1
    return 1 if context.holds(compare(constant, ">=", ZERO)) or not context.holds(compare(constant, "<=", ZERO)) else -1


def _bend(expr: Expr, context: Context) -> int | None:
    """1 if the rules of composition show it convex, -1 if concave, 0 if it is affine, and else `None`."""
    if isinstance(expr, Name) or not context.varies(expr):
        return 0
    if (match := recognise(expr, context)) is not None:
        function, reading = match.function, match.reading
        for position, argument in enumerate(reading.arguments):
            inner, kind = _bend(argument, context), function.monotonicity[position]
            follows = kind and inner == function.direction(position) and _may_compose(kind, argument, context)
            if inner != 0 and not follows:
                return None
        return _together([function.sign * _sign(reading.factor, context), _bend(reading.rest, context)])
    if isinstance(expr, Add):
        return _together([_bend(term, context) for term in expr.terms])
    product = product_of(expr, context)
    inner = _bend(product.sole, context) if product.sole and product.sole != expr else None
    return inner and inner * _sign(product.constant, context)


def _may_compose(kind: str, argument: Expr, context: Context) -> bool:
    """A function that grows with the magnitude of its argument needs one that is not negative."""
    if kind != "with magnitude":
        return True
    terms = [term for term in summands(argument) if context.varies(term) or _sign(term, context) < 0]
    return all((match := recognise(term, context)) and match.function.nonnegative for term in terms)


def _together(bends: list[int | None]) -> int | None:
    curved = set(bends) - {0}
    return curved.pop() if len(curved) == 1 else None if curved else 0
