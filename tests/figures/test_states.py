"""The figures that are drawn state by state: grids, values, heatmaps and replays; and weights."""

import io

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from sample_results import grid_states, scored, trajectories, words

from statrl_cli.core.errors import InputError
from statrl_cli.figures.draw import draw, render
from statrl_cli.figures.palette import GREY

STATES = grid_states("A.#", "SCG")
VALUES = STATES[["state"]].assign(
    agent="Sarsa", value=[1.5, 2.5, 0, -3.5, 0, 0], sd=0.0, runs=2, exact=np.nan
)
AROUND = ["1,0", "0,0", "0,1", "1,2"]


def results_with(**tables):
    return scored({("Sarsa",): [0, 0]}, tables=tables)


def figure_of(entry, **tables):
    return draw(results_with(**tables), entries=[entry])["demo"]


def policy_of(probabilities):
    rows = [("Sarsa", *pair, probability) for pair, probability in probabilities.items()]
    return pd.DataFrame(rows, columns=["agent", "state", "action", "probability"])


def test_a_grid_has_its_values_marks_and_a_labelled_colour_bar():
    figure = figure_of({"kind": "grid", "arrows": False}, states=STATES, values=VALUES)
    written = {text.get_text(): tuple(np.round(text.get_position())) for text in figure.axes[0].texts}
    assert written["2.5"] == (1, 0)
    assert (written["S"], written["G"], written["A"]) == ((0, 1), (2, 1), (0, 0))
    assert [text.get_text() for text in figure.legends[0].texts] == ["Wall", "Hazard"]
    assert figure.axes[1].get_ylabel() == "Value V(s)"


def test_every_tied_action_has_an_arrow_that_points_its_way():
    policy = policy_of({("0,1", "up"): 0.5, ("0,1", "left"): 0.5, ("0,1", "down"): 0.0})
    axes = figure_of({"kind": "grid", "values": False}, states=STATES, policy=policy).axes[0]
    offsets = [path.vertices - (1, 0) for path in axes.collections[-1].get_paths()]
    tips = [offset[np.hypot(*offset.T).argmax()] for offset in offsets]
    assert np.sign(np.round(tips, 3)).tolist() == [[0, -1], [-1, 0]]
    assert axes.yaxis_inverted()


def test_the_path_is_the_most_common_that_arrives_at_the_last_time():
    stuck, short = (["1,0"] * 5, False), (["1,0", "1,2"], True)
    late = trajectories([stuck, stuck, stuck, short, (AROUND, True), (AROUND, True)])
    table = pd.concat([trajectories([short] * 6, episode=1), late])
    figure = figure_of({"kind": "grid", "path": True}, states=STATES, trajectories=table)
    assert figure.axes[0].lines[0].get_xydata().tolist() == [[0, 1], [0, 0], [1, 0], [2, 1]]
    assert "3 steps, in 2 of 6 runs; 3 never arrive" in words(figure)
    figure = figure_of({"kind": "grid", "path": True}, states=STATES, trajectories=trajectories([stuck] * 2))
    assert not figure.axes[0].lines
    assert "none of 2 runs arrives" in words(figure)


def test_snapshots_get_a_panel_each():
    values = pd.concat([VALUES.assign(episode=episode) for episode in (10, 1)])
    figure = figure_of({"kind": "grid", "arrows": False}, states=STATES, values=values)
    assert [axes.get_title() for axes in figure.axes[:-1]] == ["After 1 episode", "After 10 episodes"]


def test_values_are_drawn_in_the_order_of_numbered_states_beside_the_truth():
    values = pd.DataFrame({"agent": "Sarsa", "state": ["10", "9"], "value": [1.0, 2], "exact": [3.0, 4]})
    figure = draw(results_with(values=values.assign(sd=0.0, runs=2)))["demo_values"]
    estimate, truth = figure.axes[0].lines
    assert estimate.get_xydata().tolist() == [[9, 2], [10, 1]]
    assert truth.get_xydata().reshape(2, 3, 2)[:, :2].mean(axis=1).tolist() == [[9, 4], [10, 3]]
    assert truth.get_color() == GREY


def test_actions_against_the_state_include_ties():
    policy = policy_of({("1", "1"): 1, ("2", "1"): 0.5, ("2", "2"): 0.5, ("3", "1"): 0, ("3", "3"): 1})
    (points,) = figure_of({"kind": "values", "y": "action"}, policy=policy).axes[0].lines
    assert points.get_xydata().tolist() == [[1, 1], [2, 1], [2, 2], [3, 3]]


def test_a_heatmap_puts_each_value_at_its_coordinates():
    entry = {"kind": "heatmap", "x": "column", "y": "row", "negate": True}
    figure = figure_of(entry, states=STATES, values=VALUES)
    assert figure.axes[0].collections[0].get_array().tolist() == [[-1.5, -2.5, 0], [3.5, 0, 0]]
    assert "Cost to go" in words(figure)
    assert figure_of(entry | {"surface": True}, states=STATES, values=VALUES).axes[0].name == "3d"


def test_a_heatmap_of_actions_names_ties():
    policy = policy_of({("0,0", "hit"): 1, ("1,1", "hit"): 0.5, ("1,1", "stick"): 0.5})
    figure = figure_of({"kind": "heatmap", "of": "action"}, states=STATES, policy=policy)
    assert [text.get_text() for text in figure.legends[0].texts] == ["hit", "hit or stick"]


def test_each_weight_is_a_curve():
    weights = pd.DataFrame({"episode": [0, 0, 5, 5], "weight": [1, 2, 1, 2], "value": [0.0, 10, 1, 11]})
    figure = figure_of({"kind": "weights"}, weights=weights.assign(agent="Sarsa", sd=np.nan, runs=1))
    assert [list(line.get_ydata()) for line in figure.axes[0].lines] == [[0, 1], [10, 11]]
    assert "w₂" in words(figure)


@pytest.mark.parametrize("route", [AROUND, ["#####/#>.G#", "#####/#_>G#", "#####/#_g>#", "#####/#_X_#"]])
def test_a_replay_has_a_frame_a_move(route):
    table = pd.concat([trajectories([(route[:2], True)], episode=1), trajectories([(route, True)])])
    results = results_with(states=STATES, trajectories=table)
    files = render(results, entries=[{"kind": "replay"}])
    assert Image.open(io.BytesIO(files["demo.gif"])).n_frames == 4
    assert files == render(results, ["svg"], entries=[{"kind": "replay"}])
    assert "Step 1, score \N{MINUS SIGN}1" in words(draw(results, entries=[{"kind": "replay"}])["demo"])


@pytest.mark.parametrize(("kind", "message"), [("grid", "a row and a column"), ("heatmap", "two different")])
def test_a_map_needs_coordinates(kind, message):
    with pytest.raises(InputError, match=message):
        figure_of({"kind": kind}, states=STATES[["state", "row"]], values=VALUES)


def test_a_map_of_runs_that_all_diverged_says_so():
    results = scored({("Sarsa",): [np.nan, np.nan]}, tables={"states": STATES})
    assert "Every run diverged" in words(draw(results, entries=[{"kind": "grid"}])["demo"])
