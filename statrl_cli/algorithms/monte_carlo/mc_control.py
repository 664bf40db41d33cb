"""Monte Carlo control."""

from statrl_cli.agents.episodic_control import EpisodicControl
from statrl_cli.agents.td_control import explorer
from statrl_cli.approx.function import action_values
from statrl_cli.core.parameters import Exploration, ExplorationRule, Flag, Rate, Value, constant
from statrl_cli.core.registry import register
from statrl_cli.experience.episode import VisitRule, Visits, new_episode, visit_rule
from statrl_cli.experience.starts import start_anywhere
from statrl_cli.learning.context import Context
from statrl_cli.policies.epsilon_greedy import greedy
from statrl_cli.policies.schedules import averaging_step


class MonteCarloControl(EpisodicControl):
    visit: VisitRule

    def end_episode(self) -> None:
        for t in range(self.episode.close(self.gamma)):
            state, action, return_ = self.episode.at(t)
            if self.visit.counts(state, action):
                self.update(state, action, return_)


@register("agent")
def mc_control(
    context: Context,
    alpha: Rate | None = None,
    epsilon: Exploration | None = None,
    exploring_starts: Flag = False,
    visits: Visits = "first",
    value: Value = "table",
    exploration: ExplorationRule | None = None,
) -> MonteCarloControl:
    """Acts epsilon-greedily on Q, and after each episode moves Q towards the returns.

        Q(S_t, A_t) += alpha * (G_t - Q(S_t, A_t))

    Parameters:
        alpha: the step size; by default 1/n, which gives sample averages
        epsilon: the chance of a random action; by default 0.1, or 0 with exploring starts
        exploring_starts: begin each episode with a uniformly random state and action
    """
    q, episode = action_values(context, value), new_episode(context)
    policy = opening = explorer(context, q, epsilon or constant(0 if exploring_starts else 0.1), exploration)
    if exploring_starts:
        start_anywhere(context)
        opening = greedy(q, epsilon=1)
    rate, visit = averaging_step(context, alpha, q), visit_rule(context, visits, context.problem.action_count)
    return MonteCarloControl(q, policy, rate, context.gamma, context.rng, opening, episode, visit)
