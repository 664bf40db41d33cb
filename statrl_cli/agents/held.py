"""An actor held still between rounds, so that Python can gather a whole gradient at one theta."""

from typing import Any

import numpy as np

from statrl_cli.approx.tabulate import rows_at
from statrl_cli.core.arrays import Array
from statrl_cli.core.registry import Choice
from statrl_cli.exact import solvers
from statrl_cli.exact.truth import truth_of
from statrl_cli.experience.transitions import Transitions
from statrl_cli.kernel.arena import alone
from statrl_cli.kernel.cache import Kernel
from statrl_cli.kernel.random import Random, Stream, starting_states
from statrl_cli.kernel.store import Store, store_for, store_of
from statrl_cli.learning.context import Context
from statrl_cli.learning.estimate import Diverged, Estimate, Trial
from statrl_cli.policies.actors import Softmax, actor_for


@Kernel
def _prepare(actors: Any, rng: Random) -> None:
    actors.at(0).prepare(rng)


@Kernel
def _add_scores(actors: Any, states: Store, actions: Store, weights: Array) -> None:
    for row in range(len(weights)):
        actors.at(0).add_score(states.get(row), actions.get(row), weights[row])


@Kernel
def _add_gradients(functions: Any, states: Store, scales: Array) -> None:
    for row in range(len(scales)):
        functions.at(0).add_gradients(states.get(row), scales[row])


@Kernel
def _apply(actors: Any, alpha: float) -> None:
    actors.at(0).apply(alpha)


@Kernel
def _choose_all(policies: Any, rng: Random, states: Store, actions: Store, count: int) -> None:
    for row in range(count):
        actions.put(row, policies.at(0).choose(states.get(row), rng))


class HeldActor:
    def __init__(
        self, context: Context, actor: Choice, sigma: float = 1.0, learn_sigma: bool = False
    ) -> None:
        self.context, self.problem = context, context.problem
        self.actor = actor_for(context, actor, sigma, learn_sigma, deferred=True)

    @property
    def provides(self) -> frozenset[str]:
        listed = self.problem.listed and isinstance(self.actor, Softmax)
        return frozenset({"weights", "policy" if listed else "act"})

    def begin(self, trial: Trial) -> None:
        self._copies, self._tested = alone(self.actor), alone(self.actor.for_testing())
        self.context.alarm.raised[0] = False
        _prepare(
            self._copies, Random(starting_states(trial.seed, range(trial.run, trial.run + 1), Stream.AGENT))
        )

    def policy(self) -> Array:
        chances = rows_at(self.actor, 0, self.problem.probes, self.problem.action_count)
        return np.where(self.problem.allowed_pairs, chances, 0.0)

    def add_scores(self, moves: Transitions, weights: Array) -> None:
        """Add the sum over the moves of weight * grad log pi(a | s)."""
        stores = (
            store_of(self.problem.state_like, moves.state),
            store_of(self.problem.action_like, moves.action),
        )
        _add_scores(self._copies, *stores, np.array(weights, float))

    def add_gradients(self, states: Array, scales: Array) -> None:
        """Add the sum over these states and all actions of scale * grad f(s, a), f being the preference."""
        _add_gradients(
            alone(self.actor.function), store_of(self.problem.state_like, states), np.array(scales, float)
        )

    def add_exact_gradient(self) -> None:
        """The policy gradient theorem. For a softmax, dJ / df(s, a) = d(s) pi(a | s) A(s, a)."""
        truth, policy = truth_of(self.problem), self.policy()
        visits = solvers.occupancy(truth.model, truth.gamma, policy)
        self.add_gradients(self.problem.probes, visits[:, None] * policy * truth.advantages(policy))

    def gradient(self) -> Array:
        return np.concatenate([function.sink for function in self.actor.functions()], dtype=float)

    def exact_gradient(self) -> Array:
        """Call it while nothing has been added."""
        self.add_exact_gradient()
        gradient = self.gradient()
        self.actor.function.sink[:] = 0
        return gradient

    def step(self, alpha: float) -> None:
        _apply(self._copies, float(alpha))
        weights, alarm = self.actor.function.weights, self.context.alarm
        largest = np.abs(weights[weights != -np.inf]).max()  # a table holds -inf for a missing action
        if alarm.raised[0] or not largest <= alarm.limit:
            raise Diverged

    def _act(self, states: Array, generator: np.random.Generator) -> Array:
        rng, actions = (
            Random(generator.integers(2**63, size=1, dtype=np.uint64)),
            store_for(self.problem.action_like, len(states)),
        )
        _choose_all(self._tested, rng, store_of(self.problem.state_like, states), actions, len(states))
        return actions.listed(actions.cells)

    def estimate(self, **numbers: float) -> Estimate:
        return Estimate(
            weights=np.array(self.actor.function.weights, float),
            policy=self.policy,
            act=self._act,
            numbers=numbers,
        )
