"""Two different things never print alike."""

import math
from collections import defaultdict
from functools import cache

import pytest

from proofs import InputError, parse_problem, prove_text
from proofs.language.source import to_source
from proofs.language.syntax import Add, Call, Divide, Multiply, Name, Negate, Power
from proofs.writeup.derivations import problem_document
from proofs.writeup.mathematics import plain
from proofs.writeup.mathematics.expressions import Style, expression
from proofs.writeup.printing import render
from proofs.writeup.theorems import verdicts_document

FUNCTIONS = {"abs": abs, "sqrt": math.sqrt, "log": math.log}
BINARY = {
    Multiply: lambda a, b: a * b,
    Divide: lambda a, b: a / b,
    Power: math.pow,
    (lambda a, b: Add((a, b))): lambda a, b: a + b,
}


@cache
def valued_trees(size):
    """Every tree in one name with this many nodes, and its value at a number, where it has one."""
    if size == 1:
        return [(Name("x"), 2.3)]
    options = [(Negate(tree), lambda v: -v, value) for tree, value in valued_trees(size - 1)]
    options += [(Call(name, (t,)), f, v) for name, f in FUNCTIONS.items() for t, v in valued_trees(size - 1)]
    for left in range(1, size - 1):
        pairs = [(a, b) for a in valued_trees(left) for b in valued_trees(size - 1 - left)]
        options += [(make(a[0], b[0]), f, a[1], b[1]) for make, f in BINARY.items() for a, b in pairs]
    found = []
    for tree, function, *values in options:
        try:
            found.append((tree, function(*values)))
        except (ValueError, ZeroDivisionError, OverflowError):
            continue
    return found


def test_small_expressions_that_print_alike_in_a_terminal_have_one_value():
    printed = defaultdict(list)
    for tree, value in (pair for size in range(1, 7) for pair in valued_trees(size)):
        printed[plain.source(expression(tree, Style("terminal")))].append((tree, value))
    assert len(printed) > 3000
    for text, ((first, value), *others) in printed.items():
        for tree, other in others:
            assert other == pytest.approx(value), (text, to_source(first), to_source(tree))


@pytest.mark.parametrize("fence", ["abs", "norm"])
def test_nested_bars_differ_from_bars_side_by_side(fence):
    def shown(objective):
        shape = "R^n" if fence == "norm" else "R"
        problem = parse_problem(f"variables\na in {shape}\nb in {shape}\nc in {shape}\nminimize {objective}")
        return plain.source(expression(problem.objective, Style("terminal")))

    bar = "|" if fence == "abs" else "‖"
    assert shown(f"{fence}(a*{fence}(b))").replace(" ", "") == "|(a|b|)|".replace("|", bar)
    assert shown(f"{fence}({fence}(b)*a)").replace(" ", "") == "||b|a|".replace("|", bar)


CLAIM = "given\ns > 0\nt < 0\ndefine f(u) := u\ndefine g(u) := u - 1\nclaim s > t and f(s) > g(s)"


@pytest.mark.parametrize("notation", ['s = "\\xi"\nt = "\\xi"', 's = "xi"\nt = "\\xi"', 's = "t"', 'f = "h"\ng = "h"'])
@pytest.mark.parametrize("format_", ["text", "latex", "html", "markdown"])
def test_a_notation_that_makes_two_names_alike_is_refused(notation, format_):
    with pytest.raises(InputError, match="print alike"):
        render(verdicts_document(prove_text(f"notation\n{notation}\n{CLAIM}")), format_)


def test_a_notation_that_a_terminal_cannot_show_gives_way_to_the_name():
    problem = parse_problem('notation\ncost = "\\mathbf{c}"\ngiven\ncost in R\nvariables\nc in R\nminimize cost*c')
    assert "cost c" in render(problem_document(problem), "text")
    assert "\\mathbf{c}" in render(problem_document(problem), "latex")
