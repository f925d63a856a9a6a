"""What was inferred and assumed when a problem was read from LaTeX."""

from __future__ import annotations

from typing import Any

from proofs.language.build import compare
from proofs.language.source import to_source
from proofs.language.syntax import Name, Problem, Reading
from proofs.writeup.document import Block, Code, Paragraph
from proofs.writeup.sentences import series


def reading_blocks(reading: Reading | None) -> tuple[Block, ...]:
    if reading is None:
        return ()
    ranges = (compare(each.low, "<=", Name(each.index), "<=", each.high) for each in reading.ranges)
    parts = {
        "Inferred from use": [*reading.shapes, *ranges],
        "Assumed, since convexity needs it": list(reading.assumed),
        "Said in the text, and not used": list(map(Code, reading.unused)),
    }
    return tuple(Paragraph((*series(items), "."), lead) for lead, items in parts.items() if items)


def reading_json(problem: Problem, reading: Reading) -> dict[str, Any]:
    return {
        "problem": to_source(problem),
        "inferred": list(map(to_source, (*reading.shapes, *reading.ranges))),
        "assumed": list(map(to_source, reading.assumed)),
        "unused": list(reading.unused),
    }


def annotated_source(problem: Problem) -> str:
    """The problem in zerogap's language, under comments that say how it was read."""
    if problem.reading is None:
        return to_source(problem)
    notes = reading_json(problem, problem.reading)
    lines = [f"Read from {problem.reading.place}."]
    lines += [f"{kind.capitalize()}: {each}" for kind in ("inferred", "assumed", "unused") for each in notes[kind]]
    return "".join(f"# {' '.join(line.split())}\n" for line in lines) + "\n" + to_source(problem)
