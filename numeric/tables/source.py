"""The bytes and the lines of a table's file, which is read more than once."""

from __future__ import annotations

import bz2
import gzip
import io
import lzma
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from proofs.language.errors import InputError

HELD_BYTES = 20_000_000
DECOMPRESSORS: dict[str, Callable[[IO[bytes]], Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


class TableFile:
    """A pipe or a small file is held in memory. A large file is opened for each pass, and must stay as it was."""

    def __init__(self, path: Path, encoding: str) -> None:
        self.path, self.encoding = path, encoding
        self._decompress = DECOMPRESSORS.get(path.suffix.lower())
        self.suffix = Path(path.stem if self._decompress else path.name).suffix.lower()
        with self._errors():
            self._held = None if path.is_file() and path.stat().st_size > HELD_BYTES else path.read_bytes()
            self._modified = path.stat().st_mtime_ns

    def content(self) -> bytes:
        with self._opened() as file:
            return file.read()

    @contextmanager
    def text(self) -> Iterator[IO[str]]:
        """From after any byte-order mark."""
        with self._opened() as file, io.TextIOWrapper(file, self.encoding) as text:
            if text.read(1) != "\ufeff":
                text.seek(0)
            yield text

    def lines(self) -> Iterator[str]:
        with self.text() as text:
            yield from text

    @contextmanager
    def _opened(self) -> Iterator[IO[bytes]]:
        with self._errors():
            if self._held is None and self.path.stat().st_mtime_ns != self._modified:
                raise InputError(f"{self.path}: the file has changed since it was read", mend="Read it again.")
            with self.path.open("rb") if self._held is None else io.BytesIO(self._held) as file:
                yield self._decompress(file) if self._decompress else file

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
            cause = getattr(error, "strerror", None) or error
            raise InputError(f"{self.path}: cannot read the file: {cause}") from error
        except LookupError as error:
            raise InputError(f"there is no text encoding called {self.encoding!r}") from error
        except UnicodeError as error:
            raise InputError(
                f"{self.path}: the file is not text in the encoding {self.encoding}",
                mend="Save it as CSV UTF-8 or as .xlsx. If it is text, you can name its encoding instead, "
                "such as --encoding cp1252 or --encoding utf-16.",
            ) from error
