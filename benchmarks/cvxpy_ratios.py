"""Confirmation and solving beside CVXPY with Clarabel, on the soft-margin SVM, as ratios of CPU time in one run.

Both get the same data and the same solver. CVXPY stops at its default tolerance of 1e-8, and zerogap at 1e-10.
"""

from __future__ import annotations

import sys
import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from pathlib import Path
from timeit import timeit
from typing import Any

import cvxpy as cp
import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1]))

from numeric.arrays.data import data_of
from numeric.confirm import confirm
from numeric.confirm.trials import Pair, random_trials
from numeric.solve import solve
from proofs.duality.kkt import derive_kkt
from proofs.library import load_problem

TRIALS, POINTS, FEATURES = 20, 10_000, 20

Data = dict[str, Any]


def race(ours: Callable[[], object], theirs: Callable[[], object]) -> tuple[float, float]:
    """The least CPU time of each, in five alternating runs."""
    times = [[timeit(work, timer=time.process_time, number=1) for work in (ours, theirs)] for _ in range(5)]
    return min(run[0] for run in times), min(run[1] for run in times)


def cvxpy_primal(data: Data) -> float:
    x, y = np.asarray(data["x"]), np.asarray(data["y"])
    beta, beta0, xi = cp.Variable(x.shape[1]), cp.Variable(), cp.Variable(len(y))
    objective = cp.sum(xi) + len(y) * data["lambda"] / 2 * cp.sum_squares(beta)
    constraints = [1 - cp.multiply(y, x @ beta + beta0) <= xi, xi >= 0]
    return float(cp.Problem(cp.Minimize(objective), constraints).solve(cp.CLARABEL))


def cvxpy_dual(data: Data) -> float:
    x, y = np.asarray(data["x"]), np.asarray(data["y"])
    alpha = cp.Variable(len(y))
    objective = cp.sum(alpha) - cp.sum_squares((x.T * y) @ alpha) / (2 * len(y) * data["lambda"])
    return float(cp.Problem(cp.Maximize(objective), [y @ alpha == 0, alpha >= 0, alpha <= 1]).solve(cp.CLARABEL))


def gaussian_classes(points: int) -> Data:
    random = np.random.default_rng(0)
    y = random.choice([-1.0, 1.0], points)
    return {"x": random.normal(size=(points, FEATURES)) + 0.2 * y[:, None], "y": y, "lambda": 1 / points}


def peak_bytes(work: Callable[[], object]) -> int:
    """Of Python and NumPy, which is where a Gram matrix would be made."""
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def report(name: str, ours: float, theirs: float, target: float) -> None:
    print(
        f"{name:<34}{1e3 * ours:>9.1f} ms{1e3 * theirs:>9.1f} ms{theirs / ours:>8.2f}   (target: at least {target:g})"
    )


def main() -> None:
    kkt = derive_kkt(load_problem("svm_soft"))
    dual, pair = kkt.dual, Pair(kkt.dual.primal, kkt.dual.problem)
    instances = [
        data_of(values, dual.primal.setting, pair.primal.scope) for values, _ in random_trials(pair, TRIALS, 0)
    ]
    print(f"{'':<34}{'zerogap':>12}{'CVXPY':>12}{'ratio':>8}")
    ours, theirs = race(lambda: confirm(kkt, TRIALS), lambda: [(cvxpy_primal(d), cvxpy_dual(d)) for d in instances])
    report("one confirmation trial", ours / TRIALS, theirs / TRIALS, 3)

    large = gaussian_classes(POINTS)
    contests = (
        ("primal", dual.primal, cvxpy_primal),
        ("dual", dual.problem, cvxpy_dual),
        ("dual as a double sum", dual.textbook, cvxpy_dual),
    )
    for name, problem, peer in contests:
        if not np.isclose(solve(problem, large).value, peer(large), rtol=1e-7):
            raise SystemExit(f"the values of the {name} differ")
        report(f"{name}, n = {POINTS:,}", *race(partial(solve, problem, large), partial(peer, large)), 1)

    for data in (gaussian_classes(POINTS // 4), large):
        ratio = peak_bytes(partial(solve, dual.textbook, data)) / data["x"].nbytes
        print(f"peak memory of the double sum at n = {len(data['y']):,}: {ratio:.0f} times the data")


if __name__ == "__main__":
    main()
