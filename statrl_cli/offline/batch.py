"""Turns a fitted agent's readings into what the engine measures, writes and prints."""

import functools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from statrl_cli.core.arrays import Array
from statrl_cli.learning.estimate import Batch, Estimate, Trial
from statrl_cli.offline import notes
from statrl_cli.offline.collect import columns_of
from statrl_cli.offline.method import Method
from statrl_cli.offline.reading import GreedyReading, Reading
from statrl_cli.offline.uncertainty import Uncertainty
from statrl_cli.policies.batched import acting

METRICS = ("estimated_value", "bellman_residual", "unseen_pairs", "states_never_left")
MOST_LISTED_STATES = 100_000


class _Report:
    """Nothing here is computed until the engine asks for it."""

    def __init__(
        self, reading: Reading, history: list[tuple[float, float]], resamples: int | None, trial: Trial
    ) -> None:
        self.reading, self.history, self.rounds = reading, history, len(history)
        self.resamples, self.trial = resamples, trial
        self.problem, self.from_log = reading.method.context.problem, reading.method.context.log is not None

    @functools.cached_property
    def doubt(self) -> Uncertainty:
        return Uncertainty(self.reading, self.rounds, self.resamples, self.trial.generator().spawn(1)[0])

    @functools.cached_property
    def coverage(self) -> pd.DataFrame:
        return self.reading.coverage.table()

    def values(self) -> Array:
        """A bound stands in for a state that the data reaches, but would be noise in one that it does not."""
        reading, states = self.reading, self.problem.probes
        values, coverage = reading.values(states), reading.round.coverage
        if not (self.problem.listed and reading.unseen_as):
            return values
        unmet = self.problem.live & (coverage.counts(states).sum(axis=1) == 0)
        unmet[coverage.sample.states] = False
        # Exact metrics need a number everywhere, so with a model the fit's own guess stays
        guess = (
            reading.method.predict(reading.round.fit, states).max(axis=1) if self.problem.model else np.nan
        )
        return np.where(unmet, guess, values)

    def policy(self) -> Array:
        """With no env to act in, a state that has no usable action is left without a choice."""
        assert self.reading.policy
        chances = self.reading.policy(self.problem.probes)
        if self.problem.simulator is None:
            chances = chances * self.reading.round.coverage.usable(
                self.problem.probes, self.reading.method.avoid
            )
        return chances

    def numbers(self) -> dict[str, float]:
        latest = self.reading.round
        return {
            "estimated_value": self.reading.start_value(),
            "bellman_residual": latest.residual,
            **self.reading.coverage.gaps(),
        }

    def _logged_values(self) -> pd.DataFrame:
        """Vector states cannot all be listed, so these are the log's own."""
        reading = self.reading
        states = reading.log.transitions.state[:MOST_LISTED_STATES]
        columns = {**columns_of("state", states, None), "value": reading.values(states)}
        if reading.method.by_action:
            q, labels = reading.action_values(states), self.problem.action_labels
            columns |= {
                f"q_{label}": np.where(np.isinf(column), np.nan, column) for label, column in zip(labels, q.T)
            }
            if isinstance(reading, GreedyReading):
                columns["action"] = labels[q.argmax(axis=1)]
        return pd.DataFrame(columns)

    def tables(self) -> dict[str, pd.DataFrame]:
        convergence = pd.DataFrame(self.history[: self.rounds], columns=["bellman_residual", "change"])
        convergence.insert(0, "round", np.arange(1, self.rounds + 1))
        convergence["converged"] = (convergence["round"] == self.rounds) & self.reading.round.converged
        tables = {"coverage": self.coverage, "convergence": convergence}
        if self.from_log:
            tables["estimates"] = self.doubt.table
            if not self.problem.listed:
                tables["logged_values"] = self._logged_values()
        return tables

    def notes(self) -> list[str]:
        reading, ending = self.reading, notes.convergence_note(self.reading, self.rounds)
        if self.from_log:
            endings = [] if reading.direct and not isinstance(reading, GreedyReading) else [ending]
            return [
                *reading.log.notes,
                *notes.coverage_notes(reading, self.coverage),
                *endings,
                *notes.value_notes(self.doubt),
            ]
        said = []
        if any((gaps := reading.coverage.gaps()).values()):
            said.append(notes.gaps_note(gaps))
        if not reading.round.converged and reading.method.regressor.exact:
            said.append(f"First run: {ending}")
        return said

    def estimate(self) -> Estimate:
        reading, problem = self.reading, self.problem
        return Estimate(
            values=self.values,
            action_values=lambda: reading.action_values(problem.probes),
            policy=self.policy,
            weights=reading.round.fit.weights,
            act=reading.policy and acting(reading.policy),
            numbers=self.numbers,
            tables=self.tables,
            notes=self.notes,
            converged=reading.round.converged,
        )


def _provides(method: Method, control: bool) -> frozenset[str]:
    problem = method.context.problem
    listable = problem.listed or (problem.bounds is not None and len(problem.state_like) <= 2)
    offered = {
        "values": listable,
        "action_values": listable and method.by_action,
        "policy": listable and control,
        "act": control,
        "weights": method.regressor.features is not None,
    }
    return frozenset(name for name, given in offered.items() if given)


def _default_metric(method: Method, control: bool) -> str:
    problem = method.context.problem
    if problem.model is not None:
        return "policy_value" if control else "rms_error"
    return "test_return" if control and problem.simulator else "estimated_value"


def batch_of(
    method: Method,
    readings: Callable[[Trial], Iterator[Reading]],
    resamples: int | None,
    control: bool,
    **details: Any,
) -> Batch:
    """The learner whose rounds give these readings."""

    def rounds(trial: Trial) -> Iterator[Estimate]:
        history: list[tuple[float, float]] = []
        only_the_last = trial.episodes or trial.steps
        for reading in readings(trial):
            history.append((reading.round.residual, reading.round.change))
            if not only_the_last:
                yield _Report(reading, history, resamples, trial).estimate()
        if only_the_last:
            yield _Report(reading, history, resamples, trial).estimate()

    return Batch(
        rounds,
        _provides(method, control),
        control=control,
        metrics=METRICS,
        default_metric=_default_metric(method, control),
        random=method.context.log is None,
        **details,
    )
