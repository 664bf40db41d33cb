"""What theory predicts: an entry's `lines`, looked up in the tables of exact answers."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from statrl_cli.core.errors import InputError, under
from statrl_cli.figures.notation import REFERENCES, number
from statrl_cli.figures.page import Page
from statrl_cli.figures.rows import Keys, combinations, exactly, levels, matching, spread, varying
from statrl_cli.results.select import select, unmatched
from statrl_cli.spec.figures import Line

MOST_ANSWERS = 12


@dataclass(frozen=True)
class TheoryLine:
    """A value for each `x`; or with no `x`, the line y * x ** slope. A `numbered` one says its height."""

    name: str
    y: Any
    x: pd.Series | None = None
    slope: float = 0.0
    pattern: int = 0
    numbered: bool = False


class NoAnswer(InputError):
    """A figure asks for an exact line that none of its rows has."""

    def __init__(self, name: str, shown: pd.DataFrame) -> None:
        super().__init__(f"there is no exact answer '{name}' for what the figure shows")
        self.name, self.agents = name, levels(shown["agent"])
        self.metric: str | None = shown["metric"].iloc[0] if "metric" in shown else None


def check_lines(page: Page[Any], rows: pd.DataFrame, answers: pd.DataFrame | None) -> None:
    """That each exact line belongs with some of the rows that are shown."""
    for index, line in enumerate(page.entry.lines):
        if not line.exact:
            continue
        with under("lines", index):
            if answers is None or not (answers["reference"] == line.exact).any():
                raise NoAnswer(line.exact, rows)
            certain = () if page.overridden else page.results.keys
            for error in unmatched(answers, line.where, certain):
                page.doubt(error)
            if _answers(
                page, line, answers, {"metric": levels(rows["metric"])} if "metric" in rows else {}
            ).empty:
                page.doubt(NoAnswer(line.exact, rows))


def predictions(page: Page[Any], panel: Keys, answers: pd.DataFrame | None, x: str) -> list[TheoryLine]:
    """`answers` has the key columns, `reference` and `value`, and `x` if the answers depend on it."""
    found = []
    for index, line in enumerate(page.entry.lines):
        if line.exact:
            rows = _answers(page, line, answers, panel)
            found += exact_lines(page, rows, x, line.label or REFERENCES[line.exact], index)
        elif line.through:
            label = line.label or f"Slope {number(line.slope)}"
            found.append(
                TheoryLine(label, line.through[1] / line.through[0] ** line.slope, None, line.slope, index)
            )
        else:
            found.append(TheoryLine(line.label or "", line.value, pattern=index, numbered=line.label is None))
    return found


def _answers(page: Page[Any], line: Line, answers: pd.DataFrame, panel: Keys) -> pd.DataFrame:
    rows = select(answers, {"reference": line.exact, **line.where})
    labelled = {name: wanted for name, wanted in page.entry.where.items() if name != "value"}
    for where in (labelled, panel):
        rows = matching(rows, {name: wanted for name, wanted in where.items() if name not in line.where})
    return rows


def exact_lines(page: Page[Any], rows: pd.DataFrame, x: str, name: str, pattern: int) -> list[TheoryLine]:
    """One line for each distinct answer, named by the settings that it depends on."""
    rows = rows[np.isfinite(rows["value"])]
    if rows.empty:
        return []
    rows = rows.assign(value=rows["value"].round(9 - int(np.log10(rows["value"].abs().max() or 1))))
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
    heights: dict[float, list[str]] = {}
    for keys in spread(combinations(rows, columns), MOST_ANSWERS):
        answer = exactly(rows, columns, keys)
        if along:
            label = f"{name} ({page.describe(keys)})" if keys else name
            answer = answer.drop_duplicates(x)
            lines.append(TheoryLine(label, answer["value"].to_numpy(np.float64), answer[x], pattern=pattern))
        else:
            heights.setdefault(answer["value"].iloc[0], []).append(page.describe(keys))
    for value, settings in heights.items():
        label = f"{name} ({'; '.join(settings)})" if columns else name
        lines.append(TheoryLine(label, value, pattern=pattern, numbered=True))
    return lines
