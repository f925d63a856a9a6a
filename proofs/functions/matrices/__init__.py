"""Functions of a matrix, and the semidefinite cone. The solver has its own cones for them.

Monotonicity is in the semidefinite order. It only chooses the sign of a multiplier, since each argument is affine.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import filterfalse, permutations

from proofs.functions.facts import SIZE, Fact, Facts
from proofs.functions.files import result
from proofs.functions.norms import radicand
from proofs.functions.powers import QUADRATIC_FORM
from proofs.functions.record import Conjugate, Function
from proofs.functions.spelling import Product, Reading
from proofs.kernel import Theorem, assume, conjoin, conjunct, conjuncts, discharge, generalise, instantiate, symbol
from proofs.language import syntax
from proofs.language.build import ONE, ZERO, call, compare, divide, multiply, transpose
from proofs.language.dimensions import is_matrix
from proofs.language.syntax import Call, Entrywise, Name, Number, Subscript, Transpose
from proofs.meaning.definedness import meaning_of_inv
from proofs.meaning.perspectives import cleared, quotients
from proofs.tactics import Context, apply


def _reader(name: str) -> Callable[[Product], Reading | None]:
    def read(product: Product) -> Reading | None:
        sole = product.sole
        return Reading(sole.arguments, product.constant) if isinstance(sole, Call) and sole.function == name else None

    return read


def _read_trace_of_inverse(product: Product) -> Reading | None:
    match product.sole:
        case Call("sum", [Entrywise("/", Number(1), Call("eigenvalues", arguments))]):
            return Reading(arguments, product.constant)
    return None


def _read_trace_of_root(product: Product) -> Reading | None:
    match product.sole:
        case Call("sum", [Call("sqrt", [Call("eigenvalues", arguments)])]):
            return Reading(arguments, product.constant)
    return None


def _read_scaled_root(product: Product) -> Reading | None:
    for first, second in permutations(product.varying) if len(product.varying) == 2 else ():
        root, scale = _read_trace_of_root(product.of(first)), radicand(second)
        if root and scale and not product.varying_divisors:
            return Reading((*root.arguments, scale), product.constant)
    return None


def _read_scaled_logdet(product: Product) -> Reading | None:
    for part in product.varying if len(product.varying) == 2 else ():
        if isinstance(part, Call) and part.function == "logdet":
            for t in (each.denominator for each in quotients(part.arguments[0])):
                if product.context.varies(t) and (factor := product.multiple_of(part, t)):
                    return Reading((cleared(part.arguments[0], t), t), factor)
    return None


def _read_fraction(product: Product) -> Reading | None:
    """`x'inv(M)*x`, where `M` holds variables. The column can be a product, as `A*x` is."""
    for place, factor in enumerate(product.factors[1:], 1):
        match product.factors[place - 1], factor:
            case Transpose(x), Call("inv", [matrix]) if product.context.varies(matrix):
                column, later = product.of(x), product.factors[place + 1 :]
                others = replace(product, factors=(*product.factors[: place - 1], *later[len(column.factors) :]))
                if later[: len(column.factors)] == column.factors and (rest := others.multiple_of()):
                    return Reading((matrix, x), divide(rest, replace(column, factors=()).tree))
    return None


def _read_trace_of_fraction(product: Product) -> Reading | None:
    """`trace(P*V'inv(M)*V)` in any cyclic order, where `P` is fixed. Either `P` or `V` can be left out."""
    if not (isinstance(product.sole, Call) and product.sole.function == "trace"):
        return None
    inside, shape, varies = product.of(product.sole.arguments[0]), product.context.shape, product.context.varies
    chain, scale = (
        list(filter(shape, inside.factors)),
        replace(inside, factors=tuple(filterfalse(shape, inside.factors))),
    )
    for place, factor in enumerate(chain):
        if isinstance(factor, Call) and factor.function == "inv" and varies(factor) and not varies(scale.tree):
            middle, side = [*chain[place + 1 :], *chain[:place]], list[syntax.Expr]()
            while middle[1:] and middle[-1] == transpose(middle[0]) and is_matrix(shape(middle[0])):
                side, middle = [*side, middle[0]], middle[1:-1]
            v = multiply(*side) if side else call("eye", shape(factor)[0])
            weight = multiply(*middle) if middle else call("eye", shape(v)[1])
            if not varies(weight):
                times, needs = multiply(product.constant, scale.tree), (compare(weight, ">>", ZERO),)
                return Reading((*factor.arguments, v), times, requires=needs, constants=(("P", weight),))
    return None


def _about_fraction(file: str, facts: Facts, fact: Fact, context: Context) -> Theorem:
    """The file assumes that `inv` inverts each definite matrix, which follows from what `inv` means."""
    from proofs.functions.theorems import from_result, specialised_to

    matrix, injective = symbol("M", arity=2, symmetric=True), result("definite", "injective")
    definite = instantiate(facts.domain, {facts.symbol("u"): matrix})
    meaning = specialised_to(assume(meaning_of_inv()), [SIZE, matrix], context)
    right = instantiate(facts.formula(["u*inv(u) = eye(n)"]), {facts.symbol("u"): matrix})
    products = conjoin(*(apply(conjunct(meaning, part), injective) for part in conjuncts(meaning.conclusion)))
    inverses = generalise(matrix, discharge(definite, conjunct(products, right)))
    always_injective = generalise(matrix, discharge(definite, injective))
    stated = result(file, fact)
    return from_result(stated, facts.goal(fact).claim, context.knowing(inverses, always_injective))


def _read_root_of_form(product: Product, definite: bool) -> Reading | None:
    """`sqrt(x'Q*x)`. It is the `definite` case if the declarations say what the inverse of `Q` is."""
    form = QUADRATIC_FORM.read(product.of(inside)) if (inside := radicand(product.sole)) else None
    if form is None or form.parameter is None or form.factor != ONE:
        return None
    matrix = form.parameter
    if not definite:
        semidefinite = compare(matrix, ">>", ZERO)
        return Reading(form.arguments, product.constant, requires=(semidefinite,), constants=(("Q", matrix),))
    inverse = matrix.arguments[0] if isinstance(matrix, Call) and matrix.function == "inv" else Call("inv", (matrix,))
    if isinstance(inverse, Call) and not isinstance(matrix, Name | Subscript):
        return None
    known = product.context.holds(compare(inverse, ">>", ZERO)) and product.context.holds(compare(matrix, ">>", ZERO))
    return Reading(form.arguments, product.constant, constants=(("Q", matrix), ("P", inverse))) if known else None


SEMIDEFINITE = Function(
    "semidefinite cone's indicator",
    "0",
    conjugate=Conjugate("0", ("-s >> 0",)),
    proofs="semidefinite",
    matrix="symmetric",
    domain=("u >> 0",),
)
"""The constraint `A >> B` is this function of `A - B`."""

_LOG_DETERMINANT = Function(
    "logarithm of a determinant",
    "logdet(u)",
    _reader("logdet"),
    conjugate=Conjugate("-w*n - w*logdet(-s/w)", implied=("lambda_min(-s/w) > 0",)),
    proofs="logdet",
    monotonicity=("increasing",),
    subgradient=(("", "-s*u = w*eye(n)"),),
    curvature="concave",
    matrix="symmetric",
    domain=("lambda_min(u) > 0",),
)

LOG_DETERMINANT = replace(
    _LOG_DETERMINANT,
    conjugate=Conjugate("-w*n - w*logdet(-s/w)", implied=("w > 0 implies lambda_min(-s) > 0", "-s >> 0")),
    proofs="weighted_logdet",
    for_positive_weight=_LOG_DETERMINANT,
)

SCALED_LOG_DETERMINANT = Function(
    "perspective of logdet",
    "v*logdet(u/v)",
    _read_scaled_logdet,
    curvature="concave",
    monotonicity=("increasing", None),
    matrix="symmetric",
    domain=("v >= 0", "u >> 0", "(v > 0 and lambda_min(u) > 0) or v = 0"),
)
"""As the trace of a root, it stands in duals and is not itself dualised."""

MATRIX_FRACTION = Function(
    "matrix-fractional function",
    "v'inv(u)*v",
    _read_fraction,
    conjugate=Conjugate("0", ("[-s, r/2; r'/2, w] >> 0",)),
    proofs=partial(_about_fraction, "matrix_fraction"),
    subgradient=(("", "u*r = 2*w*v"), ("", "-u*s*u = w*v*v'")),
    monotonicity=("decreasing", None),
    matrix="symmetric",
    domain=("lambda_min(u) > 0",),
    nonnegative=True,
    second="n",
)

TRACE_OF_FRACTION = replace(
    MATRIX_FRACTION,
    name="trace of a matrix fraction",
    value="trace(P*v'inv(u)*v)",
    read=_read_trace_of_fraction,
    conjugate=Conjugate("0", ("[-s, r/2; r'/2, w*P] >> 0",)),
    proofs=partial(_about_fraction, "trace_of_fraction"),
    subgradient=(("", "u*r = 2*w*v*P"), ("", "-u*s*u = w*v*P*v'")),
    second="nm",
    constants=("P",),
    parameter=("P >> 0",),
)

TRACE_OF_INVERSE = Function(
    "trace of an inverse",
    "sum(1 ./ eigenvalues(u))",
    _read_trace_of_inverse,
    conjugate=Conjugate("-2*sqrt(w)*sum(sqrt(eigenvalues(-s)))", ("-s >> 0",), ("eigenvalues(-s) >= 0",)),
    proofs="trace_of_inverse",
    subgradient=(("", "-u*s*u = w*eye(n)"),),
    monotonicity=("decreasing",),
    matrix="symmetric",
    domain=("eigenvalues(u) > 0",),
    nonnegative=True,
)

TRACE_OF_ROOT = Function(
    "trace of a square root",
    "sum(sqrt(eigenvalues(u)))",
    _read_trace_of_root,
    curvature="concave",
    matrix="symmetric",
    domain=("eigenvalues(u) >= 0",),
)
"""It stands in duals, so its domain is known. It is not itself dualised."""

SCALED_TRACE_OF_ROOT = replace(
    TRACE_OF_ROOT,
    name="perspective of the trace of a square root",
    value="sqrt(v)*sum(sqrt(eigenvalues(u)))",
    read=_read_scaled_root,
    monotonicity=(None, None),
    domain=("v >= 0", *TRACE_OF_ROOT.domain),
)

GREATEST_EIGENVALUE = Function(
    "greatest eigenvalue",
    "lambda_max(u)",
    _reader("lambda_max"),
    conjugate=Conjugate("0", ("trace(s) = w", "s >> 0")),
    proofs="lambda_max",
    monotonicity=("increasing",),
    matrix="symmetric",
)

LEAST_EIGENVALUE = Function(
    "least eigenvalue",
    "lambda_min(u)",
    _reader("lambda_min"),
    conjugate=Conjugate("0", ("trace(-s) = w", "-s >> 0")),
    proofs="lambda_min",
    monotonicity=("increasing",),
    curvature="concave",
    matrix="symmetric",
)

SPECTRAL_NORM = Function(
    "spectral norm",
    "norm(u, 2)",
    _reader(syntax.SPECTRAL_NORM),
    conjugate=Conjugate("0", ("norm(s, nuc) <= w",)),
    proofs="spectral_norm",
    matrix="any",
    nonnegative=True,
)

NUCLEAR_NORM = Function(
    "nuclear norm",
    "norm(u, nuc)",
    _reader(syntax.NUCLEAR_NORM),
    conjugate=Conjugate("0", ("norm(s, 2) <= w",)),
    proofs="nuclear_norm",
    matrix="any",
    nonnegative=True,
)

FROBENIUS_NORM = Function(
    "Frobenius norm",
    "norm(u, fro)",
    _reader(syntax.FROBENIUS_NORM),
    conjugate=Conjugate("0", ("norm(s, fro) <= w",)),
    proofs="frobenius_norm",
    matrix="any",
    nonnegative=True,
)

QUADRATIC_NORM = Function(
    "norm of a definite matrix",
    "sqrt(u'Q*u)",
    partial(_read_root_of_form, definite=True),
    conjugate=Conjugate("0", ("sqrt(s'P*s) <= w",)),
    proofs="quadratic_norm",
    vector=True,
    constants=("Q", "P"),
    parameter=("Q >> 0", "Q*P = eye(n)"),
    nonnegative=True,
)

SEMINORM = Function(
    "seminorm of a semidefinite matrix",
    "sqrt(u'Q*u)",
    partial(_read_root_of_form, definite=False),
    conjugate=Conjugate("0", ("sqrt(s'Q*s) <= w",)),
    proofs="seminorm",
    vector=True,
    constants=("Q",),
    parameter=("Q >> 0",),
    nonnegative=True,
    metric="Q",
)

FUNCTIONS = (
    SEMIDEFINITE,
    LOG_DETERMINANT,
    SCALED_LOG_DETERMINANT,
    MATRIX_FRACTION,
    TRACE_OF_FRACTION,
    TRACE_OF_INVERSE,
    TRACE_OF_ROOT,
    SCALED_TRACE_OF_ROOT,
    GREATEST_EIGENVALUE,
    LEAST_EIGENVALUE,
    SPECTRAL_NORM,
    NUCLEAR_NORM,
    FROBENIUS_NORM,
    QUADRATIC_NORM,
    SEMINORM,
)
