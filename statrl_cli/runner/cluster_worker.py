"""What a Dask worker does with a chunk."""

import functools
import pickle
import threading
from typing import Any

from statrl_cli.core.errors import InputError, RunError
from statrl_cli.kernel.driver import Stopped, stop_signal
from statrl_cli.runner.chunk import Chunk
from statrl_cli.runner.compute import compute_elsewhere
from statrl_cli.runner.turns import Turns

_unpacked = functools.lru_cache(maxsize=2)(pickle.loads)
_plugin_turns = Turns()  # a process holds one sweep's plugins at a time
_installing = threading.Lock()


class _Abandoned(threading.Event):
    """Set once nobody waits for this thread's task. Dask itself lets a cancelled task run to its end."""

    def __init__(self) -> None:
        from distributed import get_worker

        super().__init__()
        self._task: Any = get_worker().state.tasks[get_worker().get_current_task()]

    def is_set(self) -> bool:
        return bool(self._task.state == "cancelled")


def compute_task(job: bytes, position: int, runs: range, jit: bool) -> Chunk | Exception:
    """An error is returned, not raised, to tell it from one of the cluster's."""
    bundle, configurations = _unpacked(job)
    token = stop_signal.set(_Abandoned())
    try:
        with _plugin_turns.taken_by(bundle):
            with _installing:
                bundle.install()
            return compute_elsewhere(bundle, configurations[position], runs, jit)
    except (InputError, RunError) as error:
        return error
    except Stopped:
        return RunError("the chunk was cancelled")
    finally:
        stop_signal.reset(token)
