"""What every way of acting on action values offers."""

from statrl_cli.approx.function import RowSource
from statrl_cli.kernel.part import Part
from statrl_cli.kernel.random import Random
from statrl_cli.kernel.store import State


class Explorer(Part):
    q: RowSource

    def choose(self, state: State, rng: Random) -> int:
        raise NotImplementedError

    def expectation(self, state: State) -> float:
        """The sum over a of pi(a | state) Q(state, a). Only Expected Sarsa asks for it."""
        raise NotImplementedError("this exploration rule has no `expectation`")
