"""The examples on the page about the language are valid."""

import json
import re

import pytest
from manual_pages import PAGES, blocks
from proof_texts import parse_claim

from proofs.language import limits
from proofs.language.errors import Source
from proofs.language.parser import parse_declaration, parse_expression, parse_statement
from proofs.language.tokens import tokens, whole
from proofs.reading.data import check_data
from proofs.reading.reader import parse_problem

PAGE = "docs/language.md"


def table(header):
    """For each row of the table with this first header, the pieces of code in each cell."""
    rows = PAGES[PAGE].split(f"\n| {header} |")[1].split("\n\n")[0].split("\n")[2:]
    return [[re.findall("`(.*?)`", cell) for cell in row.split("|")[1:]] for row in rows]


def test_the_files_are_read_and_the_data_fit():
    first, *_, second = map(parse_problem, blocks(PAGE, "opt"))
    assert check_data(first, json.loads(blocks(PAGE, "json")[0])).sizes == {"n": 3, "d": 2}
    assert dict(second.notation)["slack"] == "\\xi"
    assert parse_claim(blocks(PAGE, "proof")[0])[0].sizes == ("n",)


@pytest.mark.parametrize(
    ("header", "parse"),
    [("Declaration", parse_declaration), ("Expression", parse_expression), ("Statement", parse_statement)],
)
def test_each_form_in_a_table_is_of_its_kind(header, parse):
    trees = [parse(text) for row in table(header) for text in row[0]]
    assert len(set(trees)) == len(trees) > 10


def test_each_typed_sign_is_read_as_the_page_says():
    def words(text):
        return [token.text for token in tokens(whole(Source("page", text)))]

    for typed, plain, _ in table("Typed"):
        for one, other in zip(typed, plain, strict=True):
            assert words(one) == words(other) or parse_declaration(f"A in {one}") == parse_declaration(f"A in {other}")


def test_the_stated_limits_are_the_real_ones():
    stated = PAGES[PAGE].split("## Limits")[1]
    assert [name for name, value in vars(limits).items() if name.isupper() and f"| {value:,}" not in stated] == []
