"""A Gymnasium environment inside the compiled loop, which calls back into Python for every move.

The two sides talk through a row of cells that each run owns, and its address tells the runs apart.
"""

import ctypes
import struct
import threading
import weakref
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from statrl_cli.core.arrays import Array
from statrl_cli.core.errors import RunError
from statrl_cli.envs import gymnasium_masks as masks
from statrl_cli.envs import gymnasium_spaces as spaces
from statrl_cli.envs.problem import Problem
from statrl_cli.kernel.contract import Environment
from statrl_cli.kernel.part import Part
from statrl_cli.kernel.random import Random
from statrl_cli.kernel.store import Action, State, as_tuple

STATUS, REWARD, TERMINATED, TRUNCATED, STATE = range(5)  # cells; the action's follow the state's
SEED = REWARD  # the cell is free in a request to open
UNOPENED, OPEN, RESET, STEP, ANSWERED, FAILED = map(float, range(6))  # statuses

_Callback = ctypes.CFUNCTYPE(None, ctypes.c_size_t)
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


class IndexCell(Part):
    first: int

    def read(self, cells: Array) -> int:
        return int(cells[self.first])

    def write(self, cells: Array, index: int) -> None:
        cells[self.first] = index


class VectorCells(Part):
    first: int
    like: tuple[float, ...]

    def read(self, cells: Array) -> tuple[float, ...]:
        return as_tuple(cells, self.first, self.like)

    def write(self, cells: Array, vector: tuple[float, ...]) -> None:
        for k in range(len(vector)):
            cells[self.first + k] = vector[k]


class WholeCells(Part):
    first: int
    like: tuple[int, ...]
    wholes: Array

    def read(self, cells: Array) -> tuple[int, ...]:
        for k in range(len(self.like)):
            self.wholes[k] = cells[self.first + k]
        return as_tuple(self.wholes, 0, self.like)


def _cells_for(like: State, first: int) -> IndexCell | VectorCells | WholeCells:
    if isinstance(like, tuple) and isinstance(like[0], int):
        return WholeCells(first, like, np.zeros(len(like), np.int64))
    return VectorCells(first, like) if isinstance(like, tuple) else IndexCell(first)


class Live(Environment):
    callback: Any
    cells: Array
    state: Any
    action: Any
    rng: Random
    rng_left_at: Array  # if the stream is elsewhere, the engine has seeded it anew, as it does for each test

    def ask(self, request: float) -> None:
        self.cells[STATUS] = request
        self.callback(self.cells.ctypes.data)
        if self.cells[STATUS] == FAILED:
            raise EnvironmentFailed
        if self.cells[STATUS] != ANSWERED:
            raise _Interrupted

    def reset(self) -> State:
        request = RESET
        if self.cells[STATUS] == UNOPENED or self.rng.state[0] != self.rng_left_at[0]:
            request, self.cells[SEED] = OPEN, self.rng.uniform() * 2.0**53
            self.rng_left_at[0] = self.rng.state[0]
        self.ask(request)
        return self.state.read(self.cells)

    def step(self, state: State, action: Action) -> tuple[float, State, bool]:
        self.action.write(self.cells, action)
        self.ask(STEP)
        return self.cells[REWARD], self.state.read(self.cells), self.cells[TERMINATED] != 0.0

    def truncated(self) -> bool:
        return self.cells[TRUNCATED] != 0.0


class _Instances:
    """The Python side of one `Live` part: an instance of the environment for each run's copy of it."""

    def __init__(
        self, make: Callable[[], Any], to_state: Any, to_action: Any, first_action: int, size: int
    ) -> None:
        self._make, self._to_state, self._to_action = make, to_state, to_action
        self._first_action, self._size = first_action, size
        self._reply = struct.Struct(f"{first_action}d").pack_into
        self._by_address: dict[int, tuple[Any, Any, Any]] = {}

    def answer(self, address: int) -> None:
        try:
            env: Any
            env, cells, action = self._by_address.get(address) or self._attach(address)
            if cells[STATUS] == STEP:
                observation, reward, terminated, truncated, info = env.step(self._to_action(action))
                state = self._to_state(observation, info, terminated or truncated)
                self._reply(cells, 0, ANSWERED, reward, terminated, truncated, *state)
                return
            observation, info = env.reset() if cells[STATUS] == RESET else self._open(address)
            self._reply(cells, 0, ANSWERED, 0.0, False, False, *self._to_state(observation, info, False))
        except KeyboardInterrupt:
            pass  # `ask` raises it again
        except BaseException as error:  # ctypes would print it and carry on
            _failure.cause = f"the Gymnasium environment raised {describe_failure(error)}"
            ctypes.c_double.from_address(address).value = FAILED

    def _attach(self, address: int) -> tuple[None, Any, Any]:
        cells = memoryview((ctypes.c_double * self._size).from_address(address)).cast("B").cast("d")
        return None, cells, cells[self._first_action :]

    def _open(self, address: int) -> Any:
        """Always a new instance, so that a run inherits nothing from one that had this address before."""
        if address in self._by_address:
            self._by_address.pop(address)[0].close()
        env, (_, cells, action) = self._make(), self._attach(address)
        self._by_address[address] = env, cells, action
        return env.reset(seed=int(cells[SEED]))

    def close(self) -> None:
        while self._by_address:
            self._by_address.popitem()[1][0].close()


def live_problem(
    sample: Any,
    make: Callable[[], Any],
    time_limit: int | None,
    bounds: list[tuple[float, float]] | None,
    use_mask: bool,
) -> Problem:
    """The problem of the environments that `make` makes, of which `sample` is one."""
    seen, taken = masks.states(sample, bounds, use_mask), spaces.actions(sample.action_space)
    problem = Problem(simulator=None, max_steps=time_limit, holds_gil=True, **seen.details, **taken.details)
    first_action = STATE + np.size(problem.state_like)

    def simulator(rng: Random) -> Live:
        state, action = _cells_for(problem.state_like, STATE), _cells_for(problem.action_like, first_action)
        cells = np.zeros(first_action + np.size(problem.action_like))
        instances = _Instances(make, seen.convert, taken.convert, first_action, len(cells))
        weakref.finalize(cells, instances.close)  # a callback would live until the next garbage collection
        return Live(_Callback(instances.answer), cells, state, action, rng, np.zeros_like(rng.state))

    return replace(problem, simulator=simulator)
