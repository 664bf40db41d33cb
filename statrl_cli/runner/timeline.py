"""When a run is measured, and how its curve becomes one score."""

import functools
from dataclasses import dataclass

import numpy as np

from statrl_cli.core.arrays import Array
from statrl_cli.core.errors import InputError
from statrl_cli.spec.models import MAX_POINTS, Last, Settings, Spacing

DEFAULT_LOOKS = 100  # looking at an estimate costs far more than tallying an episode
_NAMED = {"linear": Spacing(count=1000), "log": Spacing(count=100, log=True)}


def _spaced(budget: int, count: int, log: bool) -> Array:
    if log:
        return np.unique(
            np.geomspace(1, budget, count).round().astype(np.int64).clip(1, budget).tolist() + [budget]
        )
    window = -(-budget // count)
    return np.append(np.arange(window, budget, window), budget)


@dataclass(frozen=True, eq=False)
class Timeline:
    points: Array  # where tallied metrics have a point
    window_starts: Array  # each point's tallies are those after this time
    look_times: Array  # where estimates are looked at, from 0
    score_start: int  # the score is of what comes after this time
    score_given: bool

    @property
    def budget(self) -> int:
        return int(self.points[-1])

    @property
    def windowed(self) -> bool:
        return bool((self.points - self.window_starts > 1).any())

    def scored(self, look_times: Array, accumulates: bool) -> Array:
        """Which of these looks a run's score is the mean of."""
        return (
            look_times == self.budget
            if accumulates and not self.score_given
            else look_times > self.score_start
        )


def timeline_of(settings: Settings, unit: str, budget: int, usual: str | None = None) -> Timeline:
    points = tuple(settings.points) if isinstance(settings.points, list) else settings.points
    return _timeline(points, settings.score or usual, unit, budget)


@functools.lru_cache(maxsize=256)
def _timeline(
    given: str | int | Spacing | tuple[int, ...], chosen: str | Last | None, unit: str, budget: int
) -> Timeline:
    if isinstance(given, tuple):
        if len(given) > MAX_POINTS:
            raise InputError(f"has more than {MAX_POINTS:,} points", ("points",))
        points, log = np.unique([time for time in given if 0 < time < budget] + [budget]), True
    else:
        spacing = (
            _NAMED[given]
            if isinstance(given, str)
            else Spacing(count=given)
            if isinstance(given, int)
            else given
        )
        points, log = _spaced(budget, spacing.count, spacing.log), spacing.log
    window_starts = points - 1 if log and unit != "steps" else np.append(0, points[:-1])
    thinning = -(-len(points) // DEFAULT_LOOKS) if given == "linear" else 1
    look_times = np.unique([0, *points[thinning - 1 :: thinning], budget])
    score = chosen or ("last" if unit == "iterations" else "mean")
    score_start = (
        {"mean": 0, "last": int(window_starts[-1])}[score]
        if isinstance(score, str)
        else max(budget - score.last, 0)
    )
    return Timeline(points, window_starts, look_times, score_start, chosen is not None)
