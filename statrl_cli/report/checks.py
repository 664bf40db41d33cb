"""Our numbers beside the expected ones, with only agreement counted as agreement."""

import math
from collections import Counter
from collections.abc import Sequence

from statrl_cli.report.markup import Markup, element
from statrl_cli.report.tables import table
from statrl_cli.results.finding import Finding

# What a row can come to, worst first: its style, and how several such are counted.
_OUTCOMES = {
    "differs": ("failed", "differ"),
    "undecided": ("open", "undecided"),
    "missed": ("open", "missed"),
    "agrees": ("passed", "agree"),
    "holds": ("held", "hold"),
}
LEGEND = (
    "A number agrees if it matches a published, exact or independently simulated one, within that one's own "
    "error and our sampling error. Bounds, orderings and numbers of our own choosing only hold. "
    "A miss is a number that we do not reproduce, and comes with its reason."
)


def outcome(finding: Finding) -> str:
    if not finding.passed:
        return "differs" if finding.verdict == "failed" else "undecided"
    return "missed" if finding.miss else "agrees" if finding.agrees else "holds"


def _badge(word: str, text: str) -> Markup:
    return element("span", text, class_=f"badge {_OUTCOMES[word][0]}")


def tally(findings: Sequence[Finding]) -> Markup:
    counts = Counter(map(outcome, findings))
    badges = (
        _badge(word, f"{counts[word]} {word if counts[word] == 1 else several}")
        for word, (_, several) in _OUTCOMES.items()
        if counts[word]
    )
    return Markup(" ".join(badges))


def _ours(finding: Finding) -> str:
    """To the tolerance's second digit, so that rounding neither makes a difference nor hides one."""
    if not (math.isfinite(finding.measured) and finding.measured and 0 < finding.tolerance < math.inf):
        return "" if math.isnan(finding.measured) else f"{finding.measured:g}"
    size, error = (math.floor(math.log10(abs(number))) for number in (finding.measured, finding.tolerance))
    return f"{finding.measured:.{min(max(size - error + 2, size + 1, 3), 12)}g}"


def checks_table(findings: Sequence[Finding]) -> Markup:
    rows = (
        [
            finding.description,
            _ours(finding),
            finding.expected,
            f"{float(f'{finding.tolerance:.2g}'):g}" if math.isfinite(finding.tolerance) else "",
            finding.basis,
            element(
                "span", _badge(outcome(finding), outcome(finding)), finding.reason and f" {finding.reason}"
            ),
        ]
        for finding in sorted(findings, key=lambda finding: list(_OUTCOMES).index(outcome(finding)))
    )
    return table(["Quantity", "Ours", "Expected", "Tolerance", "Basis", "Result"], rows)
