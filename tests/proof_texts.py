"""Check a proof that a test writes out. A comment `# here` marks the line that must be blamed."""

from textwrap import dedent

import pytest

from proofs.language.errors import InputError, Source
from proofs.library.targets import prove_text
from proofs.prover.definitions import plain_form
from proofs.prover.reader import parse_proofs


def parse_claim(text, name="claim"):
    """The setting and the statement of a text's one claim, whose hypotheses are all comparisons."""
    (claim,) = parse_proofs(Source(name, text)).claims
    setting, others, statement = plain_form(claim)
    assert not others
    return setting, statement


def results(text):
    return prove_text(dedent(text), "test.proof").results


def verdicts(text):
    return [result.verdict for result in results(text)]


def marked_line(text):
    (line,) = [number for number, line in enumerate(text.split("\n"), 1) if line.endswith("# here")]
    return line


def stopped(text):
    """The last result, whose proof must stop at the marked line."""
    result = results(text)[-1]
    assert result.verdict != "proved"
    assert result.theorem is None
    assert result.failure.line == marked_line(text), result.failure.cause
    return result


def refused(text):
    """The message of the error that the marked line must raise."""
    with pytest.raises(InputError) as caught:
        results(text)
    assert caught.value.span.line == marked_line(text), str(caught.value)
    return str(caught.value)
