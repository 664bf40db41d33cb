"""The b(s) that a policy gradient subtracts: a constant, given by state, or a critic."""

import numpy as np

from statrl_cli.approx.function import StateValues, state_values
from statrl_cli.core.arrays import Array, shared
from statrl_cli.core.errors import InputError, unknown
from statrl_cli.core.registry import Choice
from statrl_cli.kernel.part import Part
from statrl_cli.kernel.random import Random
from statrl_cli.kernel.store import State
from statrl_cli.learning.context import Context
from statrl_cli.policies.schedules import Schedule, step_size


class Baseline(Part):
    def prepare(self, rng: Random) -> None:
        pass

    def value(self, state: State) -> float:
        raise NotImplementedError

    def learn(self, state: State, target: float) -> None:
        pass

    def estimates(self) -> StateValues | None:
        return None


class ConstantBaseline(Baseline):
    level: float

    def value(self, state: State) -> float:
        return self.level


class GivenBaseline(Baseline):
    levels: Array

    def value(self, state: int) -> float:
        return self.levels[state]


class Critic(Baseline):
    v: StateValues
    alpha: Schedule

    def prepare(self, rng: Random) -> None:
        self.v.prepare(rng)

    def value(self, state: State) -> float:
        return self.v.value(state)

    def learn(self, state: State, target: float) -> None:
        """w += critic_alpha * (target - V(S)) * grad V(S)."""
        self.v.move_towards(state, target, self.alpha.use_in(state))

    def estimates(self) -> StateValues:
        return self.v


def critic_of(context: Context, critic: Choice, alpha: Choice) -> Critic:
    return Critic(state_values(context, critic), step_size(context, alpha))


def given_baseline(context: Context, baseline: float | dict[str, float]) -> Baseline:
    if not isinstance(baseline, dict):
        return ConstantBaseline(float(baseline))
    if not context.problem.listed:
        raise InputError("a baseline by state needs states that can be listed; give a number", ("baseline",))
    labels = context.problem.state_labels.tolist()
    for label in sorted(baseline.keys() - set(labels)):
        raise unknown("state", label, labels, ("baseline", label))
    return GivenBaseline(shared(np.array([baseline.get(label, 0.0) for label in labels], float)))
