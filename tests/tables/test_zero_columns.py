import pytest

from numeric import fit_svm, run_perceptron, table_from_arrays
from proofs import InputError

NARROW = "1 1:2 2:1\n-1 1:-1\n1 2:3\n-1 1:0.5 2:-2\n"
WIDE = NARROW.replace(" 2:", " 20000:").replace(" 1:", " 7:")


def filled(entries):
    assert len(entries) == 20_000
    return [entries[6], entries[-1]]


def test_zero_columns_change_no_fit_and_keep_their_places(read):
    narrow, wide = (fit_svm(read(text), "1/4", exact=True, loo=True).to_json() for text in (NARROW, WIDE))
    assert wide | {key: filled(wide[key]) for key in ("beta", "exact_beta")} == narrow
    assert sum(map(bool, wide["beta"])) == 2


def test_zero_columns_count_towards_the_default_gamma(read):
    assert (
        fit_svm(read(WIDE), 1, kernel="rbf").fit.value
        == fit_svm(read(NARROW), 1, kernel="rbf", gamma="1/20000").fit.value
    )


def test_zero_columns_change_no_run_of_the_perceptron(read):
    narrow, wide = (run_perceptron(read(text)).to_json() for text in (NARROW, WIDE))
    wide["beta"], wide["separator"]["w"] = filled(wide["beta"]), filled(wide["separator"]["w"])
    assert wide == narrow


def test_the_perceptron_refuses_labels_that_are_not_signs():
    with pytest.raises(InputError, match="-1 or 1"):
        run_perceptron(table_from_arrays([[1], [2]], [0, 1]))
