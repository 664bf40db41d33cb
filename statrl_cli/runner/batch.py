"""Runs of a learner that works in rounds."""

import functools
from collections.abc import Iterator
from typing import Any

import numpy as np

from statrl_cli.core.arrays import Array
from statrl_cli.experience.lockstep import play
from statrl_cli.experience.transitions import Transitions
from statrl_cli.kernel import loop
from statrl_cli.kernel.driver import stop_if_asked
from statrl_cli.learning.context import Context
from statrl_cli.learning.estimate import Batch, Diverged, Estimate, Trial
from statrl_cli.runner.chunk import Chunk, merged
from statrl_cli.runner.observer import Observer
from statrl_cli.runner.plan import END, Plan, build


def _rounds(learner: Batch, trial: Trial, times: list[int]) -> Iterator[tuple[int, int, Estimate]]:
    """At each of these rounds: the round, how many were really taken, and the estimate."""
    rounds, taken, estimate = learner.rounds(trial), 0, Estimate()
    for time in times:
        while taken != time and (following := next(rounds, None)) is not None:
            stop_if_asked()
            taken, estimate = taken + 1, following
        yield time, taken, estimate


def _looks(plan: Plan, learner: Batch, run: int) -> Iterator[tuple[int, int, Estimate]]:
    seed = plan.configuration.settings.seed
    if plan.unit == "iterations":
        yield from _rounds(
            learner, Trial(seed, run, plan.timeline.budget if plan.timeline else None), plan.looks
        )
        return
    for time in plan.looks:
        for _, taken, estimate in _rounds(learner, Trial(seed, run, **{plan.unit: time}), [END]):
            yield time, taken, estimate


def _acting(context: Context, estimate: Estimate) -> Any:
    if not context.problem.listed:
        return estimate.act
    policy = estimate.policy
    below = np.where(policy.any(axis=1, keepdims=True), policy, context.problem.allowed_pairs).cumsum(axis=1)
    return lambda states, rng: (below[states] > rng.random((len(states), 1)) * below[states, -1:]).argmax(
        axis=1
    )


def _test(plan: Plan, context: Context, estimate: Estimate, run: int, time: int) -> Array:
    settings, starts = plan.configuration.settings, context.problem.test_starts
    moves, own = play(
        context,
        _acting(context, estimate),
        settings.seed,
        run,
        settings.test_episodes,
        time + 1,
        starts,
        plan.test_steps,
    )
    tallies = np.append(np.zeros(loop.OWN), own.sum(axis=0))
    tallies[[loop.EPISODES, loop.STEPS, loop.CAPPED]] = (
        len(own),
        len(moves),
        len(own) - moves.terminated.sum(),
    )
    tallies[[loop.RETURN, loop.REWARD]] = moves.reward.sum()
    tallies[loop.DISCOUNTED] = moves.reward @ context.gamma**moves.time
    return tallies


def _trajectory(
    plan: Plan, context: Context, estimate: Estimate, run: int, time: int
) -> dict[int, Transitions]:
    record, seed = plan.configuration.record, plan.configuration.settings.seed
    if run >= record.runs:
        return {}
    steps = min(record.steps, context.max_steps)
    return {run: play(context, _acting(context, estimate), seed, run, 1, time + 1, max_steps=steps)[0]}


def _one_run(plan: Plan, context: Context, learner: Batch, run: int) -> Chunk:
    observer, pending = Observer(plan, range(run, run + 1)), list(plan.looks)
    try:
        for time, taken, estimate in _looks(plan, learner, run):
            counted = estimate.with_numbers(iterations=taken, converged=float(estimate.converged))
            test, moves = (
                functools.partial(look, plan, context, estimate, run, time) for look in (_test, _trajectory)
            )
            observer.look(time, counted, np.ones(1, bool), test, moves)  # type: ignore[arg-type]
            pending.pop(0)
    except Diverged as diverged:
        if run == 0 and str(diverged):
            observer.chunk["first/notes"] = np.array([str(diverged)])
        return observer.finish(np.array([float(pending[0])]), np.zeros(1))
    if run == 0:
        observer.chunk["first/rounds"], observer.chunk["first/notes"] = (
            np.array(taken),
            np.array(estimate.notes, str),
        )
        for name, table in estimate.tables.items():
            for column in table:
                cells = table[column].to_numpy()
                observer.chunk[f"first/table/{name}/{column}"] = (
                    cells.astype(str) if cells.dtype == object else cells
                )
    return observer.finish(np.array([np.inf]), np.zeros(1))


def compute_batch(plan: Plan, runs: range) -> Chunk:
    context, learner = build(plan.configuration)
    return merged(_one_run(plan, context, learner, run) for run in runs)
