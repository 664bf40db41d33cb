"""Values or greedy actions over two coordinates of the state."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from statrl_cli.core.errors import InputError, unknown
from statrl_cli.figures import footer, palette
from statrl_cli.figures.page import Page, Panel
from statrl_cli.figures.rows import levels, matching, varying
from statrl_cli.figures.scales import set_scale
from statrl_cli.figures.states import by_state, coordinates, likely_actions, moments
from statrl_cli.spec.figures import Heatmap


def draw_heatmap(page: Page[Heatmap]) -> None:
    entry = page.entry
    rows = by_state(page, "values" if entry.of == "value" else "policy")
    x, y = _axes_of(page, rows)
    if entry.of == "action":
        rows, scale = _action_colours(page, likely_actions(page, rows))
        footer.note_runs(page, "The most common greedy action")
    else:
        rows = rows.assign(value=-rows["value"] if entry.negate else rows["value"])
        scale = ScalarMappable(*palette.value_scale(rows["value"].to_numpy(float))[::-1])
        footer.note_runs(page)
    split = [
        name
        for name in dict.fromkeys([*entry.panels, *coordinates(page), *moments(page)])
        if name not in (x, y)
    ]
    split = [name for name in split if name in rows or name in entry.panels]
    panels = page.panels(
        rows, split, 0.95 if entry.surface else 0.8, **({"projection": "3d"} if entry.surface else {})
    )
    quantity = page.label("cost" if entry.negate else entry.of)
    for panel in panels:
        cells = matching(rows, panel.keys).groupby([y, x])["value"].first().unstack()
        if entry.surface:
            _surface(page, panel, cells, scale, quantity)
        else:
            panel.axes.pcolormesh(
                cells.columns,
                cells.index,
                cells,
                cmap=scale.cmap,
                norm=scale.norm,
                rasterized=cells.size > 400,
            )
            panel.axes.spines[:].set_visible(False)
            set_scale(panel.axes, "x", entry.xscale == "log", cells.columns.to_numpy(float))
            set_scale(panel.axes, "y", entry.yscale == "log", cells.index.to_numpy(float), whole=True)
            if y == "row":
                panel.axes.invert_yaxis()
            page.label_axes(panel, page.label(x), page.label(y))
        page.limit_axes(panel)
    if not (page.legend or entry.surface):
        page.colour_bar(scale, panels, quantity)
    page.arrange()


def _axes_of(page: Page[Heatmap], rows: pd.DataFrame) -> tuple[str, str]:
    entry = page.entry
    known = [*coordinates(page), *(["time"] if "time" in rows else [])]
    for key, name in (("x", entry.x), ("y", entry.y)):
        if name is not None and name not in known:
            raise unknown("coordinate", name, known, (key,))
    free = [name for name in varying(rows, known) if name not in (entry.x, entry.y, *entry.panels)]
    free = ["column", "row"] if free == ["row", "column"] else free
    chosen = [name or (free.pop(0) if free else None) for name in (entry.x, entry.y)]
    if chosen[0] is None or chosen[1] is None or chosen[0] == chosen[1]:
        raise InputError(
            "a heatmap needs two different coordinates of the state; try kind: values", ("kind",)
        )
    return chosen[0], chosen[1]


def _action_colours(page: Page[Heatmap], greedy: pd.DataFrame) -> tuple[pd.DataFrame, ScalarMappable]:
    """Number each set of tied actions as a `value`, and put their colours in the legend."""
    identity = [name for name in [*moments(page), "state"] if name in greedy]
    choices = greedy.groupby(identity, dropna=False)["action"].transform(
        lambda tied: " or ".join(map(str, tied))
    )
    names = sorted(levels(choices), key=lambda name: (" or " in name, name))
    colours = [
        palette.ORANGE,
        palette.BLUE,
        palette.GREEN,
        palette.PINK,
        palette.SKY,
        palette.RED,
        palette.INDIGO,
    ]
    names, rest = names[: len(colours)], names[len(colours) :]
    page.legend = {name: Patch(color=colour) for name, colour in zip(names, colours)}
    if rest:
        page.legend["other"] = Patch(color=palette.GREY)
    ranks = choices.map({name: rank for rank, name in enumerate(names)}).fillna(len(colours))
    scale = ScalarMappable(Normalize(-0.5, len(colours) + 0.5), ListedColormap([*colours, palette.GREY]))
    return greedy.assign(value=ranks.astype(float)), scale


def _surface(page: Page[Heatmap], panel: Panel, cells: pd.DataFrame, scale: Any, quantity: str) -> None:
    axes, style = panel.axes, page.style
    across, up = np.meshgrid(cells.columns, cells.index)
    mesh = {"edgecolor": "#00000030", "linewidth": style.line / 8, "rasterized": cells.size > 400}
    axes.plot_surface(across, up, cells.to_numpy(float), cmap=scale.cmap, norm=scale.norm, **mesh)
    if panel.leftmost:
        axes.text2D(0, 0.55, quantity, transform=axes.transAxes, rotation=90, ha="right", va="center")
    axes.view_init(30, -55)
    axes.set_box_aspect((1, 1, 0.6), zoom=0.8)
    for axis in (axes.xaxis, axes.yaxis, axes.zaxis):
        axis.set_major_locator(MaxNLocator(3, steps=[1, 2, 5, 10]))
        axis.set_pane_color("white")
    axes.tick_params(labelsize=style.small_font, pad=-0.2 * style.font)
    axes.tick_params("y", pad=0)
    axes.tick_params("z", pad=0.3 * style.font)
    for set_label, own, name in (
        (axes.set_xlabel, page.entry.xlabel, cells.columns.name),
        (axes.set_ylabel, page.entry.ylabel, cells.index.name),
    ):
        set_label(own or page.label(name), size=style.small_font, labelpad=1.3 * style.font - 10)
