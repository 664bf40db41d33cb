"""Double Q-learning."""

from typing import Literal

from statrl_cli.agents.twins import Twins, twin_fields
from statrl_cli.core.parameters import Exploration, ExplorationRule, Rate, Value
from statrl_cli.core.registry import register
from statrl_cli.kernel.store import State
from statrl_cli.learning.context import Context


class DoubleQLearning(Twins):
    random_ties: bool

    def step(self, state: State, action: int, reward: float, next_state: State) -> int:
        q1, q2, alpha = self.toss()
        row = q1.values(next_state)
        best_action = row.argmax(self.rng) if self.random_ties else row.first_argmax()
        target = reward + self.gamma * q2.value(next_state, best_action)
        q1.move_towards(state, action, target, alpha.use(state, action))
        return self.choose(next_state)

    def finish(self, state: State, action: int, reward: float) -> None:
        q1, _, alpha = self.toss()
        q1.move_towards(state, action, reward, alpha.use(state, action))


@register("agent")
def double_q_learning(
    context: Context,
    alpha: Rate = 0.1,
    epsilon: Exploration = 0.1,
    target_ties: Literal["random", "first"] = "random",
    value: Value = "table",
    exploration: ExplorationRule | None = None,
) -> DoubleQLearning:
    """Q-learning without the maximization bias. It acts on Q1 + Q2, and a coin decides which is Q1.

        Q1(S, A) += alpha * (R + gamma * Q2(S', argmax_a Q1(S', a)) - Q1(S, A))

    Parameters:
        target_ties: which of several best actions the argmax takes
    """
    return DoubleQLearning(*twin_fields(context, alpha, epsilon, value, exploration), target_ties == "random")
