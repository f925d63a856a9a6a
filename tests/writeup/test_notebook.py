import importlib
import os
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

import numeric.notebook
import proofs.writeup.notebook

ROOT = Path(__file__).parents[2]
DISPLAYED = proofs.writeup.notebook._DOCUMENTS | numeric.notebook._BLOCKS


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


@pytest.mark.parametrize("place", [*DISPLAYED, *DISPLAYED.values()])
def test_each_displayed_class_and_its_document_exist(place):
    module, _, name = place.partition(":")
    assert callable(getattr(importlib.import_module(module), name))
