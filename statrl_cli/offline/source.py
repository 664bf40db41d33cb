"""Where a fitted agent's transitions come from: the user's log, or a simulation for each run."""

from dataclasses import dataclass
from typing import Annotated, Any

from statrl_cli.core.errors import InputError
from statrl_cli.core.parameters import Count, Flag
from statrl_cli.core.registry import Doc
from statrl_cli.envs.sampler import starting_from
from statrl_cli.experience.lockstep import play
from statrl_cli.experience.returns import chance_of_each_move
from statrl_cli.experience.rollout import Follower, collect
from statrl_cli.experience.transitions import Transitions
from statrl_cli.kernel.store import Action, State
from statrl_cli.learning.choosing import evenly
from statrl_cli.learning.context import Context
from statrl_cli.learning.estimate import Trial
from statrl_cli.offline.log import Log
from statrl_cli.policies.batched import Policy, acting, chances_of
from statrl_cli.policies.fixed import listed_policy

DEFAULT_TRAJECTORIES = 100
DEFAULT_TRANSITIONS = 10_000  # where no episode ever ends
TRAINING_DRAWS = 2**60  # far from the draws of test episodes

Amount = tuple[int | None, int | None]
Trajectories = Annotated[
    Count | None,
    Doc("N, the episodes to simulate, unless the spec's budget is episodes or steps; by default 100"),
]
TransitionCount = Annotated[
    Count | None,
    Doc("the steps to simulate, in place of episodes; by default 10,000 where episodes never end"),
]
ExploringStarts = Annotated[Flag, Doc("begin each episode in a uniformly random state, and for Q action")]


class Opener(Follower):
    opening: Any

    def start(self, state: State) -> Action:
        return self.opening.choose(state, self.rng)


@dataclass(frozen=True)
class DataSource:
    context: Context
    by_action: bool
    trajectories: int | None
    transitions: int | None
    exploring_starts: bool

    def __post_init__(self) -> None:
        if self.trajectories and self.transitions:
            raise InputError("give trajectories or transitions, not both", ("transitions",))
        if self.exploring_starts and (self.context.log or self.context.problem.model is None):
            raise InputError(
                "needs simulated data from a finite problem whose model is known", ("exploring_starts",)
            )

    def amount(self, trial: Trial) -> Amount:
        """How many episodes, or else how many steps. All of a log is used unless something says otherwise."""
        if trial.episodes or trial.steps:
            return trial.episodes, trial.steps
        if self.trajectories or self.transitions or self.context.log:
            return self.trajectories, self.transitions
        return (
            (None, DEFAULT_TRANSITIONS) if self.context.problem.continuing else (DEFAULT_TRAJECTORIES, None)
        )

    def _exploring(self, env: Any, agent: Follower) -> tuple[Any, Any]:
        problem = self.context.problem
        opening = listed_policy(evenly(problem.allowed_pairs)) if self.by_action else agent.policy
        return starting_from(env, problem.live.astype(float)), Opener(agent.policy, agent.rng, opening)

    def _simulated(self, trial: Trial, policy: Any, amount: Amount, draw: int) -> Transitions:
        (episodes, steps), adapt = amount, self._exploring if self.exploring_starts else None
        return collect(
            self.context,
            policy,
            trial.seed,
            trial.run,
            episodes=episodes,
            steps=steps,
            draw=draw,
            adapt=adapt,
        )

    def data(self, trial: Trial, behaviour: Any, with_chances: bool = False) -> Log:
        if self.context.log:
            return self.context.log.first(*self.amount(trial))
        moves = self._simulated(trial, behaviour, self.amount(trial), 0)
        chances = (
            chance_of_each_move(chances_of(self.context.problem, behaviour), moves) if with_chances else None
        )
        return Log(moves, chances)

    def following(self, trial: Trial, policy: Policy, draw: int, draws: int) -> Log:
        """One of some independent datasets of a learned policy, which share any budget of the spec's."""
        context, share = self.context, draws if trial.episodes or trial.steps else 1
        episodes, steps = (amount and max(amount // share, 1) for amount in self.amount(trial))
        if context.problem.listed:
            return Log(
                self._simulated(trial, listed_policy(policy(context.problem.probes)), (episodes, steps), draw)
            )
        count, cap = episodes or 1, min(steps or context.max_steps, context.max_steps)
        while True:
            moves, _ = play(
                context, acting(policy), trial.seed, trial.run, count, TRAINING_DRAWS + draw, max_steps=cap
            )
            if steps is None or len(moves) >= steps:
                return Log(moves.take(slice(steps)))
            count = max(2 * count, count * steps // len(moves))


def behaviour_of(context: Context, behaviour: Any, otherwise: Any) -> Any:
    """The policy to simulate. A log has had its own already."""
    if context.log is None:
        return otherwise() if behaviour is None else behaviour.build(context)
    if behaviour is not None:
        raise InputError("the data comes from the log, so there is no behaviour to choose", ("behaviour",))
    return None


def check_direct(context: Context, off_policy: bool) -> None:
    """Whether the log, if there is one, allows a fit to returns."""
    if context.log is None:
        return
    context.log.need_returns("the direct fit, unlike the iterative one,")
    if off_policy and context.log.action_probability is None:
        raise InputError(
            "the log's returns are those of its own policy; to fit another's directly, "
            "it needs an action_probability column; or use the iterative fit"
        )
