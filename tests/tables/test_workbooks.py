import io
import zipfile
from fractions import Fraction

import openpyxl
import pytest

from proofs import InputError

ROWS = [["a", "b", "kind"], [5.1, 0, 0], [1.125, 1, 1], [7, 1, 0]]


def saved(*, hidden=(), **sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title in hidden else "visible"
        for row in rows:
            sheet.append(row)
    book.active = len(sheets) - 1
    book.save(file)
    return file.getvalue()


def test_a_workbook_is_read_with_its_row_numbers(read):
    rows = [[], ["Title"], [None, "a", "b", "label"], [None, 5.1, -3.5, 0], [], [None, "4.9", 0.1 * 0.1, 1]]
    table = read(saved(Cover=[["Measurements of", 2020]], Data=rows), name="data.XLSX")
    assert table.exact_points() == [[Fraction("5.1"), -3.5], [Fraction("4.9"), Fraction("0.01")]]
    assert (table.lines.tolist(), table.notes[0]) == ([4, 6], "Only the sheet 'Data' was read.")


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([[*row[:2], "#REF!"] for row in ROWS], r":2: column 3 .*label is missing \('#REF!'\)"),
        ([[*row[:2], "#REF!"] for row in ROWS[1:]], ":1: column 3.*label is missing"),
        ([[*row[:2], "=A1>5"] for row in ROWS[1:]], ":1: column 3.*saved without a value"),
        ([*ROWS[:2], ["#DIV/0!"] * 3, *ROWS[2:]], ":3: column 1 .*#DIV/0!"),
        ([*ROWS, ["=A2", "=B2", "=C2"]], ":5: column 1 .*saved without a value"),
        ([["#N/A"] * 3, *ROWS[1:]], ":1: column 1.*#N/A"),
    ],
)
def test_errors_and_formulas_without_values_do_not_vanish(read, rows, message):
    with pytest.raises(InputError, match=message):
        read(saved(Data=rows), name="a.xlsx")


def test_a_formula_with_a_value_is_read_and_one_that_gave_no_text_is_blank(read):
    before, after = zipfile.ZipFile(io.BytesIO(saved(Data=[*ROWS, ["=2+2", 1, 1], ['=""']]))), io.BytesIO()
    with zipfile.ZipFile(after, "w") as archive:
        for part in before.namelist():
            content = before.read(part).replace(b"<v></v>", b"<v />").replace(b"<v/>", b"<v />")
            content = content.replace(b"2+2</f><v />", b"2+2</f><v>4</v>").replace(b'r="A6"', b'r="A6" t="str"')
            archive.writestr(part, content)
    assert read(after.getvalue(), name="a.xlsx").points[:, 0].tolist() == [5.1, 1.125, 7, 4]


def open_document(*rows):
    """None stands for an error, as LibreOffice saves one."""
    error = (
        '<table:table-cell table:formula="of:=1/0" office:value-type="string" office:string-value="" '
        'calcext:value-type="error"><text:p>#DIV/0!</text:p></table:table-cell>'
    )
    number = '<table:table-cell office:value-type="float" office:value="{}"/>'
    cells = ("".join(error if cell is None else number.format(cell) for cell in row) for row in rows)
    body = "".join(f"<table:table-row>{row}</table:table-row>" for row in cells)
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<office:body><table:table table:name="A">{body}</table:table></office:body>')
    return file.getvalue()


def test_errors_do_not_vanish_from_the_other_formats(read):
    assert read(open_document([5, 0], [], [3, 1]), name="a.ods").lines.tolist() == [1, 3]
    for rows in ([[5, 0, None], [3, 1, None]], [[5, 0], [None, None], [3, 1]], [[None, None], [5, 0], [3, 1]]):
        with pytest.raises(InputError, match="errors such as"):
            read(open_document(*rows), name="a.ods")


def test_a_hidden_sheet_is_read_only_if_it_is_named(read):
    book = saved(Old=[[9, 9, 0], [8, 8, 1]], New=ROWS, hidden=["Old"])
    assert read(book, name="a.xlsx").points[0, 0] == 5.1
    assert read(book, name="a.xlsx", sheet="old").points[0, 0] == 9


def test_two_sheets_of_data_need_an_option(read):
    book = saved(Train=ROWS, Test=ROWS[:3])
    with pytest.raises(InputError, match="--sheet"):
        read(book, name="a.xlsx")
    with pytest.raises(InputError, match="not among the sheets 'Train', 'Test'"):
        read(book, name="a.xlsx", sheet="Other")
    assert len(read(book, name="a.xlsx", sheet="Test").points) == 2


def test_the_decimal_mark_applies_only_to_numbers_that_are_stored_as_text(read):
    book = saved(Data=[*ROWS, ["1.200", "0,5", 1]])
    assert read(book, name="a.xlsx", decimal="comma").points[:, 0].tolist() == [5.1, 1.125, 7, 1200]
