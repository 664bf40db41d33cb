"""The ways to fit under a finite horizon: time as one more input, a model for each step, or no time."""

from dataclasses import replace
from typing import Annotated, Any, Literal

import numpy as np

from statrl_cli.approx.function import Outputs
from statrl_cli.core.arrays import Array
from statrl_cli.core.errors import InputError, under
from statrl_cli.core.registry import Choice, Doc
from statrl_cli.envs.problem import Problem
from statrl_cli.learning.context import Context
from statrl_cli.offline.regression import Fit, Points, Refit, Regressor, rows_by_group

Time = Annotated[
    Literal["in_state", "per_step", "ignored"],
    Doc("with a horizon: one model with time in the state, a model for each step, or one that ignores time"),
]


def split_time(problem: Problem, states: Array) -> tuple[Array, Array]:
    """These states without their time, and their time."""
    if not problem.horizon:
        return states, np.zeros(len(states), np.int64)
    if problem.listed:
        time, place = np.divmod(states, problem.places)
        return place, time
    return states[:, :-1], np.clip(states[:, -1].astype(np.int64), 0, problem.horizon - 1)


def without_time(problem: Problem) -> Problem:
    """What features and files need to know of the problem as it was before it had a horizon."""
    if not problem.horizon:
        return problem
    changes: dict[str, Any] = {"coordinate_names": problem.coordinate_names[:-1]}
    changes["bounds"] = None if problem.bounds is None else problem.bounds[:, :-1]
    if problem.listed:
        count = problem.places
        changes["states"] = problem.state_labels[:count]
        changes["allowed"] = None if problem.allowed is None else problem.allowed[:count]
        changes["coordinates"] = None if problem.coordinates is None else problem.coordinates[:count, :-1]
    else:
        changes["state_like"] = problem.state_like[:-1]
    return replace(problem, simulator=None, model=None, horizon=None, policies={}, **changes)


class Timeless(Regressor):
    """One model for every step."""

    def __init__(self, problem: Problem, inner: Regressor) -> None:
        self.problem, self.inner = problem, inner
        self.width, self.exact, self.cost = inner.width, inner.exact, inner.cost

    def encode(self, states: Array) -> Any:
        return self.inner.encode(split_time(self.problem, states)[0])

    def first_guess(self, states: Array) -> Array:
        return self.inner.first_guess(split_time(self.problem, states)[0])

    def prepare(self, points: Points, rng: np.random.Generator) -> Refit:
        return self.inner.prepare(replace(points, state=split_time(self.problem, points.state)[0]), rng)


class PerStep(Timeless):
    """A model for each step, refitted only when its targets change. So step h settles in H - h rounds."""

    def __init__(self, problem: Problem, inner: Regressor) -> None:
        super().__init__(problem, inner)
        self.exact, self.generalises = True, inner.generalises

    def _steps(self, states: Array) -> tuple[Array, dict[int, Array]]:
        places, time = split_time(self.problem, states)
        return places, {step: rows for step, rows in enumerate(rows_by_group(time, 0)) if len(rows)}

    def encode(self, states: Array) -> Any:
        places, steps = self._steps(states)
        inputs = {step: (rows, self.inner.encode(places[rows])) for step, rows in steps.items()}
        return self.first_guess(states), inputs

    def prepare(self, points: Points, rng: np.random.Generator) -> Refit:
        places, steps = self._steps(points.state)
        untimed = replace(points, state=places)
        refits = {step: self.inner.prepare(untimed.take(rows), rng) for step, rows in steps.items()}
        latest: dict[int, tuple[Array, Fit]] = {}

        def refit(targets: Array) -> Fit:
            for step, rows in steps.items():
                if step not in latest or not np.array_equal(latest[step][0], targets[rows]):
                    latest[step] = targets[rows], refits[step](targets[rows])
            fits = {step: fit for step, (_, fit) in latest.items()}
            return Fit(lambda encoded: _joined(fits, *encoded))

        return refit


def _joined(fits: dict[int, Fit], guess: Array, inputs: dict[int, tuple[Array, Any]]) -> Array:
    outputs = guess.copy(order="F")
    for step in inputs.keys() & fits.keys():
        rows, encoded = inputs[step]
        outputs[rows] = fits[step].predict(encoded)
    return outputs


def regressor_of(context: Context, value: Choice, by_action: bool, time: str = "in_state") -> Regressor:
    """What an agent's `value` and `time` parameters ask for: a regressor of Q if `by_action`, else of V."""
    problem = context.problem
    if time != "in_state" and not problem.horizon:
        raise InputError(f"'{time}' needs a problem with a horizon", ("time",))
    outputs = Outputs(problem.action_count if by_action else 1, by_action)
    builder = value.build(context if time == "in_state" else replace(context, problem=without_time(problem)))
    with under(*value.key):
        regressor: Regressor = builder(outputs)
    if time == "in_state":
        return regressor
    return PerStep(problem, regressor) if time == "per_step" else Timeless(problem, regressor)
