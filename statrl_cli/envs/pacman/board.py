"""A maze's geometry, and how a state is packed into a few integers.

A state is the score, Pacman, each ghost, then a bit for each dot and each capsule that is left.
"""

import numpy as np
from scipy import sparse

from statrl_cli.core.arrays import Array, shared
from statrl_cli.envs.pacman.mazes import CAPSULE, DOT, EMPTY, GHOST, PACMAN, WALL
from statrl_cli.kernel.compiler import helper
from statrl_cli.kernel.part import Part
from statrl_cli.kernel.store import State

ACTIONS = ("up", "right", "down", "left", "stop")
UP, RIGHT, DOWN, LEFT, STOP, CAUGHT = range(6)  # headings; all but the last are actions too
SCORE, PLAYER, FIRST_GHOST = range(3)  # places in a state
BITS = 63  # of a word, leaving the sign alone
WORDS_AT_A_TIME = 8  # states are padded, so that most mazes share one compiled kernel


@helper
def packed(cell: int, heading: int, halfway: int, fright: int) -> int:
    """Pacman or a ghost. One that is `halfway` is entering the cell, and `fright` counts its scared moves."""
    return cell << 12 | fright << 4 | halfway << 3 | heading


@helper
def unpacked(mover: int) -> tuple[int, int, int, int]:
    return mover >> 12, mover & 7, mover >> 3 & 1, mover >> 4 & 255


@helper
def cell_of(mover: int) -> int:
    return unpacked(mover)[0]


@helper
def opposite(heading: int) -> int:
    return heading ^ 2


class Board(Part):
    """All that never changes. Cells count along the rows."""

    leads_to: Array  # by cell and action; into a wall, the cell itself
    distance: Array  # through the maze, between any two cells
    nearest_dots: Array  # for each cell, all the dots' cells from the nearest on
    word: Array  # the place in a state of the bit for a cell's dot or capsule
    bit: Array  # that bit, or 0 for a cell that never holds either
    start: Array
    like: tuple[int, ...]
    first_dots: int  # places in a state
    first_capsules: int

    def allows(self, state: State, action: int) -> bool:
        cell = cell_of(state[PLAYER])
        return action == STOP or self.leads_to[cell, action] != cell

    def has_food(self, state: State, cell: int) -> bool:
        return state[self.word[cell]] & self.bit[cell] != 0

    def has_dot(self, state: State, cell: int) -> bool:
        return self.word[cell] < self.first_capsules and self.has_food(state, cell)

    def cleared(self, state: State) -> bool:
        left = 0
        for place in range(self.first_dots, self.first_capsules):
            left |= state[place]
        return left == 0

    def dot_distance(self, state: State, cell: int) -> int:
        for rank in range(self.nearest_dots.shape[1]):
            dot = self.nearest_dots[cell, rank]
            if self.has_food(state, dot):
                return int(self.distance[cell, dot])
        return 0


def _moves(maze: Array) -> Array:
    cells = np.arange(maze.size).reshape(maze.shape)
    open_cells = np.pad(np.where(maze == WALL, -1, cells), 1, constant_values=-1)
    up, right, down, left = (
        open_cells[:-2, 1:-1],
        open_cells[1:-1, 2:],
        open_cells[2:, 1:-1],
        open_cells[1:-1, :-2],
    )
    targets = np.stack([up, right, down, left, cells], axis=-1).reshape(maze.size, -1)
    return np.where(targets < 0, cells.reshape(-1, 1), targets)


def board_of(maze: Array) -> Board:
    leads_to = _moves(maze)
    edges = (np.arange(maze.size).repeat(len(ACTIONS)), leads_to.ravel())
    graph = sparse.csr_array((np.ones(leads_to.size), edges))
    distance = np.minimum(sparse.csgraph.shortest_path(graph, "D", unweighted=True), maze.size).astype(
        np.int16
    )
    movers = np.append(np.flatnonzero(maze == PACMAN), np.flatnonzero(maze == GHOST))
    start = [0, *(packed(cell, STOP, 0, 0) for cell in movers.tolist())]
    word, bit = np.zeros((2, maze.size), np.int64)
    firsts = []
    for symbol in (DOT, CAPSULE):
        firsts.append(len(start))
        cells = np.flatnonzero(maze == symbol)
        for begin in range(0, len(cells), BITS):
            group = cells[begin : begin + BITS]
            word[group], bit[group] = len(start), 1 << np.arange(len(group))
            start.append(int(bit[group].sum()))
    start += [0] * (-len(start) % WORDS_AT_A_TIME)
    dots = np.flatnonzero(maze == DOT).astype(np.int16)
    nearest_dots = dots[np.argsort(distance[:, dots], axis=1)]
    arrays = (leads_to, distance, nearest_dots, word, bit, np.array(start, np.int64))
    return Board(*map(shared, arrays), (0,) * len(start), *firsts)  # type: ignore[call-arg,arg-type]


def draw(board: Board, maze: Array, state: Array) -> str:
    """The state as the maze's rows joined by "/". Pacman points where it heads; a scared ghost is g."""
    symbols = np.where((maze.ravel() == WALL) | (state[board.word] & board.bit != 0), maze.ravel(), EMPTY)
    for ghost in state[FIRST_GHOST : board.first_dots]:
        cell, _, _, fright = unpacked(ghost)
        symbols[cell] = GHOST.lower() if fright else GHOST
    cell, heading, _, _ = unpacked(state[PLAYER])
    symbols[cell] = "^>v<PX"[heading]
    return "/".join(map("".join, symbols.reshape(maze.shape).tolist()))
