"""Pacman, as in the lecture's videos: too many states for a table, and easy with four features."""

import functools
from typing import Literal

from statrl_cli.core.errors import InputError, under
from statrl_cli.core.metric import Metric
from statrl_cli.core.registry import register
from statrl_cli.envs.pacman.board import ACTIONS, board_of, draw
from statrl_cli.envs.pacman.features import chosen_features
from statrl_cli.envs.pacman.mazes import read_maze
from statrl_cli.envs.pacman.rules import new_game
from statrl_cli.envs.problem import Problem
from statrl_cli.inputs.file import InputFile


@register("env")
def pacman(
    maze: str | None = None, file: InputFile | None = None, ghosts: Literal["random", "chasing"] = "random"
) -> Problem:
    """Eat every dot in a maze before a ghost catches you.

    Pacman moves or stops, then each ghost moves. The reward is -1 a move, 10 a dot, 500 for the last dot,
    -500 for being caught and 200 for eating a scared ghost. A capsule scares the ghosts for 40 moves, at
    half speed. A state is the board, every heading and the score. Gamma is 0.8. Its own metric is `won`.

    Its own features are of the cell that the action leads to, each divided by 10. The default ones are
    constant, ghosts_near, safe_dot and dot_distance. `{type: own, names: [...]}` may also choose
    ghost_distance, ghost_count, dot_closeness, in_tunnel, towards_dot and start_state.

    Parameters:
        maze: small (the default), medium, large, or a drawing: # or % wall, . dot, o capsule, P Pacman, G ghost,
            and _ or a space for an empty cell
        file: a text file with such a drawing
        ghosts: random ones never turn back unless they must; chasing ones also head for Pacman, or flee
            when scared, four times in five
    """
    if file is not None and maze is not None:
        raise InputError("give either maze or file, not both", ("file",))
    with under("file" if file else "maze"):
        drawing = read_maze(file or ("small" if maze is None else maze))
    board = board_of(drawing)
    return Problem(
        simulator=functools.partial(new_game, board, ghosts == "chasing"),
        state_like=board.like,
        actions=ACTIONS,
        action_set=board,
        gamma=0.8,
        metrics={"won": Metric("Games won", "higher")},
        features=functools.partial(chosen_features, board, drawing.size),
        describe=functools.partial(draw, board, drawing),
    )
