"""The proof files about functions. A result is checked when it is first needed, with those that it uses."""

from __future__ import annotations

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from proofs.kernel import Theorem
from proofs.language.errors import Source
from proofs.reading.reader import read_source

if TYPE_CHECKING:
    from proofs.prover.files import Loader


@cache
def paths() -> dict[str, Path]:
    return {path.stem: path for path in sorted(Path(__file__).parent.rglob("*.proof"))}


def _source(name: str) -> Source:
    """The file about a function, or one of the library's that a derivation rests on."""
    path = paths().get(name) or next((Path(__file__).parents[1] / "library").glob(f"*/{name}.proof"))
    return Source(path.name, read_source(path).text)


@cache
def _loader() -> Loader:
    from proofs.prover.files import Loader  # A polynomial problem needs no proof file.

    return Loader(_source, lambda problem, wanted: ({}, ()))


@cache
def result(file: str, name: str) -> Theorem:
    """What a result states, under those of its hypotheses that its proof uses."""
    return _loader().shared(_source(file)).stated(name)
