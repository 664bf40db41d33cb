"""REINFORCE."""

from typing import Annotated, Any, Literal

from statrl_cli.approx.function import StateValues, state_values
from statrl_cli.core.errors import InputError
from statrl_cli.core.parameters import Flag, Number, Rate, Value
from statrl_cli.core.registry import Doc, register
from statrl_cli.experience.episode import Episode, new_episode
from statrl_cli.kernel.contract import Agent
from statrl_cli.kernel.random import Random
from statrl_cli.kernel.store import Action, State
from statrl_cli.learning.context import Context
from statrl_cli.policies.actors import Actor, ActorFunction, LearnSigma, Sigma, actor_for
from statrl_cli.policies.schedules import Schedule, step_size

DiscountUpdates = Annotated[
    Flag, Doc("whether the update at step t has the factor gamma^t, as in the lecture")
]


class Reinforce(Agent):
    actor: Actor
    episode: Episode
    alpha: Schedule
    gamma: float
    fading: float  # gamma, or 1 to drop the factor gamma^t
    each_step: bool
    baseline: float
    rng: Random

    def prepare(self) -> None:
        self.actor.prepare(self.rng)

    def start(self, state: State) -> Action:
        return self.actor.choose(state, self.rng)

    def step(self, state: State, action: Action, reward: float, next_state: State) -> Action:
        self.episode.add(state, action, reward)
        return self.actor.choose(next_state, self.rng)

    def finish(self, state: State, action: Action, reward: float) -> None:
        self.episode.add(state, action, reward)

    def surplus(self, state: State, return_: float) -> float:
        """G - b(S)."""
        return return_ - self.baseline

    def end_episode(self) -> None:
        length, discount = self.episode.close(self.gamma), 1.0
        for t in range(length):
            state, action, return_ = self.episode.at(t)
            alpha, weight = self.alpha.use(state, 0), discount * self.surplus(state, return_)
            self.actor.add_score(state, action, self.actor.function.optimizer.scale(alpha) * weight)
            if self.each_step or t == length - 1:
                self.actor.apply(alpha)
            discount *= self.fading


class ReinforceWithCritic(Reinforce):
    v: StateValues
    critic_alpha: Schedule

    def prepare(self) -> None:
        self.actor.prepare(self.rng)
        self.v.prepare(self.rng)

    def surplus(self, state: State, return_: float) -> float:
        surplus = return_ - self.v.value(state)
        self.v.move_towards(state, return_, self.critic_alpha.use(state, 0))
        return surplus


@register("agent")
def reinforce(
    context: Context,
    alpha: Rate = 0.001,
    actor: ActorFunction = "linear",
    baseline: Number = 0.0,
    critic: Value | None = None,
    critic_alpha: Rate = 0.01,
    discount_updates: DiscountUpdates = True,
    update: Literal["step", "episode"] = "step",
    sigma: Sigma = 1.0,
    learn_sigma: LearnSigma = False,
) -> Reinforce:
    """Monte Carlo policy gradient. After each episode, for each of its steps:

        theta += alpha * gamma^t * (G_t - b(S_t)) * grad log pi(A_t | S_t)

    Parameters:
        baseline: a given, constant b
        critic: a function that learns b from the returns instead
        critic_alpha: its step size
        update: move theta after each step's term, as in the lecture, or once by their sum
    """
    policy = actor_for(context, actor, sigma, learn_sigma, deferred=update == "episode")
    fading = context.gamma if discount_updates else 1.0
    fields = (
        policy,
        new_episode(context),
        step_size(context, alpha),
        context.gamma,
        fading,
        update == "step",
    )
    common: tuple[Any, ...] = (*fields, float(baseline), context.rng)
    if critic is None:
        return Reinforce(*common)
    if baseline:
        raise InputError("give a baseline or a critic, not both", ("baseline",))
    return ReinforceWithCritic(*common, state_values(context, critic), step_size(context, critic_alpha))  # type: ignore[call-arg]
