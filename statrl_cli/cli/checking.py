"""The command that tests an experiment."""

import contextlib
from typing import Any

import click

from statrl_cli.cli import options
from statrl_cli.cli.simulating import simulate
from statrl_cli.core.errors import InputError


@click.command()
@options.many_specs
@options.computing
@click.option("--verbose", "-v", is_flag=True, help="Show the rows that pass too.")
def check(specs: tuple[str, ...], settings: tuple[str, ...], quick: bool, verbose: bool, **how: Any) -> None:
    """Simulate afresh and test the `expect:` entries.

    It also says how far the means have drifted from those in results/.
    """
    from statrl_cli.cli.terminal import say
    from statrl_cli.results.drift import drift
    from statrl_cli.results.expectations import findings_of
    from statrl_cli.results.folder import read_results

    failed = False
    for spec in list(options.load_specs(specs, settings, quick)):
        if not spec.experiment.expect:
            raise InputError(f"{spec.path}: nothing to check: there are no `expect:` entries")
        results = simulate(spec, None, **how)
        findings = [] if results.manifest["failures"] else findings_of(spec, results)
        for finding in findings:
            if verbose or not finding.passed:
                claim = f"{finding.measured:.6g}, expected {finding.expected} within {finding.tolerance:.3g}"
                say(f"{'ok  ' if finding.passed else 'FAIL'} {spec.name}: {finding.description}: {claim}")
        passed, drifted = sum(finding.passed for finding in findings), ""
        with contextlib.suppress(InputError):  # there may be no stored results
            drifted = (
                f"; {drift(results, read_results(options.RESULTS / spec.name))}" if spec.as_written else ""
            )
        say(f"{spec.name}: {passed} of {len(findings)} expectations met{drifted}")
        failed |= passed < len(findings) or not findings
    if failed:
        raise SystemExit(1)
