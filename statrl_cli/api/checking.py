"""Testing a spec."""

from statrl_cli.api.running import sweep
from statrl_cli.api.specs import SpecLike, as_spec
from statrl_cli.results.expectations import Finding, findings_of


def check(spec: SpecLike, jobs: int | None = None) -> list[Finding]:
    """Simulate afresh, and test each row that the spec's `expect:` entries name."""
    spec = as_spec(spec)
    return findings_of(spec, sweep(spec, jobs=jobs))
