"""The names that can be used at one place, and what is known there."""

from __future__ import annotations

import difflib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache

from proofs.language.build import statement_of
from proofs.language.errors import InputError
from proofs.language.syntax import Declaration, Name, Problem, Range, Setting, Statement
from proofs.language.trees import Binder, bound_name, free_names


@dataclass(frozen=True)
class Scope:
    """Sizes, declared names and indices. A later name hides an earlier one that is spelled the same."""

    sizes: tuple[str, ...] = ()
    declarations: Mapping[str, Declaration] = field(default_factory=dict)
    indices: Mapping[str, Range] = field(default_factory=dict)
    history: tuple[Binder | Statement, ...] = ()
    """Everything that was declared or assumed, in order."""
    givens: frozenset[str] = frozenset()
    limits: bool = True
    """A perspective has its limit at the edge of its domain, as in a problem. In a claim it has no value there."""

    @staticmethod
    def of(subject: Problem | Setting) -> Scope:
        """The scope of a setting, or of a problem's objective."""
        if isinstance(subject, Problem):
            return replace(Scope.of(subject.setting), limits=True).declare(*subject.variables)
        scope = Scope(subject.sizes, givens=frozenset(given.name for given in subject.givens), limits=False)
        return scope.declare(*subject.givens).assume(*map(statement_of, subject.assumptions))

    def declare(self, *binders: Binder) -> Scope:
        declarations, indices = dict(self.declarations), dict(self.indices)
        for binder in binders:
            name = bound_name(binder)
            if name in self.sizes or name in declarations or name in indices:
                _refuse_to_hide_a_size(binder, declarations)
                declarations.pop(name, None)
                indices.pop(name, None)
            if isinstance(binder, Range):
                indices[name] = binder
            else:
                declarations[name] = binder
        return Scope(self.sizes, declarations, indices, (*self.history, *binders), self.givens, self.limits)

    def assume(self, *statements: Statement) -> Scope:
        return replace(self, history=(*self.history, *statements))

    @property
    def names(self) -> set[str]:
        return {*self.sizes, *self.declarations, *self.indices}

    def declaration(self, name: Name) -> Declaration:
        """What a name stands for. A size or an index is a whole scalar."""
        if name.text in self.declarations:
            return self.declarations[name.text]
        if name.text in self.indices or name.text in self.sizes:
            return _whole(name.text)
        raise InputError(f"`{name.text}` is not declared", name.span, self._mend(name.text))

    def _mend(self, text: str) -> str:
        stem, _, index = text.rpartition("_")
        if stem in self.declarations and index in self.indices:
            return f"Did you mean {stem}[{index}]?"
        names = sorted(self.names)
        same = [name for name in names if name.lower().replace("_", "") == text.lower().replace("_", "")]
        pairs = [f"{name}*{text.removeprefix(name)}" for name in names if text.removeprefix(name) in names]
        if near := same or pairs or difflib.get_close_matches(text, names, 1, 0.7):
            return f"Did you mean `{near[0]}`?"
        if text in ("i", "j", "k", "l"):
            return f"An index needs a range, such as `for {text} in 1..n`."
        advice = {
            "I": "The identity matrix is eye(n).",
            "e": "Write e^t as exp(t).",
            "not": "Put what it denies in brackets: not (-t > 0).",
        }
        return advice.get(text, f"Declare it, as in `{text} in R`.")


@lru_cache(maxsize=256)
def _whole(name: str) -> Declaration:
    return Declaration(name, whole=True)


def _refuse_to_hide_a_size(binder: Binder, declarations: Mapping[str, Declaration]) -> None:
    """Shapes are expressions, so a name that one of them uses must keep its meaning."""
    name = bound_name(binder)
    for declaration in declarations.values():
        if name in free_names(Declaration(declaration.name, declaration.ranges, declaration.shape)):
            raise InputError(f"`{name}` is already a size of `{declaration.name}`", binder.span, "Choose another name.")
