"""From results to figures, and to the bytes of their files."""

import io
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from matplotlib.figure import Figure
from pydantic import ValidationError

from statrl_cli.core.errors import InputError, under, unknown
from statrl_cli.figures import footer
from statrl_cli.figures.curves import draw_curves
from statrl_cli.figures.defaults import default_entries
from statrl_cli.figures.grid import draw_grid
from statrl_cli.figures.heatmap import draw_heatmap
from statrl_cli.figures.page import NoRows, Page
from statrl_cli.figures.pixels import png
from statrl_cli.figures.replay import Animation, draw_replay
from statrl_cli.figures.style import Style, style_named
from statrl_cli.figures.values import draw_values
from statrl_cli.figures.weights import draw_weights
from statrl_cli.results.results import Results
from statrl_cli.spec import figures as models

Entries = Sequence[Mapping[str, Any] | models.Figure] | None

_DRAWERS: dict[str, Callable[[Any], Animation | None]] = {
    "curves": draw_curves,
    "grid": draw_grid,
    "values": draw_values,
    "heatmap": draw_heatmap,
    "weights": draw_weights,
    "replay": draw_replay,
}
FORMATS = ("png", "pdf", "svg")
_DATE_FIELDS = {"pdf": "CreationDate", "svg": "Date"}  # left out, so that a file is the same bytes every time


def draw(results: Results, style: str = "paper", entries: Entries = None) -> dict[str, Figure]:
    """Matplotlib figures by name. `entries` are as in a spec's `figures:`, which is the default.

    A replay is given as its last frame.
    """
    sizes = style_named(style)
    with sizes.applied():
        return {name: page.figure for name, page, _ in _drawn(results, sizes, entries)}


def render(
    results: Results, formats: Sequence[str] = ("png", "pdf"), style: str = "paper", entries: Entries = None
) -> dict[str, bytes]:
    """The content of each figure's files, by file name. A replay is always one GIF."""
    for suffix in formats:
        if suffix not in FORMATS:
            raise unknown("format", suffix, FORMATS)
    sizes, files = style_named(style), {}
    with sizes.applied():
        for name, page, animation in _drawn(results, sizes, entries):
            if animation:
                files[f"{name}.gif"] = animation.gif()
            else:
                files |= {f"{name}.{suffix}": _content(page, suffix) for suffix in formats}
    return files


def _content(page: Page[Any], suffix: str) -> bytes:
    if suffix == "png":
        return png(page.canvas)
    page.figure.savefig(file := io.BytesIO(), format=suffix, metadata={_DATE_FIELDS[suffix]: None})
    return file.getvalue()


def _drawn(
    results: Results, style: Style, entries: Entries
) -> Iterator[tuple[str, Page[Any], Animation | None]]:
    if entries is None:
        entries = results.spec.get("figures")
    taken: set[str] = set()
    for index, given in enumerate(default_entries(results) if entries is None else entries):
        with under("figures", index):
            page = Page(results, _validated(given), style)
            try:
                animation = _DRAWERS[page.entry.kind](page)
            except NoRows:
                page, animation = Page(results, page.entry, style), None
                if not _draw_divergence(page):
                    raise
        name = f"{results.name}_{page.entry.name or page.entry.kind}" if index else results.name
        while name.lower() in taken:
            name += f"_{index + 1}"
        taken.add(name.lower())
        yield name, page, animation


def _draw_divergence(page: Page[Any]) -> bool:
    """Runs that diverge leave no estimates, and that is a finding and no fault of the entry's."""
    rows = footer.configurations(page)
    if rows.empty or rows["runs"].any() or not rows["diverged"].all():
        return False
    (panel,) = page.panels(rows, [], aspect=0.2, frame_on=False, xticks=[], yticks=[])
    panel.axes.text(0.5, 0.5, "Every run diverged", ha="center")
    footer.note_runs(page)
    page.arrange()
    return True


def _validated(given: Mapping[str, Any] | models.Figure) -> models.Figure:
    if isinstance(given, models.Figure):
        return given
    if (kind := str(given.get("kind", "curves"))) not in models.FIGURE_KINDS:
        raise unknown("kind of figure", kind, models.FIGURE_KINDS, ("kind",))
    try:
        return models.FIGURE_KINDS[kind].model_validate(given)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(
            f"{'.'.join(map(str, first['loc'])) or 'a figure'}: {first['msg']}", first["loc"]
        ) from None
