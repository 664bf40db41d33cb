"""Collects what some runs show each time they are paused, whichever kind of learner they are of."""

from collections.abc import Callable

import numpy as np

from statrl_cli.core.arrays import Array
from statrl_cli.experience.transitions import Transitions
from statrl_cli.kernel import loop
from statrl_cli.learning.estimate import Estimate
from statrl_cli.runner import metrics
from statrl_cli.runner.chunk import Chunk, moments
from statrl_cli.runner.plan import Plan

SHOWN_RUNS = 30


def tally_ratio(tallies: Array, column: int, steps: Array) -> Array:
    """A tallied metric: per step for the reward, per episode for the rest, and NaN where no episode ended."""
    counts = steps if column == loop.REWARD else tallies[..., loop.EPISODES]
    return tallies[..., column] / np.where(counts > 0, counts, np.nan)


class Observer:
    def __init__(self, plan: Plan, runs: range) -> None:
        self.plan, self.runs, self.problem = plan, runs, plan.problem
        self.chunk: Chunk = {}
        self._curves = {name: np.full((len(runs), len(plan.look_times)), np.nan) for name in plan.probed}
        self._point = {time: point for point, time in enumerate(plan.look_times.tolist())}

    def look(
        self,
        time: int,
        estimate: Estimate,
        alive: Array,
        test: Callable[[], Array],
        trajectories: Callable[[], dict[int, Transitions]],
    ) -> None:
        """`test` plays test episodes and gives their tallies; `trajectories` gives one episode by run."""
        traits = self.plan.traits
        subject, tallies = metrics.Subject(estimate, self.problem, traits.target, traits.behaviour), None
        for name, curves in self._curves.items() if time in self._point else ():
            if name in estimate.numbers:
                measured = estimate.numbers[name]
            elif name in metrics.EXACT:
                measured = metrics.EXACT[name].measure(subject)
            elif (column := metrics.tally_column(name.removeprefix(metrics.TEST), self.problem)) is not None:
                tallies = test() if tallies is None else tallies
                measured = tally_ratio(tallies, column, tallies[..., loop.STEPS])  # type: ignore[assignment]
            else:
                measured = np.nan
            curves[:, self._point[time]] = np.where(alive, measured, np.nan)
        for table, times in self.plan.snapshots.items():
            if time in times and table == "trajectories":
                self._keep_moves(
                    time,
                    {run: moves for run, moves in trajectories().items() if alive[run - self.runs.start]},
                )
            elif time in times:
                held = estimate.values(traits.target) if table == "values" else getattr(estimate, table)
                stacked = held if traits.online else held[None]
                self.chunk[f"moments/{table}/{time}"] = moments(stacked if alive.all() else stacked[alive])

    def _keep_moves(self, time: int, episodes: dict[int, Transitions]) -> None:
        if episodes:
            self.chunk[f"rows/{time}/run"] = np.repeat(
                list(episodes), [len(moves) for moves in episodes.values()]
            )
            for column in ("time", "state", "action", "reward", "next_state", "terminated"):
                self.chunk[f"rows/{time}/{column}"] = np.concatenate(
                    [getattr(moves, column) for moves in episodes.values()]
                )

    def keep(self, metric: str, curves: Array | None, scores: Array, alive: Array) -> None:
        needs = self.plan.configuration.needs
        self.chunk[f"each/score/{metric}"] = np.where(alive, scores, np.nan)
        if curves is not None and "curves" in needs:
            self.chunk[f"moments/curve/{metric}"] = moments(curves)
            if "quantiles" in needs or "run_curves" in needs:
                shown = len(curves) if "quantiles" in needs else max(SHOWN_RUNS - self.runs.start, 0)
                self.chunk[f"each/curve/{metric}"] = curves[:shown]

    def finish(self, diverged_at: Array, capped: Array) -> Chunk:
        """`diverged_at` is, by run, the first time that it did not reach, or infinity."""
        timeline, alive = self.plan.timeline, np.isinf(diverged_at)
        for name, curves in self._curves.items():
            scores = curves[:, -1] if timeline is None else timeline.look_score(self.plan.look_times, curves)
            self.keep(name, curves, scores, alive)
        self.chunk["each/diverged_at"] = diverged_at
        self.chunk["moments/capped"] = moments(capped)
        return self.chunk
