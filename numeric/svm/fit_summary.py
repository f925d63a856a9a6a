"""What `svm` prints."""

from __future__ import annotations

import math
from collections.abc import Sequence
from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from fractions import Fraction
from typing import TYPE_CHECKING

import numpy as np

from numeric.exact.display import shown
from numeric.svm.analysis import Svm
from numeric.svm.fit import Fit
from numeric.svm.folds import LeaveOneOut
from proofs.language.build import number
from proofs.language.parser import parse_expression, parse_statement
from proofs.language.syntax import Name
from proofs.writeup.document import Block, Code, Inline, Paragraph, Rounded, Table, Text

if TYPE_CHECKING:
    from numeric.svm.refitting import Refitted

LISTED = 70
JSON = Code("--format json")
BETA0 = Name("beta0")


def svm_blocks(result: Svm) -> tuple[Block, ...]:
    fit, folds = result.fit, result.leave_one_out
    return (
        _setting(result),
        _summary(result),
        *_exactness(result),
        _slope(result),
        *_support_vectors(result),
        _residuals(result),
        *(_leave_one_out(folds, len(fit.labels)) if folds else ()),
    )


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _parameter(value: Fraction) -> Inline:
    """As a decimal where a short one is exact, and otherwise as a short fraction."""
    short = Fraction(f"{float(value):.10g}") == value or max(value.numerator, value.denominator) > 10**6
    return Rounded(float(value)) if short else number(value)


def _interval(low: Fraction | float | None, high: Fraction | float | None) -> tuple[Inline, ...]:
    low, high = -math.inf if low is None else low, math.inf if high is None else high
    if low == high:
        return (shown(low),)
    return "(" if low == -math.inf else "[", shown(low), ", ", shown(high), ")" if high == math.inf else "]"


def _setting(result: Svm) -> Paragraph:
    fit, kernel = result.fit, result.fit.kernel
    count, width = fit.points.shape
    text: list[Inline] = [f"The table has {_counted(count, 'point')} with {_counted(width, 'feature')}"]
    text.append(f", and its labels in {result.table.label!r}. " if result.table.label else ". ")
    text += [f"{note} " for note in result.table.notes]
    text += ["The penalty is ", Name("lambda"), " = ", _parameter(fit.penalty), ", which is ", Name("C"), " = "]
    text += [_parameter(1 / fit.weight), " in scikit-learn."]
    if kernel.name == "rbf":
        text += [" The kernel is ", parse_expression("exp(-gamma*norm(u - v)^2)")]
    if kernel.name == "poly":
        text += [" The kernel is ", parse_expression(f"(gamma*u'v + r)^{kernel.degree}")]
    if kernel.name != "linear":
        text += [" with ", Name("gamma"), " = ", _parameter(kernel.gamma)]
        text += [" and ", Name("r"), " = ", _parameter(kernel.coef0), "."] if kernel.name == "poly" else ["."]
    return Paragraph(tuple(text))


def _summary(result: Svm) -> Table:
    fit, exact = result.fit, result.certificate
    gap = abs(fit.value - fit.dual_value) / fit.value if fit.value else 0.0
    facts: list[tuple[Text, Text]] = [
        ("Primal value", Rounded(fit.value)),
        ("Dual value", Rounded(fit.dual_value)),
        ("Relative gap", "exactly 0" if exact else Rounded(gap, 2)),
    ]
    if exact and not isinstance(value := shown(exact.value), Rounded):
        facts.append(("Exact value", value))
    low, high = exact.interval if exact else fit.interval
    if low is not None and low == high:
        facts.append((("Intercept ", BETA0), shown(low)))
    else:
        facts.append((("Every optimal ", BETA0), _interval(low, high)))
        which = "the midpoint" if all(map(math.isfinite, fit.interval)) else "the finite end"
        facts.append(((BETA0, f" at {which}"), shown(exact.beta0 if exact else fit.beta0)))
    facts += [
        ("Support vectors", f"{fit.support_vectors:,}"),
        (("On the margin, ", parse_statement("0 < alpha[i] < 1")), f"{fit.free:,}"),
        (("At the bound, ", parse_statement("alpha[i] = 1")), f"{fit.support_vectors - fit.free:,}"),
    ]
    return Table((), tuple(facts))


def _exactness(result: Svm) -> tuple[Block, ...]:
    if bounds := result.enclosure:
        low = Context(prec=15, rounding=ROUND_FLOOR).create_decimal_from_float(bounds.low)
        high = Context(prec=15, rounding=ROUND_CEILING).create_decimal_from_float(bounds.high)
        text = (
            f"There is no exact certificate, because {bounds.reason}. Ball arithmetic on a feasible point of each "
            "problem proves that the optimal value is between ",
            Rounded(float(low), 15),
            " and ",
            Rounded(float(high), 15),
            ".",
        )
        return (Paragraph(text, "Bounds."),)
    if result.certificate:
        text_ = (
            "With the decimals read as fractions, every derived KKT condition holds in rational arithmetic, and the "
            "primal and dual values are equal. Long fractions are rounded here, and ",
            JSON,
            " has them in full.",
        )
        return (Paragraph(text_, "Certified."),)
    return ()


def _slope(result: Svm) -> Block:
    fit = result.fit
    if fit.kernel.name != "linear":
        rule = parse_statement("f(u) = sum(alpha[i]*y[i]*K(x[i], u) for i in 1..n)/(n*lambda) + beta0")
        return Paragraph(("With ", Name("K"), " for the kernel, the rule is the sign of ", rule, "."))
    beta: Sequence[Fraction | float] = result.certificate.beta if result.certificate else fit.beta.tolist()
    listed = np.sort(np.argsort(-np.abs(fit.beta), kind="stable")[:LISTED]).tolist()
    caption: Text = "The coefficients."
    if len(beta) > LISTED:
        caption = (f"The {LISTED} largest of the {len(beta):,} coefficients; ", JSON, " has them all.")
    return Table(("Feature", Name("beta")), tuple((result.table.features[k], shown(beta[k])) for k in listed), caption)


def _support_vectors(result: Svm) -> tuple[Block, ...]:
    """Those on the margin first, since every other multiplier is 0 or 1."""
    fit = result.fit
    free, bound = np.flatnonzero((fit.alpha > 0) & (fit.alpha < 1)), np.flatnonzero(fit.alpha == 1)
    listed = np.concatenate([free, bound])[:LISTED].tolist()
    if not listed:
        return ()
    alpha = result.certificate.alpha if result.certificate else fit.alpha
    rows = tuple(
        (
            str(result.table.lines[i]),
            f"{fit.labels[i]:+.0f}",
            _kind(fit, i),
            shown(alpha[i]),
            Rounded(fit.slack[i], 4),
        )
        for i in listed
    )
    caption: Text = "The support vectors. Every other multiplier is 0."
    if fit.support_vectors > LISTED:
        caption = (f"{LISTED} of the {fit.support_vectors:,} support vectors; ", JSON, " has every multiplier.")
    headers = ("Line", "Label", "Kind", parse_expression("alpha[i]"), parse_expression("xi[i]"))
    return (Table(headers, rows, caption),)


def _kind(fit: Fit, point: int) -> str:
    if fit.alpha[point] < 1:
        return "on the margin"
    return "at the bound, misclassified" if fit.slack[point] >= 1 else "at the bound"


def _residuals(result: Svm) -> Table:
    kinds = {"reduced": "complementarity"}
    rows = tuple(
        (kinds.get(each.condition.kind, each.condition.kind), each.condition.statement, Rounded(each.size, 2))
        for each in result.residuals
    )
    caption = "The derived KKT conditions, checked exactly."
    if not result.certificate:
        caption = "The derived KKT conditions. A residual is the largest violation over 1 plus the size of the terms."
    if result.fit.kernel.name != "linear":
        caption += " The points stand for their feature vectors."
    return Table(("Kind", "Condition", "Residual"), rows, caption)


def _leave_one_out(folds: LeaveOneOut, count: int) -> tuple[Block, ...]:
    text: list[Inline] = [f"The folds misclassify {folds.errors:,} of the {_counted(count, 'point')}"]
    if folds.best == folds.worst:
        text.append(", whichever minimiser each takes. ")
    else:
        text.append(
            ", with each intercept at the midpoint of its interval. "
            f"The best intercepts make {_counted(folds.best, 'error')} and the worst {folds.worst:,}. "
        )
    text += ["The bound of ", Code("svm.leave_one_out"), f" is the number of support vectors, {folds.bound:,}. "]
    if folds.free_support_vector:
        text.append("Its hypothesis holds here, because a multiplier is strictly between 0 and 1.")
    elif folds.unique_folds:
        text.append("Its hypothesis holds here, because each fold has only one minimiser.")
    else:
        text.append(
            "Its hypothesis does not hold here: no multiplier is strictly between 0 and 1, and a fold has many "
            f"minimisers. The worst count is {'above' if folds.worst > folds.bound else 'nevertheless within'} it."
        )
    if folds.ties:
        text.append(f" In {_counted(folds.ties, 'fold')} a margin is 0 to within rounding, which counts as an error.")
    return (Paragraph(tuple(text), "Leave-one-out."),)


def counterexample_blocks(example: Refitted) -> tuple[Block, ...]:
    """For points on a line."""
    folds = example.folds
    rows = tuple(
        (
            number(example.points[i][0]),
            f"{example.labels[i]:+d}",
            number(example.full.alpha[i]),
            number(fold.beta[0]),
            _interval(*fold.interval),
            shown(folds[i].worst),
        )
        for i, fold in enumerate(example.certificates)
    )
    point = (parse_expression(f"{name}[i]") for name in ("x", "y", "alpha"))
    text = (
        f"Take the {len(rows)} points of the table, and ",
        Name("lambda"),
        " = ",
        number(example.penalty),
        f". There are {_counted(example.support_vectors, 'support vector')}, but the worst minimisers of the folds "
        f"make {_counted(sum(fold.worst <= 0 for fold in folds), 'error')}. The full problem and each fold were "
        "solved in rational arithmetic, and meet the derived KKT conditions exactly.",
    )
    headers: tuple[Text, ...] = (*point, ("Fold's ", Name("beta")), ("Fold's ", BETA0), "Worst margin")
    return Paragraph(text), Table(headers, rows, "Each point, and the minimisers of the fold that drops it.")
