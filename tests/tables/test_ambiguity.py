"""Where a guess would change the result, the reader stops and names the option that settles it."""

import pytest

from numeric import fit_svm, load_data
from proofs import InputError, load_problem, parse_problem

BODY = "5.1,3.5,0\n4.9,3,1\n6.2,2.5,1\n5.5,2.25,0\n4.5,3.25,1\n7,2,0\n"
WIDE = "5,3,1,2,u\n4,3,1,7,u\n6,2,5,1,v\n"


def numbered(header, first=1):
    return header + "".join(f"{k},{row}\n" for k, row in enumerate(BODY.split(), first))


@pytest.mark.parametrize(
    "text",
    [
        "price;sold\n800;1\n950;1\n1.200;0\n1.500;0\n",
        "price;sold\n1.250;1\n1.500;0\n",
        "price\tsold\n800\t1\n1.234\t0\n",
        "price sold\n800 1\n1.200 0\n",
        "price,sold\n800,1\n1.200,0\n",
        "price;sold\n2,5;1\n1.200;0\n",
        "price;sold\n" + "800;1\n" * 50_000 + "1.200;0\n",
    ],
    ids=lambda text: text[:30],
)
def test_a_point_that_could_separate_thousands_needs_the_decimal_mark(read, text):
    with pytest.raises(InputError, match=r"(?s)column 1.*--decimal comma"):
        read(text)
    assert read(text, decimal="comma").points[-1, 0] in (1200, 1234, 1500)


@pytest.mark.parametrize("text", ["800;1\n1,200;0\n", '800,1\n"1,200",0\n', "1,500|1\n1,200|0\n"])
def test_a_comma_that_could_separate_thousands_needs_the_decimal_mark(read, text):
    with pytest.raises(InputError, match="--decimal point"):
        read(text)
    assert [read(text, decimal=mark).points[-1, 0] for mark in ("point", "comma")] == [1200, 1.2]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1.200;1\n0.5;0\n", 1.2),
        ("1,200;1\n3,500;0\n", 1.2),
        ("1.200,1\n3.500,0\n", 1.2),
        ("1.125,1\n3,0\n", 1.125),
        ("1.200 1\n3.500 0\n", 1.2),
        ("1.200,5;1\n800;0\n", 1200.5),
        ('"1,200.5",1\n800,0\n', 1200.5),
        ("1.200.000;1\n800;0\n", 1_200_000),
        ("1\u00a0200,5;1\n1 300;0\n", 1200.5),
        ("1'200.5;1\n800;0\n", 1200.5),
    ],
)
def test_a_mark_that_the_file_settles_needs_no_option(read, text, value):
    table = read(text)
    assert table.points[0, 0] == float(table.exact_points()[0][0]) == value


def test_real_targets_have_the_decimal_mark_too(read):
    with pytest.raises(InputError, match="--decimal"):
        read("rooms;price\n2;800\n3;1.200\n", "real")
    assert read("rooms;price\n2;800\n3;1.200\n", "real", decimal="comma").exact_labels() == [800, 1200]


@pytest.mark.parametrize(
    ("header", "body"),
    [
        ("0,1,0", BODY),
        ("0,1,2", BODY),
        ("1,2,3", BODY),
        ("0,1,0", "1,1,1\n0,0,0\n"),
        ("2019,2020,2021", BODY),
        ("2020,2010,1", "5,3,0\n4,7,1\n"),
        ("400.5,410.5,0", BODY),
        ("0,1,label", BODY),
        ("10,20,30", BODY),
        ("0,1,0,1,0", "0.5,1,2,3,0\n1.5,1,2,3,1\n"),
        ("1,2,3,4,class", WIDE),
        ("3,5,8,9,class", WIDE),
        ("1,2,3,4,class", "5,3,1,2,u\n4,3,1,7,u\n"),
        ("0,0", "0.5,1\n1.5,0\n"),
    ],
)
def test_a_first_row_that_could_be_a_header_needs_an_option(read, header, body):
    with pytest.raises(InputError, match=r"(?s):1: .*--header or --no-header"):
        read(f"{header}\n{body}")
    assert read(f"{header}\n{body}", header=True).exact_points() == read(body).exact_points()
    assert read(f"{header}\n{body}", "none", no_header=True, drop=(str(header.count(",") + 1),)).lines[0] == 1


@pytest.mark.parametrize(
    "text",
    ["0,0,0\n0,1,1\n1,0,1\n1,1,0\n", "1,2,1\n3,4,-1\n", "0,1,no\n1,1,no\n2,0,yes\n", "0,-1\n1,-1\n2,1\n3,1\n", BODY],
)
def test_small_whole_numbers_are_data(read, text):
    assert len(read(text).points) == text.count("\n")


@pytest.mark.parametrize(
    "text",
    [
        numbered(""),
        numbered("CustomerNo,a,b,label\n", 1001),
        numbered("Patient,a,b,label\n", 0),
        numbered("id,a,b,label\n", 1).replace("3,6.2", "842302,6.2"),
        numbered(",a,b,label\n").replace("3,6.2", "0.5,6.2"),
    ],
)
def test_a_column_that_could_be_an_id_needs_an_option(read, text):
    with pytest.raises(InputError, match=r"--keep \w+ or --drop"):
        read(text)
    assert read(text, drop=("1",)).exact_points() == read(BODY).exact_points()
    assert read(text, keep=("1",)).points.shape == (6, 3)


def test_a_short_count_under_a_name_like_an_id_needs_an_option(read):
    with pytest.raises(InputError, match="--keep patientid"):
        read("patientid,a,y\n1,5,0\n2,4,1\n3,6,1\n")


def test_a_row_of_data_may_open_with_a_hash(read):
    assert read("#ff0000,5,0\n#00ff00,4,1\n", drop=("1",)).points.tolist() == [[5], [4]]


@pytest.mark.parametrize(("text", "weight"), [("0,25", 4), ("1.000", 1), ("1,000", None)])
def test_a_parameter_is_not_read_with_a_comma_that_could_be_either_mark(read, text, weight):
    if weight is None:
        with pytest.raises(InputError, match="--C must be a number"):
            fit_svm(read(BODY), C=text)
    else:
        assert fit_svm(read(BODY), C=text).fit.weight == weight


def test_the_only_feature_may_count_the_rows(read):
    assert read("".join(f"{k},{k > 3}\n" for k in range(9))).points.shape == (9, 1)


def test_a_column_named_label_is_the_label_before_a_last_one_with_two_values(read):
    table = read("label,a,b,smoker\n1,5,3,0\n0,4,2,0\n1,6,1,1\n")
    assert (table.label, table.features, table.labels.tolist()) == ("label", ("a", "b", "smoker"), [1, -1, 1])


@pytest.mark.parametrize(
    ("text", "target"),
    [
        ("label,a,target\n1,5,0\n0,4,0\n1,6,1\n", "classes"),
        ("class,a,survived\n1,5,0\n2,4,0\n1,6,1\n", "classes"),
        ("true_label,a,b\n1,5,0\n2,4,0\n1,6,1\n", "classes"),
        ("sick,a,source\n1,5,lab\n0,4,lab\n1,6,lab\n", "classes"),
        ("sick,a,Remarks\n1,5,ok\n0,4,late\n1,6,ok\n", "classes"),
        ("x,y,z\n1,5,0.5\n2,4,3\n7,6,1\n", "real"),
    ],
)
def test_two_likely_labels_need_an_option(read, text, target):
    with pytest.raises(InputError, match="--label"):
        read(text, target)
    assert read(text, target, label="1", drop=("3",)).points.tolist() == [[5], [4], [6]]


@pytest.mark.parametrize("header", ["x,y,colour", "x,class,survived", "a,b,y"])
def test_a_feature_may_be_called_y_or_class(read, header):
    assert read(f"{header}\n{BODY}").label == header.split(",")[-1]


def test_a_problem_finds_its_labels_and_its_weights_by_name(tmp_path):
    problem = parse_problem(
        "given\nx[i] in R^d for i in 1..n\nt[i] in {-1, 1} for i in 1..n\nc[i] > 0 for i in 1..n\n"
        "variables\nw in R^d\nminimize sum(c[i]*(w'x[i] - t[i])^2 for i in 1..n)"
    )
    (tmp_path / "a.csv").write_text("t,a,c\n1,5,2\n0,4,3\n1,6,2\n")
    data = load_data(problem, tmp_path / "a.csv").data
    assert (list(data["t"]), data["x"].tolist(), data["c"].tolist()) == ([1, -1, 1], [[5], [4], [6]], [2, 3, 2])
    (tmp_path / "a.csv").write_text("y,u,v\n1.5,5,2\n0,4,3\n")
    assert load_data(load_problem("ridge"), tmp_path / "a.csv").data["y"].tolist() == [1.5, 0]
