"""Several processes give what one gives, however the platform starts them."""

import json
import multiprocessing
import os
import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from unittest import mock

import pytest

import numeric
import proofs
from proofs.parallel import meanwhile, workers

ROOT = Path(__file__).parents[2]
FILES = {
    "true.proof": "given\n  x in R\n  idle in R\nclaim exp(x) > 0\n",
    "false.proof": "given x in R\nclaim x^2 > 0\n",
    "open.proof": "given x in R\nclaim x^2 >= 0\nproof\n  todo\nend\n",
}


@pytest.fixture
def files(tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    return [str(tmp_path / name) for name in FILES]


def test_workers_give_the_same_verdicts_and_citations_and_no_theorem(files):
    alone, shared = proofs.prove(*files), proofs.prove(*files, jobs=2)
    assert [each.verdict for each in shared.results] == ["proved", "refuted", "undecided"]
    assert shared.to_json() == alone.to_json()
    assert shared.results[0].cited == ("exp_positive",)
    assert (alone.results[0].theorem is not None, shared.results[0].theorem) == (True, None)
    assert multiprocessing.active_children() == []


def test_a_report_is_the_same_from_workers(files, tmp_path):
    for jobs in (1, 2):
        progress = mock.Mock()
        numeric.write_report(*files, "ridge", output=tmp_path / f"{jobs}.html", trials=2, jobs=jobs, progress=progress)
        shown = [call.args for call in progress.call_args_list]
        assert shown == sorted(shown)
        assert {total for _, total in shown} == {100}
    assert "image/svg+xml" in (tmp_path / "2.html").read_text("utf-8")
    assert (tmp_path / "2.html").read_bytes() == (tmp_path / "1.html").read_bytes()


def test_bad_input_in_a_worker_keeps_its_place(files):
    Path(files[1]).write_text("given x in R\nclaim y > 0\n")
    with pytest.raises(proofs.InputError, match=r"false.proof:2:7: `y` is not declared"):
        proofs.prove(*files, jobs=2)
    with pytest.raises(proofs.InputError, match="at least 1"):
        proofs.prove(*files, jobs=0)


def endless(_):
    time.sleep(3600)


def test_an_interruption_stops_the_workers():
    def interrupt(*_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), workers(2, interrupt) as pool:
        pool.start(endless)()
    assert multiprocessing.active_children() == []


def process_after(path, _):
    while not path.exists():
        time.sleep(0.01)
    return os.getpid()


def process_that_makes(path, _):
    path.touch()
    return os.getpid()


def test_this_process_is_one_of_the_number_and_takes_jobs_while_it_waits(tmp_path):
    with workers(2) as pool:
        first = pool.start(partial(process_after, tmp_path / "made"))
        failing, last = pool.start(int), pool.start(partial(process_that_makes, tmp_path / "made"))
        assert [first()] == [each.pid for each in multiprocessing.active_children()]
        assert last() == os.getpid()
        with pytest.raises(TypeError):
            failing()


def test_a_spare_core_finds_the_same_counterexample_and_stops_once_there_is_a_proof(tmp_path, monkeypatch):
    monkeypatch.setattr("proofs.prover.verdicts.QUICK_SEARCH", 0)
    path = tmp_path / "claims.proof"
    path.write_text("given\n  0 < x < 1\nclaim exp(x) <= 2.7\nclaim exp(x) >= 1 + x + x^2/2\n")
    with mock.patch("proofs.prover.verdicts.meanwhile", wraps=meanwhile) as started:
        alone = proofs.prove(path)
        assert started.call_count == 0
        shared = proofs.prove(path, jobs=2)
        assert started.call_count == 2
    assert [each.verdict for each in shared.results] == ["refuted", "proved"]
    assert shared.to_json() == alone.to_json()
    assert multiprocessing.active_children() == []


def test_work_that_is_not_needed_is_stopped():
    with meanwhile(partial(endless, None)):
        assert len(multiprocessing.active_children()) == 1
    assert multiprocessing.active_children() == []


def test_work_on_the_side_is_done_in_another_process_and_fails_in_this_one():
    with meanwhile(os.getpid) as result:
        assert result() != os.getpid()
    with meanwhile(partial(int, "one")) as result, pytest.raises(ValueError, match="one"):
        result()


def test_figures_that_are_drawn_beside_the_workers_change_nothing(tmp_path):
    for jobs in (1, 2):
        numeric.write_report("perceptron", "least_norm", output=tmp_path / f"{jobs}.html", trials=2, jobs=jobs)
    assert (tmp_path / "2.html").read_bytes() == (tmp_path / "1.html").read_bytes()
    assert not multiprocessing.active_children()


def test_the_command_works_where_processes_are_spawned_as_on_macos_and_windows(files):
    program = "import cli, multiprocessing; multiprocessing.set_start_method('spawn'); cli.main()"
    done = subprocess.run(
        [sys.executable, "-c", program, "prove", "--jobs", "5", "--format", "json", *files, "-"],
        input="given x in R\nclaim x < exp(x)\n",
        env={**os.environ, "PYTHONPATH": str(ROOT)},
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 1
    verdicts = [each["verdict"] for each in json.loads(done.stdout)["results"]]
    assert verdicts == ["proved", "refuted", "undecided", "proved"]
