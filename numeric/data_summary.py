"""What Jupyter shows of a table, and of the data of a problem."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from proofs.language.syntax import Name
from proofs.writeup.document import Block, Paragraph, Rounded, Table, Text

if TYPE_CHECKING:
    from numeric.binding import LoadedData
    from numeric.tables.table import DataTable

SHOWN_ROWS, SHOWN_FEATURES = 5, 6


def data_table_blocks(table: DataTable) -> tuple[Block, ...]:
    count, width = table.points.shape
    headers, corner = table.features[:SHOWN_FEATURES], table.points[:SHOWN_ROWS, :SHOWN_FEATURES]
    if table.labels.size:
        headers, corner = (*headers, table.label or "label"), np.c_[corner, table.labels[:SHOWN_ROWS]]
    summary = " ".join((f"The points are {count:,} by {width:,}.", *table.notes))
    return Paragraph(summary), Table(headers, tuple(tuple(map(Rounded, row)) for row in corner.tolist()))


def loaded_data_blocks(loaded: LoadedData) -> tuple[Block, ...]:
    rows = tuple((Name(name), _value_or_shape(value)) for name, value in loaded.data.items())
    return Paragraph(" ".join(loaded.notes) or "The data are:"), Table(("Given", "Value"), rows)


def _value_or_shape(value: object) -> Text:
    shape = np.asarray(value, dtype=object).shape
    return " by ".join(f"{side:,}" for side in shape) + " entries" if shape else str(value)
