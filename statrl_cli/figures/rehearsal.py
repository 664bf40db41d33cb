"""Finding an entry's mistakes before the runs, with the code that will draw it."""

from collections.abc import Collection, Sequence
from typing import Any

import pandas as pd

from statrl_cli.core.errors import InputError
from statrl_cli.figures.page import Page, Panel
from statrl_cli.figures.request import Entry
from statrl_cli.figures.rows import Keys
from statrl_cli.results.select import foreseen


class Rehearsed(Exception):
    """The entry has come as far as its panels, so nothing is wrong with it."""


class Rehearsal(Page[Entry]):
    """A page for the outline of results. It lets no mistake pass, and stops where drawing would begin."""

    def _why_lacking(self, table: str) -> str:
        return "which these agents do not give" + " without a budget; set iterations" * ("curves" in table)

    def _certain(self, rows: pd.DataFrame) -> Collection[str]:
        return foreseen(self.results, rows)

    def _kept(self, rows: pd.DataFrame, where: Keys) -> pd.DataFrame:
        return super()._kept(rows, {name: where[name] for name in where if name in self._certain(rows)})

    def doubt(self, error: InputError) -> None:
        raise error

    def _lay_out(
        self, rows: pd.DataFrame, columns: Sequence[str], aspect: float | None, options: dict[str, Any]
    ) -> list[Panel]:
        raise Rehearsed
