"""The `zerogap` command: its options and its exit codes. A command imports what it needs when it runs."""

import atexit
import functools
import gc
import inspect
import io
import json
import os
import sys
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, NoReturn

import typer
from typer import Argument, Option

import numeric
import proofs
from numeric.display import converted, printed
from numeric.progress import progress_bar
from numeric.tables.options import TableOptions
from proofs.interpreter import collect_rarely, with_room
from proofs.language.errors import InputError, UndecidedError

if TYPE_CHECKING:
    from proofs.prover.results import Proofs

EXIT = {"proved": 0, "confirmed": 0, "refuted": 1, "undecided": 3}
BAD_INPUT, FAULT, INTERRUPTED, OUTPUT_CLOSED = 2, 70, 130, 141
MAX_TRIALS = 100_000
CORES = os.cpu_count() or 1

Printed = Literal["text", "json", "latex", "markdown"]
Format = Annotated[Printed, Option(help="How to print the result.")]
Kept = Annotated[
    list[str] | None,
    Option("--keep", metavar="LABEL", help="Keep this constraint as a domain, for a partial dual. It can be repeated."),
]
Detail = Annotated[Literal["normal", "full"], Option(help="'full' also shows the routine steps.")]
Target = Annotated[
    str, Argument(help="A file, paper.tex#LABEL, - for standard input, or a built-in name.", show_default=False)
]
Variables = Annotated[str, Option(metavar="NAMES", help='The unknowns of a problem in LaTeX, as in "w, b".')]
Given = Annotated[
    list[str] | None,
    Option(metavar="LINE", help='Declare a name of a problem in LaTeX, as in "C > 0"; may be repeated.'),
]
Targets = Annotated[
    list[str] | None, Argument(metavar="TARGET", help="Files or built-in names. With none, the core library.")
]
TableFile = Annotated[Path, Argument(help="Delimited text, a workbook or a LIBSVM file.", show_default=False)]
Data = Annotated[Path | None, Option(help="JSON, or a table for a problem with features and labels.")]
Settings = Annotated[list[str] | None, Option("--set", metavar="NAME=VALUE", help="Give one value; may be repeated.")]
Trials = Annotated[int, Option(metavar="N", min=0, max=MAX_TRIALS, help="Try N random instances, besides your data.")]
Jobs = Annotated[
    int,
    Option(metavar="N", min=1, envvar="ZEROGAP_JOBS", help="Use up to N processes."),
]
Seed = Annotated[int, Option(metavar="S", min=0, help="The same seed gives the same instances.")]

TABLE_OPTIONS = {
    "label": Annotated[str | None, Option(metavar="COLUMN", help="The label's column, by name or number.")],
    "positive": Annotated[str | None, Option(metavar="LABEL", help="The label that is +1, if not the last sorted.")],
    "classes": Annotated[tuple[str, str] | None, Option(metavar="A B", help="Keep the rows of these two labels.")],
    "drop": Annotated[list[str] | None, Option(metavar="COLUMN", help="Leave out this column; may be repeated.")],
    "keep": Annotated[
        list[str] | None, Option(metavar="COLUMN", help="Use this column as a feature; may be repeated.")
    ],
    "header": Annotated[bool, Option("--header", help="The first row is a header, though it holds numbers.")],
    "no_header": Annotated[bool, Option("--no-header", help="The first row is data, though it looks like a header.")],
    "decimal": Annotated[
        Literal["point", "comma"] | None, Option(help="The decimal mark, if the file leaves it open.")
    ],
    "sheet": Annotated[str | None, Option(metavar="NAME", help="The sheet of a workbook.")],
    "encoding": Annotated[str, Option(metavar="NAME", help="The file's text encoding, such as cp1252 or utf-16.")],
}

app = typer.Typer(
    help="Derive duals and KKT conditions, check proofs, confirm them with numbers, and write them up.",
    epilog=f"Exit codes: 0 done, 1 refuted, 2 bad input, 3 undecided, {FAULT} a fault in zerogap.",
    context_settings={"help_option_names": ["-h", "--help"]},
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    # Rich's help prints a type beside each flag, as if it took a value.
    rich_markup_mode=None,
)
vc = typer.Typer(
    help="VC dimensions of kernel rules, with shattered sets.", no_args_is_help=True, rich_markup_mode=None
)
app.add_typer(vc, name="vc")


def _with_table_options(command: Callable[..., None]) -> Callable[..., None]:
    """Offer each of `TABLE_OPTIONS` on the command line, and hand them to the command as its argument `table`."""

    @functools.wraps(command)
    def gathered(**given: Any) -> None:
        chosen = {name: given.pop(name) for name in TABLE_OPTIONS}
        command(**given, table=TableOptions(**{name: value for name, value in chosen.items() if value is not None}))

    own = [each for each in inspect.signature(command).parameters.values() if each.name != "table"]
    added = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=getattr(TableOptions, name), annotation=kind)
        for name, kind in TABLE_OPTIONS.items()
    ]
    gathered.__signature__ = inspect.Signature([*own, *added])  # type: ignore[attr-defined]
    return gathered


def _say(text: str) -> None:
    """Typer would turn a closed pipe into exit code 1, which means "refuted"."""
    try:
        print(text.rstrip("\n"), flush=True)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise typer.Exit(OUTPUT_CLOSED) from None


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
            _say(json.dumps({"verdict": "undecided", **keys, "reason": error.cause}, ensure_ascii=False))
        raise


@contextmanager
def _posed(target: str, variables: str, given: list[str] | None) -> Iterator["proofs.Problem"]:
    """The problem. Where the work stops short on one in LaTeX, its reading is still shown."""
    problem = proofs.load_problem(target, variables=variables, given=given or ())
    try:
        yield problem
    except (InputError, UndecidedError):
        _tell([converted(problem, "opt")] if problem.reading else [])
        raise


def _show_version(wanted: bool) -> None:
    if wanted:
        _say(f"zerogap {proofs.__version__}")
        raise typer.Exit


@app.callback()
def _before_any_command(
    version: Annotated[bool, Option("--version", callback=_show_version, help="Show the version and exit.")] = False,
) -> None:
    pass


@app.command()
@_with_table_options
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
    variables: Variables = "",
    given: Given = None,
    force: Annotated[bool, Option("--force", help="Replace files that zerogap did not write, or you edited.")] = False,
    jobs: Jobs = CORES,
    *,
    table: TableOptions,
) -> None:
    """Derive, check, confirm and write up. With no target, the core library."""
    if data is None:
        # Random instances are small, and BLAS's threads would only spin on the workers' cores.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    with progress_bar("Writing up") as progress:
        written = numeric.write_report(
            *targets or (),
            output=output,
            claimed=claimed,
            data=data,
            settings=settings or (),
            table=table,
            trials=trials,
            seed=seed,
            detail=detail,
            fragment=fragment,
            force=force,
            variables=variables,
            given=given or (),
            progress=progress,
            jobs=jobs,
        )
    _tell(written.notes)
    _say("\n".join(map(str, written.paths)))
    _finish(written.verdict)


@app.command()
def dual(
    target: Target,
    format: Annotated[
        Literal["text", "json", "latex", "markdown", "opt", "cvxpy"],
        Option(help="'opt' and 'cvxpy' print only the dual, as a problem file or a Python module."),
    ] = "text",
    kernel: Annotated[bool, Option("--kernel", help="Write inner products of feature vectors as K(x_i, x_j).")] = False,
    keep: Kept = None,
    detail: Detail = "normal",
    variables: Variables = "",
    given: Given = None,
) -> None:
    """Derive the Lagrangian dual, step by step."""
    with _undecided_as(format, cited=[]), _posed(target, variables, given) as problem:
        derived = proofs.derive_dual(problem, keep=keep or ())
        result = proofs.kernelise(derived) if kernel else derived
    if format == "opt" or format == "cvxpy":
        _say(converted(result.problem, format, about=problem))
    else:
        _say(printed(result, format, detail, about=problem))


@app.command()
def kkt(
    target: Target,
    format: Format = "text",
    keep: Kept = None,
    detail: Detail = "normal",
    variables: Variables = "",
    given: Given = None,
) -> None:
    """Derive the KKT conditions."""
    with _undecided_as(format, cited=[]), _posed(target, variables, given) as problem:
        derived = proofs.derive_kkt(problem, keep=keep or ())
    _say(printed(derived, format, detail, about=problem))


@app.command()
def convert(
    target: Target,
    to: Annotated[Literal["opt", "latex", "cvxpy"], Option(help="The language to write it in.")] = "opt",
    variables: Variables = "",
    given: Given = None,
) -> None:
    """Write a problem in zerogap's language, in LaTeX, or as a module for CVXPY."""
    with _posed(target, variables, given) as problem:
        _say(converted(problem, to))


@app.command()
@_with_table_options
def confirm(
    target: Target,
    trials: Trials = 20,
    seed: Seed = 0,
    data: Data = None,
    settings: Settings = None,
    format: Format = "text",
    variables: Variables = "",
    given: Given = None,
    *,
    table: TableOptions,
) -> None:
    """Test a derived dual or a claim on random instances, and on your data."""
    from numeric.binding import load_claim_data
    from proofs.library.catalogue import holds_claims

    if not (trials or data or settings):
        raise InputError("--trials 0 leaves nothing to test", mend="Give your own data with --data or --set.")
    problem, values = None, None
    result: Any
    with _undecided_as(format, trials=0, finite_trials=0, worst_gap=None), progress_bar("Confirming") as progress:
        if holds_claims(target):
            values = load_claim_data(data, settings or ())
            result = numeric.confirm_claims(target, trials=trials, seed=seed, data=values, progress=progress)
        else:
            with _posed(target, variables, given) as problem:
                if data or settings:
                    loaded = numeric.load_data(problem, data, settings or (), table)
                    _tell(loaded.notes)
                    values = loaded.data
                dual = proofs.derive_dual(problem)
                result = numeric.confirm_dual(
                    proofs.derive_kkt(problem) if dual.convex else dual, trials, seed, values, progress
                )
    _say(printed(result, format, about=problem))
    _finish(result.verdict)


@app.command()
@_with_table_options
def solve(
    target: Target,
    data: Data = None,
    settings: Settings = None,
    exact: Annotated[bool, Option("--exact", help="Certify a linear or quadratic problem in fractions.")] = False,
    format: Format = "text",
    variables: Variables = "",
    given: Given = None,
    *,
    table: TableOptions,
) -> None:
    """Solve one problem, as it is written, on your data."""
    with _posed(target, variables, given) as problem:
        loaded = numeric.load_data(problem, data, settings or (), table, exact=exact)
        _tell(loaded.notes)
        solution: object
        if exact:
            with progress_bar("Certifying") as progress:
                solution = numeric.solve_exactly(problem, loaded.data, progress=progress)
        else:
            solution = numeric.solve_problem(problem, loaded.data, digits=format != "json")
    _say(printed(solution, format, about=problem))


@app.command()
def check(
    primal: Target,
    claimed: Target,
    seed: Seed = 0,
    format: Format = "text",
    variables: Variables = "",
    given: Given = None,
) -> None:
    """Decide whether CLAIMED is a right dual of PRIMAL, for all data."""
    problem = proofs.load_problem(primal, variables=variables, given=given or ())
    with _undecided_as(format), progress_bar("Looking for a counterexample") as progress:
        rival = proofs.load_problem(claimed, primal=problem)
        result = numeric.check_dual(problem, rival, seed=seed, progress=progress)
    _say(printed(result, format, about=problem, claimed=rival))
    _finish(result.verdict)


@app.command()
def prove(
    targets: Targets = None,
    format: Format = "text",
    detail: Detail = "normal",
    watch: Annotated[bool, Option("--watch", help="Check the file again on each save.")] = False,
    jobs: Jobs = CORES,
) -> None:
    """Check proofs and claims. With no target, the core library."""
    from proofs.writeup.theorems import proofs_document, verdicts_document

    def show(checked: "Proofs") -> None:
        brief = format == "text" and detail == "normal"
        shown = (
            checked if format == "json" else verdicts_document(checked) if brief else proofs_document(checked, detail)
        )
        _say(printed(shown, format, detail))

    if watch:
        from proofs.library import watching

        if len(targets or ()) != 1:
            raise InputError("`--watch` takes one file")
        for outcome in watching.watch(Path(*targets or ())):
            if isinstance(outcome, Exception):
                _tell([outcome])
            else:
                show(outcome)
            _tell(["\nWaiting for the next save. Ctrl-C stops.\n"])
            gc.collect()
    with progress_bar("Proving") as progress:
        checked = proofs.prove(*targets or (), progress=progress, jobs=jobs)
    show(checked)
    _finish(checked.verdict)


@app.command()
@_with_table_options
def svm(
    data: TableFile,
    penalty: Annotated[str | None, Option("--lambda", metavar="L", help="The penalty is n*L/2 * |beta|^2.")] = None,
    cost: Annotated[str | None, Option("--C", metavar="C", help="scikit-learn's C, which is 1/(n*L).")] = None,
    loo: Annotated[bool, Option("--loo", help="Count leave-one-out errors, beside the proved bound.")] = False,
    exact: Annotated[bool, Option("--exact", help="Certify the solution in fractions.")] = False,
    kernel: Annotated[Literal["linear", "poly", "rbf"], Option(help="The kernel.")] = "linear",
    degree: Annotated[int | None, Option(help="The polynomial kernel's degree; 2 by default.")] = None,
    gamma: Annotated[
        str | None, Option(metavar="G", help="The kernel's scale: by default 1 for poly, and 1/d for rbf.")
    ] = None,
    coef0: Annotated[str | None, Option(metavar="C0", help="The polynomial kernel's constant; 0 by default.")] = None,
    format: Format = "text",
    *,
    table: TableOptions,
) -> None:
    """Fit the soft-margin SVM to a table, and test its theorems there."""
    points = numeric.read_table(data, table)
    with progress_bar("Fitting") as progress:
        result = numeric.fit_svm(
            points,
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
    _say(printed(result, format))


@app.command()
@_with_table_options
def perceptron(
    data: TableFile,
    max_updates: Annotated[int, Option(metavar="N", min=1, help="Stop after this many updates.")] = 200_000,
    format: Format = "text",
    *,
    table: TableOptions,
) -> None:
    """Run the perceptron on a table, beside its least mistake bound."""
    points = numeric.read_table(data, table)
    with progress_bar("Updating") as progress:
        run = numeric.run_perceptron(points, max_updates=max_updates, progress=progress)
    _say(printed(run, format))
    _finish("undecided" if run.status == "stopped" else "confirmed")


@vc.command()
def poly(
    d: Annotated[int, Option("--d", help="The dimension of the points.")],
    p: Annotated[int, Option("--p", help="The degree.")],
    affine: Annotated[bool, Option("--affine", help="Use (1 + u'v)^p in place of (u'v)^p.")] = False,
    format: Format = "text",
) -> None:
    """Count the monomials of the polynomial kernel, and certify a shattered set."""
    _say(printed(numeric.vc_polynomial(d, p, affine=affine), format))


@vc.command()
def rbf(
    points: Annotated[int, Option(help="How many points to shatter.")],
    gamma: Annotated[str | None, Option(metavar="G", help="A fixed gamma, in place of the proof's.")] = None,
    format: Format = "text",
) -> None:
    """Certify that the RBF kernel shatters that many points."""
    _say(printed(numeric.vc_rbf(points, gamma=gamma), format))


@app.command("list")
def list_built_in(
    name: Annotated[str | None, Argument(help="Print the source of this one, to copy and change.")] = None,
    format: Annotated[Literal["text", "json"], Option(help="How to print the result.")] = "text",
) -> None:
    """Show the built-in problems and results."""
    from proofs.library import source_of
    from proofs.library.catalogue import catalogue, catalogue_text

    if format == "json":
        found = catalogue() if name is None else {"name": name, "source": source_of(name).text}
        _say(json.dumps(found, ensure_ascii=False))
    else:
        _say(catalogue_text() if name is None else source_of(name).text)


def _fail(message: object, code: int) -> NoReturn:
    _tell([message])
    sys.exit(code)


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command. Exit code 1 means "refuted", so no failure may reach Python's own handler, which also uses it."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    collect_rarely()
    try:
        with_room(lambda: app(arguments, prog_name="zerogap"))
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
            _fail(traceback.format_exc(), FAULT)
        cause = f"{type(error).__name__}: {str(error)[:300]}"
        _fail(f"zerogap stopped through a fault of its own ({cause}).\nZEROGAP_TRACEBACK=1 shows where.", FAULT)


def run() -> None:
    """The command as a process, which ends without taking its terms apart one by one."""
    code = 0

    @atexit.register  # Before any library's own handler, and so it runs after them.
    def leave() -> None:
        with suppress(OSError):  # Python's own exit then reports it.
            for stream in filter(None, (sys.stdout, sys.stderr)):
                stream.flush()
            os._exit(code)

    try:
        main()
    except BaseException as stop:
        code = stop.code if isinstance(stop, SystemExit) and isinstance(stop.code, int) else FAULT
        raise


if __name__ == "__main__":
    run()
