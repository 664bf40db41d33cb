"""Testing a spec's `expect:` entries against its results."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from statrl_cli.core.errors import InputError, under, unknown
from statrl_cli.results.results import Results
from statrl_cli.results.select import select
from statrl_cli.results.statistics import half_width
from statrl_cli.spec.models import Expectation
from statrl_cli.spec.spec import Spec

LEVEL = 1e-6  # the chance that sampling error alone fails a row
ROUNDING = 1e-9
_MEDIAN_ERROR = 0.93  # for normal samples, a median's standard error is this times IQR / sqrt(n)
_NUMBERS = ("measured", "exact", "down", "up")  # the last two: how far the truth may be below and above
_PLACES = ("metric", "reference", "state", "time", "action", "weight")


@dataclass(frozen=True)
class Finding:
    description: str
    expected: str
    measured: float
    tolerance: float
    passed: bool
    basis: str | None


def sampling_error(sd: Any, runs: Any) -> Any:
    return np.nan_to_num(half_width(sd, runs, LEVEL))


def _median(scores: pd.Series) -> tuple[float, float, float]:
    """With its errors from order statistics, which assume nothing of the distribution."""
    ordered = np.sort(scores.dropna())
    if not len(ordered):
        return np.nan, 0.0, 0.0
    outside = np.count_nonzero(special.bdtr(np.arange(1, len(ordered)), len(ordered), 0.5) <= LEVEL / 2)
    median = float(np.median(ordered))
    return median, median - ordered[outside], ordered[-1 - outside] - median


def _measured(results: Results, entry: Expectation, where: dict[str, Any]) -> pd.DataFrame:
    """The selected rows, with what names them, the number under test and its sampling error."""
    table = results[entry.table_name]
    if entry.statistic == "median" and entry.table_name == "summary":
        scores = results["runs"].groupby([*results.keys, "metric"], dropna=False, sort=False)["value"]
        table = table.assign(
            **dict(zip(("median", "down", "up"), np.array([_median(run) for _, run in scores]).T))
        )
    column = entry.statistic
    if column == "mean":
        column = next((name for name in ("mean", "value", "probability") if name in table), column)
    if column not in table or not pd.api.types.is_numeric_dtype(table[column]):
        raise unknown("statistic", entry.statistic, table.select_dtypes("number"), ("statistic",))
    rows = select(table, where)
    if results.time in rows and results.time not in where and entry.table_name != "curves":
        rows = rows[
            rows[results.time] == rows.groupby(results.keys, dropna=False)[results.time].transform("max")
        ]
    error = 0.0
    if entry.statistic == "mean" and {"sd", "runs"} <= set(rows):
        error = sampling_error(rows["sd"], rows["runs"])
    elif entry.statistic == "median" and "q25" in rows:
        error = sampling_error(_MEDIAN_ERROR * (rows["q75"] - rows["q25"]), rows["runs"])
    names = [name for name in (*results.keys, results.time, *_PLACES) if name in rows]
    errors = {side: rows.get(side, error) for side in ("down", "up")}
    found = rows[names].assign(measured=rows[column], exact=rows.get("exact", np.nan), **errors)
    if isinstance(where.get(results.time), dict):  # the mean of the errors bounds the error of the mean
        names.remove(results.time)
        found = (
            found.groupby(names, dropna=False, sort=False)[list(_NUMBERS)].mean(skipna=False).reset_index()
        )
    return found


def _describe(row: Any, where: dict[str, Any], entry: Expectation) -> str:
    named = {name: value for name, value in row.items() if name not in _NUMBERS and pd.notna(value)}
    spans = {
        name: f"{span.get('from', '')}..{span.get('to', '')}"
        for name, span in where.items()
        if isinstance(span, dict) and name not in named
    }
    statistic = {} if entry.statistic == "mean" else {"statistic": entry.statistic}
    shown = {
        name: f"{value:g}" if isinstance(value, float) else value
        for name, value in (named | spans | statistic).items()
    }
    return ", ".join(
        str(value) if name in ("agent", "metric") else f"{name}={value}" for name, value in shown.items()
    )


def _findings(
    results: Results, entry: Expectation, where: dict[str, Any], value: Any, narrowed: bool
) -> Iterator[Finding]:
    rows = _measured(results, entry, where)
    others = None if entry.above is None else _measured(results, entry, {**where, **entry.above})
    if rows.empty or (others is not None and others.empty):
        if narrowed:
            return
        raise InputError(
            f"no row of {entry.table_name} has {where if rows.empty else {**where, **(entry.above or {})}}"
        )
    for row in rows.to_dict("records"):
        claims = [("at least ", entry.at_least, 1, 0.0), ("at most ", entry.at_most, -1, 0.0)]
        claims.append(("", row["exact"] if value == "exact" else value, 0, 0.0))
        if others is not None:
            rivals = others
            for name in others.columns.difference([*(entry.above or ()), *_NUMBERS]):
                rivals = rivals[(rivals[name] == row[name]) | rivals[name].isna() | pd.isna(row[name])]
            if rivals.empty:
                raise InputError(f"`above` picks no row to set against {_describe(row, where, entry)}")
            claims += [("above ", rival.measured, 1, rival.down) for rival in rivals.itertuples()]
        for words, bound, side, other_error in claims:
            if bound is not None:
                gap = row["measured"] - bound
                tolerance = (
                    entry.within
                    + float(np.hypot(row["down" if gap > 0 else "up"], other_error))
                    + ROUNDING * max(abs(bound), 1)
                )
                passed = bool(abs(gap) <= tolerance if side == 0 else side * gap >= -tolerance)
                yield Finding(
                    _describe(row, where, entry),
                    f"{words}{bound:.6g}",
                    float(row["measured"]),
                    tolerance,
                    passed,
                    entry.basis,
                )


def check_expectations(results: Results, entries: list[Expectation], narrowed: bool = False) -> list[Finding]:
    """With `narrowed`, overrides may have left rows out, so an entry that matches none is passed over."""
    findings: list[Finding] = []
    for position, entry in enumerate(entries):
        where = {**entry.where, **entry.times, **({"metric": entry.metric} if entry.metric else {})}
        cases: list[tuple[dict[str, str], Any]] = (
            [({entry.by or "": key}, value) for key, value in entry.value.items()]
            if isinstance(entry.value, dict)
            else [({}, entry.value)]
        )
        with under("expect", position):
            for picked, value in cases:
                findings += _findings(results, entry, {**where, **picked}, value, narrowed)
    return findings


def findings_of(spec: Spec, results: Results) -> list[Finding]:
    with spec.source.blamed():
        findings = check_expectations(results, spec.experiment.expect, narrowed=bool(spec.overrides))
        if not findings:
            cause = (
                "none of its entries applies after these overrides"
                if spec.experiment.expect
                else "there are no `expect:` entries"
            )
            raise InputError(f"nothing to check: {cause}")
    return findings
