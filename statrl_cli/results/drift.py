"""How far fresh results are from stored ones."""

import numpy as np

from statrl_cli.results.expectations import ROUNDING, sampling_error
from statrl_cli.results.results import Results


def drift(fresh: Results, stored: Results) -> str:
    """One sentence on the summaries' means, where they have the same rows."""
    names = [*fresh.keys, "metric"]
    new, old = fresh.tables.get("summary"), stored.tables.get("summary")
    if new is None or old is None or fresh.keys != stored.keys or len(new) != len(old):
        return "the stored results have other rows"
    if not (new[names].astype(str).fillna("") == old[names].astype(str).fillna("")).all(axis=None):
        return "the stored results have other rows"
    moved = ~np.isclose(new["mean"], old["mean"], rtol=ROUNDING, atol=1e-12, equal_nan=True)
    if not moved.any():
        return "no drift from the stored results"
    noise = np.hypot(sampling_error(new["sd"], new["runs"]), sampling_error(old["sd"], old["runs"]))
    beyond = moved & ~(np.abs(new["mean"] - old["mean"]) <= noise)
    differing = f"{moved.sum()} of {len(new)} means differ from the stored results"
    return f"{differing}, {beyond.sum()} by more than sampling error"
