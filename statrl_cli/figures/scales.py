"""The scale and ticks of an axis."""

from typing import Any

import numpy as np
from matplotlib.ticker import FixedLocator, FuncFormatter, LogLocator, MaxNLocator, NullFormatter, NullLocator

from statrl_cli.arrays import Array
from statrl_cli.figures.notation import number, text_of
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
        if high < 4 * low:
            return MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(low, high)
        self.set_params(subs=(1, 2, 5) if high < 80 * low else (1,))
        return super().tick_values(vmin, vmax)


def set_scale(axes: Any, which: str, log: bool, points: Array, whole: bool = False) -> None:
    """`whole` keeps ticks off fractions if the points are whole numbers, as is always done along x."""
    axis = getattr(axes, f"{which}axis")
    distinct = np.unique(points)
    if log:
        axes.set(**{f"{which}scale": "log"})
        axis.set_major_locator(_DecadeTicks(numticks=8))
        axis.set_minor_formatter(NullFormatter())
        if which == "x" and len(distinct) > 1 and (np.log2(distinct) % 1 == 0).all():
            axis.set_major_locator(FixedLocator(distinct.tolist(), nbins=8))
            axis.set_minor_locator(NullLocator())
    else:
        whole = (whole or which == "x") and bool((distinct % 1 == 0).all())
        axis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], integer=whole, min_n_ticks=3))
    axis.set_major_formatter(FuncFormatter(lambda value, _: number(value if log else _snapped(value, axis))))


def _snapped(value: float, axis: Any) -> float:
    """Rounding can put the tick at 0 a hair away from it."""
    return 0.0 if abs(value) < 1e-9 * abs(np.ptp(axis.get_view_interval())) else value


def set_categories(page: Page[Any], axes: Any, names: list[Any], panels: int) -> None:
    shown = spread(list(enumerate(map(text_of, names))), max(6, 24 // panels))
    room = 0.8 * page.style.width / min(panels, 3) / len(shown)
    longest_word = max(len(word) for _, name in shown for word in name.split() or [""])
    slanted = 0.62 * page.style.em * longest_word > room
    texts = [page.wrapped(name, 12 * page.style.em if slanted else room) for _, name in shown]
    slant = {"rotation": 35, "ha": "right", "rotation_mode": "anchor"} if slanted else {}
    axes.set_xticks([place for place, _ in shown], texts, **slant)
