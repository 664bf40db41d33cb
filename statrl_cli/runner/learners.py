"""What the engine can read from a learner of either kind."""

from dataclasses import dataclass
from typing import Any

from statrl_cli.approx.linear import Linear
from statrl_cli.approx.table import Table, VisitedTable
from statrl_cli.core.arrays import Array
from statrl_cli.core.errors import InputError
from statrl_cli.envs.problem import Problem
from statrl_cli.kernel.contract import Agent
from statrl_cli.learning.estimate import Batch
from statrl_cli.policies.fixed import listed_chances


@dataclass(frozen=True)
class Traits:
    online: bool
    provides: frozenset[str]  # among values, action_values, policy, weights and act
    control: bool
    target: Array | None
    behaviour: Array | None
    features: Any
    default_metric: str
    own_metrics: tuple[str, ...] = ()
    random: bool = True
    tabular: bool = False


def functions_of(agent: Agent) -> dict[str, Any]:
    """The parts of an online agent that give a row for a state, by what the row holds."""
    v = getattr(agent, "v", None)
    found = {
        "values": v and v.function,
        "action_values": getattr(agent, "q", None),
        "policy": getattr(agent, "actor", None),
    }
    return {name: part for name, part in found.items() if part is not None}


def weighted_part(agent: Agent) -> Any:
    """The function whose weights are the agent's: its actor's, or else that of its estimates."""
    functions = functions_of(agent)
    part = functions["policy"].function if "policy" in functions else next(iter(functions.values()), None)
    return part if hasattr(part, "listed_weights") and not isinstance(part, VisitedTable) else None


def traits_of(learner: Any, problem: Problem) -> Traits:
    if isinstance(learner, Batch):
        provides = set(learner.provides)
        if "action_values" in provides:
            provides |= {"values", "policy"} if learner.control else {"values"}
        described = (learner.control, learner.target, learner.behaviour, learner.features)
        default = learner.default_metric or "iterations"
        return Traits(False, frozenset(provides), *described, default, tuple(learner.metrics), learner.random)
    if not isinstance(learner, Agent):
        raise InputError("an agent's builder must return an Agent or a Batch", ("agent",))
    functions, control = functions_of(learner), not hasattr(learner, "target")
    provides = set(functions) | ({"weights"} if weighted_part(learner) else set())
    if "action_values" in functions:
        provides |= {"values", "policy"}
    if "policy" in provides:
        provides.add("act")
    if problem.actions is None or not control:
        provides -= {"policy"}
    policies = [listed_chances(getattr(learner, name, None)) for name in ("target", "behaviour")]
    v = functions.get("values")
    default = "rms_error" if not control and problem.model else "return"
    tabular = all(isinstance(getattr(part, "first", part), Table) for part in functions.values())
    features = v.features if isinstance(v, Linear) else None
    return Traits(
        True, frozenset(provides), control, policies[0], policies[1], features, default, tabular=tabular
    )
