"""Pacman's own features, x(s, a). Each is of the cell that the action leads to, with the ghosts unmoved."""

from statrl_cli.core.arrays import Array, shared
from statrl_cli.core.errors import InputError, unknown
from statrl_cli.envs.pacman.board import (
    ACTIONS,
    DOWN,
    FIRST_GHOST,
    LEFT,
    PLAYER,
    RIGHT,
    UP,
    Board,
    cell_of,
    unpacked,
)
from statrl_cli.envs.problem import OwnEncoder
from statrl_cli.kernel.contract import Encoder
from statrl_cli.kernel.store import State

NAMES = (
    "constant",
    "ghosts_near",
    "safe_dot",
    "dot_distance",
    "ghost_distance",
    "ghost_count",
    "dot_closeness",
    "in_tunnel",
    "towards_dot",
    "start_state",
)
DEFAULT_NAMES = NAMES[:4]
ACTION_COUNT = len(ACTIONS)
SHRINK = 10.0  # keeps the updates stable at the step sizes that suit a table


class PacmanEncoder(Encoder):
    board: Board
    area: int
    chosen: Array  # places in NAMES

    def encode(self, state: State, indices: Array, values: Array, start: int) -> None:
        board, here = self.board, cell_of(state[PLAYER])
        dot_distance_now, is_start = board.dot_distance(state, here), self.is_start(state)
        for action in range(ACTION_COUNT):
            cell = board.leads_to[here, action]
            dot_distance = board.dot_distance(state, cell)
            ghosts_near, ghost_distance, ghost_count = self.ghosts_seen_from(state, cell)
            offered = (
                1.0,
                float(ghosts_near),
                1.0 if dot_distance == 0 and ghosts_near == 0 else 0.0,
                dot_distance / self.area,
                ghost_distance / self.area,
                float(ghost_count),
                1.0 / (1 + dot_distance) ** 2,
                1.0 if self.in_tunnel(cell) else 0.0,
                1.0 if dot_distance < dot_distance_now else 0.0,
                1.0 if is_start else 0.0,
            )
            for k in range(len(self.chosen)):
                values[start + action * len(self.chosen) + k] = offered[self.chosen[k]] / SHRINK

    def ghosts_seen_from(self, state: State, cell: int) -> tuple[int, int, int]:
        """How many are within a step, how far the nearest is, and how many are not scared."""
        near, nearest, dangerous = 0, self.area, 0
        for ghost in range(FIRST_GHOST, self.board.first_dots):
            ghost_cell, _, _, fright = unpacked(state[ghost])
            distance = int(self.board.distance[cell, ghost_cell])
            near += int(distance <= 1)
            nearest = min(nearest, distance)
            dangerous += int(fright == 0)
        return near, nearest, dangerous

    def in_tunnel(self, cell: int) -> bool:
        """Whether there are walls on two opposite sides."""
        leads_to = self.board.leads_to
        return leads_to[cell, UP] == leads_to[cell, DOWN] or leads_to[cell, LEFT] == leads_to[cell, RIGHT]

    def is_start(self, state: State) -> bool:
        same = True
        for place in range(len(state)):
            same &= state[place] == self.board.start[place]
        return same


def chosen_features(board: Board, area: int, names: list[str] | None) -> OwnEncoder:
    if names == []:
        raise InputError("must name at least one feature", ("names",))
    for name in names or ():
        if name not in NAMES:
            raise unknown("Pacman feature", name, NAMES, ("names",))
    chosen = shared([NAMES.index(name) for name in names or DEFAULT_NAMES])
    return OwnEncoder(PacmanEncoder(board, area, chosen), len(chosen), by_action=True)
