import numpy as np
import pytest
from lab import choice, env

from statrl_cli.approx.features import feature_matrix
from statrl_cli.approx.function import Outputs
from statrl_cli.approx.vectors import Vector
from statrl_cli.kernel.arena import alone
from statrl_cli.kernel.cache import Kernel, plain
from statrl_cli.kernel.random import Random
from statrl_cli.learning.context import Context

STATE = (-0.3, 0.02)


def function_of(value, problem="mountain_car"):
    function = choice("value", value).build(Context(env(problem)), Outputs(3, True))
    plain(function).prepare(Random(np.array([1], np.uint64)))
    return function


def dense(features, states, problem="mountain_car"):
    built = env(problem)
    return feature_matrix(
        choice("features", features).build(Context(built)), built.state_like, np.array(states), None, 1
    ).toarray()


@Kernel
def gradient_of(copies, vector, state, action):
    copies.at(0).gradient_into(vector, state, action, 1.0)
    return copies.at(0).value(state, action)


def forward(function, weights):
    """The network's output in double precision, from the layout of its weights alone."""
    inputs = dense("inputs", [STATE])[0]
    for layer in function.layers:
        block = weights[layer.start : layer.start + (layer.inputs + 1) * layer.units].reshape(-1, layer.units)
        inputs = np.maximum(block[0] + inputs @ block[1:], 0)
    head = weights[function.head :]
    return head[:-3].reshape(3, -1) @ inputs + head[-3:]


@pytest.mark.parametrize("hidden", [[20], [16, 5, 33]])
def test_network_gradients_match_finite_differences(hidden):
    function = function_of({"type": "mlp", "hidden": hidden})
    function.weights[function.head :] = np.random.default_rng(0).normal(
        size=len(function.weights) - function.head
    )
    weights, gradient = function.weights.astype(float), function.new_vector()
    assert gradient_of(alone(function), gradient, STATE, 1) == pytest.approx(
        forward(function, weights)[1], abs=1e-5
    )
    real = np.flatnonzero(weights)  # the padding sits at ReLU's kink
    nudges = 1e-6 * np.eye(len(weights))[real]
    slopes = [
        (forward(function, weights + nudge)[1] - forward(function, weights - nudge)[1]) / 2e-6
        for nudge in nudges
    ]
    assert np.count_nonzero(slopes) > 20
    assert gradient.cells[real] == pytest.approx(slopes, abs=1e-4)


def test_a_step_in_place_is_the_gradient_at_the_old_weights():
    held, moving = (plain(function_of({"type": "mlp", "hidden": [8, 8]})) for _ in range(2))
    for function in (held, moving):
        function.weights[function.head :] = 0.5
    moving.move_towards(STATE, 2, 10.0, 0.1)
    gradient = held.new_vector()
    held.gradient_into(gradient, STATE, 2, 1.0)
    held.ascend(gradient, 10.0 - held.value(STATE, 2), 0.1)
    assert moving.weights == pytest.approx(held.weights, abs=1e-5)


def test_a_network_asked_again_after_a_step_answers_from_its_new_weights():
    function = plain(function_of({"type": "mlp", "hidden": [8]}))
    before = function.value(STATE, 2)
    function.move_towards(STATE, 2, 10.0, 0.1)
    assert function.value(STATE, 2) > before + 0.5
    assert function.value(STATE, 2) == pytest.approx(forward(function, function.weights)[2], abs=1e-5)


def test_adam_matches_the_paper():
    function = plain(function_of({"type": "linear", "features": "inputs", "optimizer": "adam"}))
    weights, mean, square = np.zeros((3, 6))
    for t, gradient in enumerate(np.random.default_rng(0).normal(size=(5, 6)), 1):
        function.ascend(Vector(gradient), 1.0, 0.01)
        mean, square = 0.9 * mean + 0.1 * gradient, 0.999 * square + 0.001 * gradient**2
        weights = weights + 0.01 * mean / (1 - 0.9**t) / (np.sqrt(square / (1 - 0.999**t)) + 1e-8)
    assert function.weights == pytest.approx(weights)


def test_bases_by_hand():
    quarter = [(-1.2 + 1.7 / 4, 0.0)]  # (0.25, 0.5) once scaled
    assert dense({"type": "polynomial", "order": 1}, quarter)[0] == pytest.approx([1, 0.5, 0.25, 0.125])
    assert dense({"type": "fourier", "order": 1}, quarter)[0] == pytest.approx(
        np.cos(np.pi * np.array([0, 0.5, 0.25, 0.75]))
    )
    assert dense({"type": "radial", "centres": [2, 1]}, quarter)[0] == pytest.approx(
        [np.exp(-1 / 32), np.exp(-9 / 32), 1]
    )
    assert dense({"type": "interpolation", "knots": 2}, quarter)[0] == pytest.approx(
        [0.375, 0.375, 0.125, 0.125]
    )


def test_tiles_are_shared_in_proportion_to_nearness_and_stay_in_range():
    tile = 1.7 / 8
    here, half, whole, wild, lost = dense(
        "tiles", [(-0.9, 0), (-0.9 + tile / 2, 0), (-0.9 + tile, 0), (1e9, -1e9), (np.nan, 0)]
    )
    assert [here @ other for other in (here, half, whole)] == [8, 4, 0]
    assert wild.sum() == lost.sum() == 8


def test_tilings_are_displaced_by_the_first_odd_numbers():
    """Sutton and Barto, section 9.5.4: the offsets (1, 3), in eighths of a tile, and not (1, 1)."""
    eighth = np.array([1.7, 0.14]) / 64
    corner = np.array([-1.2, -0.07]) + 16.5 * eighth
    here, *moved = dense("tiles", [corner, *(corner + eighth * step for step in ([2, 0], [0, 2], [2, 2]))])
    # Tiling k leaves its tile if k + 2 >= 8 along the first axis, or 3k mod 8 + 2 >= 8 along the second.
    left = [set(np.flatnonzero(here > other) // 81) for other in moved]
    assert left == [{6, 7}, {2, 5}, {2, 5, 6, 7}]


def test_aggregation_makes_equal_groups():
    groups = dense({"type": "aggregation", "groups": 10}, range(1000), "walk1000")
    assert np.array_equal(groups.argmax(axis=1), np.arange(1000) // 100)
