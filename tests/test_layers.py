"""Imports point one way."""

import ast

from helpers import ROOT

PACKAGE = ROOT / "src/wordtally"
# A module may import from its own layer's package, and from the layers after it.
LAYERS = [
    "__main__",
    "cli __init__ sklearn",
    "api",
    "tally",
    "table hadoop training",
    "jobs",
    "analysis",
    "engine",
    "inputs outputs runtime tokens",
    "storage",
    "options",
    "functions batches display compression languages",
    "system",
    "_native",
    "errors version",
]


def test_imports_point_one_way():
    depth = {name: index for index, layer in enumerate(LAYERS) for name in layer.split()}
    wrong = []
    for path in PACKAGE.rglob("*.py"):
        own = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if not isinstance(node, ast.Import | ast.ImportFrom):
                continue
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            names = [prefix + alias.name for alias in node.names]
            used = [name.split(".")[1] for name in names if name.startswith("wordtally.")]
            wrong += [
                (path.name, name) for name in used if name != own and depth[name] <= depth[own]
            ]
    assert not wrong
