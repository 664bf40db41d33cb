"""The one reader of users' CSV files. Labels stay text, and every fault names its line."""

import contextlib
import itertools
import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from statrl_cli.arrays import Array
from statrl_cli.errors import InputError, unknown
from statrl_cli.inputs.cells import unguard
from statrl_cli.inputs.header import NOT_UTF8, Header
from statrl_cli.inputs.numbers import decimal_mark, readings, resolve, why_not_a_number

_FLAGS = {
    **dict.fromkeys(("1", "1.0", "1,0", "true", "t", "yes", "y"), 1),
    **dict.fromkeys(("0", "0.0", "0,0", "false", "f", "no", "n"), 0),
}


class Table:
    """The rows below a header. Columns are given by position, and are read as `texts` or as `numbers`.

    `keys` only tell rows apart, so they may be read as either. Text is kept as a code for each row and a
    list of the distinct texts, which are then all that is cleaned and checked.
    """

    def __init__(
        self, header: Header, texts: Sequence[int], numbers: Sequence[int], keys: Sequence[int] = ()
    ) -> None:
        self.header, self._used = header, [*texts, *numbers, *keys]
        if len(set(self._used)) < len(self._used):
            twice = max(self._used, key=self._used.count)
            raise header.error(f"the column '{header.names[twice]}' cannot serve two purposes")
        first = next(self._rows(), (0, []))[1]
        if not first:
            raise header.error("there are no rows below the header")
        self._named = max(k for k, name in enumerate(header.names) if name) + 1
        self._width = max(len(header.names), len(first))
        integers = [key for key in keys if key < len(first) and first[key].isdigit()]
        self._columns = self._read({**dict.fromkeys(numbers, "float64"), **dict.fromkeys(integers, "int64")})
        for spare in range(self._named, self._width):
            codes, cells = self._texts(spare)
            if (cells != "")[codes].any():
                raise self._ragged()
        self._numbers = self._parse_numbers(numbers)

    def __len__(self) -> int:
        return len(self._columns[self._used[0]])

    def _is_row(self, cells: list[str]) -> bool:
        """Blank rows, and the header again where files were joined, hold no data."""
        used = [cells[k] if k < len(cells) else "" for k in self._used]
        return any(used) and used != [self.header.names[k] for k in self._used]

    def _rows(self) -> Iterator[tuple[int, list[str]]]:
        return (record for record in self.header.records() if self._is_row(record[1]))

    def place(self, row: int) -> str:
        line = next(itertools.islice(self._rows(), row, None), (None,))[0]
        return f"{self.header.file_name}, " + (f"line {line}" if line else f"row {row + 1}")

    def error(self, row: Any, message: str) -> InputError:
        return InputError(f"{self.place(int(row))}: {message}")

    def _ragged(self) -> InputError:
        name, line = self.header.file_name, self.header.line
        for line, cells in self.header.records():
            if len(cells) > self._width or any(cells[self._named :]):
                return InputError(
                    f"{name}, line {line}: {len(cells)} cells, but the header has {self._named}; "
                    f"put quotes around a cell that holds '{self.header.separator}'"
                )
        return InputError(f"{name}, line {line}: a quote is never closed")

    def _frame(self, types: dict[int, str]) -> dict[int, Any]:
        kinds: dict[Any, Any] = {k: "S1" for k in range(self._named) if k not in self._used}
        kinds = {**dict.fromkeys(range(self._width), "category"), **kinds, **types}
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
        if not isinstance(frame.index, pd.RangeIndex):  # pandas makes an index of cells that have no column
            raise self._ragged()
        return {k: frame[k].to_numpy() if k in types else frame[k].array for k in frame}

    def _read(self, types: dict[int, str]) -> dict[int, Any]:
        """pandas converts plain numbers fast. If a cell is anything else, all are read as text."""
        if types and self.header.separator == ",":
            with contextlib.suppress(ValueError, OverflowError), np.errstate(invalid="ignore"):
                return self._frame(types)
        self._columns = self._frame({})
        blank = repeated = np.ones(len(self), bool)
        for position in self._used:
            codes, cells = self._texts(position)
            blank = blank & (cells == "")[codes]
            repeated = repeated & (cells == self.header.names[position])[codes]
        kept = ~(blank | repeated)
        if not kept.any():
            raise self.header.error("there are no rows below the header")
        read = [*self._used, *range(self._named, self._width)]
        if kept.all():
            return self._columns
        return {k: self._columns[k][kept].remove_unused_categories() for k in read}

    def _texts(self, position: int) -> tuple[Array, Array]:
        column = self._columns[position]
        return column.codes, np.array([text.strip() for text in column.categories.tolist()], object)

    def _parse_numbers(self, positions: Sequence[int]) -> dict[int, Array]:
        texts = {k: self._texts(k) for k in positions if not isinstance(self._columns[k], np.ndarray)}
        read = {k: [readings(unguard(cell)) for cell in cells] for k, (_, cells) in texts.items()}
        mark, commas = decimal_mark(itertools.chain(*read.values())), self.header.separator == ","
        parsed = {k: self._columns[k] for k in positions}
        for k, (codes, cells) in texts.items():
            parsed[k] = np.array([resolve(cell, *two, mark, commas) for cell, two in zip(cells, read[k])])[
                codes
            ]
        return parsed

    def cell(self, row: Any, position: int) -> str:
        return str(self._columns[position][int(row)]).strip()

    def _refuse(self, position: int, wrong: Array, complaint: Any) -> None:
        """Raise an error for the first wrong row, with what `complaint` says of its cell."""
        if wrong.any():
            row = wrong.argmax()
            raise self.error(row, f"{self.header.names[position]} {complaint(self.cell(row, position))}")

    def numbers(self, position: int, unneeded: Array | None = None) -> Array:
        """Finite numbers. In `unneeded` rows anything else is read as NaN."""
        wrong = ~np.isfinite(self._numbers[position])
        self._refuse(position, wrong if unneeded is None else wrong & ~unneeded, why_not_a_number)
        return self._numbers[position]

    def probabilities(self, position: int) -> Array:
        chances = self.numbers(position)
        wrong = (chances < 0) | (chances > 1 + 1e-9)
        self._refuse(position, wrong, lambda cell: f"{cell} is not between 0 and 1")
        return chances

    def flags(self, position: int) -> Array:
        codes, cells = self._texts(position)
        flags = np.array([_FLAGS.get(cell.lower(), 2) for cell in cells], np.uint8).take(codes)
        self._refuse(position, flags == 2, lambda cell: f"must be 0, 1, true or false, not '{cell[:40]}'")
        return flags.view(bool)

    def keys(self, position: int) -> Array:
        """Integers that are equal where the cells are."""
        column = self._columns[position]
        return column if isinstance(column, np.ndarray) else self.indices(position, self.labels(position))

    def _labels(self, position: int) -> tuple[Array, list[str]]:
        codes, cells = self._texts(position)
        return codes, [unguard(cell) for cell in cells]

    def labels(self, *positions: int) -> list[str]:
        """The distinct labels in these columns, in no particular order."""
        return [label for label in dict.fromkeys(x for k in positions for x in self._labels(k)[1]) if label]

    def labels_in_order(self, *positions: int) -> list[str]:
        """The distinct labels as they first appear, in one column after another."""
        columns = [self._labels(k) for k in positions]
        ordered = (labels[code] for codes, labels in columns for code in pd.unique(codes))
        return [label for label in dict.fromkeys(ordered) if label]

    def lookup(self, position: int, labels: Any) -> Array:
        """Where each row's label is among these, or -1."""
        codes, cells = self._labels(position)
        places = {label: place for place, label in enumerate(np.asarray(labels, object).tolist())}
        return np.array([places.get(cell, -1) for cell in cells], np.int32).take(codes)

    def indices(self, position: int, labels: Any, unneeded: Array | None = None) -> Array:
        """The same, but every label must be there. In `unneeded` rows any other gives -1."""
        found = self.lookup(position, labels)
        wrong = found < 0 if unneeded is None else (found < 0) & ~unneeded
        if wrong.any():
            name, cell = self.header.names[position], self.cell(wrong.argmax(), position)
            raise self.error(wrong.argmax(), str(unknown(name, cell, labels)) if cell else f"{name} is blank")
        return found


def natural_order(labels: Sequence[str]) -> list[str]:
    """Sorted as a person would: s2 before s10."""

    def key(label: str) -> tuple[Any, ...]:
        parts = re.split(r"([0-9]{1,30})", label)
        return [int(part) if k % 2 else part for k, part in enumerate(parts)], label

    return sorted(labels, key=key)
