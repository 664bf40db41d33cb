"""Moves as columns, simulated or read from a log."""

from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np

from statrl_cli.core.arrays import Array


@dataclass(frozen=True)
class Transitions:
    """A row a move, in episodes from first to last. `time` counts an episode's moves from 0."""

    state: Array
    action: Array
    reward: Array
    next_state: Array
    terminated: Array
    time: Array

    def __len__(self) -> int:
        return len(self.reward)

    def take(self, rows: Any) -> Self:
        return type(self)(*(getattr(self, column.name)[rows] for column in fields(self)))

    @property
    def episode(self) -> Array:
        return np.cumsum(self.time == 0) - 1

    @property
    def last(self) -> Array:
        """Whether each move is its episode's last."""
        return np.append(self.time[1:] == 0, True)
