"""Other forms of a problem, which are tried where elimination and an affine change of each variable do not suffice."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TypeVar

from proofs.algebra import AlgebraError
from proofs.duality.comparison.idle_entries import with_idle_entries
from proofs.duality.comparison.schur import by_schur_complements
from proofs.duality.comparison.signs import shown_natural
from proofs.duality.elimination.consequences import Consequences
from proofs.duality.elimination.constraints import IndexedRelation, Variable
from proofs.duality.elimination.rules import changed, moved
from proofs.duality.elimination.standard_form import Move, StandardForm, carried_by
from proofs.duality.proof_steps import indices_of
from proofs.duality.refusals import NO_PROOF
from proofs.duality.spectra import extremes_in
from proofs.duality.terms import of_degree
from proofs.kernel import ZERO, Term, all_of, call, fresh, substitute
from proofs.meaning.lowering import fold_over

T = TypeVar("T")
Rule = Callable[[StandardForm], Iterator[StandardForm]]


def rewritten(forms: Sequence[StandardForm], partners: Sequence[StandardForm]) -> list[StandardForm]:
    """What each rule makes of the first form to which it applies. The `partners` say which shapes are wanted."""
    counts = {x.views[0].counts for form in partners for x in form.variables}
    rules: list[Rule] = [by_schur_complements, with_idle_entries, _without_implied_sign, _objective_as_variable]
    rules.append(partial(_joined, wanted=counts))
    rules += [_shifted] if any(any(extremes_in(form.objective)) for form in partners) else []
    return [each for rule in rules for each in by_rule(rule, forms)]


def by_rule(rule: Callable[[StandardForm], Iterator[T]], forms: Sequence[StandardForm]) -> list[T]:
    for form in forms:
        with suppress(*NO_PROOF, AlgebraError):
            if found := list(rule(form)):
                return found
    return []


def _without_implied_sign(form: StandardForm) -> Iterator[StandardForm]:
    """`lambda >= 0` says nothing beside `lambda*eye(n) >> H'W*H` and `W >> 0`."""
    for row in (row for row in form.rows if row.sign == ">=" and not row.intervals):
        after = replace(form, rows=tuple(each for each in form.rows if each is not row))
        if row.term == of_degree(row.term, form.symbols, 1) and (signed := shown_natural(row.term, after)):
            forth = carried_by(form, after, {}, [form.stated(form.program.feasible)])
            back = carried_by(after, form, {}, [after.stated(after.program.feasible), signed])
            yield replace(after, move=Move.proved(form, {}, {}, forth, back))


def _objective_as_variable(form: StandardForm) -> Iterator[StandardForm]:
    """To maximise `-t - lambda` with `t` in a cone is to maximise `gamma`, with `-gamma - lambda` in its place."""
    for x in (x for x in form.variables if not x.box and x.symbol in all_of(*form.others).free):
        slope = form.objective.coefficient(x.entry.monomials[0][0])
        if slope and x.symbol not in (rest := form.objective - slope * x.entry).free and rest != ZERO:
            new = Variable(fresh(x.symbol), ())
            yield changed(form, [x], [new], {new.symbol: form.objective}, {x.symbol: (new.entry - rest) / slope})


def _shifted(form: StandardForm) -> Iterator[StandardForm]:
    """A vector in a cone as `u + s*ones(n)`, with or without `sum(u) = 0`, so that `s` can be an eigenvalue."""
    for x in (x for x in form.variables if len(x.box) == 1 and x.symbol in all_of(*form.others).free):
        u, s = Variable(fresh(x.symbol), x.box), Variable(fresh("s", "real"), ())
        back = {x.symbol: x.filled(u.entry + s.entry)}
        after = form.at(back, [*form.besides(x), u, s])
        yield moved(form, after, {u.symbol: x.symbol, s.symbol: ZERO}, back)
        total = fold_over("sum", x.box, u.entry)
        mean = fold_over("sum", x.box, x.entry) / x.views[0].counts[0]
        centred = replace(after, rows=(*after.rows, IndexedRelation((), total, "=")))
        yield moved(form, Consequences(centred).reduced, {u.symbol: x.filled(x.entry - mean), s.symbol: mean}, back)


def _joined(form: StandardForm, wanted: set[tuple[Term, ...]]) -> Iterator[StandardForm]:
    """The multiplier of an initial condition as the first member of the chain that follows it, with either sign."""
    for first, chain in itertools.permutations(form.variables, 2):
        counts = chain.views[0].counts
        if not counts or counts[1:] != first.views[0].counts or (counts[0] + 1, *counts[1:]) not in wanted:
            continue
        (t, low, high), *axes = chain.box
        whole = Variable(fresh(chain.symbol), ((t, low, high + 1), *axes))
        own = dict(zip((index for index, _, _ in first.box), indices_of(axes), strict=True))
        for sign in (1, -1):
            later = call("step", t() - low - 1) * substitute(chain.entry, {t: t() - 1})
            forth = {whole.symbol: whole.filled(sign * call("delta", t() - low) * substitute(first.entry, own) + later)}
            back = {
                first.symbol: first.filled(sign * whole.symbol(low, *indices_of(first.box))),
                chain.symbol: chain.filled(substitute(whole.entry, {t: t() + 1})),
            }
            after = form.at(back, [*form.besides(first, chain), whole])
            yield moved(form, replace(after, rows=_extended(after.rows)), forth, back)


def _extended(rows: Sequence[IndexedRelation]) -> tuple[IndexedRelation, ...]:
    """A row that is another's instance just before that one's range becomes part of it."""
    for lone, chain in itertools.permutations(rows, 2):
        if len(chain.intervals) == len(lone.intervals) + 1 and chain.sign == lone.sign:
            (t, low, high), *axes = chain.intervals
            own = {axis[0]: index() for axis, (index, _, _) in zip(axes, lone.intervals, strict=True)}
            if substitute(chain.term, {**own, t: low - 1}) in (lone.term, *[-lone.term] * (lone.sign == "=")):
                longer = replace(chain, intervals=((t, low - 1, high), *axes))
                return _extended([longer if row is chain else row for row in rows if row is not lone])
    return tuple(rows)
