"""Read whole files: problems, and claims that come without a proof."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

from proofs.language.build import standing_for
from proofs.language.errors import InputError, Source, Span
from proofs.language.families_of_sizes import with_families_of_sizes
from proofs.language.parser import (
    declares_function,
    parse_constraint,
    parse_declaration,
    parse_definition,
    parse_expression,
    parse_signature,
)
from proofs.language.scope import Scope
from proofs.language.syntax import Declaration, Definition, Node, Problem, Sense, Setting, Signature
from proofs.language.tokens import Token, opens_operand, span_of, split_lines, tokens, whole
from proofs.language.trees import find_sizes, free_names, map_children, problem_sizes
from proofs.meaning.unfolding import check_whole_arguments, unfold
from proofs.reading.checking import check_problem
from proofs.reading.conditions import refuse_impossible, with_forced_sides
from proofs.reading.definitions import as_property, check_definition, check_order, used_definitions

_HEADINGS = (
    "title",
    "given",
    "assume",
    "define",
    "variables",
    "minimize",
    "maximize",
    "subject to",
    "notation",
)
_OTHER_SPELLINGS = {"minimise": "minimize", "maximise": "maximize"}
_MISTAKEN_HEADINGS = (
    (r"s\.\s*t\.?|st\b|such that|subject\w*|constraints?", "subject to"),
    (r"min\w*", "minimize"),
    (r"max\w*", "maximize"),
    (r"var\w*|over|unknowns?", "variables"),
    (r"givens?|data|param\w*", "given"),
    (r"assum\w*", "assume"),
    (r"let|def|definitions?|function", "define"),
)

Sections = dict[str, tuple[Span, list[Span]]]
"""For each heading, where it stands and the lines under it."""


def read_source(path: str | PathLike[str]) -> Source:
    """The text of a UTF-8 file."""
    try:
        return Source(str(path), Path(path).read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"{path}: cannot read the file: {error.strerror}") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}:{line}: this is not UTF-8 text", mend="Save the file as UTF-8.") from None


def parse_problem(text: str, name: str = "problem", sizes: Sequence[str] = ()) -> Problem:
    """The problem that `text` states. Errors refer to it by `name`. It may use `sizes` that it does not show."""
    source = Source(name, text)
    sections = _sections(source)
    variables = tuple(map(parse_declaration, _lines(sections, "variables")))
    sense: Sense = "maximize" if "maximize" in sections else "minimize"
    if sense == "maximize" and "minimize" in sections:
        raise InputError("a problem has one objective", sections[sense][0], "Keep `minimize` or `maximize`.")
    if sense not in sections:
        raise InputError(f"{name}: the problem has no objective", mend="Add a line such as `minimize c'x`.")
    objective = parse_expression(_only_line(sections, sense))
    if not variables and "variables" not in sections:
        mend = "Before this line, add `variables` and under it a declaration such as `x in R^n`."
        raise InputError("the problem has no variables", sections[sense][0], mend)
    constraints = tuple(map(parse_constraint, _lines(sections, "subject to")))
    setting = _setting(_lines(sections, "given"), _lines(sections, "assume"), variables)
    title = _title(_only_line(sections, "title")) if "title" in sections else None
    notation = tuple(map(parse_notation, _lines(sections, "notation")))
    problem = Problem(setting, variables, sense, objective, constraints, title, notation, span=whole(source))
    return completed(problem, _definitions(_lines(sections, "define"), setting.functions), sizes)


def completed(problem: Problem, definitions: Sequence[Definition] = (), sizes: Sequence[str] = ()) -> Problem:
    """A problem as it was typed, with its definitions unfolded and its sizes found, once it has passed each check."""
    typed, problem = problem, _unfolded(problem, definitions)
    undeclared = set(free_names(problem)) - {each.name for each in (*problem.setting.givens, *problem.variables)}
    found = dict.fromkeys([*problem_sizes(problem), *(size for size in sizes if size in undeclared)])
    problem = replace(problem, setting=replace(problem.setting, sizes=tuple(found)))
    _check_definitions(definitions, problem)
    check_problem(problem)
    check_whole_arguments(typed, Scope.of(problem), definitions)
    refuse_impossible(problem)
    return with_forced_sides(problem)


def _definitions(lines: Iterable[Span], functions: Sequence[Signature]) -> list[Definition]:
    if plain := next((each for each in functions if not each.convex or len(each.spaces) > 1), None):
        mend = f"Write `{plain.name}: R^n -> R, convex`."
        raise InputError("a problem's given function is convex, and has one argument", plain.span, mend)
    definitions = list(map(standing_for, functions))
    for definition in map(parse_definition, lines):
        check_order(definition, definitions)
        definitions.append(as_property(definition, definitions))
    return definitions


def _unfolded(problem: Problem, definitions: Sequence[Definition]) -> Problem:
    """The problem with no defined name left in it, and with the definitions that it used in its setting."""

    scope = Scope(declarations={each.name: each for each in (*problem.setting.givens, *problem.variables)})

    def line(node: Node) -> Node:
        return map_children(node, line) if isinstance(node, Setting) else unfold(node, definitions, scope)

    plain = map_children(problem, line)
    return replace(plain, setting=replace(plain.setting, definitions=used_definitions([problem], definitions)))


def _check_definitions(definitions: Sequence[Definition], problem: Problem) -> None:
    labels = {constraint.label for constraint in problem.constraints}
    for position, definition in enumerate(definitions):
        if definition.name in labels:
            raise InputError(f"`{definition.name}` is already in use", definition.span, "Choose another name.")
        check_definition(definition, Scope.of(problem), definitions[:position])


def _setting(given: Sequence[Span], assume: Iterable[Span], variables: Sequence[Declaration]) -> Setting:
    """The lines of `given` and `assume`, unchecked."""
    givens = with_families_of_sizes(
        [parse_declaration(line) for line in given if not declares_function(line)], variables
    )
    functions = tuple(map(parse_signature, filter(declares_function, given)))
    assumptions = tuple(map(parse_constraint, assume))
    return Setting(find_sizes([*givens, *functions, *assumptions]), givens, assumptions, functions=functions)


def parse_notation(line: Span) -> tuple[str, str]:
    """`name = "how it prints"`."""
    match tokens(line):
        case [Token("name", name), Token("sign", "=" | ":") | Token("name", "as"), Token("string", printed)]:
            return name, printed
    raise InputError("expected a name and how it prints", line, 'Write it as xistar = "xi^*".')


def _title(line: Span) -> str:
    match tokens(line):
        case [Token("string", title)]:
            return title
    raise InputError("a title is one text in quotation marks", line, 'Write title "Ridge regression".')


def _lines(sections: Sections, heading: str) -> list[Span]:
    return sections[heading][1] if heading in sections else []


def _only_line(sections: Mapping[str, tuple[Span, list[Span]]], heading: str) -> Span:
    place, lines = sections[heading]
    if not lines:
        raise InputError(f"nothing follows `{heading}`", place)
    if len(lines) > 1:
        mend = "To go on with a line, end it with the operator. Anything else needs a heading, such as `subject to`."
        raise InputError(f"`{heading}` takes one line, and this is another", lines[1], mend)
    return lines[0]


def _sections(source: Source) -> Sections:
    sections: Sections = {}
    current = None
    for words in split_lines(source):
        line = span_of(words)
        heading, rest = _heading(words, current)
        if heading is not None:
            if heading in sections and heading != "define":
                raise InputError(f"this is a second `{heading}`", words[0].span, "Join it with the first.")
            sections.setdefault(current := heading, (words[0].span, []))
        else:
            _refuse_mistaken_heading(line, words, current)
        if current is None or (heading is None and current == "title"):
            raise InputError("this line is under no heading", line, f"The headings are {', '.join(_HEADINGS)}.")
        if rest:
            sections[current][1].append(span_of(rest))
    return sections


def _heading(words: list[Token], current: str | None) -> tuple[str | None, list[Token]]:
    """The heading that a line opens with, if any, and the rest of the line."""
    length = 2 if words[0].text == "subject" else 1
    heading, rest = " ".join(word.text for word in words[:length]), words[length:]
    heading = _OTHER_SPELLINGS.get(heading, heading)
    if words[0].kind != "name" or heading not in _HEADINGS:
        return None, words
    if len(rest) == 1 and rest[0].is_mark(":"):
        return heading, []
    if not rest or rest[0].kind not in ("sign", "keyword"):
        return heading, rest
    # Before an operator, the word is a name, unless an objective or a claim starts with that sign.
    opens_formula = heading in ("minimize", "maximize", "claim") and rest[0].text not in ("in", "[", "<", ">", "=")
    opens_formula |= opens_operand(rest) and (heading == "subject to" or current == "given")
    if opens_formula or (rest[0].is_mark("-", "(") and current != heading and heading != "notation"):
        return heading, rest[1:] if rest[0].is_mark(":") else rest
    return None, words


def _refuse_mistaken_heading(line: Span, words: list[Token], current: str | None) -> None:
    second = words[1] if len(words) > 1 else None
    stands_apart = second is None or second.kind in ("name", "number", "other") or line.text.endswith(":")
    if not stands_apart or (second is None and current in ("minimize", "maximize", "claim") and len(line.text) < 2):
        return
    for pattern, heading in (*((re.escape(heading), heading) for heading in _HEADINGS), *_MISTAKEN_HEADINGS):
        if slip := re.match(rf"(?i)({pattern})(?!\w)", line.text):
            place = Span(line.source, line.start, line.start + slip.end())
            raise InputError(f"there is no heading `{place.text}`", place, f"Write `{heading}`.")
