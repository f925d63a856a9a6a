"""Real-valued terms, which exist only in normal form.

A term is a polynomial with rational coefficients. Its atoms are entries of families and of function symbols, calls of
fixed functions, and folds (sum, max, prod, vector) over `1..count`. Each normal form has one object. Two terms that
are equal as Python values are equal for all values of their symbols; the converse can fail.

A function symbol takes reals. To take a vector it takes the fold `vector`, which is a real that codes the entries in
range: for each length fix a one-to-one map from lists to reals, the identity at length 1. A matrix is a vector of rows.

Bound indices are nameless: a binder numbers its own from just above the highest number bound inside it. So a closed
term looks the same wherever it stands, and renaming an index changes nothing.

A family has a value at every whole index, and every function is total (see `FUNCTIONS`). Whether a user's expression
is defined is a separate formula, which the language writes down.
"""

from __future__ import annotations

import itertools
import math
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache, partial
from operator import attrgetter
from typing import Any, Generic, Literal, NoReturn, TypeVar, get_args
from weakref import WeakValueDictionary, ref

MAX_PRODUCT = 100_000
MAX_POWER = 64
MAX_LINKED_INDICES = 12
MAX_KEY = 200_000
MAX_ORDERINGS = 720

Sort = Literal["real", "integer", "size"]
FoldKind = Literal["sum", "max", "prod", "vector"]

FUNCTIONS = {
    "inv": 1,  # 1/x, and 0 at 0
    "abs": 1,
    "max": 2,
    "sqrt": 1,  # 0 below 0
    "exp": 1,
    "log": 1,  # 0 at and below 0
    "pow": 2,  # 1 for the exponent 0; else 0 for the base 0, and for a negative base under a fractional exponent
    "floor": 1,
    "step": 1,  # 1 where x >= 0, else 0
    "delta": 1,  # 1 where x = 0, else 0
    "binomial": 2,  # of whole numbers; 0 where either is negative
    "entry": 3,  # of a vector's code, its length and an index; some real where there is no such entry
    "eigenvalue": 3,  # likewise, of a symmetric matrix's code, its order and an index; in no particular order
}


class KernelError(Exception):
    """A term is ill-formed, or a rule does not apply."""


class LimitError(KernelError):
    """A normal form would be too large to compute."""


class CaptureError(KernelError):
    """A binder's number is that of a symbol which is free under it."""


def require(condition: object, cause: str) -> None:
    if not condition:
        raise KernelError(cause)


class Sealed:
    """An immutable value that only the kernel's functions build."""

    def __init__(self) -> None:
        raise KernelError(f"only the kernel makes a {type(self).__name__}")

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise KernelError(f"a {type(self).__name__} cannot be changed")


S = TypeVar("S", bound=Sealed)
T = TypeVar("T")


class computed(Generic[T]):
    """`functools.cached_property` without the lock, which in Python 3.11 costs more than most of these values."""

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self.compute, self.name, self.__doc__ = compute, compute.__name__, compute.__doc__

    def __get__(self, instance: Any, owner: object = None) -> T:
        value = instance.__dict__[self.name] = self.compute(instance)
        return value


_INTERNED: WeakValueDictionary[str, Any] = WeakValueDictionary()
"""Symbols and atoms, by the keys that spell them out in full."""
_TERMS: dict[ref[Any], ref[Term]] = {}
"""Terms by their coefficients. These keys are weak too, since they hold atoms, which hold their terms."""
_forget = _TERMS.pop
_SERIAL = itertools.count(1)


def _new(cls: type[S], **fields: object) -> S:
    value = object.__new__(cls)
    object.__setattr__(value, "__dict__", fields)
    return value


_NOTHING: frozenset[Any] = frozenset()


def joined(first: frozenset[T], second: frozenset[T]) -> frozenset[T]:
    """The union, which is one of the two where it can be: copies would take up most of a proof's memory."""
    return first if second <= first else second if first <= second else first | second


class Symbol(Sealed):
    """A number, or a family of numbers with `arity` whole indices. A `size` is a whole number of at least 1."""

    key: str
    name: str
    sort: Sort
    arity: int
    symmetric: bool
    """The last two indices can be swapped."""
    function: bool
    """Its indices are any reals."""
    defined: bool
    """It has one meaning, which `description` gave it. So it is never free, and nothing can be put in its place."""

    def __call__(self, *indices: Term | int) -> Term:
        """The entry at these indices; a scalar's value is `symbol()`."""
        return _entry(self, *map(as_term, indices)) if indices else self._scalar

    @computed
    def stem(self) -> str:
        return self.name.partition("~")[0].partition("@")[0] if self.name[0] != "#" else "i"

    @computed
    def _scalar(self) -> Term:
        return _entry(self)

    def __repr__(self) -> str:
        return self.name


@lru_cache(maxsize=1 << 12)
def _entry(of: Symbol, *at: Term) -> Term:
    if len(at) != of.arity:
        raise KernelError(f"{of.name} takes {of.arity} indices, not {len(at)}")
    if not of.function and not all(index.whole for index in at):
        raise KernelError(f"an index of {of.name} is not a whole number")
    if of.symmetric:
        at = (*at[:-2], *sorted(at[-2:], key=_key))
    key = f"{of.key}[{','.join(map(_key, at))}]"
    return _atom(Entry, key, at, of.sort != "real", () if of.defined else {of}, symbol=of, indices=at)


@lru_cache(maxsize=1 << 12, typed=True)
def _symbol(name: str, sort: Sort, arity: int, symmetric: bool, function: bool) -> Symbol:
    require(sort in ("real", "integer", "size") and type(arity) is int and arity >= 0, f"{name} has no valid type")
    require(arity >= 2 or not symmetric, "a symmetric family needs two indices")
    require(arity == 0 or sort != "size", "a size has no indices")
    function = bool(function and arity)
    key = f"{name}:{sort[0]}{arity}{'s' if symmetric else ''}{'f' if function else ''}"
    kind = {"sort": sort, "arity": arity, "symmetric": bool(symmetric), "function": function}
    found: Symbol = _INTERNED.setdefault(key, _new(Symbol, key=key, name=name, defined="@" in name, **kind))
    return found


def symbol(name: str, sort: Sort = "real", arity: int = 0, symmetric: bool = False, function: bool = False) -> Symbol:
    """The symbol of this name and type."""
    require(re.fullmatch(r"\w+", name), f"{name!r} is not a name")
    return _symbol(name, sort, arity, symmetric, function)


def fresh(like: Symbol | str = "i", sort: Sort = "integer", arity: int = 0) -> Symbol:
    """A symbol that differs from every other, with the type of `like` where that is a symbol."""
    model = like if isinstance(like, Symbol) else symbol(like, sort, arity)
    name = f"{model.stem}~{next(_SERIAL):07}"
    kind = {"sort": model.sort, "arity": model.arity, "symmetric": model.symmetric, "function": model.function}
    return _new(Symbol, key=name + model.key.removeprefix(model.name), name=name, defined=False, **kind)


def unused(taken: Collection[Symbol], like: Symbol | str = "i", series: str = "a") -> Symbol:
    """The first symbol of a fixed series that is not taken. Unlike a fresh one, it lets equal work meet the caches."""
    model = like if isinstance(like, Symbol) else symbol(like, "integer")
    require(series.isalpha(), "a series is named by letters")
    kind, k = (model.sort, model.arity, model.symmetric, model.function), 0
    while (found := _symbol(f"{model.stem}~{series}{k:02}", *kind)) in taken:
        k += 1
    return found


class Atom(Sealed):
    key: str
    free: frozenset[Symbol]
    height: int
    """The highest number that a binder inside gives to an index."""
    whole: bool

    @computed
    def term(self) -> Term:
        return _term({((self, 1),): 1})

    def __repr__(self) -> str:
        return repr(self.term)


class Entry(Atom):
    symbol: Symbol
    indices: tuple[Term, ...]


class Call(Atom):
    function: str
    arguments: tuple[Term, ...]


class Fold(Atom):
    """A fold over `1..count` for each count. A sum's body is one connected monomial. An empty max or vector is 0."""

    kind: FoldKind
    counts: tuple[Term, ...]
    _bound: tuple[Symbol, ...]
    _body: Term

    def at(self, *indices: Term) -> Term:
        """The body at these indices."""
        return substitute(self._body, dict(zip(self._bound, indices, strict=True)))

    def open(self, taken: Iterable[Symbol] | None = None, series: str = "a") -> tuple[tuple[Symbol, ...], Term]:
        """Indices, and the body in terms of them. They are fresh, or else neither taken nor free in the fold."""
        indices = indices_apart(len(self.counts), None if taken is None else self.free.union(taken), "i", series)
        return indices, self.at(*(index() for index in indices))


def indices_apart(
    count: int, taken: frozenset[Symbol] | None, like: str = "i", series: str = "a"
) -> tuple[Symbol, ...]:
    """Distinct indices that are not taken; with `None`, fresh ones."""
    indices: tuple[Symbol, ...] = ()
    for _ in range(count):
        indices += (fresh(like) if taken is None else unused(taken.union(indices), like, series),)
    return indices


Monomial = tuple[tuple[Atom, int], ...]
_Coefficient = Fraction | int
"""Whole coefficients are kept as `int`, whose arithmetic is much quicker."""


class Term(Sealed):
    _coefficients: dict[Monomial, _Coefficient]
    free: frozenset[Symbol]
    height: int

    @computed
    def _sorted(self) -> list[tuple[Monomial, _Coefficient]]:
        items = list(self._coefficients.items())
        return items if len(items) < 2 else sorted(items, key=lambda item: [(a.key, p) for a, p in item[0]])

    @computed
    def monomials(self) -> tuple[tuple[Monomial, Fraction], ...]:
        """Each monomial with its coefficient, in a fixed order that has the constant first."""
        return tuple([(m, _fraction(c) if isinstance(c, int) else c) for m, c in self._sorted])

    @computed
    def key(self) -> str:
        return "+".join([str(c) + "".join([f"*{a.key}^{p}" for a, p in m]) for m, c in self._sorted]) or "0"

    @computed
    def atoms(self) -> tuple[Atom, ...]:
        return tuple({atom: None for monomial, _ in self._sorted for atom, _ in monomial})

    @computed
    def whole(self) -> bool:
        """Whether its form shows that its value is always a whole number."""
        return all(c.denominator == 1 for c in self._coefficients.values()) and all(a.whole for a in self.atoms)

    @computed
    def constant(self) -> Fraction | None:
        """Its value, if it has no atoms."""
        return None if any(self._coefficients) else self.coefficient(())

    def coefficient(self, monomial: Monomial) -> Fraction:
        c = self._coefficients.get(monomial, 0)
        return _fraction(c) if isinstance(c, int) else c

    def __repr__(self) -> str:
        return re.sub(r":[ris]\d+s?f?|\^1\b|(?<![\w/#])1\*|\[\]|(?<=~)0+", "", self.key).replace("+", " + ")

    def __add__(self, other: Operand) -> Term:
        return _add(self, as_term(other))

    def __neg__(self) -> Term:
        return self._opposite

    @computed
    def _opposite(self) -> Term:
        return _term({monomial: -c for monomial, c in self._coefficients.items()})

    def __sub__(self, other: Operand) -> Term:
        return _add(self, as_term(other)._opposite)

    def __rsub__(self, other: Operand) -> Term:
        return -self + other

    def __mul__(self, other: Operand) -> Term:
        return _multiply(self, as_term(other))

    def __truediv__(self, other: Operand) -> Term:
        return self * call("inv", other)

    def __rtruediv__(self, other: Operand) -> Term:
        return call("inv", self) * other

    def __pow__(self, exponent: int) -> Term:
        require(type(exponent) is int, "`**` takes a whole number; other powers are calls of `pow`")
        if abs(exponent) > MAX_POWER:
            raise LimitError(f"a power is above {MAX_POWER}")
        return self if exponent == 1 else multiply([self if exponent >= 0 else 1 / self] * abs(exponent))

    __radd__ = __add__
    __rmul__ = __mul__


Operand = Term | Fraction | int
_fraction: Callable[[int], Fraction] = lru_cache(maxsize=1 << 10)(Fraction)
_key: Callable[[Term | Symbol], str] = attrgetter("key")


def _term(coefficients: dict[Monomial, _Coefficient]) -> Term:
    """The one term with these coefficients, so that identity is equality."""
    content = frozenset(coefficients.items())
    known = _TERMS.get(ref(content))
    if known is None or (term := known()) is None:
        free: frozenset[Symbol] = _NOTHING
        height = 0
        for monomial in coefficients:
            for atom, _ in monomial:
                free = joined(free, atom.free)
                if atom.height > height:
                    height = atom.height
        term = _new(Term, _coefficients=coefficients, _content=content, free=free, height=height)
        _TERMS[ref(content, _forget)] = ref(term)
    return term


def _collect(items: Iterable[tuple[Monomial, _Coefficient]]) -> Term:
    """Add up like monomials. No coefficient is 0, coming in or going out."""
    total: dict[Monomial, _Coefficient] = {}
    for monomial, coefficient in items:
        if monomial in total and not (coefficient := coefficient + total.pop(monomial)):
            continue
        total[monomial] = coefficient.numerator if coefficient.denominator == 1 else coefficient
    return _term(total)


@lru_cache(maxsize=1 << 12)
def _add(left: Term, right: Term) -> Term:
    return left if right is ZERO else _collect([*left._coefficients.items(), *right._coefficients.items()])


@lru_cache(maxsize=1 << 12)
def _multiply(left: Term, right: Term) -> Term:
    if left is ONE or right is ONE:
        return right if left is ONE else left
    return _collect(_products(left._coefficients.items(), right))


def _products(items: Collection[tuple[Monomial, _Coefficient]], term: Term) -> list[tuple[Monomial, _Coefficient]]:
    if len(items) * len(term._coefficients) > MAX_PRODUCT:
        raise LimitError(f"a product expands to more than {MAX_PRODUCT:,} terms")
    return [
        (_merge(m, n), c if d == 1 else d if c == 1 else c * d) for m, c in items for n, d in term._coefficients.items()
    ]


def _merge(left: Monomial, right: Monomial) -> Monomial:
    if not left or not right:
        return left or right
    powers = dict(left)
    for atom, power in right:
        powers[atom] = powers.get(atom, 0) + power
    return tuple(sorted(powers.items(), key=lambda factor: factor[0].key))


def _atom(cls: type[Atom], key: str, parts: Sequence[Term], whole: bool, own: Iterable[Symbol], **fields: Any) -> Term:
    atom: Atom | None = _INTERNED.get(key)
    if atom is None:
        if len(key) > MAX_KEY:
            raise LimitError(f"a function's argument or a sum expands to more than {MAX_KEY:,} characters")
        free, height = frozenset(own), fields.pop("height", 0)
        for part in parts:
            free, height = joined(free, part.free), max(height, part.height)
        atom = _INTERNED[key] = _new(cls, key=key, free=free, height=height, whole=whole, **fields)
    return atom.term


def as_term(value: Operand) -> Term:
    if type(value) is Term:
        return value
    if type(value) is int or type(value) is Fraction:
        return _number(value.numerator, value.denominator)
    raise KernelError(f"{value!r} is neither a term nor an exact number")


@lru_cache(maxsize=1 << 10)
def _number(numerator: int, denominator: int) -> Term:
    # A fraction can hold NumPy's integers, which overflow.
    exact = Fraction(int(numerator), int(denominator))
    return _collect([((), exact)]) if exact else ZERO


ZERO, ONE = _term({}), _term({(): 1})


def add(terms: Iterable[Term]) -> Term:
    parts = [as_term(term) for term in terms]
    return parts[0] if len(parts) == 1 else _collect([item for part in parts for item in part._coefficients.items()])


def multiply(terms: Iterable[Term]) -> Term:
    total = ONE
    for term in terms:
        total = _multiply(total, as_term(term))
    return total


def from_monomial(factors: Iterable[tuple[Atom, int]], coefficient: Fraction | int = 1) -> Term:
    product = _of_factors(tuple(factors))
    return product if coefficient == 1 else product * coefficient


@lru_cache(maxsize=1 << 12)
def _of_factors(factors: Monomial) -> Term:
    return multiply(atom.term**power for atom, power in factors)


def call(function: str, *arguments: Operand) -> Term:
    """A call of one of `FUNCTIONS`."""
    require(FUNCTIONS.get(function) == len(arguments), f"there is no function {function} of {len(arguments)} arguments")
    terms = [as_term(argument) for argument in arguments]
    require(function != "binomial" or all(term.whole for term in terms), "binomial takes whole numbers")
    return _call(function, *terms)


@lru_cache(maxsize=1 << 12)
def _call(function: str, *terms: Term) -> Term:
    reduced = _reduce_call(function, terms[0], terms[-1])
    if reduced is not None:
        return reduced
    if function == "max":
        terms = tuple(sorted(terms, key=_key))
    whole = function in ("floor", "step", "delta", "binomial") or (
        function in ("abs", "max") and all(term.whole for term in terms)
    )
    key = f"{function}({','.join(map(_key, terms))})"
    return _atom(Call, key, terms, whole, (), function=function, arguments=terms)


def _reduce_call(function: str, x: Term, y: Term) -> Term | None:
    """Identities that hold with no side condition. `x` is the first argument and `y` the last."""
    value, last = x.constant, y.constant
    match function:
        case "max" if (difference := (x - y).constant) is not None:
            return x if difference >= 0 else y
        case "pow" if last is not None and last.denominator == 1:
            return x**last.numerator
        case "pow" if last == Fraction(1, 2):
            return call("sqrt", x)
        case "binomial" if value is not None and last is not None and value <= 10_000:
            return as_term(math.comb(int(value), int(last)) if min(value, last) >= 0 else 0)
        case "floor" if x.whole:
            return x
        case _ if FUNCTIONS[function] == 1 and value is not None:
            exact = _rational_value(function, value)
            return None if exact is None else as_term(exact)
        case "abs" | "delta" if x.monomials[-1][1] < 0:
            return call(function, -x)
        case "inv" if (lead := x.monomials[-1][1]) != 1:
            return call("inv", x * (1 / lead)) * (1 / lead)
        case "inv" if len(x.monomials) == 1 and x != x.atoms[0].term:
            return multiply(call("inv", atom.term) ** power for atom, power in x.monomials[0][0])
        case "inv" if len(x.monomials) == 1 and isinstance(atom := x.atoms[0], Call) and atom.function == "inv":
            return atom.arguments[0]
    return None


def _rational_value(function: str, x: Fraction) -> Fraction | int | None:
    root = Fraction(math.isqrt(abs(x.numerator)), math.isqrt(x.denominator))
    values: dict[str, Fraction | int | None] = {
        "inv": 1 / x if x else 0,
        "abs": abs(x),
        "sqrt": 0 if x < 0 else root if root * root == x else None,
        "exp": 1 if x == 0 else None,
        "log": 0 if x <= 0 or x == 1 else None,
        "floor": math.floor(x),
        "step": int(x >= 0),
        "delta": int(x == 0),
    }
    return values[function]


def is_index(index: Symbol) -> bool:
    return is_number(index) and index.sort == "integer"


def is_number(variable: Symbol) -> bool:
    """Whether it ranges over all reals, or over all whole numbers."""
    return type(variable) is Symbol and variable.sort != "size" and variable.arity == 0 and not variable.defined


def fold(kind: FoldKind, index: Symbol, low: Operand, high: Operand, body: Operand) -> Term:
    """The fold of `body` for `index` in `low..high`; the range is empty where `high < low`."""
    low, high, body = as_term(low), as_term(high), as_term(body)
    require(kind in get_args(FoldKind) and is_index(index), "a fold needs a known kind and an integer index")
    require(low.whole and high.whole, "a range needs whole ends")
    require(index not in low.free | high.free, "a range cannot depend on its own index")
    return _fold(kind, {index: high - low + 1}, body if low == ONE else substitute(body, {index: index() + low - 1}))


def summation(index: Symbol, low: Operand, high: Operand, body: Operand) -> Term:
    return fold("sum", index, low, high, body)


def _fold(kind: FoldKind, counts: Mapping[Symbol, Term], body: Term) -> Term:
    """The fold over `1..count` for each index. No count contains one of these indices."""
    if any(count.constant is not None and count.constant <= 0 for count in counts.values()):
        return ONE if kind == "prod" else ZERO
    single: dict[Symbol, Value] = {index: ONE for index, count in counts.items() if count == ONE}
    if single:
        counts, body = {i: count for i, count in counts.items() if i not in single}, substitute(body, single)
    if not counts:
        return body
    if kind != "sum":
        return _close(kind, counts, [tuple(counts)], body)
    return _linear(body, partial(_sum_monomial, tuple(counts.items())))


def _linear(term: Term, image: Callable[[Monomial], Term]) -> Term:
    """The sum of the images of its monomials, each times its coefficient."""
    parts = [(image(monomial), c) for monomial, c in term._coefficients.items()]
    if len(parts) == 1 and parts[0][1] == 1:
        return parts[0][0]
    return _collect([(m, c if d == 1 else c * d) for part, c in parts for m, d in part._coefficients.items()])


@lru_cache(maxsize=1 << 12)
def _sum_monomial(ranges: tuple[tuple[Symbol, Term], ...], monomial: Monomial) -> Term:
    """Merge the inner sums that use these indices into one, then factor it into connected parts."""
    counts, body = dict(ranges), ONE
    if not any(isinstance(atom, Fold) for atom, _ in monomial):
        return multiply(_connected_sums(counts, monomial))
    outer = frozenset(counts)
    free = symbols_in(counts.values()).union(*(atom.free for atom, _ in monomial))
    for atom, power in monomial:
        linked = isinstance(atom, Fold) and atom.kind == "sum" and not outer.isdisjoint(atom.free)
        if linked and isinstance(atom, Fold) and all(outer.isdisjoint(count.free) for count in atom.counts):
            for _ in range(power):
                indices, inner = atom.open(free.union(counts))
                counts.update(zip(indices, atom.counts, strict=True))
                body *= inner
        else:
            body *= _term({((atom, power),): 1})
    return _linear(body, partial(_sum_factors, counts))


def _sum_factors(counts: Mapping[Symbol, Term], factors: Monomial) -> Term:
    """Where an inner sum's range depends on some of the indices, the others are summed first, and so merge with it."""
    sums = [atom for atom, _ in factors if isinstance(atom, Fold) and atom.kind == "sum"]
    outer = {index: count for index, count in counts.items() if any(index in c.free for a in sums for c in a.counts)}
    inner = {
        index: count for index, count in counts.items() if index not in outer and any(index in a.free for a in sums)
    }
    if not outer or not inner:
        return multiply(_connected_sums(counts, factors))
    rest = {index: count for index, count in counts.items() if index not in inner}
    return _fold("sum", rest, _fold("sum", inner, _term({factors: 1})))


def _connected_sums(counts: Mapping[Symbol, Term], factors: Monomial) -> Iterator[Term]:
    groups = [{index} for index in counts]
    for atom, _ in factors:
        touched = [group for group in groups if not group.isdisjoint(atom.free)]
        if len(touched) > 1:
            groups = [group for group in groups if group not in touched] + [set().union(*touched)]
    yield _term({tuple(factor for factor in factors if factor[0].free.isdisjoint(counts)): 1})
    for group in groups:
        inside = tuple(factor for factor in factors if not group.isdisjoint(factor[0].free))
        own = {index: count for index, count in counts.items() if index in group}
        if inside:
            body = _term({inside: 1})
            yield _close("sum", own, _orderings(own, body), body)
        else:
            (count,) = own.values()
            yield count if _is_natural(count) else call("max", count, 0)


def _is_natural(count: Term) -> bool:
    """Whether `count` is a polynomial in sizes that grows with each, and is not negative where all are 1."""
    sizes = all(isinstance(atom, Entry) and atom.symbol.sort == "size" for atom in count.atoms)
    return sizes and all(c > 0 for m, c in count.monomials if m) and sum(c for _, c in count.monomials) >= 0


def _orderings(counts: Mapping[Symbol, Term], body: Term) -> Iterable[tuple[Symbol, ...]]:
    """The orders of the indices worth trying: by a role that ignores names, and every way among equals.

    Any order gives a right term. Trying too few can only make two equal sums look different.
    """
    if len(counts) == 1:
        return [tuple(counts)]
    if len(counts) > MAX_LINKED_INDICES:
        raise LimitError(f"a sum links more than {MAX_LINKED_INDICES} indices")
    roles: dict[str, list[Symbol]] = {}
    for index, count in counts.items():
        places = sorted((_place(index, a, counts), p) for a, p in body.monomials[0][0] if index in a.free)
        roles.setdefault(f"{count.key} {places}", []).append(index)
    ties = [itertools.islice(itertools.permutations(roles[role]), MAX_ORDERINGS) for role in sorted(roles)]
    return (sum(parts, ()) for parts in itertools.islice(itertools.product(*ties), MAX_ORDERINGS))


def _place(index: Symbol, atom: Atom, indices: Iterable[Symbol]) -> str:
    plain = isinstance(atom, Entry) and not atom.symbol.symmetric
    positions = [index in at.free for at in atom.indices] if plain and isinstance(atom, Entry) else None
    return f"{sorted(map(_key, atom.free.difference(indices)))} {positions}"


def bound_symbol(like: Symbol, height: int, avoid: frozenset[Symbol]) -> Symbol:
    """The nameless symbol with this number. For the kernel's binders only."""
    bound = _symbol(f"#{height}", like.sort, like.arity, like.symmetric, like.function)
    if bound in avoid:
        raise CaptureError("a bound symbol would be captured")
    return bound


def _close(kind: FoldKind, counts: Mapping[Symbol, Term], orders: Iterable[tuple[Symbol, ...]], body: Term) -> Term:
    """Bind the indices, in the order that gives the least key."""
    others = body.free.difference(counts)
    bound = tuple([bound_symbol(index, body.height + k, others) for k, index in enumerate(counts, 1)])
    candidates = [(_substitute(body, frozenset(zip(order, bound, strict=True))), order) for order in orders]
    closed, order = min(candidates, key=lambda candidate: candidate[0].key)
    ends, height = tuple(counts[index] for index in order), body.height + len(bound)
    head = ",".join(f"{index.name}<={end.key}" for index, end in zip(bound, ends, strict=True))

    def bind(part: Term) -> Term:
        fields = {"kind": kind, "counts": ends, "_bound": bound, "_body": part, "height": height}
        whole = part.whole and kind != "vector"
        return _atom(Fold, f"{kind}{{{head}|{part.key}}}", ends, whole, part.free.difference(bound), **fields)

    # Renaming can move a sign or a factor out of a call, and a sum's body carries none.
    return _linear(closed, lambda monomial: bind(_term({monomial: 1}))) if kind == "sum" else bind(closed)


class Family(Sealed):
    """A value for a symbol with indices: a term in some parameters, which are real for a function symbol."""

    parameters: tuple[Symbol, ...]
    body: Term

    def __call__(self, *indices: Term | int) -> Term:
        return substitute(self.body, dict(zip(self.parameters, map(as_term, indices), strict=True)))


Value = Term | Symbol | Family


def family(parameters: Sequence[Symbol], body: Operand) -> Family:
    distinct = all(map(is_number, parameters)) and len(set(parameters)) == len(parameters)
    require(distinct, "a family needs distinct indices")
    return _new(Family, parameters=tuple(parameters), body=as_term(body))


def check_value(target: Symbol, value: Value) -> None:
    """Refuse a value that lacks the symbol's arity, wholeness or symmetry, or takes only some of its arguments."""
    require(type(target) is Symbol and not target.defined, "only a variable can be given a value")
    if type(value) is Symbol:
        arity, whole, symmetric = value.arity, value.sort != "real", value.symmetric
        require(value.function or not target.function, f"{value.name} is not a function")
    elif type(value) is Family:
        arity, whole, symmetric = len(value.parameters), value.body.whole, False
        require(not target.function or not any(map(is_index, value.parameters)), "a function takes reals")
        if target.symmetric and arity >= 2:
            i, j = value.parameters[-2:]
            symmetric = substitute(value.body, {i: j, j: i}) == value.body
    elif type(value) is Term:
        arity, whole, symmetric = 0, value.whole, False
    else:
        raise KernelError(f"{value!r} is not a value")
    if arity != target.arity or (target.sort != "real" and not whole) or (target.symmetric and not symmetric):
        raise KernelError(
            f"the value for {target.name} has the wrong arity, or is not whole or symmetric as it must be"
        )


def substitute(term: Term, values: Mapping[Symbol, Value]) -> Term:
    """Replace symbols by values, all at once. A binder is opened with other indices where it could capture."""
    return _substitute(term, _checked(values))


Pairs = frozenset[tuple[Symbol, Value]]


def _checked(values: Mapping[Symbol, Value]) -> Pairs:
    pairs = list(values.items())
    for target, value in pairs:
        check_value(target, value)
    return frozenset(pairs)


def _among(free: frozenset[Symbol], pairs: Pairs) -> Pairs:
    """Those that change one of these symbols."""
    if len(pairs) == 1:
        ((target, value),) = pairs
        return pairs if target in free and target is not value else _NOTHING
    own = [pair for pair in pairs if pair[0] in free and pair[0] is not pair[1]]
    return pairs if len(own) == len(pairs) else frozenset(own)


def _substitute(term: Term, pairs: Pairs) -> Term:
    return _image(term, own) if (own := _among(term.free, pairs)) else term


@lru_cache(maxsize=1 << 12)
def _image(term: Term, pairs: Pairs) -> Term:
    targets = {target for target, _ in pairs}
    total: list[tuple[Monomial, _Coefficient]] = []
    for monomial, coefficient in term._coefficients.items():
        kept, image = [], ONE
        for factor in monomial:
            atom, power = factor
            if targets.isdisjoint(atom.free):
                kept.append(factor)
            else:
                own = _atom_image(atom, pairs if len(pairs) == 1 else _among(atom.free, pairs))
                image = _multiply(image, own if power == 1 else own**power)
        if not kept and coefficient == 1 == len(term._coefficients):
            return image
        total += _products([(tuple(kept), coefficient)], image)
    return _collect(total)


@lru_cache(maxsize=1 << 12)
def _atom_image(atom: Entry | Call | Fold, pairs: Pairs) -> Term:
    if isinstance(atom, Entry):
        value = dict(pairs).get(atom.symbol, atom.symbol)
        return value if isinstance(value, Term) else value(*[_substitute(index, pairs) for index in atom.indices])
    if isinstance(atom, Call):
        return call(atom.function, *[_substitute(argument, pairs) for argument in atom.arguments])
    ends = [_substitute(count, pairs) for count in atom.counts]

    def over(indices: Sequence[Symbol]) -> Term:
        values = dict(pairs) | dict(zip(atom._bound, indices, strict=True))
        body = _substitute(atom._body, frozenset(values.items()))
        return _fold(atom.kind, dict(zip(indices, ends, strict=True)), body)

    # Where the indices can keep their names, the parts of the body that do not change are not built again.
    if atom.free.isdisjoint(atom._bound) and all(_fits_under(bound, pairs) for bound in atom._bound):
        with suppress(CaptureError):
            return over(atom._bound)
    return over(indices_apart(len(ends), atom.free | symbols_in(value for _, value in pairs)))


def symbols_in(values: Iterable[Value]) -> frozenset[Symbol]:
    parts = (value.body if isinstance(value, Family) else value for value in values)
    return _NOTHING.union(*(part.free if isinstance(part, Term) else (part,) for part in parts))


def _fits_under(bound: Symbol, pairs: Pairs) -> bool:
    """Whether no value mentions the bound symbol, or binds any of its own."""
    for _, value in pairs:
        part = value.body if isinstance(value, Family) else value
        if part is bound or (isinstance(part, Term) and (part.height or bound in part.free)):
            return False
    return True
