"""Our own tables as CSV, and back."""

from pathlib import Path

import pandas as pd

from statrl_cli.inputs.cells import guard, unguard


def text_columns(table: pd.DataFrame) -> list[str]:
    return [name for name in table if not pd.api.types.is_numeric_dtype(table[name])]


def _with_text(table: pd.DataFrame, names: list[str], change: object) -> pd.DataFrame:
    changed = table.copy(deep=False)
    for name in names:
        edits = {text: change(text) for text in table[name].dropna().unique()}  # type: ignore[operator]
        if any(text != edited for text, edited in edits.items()):
            changed[name] = table[name].map(edits)
    return changed


def as_csv(table: pd.DataFrame, digits: str | None = "%.12g") -> bytes:
    guarded = _with_text(table, text_columns(table), guard).rename(columns=guard)
    return str(guarded.to_csv(index=False, float_format=digits, lineterminator="\n")).encode()


def read_csv(path: Path, text: list[str], keys: list[str]) -> pd.DataFrame:
    """An empty cell is a missing number or key; anywhere else it is empty text. `NA` is always text."""
    names = [unguard(name) for name in pd.read_csv(path, nrows=0)]
    blanks = {name: [""] for name in names if name not in text or name in keys}
    table = pd.read_csv(
        path, header=0, names=names, dtype=dict.fromkeys(text, str), keep_default_na=False, na_values=blanks
    )
    return _with_text(table, text, unguard)
