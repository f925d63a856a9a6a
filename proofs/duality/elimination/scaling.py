"""A normal form that a rescaling does not hide: each function's argument has its constant factor taken out."""

from __future__ import annotations

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass

from proofs.duality.elimination import scaling_laws
from proofs.duality.spectra import Spectrum
from proofs.duality.terms import holding
from proofs.kernel import (
    ONE,
    ZERO,
    Atom,
    Call,
    Fold,
    Monomial,
    Symbol,
    Term,
    Theorem,
    add,
    call,
    combine,
    eq,
    fold_termwise,
    from_monomial,
    gt,
    ne,
)
from proofs.tactics import Context, Unproved, evident, identity, prove, simplify
from proofs.tactics.lemmas import equal_images
from proofs.tactics.logic import added
from proofs.tactics.monomials import calls, leading, quotient, times
from proofs.tactics.reductions import Reduction
from proofs.tactics.simplification import Simplifier


def by_shape(term: Term, variables: Collection[Symbol], context: Context) -> dict[Monomial, Term]:
    """The term as a sum of shapes times coefficients. A coefficient is made of data that are evidently not 0."""
    parts: dict[Monomial, list[Term]] = {}
    for monomial, number in term.monomials:
        fixed = tuple(each for each in monomial if is_factor(each[0], variables, context))
        parts.setdefault(tuple(each for each in monomial if each not in fixed), []).append(from_monomial(fixed, number))
    return {shape: add(coefficients) for shape, coefficients in parts.items()}


def is_factor(atom: Atom, variables: Collection[Symbol], context: Context) -> bool:
    return atom.free.isdisjoint(variables) and evident(ne(atom.term), context) is not None


def pivot(term: Term, variables: Collection[Symbol], context: Context) -> Term:
    """The coefficient of one shape, chosen so that it is the same shape in any multiple of the term."""
    parts = by_shape(term, variables, context)

    def rank(shape: Monomial) -> tuple[bool, bool, str]:
        own = from_monomial(shape)
        return own.free.isdisjoint(variables), len(parts[shape].monomials) > 1, own.key

    if (shape := min(filter(None, parts), key=rank, default=None)) is None:
        return ONE
    return parts[shape] if evident(ne(parts[shape]), context) else ONE


def positive_part(factor: Term, context: Context) -> Term:
    """The factor without its sign, and without any part of it whose sign is not known."""
    for signed in (factor, -factor):
        if evident(gt(signed), context):
            return signed
    if len(factor.monomials) > 1:
        return ONE
    monomial, number = factor.monomials[0]
    return from_monomial((each for each in monomial if evident(gt(each[0].term), context)), abs(number))


@dataclass(frozen=True)
class Scaler(Simplifier):
    canonical: bool = True
    variables: frozenset[Symbol] = frozenset()

    def over(self, term: Term, factor: Term, context: Context) -> Term:
        return term if factor == ONE else self.run(term / factor, context).after

    def _expansion(self, atom: Call, monomial: Monomial, context: Context) -> Reduction | None:
        with suppress(Unproved):
            if found := self._by_law(atom, monomial, context):
                return found
        if atom.function == "log" and not atom.free.isdisjoint(self.variables):
            return None
        return super()._expansion(atom, monomial, context)

    def _by_law(self, atom: Call, monomial: Monomial, context: Context) -> Reduction | None:
        own, (first, *others) = ((atom, 1),), atom.arguments
        if atom.function == "max":
            return own, scaling_laws.MAX_AS_ABS.at(context, first, *others)
        if atom.function == "delta":
            # A condition on data that are 0 or 1 is a polynomial in them.
            of_data = len(first.atoms) == 1 and any(each.arity for each in first.free - self.variables)
            if of_data and (cubed := simplify(first**3 - first, context)).after == ZERO:
                divided = combine(eq(cubed.before / first), [(1 / first, cubed.theorem)])
                return own, scaling_laws.DELTA_OF_SIGN.at(context.knowing(divided), first)
            left = times(own, leading(holding(first, self.variables) if first.free & self.variables else first)[0])
            if quotient(monomial, left) is not None:
                return left, scaling_laws.ZERO_AT_DELTA.at(context, first)
        if atom.function in ("abs", "inv") and len(first.atoms) == 1 and evident(eq(first**2, 1), context):
            return own, (scaling_laws.ABS_OF_UNIT if atom.function == "abs" else scaling_laws.INVERSE_OF_UNIT).at(
                context, first
            )
        if atom.function not in ("abs", "inv", "sqrt", "log", "pow"):
            return None
        if atom.function == "sqrt" and (inverse := calls(first, "inv")) and first == inverse[0].term:
            return own, scaling_laws.ROOT_OF_INVERSE.at(context, inverse[0].arguments[0])
        factor = pivot(first, self.variables, context)
        if atom.function == "sqrt" and factor == ONE and len(first.monomials) == 1:
            factor = _first_factor(first, self.variables, context)
        if atom.function == "inv":
            # The kernel keeps a number of its own choice outside an inverse.
            factor = from_monomial(factor.monomials[0][0]) if len(factor.monomials) == 1 else ONE
        elif atom.function != "abs":
            factor = positive_part(factor, context)
        if factor in (ONE, -ONE) or (atom.function != "sqrt" and atom.free.isdisjoint(self.variables)):
            return None
        rest = simplify(first / factor, context).after
        same = identity(first, factor * rest, context)
        if atom.function == "inv":
            return own, scaling_laws.INVERSE_OF_PRODUCT.at(context.knowing(same), factor, rest, first)
        law = {
            "abs": scaling_laws.ABS_OF_PRODUCT,
            "sqrt": scaling_laws.ROOT_OF_PRODUCT,
            "log": scaling_laws.LOG_OF_PRODUCT,
        }
        parts = [
            equal_images(lambda hole: call(atom.function, hole, *others), first, factor * rest, same),
            law.get(atom.function, scaling_laws.POWER_OF_PRODUCT).at(context, factor, rest, *others),
        ]
        return own, added(eq, *parts)

    def _inside(self, atom: Atom, context: Context) -> Theorem | None:
        found = super()._inside(atom, context)
        if found is None and isinstance(atom, Fold) and (spectrum := Spectrum.under(atom)):
            found = self._out_of_spectrum(spectrum, context)
        if found is None and isinstance(atom, Fold) and atom.kind == "max":
            with suppress(Unproved):
                return self._out_of_maximum(atom, context)
        return found

    def _out_of_spectrum(self, spectrum: Spectrum, context: Context) -> Theorem | None:
        """The eigenvalues of `2*M` as twice those of `M`."""
        factor = positive_part(pivot(spectrum.entry, self.variables, context), context)
        if spectrum.entry == ZERO:
            return spectrum.as_multiple(ZERO, ZERO, context)
        if factor == ONE or not factor.free.isdisjoint(spectrum.indices):
            return None
        with suppress(Unproved):
            return spectrum.as_multiple(factor, simplify(spectrum.entry / factor, context).after, context)
        return None

    def _out_of_maximum(self, atom: Fold, context: Context) -> Theorem | None:
        (index,), body = atom.open()
        if index not in body.free:
            return prove(eq(atom.term, body), context)
        factor = positive_part(pivot(body, self.variables, context), context)
        if factor == ONE or index in factor.free:
            return None
        rest = simplify(body / factor, context).after
        same = identity(body, factor * rest, context.within(index, 1, atom.counts[0]))
        parts = [
            fold_termwise("max", index, atom.counts[0], body, factor * rest, same),
            scaling_laws.maximum_of_multiples(index, atom.counts[0], factor, rest, context),
        ]
        return added(eq, *parts)


def _first_factor(term: Term, variables: Collection[Symbol], context: Context) -> Term:
    """Of a product of several positive data, its number or else one of them."""
    monomial, number = term.monomials[0]
    if not monomial or term == monomial[0][0].term or not is_factor(monomial[0][0], variables, context):
        return ONE
    return monomial[0][0].term if number == 1 else ONE * number
