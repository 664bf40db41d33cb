"""Gridworlds from a text map."""

from typing import Literal

import numpy as np
from pydantic import BaseModel, ConfigDict

from statrl_cli.core.arrays import Array
from statrl_cli.core.errors import InputError
from statrl_cli.core.parameters import Flag, Label, Number, Probability, Shift
from statrl_cli.core.registry import register
from statrl_cli.envs.model import Model, check_size
from statrl_cli.envs.problem import Problem, finite_problem
from statrl_cli.inputs.file import InputFile

MOVES = {"up": (-1, 0), "right": (0, 1), "down": (1, 0), "left": (0, -1)}
KINDS = {".": "", "F": "", "S": "start", "G": "goal", "#": "wall", "C": "hazard", "H": "hazard"}


class Cell(BaseModel):
    """What a letter of the user's own means."""

    model_config = ConfigDict(extra="forbid", frozen=True)
    reward: Number | None = None
    ends: Flag = False
    jump: Label | None = None


def _read_map(text: str, cells: dict[str, Cell], key: str) -> Array:
    lines = [
        (number, "".join(line.split())) for number, line in enumerate(text.splitlines(), 1) if line.strip()
    ]
    if not lines:
        raise InputError("the map is empty", (key,))
    if len(lines) == 1 and len(words := text.split()) > 1 and max(map(len, words)) > 1:
        raise InputError("YAML has joined the rows into one line; write `map: |` above them", (key,))
    check_size(4 * len(lines) * len(lines[0][1]), 0)
    upper = {ord(letter.lower()): letter for letter in KINDS if letter.lower() not in cells}
    for number, line in lines:
        if strange := sorted(set(line.translate(upper)) - set(KINDS) - set(cells)):
            meanings = "use . F S G # C H, or say what it means under `cells`"
            raise InputError(f"line {number} of the map has '{strange[0]}'; {meanings}", (key,))
        if len(line) != len(lines[0][1]):
            raise InputError(
                f"line {number} of the map has {len(line)} cells, the first has {len(lines[0][1])}", (key,)
            )
    return np.array([list(line.translate(upper)) for _, line in lines])


def _landings(letters: Array, wind: list[int]) -> Array:
    """Where each move leads from each cell: move and wind are added, and walls and edges stop both."""
    height, width = letters.shape
    row, column = np.divmod(np.arange(letters.size)[:, None], width)
    down, right = np.array(list(MOVES.values())).T
    open_cell = letters != "#"
    sideways = np.clip(column + right, 0, width - 1)
    to_column = np.where(open_cell[row, sideways], sideways, column)
    drop, to_row = down - np.clip(wind, -height, height)[column], row + 0 * down
    for step in range(np.abs(drop).max()):
        onward = np.clip(to_row + np.sign(drop) * (step < np.abs(drop)), 0, height - 1)
        to_row = np.where(open_cell[onward, to_column], onward, to_row)
    return to_row * width + to_column


@register("env")
def gridworld(
    map: str | list[str] | None = None,
    file: InputFile | None = None,
    step_reward: Number = -1.0,
    goal_reward: Number | None = None,
    bump_reward: Number | None = None,
    hazard_reward: Number = -100.0,
    hazard: Literal["restart", "end"] = "restart",
    wind: list[Shift] | None = None,
    slip: Probability = 0.0,
    cells: dict[Label, Cell] | None = None,
) -> Problem:
    """A grid drawn as text. Its marks are . or F floor, S start, G goal, # wall, and C or H hazard.

    States are "row,column", from 0 at the top left; actions are up, right, down and left. An episode
    starts on any S, or on any floor if there is none. A move pays one reward, the most specific below.

    Parameters:
        map: the rows of the grid, under `map: |` or as a list; spaces are ignored
        file: a text file that holds the map
        step_reward: for an ordinary move
        goal_reward: for reaching a goal; by default the step reward
        bump_reward: for a move that goes nowhere; by default the step reward
        hazard_reward: for entering a hazard
        hazard: whether that sends the agent back to the first start or ends the episode
        wind: for each column, how many cells it pushes upward an agent that leaves it
        slip: the chance that a move turns to one side or the other
        cells: your own letters, each {reward: R, ends: true} for entering it, or {reward: R, jump: LETTER}
            for a cell from which every action leads to that letter's
    """
    if (map is None) == (file is None):
        raise InputError("give either a map or a file")
    key, cells = "map" if file is None else "file", cells or {}
    text = "\n".join(map) if isinstance(map, list) else map or ""
    grid = _read_map(file.text() if file else text, cells, key)
    if wind is not None and len(wind) != grid.shape[1]:
        raise InputError(f"has {len(wind)} entries, but the map has {grid.shape[1]} columns", ("wind",))
    letters, here = grid.ravel(), np.arange(grid.size)
    hazards = np.isin(letters, [mark for mark in "CH" if mark not in cells])
    ends = (letters == "G") | (hazards & (hazard == "end"))
    entering = np.where(hazards, hazard_reward, float(step_reward))
    entering[letters == "G"] = step_reward if goal_reward is None else goal_reward
    for letter, cell in cells.items():
        if len(letter) != 1 or letter in ".S#":
            raise InputError("must be one character, and not . S or #", ("cells", letter))
        if cell.jump is None:
            ends[letters == letter] |= cell.ends
            entering[letters == letter] = step_reward if cell.reward is None else cell.reward
    live = ~(ends | hazards | (letters == "#"))
    start = letters == "S" if "S" in letters else live
    if not start.any():
        raise InputError("the map has no cell to start from", (key,))

    landing = _landings(grid, wind or [0] * grid.shape[1])
    stays = step_reward if bump_reward is None else bump_reward
    reward = np.where(landing == here[:, None], stays, entering[landing])
    for letter, cell in cells.items():
        if cell.jump is not None:
            if np.count_nonzero(letters == cell.jump) != 1 or cell.jump == "#":
                raise InputError(
                    f"the map needs exactly one '{cell.jump}' to jump to", ("cells", letter, "jump")
                )
            landing[letters == letter] = np.argmax(letters == cell.jump)
            reward[letters == letter] = step_reward if cell.reward is None else cell.reward
    next_state = np.where(hazards[landing] & ~ends[landing], np.argmax(start), landing)

    turned: Array = (np.arange(4)[:, None] + [0, 1, 3]) % 4
    chances = np.array([1 - slip, slip / 2, slip / 2]) * live[:, None, None]
    outcomes = (next_state[:, turned], chances, reward[:, turned], ends[landing][:, turned])
    model = Model.from_columns(
        (grid.size, 4), start / start.sum(), here[:, None, None], np.arange(4)[:, None], *outcomes
    )
    places = np.column_stack(np.divmod(here, grid.shape[1]))
    notes = [letter if letter in cells else "" for letter in letters]
    for column, strength in enumerate(wind or []):
        notes[column - grid.shape[1]] += f"{'↑' if strength > 0 else '↓'}{abs(strength)}" if strength else ""
    return finite_problem(
        model,
        states=[f"{row},{column}" for row, column in places.tolist()],
        actions=tuple(MOVES),
        coordinates=places,
        coordinate_names=("row", "column"),
        kinds=[
            "goal" if end and letter in cells else KINDS.get(letter, "") for letter, end in zip(letters, ends)
        ],
        notes=notes,
        good_episodes="short" if (letters[ends] == "G").all() and ends.any() else None,
    )
