"""What the language means: expressions as the kernel's terms, and statements as its formulas.

This file is trusted, as the kernel is: a theorem about a wrong translation says nothing about the user's text.
The kernel's functions are total, so a translation is the whole story only where `definedness` holds too.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from typing import TYPE_CHECKING, Any, TypeVar, cast

from proofs import kernel
from proofs.kernel import Formula, Symbol, Term, Value, all_of, any_of, call, eq, fresh, implies, unused
from proofs.language.build import links, member, statement_of
from proofs.language.errors import InputError, UndecidedError
from proofs.language.functions import differentiated
from proofs.language.scope import Scope
from proofs.language.sets import element_and_set, is_set
from proofs.language.syntax import (
    Abstract,
    Add,
    Call,
    Comparison,
    Conditional,
    Conjugate,
    Connective,
    Constraint,
    Declaration,
    Distribution,
    Divide,
    Expr,
    Fold,
    Membership,
    Multiply,
    Name,
    Negate,
    Norm,
    Number,
    Power,
    Predicate,
    Problem,
    Quantified,
    Range,
    Restricted,
    Setting,
    Statement,
    Subscript,
    Transpose,
)
from proofs.language.trees import Binder, bound_name, circular, member_shape, opened, walk
from proofs.meaning.abstract_functions import conjugacy, convexity, subgradient
from proofs.meaning.counting import digit
from proofs.meaning.notation import meaning

if TYPE_CHECKING:
    from proofs.meaning.conjugates import Supremum

K = TypeVar("K", bound=Hashable)
T = TypeVar("T")

Interval = tuple[Symbol, Term, Term]
"""An index, with its least and its greatest value."""

INVERSE = "1_"
"""Starts the name of the symbol for the inverse of a named matrix. No name in a file starts with a digit."""
INVERSE_OF = kernel.symbol("0_inverse", "real", 4, function=True)
"""An entry of the inverse of any other matrix: a function of that matrix, its order, a row and a column."""

CONJUGATE, FINITE = "3_", "4_"
"""Start the names for a given function's conjugate, and for a flag that is positive where that is finite."""
GRADIENT = "5_"

_ENTRIES, _RANGES, _BINDERS = "entry", "range", "binder"
"""Series of symbols that are used again and again. Those of the first two are bound before a result leaves this file,
and the first is never a name's value. So a tensor has none of them but at the indices that it is asked for. No other
file may use these series."""

_RELATIONS = {"<=": kernel.le, ">=": kernel.ge, "<": kernel.lt, ">": kernel.gt, "=": kernel.eq}


@dataclass(frozen=True)
class Environment:
    """A scope, and the kernel's value for each name in it.

    A value's indices are those of the family first, and then those of the entry: `x[i][k]` is `x(i, k)`.
    """

    scope: Scope = field(default_factory=Scope)
    values: Mapping[str, Value] = field(default_factory=dict)
    outer: frozenset[Symbol] = field(default=frozenset(), compare=False)
    """The symbols of the environments around it, since a name may hide one of theirs."""

    @cached_property
    def known(self) -> dict[Hashable, Any]:
        """What has been worked out here, by the tree that it comes from. Every other environment starts with none."""
        return {}

    def once(self, work: Callable[[K, Environment], T], tree: K) -> T:
        """Each kind of tree has one `work`. The caller binds any symbol that it makes, so that can serve again."""
        if (found := self.known.get(tree)) is None:
            found = self.known[tree] = work(tree, self)
        return cast(T, found)

    @staticmethod
    def of(subject: Problem | Setting) -> Environment:
        """Each size, given and variable as the symbol of its own name."""
        scope = Scope.of(subject)
        sizes = {size: kernel.symbol(size, "size") for size in scope.sizes}
        symbols = {name: symbol_of(each) for name, each in scope.declarations.items()}
        return Environment(scope, sizes | symbols)

    def declare(self, *declarations: Declaration) -> Environment:
        """With new names, each as the symbol of its own name."""
        for declaration in declarations:
            if declaration.name in self.values:
                raise InputError(f"`{declaration.name}` is already in use", declaration.span, "Choose another name.")
        symbols = {declaration.name: symbol_of(declaration) for declaration in declarations}
        return replace(self, scope=self.scope.declare(*declarations), values={**self.values, **symbols})

    def bind(self, binder: Binder, value: Value) -> Environment:
        """With one more name, which stands for `value`."""
        return replace(
            self, scope=self.scope.declare(binder), values={**self.values, bound_name(binder): value}, outer=self.free
        )

    def rebind(self, values: Mapping[str, Value]) -> Environment:
        """With other values for names that it has."""
        return replace(self, values={**self.values, **values}, outer=self.free)

    @cached_property
    def free(self) -> frozenset[Symbol]:
        return self.outer | kernel.symbols_in(self.values.values())

    def open(self, ranges: Sequence[Range], series: str | None = None) -> tuple[Environment, list[Interval]]:
        """With an index for each range: a fresh one, or the first of the series that no name here has."""
        inner, intervals = self, []
        for range_ in ranges:
            index = unused(inner.free, range_.index, series) if series else fresh(range_.index)
            intervals.append((index, lower(range_.low, inner), lower(range_.high, inner)))
            inner = inner.bind(range_, index)
        return inner, intervals


@dataclass(frozen=True)
class Tensor:
    """A scalar, a vector or a matrix, by its sizes and its entry at any indices."""

    sizes: tuple[Term, ...]
    at: Callable[..., Term]
    row: bool = False

    def open(self, series: str | None = None) -> tuple[list[Interval], Term]:
        """Indices for an entry, which are fresh or the first of the series, and that entry."""
        indices = kernel.indices_apart(len(self.sizes), frozenset() if series else None, "k", series or "a")
        intervals = [(index, kernel.ONE, size) for index, size in zip(indices, self.sizes, strict=True)]
        return intervals, self.at(*(index() for index in indices))


def symbol_of(declaration: Declaration) -> Symbol:
    arity = len(declaration.ranges) + len(declaration.shape)
    sort: kernel.Sort = "integer" if declaration.whole else "real"
    return kernel.symbol(declaration.name, sort, arity, declaration.matrix is not None)


def for_all(intervals: Sequence[Interval], formula: Formula) -> Formula:
    for index, low, high in reversed(intervals):
        formula = kernel.for_each(index, low, high, formula)
    return formula


def fold_over(kind: kernel.FoldKind, intervals: Sequence[Interval], body: Term) -> Term:
    for index, low, high in reversed(intervals):
        body = kernel.fold(kind, index, low, high, body)
    return body


# Expressions


def lower(expr: Expr, environment: Environment) -> Term:
    """The term of a scalar."""
    tensor = lower_tensor(expr, environment)
    _require(not tensor.sizes, expr)
    return tensor.at()


def _require(condition: bool, node: Expr | Statement) -> None:
    """`shapes` explains such faults better, but nothing here relies on its having run."""
    if not condition:
        raise InputError("the shapes here do not fit", node.span)


def _scalar(term: Term) -> Tensor:
    return Tensor((), lambda: term)


def _entrywise(combine: Callable[..., Term], parts: Sequence[Tensor], node: Expr | Statement) -> Tensor:
    """Combine tensors of one shape, entry by entry. A scalar stands for each entry."""
    model = next((part for part in parts if part.sizes), None)
    if model is None:
        return _scalar(combine(*(part.at() for part in parts)))
    _require(all((part.sizes, part.row) == (model.sizes, model.row) for part in parts if part.sizes), node)
    return replace(model, at=lambda *k: combine(*(part.at(*k) if part.sizes else part.at() for part in parts)))


def lower_tensor(expr: Expr, environment: Environment) -> Tensor:
    return environment.once(_tensor, expr)


def _tensor(expr: Expr, environment: Environment) -> Tensor:
    def tensor(part: Expr) -> Tensor:
        return lower_tensor(part, environment)

    if simpler := meaning(expr, environment.scope):
        return tensor(simpler)
    match expr:
        case Number(value):
            return _scalar(kernel.as_term(value))
        case Name():
            return _named(expr, (), environment)
        case Subscript(Name() as name, indices) if environment.scope.declaration(name).ranges:
            return _named(name, indices, environment)
        case Subscript(base, indices):
            whole = tensor(base)
            _require(len(whole.sizes) == len(indices), expr)
            return _scalar(whole.at(*(lower(index, environment) for index in indices)))
        case Add(terms):
            return _entrywise(lambda *entries: kernel.add(entries), [tensor(term) for term in terms], expr)
        case Negate(operand):
            return _entrywise(Term.__neg__, [tensor(operand)], expr)
        case Multiply(left, right):
            return _product(tensor(left), tensor(right), expr)
        case Divide(numerator, denominator):
            return _product(tensor(numerator), _scalar(1 / lower(denominator, environment)), expr)
        case Power(base, exponent):
            return _scalar(_power(base, lower(exponent, environment), environment))
        case Transpose(operand):
            return _transposed(tensor(operand))
        case Norm(operand, "2"):
            return _scalar(call("sqrt", _sum_of_squares(tensor(operand))))
        case Norm(operand, order):
            intervals, entry = tensor(operand).open(_ENTRIES)
            return _scalar(fold_over("sum" if order == "1" else "max", intervals, call("abs", entry)))
        case Call():
            return _call(expr, environment)
        case Restricted():
            return tensor(opened(expr)[0])
        case Conjugate():
            return _scalar(_supremum(expr, environment).term)
        case Abstract():
            return _abstract(CONJUGATE * expr.conjugate, expr, environment)
        case Fold():
            return _fold(expr, environment)
        case Conditional(condition, then, otherwise):
            holds = indicator(condition, environment)
            return _entrywise(lambda a, b: holds * a + (1 - holds) * b, [tensor(then), tensor(otherwise)], expr)
    raise TypeError(f"{expr!r} is not an expression")


def _named(name: Name, indices: Sequence[Expr], environment: Environment) -> Tensor:
    declaration, value = environment.scope.declaration(name), environment.values[name.text]
    _require(len(indices) == len(declaration.ranges), name)
    sizes = tuple(lower(size, environment) for size in member_shape(declaration, indices))
    if isinstance(value, Term):
        return Tensor(sizes, lambda *_: value)
    own = [lower(index, environment) for index in indices]
    return Tensor(sizes, lambda *k: value(*own, *k))


def _transposed(tensor: Tensor) -> Tensor:
    if len(tensor.sizes) == 2:
        return Tensor(tensor.sizes[::-1], lambda i, j: tensor.at(j, i))
    return replace(tensor, row=bool(tensor.sizes) and not tensor.row)


def _product(left: Tensor, right: Tensor, expr: Expr) -> Tensor:
    if not left.sizes or not right.sizes:
        return _entrywise(Term.__mul__, [left, right], expr)
    if len(left.sizes) == 1 and not left.row:
        _require(right.row, expr)
        return Tensor(left.sizes + right.sizes, lambda i, j: left.at(i) * right.at(j))
    _require(not right.row and left.sizes[-1] == right.sizes[0], expr)
    outer, sizes = len(left.sizes) - 1, left.sizes[:-1] + right.sizes[1:]

    def entry(*at: Term) -> Term:
        k = unused(kernel.symbols_in(at), "k", _ENTRIES)
        return kernel.summation(k, 1, right.sizes[0], left.at(*at[:outer], k()) * right.at(k(), *at[outer:]))

    return Tensor(sizes, entry, left.row) if sizes else _scalar(entry())


def _sum_of_squares(tensor: Tensor) -> Term:
    intervals, entry = tensor.open(_ENTRIES)
    return fold_over("sum", intervals, entry**2)


def _power(base: Expr, exponent: Term, environment: Environment) -> Term:
    half = exponent / 2
    if isinstance(base, Norm) and base.order == "2" and half.constant is not None and half.whole:
        return call("pow", _sum_of_squares(lower_tensor(base.operand, environment)), half)
    return call("pow", lower(base, environment), exponent)


def _call(expr: Call, environment: Environment) -> Tensor:
    if expr.function == "inv":
        return lower_inverse(expr.arguments[0], environment)
    if expr.function == "eigenvalues":
        matrix = lower_tensor(expr.arguments[0], environment)
        code, order = fold_over("vector", *matrix.open(_ENTRIES)), matrix.sizes[0]
        return Tensor((order,), lambda k: call("eigenvalue", code, order, k))
    if expr.function == "sum":
        intervals, entry = lower_tensor(expr.arguments[0], environment).open(_ENTRIES)
        return _scalar(fold_over("sum", intervals, entry))
    arguments = [lower(argument, environment) for argument in expr.arguments]
    match expr.function:
        case "ones":
            return Tensor((arguments[0],), lambda _: kernel.ONE)
        case "eye":
            return Tensor((arguments[0], arguments[0]), lambda i, j: call("delta", i - j))
        case "digit":
            return _scalar(digit()[0](*arguments))
        case "max":
            return _scalar(reduce(lambda a, b: call("max", a, b), arguments))
        case "min":
            return _scalar(reduce(lambda a, b: -call("max", -a, -b), arguments))
        case "abs" | "sqrt" | "exp" | "log" | "floor" | "binomial":
            return _scalar(call(expr.function, *arguments))
    raise InputError(f"there is no function `{expr.function}`", expr.span)


def _fold(expr: Fold, environment: Environment) -> Tensor:
    inner, intervals = environment.once(lambda ranges, outer: outer.open(ranges, _RANGES), expr.ranges)
    match expr.operator:
        case "sum":
            each = lower_tensor(expr.body, inner)
            _require(not any(index in size.free for index, _, _ in intervals for size in each.sizes), expr)
            return _entrywise(lambda entry: fold_over("sum", intervals, entry), [each], expr)
        case "max" | "prod":
            return _scalar(fold_over(expr.operator, intervals, lower(expr.body, inner)))
        case "min":
            return _scalar(-fold_over("max", intervals, -lower(expr.body, inner)))
    body, (indices, starts, sizes) = lower(expr.body, inner), zip(*intervals, strict=True)
    _require(set(starts) == {kernel.ONE} and kernel.symbols_in(sizes).isdisjoint(indices), expr)
    return Tensor(sizes, kernel.family(indices, body))


def _abstract(prefix: str, use: Abstract, environment: Environment) -> Tensor:
    """A function symbol at the arguments' codes, and at a place in its value. A conjugate's usual weight is 1."""
    codes = [fold_over("vector", *lower_tensor(each, environment).open(_ENTRIES)) for each in use.arguments]
    codes += [kernel.ONE] * (use.conjugate and len(codes) == 1)
    sizes = tuple(lower(size, environment) for size in use.function.values.sizes)
    function = kernel.symbol(prefix + symbol_name(use.function.name), arity=len(codes) + len(sizes), function=True)
    return Tensor(sizes, lambda *place: function(*codes, *place))


def symbol_name(function: str) -> str:
    return function if (of := differentiated(function)) is None else GRADIENT + of


def _supremum(conjugate: Conjugate, environment: Environment) -> Supremum:
    # What a conjugate means rests on where its function is defined, which rests on this file.
    from proofs.meaning.conjugates import supremum

    return supremum(conjugate, environment)


def indicator(condition: Statement, environment: Environment) -> Term:
    """1 where the condition holds, and 0 elsewhere. Something exists in a range if it is counted at least once."""
    match condition:
        case Membership((entry, _)):
            _require(is_set(element_and_set(condition)[1], environment.scope), condition)
            return lower(entry, environment)
        case Quantified(quantifier, [Range() as range_, *others], body):
            inner, intervals = environment.open([range_], _RANGES)
            each = indicator(replace(condition, binders=tuple(others)) if others else body, inner)
            found = call("step", fold_over("sum", intervals, each if quantifier == "exists" else 1 - each) - 1)
            return found if quantifier == "exists" else 1 - found
        case Connective(word, parts) if any(isinstance(part, Membership | Quantified) for part in walk(condition)):
            return truth_table(word, [indicator(part, environment) for part in parts])
    return _indicator(lower_statement(condition, environment), condition)


def truth_table(word: str, parts: Sequence[Term]) -> Term:
    """A connective on numbers that are 0 or 1."""
    match word, parts:
        case "not", [a]:
            return 1 - a
        case "implies", [a, b]:
            return 1 - a * (1 - b)
        case "iff", [a, b]:
            return a * b + (1 - a) * (1 - b)
    return kernel.multiply(parts) if word == "and" else 1 - kernel.multiply(1 - part for part in parts)


def _indicator(formula: Formula, condition: Statement) -> Term:
    if isinstance(formula, kernel.Relation) and formula.sign in (">=", "="):
        return call("step" if formula.sign == ">=" else "delta", formula.term)
    if isinstance(formula, kernel.Junction) and formula.conjunctive:
        return kernel.multiply(_indicator(part, condition) for part in formula.parts)
    if isinstance(formula, kernel.Quantifier):
        raise UndecidedError("this condition can only compare scalars, and quantify over ranges", condition.span)
    return 1 - _indicator(formula.negation, condition)


def lower_inverse(matrix: Expr, environment: Environment) -> Tensor:
    """A family or a function of which nothing is known but what `inverse_facts` says."""
    tensor = lower_tensor(matrix, environment)
    _require(len(tensor.sizes) == 2 and tensor.sizes[0] == tensor.sizes[1], matrix)
    name, own = (matrix.base, matrix.indices) if isinstance(matrix, Subscript) else (matrix, ())
    # A symbol of its own would not vary with a matrix that is quantified, as a problem's variables are.
    if isinstance(name, Name) and name.text in environment.scope.givens:
        declaration = environment.scope.declaration(name)
        if (original := symbol_of(declaration)) is environment.values[name.text]:
            inverse = kernel.symbol(INVERSE + name.text, "real", original.arity, original.symmetric)
            return Tensor(tensor.sizes, lambda i, j: inverse(*(lower(index, environment) for index in own), i, j))
    code = fold_over("vector", *tensor.open(_ENTRIES))
    return Tensor(tensor.sizes, lambda i, j: INVERSE_OF(code, tensor.sizes[0], i, j))


# Statements


def lower_statement(statement: Statement | Constraint, environment: Environment) -> Formula:
    return environment.once(_formula, statement)


def _formula(statement: Statement | Constraint, environment: Environment) -> Formula:
    match statement:
        case Constraint():
            return lower_statement(statement_of(statement), environment)
        case Comparison():
            return all_of(*(_link(link, environment) for link in links(statement)))
        case Connective(word, parts):
            return _connect(word, [lower_statement(part, environment) for part in parts])
        case Quantified(_, [], body):
            return lower_statement(body, environment)
        case Quantified(quantifier, [binder, *others]):
            inner, variable, premise = environment.once(open_binder, binder)
            rest = lower_statement(replace(statement, binders=tuple(others)), inner)
            if quantifier == "forall":
                return kernel.forall(variable, implies(premise, rest))
            return kernel.exists(variable, all_of(premise, rest))
        case Predicate("finite", [Conjugate() as conjugate]):
            return _supremum(conjugate, environment).finite
        case Predicate("finite", [Abstract(conjugate=True) as use]):
            return kernel.gt(_abstract(FINITE, use, environment).at())
        case Predicate("in subdifferential", [slope, weight, Abstract() as use]):
            return lower_statement(subgradient(slope, weight, use, environment.scope.names), environment)
    raise InputError("this property is not defined", statement.span)


def _link(link: Comparison, environment: Environment) -> Formula:
    sides = [lower_tensor(operand, environment) for operand in link.operands]
    if link.is_semidefinite:
        greater_first = sides if link.relations == (">>",) else sides[::-1]
        matrix = _entrywise(Term.__sub__, greater_first, link)
        _require(len(matrix.sizes) == 2, link)
        return _definiteness(matrix, strict=False)[0]
    intervals, difference = _entrywise(Term.__sub__, sides, link).open(_ENTRIES)
    if link.relations == ("!=",):
        return for_all(intervals, eq(difference)).negation
    return for_all(intervals, _RELATIONS[link.relations[0]](difference, 0))


def _connect(word: str, parts: Sequence[Formula]) -> Formula:
    match word, parts:
        case "not", [part]:
            return part.negation
        case "implies", [premise, conclusion]:
            return implies(premise, conclusion)
        case "iff", [left, right]:
            return all_of(implies(left, right), implies(right, left))
    return {"and": all_of, "or": any_of}[word](*parts)


def open_binder(binder: Binder, environment: Environment) -> tuple[Environment, Symbol, Formula]:
    """The environment with a new symbol for the binder, that symbol, and what the binder says of it."""
    if isinstance(binder, Range):
        inner, [(index, low, high)] = environment.open([binder], _BINDERS)
        return inner, index, kernel.within(index(), low, high)
    variable = unused(environment.free, symbol_of(binder), _BINDERS)
    inner = environment.bind(binder, variable)
    return inner, variable, all_of(*_limits(binder, inner))


# Declarations


def _limits(declaration: Declaration, environment: Environment) -> Iterator[Formula]:
    inner, intervals = environment.open(declaration.ranges, _RANGES)
    each = member(declaration)
    _require(circular(declaration) is None, each)
    facts = [_link(link, inner) for link in links(declaration.bounds)] if declaration.bounds else []
    if declaration.values:
        facts.append(any_of(*(eq(lower(each, inner), lower(value, inner)) for value in declaration.values)))
    if isinstance(declaration, Distribution):
        facts.append(eq(lower(Call("sum", (each,)), inner), 1))
    if declaration.matrix in ("positive semidefinite", "positive definite"):
        facts += _definiteness(lower_tensor(each, inner), declaration.matrix == "positive definite")
    return (for_all(intervals, fact) for fact in facts)


def _definiteness(matrix: Tensor, strict: bool) -> list[Formula]:
    """`v'Q*v >= 0` for every `v`; and if `strict`, `v'Q*v > 0` unless `v = 0`."""
    v, (intervals, entry) = unused((), kernel.symbol("v", "real", 1), _ENTRIES), matrix.open(_ENTRIES)
    i, j = (index() for index, _, _ in intervals)
    form = fold_over("sum", intervals, v(i) * entry * v(j))
    facts = [kernel.ge(form), any_of(kernel.gt(form), for_all(intervals[:1], eq(v(i))))]
    return [kernel.forall(v, fact) for fact in facts[: 1 + strict]]


def inverse_facts(matrix: Expr, order: Expr) -> list[Statement]:
    """`M*inv(M) = eye(n)` and `inv(M)*M = eye(n)`, which hold where `M` is invertible."""
    inverse, identity = Call("inv", (matrix,)), Call("eye", (order,))
    return [Comparison((Multiply(*pair), identity), ("=",)) for pair in ((matrix, inverse), (inverse, matrix))]


def declaration_facts(declaration: Declaration, environment: Environment) -> list[Formula]:
    """What a declaration asserts of a name that the environment has. A definite matrix has a definite inverse."""
    facts = list(_limits(declaration, environment))
    if declaration.matrix == "positive definite" and environment.values[declaration.name] is symbol_of(declaration):
        inner, intervals = environment.open(declaration.ranges, _RANGES)
        each = member(declaration)
        about_inverse = [lower_statement(fact, inner) for fact in inverse_facts(each, declaration.shape[0])]
        about_inverse += _definiteness(lower_inverse(each, inner), strict=True)
        facts += [for_all(intervals, fact) for fact in about_inverse]
    return facts


def hypotheses(setting: Setting, environment: Environment | None = None) -> tuple[Formula, ...]:
    """Everything that a setting asserts, with each link of a chain as a formula of its own."""
    environment = environment or Environment.of(setting)
    facts = [fact for given in setting.givens for fact in declaration_facts(given, environment)]
    for function in setting.functions:
        names = environment.scope.names
        said = [*([convexity(function, names)] if function.convex else []), *conjugacy(function, names)]
        facts += [lower_statement(each, environment) for each in said]
    for assumption in setting.assumptions:
        facts += [
            lower_statement(replace(assumption, comparison=link), environment) for link in links(assumption.comparison)
        ]
    return tuple(dict.fromkeys(facts))
