"""Expected Sarsa."""

from statrl_cli.agents.td_control import TDControl, td_fields
from statrl_cli.core.parameters import Exploration, Probability, Rate, Value
from statrl_cli.core.registry import register
from statrl_cli.kernel.store import State
from statrl_cli.learning.context import Context
from statrl_cli.policies.epsilon_greedy import EpsilonGreedy
from statrl_cli.policies.schedules import Constant


class ExpectedSarsa(TDControl):
    target_policy: EpsilonGreedy

    def step(self, state: State, action: int, reward: float, next_state: State) -> int:
        self.update(state, action, reward + self.gamma * self.target_policy.expectation(next_state))
        return self.choose(next_state)


@register("agent")
def expected_sarsa(
    context: Context,
    alpha: Rate = 0.1,
    epsilon: Exploration = 0.1,
    target_epsilon: Probability | None = None,
    value: Value = "table",
) -> ExpectedSarsa:
    """Sarsa with the next action averaged out.

        Q(S, A) += alpha * (R + gamma * sum_a pi(a | S') Q(S', a) - Q(S, A))

    Parameters:
        target_epsilon: the epsilon of pi, if not the one it acts with; 0 gives Q-learning
    """
    q, policy, step_size, gamma, rng = td_fields(context, alpha, epsilon, value)
    target = policy if target_epsilon is None else EpsilonGreedy(q, Constant(float(target_epsilon)))
    return ExpectedSarsa(q, policy, step_size, gamma, rng, target)
