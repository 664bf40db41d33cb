import pytest
from pydantic import ValidationError

from statrl_cli.spec.figures import Curves, Grid


def test_an_entry_says_what_must_be_recorded():
    assert Curves(show="median").needs("episode") == {"curves", "quantiles"}
    assert Curves(x="alpha").needs("episode") == set()
    assert Curves(x="alpha", show="runs").needs("episode") == {"runs"}
    assert Grid().needs("episode") == {"states", "values", "policy"}
    assert Grid(path=True).needs("episode") == {"states", "trajectories"}


def test_an_entry_says_what_it_names():
    entry = Curves(x="alpha", y="return", panels="regime", lines=["optimal", {"value": "1/2"}])
    assert (entry.metric_names(), entry.references()) == (["return"], {"optimal"})


@pytest.mark.parametrize(
    "entry",
    [
        {"name": "a/b"},
        {"name": ".."},
        {"colour": "agent"},
        {"lines": ["best"]},
        {"lines": [{"value": 1, "exact": "optimal"}]},
        {"lines": [{"slope": -1}]},
        {"ylim": [0, 1], "yscale": "log"},
        {"xlim": [1, 1]},
        {"smooth": 0},
        {"prefer": "lower"},
        {"panels": ["agent", "agent"]},
    ],
)
def test_bad_entries_are_refused(entry):
    with pytest.raises(ValidationError):
        Curves(**entry)
