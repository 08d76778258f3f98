"""Rules for the code itself."""

import ast
from collections import Counter
from pathlib import Path

import rngsdp


def test_no_class_name_means_two_things():
    trees = (ast.parse(path.read_text(encoding="utf-8")) for path in Path(rngsdp.__file__).parent.rglob("*.py"))
    names = Counter(node.name for tree in trees for node in ast.walk(tree) if isinstance(node, ast.ClassDef))
    assert len(names) > 50 and [name for name, count in names.items() if count > 1] == []


def test_every_test_has_a_timeout(pytestconfig):
    assert 0 < float(pytestconfig.getini("timeout")) <= 300
