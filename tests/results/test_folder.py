import json
import shutil

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lab import ROOT, command

import statrl_cli as statrl
from statrl_cli.inputs.cells import guard, unguard

LABELS = [
    "None",
    "NA",
    "01",
    "1",
    "=1+1",
    "-1",
    "'=x",
    "@x",
    "_hidden",
    "$5 vs $10",
    "$a_b_c$",
    "[bold]",
    "a,b\nc",
    "\x1b[2J",
]
PLAN = {"env": "cliff_walking", "agents": ["value_iteration"]}


@given(st.text("'=-+@1.e\ta", max_size=5))
def test_guarded_text_comes_back_and_is_no_formula(text):
    assert unguard(guard(text)) == text
    assert not guard(text).startswith(("=", "@", "\t"))


def test_labels_stay_text_everywhere(tmp_path):
    spec = tmp_path / "odd.yaml"
    spec.write_text(
        json.dumps(
            {"env": "cliff_walking", "agents": dict.fromkeys(LABELS, "sarsa"), "runs": 2, "episodes": 3}
        )
    )
    printed = command("sweep", spec, "--out", tmp_path / "out", "--format", "png")
    assert printed.exit_code == 0
    assert "[bold]" in printed.stdout
    assert "\x1b" not in printed.stdout
    assert statrl.read_results(tmp_path / "out")["summary"]["agent"].tolist() == LABELS
    written = (tmp_path / "out/summary.csv").read_text()
    assert "\n'=1+1," in written
    assert "\n-1," in written


def test_tables_read_back_as_they_were(tmp_path):
    agents = {"a": "sarsa", "b": "value_iteration"}
    spec = {
        "env": "cliff_walking",
        "agents": agents,
        "sweep": {"alpha": [0.1], "value": ["table", "linear"]},
        "runs": 2,
        "episodes": 3,
    }
    results = statrl.sweep(statrl.build(spec), tmp_path, jit=False)
    assert results.keys == ["agent", "alpha", "agent.value"]
    for name, table in statrl.read_results(tmp_path).tables.items():
        pd.testing.assert_frame_equal(table, results[name], check_dtype=False)


def test_an_edited_spec_replaces_its_results_and_nothing_else(tmp_path):
    statrl.save_figures(statrl.sweep(statrl.build(PLAN), tmp_path, per_run=True), tmp_path, ["svg"])
    (tmp_path / "notes.csv").write_text("mine")
    statrl.sweep(statrl.build({**PLAN, "gamma": 0.5}), tmp_path)
    assert (tmp_path / "notes.csv").read_text() == "mine"
    assert not [*tmp_path.glob("*.svg"), *tmp_path.glob("runs.csv")]


def test_a_folder_that_holds_anything_else_is_refused(tmp_path):
    (tmp_path / "summary.csv").write_text("mine")
    with pytest.raises(statrl.InputError, match="not statrl's results"):
        statrl.sweep(statrl.build(PLAN), tmp_path)
    for place in "ab":
        (tmp_path / place).mkdir()
        (tmp_path / place / "same.yaml").write_text(json.dumps(PLAN))
    statrl.sweep(statrl.load(tmp_path / "a/same.yaml"), tmp_path / "out")
    for other in (statrl.load(tmp_path / "b/same.yaml"), statrl.build(PLAN, "other")):
        with pytest.raises(statrl.InputError, match="holds the results of"):
            statrl.sweep(other, tmp_path / "out")


def test_results_of_format_1_open_whole_and_plot(tmp_path):
    shutil.copytree(ROOT / "tests/results/format_1", tmp_path / "old")
    results = statrl.read_results(tmp_path / "old")
    assert {f"{name}.csv" for name in results.tables} == {
        path.name for path in (tmp_path / "old").glob("*.csv")
    }
    assert results["summary"]["agent"].unique().tolist() == ["=Sarsa", "NA"]
    plotted = command("plot", tmp_path / "old", "--format", "png", "--style", "slides")
    assert (plotted.exit_code, len(plotted.stdout.splitlines())) == (0, 3)
