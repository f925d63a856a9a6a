import html
import os
import re
import subprocess
import sys

import pytest
from markdown_it import MarkdownIt
from rich.cells import cell_len
from typesetting import complaints, pdf_text, tex_log

from proofs.language.parser import parse_expression as expression
from proofs.language.parser import parse_statement as statement
from proofs.language.syntax import Name
from proofs.reading.reader import parse_problem
from proofs.writeup.derivations import problem_document
from proofs.writeup.document import (
    Chain,
    Code,
    Display,
    Document,
    Heading,
    Items,
    Link,
    Paragraph,
    Program,
    Proof,
    Reference,
    Result,
    Rounded,
    Routine,
    Scope,
    Table,
    Verbatim,
)
from proofs.writeup.printing import render

FORMATS = ("text", "latex", "markdown", "html")
AWKWARD = r"100% a_b \input{x} #1 $y$ & <b>z</b> ^^5c ~ [p](q) *r* `s` | --"


def everywhere(text):
    chain = Chain(Name("a"), (Link("=", Name("b"), text),))
    table = Table((text, "n"), ((text, "1"),), text)
    result = Result("Theorem", (Paragraph(text),), text)
    return Document(text, (Heading(text), Paragraph(text, text), result, Items((text,)), table, chain))


def crowded():
    """Everything that might run off a page."""
    names = [f"transport_cost_of_warehouse{letter}" for letter in "abcdefgh"]
    product = "*".join(f"{name}[i]" for name in names)
    total = " + ".join(f"sum({name}[i]*(x[i] - {name}[i])^2 for i in 1..n)" for name in names)
    exponent = total.replace("i]", "j]").replace("for i", "for j")
    problem = parse_problem(
        f'title "{"A long title " * 12}"\ngiven\n'
        + "".join(f"{name}[i] > 0 for i in 1..n\n" for name in names)
        + f"variables\nx[i] in R for i in 1..n\n{'W' * 70} in R\nminimize ({total})/(1 + sqrt({total}))\nsubject to\n"
        + f"capacity_of_the_whole_network[i]: {product}*x[i] <= exp({exponent}) for i in 1..n\n"
        + "".join(f"x[1] >= {k}\n" for k in range(70))
    )
    wide, long = expression(total), expression(f"2^({total})")
    links = (Link("<=", wide, "by " + "a long reason " * 15), Link("=", expression(product), "briefly"))
    headers = tuple(f"a_very_long_column_header_{k}" for k in range(9))
    rows = tuple((f"row {k} " * 8, wide, *[Rounded(1e-20 / 3)] * 7) for k in range(2))
    blocks = (
        *problem_document(problem).blocks,
        Paragraph(("Inline, ", wide, ", and ", long, " and ", Code("/a/path" * 30), " and ", "9" * 300, ".")),
        Result("Lemma", (Display((statement(f"{total} <= {total}"), long), "wide", "."),), "a long name " * 12),
        Proof((Paragraph("We have"), Chain(wide, links, "chain", "."), Paragraph(Reference("chain")))),
        Display((statement(f"{product} = 1 for i in 1..n"), statement("x = 1")), labels=("first", "second")),
        Table(headers, rows, "Wide."),
        Table(("k", "value"), tuple((str(k), Rounded(k / 7)) for k in range(120)), "Long."),
        Verbatim('{"x": [' + "1.25, " * 100 + "1]}"),
        Program(parse_problem("variables\n" + "".join(f"x{k} in R\n" for k in range(60)) + "minimize x1"), "many"),
    )
    return Document(problem.title, blocks)


def test_text_stays_text_in_a_pdf(tmp_path):
    (tmp_path / "t.tex").write_text(render(everywhere(AWKWARD), "latex"), encoding="utf-8")
    assert complaints(tex_log(tmp_path / "t.tex")) == []
    printed = "".join(pdf_text(tmp_path / "t.pdf").split())
    assert printed.count(r"100%a_b\input{x}#1$y$&<b>z</b>^^5c~[p](q)*r*") == 11


def test_text_stays_text_in_html_and_markdown():
    document = everywhere(AWKWARD)
    page = render(document, "html", fragment=True)
    rendered = MarkdownIt().enable("table").render(render(document, "markdown"))
    for markup, count in ((page, 11), (rendered, 10)):
        assert "<b>z" not in markup
        assert html.unescape(re.sub("<[^>]*>", "", markup)).count(AWKWARD) == count


def test_a_terminal_gets_no_control_characters_from_a_title():
    assert render(Document("a\x1b[2Jb\nc", ()), "text") == "a[2Jb c\n=======\n"


def test_any_character_can_be_typeset(tmp_path):
    codes = [*range(0x530), *range(0x1E00, 0x2300), *range(0x4E00, 0x4E08), 0xFB01, 0xFEFF, 0x1D6FC, 0x1F600]
    text = "".join(chr(code) + " " * (code % 7 == 0) for code in codes)
    names = tuple(Paragraph((Name(name), " ")) for name in ("größe", "цена", "é", "ж1", "数", "x_é", "ΑΒ", "_t", "ς"))
    document = Document("Über λ ≤ 数", (Heading("Ωμέγα"), Paragraph(text), Paragraph(Code(text[:700])), *names))
    (tmp_path / "t.tex").write_text(render(document, "latex"), encoding="utf-8")
    assert complaints(tex_log(tmp_path / "t.tex", 1)) == []
    assert "Über" in pdf_text(tmp_path / "t.pdf")


def test_long_formulas_names_and_tables_fit_the_page(tmp_path):
    (tmp_path / "t.tex").write_text(render(crowded(), "latex"), encoding="utf-8")
    assert complaints(tex_log(tmp_path / "t.tex")) == []


def test_two_fragments_fit_a_plain_article_that_loads_the_packages_they_name(tmp_path):
    fragments = [render(document, "latex", fragment=True) for document in (crowded(), everywhere("Größe"))]
    packages = dict.fromkeys(re.findall(r"^% (\\usepackage.*)", "".join(fragments), re.MULTILINE))
    paper = "\n".join([r"\documentclass[12pt]{article}", *packages, r"\begin{document}", *fragments, r"\end{document}"])
    (tmp_path / "t.tex").write_text(paper, encoding="utf-8")
    assert "documentclass" not in fragments[0]
    assert complaints(tex_log(tmp_path / "t.tex")) == []


def test_a_terminal_needs_only_80_columns():
    assert max(map(cell_len, render(crowded(), "text").splitlines())) <= 80
    assert max(map(cell_len, render(everywhere("数学 " * 60), "text").splitlines())) <= 80


def test_each_scope_has_labels_of_its_own():
    def scope(name):
        return Scope((Display((Name(name),), "here"), Paragraph((f"{name} is ", Reference("here")))))

    printed = render(Document(None, (scope("a"), scope("b"))), "text")
    assert "a is (1)" in printed
    assert "b is (2)" in printed


def test_a_reference_to_nothing_is_a_fault():
    with pytest.raises(ValueError, match="gone"):
        render(Document(None, (Routine((Display((Name("a"),), "gone"),)), Paragraph(Reference("gone")))), "text")


def test_routine_steps_are_folded_into_the_relation_that_they_imply():
    links = (Link("<", Name("b"), routine=True), Link("<=", Name("c"), routine=True), Link("=", Name("d")))
    document = Document(None, (Chain(Name("a"), links), Routine((Paragraph("Detail."),))))
    assert render(document, "text").split() == ["a", "<", "d"]
    assert render(document, "text", detail="full").split() == ["a", "<", "b", "≤", "c", "=", "d", "Detail."]


def test_names_that_would_print_alike_are_told_apart():
    printed = render(Document(None, (Display((expression("x1 + x[1] + y1 + xistar + xi_star"),)),)), "latex")
    assert r"\mathit{x1} + x_1 + y_1 + \xi^* + \mathit{xi\_star}" in printed


def test_output_does_not_depend_on_the_hash_seed():
    script = (
        "from proofs.library import load_problem; from proofs.writeup.derivations import problem_document as d;"
        "from proofs.writeup.printing import render;"
        f"print(ascii([render(d(load_problem('svr_epsilon')), each, fragment=True) for each in {FORMATS}]))"
    )
    runs = [
        subprocess.run(
            [sys.executable, "-c", script], env=os.environ | {"PYTHONHASHSEED": seed}, capture_output=True, check=True
        )
        for seed in "12"
    ]
    assert runs[0].stdout == runs[1].stdout
