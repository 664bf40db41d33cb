"""What the footer says of runs whose numbers are not quite what they seem."""

from typing import Any

import pandas as pd

from statrl_cli.core.parameters import as_number
from statrl_cli.figures.notation import number
from statrl_cli.figures.page import Page
from statrl_cli.figures.rows import combinations, exactly, varying
from statrl_cli.metrics.available import TEST

MOST_NAMED = 3
_OF_RUNS = {
    "endless": "The policy may never end an episode",
    "unfinished": "An episode still under way is counted",
}


def note_caveats(page: Page[Any], rows: pd.DataFrame) -> None:
    """`rows` are those of the summary or of the curves that are drawn."""
    rows = rows[rows["runs"] > 0]
    for column, words in _OF_RUNS.items():
        if column in rows:
            _note(page, rows, 100 * rows[column] / rows["runs"], f"{words} in", "% of the runs")
    if page.results.time in rows:  # a metric with a point at time 0 and no tests plays no episode
        exact = rows["metric"].isin(rows["metric"][rows[page.results.time] == 0])
        rows = rows[~exact | rows["metric"].str.startswith(TEST)]
    cut = rows[rows["capped"] > 0]
    if cut.empty:
        return
    rows = rows[rows["metric"].isin(cut["metric"])]
    for tested, own in rows.groupby(rows["metric"].str.startswith(TEST)):
        episodes, what = _episodes_a_run(page, own, bool(tested)), "test episodes" if tested else "episodes"
        each = own["capped"] / (own["runs"] + (0 if tested else own["diverged"]))
        if episodes.notna().all():
            _note(page, own, 100 * each / episodes, "The step limit cut", f"% of the {what}")
        else:
            _note(page, own, each, "The step limit cut", f" {what} a run")


def _episodes_a_run(page: Page[Any], rows: pd.DataFrame, tested: bool) -> pd.Series:
    """Those that `capped` is a count of; NaN where the tables do not tell."""
    results, key = page.results, "test_episodes" if tested else "episodes"
    if tested and results.time not in rows:  # a score may rest on any number of tests
        return pd.Series(float("nan"), rows.index)
    resolved, regimes = results.manifest.get("resolved", {}), results.spec.get("regimes") or {}
    found = rows["agent"].map({agent: own.get(key) for agent, own in resolved.items()}).astype(float)
    if any(key in own for own in regimes.values()):
        given = {regime: own.get(key, results.spec.get(key)) for regime, own in regimes.items()}
        found = rows["regime"].map({regime: count and as_number(count) for regime, count in given.items()})
    return (rows[key].fillna(found) if key in results.keys else found).astype(float)


def _note(page: Page[Any], rows: pd.DataFrame, amounts: pd.Series, before: str, unit: str) -> None:
    columns = varying(rows, page.results.keys)
    rows = rows.assign(amount=amounts)
    struck = rows[rows["amount"] > 0]
    each = combinations(struck, columns) if len(struck) else []
    if len(each) > MOST_NAMED:
        worst = combinations(struck.nlargest(1, "amount"), columns)[0]
        where = f"at {len(each):,} of {len(combinations(rows, columns)):,} settings; most at {page.describe(worst)}"
        page.note(f"{before} up to {number(struck['amount'].max(), 3)}{unit}, {where}.")
    elif each:
        spans = [(_span(exactly(rows, columns, keys)["amount"]), page.describe(keys)) for keys in each]
        sign, _, noun = unit.partition(" ")
        parts = [
            f"{span}{sign}" + f" {noun}" * (index == 0) + f" ({name})" * bool(name)
            for index, (span, name) in enumerate(spans)
        ]
        page.note(f"{before} {', '.join(parts)}.")


def _span(amounts: pd.Series) -> str:
    least, most = (number(amount, 3 if amount >= 10 else 2) for amount in (amounts.min(), amounts.max()))
    return most if least == most else f"{least} to {most}"
