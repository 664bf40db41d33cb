"""How far to trust a value that was estimated from a log: its interval, its range, and second opinions."""

import functools
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field
from scipy import sparse

from statrl_cli.core.arrays import Array
from statrl_cli.core.parameters import Whole
from statrl_cli.core.registry import Doc
from statrl_cli.exact.ending import next_towards
from statrl_cli.kernel.driver import stop_if_asked
from statrl_cli.learning.estimate import Diverged
from statrl_cli.offline.coverage import Bound
from statrl_cli.offline.evaluation import evaluate_directly, evaluate_iteratively
from statrl_cli.offline.importance import ImportanceSampling
from statrl_cli.offline.method import Round, last
from statrl_cli.offline.reading import Reading

USUAL_RESAMPLES = 200
AFFORDABLE_WORK = 5e9  # multiplications, roughly, that resampling may take unasked
ROW_WORK = 10  # of weighing one row again
ROUND_WORK = 10_000  # of a round on no data

Resamples = Annotated[
    Annotated[Whole, Field(le=1_000_000)] | None,
    Doc("with a log, the refits behind a value's interval; 0 for none; by default 200 if they are quick"),
]


class Uncertainty:
    """Of the start value of a reading's policy, which took `rounds` rounds to fit."""

    def __init__(
        self, reading: Reading, rounds: int, resamples: int | None, rng: np.random.Generator
    ) -> None:
        self.reading, self.rounds, self.asked, self.rng = reading, rounds, resamples, rng
        self.method, self.log = reading.method, reading.log
        self.episodes = int(np.count_nonzero(self.log.transitions.time == 0)) if self.log.has_episodes else 0
        self.by_episode = self.episodes > 1

    @functools.cached_property
    def value(self) -> float:
        return self.reading.start_value()

    def _start_value(self, latest: Round, unseen_as: Bound | None, row_weight: Array | None = None) -> float:
        return Reading(self.method, self.log, latest, self.reading.policy, unseen_as).start_value(row_weight)

    @functools.cached_property
    def reaches_unseen(self) -> bool:
        """Whether the policy can get from a start to a pair of which the data says nothing."""
        coverage, problem, policy = self.reading.coverage, self.method.context.problem, self.reading.policy
        if self.reading.direct and policy is None:
            return False
        sample = coverage.sample
        states = problem.probes if problem.listed else sample.states
        unseen = coverage.unseen(states)
        if not unseen.any():
            return False
        taken = (policy if policy and coverage.by_action else coverage.frequencies)(states) > 0
        exposed: Array = np.asarray((taken & unseen).any(axis=1))
        if not problem.listed or not exposed.any():
            return bool(exposed.any())
        onward, points = sample.onward.tocoo(), sample.points
        edges = (points.state[onward.row], sample.states[onward.col])
        graph = sparse.coo_array((taken[points.state, points.action][onward.row], edges), (len(states),) * 2)
        moves = self.log.transitions
        starts = (
            moves.state[moves.time == 0] if problem.model is None else np.flatnonzero(problem.model.start)
        )
        return bool((next_towards(graph, exposed)[starts] >= 0).any())

    def _bound(self, which: Bound) -> float:
        try:
            rounds = evaluate_iteratively(
                self.method, self.reading.coverage, self.reading.policy, which, self.rng
            )
            return self._start_value(last(rounds), which)
        except Diverged:
            return -np.inf if which == "worst" else np.inf

    @functools.cached_property
    def range(self) -> tuple[float, float]:
        """The value with every unseen pair at the worst, and at the best, that the logged rewards allow."""
        return (self._bound("worst"), self._bound("best")) if self.reaches_unseen else (np.nan, np.nan)

    @functools.cached_property
    def importance(self) -> ImportanceSampling | None:
        policy, log = self.reading.policy, self.log
        if policy is None or log.action_probability is None or log.fault:
            return None
        return ImportanceSampling(log, policy, self.method.context.gamma)

    @functools.cached_property
    def refits(self) -> int:
        """How many times the fit is repeated for its interval."""
        sample, regressor = self.reading.coverage.sample, self.method.regressor
        if self.asked is not None:
            return self.asked
        round_work = ROUND_WORK + sample.onward.nnz + len(sample.states) * regressor.width * regressor.cost
        work = ROW_WORK * len(self.log.transitions) + self.rounds * round_work
        return USUAL_RESAMPLES if USUAL_RESAMPLES * work <= AFFORDABLE_WORK else 0

    def _refitted(self, row_weight: Array) -> float:
        reading, method = self.reading, self.method
        try:
            if reading.direct:
                latest = evaluate_directly(method, self.log, reading.policy, self.rng, row_weight)
            else:
                # A settled fit is the best place to start; one that was stopped is repeated as it was
                start, rounds = (reading.round.q, None) if reading.round.converged else (None, self.rounds)
                coverage = method.coverage(self.reading.coverage.sample.layout, row_weight)
                latest = last(
                    evaluate_iteratively(
                        method, coverage, reading.policy, reading.unseen_as, self.rng, start, rounds
                    )
                )
        except Diverged:
            return np.nan
        return self._start_value(latest, reading.unseen_as, row_weight)

    @functools.cached_property
    def _intervals(self) -> Array:
        """The Bayesian bootstrap: random weights in place of random counts, so no resample loses a pair."""
        moves = self.log.transitions
        count = USUAL_RESAMPLES if self.asked is None and self.importance else self.refits
        draws = np.full((count, 3), np.nan)
        if count == 0 or len(moves) == 1:
            return np.full((3, 2), np.nan)
        unit = moves.episode if self.by_episode else np.arange(len(moves))
        for draw in draws:
            stop_if_asked()
            row_weight = self.rng.standard_exponential(unit[-1] + 1)[unit]
            if self.refits:
                draw[0] = self._refitted(row_weight)
            if self.importance and self.by_episode:
                draw[1:] = self.importance.estimates(row_weight)
        return np.quantile(draws, [0.025, 0.975], axis=0).T

    @functools.cached_property
    def table(self) -> pd.DataFrame:
        rows = [("fitted", self.value, *self._intervals[0], *self.range, np.nan)]
        if self.importance:
            names, effective = (
                ("ordinary_importance", "weighted_importance"),
                self.importance.effective_episodes,
            )
            for name, value, interval in zip(names, self.importance.estimates(), self._intervals[1:]):
                rows.append((name, value, *interval, np.nan, np.nan, effective))
        columns = ["estimator", "value", "ci_low", "ci_high", "worst", "best", "effective_episodes"]
        return pd.DataFrame(rows, columns=columns)
