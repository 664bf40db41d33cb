"""The errors that users see as one message, with no traceback."""

import difflib
import importlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from types import ModuleType

KeyPath = tuple[str | int, ...]


class InputError(ValueError):
    """Something that the user gave is wrong. `path` leads to the spec's key at fault."""

    def __init__(self, message: str, path: KeyPath = ()) -> None:
        super().__init__(message)
        self.path = path


class RunError(RuntimeError):
    """The input was sound, but the work could not be finished."""


@contextmanager
def under(*keys: str | int) -> Iterator[None]:
    """Blame an InputError from this block on something below these keys of the spec."""
    try:
        yield
    except InputError as error:
        error.path = (*keys, *error.path)
        raise


def unknown(what: str, name: object, valid: Iterable[object], path: KeyPath = ()) -> InputError:
    """An error for a name that is not among the valid ones, with the nearest that is."""
    names = {str(known).lower(): str(known) for known in valid}
    typed = str(name).lower()[:200]
    nearest = (
        [known for known in names if len(typed) > 2 and known.startswith(typed)][:1] if len(typed) < 5 else []
    )
    nearest = nearest or difflib.get_close_matches(typed, list(names)[:5000], n=1)
    if ", " in typed:
        hint = f"a list needs brackets: [{name!s:.200}]"
    elif nearest:
        hint = f"did you mean '{names[nearest[0]]}'?"
    elif names:
        hint = "choose from " + ", ".join(list(names.values())[:30]) + (", ..." if len(names) > 30 else "")
    else:
        hint = "there are none here"
    return InputError(f"unknown {what} '{str(name)[:200]}'; {hint}", path)


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise InputError(
            f'this needs the {extra} extra: in statrl\'s folder, run pip install ".[{extra}]"'
        ) from error
