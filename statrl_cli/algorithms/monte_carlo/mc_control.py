"""Monte Carlo control."""

from typing import Any

from statrl_cli.approx.function import Function, action_values
from statrl_cli.core.errors import InputError
from statrl_cli.core.parameters import Exploration, Flag, Rate, Value
from statrl_cli.core.registry import register
from statrl_cli.envs.sampler import Sampler, starting_from
from statrl_cli.experience.episode import Episode, Visits, averaging_step, new_episode, visit_rule
from statrl_cli.kernel.contract import Agent
from statrl_cli.kernel.random import Random
from statrl_cli.kernel.store import State
from statrl_cli.learning.context import Context
from statrl_cli.policies.epsilon_greedy import EpsilonGreedy
from statrl_cli.policies.schedules import Constant, Schedule, exploration_rate


class MonteCarloControl(Agent):
    q: Function
    policy: EpsilonGreedy
    opening: EpsilonGreedy  # for an episode's first action
    episode: Episode
    visit: Any
    alpha: Schedule
    gamma: float
    rng: Random

    def prepare(self) -> None:
        self.q.prepare(self.rng)

    def start(self, state: State) -> int:
        return self.opening.choose(state, self.rng)

    def step(self, state: State, action: int, reward: float, next_state: State) -> int:
        self.episode.add(state, action, reward)
        return self.policy.choose(next_state, self.rng)

    def finish(self, state: State, action: int, reward: float) -> None:
        self.episode.add(state, action, reward)

    def end_episode(self) -> None:
        for t in range(self.episode.close(self.gamma)):
            state, action, return_ = self.episode.at(t)
            if self.visit.counts(state, action):
                self.q.move_towards(state, action, return_, self.alpha.use(state, action))


@register("agent")
def mc_control(
    context: Context,
    alpha: Rate | None = None,
    epsilon: Exploration | None = None,
    exploring_starts: Flag = False,
    visits: Visits = "first",
    value: Value = "table",
) -> MonteCarloControl:
    """Acts epsilon-greedily on Q, and after each episode moves Q towards the returns.

        Q(S_t, A_t) += alpha * (G_t - Q(S_t, A_t))

    Parameters:
        alpha: the step size; by default 1/n, which gives sample averages
        epsilon: the chance of a random action; by default 0.1, or 0 with exploring starts
        exploring_starts: begin each episode with a uniformly random state and action
    """
    q, width = action_values(context, value), context.problem.action_count
    rate = (
        Constant(0.0 if exploring_starts else 0.1) if epsilon is None else exploration_rate(context, epsilon)
    )
    policy = opening = EpsilonGreedy(q, rate)
    if exploring_starts:
        env = context.simulator(context.env_rng)
        if not isinstance(env, Sampler):
            raise InputError("needs a finite problem whose model is known", ("exploring_starts",))
        context.env, opening = starting_from(env, context.problem.live), EpsilonGreedy(q, Constant(1.0))
    memory = (
        new_episode(context),
        visit_rule(context, visits, width),
        averaging_step(context, alpha, value, width),
    )
    return MonteCarloControl(q, policy, opening, *memory, context.gamma, context.rng)
