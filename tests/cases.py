"""Agents, functions and budgets from the registry, so that a new component joins the generated tests unasked."""

from statrl_cli.core import registry
from statrl_cli.core.catalogue import load_components

load_components()

AGENTS = sorted(registry.components["agent"])
FUNCTION_KINDS = ("value", "regressor")
# For whichever component takes them: the defaults suit larger problems, and compiled code.
LIGHT = {"trees": 4, "hidden": [16], "updates": 30, "batch": 4, "resamples": 0, "neighbours": 1}


def taking(kind, name, wanted):
    """The component, with those of the wanted parameters that it has."""
    parameters = registry.components[kind][name].parameters
    return {"type": name, **{key: value for key, value in wanted.items() if key in parameters}}


def function_slots(agent):
    parameters = registry.components["agent"][agent].parameters.values()
    return [p for p in parameters if p.slot and p.slot.kind in FUNCTION_KINDS]


def functions_of(agent):
    """The kinds of function that it takes first, or [None]."""
    slots = function_slots(agent)
    return sorted(registry.components[slots[0].slot.kind]) if slots else [None]


def agent_with(agent, function=None, **wanted):
    entry = taking("agent", agent, LIGHT | wanted)
    for slot in function_slots(agent) if function else ():
        if function in registry.components[slot.slot.kind]:
            entry[slot.name] = taking(slot.slot.kind, function, LIGHT)
    return entry
