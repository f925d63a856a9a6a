import pytest

from numeric.tables.options import TableOptions
from numeric.tables.reader import read_table


@pytest.fixture
def read(tmp_path):
    def read(text, target="classes", name="data [1].csv", **options):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_table(tmp_path / name, TableOptions(**options), target=target)

    return read
