"""Testing a spec's `expect:` entries against its results."""

import functools
import math
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from statrl_cli.core.errors import InputError, under
from statrl_cli.core.wording import counted
from statrl_cli.results import samples, verdicts
from statrl_cli.results.finding import Finding, Kind, Verdict
from statrl_cli.results.measuring import MeasuredRow, Measurer, Where
from statrl_cli.results.results import Results
from statrl_cli.results.verdicts import FALSE_ALARM, ROUNDING, Measurement
from statrl_cli.spec.models import Expectation
from statrl_cli.spec.spec import Spec


class _Tester:
    """Of one entry."""

    def __init__(self, results: Results, entry: Expectation, narrowed: bool) -> None:
        self.entry, self.narrowed = entry, narrowed
        self.measurer, self.unit = Measurer(results, entry), samples.unit_of(results)

    def findings(self) -> Iterator[Finding]:
        entry = self.entry
        where = entry.conditions
        if entry.missing:
            yield from self._absence(where)
            return
        cases: list[tuple[Where, float | str | None]] = (
            [({**where, entry.by or "": key}, value) for key, value in entry.value.items()]
            if isinstance(entry.value, dict)
            else [(where, entry.value)]
        )
        claims: list[tuple[MeasuredRow, Where, float | None]] = []
        for picked, value in cases:
            yield from self._missing(picked)
            rows = self.measurer.rows(picked)
            claims += [(row, picked, row.exact if isinstance(value, str) else value) for row in rows]
            if entry.above is not None and rows:
                yield from self._orderings(rows, picked, picked | entry.above)
        # The values or weights of one function share a scale, so one near 0 takes that of the others.
        sizes = [abs(value) for _, _, value in claims if value is not None and math.isfinite(value)]
        shared = float(np.mean(sizes)) if sizes and entry.table_name not in ("summary", "curves") else 0.0
        for row, picked, value in claims:
            if entry.at_least is not None:
                yield self._range(row, picked, "at least ", entry.at_least, above=math.inf)
            if entry.at_most is not None:
                yield self._range(row, picked, "at most ", entry.at_most, below=math.inf)
            if value is not None:
                yield self._range(row, picked, "", value, shared=shared)

    def _finding(self, names: Where, where: Where, expected: str, kind: Kind) -> Finding:
        spans = {
            name: f"{span.get('from', '')}..{span.get('to', '')}"
            for name, span in where.items()
            if isinstance(span, dict) and span.keys() <= {"from", "to"} and names.get(name, span) is span
        }
        statistic = {} if self.entry.statistic == "mean" else {"statistic": self.entry.statistic}
        description = samples.described((names | spans | statistic).items()) or self.entry.table_name
        return Finding(description, expected, basis=self.entry.basis, kind=kind)

    def _missing(self, where: Where) -> Iterator[Finding]:
        absent = [(keys | where | keys, "its runs diverged") for keys in self.measurer.lost(where)]
        if not absent and not self.narrowed:
            absent = list(self.measurer.absent(where))
        for names, reason in absent:
            finding = self._finding(names, where, f"a row of {self.entry.table_name}", "absence")
            yield replace(finding, reason=reason)

    def _absence(self, where: Where) -> Iterator[Finding]:
        if self.measurer.chosen(where).empty:
            yield from self._missing(where)
            return
        finding = self._finding(where, where, f"no row of {self.entry.table_name}", "absence")
        if rows := self.measurer.rows(where):
            yield replace(finding, reason=f"it has {counted(len(rows), 'row')}")
        else:
            yield replace(finding, verdict="passed")

    def _range(
        self,
        row: MeasuredRow,
        where: Where,
        words: str,
        claim: float,
        below: float = 0,
        above: float = 0,
        shared: float = 0,
    ) -> Finding:
        """The row should be at `claim`, or as far below or above it as these allow."""
        measured, size = row.measured, max(abs(claim), shared)
        allowance = self.entry.within + ROUNDING * (size or self.unit)
        share = verdicts.BOUND_SLACK if words else verdicts.VALUE_SLACK
        slack = max(share * size, self.entry.within) or share * np.nan_to_num(measured.sd)  # 0 has no size
        judge = functools.partial(
            verdicts.in_range, claim - below - allowance, claim + above + allowance, slack
        )
        finding = self._finding(row.names, where, f"{words}{claim:.10g}", "bound" if words else "value")
        if math.isnan(claim):
            return replace(finding, measured=measured.value, reason="the exact value is not known")
        error = measured.error(FALSE_ALARM, upwards=bool(above) if words else measured.value < claim)
        return self._judged(replace(finding, tolerance=allowance + error), judge, row)

    def _orderings(self, rows: list[MeasuredRow], where: Where, other: Where) -> Iterator[Finding]:
        yield from self._missing(other)
        rivals, changed = self.measurer.rows(other), set(self.entry.above or ())
        for row in rows if rivals else ():
            matched = [rival for rival in rivals if _alike(row.names, rival.names, changed)]
            if not matched and not self.narrowed:
                yield replace(
                    self._finding(row.names, where, "a row to be above", "absence"), reason="none matches"
                )
            for rival in matched:
                rounding = ROUNDING * max(abs(row.measured.value), abs(rival.measured.value))
                whose = samples.described(
                    (name, value) for name, value in rival.names.items() if name in changed
                )
                expected = f"above {rival.measured.value:.6g}" + (f" ({whose})" if whose else "")
                gap = rounding + verdicts.needed_gap(row.measured, rival.measured)
                finding = replace(self._finding(row.names, where, expected, "ordering"), tolerance=gap)
                yield self._judged(finding, functools.partial(verdicts.in_order, rounding), row, rival)

    def _judged(self, finding: Finding, judge: Callable[..., Verdict], *rows: MeasuredRow) -> Finding:
        measurements = [row.measured for row in rows]
        finding = replace(finding, measured=measurements[0].value, miss=self.entry.miss)
        if (diverged := max(row.diverged for row in rows)) and not self.entry.may_diverge:
            return replace(finding, reason=f"{counted(diverged, 'run')} diverged")
        if any(math.isnan(one.value) for one in measurements):
            return replace(finding, reason="no run gave a number")
        if self.entry.miss:
            judge = functools.partial(_missed, judge)
        verdict = judge(*measurements)
        return replace(
            finding, verdict=verdict, reason=_remedy(judge, measurements) if verdict == "undecided" else None
        )


def _alike(names: Where, others: Where, but: set[str]) -> bool:
    """An empty key, on an axis that only one of the agents has, goes with any."""
    pairs = ((names[name], others[name]) for name in (names.keys() & others.keys()) - but)
    return all(one == other or pd.isna(one) or pd.isna(other) for one, other in pairs)


def _missed(judge: Callable[..., Verdict], *measurements: Measurement) -> Verdict:
    """A miss has to be shown, like any other claim."""
    if judge(*measurements) == "failed":
        return "passed"
    return "undecided" if any(one.runs for one in measurements) else "failed"


def _remedy(judge: Callable[..., Verdict], measurements: list[Measurement]) -> str:
    if any(one.runs == 1 for one in measurements):
        return "one run does not tell the sampling error; it takes 10 or more"
    runs = verdicts.runs_to_decide(judge, *measurements)
    return f"it would take about {runs:,} runs" if runs else "no number of such runs would show it"


def check_expectations(results: Results, entries: list[Expectation], narrowed: bool = False) -> list[Finding]:
    """With `narrowed`, overrides may have left rows out, so a name that matches none is passed over."""
    findings: list[Finding] = []
    for position, entry in enumerate(entries):
        with under("expect", position):
            findings += _Tester(results, entry, narrowed).findings()
    return findings


def is_narrowed(spec: Spec) -> bool:
    return bool(spec.overrides.keys() - samples.RESAMPLING)


def findings_of(spec: Spec, results: Results) -> list[Finding]:
    if not spec.experiment.expect:
        return []
    with spec.source.blamed():
        if not (findings := check_expectations(results, spec.experiment.expect, is_narrowed(spec))):
            raise InputError("nothing to check: none of its entries applies after these overrides")
    return findings
