"""What was inferred and assumed when a problem was read from LaTeX."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from proofs.language.build import compare
from proofs.language.source import to_source
from proofs.language.syntax import Name, Problem, Reading
from proofs.writeup.document import Block, Code, Inline, Paragraph
from proofs.writeup.sentences import series


def reading_blocks(reading: Reading | None) -> tuple[Block, ...]:
    if reading is None:
        return ()
    ranges = (compare(each.low, "<=", Name(each.index), "<=", each.high) for each in reading.ranges)
    parts: dict[str, list[Inline]] = {
        "Inferred from use": [*reading.shapes, *ranges],
        "Assumed, though the text does not say it": list(reading.assumed),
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


def reading_comments(problem: Problem, mark: str, in_full: bool) -> str:
    """The same as comment lines, with the problem itself if it is wanted `in_full`."""
    if problem.reading is None:
        return ""
    notes = reading_json(problem, problem.reading)
    lines = ["Read from LaTeX."]
    lines += filter(None, to_source(replace(problem, notation=())).splitlines() if in_full else ())
    lines += [f"{kind.capitalize()}: {each}" for kind in ("inferred", "assumed", "unused") for each in notes[kind]]
    return "".join(f"{mark} {''.join(filter(str.isprintable, line))}\n" for line in lines) + "\n"
