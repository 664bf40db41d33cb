"""Parametric policies. They sit on the same functions as the value-based agents."""

import math
from typing import Annotated, Any

import numpy as np

from statrl_cli.approx.function import Function, Outputs, common_fields
from statrl_cli.approx.optimizers import Adam, optimizer_for
from statrl_cli.approx.row import Row
from statrl_cli.approx.table import Table
from statrl_cli.core.arrays import Array
from statrl_cli.core.parameters import Flag, Positive
from statrl_cli.core.registry import Choice, Doc, Slot
from statrl_cli.kernel.part import Fixed, Part
from statrl_cli.kernel.random import Random
from statrl_cli.kernel.store import Action, State, Store, as_tuple, store_for
from statrl_cli.learning.context import Context

ActorFunction = Annotated[
    Choice | Any,
    Slot("value"),
    Doc("the function that gives the softmax's preferences, or the Gaussian's mean"),
]
Sigma = Annotated[Positive, Doc("for vector actions, the Gaussian's standard deviation")]
LearnSigma = Annotated[Flag, Doc("whether log sigma is a parameter too")]


class Actor(Part):
    function: Function
    scales: Array  # the gradient of log pi with respect to the function's outputs

    def prepare(self, rng: Random) -> None:
        self.function.prepare(rng)

    def choose(self, state: State, rng: Random) -> Action:
        raise NotImplementedError

    def add_score(self, state: State, action: Action, scale: float) -> None:
        """Add scale * grad log pi(action | state) to the gradient."""
        raise NotImplementedError

    def apply(self, alpha: float) -> None:
        self.function.apply(alpha)

    def ascend(self, state: State, action: Action, weight: float, alpha: float) -> None:
        """theta += alpha * weight * grad log pi(action | state)."""
        self.add_score(state, action, self.function.optimizer.scale(alpha) * weight)
        self.apply(alpha)

    def functions(self) -> list[Function]:
        """All that hold parameters."""
        return [self.function]

    def for_testing(self) -> Any:
        return self


class Softmax(Actor):
    """pi(a | s) = exp f(s, a) / sum_b exp f(s, b), over the actions that the state has."""

    chances: Array
    state: Store  # whose chances these are
    fresh: Array

    def values(self, state: State) -> Row:
        """Every action's probability."""
        width = self.function.width
        if not (self.fresh[0] and self.state.holds(0, state)):
            preferences = self.function.values(state)
            best, total = preferences.best(), 0.0
            self.function.alarm.check(best)
            if width == 2:  # the larger exponential is 1, so the other is all there is to compute
                gap = preferences.at(1) - preferences.at(0)
                lesser = math.exp(-abs(gap))
                self.chances[0], self.chances[1] = (lesser, 1.0) if gap > 0.0 else (1.0, lesser)
                total = 1.0 + lesser
            else:
                for action in range(width):
                    self.chances[action] = math.exp(preferences.at(action) - best)
                    total += self.chances[action]
            for action in range(width):
                self.chances[action] /= total
            self.state.put(0, state)
            self.fresh[0] = True
        return Row(self.chances, 0, width, 0)

    def choose(self, state: State, rng: Random) -> int:
        return self.values(state).draw(rng.uniform())

    def add_score(self, state: State, action: int, scale: float) -> None:
        chances = self.values(state)
        for other in range(chances.width):
            self.scales[other] = scale * ((other == action) - chances.at(other))
        self.function.add_gradients(state, self.scales)

    def apply(self, alpha: float) -> None:
        self.function.apply(alpha)
        self.fresh[0] = False


class Gaussian(Actor):
    """pi(a | s) = Normal(g(s), sigma^2 I)."""

    log_sigma: Table
    learns_sigma: int
    like: Action
    chosen: Array

    def draw(self, state: State, sigma: float, rng: Random) -> Action:
        mean = self.function.values(state)
        for k in range(len(self.like)):
            self.chosen[k] = mean.at(k) + sigma * rng.normal()
            self.function.alarm.check(self.chosen[k])
        return as_tuple(self.chosen, 0, self.like)

    def choose(self, state: State, rng: Random) -> Action:
        return self.draw(state, np.exp(self.log_sigma.value(0, 0)), rng)

    def add_score(self, state: State, action: Action, scale: float) -> None:
        """log pi = -|a - g(s)|^2 / (2 sigma^2) - k log sigma, but for a constant."""
        mean, precision, surprise = (
            self.function.values(state),
            np.exp(-2.0 * self.log_sigma.value(0, 0)),
            0.0,
        )
        for k in range(len(action)):
            self.scales[k] = scale * (action[k] - mean.at(k)) * precision
            surprise += (action[k] - mean.at(k)) ** 2 * precision - 1.0
        self.function.add_gradients(state, self.scales)
        if self.learns_sigma:
            self.log_sigma.add_gradient(0, 0, scale * surprise)

    def apply(self, alpha: float) -> None:
        self.function.apply(alpha)
        self.log_sigma.apply(alpha)

    def functions(self) -> list[Function]:
        return [self.function, self.log_sigma] if self.learns_sigma else [self.function]

    def for_testing(self) -> Any:
        return MeanAction(self)


class MeanAction(Part):
    actor: Gaussian

    def choose(self, state: State, rng: Random) -> Action:
        return self.actor.draw(state, 0.0, rng)


def actor_for(
    context: Context, actor: Choice, sigma: float, learn_sigma: bool, deferred: bool = False
) -> Actor:
    """A softmax for a finite set of actions, and a Gaussian for vectors."""
    problem = context.problem
    if problem.actions is not None:
        count = problem.action_count
        function = actor.build(context, Outputs(count, by_action=True, deferred=deferred))
        return Softmax(
            function, np.zeros(count), np.zeros(count), store_for(problem.state_like, 1), np.zeros(1, bool)
        )
    count = len(problem.action_like)
    function, log_sigma = actor.build(context, Outputs(count, False, deferred)), np.array([math.log(sigma)])
    optimizer = optimizer_for("adam" if isinstance(function.optimizer, Adam) else "sgd", log_sigma, deferred)
    spread = Table(*common_fields(context, Outputs(1, by_action=False), log_sigma, optimizer))
    return Gaussian(
        function, np.zeros(count), spread, Fixed(learn_sigma), problem.action_like, np.zeros(count)
    )
