"""What theory predicts: an entry's `lines`, looked up in the tables of exact answers."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from statrl_cli.core.errors import InputError, under
from statrl_cli.figures.notation import REFERENCES, number, percentage
from statrl_cli.figures.page import Page
from statrl_cli.figures.rows import Keys, combinations, exactly, matching, spread, varying
from statrl_cli.results.select import select
from statrl_cli.spec.figures import Line

MOST_ANSWERS = 12


@dataclass(frozen=True)
class TheoryLine:
    """A value for each `x`; or with no `x`, the line y * x ** slope."""

    label: str
    y: Any
    x: pd.Series | None = None
    slope: float = 0.0
    pattern: int = 0


def predictions(
    page: Page[Any], panel: Keys, answers: pd.DataFrame | None, x: str, percent: bool = False
) -> list[TheoryLine]:
    """`answers` has the key columns, `reference` and `value`, and `x` if the answers depend on it."""
    found = []
    for index, line in enumerate(page.entry.lines):
        if line.exact:
            with under("lines", index):
                rows = _answers(page, line, answers, panel)
            found += exact_lines(page, rows, x, line.label or REFERENCES[line.exact], index, percent)
        elif line.through:
            label = line.label or f"Slope {number(line.slope)}"
            found.append(
                TheoryLine(label, line.through[1] / line.through[0] ** line.slope, None, line.slope, index)
            )
        else:
            label = _amount(line.value, percent) if line.label is None else line.label
            found.append(TheoryLine(label, line.value, pattern=index))
    return found


def _answers(page: Page[Any], line: Line, answers: pd.DataFrame | None, panel: Keys) -> pd.DataFrame:
    rows = None if answers is None else select(answers, {"reference": line.exact, **line.where})
    if rows is None or rows.empty:
        raise InputError(f"these results have no exact answer '{line.exact}' for what the figure shows")
    for where in (page.entry.where, panel):
        rows = matching(rows, {name: wanted for name, wanted in where.items() if name not in line.where})
    return rows


def _amount(value: float, percent: bool) -> str:
    return percentage(value) if percent else number(value, 3)


def exact_lines(
    page: Page[Any], rows: pd.DataFrame, x: str, name: str, pattern: int, percent: bool = False
) -> list[TheoryLine]:
    """One line for each distinct answer, named by the settings that it depends on."""
    rows = rows.dropna(subset="value")
    if rows.empty:
        return []
    rows = rows.assign(value=rows["value"].round(9))
    along = [x] if x in rows and rows[x].notna().all() and rows["value"].nunique() > 1 else []
    columns = varying(rows, [name for name in [*page.results.keys, "time", "weight"] if name != x])

    def decides(columns: list[str]) -> bool:
        return len(rows.drop_duplicates([*columns, "value"])) == len(
            rows.assign(_=0).drop_duplicates([*columns, "_"])
        )

    if along and x in page.results.keys and decides(columns):
        along = []
    for column in list(columns):
        if decides([*along, *(fewer := [other for other in columns if other != column])]):
            columns = fewer
    lines = []
    levels: dict[float, list[str]] = {}
    for keys in spread(combinations(rows, columns), MOST_ANSWERS):
        answer = exactly(rows, columns, keys)
        if along:
            label = f"{name} ({page.describe(keys)})" if keys else name
            answer = answer.drop_duplicates(x)
            lines.append(TheoryLine(label, answer["value"].to_numpy(np.float64), answer[x], pattern=pattern))
        else:
            levels.setdefault(answer["value"].iloc[0], []).append(page.describe(keys))
    for value, settings in levels.items():
        label = f"{name} ({'; '.join(settings)})" if columns else name
        lines.append(TheoryLine(f"{label}: {_amount(value, percent)}", value, pattern=pattern))
    return lines
