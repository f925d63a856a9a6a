import importlib
import inspect
import os
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

import numeric
import proofs
from numeric.display import DOCUMENTS

ROOT = Path(__file__).parents[2]


def test_the_example_notebook_shows_each_result_as_mathematics():
    notebook = nbformat.read(ROOT / "examples" / "tour.ipynb", as_version=4)
    NotebookClient(notebook, timeout=300).execute(env=os.environ | {"PYTHONPATH": str(ROOT)})
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    problem, dual, confirmation, claims = (output.data for output in outputs if "data" in output)
    for shown in (problem, dual, confirmation, claims):
        assert "<math" in shown["text/html"]
        assert "usepackage" in shown["text/latex"]
    assert "0 ≤ αᵢ ≤ cᵢ" in dual["text/plain"]
    assert "Confirmed" in confirmation["text/html"]
    assert "Refuted" in claims["text/html"]


@pytest.mark.parametrize("place", [*DOCUMENTS, *DOCUMENTS.values()])
def test_each_displayed_class_and_its_document_exist(place):
    module, _, name = place.partition(":")
    assert callable(getattr(importlib.import_module(module), name))


@pytest.mark.parametrize("package", [proofs, numeric])
def test_every_public_function_gives_something_that_displays(package):
    displayed = {place.partition(":")[2] for place in DOCUMENTS} | {"str", "sympy.Expr", "sympy.Basic", "Any"}
    functions = [each for name in package.__all__ if inspect.isfunction(each := getattr(package, name))]
    assert {function.__annotations__["return"] for function in functions} - displayed == set()


def test_data_exact_solutions_feature_maps_and_reports_display(tmp_path):
    problem, iris = proofs.load_problem("svm_soft"), ROOT / "tests" / "data" / "iris_setosa_versicolor.csv"
    least_norm = numeric.solve_exactly(proofs.load_problem("least_norm"), {"A": [[3, 4]], "b": [10]})
    assert "100 by 4" in numeric.read_table(iris)._repr_html_()
    assert "100 by 4" in numeric.load_data(problem, iris, ["lambda=1"])._repr_html_()
    assert "exactly 0" in least_norm._repr_html_()
    assert "first 40 of 56" in proofs.feature_map(4, 5)._repr_html_()
    assert "a.md" in numeric.write_report("least_norm", output=tmp_path / "a.md", trials=0)._repr_html_()


def test_one_result_of_a_file_displays_with_its_own_verdict():
    true, false = proofs.prove_text("given\nx in R\nclaim x^2 >= 0\nclaim x >= 0").results
    assert "Proved" in true._repr_html_()
    assert "Refuted" in false._repr_html_()
