"""The examples in the manual run, and print what it shows."""

import ast
import doctest
import inspect
import re
import shlex
import shutil
from pathlib import Path

import pytest
from manual_pages import PAGES, ROOT, blocks

import cli
import numeric
import proofs
from proofs import derive_dual, load_problem, parse_problem, to_source
from proofs.kernel import CITATIONS


def examples(kind):
    return [
        pytest.param(block, id=f"{page}-{k}") for page in sorted(PAGES) for k, block in enumerate(blocks(page, kind))
    ]


@pytest.fixture
def clone(tmp_path, monkeypatch):
    for folder in ("examples", "tests/data"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("transcript", examples("console"))
def test_a_command_prints_what_is_shown(transcript, clone, capsys):
    for example in re.split(r"^\$ zerogap ", transcript, flags=re.MULTILINE)[1:]:
        line, _, shown = example.partition("\n")
        command, _, target = line.partition(" > ")
        with pytest.raises(SystemExit) as ended:
            cli.main(shlex.split(command))
        printed = capsys.readouterr().out
        assert ended.value.code == ("Refuted" in shown)
        if target:
            Path(target).write_text(printed, encoding="utf-8")
        else:
            assert doctest.OutputChecker().check_output(shown, printed, doctest.ELLIPSIS), printed


def test_the_python_examples_give_what_is_shown():
    failed, attempted = doctest.testfile(str(ROOT / "docs" / "api.md"), module_relative=False, encoding="utf-8")
    assert (failed, attempted > 10) == (0, True)


def test_each_signature_can_be_called_as_it_is_shown():
    shown = dict(re.findall(r"(?m)^\| `(\w+)\((.*?)\)` \|", PAGES["docs/api.md"]))
    assert len(shown) > 20
    for name, parameters in shown.items():
        arguments = ast.parse(f"lambda {parameters}: 0", mode="eval").body.args
        real = inspect.signature(getattr(proofs if name in proofs.__all__ else numeric, name))
        placed = [each.arg for each in arguments.args]
        bound = real.bind(*placed, **{each.arg: each.arg for each in arguments.kwonlyargs})
        assert all(key == value for key, value in bound.arguments.items()), name


def test_the_svm_script_runs(clone):
    (script,) = blocks("docs/svm.md", "python")
    names = {}
    exec(script, names)
    assert names["result"].to_json()["exact_value"] == "7800/10427"


def test_the_problem_in_the_readme_is_the_example_file():
    shown, stored = parse_problem(*blocks("README.md", "opt")), load_problem(ROOT / "examples" / "weighted_svm.opt")
    assert to_source(derive_dual(shown).problem.objective) == to_source(derive_dual(stored).problem.objective)
    assert to_source(shown.objective) == to_source(stored.objective)


def test_the_display_in_the_readme_is_the_example_file():
    assert blocks("README.md", "latex") == [(ROOT / "examples" / "svm.tex").read_text("utf-8")]


def test_the_record_that_is_shown_is_the_one_in_use():
    (record,) = blocks("docs/architecture.md", "python")
    assert record in (ROOT / "proofs" / "functions" / "piecewise" / "__init__.py").read_text("utf-8")


def test_every_cited_theorem_is_listed():
    assert [name for name in CITATIONS if f"`{name}`" not in PAGES["docs/trust.md"]] == []


@pytest.mark.parametrize("page", sorted(PAGES))
def test_every_link_leads_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", PAGES[page], flags=re.DOTALL)
    for file, heading in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", prose):
        text = ((ROOT / page).parent / file).read_text("utf-8") if file else PAGES[page]
        assert not heading or f"#-{heading}\n" in text.lower().replace(" ", "-"), (file, heading)
