"""Splits the rows of a CSV file into columns, with pandas, and finds a row's line again."""

import contextlib
import itertools
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from statrl_cli.core.arrays import Array
from statrl_cli.core.errors import InputError
from statrl_cli.inputs.codes import Coder
from statrl_cli.inputs.header import NOT_UTF8, Header

SAMPLED_ROWS = 100
CELLS_A_BATCH = 2**19
SHORT = np.dtype("S8")  # cells that fit are compared as integers, and never become Python strings
SKIPPED = np.dtype("S1")


def _tidied(cell: str) -> str:
    """An accent is one label whether it was typed as one character or two."""
    return unicodedata.normalize("NFC", cell.strip())


@dataclass(frozen=True)
class Texts:
    """A code for each row, and the distinct cells in order of appearance, so that each is checked once."""

    codes: Array
    cells: list[str]

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, row: int) -> str:
        return self.cells[self.codes[row]]

    def by_row(self, by_cell: Sequence[Any], dtype: type) -> Array:
        return np.array(by_cell, dtype).take(self.codes, mode="clip")

    def equal_to(self, text: str) -> Array:
        return self.by_row([cell == text for cell in self.cells], bool)

    def only(self, rows: Array) -> Self:
        codes, kept = pd.factorize(self.codes[rows])
        return type(self)(codes, [self.cells[code] for code in kept])


class _Column:
    """Gathers a column's batches. Short cells are coded at once, while they are still in the cache."""

    def __init__(self, kind: Any, expected: int) -> None:
        self.kind, self.coder, self.count = kind, Coder(), 0
        self.cells = np.empty(expected, np.int32 if kind is SHORT else kind)

    def add(self, batch: Array) -> None:
        first, self.count = self.count, self.count + len(batch)
        if self.count > len(self.cells):
            self.cells = np.resize(self.cells, self.count + self.count // 2)
        self.cells[first : self.count] = (
            self.coder.codes(np.asarray(batch, SHORT)) if self.kind is SHORT else batch
        )

    def whole(self) -> Any:
        joined = self.cells[: self.count]
        if self.kind is object:
            codes, cells = pd.factorize(joined)
            return Texts(codes, [_tidied(cell) for cell in cells])
        if self.kind is not SHORT:
            return joined
        packed = self.coder.distinct.view(SHORT).tolist()
        if max(map(len, packed)) == SHORT.itemsize:
            raise OverflowError("a cell may have been cut short")
        return Texts(joined, [_tidied(cell.decode()) for cell in packed])


class RawRows:
    """Those with data in the `used` columns: no blank row, nor the header again where files were joined."""

    def __init__(self, header: Header, used: Sequence[int]) -> None:
        self.header, self.used = header, used
        self._sample = [cells for _, cells in itertools.islice(self._records(), SAMPLED_ROWS)]
        if not self._sample:
            raise header.error("there are no rows below the header")
        self._named = max(k for k, name in enumerate(header.names) if name) + 1
        self._width = max(len(header.names), *map(len, self._sample))

    def _records(self) -> Iterator[tuple[int, list[str]]]:
        names = [self.header.names[k] for k in self.used]
        for line, cells in self.header.records():
            used = [cells[k] if k < len(cells) else "" for k in self.used]
            if any(used) and used != names:
                yield line, cells

    def line_of(self, row: int) -> int | None:
        return next(itertools.islice(self._records(), row, None), (None,))[0]

    def _ragged(self) -> InputError:
        name, line = self.header.file_name, self.header.line
        for line, cells in self.header.records():
            if len(cells) > self._width or any(cells[self._named :]):
                return InputError(
                    f"{name}, line {line}: {len(cells)} cells, but the header has {self._named}; "
                    f"put quotes around a cell that holds '{self.header.separator}'"
                )
        return InputError(f"{name}, line {line}: a quote is never closed")

    def _batches(self, kinds: dict[int, Any]) -> Iterator[pd.DataFrame]:
        options: dict[str, Any] = {"na_filter": False, "skipinitialspace": True, "low_memory": False}
        rows = max(CELLS_A_BATCH // self._width, 1)
        try:
            stream, names = self.header.rows(), range(self._width)
            with pd.read_csv(
                stream, sep=self.header.separator, names=names, dtype=kinds, chunksize=rows, **options
            ) as batches:
                yield from batches
        except UnicodeDecodeError as error:
            raise InputError(f"{self.header.file_name} {NOT_UTF8}") from error
        except pd.errors.ParserError as error:
            raise self._ragged() from error

    def _parse(self, types: dict[int, Any]) -> dict[int, Any]:
        """The used columns, as text unless they have a type."""
        spare = range(self._named, self._width)
        kinds = (
            dict.fromkeys(range(self._width), SKIPPED) | dict.fromkeys([*self.used, *spare], object) | types
        )
        row_bytes = np.mean([sum(map(len, cells)) + len(cells) for cells in self._sample])
        columns = {
            k: _Column(kinds[k], int(len(self.header.content) / row_bytes)) for k in [*self.used, *spare]
        }
        for batch in self._batches(kinds):
            if not isinstance(
                batch.index, pd.RangeIndex
            ):  # pandas makes an index of a first row's extra cells
                raise self._ragged()
            for k, column in columns.items():
                column.add(batch[k].to_numpy())
        if any(any(columns.pop(k).whole().cells) for k in spare):
            raise self._ragged()
        return {k: columns.pop(k).whole() for k in self.used}

    def _quick_types(self, numbers: Sequence[int], keys: Sequence[int]) -> dict[int, Any]:
        def sampled(position: int) -> Iterator[str]:
            return (cells[position] for cells in self._sample if position < len(cells))

        types: dict[int, Any] = {
            k: SHORT for k in self.used if all(len(cell.encode()) < SHORT.itemsize - 1 for cell in sampled(k))
        }
        types |= {k: np.int64 for k in keys if all(cell.isdigit() for cell in sampled(k))}
        return types | dict.fromkeys(numbers, np.float64)

    def read(self, numbers: Sequence[int], keys: Sequence[int]) -> dict[int, Any]:
        """Arrays for `numbers` and `keys` if pandas can convert them all; otherwise every column is Texts."""
        if numbers and self.header.separator == ",":
            with contextlib.suppress(ValueError, OverflowError), np.errstate(invalid="ignore"):
                return self._parse(self._quick_types(numbers, keys))
        columns = self._parse({})
        blank = np.logical_and.reduce([column.equal_to("") for column in columns.values()])
        repeated = np.logical_and.reduce(
            [column.equal_to(self.header.names[k]) for k, column in columns.items()]
        )
        kept = ~(blank | repeated)
        if not kept.any():
            raise self.header.error("there are no rows below the header")
        return columns if kept.all() else {k: column.only(kept) for k, column in columns.items()}
