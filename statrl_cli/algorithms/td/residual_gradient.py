"""The full gradient of the squared TD error."""

from statrl_cli.agents.prediction import prediction_fields
from statrl_cli.algorithms.td.td_prediction import TDPrediction
from statrl_cli.approx.function import Outputs, StateValues
from statrl_cli.core.parameters import BehaviourPolicy, Rate, TargetPolicy, Value
from statrl_cli.core.registry import register
from statrl_cli.kernel.store import Action, State
from statrl_cli.learning.context import Context
from statrl_cli.policies.schedules import step_size


class ResidualGradient(TDPrediction):
    def step(self, state: State, action: Action, reward: float, next_state: State) -> Action:
        error = reward + self.gamma * self.v.value(next_state) - self.v.value(state)
        alpha, function = self.alpha.use(state, 0) * self.importance.ratio(state, action), self.v.function
        function.add_gradient(state, 0, function.optimizer.scale(alpha) * error)
        function.add_gradient(next_state, 0, -function.optimizer.scale(alpha) * error * self.gamma)
        function.apply(alpha)
        function.alarm.check(error)
        return self.choose(next_state)


@register("agent")
def residual_gradient(
    context: Context,
    alpha: Rate = 0.1,
    policy: TargetPolicy = "uniform",
    behaviour: BehaviourPolicy | None = None,
    value: Value = "table",
) -> ResidualGradient:
    """Descends the sampled squared TD error, target included. Where moves are random, it misses the true values.

    w += alpha * (R + gamma * V(S') - V(S)) * (grad V(S) - gamma * grad V(S'))
    """
    # A network's gradient depends on its weights, so both must be taken before either is applied.
    v = StateValues(value.build(context, Outputs(1, by_action=False, deferred=value.type == "mlp")))
    return ResidualGradient(
        **prediction_fields(context, v, policy, behaviour), alpha=step_size(context, alpha)
    )
