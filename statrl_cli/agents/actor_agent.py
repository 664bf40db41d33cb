"""What the online policy-gradient methods share."""

from dataclasses import replace

from statrl_cli.agents.baselines import Baseline
from statrl_cli.core.registry import Choice
from statrl_cli.experience.episode import Episode
from statrl_cli.kernel.contract import Agent, Offer
from statrl_cli.kernel.random import Random
from statrl_cli.kernel.store import Action, State
from statrl_cli.learning.context import Context
from statrl_cli.policies.actors import Actor
from statrl_cli.policies.schedules import Schedule, step_size


class ActorAgent(Agent):
    actor: Actor
    baseline: Baseline
    alpha: Schedule
    gamma: float
    fading: float  # gamma, or 1 to drop the factor gamma^t
    rng: Random

    def declare(self) -> Offer:
        return replace(Agent.declare(self), v=self.baseline.estimates())

    def prepare(self) -> None:
        self.actor.prepare(self.rng)
        self.baseline.prepare(self.rng)

    def choose(self, state: State) -> Action:
        return self.actor.choose(state, self.rng)

    def start(self, state: State) -> Action:
        return self.choose(state)


class EpisodicActor(ActorAgent):
    """Keeps each episode, to learn from it in `end_episode`."""

    episode: Episode

    def step(self, state: State, action: Action, reward: float, next_state: State) -> Action:
        self.episode.add(state, action, reward)
        return self.choose(next_state)

    def finish(self, state: State, action: Action, reward: float) -> None:
        self.episode.add(state, action, reward)


def actor_fields(
    context: Context, actor: Actor, baseline: Baseline, alpha: Choice, discount_updates: bool
) -> tuple[Actor, Baseline, Schedule, float, float, Random]:
    fading = context.gamma if discount_updates else 1.0
    return actor, baseline, step_size(context, alpha), context.gamma, fading, context.rng
