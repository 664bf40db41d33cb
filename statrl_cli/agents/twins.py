"""Control with two sets of action values, which acts on their mean."""

from statrl_cli.agents.td_control import explorer
from statrl_cli.approx.function import Function
from statrl_cli.approx.mean import MeanOfTwo, two_action_values
from statrl_cli.core.registry import Choice
from statrl_cli.kernel.contract import Agent, Chooser
from statrl_cli.kernel.random import Random
from statrl_cli.kernel.store import State
from statrl_cli.learning.context import Context
from statrl_cli.policies.schedules import Schedule, step_size


class Twins(Agent):
    q: MeanOfTwo
    policy: Chooser
    alphas: tuple[Schedule, Schedule]  # each counts its own visits
    gamma: float
    rng: Random

    def prepare(self) -> None:
        self.q.prepare(self.rng)

    def choose(self, state: State) -> int:
        return self.policy.choose(state, self.rng)

    def start(self, state: State) -> int:
        return self.choose(state)

    def toss(self) -> tuple[Function, Function, Schedule]:
        """The function to update, the other, and the former's step size."""
        if self.rng.below(2):
            return self.q.first, self.q.second, self.alphas[0]
        return self.q.second, self.q.first, self.alphas[1]


def twin_fields(
    context: Context, alpha: Choice, epsilon: Choice, value: Choice, exploration: Choice | None
) -> tuple[MeanOfTwo, Chooser, tuple[Schedule, Schedule], float, Random]:
    q, width = two_action_values(context, value), context.problem.action_count
    alphas = step_size(context, alpha, width), step_size(context, alpha, width)
    return q, explorer(context, q, epsilon, exploration), alphas, context.gamma, context.rng
