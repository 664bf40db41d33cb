"""One-step actor-critic."""

import numpy as np

from statrl_cli.algorithms.gradient.reinforce import DiscountUpdates
from statrl_cli.approx.function import StateValues, state_values
from statrl_cli.core.arrays import Array
from statrl_cli.core.parameters import Rate, Value
from statrl_cli.core.registry import register
from statrl_cli.kernel.contract import Agent
from statrl_cli.kernel.random import Random
from statrl_cli.kernel.store import Action, State
from statrl_cli.learning.context import Context
from statrl_cli.policies.actors import Actor, ActorFunction, LearnSigma, Sigma, actor_for
from statrl_cli.policies.schedules import Schedule, step_size


class ActorCritic(Agent):
    actor: Actor
    v: StateValues
    alpha: Schedule
    critic_alpha: Schedule
    gamma: float
    fading: float  # gamma, or 1 to drop the factor gamma^t
    discount: Array
    rng: Random

    def prepare(self) -> None:
        self.actor.prepare(self.rng)
        self.v.prepare(self.rng)

    def start(self, state: State) -> Action:
        self.discount[0] = 1.0
        return self.actor.choose(state, self.rng)

    def update(self, state: State, action: Action, target: float) -> None:
        delta = target - self.v.value(state)
        self.v.move_towards(state, target, self.critic_alpha.use(state, 0))
        self.actor.ascend(state, action, self.discount[0] * delta, self.alpha.use(state, 0))
        self.discount[0] *= self.fading

    def step(self, state: State, action: Action, reward: float, next_state: State) -> Action:
        self.update(state, action, reward + self.gamma * self.v.value(next_state))
        return self.actor.choose(next_state, self.rng)

    def finish(self, state: State, action: Action, reward: float) -> None:
        self.update(state, action, reward)


@register("agent")
def actor_critic(
    context: Context,
    alpha: Rate = 0.01,
    actor: ActorFunction = "linear",
    critic: Value = "linear",
    critic_alpha: Rate = 0.05,
    discount_updates: DiscountUpdates | None = None,
    sigma: Sigma = 1.0,
    learn_sigma: LearnSigma = False,
) -> ActorCritic:
    """Policy gradient with a bootstrapping critic. At each step, delta = R + gamma * V(S') - V(S), and

        w += critic_alpha * delta * grad V(S)
        theta += alpha * gamma^t * delta * grad log pi(A | S)

    Parameters:
        critic: the function that learns V
        critic_alpha: its step size
        discount_updates: whether the update has the factor gamma^t; it does by default, unless episodes
            never end, where it would soon stop all learning
    """
    if discount_updates is None:
        discount_updates = not context.problem.continuing or context.problem.max_steps is not None
    return ActorCritic(
        actor_for(context, actor, sigma, learn_sigma),
        state_values(context, critic),
        step_size(context, alpha),
        step_size(context, critic_alpha),
        context.gamma,
        context.gamma if discount_updates else 1.0,
        np.ones(1),
        context.rng,
    )
