"""From the loop's tallies, a row a segment, to metrics over windows of time."""

import functools

import numpy as np

from statrl_cli.core.arrays import Array
from statrl_cli.kernel import loop
from statrl_cli.metrics.kinds import Tallied


class Windows:
    """Each is the time after its start, up to its end. Arrays are by run and window.

    Under a budget of steps, `latest` is given, and no run goes without a number. A window in which no episode
    ended shows the last that did; and an episode under way counts, as far as it has got, once it is most of the run.
    """

    def __init__(
        self, tallies: Array, latest: Array | None, edges: Array, starts: Array, ends: Array
    ) -> None:
        self._tallies, self._latest, self._starts, self._ends = tallies, latest, starts, ends
        self._first, self._stop = (np.searchsorted(edges, times, "right") for times in (starts, ends))
        self._each_a_segment = len(starts) == len(edges)

    def _sum(self, column: int) -> Array:
        if self._each_a_segment:
            return self._tallies[..., column]
        bounds = np.column_stack([self._first, self._stop]).ravel()
        return np.add.reduceat(self._tallies[..., column], bounds[:-1], axis=1)[:, ::2]

    def _so_far(self, column: int) -> Array:
        return self._tallies[..., column].cumsum(axis=1)[:, self._stop - 1]

    @functools.cached_property
    def unfinished(self) -> Array:
        """Where an episode that is under way counts."""
        if self._latest is None:
            return np.zeros((len(self._tallies), len(self._ends)), bool)
        return 2 * self._so_far(loop.STEPS) < self._ends

    def measure(self, metric: Tallied) -> Array:
        if metric.accumulates:
            return self._so_far(metric.column)
        sums = self._sum(metric.column)
        if metric.per_step:
            return sums / (self._sum(loop.STEPS) if self._latest is None else self._ends - self._starts)
        counts = self._sum(loop.EPISODES)
        if self._latest is not None and (added := self.unfinished | (counts == 0)).any():
            written = np.where(self._latest[..., loop.EPISODES] > 0, np.arange(self._latest.shape[1]), 0)
            segment = np.maximum.accumulate(written, axis=1)[:, self._stop - 1]
            sums = sums + np.where(
                added, np.take_along_axis(self._latest[..., metric.column], segment, axis=1), 0
            )
            counts = counts + added
        return sums / counts
