"""Seeded random expressions of every shape, with shadowed indices and ranges that can be empty, and data for them."""

import random
from fractions import Fraction

from proofs.language.parser import parse_expression, parse_statement
from proofs.meaning.lowering import Environment
from proofs.reading.reader import parse_problem

PROBLEM = parse_problem("""
given
  a in R
  b[i] in R       for i in 1..n
  h[i] in R       for i in 0..n
  c[i,j] in R     for i in 1..n, j in 1..n
  x[i] in R^d     for i in 1..n
  u in R^d
  A in R^(n,d)
  S in R^(d,d), symmetric
variables
  t in R
  z[i] in R       for i in 1..n
  v in R^d
  w in R^n
minimize t
""")
ENVIRONMENT = Environment.of(PROBLEM)
SCOPE = ENVIRONMENT.scope


class Writer:
    """Writes source text. `indices` maps each visible index to the size that it stays within."""

    def __init__(self, seed):
        self.random = random.Random(seed)

    def pick(self, *options):
        return self.random.choice(options)()

    def index(self, indices, size):
        inside = [name for name, bound in indices.items() if bound == size]
        return self.random.choice(inside * 4 + ["1", size])

    def range(self, indices):
        name, size = self.random.choice("ijk"), self.random.choice("nnd")
        outer = self.index(indices, size)
        ends = self.random.choice(
            [f"1..{size}"] * 4 + [f"2..{size}", f"1..{size}-1", f"1..{outer}", f"{outer}+1..{size}"]
        )
        return f"{name} in {ends}", {**indices, name: size}

    def fold(self, word, indices, body):
        range_, inner = self.range(indices)
        return f"{word}({body(inner)} for {range_})"

    def leaf(self, indices):
        i, j, k = self.index(indices, "n"), self.index(indices, "n"), self.index(indices, "d")
        entries = [
            f"b[{i}]",
            f"z[{i}]",
            f"h[{i}-1]",
            f"c[{i},{j}]",
            f"x[{i}][{k}]",
            f"A[{i},{k}]",
            f"v[{k}]",
            f"w[{i}]",
        ]
        return self.random.choice([*entries, *entries, "a", "t", "t", "n", i, "2", "3", "0.5", f"S[{k},1]"])

    def scalar(self, depth, indices):
        if depth <= 0:
            return self.leaf(indices)

        def s(inner=indices):
            return self.scalar(depth - self.random.choice([1, 1, 2]), inner)

        def vector(size=None):
            return self.vector(depth - 1, indices, size or self.random.choice("nd"))

        size = self.random.choice("nd")
        return self.pick(
            *[lambda: f"({s()} {self.random.choice('+-')} {s()})"] * 4,
            *[lambda: f"({s()}*{s()})"] * 3,
            *[lambda: self.fold("sum", indices, s)] * 4,
            *[lambda: f"({vector(size)}'{vector(size)})"] * 2,
            lambda: f"({s()}/{s()})",
            lambda: f"(-{s()})",
            lambda: f"({self.scalar(min(depth - 1, 1), indices)}^{self.random.choice(['2', '2', '3', '(-1)', '0'])})",
            lambda: f"{self.random.choice(['abs', 'floor'])}({s()})",
            lambda: f"{self.random.choice(['max', 'min'])}({s()}, {s()})",
            lambda: self.fold(self.random.choice(["max", "min", "prod"]), indices, s),
            lambda: self.random.choice(["(norm({})^2)", "norm({}, 1)", "norm({}, inf)", "sum({})"]).format(vector()),
            lambda: f"{vector(size)}[{self.index(indices, size)}]",
            lambda: f"if({s()} {self.random.choice(['<=', '<', '=', '!='])} {s()}, {s()}, {s()})",
        )

    def vector(self, depth, indices, size):
        if depth <= 0:
            names = ["w", "w", "ones(n)"] if size == "n" else ["u", "v", f"x[{self.index(indices, 'n')}]", "ones(d)"]
            return self.random.choice(names)

        def v(inner=indices, of=size):
            return self.vector(depth - 1, inner, of)

        other = self.random.choice("nd")
        return self.pick(
            *[lambda: f"({v()} {self.random.choice('+-')} {v()})"] * 2,
            lambda: f"({self.scalar(depth - 1, indices)}*{v()})",
            lambda: f"({v()}/{self.leaf(indices)})",
            *[lambda: f"({self.matrix(depth - 1, indices, size, other)}*{v(of=other)})"] * 2,
            lambda: self.fold("sum", indices, v),
            lambda: f"vector({self.scalar(depth - 1, {**indices, 'k': size})} for k in 1..{size})",
        )

    def matrix(self, depth, indices, rows, columns):
        if depth <= 0:
            return self.random.choice(
                {"nd": ["A"], "dn": ["A'"], "dd": ["S", "eye(d)"], "nn": ["eye(n)"]}[rows + columns]
            )
        middle = self.random.choice("nd")

        def m(first=rows, second=columns):
            return self.matrix(depth - 1, indices, first, second)

        return self.pick(
            lambda: f"({m()} - {self.leaf(indices)}*{m()})",
            lambda: f"({m(second=middle)}*{m(first=middle)})",
            lambda: f"{m(columns, rows)}'",
            lambda: f"({self.vector(0, indices, rows)}*{self.vector(0, indices, columns)}')",
        )

    def statement(self, depth, indices):
        relation = self.random.choice(["<=", ">=", "<", ">", "=", "!="])
        if depth <= 0:
            return self.pick(
                lambda: f"{self.scalar(1, indices)} {relation} {self.scalar(1, indices)}",
                lambda: f"{self.vector(1, indices, 'd')} {relation} {self.pick(lambda: 'u', lambda: 'a')}",
                lambda: f"{self.leaf(indices)} <= {self.leaf(indices)} {relation} {self.leaf(indices)}",
            )
        range_, inner = self.range(indices)
        word = self.random.choice(["and", "or", "implies", "iff"])
        return self.pick(
            lambda: f"({self.statement(depth - 1, indices)}) {word} ({self.statement(depth - 1, indices)})",
            lambda: f"not ({self.statement(depth - 1, indices)})",
            lambda: f"{self.random.choice(['forall', 'exists'])} {range_}: {self.statement(depth - 1, inner)}",
        )


def random_scalar(seed, depth=3, indices=None):
    return parse_expression(Writer(seed).scalar(depth, indices or {}))


def random_tensor(seed, depth=2):
    writer = Writer(seed)
    rows, columns = writer.random.choice("nd"), writer.random.choice("nd")
    return parse_expression(writer.vector(depth, {}, rows) if seed % 3 else writer.matrix(depth, {}, rows, columns))


def random_statement(seed, depth=2):
    return parse_statement(Writer(seed).statement(depth, {}))


def random_values(seed):
    generator = random.Random(f"values {seed}")
    n, d = generator.randint(1, 3), generator.randint(1, 3)

    def numbers(*shape):
        if not shape:
            return Fraction(generator.randint(-6, 6), generator.choice([1, 1, 2]))
        return [numbers(*shape[1:]) for _ in range(shape[0])]

    shapes = {"a": (), "t": (), "b": (n,), "z": (n,), "w": (n,), "h": (n + 1,), "u": (d,), "v": (d,)}
    shapes |= {"c": (n, n), "x": (n, d), "A": (n, d), "S": (d, d)}
    values = {"n": n, "d": d} | {name: numbers(*shape) for name, shape in shapes.items()}
    values["S"] = [[values["S"][min(i, j)][max(i, j)] for j in range(d)] for i in range(d)]
    return values


def kernel_values(values):
    """The same data for the kernel's symbols. Outside its range a family is 7, which must not matter."""

    def family(name):
        def entry(*indices):
            value = values[name]
            for index in indices:
                position = int(index) - (name != "h")
                if not 0 <= position < len(value):
                    return Fraction(7)
                value = value[position]
            return value

        return entry

    return {s: family(name) if s.arity else Fraction(values[name]) for name, s in ENVIRONMENT.values.items()}
