"""Sarsa."""

from statrl_cli.agents.td_control import TDControl, td_fields
from statrl_cli.core.parameters import Exploration, ExplorationRule, Rate, Value
from statrl_cli.core.registry import register
from statrl_cli.kernel.store import State
from statrl_cli.learning.context import Context


class Sarsa(TDControl):
    def step(self, state: State, action: int, reward: float, next_state: State) -> int:
        next_action = self.choose(next_state)
        self.update(state, action, reward + self.gamma * self.q.value(next_state, next_action))
        return next_action


@register("agent")
def sarsa(
    context: Context,
    alpha: Rate = 0.1,
    epsilon: Exploration = 0.1,
    value: Value = "table",
    exploration: ExplorationRule | None = None,
) -> Sarsa:
    """On-policy TD control. It chooses A' before it updates, and then takes it.

    Q(S, A) += alpha * (R + gamma * Q(S', A') - Q(S, A))
    """
    return Sarsa(*td_fields(context, alpha, epsilon, value, exploration=exploration))
