"""Each weight against time."""

import numpy as np
import pandas as pd

from statrl_cli.figures import footer
from statrl_cli.figures.chart import Chart
from statrl_cli.figures.looks import MOST_CURVES
from statrl_cli.figures.page import Page
from statrl_cli.figures.rows import combinations, exactly, varying
from statrl_cli.figures.states import with_intervals
from statrl_cli.figures.theory import check_lines, predictions
from statrl_cli.spec.figures import Weights

MOST_NOTES = 4


def draw_weights(page: Page[Weights]) -> None:
    entry, results = page.entry, page.results
    rows = with_intervals(page.narrowed(page.table("weights")))
    footer.note_runs(page, "Mean", "bands are 95% confidence intervals")
    # With several weights a colour each, configurations can be told apart only by panel.
    placed = [entry.color, entry.style, *entry.panels]
    apart = [name for name in results.keys if name not in placed] if varying(rows, ["weight"]) else []
    check_lines(page, rows, answers := results.tables.get("reference_weights"))
    if answers is not None:
        answers = answers[answers["weight"].isin(rows["weight"])]
    rows, names = _without_twins(page, rows)
    chart = Chart(
        page,
        rows,
        results.time,
        ["weight", *results.keys],
        y_label=lambda _: page.label("weight"),
        theory=lambda panel: predictions(page, panel.keys, answers, results.time),
        panel_columns=apart,
        rename=lambda look: ", ".join(names.get(part, part) for part in look.label.split(", ")),
    )
    chart.draw()
    chart.finish()


def _without_twins(page: Page[Weights], rows: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, str]]:
    """Weights whose curves would hide each other are drawn once. Gives new names for those that are kept."""
    entry, keys = page.entry, page.results.keys
    if rows["weight"].nunique() > MOST_CURVES or entry.yscale not in (None, "linear") or entry.ylim:
        return rows, {}
    reach = 0.01 * (rows["value"].max() - rows["value"].min())

    def twins(some: pd.DataFrame) -> list[list[int]]:
        table = some.set_index([*keys, page.results.time, "weight"])["value"].unstack()
        groups: dict[int, list[int]] = {}
        for weight in table:
            alike = (
                kept for kept in groups if np.allclose(table[kept], table[weight], 0, reach, equal_nan=True)
            )
            groups.setdefault(next(alike, weight), []).append(weight)
        return [group for group in groups.values() if len(group) > 1]

    everywhere = twins(rows)
    if everywhere:
        page.note("Weights that the eye cannot tell apart are drawn as one.")
    rows = rows[~rows["weight"].isin([weight for group in everywhere for weight in group[1:]])]
    columns = varying(rows, keys)
    for setting in combinations(rows, columns)[:MOST_NOTES]:
        if hidden := [_name(page, group) for group in twins(exactly(rows, columns, setting))]:
            page.note(f"{page.describe(setting)}: {'; '.join(hidden)} coincide.")
    return rows, {_name(page, group[:1]): _name(page, group) for group in everywhere}


def _name(page: Page[Weights], group: list[int]) -> str:
    each = [page.describe({"weight": weight}) for weight in group]
    unbroken = len(group) > 2 and group[-1] - group[0] == len(group) - 1
    return f"{each[0]} to {each[-1]}" if unbroken else " and ".join(each)
