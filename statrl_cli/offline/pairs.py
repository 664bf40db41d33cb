"""Some actions of some states. Values are kept a pair, so an action that a state never has costs nothing."""

import functools
from dataclasses import dataclass

import numpy as np

from statrl_cli.core.arrays import Array
from statrl_cli.policies.batched import Policy, chances_in_blocks


@dataclass(frozen=True, eq=False)
class Pairs:
    """Pair i is `action[i]` in `states[place[i]]`. They are ordered by action, and then by place."""

    states: Array
    place: Array
    action: Array
    width: int

    def __len__(self) -> int:
        return len(self.place)

    @property
    def complete(self) -> bool:
        return len(self) == len(self.states) * self.width

    @functools.cached_property
    def _cells(self) -> Array:
        return self.action * len(self.states) + self.place

    def find(self, place: Array, action: Array) -> Array:
        cells = action * len(self.states) + place
        return cells if self.complete else self._cells.searchsorted(cells)

    def pick(self, table: Array) -> Array:
        """Each pair's entry in a table by state and action."""
        return table.ravel("F") if self.complete else table.ravel("F")[self._cells]

    def table(self, values: Array, elsewhere: float) -> Array:
        table = np.full((len(self.states), self.width), elsewhere)
        table[self.place, self.action] = values
        return table

    def total(self, values: Array) -> Array:
        """By state."""
        if self.complete:
            return values.reshape(self.width, -1).sum(axis=0)
        return np.bincount(self.place, values, len(self.states))

    def largest(self, values: Array) -> Array:
        """By state; -inf in one with no pair."""
        if self.complete:
            return values.reshape(self.width, -1).max(axis=0)
        largest = np.full(len(self.states), -np.inf)
        np.maximum.at(largest, self.place, values)
        return largest

    def chances(self, policy: Policy) -> tuple[Array, Array]:
        """The policy's chance of each pair, and by state its chance of any other action."""
        return chances_in_blocks(policy, self.states, self.width, self.place, self.action)
