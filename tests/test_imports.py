"""Imports run one way: each part of the package stands only on those below it."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).parents[1]
FILES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for package in ["rbflab", "rbflab_teach"]
    for path in (ROOT / package).rglob("*.py")
}
MODEL = "clustering defaults features gaussian layer mlp network readout recipes selection training"
UPWARDS = [["_types"], ["_checks"], ["_numerics"], MODEL.split(), ["absorption"], ["equivalence"]]


def imports(module):
    """Each (module, name) that a module imports from the two packages, inside functions too."""
    for node in ast.walk(ast.parse(FILES[module].read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from ((alias.name, "") for alias in node.names if alias.name in FILES)
        if isinstance(node, ast.ImportFrom) and node.module in FILES:
            for alias in node.names:
                whole = f"{node.module}.{alias.name}"
                yield (whole, "") if whole in FILES else (node.module, alias.name)


def level(module):
    package, part, *_ = [*module.split("."), ""]
    if package == "rbflab_teach" or part in ["_course", "__main__"]:  # the command line reaches up
        return len(UPWARDS) + 2
    if part == "explore":
        return len(UPWARDS) + 1
    return next((i for i, parts in enumerate(UPWARDS) if part in parts), len(UPWARDS))


IMPORTS = {module: list(imports(module)) for module in FILES}
CORE = [module for module in FILES if level(module) < len(UPWARDS)]


def test_no_module_imports_from_above():
    pairs = [(module, other) for module in FILES for other, _ in IMPORTS[module]]
    assert [(module, other) for module, other in pairs if level(other) > level(module)] == []


def test_the_model_has_no_circle_of_imports():
    graph = {module: {other for other, _ in IMPORTS[module]} for module in CORE}
    order = list(TopologicalSorter(graph).static_order())  # a circle raises CycleError
    assert order.index("rbflab.absorption.parts") < order.index("rbflab.absorption.round_off")


def test_no_name_with_an_underscore_is_imported_from_the_model():
    found = [(other, name) for module in FILES for other, name in IMPORTS[module] if other in CORE]
    assert [(other, name) for other, name in found if name.startswith("_")] == []
