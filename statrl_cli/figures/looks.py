"""How each curve of a figure looks and is named."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.lines import Line2D

from statrl_cli.core.errors import InputError
from statrl_cli.figures import palette
from statrl_cli.figures.page import Page
from statrl_cli.figures.rows import Keys, combinations, is_numeric, levels, spread, varying
from statrl_cli.results.select import select, unmatched

MOST_CURVES = 60
MOST_NAMED = 12


@dataclass(frozen=True)
class Look:
    keys: Keys
    label: str
    colour: Any
    pattern: int  # picks the dashes and the marker

    def line(self, markers: bool = False) -> dict[str, Any]:
        """Keywords for a matplotlib line."""
        line = {"color": self.colour, "linestyle": palette.DASHES[self.pattern % len(palette.DASHES)]}
        marker = palette.MARKERS[self.pattern % len(palette.MARKERS)]
        return line | ({"marker": marker, "markerfacecolor": "white"} if markers else {})


class Looks:
    """One look for each combination of `columns`. One column sets the colour, and the rest the dashes."""

    def __init__(
        self,
        page: Page[Any],
        rows: pd.DataFrame,
        columns: Sequence[str],
        color: str | None = None,
        style: str | None = None,
        chosen: Mapping[str, str] | None = None,
    ) -> None:
        for key, name in (("color", color), ("style", style)):
            if name is not None:
                page.check_column(rows, key, name)
        self._page = page
        differing = varying(rows, columns)
        self._by = color or next((name for name in differing if name != style), "agent")
        self._rest = [
            name for name in varying(rows, [*([style] if style else []), *differing]) if name != self._by
        ]
        self.columns = list(dict.fromkeys([self._by, *self._rest, "agent"]))
        found = combinations(rows, self.columns)
        shown = spread(found, MOST_CURVES)
        if len(shown) < len(found):
            page.note(f"{len(shown)} of {len(found):,} curves are drawn; choose with where.")
        self._colours = self._colours_of(rows[self._by])
        self._dashes = {level: rank for rank, level in enumerate(self._colours)}
        for wanted, colour in (chosen or {}).items():
            for error in unmatched(rows, {self._by: wanted}, [self._by] * (not page.overridden)):
                page.doubt(InputError(str(error), ("colors", wanted)))
            for level in levels(select(rows, {self._by: wanted})[self._by]):
                self._colours[level] = palette.NAMED[colour]
                self._dashes[level] = palette.COLOURS.index(palette.NAMED[colour])
        self._patterns = combinations(pd.DataFrame(shown, columns=self.columns), self._rest)
        self._shaded = self._by == "agent" and len(self._rest) == 1 and is_numeric(rows[self._rest[0]])
        untitled = not (page.entry.title or page.results.spec.get("title")) and rows["agent"].nunique() == 1
        self._named = differing or ["agent"] * untitled
        self.each = [self._look(keys, shown) for keys in shown]

    def _colours_of(self, column: pd.Series) -> dict[Any, Any]:
        found = levels(column)
        if self._by == "agent":
            colours = palette.agent_colours(self._page.results.manifest)
            return {agent: colours[agent] for agent in found}
        if is_numeric(column) and (self._by != "weight" or len(found) > len(palette.COLOURS)):
            return dict(zip(found, palette.ordered_colours(len(found))))
        return {level: palette.COLOURS[index % len(palette.COLOURS)] for index, level in enumerate(found)}

    def _look(self, keys: Keys, shown: list[Keys]) -> Look:
        level = keys.get(self._by)
        colour = self._colours.get(level, palette.INK)
        if self._shaded and len(shown) <= MOST_NAMED:
            # Each agent may have step sizes of its own, so they are ranked within the agent.
            siblings = [other for other in shown if other.get(self._by) == level]
            pattern = siblings.index(keys)
            colour = palette.shade(colour, np.linspace(-1, 1, len(siblings))[pattern] * (len(siblings) > 1))
        elif self._rest:
            pattern = self._patterns.index({name: keys[name] for name in self._rest if name in keys})
        else:
            pattern = self._dashes.get(level, 0) if len(shown) <= MOST_NAMED else 0
        label = self._page.describe({name: keys[name] for name in self._named if name in keys})
        return Look(
            keys,
            label or (self._page.describe({"agent": keys["agent"]}) if self._named else ""),
            colour,
            pattern,
        )

    def legend(self, drawn: Callable[[Look], dict[str, Any]] = Look.line) -> dict[str, Any]:
        """Each curve by name, or for many curves, a key to the colours and one to the dashes."""
        looks = self.each
        if self._by not in self._named and len(self._colours) > 1:  # the axis or the panel names the colours
            looks = [replace(look, colour=palette.INK) for look in looks]
        elif len(looks) > MOST_NAMED:
            colours = [({self._by: level}, colour) for level, colour in self._colours.items()]
            looks = [Look(keys, self._page.describe(keys), colour, 0) for keys, colour in spread(colours, 8)]
            if len(self._patterns) <= len(palette.DASHES):
                patterns = enumerate(self._patterns)
                looks += [
                    Look(keys, self._page.describe(keys), palette.INK, index) for index, keys in patterns
                ]
        return {look.label: Line2D([], [], **drawn(look)) for look in looks if look.label}
