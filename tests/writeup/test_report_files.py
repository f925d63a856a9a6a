"""A report never takes the place of a user's work, and a failure of TeX can be looked into."""

import os
import re
import tempfile
from pathlib import Path

import pytest
from typesetting import complaints, pdf_text, program, tex_log

import cli
from numeric.report import files, typesetting, writing
from numeric.report.writing import report
from proofs import InputError, UndecidedError
from proofs.writeup.document import Document, Figure, Paragraph

DEFAULTS = ["zerogap-report.tex", "zerogap-report.html", "zerogap-report.pdf", "zerogap-report-figures/gaps.pdf"]
COMPOSE = writing.compose


@pytest.fixture(autouse=True)
def in_an_empty_folder_with_quick_reports(tmp_path, monkeypatch):
    """A report is a paragraph and a figure, both of which hold the name of the target."""

    def compose(targets, *_):
        figure = Figure("gaps", "Gaps.", lambda format: f"<svg>{targets[0]}\n</svg>\nstartxref".encode())
        return Document(None, (Paragraph(targets[0]), figure)), "proved"

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(writing, "compose", compose)


@pytest.fixture
def quick_tex(monkeypatch):
    monkeypatch.setattr(typesetting, "has_tex", lambda: True)
    monkeypatch.setattr(writing, "has_tex", lambda: True)
    for module in (files, writing):
        monkeypatch.setattr(module, "typeset", lambda source, _: b"%PDF" + source + b"startxref")


def everything():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def shown_figure(document):
    return Path(re.search(r"!\[[^]]*\]\(([^)]*)\)", Path(document).read_text("utf-8"))[1]).read_text()


@pytest.mark.parametrize(
    "names", [("岭回归.md", "套索.md"), ("hw_1.md", "hw-1.md"), ("a b.md", "a-b.md"), ("v1.2.md", "v1,2.md")]
)
def test_each_report_has_figures_of_its_own(names):
    report("ridge", output=names[0])
    report("lasso", output=names[1])
    assert ("ridge" in shown_figure(names[0]), "lasso" in shown_figure(names[1])) == (True, True)


@pytest.mark.parametrize(
    ("output", "name"),
    [
        *((f"paper.{suffix}",) * 2 for suffix in ("tex", "pdf", "html", "md")),
        ("paper.md", "paper-figures/gaps.svg"),
        ("paper.tex", "paper-figures/gaps.pdf"),
        *((None, name) for name in DEFAULTS),
    ],
)
def test_only_an_empty_or_untouched_file_is_replaced_without_force(quick_tex, output, name):
    path = Path(name)
    path.parent.mkdir(exist_ok=True)
    path.touch()
    report("ridge", output=output)
    report("lasso", output=output)
    written = path.read_bytes()
    assert b"lasso" in written
    for mine, cause in (
        (b"mine", "not marked"),
        (written + b"more", "edited"),
        (written.replace(b"ss", b"s"), "edited"),
    ):
        path.write_bytes(mine)
        before = everything()
        with pytest.raises(InputError, match=f"(?s){name}.*{cause}.*--force"):
            report("ridge", output=output)
        assert everything() == before
    report("lasso", output=output, force=True)
    assert path.read_bytes() == written


def test_the_command_exits_with_2_before_any_work_and_takes_force(monkeypatch):
    def exit_code(*options):
        with pytest.raises(SystemExit) as ended:
            cli.main(["report", "ridge", "-o", "paper.tex", *options])
        return ended.value.code

    Path("paper.tex").write_text("mine")
    with monkeypatch.context() as patch:
        patch.setattr(writing, "compose", None)
        assert (exit_code(), Path("paper.tex").read_text()) == (2, "mine")
    assert (exit_code("--force"), "ridge" in Path("paper.tex").read_text()) == (0, True)


def test_an_edit_that_is_made_during_the_run_is_kept(monkeypatch):
    quick = writing.compose
    monkeypatch.setattr(writing, "compose", lambda *given: Path("a.md").write_text("mine") and quick(*given))
    with pytest.raises(InputError, match="--force"):
        report("ridge", output="a.md")
    assert everything() == {Path("a.md"): b"mine"}


def test_other_line_ends_are_no_edit_and_other_files_among_the_figures_stay():
    report("ridge", output="a.md")
    Path("a.md").write_bytes(Path("a.md").read_bytes().replace(b"\n", b"\r\n"))
    Path("a-figures/mine.svg").write_text("mine")
    report("lasso", output="a.md")
    assert ("lasso" in shown_figure("a.md"), Path("a-figures/mine.svg").read_text()) == (True, "mine")


def test_a_report_that_was_renamed_keeps_its_figures():
    report("ridge", output="a.md")
    os.rename("a.md", "b.md")
    report("ridge", output="a.md")
    with pytest.raises(InputError, match=r"`b\.md` shows it"):
        report("lasso", output="a.md")
    assert "ridge" in shown_figure("b.md")


def test_a_failed_run_leaves_the_output_as_it_was(monkeypatch):
    monkeypatch.setattr(writing, "compose", COMPOSE)
    Path("concave.opt").write_text("variables\nx in R\nminimize -x^2\n")
    Path("out.tex").write_text("mine")
    before = everything()
    with pytest.raises(UndecidedError):
        report("concave.opt", output="out.tex", trials=2, force=True)
    with pytest.raises(InputError, match="cannot write"):
        files.write({Path("out.tex"): b"new", Path("concave.opt", "figure.pdf"): b""})
    assert everything() == before


def test_files_with_checksums_still_compile_and_open(monkeypatch):
    monkeypatch.setattr(writing, "compose", COMPOSE)
    program("pdflatex")
    report("least_norm", output="hw_1.tex", trials=2)
    assert complaints(tex_log(Path("hw_1.tex"))) == []
    files.write({Path("copy.pdf"): Path("hw_1.pdf").read_bytes()})
    assert "dual" in pdf_text("copy.pdf")


@pytest.mark.parametrize(
    ("line", "cause", "advised"),
    [(r"\nonsense", "Undefined control sequence", False), (r"\usepackage{absent}\relax", "absent.sty", True)],
)
def test_a_failure_of_tex_keeps_the_log_and_shows_the_line(line, cause, advised):
    program("pdflatex")
    with pytest.raises(typesetting.TexError, match=cause) as raised:
        typesetting.typeset(f"\\documentclass{{article}}\n{line}\n".encode(), {})
    message = str(raised.value)
    assert (f"line 2: {line}" in message, "texlive" in message) == (True, advised)
    assert cause in Path(re.search("The log is (.*),", message)[1]).read_text("latin-1")


def test_not_even_force_replaces_the_reports_own_input():
    Path("mine.tex").write_text("my problem")
    with pytest.raises(InputError, match="an input"):
        report("mine.tex#eq:primal", output="./mine.tex", force=True)
    assert Path("mine.tex").read_text() == "my problem"
