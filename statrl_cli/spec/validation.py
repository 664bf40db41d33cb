"""Checking values against annotations, with errors in the spec's own terms."""

import functools
import typing
from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel, TypeAdapter, ValidationError

from statrl_cli.core.errors import InputError, KeyPath, unknown

_adapters: dict[int, tuple[Any, TypeAdapter[Any]]] = {}


def validated(annotation: Any, given: Any, context: dict[str, Any] | None = None) -> Any:
    if id(annotation) not in _adapters:  # annotations need not be hashable
        _adapters[id(annotation)] = annotation, TypeAdapter(annotation)
    try:
        return _adapters[id(annotation)][1].validate_python(given, context=context)
    except ValidationError as invalid:
        raise _explain(annotation, given, invalid) from None


def _explain(annotation: Any, given: Any, invalid: ValidationError) -> InputError:
    """Of a union's failures, the one that got furthest is the one that the user meant."""
    located = [(_path_in(given, error["loc"]), error) for error in invalid.errors()]
    path, error = max(located, key=lambda pair: (pair[1]["type"] == "extra_forbidden", len(pair[0])))
    if error["type"] == "extra_forbidden":
        return unknown("key", path[-1], _keys_beside(annotation, path), path)
    if error["type"] == "missing":
        return InputError(f"needs '{error['loc'][-1]}'", path)
    if error["type"] == "literal_error":
        return unknown(
            "choice",
            error["input"],
            error["ctx"]["expected"].replace(" or ", ", ").replace("'", "").split(", "),
            path,
        )
    message = error["msg"].removeprefix("Value error, ").replace("Input should", "must")
    if error["type"] in ("model_type", "dict_type"):
        message = "must be a mapping of keys to values"
    shown = "nothing" if error["input"] is None else repr(error["input"])
    return InputError(
        message + (f" (got {shown})" if len(shown) < 60 and shown.strip("'") not in message else ""), path
    )


def _path_in(given: Any, location: tuple[Any, ...]) -> KeyPath:
    """The steps of a pydantic location that are really keys of the input."""
    path: list[str | int] = []
    for step in location:
        in_list = isinstance(given, list) and isinstance(step, int) and step < len(given)
        if in_list or (isinstance(given, dict) and step in given):
            path.append(step)
            given = given[step]
    return tuple(path)


def _models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for inner in typing.get_args(annotation):
        yield from _models_in(inner)


def _keys_beside(annotation: Any, path: KeyPath) -> list[str]:
    def descend(models: list[type[BaseModel]], step: str | int) -> list[type[BaseModel]]:
        fields = [model.model_fields[step] for model in models if step in model.model_fields]
        return [inner for field in fields for inner in _models_in(field.annotation)] or models

    models = functools.reduce(descend, path[:-1], list(_models_in(annotation)))
    return [field.alias or name for model in models for name, field in model.model_fields.items()]
