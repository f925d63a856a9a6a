"""What the core library's report has besides its proofs: the derivation they start from, runs and figures."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from numeric.figures.plots import leave_one_out_figure, margin_figure, perceptron_figure, shattering_figure
from numeric.report.claims import claims_part, start_trials
from numeric.report.parts import Part, Request, Standing
from numeric.report.problems import problem_part
from proofs.language.syntax import Name
from proofs.prover.results import CheckedFile
from proofs.reading.data_files import apply_settings
from proofs.writeup.document import Block, Heading, Paragraph, Reference, Result, Rounded, Table, Text

TITLE = "Perceptrons, support vectors and kernels"
DEGREE, RADIAL_POINTS, DRAWN_PENALTY = 2, 3, 4


@dataclass(frozen=True)
class Illustrations:
    after: Mapping[str, tuple[Block, ...]]
    """By the name of the result that they follow."""
    entries: tuple[Standing, ...] = ()
    on_data: Callable[[Request], tuple[Block, ...]] | None = None
    """A job for the blocks that close the part."""


def opening(request: Request) -> tuple[Block, ...]:
    tested = ", and was tested on numbers" if request.trials else ""
    text = (
        "These notes prove the perceptron's mistake bound, derive the dual of the soft-margin support vector machine "
        "with what follows from it, and find the VC dimension of two classes of kernel rules. Each theorem is "
        f"printed from the statement that zerogap's kernel checked, for all sizes{tested}. The "
        "last section lists what is taken on trust."
    )
    return (Paragraph(text),)


def library_part(
    checked: CheckedFile,
    request: Request,
    cited: Sequence[str],
    known: Mapping[str, Text],
    shown: Illustrations,
) -> Callable[[], Part]:
    """Start on a whole built-in file, and on any problem that it imports. Data are for that problem."""
    problems = {
        each.prefix: problem_part(each.target, request, each.prefix) for each in checked.file.imports if each.is_problem
    }
    closing = request.start(shown.on_data) if shown.on_data else tuple
    trials = start_trials(checked, replace(request, data=None, settings=()), True)

    def finish() -> Part:
        derived = [problem() for problem in problems.values()]
        theorems = {f"{key}.{name}": text for key in problems for name, text in _derived_theorems(key).items()}
        part = claims_part(checked, request, trials, cited, {**theorems, **known}, shown.after)
        before = tuple(block for each in derived for block in each.blocks)
        heading = (Heading("Consequences", 2),) if derived else ()
        earlier = tuple(entry for each in derived for entry in each.entries)
        blocks = (*before, *heading, *part.blocks, *closing())
        return Part(part.title, blocks, (*earlier, *part.entries, *shown.entries))

    return finish


def _derived_theorems(key: str) -> dict[str, Text]:
    dual = ("weak_duality", "lower_bound", "infimum", "unbounded", "gap_identity", "simplification")
    kkt = ("kkt", "complementarity", "recovery")
    references: dict[str, Text] = {
        **dict.fromkeys(dual, Reference(f"{key} dual")),
        **dict.fromkeys(kkt, Reference(f"{key} kkt")),
    }
    return references | {"zero_gap": "strong duality"}


def _perceptron(request: Request) -> Illustrations:
    from numeric.perceptron.experiments import illustration

    words = Paragraph((Reference("perceptron"), " shows the two estimates of this proof along one run."))
    figure = perceptron_figure(illustration(request.seed), request.seed)
    return Illustrations({"perceptron.bound": (words, figure)})


def _svm(request: Request) -> Illustrations:
    from numeric.svm.fit_summary import counterexample_blocks
    from numeric.svm.illustrations import counterexample, example_table, sweep

    runs = sweep(example_table(request.seed))
    kinds = Paragraph((Reference("margin"), " sorts the points of one solution by their multipliers."))
    rows: tuple[tuple[Text, ...], ...] = (
        ("Support vectors", *(str(folds.bound) for _, folds in runs)),
        ("Errors", *(str(folds.errors) for _, folds in runs)),
    )
    headers: tuple[Text, ...] = (Name("lambda"), *(Rounded(float(fit.penalty)) for fit, _ in runs))
    *words, table = counterexample_blocks(counterexample())
    folds = (
        Result("Example", tuple(words), "The hypothesis on the folds is needed", "counterexample"),
        table,
        Paragraph((Reference("leave-one-out"), " and ", Reference("counts"), " compare the errors with their bound.")),
        leave_one_out_figure(runs, ("the points of ", Reference("margin"))),
        Table(headers, rows, ("The counts of ", Reference("leave-one-out"), "."), "counts"),
    )
    entry = Standing((Reference("counterexample"), ", too many errors"), "none", (), "exact certificate")
    margin = margin_figure(runs[DRAWN_PENALTY][0], request.seed)
    after = {"svm.intercept": (kinds, margin), "svm.leave_one_out": folds}
    return Illustrations(after, (entry,), _fitted)


def _fitted(request: Request) -> tuple[Block, ...]:
    """The solution and its leave-one-out errors, where the data are a table."""
    if request.data is None or Path(request.data).suffix.lower() == ".json":
        return ()
    from numeric.svm.analysis import svm
    from numeric.svm.fit_summary import svm_blocks
    from numeric.tables.reader import read_table

    penalty = apply_settings({}, request.settings)["lambda"]
    fitted = svm(read_table(request.data, request.table), penalty, loo=True, progress=request.progress)
    return Heading("The machine on the given table", 2), *svm_blocks(fitted)


def _vc(request: Request) -> Illustrations:
    from numeric.vc.polynomial import vc_polynomial
    from numeric.vc.radial import vc_rbf

    polynomial, radial = vc_polynomial(2, DEGREE).rules(), vc_rbf(RADIAL_POINTS).rules(d=2)
    words = Paragraph((Reference("shattering"), " shows a shattered set in the plane for each kernel."))
    figure = shattering_figure(list(polynomial), DEGREE, list(radial))
    return Illustrations({"vc.rbf": (words, figure)})


def illustrations(request: Request, file: str) -> Illustrations:
    illustrate = {"perceptron": _perceptron, "svm": _svm, "vc": _vc}.get(file)
    return illustrate(request) if illustrate else Illustrations({})
