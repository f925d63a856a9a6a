"""The SVM beside PIQP, Clarabel and scikit-learn's SVC, on overlapping Gaussian classes at n*lambda = 1.

    python benchmarks/svm.py [tiny] [small] [medium] [large] [memory] [loo] [poly] [rbf] [rbf-loo] [rbf-memory]

Times are CPU seconds on one thread. Each answer's gap is recomputed here, in the same way for all. A peer runs at the
loosest tolerance that reaches the gap; a time that follows `>` is a lower bound, because the peer was stopped or never
reached it. It needs a system with `fork`, and exits with 1 if a ratio misses its target.
"""

import os

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")

import json
import math
import multiprocessing
import resource
import subprocess
import sys
import tempfile
import time
from fractions import Fraction
from functools import partial
from pathlib import Path

import clarabel
import numpy as np
import piqp
from scipy import sparse

sys.path.insert(0, str(Path(__file__).parents[1]))

from numeric.svm.fit import fit_svm
from numeric.svm.folds import leave_one_out
from numeric.svm.kernels import Kernel
from numeric.svm.samples import gaussian_classes

ROOT = Path(__file__).parents[1]
GAP = 1e-9
CAP = 120


def data(n, d):
    return gaussian_classes(np.random.default_rng(0), n, d)


def gap(x, y, beta, alpha):
    """The relative gap between `beta` with its best intercept and `alpha` made feasible."""
    alpha = alpha.clip(0, 1)
    positive, negative = alpha[y > 0].sum(), alpha[y < 0].sum()
    alpha = alpha * min(positive, negative) / np.where(y > 0, positive, negative)
    scores = x @ beta
    intercept = np.sort(y - scores)[np.count_nonzero(y > 0) - 1]
    primal = np.maximum(0, 1 - y * (scores + intercept)).sum() + beta @ beta / 2
    return abs(primal - alpha.sum() + np.sum(((alpha * y) @ x) ** 2) / 2) / primal


def by_zerogap(x, y, _):
    fit = fit_svm(x, y, Fraction(1, len(y)))
    return fit.beta, fit.alpha


def lifted_dual(x, y):
    """The dual in alpha and v = X'(alpha y): its Hessian, its cost and its equations."""
    n, d = x.shape
    hessian = sparse.diags(np.r_[np.zeros(n), np.ones(d)], format="csc")
    equations = sparse.hstack([sparse.csr_matrix(np.c_[x * y[:, None], y]).T, -sparse.eye(d + 1, d, format="csc")])
    return hessian, np.r_[-np.ones(n), np.zeros(d)], equations.tocsc()


def by_piqp(x, y, tolerance):
    (n, d), solver = x.shape, piqp.SparseSolver()
    solver.settings.eps_abs = solver.settings.eps_duality_gap_abs = tolerance
    solver.settings.eps_rel = solver.settings.eps_duality_gap_rel = tolerance
    low, high = np.r_[np.zeros(n), np.full(d, -np.inf)], np.r_[np.ones(n), np.full(d, np.inf)]
    solver.setup(*lifted_dual(x, y), np.zeros(d + 1), None, None, None, low, high)
    solver.solve()
    return solver.result.x[n:].copy(), solver.result.x[:n].copy()


def by_clarabel(x, y, tolerance):
    (n, d), settings = x.shape, clarabel.DefaultSettings()
    settings.verbose, settings.max_threads = False, 1
    settings.tol_gap_abs = settings.tol_gap_rel = settings.tol_feas = tolerance
    hessian, cost, equations = lifted_dual(x, y)
    rows = sparse.vstack([equations, -sparse.eye(n, n + d), sparse.eye(n, n + d)], format="csc")
    cones = [clarabel.ZeroConeT(d + 1), clarabel.NonnegativeConeT(2 * n)]
    limits = np.r_[np.zeros(d + 1 + n), np.ones(n)]
    solution = np.array(clarabel.DefaultSolver(hessian, cost, rows, limits, cones, settings).solve().x)
    return solution[n:], solution[:n]


def by_svc(x, y, tolerance):
    model = svc(kernel="linear", tol=tolerance).fit(x, y)
    alpha = np.zeros(len(y))
    alpha[model.support_] = np.abs(model.dual_coef_[0])
    return model.coef_[0], alpha


def svc(**options):
    from sklearn.svm import SVC

    return SVC(C=1, **options)


PEERS = {
    "PIQP": (by_piqp, (1e-9, 1e-11)),
    "Clarabel": (by_clarabel, (1e-9, 1e-11)),
    "SVC": (by_svc, (1e-6, 1e-9)),
}


def fastest(run):
    """The least time of as many runs as fit into a second, and the result."""
    times = []
    while sum(times) < 1 and len(times) < 200:
        start = time.thread_time()
        result = run()
        times.append(time.thread_time() - start)
    return min(times), result


def apart(run, cap=CAP):
    """The result of a call in a process of its own, or None if that used up `cap` seconds."""
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)

    def child():
        resource.setrlimit(resource.RLIMIT_CPU, (cap, cap))
        sender.send(run())

    process = context.Process(target=child)
    process.start()
    sender.close()
    try:
        return receiver.recv()
    except EOFError:
        process.join()
        if process.exitcode >= 0:
            raise
        return None


def timed(solver, tolerance, n, d):
    solver(*data(10, 2), tolerance)
    x, y = data(n, d)
    seconds, answer = fastest(partial(solver, x, y, tolerance))
    return seconds, gap(x, y, *answer)


def peer_time(name, n, d, cap):
    """The time at the first tolerance that reaches the gap, or else a lower bound on it."""
    solver, tolerances = PEERS[name]
    for tolerance in tolerances:
        # Beyond the cap there is time for imports and for the data.
        if (result := apart(partial(timed, solver, tolerance, n, d), cap + 3)) is None:
            print(f"  {name:8}> {cap:9.3g} s  stopped", flush=True)
            return cap
        if result[1] <= GAP:
            break
    print(f"  {name:8}{' ' if result[1] <= GAP else '>'} {result[0]:9.3g} s  gap {result[1]:.0e}", flush=True)
    return result[0]


def judged(label, ratio, target, *, at_most=False):
    met = target is None or (ratio <= target if at_most else ratio >= target)
    verdict = "" if target is None else f" (target {'at most ' * at_most}{target}: {'met' if met else 'MISSED'})"
    print(f"  {label}: {ratio:.3g} times{verdict}", flush=True)
    return met


def linear(n, d, target=None, whole_target=None):
    print(f"{n:,} x {d}")
    ours, reached = apart(partial(timed, by_zerogap, None, n, d))
    print(f"  zerogap   {ours:9.3g} s  gap {reached:.0e}")
    least = CAP
    for name in PEERS:
        # A peer that is slower than the fastest so far cannot change the ratio.
        least = min(least, peer_time(name, n, d, max(5, math.ceil(least))))
    met = judged("faster than the fastest peer", least / ours, target) and reached <= GAP
    if whole_target:
        seconds = min(usage.ru_utime + usage.ru_stime for usage in whole_process(n, d, 3))
        met &= judged(f"as a whole process that reads the CSV ({seconds:.2f} s)", least / seconds, whole_target)
    return met


def write_csv(path, n, d):
    x, y = data(n, d)
    with path.open("w") as file:
        print(*(f"x{k}" for k in range(d)), "label", sep=",", file=file)
        file.writelines(f"{','.join(map(repr, row.tolist()))},{label:.0f}\n" for row, label in zip(x, y, strict=True))


def whole_process(n, d, runs, *options):
    """What `zerogap svm` uses on a file with every digit of each number."""
    with tempfile.TemporaryDirectory() as folder:
        path, output = Path(folder, "data.csv"), Path(folder, "fit.json")
        apart(partial(write_csv, path, n, d))
        # An installed package has its bytecode, so the first run writes it and is not measured.
        environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": folder}
        for run in range(runs + 1):
            with output.open("w") as file:
                command = [sys.executable, ROOT / "cli.py", "svm", path, "--C", "1", "--format", "json", *options]
                _, _, usage = os.wait4(subprocess.Popen(command, stdout=file, env=environment).pid, 0)
            fit = json.loads(output.read_text())
            if abs(fit["value"] - fit["dual_value"]) > GAP * fit["value"]:
                raise RuntimeError("the command did not close the gap")
            if run:
                yield usage


def memory(n=1_000_000, d=20):
    print(f"{n:,} x {d}")
    (usage,) = whole_process(n, d, 1)
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    label = f"the whole process's peak ({peak / 1e6:.0f} MB, {usage.ru_utime + usage.ru_stime:.1f} s) over the data"
    return judged(label, peak / (8 * n * d), 4, at_most=True)


def loo(n=1000, d=20):
    print(f"leave-one-out, {n:,} x {d}")
    x, y = data(n, d)
    ours, folds = fastest(lambda: leave_one_out(fit_svm(x, y, Fraction(1, n)), lambda: None))
    model, sample, start = svc(kernel="linear"), range(0, n, 10), time.thread_time()
    wrong = [i for i in sample if y[i] != model.fit(np.delete(x, i, 0), np.delete(y, i)).predict(x[[i]])[0]]
    theirs = (time.thread_time() - start) * n / len(sample)
    print(
        f"  zerogap   {ours:9.3g} s  {folds.errors} errors, {len(set(folds.wrong) & set(sample))} in every tenth fold"
    )
    print(f"  SVC       {theirs:9.3g} s  {len(wrong)} errors in every tenth fold, timed on those at tol = 1e-3")
    return judged("faster than refitting SVC", theirs / ours, 100)


def poly(n=2000, d=20):
    x, y = data(n, d)
    kernel = Kernel("poly", 2, Fraction(1, d), Fraction(1))
    print(f"{kernel.name} kernel, {n:,} x {d}")
    fit_svm(x, y, Fraction(1, n), kernel)  # The first fit imports SymPy, to list the monomials.
    ours, fit = fastest(partial(fit_svm, x, y, Fraction(1, n), kernel))
    print(f"  zerogap   {ours:9.3g} s  gap {gap(fit.features, y, fit.beta, fit.alpha):.0e}")
    for tolerance in (1e-3, 1e-9):
        options = {"degree": kernel.degree, "gamma": float(kernel.gamma), "coef0": float(kernel.coef0)}
        theirs, model = fastest(partial(svc(kernel=kernel.name, tol=tolerance, **options).fit, x, y))
        signed = np.zeros(n)
        signed[model.support_] = model.dual_coef_[0]
        print(f"  SVC       {theirs:9.3g} s  gap {gap(fit.features, y, signed @ fit.features, signed * y):.0e}")
    judged("the speed of SVC at its tight tolerance", theirs / ours, None)
    return True


SVC_PROCESS = """import sys, numpy, sklearn.svm
table = numpy.loadtxt(sys.argv[1], delimiter=",", skiprows=1)
sklearn.svm.SVC(C=1, gamma="auto", tol=1e-6).fit(table[:, :-1], table[:, -1])"""


def rbf(n=8000, d=20):
    print(f"the RBF kernel, {n:,} x {d}")
    x, y = data(n, d)
    ours, _ = fastest(partial(fit_svm, x, y, Fraction(1, n), Kernel("rbf", 1, Fraction(1, d))))
    theirs, _ = fastest(partial(svc(gamma="auto", tol=1e-6).fit, x, y))
    met = judged(f"the fit ({ours:.2f} s) over SVC's", ours / theirs, 1, at_most=True)
    whole = min(usage.ru_utime + usage.ru_stime for usage in whole_process(n, d, 3, "--kernel", "rbf"))
    with tempfile.TemporaryDirectory() as folder:
        write_csv(path := Path(folder, "data.csv"), n, d)
        runs = [os.wait4(subprocess.Popen([sys.executable, "-c", SVC_PROCESS, path]).pid, 0)[2] for _ in range(3)]
    peer = min(usage.ru_utime + usage.ru_stime for usage in runs)
    judged("the whole process over SVC's fit alone", whole / theirs, None)
    return met & judged(f"the whole process ({whole:.2f} s) over SVC's", whole / peer, 1, at_most=True)


def rbf_loo(n=8000, d=20):
    print(f"leave-one-out with the RBF kernel, {n:,} x {d}")
    x, y = data(n, d)
    kernel = Kernel("rbf", 1, Fraction(1, d))
    ours, folds = fastest(lambda: leave_one_out(fit_svm(x, y, Fraction(1, n), kernel), lambda: None))
    theirs, _ = fastest(partial(svc(gamma="auto").fit, x[1:], y[1:]))
    print(f"  zerogap   {ours:9.3g} s  {folds.errors} errors")
    return judged("faster than n fits of SVC at tol = 1e-3", n * theirs / ours, None)


def rbf_memory(n=50_000, d=20):
    print(f"the RBF kernel, {n:,} x {d}")
    (usage,) = whole_process(n, d, 1, "--kernel", "rbf")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    label = f"the whole process's peak ({peak / 1e6:.0f} MB, {usage.ru_utime + usage.ru_stime:.0f} s) over 2 GB"
    return judged(label, peak / 2e9, 1, at_most=True)


SECTIONS = {
    "memory": memory,
    "tiny": lambda: linear(10, 2) & linear(100, 5, 1),
    "small": partial(linear, 1000, 20, 3),
    "medium": partial(linear, 10_000, 20, 10),
    "large": partial(linear, 100_000, 50, 50, 8),
    "loo": loo,
    "poly": poly,
    "rbf": rbf,
    "rbf-loo": rbf_loo,
    "rbf-memory": rbf_memory,
}

if __name__ == "__main__":
    if not set(sys.argv[1:]) <= set(SECTIONS):
        sys.exit(__doc__)
    results = [section() for name, section in SECTIONS.items() if name in sys.argv[1:] or len(sys.argv) == 1]
    sys.exit(not all(results))
