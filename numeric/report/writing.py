"""Derive, check, confirm and write up."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from numeric.report import files
from numeric.report.checksums import check_replaceable, check_unshared
from numeric.report.parts import Part, Request, Target, Verdict, assemble, verdict_of
from numeric.report.typesetting import TexError, has_tex, typeset
from proofs.language.errors import InputError, Source
from proofs.library import chapter_names, proof_names, resolve, source_of
from proofs.parallel import workers
from proofs.writeup.document import Block, Code, Document, Paragraph
from proofs.writeup.latex import unset_characters
from proofs.writeup.preparation import Detail
from proofs.writeup.sentences import series

if TYPE_CHECKING:
    from numeric.tables.options import TableOptions

DEFAULT_NAME = "zerogap-report"


@dataclass(frozen=True)
class Report:
    verdict: Verdict
    """The worst of the verdicts in it. A failed numeric confirmation counts as `refuted`."""
    paths: tuple[Path, ...]
    """The documents, and the folder of figures where one needs it."""
    notes: tuple[str, ...] = ()


def report_blocks(written: Report) -> tuple[Block, ...]:
    files = series([Code(str(path)) for path in written.paths])
    return (Paragraph(("Wrote ", *files, ". ", " ".join(written.notes)), f"{written.verdict.capitalize()}."),)


def report(
    *targets: Target,
    output: Target | None = None,
    claimed: Target | None = None,
    data: Target | None = None,
    settings: Sequence[str] = (),
    table: TableOptions | None = None,
    trials: int = 20,
    seed: int = 0,
    detail: Detail = "normal",
    fragment: bool = False,
    force: bool = False,
    progress: Callable[[int, int], None] | None = None,
    variables: str = "",
    given: Sequence[str] = (),
    jobs: int = 1,
) -> Report:
    """Write up problems, proof files and built-in results; with no target, the core library.

    `output` ends in `.tex`, `.pdf`, `.html` or `.md`. Without it, `zerogap-report.tex` and `.html` are written, and the
    `.pdf` too where TeX is present. `claimed` is a dual to check against the one problem among the targets. Unless
    `force` is set, a file is replaced only if it is empty or is as an earlier report left it. With several targets,
    up to `jobs` processes share the work.
    """
    if detail not in ("normal", "full"):
        raise InputError(f"the detail is `normal` or `full`, not `{detail}`")
    suffixes = [".tex"] if fragment else [".tex", ".html", ".pdf"] if has_tex() else [".tex", ".html"]
    paths = [Path(output)] if output is not None else [Path(DEFAULT_NAME + suffix) for suffix in suffixes]
    inputs = [Path(str(each).partition("#")[0]) for each in (*targets, claimed, data) if each is not None]
    for path in paths:
        files.check_output(path, fragment)
        if path.exists() and any(each.exists() and each.samefile(path) for each in inputs):
            raise InputError(f"{path} is an input of this report", mend="Give another name with `-o`.")
        if not force:
            check_replaceable(path)
    with workers(min(jobs, len(targets or proof_names())), progress) as pool:
        drawings = tuple(dict.fromkeys(map(files.drawing_format, paths)))
        request = Request(data, settings, table, trials, seed, detail, None, variables, given, drawings, pool)
        document, verdict = compose(targets, request, claimed)
    notes = [] if verdict == "proved" else [f"Something in the report is {verdict}; its last table says what."]
    paths = [path for path in paths if output is not None or path.suffix != ".pdf"]
    made = {
        name: content for path in paths for name, content in files.contents_of(document, path, detail, fragment).items()
    }
    figures = {name: content for name, content in made.items() if name not in paths}
    if output is None and not fragment:
        pdf = paths[0].with_suffix(".pdf")
        try:
            made[pdf] = typeset(made[paths[0]], figures)
            paths.append(pdf)
        except TexError as error:
            notes.append(f"No PDF was written{f', so {pdf} is an older one' * pdf.exists()}: {error}")
    if any(path.suffix.lower() in (".tex", ".pdf") for path in paths) and (missing := unset_characters(document)):
        notes.append(f"pdfLaTeX has no font for {missing[:20]}, so it shows code points; HTML and Markdown show them.")
    if not force:
        # The documents are looked at again, since one may have been edited while the work went on.
        for path in made:
            check_replaceable(path)
        for path, content in figures.items():
            check_unshared(path, content, paths[0])
    files.write(made)
    return Report(verdict, (*paths, *dict.fromkeys(path.parent for path in figures)), tuple(notes))


def compose(targets: Sequence[Target], request: Request, claimed: Target | None = None) -> tuple[Document, Verdict]:
    """The document for some targets, in their order, and the worst verdict in it."""
    from numeric.report import library
    from numeric.report.claims import claims_part, start_trials
    from numeric.report.problems import problem_part
    from proofs.library.targets import proved_by
    from proofs.writeup.theorems import cited_by, enough_detail, shown_results

    sources = {target: resolve(target) for target in targets}
    claims = [target for target, source in sources.items() if source.name.endswith(".proof")]
    if claimed is not None and (len(sources) != 1 or claims):
        raise InputError("a claimed dual is checked against one problem", mend="Give that problem as the only target.")
    request.pool.count_up_to(50)
    # What this process imports and derives before the trials start, their workers inherit.
    proofs = proved_by(request.pool, claims) if claims or not targets else None
    request.pool.count_up_to(100)
    results = proofs.results if proofs else ()
    checked = dict(zip(claims or proof_names(), proofs.files, strict=True)) if proofs else {}
    request = replace(request, detail=enough_detail(results, request.detail))
    cited, known = cited_by(results), shown_results(results, request.detail)
    built_in = {target: not targets or _is_built_in(sources[target]) for target in checked}
    whole = [
        target for target, file in checked.items() if built_in[target] and len(file.results) == len(file.file.claims)
    ]
    imports = [each for target in whole for each in checked[target].file.imports if each.is_problem]
    # Data are for the problems, and for the claims only where there is no problem.
    has_problem = len(claims) < len(sources) or bool(imports)
    for_claims = replace(request, data=None, settings=()) if has_problem else request
    shown = {each: library.illustrations(request, checked[each].file.name) for each in whole if not for_claims.has_data}
    request.pool.renew()
    started: list[Callable[[], Part]] = []
    for position, target in enumerate(sources or checked):
        if target not in checked:
            started.append(problem_part(target, request, str(position + 1), claimed))
        elif target in shown:
            started.append(library.library_part(checked[target], request, cited, known, shown[target]))
        else:
            trials = start_trials(checked[target], for_claims, built_in[target])
            started.append(partial(claims_part, checked[target], request, trials, cited, known))
    request.draw(tuple(block for each in shown.values() for blocks in each.after.values() for block in blocks))
    parts = [part() for part in started]
    title, opening = ("Checked results", ()) if targets else (library.TITLE, library.opening(request))
    return assemble(parts, cited, title, opening), verdict_of(parts)


def _is_built_in(source: Source) -> bool:
    return any(source == source_of(name) for name in (*proof_names(), *chapter_names()))
