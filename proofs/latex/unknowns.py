"""Which names are the unknowns, and the signs that the text has left one out."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence

from proofs.language.errors import InputError
from proofs.language.syntax import Add, Comparison, Declaration, Divide, Expr, Fold, Multiply, Name, Negate, Node, Range
from proofs.language.trees import free_names, free_occurrences, walk
from proofs.latex.clauses import Clause, Display
from proofs.latex.document import Passage
from proofs.latex.names import Names
from proofs.latex.prose import named_unknowns
from proofs.latex.symbols import Symbol, as_symbol, stems

_MEND = r'List the unknowns under \min, or as in --variables "w, b".'


def find_unknowns(
    display: Display, passage: Passage, chosen: Sequence[str], givens: Mapping[str, Declaration] | None
) -> tuple[list[Symbol], bool]:
    """The unknowns, and whether they are a guess. Those of a claimed dual are what is not among its `givens`."""
    present = stems(display.objective, *display.clauses)
    if chosen:
        found = [
            next((stem for stem in (name, name.partition("_")[0], name.rstrip("0123456789")) if stem in present), None)
            for name in chosen
        ]
        if None in found:
            raise InputError(f"the problem has no name `{chosen[found.index(None)]}`", passage.span, _MEND)
        return [Symbol(str(stem)) for stem in found], False
    if listed := display.unknowns or [each for each in named_unknowns(passage) if each.stem in present]:
        return listed, False
    if givens is not None:
        ranges = [
            part for root in (display.objective, *display.clauses) for part in walk(root) if isinstance(part, Range)
        ]
        others = {name for each in ranges for name in (each.index, *stems(each))} | {"I", "e", "i", "j", "k"}
        return [Symbol(stem) for stem in sorted(present - others) if stem not in givens and stem.isalpha()], False
    symbols = [symbol for part in walk(display.objective) if (symbol := as_symbol(part))]
    usual = [each for each in symbols if each.stem in ("x", "X")]
    rivals = {each.stem for each in symbols if not each.scripts} & {"w", "W", "beta", "theta"}
    rivals |= {"alpha"} if {"alpha", "y"} <= stems(*symbols) else set()
    if len(stems(*usual) & {"x", "X"}) != 1 or (rivals and all(each.scripts or each.stem == "X" for each in usual)):
        raise InputError("it is not said what the unknowns are", display.objective.span, _MEND)
    return [Symbol(usual[0].stem)], True


def is_unknown(name: str, names: Names, chosen: Sequence[str], givens: Mapping[str, Declaration] | None) -> bool:
    r"""`\min_x` makes unknowns of `x_1` and `x_2` where there is no `x` itself, but not of `x_0` beside `x`."""
    if givens is not None and name in givens:
        return False
    listed = chosen or [names.label(each) for each in names.listed]
    stem = names.stem_of.get(name, name)
    is_claimed = givens is not None and not chosen and stem in names.unknowns and not any(e.span for e in names.listed)
    return name in listed or is_claimed or (stem in listed and stem not in names.used)


def refuse_stray_names(
    objective: Expr, clauses: Sequence[Clause], unknowns: set[str], data: Collection[str], names: Names, is_guess: bool
) -> None:
    """Data do not stand alone in a constraint, nor in a term of the objective if a constraint has them too."""
    constraints = [each for each in clauses if isinstance(each.statement, Comparison) and not each.aside]
    if unknowns.isdisjoint(name for each in (objective, *constraints) for name in free_names(each)):
        raise InputError("the problem holds none of its unknowns", objective.span, _MEND)

    def doubtful(found: Collection[str]) -> list[str]:
        return [
            n
            for n in found
            if n in names.stem_of and n not in data and names.stem_of[n] not in data and n not in unknowns
        ]

    for each in constraints:
        strict = {"<", ">"} & set(getattr(each.statement, "relations", ()))
        if unknowns.isdisjoint(free_names(each)) and not strict and (found := doubtful(free_names(each.statement))):
            mend = f'{_MEND} If it is about data, put it after "where".'
            raise InputError(f"this constraint has no unknown: is `{found[0]}` one?", each.span, mend)
    constrained = {name for each in constraints for name in free_names(each)}
    for term in _terms(objective):
        if unknowns.isdisjoint(free_names(term)):
            others = {name for each in _terms(objective) if each is not term for name in free_names(each)}
            suspects = constrained | (others if is_guess else set())
            # `w_S` may be a part of `w`.
            suspects |= {n for n in free_names(term) if n.partition("_")[0] in unknowns and n[-1].isupper()}
            if found := doubtful([n for n in free_names(term) if n in suspects]):
                raise InputError(f"this term has no unknown: is `{found[-1]}` one?", term.span, _MEND)
    for name in doubtful(names.stem_of):
        twin = next((name.removesuffix(end) for end in ("star", "plus", "minus") if name.endswith(end)), None)
        if twin in names.used and names.uses[names.stem_of[name]] and name not in names.declared:
            place = next(each.span for each in names.uses[names.stem_of[name]])
            mend = f"If it is a name of its own, declare it. {_MEND}"
            raise InputError(f"this could be data, an unknown, or a function of `{twin}`", place, mend)


def refuse_intercept(objective: Expr, others: Sequence[Node], vectors: Collection[str]) -> None:
    r"""In `\|Xw + b - y\|`, a vector `b` that stands nowhere else would make the problem pointless."""
    counts = Counter(each.text for root in (objective, *others) for each in free_occurrences(root))
    for total in (part for part in walk(objective) if isinstance(part, Add)):
        for term in total.terms:
            name = term.operand if isinstance(term, Negate) else term
            if isinstance(name, Name) and name.text in vectors and counts[name.text] == 1 and len(vectors) > 1:
                mend = f'Declare it in the sentence, or as in --given "{name.text} in R".'
                raise InputError(f"`{name.text}` could be a vector, or one number for each entry", name.span, mend)


def _terms(expr: Expr) -> Iterator[Expr]:
    match expr:
        case Add(terms):
            yield from (each for term in terms for each in _terms(term))
        case Negate(part) | Fold("sum", part) | Divide(part, _) if isinstance(part, Add | Fold):
            yield from _terms(part)
        case Multiply(Divide() as factor, Add() | Fold() as part) if not free_names(factor):
            yield from _terms(part)
        case _:
            yield expr
