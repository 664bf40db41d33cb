"""What the control methods that learn from whole episodes share."""

from statrl_cli.agents.td_control import TDControl
from statrl_cli.experience.episode import Episode
from statrl_cli.kernel.contract import Chooser
from statrl_cli.kernel.store import State


class EpisodicControl(TDControl):
    opening: Chooser  # for an episode's first action
    episode: Episode

    def glimpse(self, next_state: State) -> None:
        pass

    def start(self, state: State) -> int:
        return self.opening.choose(state, self.rng)

    def step(self, state: State, action: int, reward: float, next_state: State) -> int:
        self.episode.add(state, action, reward)
        return self.choose(next_state)

    def finish(self, state: State, action: int, reward: float) -> None:
        self.episode.add(state, action, reward)
