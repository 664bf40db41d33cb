"""Picking rows of a table by a `where:` mapping, for figures and expectations alike."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from statrl_cli.core.errors import unknown
from statrl_cli.core.parameters import as_number


def select(table: pd.DataFrame, where: Mapping[str, Any]) -> pd.DataFrame:
    """The rows in which each named column has the value, one of the list, or lies in {from, to}."""
    keep = np.ones(len(table), bool)
    for name, wanted in where.items():
        if name not in table:
            raise unknown("column", name, table.columns, ("where", name))
        keep &= _matches(table[name], wanted)
    return table[keep]


def _matches(column: pd.Series, wanted: Any) -> Any:
    if isinstance(wanted, list):
        return np.any([np.zeros(len(column), bool)] + [_matches(column, one) for one in wanted], axis=0)
    if isinstance(wanted, dict):
        low, high = wanted.get("from", -np.inf), wanted.get("to", np.inf)
        return (
            pd.to_numeric(column, errors="coerce")
            .between(as_number(low) if "from" in wanted else low, as_number(high) if "to" in wanted else high)
            .to_numpy()
        )
    if wanted is None:
        return column.isna().to_numpy()
    if not pd.api.types.is_numeric_dtype(column):
        return (column == str(wanted)).to_numpy(bool, na_value=False)
    try:
        return np.isclose(column.to_numpy(float), as_number(wanted), rtol=1e-9, atol=0)
    except ValueError:
        return np.zeros(len(column), bool)
