"""The command that tests an experiment."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from statrl_cli.cli import options
from statrl_cli.cli.simulating import simulate
from statrl_cli.core.errors import InputError

if TYPE_CHECKING:
    from statrl_cli.results.finding import Finding
    from statrl_cli.results.results import Results
    from statrl_cli.spec.spec import Spec

SHOWN_DRIFT = 10
_MARKS = {"passed": "ok  ", "failed": "FAIL", "undecided": "UNDECIDED"}


def _line(name: str, finding: "Finding") -> str:
    mark = "miss" if finding.miss and finding.passed else _MARKS[finding.verdict]
    claim = f"{'stored' if finding.basis == 'stored' and finding.kind == 'value' else 'expected'} {finding.expected}"
    if finding.miss and not finding.passed:
        claim = f"expected to miss {finding.expected}"
    if not math.isnan(finding.measured):
        claim = f"{finding.measured:.6g}, {claim}"
    if math.isfinite(finding.tolerance):
        claim += f" {'by' if finding.kind == 'ordering' else 'within'} {finding.tolerance:.3g}"
    return f"{mark} {name}: {finding.description}: {'; '.join(filter(None, [claim, finding.reason or finding.miss]))}"


def _passes(spec: "Spec", results: "Results", stored: "Results | None", folder: Path, verbose: bool) -> bool:
    from statrl_cli.api.checking import drift_from
    from statrl_cli.cli.terminal import say
    from statrl_cli.results.expectations import check_expectations, findings_of, is_narrowed

    findings = findings_of(spec, results)
    drifted, on_drift = (
        drift_from(stored, spec, results) if stored else ([], "no stored results of it to compare")
    )
    shown = [finding for finding in findings if verbose or not finding.passed]
    for finding in shown + drifted[: None if verbose else SHOWN_DRIFT]:
        say(_line(spec.name, finding))
    undecided = sum(finding.verdict == "undecided" for finding in findings)
    misses = sum(finding.passed and bool(finding.miss) for finding in findings)
    met = f"{sum(finding.passed for finding in findings) - misses} of {len(findings)} expectations met"
    entries = spec.experiment.expect if is_narrowed(spec) else []
    idle = sum(not check_expectations(results, [entry], narrowed=True) for entry in entries)
    rest = {"undecided": undecided, "missed as the spec says": misses, "passed over for want of rows": idle}
    say(
        f"{spec.name}: {met}{''.join(f', {count} {words}' for words, count in rest.items() if count)}; {on_drift}"
    )
    if drifted:
        out = "" if folder == options.RESULTS / spec.name else f" --out {folder}"
        say(f"If the change is meant, accept it with: statrl sweep {spec.path}{out}")
    tolerated = ("passed", "undecided") if spec.quick else ("passed",)
    return not drifted and all(finding.verdict in tolerated for finding in findings)


@click.command()
@options.many_specs
@options.computing
@click.option(
    "--against",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="DIR",
    help="Where the stored results are, each in a folder of its spec's name; by default results/.",
)
@click.option("--verbose", "-v", is_flag=True, help="Show the rows that pass too, and all that drift.")
def check(
    specs: tuple[str, ...],
    settings: tuple[str, ...],
    quick: bool,
    against: Path | None,
    verbose: bool,
    **how: Any,
) -> None:
    """Simulate afresh, test the `expect:` entries, and test for drift from the stored results.

    An entry that the runs cannot decide fails, except under --quick. `statrl sweep` accepts a drift.
    """
    from statrl_cli.api.checking import stored_results
    from statrl_cli.results.folder import settled

    jobs = []
    for spec in options.load_specs(specs, settings, quick):
        folder = (against or options.RESULTS) / spec.name
        if against and not settled(folder):
            raise InputError(f"{against} holds no results of {spec.name}")
        jobs.append((spec, folder, stored_results(spec, folder if settled(folder) else None)))
    passed = True
    for spec, folder, stored in jobs:
        results = simulate(spec, None, **how)
        passed &= not results.manifest["failures"] and _passes(spec, results, stored, folder, verbose)
    if not passed:
        raise SystemExit(1)
