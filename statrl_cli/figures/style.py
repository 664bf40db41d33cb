"""The two sizes of type and line that figures come in."""

from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

import matplotlib.style

from statrl_cli.core.errors import unknown


@dataclass(frozen=True)
class Style:
    """Lengths are in inches, type and lines in points. `height` is the most that panels should take."""

    width: float
    height: float
    font: float
    small_font: float
    line: float
    thin_line: float
    dpi: int

    @property
    def em(self) -> float:
        return self.font / 72

    def applied(self) -> AbstractContextManager[None]:
        """Starts from matplotlib's defaults, so that nobody's matplotlibrc changes a figure."""
        sizes = {
            "font.size": self.font,
            "legend.fontsize": max(self.small_font, 0.9 * self.font),
            "lines.linewidth": self.line,
            "lines.markersize": 2.8 * self.line,
            "axes.linewidth": self.line / 2,
            "grid.linewidth": self.line / 2,
            "hatch.linewidth": self.line / 2,
            "figure.dpi": self.dpi,
        }
        return matplotlib.style.context(["default", Path(__file__).with_name("statrl.mplstyle"), sizes])


STYLES = {
    "paper": Style(width=7.2, height=6.5, font=10, small_font=8, line=1.6, thin_line=0.8, dpi=150),
    "slides": Style(width=40 / 3, height=6.0, font=18, small_font=16, line=3.0, thin_line=2.0, dpi=120),
}


def style_named(name: str) -> Style:
    if name not in STYLES:
        raise unknown("style", name, STYLES)
    return STYLES[name]
