"""What a command costs besides simulating."""

import json
import time
from collections.abc import Iterator
from unittest import mock

import statrl_cli as statrl
from benchmarks.timing import Row, command, scratch, sweep_command
from statrl_cli.runner.checkpoints import Checkpoints

SMALL = {"env": "cliff_walking", "agents": ["sarsa", "q_learning"], "runs": 20, "episodes": 100}
GRID = {"alpha": {"from": 0.1, "to": 0.9, "count": 100}, "epsilon": {"from": 0.01, "to": 0.2, "count": 100}}


def checkpoint_share() -> float:
    """Of a sweep's CPU time, what goes into saving chunks."""
    spent, save = [], Checkpoints.save

    def timed(*arguments: object) -> None:
        began = time.perf_counter()
        save(*arguments)
        spent.append(time.perf_counter() - began)

    with scratch() as folder, mock.patch.object(Checkpoints, "save", timed):
        began = time.process_time()
        statrl.sweep(statrl.load("cliff_alpha", {"alpha": [0.2, 0.5, 0.8]}), folder, jobs=1)
        return sum(spent) / (time.process_time() - began)


def measure() -> Iterator[Row]:
    with scratch() as folder:
        (folder / "small.yaml").write_text(json.dumps({**SMALL, "expect": [{"at_most": 0}]}))
        yield "--help, seconds", min(command(folder, "--help").wall for _ in range(5)), "about 0.2"
        cold = command(folder, "sweep", "small.yaml", STATRL_CACHE=str(folder / "cold"))
        yield "a small sweep of two agents, compiling them first, seconds", cold.wall, ""
        for words in (
            "sweep small.yaml --fresh",
            "check small.yaml",
            "plot small.yaml",
            "report small.yaml",
            "compare small.yaml",
        ):
            best = min(command(folder, *words.split()).wall for _ in range(3))
            yield f"statrl {words}, seconds", best, "about 2" if words.startswith("sweep") else ""
        yield "checkpoints on cliff_alpha, per cent", 100 * checkpoint_share(), "under 3"

        for runs in (10, 100):  # simulating is what a sweep costs beyond the same with next to no steps
            spec = {"env": "cliff_walking", "agents": ["q_learning"], "runs": runs, "sweep": GRID}
            idle, full = (
                sweep_command(folder, {**spec, "steps": steps}, "--jobs", 2)[0] for steps in (1, 10_000)
            )
            what = f"10,000 configurations of {runs} runs x 10,000 steps, {full.wall:.0f} s: share simulating"
            yield what, (full.cpu - idle.cpu) / (2 * full.wall), "at least 0.8"
