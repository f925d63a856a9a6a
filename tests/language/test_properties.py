"""Each translation of a random tree agrees with exact evaluation of the tree itself."""

import itertools
import pickle

import sympy
import term_values as of_kernel
from random_trees import (
    ENVIRONMENT,
    SCOPE,
    kernel_values,
    random_scalar,
    random_statement,
    random_tensor,
    random_values,
)

from proofs import kernel
from proofs.algebra.sympy_form import to_sympy
from proofs.language.build import ONE
from proofs.language.dimensions import same_shape
from proofs.language.parser import parse_expression, parse_statement
from proofs.language.shapes import check_shapes, shape_of
from proofs.language.source import to_source
from proofs.language.syntax import Name, Range
from proofs.language.trees import Family, free_names, free_occurrences, substitute
from proofs.meaning.definedness import defined
from proofs.meaning.lowering import lower, lower_statement, lower_tensor
from proofs.readback import read_formula, read_tensor, read_term
from proofs.reading.evaluation import entries, evaluate, holds
from proofs.reading.operations import UndefinedError


def value_of(expr, values, scope=SCOPE):
    try:
        return evaluate(expr, values, scope)
    except UndefinedError:
        return None


def test_the_normal_form_has_the_value_of_the_tree_exactly_where_that_is_defined():
    undefined = 0
    for seed in range(1500):
        expr, values = random_scalar(seed), random_values(seed)
        expected, symbols = value_of(expr, values), kernel_values(values)
        if seed % 10 == 0 or expected is None:
            assert of_kernel.holds(defined(expr, ENVIRONMENT), symbols) == (expected is not None), to_source(expr)
        if expected is None:
            undefined += 1
        else:
            assert of_kernel.evaluate(lower(expr, ENVIRONMENT), symbols) == expected, to_source(expr)
    assert 20 < undefined < 400


def test_each_entry_of_a_lowered_tensor_has_the_value_of_the_tree():
    for seed in range(120):
        expr, values = random_tensor(seed), random_values(seed)
        if (expected := value_of(expr, values)) is not None:
            tensor, symbols = lower_tensor(expr, ENVIRONMENT), kernel_values(values)
            places = itertools.product(*(range(1, int(of_kernel.evaluate(n, symbols)) + 1) for n in tensor.sizes))
            found = [of_kernel.evaluate(tensor.at(*map(kernel.as_term, at)), symbols) for at in places]
            assert found == list(entries(expected)), to_source(expr)


def test_a_lowered_statement_is_true_when_the_tree_is():
    truths = []
    for seed in range(120):
        statement, values = random_statement(seed), random_values(seed)
        if of_kernel.holds(defined(statement, ENVIRONMENT), symbols := kernel_values(values)):
            truths.append(holds(statement, values, SCOPE))
            assert of_kernel.holds(lower_statement(statement, ENVIRONMENT), symbols) == truths[-1], to_source(statement)
    assert min(truths.count(True), truths.count(False)) > 30


def test_substitution_in_trees_and_in_the_kernel_captures_no_index():
    """`t` and the family `z` become terms in a free `i` and `j`, which the tree also binds."""
    free = (Range("i", ONE, Name("n")), Range("j", ONE, Name("n")))
    environment, [(i, _, _), (j, _, _)] = ENVIRONMENT.open(free)
    scope, indices, compared = environment.scope, {"i": "n", "j": "n"}, 0
    for seed in range(600):
        expr, t, z = (random_scalar(3 * seed + k, depth, indices) for k, depth in enumerate((2, 1, 1)))
        values = random_values(seed)
        values |= {"i": 1 + seed % values["n"], "j": values["n"]}
        members = [value_of(z, values | {"j": k}, scope) for k in range(1, values["n"] + 1)]
        changed = values | {"t": value_of(t, values, scope), "z": members}
        if changed["t"] is None or None in members or (expected := value_of(expr, changed, scope)) is None:
            continue
        assert evaluate(substitute(expr, {"t": t, "z": Family(("j",), z)}), values, scope) == expected, to_source(expr)
        images = {"t": lower(t, environment), "z": kernel.family([j], lower(z, environment))}
        term = kernel.substitute(lower(expr, environment), {environment.values[k]: v for k, v in images.items()})
        assert of_kernel.evaluate(term, kernel_values(values) | {i: values["i"], j: values["j"]}) == expected
        compared += 1
    assert compared > 480


def test_printed_source_reads_back_as_the_same_tree():
    for seed in range(120):
        expr, statement = random_scalar(seed, 4), random_statement(seed)
        assert parse_expression(to_source(expr)) == expr
        assert parse_statement(to_source(statement)) == statement


def test_a_term_that_is_read_back_and_printed_lowers_to_itself():
    for seed in range(250):
        term = lower(random_scalar(seed), ENVIRONMENT)
        tree = parse_expression(to_source(read_term(term, ENVIRONMENT)))
        assert shape_of(tree, SCOPE) == ()
        assert lower(tree, ENVIRONMENT) == term, seed


def test_an_entry_that_is_read_back_as_a_tensor_lowers_to_itself():
    for seed in range(120):
        expr = random_tensor(seed)
        intervals, entry = lower_tensor(expr, ENVIRONMENT).open()
        tree = read_tensor(entry, intervals, ENVIRONMENT)
        assert same_shape(shape_of(tree, SCOPE), shape_of(expr, SCOPE)), seed
        assert lower_tensor(tree, ENVIRONMENT).at(*(index() for index, _, _ in intervals)) == entry, seed


def test_a_formula_that_is_read_back_lowers_to_itself():
    for seed in range(80):
        formula = lower_statement(random_statement(seed), ENVIRONMENT)
        statement = read_formula(formula, ENVIRONMENT)
        check_shapes(statement, SCOPE)
        if kernel.truth_value(formula) is None:
            assert lower_statement(statement, ENVIRONMENT) == formula, seed


def test_the_sympy_form_has_the_value_of_the_tree():
    for seed in range(80):
        expr, values = random_scalar(seed, 2), random_values(seed)
        if (expected := value_of(expr, values)) is not None:
            form = to_sympy(expr, SCOPE)
            sizes = {symbol: values[symbol.name] for symbol in form.free_symbols if symbol.name in ("n", "d")}
            form = form.subs(sizes).doit().doit()
            symbols = {s.name: value for s, value in kernel_values(values).items()}
            form = form.xreplace(
                {e: sympy.Rational(symbols[e.base.name](*e.indices)) for e in form.atoms(sympy.Indexed)}
            )
            assert form.subs({s: symbols[s.name] for s in form.free_symbols}).doit() == expected, to_source(expr)


def test_what_a_tree_remembers_is_what_a_fresh_look_finds():
    for seed in range(100):
        statement = random_statement(seed)
        assert free_names(statement) == tuple(dict.fromkeys(name.text for name in free_occurrences(statement)))
        known, copy = {statement}, pickle.loads(pickle.dumps(statement))
        assert copy in known
