"""The example agent as 0.1.0 shipped it, which must go on working."""

import numpy as np

from statrl_cli.extend import (
    Array,
    Context,
    Exploration,
    Probability,
    Rate,
    TDControl,
    Value,
    register,
    td_fields,
)


class SarsaLambda(TDControl):
    decay: float
    traces: Array  # writable, so every run gets its own copy

    def spread(self, state: int, action: int, target: float) -> None:
        step = self.alpha.use(state, action) * (target - self.q.value(state, action))
        self.traces[state, action] = 1.0
        for earlier in range(self.traces.shape[0]):
            for taken in range(self.traces.shape[1]):
                trace = self.traces[earlier, taken]
                if trace > 1e-8:
                    self.q.add_gradient(earlier, taken, step * trace)
                    self.traces[earlier, taken] = trace * self.gamma * self.decay
        self.q.alarm.check(target)

    def step(self, state: int, action: int, reward: float, next_state: int) -> int:
        next_action = self.choose(next_state)
        self.spread(state, action, reward + self.gamma * self.q.value(next_state, next_action))
        return next_action

    def finish(self, state: int, action: int, reward: float) -> None:
        self.spread(state, action, reward)

    def end_episode(self) -> None:
        self.traces[:] = 0.0


@register("agent")
def sarsa_lambda(
    context: Context,
    alpha: Rate = 0.1,
    epsilon: Exploration = 0.1,
    decay: Probability = 0.9,
    value: Value = "table",
) -> SarsaLambda:
    """Sarsa with replacing traces: each TD error also goes to the pairs that led up to it.

        z(S, A) = 1;  Q += alpha * (R + gamma * Q(S', A') - Q(S, A)) * z;  z *= gamma * lambda

    Parameters:
        decay: lambda; 0 gives Sarsa
    """
    traces = np.zeros((context.problem.state_count, context.problem.action_count))
    return SarsaLambda(*td_fields(context, alpha, epsilon, value), decay, traces)
