"""What all fitted agents share: regress on targets, make new targets from the fit, and repeat."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from statrl_cli.core.arrays import Array
from statrl_cli.core.errors import InputError
from statrl_cli.core.parameters import Count, Positive
from statrl_cli.core.registry import Choice, Doc
from statrl_cli.experience.transitions import Transitions
from statrl_cli.kernel.driver import stop_if_asked
from statrl_cli.learning.context import Context
from statrl_cli.learning.estimate import Diverged
from statrl_cli.offline.coverage import Coverage
from statrl_cli.offline.regression import Fit, Regressor
from statrl_cli.offline.sample import Layout, Sample
from statrl_cli.offline.time_models import PerStep, regressor_of

KRYLOV_VECTORS, KRYLOV_CELLS = 200, 50_000_000
DIVERGENCE_ADVICE = "Each round's fit magnified the last; try a ridge, fewer features, or trees."

Rounds = Annotated[
    Count | None,
    Doc(
        "the most rounds, unless the spec has `iterations`; by default 50 for networks and trees, else ample"
    ),
]
Tolerance = Annotated[Positive, Doc("converged once no target moves by this share of its size")]


@dataclass(frozen=True)
class Round:
    """One fit, and all that is needed to read it."""

    coverage: Coverage
    fit: Fit
    q: Array  # its outputs at the sample's states
    residual: float  # its distance from the next round's targets
    change: float  # the most that a target moved
    converged: bool


@dataclass(frozen=True)
class Method:
    context: Context
    regressor: Regressor
    by_action: bool
    avoid: bool  # unseen actions
    rounds: int
    tolerance: float
    solves: bool  # an evaluation goes straight to its fixed point

    def layout(self, moves: Transitions) -> Layout:
        return Layout(self.context.problem, moves, self.by_action)

    def coverage(self, layout: Layout, row_weight: Array | None = None) -> Coverage:
        across_time = self.regressor.generalises and not isinstance(self.regressor, PerStep)
        return Coverage(self.context, Sample(layout, row_weight), self.by_action, across_time)

    def predict(self, fit: Fit, states: Array) -> Array:
        return fit.predict(self.regressor.encode(states))

    def iterate(
        self,
        coverage: Coverage,
        targets_from: Callable[[Array], Array],
        rng: np.random.Generator,
        start: Array | None = None,
        rounds: int | None = None,
    ) -> Iterator[Round]:
        """Fit, again and again, the targets that the last fit's outputs at the sample's states give."""
        sample, limit = coverage.sample, self.context.alarm.limit
        refit, inputs = self.regressor.prepare(sample.points, rng), self.regressor.encode(sample.states)
        targets = targets_from(self.regressor.first_guess(sample.states) if start is None else start)
        # Without a floor, values that tend to 0 would never count as settled
        floor = np.abs(sample.reward).max() or np.abs(targets).max()
        for _ in itertools.repeat(None, rounds or self.rounds):
            stop_if_asked()
            if not floor <= limit:
                raise Diverged
            fit = refit(targets)
            q = fit.predict(inputs)
            old, targets = targets, targets_from(q)
            moved, size = np.abs(targets - old), np.abs(targets)
            change, largest = moved.max(), size.max()
            if not largest <= limit:
                raise Diverged(DIVERGENCE_ADVICE)
            converged = change <= self.tolerance * (largest + floor)
            converged = converged and (moved <= self.tolerance * (size + floor)).all()
            yield Round(coverage, fit, q, sample.residual(q, targets), change, bool(converged))
            if converged:
                return

    def fixed_point(
        self, sample: Sample, targets_from: Callable[[Array], Array], rng: np.random.Generator
    ) -> Array:
        """The outputs that a round would leave as they are, which exist even where rounds diverge from them.

        A round must be affine in its targets. GMRES then needs no more steps than there are weights.
        """
        from scipy.sparse.linalg import LinearOperator, gmres

        refit, inputs = self.regressor.prepare(sample.points, rng), self.regressor.encode(sample.states)

        def next_targets(targets: Array) -> Array:
            stop_if_asked()
            return targets_from(refit(targets).predict(inputs))

        count = len(sample.reward)
        constant, kept = next_targets(np.zeros(count)), max(min(KRYLOV_VECTORS, KRYLOV_CELLS // count), 2)
        scale = np.abs(constant).max() or 1.0  # at the constant's scale, subtracting it loses no digits
        system = LinearOperator(
            (count, count), lambda t: t - (next_targets(scale * t) - constant) / scale, dtype=float
        )
        targets, _ = gmres(
            system, constant, rtol=self.tolerance / 100, restart=kept, maxiter=max(self.rounds // kept, 1)
        )
        return refit(targets).predict(inputs)


def method_of(
    context: Context,
    value: Choice,
    by_action: bool,
    time: str = "in_state",
    unseen_actions: str = "avoid",
    rounds: int | None = None,
    tolerance: float = 1e-10,
    solves: bool = False,
) -> Method:
    """From the parameters that fitted agents have in common."""
    regressor, gamma = regressor_of(context, value, by_action, time), context.gamma
    if solves and value.type not in ("table", "linear"):
        raise InputError("a fixed point can be solved for only with a table or linear features", ("value",))
    ample = 10_000 if gamma == 1 else min(max(10_000, round(30 / (1 - gamma))), 1_000_000)
    rounds = rounds or max(ample if regressor.exact else 50, context.problem.horizon or 0)
    return Method(context, regressor, by_action, unseen_actions == "avoid", rounds, tolerance, solves)


def last(rounds: Iterator[Round]) -> Round:
    for latest in rounds:  # noqa: B007
        pass
    return latest
