"""The scale and ticks of an axis."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.ticker import (
    FixedLocator,
    Formatter,
    LogLocator,
    MaxNLocator,
    NullFormatter,
    NullLocator,
)

from statrl_cli.core.arrays import Array
from statrl_cli.figures.labelling import Trace
from statrl_cli.figures.notation import MINUS, number, power, text_of
from statrl_cli.figures.page import Page
from statrl_cli.figures.rows import spread


def spaced_by_ratios(points: Array) -> bool:
    """Whether the points cover a wide range, and lie more evenly on a log scale than on a linear one."""
    points = np.unique(points)
    if len(points) < 3 or points[0] <= 0 or points[-1] < 4 * points[0]:
        return False
    linear, log = (np.diff(places).max() / np.ptp(places) for places in (points, np.log(points)))
    return bool(log < 0.8 * linear)


class _DecadeTicks(LogLocator):
    """Powers of ten, and ticks between them when too few are in view."""

    def tick_values(self, vmin: float, vmax: float) -> Any:
        low, high = sorted((vmin, vmax))
        if high < 4 * low or low <= 0:
            return MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(low, high)
        decades = np.floor(np.log10(high)) - np.ceil(np.log10(low)) + 1
        self.set_params(subs=(1, 2, 5) if decades < 3 else (1,))
        return super().tick_values(vmin, vmax)


def set_scale(axes: Any, which: str, log: bool, points: Array, whole: bool = False) -> None:
    """`whole` keeps ticks off fractions if the points are whole numbers, as is always done along x."""
    axis = getattr(axes, f"{which}axis")
    distinct = np.unique(points)
    if log:
        axes.set(**{f"{which}scale": "log"})
        axis.set_major_locator(_DecadeTicks(numticks=8))
        axis.set_minor_formatter(NullFormatter())
        if which == "x" and len(distinct) > 1 and (np.frexp(distinct)[0] == 0.5).all():
            axis.set_major_locator(FixedLocator(distinct.tolist(), nbins=8))
            axis.set_minor_locator(NullLocator())
    else:
        whole = (whole or which == "x") and bool((distinct % 1 == 0).all())
        axis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], integer=whole, min_n_ticks=3))
    axis.set_major_formatter(_LogTicks() if log else _EvenTicks())


class _Ticks(Formatter):
    def __call__(self, x: float, pos: int | None = None) -> str:
        return number(x)


class _LogTicks(_Ticks):
    """Plain numbers, or powers of ten throughout if any tick in view needs one."""

    def format_ticks(self, values: Any) -> list[str]:
        low, high = sorted(self.axis.get_view_interval()) if self.axis else (1, 1)
        tens = np.log10(np.clip(values, 1e-300, None))
        if (low <= 1e-4 or high >= 1e6) and np.allclose(tens, tens.round()):
            return [power(10, round(exponent)) for exponent in tens]
        return [text_of(value, values) for value in values]


class _EvenTicks(_Ticks):
    """As many decimals on every tick as their spacing needs."""

    def format_ticks(self, values: Any) -> list[str]:
        step = np.abs(np.diff(values)).min() if len(values) > 1 else 0
        if step == 0:
            return list(map(number, values))
        decimals = -int(np.floor(np.log10(step) + 1e-6))
        rounded = [round(value, decimals) + 0 for value in values]
        if not 1e-3 <= np.abs(values).max() < 1e7:
            return list(map(number, rounded))
        return [f"{value:,.{max(decimals, 0)}f}".replace("-", MINUS) for value in rounded]


def add_ticks(axis: Any, names: Mapping[float, str]) -> None:
    """Named ticks, beside the usual ones."""
    if names:
        low, high = sorted(axis.get_view_interval())
        usual = {place: number(place) for place in axis.get_majorticklocs()}
        ticks = {place: text for place, text in (usual | dict(names)).items() if low <= place <= high}
        axis.set_ticks(list(ticks), list(ticks.values()))


def set_signed_log(axes: Any) -> None:
    """A y axis that is logarithmic on either side of 0, and linear within 1 of it."""
    axes.set_yscale("symlog", linthresh=1, subs=range(2, 10))
    axes.yaxis.set_major_formatter(_Ticks())


def make_room(axes: Any, traces: list[Trace], log: bool) -> None:
    """Widen the y axis for the bands, though not for a few freak ones, and never zoom in on rounding."""
    forward, back = (np.log, np.exp) if log else (np.asarray, np.asarray)
    with np.errstate(all="ignore"):
        heights = forward(np.concatenate([np.zeros(0), *(trace.y for trace in traces)]))
        bands = [forward(trace.band) for trace in traces if trace.band]
    heights, bands = heights[np.isfinite(heights)], [band[:, np.isfinite(band).all(axis=0)] for band in bands]
    edges = np.concatenate([np.zeros((2, 0)), *bands], axis=1)
    if not len(heights):
        return
    low, high = heights.min(), heights.max()
    if edges.size:
        slack = max(0.15 * (high - low), *(np.median(band[1] - band[0]) for band in bands if band.size))
        low, high = np.clip([edges.min(), edges.max()], [low - slack, high], [low, high + slack])
    if high - low < 1e-4 * abs(high):
        low, high = low - 0.05 * abs(low), high + 0.05 * abs(high)
    axes.update_datalim([(1, back(low)), (1, back(high))], updatex=False)


def set_categories(page: Page[Any], axes: Any, names: list[Any], panels: int) -> None:
    shown = spread(list(enumerate(text_of(name, names) for name in names)), max(6, 24 // panels))
    room = 0.8 * page.style.width / min(panels, 3) / len(shown)
    longest_word = max(len(word) for _, name in shown for word in name.split() or [""])
    slanted = 0.62 * page.style.em * longest_word > room
    texts = [page.wrapped(name, 12 * page.style.em if slanted else room) for _, name in shown]
    slant = {"rotation": 35, "ha": "right", "rotation_mode": "anchor"} if slanted else {}
    axes.set_xticks([place for place, _ in shown], texts, **slant)
