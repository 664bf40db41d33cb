"""Finds the header of a CSV file: its line, its separator, and where each column is."""

import csv
import gzip
import io
import itertools
import re
import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from statrl_cli.core.errors import InputError
from statrl_cli.inputs.file import MAX_FILE_BYTES, InputFile

SEPARATORS = ",;\t|"
MOST_TITLE_LINES = 100
NOT_UTF8 = 'is not UTF-8 text; from a spreadsheet, save it as "CSV UTF-8"'


def plain_name(name: str) -> str:
    """`Next State`, `nextState` and `next_state` are one name."""
    return re.sub(r"[\s_\-]", "", name).casefold()


@dataclass(frozen=True)
class Header:
    file_name: str
    content: bytes = field(repr=False)
    separator: str
    line: int  # from 1
    end: int  # the byte at which the rows begin
    names: list[str]
    renames: Mapping[str, str]  # from our name of a column to the file's

    def error(self, message: str) -> InputError:
        return InputError(f"{self.file_name}, line {self.line}: {message}")

    def _positions(self, written: str) -> list[int]:
        return [k for k, name in enumerate(self.names) if plain_name(name) == plain_name(written)]

    def find(self, column: str) -> int | None:
        positions = self._positions(self.renames.get(column, column))
        if len(positions) > 1:
            raise self.error(f"there are {len(positions)} columns named '{self.names[positions[0]]}'")
        return positions[0] if positions else None

    def position(self, column: str) -> int:
        found = self.find(column)
        if found is None:
            raise self.missing(column)
        return found

    def numbered(self, stem: str) -> dict[int, int]:
        """The positions of the columns `stem_0`, `stem_1`, ..., by their number."""
        ours = {plain_name(theirs): plain_name(name) for name, theirs in self.renames.items()}
        stems = "|".join(re.escape(plain_name(name)) for name in (stem, self.renames.get(stem, stem)))
        found: dict[int, int] = {}
        for position, name in enumerate(map(plain_name, self.names)):
            match = re.fullmatch(rf"(?:{stems})([0-9]{{1,6}})", ours.get(name, name))
            if match and found.setdefault(int(match[1]), position) != position:
                raise self.error(f"there are two columns for {stem}_{match[1]}")
        return dict(sorted(found.items()))

    def has(self, column: str) -> bool:
        return bool(self._positions(self.renames.get(column, column)) or self.numbered(column))

    def missing(self, column: str) -> InputError:
        present = ", ".join(name[:40] for name in self.names[:30] if name)
        renaming = f"; in a log, columns: {{{column}: THEIRS}} maps another name" * (
            column not in self.renames
        )
        return self.error(
            f"there is no column '{self.renames.get(column, column)}' among: {present}{renaming}"
        )

    def rows(self) -> io.BytesIO:
        stream = io.BytesIO(self.content)
        stream.seek(self.end)
        return stream

    def records(self) -> Iterator[tuple[int, list[str]]]:
        """Each row with its first line. Being slow, it serves only to see a few, or to find a fault."""
        text = io.TextIOWrapper(self.rows(), "utf-8", "replace", newline="")
        reader, line = csv.reader(text, delimiter=self.separator, skipinitialspace=True), self.line + 1
        try:
            for cells in reader:
                yield line, [cell.strip() for cell in cells]
                line = self.line + reader.line_num + 1
        except csv.Error as error:
            raise InputError(
                f"{self.file_name}, line {line}: a cell is too long; is a quote unclosed?"
            ) from error


def _unpacked(file: InputFile) -> bytes:
    if not file.content.startswith(b"\x1f\x8b"):
        return file.content
    unpacked = io.BytesIO()
    try:
        with gzip.open(io.BytesIO(file.content)) as stream:
            while block := stream.read(2**24):
                if unpacked.tell() + unpacked.write(block) > MAX_FILE_BYTES:
                    raise InputError(f"{file.name} unpacks to over {MAX_FILE_BYTES // 2**30} GB")
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{file.name} is a damaged gzip file: {error}") from error
    return unpacked.getvalue()


def _candidates(file: InputFile, renames: Mapping[str, str]) -> Iterator[Header]:
    content, end = _unpacked(file), 0
    if b"\0" in content:  # pandas would silently cut a cell there
        raise InputError(f"{file.name} {NOT_UTF8}")
    for number, match in enumerate(
        itertools.islice(re.finditer(rb"[^\r\n]*(\r\n?|\n|$)", content), MOST_TITLE_LINES)
    ):
        try:
            line, end = match[0].decode("utf-8-sig"), match.end()
            for separator in SEPARATORS:
                cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
                yield Header(
                    file.name, content, separator, number + 1, end, [c.strip() for c in cells], renames
                )
        except UnicodeDecodeError as error:
            raise InputError(f"{file.name}, line {number + 1}, {NOT_UTF8}") from error
        except csv.Error as error:
            raise InputError(f"{file.name}, line {number + 1}: a cell is too long") from error


def find_header(file: InputFile, required: Sequence[str], renames: Mapping[str, str] | None = None) -> Header:
    """The first line that names all the required columns. What stands above it is a title."""
    best, most = None, (0, 0)
    for header in _candidates(file, renames or {}):
        found = (sum(map(header.has, required)), sum(map(bool, header.names)))
        if found[0] == len(required) and found[1] > 1:
            return header
        if found > most:
            best, most = header, found
    if best is None or most[0] == 0:
        raise InputError(f"{file.name} needs a header line with the columns {', '.join(required)}")
    absent = [column for column in required if not best.has(column)]
    raise best.missing(absent[0]) if absent else best.error("there is only one column")
