"""Splits the rows of a CSV file into columns, with pandas, and finds a row's line again."""

import contextlib
import itertools
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from statrl_cli.arrays import Array
from statrl_cli.errors import InputError
from statrl_cli.inputs.header import NOT_UTF8, Header

SAMPLED_ROWS = 200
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

    @classmethod
    def of(cls, column: Array, short: bool) -> Self:
        if not short:
            codes, cells = pd.factorize(column)
            return cls(codes, [_tidied(cell) for cell in cells])
        codes, packed = pd.factorize(np.ascontiguousarray(column, SHORT).view(np.uint64), size_hint=1024)
        cells = packed.view(SHORT).tolist()
        if max(map(len, cells)) == SHORT.itemsize:
            raise OverflowError("a cell may have been cut short")
        return cls(codes, [_tidied(cell.decode()) for cell in cells])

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


class Rows:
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

    def _parse(self, types: dict[int, Any]) -> dict[int, Any]:
        """The used columns, as text unless they have a type."""
        spare = range(self._named, self._width)
        kinds = (
            dict.fromkeys(range(self._width), SKIPPED) | dict.fromkeys([*self.used, *spare], object) | types
        )
        try:
            frame = pd.read_csv(
                self.header.rows(),
                sep=self.header.separator,
                names=range(self._width),
                dtype=kinds,
                na_filter=False,
                skipinitialspace=True,
            )
        except UnicodeDecodeError as error:
            raise InputError(f"{self.header.file_name} {NOT_UTF8}") from error
        except pd.errors.ParserError as error:
            raise self._ragged() from error
        # pandas makes an index of leading cells when a first row has too many
        if not isinstance(frame.index, pd.RangeIndex) or any(
            any(Texts.of(frame[k].to_numpy(), False).cells) for k in spare
        ):
            raise self._ragged()
        columns = {k: frame.pop(k).to_numpy() for k in self.used}
        for k in self.used:
            if kinds[k] is object or kinds[k] is SHORT:
                columns[k] = Texts.of(columns[k], kinds[k] is SHORT)
        return columns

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
