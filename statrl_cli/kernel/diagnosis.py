"""Turns numba's pages of compile errors into one message at the user's line."""

import contextlib
import linecache
import re
from collections.abc import Iterator
from pathlib import Path

import numba
from numba.core.errors import NumbaError, UnsupportedBytecodeError

from statrl_cli.core.errors import InputError
from statrl_cli.core.sources import PACKAGE

_PLACE = re.compile(r'File "([^"]+)", line (\d+)| at (\S+) \((\d+)\)')
_PREAMBLE = ("Failed in ", "During:", "File ", "- Resolution failure", "Internal error")
_ALLOCATION = "compiled code cannot make arrays or lists; make them when building the part"


@contextlib.contextmanager
def explain() -> Iterator[None]:
    try:
        yield
    except (NumbaError, UnsupportedBytecodeError, RuntimeError, ValueError) as error:
        text = re.sub(r"\x1b\[[\d;]*m", "", str(error))
        lines = [line.strip() for line in text.splitlines()]
        cause = next((line for line in lines if line and not line.startswith(_PREAMBLE)), "")
        if "NRT" in text or re.search(r"function (zeros|ones|empty|full|array|arange)", text):
            cause = _ALLOCATION
        elif "Untyped global name" in text:
            cause += "; mark a function of your own with @helper"
        cause = next((line for line in lines if "needs all of its arguments" in line), cause)
        raise InputError(
            f"{_users_line(text)}cannot compile: {cause[:300]}\n"
            "Run with --no-jit to step through the same code as plain Python."
        ) from error


def _users_line(text: str) -> str:
    libraries = (PACKAGE, Path(numba.__file__).parent)
    for match in _PLACE.finditer(text):
        file, line = (group for group in match.groups() if group)
        source = linecache.getline(file, int(line)).strip()
        if source and not any(Path(file).resolve().is_relative_to(folder) for folder in libraries):
            return f"{file}, line {line}: {source}\n"
    return ""
