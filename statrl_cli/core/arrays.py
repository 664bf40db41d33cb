"""The array type of our annotations, and the mark of an array that all runs share."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

Array = NDArray[Any]


def shared(values: ArrayLike, dtype: DTypeLike | None = None) -> Array:
    """A read-only array. In a part, all runs share it, whereas each gets its own copy of a writable one."""
    array = np.ascontiguousarray(values, dtype).view()
    array.flags.writeable = False
    return array


def rows_by_group(group: Array, count: int) -> list[Array]:
    """The rows of group 0, of group 1, and so on."""
    return np.split(np.argsort(group, kind="stable"), np.cumsum(np.bincount(group, minlength=count))[:-1])


def binary_unit(numbers: Array) -> float:
    """The power of two that brings the largest near 1. Dividing by it changes no digit."""
    return float(2.0 ** (np.frexp(np.abs(numbers).max())[1] - 1))
