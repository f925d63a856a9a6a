"""What keeps the suite quick: one thread for each worker, few collections, and no built-in file worked out twice."""

import gc
import inspect
import os
import sys
from functools import cache, partial

import pytest

from proofs.duality import dual, kkt
from proofs.interpreter import collect_rarely
from proofs.library import chapter_names, problem_names, proof_names, source_of, targets
from proofs.prover.files import Loader, _for_built_in

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# Without bytecode, each process that a test starts would compile all of the source again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False
collect_rarely()

BUILT_IN = {source_of(name) for name in (*problem_names(), *proof_names(), *chapter_names())}
PROOFS = targets.loader()
derive, conditions_of = dual.derivation, kkt.kkt_of


def is_built_in(problem):
    return problem.span is not None and problem.span.source in BUILT_IN


@cache
def kept_derivation(problem):
    return derive(problem)


@cache
def kept_conditions(problem):
    return conditions_of(kept_derivation(problem))


def pytest_collection_modifyitems(items):
    """The folders that derive every built-in problem come together, so that one worker does that for them all."""
    items.sort(key=lambda item: item.path.parent.name not in ("check", "commands", "solver", "writeup"))


def forget_unproved():
    """A test that cuts a budget may fail to prove a built-in result, which the next test must not inherit."""
    for loader in (PROOFS, _for_built_in(PROOFS.built_in, PROOFS.derive)):
        for file in loader.loaded.values():
            file.decided = {at: each for at, each in file.decided.items() if each.stated}


def pytest_runtest_teardown():
    """Collect garbage between tests, with one look at each object: what outlives the caches stays for good."""
    forget_unproved()
    if gc.get_count()[0] < 300_000:
        return
    searches = [module for name, module in sys.modules.items() if name.startswith(("proofs.kernel", "proofs.tactics"))]
    for function in (each for module in searches for each in vars(module).values() if hasattr(each, "cache_info")):
        if function.cache_info().maxsize:
            function.cache_clear()
    gc.collect()
    gc.freeze()


class KeepingLoader(Loader):
    def load(self, source, importers=()):
        return PROOFS.load(source) if source in BUILT_IN and not importers else super().load(source, importers)


@pytest.fixture(autouse=True)
def built_in_results_once(request, monkeypatch):
    """A test that takes `monkeypatch` may spoil a step, so it works everything out afresh."""
    if "monkeypatch" in inspect.signature(request.function).parameters:
        return
    monkeypatch.setattr(dual, "derivation", lambda each: (kept_derivation if is_built_in(each) else derive)(each))
    monkeypatch.setattr(
        kkt, "kkt_of", lambda each: kept_conditions(each.primal) if is_built_in(each.primal) else conditions_of(each)
    )
    monkeypatch.setattr(targets, "loader", partial(KeepingLoader, PROOFS.built_in, PROOFS.derive))
