"""Pacman's board, drawn from the text of a state."""

from typing import Any

import numpy as np
from matplotlib.collections import PolyCollection
from matplotlib.colors import ListedColormap

from statrl_cli.core.arrays import Array
from statrl_cli.figures import palette

_HEADINGS = {">": 1, "v": 1j, "<": -1, "^": -1j, "P": 1, "X": 1}
_PIECES = set("#.o_Gg/") | set(_HEADINGS)


def _arc(radius: float, start: float, end: float) -> Array:
    """Outlines are complex numbers in a cell of side 1 about 0, with the imaginary axis pointing down."""
    return radius * np.exp(2j * np.pi * np.linspace(start, end, 24))


_GHOST = np.concatenate([_arc(0.38, 0.5, 1), np.linspace(0.38, -0.38, 7) + 1j * np.resize([0.4, 0.24], 7)])
_EYES = [(_arc(0.09, 0, 1) + side - 0.08j, "white") for side in (-0.15, 0.15)]
_PACMAN = np.append(_arc(0.42, 0.1, 0.9), -0.08)
_BAR = np.array([-0.45 - 0.08j, 0.45 - 0.08j, 0.45 + 0.08j, -0.45 + 0.08j])
_SHAPES = {
    ".": [(_arc(0.1, 0, 1), "white")],
    "o": [(_arc(0.24, 0, 1), "white")],
    "G": [(_GHOST, palette.RED), *_EYES],
    "g": [(_GHOST, palette.SKY), *_EYES],
    **{mark: [(_PACMAN * heading, "#f0e442")] for mark, heading in _HEADINGS.items()},
    "X": [(_GHOST, palette.RED), *((_BAR * turn / abs(turn), "#f0e442") for turn in (1 + 1j, 1 - 1j))],
}


def is_board(state: str) -> bool:
    return "/" in state and set(state) <= _PIECES


class MazePicture:
    """Draws the walls once; `show` moves everything else."""

    def __init__(self, axes: Any, state: str) -> None:
        walls = [[mark == "#" for mark in line] for line in state.split("/")]
        axes.imshow(
            walls, cmap=ListedColormap(["#101018", "#2b4a9b"]), vmin=0, vmax=1, interpolation="nearest"
        )
        axes.set_axis_off()
        self.moving = PolyCollection([], linewidth=0)
        axes.add_collection(self.moving, autolim=False)

    def show(self, states: tuple[str, ...]) -> None:
        """The last of the states so far."""
        shapes = [
            (outline + complex(column, row), colour)
            for row, line in enumerate(states[-1].split("/"))
            for column, mark in enumerate(line)
            for outline, colour in _SHAPES.get(mark, [])
        ]
        self.moving.set_verts([np.column_stack([outline.real, outline.imag]) for outline, _ in shapes])
        self.moving.set_facecolor([colour for _, colour in shapes])
