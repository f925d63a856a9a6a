"""A function that zerogap knows, however it is spelled, as an atom: `a*log(n*a)` is `cp.rel_entr(a, 1/n)`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from proofs.duality.composite.places import Place
from proofs.duality.composite.uses import at_vanishing_constant, degree
from proofs.functions import exponential, matrices, norms
from proofs.functions.recognition import Match, recognise
from proofs.functions.record import Function
from proofs.functions.spelling import Reading, scale_of, with_whole_divisors
from proofs.language import build
from proofs.language.build import ONE, ZERO
from proofs.language.syntax import Add, Call, Divide, Expr, Fold, Negate, Node
from proofs.language.trees import called, children, walk
from proofs.readback import read_term
from proofs.writeup.cvxpy.arrays import Array, NeedsLoopError, entrywise, negated, operated
from proofs.writeup.cvxpy.cones import HELPERS
from proofs.writeup.cvxpy.products import logarithm

if TYPE_CHECKING:
    from proofs.writeup.cvxpy.expressions import Writer

_NAMES = {function: name for name, function in HELPERS.items()}
_OF_MATRICES = (
    *(matrices.MATRIX_FRACTION, matrices.TRACE_OF_FRACTION),
    *(matrices.SCALED_LOG_DETERMINANT, matrices.SCALED_TRACE_OF_ROOT, matrices.TRACE_OF_ROOT),
)


def as_function(expr: Expr, writer: Writer) -> Array | None:
    """A scalar that is a constant times one function, plus a rest. `None` if it is to be written part by part."""
    if degree(expr, writer.top) <= 2:
        return None
    place = writer.top.inside(writer.ranges)
    expr = with_whole_divisors(expr, _of_unknown_sign(expr, place).__contains__)
    if proper := _with_constant_numerator(expr, place):
        return writer.of(proper)
    if (match := _match(expr, place)) is None or (atom := _atom(match.function, match.reading, writer)) is None:
        return None
    reading = match.reading
    if not all(map(place.inside(reading.ranges).shows, reading.requires)):
        return None
    has_minus = atom.text.startswith("-")
    factor = reading.factor.operand if isinstance(reading.factor, Negate) else reading.factor
    atom = negated(atom) if has_minus else atom
    atom = atom if factor == ONE else operated(writer.of(factor), "*", atom)
    atom = negated(atom) if isinstance(reading.factor, Negate) != has_minus else atom
    return atom if reading.rest == ZERO else writer.added(atom, reading.rest)


def _of_unknown_sign(node: Node, place: Place) -> set[Node]:
    """The quotients whose divisor holds variables and a factor that may be negative."""
    found = {each for child in children(node) for each in _of_unknown_sign(child, place.under(node))}
    if isinstance(node, Divide) and place.varies(node.denominator):
        return found if all(map(place.shows, scale_of(node, place.reader))) else {node, *found}
    return found


def _match(expr: Expr, place: Place) -> Match | None:
    for function in () if isinstance(expr, Add) else _OF_MATRICES:
        if reading := function.read(place.product(expr)):
            return Match(function, reading)
    match = recognise(expr, place.reader)
    if match and match.function is exponential.LOG:
        # Apart from a weight of 0, only `log(c/u)` needs a new spelling.
        is_plain = Call("log", match.reading.arguments) in walk(expr)
        return at_weight_of_zero(expr, place) or (None if is_plain else match)
    return match


def at_weight_of_zero(expr: Expr, place: Place) -> Match | None:
    """`k*log(k/u)` as a relative entropy, if the given `k` may be 0."""
    match = recognise(expr, place.reader) if "log" in called(expr) else None
    return at_vanishing_constant(expr, match, place) if match and match.function is exponential.LOG else None


def _atom(function: Function, reading: Reading, writer: Writer) -> Array | None:
    """It starts with a minus sign only where that is the sign of the whole."""
    u, *others = (*reading.arguments, *filter(None, [reading.parameter]))
    if function is exponential.ENTROPY and others == [ONE]:
        return negated(entrywise("cp.entr", writer.of(u)))
    if function in (exponential.ENTROPY, exponential.RELATIVE_ENTROPY):
        return _relative_entropy(writer.of(u), writer.of(others[0]))
    if function is exponential.SCALED_LOG:
        return negated(_relative_entropy(writer.of(others[0]), writer.of(u)))
    if function is exponential.LOG:
        return logarithm(writer, u)
    if function is exponential.LOGISTIC:
        return entrywise("cp.logistic", writer.of(u))
    if function is exponential.LOG_SUM_EXP and reading.ranges:
        return writer.over("cp.log_sum_exp", u, reading.ranges)
    if function is norms.EUCLIDEAN_NORM:
        return writer.over("cp.norm", u, reading.ranges) if reading.ranges else writer.norm(u, "2")
    if function is matrices.TRACE_OF_ROOT:
        function, others = matrices.SCALED_TRACE_OF_ROOT, [ONE]
    if function not in _NAMES and function not in _OF_MATRICES:
        return None
    arguments = [Fold("vector", u, reading.ranges) if reading.ranges else u, *others]
    if writer.is_sliced(*arguments):
        raise NeedsLoopError
    first, *texts = (
        writer.matrix(each) if len(writer.own_axes(each)) > 1 else writer.of(each).text for each in arguments
    )
    if function in _NAMES:
        return Array(f"{_NAMES[function]}({', '.join((first, *texts))})", (), True)
    weight = dict(reading.constants).get("P")
    if weight and not (isinstance(weight, Call) and weight.function == "eye"):
        texts[0] = f"({texts[0]}) @ matrix_root({writer.matrix(weight)})"
    return Array(f"cp.matrix_frac({texts[0]}, {first})", (), True)


def _relative_entropy(first: Array, second: Array) -> Array:
    """This atom does not spread a row or a column over a matrix."""
    if first.axes and second.axes and len(first.axes) != len(second.axes):
        first, second = (operated(a, "+", operated(Array("0"), "*", b)) for a, b in ((first, second), (second, first)))
    return entrywise("cp.rel_entr", first, second)


def _with_constant_numerator(expr: Expr, place: Place) -> Expr | None:
    """`a/(a - x) - 1` for `x/(a - x)`."""
    product = place.product(expr)
    sides = (*product.varying, *product.varying_divisors)
    if (
        len(product.varying) != 1
        or len(sides) != 2
        or any(place.shape(each) or degree(each, place) != 1 for each in sides)
    ):
        return None
    above, below = map(place.term, sides)
    for monomial, coefficient in below.monomials:
        ratio = above.coefficient(monomial) / coefficient
        if not any(symbol.name in place.variables for symbol in (above - ratio * below).free):
            left = read_term(above - ratio * below, place.environment)
            quotient = build.divide(build.multiply(product.constant, left), sides[1])
            return build.add(quotient, build.multiply(build.number(ratio), product.constant))
    return None
