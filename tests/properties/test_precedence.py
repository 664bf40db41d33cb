"""The resolved configurations agree with the precedence that docs/spec.md lists."""

import itertools
from pathlib import Path
from typing import Annotated

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from statrl_cli import InputError
from statrl_cli.core.parameters import Count, Number
from statrl_cli.core.registry import Replaces, register
from statrl_cli.spec.spec import make_spec
from statrl_cli.spec.yaml_text import Document

BUDGETS = ("episodes", "steps")
DEFAULTS = {
    "alpha": 0.1,
    "gamma": None,
    "budget": None,
    "env": "cliff_walking",
    "env.slip": 0,
    "value.initial": 0,
}
NUMBERS = st.sampled_from([0.2, 0.3, 0.4, 0.5, 0.6])
VALUES = {
    "alpha": NUMBERS,
    "gamma": NUMBERS,
    "episodes": st.integers(1, 5),
    "steps": st.integers(1, 5),
    "env.slip": NUMBERS,
    "value.initial": NUMBERS,
    "env": st.fixed_dictionaries(
        {"type": st.sampled_from(["cliff_walking", "windy_gridworld"])}, optional={"slip": NUMBERS}
    ),
    "value": st.fixed_dictionaries({"type": st.just("table")}, optional={"initial": NUMBERS}),
}


def load(written, overrides=None, **how):
    return make_spec(Document("spec", written), "spec", Path(), overrides=overrides, **how)


def first_wins(layers):
    """Of these layers, highest first. A mapping hides lower ones, and yields to a path in its own layer."""
    found = {}
    for layer in layers:
        for name, value in sorted(layer.items(), key=lambda item: "." not in item[0]):
            if isinstance(value, dict) and name not in found:
                found = {f"{name}.{key}": inner for key, inner in value.items()} | found
            found.setdefault(
                "budget" if name in BUDGETS else name, (name, value) if name in BUDGETS else value
            )
    return {name: found.get("env.type" if name == "env" else name, usual) for name, usual in DEFAULTS.items()}


def modelled(spec, overrides):
    axes = {name for holder in (spec, *spec["agents"].values()) for name in holder["sweep"]}
    narrowed = {name: value for name, value in overrides.items() if name in axes}
    highest = {name: value for name, value in overrides.items() if name not in axes}
    top = {name: value for name, value in spec.items() if name in VALUES}
    for (label, agent), (name, regime) in itertools.product(spec["agents"].items(), spec["regimes"].items()):
        own = {name: value for name, value in agent.items() if name in VALUES}
        for mine, shared in itertools.product(points(agent["sweep"]), points(spec["sweep"])):
            mine = {name: narrowed.get(name, value) for name, value in mine.items()}
            layers = [highest, mine, own, shared | narrowed, regime, spec["params"], top]
            yield label, name, *first_wins(layers).values()


def points(axes):
    return [dict(zip(axes, values)) for values in itertools.product(*axes.values())]


def resolved(spec):
    for each in spec.configurations:
        budgets = [(unit, count) for unit in BUDGETS if (count := getattr(each.settings, unit))]
        agent, env = each.agent.params, each.problem.env
        yield (
            *(each.keys["agent"], each.keys["regime"], agent["alpha"].params["value"], each.settings.gamma),
            *(*(budgets or [None]), env.type, env.params["slip"], agent["value"].params["initial"]),
        )


def layers(names=tuple(VALUES), axis=False):
    def values(name):
        return st.lists(VALUES[name], min_size=1, max_size=2) if axis else VALUES[name]

    chosen = st.sets(st.sampled_from(names), max_size=3).filter(lambda some: not some >= set(BUDGETS))
    return chosen.flatmap(lambda some: st.fixed_dictionaries({name: values(name) for name in sorted(some)}))


@st.composite
def specs(draw):
    own = ("alpha", "gamma", "value", *BUDGETS)
    agents = {
        label: {"type": "sarsa", **draw(layers(own)), "sweep": draw(layers(axis=True))} for label in "AB"
    }
    return {
        "env": draw(VALUES["env"]),
        **draw(layers(("gamma", *BUDGETS))),
        "agents": {**agents, "Plain": {"type": "sarsa", "sweep": {}}},
        "params": draw(layers()),
        "regimes": {"x": draw(layers()), "y": draw(layers())},
        "sweep": draw(layers(axis=True)),
    }


@settings(max_examples=200)
@given(specs(), layers())
def test_the_highest_layer_that_gives_a_name_wins(spec, overrides):
    swept = {name for agent in spec["agents"].values() for name in agent["sweep"]}
    if {*spec["sweep"], *(swept & overrides.keys())} >= set(BUDGETS):
        with pytest.raises(InputError, match="the budget is one of"):
            load(spec, overrides)
        return
    loaded = load(spec, overrides)
    assert set(resolved(loaded)) == set(modelled(spec, overrides))
    assert set(resolved(load(loaded.written))) == set(resolved(loaded))


def test_an_override_of_one_agents_axis_reaches_the_others():
    agents = {"Swept": {"type": "sarsa", "sweep": {"alpha": [0.3, 0.9]}}, "Plain": "sarsa"}
    spec = load({"env": "cliff_walking", "params": {"alpha": 0.5}, "agents": agents}, {"alpha": 0.9})
    assert [each["agent"]["alpha"] for each in spec.resolved().values()] == [0.9, 0.9]


def test_an_override_for_one_agent_beats_one_for_all():
    spec = load(
        {"env": "cliff_walking", "agents": ["q_learning", "sarsa"]}, {"agents.sarsa.alpha": 0.2, "alpha": 0.9}
    )
    assert [each["agent"]["alpha"] for each in spec.resolved().values()] == [0.9, 0.2]


@pytest.mark.parametrize(
    ("key", "value", "count"),
    [
        ("value.hidden", [8, 8], 1),
        ("value.hidden", [[8], [8, 8]], 2),
        ("policy", [0.25] * 4, 1),
        ("policy", ["uniform", "optimal"], 2),
        ("points", [1, 2], 1),
        ("points", ["linear", "log"], 2),
        ("env", ["cliff_walking", "windy_gridworld"], 2),
    ],
)
def test_a_list_is_an_axis_unless_the_parameter_takes_it(key, value, count):
    spec = {"env": "cliff_walking", "agents": ["td_prediction"], "params": {"value": "mlp"}}
    assert len(load(spec, {key: value}).configurations) == count


def test_a_parameter_that_another_replaces_is_passed_by():
    @register("agent")
    def either(context, short: Count = 1, full: Annotated[Number | None, Replaces("short")] = None): ...

    def agents(overrides=None, **more):
        spec = load({"env": "chain", **more}, overrides)
        assert load(spec.written).resolved() == spec.resolved()
        return [{**each["agent"], "type": None} for each in spec.resolved().values()], len(
            spec.configurations
        )

    short, full = {"type": None, "short": 2}, {"type": None, "full": 5}
    both = {"A": "either", "B": {"type": "either", "full": 5}}
    assert agents(agents=both, sweep={"short": [2, 3]}) == ([short, full], 3)
    assert agents({"short": 2}, agents=both) == ([short, full], 2)
    own = {"A": {"type": "either", "short": 2}, "B": "either"}
    assert agents(agents=own, params={"full": 5}) == ([short, full], 2)
    assert agents({"full": 5}, agents=own, params={"short": 3}) == ([full, full], 2)
    with pytest.raises(InputError, match="full replaces short"):
        agents(agents={"A": {"type": "either", "short": 2, "full": 5}})
    with pytest.raises(InputError, match="no agent takes 'short'"):
        agents({"short": 2}, agents={"B": both["B"]})
