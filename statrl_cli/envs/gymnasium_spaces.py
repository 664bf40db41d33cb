"""Gymnasium's observations and actions as our states and actions."""

import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from statrl_cli.core.errors import InputError, import_extra

MAX_STATES = 1_000_000
MAX_BOX_SIZE = 500
UNBOUNDED = 1e30  # some environments write the largest float32 for infinity


@dataclass(frozen=True)
class Translation:
    details: dict[str, Any]  # fields of the Problem
    convert: Callable[..., Any]


def kind_of(space: Any) -> str:
    """The name of the Gymnasium class that a space is, or derives from."""
    return next(kind.__name__ for kind in type(space).__mro__ if kind.__module__.startswith("gymnasium."))


def observations(space: Any, bounds: list[tuple[float, float]] | None) -> Translation:
    """`convert` turns an observation into the numbers of a state."""
    if kind_of(space) == "Box":
        return _box_observations(space, bounds)
    if kind_of(space) in ("Tuple", "Dict", "MultiBinary") and not _all_discrete(space):
        return _flattened_observations(space, bounds)
    if bounds is not None:
        raise InputError("is only for Box observations", ("bounds",))
    if kind_of(space) == "Discrete":
        listed = _listed_observations([_choices(space)])
        return Translation(listed.details, lambda observation: listed.convert((int(observation),)))
    if kind_of(space) == "Tuple":
        return _listed_observations([_choices(item) for item in space])
    if kind_of(space) == "Dict":
        listed, keys = _listed_observations([_choices(item) for item in space.values()]), list(space)
        return Translation(listed.details, lambda parts: listed.convert([int(parts[key]) for key in keys]))
    if kind_of(space) == "MultiDiscrete" and len(space.shape) == 1:
        return _listed_observations([range(low, low + size) for low, size in zip(space.start, space.nvec)])
    raise InputError(
        f"observations must be Discrete, MultiDiscrete, MultiBinary, a Box, a Tuple or a Dict, not {space}"
    )


def actions(space: Any) -> Translation:
    """`convert` turns the numbers of our action into Gymnasium's action."""
    if kind_of(space) == "Discrete":
        choices, first = _choices(space), int(space.start)
        return Translation({"actions": choices}, lambda numbers: first + int(numbers[0]))
    if kind_of(space) == "Box":
        low, high = space.low, space.high
        nearest: Callable[[Any], Any] = np.asarray if low.dtype.kind == "f" else np.rint
        return Translation(
            {"action_like": _box_like(space)},
            lambda numbers: nearest(np.reshape(numbers, low.shape)).clip(low, high).astype(low.dtype),
        )
    raise InputError(f"actions must be Discrete or a Box, not {space}")


def _all_discrete(space: Any) -> bool:
    if kind_of(space) == "MultiBinary":
        return False
    return all(
        kind_of(item) == "Discrete" for item in (space.values() if kind_of(space) == "Dict" else space)
    )


def _flattened_observations(space: Any, bounds: list[tuple[float, float]] | None) -> Translation:
    """One vector, as Gymnasium flattens it: a Discrete part has a number for each of its values."""
    if not space.is_np_flattenable:
        raise InputError(f"observations must have a fixed size, unlike {space}")
    library = import_extra("gymnasium", "gymnasium").spaces
    box = _box_observations(library.flatten_space(space), bounds)
    return Translation(box.details, lambda observation: box.convert(library.flatten(space, observation)))


def _choices(space: Any) -> range:
    return range(space.start, space.start + space.n)


def _box_like(space: Any) -> tuple[float, ...]:
    if not 1 <= space.low.size <= MAX_BOX_SIZE:
        raise InputError(f"a Box may hold 1 to {MAX_BOX_SIZE} numbers, but this one has {space.low.size:,}")
    return (0.0,) * space.low.size


def _listed_observations(axes: Sequence[range]) -> Translation:
    if (count := math.prod(map(len, axes))) > MAX_STATES:
        raise InputError(f"there are {count:,} different observations; the limit is {MAX_STATES:,}")
    points = list(itertools.product(*axes))
    states = {point: (index,) for index, point in enumerate(points)}

    def convert(observation: Any) -> tuple[int]:
        try:
            return states[tuple(observation)]
        except KeyError:
            raise ValueError(f"the observation {observation} is outside the observation space") from None

    details: dict[str, Any] = {"states": [",".join(map(str, point)) for point in points]}
    if len(axes) > 1:
        details |= {"coordinates": np.array(points, float), "coordinate_names": _axis_names(len(axes))}
    return Translation(details, convert)


def _box_observations(space: Any, bounds: list[tuple[float, float]] | None) -> Translation:
    like = _box_like(space)
    if bounds is not None and (len(bounds) != len(like) or any(low >= high for low, high in bounds)):
        raise InputError(f"must be {len(like)} pairs [lowest, highest], each rising", ("bounds",))
    limits = (
        np.array([space.low.ravel(), space.high.ravel()], float) if bounds is None else np.transpose(bounds)
    )
    details = {
        "state_like": like,
        "coordinate_names": _axis_names(len(like)),
        "bounds": limits if (np.abs(limits) < UNBOUNDED).all() else None,
    }
    return Translation(details, lambda observation: np.asarray(observation).reshape(len(like)).tolist())


def _axis_names(count: int) -> tuple[str, ...]:
    return tuple(f"state_{axis}" for axis in range(count))
