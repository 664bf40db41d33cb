"""A function's rows at all the states that tables list."""

from typing import Any

import numpy as np

from statrl_cli.core.arrays import Array
from statrl_cli.envs.problem import Problem
from statrl_cli.kernel.cache import Kernel
from statrl_cli.kernel.store import Store, store_of


@Kernel
def _tabulate(copies: Any, states: Store, rows: Array) -> None:
    for run in range(rows.shape[0]):
        function = copies.at(run)
        for state in range(rows.shape[1]):
            row = function.values(states.get(state))
            for output in range(row.width):
                rows[run, state, output] = row.at(output)


def tabulate(copies: Any, runs: int, problem: Problem, width: int) -> Array:
    """By run, state and output."""
    rows = np.empty((runs, len(problem.probes), width))
    _tabulate(copies, store_of(problem.state_like, problem.probes), rows)
    return rows
