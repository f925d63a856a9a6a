"""Which names are scalars, vectors and matrices: the choice that fits every use and is least surprising.

Each choice and each operation has a cost, such as 5 for a small letter that is a matrix. The cheapest choice wins,
unless another costs the same or it holds an operation that no author would mean.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from operator import itemgetter

from proofs.language.build import ZERO, constant_of, terms_of
from proofs.language.errors import InputError
from proofs.language.syntax import (
    MATRIX_NORMS,
    OF_SYMMETRIC,
    Add,
    Block,
    Call,
    Comparison,
    Conditional,
    Divide,
    Entrywise,
    Expr,
    Fold,
    Multiply,
    Name,
    Negate,
    Node,
    Norm,
    Power,
    Slice,
    Subscript,
    Transpose,
)
from proofs.language.trees import children, free_names, walk
from proofs.latex.symbols import DOT, INNER, PRIME, RAISED_T, WEIGHTED

SCALAR, VECTOR, MATRIX, ROW = range(4)
"""The first three are also the numbers of indices that pick an entry."""
DOUBTFUL, WRONG = 50.0, 1000.0
MAX_STEPS = 5_000
_PRODUCTS = {(ROW, VECTOR): SCALAR, (ROW, MATRIX): ROW, (MATRIX, VECTOR): VECTOR, (MATRIX, MATRIX): MATRIX}
_PRODUCTS[VECTOR, ROW] = MATRIX
_TRANSPOSED = {SCALAR: SCALAR, VECTOR: ROW, ROW: VECTOR, MATRIX: MATRIX}
Costs = dict[int, float]
Outcomes = Iterator[tuple[int, float]]


@dataclass(frozen=True)
class Choice:
    """What a name can be, after the `depth` indices that pick a member of its family."""

    depth: int
    costs: Mapping[int, float]
    is_stated: bool
    """The text says what it is, or at least gives it a bound."""


def usual_costs(name: str, depth: int, bold: bool) -> Costs:
    capital = name[0].isupper()
    if bold:
        return {SCALAR: 8, VECTOR: 1 if capital else 0, MATRIX: 0 if capital else 5}
    if capital:
        return {SCALAR: (1, 0.6, 0)[min(depth, 2)], VECTOR: 2, MATRIX: 3 if depth > 1 else 0}
    return {SCALAR: 0, VECTOR: 0.5, MATRIX: 5}


class Kinds:
    def __init__(
        self,
        choices: Mapping[str, Choice],
        unknowns: Collection[str],
        sizes: Collection[str],
        objective: Expr,
        clauses: Sequence[Node],
    ) -> None:
        self.sizes = sizes
        self.choices, self.unknowns, self.objective = choices, unknowns, objective
        parts = [part for node in (objective, *clauses) for part in walk(node)]
        self.others = [part for part in parts if isinstance(part, Comparison)]
        """The constraints, and the conditions on indices."""
        self.open = {name: sorted(each.costs, key=each.costs.__getitem__) for name, each in choices.items()}
        self.plain_terms = {id(each.operand if isinstance(each, Negate) else each) for each in terms_of(objective)}
        self.dotted = {
            each for part in parts if isinstance(part, Call) and part.function == DOT for each in part.arguments
        }
        self.steps = 0
        self.found: list[tuple[float, dict[str, int]]] = []
        self.culprit: Node | None = None

    def best(self) -> dict[str, int]:
        self.search([name for name, kinds in self.open.items() if len(kinds) > 1])
        cost, chosen = self.found[0]
        rival = next((other for own, other in self.found[1:] if own < cost + 0.01), None)
        self.open = {name: [kind] for name, kind in chosen.items()}
        self.culprit = None
        if (
            self.total() >= WRONG
            and self.culprit is None
            and not any(kind == SCALAR for kind in self.costs(self.objective))
        ):
            return chosen  # The language's own check says that the objective is no scalar.
        if rival and not self.culprit:
            raise self.doubt([name for name in chosen if chosen[name] != rival[name]], self.objective)
        if self.culprit or cost >= DOUBTFUL:
            raise self.doubt(free_names(self.culprit or self.objective), self.culprit or self.objective)
        return chosen

    def doubt(self, names: Sequence[str], place: Node) -> InputError:
        unsure = [name for name in names if name in self.choices and not self.choices[name].is_stated]
        if not unsure:
            return InputError("the shapes here do not fit", place.span, r"Is a transpose missing, as in w^\top x?")
        listed = ", ".join(f"`{name}`" for name in unsure)
        mend = f'Is a transpose missing? If not, declare it in the sentence, or as in --given "{unsure[0]} in R^n".'
        return InputError(f"it is not clear what is a scalar, a vector or a matrix here: {listed}", place.span, mend)

    def search(self, waiting: Sequence[str]) -> None:
        """Depth first, and the most promising kind first. No completion costs less than `total`."""
        if not waiting:
            self.found = sorted(
                [*self.found, (self.total(), {n: k[0] for n, k in self.open.items()})], key=itemgetter(0)
            )[:2]
            return
        name, options, bounds = waiting[0], self.open[waiting[0]], []
        for kind in options:
            self.open[name] = [kind]
            bounds.append((self.total(), kind))
        for bound, kind in sorted(bounds):
            best = self.found[0][0] if self.found else float("inf")
            if bound < best + 0.01 and not (best >= DOUBTFUL and (bound >= best or self.steps > MAX_STEPS // 10)):
                self.open[name] = [kind]
                self.search(waiting[1:])
        self.open[name] = options

    def total(self) -> float:
        self.steps += 1
        if self.steps > MAX_STEPS:
            raise InputError("too many shapes are left open", self.objective.span, "Declare the vectors and matrices.")
        names = sum(min(self.choices[name].costs[kind] for kind in kinds) for name, kinds in self.open.items())
        objective = min(cost + WRONG * (kind != SCALAR) for kind, cost in self.costs(self.objective).items())
        return names + objective + sum(min(self.costs(each).values()) for each in self.others)

    def costs(self, node: Node) -> Costs:
        """The least cost at which the node is of each kind."""
        if isinstance(node, Expr) and constant_of(node) is not None:
            return {SCALAR: 0}
        if isinstance(node, Name) or (isinstance(node, Subscript) and isinstance(node.base, Name)):
            return self.of_name(node)
        if isinstance(node, Add | Comparison):
            return self.alike(node)
        parts = _operands(node)
        below = [self.costs(part) for part in parts]
        found: Costs = {}
        combinations = product(*below) if len(below) < 5 else [tuple(min(each, key=each.__getitem__) for each in below)]
        for kinds in combinations:
            inner = sum(each[kind] for each, kind in zip(below, kinds, strict=True))
            for kind, cost in list(self.outcomes(node, parts, kinds)) or [(SCALAR, WRONG)]:
                found[kind] = min(found.get(kind, inner + cost), inner + cost)
        return self.noted(node, found)

    def noted(self, node: Node, found: Costs) -> Costs:
        if self.culprit is None and min(found.values()) >= DOUBTFUL:
            self.culprit = node
        return found

    def of_name(self, node: Name | Subscript) -> Costs:
        name, count = (node.text, 0) if isinstance(node, Name) else (free_names(node)[0], len(node.indices))
        if name not in self.choices:
            return {SCALAR: 0}
        depth = self.choices[name].depth
        if count == depth:
            return dict.fromkeys(self.open[name], 0)
        if count == 0 and depth <= MATRIX:
            return {depth: 0 if SCALAR in self.open[name] else WRONG}
        return {SCALAR: 0 if count - depth in self.open[name] else WRONG}

    def is_sure(self, node: Node) -> bool:
        return all(self.choices[name].is_stated for name in free_names(node) if name in self.choices)

    def alike(self, node: Add | Comparison) -> Costs:
        """Terms and sides have one kind, but a scalar can stand for each entry."""
        parts = node.terms if isinstance(node, Add) else node.operands
        below, found = [self.costs(part) for part in parts], {}
        for kind in {kind for each in below for kind in each}:
            own = [each.get(kind, WRONG + min(each.values())) for each in below]
            spread = [
                each.get(SCALAR, WRONG * 9) + self.spreading(node, part)
                for each, part in zip(below, parts, strict=True)
            ]
            least = list(map(min, own, spread))
            found[kind] = sum(least) + min(a - b for a, b in zip(own, least, strict=True))
            if isinstance(node, Comparison) and self.belies_its_letter(node, kind):
                found[kind] += DOUBTFUL
            elif isinstance(node, Comparison) and node.is_semidefinite:
                found[kind] += {SCALAR: 4, MATRIX: 0}.get(kind, 0.2)
            elif isinstance(node, Comparison) and kind == MATRIX and "=" not in node.relations:
                found[kind] += 1.5 * all(constant_of(part) is None for part in parts)
        return self.noted(node, found)

    def belies_its_letter(self, node: Comparison, kind: int) -> bool:
        r"""As a matrix that equals `b` does, and `X \succeq 0` beside `C \cdot X` if `X` is no matrix."""
        sides = (free_names(side)[0] for side in node.operands if isinstance(side, Name | Subscript))
        undeclared = [name for name in sides if name in self.choices and len(self.choices[name].costs) > 1]
        if node.is_semidefinite:
            return kind != MATRIX and any(name[0].isupper() and Name(name) in self.dotted for name in undeclared)
        return kind == MATRIX and "=" in node.relations and any(name[0].islower() for name in undeclared)

    def spreading(self, node: Add | Comparison, part: Expr) -> float:
        if constant_of(part) is not None:
            return 1 if isinstance(node, Add) and part != ZERO else 0
        if isinstance(node, Add):
            return 4 if self.is_sure(part) else DOUBTFUL
        alone = isinstance(part.operand if isinstance(part, Negate) else part, Name)
        lone_other = any(
            isinstance(other, Name | Subscript) and not self.is_sure(other)
            for other in node.operands
            if other is not part
        )
        return (
            2.7
            if alone or self.is_sure(part)
            else DOUBTFUL
            if lone_other and set(free_names(part)) & set(self.unknowns)
            else 4
        )

    def outcomes(self, node: Node, parts: Sequence[Expr], kinds: Sequence[int]) -> Outcomes:
        first = kinds[0] if kinds else SCALAR
        match node:
            case Multiply() | Call(function=_, arguments=[_, _]) if isinstance(node, Multiply) or node.function == DOT:
                yield from self.product(node, parts, *kinds)
            case Call(function) if function == INNER:
                yield from [(SCALAR, 6 * (first == SCALAR))] * (first == kinds[1] != ROW)
            case Transpose() | Call(function=_, arguments=[_]) if isinstance(node, Transpose) or node.function in (
                RAISED_T,
                PRIME,
            ):
                is_power = isinstance(node, Call) and node.function == RAISED_T and "T" in self.sizes
                harmless = isinstance(node, Transpose) and self.is_sure(node)
                yield _TRANSPOSED[first], 0 if first != SCALAR else 3 if is_power or harmless else DOUBTFUL
            case Norm() | Call("norm"):
                named = isinstance(parts[0], Name | Subscript) and not self.is_sure(parts[0])
                of_matrix = 1.5 if isinstance(node, Norm) and (node.explicit or node.order != "2") else 1.9
                yield SCALAR, {SCALAR: DOUBTFUL if named else 3, MATRIX: of_matrix}.get(first, 0)
            case Call(function) if function == WEIGHTED:
                yield SCALAR, {VECTOR: 0, MATRIX: 1.5}.get(first, 6) + 6 * (kinds[1] != MATRIX)
            case Call(function) if function in (*MATRIX_NORMS, *OF_SYMMETRIC, "trace"):
                yield SCALAR, 0 if first == MATRIX else WRONG
            case Call("diag"):
                yield from {VECTOR: [(MATRIX, 0)], MATRIX: [(VECTOR, 0)]}.get(first, [])
            case Call("ones" | "eye" as function):
                yield VECTOR if function == "ones" else MATRIX, 0
            case Call("max" | "min", [_]):
                yield SCALAR, 0 if first else DOUBTFUL
            case Entrywise(operator):
                operands = zip(parts[:1] if operator == "^" else parts, kinds, strict=False)
                scalars = sum(kind == SCALAR and constant_of(part) is None for part, kind in operands)
                yield from [(max(kinds), 3 * scalars)] * (len(set(kinds) - {SCALAR}) < 2)
            case Call() | Conditional():
                shaped = set(kinds) - {SCALAR}
                yield from [(SCALAR, 5)] * (isinstance(node, Call) and kinds == (MATRIX,))  # As `|X|` may be.
                yield from [(max(kinds), 0.7 * len(shaped))] * (len(shaped) < 2)
            case Power():
                yield from [(first, 0)] * (first in (SCALAR, MATRIX) and kinds[1] == SCALAR)
            case Divide():
                yield from [(first, 0)] * (kinds[1] == SCALAR)
            case Fold("vector", _, ranges):
                yield len(ranges), WRONG * (first != SCALAR)
            case Fold(operator):
                yield from [(first, 0)] * (operator == "sum" or first == SCALAR)
            case Subscript(_, indices):
                yield SCALAR, 0 if len(indices) == (VECTOR if first == ROW else first) else WRONG
            case Slice(_, _, axis):
                yield ROW if axis == "row" else VECTOR, WRONG * (first != MATRIX)
            case Block(_, width):
                yield _block_kind(kinds, width)
            case _:
                yield first, 0

    def product(self, node: Node, parts: Sequence[Expr], left: int, right: int) -> Outcomes:
        dotted = isinstance(node, Call)
        if dotted and left == right == VECTOR:
            yield SCALAR, 0
        elif (left, right) in _PRODUCTS:
            yield _PRODUCTS[left, right], 0
        elif left == SCALAR and not self.looks_like_matrix(node, *parts):
            yield right, 1.2 * (dotted and right == SCALAR and self.looks_inner(*parts))
        elif SCALAR in (left, right):
            inner_product = left != MATRIX and isinstance(parts[1], Name | Subscript) and not self.is_sure(parts[1])
            leads = not set(self.unknowns).isdisjoint(free_names(parts[0])) or left == ROW
            unlikely = (inner_product and leads) or self.looks_like_matrix(node, *parts)
            yield max(left, right), DOUBTFUL if unlikely else 2.2 * (constant_of(parts[1]) is None)

    def looks_like_matrix(self, product: Node, left: Expr, right: Expr) -> bool:
        """As `A` does in `Ax`, unless that is a term of the objective."""
        capital = isinstance(left, Name) and left.text[0].isupper() and not self.is_sure(left)
        unknown = isinstance(right, Name) and right.text in self.unknowns and not self.is_sure(right)
        return capital and unknown and id(product) not in self.plain_terms

    def looks_inner(self, left: Expr, right: Expr) -> bool:
        r"""As `x_i \cdot x_j` and `w \cdot x_i` do."""
        left = left.right if isinstance(left, Multiply) else left
        if isinstance(left, Subscript) and isinstance(right, Subscript):
            return left.base == right.base and free_names(left)[0] not in self.unknowns
        names = [each.text for each in (left, right) if isinstance(each, Name)]
        return len(names) == 1 and names[0] in self.unknowns and Subscript in (type(left), type(right))


def _block_kind(kinds: Sequence[int], width: int) -> tuple[int, float]:
    """Blocks in one row agree on whether they have several rows, and likewise in one column."""
    rows = [kinds[start : start + width] for start in range(0, len(kinds), width)]
    tall, wide = (VECTOR, MATRIX), (ROW, MATRIX)
    clashes = sum(len({kind in tall for kind in row}) > 1 for row in rows)
    clashes += sum(len({kind in wide for kind in column}) > 1 for column in zip(*rows, strict=True))
    several = (len(rows) > 1 or any(kind in tall for kind in kinds), width > 1 or any(kind in wide for kind in kinds))
    return {(True, True): MATRIX, (True, False): VECTOR, (False, True): ROW}.get(several, SCALAR), 10.0 * clashes


def _operands(node: Node) -> list[Expr]:
    match node:
        case Fold(_, part) | Subscript(part, _) | Slice(part, _):
            return [part]
        case Call("ones" | "eye"):
            return []
    return [part for part in children(node) if isinstance(part, Expr)]
