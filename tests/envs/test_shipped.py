from dataclasses import replace

import gymnasium
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lab import column, env, sweep

from statrl_cli import InputError
from statrl_cli.envs.horizon import with_horizon
from statrl_cli.envs.lqr import riccati
from statrl_cli.envs.sampler import lottery
from statrl_cli.exact.truth import truth_of
from statrl_cli.kernel.cache import plain
from statrl_cli.kernel.random import unseeded

UP, RIGHT, DOWN, LEFT = range(4)


def walk(problem, actions):
    simulator = plain(problem.simulator(unseeded()))
    state, moves = simulator.reset(), []
    for action in actions:
        reward, state, terminated = simulator.step(state, action)
        moves.append((reward, problem.state_labels[state], terminated))
    return moves


def grid(map, **more):
    return env({"type": "gridworld", "map": map, **more})


def test_a_fall_does_not_end_the_episode():
    rewards, states, ends = zip(*walk(env("cliff_walking"), [RIGHT, UP, *[RIGHT] * 11, DOWN]))
    assert (sum(rewards), states[0], ends) == (-113, "3,0", (False,) * 13 + (True,))


def test_wind_comes_from_the_column_being_left_and_is_added_before_clipping():
    assert [state for _, state, _ in walk(env("windy_gridworld"), [RIGHT] * 7)] == [
        "3,1",
        "3,2",
        "3,3",
        "2,4",
        "1,5",
        "0,6",
        "0,7",
    ]
    assert walk(grid("S.\n.G", wind=[1, 0]), [DOWN]) == [(-1, "0,0", False)]


def test_each_column_has_the_books_wind():
    """Example 6.5 of Sutton and Barto. Without wind, a move up from the bottom row reaches row 5."""
    problem = env("windy_gridworld")
    simulator = plain(problem.simulator(unseeded()))
    rows = [problem.coordinates[simulator.step(60 + column, UP)[1], 0] for column in range(10)]
    assert [5 - row for row in rows] == [0, 0, 0, 1, 1, 1, 2, 2, 1, 0]


def test_a_horizon_ends_a_continuous_problem_after_exactly_that_many_steps():
    simulator = plain(with_horizon(env("mountain_car"), 3).simulator(unseeded()))
    state, ends = simulator.reset(), []
    for _ in range(3):
        _, state, terminated = simulator.step(state, 1)
        ends.append((state[-1], terminated))
    assert ends == [(1, False), (2, False), (3, True)]


def test_walls_hazards_and_own_cells():
    assert walk(grid("S#G\n...", bump_reward=-5), [RIGHT]) == [(-5, "0,0", False)]
    assert walk(grid("SHG", hazard="end", hazard_reward=-7), [RIGHT]) == [(-7, "0,1", True)]
    assert walk(grid("S$x", cells={"$": {"reward": 3}, "x": {"reward": 9, "ends": True}}), [RIGHT] * 2) == [
        (3, "0,1", False),
        (9, "0,2", True),
    ]


def test_slip_turns_to_either_side():
    model = grid("...\n.S.\n..G", slip=0.2).model
    rows = slice(*model.first[4 * 4 + UP : 4 * 4 + UP + 2])
    assert dict(zip(model.next_state[rows], model.probability[rows])) == pytest.approx(
        {1: 0.8, 3: 0.1, 5: 0.1}
    )


def test_a_map_as_people_type_it():
    clean, typed = grid("S.#\n..G").model, grid("\n s . #\r\n\r\n . . g \n").model
    assert np.array_equal(clean.next_state, typed.next_state)


@pytest.mark.parametrize(
    ("map", "cause"),
    [
        ("S.\n...G", "line 2 of the map has 4 cells"),
        ("S.\n?G", "line 2 .* '\\?'"),
        ("S#G", "state '0,0'"),
        ("S.. ..G", "joined the rows"),
    ],
)
def test_a_bad_map_names_the_cause(map, cause):
    with pytest.raises(InputError, match=cause):
        sweep(env={"type": "gridworld", "map": map}, agents=["sarsa"])


@settings(max_examples=60)
@given(
    st.lists(st.text("SG.#HCa s", max_size=5), max_size=4),
    st.sampled_from([0, 0.2]),
    st.sampled_from([1, 0.9]),
)
def test_any_map_gives_values_or_a_message(lines, slip, gamma):
    try:
        results = sweep(
            env={"type": "gridworld", "map": "\n".join(lines), "slip": slip},
            gamma=gamma,
            agents=["value_iteration"],
        )
    except InputError:
        return
    assert column(results["values"], "value") == pytest.approx(column(results["values"], "exact"), abs=1e-6)


@settings(max_examples=40)
@given(st.lists(st.lists(st.integers(0, 50), min_size=2, max_size=9).filter(any), min_size=1, max_size=4))
def test_alias_tables_hold_the_probabilities(groups):
    counts, chances = (
        np.array([len(group) for group in groups]),
        np.concatenate([np.divide(group, sum(group)) for group in groups]),
    )
    coins, share = lottery(counts, chances).coins, np.repeat(1 / counts, counts)
    kept = coins["keep"] / 2**32
    assert share * kept + np.bincount(coins["alias"], share * (1 - kept), len(kept)) == pytest.approx(
        chances, abs=1e-9
    )


@pytest.mark.parametrize(
    ("name", "id", "steps"), [("cart_pole", "CartPole-v1", 60), ("mountain_car", "MountainCar-v0", 150)]
)
def test_physics_match_gymnasium(name, id, steps):
    theirs, ours, rng = (
        gymnasium.make(id).unwrapped,
        env(name).simulator(unseeded()),
        np.random.default_rng(0),
    )
    for seed in range(10):
        theirs.reset(seed=seed)
        for _ in range(steps):
            state, action = tuple(map(float, theirs.state)), int(rng.integers(theirs.action_space.n))
            _, reward, terminated, _, _ = theirs.step(action)
            assert ours.step(state, action) == (
                reward,
                pytest.approx(tuple(theirs.state), abs=1e-9),
                terminated,
            )
            if terminated:
                break


@pytest.mark.parametrize(("action", "velocity"), [(0, -0.07), (2, 0.07)])
def test_the_car_at_top_speed_goes_no_faster(action, velocity):
    _, state, _ = env("mountain_car").simulator(unseeded()).step((-0.5, velocity), action)
    assert state == pytest.approx((-0.5 + velocity, velocity))


def test_the_chain_has_walls_at_its_ends():
    """Always left from state 1 pays 1 for ever, and each state further on starts a step later."""
    problem = env({"type": "chain", "states": 3, "rewards": [1], "slip": 0})
    assert truth_of(problem).values(np.tile([1.0, 0.0], (3, 1))) == pytest.approx([10, 9, 8.1])


def test_riccati_gains_and_their_simulated_value():
    assert riccati(np.array([0.9, 0.1, 0.5]), np.array([0.1, 0.9, 0.5]), 0.9)[0] == pytest.approx(
        [-0.899083, -0.240253, -0.588403], abs=1e-6
    )
    agent = {"type": "td_prediction", "policy": "optimal", "value": "linear", "alpha": 0}
    results = sweep(
        jit=False, env="lqr", agents={"a": agent}, runs=1, episodes=1, metrics=["discounted_return"]
    )
    assert column(results["summary"]) == pytest.approx([-130.6136], abs=1e-4)


def test_exact_values_of_exploring_on_the_cliff():
    truth = truth_of(env("cliff_walking"))
    assert truth.start_value(truth.best_epsilon_greedy(0.1)) == pytest.approx(-20.708, abs=5e-4)
    assert truth.start_value(0.9 * truth.optimal_policy + 0.1 * truth.uniform_policy) == pytest.approx(
        -50.800, abs=5e-4
    )


def test_a_policy_that_never_ends_has_a_value_within_the_cap():
    always_up = np.eye(4)[np.zeros(48, int)] * env("cliff_walking").allowed
    assert truth_of(replace(env("cliff_walking"), max_steps=700)).start_value(always_up) == -700
