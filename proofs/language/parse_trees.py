"""The trees that the grammar's rules give, each with its place in the text."""

from __future__ import annotations

from typing import Any, NamedTuple, cast

import lark


class Tree(NamedTuple):
    """The name of a rule, and the trees, names and numbers in it. It reaches from `start_pos` to `end_pos`."""

    data: str
    children: list[Any]
    start_pos: int
    end_pos: int


class Trees(lark.Transformer[lark.Token, Tree]):
    """Lark calls this for each rule that it matches. Its own record of places would take most of a parse's time."""

    def __default__(self, rule: str, matched: list[Any], _: object) -> Tree:
        if rule.startswith("_"):  # A repetition, whose parts Lark hands on to the rule around it.
            return Tree(rule, matched, 0, 0)
        start, end = matched[0].start_pos, (matched[-1] or matched[-2]).end_pos
        parts = [part for part in matched if type(part) is not lark.Token or part.type in ("NAME", "NUMBER")]
        match rule:
            case "relation":
                parts = matched
            case "signed" | "factor":  # `+a`
                return cast(Tree, parts[0])
            case "not_in":
                return Tree("denial", [_membership(parts, start, end)], start, end)
            case "in_space":
                return _membership(parts, start, end)
        return Tree(str(rule), parts, start, end)


def _membership(parts: list[Tree], start: int, end: int) -> Tree:
    element, values = parts
    if values.data == "listed" and values.children:
        return Tree("in_set", [element, *values.children], start, end)
    return Tree("in_space", parts, start, end)
