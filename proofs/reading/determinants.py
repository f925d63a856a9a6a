"""`logdet(inv(M))`, as books write `-logdet(M)`. Both need `M` to be symmetric and positive definite."""

from __future__ import annotations

from dataclasses import replace
from typing import cast

from proofs.language.build import constant_of, negate
from proofs.language.syntax import Call, Divide, Expr, Multiply, Negate, Node, Number, Power, Problem
from proofs.language.trees import map_children, walk


def without_inverted_determinants(problem: Problem) -> Problem:
    """The problem as it is then printed, and so as it is proved."""

    def visit(node: Node) -> Node:
        if (matrix := _inverted(node)) is not None:
            return replace(negate(cast(Expr, visit(Call("logdet", (matrix,), span=node.span)))), span=node.span)
        if not any(map(_inverted, walk(node))):
            return node
        match changed := map_children(node, visit):
            case Negate(Negate(operand)):
                return operand
            case Multiply(weight, Negate(operand)) if not isinstance(cast(Multiply, node).right, Negate):
                return replace(negate(replace(changed, left=weight, right=operand)), span=node.span)
        return changed

    return cast(Problem, visit(problem))


def _inverted(node: Node) -> Expr | None:
    """The `M` of `logdet(inv(M))`, `log(det(inv(M)))`, `log(1/det(M))` and `log(det(M)^-1)`."""
    match node:
        case Call("logdet", [Call("inv", [matrix])]) | Call("log", [Call("det", [Call("inv", [matrix])])]):
            return matrix
        case Call("log", [Divide(Number(1), Call("det", [matrix]))]):
            return matrix
        case Call("log", [Power(Call("det", [matrix]), exponent)]) if constant_of(exponent) == -1:
            return matrix
    return None
