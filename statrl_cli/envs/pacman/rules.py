"""The rules of the game. One transition is Pacman's move and then every ghost's."""

import numpy as np

from statrl_cli.core.arrays import Array
from statrl_cli.envs.pacman.board import (
    CAUGHT,
    FIRST_GHOST,
    PLAYER,
    SCORE,
    STOP,
    Board,
    cell_of,
    opposite,
    packed,
    unpacked,
)
from statrl_cli.kernel.contract import Environment
from statrl_cli.kernel.part import Fixed
from statrl_cli.kernel.random import Random
from statrl_cli.kernel.store import State, as_tuple

MOVE_REWARD, DOT_REWARD, WIN_REWARD, CAUGHT_REWARD, GHOST_REWARD = -1, 10, 500, -500, 200
SCARED_MOVES = 40
CHASE_CHANCE = 0.8


class Game(Environment):
    board: Board
    chasing: int
    now: Array  # the state, while a round changes it
    rng: Random

    def reset(self) -> State:
        return as_tuple(self.board.start, 0, self.board.like)

    def step(self, state: State, action: int) -> tuple[float, State, bool]:
        for place in range(len(state)):
            self.now[place] = state[place]
        self.move_pacman(action)
        ended = self.board.cleared(self.now)
        if ended:
            self.now[SCORE] += WIN_REWARD
        for ghost in range(FIRST_GHOST, self.board.first_dots):
            ended = ended or self.collide(ghost)
        for ghost in range(FIRST_GHOST, self.board.first_dots):
            if not ended:
                self.move_ghost(ghost)
                ended = self.collide(ghost)
        return float(self.now[SCORE] - state[SCORE]), as_tuple(self.now, 0, self.board.like), ended

    def measure(self, which: int, state: State, next_state: State) -> float:
        return 1.0 if self.board.cleared(next_state) else 0.0

    def move_pacman(self, action: int) -> None:
        board, now = self.board, self.now
        cell, heading, _, _ = unpacked(now[PLAYER])
        cell = board.leads_to[cell, action]
        now[PLAYER] = packed(cell, heading if action == STOP else action, 0, 0)
        now[SCORE] += MOVE_REWARD
        if board.has_dot(now, cell):
            now[SCORE] += DOT_REWARD
        elif board.has_food(now, cell):
            for ghost in range(FIRST_GHOST, board.first_dots):
                ghost_cell, ghost_heading, halfway, _ = unpacked(now[ghost])
                now[ghost] = packed(ghost_cell, ghost_heading, halfway, SCARED_MOVES)
        now[board.word[cell]] &= ~board.bit[cell]

    def move_ghost(self, ghost: int) -> None:
        """A scared ghost takes two moves to enter a cell, and any ghost ends a step that it has begun."""
        cell, heading, halfway, fright = unpacked(self.now[ghost])
        if not halfway:
            heading = self.turn(cell, heading, fright > 0)
            cell = self.board.leads_to[cell, heading]
        self.now[ghost] = packed(cell, heading, int(fright > 0 and not halfway), max(fright - 1, 0))

    def turn(self, cell: int, heading: int, scared: bool) -> int:
        """A ghost's next heading: any of the best ways on, where all are equal unless it chases or flees."""
        urge = 0
        if self.chasing and self.rng.uniform() < CHASE_CHANCE:
            urge = 1 if scared else -1
        pacman = cell_of(self.now[PLAYER])
        chosen, best, ties = opposite(heading), -np.inf, 0
        for way in range(STOP):
            target = self.board.leads_to[cell, way]
            if target != cell and way != opposite(heading):
                appeal = float(urge * self.board.distance[pacman, target])
                if appeal > best:
                    chosen, best, ties = way, appeal, 1
                elif appeal == best:
                    ties += 1
                    if self.rng.below(ties) == 0:
                        chosen = way
        return chosen

    def collide(self, ghost: int) -> bool:
        """If Pacman is within half a cell of this ghost, one eats the other. True if Pacman is caught."""
        pacman = cell_of(self.now[PLAYER])
        cell, heading, halfway, fright = unpacked(self.now[ghost])
        if cell != pacman and not (halfway and self.board.leads_to[cell, opposite(heading)] == pacman):
            return False
        if fright:
            self.now[SCORE] += GHOST_REWARD
            self.now[ghost] = self.board.start[ghost]
            return False
        self.now[SCORE] += CAUGHT_REWARD
        self.now[PLAYER] = packed(pacman, CAUGHT, 0, 0)
        return True


def new_game(board: Board, chasing: bool, rng: Random) -> Game:
    return Game(board, Fixed(chasing), np.zeros(len(board.start), np.int64), rng)
