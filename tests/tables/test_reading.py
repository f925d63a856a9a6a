import bz2
import gzip
import lzma
import os
from fractions import Fraction
from pathlib import Path
from random import Random

import numpy as np
import pytest

from numeric.tables import body, delimited, source
from numeric.tables.body import Body
from numeric.tables.options import TableOptions
from numeric.tables.reader import read_table
from numeric.tables.table import table_from_arrays
from proofs.language.errors import InputError

CLEAN = "a,b,label\n5.1,-3.5,-1\n4.9,3,1\n0.25,1e-2,1\n"
BODY = CLEAN.partition("\n")[2]
POINTS = [[Fraction(51, 10), Fraction(-7, 2)], [Fraction(49, 10), 3], [Fraction(1, 4), Fraction(1, 100)]]
GERMAN = CLEAN.replace(",", ";").replace(".", ",")

SAVED = {
    "clean": CLEAN,
    "no header": BODY,
    "byte-order mark": "\ufeff" + CLEAN,
    "byte-order mark and no header": "\ufeff" + BODY,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 2),
    "no last line end": CLEAN.rstrip(),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": GERMAN,
    "decimal commas and no header": GERMAN.partition("\n")[2],
    "decimal commas and tabs": GERMAN.replace(";", "\t"),
    "quoted decimal commas": "".join('"' + line.replace(";", '","') + '"\n' for line in GERMAN.split()),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "aligned with spaces": "  " + CLEAN.replace(",", "   ").replace("\n", " \n  "),
    "spaces after commas": CLEAN.replace(",", ", "),
    "empty rows": CLEAN.replace("\n", "\n\n,,\n  \n"),
    "title": "Measurements, spring\n\n" + CLEAN,
    "title and no header": "Measurements\n" + BODY,
    "padded title": "Measurements;;\n" + GERMAN,
    "export details": "Exported by,a program\nDate,2020-01-01\n\n" + CLEAN,
    "separator line": "sep=;\n" + GERMAN,
    "comment header": "# " + CLEAN,
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "row names": ",a,b,label\n0,5.1,-3.5,-1\n1,4.9,3,1\n7,0.25,1e-2,1\n",
    "header of two lines in quotes": '"a\n(cm)"' + CLEAN[1:],
    "minus signs": CLEAN.replace("-", "−"),
    "labels 0 and 1": CLEAN.replace(",-1", ",0"),
    "labels spelt three ways": CLEAN.replace("3,1", "3,+1").replace("2,1", "2,1.0"),
    "labels that sort differently as text": CLEAN.replace(",-1", ",9").replace(",1\n", ",10\n"),
    "labels as words": CLEAN.replace(",-1", ",class a").replace(",1\n", ",class b\n"),
    "words and no header": BODY.replace(",-1", ",no").replace(",1\n", ",yes\n"),
    "LIBSVM": "-1 1:5.1 2:-3.5\n+1 2:3 1:4.9 # a remark\n\n+1 1:.25 2:1e-2\n",
    "NumPy's header": "# " + CLEAN.replace(",", " "),
    "NumPy's header and footer, over commas": "# made in 2020\n# a b label\n" + BODY + "# the end\n",
    "a comment with numbers": "# 3 rows of 2 features\n" + BODY.replace(",", " "),
    "R's write.table": '"a" "b" "label"\n"7" 5.1 -3.5 -1\n"2" 4.9 3 1\n"5" 0.25 1e-2 1\n',
    "R's write.table without quotes": "a\tb\tlabel\n1\t5.1\t-3.5\t-1\n2\t4.9\t3\t1\n3\t0.25\t1e-2\t1\n",
    "R's write.table with named rows": "a b label\nAnn 5.1 -3.5 -1\nBo 4.9 3 1\nCy 0.25 1e-2 1\n",
    "spaces and decimal commas": GERMAN.replace(";", " "),
    "spaces, decimal commas and no header": GERMAN.replace(";", " ").partition("\n")[2],
    "pandas' index, saved twice": ",Unnamed: 0,a,b,label\n0,4,5.1,-3.5,-1\n1,9,4.9,3,1\n2,2,0.25,1e-2,1\n",
    "Unnamed: 0": "Unnamed: 0,a,b,label\n0,5.1,-3.5,-1\n1,4.9,3,1\n2,0.25,1e-2,1\n",
    "an id that counts": "patient_id,a,b,label\n1,5.1,-3.5,-1\n2,4.9,3,1\n3,0.25,1e-2,1\n",
    "an id in words, last": "a,b,kind,SampleID\n5.1,-3.5,-1,p\n4.9,3,1,q\n0.25,1e-2,1,r\n",
    "a column called #": "#,a,b,label\n1,5.1,-3.5,-1\n2,4.9,3,1\n3,0.25,1e-2,1\n",
    "the label first": "label,a,b\n-1,5.1,-3.5\n1,4.9,3\n1,0.25,1e-2\n",
    "y first, under NumPy's header": "# y a b\n-1 5.1 -3.5\n1 4.9 3\n1 0.25 1e-2\n",
    "the class in the middle": "a,Class,b\n5.1,no,-3.5\n4.9,yes,3\n0.25,yes,1e-2\n",
    "remarks after the label": "a,b,label,Remarks\n5.1,-3.5,-1,ok\n4.9,3,1,ok\n0.25,1e-2,1,ok\n",
    "remarks on some rows": "a,b,kind,Note\n5.1,-3.5,-1,\n4.9,3,1,odd\n0.25,1e-2,1,\n",
    "remarks of two lines": 'a,b,y,Note\n5.1,-3.5,-1,"so,\nso"\n4.9,3,1,\n0.25,1e-2,1,ok\n',
    "pasted with its fence": f"```csv\n{CLEAN}```\n",
    "two files joined": CLEAN.replace("4.9", "a,b,label\n4.9"),
    "quoted labels after spaces": '5.1, -3.5, "a"\n4.9, 3, "b"\n0.25, 1e-2, b\n',
    "LIBSVM with queries": "-1 qid:1 1:5.1 2:-3.5\n1 qid:1 1:4.9 2:3\n1 qid:2 1:.25 2:1e-2\n",
    "LIBSVM counted from 0": "-1 0:5.1 1:-3.5\n1 0:4.9 1:3\n1 0:.25 1:1e-2\n",
}

FAULTY = {
    "": "empty",
    "a,b,label\n": "no data",
    "1\n2\n": "no column is left",
    CLEAN + "1,,1\n": r":5: column 2 \('b'\): the value is missing",
    CLEAN + "\n\nNaN,2,1\n": r":7: column 1 \('a'\): the value is missing",
    CLEAN + "1,inf,1\n": ":5: column 2 .*'inf' is not a number",
    CLEAN + "½,2,1\n": "'½' is not a number",
    CLEAN + "1_0,2,1\n": "'1_0' is not a number",
    CLEAN + "1e999,2,1\n": "too large",
    CLEAN + "1,2,\n": ":5: column 3 .*the label is missing",
    CLEAN + "1,2\n": ":5: .*has 2 cells, but the table has 3",
    CLEAN + "1,2,1,4\n": ":5: .*has 4 cells",
    CLEAN + "Source: a survey\n": ":5: .*has 1 cell,",
    CLEAN + '"1,2,1\n3,4,1\n': ":5: a quotation mark",
    CLEAN + '"1,234",2,1\n': "(?s):5: .*--decimal point",
    CLEAN + "1,2,#REF!\n": ":5: .*the label is missing",
    "#REF!,#REF!,#REF!\n" + BODY: ":1: .*missing",
    CLEAN + "#N/A,#N/A,#N/A\n": ":5: .*missing",
    ",a,label\nu,1,1\nv,2,0\nTotal,3,1\n": ":4: .*sums up",
    "a,b,k\n0.1,2,1\n0.2,5,1\n0.3,4,0\n0.7,1,0\n1.3,12,2\n": ":6: each number in this row is the sum",
    "won,a,b\n1,0.5,7\n0,1.5,8\n1,2.5,9\n": r"--label 1 takes column 1 \('won'\), which has two values.$",
    "7.5,3.5,kind\n4,9,no\n8,1,yes\n9,2,no\n": "If line 1 is the header",
    "a,b,kind\n7.5,3.5,odd\n4,9,no\n8,1,yes\n9,2,no\n": "with --label.$",
    "a,b,label\n1x,2,1\n" + BODY: "Write it as a decimal.$",
    "age,label\n31,5.5,1\n47,2.5,0\n": "the header names 2 columns",
    "1,2 1:2\n1 1:3\n": ":1: '1,2' is a list of labels",
    GERMAN + "1.234;2;1\n": "one decimal mark",
    "1,234\t1\n2,500\t-1\n": "could be a decimal mark or a thousands separator",
    "a,b,label\n1,2\n" + BODY: ":2: .*has 2 cells",
    "a,b,label\ncm,kg,none\n" + BODY: ":2: this line holds no numbers",
    "a,b,label\nstray\n" + BODY: ":2: this line is below the header",
    "a,label\n5,1,1\n4,9,-1\n": "the header names 2 columns, but the rows have 3",
    "x,3.5,-1\n" + BODY: ":1: column 1: 'x' is not a number",
    "NA,NA,maybe\n1,2,no\n3,4,yes\n": ":1: ",
    "one,two,no\n1,2,no\n3,4,yes\n": ":1: column 1: 'one' is not a number",
    "town,a,label\np1,1,1\np2,2,0\n": "--drop 1",
    "1,1-\n2,1\n": "--positive",
    "1 1:2 1:3\n-1 1:1\n": ":1: the index 1 occurs twice",
    "1 1:2\n-1 1:x\n": ":2: .*'x' is not a number",
    "1 1:2\n1 1:2\n1 x:3 1:2\n": "expected index:value",
    "1 1:2\n-1 99999999999:1\n": "too many",
}


@pytest.fixture
def shortcut(monkeypatch):
    monkeypatch.setattr(body, "FEWEST_LINES", 1)
    monkeypatch.setattr(body, "FEWEST_CELLS", 1)


@pytest.fixture(params=["with the shortcut", "row by row", "in batches of one line"])
def either_way(request, monkeypatch, shortcut):
    if request.param == "row by row":
        monkeypatch.setattr(Body, "_at_once", lambda *_: None)
    if request.param == "in batches of one line":
        monkeypatch.setattr(delimited, "BATCH_CHARACTERS", 0)
        monkeypatch.setattr(source, "HELD_BYTES", 0)


@pytest.mark.parametrize("way", SAVED)
def test_a_file_as_people_save_it_gives_the_clean_result(read, either_way, way):
    table = read(SAVED[way])
    assert table.exact_points() == POINTS
    assert table.points.tolist() == [[5.1, -3.5], [4.9, 3], [0.25, 0.01]]
    assert table.labels.tolist() == table.exact_labels() == [-1, 1, 1]


@pytest.mark.parametrize("text", FAULTY)
def test_a_fault_is_named_with_its_place(read, either_way, text):
    with pytest.raises(InputError, match=FAULTY[text]):
        read(text)


@pytest.mark.parametrize("row", ["1,,1", "1,nan,1", "1,2", "1,x,1", "1,2,", "1,2,1,5", "1,1e999,1"])
def test_a_fault_far_down_a_large_file_is_named_too(read, either_way, row):
    with pytest.raises(InputError, match=":302: "):
        read("a,b,label\n" + BODY * 100 + row + "\n" + BODY)


def test_totals_with_no_name_are_not_taken_for_a_point_of_a_regression(read):
    rows = "a,b,y\n0.1,2,1.5\n0.2,5,2.5\n0.3,4,3\n0.7,1,-1\n"
    with pytest.raises(InputError, match=":6: each number in this row is the sum"):
        read(rows + "1.3,12,6\n", "real")
    assert len(read(rows + "1.3,12,7\n", "real").points) == 5
    assert len(read("a,b,y\n0,0,0\n0,1,1\n1,0,1\n1,1,2\n", "real").points) == 4
    assert len(read("a,b\n1,1\n1,-1\n-1,1\n-1,-1\n0,0\n", "none").points) == 5


def test_a_column_that_a_problem_needs_can_still_be_dropped(tmp_path):
    (tmp_path / "t.csv").write_text("c,a,label\n1,5,1\n2,3,-1\n")
    assert read_table(tmp_path / "t.csv", TableOptions(drop=["c"]), extra_columns=("c",)).features == ("a",)


def test_python_can_give_an_option_as_a_number_or_as_one_name(read):
    table = read("k,age,b,c\n1,5,6,7\n0,8,2,4\n", label=1, positive=0, classes=[0, 1], drop="age", keep=[3])
    assert (table.features, table.labels.tolist()) == (("b", "c"), [-1, 1])


def test_an_exponent_that_would_exhaust_memory_is_not_read(read, either_way):
    with pytest.raises(InputError, match="not a number"):
        read(CLEAN + "1e-99999999,2,1\n").exact_points()


def test_a_large_file_is_read_without_cells(read, monkeypatch):
    monkeypatch.setattr(Body, "_by_row", None)
    table = read("Title\r\n\r\n" + GERMAN.replace("\n", "\r\n") + "1,2345678901;2,5;-1\r\n" * 60_000)
    assert table.points.shape == (60_003, 2)
    assert table.points[-1].tolist() == [1.2345678901, 2.5]
    assert table.lines[-1] == 60_006


def test_the_notes_say_what_was_skipped_and_which_label_is_positive(read):
    assert read("Title\n" + SAVED["labels as words"]).notes == (
        "Line 1 is above the table and was skipped.",
        "The label 'class b' is +1 and 'class a' is -1.",
    )


def test_options_choose_the_label_the_classes_and_the_columns(read, either_way):
    text = "Kind,id,a\ncat,p,1\ndog,q,2\nfox,r,?\ncat,s,4\n"
    table = read(text, label="kind", drop=("2",), classes=("dog", "cat"), positive="cat")
    assert (table.points.tolist(), table.labels.tolist()) == ([[1], [2], [4]], [1, -1, 1])
    assert (table.features, table.lines.tolist()) == (("a",), [2, 3, 5])
    assert "leaves out 1 of the 4 rows" in table.notes[-1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"label": "c"}, "names no column"),
        ({"drop": ("9",)}, "names no column"),
        ({"label": "a", "drop": ("a",)}, "both"),
        ({"positive": "2"}, "not among the labels"),
        ({"classes": ("1", "1.0")}, "two different"),
        ({"encoding": "none"}, "no text encoding"),
    ],
)
def test_a_wrong_option_is_named(read, options, message):
    with pytest.raises(InputError, match=message):
        read(CLEAN, **options)


def test_a_byte_order_mark_is_no_part_of_the_first_cell(read):
    assert read("\ufeff" + BODY, encoding="utf-8").exact_points() == POINTS


def test_a_quoted_label_is_the_same_in_a_small_and_a_large_file(read):
    assert {read('1.25, 0.5, "a"\n2, 1, "b"\n' * count).negative for count in (1, body.FEWEST_CELLS // 5)} == {"a"}


@pytest.mark.parametrize(("suffix", "compress"), [("gz", gzip.compress), ("bz2", bz2.compress), ("xz", lzma.compress)])
def test_a_compressed_file_is_read(read, suffix, compress):
    for way in ("clean", "LIBSVM"):
        assert read(compress(SAVED[way].encode()), name=f"data.{suffix}").exact_points() == POINTS
    for spoilt in (CLEAN, compress(CLEAN.encode())[:-9]):
        with pytest.raises(InputError, match="cannot read"):
            read(spoilt, name=f"data.csv.{suffix}")


@pytest.mark.parametrize("empty_rows", [1, 300])
def test_early_rows_of_a_sparse_file_may_have_no_feature(read, empty_rows):
    table = read("1\n" * empty_rows + "-1 2:5\n" + "1\n" * 5)
    assert (table.points.shape, table.points[empty_rows].tolist()) == ((empty_rows + 6, 2), [0, 5])


def test_a_wide_sparse_file_is_read_without_a_cell_for_each_zero(read):
    table = read("1 1:5 200000:1\n" * 99)
    assert (table.points.shape, table.points.sum(), table.features[-1]) == ((99, 200_000), 594, "feature 200000")


def test_the_options_apply_to_a_sparse_file(read):
    table = read("1 1:5 3:0.1\n2 2:7\n3 1:2 2:4\n", classes=("1", "3"), drop=("2",))
    assert table.exact_points() == [[5, Fraction(1, 10)], [2, 0]]
    assert (table.points.tolist(), table.lines.tolist()) == ([[5, 0.1], [2, 0]], [1, 3])


def test_times_of_day_do_not_make_a_file_sparse(read):
    assert read("2020-01-01 12:30,5,1\n2020-01-02 12:30,6,0\n", drop=("1",)).points.tolist() == [[5], [6]]


def test_exact_values_are_those_of_the_file_that_was_read(read, tmp_path, monkeypatch):
    held = read(CLEAN, name="a.csv")
    monkeypatch.setattr(source, "HELD_BYTES", 0)
    reopened = read(CLEAN, name="a.csv")
    (tmp_path / "a.csv").write_text("1,2,1\n")
    os.utime(tmp_path / "a.csv", (0, 0))
    assert held.exact_points() == POINTS
    with pytest.raises(InputError, match="has changed"):
        reopened.exact_points()


def test_the_shortcut_and_the_reader_of_rows_agree_on_spoilt_files(read, monkeypatch, shortcut):
    def outcome(text):
        try:
            table = read(text)
        except InputError as error:
            return str(error)
        return table.points.tolist(), table.labels.tolist(), table.lines.tolist(), table.notes

    random, texts = Random(0), []
    for _ in range(400):
        text = random.choice(list(SAVED.values()))
        place = random.randrange(len(text))
        texts.append(text[:place] + random.choice([*"\"', ;.\t\n#_e-0\u00a0", "", "nan"]) + text[place + 1 :])
    with_shortcut = list(map(outcome, texts))
    monkeypatch.setattr(Body, "_at_once", lambda *_: None)
    assert with_shortcut == list(map(outcome, texts))
    assert sum(isinstance(each, tuple) for each in with_shortcut) > 100


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_named_and_can_be_asked_for(read, either_way, encoding):
    saved = CLEAN.replace("a,", "Länge,").encode(encoding)
    with pytest.raises(InputError, match="--encoding"):
        read(saved)
    assert read(saved, encoding=encoding).features == ("Länge", "b")


def test_targets_can_be_real_or_absent(read, either_way):
    assert read("1,0.1\n2,0.7\n3,5\n", "real").exact_labels() == [Fraction(1, 10), Fraction(7, 10), 5]
    assert read(BODY, "none").points.shape == (3, 3)
    assert read(CLEAN, "none").exact_points() == read(SAVED["LIBSVM"], "none").exact_points() == POINTS


@pytest.mark.parametrize(("label", "sign"), [("1", 1), ("0", -1), ("-1", -1), ("cat", 1)])
def test_one_row_of_one_class_is_read(read, label, sign):
    assert read(f"2.5,{label}").labels.tolist() == [sign]


def test_what_is_not_a_table_is_refused(read, tmp_path):
    with pytest.raises(InputError, match="as a workbook"):
        read(CLEAN, name="data.xlsx")
    for path in (tmp_path, tmp_path / "absent.csv", tmp_path / "absent.xlsx"):
        with pytest.raises(InputError, match="cannot read"):
            read_table(path)


def test_the_reference_table_agrees_with_numpy():
    path = Path(__file__).parents[1] / "data" / "breast_cancer.csv"
    table = read_table(path)
    assert np.array_equal(np.c_[table.points, table.labels], np.loadtxt(path, delimiter=",", skiprows=1))


def test_arrays_keep_their_decimals_and_fractions():
    assert table_from_arrays([[0.1, Fraction(1, 3)]], [1]).exact_points() == [[Fraction(1, 10), Fraction(1, 3)]]
    for points, labels in [([[1], [2, 3]], [1, 1]), ([[1]], [1, 1]), ([[1], [np.nan]], [1, 1]), ([], [])]:
        with pytest.raises(InputError):
            table_from_arrays(points, labels)
