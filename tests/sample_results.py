"""Results made up by hand, for tests of what is drawn or computed from tables alone."""

import itertools

import numpy as np
import pandas as pd
from matplotlib.text import Text
from scipy import stats

from statrl_cli.results.migration import migrated
from statrl_cli.results.results import Results

ALGORITHMS = {"Sarsa": "sarsa", "Q-learning": "q_learning", "Expected Sarsa": "expected_sarsa"}


def statistics(scores):
    scores = np.asarray(scores, float)
    alive = scores[np.isfinite(scores)]
    mean = alive.mean() if len(alive) else np.nan
    sd = alive.std(ddof=1) if len(alive) > 1 else np.nan
    reach = stats.t.ppf(0.975, len(alive) - 1) * sd / np.sqrt(len(alive)) if len(alive) > 1 else np.nan
    counts = {"runs": len(alive), "diverged": len(scores) - len(alive), "capped": 0}
    return {"mean": mean, "sd": sd, "ci_low": mean - reach, "ci_high": mean + reach, **counts}


def results_of(tables, keys=("agent",), spec=None, **manifest):
    first = next(iter(tables.values()))
    agents = {label: ALGORITHMS.get(label, "own") for label in first["agent"].unique()}
    metrics = list(first["metric"].unique())
    base = {"name": "demo", "spec": spec or {}, "keys": list(keys), "time": "episode", "quick": False}
    return Results(tables, migrated(base | {"agents": agents, "metrics": metrics} | manifest))


def scored(scores, keys=("agent",), metric="return", tables=None, summarise=True, **manifest):
    """`scores` maps each configuration, a tuple of its keys' values, to the scores of its runs."""
    counts = [len(own) for own in scores.values()]
    settings = pd.DataFrame(list(scores), columns=list(keys))
    runs = settings.loc[settings.index.repeat(counts)].reset_index(drop=True)
    runs = runs.assign(run=np.concatenate([np.arange(count) for count in counts]), metric=metric)
    made = {"runs": runs.assign(value=np.concatenate(list(scores.values())).astype(float))}
    if summarise:
        made["summary"] = settings.assign(metric=metric).join(pd.DataFrame(map(statistics, scores.values())))
    return results_of(made | (tables or {}), keys, **manifest)


def learning(curves, keys=("agent",), metric="return", tables=None, **manifest):
    """`curves` maps each configuration to an array by run and episode."""
    points, singles = [], []
    for setting, runs in curves.items():
        named = dict(zip(keys, setting)) | {"metric": metric}
        for episode, values in enumerate(np.asarray(runs, float).T, 1):
            quartiles = dict(zip(["q25", "median", "q75"], np.quantile(values, [0.25, 0.5, 0.75])))
            points.append(named | {"episode": episode} | statistics(values) | quartiles)
            singles += [
                named | {"run": run, "episode": episode, "value": one} for run, one in enumerate(values)
            ]
    made = {"curves": pd.DataFrame(points), "run_curves": pd.DataFrame(singles)} | (tables or {})
    scores = {setting: np.mean(runs, axis=1) for setting, runs in curves.items()}
    return scored(scores, keys, metric, made, **manifest)


def grid_states(*rows):
    kinds = {"S": "start", "G": "goal", "C": "hazard", "#": "wall"}
    cells = [
        {"state": f"{row},{column}", "row": row, "column": column, "kind": kinds.get(mark, "")}
        | {"note": "" if mark in "SGC#." else mark}
        for row, line in enumerate(rows)
        for column, mark in enumerate(line)
    ]
    return pd.DataFrame(cells)


def trajectories(routes, agent="Sarsa", episode=100):
    """`routes` holds, for each run, its states and whether it terminates."""
    moves = [
        {"agent": agent, "episode": episode, "run": run, "move": move, "state": state, "action": "up"}
        | {"reward": -1.0, "next_state": after, "terminated": ends and move == len(states) - 2}
        for run, (states, ends) in enumerate(routes)
        for move, (state, after) in enumerate(itertools.pairwise(states))
    ]
    return pd.DataFrame(moves)


def words(figure):
    """All the text of a figure, without its line breaks."""
    return " ".join(" ".join(text.get_text() for text in figure.findobj(Text)).split())
