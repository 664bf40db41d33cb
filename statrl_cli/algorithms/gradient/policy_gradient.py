"""Lecture 2's batch procedure, with each form of the gradient's estimator."""

from collections.abc import Callable, Iterator
from typing import Literal

import numpy as np

from statrl_cli.agents.held import HeldActor
from statrl_cli.algorithms.gradient.exact_gradient import step_sizes
from statrl_cli.core.arrays import Array
from statrl_cli.core.errors import InputError
from statrl_cli.core.parameters import Count, Rate, RegressorChoice
from statrl_cli.core.registry import register
from statrl_cli.exact.truth import truth_of
from statrl_cli.experience.returns import sums_to_go
from statrl_cli.experience.rollout import collect
from statrl_cli.experience.transitions import Transitions
from statrl_cli.learning.context import Context
from statrl_cli.learning.estimate import Batch, Diverged, Estimate, Trial
from statrl_cli.offline.evaluation import fit_state_values
from statrl_cli.offline.time_models import regressor_of
from statrl_cli.policies.actors import ActorFunction, LearnSigma, Sigma

Estimator = Literal["whole_return", "reward_to_go", "baseline", "q", "advantage", "log_linear"]
GRADIENT_METRICS = ("gradient_error", "gradient_bias", "gradient_variance")


def add_estimate(
    held: HeldActor, estimator: Estimator, moves: Transitions, baseline: Callable[[Array], Array] | None
) -> None:
    """Add the mean over trajectories of sum_h psi_h grad log pi(a_h | s_h)."""
    gamma, count = held.context.gamma, moves.episode[-1] + 1
    discount = gamma**moves.time
    if estimator == "whole_return":
        psi: Array = np.bincount(moves.episode, discount * moves.reward)[moves.episode]
    elif estimator in ("reward_to_go", "baseline"):
        psi = discount * (
            sums_to_go(moves, moves.reward, gamma) - (baseline(moves.state) if baseline else 0.0)
        )
    else:
        truth = truth_of(held.problem)
        exact = truth.action_values if estimator == "q" else truth.advantages
        psi = discount * exact(held.policy())[moves.state, moves.action]
    if estimator == "log_linear":  # the score's second term drops out, since advantages average to 0
        held.add_gradients(
            moves.state, np.eye(held.problem.action_count)[moves.action] * psi[:, None] / count
        )
    else:
        held.add_scores(moves, psi / count)


class _Errors:
    """An estimator's errors against the exact gradient, over the rounds so far."""

    def __init__(self) -> None:
        self.count, self.total, self.squares = 0, np.zeros(()), 0.0

    def add(self, error: Array) -> dict[str, float]:
        self.count, self.total, self.squares = (
            self.count + 1,
            self.total + error,
            self.squares + error @ error,
        )
        bias = np.square(self.total / self.count).sum()
        variance = (self.squares - self.count * bias) / (self.count - 1) if self.count > 1 else np.nan
        return dict(zip(GRADIENT_METRICS, map(float, (error @ error, bias, variance))))


@register("agent")
def policy_gradient(
    context: Context,
    alpha: Rate = 0.01,
    estimator: Estimator = "baseline",
    trajectories: Count = 10,
    actor: ActorFunction = "linear",
    critic: RegressorChoice = "linear",
    critic_trajectories: Count = 20,
    sigma: Sigma = 1.0,
    learn_sigma: LearnSigma = False,
) -> Batch:
    """Each round fits a baseline b on some trajectories, and estimates the gradient from others.

        theta += alpha * mean over trajectories of sum_h gamma^h psi_h grad log pi(a_h | s_h)

    On a finite problem it has metrics against the exact gradient: gradient_error, the round's squared error;
    and over the rounds so far gradient_bias, the squared mean error, and gradient_variance. With alpha 0,
    theta stays put.

    Parameters:
        alpha: the step size: a number, or a schedule that counts rounds as episodes
        estimator: psi: the whole discounted return (with no further gamma^h), the reward to go R_h,
            R_h - b(s_h), the exact Q, the exact advantage, or that times the features in place of the score
        trajectories: for each round's gradient
        critic: what is fitted as the baseline
        critic_trajectories: for each round's baseline
    """
    known = context.problem.model is not None
    if estimator in ("q", "advantage", "log_linear"):
        context.problem.known_model(f"the estimator {estimator}")
    if estimator == "baseline":
        regressor_of(context, critic, by_action=False)
    if context.problem.endless:
        raise InputError("this problem's episodes never end; set max_steps or a horizon")
    judged = known and bool(set(GRADIENT_METRICS) & set(context.metrics))

    def rounds(trial: Trial) -> Iterator[Estimate]:
        held, errors, generator = HeldActor(context, actor, sigma, learn_sigma), _Errors(), trial.generator()
        held.begin(trial)

        def sample(episodes: int, draw: int) -> Transitions:
            moves = collect(context, held.actor, trial.seed, trial.run, episodes=episodes, draw=draw)
            if not np.abs(moves.reward).max() < 1e100:
                raise Diverged
            return moves

        for count, rate in enumerate(step_sizes(context, alpha, trial)):
            baseline = None
            if estimator == "baseline":
                baseline = fit_state_values(
                    context, critic, sample(critic_trajectories, 2 * count + 1), generator
                )
            moves, exact = sample(trajectories, 2 * count), held.exact_gradient() if judged else None
            add_estimate(held, estimator, moves, baseline)
            numbers = {} if exact is None else errors.add(held.gradient() - exact)
            returns = {
                "return": moves.reward.sum(),
                "discounted_return": moves.reward @ context.gamma**moves.time,
            }
            held.step(rate)
            yield held.estimate(**numbers, **{name: total / trajectories for name, total in returns.items()})

    metrics = ("return", "discounted_return", *(GRADIENT_METRICS if known else ()))
    return Batch(rounds, HeldActor(context, actor).provides, metrics=metrics, default_metric="return")
