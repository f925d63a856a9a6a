"""The sheet of a workbook that holds the table."""

from __future__ import annotations

import io
import re
import warnings
import zipfile
from collections.abc import Iterator

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from numeric.tables.cells import UNCOMPUTED, is_number, listed
from numeric.tables.decimals import MARKS
from numeric.tables.options import TableOptions
from numeric.tables.sheets import HEAD_ROWS, Batch, Sheet, SheetRow
from numeric.tables.source import TableFile
from proofs.language.errors import InputError

ERROR_OR_FORMULA = re.compile(rb"""\bt=["']e["']|<(\w+:)?f[\s/>]""")
ODS_ERROR = re.compile(rb'value-type="error"')
Grid = list[list[str]]


def read_workbook(file: TableFile, options: TableOptions) -> Sheet:
    name, content = str(file.path), file.content()
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        mark = MARKS[options.decimal or "point"]
        grids = {title: _grid(book, title, mark) for title in _titles(name, book, options.sheet)}
    except CalamineError as error:
        raise InputError(f"{name}: cannot read the file as a workbook: {error}") from error
    title = _sheet_with_data(name, grids)
    grid = grids[title]
    if file.suffix in (".xlsx", ".xlsm"):
        _restore_errors(grid, content, title)
    elif file.suffix != ".ods" or _holds(content, "content", ODS_ERROR):
        _refuse_gaps(name, grid, book.get_sheet_by_name(title, load_merged_cells=False).start)
    rows = [SheetRow(line, cells) for line, cells in enumerate(grid, 1) if any(cells)]

    def batches(line: int) -> Iterator[Batch]:
        yield Batch(row for row in rows if row.line >= line)

    notes = (f"Only the sheet {title!r} was read.",) if len(book.sheet_names) > 1 else ()
    return Sheet(name, rows[:HEAD_ROWS], batches, notes=notes)


def _titles(name: str, book: CalamineWorkbook, wanted: str | None) -> list[str]:
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    if wanted is None:
        return [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    titles = [sheet.name for sheet in sheets]
    if not (matches := [title for title in titles if title.casefold() == wanted.casefold()]):
        raise InputError(f"{name}: --sheet {wanted!r} is not among the sheets {listed(titles)}")
    return matches


def _grid(book: CalamineWorkbook, title: str, mark: str) -> Grid:
    # A spreadsheet shows 15 digits; the digits after them are what binary arithmetic left behind.
    return [
        [f"{cell:.15g}".replace(".", mark) if isinstance(cell, float) else str(cell).strip() for cell in cells]
        for cells in book.get_sheet_by_name(title, load_merged_cells=False).to_python(skip_empty_area=False)
    ]


def _sheet_with_data(name: str, grids: dict[str, Grid]) -> str:
    """A cover sheet, with at most one row of numbers, is passed over."""
    counts = {
        title: sum(2 * sum(map(is_number, cells)) >= sum(map(bool, cells)) > 0 for cells in grid[:HEAD_ROWS])
        for title, grid in grids.items()
    }
    titles = [title for title in grids if counts[title] > 1] or [title for title in grids if counts[title]]
    if len(titles) > 1:
        raise InputError(f"{name}: the sheets {listed(titles)} all hold numbers", mend="Name one with --sheet.")
    if not titles and len(grids) != 1:
        raise InputError(f"{name}: no visible sheet has a row of numbers", mend="Name a sheet with --sheet.")
    return (titles or list(grids))[0]


def _holds(content: bytes, parts: str, pattern: re.Pattern[bytes]) -> bool:
    """Whether the pattern occurs in a part of the archive that has this word in its name."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return any(pattern.search(archive.read(part)) for part in archive.namelist() if parts in part)


def _restore_errors(grid: Grid, content: bytes, title: str) -> None:
    """Calamine gives an error, or a formula without a value, as an empty cell. openpyxl is slower, but shows them."""
    if not _holds(content, "sheet", ERROR_OR_FORMULA):
        return
    for row, column, text in _errors(content, title):
        grid.extend([] for _ in range(row - len(grid)))
        grid[row - 1].extend([""] * (column - len(grid[row - 1])))
        grid[row - 1][column - 1] = text
    width = max(map(len, grid), default=0)
    for cells in grid:
        cells.extend([""] * (width - len(cells)))


def _errors(content: bytes, title: str) -> list[tuple[int, int, str]]:
    import openpyxl

    found = []
    # openpyxl warns of each style and extension that it would not write back.
    with warnings.catch_warnings(action="ignore"):
        typed, saved = (
            openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=values)[title]
            for values in (False, True)
        )
        typed.reset_dimensions()
        saved.reset_dimensions()
        for rows in zip(typed.rows, saved.rows, strict=True):
            for source, result in zip(*rows, strict=True):
                if result.data_type == "e":
                    found.append((result.row, result.column, result.value or UNCOMPUTED))
                # A formula that gave an empty string has the type "str".
                elif source.data_type == "f" and result.value is None and result.data_type != "str":
                    found.append((source.row, source.column, UNCOMPUTED))
    return found


def _refuse_gaps(name: str, grid: Grid, corner: tuple[int, int] | None) -> None:
    """Without openpyxl an error cannot be told from an empty cell, but it does extend the grid."""
    mend = "Delete it, or save the workbook as .xlsx."
    first = next((line for line, cells in enumerate(grid) if sum(map(is_number, cells)) > 1), len(grid))
    if corner and not any(grid[corner[0]]):
        first = corner[0]
    if gap := next((line for line, cells in enumerate(grid[first:], first + 1) if not any(cells)), None):
        raise InputError(f"{name}:{gap}: this row is empty, or holds only errors such as #REF!", mend=mend)
    if grid and not any(cells[-1] for cells in grid):
        raise InputError(f"{name}: column {len(grid[0])} holds only errors such as #REF!, or empty text", mend=mend)
