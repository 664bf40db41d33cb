import ast
from pathlib import Path

import pytest
import yaml

from statrl_cli.core.catalogue import experiments

ROOT = Path(__file__).parents[2]
SHIPPED = {name: yaml.safe_load(path.read_text("utf-8")) for name, path in experiments().items()}


@pytest.mark.parametrize("name", SHIPPED)
def test_each_has_its_place_in_the_report_and_a_basis_for_each_claim(name):
    assert {"lecture", "topic", "order"} <= SHIPPED[name].keys()
    for entry in SHIPPED[name]["expect"]:
        assert (entry["basis"] == "simulated") == ("program" in entry)
        assert "program" not in entry or (ROOT / entry["program"]).is_file()


@pytest.mark.parametrize("path", sorted(ROOT.glob("independent/*.py")), ids=lambda path: path.name)
def test_the_independent_programs_use_only_numpy(path):
    nodes = list(ast.walk(ast.parse(path.read_text("utf-8"))))
    imported = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    imported |= {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    assert imported <= {"numpy", "common"}
