"""Claims written one to a line, as kernel goals."""

from proof_texts import parse_claim

from proofs.kernel import all_of
from proofs.meaning.definedness import defined
from proofs.meaning.lowering import Environment, hypotheses, lower_statement


def lowered(line):
    """The hypotheses and the goal, definedness included, of `givens | assumptions | claim`."""
    given, assumed, claim = (part.strip().replace(";", "\n") for part in line.replace("@", " for i in 1..n").split("|"))
    setting, statement = parse_claim(
        f"given\n{given}\n" + (f"assume\n{assumed}\n" if assumed else "") + f"claim {claim}"
    )
    environment = Environment.of(setting)
    return hypotheses(setting, environment), all_of(
        defined(statement, environment), lower_statement(statement, environment)
    )
