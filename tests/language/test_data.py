"""Data files: sizes, exactness, and errors that name the place."""

import json
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from proof_texts import parse_claim

from proofs.language.errors import InputError
from proofs.library import load_problem
from proofs.reading.data import check_data
from proofs.reading.data_files import apply_settings, data_to_json, read_data
from proofs.reading.reader import parse_problem

SVM = {"x": [[1, 2], [3, 4], [5, 6]], "y": [1, -1, 1], "lambda": 0.1}


def setting(lines):
    return parse_claim(f"given\n{lines}\nclaim 0 = 0")[0]


def test_every_reference_instance_is_accepted_exactly():
    files = sorted(Path(__file__).parent.parent.glob("cases/*/*/instances.json"))
    assert len(files) >= 30
    for file in files:
        problem = load_problem(file.parent.name)
        for case in json.loads(file.read_text()):
            assert tuple(check_data(problem, case["data"], exact=True).sizes) == problem.setting.sizes


def test_decimals_are_read_exactly_and_also_as_floats(tmp_path):
    (tmp_path / "d.json").write_text('\ufeff{"x": [[0.10000000000000000001, "1/3"]], "y": [1.0], "λ": 1e-2}', "utf-8")
    instance = check_data(load_problem("svm_soft"), read_data(tmp_path / "d.json"))
    assert instance.sizes == {"n": 1, "d": 2}
    assert instance.exact("x") == [[Fraction(10**19 + 1, 10**20), Fraction(1, 3)]]
    assert (instance.floats("x"), instance.exact("lambda")) == ([[0.1, 1 / 3]], Fraction(1, 100))


def test_arrays_and_settings_give_the_same_instance_as_lists():
    problem = load_problem("svm_soft")
    arrays = {"x": np.array(SVM["x"]), "y": (np.int64(1), -1, 1), "lambda": np.float64(5)}
    assert check_data(problem, apply_settings(arrays, ["λ = 1/10"])).values == check_data(problem, SVM).values
    assert apply_settings({}, ["y=[1, -1]", "t=-.5"]) == {"y": [1, -1], "t": Fraction(-1, 2)}


def test_written_data_read_back_exactly():
    values = {"a": [Fraction(1, 3), Fraction(-1, 10), Fraction(10**30), Fraction(1, 2**70)], "n": 4}
    written = json.loads(json.dumps(data_to_json(values)))
    assert written["a"][:2] == ["1/3", -0.1]
    assert check_data(setting("a in R^n"), written).values == values


@pytest.mark.parametrize(
    ("lines", "data", "sizes"),
    [
        ("z[i] in R for i in 1..n-1", {"z": []}, {"n": 1}),
        ("h[t] in R^(d+1) for t in 0..m", {"h": [[1, 2, 3]] * 2}, {"m": 1, "d": 2}),
        ("v in R^(m+n)\nu in R^n", {"v": [0] * 5, "u": [0] * 2}, {"m": 3, "n": 2}),
        ("c[i,j] in R for i in 1..n, j in 1..i", {"c": [[1], [2, 3]]}, {"n": 2}),
        ("a in R\nassume\na = sum(1 for i in 1..n)", {"a": 3, "n": 3}, {"n": 3}),
    ],
)
def test_sizes_follow_from_the_shapes(lines, data, sizes):
    assert check_data(setting(lines), data).sizes == sizes


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"x": [[1, 2], [3, float("nan")], [5, 6]]}, "`x[2][2]` is NaN"),
        ({"x": [[1.0, 2.0], [3.0, 4.0], [float("inf"), 6.0]]}, "`x[3][1]` is infinite"),
        ({"x": [[1, 2], [3], [5, 6]]}, "`x[2]` has length 1 in the data, but needs length d = 2"),
        ({"x": [1, 2, 3]}, "`x[1]` must be a list"),
        ({"x": [], "y": []}, "the size `n` 0"),
        ({"y": [1, -1]}, "`y` has length 2"),
        ({"y": [1, 0, 1]}, "`y[i]` is 0 at i = 2"),
        ({"y": [1, None, 1]}, "`y[2]` is null"),
        ({"y": [1, True, 1]}, "`y[2]` is true"),
        ({"lambda": "0,1"}, '`lambda` is "0,1"'),
        ({"lambda": [1]}, "`lambda` is a list"),
        ({"lambda": 0}, "do not meet `lambda > 0`"),
        ({"lambda": 10**400}, "past the limit"),
        ({"lamda": 1}, "Did you mean `lambda`"),
        ({"n": 4}, "needs length n = 4"),
        ({"n": 2.5}, "a whole number is needed"),
    ],
)
def test_bad_data_are_named_by_their_place(change, words):
    with pytest.raises(InputError) as error:
        check_data(load_problem("svm_soft"), SVM | change)
    assert words in str(error.value)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('{"a": 1,\n "b": [1,]}', r"d\.json:2:\d+: this is not JSON"),
        ('{"a": 1, "a": 2}', "given twice"),
        ("[1]", "one JSON object"),
        ("[" * 100_000, "past the limit"),
        ('{"a": 1e999999999}', "past the limit"),
        ('{"a": NaN}', "is NaN"),
        ("{}", "use --set a=VALUE"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_file_is_explained(text, words, tmp_path):
    (tmp_path / "d.json").write_text(text)
    with pytest.raises(InputError, match=words):
        check_data(setting("a in R"), read_data(tmp_path / "d.json"))


@pytest.mark.parametrize("text", ["lambda", "=1", "lambda=", "lambda=abc", "lambda=nan", "lambda=1/0", "y=[1,"])
def test_a_bad_setting_is_refused(text):
    with pytest.raises(InputError, match="--set"):
        apply_settings({}, [text])


def test_rounded_data_may_miss_an_assumption_only_slightly_and_never_when_exact():
    weights = setting("w in R^n\nassume\nsum(w) = 1")
    assert check_data(weights, {"w": [0.333333333333] * 3}).sizes == {"n": 3}
    for data, exact in (([0.333333333333] * 3, True), ([0.3333] * 3, False)):
        with pytest.raises(InputError, match="the two sides are"):
            check_data(weights, {"w": data}, exact=exact)


@pytest.mark.parametrize("exact", [True, False])
@pytest.mark.parametrize(
    ("matrix", "strongest"),
    [([[1, 2], [3, 9]], 0), ([[0, 1], [1, 5]], 1), ([[1, 2], [2, 3]], 1), ([[1, 2], [2, 4]], 2), ([[1, 2], [2, 5]], 3)],
)
def test_a_matrix_must_have_its_declared_property(matrix, strongest, exact):
    for strength, words in enumerate(["symmetric", "positive semidefinite", "positive definite"], 1):
        declared = setting(f"Q in R^(n,n), {words}")
        if strength <= strongest:
            assert check_data(declared, {"Q": matrix}, exact=exact).sizes == {"n": 2}
        else:
            with pytest.raises(InputError, match="`Q` is not"):
                check_data(declared, {"Q": matrix}, exact=exact)


def test_data_that_leave_a_problem_undefined_are_refused():
    with pytest.raises(InputError, match="`x\\^2/c` is undefined"):
        check_data(parse_problem("given\nc in R\nvariables\nx in R\nminimize x^2/c"), {"c": 0})
