"""Identities and signs of terms in quotients, roots, powers, `exp` and `log`, where their arguments have known signs.

Each call is taken apart until its argument is irreducible: `sqrt(a*x^2/(1 + x))` becomes
`exp(log(a)/2) * x / exp(log(1 + x)/2)`. What is left is a quotient of polynomials, which are factored.
"""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import partial, reduce

from proofs.algebra.factors import factor
from proofs.kernel import (
    ONE,
    ZERO,
    Atom,
    Call,
    Formula,
    Junction,
    Monomial,
    Relation,
    Term,
    Theorem,
    add,
    as_term,
    call,
    combine,
    conjoin,
    eq,
    from_monomial,
    ge,
    gt,
    multiply,
    ne,
    product,
    relation,
    square,
    weaken,
)
from proofs.tactics import lemmas, linear
from proofs.tactics.bounds import deciding_condition
from proofs.tactics.budget import spend
from proofs.tactics.comparisons import Sign, compared, logged
from proofs.tactics.context import Context
from proofs.tactics.evidence import cancellation, defined_value, evident, show
from proofs.tactics.lemmas import equal_at, equal_images, exp, log
from proofs.tactics.logic import Unproved, apply, contradiction, is_strict, term_of, trivial
from proofs.tactics.monomials import by_power, calls
from proofs.tactics.reductions import expand_call
from proofs.tactics.signs import either_sign
from proofs.tactics.simplification import Rewrite, simplify

MAX_ROOT = 24
"""`exp(x)` and `exp(k*x)` are written as powers of one exponential only up to this power."""

MAX_COMPARED = 12
"""A longer factor has a sign only if that is evident."""

_BY_CASES = ("abs", "max", "step", "delta")
_SMOOTH = ("inv", "sqrt", "pow", "exp", "log")


@dataclass(frozen=True)
class Factored:
    scale: Fraction
    powers: dict[Term, int]
    """A factor whose sign is known is written so that it is not negative."""
    equation: Theorem
    """The term equals the product."""

    @property
    def product(self) -> Term:
        return multiply(base**power for base, power in self.powers.items()) * self.scale


def _unchanged(term: Term) -> Rewrite:
    return Rewrite(term, term, trivial(eq(ZERO)))


def _then(first: Rewrite, second: Rewrite) -> Rewrite:
    theorem = combine(eq(first.before, second.after), [(1, first.theorem), (1, second.theorem)])
    return Rewrite(first.before, second.after, theorem)


def _put(term: Term, atom: Atom, value: Term, equation: Theorem, power: int = 1) -> Rewrite:
    """The term with `value` for each `atom^power`, by the equation of those two."""
    old, parts = (
        atom.term**power,
        [(part * atom.term ** (k % power), k // power) for k, part in by_power(term, atom).items()],
    )
    after = add(part * value**k for part, k in parts)
    multiplier = add(part * old**j * value ** (k - 1 - j) for part, k in parts for j in range(k))
    return Rewrite(term, after, combine(eq(term, after), [(multiplier, equation)]))


def _primes(number: int) -> Iterator[int]:
    """Its small prime factors, and then the rest."""
    for prime in range(2, 100):
        while number % prime == 0:
            number //= prime
            yield prime
    if number > 1:
        yield number


class Elementary:
    """What follows in one context. `further` finds signs that algebra cannot, and `given` equates atoms with values."""

    def __init__(
        self, context: Context, further: Callable[[Term], Sign | None], given: dict[Atom, Theorem] | None = None
    ) -> None:
        self.context, self._further = context, further
        self._values = {
            atom: Rewrite(atom.term, atom.term - term_of(each), each) for atom, each in (given or {}).items()
        }
        self._factored: dict[Term, Factored] = {}
        self._signs: dict[Term, Sign | None] = {}

    def shows(self, goal: Formula) -> Theorem | None:
        if (found := evident(goal, self.context)) is not None:
            return found
        if isinstance(goal, Junction) and goal.conjunctive:
            return conjoin(*proofs) if len(proofs := list(self._each(goal.parts))) == len(goal.parts) else None
        if isinstance(goal, Junction):
            open_parts = (part for part in goal.parts if not evident(part.negation, self.context))
            return next((weaken(proof, goal) for proof in map(self.shows, open_parts) if proof), None)
        if not isinstance(goal, Relation):
            return None
        if goal.sign == "=":
            return self.vanishes(goal.term)
        signed = self.sign(goal.term)
        return linear.derive(goal, [linear.fact(signed.theorem)]) if signed else None

    def _each(self, goals: tuple[Formula, ...]) -> Iterator[Theorem]:
        for goal in goals:
            if (proof := self.shows(goal)) is None:
                return
            yield proof

    def prove(self, goal: Formula) -> Theorem:
        if (proof := self.shows(goal)) is None:
            raise Unproved(goal)
        return proof

    # Calls

    def expanded(self, term: Term) -> Rewrite:
        """The term with each call taken apart, as far as the signs of its arguments are known."""
        step = _unchanged(term)
        for atom in term.atoms:
            if atom not in self._values:
                self._values[atom] = _unchanged(atom.term)
                self._values[atom] = self._value(atom)
            if (value := self._values[atom]).after != atom.term:
                step = _then(step, _put(step.after, atom, value.after, value.theorem))
        return step

    def _value(self, atom: Atom) -> Rewrite:
        if not isinstance(atom, Call) or atom.function not in (*_SMOOTH, *_BY_CASES):
            return _unchanged(atom.term)
        equation = self._in_arguments(atom) or self._law(atom)
        if equation is None or term_of(equation) == ZERO:
            return _unchanged(atom.term)
        step = Rewrite(atom.term, atom.term - term_of(equation), equation)
        return _then(step, self.expanded(step.after))

    def _in_arguments(self, atom: Call) -> Theorem | None:
        for position, part in enumerate(atom.arguments):
            step = self.expanded(part)
            if calls(step.after, "inv", "exp") and (zero := self._plainly_vanishes(step.after)):
                step = _then(step, Rewrite(step.after, ZERO, zero))
            elif atom.function == "exp" and (inverses := calls(step.after, "inv")):
                known = filter(None, (self._nonzero(each.arguments[0]) for each in inverses))
                step = _then(step, simplify(step.after, self.context.knowing(*known)))
            if step.after != part:
                return equal_at(partial(call, atom.function), atom.arguments, position, step.after, step.theorem)
        return None

    def _law(self, atom: Call) -> Theorem | None:
        """An equation of the call with something plainer."""
        x = atom.arguments[0]
        if atom.function in ("exp", "inv"):
            return self._of_exp(x) if atom.function == "exp" else self._of_inverse(x)
        deciding = deciding_condition(atom) or gt(atom.arguments[-1] if x == ZERO else x)
        if (signed := self.sign(deciding.term)) is None:
            return None
        known = self.context.knowing(signed.theorem)
        if atom.function in _BY_CASES or x == ZERO:
            return defined_value(atom, known)
        if not (signed.unit > 0 and signed.strict):
            return None
        if atom.function == "log":
            return self._of_log(x)
        found = expand_call(atom, 1, known, roots_as_exp=True)
        return found and found[1]

    def _of_exp(self, x: Term) -> Theorem | None:
        (monomial, c), *others = x.monomials
        whole, inside = from_monomial(monomial), logged(monomial)
        if others:
            return lemmas.cited("exp_of_sum", whole * c, x - whole * c)
        positive = inside is not None and self.shows(gt(inside))
        if inside is not None and positive and c >= 1:
            return (
                apply(lemmas.cited("exp_of_log", inside), positive)
                if c == 1
                else lemmas.cited("exp_of_sum", whole, x - whole)
            )
        if c > 0:
            return None
        other = whole if positive else -x
        parts = [
            (-1 / exp(other), lemmas.cited("exp_of_sum", x, other)),
            (-exp(x), cancellation(exp(other), self.context)),
        ]
        return combine(eq(exp(x), exp(x + other) / exp(other)), parts)

    def _of_inverse(self, x: Term) -> Theorem | None:
        form = self.factored(x)
        if not form.scale or not all(map(self._nonzero, form.powers)):
            return None
        inverse = multiply(
            (self._inverse(base) if power > 0 else base) ** abs(power) for base, power in form.powers.items()
        )
        inverse /= form.scale
        if inverse == 1 / x or (one := self._plainly_vanishes(inverse * x - 1)) is None:
            return None
        nonzero = contradiction(ne(x), lambda zero: combine(gt(0), [(1, one), (-inverse, zero)]))
        return combine(eq(1 / x, inverse), [(-1 / x, one), (inverse, cancellation(x, Context().knowing(nonzero)))])

    def _inverse(self, base: Term) -> Term:
        """`1/base`, with a root moved to the numerator where that brings no new zero."""
        for atom in calls(base, "exp"):
            (monomial, c), parts = atom.arguments[0].monomials[0], by_power(base, atom)
            if logged(monomial) is not None and base == atom.term:
                return self.expanded(exp(-atom.arguments[0])).after
            if logged(monomial) is not None and c == Fraction(1, 2) and set(parts) == {0, 1}:
                mirrored = parts[0] - parts[1] * atom.term
                norm = self._cleared(base * mirrored)[0].after
                if not calls(norm, "exp") and (signed := self.sign(norm)) and signed.strict:
                    return mirrored * self.expanded(1 / norm).after
        return 1 / base

    def _of_log(self, x: Term) -> Theorem | None:
        if len(exponentials := calls(x, "exp")) == 1 and x == exponentials[0].term:
            return lemmas.log_of_exp(exponentials[0].arguments[0])
        form = self.factored(x)
        if form.scale <= 0 or not all((signed := self._factor_sign(base)) and signed.strict for base in form.powers):
            return None
        powers = Counter(form.powers)
        powers.update(map(as_term, _primes(form.scale.numerator)))
        powers.subtract(map(as_term, _primes(form.scale.denominator)))
        total = add(log(base) * power for base, power in powers.items())
        if total == log(x) or (back := self.vanishes(x - exp(total))) is None:
            return None
        return combine(eq(log(x), total), [(1, equal_images(log, x, exp(total), back)), (1, lemmas.log_of_exp(total))])

    # Quotients of polynomials

    def vanishes(self, term: Term) -> Theorem | None:
        """`term = 0`."""
        step = self.expanded(term)
        rest = self._plainly_vanishes(step.after)
        return rest and combine(eq(term), [(1, step.theorem), (1, rest)])

    def _plainly_vanishes(self, term: Term) -> Theorem | None:
        numerator, below, equation = self._cleared(term)
        if numerator.after != ZERO:
            return None
        inverse = multiply(base**-power for base, power in below.items())
        return combine(eq(term), [(1, equation), (inverse, numerator.theorem)])

    def _cleared(self, term: Term) -> tuple[Rewrite, dict[Term, int], Theorem]:
        """A numerator with its roots reduced, the powers of the denominator, and that the term is their quotient."""
        numerator, inverse, below, parts = term, ONE, {}, []
        for atom in calls(term, "inv"):
            base, powers = atom.arguments[0], by_power(numerator, atom)
            if (most := max(powers, default=0)) and (nonzero := self._nonzero(base)):
                unit = base * atom.term
                multiplier = add(part * atom.term**k * unit**j for k, part in powers.items() for j in range(most - k))
                parts.append((-inverse * multiplier, cancellation(base, Context().knowing(nonzero))))
                numerator = add(part * base ** (most - k) for k, part in powers.items())
                inverse, below[base] = inverse * atom.term**most, most
        return self.in_powers(numerator), below, combine(eq(term, numerator * inverse), parts)

    def _root_steps(self, term: Term) -> Iterator[Rewrite]:
        """Write `exp(x/2)` and `exp(x/3)` as powers of `exp(x/6)`, and the square of `exp(log(x)/2)` as `x`."""
        multiples: dict[Monomial, dict[Call, Fraction]] = defaultdict(dict)
        for atom in calls(term, "exp"):
            (monomial, c), *others = atom.arguments[0].monomials
            if not others and c > 0:
                multiples[monomial][atom] = c
        for monomial, found in multiples.items():
            common = math.lcm(*(c.denominator for c in found.values()))
            inside = logged(monomial) if common <= MAX_ROOT else None
            least = Fraction(1 if inside else math.gcd(*(c.numerator for c in found.values())), common)
            root = from_monomial(monomial, least)
            for atom, c in found.items():
                if 1 < (times := int(c / least)) <= MAX_ROOT:
                    yield _put(term, atom, exp(root) ** times, lemmas.exp_of_multiple(root, times))
                elif (
                    times == 1 and inside and max(by_power(term, atom)) >= common and (known := self.shows(gt(inside)))
                ):
                    back = apply(lemmas.cited("exp_of_log", inside), known)
                    parts = [(-1, lemmas.exp_of_multiple(root, common)), (1, back)]
                    yield _put(term, atom, inside, combine(eq(atom.term**common, inside), parts), common)

    def in_powers(self, term: Term) -> Rewrite:
        """An expanded term with `exp(x)^2` for `exp(2*x)`, where it has `exp(x)` too."""
        step = _unchanged(term)
        while (further := next(self._root_steps(step.after), None)) is not None:
            step = _then(step, further)
        return step

    def factored(self, term: Term) -> Factored:
        if term not in self._factored:
            self._factored[term] = self._factor(term)
        return self._factored[term]

    def _factor(self, term: Term) -> Factored:
        spend(25)
        step = self.expanded(term)
        numerator, below, _ = self._cleared(step.after)
        scale, above = factor(_in_roots(numerator.after))
        powers: Counter[Term] = Counter()
        for base, power in [*((self._merged(base), k) for base, k in above), *((d, -k) for d, k in below.items())]:
            lead = base.monomials[-1][1]
            signed = self._factor_sign(base * (1 / lead))
            lead *= -1 if signed and signed.unit < 0 else 1
            powers[base * (1 / lead)] += power
            scale *= lead**power
        form = Factored(scale, {base: power for base, power in powers.items() if power}, step.theorem)
        if (same := self._plainly_vanishes(step.after - form.product)) is None:
            return Factored(Fraction(1), {step.after: 1}, step.theorem)
        return Factored(scale, form.powers, combine(eq(term, form.product), [(1, step.theorem), (1, same)]))

    def _merged(self, polynomial: Term) -> Term:
        """With `exp(2*x)` for `exp(x)^2`, so that equal factors look the same."""

        def power(atom: Atom, k: int) -> Term:
            if k > 1 and isinstance(atom, Call) and atom.function == "exp":
                return self.expanded(exp(atom.arguments[0] * k)).after
            return atom.term**k

        return add(multiply(power(*each) for each in monomial) * c for monomial, c in polynomial.monomials)

    # Signs

    def sign(self, term: Term) -> Sign | None:
        plain = either_sign(term, self.context)
        if plain and is_strict(plain[1]):
            return Sign(*plain)
        found = self._by_factors(term) or (None if plain else self._as_a_whole(term))
        return found if found and (found.strict or not found.unit or not plain) else plain and Sign(*plain)

    def _as_a_whole(self, term: Term) -> Sign | None:
        """A quotient can have a simple derivative although its numerator has none."""
        step = self.expanded(term)
        if not calls(step.after, "inv") or len(step.after.monomials) > MAX_COMPARED:
            return None
        if (found := self._further(step.after)) is None:
            return None
        goal = (gt if found.strict else ge)(term * found.unit)
        return Sign(found.unit, combine(goal, [(1, found.theorem), (found.unit, step.theorem)]))

    def _by_factors(self, term: Term) -> Sign | None:
        form = self.factored(term)
        if not form.scale:
            return Sign(0, form.equation)
        parts = [trivial(gt(abs(form.scale)))]
        for base, power in form.powers.items():
            own = base if power > 0 else 1 / base
            if (signed := self._factor_sign(base)) and signed.unit > 0:
                parts += [
                    signed.theorem
                    if power > 0
                    else show(relation(">" if signed.strict else ">=", own), Context().knowing(signed.theorem))
                ] * abs(power)
            elif power % 2:
                return None
            else:
                parts += [evident(gt(own**2), self.context) or square(own)] * (abs(power) // 2)
        unit, whole = 1 if form.scale > 0 else -1, reduce(product, parts)
        return Sign(unit, combine((gt if is_strict(whole) else ge)(term * unit), [(1, whole), (unit, form.equation)]))

    def _nonzero(self, base: Term) -> Theorem | None:
        signed = self._factor_sign(base)
        return (
            linear.nonzero_from_sign(ne(base), signed.theorem)
            if signed and signed.strict
            else evident(ne(base), self.context)
        )

    def _factor_sign(self, base: Term) -> Sign | None:
        if base not in self._signs:
            self._signs[base] = self._signs[-base] = None
            plain = either_sign(base, self.context)
            found = Sign(*plain) if plain else None
            if not (found and found.strict) and len(base.monomials) <= MAX_COMPARED:
                found = compared(base, self) or found or self._further(base)
            self._signs[base], self._signs[-base] = found, found and Sign(-found.unit, found.theorem)
        return self._signs[base]


def _in_roots(polynomial: Term) -> Term:
    """With `r^2` for an atom whose root `r` it has too, so that `x - 2*sqrt(x) + 1` is seen to be a square."""
    for root in calls(polynomial, "exp"):
        monomial, c = root.arguments[0].monomials[0]
        inside = logged(monomial)
        plain = inside and inside.atoms and inside in (inside.atoms[0].term, -inside.atoms[0].term)
        if inside and plain and c.numerator == 1 and c.denominator <= MAX_ROOT:
            value = root.term**c.denominator * inside.monomials[0][1]
            polynomial = add(part * value**k for k, part in by_power(polynomial, inside.atoms[0]).items())
    return polynomial
