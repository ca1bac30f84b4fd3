import ast
from collections import Counter

from .helpers import ROOT


def test_no_two_classes_or_functions_share_a_name():
    """Nor differ only by a plural. Each command's module has its `run`."""
    trees = (ast.parse(path.read_text("utf-8")) for path in (ROOT / "hf_disentangle").rglob("*.py"))
    defined = (node for tree in trees for node in tree.body if isinstance(node, ast.ClassDef | ast.FunctionDef))
    counts = Counter(node.name.removesuffix("s") for node in defined)
    assert [name for name, count in counts.items() if count > 1] == ["run"]
