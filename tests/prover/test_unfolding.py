"""Unfolding agrees with calling each definition as a function, whichever names are shadowed."""

import random

from proofs.language.parser import parse_expression
from proofs.language.scope import Scope
from proofs.language.syntax import Add, Call, Declaration, Definition, Fold, Multiply, Name, Number, Range, Subscript
from proofs.meaning.unfolding import unfold
from proofs.reading.evaluation import evaluate

GIVENS = {"i": 2, "j": 3, "k": 5}
NAMES = [*GIVENS, "c"]


def random_text(generator, depth, forms):
    if depth == 0:
        return generator.choice([*GIVENS, *(["c"] if "c" in forms else []), "1"])
    form = generator.choice(["(@ + @)", "(@*@)", "sum(@ for ? in 1..2)", "sum(@ for ? in @..2)", *forms])
    while "@" in form:
        form = form.replace("@", random_text(generator, generator.randrange(depth), forms), 1)
    return form.replace("?", generator.choice(NAMES))


def called(expr, local, definitions):
    """The value, where each definition sees the givens and its own parameters and nothing else."""
    match expr:
        case Number(value):
            return int(value)
        case Name(name) if name in local or name in GIVENS:
            return (GIVENS | local)[name]
        case Name(name):
            return called(definitions[name].body, {}, definitions)
        case Add(terms):
            return sum(called(term, local, definitions) for term in terms)
        case Multiply(left, right):
            return called(left, local, definitions) * called(right, local, definitions)
        case Fold(_, body, [Range(index, low, _)]):
            indices = range(called(low, local, definitions), 3)
            return sum(called(body, local | {index: value}, definitions) for value in indices)
        case Call(name, arguments) | Subscript(Name(name), arguments):
            names = [each.name for each in definitions[name].parameters] + [r.index for r in definitions[name].ranges]
            values = [called(argument, local, definitions) for argument in arguments]
            return called(definitions[name].body, dict(zip(names, values, strict=True)), definitions)


def test_unfolding_captures_no_name():
    generator = random.Random(0)
    scope = Scope().declare(*(Declaration(name, whole=True) for name in GIVENS))
    for _ in range(300):
        forms, one = ["c", "f(@, @)", "z[@]", "g(@)"], Number(1)
        bodies = [parse_expression(random_text(generator, 2 + (k == 4), forms[:k])) for k in range(5)]
        definitions = {
            "c": Definition("c", bodies[0]),
            "f": Definition("f", bodies[1], tuple(map(Declaration, generator.sample(NAMES, 2)))),
            "z": Definition("z", bodies[2], ranges=(Range(generator.choice(NAMES), one, one),)),
            "g": Definition("g", bodies[3], (Declaration(generator.choice(NAMES)),)),
        }
        unfolded = unfold(bodies[4], list(definitions.values()))
        assert evaluate(unfolded, GIVENS, scope) == called(bodies[4], {}, definitions)
