"""Testing a spec: against its expectations, and against its stored results."""

import json
import os
from pathlib import Path

from statrl_cli.api.running import sweep
from statrl_cli.api.specs import SpecLike, as_spec, load
from statrl_cli.core.errors import InputError
from statrl_cli.results.drift import drift
from statrl_cli.results.expectations import findings_of
from statrl_cli.results.finding import Finding
from statrl_cli.results.folder import read_results
from statrl_cli.results.results import Results
from statrl_cli.results.samples import RESAMPLING
from statrl_cli.results.staleness import changed_keys
from statrl_cli.spec.spec import Spec


def check(
    spec: SpecLike, jobs: int | None = None, against: str | os.PathLike[str] | None = None
) -> list[Finding]:
    """Simulate afresh, and test each row that the spec's `expect:` entries name.

    `against` is a folder of the spec's stored results. Any drift from those is among the findings.
    """
    spec = as_spec(spec)
    stored = stored_results(spec, None if against is None else Path(against))
    results = sweep(spec, jobs=jobs)
    return findings_of(spec, results) + (drift_from(stored, spec, results)[0] if stored else [])


def stored_results(spec: Spec, folder: Path | None) -> Results | None:
    """Those to test drift against; none if the overrides make it another experiment."""
    same_experiment = spec.overrides.keys() <= {*RESAMPLING, *spec.keys} and not _adds_an_axis(spec)
    stored = read_results(folder) if folder and same_experiment else None
    if not stored and not spec.experiment.expect:
        raise InputError(
            f"{spec.path or spec.name}: nothing to check: no `expect:` entries, and no stored results of it"
        )
    return stored


def _as_written(spec: Spec) -> Spec:
    return load(spec.path) if spec.overrides and spec.path else spec


def _adds_an_axis(spec: Spec) -> bool:
    return spec.keys != _as_written(spec).keys


def drift_from(stored: Results, spec: Spec, results: Results) -> tuple[list[Finding], str]:
    """What has drifted, and a few words on the whole."""
    resampled = stored.manifest["overrides"].keys() <= RESAMPLING
    then = stored.manifest.get("spec_before_overrides", stored.spec) if resampled else stored.spec
    changed = changed_keys(json.loads(json.dumps(_as_written(spec).written, default=str)), then)
    digests = stored.manifest["files"]
    changed += [name for name, file in spec.files.items() if digests.get(name, file.digest) != file.digest]
    if changed or stored.keys != results.keys:
        reason = f"they are of a spec with other {', '.join(changed) or 'axes'}"
        stale = Finding(
            "the stored results", "those of this spec", basis="stored", kind="absence", reason=reason
        )
        return [stale], "the stored results are of a changed spec"
    found = drift(results, stored)
    return found.findings, str(found)
