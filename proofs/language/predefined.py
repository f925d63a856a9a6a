"""The functions of `predefined.txt`, such as `huber` and `cosh`."""

from __future__ import annotations

from functools import cache
from pathlib import Path

from proofs.language.errors import Source
from proofs.language.parser import parse_definition
from proofs.language.syntax import Definition
from proofs.language.tokens import split_lines


@cache
def predefined() -> tuple[Definition, ...]:
    path = Path(__file__).with_name("predefined.txt")
    lines = split_lines(Source(path.name, path.read_text(encoding="utf-8")))
    return tuple(parse_definition(line[1:]) for line in lines)
