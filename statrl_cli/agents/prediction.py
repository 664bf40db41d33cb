"""What the learners that evaluate a given policy share."""

from dataclasses import replace
from typing import TypedDict

from statrl_cli.approx.function import StateValues
from statrl_cli.core.registry import Choice
from statrl_cli.experience.episode import Episode, VisitRule
from statrl_cli.kernel.contract import Agent, Chooser, Offer
from statrl_cli.kernel.random import Random
from statrl_cli.kernel.store import Action, State
from statrl_cli.learning.context import Context
from statrl_cli.policies.fixed import OffPolicy, OnPolicy, importance, target_and_behaviour


class Prediction(Agent):
    v: StateValues
    target: Chooser
    behaviour: Chooser
    importance: OnPolicy | OffPolicy
    gamma: float
    rng: Random

    def declare(self) -> Offer:
        return replace(Agent.declare(self), target=self.target, behaviour=self.behaviour)

    def prepare(self) -> None:
        self.v.prepare(self.rng)

    def choose(self, state: State) -> Action:
        return self.behaviour.choose(state, self.rng)

    def start(self, state: State) -> Action:
        return self.choose(state)


class EpisodicPrediction(Prediction):
    """Keeps each episode, to learn from it in `end_episode`."""

    episode: Episode
    visit: VisitRule

    def step(self, state: State, action: Action, reward: float, next_state: State) -> Action:
        self.episode.add(state, action, reward)
        return self.choose(next_state)

    def finish(self, state: State, action: Action, reward: float) -> None:
        self.episode.add(state, action, reward)


class PredictionFields(TypedDict):
    v: StateValues
    target: Chooser
    behaviour: Chooser
    importance: OnPolicy | OffPolicy
    gamma: float
    rng: Random


def prediction_fields(
    context: Context, v: StateValues, policy: Choice, behaviour: Choice | None
) -> PredictionFields:
    target, followed = target_and_behaviour(context, policy, behaviour)
    ratios = importance(target, followed)
    return PredictionFields(
        v=v, target=target, behaviour=followed, importance=ratios, gamma=context.gamma, rng=context.rng
    )
