"""The one reader of tables: delimited text, workbooks and LIBSVM's sparse format."""

from numeric.tables.reader import read_table
from numeric.tables.table import DataTable, TableOptions, table_from_arrays

__all__ = ["DataTable", "TableOptions", "read_table", "table_from_arrays"]
