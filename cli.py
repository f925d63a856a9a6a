"""The `zerogap` command. Each command imports what it needs, calls the Python API and prints the result."""

from __future__ import annotations

import atexit
import gc
import io
import json
import os
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, NoReturn

import typer
from typer import Argument, Option

from proofs.language.errors import InputError, UndecidedError

if TYPE_CHECKING:
    from numeric.tables import TableOptions
    from proofs.language.syntax import Problem
    from proofs.writeup.document import Block, Document

EXIT = {"proved": 0, "confirmed": 0, "refuted": 1, "undecided": 3}
BAD_INPUT, INTERRUPTED = 2, 130
MAX_TRIALS = 100_000

Printed = Literal["text", "json", "latex", "markdown"]
Format = Annotated[Printed, Option(help="How to print the result.")]
Detail = Annotated[Literal["normal", "full"], Option(help="'full' also shows the routine steps.")]
Target = Annotated[str, Argument(help="A file, or the name of something built in.", show_default=False)]
Targets = Annotated[list[str] | None, Argument(help="Files or built-in names. With none, the core library.")]
TableFile = Annotated[Path, Argument(help="A CSV, TSV, xlsx or LIBSVM file.", show_default=False)]
Data = Annotated[Path | None, Option(help="JSON, or a table for a problem with features and labels.")]
Settings = Annotated[list[str] | None, Option("--set", metavar="NAME=VALUE", help="Give one value; may be repeated.")]
Trials = Annotated[int, Option(min=0, max=MAX_TRIALS, help="How many random instances to try.")]
Seed = Annotated[int, Option(min=0, help="The same seed gives the same instances.")]


def _table_option(text: str, *names: str, metavar: str | None = None) -> Any:
    return Option(*names, help=text, metavar=metavar, rich_help_panel="Tables")


Label = Annotated[str | None, _table_option("The label's column, by name or number. The last by default.")]
Positive = Annotated[str | None, _table_option("The label that counts as +1. The one that sorts last by default.")]
Classes = Annotated[tuple[str, str] | None, _table_option("Keep the rows of these two labels.", metavar="A B")]
Drop = Annotated[list[str] | None, _table_option("Leave out this column; may be repeated.")]
Header = Annotated[bool, _table_option("The first row is a header, though it holds numbers.", "--header")]
Encoding = Annotated[str, _table_option("The file's text encoding, such as cp1252 or utf-16.")]

app = typer.Typer(
    help="Derive duals and KKT conditions, check proofs, confirm them with numbers, and write them up.",
    epilog="Exit codes: 0 done, 1 refuted, 2 bad input, 3 undecided.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)
vc = typer.Typer(help="VC dimensions of kernel rules, with shattered sets.", no_args_is_help=True)
app.add_typer(vc, name="vc")


def _print(format: Printed, result: Any, document: Callable[[], Document], detail: Detail = "normal") -> None:
    if format == "json":
        print(json.dumps(result.to_json(), allow_nan=False, ensure_ascii=False))
    else:
        from proofs.writeup.printing import render

        print(render(document(), format, detail=detail, fragment=True), end="")


def _page(blocks: Sequence[Block], problem: Problem | None = None) -> Document:
    from proofs.writeup.document import Document, Scope

    return Document(problem.title if problem else None, (Scope(tuple(blocks), problem.notation if problem else ()),))


def _tell(notes: Sequence[object]) -> None:
    for note in notes:
        print(note, file=sys.stderr)


def _finish(verdict: str) -> NoReturn:
    raise typer.Exit(EXIT[verdict])


@contextmanager
def _undecided_as(format: str, **keys: object) -> Iterator[None]:
    """A script that asked for JSON gets its keys even where the work stops short."""
    try:
        yield
    except UndecidedError as error:
        if format == "json":
            print(json.dumps({"verdict": "undecided", **keys, "reason": error.cause}, ensure_ascii=False))
        raise


@contextmanager
def _progress(description: str) -> Iterator[Callable[[int, int], None]]:
    """A bar on standard error that appears once a run has lasted a second; in a log, a line every five seconds."""
    bar, due = None, time.monotonic() + (1 if sys.stderr.isatty() else 5)

    def advance(done: int, total: int) -> None:
        nonlocal bar, due
        if time.monotonic() < due:
            return
        if not sys.stderr.isatty():
            due = time.monotonic() + 5
            _tell([f"{description}: {done} of {total}"])
            return
        if bar is None:
            from rich.console import Console
            from rich.progress import Progress

            bar = stack.enter_context(Progress(console=Console(stderr=True), transient=True))
            bar.add_task(description)
        bar.update(bar.task_ids[0], completed=done, total=total)

    with ExitStack() as stack:
        yield advance


def _table_options(
    label: Label, positive: Positive, classes: Classes, drop: Drop, header: Header, encoding: Encoding
) -> TableOptions:
    from numeric.tables import TableOptions

    return TableOptions(
        label=label, positive=positive, classes=classes, drop=tuple(drop or ()), header=header, encoding=encoding
    )


@app.command()
def report(
    targets: Targets = None,
    output: Annotated[Path | None, Option("--output", "-o", help="A .tex, .pdf, .html or .md file.")] = None,
    claimed: Annotated[str | None, Option(help="A dual of the one target, to check and write up.")] = None,
    data: Data = None,
    settings: Settings = None,
    trials: Trials = 20,
    seed: Seed = 0,
    detail: Detail = "normal",
    fragment: Annotated[bool, Option("--fragment", help="Write a body to \\input into your own paper.")] = False,
    label: Label = None,
    positive: Positive = None,
    classes: Classes = None,
    drop: Drop = None,
    header: Header = False,
    encoding: Encoding = "utf-8-sig",
) -> None:
    """Derive, check, confirm and write up. With no target, the core library."""
    from numeric import write_report

    with _progress("Writing up") as progress:
        written = write_report(
            *targets or (),
            output=output,
            claimed=claimed,
            data=data,
            settings=settings or (),
            table=_table_options(label, positive, classes, drop, header, encoding),
            trials=trials,
            seed=seed,
            detail=detail,
            fragment=fragment,
            progress=progress,
        )
    _tell(written.notes)
    print(*written.paths, sep="\n")
    _finish(written.verdict)


@app.command()
def dual(
    target: Target,
    format: Annotated[
        Literal["text", "json", "latex", "markdown", "opt"],
        Option(help="'opt' prints only the dual, as a problem file."),
    ] = "text",
    kernel: Annotated[bool, Option("--kernel", help="Write inner products of feature vectors as K(x_i, x_j).")] = False,
    detail: Detail = "normal",
) -> None:
    """Derive the Lagrangian dual, step by step."""
    import proofs
    from proofs.writeup import derivations

    with _undecided_as(format, cited=[]):
        derived = proofs.derive_dual(proofs.load_problem(target))
        in_kernel = proofs.kernelise(derived) if kernel else None
    if format == "opt":
        print(proofs.to_source((in_kernel or derived).problem).rstrip())
    elif in_kernel:
        _print(format, in_kernel, lambda: derivations.kernel_document(in_kernel), detail)
    else:
        _print(format, derived, lambda: derivations.dual_document(derived), detail)


@app.command()
def kkt(target: Target, format: Format = "text", detail: Detail = "normal") -> None:
    """Derive the KKT conditions."""
    from proofs import derive_kkt, load_problem
    from proofs.writeup.derivations import kkt_document

    with _undecided_as(format, cited=[]):
        derived = derive_kkt(load_problem(target))
    _print(format, derived, lambda: kkt_document(derived), detail)


@app.command()
def confirm(
    target: Target,
    trials: Trials = 20,
    seed: Seed = 0,
    data: Data = None,
    settings: Settings = None,
    format: Format = "text",
    label: Label = None,
    positive: Positive = None,
    classes: Classes = None,
    drop: Drop = None,
    header: Header = False,
    encoding: Encoding = "utf-8-sig",
) -> None:
    """Test a derived dual or a proved result on random instances, and on your data."""
    import numeric
    import proofs
    from proofs.library.catalogue import holds_claims

    with _undecided_as(format, trials=0, finite_trials=0, worst_gap=None), _progress("Confirming") as progress:
        if holds_claims(target):
            from numeric.claims.trial_summary import claim_confirmations_blocks
            from proofs.reading.data import apply_settings, read_data

            if data and data.suffix.lower() != ".json":
                mend = "For a table, use `zerogap perceptron DATA` or `zerogap svm DATA --lambda L --loo`."
                raise InputError(f"{data}: a claim takes its data as JSON", mend=mend)
            values = apply_settings(read_data(data) if data else {}, settings or ()) if data or settings else None
            claims = numeric.confirm_claims(target, trials=trials, seed=seed, data=values, progress=progress)
        else:
            claims, problem, values = None, proofs.load_problem(target), None
            if data or settings:
                options = _table_options(label, positive, classes, drop, header, encoding)
                binding = numeric.load_data(problem, data, settings or (), options)
                _tell(binding.notes)
                values = dict(binding.data)
            result = numeric.confirm_dual(proofs.derive_kkt(problem), trials, seed, values, progress)
    if claims:
        _print(format, claims, lambda: _page(claim_confirmations_blocks(claims)))
        _finish(claims.verdict)
    from numeric.confirm.blocks import confirmation_blocks

    _print(format, result, lambda: _page(confirmation_blocks(result), problem))
    _finish(result.verdict)


@app.command()
def solve(
    target: Target,
    data: Data = None,
    settings: Settings = None,
    exact: Annotated[bool, Option("--exact", help="Certify a linear or quadratic problem in fractions.")] = False,
    format: Format = "text",
    label: Label = None,
    positive: Positive = None,
    classes: Classes = None,
    drop: Drop = None,
    header: Header = False,
    encoding: Encoding = "utf-8-sig",
) -> None:
    """Solve one problem, as it is written, on your data."""
    from numeric import load_data
    from proofs import load_problem

    problem = load_problem(target)
    options = _table_options(label, positive, classes, drop, header, encoding)
    binding = load_data(problem, data, settings or (), options, exact=exact)
    _tell(binding.notes)
    if exact:
        from numeric.exact.solve import exact_solution_blocks, solve_exactly

        with _progress("Certifying") as progress:
            certified = solve_exactly(problem, binding.data, progress=progress)
        _print(format, certified, lambda: _page(exact_solution_blocks(certified), problem))
    else:
        from numeric.solve import solution_blocks, solve

        solution = solve(problem, binding.data)
        _print(format, solution, lambda: _page(solution_blocks(solution), problem))


@app.command()
def check(primal: Target, claimed: Target, seed: Seed = 0, format: Format = "text") -> None:
    """Decide whether CLAIMED is a right dual of PRIMAL, for all data."""
    from numeric.check import check, check_blocks
    from proofs import load_problem

    problem = load_problem(primal)
    with _undecided_as(format), _progress("Looking for a counterexample") as progress:
        result = check(problem, load_problem(claimed, problem.setting.sizes), seed=seed, progress=progress)
    _print(format, result, lambda: _page(check_blocks(result), problem))
    _finish(result.verdict)


@app.command()
def prove(targets: Targets = None, format: Format = "text", detail: Detail = "normal") -> None:
    """Check proofs and claims. With no target, the core library."""
    import proofs
    from proofs.writeup.theorems import proofs_document, verdicts_document

    with _progress("Proving") as progress:
        checked = proofs.prove(*targets or (), progress=progress)
    brief = format == "text" and detail == "normal"
    _print(format, checked, lambda: verdicts_document(checked) if brief else proofs_document(checked, detail), detail)
    _finish(checked.verdict)


@app.command()
def svm(
    data: TableFile,
    penalty: Annotated[str | None, Option("--lambda", metavar="L", help="The penalty is n*L/2 * |beta|^2.")] = None,
    cost: Annotated[str | None, Option("--C", metavar="C", help="scikit-learn's C, which is 1/(n*L).")] = None,
    loo: Annotated[bool, Option("--loo", help="Count leave-one-out errors, beside the proved bound.")] = False,
    exact: Annotated[bool, Option("--exact", help="Certify the solution in fractions.")] = False,
    kernel: Literal["linear", "poly", "rbf"] = "linear",
    degree: Annotated[int | None, Option(help="The polynomial kernel's degree.")] = None,
    gamma: Annotated[str | None, Option(metavar="G", help="The kernel's scale.")] = None,
    coef0: Annotated[str | None, Option(metavar="C0", help="The polynomial kernel's constant.")] = None,
    format: Format = "text",
    label: Label = None,
    positive: Positive = None,
    classes: Classes = None,
    drop: Drop = None,
    header: Header = False,
    encoding: Encoding = "utf-8-sig",
) -> None:
    """Fit the soft-margin SVM to a table, and test its theorems there."""
    from numeric import fit_svm, read_table
    from numeric.svm.fit_summary import svm_blocks

    table = read_table(data, _table_options(label, positive, classes, drop, header, encoding))
    with _progress("Fitting") as progress:
        result = fit_svm(
            table,
            penalty,
            C=cost,
            loo=loo,
            exact=exact,
            kernel=kernel,
            degree=degree,
            gamma=gamma,
            coef0=coef0,
            progress=progress,
        )
    _print(format, result, lambda: _page(svm_blocks(result)))


@app.command()
def perceptron(
    data: TableFile,
    max_updates: Annotated[int, Option(min=1, help="Stop after this many updates.")] = 200_000,
    format: Format = "text",
    label: Label = None,
    positive: Positive = None,
    classes: Classes = None,
    drop: Drop = None,
    header: Header = False,
    encoding: Encoding = "utf-8-sig",
) -> None:
    """Run the perceptron on a table, beside its least mistake bound."""
    from numeric import read_table, run_perceptron
    from numeric.perceptron.run_summary import perceptron_blocks

    table = read_table(data, _table_options(label, positive, classes, drop, header, encoding))
    with _progress("Updating") as progress:
        run = run_perceptron(table, max_updates=max_updates, progress=progress)
    _print(format, run, lambda: _page(perceptron_blocks(run)))
    _finish("undecided" if run.status == "stopped" else "confirmed")


@vc.command()
def poly(
    d: Annotated[int, Option("--d", help="The dimension of the points.")],
    p: Annotated[int, Option("--p", help="The degree.")],
    affine: Annotated[bool, Option("--affine", help="Use (1 + u'v)^p in place of (u'v)^p.")] = False,
    format: Format = "text",
) -> None:
    """Count the monomials of the polynomial kernel, and certify a shattered set."""
    from numeric import vc_polynomial
    from numeric.vc.shattering_summary import polynomial_blocks

    result = vc_polynomial(d, p, affine=affine)
    _print(format, result, lambda: _page(polynomial_blocks(result)))


@vc.command()
def rbf(
    points: Annotated[int, Option(help="How many points to shatter.")],
    gamma: Annotated[str | None, Option(metavar="G", help="A fixed gamma, in place of the proof's.")] = None,
    format: Format = "text",
) -> None:
    """Certify that the RBF kernel shatters that many points."""
    from numeric import vc_rbf
    from numeric.vc.shattering_summary import radial_blocks

    result = vc_rbf(points, gamma=gamma)
    _print(format, result, lambda: _page(radial_blocks(result)))


@app.command("list")
def list_built_in(
    name: Annotated[str | None, Argument(help="Print the source of this one, to copy and change.")] = None,
    format: Annotated[Literal["text", "json"], Option(help="How to print the result.")] = "text",
) -> None:
    """Show the built-in problems and results."""
    from proofs.library import source_of
    from proofs.library.catalogue import catalogue

    if name is not None:
        text = source_of(name).text
        print(json.dumps({"name": name, "source": text}, ensure_ascii=False) if format == "json" else text.rstrip())
    elif format == "json":
        print(json.dumps(catalogue(), ensure_ascii=False))
    else:
        for kind, entries in catalogue().items():
            print(
                kind.capitalize(), *(f"  {entry['name']:<26}{entry['title']}".rstrip() for entry in entries), sep="\n"
            )


def _fail(message: object, code: int) -> NoReturn:
    _tell([message])
    sys.exit(code)


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command. Exit code 1 means "refuted", so no failure may reach Python's own handler, which also uses it."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    # Terms are many, small and long-lived: at Python's own pace, collection costs a tenth of a derivation.
    gc.set_threshold(1_000_000, 50, 100)
    # Nor is it worth a second to take them apart one by one on the way out.
    atexit.register(gc.freeze)
    try:
        app(arguments, prog_name="zerogap")
    except InputError as error:
        _fail(error, BAD_INPUT)
    except UndecidedError as error:
        _fail(error, EXIT["undecided"])
    except KeyboardInterrupt:
        _fail("Stopped.", INTERRUPTED)
    except (MemoryError, RecursionError):
        _fail("The input is too large, or nested too deeply, for this machine.", BAD_INPUT)
    except Exception as error:
        if os.environ.get("ZEROGAP_TRACEBACK"):
            raise
        cause = f"{type(error).__name__}: {str(error)[:300]}"
        _fail(f"Undecided, through a fault in zerogap ({cause}).\nZEROGAP_TRACEBACK=1 shows where.", EXIT["undecided"])


if __name__ == "__main__":
    main()
