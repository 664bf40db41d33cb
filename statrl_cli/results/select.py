"""Picking rows of a table by a `where:` mapping, for figures and expectations alike."""

import contextlib
from collections.abc import Collection, Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict, Field, model_validator

from statrl_cli.core.arrays import Array
from statrl_cli.core.errors import InputError, under, unknown
from statrl_cli.core.parameters import FLAG_WORDS, Number
from statrl_cli.results.results import Results
from statrl_cli.spec.expand import key_entry
from statrl_cli.spec.validation import validated
from statrl_cli.spec.yaml_text import read_yaml

SHOWN_ENTRIES = 12
NONE_MEETS_ALL = "no row meets all of these conditions"
LAST_ROUND = 10**15  # before the runs, stands for the round in which a learner converges


class NoRows(InputError):
    """The tables hold nothing of what is asked for."""


class _Range(BaseModel):
    model_config = ConfigDict(extra="forbid")

    start: Number = Field(-np.inf, alias="from")
    to: Number = np.inf

    @model_validator(mode="after")
    def _rises(self) -> "_Range":
        if self.start > self.to:
            raise ValueError("`from` must not be above `to`")
        return self


def select(table: pd.DataFrame, where: Mapping[str, Any]) -> pd.DataFrame:
    """The rows in which each named column has the value, one of the list, or lies in {from, to}."""
    keep = np.ones(len(table), bool)
    for name, wanted in where.items():
        if name not in table:
            raise unknown("column", name, table.columns, ("where", name))
        with under("where", name):
            keep &= _matches(table[name], wanted)
    return table[keep]


def unmatched(table: pd.DataFrame, where: Mapping[str, Any], columns: Collection[str]) -> Iterator[NoRows]:
    """An error for each value that is asked of one of these columns, alone or in a list, and that no row has."""
    for name, wanted in where.items():
        found = select(table, {name: wanted})
        if name not in columns:
            continue
        listed = isinstance(wanted, list) and wanted and not _is(found[name], wanted).any()
        for one in wanted if listed else [wanted]:
            if not _matches(found[name], one).any():
                cause = f"no row has {name} {key_entry(one)}; there are {_entries(table[name]) or 'none'}"
                yield NoRows(cause, ("where", name))


def require_rows(table: pd.DataFrame, where: Mapping[str, Any], columns: Collection[str]) -> None:
    """That what is asked of these columns is there, each value and all together."""
    for error in unmatched(table, where, columns):
        raise error
    if select(table, {name: where[name] for name in where if name in columns}).empty:
        raise NoRows(NONE_MEETS_ALL, ("where",))


def label_columns(results: Results) -> list[str]:
    """The columns that say what a row is about, unlike those that hold what was measured."""
    placing = ["metric", "reference", "state", "time", "action", "weight", "run"]
    return [*dict.fromkeys([*results.keys, results.time, *placing, *results.tables.get("states", ())])]


def foreseen(outline: Results, rows: pd.DataFrame) -> set[str]:
    """The columns of these rows in which the outline has all that the real table may have."""
    visited = set(label_columns(outline)) - {*outline.keys, outline.time} if "move" in rows else set()
    return set(label_columns(outline)) - {"weight", "run"} - visited


def _entries(column: pd.Series) -> str:
    found = column.dropna().unique().tolist()
    found = found if len(found) <= SHOWN_ENTRIES else [*found[: SHOWN_ENTRIES - 2], "...", found[-1]]
    texts = (f"{entry:.10g}" if isinstance(entry, float) else str(entry) for entry in found)
    return ", ".join(texts).replace(str(LAST_ROUND), "the last, which {from: N} picks")


def _matches(column: pd.Series, wanted: Any) -> Array:
    if isinstance(wanted, dict) and "type" not in wanted and wanted.keys() & {"from", "to"}:
        span = validated(_Range, wanted)
        return np.asarray(pd.to_numeric(column, errors="coerce").between(span.start, span.to))
    found = _is(column, wanted)
    if isinstance(wanted, list) and not found.any():  # it is several values, unless it is one of the axis
        return np.any([found, *(_matches(column, one) for one in wanted)], axis=0)
    return found


def _is(column: pd.Series, wanted: Any) -> Array:
    """Text that is spelt as it is in the table stands for itself alone, so `on` need not mean `yes`."""
    if pd.api.types.is_numeric_dtype(column):
        if isinstance(number := _meaning(wanted), int | float):
            return np.isclose(column.to_numpy(float), number, rtol=1e-9, atol=0)
        return np.asarray(column.isna() & (wanted is None))
    if wanted is None:
        return np.asarray(column.isna() | (column == key_entry(None)))
    spelt = wanted if isinstance(wanted, str) else str(key_entry(wanted))
    if (same := (column == spelt).to_numpy(bool, na_value=False)).any():
        return np.asarray(same)
    meant = _meaning(wanted)
    texts = [text for text in column.dropna().unique() if _spells(text, meant)]
    return np.asarray(column.isin(texts))


def _spells(text: str, meant: Any) -> bool:
    """Whether an entry of a table is another way to write this."""
    if not isinstance(meant, bool | int | float) and not text.startswith(("{", "[")):
        return bool(text == meant)
    with contextlib.suppress(InputError):
        written = _meaning(read_yaml(text.encode(), "").data if text.startswith(("{", "[")) else text)
        return isinstance(written, bool) == isinstance(meant, bool) and bool(written == meant)
    return False


def _meaning(value: Any) -> Any:
    """One form for all the ways to write a number, a flag or a component."""
    if isinstance(value, dict):
        parts = {key: _meaning(part) for key, part in value.items()}
        return parts["type"] if parts.keys() == {"type"} else parts
    if isinstance(value, list):
        return [_meaning(part) for part in value]
    if isinstance(value, str):
        return FLAG_WORDS.get(value.lower(), key_entry(value))
    return value.item() if isinstance(value, np.generic) else value
