"""What the builder of an agent, a function or features is given."""

from dataclasses import dataclass, field
from typing import Any

from statrl_cli.core.arrays import Array
from statrl_cli.core.errors import InputError
from statrl_cli.envs.problem import Problem
from statrl_cli.kernel.contract import Alarm, Environment, alarm_at
from statrl_cli.kernel.loop import new_clock
from statrl_cli.kernel.random import Random, unseeded

FIRST_ROOM = 1024
MAX_RUN_BYTES = 4 * 2**30


@dataclass
class Context:
    problem: Problem
    log: Any = None  # the user's own transitions, if the spec has `data:`
    metrics: tuple[str, ...] = ()  # those that will be measured
    room: int = FIRST_ROOM  # how much a buffer that may overflow should hold; see OutOfRoom
    rng: Random = field(default_factory=unseeded)  # the agent's stream
    env_rng: Random = field(default_factory=unseeded)
    alarm: Alarm = field(default_factory=lambda: alarm_at(1e12))
    clock: Array = field(default_factory=new_clock)
    env: Environment | None = None  # set by a builder that changes the simulator, as exploring starts do

    @property
    def gamma(self) -> float:
        return float(self.problem.gamma)

    @property
    def max_steps(self) -> int:
        return self.problem.step_cap

    def simulator(self, rng: Random) -> Environment:
        if self.problem.simulator is None:
            raise InputError("this needs an env to act in; with only a log, use one of the fitted agents")
        return self.problem.simulator(rng)


def check_memory(what: str, numbers: float) -> None:
    """Refuse, before allocating them, more eight-byte numbers than one run may hold."""
    if numbers * 8 > MAX_RUN_BYTES:
        needed = f"{numbers * 8 / 2**30:.3g} GB" if numbers < 1e30 else "far more"
        raise InputError(f"{what} would need {needed}; the limit is {MAX_RUN_BYTES // 2**30} GB a run")
