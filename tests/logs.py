"""Runs fitted agents on small logs that a test writes out."""

from pathlib import Path

import pandas as pd

import statrl_cli as statrl

HEADER = "episode,state,action,reward,next_state,terminated,truncated"


def learn(folder: Path, log: str | pd.DataFrame, agent: str | dict = "fitted_q_iteration", **spec):
    """`log` is a table, or its lines joined by spaces, under the usual header unless it has its own."""
    if isinstance(log, pd.DataFrame):
        log.to_csv(folder / "log.csv", index=False)
    else:
        lines = log.split()
        (folder / "log.csv").write_text("\n".join(lines if "reward" in lines[0] else [HEADER, *lines]))
    agent = {"resamples": 0, **({"type": agent} if isinstance(agent, str) else agent)}
    return statrl.sweep(
        statrl.build({"data": "log.csv", "agents": {"a": agent}, **spec}, folder=folder), jobs=1
    )


def q_of(results) -> dict[tuple[str, str], float]:
    return results["action_values"].dropna(subset="value").set_index(["state", "action"])["value"].to_dict()


def v_of(results) -> dict[str, float]:
    return results["values"].set_index("state")["value"].to_dict()


def notes_of(results) -> str:
    return "\n".join(results.manifest["notes"])


def mean_of(results, metric: str) -> float:
    return results["summary"].set_index("metric").loc[metric, "mean"]
