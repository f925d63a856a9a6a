"""The shape of an expression, and the errors of shape and of names."""

from __future__ import annotations

import difflib
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from proofs.language.build import ONE, ZERO, constant_of, member, transpose
from proofs.language.dimensions import ROW, Shape, described, entry_sizes, is_row, quoted, same_shape, same_size
from proofs.language.errors import InputError
from proofs.language.matrix_shapes import (
    SCALAR_FUNCTIONS,
    applies_to_entries,
    block_shape,
    check_semidefinite_order,
    entrywise_shape,
    matrix_call_shape,
    norm_shape,
    slice_shape,
)
from proofs.language.predefined import predefined
from proofs.language.scope import Scope
from proofs.language.sets import distribution_of, element_and_set, is_set, superset
from proofs.language.source import to_source
from proofs.language.syntax import (
    COUNTING_FUNCTIONS,
    LENGTH,
    MATRIX_FUNCTIONS,
    MATRIX_NORMS,
    Abstract,
    Add,
    Application,
    Block,
    Call,
    Comparison,
    Conditional,
    Conjugate,
    Connective,
    Declaration,
    Divide,
    Entrywise,
    Expectation,
    Expr,
    Fold,
    FunctionParameter,
    Inclusion,
    Listed,
    Membership,
    Multiply,
    Name,
    Negate,
    Node,
    Norm,
    Number,
    OfEntries,
    Power,
    Predicate,
    Quantified,
    Range,
    SetOperation,
    Slice,
    Statement,
    Subscript,
    Subset,
    Transpose,
)
from proofs.language.trees import Binder, bound_name, children, circular, free_names, member_shape, opened

FUNCTIONS = (
    *SCALAR_FUNCTIONS,
    "binomial",
    "max",
    "min",
    "sum",
    "norm",
    "inv",
    "eye",
    "ones",
    *MATRIX_FUNCTIONS,
    *COUNTING_FUNCTIONS,
)
_INSTEAD = {
    "zeros": "0*ones(n)",
    "ln": "log(t)",
    "dot": "a'b",
    "inner": "a'b",
    "transpose": "A'",
    "pos": "max(0, t)",
    "relu": "max(0, t)",
    "hinge": "max(0, 1 - t)",
    "square": "t^2",
    "pow": "t^p",
    "sum_squares": "norm(v)^2",
    "quad_form": "x'Q*x",
    "norm1": "norm(v, 1)",
    "norm2": "norm(v)",
    "norm_inf": "norm(v, inf)",
    "tr": "trace(M)",
    "log_det": "logdet(M)",
    "norm_nuc": "norm(M, nuc)",
    "normNuc": "norm(M, nuc)",
    "sigma_max": "norm(M, 2)",
    "multiply": "A .* B",
    "matrix_frac": "x'inv(M)*x",
    "mean": "sum(v)/n",
    "logsumexp": "log(sum(exp(v[k]) for k in 1..d))",
    "log_sum_exp": "log(sum(exp(v[k]) for k in 1..d))",
    "logistic": "softplus(t)",
    "entr": "-t*log(t)",
    "card": "size(S)",
    "E": "E(X[k] for k ~ p)",
    "P": "P(X[k] > 0 for k ~ p)",
    "grad": "grad(f)(x)",
    "log2": "log(t)/log(2)",
    "log10": "log(t)/log(10)",
}


def shape_within(expr: Expr, scope: Scope) -> Shape:
    """The shape of a part of a tree that stands in this scope. Names that are new in the part are indices."""
    indices = set(free_names(expr)) - scope.names
    return shape_of(expr, replace(scope, sizes=(*scope.sizes, *indices)) if indices else scope)


def shape_of(expr: Expr, scope: Scope) -> Shape:
    """The shape of an expression. Raises `InputError` if it has none."""
    match expr:
        case Number():
            return ()
        case Name():
            declaration = scope.declaration(expr)
            return _family_as_array(expr, declaration) if declaration.ranges else _plain(declaration.shape, scope)
        case Subscript():
            return _subscript(expr, scope)
        case Add(terms):
            return _common(expr, terms, scope, "cannot add {0} to {1}")
        case Negate(operand):
            return shape_of(operand, scope)
        case Multiply():
            return _product(expr, scope)
        case Divide(numerator, denominator):
            mend = "Bracket an inner product, as in 1/(a'b), or use inv(Q). For each entry, write 1 ./ v."
            _scalar(denominator, scope, "cannot divide by {}", mend)
            return shape_of(numerator, scope)
        case Power():
            return _power(expr, scope)
        case Transpose(operand):
            shape = shape_of(operand, scope)
            return (ROW, *shape) if len(shape) == 1 else shape[1:] if is_row(shape) else shape[::-1]
        case Entrywise(_, left, right):
            return entrywise_shape(expr, (left, right), partial(shape_of, scope=scope))
        case Slice():
            _whole(expr.index, scope, "an index")
            return slice_shape(expr, partial(shape_of, scope=scope))
        case Block():
            return block_shape(expr, partial(shape_of, scope=scope))
        case Norm():
            return norm_shape(expr, partial(shape_of, scope=scope))
        case Call(function) if function == "norm" or function in MATRIX_NORMS:
            return norm_shape(expr, partial(shape_of, scope=scope))
        case Call(function, [vector]) if function == LENGTH:
            _column(vector, scope)
            return ()
        case Call():
            return _call(expr, scope)
        case SetOperation(_, left, right):
            return _sets(expr, (left, right), scope)
        case Listed(members, length):
            for each in members:
                _whole(each, scope, "a member of a set")
            return _plain((length,), scope)
        case Expectation(body, draws):
            return _expectation(expr, body, draws, scope)
        case OfEntries(_, arguments):
            zeros = replace(expr, arguments=(ZERO,) * len(arguments))
            _scalar(opened(zeros)[0], scope, "only a function with scalar values applies to each entry, not {}")
            return entrywise_shape(expr, arguments, partial(shape_of, scope=scope))
        case Abstract():
            return _abstract(expr, scope)
        case Application():
            return _application(expr, scope)
        case Fold():
            return _fold(expr, scope)
        case Conditional(condition, then, otherwise):
            check_shapes(condition, scope)
            return _common(expr, (then, otherwise), scope, "`if` cannot choose between {0} and {1}")
    raise TypeError(f"{expr!r} is not an expression")


def is_whole(expr: Expr, scope: Scope) -> bool:
    """Whether the form of a scalar shows it to be a whole number."""
    match expr:
        case Number(value):
            return value.denominator == 1
        case Name():
            return scope.declaration(expr).whole
        case Subscript(base, _):
            return is_whole(base, scope)
        case Call("floor" | "binomial" | "size" | "digit") | SetOperation() | Listed():
            return True
        case Call(function) if function == LENGTH:
            return True
        case Add() | Negate() | Multiply() | Call("abs" | "max" | "min"):
            return all(is_whole(part, scope) for part in children(expr) if isinstance(part, Expr))
        case Power(base, Number(exponent)):
            return exponent.denominator == 1 and exponent >= 0 and is_whole(base, scope)
        case Conditional(_, then, otherwise):
            return is_whole(then, scope) and is_whole(otherwise, scope)
        case Fold(_, body, ranges):
            return is_whole(body, scope.declare(*ranges))
    return False


def _scalar(expr: Expr, scope: Scope, cause: str, mend: str | None = None) -> None:
    if shape := shape_of(expr, scope):
        raise InputError(cause.format(described(expr, shape)), expr.span, mend)


def _whole(expr: Expr, scope: Scope, role: str) -> None:
    _scalar(expr, scope, f"{role} cannot be {{}}")
    if not is_whole(expr, scope):
        declared = isinstance(expr, Name)
        mend = "A size needs no declaration; a bound such as n >= 2 goes under `assume`." if declared else None
        raise InputError(f"{role} must be a whole number, and {quoted(expr)} need not be one", expr.span, mend)


def _array(expr: Expr, scope: Scope, function: str) -> None:
    if not (shape := shape_of(expr, scope)):
        mend = f"Add a range: {function}(a[i] for i in 1..n)."
        raise InputError(f"`{function}` takes a vector or a matrix, not {described(expr, shape)}", expr.span, mend)


def _column(expr: Expr, scope: Scope) -> Expr:
    """The number of entries of a set or a distribution."""
    if isinstance(expr, Name) and (expr.text not in scope.declarations or not shape_of(expr, scope)):
        mend = "Write a range as `i in 1..n`, a set as `S subset 1..n` and a distribution as `p in R^m, distribution`."
        raise InputError(f"there is no set `{expr.text}`", expr.span, f"{mend} The numbers are R and Z.")
    if len(shape := shape_of(expr, scope)) != 1:
        raise InputError(f"expected a set or a distribution, not {described(expr, shape)}", expr.span)
    return shape[0]


def _plain(shape: Shape, scope: Scope) -> Shape:
    """With `n` for the length of a subset of `1..n`."""
    match shape:
        case [Call(function, [vector])] if function == LENGTH:
            return (_column(vector, scope),)
    return shape


def _sets(place: Node, sets: Sequence[Expr], scope: Scope) -> Shape:
    """The shape of sets that lie in one range."""
    first, *others = (_column(each, scope) for each in sets)
    for each in (each for each in sets if not is_set(each, scope)):
        mend = "Declare a set as `S subset 1..n`, or write {i in 1..n: x[i] > 0}."
        raise InputError(f"{described(each, shape_of(each, scope))} is not a set", each.span, mend)
    for other in (other for other in others if not same_size(first, other)):
        raise InputError(f"one set lies in 1..{to_source(first)}, and the other in 1..{to_source(other)}", place.span)
    return (first,)


def _expectation(expr: Expectation, body: Expr, draws: Sequence[Binder], scope: Scope) -> Shape:
    for draw in draws:
        if bound_name(draw) in free_names(distribution_of(draw)):
            raise InputError(f"`{bound_name(draw)}` is used in its own distribution", draw.span, "Choose another name.")
    inner = check_binders(draws, scope)
    if expr.variance:
        _scalar(body, inner, "there is no variance of {}")
    shape = shape_of(body, inner)
    if any(bound_name(draw) in free_names(size) for draw in draws for size in shape):
        raise InputError("the size of the result cannot depend on the draw", expr.span)
    return shape


def _family_as_array(name: Name, declaration: Declaration) -> Shape:
    """A family of scalars over `1..n` is a column, and one over two such ranges is a matrix."""
    ranges = declaration.ranges
    plain = all(each.low == ONE and ranges[0].index not in free_names(each.high) for each in ranges)
    if declaration.shape or len(ranges) > 2 or not plain:
        mend = f"Write a member, such as {to_source(member(declaration))}, under a sum or a `for`."
        raise InputError(f"`{name.text}` is a family, and needs an index", name.span, mend)
    return tuple(each.high for each in ranges)


def _subscript(expr: Subscript, scope: Scope) -> Shape:
    base, count = expr.base, len(expr.indices)
    for index in expr.indices:
        _whole(index, scope, "an index")
    if isinstance(base, Name) and (declaration := scope.declaration(base)).ranges:
        if count != len(declaration.ranges):
            own = to_source(member(declaration))
            entry = f" An entry of it is {own}[{','.join('kl'[: len(declaration.shape)])}]." * bool(declaration.shape)
            raise InputError(f"`{base.text}` has the wrong number of indices", expr.span, f"Write {own}.{entry}")
        return _plain(member_shape(declaration, expr.indices), scope)
    shape = shape_of(base, scope)
    if count != (needed := len(entry_sizes(shape))):
        takes = ("no index", "one index", "two indices")[needed]
        mend = "A row is A[i,:], and a column A[:,j]." if needed == 2 else None
        raise InputError(f"{described(base, shape)} takes {takes}", expr.span, mend)
    return ()


def _common(expr: Expr, parts: Sequence[Expr], scope: Scope, cause: str) -> Shape:
    """A written number fits any shape. A named scalar does not, since it is often a forgotten inner product."""
    parts = [part for part in parts if constant_of(part) is None] or parts
    first = shape_of(parts[0], scope)
    for part in parts[1:]:
        if not same_shape(first, shape := shape_of(part, scope)):
            mend = None
            if not first or not shape:
                scalar, sizes = (parts[0], shape) if shape else (part, first)
                scalar = scalar.operand if isinstance(scalar, Negate) else scalar
                filler = "ones" if len(sizes) == 1 or is_row(sizes) else "eye"
                vector = to_source(Multiply(scalar, Call(filler, sizes[-1:]))).removeprefix("1*")
                mend = f"Did you mean {vector}, or an inner product such as a'b?"
            part = part.operand if isinstance(part, Negate) else part
            raise InputError(cause.format(described(parts[0], first), described(part, shape)), expr.span, mend)
    return first


def _product(expr: Multiply, scope: Scope) -> Shape:
    left, right = shape_of(expr.left, scope), shape_of(expr.right, scope)
    if not left or not right:
        return left or right
    if len(left) == 1 and is_row(right):
        return (*left, right[1])
    if len(left) == 2 and not is_row(right) and same_size(left[1], right[0]):
        return () if is_row(left) and len(right) == 1 else (left[0], *right[1:])
    mend = None
    if same_size(left[0], right[0]) and not is_row(left):
        entrywise = f", or {to_source(Entrywise('*', expr.left, expr.right))}" * same_shape(left, right)
        mend = f"Did you mean {to_source(Multiply(transpose(expr.left), expr.right))}{entrywise}?"
    cause = f"cannot multiply {described(expr.left, left)} by {described(expr.right, right)}"
    raise InputError(cause, expr.span, mend)


def _power(expr: Power, scope: Scope) -> Shape:
    if shape := shape_of(expr.base, scope):
        if expr.exponent in (Name("T"), Name("t")):
            mend = "Write a transpose with `'`, as in x'y."
        elif len(shape) == 2 and not is_row(shape):
            mend = (
                "An inverse is inv(Q)." if constant_of(expr.exponent) == -1 else "Write A*A, or A .^ 2 for each entry."
            )
        else:
            mend = "A squared length is norm(v)^2, a squared inner product (a'b)^2, and each square v .^ 2."
        raise InputError(f"cannot raise {described(expr.base, shape)} to a power", expr.span, mend)
    _scalar(expr.exponent, scope, "an exponent cannot be {}")
    return ()


def _unknown_function(name: str, node: Node, scope: Scope) -> InputError:
    if name in scope.names:
        mend = f"A product is {name}*(...), and an index goes in square brackets."
        return InputError(f"`{name}` is not a function", node.span, mend)
    if name == "conjugate":
        return InputError("a conjugate needs its argument", node.span, "Write conjugate(f)(s).")
    known = (*FUNCTIONS, *(each.name for each in predefined()))
    near = difflib.get_close_matches(name.lower(), known, 1)
    mend = f"Did you mean `{near[0]}`?" if near else f"The functions are {', '.join(known)}."
    return InputError(
        f"there is no function `{name}`", node.span, f"Write {_INSTEAD[name]}." if name in _INSTEAD else mend
    )


def _call(expr: Call, scope: Scope) -> Shape:
    function, arguments = expr.function, expr.arguments
    if function not in FUNCTIONS:
        raise _unknown_function(function, expr, scope)
    if function not in ("max", "min") and len(arguments) != (count := {"binomial": 2, "digit": 3}.get(function, 1)):
        raise InputError(
            f"`{function}` takes {('one argument', 'two arguments', 'three arguments')[count - 1]}", expr.span
        )
    if function == "size":
        _sets(expr, arguments, scope)
        return ()
    if applies_to_entries(expr):
        return entrywise_shape(expr, arguments, partial(shape_of, scope=scope))
    if function in ("inv", *MATRIX_FUNCTIONS):
        return matrix_call_shape(expr, partial(shape_of, scope=scope))
    if function in ("sum", "max", "min"):
        _array(arguments[0], scope, function)
        return ()
    for argument in arguments:
        _whole(argument, scope, f"an argument of `{function}`")
    return {"ones": arguments, "eye": arguments * 2}.get(function, ())


def _abstract(use: Abstract, scope: Scope) -> Shape:
    shapes = [space.sizes for space in use.function.spaces] + [()] * use.conjugate
    for wanted, argument in zip(shapes, use.arguments, strict=False):
        if not same_shape(wanted, shape := shape_of(argument, scope)):
            cause = f"`{use.function.name}` cannot take {described(argument, shape)}"
            raise InputError(cause, argument.span, f"It is declared as `{to_source(use.function)}`.")
    return use.function.values.sizes


def _application(use: Application, scope: Scope) -> Shape:
    function = use.function
    for parameter, argument in zip(function.parameters, use.arguments, strict=True):
        if not parameter.shape:
            _scalar(argument, scope, f"`{function.name}` takes a scalar here, not {{}}")
    body, domain = opened(use)
    for bounds in domain:
        check_shapes(bounds, scope)
    if isinstance(use, Conjugate):
        _scalar(body, scope, "there is no conjugate of {}")
    return shape_of(body, scope)


def _fold(expr: Fold, scope: Scope) -> Shape:
    inner = check_binders(expr.ranges, scope)
    indices = {range_.index for range_ in expr.ranges}
    if expr.operator == "sum":
        shape = shape_of(expr.body, inner)
    else:
        _scalar(expr.body, inner, f"`{expr.operator}` takes scalars, not {{}}")
        shape = _plain(tuple(range_.high for range_ in expr.ranges), scope) if expr.operator == "vector" else ()
    if expr.operator == "vector" and (len(shape) > 2 or any(constant_of(range_.low) != 1 for range_ in expr.ranges)):
        raise InputError("`vector` takes a range that starts at 1, or two for a matrix", expr.span)
    if any(indices.intersection(free_names(size)) for size in shape):
        raise InputError("the size of the result cannot depend on the index", expr.span)
    return shape


def check_binders(binders: Sequence[Binder], scope: Scope) -> Scope:
    """Check ranges and declarations in turn, and return the scope that has them."""
    for binder in binders:
        if isinstance(binder, Range):
            _whole(binder.low, scope, "the start of a range")
            _whole(binder.high, scope, "the end of a range")
        else:
            _check_declaration(binder, scope)
        scope = scope.declare(binder)
    return scope


def _check_declaration(declaration: Declaration, scope: Scope) -> None:
    if name := circular(declaration):
        raise InputError(f"`{name.text}` is used in its own declaration", name.span, "Choose another name.")
    indices = {range_.index for range_ in declaration.ranges}
    if declaration.name in indices:
        raise InputError(f"`{declaration.name}` cannot be its own index", declaration.span)
    inner = check_binders(declaration.ranges, scope)
    for size in declaration.shape:
        _whole(size, inner, "a size")
        if (value := constant_of(size)) is not None and value < 1:
            raise InputError("a size is at least 1", size.span)
    if isinstance(declaration, Subset) and (within := superset(declaration)):
        _sets(declaration, [within], inner)
    for space in declaration.spaces if isinstance(declaration, FunctionParameter) else ():
        _check_declaration(Declaration(declaration.name, shape=space.sizes), scope)
    for value_ in declaration.values:
        _scalar(value_, inner, "a set cannot hold {}")
    if declaration.bounds is not None:
        inner = scope.declare(declaration, *declaration.ranges)
        for operand in () if declaration.shape else declaration.bounds.operands:
            _scalar(operand, inner, "a bound cannot be {}")
        comparison_shape(declaration.bounds, inner)


def comparison_shape(comparison: Comparison, scope: Scope) -> Shape:
    """The shape that the operands share, scalars apart."""
    if comparison.is_semidefinite:
        check_semidefinite_order(comparison, partial(shape_of, scope=scope))
    shapes = [(operand, shape_of(operand, scope)) for operand in comparison.operands]
    first, *others = [item for item in shapes if item[1]] or shapes
    for other in others:
        if not same_shape(first[1], other[1]):
            raise InputError(f"cannot compare {described(*first)} with {described(*other)}", comparison.span)
    return first[1]


def check_shapes(statement: Statement, scope: Scope) -> None:
    match statement:
        case Membership():
            _sets(statement, element_and_set(statement)[1:], scope)
            comparison_shape(statement, scope)
        case Inclusion(sides):
            _sets(statement, sides, scope)
        case Comparison(operands, relations):
            comparison_shape(statement, scope)
            if {"<", ">"}.intersection(relations) and all(is_set(each, scope) for each in operands):
                raise InputError("sets have no strict order", statement.span, "Write `A subset B and A != B`.")
        case Connective(_, parts):
            for part in parts:
                check_shapes(part, scope)
        case Quantified(_, binders, body):
            check_shapes(body, check_binders(binders, scope))
        case Predicate("in subdifferential", [slope, weight, Abstract(function, [_]) as use]):
            _abstract(use, scope)
            _abstract(Abstract(function, (slope, weight), conjugate=True), scope)
        case Predicate("in subdifferential"):
            raise InputError("only a given function of one argument has a subdifferential", statement.span)
        case Predicate(name) if name in FUNCTIONS:
            raise InputError("expected a comparison, but this is only an expression", statement.span)
        case Predicate(name):
            raise InputError(f"there is no property `{name}`", statement.span)
