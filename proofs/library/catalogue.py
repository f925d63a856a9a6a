"""What is built in, by name and title."""

from __future__ import annotations

from proofs.library import (
    chapter_names,
    foundation_names,
    function_names,
    problem_names,
    proof_names,
    resolve,
    source_of,
)
from proofs.prover.lines import Lines
from proofs.prover.reader import parse_proofs


def catalogue() -> dict[str, list[dict[str, str]]]:
    files = (parse_proofs(source_of(name), deferring=True) for name in proof_names())
    claims = (claim for file in files for claim in file.claims if not claim.routine)
    return {
        "problems": [{"name": name, "title": _title(name)} for name in problem_names()],
        "results": [{"name": claim.name, "title": claim.title or ""} for claim in claims],
        "chapters": [{"name": name, "title": _title(name)} for name in chapter_names()],
        "foundations": [{"name": name, "title": _title(name)} for name in foundation_names()],
        "functions": [{"name": name, "title": _title(name)} for name in function_names()],
    }


def _title(name: str) -> str:
    """A built-in file starts with its title, which spares reading the rest."""
    return Lines(source_of(name)).take()[1].text


def catalogue_text() -> str:
    lines = []
    for kind, entries in catalogue().items():
        lines += [kind.capitalize(), *(f"  {entry['name']:<26}{entry['title']}".rstrip() for entry in entries)]
    return "\n".join(lines)


def holds_claims(target: str) -> bool:
    return resolve(target).name.endswith(".proof")
