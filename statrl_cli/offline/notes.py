"""What the terminal says about a fit, and about when not to trust it."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from statrl_cli.core.wording import counted
from statrl_cli.offline.coverage import RARE
from statrl_cli.offline.reading import GreedyReading, Reading
from statrl_cli.offline.uncertainty import USUAL_RESAMPLES, Uncertainty

FEW_EPISODES = 30
EXAMPLES = 3


def _examples(rows: pd.DataFrame, columns: list[str]) -> str:
    shown = rows[[name for name in columns if name in rows]].head(EXAMPLES).astype(str)
    if "time" in shown:
        shown["time"] = "time " + shown["time"]
    names = [row[0] if len(row) == 1 else f"({', '.join(row)})" for row in shown.to_numpy().tolist()]
    return "; ".join(names) + (f" and {len(rows) - EXAMPLES:,} more" if len(rows) > EXAMPLES else "")


def coverage_notes(reading: Reading, table: pd.DataFrame) -> Iterator[str]:
    method = reading.method
    unseen, rare, stranded = (table[table["status"] == name] for name in ("unseen", "rare", "never_left"))
    if not method.context.problem.listed:
        yield "States are vectors, so coverage is not checked: far from the log's states, values are guesses."
        if len(unseen):
            yield f"Actions that were never logged: {_examples(unseen, ['action'])}."
        return
    stranded = stranded.drop_duplicates([name for name in ("state", "time") if name in table])
    what = "state-action pair" if method.by_action else "state"
    yield (
        f"Coverage: {counted(int((table['rows'] > 0).sum()), what)} logged "
        f"({len(rare):,} with under {RARE} rows), {len(unseen):,} never logged, "
        f"{counted(len(stranded), 'state')} reached but never left; see coverage.csv."
    )
    control = isinstance(reading, GreedyReading)
    if len(unseen):
        use = "The policy avoids them." if method.avoid else "The policy may take them, on no evidence."
        pairs = _examples(unseen, ["state", "time", "action"])
        yield f"Never logged: {pairs}. {use if control else ''}".strip()
    if len(stranded):
        use = (
            "as the worst that the logged rewards allow" if reading.unseen_as else "as whatever the fit says"
        )
        yield f"Reached but never left: {_examples(stranded, ['state', 'time'])}. Such a state counts {use}."


def convergence_note(reading: Reading, rounds: int) -> str:
    latest, method = reading.round, reading.method
    residual = f"the Bellman residual is {latest.residual:.3g}"
    if latest.converged:
        return f"Converged in {counted(rounds, 'round')}; {residual}."
    moving = f"values still move by up to {latest.change:.3g}"
    note = f"Did not converge in {counted(rounds, 'round')}: {moving}, and {residual}."
    if method.context.gamma == 1 and not method.context.problem.horizon and rounds >= method.rounds > 1000:
        note += (
            " At gamma 1, either the data has a loop that never ends, or long episodes need more `rounds`."
        )
    return note


def _with_interval(row: pd.Series) -> str:
    interval = f" (95% interval {row['ci_low']:.6g} to {row['ci_high']:.6g})"
    return f"{row['value']:.6g}" + ("" if np.isnan(row["ci_low"]) else interval)


def value_notes(doubt: Uncertainty) -> Iterator[str]:
    reading, log, problem = doubt.reading, doubt.log, doubt.method.context.problem
    fitted, control = doubt.table.iloc[0], isinstance(reading, GreedyReading)
    whose = "greedy policy" if control else "policy" if reading.policy else "policy that made the log"
    start = "at the start" if log.has_episodes or problem.model else "averaged over the logged states"
    chosen = control and problem.action_count > 1
    optimism = " It was chosen on the same data, so this is optimistic." if chosen else ""
    if doubt.reaches_unseen:
        yield (
            f"The {whose} goes where the log says nothing. By the logged rewards, its value {start} may be "
            f"anywhere from {fitted['worst']:.6g} to {fitted['best']:.6g}, "
            f"so do not rely on {fitted['value']:.6g}."
        )
    else:
        yield f"The value of the {whose}, {start}, is estimated at {_with_interval(fitted)}.{optimism}"
    worst, best = (reading.coverage.bound(log.transitions.state[:1], which)[0] for which in ("worst", "best"))
    if max(worst - fitted["value"], fitted["value"] - best) > 1e-6 * max(abs(worst), abs(best)):
        yield f"The fit is wrong: the logged rewards allow only values from {worst:.6g} to {best:.6g}."
    if doubt.asked is None and not doubt.refits:
        yield f"No interval, as refitting is slow here; ask for one with resamples: {USUAL_RESAMPLES}."
    elif doubt.refits and np.isnan(fitted["ci_low"]):
        yield "There is no interval: the log is too small, or the fit diverged on a resample."
    elif doubt.refits and not doubt.by_episode:
        yield "The interval comes from resampling rows, for want of episodes."
    elif doubt.refits and doubt.episodes < FEW_EPISODES:
        yield f"With only {counted(doubt.episodes, 'episode')}, the interval is likely too narrow."
    if doubt.importance:
        yield _importance_note(doubt, doubt.importance.effective_episodes)
    if (reading.direct or doubt.importance) and log.cut_episodes:
        yield f"Returns stop short in {counted(log.cut_episodes, 'episode')} that did not terminate."


def _importance_note(doubt: Uncertainty, effective: float) -> str:
    if effective == 0:
        return "Importance sampling gives nothing: the policy would have produced no logged episode."
    ordinary, weighted = (_with_interval(doubt.table.iloc[row]) for row in (1, 2))
    warning = ": too few to trust" if effective < FEW_EPISODES else ""
    return (
        f"Importance sampling gives {ordinary}, or weighted {weighted}, from an effective sample size of "
        f"{effective:,.1f} in {counted(doubt.episodes, 'episode')}{warning}."
    )


def gaps_note(gaps: dict[str, float]) -> str:
    pairs, states = (
        counted(int(gaps["unseen_pairs"]), "unseen pair"),
        counted(int(gaps["states_never_left"]), "state"),
    )
    return f"The first run's data has {pairs}, and {states} reached but never left; see coverage.csv."
