import json
import math

import numpy as np
import pandas as pd
import pytest
from sample_results import learning, scored
from scipy import stats

import statrl_cli as statrl
from statrl_cli import Results
from statrl_cli.results.expectations import check_expectations
from statrl_cli.results.finding import Finding
from statrl_cli.spec.models import Expectation

A, B = {"where": {"agent": "a"}}, {"where": {"agent": "b"}}
MEDIAN = {"statistic": "median"}


def normal(mean, sd, runs):
    """Scores with exactly this mean and sd."""
    spread = stats.norm.ppf((np.arange(runs) + 0.5) / runs)
    return mean + sd * spread / spread.std(ddof=1)


def found(results, narrowed=False, **entry):
    return check_expectations(results, [Expectation(**entry)], narrowed)


def verdicts(results, **entry):
    return [finding.verdict for finding in found(results, **entry)]


def one(scores, **entry):
    (finding,) = found(scored({("a",): scores}), **entry)
    return finding


TWO = scored({("a",): [10.0] * 100, ("b",): normal(5, 1, 10_000)})


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        ({**A, "value": 10.2, "within": 0.2}, ["passed"]),
        ({**A, "value": 10.2, "within": 0.19}, ["undecided"]),  # one run in 1,000 may score 20
        ({**A, "value": 12, "within": 0.2}, ["failed"]),
        ({**B, "value": 5.048}, ["passed"]),  # 4.89 standard errors have a chance of 1e-6
        ({**B, "value": 5.05}, ["failed"]),
        ({**B, "statistic": "sd", "value": 1.001}, ["failed"]),
        ({"at_least": 6}, ["passed", "failed"]),
        ({"at_least": 5, "at_most": 10}, ["passed"] * 4),
        ({**A, "above": {"agent": "b"}}, ["passed"]),
        ({**B, "above": {"agent": "a"}}, ["failed"]),
        ({**A, **MEDIAN, "at_most": 9.99}, ["failed"]),
        ({**B, **MEDIAN, "value": 5.05}, ["passed"]),  # a median's error is 1.25 times a mean's
        ({**B, **MEDIAN, "value": 5.07}, ["failed"]),
    ],
)
def test_claims(entry, expected):
    assert verdicts(TWO, **entry) == expected


def test_claims_about_curves():
    curves = learning({("a",): [[10, 5]] * 20})
    assert verdicts(curves, episode={"from": 1, "to": 2}, value=7.5) == ["passed"]
    assert verdicts(curves, by="episode", value={"1": 10, "2": 6}) == ["passed", "undecided"]
    assert verdicts(curves, episode=[1, 3], at_least=0) == ["failed", "passed"]


def test_a_wide_interval_is_undecided_and_says_how_many_runs_it_takes():
    finding = one(normal(100, 100, 20), value=100)
    assert (finding.verdict, finding.passed) == ("undecided", False)
    assert "about 200 runs" in finding.reason  # 3.09 sd / sqrt(n) is a quarter of the claim at n = 153
    assert one(normal(100, 100, 200), value=100).passed


def test_a_few_runs_do_not_meet_a_far_claim():
    assert one([-50.9, -48, -53], value=100).verdict == "undecided"
    assert one(normal(-50.9, 2.5, 10), value=100).verdict == "failed"


def test_one_random_run_decides_nothing_but_a_planners_does():
    results = scored({("a",): [3.0], ("b",): [3.0]}, single_runs=[{"agent": "a"}])
    assert verdicts(results, value=3) == ["undecided", "passed"]
    assert verdicts(results, table="runs", value=3) == ["passed", "passed"]


def test_a_broken_run_does_not_widen_its_tolerance_into_a_pass():
    assert not one([9.0] * 42 + [500.0] * 8, **MEDIAN, at_least=475).passed
    assert not one([-27.0] * 97 + [-5000.0] * 3, value=-27).passed
    assert one([9.0] * 8 + [500.0] * 42, **MEDIAN, at_least=475).passed


@pytest.mark.parametrize(
    "claim", [{"value": 0}, {"at_most": 0}, {"value": 0, **MEDIAN}, {"value": 0, "within": 0.1}]
)
def test_a_true_claim_with_enough_runs_passes_under_any_seed(claim):
    results = scored({(f"seed {seed}",): np.random.default_rng(seed).normal(size=8000) for seed in range(25)})
    assert verdicts(results, **claim) == ["passed"] * 25


@pytest.mark.parametrize(
    ("gap", "sd", "verdict"),
    [(1, 1, "passed"), (0.1, 1, "undecided"), (-0.1, 1, "undecided"), (0, 0, "failed")],
)
def test_an_ordering_needs_a_real_gap(gap, sd, verdict):
    results = scored({("a",): normal(5 + gap, sd, 100), ("b",): normal(5, sd, 100)})
    assert verdicts(results, **A, above={"agent": "b"}, within=1) == [verdict]


def test_diverged_runs_fail_unless_the_entry_expects_them():
    scores = [0.0] * 4 + [math.nan] * 96
    assert one(scores, value=0).reason == "96 runs diverged"
    assert one(scores, value=0, may_diverge=True).passed
    assert one(scores, statistic="diverged", at_least=90).passed
    assert not one([math.nan] * 10, at_most=1, may_diverge=True).passed


def test_a_name_that_matches_nothing_fails_unless_overrides_left_it_out():
    entry = {"where": {"agent": ["a", "c"]}, "at_least": 0}
    missing, present = found(TWO, **entry)
    assert (missing.verdict, present.verdict) == ("failed", "passed")
    assert "agent c" in missing.reason
    assert verdicts(TWO, narrowed=True, **entry) == ["passed"]
    assert verdicts(TWO, where={"agent": "c"}, value=1) == ["failed"]
    assert verdicts(TWO, **A, above={"agent": "c"}) == ["failed"]


def test_a_state_that_one_agent_lacks_is_missing():
    values = pd.DataFrame({"agent": ["a", "a", "b"], "state": ["x", "y", "x"], "value": 1.0})
    tables = {"values": values.assign(sd=0.0, runs=100, exact=1.0)}
    results = Results(TWO.tables | tables, TWO.manifest)
    missing, present = found(results, table="values", where={"state": "y"}, value="exact")
    assert (missing.description, missing.passed, present.passed) == ("b, state=y", False, True)
    assert verdicts(results, table="values", where={"agent": "b", "state": "y"}, missing=True) == ["passed"]
    assert verdicts(results, table="values", where={"agent": "a", "state": "y"}, missing=True) == ["failed"]


def test_a_miss_has_to_be_shown_and_is_no_agreement():
    entry = {"basis": "published", "miss": "it is one run"}
    missed = one(normal(34, 3, 100), value=20, **entry)
    assert missed.passed and not missed.agrees
    assert not one(normal(34, 3, 100), value=34, **entry).passed
    assert one(normal(34, 3, 100), value=34, basis="published").agrees


@pytest.mark.parametrize("scale", [1e-11, 1, 1e13])
def test_rounding_follows_the_scale_of_the_values(scale):
    values = pd.DataFrame({"agent": "a", "state": ["x", "y", "z"], "exact": [4.05, 0, 5]})
    values = values.assign(value=np.array([1, 1e-15, 5 + 1e-14]) * scale, exact=values["exact"] * scale)
    results = scored({("a",): [scale]}, tables={"values": values.assign(sd=math.nan, runs=1)})
    assert verdicts(results, table="values", value="exact") == ["failed", "passed", "passed"]
    assert verdicts(results, value=0) == ["failed"]


def test_a_finding_is_kept_as_strict_json_and_the_first_manifests_still_open():
    finding = one([1.0, 2.0], **MEDIAN, at_least=1)
    kept = Finding.from_record(json.loads(json.dumps(finding.record(), allow_nan=False)))
    assert (kept.verdict, kept.reason, kept.kind) == ("undecided", finding.reason, "bound")
    first = {
        "description": "d",
        "expected": "at most 3",
        "measured": 2,
        "tolerance": 0,
        "passed": True,
        "basis": "exact",
    }
    assert Finding.from_record(first).passed and not Finding.from_record(first).agrees


def test_an_action_that_a_policy_never_takes_has_probability_0():
    spec = {"env": {"type": "gridworld", "map": ["S..", "...", "..G"]}, "agents": ["value_iteration"]}
    where = {"state": ["2,1", "1,2"], "action": "right"}
    findings = statrl.check({**spec, "expect": [{"table": "policy", "where": where, "at_least": 1}]})
    assert {(one.measured, one.passed) for one in findings} == {(1, True), (0, False)}


def test_a_snapshot_that_divergence_removed_is_missing(tmp_path):
    (tmp_path / "f.csv").write_text("state,w\nA,1\nB,2\n")
    rows = "A,go,0,B,0\n" * 10 + "B,go,0,B,0\n" * 9 + "B,go,0,END,1\n"
    (tmp_path / "l.csv").write_text("state,action,reward,next_state,terminated\n" + rows)
    value = {"type": "linear", "initial": 1, "features": {"type": "file", "file": "f.csv"}}
    spec = {"data": "l.csv", "gamma": 0.99, "iterations": 1000, "record": {"values": [1]}}
    spec["agents"] = {"f": {"type": "fitted_q_iteration", "resamples": 0, "value": value}}
    spec["expect"] = [
        {"table": "values", "at_most": 3, "may_diverge": True},
        {"table": "values", "missing": True},
        {"table": "values", "iteration": 1, "where": {"state": "A"}, "at_most": 3, "may_diverge": True},
    ]
    findings = statrl.check(statrl.build(spec, folder=tmp_path))
    assert [(one.passed, one.reason) for one in findings] == [
        (False, "its runs diverged"),
        (True, None),
        (True, None),
    ]


def test_a_mean_over_the_runs_that_did_not_diverge_fails(tmp_path):
    rows = "a,bet,,0.001,2e13,1\na,bet,,0.999,0,1\n"
    (tmp_path / "m.csv").write_text("state,action,next_state,probability,reward,terminated\n" + rows)
    spec = {"env": {"type": "mdp", "file": "m.csv"}, "gamma": 0.9, "episodes": 2000, "agents": ["q_learning"]}
    spec |= {"divergence_limit": 1e12, "expect": [{"metric": "return", "value": 0}]}
    (finding,) = statrl.check(statrl.build(spec, folder=tmp_path), jobs=1)
    assert finding.verdict == "failed" and "diverged" in finding.reason


def test_an_agent_that_does_not_learn_is_not_above_its_start():
    spec = {"env": "chain", "agents": {"exact_gradient": {"alpha": 0, "actor": "table"}}, "iterations": 3}
    entry = {"metric": "policy_value", "iteration": 3, "above": {"iteration": 1}}
    assert [one.verdict for one in statrl.check({**spec, "expect": [entry]}, jobs=1)] == ["failed"]


def test_ten_zeros_do_not_refute_a_rare_event():
    assert one([0.0] * 10, value=0.05).verdict == "undecided"
    assert one([0.0] * 1000, value=0.05).verdict == "failed"
