"""What is kept of some runs, and how two such summaries become one.

A chunk is a flat mapping of names to plain arrays. A name's first word says how it merges:
`each/` has a row a run, `moments/` a count, a mean and a sum of squared deviations, `total/` a sum, `rows/` is a
table's column, and `first/` comes from the first run alone.
"""

import math
from collections.abc import Iterable

import numpy as np

from statrl_cli.core.arrays import Array
from statrl_cli.kernel.cache import Kernel, using_jit

Chunk = dict[str, Array]


@Kernel
def _accumulate(samples: Array, count: Array, mean: Array, squares: Array) -> None:
    for run in range(samples.shape[0]):
        for cell in range(len(count)):
            known = abs(samples[run, cell]) < np.inf
            count[cell] += 1.0 if known else 0.0
            mean[cell] += samples[run, cell] if known else 0.0
    for cell in range(len(count)):
        mean[cell] /= max(count[cell], 1.0)
    for run in range(samples.shape[0]):
        for cell in range(len(count)):
            gap = samples[run, cell] - mean[cell]
            squares[cell] += gap * gap if abs(samples[run, cell]) < np.inf else 0.0


def moments(samples: Array) -> Array:
    """Over the first axis, leaving out what is not finite."""
    found = np.zeros((3, math.prod(samples.shape[1:])))
    with using_jit(True):  # there is nothing here to step through
        _accumulate(np.require(samples, float, ["C", "W"]).reshape(len(samples), found.shape[1]), *found)
    return found.reshape(3, *samples.shape[1:])


def _pooled(a: Array, b: Array) -> Array:
    """Chan, Golub and LeVeque's update, which is exact for the count and stable for the rest."""
    count, gap = a[0] + b[0], b[1] - a[1]
    share = b[0] / np.maximum(count, 1)
    return np.stack([count, a[1] + gap * share, a[2] + b[2] + gap * gap * a[0] * share])


class Merger:
    """Takes chunks in the order of their runs."""

    def __init__(self) -> None:
        self._pieces: dict[str, list[Array]] = {}

    def add(self, chunk: Chunk) -> None:
        for name, array in chunk.items():
            pieces = self._pieces.setdefault(name, [])
            if not pieces or name.startswith(("each/", "rows/")):
                pieces.append(array)
            elif name.startswith("moments/"):
                pieces[0] = _pooled(pieces[0], array)
            elif name.startswith("total/"):
                pieces[0] = pieces[0] + array

    def result(self) -> Chunk:
        return {
            name: pieces[0] if len(pieces) == 1 else np.concatenate(pieces)
            for name, pieces in self._pieces.items()
        }


def merged(chunks: Iterable[Chunk]) -> Chunk:
    merger = Merger()
    for chunk in chunks:
        merger.add(chunk)
    return merger.result()
