"""The policy that value-based agents act with."""

from typing import Any

from statrl_cli.approx.row import LOWEST
from statrl_cli.kernel.part import Part
from statrl_cli.kernel.random import Random
from statrl_cli.kernel.store import State
from statrl_cli.policies.schedules import Schedule


class EpsilonGreedy(Part):
    """With chance epsilon any allowed action, the best included; otherwise one of the best, at random."""

    q: Any
    epsilon: Schedule

    def choose(self, state: State, rng: Random) -> int:
        row = self.q.values(state)
        best = row.best()
        which, toss = rng.halves()
        exploring = toss < int(self.epsilon.use(state, 0) * 2.0**32)
        return row.pick(LOWEST if exploring else best, which)

    def expectation(self, state: State) -> float:
        """The sum over a of pi(a | state) Q(state, a)."""
        row, epsilon = self.q.values(state), self.epsilon.peek(state, 0)
        return (1.0 - epsilon) * row.best() + epsilon * row.mean()
