"""Memory for many runs: one copy of every writable array for each run, side by side in one block."""

import functools
from typing import Any

import numpy as np
from numba import types

from statrl_cli.arrays import Array
from statrl_cli.kernel.cache import jit_enabled, plain
from statrl_cli.kernel.compiler import Constants, compiled_as
from statrl_cli.kernel.part import Fixed, Part, leaves, map_leaves, own_arrays

CACHE_LINE = 64
PAGE = 4096


def _generate_moved(part: Any, distance: Any, constants: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        fixed = iter(constants.values)

        def move(kind: Any, value: Any) -> Any:
            if isinstance(kind, types.BaseTuple):
                for position, field in enumerate(kind):
                    value = builder.insert_value(
                        value, move(field, builder.extract_value(value, position)), position
                    )
            elif (constant := next(fixed)) is not None:
                return context.get_constant(kind, constant)
            elif isinstance(kind, types.Array) and kind.mutable:
                array = context.make_array(kind)(context, builder, value)
                start = builder.bitcast(array.data, context.get_value_type(types.voidptr))
                array.data = builder.bitcast(builder.gep(start, [args[1]]), array.data.type)
                return array._getvalue()
            return value

        return move(part, args[0])

    return part(part, types.int64, constants), generate


@compiled_as(_generate_moved)
def _moved(part: Any, distance: int, constants: Constants) -> Any:
    """The part with its writable arrays `distance` bytes further on, and its Fixed numbers as constants."""

    def move(leaf: Any) -> Any:
        if not (isinstance(leaf, np.ndarray) and leaf.flags.writeable):
            return leaf
        block: Any = leaf.base
        return np.ndarray(leaf.shape, leaf.dtype, block, leaf.ctypes.data - block.ctypes.data + distance)

    return map_leaves(part, move)


class Copies(Part):
    """One part in every run of an arena. The runs differ only by an offset, which keeps a step cheap."""

    first: Any
    stride: int
    constants: Constants

    def at(self, run: int) -> Any:
        return _moved(self.first, run * self.stride, self.constants)


class _PlainCopies:
    def __init__(self, copies: Copies) -> None:
        self.at = functools.cache(plain(copies).at) if copies.stride else lambda run: plain(copies.first)


def _copies(first: Any, stride: int) -> Any:
    fixed = tuple([int(leaf) if type(leaf) is Fixed else None for leaf in leaves(first)])
    copies = Copies(first, stride, Constants(fixed))
    return copies if jit_enabled.get() else _PlainCopies(copies)


def alone(part: Any) -> Any:
    """What a kernel takes to reach the part itself, as run 0, with its Fixed numbers compiled in."""
    return _copies(part, 0)


def _padded(size: int) -> int:
    return -(-size // CACHE_LINE) * CACHE_LINE


def bytes_per_run(parts: Any) -> int:
    size = sum([_padded(array.nbytes) for array in own_arrays(parts)])
    return size + CACHE_LINE * (size % PAGE == 0)  # whole pages apart, runs would fight for cache sets


class Arena:
    """Every run starts from the arrays as they were built, so none can inherit another's state."""

    def __init__(self, parts: Any, runs: int) -> None:
        self._arrays = own_arrays(parts)
        self.runs, self._stride = runs, bytes_per_run(tuple(self._arrays))
        self._block = np.zeros(runs * self._stride + CACHE_LINE, np.uint8)
        self._offsets = {}
        offset = -self._block.ctypes.data % CACHE_LINE
        for array in self._arrays:
            self._offsets[id(array)] = offset
            offset += _padded(array.nbytes)
            if np.count_nonzero(np.ascontiguousarray(array).view(np.uint8)):  # untouched zeros take no memory
                self.stacked(array)[...] = array

    def _first(self, leaf: Any) -> Any:
        if id(leaf) not in self._offsets:
            return leaf
        return np.ndarray(leaf.shape, leaf.dtype, self._block, self._offsets[id(leaf)])

    def stacked(self, array: Array) -> Array:
        """All runs' copies of an array, along a new first axis."""
        strides = (self._stride, *self._first(array).strides)
        return np.ndarray(
            (self.runs, *array.shape), array.dtype, self._block, self._offsets[id(array)], strides
        )

    def copies(self, part: Any) -> Any:
        """What a kernel takes to reach `part` in any run."""
        return _copies(map_leaves(part, self._first), self._stride)
