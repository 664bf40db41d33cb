import pandas as pd
import pytest

from statrl_cli import InputError, Results
from statrl_cli.results.drift import drift
from statrl_cli.results.expectations import check_expectations
from statrl_cli.spec.models import Expectation

ROWS = {"agent": ["a", "b"], "metric": "m", "mean": [10.0, 5.0], "sd": [0.0, 1.0], "runs": 10_000}
RESULTS = Results(
    {
        "summary": pd.DataFrame(ROWS),
        "curves": pd.DataFrame({**ROWS, "agent": "a", "episode": [1, 2], "sd": 0.0}),
        "runs": pd.DataFrame(
            {
                "agent": ["a"] * 100 + ["b"] * 100,
                "metric": "m",
                "value": [0.0] * 20 + [500.0] * 80 + list(range(100)),
            }
        ),
    },
    {"keys": ["agent"], "time": "episode"},
)
A, B = {"where": {"agent": "a"}}, {"where": {"agent": "b"}}


@pytest.mark.parametrize(
    ("entry", "passed"),
    [
        ({**A, "value": 10.2, "within": 0.2}, True),
        ({**A, "value": 10.2, "within": 0.19}, False),
        ({**B, "value": 5.048}, True),  # 4.89 standard errors have a chance of 1e-6
        ({**B, "value": 5.05}, False),
        ({**B, "statistic": "sd", "value": 1.001}, False),
        ({"at_least": 6}, False),
        ({"at_least": 5, "at_most": 10}, True),
        ({**A, "above": {"agent": "b"}}, True),
        ({**B, "above": {"agent": "a"}}, False),
        ({"episode": {"from": 1, "to": 2}, "value": 7.5}, True),
        ({"by": "episode", "value": {"1": 10, "2": 6}}, False),
        ({**A, "statistic": "median", "value": 500}, True),
        ({**A, "statistic": "median", "at_most": 499}, False),
        ({**B, "statistic": "median", "at_least": 70}, True),
        ({**B, "statistic": "median", "at_least": 80}, False),
    ],
)
def test_claims(entry, passed):
    assert all(finding.passed for finding in check_expectations(RESULTS, [Expectation(**entry)])) is passed


def test_an_entry_that_matches_no_row_is_an_error():
    with pytest.raises(InputError, match="no row of summary"):
        check_expectations(RESULTS, [Expectation(where={"agent": "c"}, value=1)])


def test_drift_tells_noise_from_change():
    moved = Results({"summary": pd.DataFrame({**ROWS, "mean": [11.0, 5.01]})}, RESULTS.manifest)
    assert drift(RESULTS, RESULTS).startswith("no drift")
    assert (
        drift(moved, RESULTS) == "2 of 2 means differ from the stored results, 1 by more than sampling error"
    )
