"""CVXPY's rules of composition, applied to the code that was written, so that it is refused here and not there.

A coefficient from the data is taken not to be negative, since only the data can tell.
"""

from __future__ import annotations

import ast
from collections.abc import Collection
from typing import NamedTuple

from proofs.functions.record import Function
from proofs.writeup.cvxpy.cones import HELPERS


class Curvature(NamedTuple):
    convex: bool
    concave: bool
    nonnegative: bool = False
    constant: bool = False

    def negated(self) -> Curvature:
        return Curvature(self.concave, self.convex, False, self.constant)


_CONSTANT = Curvature(True, True, True, True)
_RISING = ("exp", "logistic", "log_sum_exp", "maximum", "max")
_CONCAVE_RISING = ("log", "log_of_multiple", "sqrt", "minimum", "min")
_SIZES = ("abs", "square", "norm", "sum_squares", "huber", "quad_over_lin")
_CONVEX_OF_AFFINE = ("quad_form", "matrix_frac", "rel_entr", "lambda_max", "tr_inv")
_CONCAVE_OF_AFFINE = ("entr", "log_det", "lambda_min")


def is_disciplined(code: str, variables: Collection[str]) -> bool:
    """Whether CVXPY takes this comparison as a constraint."""
    match ast.parse(code, mode="eval").body:
        case ast.Compare(left, [ast.LtE() | ast.GtE() as sign], [right]):
            low, high = (left, right) if isinstance(sign, ast.LtE) else (right, left)
            return _of(low, variables).convex and _of(high, variables).concave
        case ast.Compare(left, _, [right]) | ast.BinOp(left, _, right):
            return all(_of(side, variables)[:2] == (True, True) for side in (left, right))
    return False


def _together(parts: Collection[Curvature]) -> Curvature:
    return Curvature(*map(all, zip(*parts, strict=True)))


def _of(node: ast.expr, variables: Collection[str]) -> Curvature:
    match node:
        case ast.Name(name) if name in variables:
            return Curvature(True, True)
        case ast.Attribute(part) | ast.Subscript(part) | ast.GeneratorExp(part) | ast.ListComp(part):
            return _of(part, variables)
        case ast.List(parts):
            return _together([_of(part, variables) for part in parts])
        case ast.IfExp(_, then, otherwise):
            return _together([_of(then, variables), _of(otherwise, variables)])
        case ast.UnaryOp(_, operand):
            return _of(operand, variables).negated()
        case ast.BinOp(left, ast.Add() | ast.Sub() as sign, right):
            second = _of(right, variables)
            total = _together([_of(left, variables), second.negated() if isinstance(sign, ast.Sub) else second])
            return _CONSTANT if total.constant else total
        case ast.BinOp(left, _, right) | ast.Call(ast.Attribute(_, "multiply"), [left, right]):
            factor, other = sorted((_of(left, variables), _of(right, variables)), key=lambda each: not each.constant)
            return (other if factor.nonnegative else other.negated()) if factor.constant else Curvature(False, False)
        case ast.Call(ast.Attribute(ast.Name("cp"), function) | ast.Name(function), arguments):
            return _of_atom(function, [_of(each, variables) for each in arguments], ast.unparse(arguments[-1]))
    return _CONSTANT


def _fits(function: Function, position: int, argument: Curvature) -> bool:
    """Whether the function keeps its curvature with this argument."""
    way = None if function.matrix else function.monotonicity[position]
    if way is None or (way == "with magnitude" and not argument.nonnegative):
        return argument.convex and argument.concave
    return argument.convex if function.direction(position) > 0 else argument.concave


def _of_atom(function: str, parts: list[Curvature], last: str) -> Curvature:
    first, joint = parts[0], _together(parts)
    affine = joint.convex and joint.concave
    if joint.constant:
        return _CONSTANT
    if record := HELPERS.get(function):
        fits = all(_fits(record, position, part) for position, part in enumerate(parts[:2]))
        return Curvature(fits and record.sign > 0, fits and record.sign < 0, record.nonnegative)
    if function == "power":
        if last.isdigit() and int(last) % 2 and not first.nonnegative:
            return Curvature(False, False)  # CVXPY would keep to the positive side.
        top, _, bottom = last.partition(" / ")
        is_root = last.startswith("0.") or (top.isdigit() and bottom.isdigit() and int(top) < int(bottom))
        function = "inv_pos" if last.startswith("-") else "sqrt" if is_root else "square"
    if function in _RISING:
        positive = function in ("exp", "logistic") or any(each.nonnegative for each in parts)
        return Curvature(joint.convex, False, positive)
    if function in _CONCAVE_RISING:
        return Curvature(False, joint.concave, function == "sqrt")
    if function in _SIZES:
        return Curvature(
            first.convex and (first.concave or first.nonnegative) and (parts[1:] or [_CONSTANT])[0].concave, False, True
        )
    if function == "inv_pos":
        return Curvature(first.concave, False, True)
    if function in (*_CONVEX_OF_AFFINE, *_CONCAVE_OF_AFFINE):
        return Curvature(affine and function in _CONVEX_OF_AFFINE, affine and function in _CONCAVE_OF_AFFINE)
    return first
