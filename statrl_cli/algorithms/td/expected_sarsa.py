"""Expected Sarsa."""

from statrl_cli.agents.td_control import TDControl, td_fields
from statrl_cli.core.parameters import Exploration, ExplorationRule, OtherBehaviour, Probability, Rate, Value
from statrl_cli.core.registry import register
from statrl_cli.kernel.store import State
from statrl_cli.learning.context import Context
from statrl_cli.policies.epsilon_greedy import greedy
from statrl_cli.policies.exploration import Explorer


class ExpectedSarsa(TDControl):
    pi: Explorer

    def step(self, state: State, action: int, reward: float, next_state: State) -> int:
        self.update(state, action, reward + self.gamma * self.pi.expectation(next_state))
        return self.choose(next_state)


@register("agent")
def expected_sarsa(
    context: Context,
    alpha: Rate = 0.1,
    epsilon: Exploration = 0.1,
    target_epsilon: Probability | None = None,
    value: Value = "table",
    exploration: ExplorationRule | None = None,
    behaviour: OtherBehaviour | None = None,
) -> ExpectedSarsa:
    """Sarsa with the next action averaged out.

        Q(S, A) += alpha * (R + gamma * sum_a pi(a | S') Q(S', a) - Q(S, A))

    Parameters:
        target_epsilon: the epsilon of pi; 0 gives Q-learning. By default pi is the policy that it acts with,
            or under a `behaviour` the greedy one
    """
    fields = td_fields(context, alpha, epsilon, value, exploration=exploration, behaviour=behaviour)
    q, acting = fields[:2]
    if target_epsilon is None and isinstance(acting, Explorer):
        return ExpectedSarsa(*fields, pi=acting)
    return ExpectedSarsa(*fields, pi=greedy(q, target_epsilon or 0))
