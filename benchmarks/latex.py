"""Reading takes time in step with a paper's length, and a pasted problem's dual little longer than importing SymPy.

    python benchmarks/latex.py

A page has 3,000 characters, with macros, inline formulas, a display and a problem.
It exits with 1 if a target is missed.
"""

import sys
import tempfile
import time

from commands import ROOT, judged
from pylatexenc.latexwalker import LatexWalker

from proofs import parse_latex

SENTENCE = r"For each $\vx_i \in \R^d$ the margin $y_i \vw^T \vx_i$ is compared with that of the others~\cite{a}. "
DISPLAYS = r"""
\begin{equation} f(\vw) = \sum_{i=1}^n \max(0, 1 - y_i \vw^T \vx_i) \end{equation}

\begin{align} \min_{\vw} \quad & \|\vw\|_1 \\ \text{s.t.} \quad & A\vw = b. \end{align}

"""
PAGE = (SENTENCE * 7 + "\n\n") * 4 + DISPLAYS


def least(work, runs=3):
    times = []
    for _ in range(runs):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def reading(pages):
    opening, _, rest = (ROOT / "examples" / "paper.tex").read_text("utf-8").partition("Given")
    paper = opening + PAGE * pages + "Given" + rest
    ours = least(lambda: parse_latex(paper, pick="eq:primal"))
    peer = least(lambda: LatexWalker(paper).get_latex_nodes(), runs=1)
    print(f"{pages:>3} pages{ours:8.2f} s, which is {ours / peer:.2f} times pylatexenc's own parse")
    return ours


if __name__ == "__main__":
    short, long = reading(30), reading(300)
    print(f"Ten times the pages take {long / short:.1f} times as long (at most 13)")
    with tempfile.TemporaryDirectory() as folder:
        met = judged("dual svm.tex", {"svm.tex": ["dual", ROOT / "examples" / "svm.tex"]}, 3, folder, 5)
    sys.exit(not (met and long <= 13 * short))
