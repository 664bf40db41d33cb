"""A Gymnasium environment inside the compiled loop, which calls back into Python for every move.

The two sides talk through a few cells that each run owns, and their address tells the runs apart.
"""

import ctypes
import threading
import weakref
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from statrl_cli.arrays import Array
from statrl_cli.envs import gymnasium_spaces as spaces
from statrl_cli.envs.problem import Problem
from statrl_cli.errors import RunError
from statrl_cli.kernel.contract import Environment
from statrl_cli.kernel.random import Random
from statrl_cli.kernel.store import Action, State, Store, store_for

OPEN, RESET, STEP = range(3)  # requests
STATUS, REWARD, TERMINATED, TRUNCATED = range(4)  # the cells of an outcome
UNANSWERED, ANSWERED, FAILED = range(3)

_Callback = ctypes.CFUNCTYPE(None, ctypes.c_int64, ctypes.c_int64, *[ctypes.c_size_t] * 3)
_failure = threading.local()


class EnvironmentFailed(RunError):
    """Compiled code can raise only a bare class, so the cause waits for it in `_failure`."""

    def __init__(self, cause: str | None = None) -> None:
        super().__init__(cause or _failure.cause)


class _Interrupted(Exception):
    """Stands in for KeyboardInterrupt, which compiled code cannot raise."""

    def __init__(self) -> None:
        raise KeyboardInterrupt


def describe_failure(error: BaseException) -> str:
    cause = str(error).partition(" was raised from the environment creator")[0]
    return f"{type(error).__name__}: {cause[:300]}"


class Live(Environment):
    callback: Any
    outcome: Array
    state: Store
    action: Store
    rng: Random

    def ask(self, request: int, seed: int) -> None:
        self.outcome[STATUS] = UNANSWERED
        self.callback(
            request,
            seed,
            self.outcome.ctypes.data,
            self.state.cells.ctypes.data,
            self.action.cells.ctypes.data,
        )
        if self.outcome[STATUS] == FAILED:
            raise EnvironmentFailed
        if self.outcome[STATUS] == UNANSWERED:
            raise _Interrupted

    def reset(self) -> State:
        if self.outcome[STATUS] == ANSWERED:
            self.ask(RESET, 0)
        else:
            self.ask(OPEN, np.int64(self.rng.bits() >> np.uint64(1)))  # type: ignore[arg-type]
        return self.state.get(0)

    def step(self, state: State, action: Action) -> tuple[float, State, bool]:
        self.action.put(0, action)
        self.ask(STEP, 0)
        return self.outcome[REWARD], self.state.get(0), self.outcome[TERMINATED] != 0.0

    def truncated(self) -> bool:
        return self.outcome[TRUNCATED] != 0.0


class _Instances:
    """The Python side of one `Live` part: an instance of the environment for each run's copy of it."""

    def __init__(self, make: Callable[[], Any], to_state: Any, to_action: Any, cells: list[Array]) -> None:
        self._make, self._to_state, self._to_action = make, to_state, to_action
        self._cells = [array.copy() for array in cells]
        self._by_address: dict[int, tuple[Any, ...]] = {}

    def answer(self, request: int, seed: int, *addresses: int) -> None:
        try:
            if request == OPEN:
                self._open(addresses)
            env, outcome, state, action = self._by_address[addresses[0]]
            if request == STEP:
                observation, reward, terminated, truncated, _ = env.step(self._to_action(action))
            else:
                observation, _ = env.reset(seed=seed if request == OPEN else None)
                reward, terminated, truncated = 0.0, False, False
            state[:] = self._to_state(observation)
            outcome[:] = ANSWERED, float(reward), terminated, truncated
        except KeyboardInterrupt:
            pass  # `ask` raises it again
        except BaseException as error:  # ctypes would print it and carry on
            _failure.cause = f"the Gymnasium environment raised {describe_failure(error)}"
            ctypes.c_double.from_address(addresses[0]).value = FAILED

    def _open(self, addresses: tuple[int, ...]) -> None:
        if addresses[0] in self._by_address:  # a finished run's memory is in use again
            self._by_address.pop(addresses[0])[0].close()
        views = (
            np.ctypeslib.as_array((ctypes.c_byte * like.nbytes).from_address(address)).view(like.dtype)
            for address, like in zip(addresses, self._cells)
        )
        self._by_address[addresses[0]] = (self._make(), *views)

    def close(self) -> None:
        while self._by_address:
            self._by_address.popitem()[1][0].close()


def live_problem(
    sample: Any, make: Callable[[], Any], time_limit: int | None, bounds: list[tuple[float, float]] | None
) -> Problem:
    """The problem of the environments that `make` makes, of which `sample` is one."""
    seen, taken = spaces.observations(sample.observation_space, bounds), spaces.actions(sample.action_space)
    problem = Problem(simulator=None, max_steps=time_limit, holds_gil=True, **seen.details, **taken.details)

    def simulator(rng: Random) -> Live:
        outcome, state, action = (
            np.zeros(4),
            store_for(problem.state_like, 1),
            store_for(problem.action_like, 1),
        )
        instances = _Instances(make, seen.convert, taken.convert, [outcome, state.cells, action.cells])
        weakref.finalize(outcome, instances.close)  # a callback would live until the next garbage collection
        return Live(_Callback(instances.answer), outcome, state, action, rng)

    return replace(problem, simulator=simulator)
