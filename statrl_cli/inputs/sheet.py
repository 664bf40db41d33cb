"""The one reader of users' CSV files. Labels stay text, and every fault names its line."""

import itertools
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from statrl_cli.core.arrays import Array
from statrl_cli.core.errors import InputError, unknown
from statrl_cli.inputs.cells import unguard
from statrl_cli.inputs.header import Header
from statrl_cli.inputs.numbers import decimal_mark, readings, resolve, why_not_a_number
from statrl_cli.inputs.rows import RawRows, Texts

_FLAGS = {
    **dict.fromkeys(("1", "1.0", "1,0", "true", "t", "yes", "y"), 1),
    **dict.fromkeys(("0", "0.0", "0,0", "false", "f", "no", "n"), 0),
}


class Sheet:
    """The rows below a header. Columns are given by position, and are read as `texts` or as `numbers`.

    `keys` only tell rows apart, so they may be read as either.
    """

    def __init__(
        self, header: Header, texts: Sequence[int], numbers: Sequence[int], keys: Sequence[int] = ()
    ) -> None:
        self.header, used = header, [*texts, *numbers, *keys]
        if len(set(used)) < len(used):
            raise header.error(f"the column '{header.names[max(used, key=used.count)]}' cannot serve twice")
        self._rows = RawRows(header, used)
        self._columns: dict[int, Any] = self._rows.read(numbers, keys)
        self._count = len(self._columns[used[0]])
        self._numbers = self._parse_numbers(numbers)

    def __len__(self) -> int:
        return self._count

    def place(self, row: int) -> str:
        line = self._rows.line_of(row)
        return f"{self.header.file_name}, " + (f"line {line}" if line else f"row {row + 1}")

    def error(self, row: Any, message: str) -> InputError:
        return InputError(f"{self.place(int(row))}: {message}")

    def _parse_numbers(self, positions: Sequence[int]) -> dict[int, Array]:
        texts = {k: self._columns[k] for k in positions if isinstance(self._columns[k], Texts)}
        read = {k: [readings(unguard(cell)) for cell in column.cells] for k, column in texts.items()}
        mark, commas = decimal_mark(itertools.chain(*read.values())), self.header.separator == ","
        parsed = {k: self._columns[k] for k in positions}
        for k, column in texts.items():
            parsed[k] = column.by_row(
                [resolve(cell, *two, mark, commas) for cell, two in zip(column.cells, read[k])], float
            )
        return parsed

    def cell(self, row: Any, position: int) -> str:
        return str(self._columns[position][int(row)])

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
        column = self._columns[position]
        flags = column.by_row([_FLAGS.get(cell.lower(), 2) for cell in column.cells], np.uint8)
        self._refuse(
            position,
            flags == 2,
            lambda cell: f"must be 0, 1, true or false, not {repr(cell[:40]) if cell else 'blank'}",
        )
        return flags.view(bool)

    def keys(self, position: int) -> Array:
        """Integers that are equal where the cells are."""
        column = self._columns[position]
        return column if isinstance(column, np.ndarray) else self.indices(position, self.labels(position))

    def labels(self, *positions: int) -> list[str]:
        """The distinct labels as they first appear, in one column after another."""
        cells = (cell for position in positions for cell in self._columns[position].cells)
        return [label for label in dict.fromkeys(map(unguard, cells)) if label]

    def lookup(self, position: int, labels: Any) -> Array:
        """Where each row's label is among these, or -1."""
        column = self._columns[position]
        places = {label: place for place, label in enumerate(np.asarray(labels, object).tolist())}
        return column.by_row([places.get(unguard(cell), -1) for cell in column.cells], np.int32)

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
