import numpy as np
import pytest
from pytest import approx
from scipy.integrate import solve_ivp

import statrl_cli as statrl
from statrl_cli.envs.car_on_hill import CarOnHill


def hill(position):
    return position**2 + position if position < 0 else position / np.sqrt(1 + 5 * position**2)


@pytest.mark.parametrize("action", [0, 1])
@pytest.mark.parametrize("state", [(-0.5, 0.0), (-0.8, 1.5), (0.3, -1.0), (0.6, 2.0)])
def test_a_move_follows_the_papers_equation(state, action):
    def motion(_, point):
        (position, speed), h = point, 1e-4
        slope = (hill(position + h) - hill(position - h)) / (2 * h)
        bend = (hill(position + h) - 2 * hill(position) + hill(position - h)) / h**2
        return speed, (8 * action - 4 - 9.81 * slope - speed**2 * slope * bend) / (1 + slope**2)

    expected = solve_ivp(motion, (0, 0.1), state, rtol=1e-7).y[:, -1]
    assert CarOnHill(state).step(state, action) == (0, approx(expected, abs=0.01), False)


@pytest.mark.parametrize(("state", "reward"), [((0.95, 1.0), 1), ((-0.99, -2.0), -1), ((0.95, 2.99), -1)])
def test_how_an_episode_ends(state, reward):
    assert CarOnHill(state).step(state, 1)[::2] == (reward, True)


def test_random_episodes_are_as_long_as_the_papers():
    """Its 1,000 had 58,090 moves. Both that and ours are samples."""
    lengths = statrl.collect("car_on_hill", episodes=1000).groupby("episode").size()
    assert lengths.mean() == approx(58.09, abs=4 * lengths.std() * np.sqrt(2 / 1000))
