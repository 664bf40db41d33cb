"""Computing chunks on a Dask cluster that shares no disk with us.

The configurations, with their input files, and the plugins are the result of one task, on which every chunk
depends. So Dask copies them to each worker that needs them, makes them again if they are lost, and forgets
them when we go, however we go.
"""

import asyncio
import contextlib
import logging
import threading
import time
import uuid
import warnings
from collections.abc import Callable
from concurrent import futures
from typing import Any

import cloudpickle

from statrl_cli.core import sources
from statrl_cli.core.errors import InputError, RunError, import_extra
from statrl_cli.core.plugins import Bundle
from statrl_cli.kernel.driver import stop_if_asked
from statrl_cli.runner.chunk import Chunk
from statrl_cli.runner.plan import Plan
from statrl_cli.runner.schedule import WorkersLost
from statrl_cli.runner.turns import Turns

ANSWER_SECONDS = 4.0  # for the scheduler to answer, and for a first worker to appear
RESTART_SECONDS = 15.0  # for a worker to come back, once all have gone
POLL_SECONDS = 0.25
FEWEST_SLOTS, MOST_SLOTS = 128, 2048  # chunks to spare wait at the scheduler, for workers that join later
_NOISY_LOGS = ("distributed", "distributed.client")  # they give tracebacks for what we say in a line
_RESUMING = "the same command goes on from its checkpoints"


def _remote_function() -> Callable[..., Any]:
    """A local function travels by value, so it can speak even where statrl is missing or different."""
    digest, versions = sources.package_digest(), sources.library_versions()

    def check_then_compute(*task: Any) -> Any:
        """A text says why this worker is unfit."""
        try:
            from statrl_cli.core import sources as theirs
        except ImportError:
            return "does not have statrl installed"
        if theirs.package_digest() != digest:
            return "has other statrl code than this machine; install the same, and restart it"
        for name, version in theirs.library_versions().items():
            if name != "python" and versions.get(name, version) != version:
                return f"has {name} {version}, but this machine has {versions[name]}"
        if task:
            from statrl_cli.runner.cluster_worker import compute_task

            return compute_task(*task)
        return None

    return check_then_compute


async def _result_of(task: Any) -> Any:
    """Dask's own ways to wait either cannot be polled, or print a traceback if we leave meanwhile."""
    return await task


class Cluster:
    def __init__(self, address: str, plans: list[Plan], bundle: Bundle, jit: bool) -> None:
        self._dask = import_extra("distributed", "dask")
        self._address, self._jit, self._remote = address, jit, _remote_function()
        self._positions = {plan: position for position, plan in enumerate(plans)}
        self._name, self._asking = f"statrl-{uuid.uuid4().hex}", threading.Lock()
        self._turns, self._killers = Turns(), set[int]()
        with contextlib.ExitStack() as opened:
            for log in map(logging.getLogger, _NOISY_LOGS):
                opened.callback(log.setLevel, log.level)
                log.setLevel(logging.CRITICAL)
            self._client = self._connect()
            opened.callback(self._disconnect)
            threads = self._check_workers()
            job = cloudpickle.dumps((bundle, [plan.configuration for plan in plans]))
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Sending large graph")
                self._job = self._client.submit(bytes, job, key=f"job-{self._name}")
            self._opened = opened.pop_all()
        self._asked_at = self._alive_at = time.monotonic()
        chunks = sum(-(-plan.runs // plan.chunk_runs) for plan in plans)
        self.slots = min(max(2 * threads, FEWEST_SLOTS), MOST_SLOTS, chunks)

    def _connect(self) -> Any:
        try:
            return self._dask.Client(self._address, timeout=ANSWER_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise InputError(f"no Dask scheduler answers at {self._address}: {error}") from error

    def _disconnect(self) -> None:
        with contextlib.suppress(OSError):
            self._client.close(timeout=POLL_SECONDS)

    def _check_workers(self) -> int:
        """How many threads they have."""
        try:
            self._client.wait_for_workers(1, timeout=ANSWER_SECONDS)
        except TimeoutError:
            raise InputError(
                f"the cluster has no workers; start some with: dask worker {self._address}"
            ) from None
        # One that cannot answer now is checked with its first chunk, as is one that joins later.
        for worker, fault in self._client.run(self._remote, on_error="ignore").items():
            if fault:
                raise InputError(f"the Dask worker at {worker} {fault}")
        return sum(self._client.nthreads().values())

    def compute(self, plan: Plan, runs: range) -> Chunk:
        position = self._positions[plan]
        with contextlib.suppress(self._dask.KilledWorker), self._turns.taken_by(self._name):
            return self._submit(self._name, position, runs)
        # Dask blames every chunk that a dying worker held, so each suspect gets a trial by itself.
        with self._turns.taken_by((position, runs)):
            if position not in self._killers:
                with contextlib.suppress(self._dask.KilledWorker):
                    return self._submit(f"alone-{self._name}", position, runs)
                self._killers.add(position)
        raise RunError("it keeps killing its Dask worker; it may be running out of memory")

    def _submit(self, group: str, position: int, runs: range) -> Chunk:
        key = (group, position, runs.start)
        try:
            task = self._client.submit(self._remote, self._job, position, runs, self._jit, key=key)
            future = asyncio.run_coroutine_threadsafe(_result_of(task), self._client.loop.asyncio_loop)
            while not (futures.wait([future], POLL_SECONDS).done or future.cancelled()):
                stop_if_asked()
                self._check_alive()
            result = future.result()
        except (WorkersLost, self._dask.KilledWorker):
            raise
        except Exception as error:  # a chunk's own errors come back as results, so this one is Dask's
            gone = isinstance(error, futures.CancelledError | OSError)
            cause = "the scheduler does not answer" if gone else str(error).partition("\n")[0]
            raise WorkersLost(f"lost the cluster at {self._address}: {cause}; {_RESUMING}") from error
        if isinstance(result, str):
            raise WorkersLost(f"a Dask worker that joined {result}; without it, {_RESUMING}")
        if isinstance(result, Exception):
            raise result
        return result

    def _check_alive(self) -> None:
        """With no workers left, Dask would wait in silence."""
        with self._asking:
            if time.monotonic() - self._asked_at < 1.0:
                return
            self._asked_at = time.monotonic()
        if self._client.nthreads(callback_timeout=RESTART_SECONDS):
            self._alive_at = time.monotonic()
        elif time.monotonic() - self._alive_at > RESTART_SECONDS:
            raise WorkersLost(f"the cluster at {self._address} has no workers left; {_RESUMING}")

    def close(self) -> None:
        self._opened.close()
