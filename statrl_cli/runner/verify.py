"""The contract checker: short runs as plain Python, which checks every index, and compiled, which does not."""

from dataclasses import replace
from typing import Any

import numpy as np

from statrl_cli.core.errors import InputError, RunError
from statrl_cli.envs.problem import Problem
from statrl_cli.kernel.contract import Agent, Environment
from statrl_cli.kernel.store import Action, State
from statrl_cli.runner.chunk import Chunk
from statrl_cli.runner.compute import compute
from statrl_cli.runner.plan import Plan, plan_of
from statrl_cli.spec.configuration import Configuration
from statrl_cli.spec.models import Record

STEPS, CAP, ROUNDS = 150, 40, 2


class Watched(Environment):
    """Stands between the agent and its environment, as plain Python only."""

    inner: Environment
    problem: Problem

    def _checked(self, state: State, source: str) -> State:
        problem, like = self.problem, self.problem.state_like
        if problem.listed and not (isinstance(state, int | np.integer) and 0 <= state < problem.state_count):
            raise RunError(
                f"the environment's {source} gave {state!r}, but a state is an index below {problem.state_count}"
            )
        if not problem.listed and not (isinstance(state, tuple) and len(state) == len(like)):
            raise RunError(f"the environment's {source} gave {state!r}, but a state is a tuple like {like}")
        return state

    def reset(self) -> State:
        return self._checked(self.inner.reset(), "reset")

    def step(self, state: State, action: Action) -> tuple[float, State, bool]:
        actions = self.problem.actions
        if actions is not None and not (
            action < len(actions) and self.problem.available.allows(state, action)
        ):
            raise RunError(f"the agent chose action {action} in state {state}, which has no such action")
        reward, next_state, terminated = self.inner.step(state, action)
        if not np.isfinite(reward):
            raise RunError(f"the environment's step gave the reward {reward} in state {state}")
        return reward, self._checked(next_state, "step"), terminated

    def truncated(self) -> bool:
        return self.inner.truncated()

    def measure(self, which: int, state: State, next_state: State) -> float:
        return self.inner.measure(which, state, next_state)


def _shortened(plan: Plan) -> Plan:
    given: Configuration = plan.configuration
    budget = {"steps": STEPS, "points": 10} if plan.traits.online else {"iterations": ROUNDS}
    settings = given.settings.model_copy(
        update={"episodes": None, "steps": None, "iterations": None, "score": None, **budget}
    )
    problem = replace(given.problem, max_steps=min(plan.problem.max_steps or CAP, CAP))
    measured = ("reward", "episodes_completed") if plan.traits.online else ("iterations",)
    return plan_of(
        replace(
            given,
            problem=problem,
            settings=settings,
            metrics=measured,
            record=Record(),
            needs=frozenset({"curves"}),
        )
    )


def _alike(a: Chunk, b: Chunk) -> bool:
    numeric = [name for name in a if a[name].dtype.kind == "f"]
    return all(
        a[name].shape == b[name].shape and np.allclose(a[name], b[name], 1e-3, 1e-4, True) for name in numeric
    )


def _watch(context: Any, learner: Any) -> None:
    if isinstance(learner, Agent):
        context.env = Watched(context.env or context.simulator(context.env_rng), context.problem)


def fault_of(plan: Plan) -> str | None:
    """The first thing found wrong with this configuration's parts."""
    short = _shortened(plan)
    watched = replace(short, after_building=_watch)
    try:
        plain, again = (compute(watched, range(2), jit=not plan.traits.online) for _ in range(2))
        if not _alike(plain, again):
            return "the same runs differ the second time: keep all state in the part's arrays, and draw from its rng"
        if not _alike(plain, compute(short, range(2))):
            return (
                "compiled and plain runs differ: look for a global that changes, or an integer that overflows"
            )
    except (InputError, RunError) as error:
        return str(error)
    return None
