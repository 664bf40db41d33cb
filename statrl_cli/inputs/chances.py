"""Probabilities that must sum to 1."""

from collections.abc import Callable

import numpy as np

from statrl_cli.core.arrays import Array
from statrl_cli.inputs.sheet import Sheet

TOLERANCE = 1e-5  # allows for six printed digits


def normalised(
    table: Sheet, rows: Array, group: Array, chances: Array, describe: Callable[[int], str]
) -> Array:
    """The chances of these rows, each group's summing to exactly 1. `describe` names the k-th one's group."""
    totals = np.bincount(group, chances)[group]
    wrong = np.abs(totals - 1) > TOLERANCE
    if wrong.any():
        first = int(wrong.argmax())
        hint = "; a fraction such as 1/3 is read exactly" if abs(totals[first] - 1) < 0.015 else ""
        raise table.error(
            rows[first], f"the probabilities of {describe(first)} sum to {totals[first]:.6g}, not 1{hint}"
        )
    return chances / totals
