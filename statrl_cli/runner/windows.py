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

    def _at_ends(self, by_segment: Array) -> Array:
        return by_segment if self._each_a_segment else by_segment[:, self._stop - 1]

    @functools.cached_property
    def unfinished(self) -> Array:
        """Where an episode that is under way counts."""
        if self._latest is None:
            return np.zeros((len(self._tallies), len(self._ends)), bool)
        return self._at_ends(self._latest[..., loop.UNDER_WAY]) > 0

    def measure(self, metric: Tallied) -> Array:
        if metric.accumulates:
            return self._at_ends(self._tallies[..., metric.column].cumsum(axis=1))
        sums = self._sum(metric.column)
        if metric.per_step:
            return sums / (self._sum(loop.STEPS) if self._latest is None else self._ends - self._starts)
        counts = self._sum(loop.EPISODES)
        if self._latest is None:
            return sums / counts
        added = self.unfinished | (counts == 0)
        return (sums + added * self._at_ends(self._latest[..., metric.column])) / (counts + added)
