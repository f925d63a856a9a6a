"""Products and quotients, in which two parts that hold variables have to make one of CVXPY's atoms."""

from __future__ import annotations

from functools import reduce
from typing import TYPE_CHECKING

from proofs.language import build
from proofs.language.build import ONE, ZERO, constant_of
from proofs.language.dimensions import with_inner_products
from proofs.language.errors import UndecidedError
from proofs.language.source import to_source
from proofs.language.syntax import (
    Add,
    Call,
    Divide,
    Entrywise,
    Expr,
    Multiply,
    Node,
    Norm,
    Power,
    Transpose,
)
from proofs.language.trees import free_names
from proofs.meaning.definedness import multipliers
from proofs.writeup.cvxpy.arrays import (
    ACROSS,
    DOWN,
    INNER,
    Array,
    NeedsLoopError,
    contracted,
    entrywise,
    negated,
    operated,
    reduced,
)

if TYPE_CHECKING:
    from proofs.writeup.cvxpy.expressions import Writer


def product(writer: Writer, expr: Expr) -> Array:
    above, below = _factors(expr)
    arrays = _paired(writer, above, below) or [writer.of(each) for each in above]
    found = reduce(_times, arrays or [Array("1")])
    for divisor in below:
        array = writer.of(divisor)
        found = _times(found, entrywise("cp.inv_pos", array)) if array.varies else operated(found, "/", array)
    return found


def pair(writer: Writer, left: Expr, right: Expr) -> Array:
    """The product of two factors that both hold variables."""
    return reduce(_times, _atom(writer, left, [], right))


def root_of_form(writer: Writer, form: Expr) -> Array | None:
    """`sqrt(z'Q*z/c)` as a norm."""
    above, below = _factors(form)
    if not _is_form(writer, above, below):
        return None
    root = Array(f"cp.norm({_rooted(writer, above)})", (), True)
    return operated(root, "/", entrywise("sqrt", _not_negative(writer, build.multiply(*below)))) if below else root


def logarithm(writer: Writer, argument: Expr) -> Array:
    """The `k` of `log(k*u)` is checked on the data, unless it is known not to be 0."""
    plain = argument.terms[0] if isinstance(argument, Add) and len(argument.terms) == 1 else argument
    given = (k for k in multipliers(plain) if free_names(k) and not writer.varies(k) and not writer.shape(k))
    checked = [writer.of(k).text for k in given if not writer.shows(build.compare(k, "!=", ZERO))]
    if not checked:
        return entrywise("log", writer.of(argument))
    inner = writer.of(argument)
    return Array(f"log_of_multiple({', '.join((inner.text, *checked))})", inner.axes, True)


def _whole(writer: Writer, factors: list[Expr]) -> list[Array]:
    """Constants, with an inner product as one: CVXPY knows its sign, and not that of each term."""
    return [writer.of(each) for each in with_inner_products(factors, writer.shape)]


def _paired(writer: Writer, above: list[Expr], below: list[Expr]) -> list[Array]:
    """The factors, if two that hold variables make one atom. A divisor that is used up is removed."""
    ends = [each for each in above if writer.varies(each)]
    if len(ends) != 2 or ends[0] != Transpose(ends[1]):
        above = [*with_inner_products(above, writer.shape, writer.varies)]
    moving = [at for at, each in enumerate(above) if writer.varies(each)]
    divisors = [each for each in below if writer.varies(each)]
    if len(moving) == len(divisors) == 1 and isinstance(square := above[moving[0]], Power):
        if constant_of(square.exponent) != 2:
            return []
        if writer.is_sliced(square, divisors[0]):
            raise NeedsLoopError
        below.remove(divisors[0])
        top = writer.of(writer.euclidean(square.base) or square.base)
        atom = Array(f"cp.quad_over_lin({top.text}, {writer.of(divisors[0]).text})", (), True)
        return [*(writer.of(each) for each in above if each is not square), atom]
    if len(moving) < 2:
        return []
    first, last = moving[0], moving[-1]
    if len(divisors) == 1 and _is_form(writer, above[first : last + 1], []):
        if writer.is_sliced(*above, *divisors):
            raise NeedsLoopError
        below.remove(divisors[0])
        text = f"cp.quad_over_lin({_rooted(writer, above[first : last + 1])}, {writer.of(divisors[0]).text})"
        found = [Array(text, (), True)]
    else:
        found = _atom(writer, above[first], above[first + 1 : last], above[last])
    return [*_whole(writer, above[:first]), *found, *_whole(writer, above[last + 1 :])]


def _atom(writer: Writer, left: Expr, middle: list[Expr], right: Expr) -> list[Array]:
    if isinstance(left, Call) and left.function == "log":
        left, right = right, left
    match right:
        case Add([Call("log") as logarithm, rest]) if not writer.varies(rest) and not middle:
            entropy = pair(writer, left, logarithm)
            if isinstance(left, Transpose):
                raise no_atom(Multiply(left, right, span=right.span))
            return [operated(entropy, "+", operated(writer.of(rest), "*", writer.of(left)))]
    # What stands between two vectors cannot be taken out.
    is_plain = not any(map(writer.varies, middle)) and not (writer.shape(left) and any(map(writer.shape, middle)))
    if left == right and is_plain:
        return [*map(writer.of, middle), entrywise("cp.square", writer.of(left))]
    if isinstance(right, Call) and right.function == "log" and is_plain:
        each = left.operand if isinstance(left, Transpose) else left
        match right.arguments[0]:
            case argument if argument == each:
                found = negated(entrywise("cp.entr", writer.of(each)))
            case Divide(top, bottom) | Entrywise("/", top, bottom) if top == each:
                found = entrywise("cp.rel_entr", writer.of(each), _not_negative(writer, bottom))
            case _:
                raise no_atom(Multiply(left, right, span=right.span))
        return [*map(writer.of, middle), found if each is left else reduced("sum", found, (DOWN,))]
    if left != Transpose(right) or writer.shape(build.multiply(left, *middle, right)):
        raise no_atom(Multiply(left, right, span=right.span))
    if not any(map(writer.shape, middle)) and is_plain:
        return [*map(writer.of, middle), writer.power(Norm(right), build.number(2))]
    if writer.is_sliced(right, *middle):
        raise NeedsLoopError
    if any(map(writer.varies, middle)):
        raise no_atom(Multiply(left, right, span=right.span))
    form = reduce(Multiply, middle)
    # CVXPY's own test can fail on a singular matrix, so it is spared one that is known to be semidefinite.
    if writer.shows(build.compare(form, ">>", ZERO)):
        text = f"cp.psd_wrap({writer.matrix(form)})"
    elif writer.shows(build.compare(form, "=", Transpose(form))):
        text = writer.matrix(form)
    else:
        text = writer.matrix(Divide(Add((form, Transpose(form))), build.number(2)))
    return [Array(f"cp.quad_form({writer.of(right).text}, {text})", (), True)]


def _is_form(writer: Writer, above: list[Expr], below: list[Expr]) -> bool:
    """Whether the factors are `z'` and `z` around a given matrix or none, over constants."""
    if len(above) < 2 or above[0] != Transpose(above[-1]) or not writer.varies(above[0]):
        return False
    middle = above[1:-1]
    return not any(map(writer.varies, (*middle, *below))) and (not middle or any(map(writer.shape, middle)))


def _rooted(writer: Writer, form: list[Expr]) -> str:
    """A vector whose squared norm is the product of the factors `z'`, `Q` and `z`."""
    root = f"matrix_root({writer.matrix(reduce(Multiply, form[1:-1]))}).T @ " if form[2:] else ""
    return f"{root}({writer.matrix(Transpose(form[-1]))})".replace("[None, :]", "")


def _not_negative(writer: Writer, expr: Expr) -> Array:
    """A constant that is checked on the data, unless its sign is known."""
    array = writer.of(expr)
    if array.varies or writer.shows(build.compare(expr, ">=", ZERO)):
        return array
    return Array(f"not_negative({array.text})", array.axes)


def _factors(expr: Expr) -> tuple[list[Expr], list[Expr]]:
    """Those above the bar and those below. A product in brackets stays one factor."""
    match expr:
        case Multiply(left, right):
            above, below = _factors(left)
            return [*above, right], below
        case Divide(left, right):
            above, below = _factors(left)
            return above, [*below, right]
    return [expr] * (expr != ONE), []


def _times(left: Array, right: Array) -> Array:
    if ACROSS in left.axes and DOWN in right.axes:
        return contracted(left.renamed({ACROSS: INNER}), right.renamed({DOWN: INNER}), INNER)
    return right if left.text == "1" else operated(left, "*", right)


def no_atom(node: Node) -> UndecidedError:
    cause = f"CVXPY has no atom that `{to_source(node)}` is known to be"
    why = "Both factors hold variables, and it takes such a product only as a square, a quadratic form or an entropy."
    return UndecidedError(cause, node.span, why if isinstance(node, Multiply) else None)
