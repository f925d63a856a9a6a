"""The exit codes and JSON keys that scripts depend on."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import cli
import numeric
import proofs

TESTS = Path(__file__).parents[1]
SVM = TESTS / "cases" / "quadratic" / "svm_soft"
IRIS = TESTS / "data" / "iris_setosa_versicolor.csv"
SMALL = "variables\n  x in R\nminimize x^2\nsubject to\n  nu: x = 3\n"


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ZEROGAP_TRACEBACK", "1")

    def command(*arguments, **files):
        for name, text in files.items():
            (tmp_path / name.replace("_", ".")).write_text(text, encoding="utf-8")
        with pytest.raises(SystemExit) as ended:
            cli.main([str(each) for each in arguments])
        return (ended.value.code, *capsys.readouterr())

    return command


@pytest.mark.parametrize(
    ("arguments", "code", "keys"),
    [
        (["dual", "svm_soft"], 0, "verdict cited"),
        (["dual", "svm_soft", "--kernel"], 0, "verdict cited"),
        (["kkt", "lasso"], 0, "verdict cited"),
        (["confirm", "ridge", "--trials", 3], 0, "verdict trials finite_trials worst_gap"),
        (["confirm", "perceptron.bound", "--trials", 3], 0, "verdict trials finite_trials worst_gap"),
        (["solve", "svm_soft", "--data", IRIS, "--set", "lambda=0.1"], 0, "status value variables multipliers"),
        (["check", "svm_soft", SVM / "dual.opt"], 0, "verdict"),
        (["check", "svm_soft", SVM / "wrong_lost_n.opt"], 1, "verdict counterexample"),
        (["prove", "perceptron"], 0, "results"),
        (
            ["svm", IRIS, "--lambda", "0.01", "--loo", "--exact"],
            0,
            "value dual_value beta beta0 beta0_interval alpha support_vectors loo_errors exact_value",
        ),
        (["perceptron", IRIS], 0, "updates bound beta beta0"),
        (["vc", "poly", "--d", 2, "--p", 2], 0, "monomials vc_dimension points"),
        (["vc", "rbf", "--points", 3], 0, "points"),
    ],
    ids=lambda value: " ".join(map(str, value[:2])) if isinstance(value, list) else "",
)
def test_each_command_prints_in_each_format(run, arguments, code, keys):
    ended, printed, _ = run(*arguments, "--format", "json")
    assert ended == code
    assert set(keys.split()) <= json.loads(printed).keys()
    for format in ("text", "latex", "markdown"):
        ended, printed, _ = run(*arguments, "--format", format)
        assert ended == code
        assert len(printed) > 100
        assert format != "text" or max(map(len, printed.splitlines())) <= 100


def test_a_printed_dual_is_a_problem_file_that_checks(run):
    _, source, _ = run("list", "svm_soft")
    _, dual, _ = run("dual", "mine.opt", "--format", "opt", mine_opt=source)
    assert run("check", "mine.opt", "dual.opt", dual_opt=dual)[0] == 0


def test_a_counterexample_is_a_data_file_on_which_the_values_differ(run):
    _, printed, _ = run("check", "svm_soft", SVM / "wrong_no_equality.opt", "--format", "json")
    data = json.dumps(json.loads(printed)["counterexample"]["data"])
    first, second = (
        json.loads(run("solve", target, "--data", "data.json", "--format", "json", data_json=data)[1])["value"]
        for target in ("svm_soft", SVM / "wrong_no_equality.opt")
    )
    assert second > first + 1e-3


@pytest.mark.parametrize(("claim", "code"), [("x^2 >= 0", 0), ("x^2 > 0", 1), ("x^2 >= 0\nproof\nsorry\nend", 2)])
def test_prove_exits_with_its_verdict(run, claim, code):
    assert run("prove", "a.proof", a_proof=f"given\nx in R\nclaim {claim}\n")[0] == code


def test_prove_lists_hypotheses_and_citations(run):
    _, printed, _ = run("prove", "perceptron", "vc.rbf")
    assert "‖w‖ = 1 and δ > 0" in printed
    assert "The exponential is positive" in printed


def test_an_infeasible_problem_is_an_answer_and_its_value_is_null(run):
    code, printed, _ = run("solve", "a.opt", "--format", "json", a_opt=f"{SMALL}  x <= 2\n")
    assert (code, json.loads(printed)["status"], json.loads(printed)["value"]) == (0, "infeasible", None)


@pytest.mark.parametrize(
    ("arguments", "files", "code", "says"),
    [
        (["dual", "a.opt"], {"a_opt": "variables\n  x in R\nminimize x^2 )+ 7\n"}, 2, "a.opt:3:14"),
        (["dual", "a.opt"], {"a_opt": SMALL.replace("x^2", "-x^2")}, 3, "x^2"),
        (["kkt", "a.opt"], {"a_opt": "given\n  c in R\n" + SMALL.replace("x^2", "c*x^2")}, 3, "c*x^2"),
        (["dual", "a.opt"], {"a_opt": SMALL.replace("x^2", "(" * 5000 + "x" + ")" * 5000)}, 2, "a.opt:3"),
        (["dual", "svm_sof"], {}, 2, "svm_soft"),
        (["dual", "lasso", "--kernel"], {}, 3, "inner product"),
        (["solve", "ridge", "--data", "a.json"], {"a_json": '{"X": [[1]], "y": [NaN], "lambda": 1}'}, 2, "NaN"),
        (["solve", "ridge", "--data", "a.json"], {"a_json": '{"X": [[1]], "y": [1, 2], "lambda": 1}'}, 2, "`y`"),
        (["svm", "a.csv", "--lambda", 1], {"a_csv": "u,v,y\n1,2,1\n3,,-1\n4,5,1\n"}, 2, "a.csv:3: column 2 ('v')"),
        (["solve", "ridge", "--data", "a.json", "--drop", 1], {"a_json": "{}"}, 2, "--drop applies only to a table"),
        (["svm", IRIS], {}, 2, "lambda"),
        (["report", "svm_soft", "-o", "a.docx"], {}, 2, ".tex"),
    ],
)
def test_a_failure_has_its_exit_code_and_names_its_cause(run, arguments, files, code, says):
    ended, printed, message = run(*arguments, **files)
    assert (ended, printed) == (code, "")
    assert says in message


def test_a_script_that_asked_for_json_is_told_undecided(run):
    code, printed, _ = run("dual", "a.opt", "--format", "json", a_opt=SMALL.replace("x^2", "-x^2"))
    assert (code, json.loads(printed)["verdict"]) == (3, "undecided")


@pytest.mark.parametrize("traceback", ["", "1"])
def test_a_fault_in_zerogap_has_an_exit_code_of_its_own(run, monkeypatch, traceback):
    monkeypatch.setenv("ZEROGAP_TRACEBACK", traceback)
    monkeypatch.setattr("proofs.library.catalogue.catalogue", lambda: 1 / 0)
    code, _, message = run("list")
    assert (code, "Traceback" in message) == (70, bool(traceback))


def test_a_closed_pipe_is_not_reported_as_a_refutation():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([sys.executable, TESTS.parent / "cli.py", "--version"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


def test_the_version_is_the_latest_in_the_changelog(run):
    latest = re.search(r"^## (\S+)", (TESTS.parent / "CHANGELOG.md").read_text("utf-8"), re.MULTILINE)[1]
    assert run("--version")[:2] == (0, f"zerogap {latest}\n")
    assert proofs.__version__ == numeric.__version__ == latest


@pytest.mark.parametrize("package", [proofs, numeric])
def test_dir_lists_the_public_names_before_they_are_loaded(package):
    assert set(dir(package)) == {*package.__all__, "__version__"}


@pytest.mark.parametrize("command", ["", "vc", "vc poly", "report", "dual", "solve", "confirm", "svm", "perceptron"])
def test_help_has_a_short_form_and_shows_no_type_for_a_flag(run, command):
    code, printed, _ = run(*command.split(), "-h")
    assert (code, "Usage" in printed, "bool" in printed.lower()) == (0, True, False)


def test_the_shell_can_complete_a_command(run, monkeypatch):
    for name, value in {"_ZEROGAP_COMPLETE": "complete_bash", "COMP_WORDS": "zerogap per", "COMP_CWORD": "1"}.items():
        monkeypatch.setenv(name, value)
    assert run()[1].split() == ["perceptron"]


def test_zero_trials_test_the_given_data_alone(run):
    claim = "given\nx in R\nclaim x^2 >= 0\n"
    for target in (["ridge", "--set", "X=[[1]]", "--set", "y=[1]", "--set", "lambda=1"], ["a.proof", "--set", "x=2"]):
        code, printed, _ = run("confirm", *target, "--trials", 0, "--format", "json", a_proof=claim)
        assert (code, json.loads(printed)["trials"]) == (0, 1)
    assert run("report", "ridge", "a.proof", "--trials", 0, "-o", "a.md")[0] == 0
    assert Path("a.md").read_text("utf-8").count("| not tested |") == 3
    code, _, message = run("confirm", "ridge", "--trials", 0)
    assert (code, "nothing to test" in message) == (2, True)


def test_help_imports_neither_sympy_nor_scipy():
    command = [sys.executable, "-X", "importtime", TESTS.parent / "cli.py", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip().partition(".")[0] for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert imported.isdisjoint({"sympy", "scipy", "numpy"})


def test_a_solution_of_a_pasted_problem_gives_its_domain_once(run):
    code, out, _ = run("solve", "a.tex", a_tex=r"\[ \min_{x \in \mathbb{R}} x \log x + x^2 \]")
    assert (code, out.count("Its domain")) == (0, 1)


def test_a_quantifier_under_a_for_all_is_set_off_by_a_space(run):
    text = "given x in R\nassume h: forall v in R: exists u in R: u > v\nclaim x^2 >= 0\nproof\n  todo\nend\n"
    assert "h: for all v ∈ ℝ: there is u" in run("prove", "a.proof", a_proof=text)[1]


@pytest.mark.parametrize(("start", "printed"), [("print('held back')", "held back\n"), ("sys.stdout = None", "")])
def test_the_process_ends_with_its_code_its_output_and_the_handlers_of_libraries(start, printed):
    handler = "atexit.register(os.write, 2, b'tidied')"
    program = f"import atexit, os, sys, cli; {start}; cli.main = lambda: ({handler}, sys.exit(3)); cli.run()"
    done = subprocess.run([sys.executable, "-E", "-c", program], cwd=TESTS.parent, capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (3, printed, "tidied")
