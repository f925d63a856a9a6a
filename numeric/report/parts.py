"""The parts of a report, and the account of them with which it ends."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from proofs.parallel import Progress, Workers
from proofs.writeup.citations import citation_marks, citation_table
from proofs.writeup.document import Block, Document, Figure, Heading, Paragraph, Scope, Table, Text
from proofs.writeup.preparation import Detail, contents

if TYPE_CHECKING:
    from numeric.tables.options import TableOptions

T = TypeVar("T")
Verdict = Literal["proved", "refuted", "undecided"]
Target = str | os.PathLike[str]


@dataclass(frozen=True)
class Request:
    """How the numbers of a report are to be found, and how much is to be shown."""

    data: Target | None = None
    settings: Sequence[str] = ()
    table: TableOptions | None = None
    trials: int = 20
    seed: int = 0
    detail: Detail = "normal"
    progress: Progress | None = None
    variables: str = ""
    given: Sequence[str] = ()
    drawings: tuple[Literal["pdf", "svg"], ...] = ()
    """The formats in which the figures will be wanted. With none, each is drawn when a printer asks for it."""
    pool: Workers = field(default_factory=Workers)

    def start(self, work: Callable[..., T], *arguments: Any) -> Callable[[], T]:
        """Have the pool call `work(request, *arguments)`. The function returned waits for that."""
        return self.pool.start(partial(_with_progress, work, replace(self, pool=Workers(), progress=None), arguments))

    def draw(self, blocks: tuple[Block, ...]) -> None:
        """Draw their figures while the workers are busy. So only this process imports Matplotlib."""
        for figure in (each for each in contents(blocks) if isinstance(each, Figure)):
            for format in self.drawings:
                figure.draw(format)

    @property
    def has_data(self) -> bool:
        return self.data is not None or bool(self.settings)

    @property
    def has_numbers(self) -> bool:
        """Whether there is anything to confirm a result on."""
        return self.has_data or self.trials != 0


def _with_progress(work: Callable[..., T], request: Request, arguments: Sequence[Any], progress: Progress | None) -> T:
    return work(replace(request, progress=progress), *arguments)


@dataclass(frozen=True)
class Standing:
    """One line of the closing table."""

    what: Text
    proof: Literal["proved", "refuted", "undecided", "none"]
    cited: tuple[str, ...]
    numbers: str
    """The verdict of the numeric confirmation, or a few words on it."""


@dataclass(frozen=True)
class Part:
    title: str
    blocks: tuple[Block, ...]
    entries: tuple[Standing, ...]


def verdict_of(parts: Sequence[Part]) -> Verdict:
    found = {word for part in parts for entry in part.entries for word in (entry.proof, entry.numbers)}
    return "refuted" if "refuted" in found else "undecided" if "undecided" in found else "proved"


def assemble(parts: Sequence[Part], cited: Sequence[str], title: str, opening: tuple[Block, ...] = ()) -> Document:
    """One part is the whole document, and its own headings are the sections."""
    entries = [entry for part in parts for entry in part.entries]
    cited = tuple(dict.fromkeys((*cited, *(name for entry in entries for name in entry.cited))))
    account = (Heading("What is proved, cited and only confirmed"), *_account(entries, cited))
    if len(parts) == 1:
        return Document(parts[0].title, (*_promoted(parts[0].blocks), *account))
    body = (block for part in parts for block in (Heading(part.title), *part.blocks))
    return Document(title, (*opening, *body, *account))


def _promoted(blocks: tuple[Block, ...]) -> tuple[Block, ...]:
    return tuple(
        Heading(block.text)
        if isinstance(block, Heading)
        else replace(block, body=_promoted(block.body))
        if isinstance(block, Scope)
        else block
        for block in blocks
    )


def _account(entries: Sequence[Standing], cited: Sequence[str]) -> tuple[Block, ...]:
    meaning = Paragraph(
        "A result is proved if the kernel has checked it for all sizes and data, from its hypotheses and the theorems "
        "that it cites. A confirmation is a test on particular numbers, which could have refuted it."
    )
    rows = tuple((entry.what, _standing(entry), _marks(entry, cited), entry.numbers) for entry in entries)
    table = Table(
        ("Result", "Standing", "Cites", "Numbers"), rows, "What is proved, what it cites, and what is only confirmed."
    )
    return meaning, *citation_table(cited), table


def _standing(entry: Standing) -> str:
    if (entry.proof, entry.numbers) == ("undecided", "refuted"):
        return "refuted"
    if entry.proof == "none":
        return entry.numbers if entry.numbers in ("refuted", "undecided") else "only confirmed"
    return "only confirmed" if (entry.proof, entry.numbers) == ("undecided", "confirmed") else entry.proof


def _marks(entry: Standing, cited: Sequence[str]) -> str:
    return citation_marks(entry.cited, cited) or ("nothing" if entry.proof == "proved" else "")
