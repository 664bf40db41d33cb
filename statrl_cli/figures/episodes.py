"""Recorded greedy episodes, out of the trajectories table."""

from dataclasses import dataclass

import pandas as pd


@dataclass(frozen=True)
class Route:
    states: tuple[str, ...]  # from the first to the last, so one more than there are rewards
    rewards: tuple[float, ...]
    terminated: bool


def episodes_of(rows: pd.DataFrame) -> list[Route]:
    """One for each run, given the rows of one configuration at one time."""
    return [
        Route(
            (moves["state"].iloc[0], *moves["next_state"]),
            tuple(moves["reward"]),
            bool(moves["terminated"].iloc[-1]),
        )
        for _, moves in rows.sort_values("move").groupby("run")
    ]
