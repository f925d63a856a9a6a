"""What `vc poly` and `vc rbf` print."""

from __future__ import annotations

from numeric.vc.polynomial import PRIME, Obstruction, PolynomialShattering
from numeric.vc.radial import RadialShattering
from numeric.vc.rules import Point, PolynomialKernel
from proofs.language.build import number
from proofs.language.parser import parse_expression, parse_statement
from proofs.language.syntax import Add, Expr, Name, Power
from proofs.language.trees import substitute
from proofs.writeup.document import Block, Code, Paragraph, Rounded, Table, Text
from proofs.writeup.monomials import feature_map_blocks

LISTED = 40


def _kernel(kernel: PolynomialKernel) -> Expr:
    product = parse_expression("u'v")
    return Power(Add((number(1), product)) if kernel.affine else product, number(kernel.p))


def _bracketed(point: Point) -> str:
    return f"({', '.join(map(str, point))})"


def _one_more(blocked: Obstruction) -> Table:
    rows = zip(blocked.points, blocked.labels, blocked.dependence, strict=True)
    return Table(
        ("Point", "Label", "Coefficient"),
        tuple((_bracketed(point), number(label), number(weight)) for point, label, weight in rows),
        "The shattered set and, last, one more point, with labels that no rule gives. Any rule's values, times these "
        "coefficients, add up to 0, but under these labels that sum would be negative.",
    )


def polynomial_blocks(found: PolynomialShattering) -> tuple[Block, ...]:
    kernel, intercept = found.kernel, found.vc_dimension > found.monomials
    count = parse_expression("binomial(d + p, p)" if kernel.affine else "binomial(d + p - 1, p)")
    facts: tuple[tuple[Text, Text], ...] = (
        ("Kernel", _kernel(kernel)),
        ("Dimension of the points", str(found.d)),
        (f"Monomials of degree {'at most ' * kernel.affine}{kernel.p}", (count, f" = {found.monomials:,}")),
        ("VC dimension", f"{found.vc_dimension:,}"),
    )
    upper: Text = (
        ("No larger set is shattered, by ", Code("vc.polynomial"), ".")
        if intercept
        else "The constant is one of the monomials, so the intercept adds nothing: every rule is a combination of "
        "the monomials, and no set with more points than there are monomials is shattered. "
        "This argument is not among the library's checked results."
    )
    blocks: list[Block] = [Table((), facts), Paragraph(upper, "Upper bound.")]
    if found.features is None:
        return (*blocks, Paragraph(found.skipped or (), "Lower bound."))
    lower = (
        f"Take {'the origin and ' * intercept}the exponents of each monomial as points. Their kernel matrix, beside "
        f"a column of ones, has the full rank {found.vc_dimension:,} modulo the prime {PRIME}, and so over the "
        "rational numbers. Hence some rule gives them any labelling."
    )
    blocks.append(Paragraph(lower, "Lower bound."))
    if found.monomials > LISTED or found.d > LISTED:
        return (*blocks, Paragraph((Code("--format json"), " lists the points, the monomials and their weights.")))
    blocked = found.one_more
    return (*blocks, *feature_map_blocks(found.features), *([_one_more(blocked)] if blocked else []))


def radial_blocks(found: RadialShattering) -> tuple[Block, ...]:
    points = substitute(parse_statement("x[j] = j for j in 1..m"), {"m": number(found.count)})
    coefficients: Text = "the solution of the kernel system" if found.inverse else parse_statement("beta[j] = y[j]")
    facts: tuple[tuple[Text, Text], ...] = (
        ("Kernel", parse_expression("exp(-gamma*norm(u - v)^2)")),
        (Name("gamma"), Rounded(float(found.gamma))),
        ("Points and centres", (points, ", on the first axis")),
        ("Coefficients", coefficients),
        ("Intercept", "0"),
        ("Least margin", Rounded(found.margin)),
    )
    conclusion = (
        f"Under every labelling, each point's label times the rule's value is positive: {found.precision}-bit ball "
        "arithmetic bounds the least such margin from below. So the set is shattered. By ",
        Code("vc.rbf"),
        ", there is such a set of every size, and the VC dimension is infinite.",
    )
    return Table((), facts), Paragraph(conclusion)
