"""What is kept of some runs, and how two such summaries become one.

A chunk is a flat mapping of names to plain arrays. A name's first word says how it merges:
`each/` has a row a run, `moments/` a count, a mean and a sum of squared deviations, `rows/` is a table's
column, and `first/` comes from the first run alone.
"""

from collections.abc import Iterable

import numpy as np

from statrl_cli.arrays import Array

Chunk = dict[str, Array]


def moments(samples: Array) -> Array:
    """Over the first axis, leaving out what is not finite."""
    if len(samples) == 1:
        known = np.isfinite(samples[0])
        return np.stack([known, np.where(known, samples[0], 0.0), np.zeros(known.shape)])
    known = np.isfinite(samples)
    if known.all() and len(samples):
        mean = samples.mean(axis=0)
        return np.stack([np.full(mean.shape, len(samples)), mean, np.square(samples - mean).sum(axis=0)])
    count = known.sum(axis=0)
    mean = np.where(known, samples, 0.0).sum(axis=0) / np.maximum(count, 1)
    return np.stack([count, mean, np.square(np.where(known, samples, mean) - mean).sum(axis=0)])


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
