from dataclasses import replace

import pytest
from sample_results import learning, words

from statrl_cli.figures.draw import draw

RUNS = {"Sarsa": [[1, 2]] * 4, "Q-learning": [[3, 4]] * 4}


def footer_of(entry=None, metric="return", counts=None, **manifest):
    results = learning({(agent,): runs for agent, runs in RUNS.items()}, metric=metric, **manifest)
    tables = {name: results[name].assign(**(counts or {})) for name in ("summary", "curves")}
    return words(draw(replace(results, tables=tables), entries=[entry or {}])["demo"])


def resolved(**agents):
    return {agent: {"episodes": 2, "test_episodes": 100, "agent": agents.get(agent[0], {})} for agent in RUNS}


def only_sarsa(count):
    return lambda table: count * (table["agent"] == "Sarsa")


@pytest.mark.parametrize("x", ["episode", "agent"])
@pytest.mark.parametrize(
    ("column", "sentence"),
    [
        ("endless", "Runs whose policy may never end an episode: 75% (Sarsa)."),
        ("unfinished", "Runs that count an episode still under way: 75% (Sarsa)."),
        ("capped", "Episodes cut at the step limit: 37.5% (Sarsa)."),
    ],
)
def test_the_share_of_doubtful_runs_or_episodes_is_given(x, column, sentence):
    assert sentence in footer_of({"x": x}, counts={column: only_sarsa(3)}, resolved=resolved())


def test_cut_test_episodes_are_a_share_of_the_tests():
    footer = footer_of(metric="test_return", counts={"capped": only_sarsa(380)}, resolved=resolved())
    assert "Test episodes cut at the step limit: 95% (Sarsa)" in footer


def test_a_share_that_changes_is_given_on_average_and_at_the_end():
    footer = footer_of(counts={"endless": lambda table: only_sarsa(4)(table) // table.get("episode", 1) ** 2})
    assert "62.5% on average and 25% at the end (Sarsa)" in footer


def test_nothing_is_said_of_rows_that_are_not_drawn():
    counts = dict.fromkeys(["endless", "capped"], only_sarsa(3))
    assert "%" not in footer_of({"where": {"agent": "Q-learning"}}, counts=counts).replace("95%", "")


@pytest.mark.parametrize(("alpha", "optimizer"), [(0.1, "sgd"), (0.5, "adam")])
def test_agents_that_are_not_tuned_alike_say_how(alpha, optimizer):
    agents = {"S": {"alpha": 0.1, "value": {"optimizer": "sgd"}}}
    agents["Q"] = {"alpha": alpha, "value": {"optimizer": optimizer}}
    footer = footer_of(
        resolved=resolved(**agents), spec={"agents": {agent: agents[agent[0]] for agent in RUNS}}
    )
    assert (
        ("= 0.1, value by SGD. Q-learning:" in footer)
        == ("= 0.5, value by Adam." in footer)
        == (alpha != 0.1)
    )
