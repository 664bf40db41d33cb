"""A TD rule of your own. Change the target in `step`."""

from statrl_cli.extend import Context, Exploration, Probability, Rate, TDControl, Value, register, td_fields


class CautiousQ(TDControl):
    caution: float

    def step(self, state: int, action: int, reward: float, next_state: int) -> int:
        row = self.q.values(next_state)
        ahead = (1 - self.caution) * row.best() + self.caution * row.mean()
        self.update(state, action, reward + self.gamma * ahead)
        return self.choose(next_state)


@register("agent")
def cautious_q(
    context: Context,
    alpha: Rate = 0.1,
    epsilon: Exploration = 0.1,
    caution: Probability = 0.2,
    value: Value = "table",
) -> CautiousQ:
    """Q-learning that does not fully trust itself to act well later.

    Parameters:
        caution: how much weight the average action gets in the target
    """
    return CautiousQ(*td_fields(context, alpha, epsilon, value), caution)
