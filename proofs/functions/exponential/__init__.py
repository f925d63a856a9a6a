"""The functions of the exponential cone: exp, log, entropies, the logistic loss and log-sum-exp."""

from __future__ import annotations

from dataclasses import replace

from proofs.functions.record import Cone, ConeForm, Conjugate, Function, perspective
from proofs.functions.spelling import Product, Reading, positive, summands
from proofs.language.build import ONE, ZERO, add, call, multiply, negate, subtract
from proofs.language.syntax import Add, Call, Expr, Fold, Power
from proofs.meaning.perspectives import cleared, quotients


def _argument(name: str, expr: Expr | None) -> Expr | None:
    return expr.arguments[0] if isinstance(expr, Call) and expr.function == name else None


def _read_exp(product: Product) -> Reading | None:
    match product.sole:
        case Power(base, exponent) if not product.context.varies(base):
            return Reading((multiply(call("log", base), exponent),), product.constant, requires=positive([base]))
        case Power(base, exponent) if base == exponent:
            return Reading((multiply(base, call("log", base)),), product.constant)
    above, below = ([_argument("exp", part) for part in side] for side in (product.varying, product.varying_divisors))
    if not all(above + below):
        return None
    return Reading((add(*filter(None, above), *(negate(u) for u in below if u)),), product.constant)


def _read_log(product: Product) -> Reading | None:
    if (u := _argument("log", product.sole)) is None:
        return None
    inside = product.of(u)
    if inside.varying_divisors and not inside.varying:
        above, below = inside.quotient()
        rest = multiply(product.constant, _logarithm(above))
        return Reading((below,), negate(product.constant), rest, requires=positive([above]) + inside.needs)
    return Reading((u,), product.constant)


def _logarithm(constant: Expr) -> Expr:
    return ZERO if constant == ONE else call("log", constant)


def _is_exponential_sum(term: Product) -> bool:
    """Whether a tree is built from exponentials and constants by sums and constant factors."""
    if _read_exp(term):
        return True
    match term.sole:
        case Fold("sum", body):
            return _is_exponential_sum(term.of(body))
        case None:
            return False
        case sum_:
            parts = list(summands(sum_))
            return len(parts) > 1 and all(_is_exponential_sum(term.of(part)) for part in parts)


def _exponent(term: Product) -> tuple[Expr, list[Expr]]:
    """The logarithm of a sum of exponentials, and the constants that have to be positive for that."""
    if reading := _read_exp(term):
        return add(reading.arguments[0], _logarithm(reading.factor)), [
            reading.factor,
            *(each.operands[0] for each in reading.requires),
        ]
    return call("log", term.tree), []


def _sum_under_log(product: Product) -> tuple[Expr, Reading] | None:
    """The sum of exponentials `S`, if the product is `factor*log(S) + rest`, as the logarithm of a softmax is."""
    inside = _argument("log", product.sole)
    if inside is None:
        return None
    whole = product.of(inside)
    sums = [part for part in (*whole.varying, *whole.varying_divisors) if not _read_exp(product.of(part))]
    if len(sums) != 1 or not _is_exponential_sum(product.of(sums[0])):
        return None
    above = sums[0] in whole.varying
    other = whole.without(_alone(whole, sums[0], above))
    if other is None:
        return None
    exponent, constants = _exponent(other)
    factor = product.constant if above else negate(product.constant)
    return sums[0], Reading((), factor, multiply(product.constant, exponent), requires=positive(constants))


def _alone(like: Product, part: Expr, above: bool) -> Product:
    return Product(ONE.value, (part,) if above else (), () if above else (part,), like.context)


def _read_log_sum_exp(product: Product) -> Reading | None:
    match _sum_under_log(product):
        case Fold("sum", body, ranges), Reading() as around:
            while isinstance(body, Fold) and body.operator == "sum":
                ranges += body.ranges
                body = body.body
            u, constants = _exponent(product.of(body))
            return replace(around, arguments=(u,), ranges=ranges, requires=around.requires + positive(constants))
    return None


def _read_logistic(product: Product) -> Reading | None:
    if (found := _sum_under_log(product)) is None:
        return None
    terms, around = list(summands(found[0])), found[1]
    varying = [term for term in terms if product.context.varies(term)]
    if len(varying) == len(terms):
        return None
    constant = add(*(term for term in terms if term not in varying))
    u, constants = _exponent(product.of(add(*varying)))
    rest = add(around.rest, multiply(around.factor, _logarithm(constant)))
    requires = around.requires + positive([constant, *constants])
    return Reading((subtract(u, _logarithm(constant)),), around.factor, rest, requires=requires)


def _read_log_add_exp(product: Product) -> Reading | None:
    if (found := _sum_under_log(product)) is None:
        return None
    first, *others = summands(found[0])
    (u, these), (v, those) = _exponent(product.of(first)), _exponent(product.of(add(*others)))
    return replace(found[1], arguments=(u, v), requires=found[1].requires + positive(these + those))


def _times_log(product: Product, side: int) -> Reading | None:
    """`a` and `b`, if the product is a multiple of `log(a/b)` times `a` (side 0) or times `b` (side 1)."""
    for part in product.varying:
        if inside := _argument("log", part):
            ratio = product.of(inside)
            # A constant such as `T - 1` may be negative, and then the numerator alone would have the wrong domain.
            unsure = not side and not ratio.varying_divisors and any(isinstance(c, Add) for c in ratio.divisors)
            quotient = (inside, ONE) if unsure else ratio.quotient()
            if product.context.varies(quotient[side]) and (factor := product.multiple_of(part, quotient[side])):
                return Reading(quotient, factor, requires=ratio.needs)
    return None


def _read_entropy(product: Product) -> Reading | None:
    for side in (0, 1):
        if (found := _times_log(product, side)) and not product.context.varies(found.arguments[1 - side]):
            factor = negate(found.factor) if side else found.factor
            return replace(
                found, arguments=(found.arguments[side],), factor=factor, parameter=found.arguments[1 - side]
            )
    return None


def _read_log_difference(product: Product) -> Reading | None:
    for part in product.varying:
        terms = [product.of(term) for term in summands(part)]
        if len(terms) == 2 and terms[0].constant == negate(terms[1].constant):
            for first, second in (terms, terms[::-1]):
                u, v = _argument("log", first.sole), _argument("log", second.sole)
                if u and v and (factor := product.multiple_of(part, u)):
                    return Reading((u, v), multiply(factor, first.constant))
    return None


def _read_scaled_exp(product: Product) -> Reading | None:
    for part in product.varying:
        if (inside := _argument("exp", part)) is None:
            continue
        terms = [product.of(term) for term in summands(inside)]
        scales = {term.varying_divisors for term in terms if term.varying or term.varying_divisors}
        if len(scales) == 1 and len(scale := scales.pop()) == 1 and (factor := product.multiple_of(part, scale[0])):
            over = _alone(product, scale[0], above=False)
            u = add(*(left.tree if (left := term.without(over)) else multiply(term.tree, scale[0]) for term in terms))
            return Reading((u, scale[0]), factor)
    return None


def _read_scaled_log_sum_exp(product: Product) -> Reading | None:
    for part in product.varying if len(product.varying) == 2 else ():
        plain = _read_log_sum_exp(product.of(part))
        if plain is None or product.context.varies(plain.rest):
            continue
        for t in (each.denominator for each in quotients(plain.arguments[0])):
            if product.context.varies(t) and (factor := product.multiple_of(part, t)):
                arguments, rest = (cleared(plain.arguments[0], t), t), multiply(factor, t, plain.rest)
                rest = ZERO if plain.rest == ZERO else rest
                return replace(plain, arguments=arguments, factor=multiply(factor, plain.factor), rest=rest)
    return None


def _two_exponentials(second: str) -> ConeForm:
    """`exp(u - t) + exp(second) <= 1`."""
    each = Cone("exponential", ("u - t", "1", "a")), Cone("exponential", (second, "1", "b"))
    return ConeForm((*each, Cone("nonnegative", ("1 - a - b",))), scalars=("a", "b"))


EXP = Function(
    "exp",
    "exp(u)",
    _read_exp,
    ConeForm((Cone("exponential", ("u", "v", "t")),)),
    Conjugate("s*log(s/w) - s", ("s >= 0",), ("w > 0 or s = 0",)),
    proofs="exp",
    subgradient=(("", "s = w*exp(u)"),),
    monotonicity=("increasing",),
    nonnegative=True,
)

LOG = Function(
    "log",
    "log(u)",
    _read_log,
    ConeForm((Cone("exponential", ("t", "v", "u")),)),
    Conjugate("-w - w*log(-s/w)", (), ("s <= 0", "s < 0 or w = 0")),
    proofs="log",
    subgradient=(("", "s = -w/u"),),
    curvature="concave",
    monotonicity=("increasing",),
    domain=("u > 0",),
)

ENTROPY = Function(
    "negative entropy",
    "u*log(u/p)",
    _read_entropy,
    ConeForm((Cone("exponential", ("-t", "u", "p")),)),
    Conjugate("w*p*exp(s/w - 1)", (), ("w > 0 or s <= 0",)),
    proofs="entropy",
    subgradient=(("u > 0", "s = w*(log(u/p) + 1)"), ("u = 0", "w = 0 and s <= 0")),
    domain=("u >= 0",),
    parameter=("p > 0",),
)

RELATIVE_ENTROPY = Function(
    "relative entropy",
    "u*log(u/v)",
    lambda product: _times_log(product, 0) or _read_log_difference(product),
    ConeForm((Cone("exponential", ("-t", "u", "v")),)),
    Conjugate("0", ("w*exp(s/w - 1) + r <= 0",), ("w > 0 or s <= 0",)),
    proofs="relative_entropy",
    monotonicity=(None, "decreasing"),
    domain=("(v > 0 and u >= 0) or (v = 0 and u = 0)",),
    perspective_of=ENTROPY,
)

SCALED_LOG = perspective(
    LOG,
    "perspective of log",
    "v*log(u/v)",
    lambda product: _times_log(product, 1),
    proofs="scaled_log",
    edge="u >= 0",
)

SCALED_EXP = perspective(
    EXP,
    "perspective of exp",
    "v*exp(u/v)",
    _read_scaled_exp,
    proofs="scaled_exp",
    edge="u <= 0",
)

LOGISTIC = Function(
    "logistic loss",
    "log(1 + exp(u))",
    _read_logistic,
    _two_exponentials("-t"),
    Conjugate("s*log(s/w) + (w - s)*log((w - s)/w)", ("0 <= s <= w",)),
    proofs="logistic",
    subgradient=(("", "s = w*exp(u)/(1 + exp(u))"),),
    monotonicity=("increasing",),
    nonnegative=True,
)

LOG_ADD_EXP = Function(
    "log-sum-exp of two",
    "log(exp(u) + exp(v))",
    _read_log_add_exp,
    _two_exponentials("v - t"),
    Conjugate("s*log(s/w) + r*log(r/w)", ("s >= 0", "r >= 0", "s + r = w")),
    proofs="log_add_exp",
    subgradient=(("", "s = w*exp(u)/(exp(u) + exp(v)) and r = w*exp(v)/(exp(u) + exp(v))"),),
    monotonicity=("increasing", "increasing"),
)

LOG_SUM_EXP = Function(
    "log-sum-exp",
    "log(sum(exp(u[k]) for k in 1..n))",
    _read_log_sum_exp,
    ConeForm((Cone("exponential", ("u - t", "1", "z"), each=True), Cone("nonnegative", ("1 - sum(z)",))), (), ("z",)),
    Conjugate("sum(s[k]*log(s[k]/w) for k in 1..n)", ("s[k] >= 0 for k in 1..n", "sum(s[k] for k in 1..n) = w")),
    proofs="log_sum_exp",
    subgradient=(("", "s[k] = w*exp(u[k])/sum(exp(u[j]) for j in 1..n)"),),
    monotonicity=("increasing",),
    vector=True,
)

SCALED_LOG_SUM_EXP = Function(
    "perspective of log-sum-exp",
    "v*log(sum(exp(u[k]/v) for k in 1..n))",
    _read_scaled_log_sum_exp,
    ConeForm((Cone("exponential", ("u - t", "v", "z"), each=True), Cone("nonnegative", ("v - sum(z)",))), (), ("z",)),
    Conjugate(
        "0",
        ("s[k] >= 0 for k in 1..n", "sum(s[k] for k in 1..n) = w", "sum(s[k]*log(s[k]/w) for k in 1..n) + r <= 0"),
    ),
    proofs="scaled_log_sum_exp",
    monotonicity=("increasing", None),
    vector=True,
    domain=("v >= 0",),
    perspective_of=LOG_SUM_EXP,
)

FUNCTIONS = (
    *(EXP, LOG_SUM_EXP, LOGISTIC, LOG_ADD_EXP, LOG),
    *(ENTROPY, RELATIVE_ENTROPY, SCALED_LOG, SCALED_EXP, SCALED_LOG_SUM_EXP),
)
