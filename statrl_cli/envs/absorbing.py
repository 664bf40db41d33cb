"""A goal may be written as a state that loops for ever and pays nothing. Undiscounted, that is an end."""

from dataclasses import replace
from typing import Any

import numpy as np

from statrl_cli.envs.model import Model
from statrl_cli.envs.problem import Problem
from statrl_cli.envs.sampler import Sampler, sampler_of
from statrl_cli.kernel.random import Random


def with_goals_ending(problem: Problem) -> Problem:
    """The same values, but a move into such a state terminates."""
    model, inner = problem.model, problem.simulator
    if model is None or inner is None:
        return problem
    state, action = np.divmod(model.pair, model.actions)
    idle = (model.next_state == state) & (model.reward == 0) & ~model.terminated
    goal = problem.live & (np.bincount(state[~idle], minlength=model.states) == 0)
    if not goal.any():
        return problem
    probability = model.probability * (~goal | (model.start > 0))[state]  # an episode needs a first move
    outcomes = (model.next_state, probability, model.reward, model.terminated | goal[model.next_state])
    ending = Model.from_columns(
        (model.states, model.actions), model.start, state, action, *outcomes, model.noise
    )

    def simulator(rng: Random) -> Sampler:
        looping: Any = inner(rng)
        return sampler_of(ending)._replace(rng=rng, endings=looping.endings)

    return replace(problem, model=ending, simulator=simulator, allowed=ending.allowed, continuing=False)
