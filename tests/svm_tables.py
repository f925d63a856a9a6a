"""Tables for the tests of the support vector machine, and a check of a certificate that shares no code with it."""

from fractions import Fraction
from pathlib import Path
from unittest.mock import patch

import numpy as np

from numeric.svm.certificate import certify, rational_data
from numeric.svm.fit import fit_svm
from numeric.tables.reader import read_table
from numeric.tables.table import table_from_arrays

SPOILINGS = ["none", "whole numbers", "unscaled", "duplicates", "offset and constant", "binary", "tiny or huge"]


def reference(name):
    return read_table(Path(__file__).parent / "data" / f"{name}.csv")


def on_a_line(*pairs):
    return table_from_arrays([[x] for x, _ in pairs], [y for _, y in pairs])


def awkward(seed, counts, widths):
    """A table that is spoilt in one way, and a lambda from 1e-8 to 1e4."""
    random = np.random.default_rng(seed)
    n, d = random.choice(counts), random.choice(widths)
    y = np.where(random.random(n) < random.choice([0.5, 0.2]), -1.0, 1.0)
    x = (random.standard_normal((n, d)) + y[:, None] * random.choice([0, 0.3, 1, 4])).round(4)
    x = {
        "none": x,
        "whole numbers": x.round(),
        "unscaled": x * 10.0 ** random.integers(-3, 5, d),
        "duplicates": x[random.integers(0, max(1, n // 3), n)],
        "offset and constant": np.c_[x, x[:, 0], np.ones(n)] + 1e6,
        "binary": 1.0 * (x > 0),
        "tiny or huge": x * 10.0 ** random.integers(-5, 6),
    }[SPOILINGS[seed % len(SPOILINGS)]]
    return table_from_arrays(x, y), Fraction(10) ** int(random.integers(-8, 5))


def certified(table, penalty):
    """The fit and its certificate, once the certificate is seen to be feasible and to close the gap."""
    fit, x = fit_svm(table.points, table.labels, penalty), table.exact_points()
    data = rational_data(x, table.labels, fit.weight)
    exact, y = certify(data, fit.alpha, fit.centred()[0].rows, lambda: None), data.labels
    assert all(0 <= a <= 1 for a in exact.alpha)
    assert np.dot(exact.alpha, y) == 0
    pull = np.multiply(exact.alpha, y) @ np.array(x)
    hinges = sum(max(0, 1 - margin) for margin in y * (np.array(x) @ exact.beta + exact.beta0))
    assert hinges + fit.weight / 2 * np.dot(exact.beta, exact.beta) == exact.value
    assert sum(exact.alpha) - pull @ pull / (2 * fit.weight) == exact.value
    return fit, exact


def on_the_whole_matrix(*arguments):
    with patch("numeric.svm.fit.FEW_ROWS", 10_000):
        return fit_svm(*arguments)
