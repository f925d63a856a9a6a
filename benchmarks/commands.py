"""Each command as a whole process, beside `python -c "import sympy"`, as ratios in one run.

    python benchmarks/commands.py [dual] [matrices] [check] [prove] [chapters] [undecided] [report]

A time is the least wall-clock time of several runs, which alternate with runs of the peer. Nothing is cached between
runs but Python's bytecode. It exits with 1 if a ratio misses its target.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).parents[1]
CASES = sorted((ROOT / "tests" / "cases").glob("*/*"))
SMOOTH = sorted((ROOT / "tests" / "solver" / "smooth").iterdir())
MATRICES = sorted(path.parent for path in (ROOT / "tests" / "matrices").glob("*/instances.json"))
MATRICES += sorted(path.parent for path in (ROOT / "tests" / "solver" / "abstract").glob("*/primal.opt"))
CHAPTERS = sorted(path.stem for path in (ROOT / "proofs" / "library" / "chapters").glob("*.proof"))
UNDECIDED = {
    "powers": "given\n  a > 0\n  b > 0\nclaim a^b + b^a > 1\n",
    "eigenvalues": "given\n  A in R^(n,n), symmetric\nclaim lambda_max(A) <= norm(A, fro)\n",
}
"""True claims for which no proof is found. Replace one that comes to be proved."""
PEER = ["-c", "import sympy"]


def seconds(arguments, folder, codes=(0,)):
    # An installed package has its bytecode, so it is kept here even where the environment says otherwise.
    environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": folder}
    start = time.perf_counter()
    done = subprocess.run([sys.executable, *arguments], cwd=folder, env=environment, capture_output=True, text=True)
    if done.returncode not in codes:
        raise RuntimeError(f"{arguments} exits with {done.returncode}\n{done.stderr}")
    return time.perf_counter() - start


def judged(label, commands, target, folder, runs=3, codes=(0,)):
    """The slowest of the commands is the one that has to meet the target, if there is one."""
    ours, peer = dict.fromkeys(commands, float("inf")), float("inf")
    for _ in range(runs):
        for position, (name, arguments) in enumerate(commands.items()):
            ours[name] = min(ours[name], seconds([ROOT / "cli.py", *arguments], folder, codes))
            peer = peer if position % 8 else min(peer, seconds(PEER, folder))
    ranked = sorted(ours, key=ours.get)
    worst, median = ranked[-1], ours[ranked[len(ranked) // 2]] / peer
    ratio = ours[worst] / peer
    spread = f"; slowest {worst}, median {median:.1f}" if len(ours) > 1 else ""
    met = target is None or ratio <= target
    verdict = "" if target is None else f" (at most {target}: {'met' if met else 'MISSED'})"
    print(f"{label:<30}{ours[worst]:6.2f} s /{peer:5.2f} s = {ratio:4.1f}{verdict}{spread}")
    return met


def dual(folder):
    every = {case.name: ["dual", case.name] for case in CASES}
    every |= {case.name: ["dual", case / "primal.opt"] for case in SMOOTH}
    met = judged("dual svm_soft", {"svm_soft": every["svm_soft"]}, 2.5, folder, 7)
    return judged(f"dual, {len(every)} problems", every, 5, folder) and met


def matrices(folder):
    every = {case.name: ["dual", own if (own := case / "primal.opt").exists() else case.name] for case in MATRICES}
    return judged(f"dual, {len(every)} matrix or abstract", every, 5, folder)


def check(folder):
    claims = [path for case in CASES for path in sorted(case.glob("*.opt"))]
    every = {f"{path.parent.name}/{path.stem}": ["check", path.parent.name, path] for path in claims}
    return judged(f"check, {len(every)} duals", every, 10, folder, codes=(0, 1))


def prove(folder):
    return judged("prove", {"": ["prove", "perceptron", "svm", "vc"]}, 5, folder, 5)


def chapters(folder):
    return judged(f"prove, {len(CHAPTERS)} chapters", {"": ["prove", *CHAPTERS]}, None, folder)


def undecided(folder):
    met = []
    for name, text in UNDECIDED.items():
        Path(folder, f"{name}.proof").write_text(text)
        met.append(judged(f"giving up on {name}", {name: ["prove", f"{name}.proof"]}, 6, folder, 5, codes=(3,)))
    return all(met)


def report(folder):
    command = ["report", "perceptron", "svm", "vc", "-o"]
    met = judged("report as HTML", {"": [*command, "library.html"]}, 12, folder, 7)
    return judged("report as LaTeX, without TeX", {"": [*command, "library.tex"]}, 12, folder, 7) and met


SECTIONS = {section.__name__: section for section in (dual, matrices, check, prove, chapters, undecided, report)}

if __name__ == "__main__":
    if not set(sys.argv[1:]) <= set(SECTIONS):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        results = [run(scratch) for name, run in SECTIONS.items() if name in sys.argv[1:] or len(sys.argv) == 1]
    sys.exit(not all(results))
