import os
import re
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest
from typesetting import browser_dom, complaints, pages, pdf_text, program, tex_log

from numeric.report import files, typesetting
from numeric.report.parts import Request
from numeric.report.writing import compose, report
from proofs import InputError
from proofs.library import problem_names
from proofs.writeup.printing import render

TESTS = Path(__file__).parents[1]
RESULTS = "perceptron.norm_growth perceptron.alignment perceptron.bound svm.dual svm.complementarity svm.intercept"
RESULTS += " svm.leave_one_out vc.polynomial vc.rbf"
MEASURE = """<script>
const wide = [...document.querySelectorAll(".display, .table")].filter(box => box.scrollWidth > box.clientWidth + 1);
addEventListener("load", () => document.title = `wide ${wide.length} drawn ${
  [...document.images].filter(image => image.naturalWidth).length}`);
</script>"""


@cache
def library():
    document, verdict = compose((), Request())
    assert verdict == "proved"
    return document


def written(document, path, detail="normal"):
    files.write(files.contents_of(document, path, detail, False))
    return path


def test_the_library_is_a_clean_document_of_8_to_12_pages(tmp_path):
    path = written(library(), tmp_path / "library.tex")
    log = tex_log(path)
    assert complaints(log) == []
    assert 8 <= pages(log) <= 12
    assert len(list(tmp_path.glob("library-figures/*.pdf"))) == 5
    assert not re.search(r"\+ -|(?<![\d_^])1 \\cdot|_t\d", path.read_text(encoding="utf-8"))


def test_the_library_in_full_detail_is_longer_and_as_clean(tmp_path):
    document, _ = compose((), Request(trials=2, detail="full"))
    log = tex_log(written(document, tmp_path / "full.tex", "full"))
    assert complaints(log) == []
    assert pages(log) > 12


def test_the_library_ends_with_the_standing_of_each_result():
    table = render(library(), "markdown").rpartition("**Table")[2]
    for name in RESULTS.split():
        assert re.search(rf"`{name}` \| proved \| [^|]+ \| confirmed \|", table)


def test_the_library_as_a_page_fetches_nothing_and_fits_a_browser(tmp_path):
    page = render(library(), "html")
    assert not re.search(r"<script|<link|@import|url\(|(src|href)=\"(?!data:|#)", page)
    assert set(re.findall(r'href="#([^"]*)"', page)) <= set(re.findall(r'id="([^"]*)"', page))
    (tmp_path / "page.html").write_text(page.replace("</body>", f"{MEASURE}</body>"), encoding="utf-8")
    assert "<title>wide 0 drawn 5</title>" in browser_dom(tmp_path / "page.html")


def test_markdown_has_its_figures_beside_it(tmp_path):
    path = written(library(), tmp_path / "my notes.md")
    pictures = re.findall(r"!\[[^]]*\]\(([^)]*)\)", path.read_text(encoding="utf-8"))
    assert len(pictures) == 5
    assert all(b"<image" not in (tmp_path / picture).read_bytes() for picture in pictures)


def test_the_report_of_every_built_in_problem_compiles_cleanly(tmp_path):
    program("pdflatex")
    document, verdict = compose(problem_names(), Request(trials=4))
    assert verdict != "refuted"
    assert complaints(tex_log(written(document, tmp_path / "problems.tex"))) == []


def test_a_report_on_a_table_shows_both_optimal_values(tmp_path):
    program("pdflatex")
    data = TESTS / "data" / "breast_cancer.csv"
    done = report("svm_soft", output=tmp_path / "svm.pdf", data=data, settings=["lambda=0.01"], trials=3)
    assert (done.verdict, list(tmp_path.iterdir())) == ("proved", [tmp_path / "svm.pdf"])
    assert pdf_text(tmp_path / "svm.pdf").count("56.34114011") == 2


@pytest.mark.parametrize(("pattern", "verdict"), [("dual.opt", "proved"), ("wrong_*.opt", "refuted")])
def test_a_claimed_dual_is_written_up_with_its_verdict(tmp_path, pattern, verdict):
    claimed = min((TESTS / "cases" / "quadratic" / "svm_soft").glob(pattern))
    assert report("svm_soft", claimed=claimed, output=tmp_path / "out.md", trials=3).verdict == verdict
    assert f"| The claimed dual | {verdict} |" in (tmp_path / "out.md").read_text(encoding="utf-8")


def test_the_same_seed_gives_the_same_files_in_any_process(tmp_path):
    for seed in "12":
        (tmp_path / seed).mkdir()
        command = [sys.executable, TESTS.parent / "cli.py", "report", "ridge", "--trials", "3", "-o", "out.tex"]
        subprocess.run(command, cwd=tmp_path / seed, env=os.environ | {"PYTHONHASHSEED": seed}, check=True)
    for name in ("out.tex", "out-figures/gaps.pdf"):
        assert (tmp_path / "1" / name).read_bytes() == (tmp_path / "2" / name).read_bytes()


def test_with_no_output_named_and_no_tex_the_other_files_are_written(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(typesetting, "ENGINE", "no-such-tex")
    done = report(TESTS / "claims" / "true_young.proof", trials=2)
    assert sorted(map(str, done.paths)) == sorted(os.listdir()) == ["zerogap-report.html", "zerogap-report.tex"]
    assert "No PDF was written" in done.notes[0]


def test_with_no_output_named_tex_makes_a_pdf_too(tmp_path, monkeypatch):
    program("pdflatex")
    monkeypatch.chdir(tmp_path)
    report(TESTS / "claims" / "true_young.proof", trials=2)
    assert "??" not in pdf_text(tmp_path / "zerogap-report.pdf")


def test_a_report_says_why_numbers_do_not_confirm_a_claim(tmp_path):
    (tmp_path / "a.proof").write_text("given\nc in R\nassume\nforall t in R: t^2 >= c\nclaim c <= 0\n")
    report(tmp_path / "a.proof", output=tmp_path / "a.md", trials=2)
    assert "is not confirmed: numbers cannot test it" in (tmp_path / "a.md").read_text(encoding="utf-8")


def test_a_report_says_which_characters_tex_cannot_set(tmp_path):
    (tmp_path / "a.proof").write_text('title "Über λ да"\ngiven\nx in R\nclaim x^2 >= 0\n', encoding="utf-8")
    assert "no font for ад," in report(tmp_path / "a.proof", output=tmp_path / "a.tex", trials=2).notes[0]
    assert report(tmp_path / "a.proof", output=tmp_path / "a.html", trials=2).notes == ()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"output": "out.docx"}, "cannot tell a format"),
        ({"output": "missing/out.tex"}, "no folder"),
        ({"output": "out.pdf", "fragment": True}, "no PDF"),
        ({"claimed": "ridge"}, "against one problem"),
        ({"detail": "some"}, "`normal` or `full`"),
    ],
)
def test_a_bad_request_is_refused_before_anything_is_written(tmp_path, monkeypatch, options, cause):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=cause):
        report(**options)
    assert os.listdir() == []


def test_the_same_source_gives_the_same_pdf_at_another_time(monkeypatch):
    program("pdflatex")
    made = []
    for now in ("1000000000", "1700000000"):
        monkeypatch.setenv("SOURCE_DATE_EPOCH", now)
        made.append(typesetting.typeset(rb"\documentclass{article}\begin{document}x\end{document}", {}))
    assert made[0] == made[1]


def last_row(tmp_path, text):
    (tmp_path / "a.proof").write_text(text)
    report(tmp_path / "a.proof", output=tmp_path / "a.md", trials=3)
    rows = [line for line in (tmp_path / "a.md").read_text("utf-8").splitlines() if line.startswith("|")]
    return [cell.strip() for cell in rows[-1].split("|")[2:-1]]


def test_a_hypothesis_that_is_not_printed_does_not_stop_the_trials(tmp_path):
    text = "given\n  x in R\n  m in R\nassume forall t in R: t^2 >= m\nclaim x^2 >= 0\n"
    assert last_row(tmp_path, text) == ["proved", "nothing", "confirmed"]


def test_a_claim_whose_proof_fails_stands_as_refuted_once_the_numbers_refute_it(tmp_path, monkeypatch):
    monkeypatch.setattr("proofs.prover.verdicts._refutation", lambda *_: None)
    assert last_row(tmp_path, "given x in R\nclaim x^2 > x\nproof\n  todo\nend\n") == ["refuted", "", "refuted"]
