"""Two gridworlds of Sutton & Barto (2018)."""

from dataclasses import replace

import numpy as np

from statrl_cli.core.parameters import Probability
from statrl_cli.core.registry import register
from statrl_cli.envs.gridworld import MOVES, gridworld
from statrl_cli.envs.problem import Problem

CLIFF = """
............
............
............
SCCCCCCCCCCG
"""

WINDY = """
..........
..........
..........
S......G..
..........
..........
..........
"""


@register("env")
def cliff_walking(slip: Probability = 0.0) -> Problem:
    """The cliff walk (Example 6.6). A step pays -1; the cliff pays -100 and leads back to the start.

    The policy `top_route` keeps as far from the edge as it can.

    Parameters:
        slip: the chance that a move turns to one side or the other
    """
    problem = gridworld(CLIFF, slip=slip)
    row, column = np.divmod(np.arange(48), 12)
    moves = np.where(column == 11, "down", np.where(row == 0, "right", "up"))
    top_route = (moves[:, None] == np.array(list(MOVES))) & problem.allowed_pairs
    return replace(problem, policies={"top_route": top_route.astype(float)})


@register("env")
def windy_gridworld(slip: Probability = 0.0) -> Problem:
    """The windy gridworld (Example 6.5). A step pays -1, and the middle columns blow upward.

    Parameters:
        slip: the chance that a move turns to one side or the other
    """
    return gridworld(WINDY, wind=[0, 0, 0, 1, 1, 1, 2, 2, 1, 0], slip=slip)
