import re
from pathlib import Path
from string import ascii_letters

import pytest
from typesetting import tex_log

from proofs.language.parser import parse_expression
from proofs.library import load_problem
from proofs.writeup.mathematics import tex
from proofs.writeup.mathematics.expressions import Style
from proofs.writeup.mathematics.names import GREEK
from proofs.writeup.mathematics.statements import formula
from proofs.writeup.tex_text import escape, text_width

CASES = sorted((Path(__file__).parents[1] / "cases").glob("*/*/dual.opt"))
PATTERNS = ("#*#*#*#", "sum(#[i]^2*#[i,j] for i in 1..n)/#", "norm(#'#)*abs(#)", "max(sqrt(#), log(#), exp(-#/2))")
WORDS = [character * 8 for character in map(chr, range(33, 127))] + ["Größe", "Œuvre", "λ ≤ 数"]


@pytest.mark.parametrize("preamble", ["", r"\usepackage[T1]{fontenc}\usepackage{mathpazo}"])
def test_no_width_is_underestimated(tmp_path, preamble):
    problems = list(map(load_problem, CASES))
    trees = [tree for problem in problems for tree in (problem.objective, *problem.constraints)]
    names = (*ascii_letters, *GREEK, "demand", "MAXIMUM", "fill_rate", *(letter * 4 for letter in ascii_letters))
    trees += [parse_expression(pattern.replace("#", name)) for name in names for pattern in PATTERNS]
    lines = [formula(tree, Style()) for tree in trees]
    estimates = [(rf"$\displaystyle {tex.source(line)}$", tex.width(line)) for line in lines]
    estimates += [(escape(word), text_width(word)) for word in WORDS]
    boxes = "\n".join(rf"\sbox0{{{source}}}\typeout{{width=\the\wd0}}" for source, _ in estimates)
    paper = (
        rf"\documentclass{{article}}\usepackage{{amsmath,amssymb}}{preamble}\begin{{document}}{boxes}\end{{document}}"
    )
    (tmp_path / "t.tex").write_text(paper, encoding="utf-8")
    widths = [float(points) / 10 for points in re.findall(r"width=([\d.]+)pt", tex_log(tmp_path / "t.tex", 1))]
    pairs = zip(estimates, widths, strict=True)
    too_wide = [f"{source}: {width / estimate:.2f}" for (source, estimate), width in pairs if width > 1.02 * estimate]
    assert not too_wide, "\n".join(too_wide)
