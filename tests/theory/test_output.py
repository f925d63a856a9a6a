from pathlib import Path

import pytest

from numeric.perceptron.run import perceptron
from numeric.perceptron.run_summary import perceptron_blocks
from numeric.tables.reader import read_table
from numeric.tables.table import table_from_arrays
from numeric.vc.polynomial import vc_polynomial
from numeric.vc.radial import vc_rbf
from numeric.vc.shattering_summary import polynomial_blocks, radial_blocks
from proofs.writeup.document import Document
from proofs.writeup.printing import render

DATA = Path(__file__).parents[1] / "data"


def on_table(name, **options):
    return perceptron_blocks(perceptron(read_table(DATA / f"{name}.csv"), **options))


OUTPUTS = {
    "stops after 5 updates": lambda: on_table("iris_setosa_versicolor"),
    "still makes mistakes after 2 updates": lambda: on_table("iris_setosa_versicolor", max_updates=2),
    "No hyperplane separates": lambda: on_table("iris_versicolor_virginica"),
    "With one class": lambda: perceptron_blocks(perceptron(table_from_arrays([[2], [-2]], [1, 1]))),
    "has the full rank 4": lambda: polynomial_blocks(vc_polynomial(2, 2)),
    "has the full rank 57": lambda: polynomial_blocks(vc_polynomial(4, 5)),
    "the intercept adds nothing": lambda: polynomial_blocks(vc_polynomial(2, 2, affine=True)),
    "The shattered set is skipped": lambda: polynomial_blocks(vc_polynomial(784, 4)),
    "the VC dimension is infinite": lambda: radial_blocks(vc_rbf(5)),
    "kernel system": lambda: radial_blocks(vc_rbf(7, gamma="0.001")),
}


@pytest.mark.parametrize("phrase", OUTPUTS)
def test_each_outcome_is_put_in_words_in_every_format(phrase):
    document = Document(None, OUTPUTS[phrase]())
    for form in ("text", "markdown", "latex"):
        assert phrase in " ".join(render(document, form).split())
