"""What the learners that evaluate a given policy share."""

from typing import Any

from statrl_cli.approx.function import StateValues
from statrl_cli.core.registry import Choice
from statrl_cli.kernel.contract import Agent
from statrl_cli.kernel.random import Random
from statrl_cli.kernel.store import Action, State
from statrl_cli.learning.context import Context
from statrl_cli.policies.fixed import importance, target_and_behaviour


class Prediction(Agent):
    v: StateValues
    target: Any
    behaviour: Any
    importance: Any
    gamma: float
    rng: Random

    def prepare(self) -> None:
        self.v.prepare(self.rng)

    def choose(self, state: State) -> Action:
        return self.behaviour.choose(state, self.rng)

    def start(self, state: State) -> Action:
        return self.choose(state)


def prediction_fields(
    context: Context, v: StateValues, policy: Choice, behaviour: Choice | None
) -> dict[str, Any]:
    target, followed = target_and_behaviour(context, policy, behaviour)
    policies = {"target": target, "behaviour": followed, "importance": importance(target, followed)}
    return {"v": v, **policies, "gamma": context.gamma, "rng": context.rng}
