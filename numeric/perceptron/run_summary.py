"""What `perceptron` prints."""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction

from numeric.perceptron.run import PerceptronRun
from numeric.perceptron.separator import Overlap
from proofs.language.parser import parse_expression, parse_statement
from proofs.language.syntax import Name
from proofs.reading.linear import rational
from proofs.writeup.document import Block, Code, Paragraph, Rounded, Table, Text

LISTED = 60
LONGEST_FRACTION = 30


def _overlap(run: PerceptronRun, overlap: Overlap) -> tuple[Block, ...]:
    verdict = Paragraph(
        "No hyperplane separates the classes, so the perceptron would never stop, and it was not run. The weights "
        "of the certificate add up to 1 in each class, and give the two classes the same weighted mean. That was "
        "checked in exact arithmetic. A separator would have to put that one point on both of its sides.",
        "Not separable.",
    )
    where = Code("--format json")
    if len(overlap.weights) > LISTED:
        return verdict, Paragraph((where, f" lists the {len(overlap.weights)} rows of the certificate."))
    exact = {i: str(rational(weight)) for i, weight in overlap.weights.items()}
    short = all(len(text) <= LONGEST_FRACTION for text in exact.values())
    rows = tuple(
        (str(run.table.lines[i]), Rounded(float(run.table.labels[i])), exact[i] if short else Rounded(float(weight)))
        for i, weight in overlap.weights.items()
    )
    caption = "The certificate." if short else ("The certificate, rounded. ", where, " has the fractions.")
    return verdict, Table(("Line", "Label", "Weight"), rows, caption)


def _outcome(run: PerceptronRun) -> Paragraph:
    theorem = (Code("perceptron.bound"), f" allows at most {run.bound:,}")
    updates = f"{run.updates:,} update{'s' * (run.updates != 1)}"
    if run.status == "converged":
        return Paragraph((f"With the rows visited in order, the perceptron stops after {updates}; ", *theorem, "."))
    return Paragraph(
        (
            f"The classes are separable, but the perceptron still makes mistakes after {updates}; ",
            *theorem,
            ". Raise the limit with ",
            Code("--max-updates"),
            ", or centre and scale the features, which often lowers the bound a great deal.",
        ),
        "Stopped at the limit.",
    )


def _column(values: Iterable[Fraction | float]) -> list[Text]:
    return [Rounded(float(value)) for value in values]


def perceptron_blocks(run: PerceptronRun) -> tuple[Block, ...]:
    notes = (Paragraph(" ".join(run.table.notes)),) if run.table.notes else ()
    if isinstance(run.certificate, Overlap):
        return (*notes, *_overlap(run, run.certificate))
    unit = run.unit_separator
    facts: list[tuple[Text, Text]] = [("Updates", f"{run.updates:,}"), ("Bound", f"{run.bound:,}")]
    facts.append((("Radius ", Name("R")), Rounded(run.radius)))
    columns: dict[Text, list[Text]] = {"Feature": [*run.table.features, "(intercept)"]}
    if run.status == "converged":
        columns[Name("beta"), ", ", Name("beta0")] = _column((*run.beta, run.beta0))
    if unit:
        facts.append((("Margin ", Name("delta")), Rounded(unit.delta)))
        columns[Name("w"), ", ", Name("b")] = _column((*unit.w, unit.b))
        method: Text = (
            "The bound is ",
            parse_expression("floor((R^2 + 1)*(b^2 + 1)/delta^2)"),
            ", taken in exact arithmetic at the separator with ",
            parse_statement("norm(w) = 1"),
            " that makes it least.",
        )
    else:
        method = ("With one class, the bound is the limit of the theorem's as ", Name("b"), " grows in size.")
    coefficients: Block = Table(tuple(columns), tuple(zip(*columns.values(), strict=True)))
    if len(run.table.features) > LISTED:
        coefficients = Paragraph((Code("--format json"), " lists the coefficients."))
    return (*notes, _outcome(run), Table((), tuple(facts)), Paragraph(method), coefficients)
