"""Q-learning."""

from statrl_cli.agents.td_control import TDControl, td_fields
from statrl_cli.core.parameters import Exploration, ExplorationRule, OtherBehaviour, Rate, Value
from statrl_cli.core.registry import register
from statrl_cli.kernel.store import State
from statrl_cli.learning.context import Context


class QLearning(TDControl):
    def step(self, state: State, action: int, reward: float, next_state: State) -> int:
        self.update(state, action, reward + self.gamma * self.q.values(next_state).best())
        return self.choose(next_state)


@register("agent")
def q_learning(
    context: Context,
    alpha: Rate = 0.1,
    epsilon: Exploration = 0.1,
    value: Value = "table",
    exploration: ExplorationRule | None = None,
    behaviour: OtherBehaviour | None = None,
) -> QLearning:
    """Off-policy TD control. It chooses its next action after it updates.

    Q(S, A) += alpha * (R + gamma * max_a Q(S', a) - Q(S, A))
    """
    return QLearning(*td_fields(context, alpha, epsilon, value, exploration=exploration, behaviour=behaviour))
