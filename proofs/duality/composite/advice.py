"""Errors for terms that are not convex, or that no record covers, with a rewriting where there is one."""

from __future__ import annotations

from collections.abc import Callable

from proofs.functions.norms import radicand
from proofs.functions.spelling import Context, product_of
from proofs.language.build import constant_of
from proofs.language.errors import Span, UndecidedError
from proofs.language.source import to_source
from proofs.language.syntax import Add, Call, Expr, Fold, Node, Power
from proofs.language.trees import walk

_LONGEST_QUOTE = 120


def quoted(node: Node) -> str:
    text = to_source(node)
    return f"`{text}`" if len(text) <= _LONGEST_QUOTE else f"`{text[:_LONGEST_QUOTE]} ...`"


def span_of(node: Node) -> Span | None:
    """Where a tree was typed; for one that was put together, where its first typed part was."""
    return next((part.span for part in walk(node) if part.span), None)


def refusal(term: Expr, cause: str, mend: str | None = None) -> UndecidedError:
    return UndecidedError(f"{quoted(term)} {cause}", span_of(term), mend)


def unsupported(term: Expr, varies: Callable[[Expr], bool]) -> UndecidedError:
    """The error for a term that is neither a quadratic nor a constant times a known function."""
    product = product_of(term, Context(varies, lambda _: False))
    cause = "is not a convex or concave function that zerogap knows"
    if any(isinstance(part, Call) and part.function == "inv" and varies(part) for part in walk(term)):
        mend = "Bound x'inv(M)*x by t with [M, x; x', t] >> 0, and inv(M) by T with [M, eye(n); eye(n), T] >> 0."
        return refusal(term, "inverts a matrix of variables, and its dual is not derived", mend)
    match product.sole:
        case Power(base, exponent) if (p := constant_of(exponent)) is not None and p.denominator == 1 and p > 1:
            u, mend = to_source(base), "Where the base is not negative it equals abs({0})^{1} and max(0, {0})^{1}"
            return refusal(term, "is an odd power, which is not convex", f"{mend.format(u, p)}, which are convex.")
        case Power(_, exponent) if not varies(exponent) and constant_of(exponent) is None:
            mend = "Declare whether the exponent is above 1, between 0 and 1, or below 0."
            return refusal(term, f"has a curvature that depends on {quoted(exponent)}", mend)
        case Fold("prod"):
            return refusal(term, cause, "To maximise a product of positive factors, maximise the sum of their logs.")
        case None if len(product.varying) + len(product.varying_divisors) > 1:
            mend = "A product or quotient of variables is known only in forms such as u*log(u/v), u^2/v and v*exp(u/v)."
            return refusal(term, cause, mend)
    return refusal(term, cause)


def composition_mend(term: Expr, argument: Expr, varies: Callable[[Expr], bool]) -> str | None:
    """A rewriting of a function whose argument breaks the composition rules, although the whole may be convex."""
    context = Context(varies, lambda _: False)
    outer, inner = product_of(term, context).sole, product_of(argument, context)
    several = len(inner.varying) + len(inner.varying_divisors) > 1
    if isinstance(inner.sole, Call) and inner.sole.function == "inv":
        return "Put a symmetric variable T in place of inv(M), and bound it with [M, eye(n); eye(n), T] >> 0."
    if radicand(outer) and several:
        return "Under a root, write x'Q*x with one semidefinite matrix; and write sqrt(u*v) as sqrt(u)*sqrt(v)."
    if isinstance(outer, Call) and outer.function == "log" and (several or isinstance(inner.sole, Fold | Power)):
        return "Write the logarithm of a product, a quotient or a power as a sum of logarithms."
    if isinstance(outer, Power) and isinstance(inner.sole, Fold | Add):
        return "Write a p-norm as norm(v, p)."
    return None
