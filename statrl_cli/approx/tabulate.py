"""The rows of a function or a policy at many states."""

import numpy as np

from statrl_cli.core.arrays import Array
from statrl_cli.kernel.arena import Arena, Copies
from statrl_cli.kernel.cache import Kernel
from statrl_cli.kernel.part import Part
from statrl_cli.kernel.store import State, Store, store_of


@Kernel
def _tabulate(copies: Copies, states: Store, rows: Array) -> None:
    for run in range(rows.shape[0]):
        part = copies.at(run)
        for state in range(rows.shape[1]):
            row = part.values(states.get(state))
            for output in range(row.width):
                rows[run, state, output] = row.at(output)


def rows_by_run(copies: Copies, runs: int, like: State, states: Array, width: int) -> Array:
    """By run, state and output."""
    rows = np.empty((runs, len(states), width))
    _tabulate(copies, store_of(like, states), rows)
    return rows


def rows_at(part: Part, like: State, states: Array, width: int) -> Array:
    """By state and output. A copy of the part is asked, so nothing in it changes."""
    return rows_by_run(Arena(part, 1).copies(part), 1, like, states, width)[0]
