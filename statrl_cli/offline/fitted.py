"""A fitted Q or V, and the values and policies that it gives without pretending to know the data's gaps."""

import functools
import math
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from statrl_cli.core.arrays import Array
from statrl_cli.learning.choosing import TIE_TOLERANCE, evenly
from statrl_cli.offline.coverage import Coverage
from statrl_cli.offline.fitting import Gaps
from statrl_cli.offline.regression import Fit
from statrl_cli.policies.batched import Policy

if TYPE_CHECKING:
    from statrl_cli.offline.dataset import Dataset


class Choices:
    """The pairs of some states at which fits count, and what the rest are worth. Rounds share this."""

    def __init__(self, coverage: Coverage, states: Array, gaps: Gaps) -> None:
        self.coverage, self.gaps = coverage, gaps
        self.pairs = coverage.pairs(states, logged_only=gaps != "guess")
        self._known: dict[Policy | None, tuple[Array, Array]] = {}

    @functools.cached_property
    def read(self) -> Callable[[Fit], Array]:
        return self.coverage.fitting.regressor.reader(self.pairs)

    @functools.cached_property
    def none(self) -> Array:
        """The places of the states that have no pair."""
        return np.flatnonzero(np.bincount(self.pairs.place, minlength=len(self.pairs.states)) == 0)

    @functools.cached_property
    def gap_value(self) -> Array:
        states = self.pairs.states
        if self.gaps == "guess" or self.pairs.complete:
            return np.zeros(len(states))
        return np.where(self.coverage.live(states), self.coverage.bound(states, self.gaps), 0.0)

    def chances(self, policy: Policy | None) -> tuple[Array, Array]:
        """Of each pair, and by state of a gap."""
        if policy not in self._known:
            self._known = {policy: self._chances(policy)}
        return self._known[policy]

    def _chances(self, policy: Policy | None) -> tuple[Array, Array]:
        if not self.coverage.fitting.by_action:
            return np.ones(len(self.pairs)), 1.0 - np.bincount(self.pairs.place, None, len(self.pairs.states))
        return self.pairs.chances(policy or self.coverage.frequencies)

    def best(self, values: Array) -> Array:
        best = self.pairs.largest(values)
        best[self.none] = self.gap_value[self.none]
        return best

    def greedy(self, values: Array) -> Array:
        """Each pair's chance, if a state's best share it evenly."""
        best = self.pairs.largest(values)[self.pairs.place]
        tied = values >= best - TIE_TOLERANCE * np.abs(best)
        return tied / np.maximum(self.pairs.total(tied), 1)[self.pairs.place]


class Fitted:
    """The fit of a dataset to `targets`, read at the data's states unless `at` gives others.

    Nothing is fitted until it is read, so a look at the next round's targets costs no fit.
    """

    def __init__(
        self, data: "Dataset", targets: Array, fit: Callable[[], Fit] | None, choices: Choices
    ) -> None:
        self.data, self.targets, self._fit, self.choices = data, targets, fit, choices

    @functools.cached_property
    def fit(self) -> Fit | None:
        """None for the first guess."""
        return self._fit() if self._fit else None

    @functools.cached_property
    def values(self) -> Array:
        """Of `choices.pairs`."""
        if self.fit is None:
            return self.data.fitting.regressor.first_guess(self.choices.pairs)
        return self.choices.read(self.fit)

    def at(self, states: Array, gaps: Gaps | None = None) -> "Fitted":
        fit, choices = self.fit, Choices(self.data.coverage, states, gaps or self.choices.gaps)
        return Fitted(self.data, self.targets, (lambda: fit) if fit else None, choices)

    def residual(self, targets: Array) -> float:
        """The root mean square, over the rows, of its distance from these targets."""
        errors = targets - self.values.take(self.data.pair_of_point)
        return math.sqrt(self.data.shares @ (errors * errors))

    def best(self) -> Array:
        """max_a Q(s, a) in each state."""
        return self.choices.best(self.values)

    def under(self, policy: Policy | None) -> Array:
        """sum_a pi(a | s) Q(s, a) in each state, or V(s). A policy of None is the one that made the data."""
        chances, of_gap = self.choices.chances(policy)
        return self.choices.pairs.total(chances * self.values) + of_gap * self.choices.gap_value

    def greedy(self, otherwise: Policy | None = None) -> Policy:
        """argmax_a Q(s, a). Where no action counts, it follows `otherwise`, or else chooses at random."""

        def policy(states: Array) -> Array:
            q = self.at(states)
            chances, lost = q.choices.pairs.table(q.choices.greedy(q.values), 0.0), q.choices.none
            if len(lost):
                allowed = self.data.coverage.allowed
                chances[lost] = otherwise(states[lost]) if otherwise else evenly(allowed(states[lost]))
            return chances

        return policy
