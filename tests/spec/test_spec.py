import json
import re

import jsonschema
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from lab import command

import statrl_cli as statrl
from statrl_cli import InputError
from statrl_cli.api.preflight import rehearsed_plans
from statrl_cli.core.catalogue import experiments
from statrl_cli.spec.overrides import override_text, parse_override
from statrl_cli.spec.yaml_text import read_yaml

BASE = "env: cliff_walking\nagents:\n  A: sarsa\n  B: {type: q_learning, alpha: 0.3}\n"


def load(tmp_path, text, overrides=None, **how):
    (tmp_path / "s.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
    spec = statrl.load(tmp_path / "s.yaml", overrides, **how)
    rehearsed_plans(spec)
    return spec


def rates(spec, name="alpha"):
    return [(each.keys["agent"], each.agent.params[name].params["value"]) for each in spec.configurations]


def test_scalars_mean_what_people_mean():
    data = read_yaml(b"[1e-3, -.5, 50_000, no, off, 010, '1', 1:30, TRUE, ~]", "s").data
    assert data == [0.001, -0.5, 50000, "no", "off", "010", "1", "1:30", True, None]


@pytest.mark.parametrize(
    "encode",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\n", "\r\n").encode(),
    ],
)
def test_a_spec_saved_on_windows(tmp_path, encode):
    assert rates(load(tmp_path, encode(BASE))) == [("A", 0.1), ("B", 0.3)]


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ("episode: 5", "line 5: episode: unknown key 'episode'; did you mean 'episodes'"),
        ("params: {alfa: 0.1}", "line 5: params.alfa: unknown parameter 'alfa'; did you mean 'alpha'"),
        ("sweep:\n  env.slop: [0.1]", "line 6: .*did you mean 'env.slip'"),
        ("sweep:\n  epsilon:\n    - 0.1\n    - 1.5", "line 8: .*at most 1"),
        ("  C: q_lerning", "line 5: .*did you mean 'q_learning'"),
        (
            "  C: {type: sarsa, value: {type: linear, features: {type: tiles, tiling: 2}}}",
            "line 5: .*did you mean 'tilings'",
        ),
        ("  A: sarsa", "line 5: 'A' is given twice, first on line 3"),
        ("alpha: 0.3", "line 5: alpha: .*params: {alpha"),
        ("params: {eps: 0.3}", "did you mean 'epsilon'"),
        ("params: {alpha: 0,3}", "line 5: .*decimals with a point"),
        ("params: {alpha: [0.1, 0.3]}", "under `sweep:`"),
        (
            "sweep:\n  env:\n    - type: gridworld\n      map:\n        S . .\n        . . G",
            "line 9: .*join these rows",
        ),
        ("runs: true", "line 5: runs: must be a number"),
        ("runs: 1.5", "line 5: runs: must be a valid integer"),
        ("params: {alpha: .nan}", "line 5: .*must be a number"),
        ('params: {alpha: "0,5"}', "decimal point"),
        ("sweep: {episodes: [1,000]}", "line 5: .*must be a number"),
        ("episodes: 5\nsteps: 5", "line 6: .*one of episodes, steps and iterations"),
        ("iterations: 5", "learns online"),
        ("metrics: [retrun]", "line 5: .*did you mean 'return'"),
        ("figures: [{x: alpha}]", "line 5: .*unknown column 'alpha'"),
        ("figures: [{colour: agent}]", "did you mean 'color'"),
        ("expect: [{where: {agent: A}}]", "needs one of value"),
        ("regimes: {a: {runs: 0}}", "line 5: regimes.a.runs"),
        ("title: !!python/object/apply:os.getcwd []", "tags have no meaning"),
        ("data: missing.csv", "line 5: data: cannot read"),
        ("\tseed: 1", "not tabs"),
        ("title: " + "[" * 40 + "]" * 40, "nested more than 30"),
        ("title: " + "[" * 50_000, "nest"),
        ("title: &a [*a]", "names nothing"),
        (
            "a0: &a0 [1, 1]\n" + "".join(f"a{k + 1}: &a{k + 1} [*a{k}, *a{k}, *a{k}]\n" for k in range(25)),
            "aliases expand",
        ),
        ("#" * 300_000, "limit of 256 kB"),
        (
            "sweep: {alpha: {from: 0, to: 1, count: 1000}, epsilon: {from: 0, to: 1, count: 1000}}",
            "limit is 100,000",
        ),
        ("runs: 1e12", "would need .* GB"),
        ("horizon: 1e9", "the limit is"),
        ("  C: {type: sarsa, value: {type: linear, features: {type: tiles, tiles: 1e6}}}", "limit is 4 GB"),
    ],
    ids=lambda given: given[:30],
)
def test_mistakes_are_named_with_their_line(tmp_path, more, message):
    with pytest.raises(InputError, match=f"s.yaml.*{message}"):
        load(tmp_path, BASE + more)


def test_params_and_axes_yield_to_an_agents_own_setting(tmp_path):
    assert rates(load(tmp_path, BASE + "params: {alpha: 2^-2}")) == [("A", 0.25), ("B", 0.3)]
    swept = load(tmp_path, BASE + "sweep: {alpha: {from: 0.1, to: 0.3, step: 0.1}}")
    assert rates(swept) == [("A", 0.1), ("A", 0.2), ("A", 0.3), ("B", 0.3)]
    assert swept.configurations[-1].keys == {"agent": "B", "alpha": None}


def test_an_axis_that_every_agent_sets_overrides_them(tmp_path):
    assert rates(load(tmp_path, BASE.replace("  A: sarsa\n", "") + "sweep: {alpha: [1, 2]}")) == [
        ("B", 1),
        ("B", 2),
    ]


def test_overrides(tmp_path):
    text = BASE + "sweep: {epsilon: [0.1, 0.2]}\nregimes: {x: {runs: 3, steps: 9}, y: {runs: 4, steps: 9}}"
    spec = load(
        tmp_path,
        text,
        {"alpha": 0.7, "epsilon": 0.4, "regime": "y", "episodes": 5, "env.slip": 0.1, "value.initial": 2},
    )
    assert rates(spec) == [("A", 0.7), ("B", 0.7)]
    last = spec.configurations[-1]
    assert last.keys == {"agent": "B", "regime": "y", "epsilon": 0.4}
    assert (last.settings.runs, last.settings.episodes, last.settings.steps) == (4, 5, None)
    assert (last.problem.env.params["slip"], last.agent.params["value"].params["initial"]) == (0.1, 2)
    assert len(load(tmp_path, text, {"alpha": [0.1, 0.2, 0.3]}).configurations) == 24
    with pytest.raises(InputError, match=r"^--set alfa=1: .*did you mean 'alpha'"):
        load(tmp_path, text, {"alfa": 1})


@pytest.mark.parametrize("value", ["table", "1", "true", "a: b", "S..\n..G", "[", "", 0.5, None, ["ε", 1]])
def test_the_manifests_command_reads_back_as_its_overrides(value):
    assert parse_override(override_text("key", value)) == ("key", value)


def test_quick_and_one_point():
    quick = statrl.load("cliff_alpha", quick=True)
    assert {each.settings.runs for each in quick.configurations} == {2500, 10}
    point = statrl.load("cliff_alpha", one_point=True)
    assert [(each.keys["regime"], each.keys["alpha"]) for each in point.configurations] == [
        ("interim", 0.5)
    ] * 3
    assert not point.as_written
    assert statrl.load("max_bias", one_point=True).as_written


def test_every_shipped_spec_fits_the_schema_and_a_typo_does_not():
    validator = jsonschema.Draft202012Validator(json.loads(command("schema").stdout))
    for path in experiments().values():
        validator.validate(read_yaml(path.read_bytes(), path.name).data)
    assert not validator.is_valid({"env": "cliff_walking", "agents": {"A": {"type": "sarsa", "alfa": 1}}})


SMALL = """
env: {type: gridworld, map: "S..\\n.HG", slip: 0.1, cells: {a: {reward: 1}}}
agents:
  A: {type: sarsa, value: {type: table, initial: 1}, epsilon: {type: by_episode, floor: 0.1}}
  B: {type: value_iteration, sweep: {gamma: [0.5]}}
params: {alpha: 0.5}
sweep: {alpha: {from: 0.1, to: 0.2, count: 2}}
regimes: {r: {runs: 2}}
episodes: 3
max_steps: 20
points: [1, 2]
score: {last: 2}
metrics: [return, rms_error]
record: {values: [1]}
figures: [{x: alpha, y: return, where: {agent: A}, lines: [optimal]}]
expect: [{where: {agent: A}, metric: return, at_most: 0}]
"""
JUNK = st.sampled_from(
    [
        None,
        True,
        -1,
        0,
        2,
        0.5,
        1e200,
        "",
        "x",
        "linear",
        "a.csv",
        [],
        [[]],
        [0, "x"],
        {},
        {"type": 1},
        {"from": 1},
        {"x": None},
    ]
)


def places(data, path=()):
    yield path
    if isinstance(data, dict | list):
        for key in data if isinstance(data, dict) else range(len(data)):
            yield from places(data[key], (*path, key))


def result_or_message(tmp_path, text, overrides=None):
    try:
        results = statrl.sweep(load(tmp_path, text, overrides), jobs=1, jit=False)
    except InputError as error:
        assert re.match(r".*s\.yaml|--set", str(error))
    else:
        assert len(results["summary"])


@settings(max_examples=300)
@given(st.sampled_from(list(places(yaml.safe_load(SMALL)))[1:]), JUNK, st.booleans())
def test_a_mangled_spec_gives_a_result_or_a_message(tmp_path, path, junk, delete):
    data = holder = yaml.safe_load(SMALL)
    for key in path[:-1]:
        holder = holder[key]
    holder[path[-1]] = junk
    if delete and path[0] not in ("regimes", "episodes"):
        del holder[path[-1]]
    result_or_message(tmp_path, yaml.safe_dump(data))


@settings(max_examples=150)
@given(
    st.integers(0, len(SMALL)),
    st.integers(0, 6),
    st.binary(max_size=2) | st.sampled_from([b"{", b"]", b"*a", b"\n", b"? ", b"<<: 1,", b"'"]),
)
def test_mangled_text_gives_a_result_or_a_message(tmp_path, at, cut, junk):
    text = SMALL.encode() + b"runs: 2\n"
    result_or_message(tmp_path, text[:at] + junk + text[at + cut :])


KEYS = [
    "alpha",
    "env",
    "env.",
    "env.map.x",
    "agents",
    "agents.A.alpha",
    "agents.Z.x",
    "sweep",
    "sweep.alpha",
    "regime",
    "regimes.r",
    "value.x.y",
    "gamma",
    "points",
    "record.values",
    ".",
    "type",
    "params",
]


@settings(max_examples=150)
@given(st.sampled_from(KEYS), JUNK)
def test_any_override_gives_a_result_or_a_message(tmp_path, key, junk):
    result_or_message(tmp_path, SMALL, {key: junk})
