import random
import re
from fractions import Fraction
from xml.etree import ElementTree

import pytest

from proofs.language.errors import InputError
from proofs.language.parser import parse_declaration, parse_expression, parse_statement
from proofs.language.syntax import Add, Divide, Fold, Multiply, Name, Negate, Number, Power, Range
from proofs.writeup.document import Rounded
from proofs.writeup.mathematics import mathml, plain, tex
from proofs.writeup.mathematics.expressions import Style
from proofs.writeup.mathematics.layout import Page, broken
from proofs.writeup.mathematics.marks import Break, Glyph, Scripted, Space, Stacked
from proofs.writeup.mathematics.statements import formula

VECTORS = {name: parse_declaration(f"{name} in R^d") for name in "uvwz"}


def latex(node, place="display", **notation):
    node = parse_expression(node) if isinstance(node, str) else node
    return tex.source(formula(node, Style(place, notation, VECTORS)))


@pytest.mark.parametrize(
    ("source", "printed"),
    [
        ("beta0", r"\beta_0"),
        ("alpha[i]", r"\alpha_i"),
        ("xistar[i]", r"\xi_i^*"),
        ("xistar[i]^2", r"(\xi_i^*)^2"),
        ("lambda12", r"\lambda_{12}"),
        ("beta0[t+1]", r"\beta_{0,t+1}"),
        ("w_hat", r"\hat{w}"),
        ("x_max", r"x_{\mathrm{max}}"),
        ("unit_cost[i,j]", r"\mathit{unit\_cost}_{ij}"),
        ("price*x", r"\mathit{price}\,x"),
        ("etaa", r"\mathit{etaa}"),
        ("x[i][k]", "x_{ik}"),
        ("A[1,12]", "A_{1,12}"),
        ("(A'u)[j]", r"(A^\top u)_j"),
        ("x[i]'x[j]", r"x_i^\top x_j"),
        ("norm(v, 1)^2", r"\lVert v\rVert_1^2"),
        ("sum(v)^2", r"(\mathbf{1}^\top v)^2"),
        ("inv(Q)'", r"(Q^{-1})^\top"),
        ("1*x + -y", "x - y"),
        ("a + (-2)*x", "a - 2x"),
        ("a - 1*(b + c)", "a - (b + c)"),
        ("2*3*x", r"2 \cdot 3x"),
        ("2*(1/3)", r"2 \cdot \frac{1}{3}"),
        ("0.25*x", "0.25x"),
        ("1e-9", "10^{-9}"),
        ("a - (b + c)", "a - (b + c)"),
        ("a - (-b)", "a - (-b)"),
        ("(a/b)/c", r"\frac{a/b}{c}"),
        ("(-a)^2", "(-a)^2"),
        ("-a^2", "-a^2"),
        ("(a^2)^3", "(a^2)^3"),
        ("log(x)^2", r"(\log x)^2"),
        ("log(x)*y", r"(\log x)y"),
        ("sum(a[i] for i in 1..n)*b", r"\Bigl(\sum_{i=1}^n a_i\Bigr)b"),
        ("b*sum(a[i] for i in 1..n)", r"b\sum_{i=1}^n a_i"),
        ("sum(a[i] + 1 for i in 1..n)", r"\sum_{i=1}^n(a_i + 1)"),
        ("a*u'v", r"au^\top v"),
        ("(u'v)*w", r"(u^\top v)w"),
        ("(u'v)*(w'z)", r"(u^\top v)(w^\top z)"),
    ],
)
def test_an_expression_prints_as_a_textbook_has_it(source, printed):
    assert latex(source) == printed


@pytest.mark.parametrize(
    ("source", "printed"),
    [
        ("sum(alpha[i]*y[i] for i in 1..n) = 0", "∑ᵢ₌₁ⁿ αᵢ yᵢ = 0"),
        ("n*lambda/2*norm(beta)^2 >= 1/(2*n)", "(nλ/2) ‖β‖² ≥ 1/(2n)"),
        ("a*b != ab", "a b ≠ ab"),
        ("X[g] = norm(v, inf)", "X_{g} = ‖v‖_∞"),
        ("a[i] >= 0 for i in 2..n-1", "aᵢ ≥ 0 for i = 2, …, n − 1"),
        ("(a > 0 or b > 0) and c > 0", "(a > 0 or b > 0) and c > 0"),
        ("(a > 0 implies b > 0) implies c > 0", "if (if a > 0, then b > 0), then c > 0"),
        ("(forall t in R: t >= a) or b > 0", "(t ≥ a for all t ∈ ℝ) or b > 0"),
    ],
)
def test_a_statement_is_readable_in_a_terminal(source, printed):
    assert plain.source(formula(parse_statement(source), Style("terminal"))) == printed


@pytest.mark.parametrize(
    ("value", "digits", "printed"),
    [
        (56.341140112, 10, "56.34114011"),
        (-1.234e-9, 2, r"-1.2 \times 10^{-9}"),
        (1234.0, 2, "1200"),
        (0.0, 2, "0"),
        (float("-inf"), 2, r"-\infty"),
    ],
)
def test_a_computed_number_keeps_its_digits(value, digits, printed):
    assert latex(Rounded(value, digits)) == printed


@pytest.mark.parametrize(
    ("notation", "printed"),
    [
        ("theta_hat", r"\hat{\theta}_i"),
        ("xi^*", r"\xi_i^*"),
        ("λ", r"\lambda_i"),
        ("c_{max}", r"c_{\mathrm{max},i}"),
        (r"\tilde{\mathbf{w}}", r"\tilde{\mathbf{w}}_i"),
        (r"$\beta_0^{(#)}$", r"\beta_0^{(i)}"),
        (r"\mathrm{cost}", r"\mathrm{cost}_i"),
    ],
)
def test_the_user_chooses_how_a_name_prints(notation, printed):
    assert latex("a[i]", a=notation) == printed


@pytest.mark.parametrize("notation", [r"\input{secret}", "x}", "{x", "x^", "a$b", "%", "", "^^5c", "{" * 500])
def test_a_notation_that_is_more_than_a_symbol_is_refused(notation):
    with pytest.raises(InputError, match="the notation for `a`"):
        latex("a", a=notation)


VALUES = {"a": Fraction(2, 3), "b": Fraction(-5), "c": Fraction(7, 2)}


def random_tree(rng, depth):
    if depth == 0 or rng.random() < 0.15:
        return rng.choice([*map(Name, VALUES), *(Number(Fraction(v)) for v in (1, 2, -1, -3, "1/2", "-2/7", "1/10"))])
    first, second = random_tree(rng, depth - 1), random_tree(rng, depth - 1)
    three = (Range("i", Number(Fraction(1)), Number(Fraction(3))),)
    sums = [Add((first, second)), Negate(first), Fold("sum", first, three)]
    return rng.choice([*sums, Multiply(first, second), Divide(first, second), Power(first, Number(Fraction(2)))])


def value(tree):
    match tree:
        case Number(number):
            return number
        case Name(name):
            return VALUES[name]
        case Add(terms):
            return sum(map(value, terms))
        case Negate(operand):
            return -value(operand)
        case Multiply(left, right):
            return value(left) * value(right)
        case Divide(top, bottom):
            return value(top) / value(bottom)
        case Power(base):
            return value(base) ** 2
        case Fold(_, body):
            return 3 * value(body)


def read(line):
    """The value that a reader takes from marks: a sum sign and a slash reach as far as the term goes."""
    marks = [mark for mark in line if not isinstance(mark, Break | Space)]

    def next_text():
        mark = marks[0].base if marks and isinstance(marks[0], Scripted) else marks[0] if marks else Glyph(")")
        return mark.text if isinstance(mark, Glyph) else None

    def whole():
        total = -term() if next_text() == "−" and marks.pop(0) else term()
        while next_text() in ("+", "−"):
            total += term() if marks.pop(0).text == "+" else -term()
        return total

    def term():
        product = factor()
        while next_text() not in ("+", "−", ")"):
            sign = marks.pop(0).text if next_text() in ("/", "·") else None
            assert sign or not (next_text() or "").isdigit()
            product = product / term() if sign == "/" else product * factor()
        return product

    def factor():
        text, mark = next_text(), marks.pop(0)
        if text == "∑":
            return 3 * term()
        if isinstance(mark, Stacked):
            return read(mark.top) / read(mark.bottom)
        found = whole() if text == "(" else VALUES[text] if text in VALUES else Fraction(text)
        last = marks.pop(0) if text == "(" else mark
        return found**2 if isinstance(last, Scripted) else found

    found = whole()
    assert not marks
    return found


@pytest.mark.parametrize("place", ["display", "inline", "terminal"])
def test_a_printed_expression_reads_back_to_its_value(place):
    rng, compared = random.Random(place), 0
    for _ in range(1200):
        tree = random_tree(rng, 4)
        try:
            expected = value(tree)
        except ZeroDivisionError:
            continue
        line = formula(tree, Style(place))
        assert read(line) == expected, tex.source(line)
        assert not re.search(r"\+ -|- -|(?<![\d.])1 \\cdot", tex.source(line).replace("/1 ", ""))
        compared += 1
    assert compared > 1000


def test_a_long_sum_breaks_between_its_terms_and_not_inside_brackets():
    terms = " + ".join(f"weight{k}*(a[{k}] - b[{k}] + c)^2" for k in range(1, 10))
    lines = broken(formula(parse_expression(terms), Style()), Page(tex.width, 30, 2))
    assert len(lines) > 2
    assert all(tex.width(line) <= 30 for line in lines)
    assert all(tex.source(line).startswith(r"\quad + \mathit{weight}") for line in lines[1:])


def test_mathml_is_well_formed_and_escapes_its_signs():
    written = mathml.source(formula(parse_statement("norm(sum(x[i] for i in 1..n))^2 < sqrt(a)/2"), Style()), True)
    tags = {element.tag for element in ElementTree.fromstring(written).iter()}
    assert {"munderover", "msup", "mfrac", "msqrt"} <= tags
    assert "&lt;" in written
